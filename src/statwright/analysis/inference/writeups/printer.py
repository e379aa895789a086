"""One printer for every test: from a record of facts to its write-up, and to a Result."""

import math
from dataclasses import replace
from typing import Any, get_type_hints

from statwright.analysis.inference.designs.layout import Comparison
from statwright.analysis.inference.figures import Asked, Bounded, NullDistribution, Row, Statistic
from statwright.analysis.inference.writeups import (
    anova,
    counts,
    factorial,
    imputed,
    means,
    modelled,
    paired_counts,
    paper,
    phrases,
    ranks,
    resampling,
    shape,
    small_groups,
    strata,
    survival,
)
from statwright.analysis.inference.writeups.phrases import Found
from statwright.analysis.inference.writeups.steps import worked_steps
from statwright.analysis.inference.writeups.writeup import Check, Condition, Statement, Writeup
from statwright.core import words
from statwright.core.apa import cited_p, without_zeros
from statwright.core.findings import Finding, Measured
from statwright.core.result import R
from statwright.methods.imputation.cases import ImputationPlan

_SYMBOLS = {
    "cohens_d": "d",
    "cohens_h": "h",
    "cohens_w": "w",
    "cramers_v": "V",
    "epsilon_squared": "ε²",
    "eta_squared": "η²",
    "hazard_ratio": "HR",
    "kendalls_w": "Kendall's W",
    "odds_ratio": "OR",
    "partial_eta_squared": "partial η²",
    "rank_biserial": "rank-biserial r",
    "risk_difference": "RD",
    "risk_ratio": "RR",
}
# APA style drops the zero before the point of a figure that cannot exceed 1.
_AT_MOST_ONE = ("η²", "partial η²", "ε²", "V", "Kendall's W", "rank-biserial r")
# A writer's annotation says which record it words.
_WRITERS = (
    means.mean_test,
    means.equivalence,
    anova.anova,
    small_groups.permuted_t,
    small_groups.resampled_f,
    factorial.factorial,
    factorial.under_structure,
    modelled.comparison,
    ranks.rank_sum,
    ranks.rank_anova,
    counts.proportion,
    counts.fit,
    counts.two_way,
    paired_counts.mcnemar,
    paired_counts.label_change,
    paired_counts.cochran,
    strata.mantel_haenszel,
    strata.common_odds,
    shape.shapiro,
    shape.levene,
    resampling.permutation,
    resampling.bootstrap,
    imputed.pooled,
    survival.log_rank,
)
_BY_RECORD: dict[type, Any] = {get_type_hints(writer)["found"]: writer for writer in _WRITERS}


def writeup_of(found: Found) -> Writeup:
    """Its own words, with the checks that any test may have."""
    writeup: Writeup = _BY_RECORD[type(found)](found)
    independent = "The cases are independent, as in a random sample or a randomised trial."
    if found.design.paired:
        independent = "The subjects are independent of each other."
    independent = writeup.independence or independent
    second = [_second_opinion(found, found.sounder)] if found.sounder else []
    return replace(writeup, checks=[Condition(independent), *writeup.checks, *second])


def _second_opinion(found: Found, sounder: Statistic) -> Check:
    """The test keeps its own p-value, as R gives it, but the conclusion follows the sounder one."""
    how = "simulating F" if found.sounder_by == "simulated" else "permuting the ranks"
    p = f"{words.p_clause(sounder.p_value)}, {phrases.source(sounder)}"
    if not found.overruling:
        return Condition(f"Some groups are small, but {how} agrees ({p}).", "met")
    text = (
        f"The groups are too small for this test's usual p-value, and {how} gives another "
        f"verdict ({p}). The conclusion goes by that."
    )
    evidence = Measured(None, p_value=sounder.p_value)
    return Finding("small_sample", "caution", text, evidence=evidence)


def present(
    kind: type[R],
    found: Found,
    writeup: Writeup,
    imputed_by: ImputationPlan | None = None,
    **more: float,
) -> R:
    """``more`` are values from beyond the test itself."""
    basis = found.design.basis
    values, tables, body = _values(found, more), found.table_rows, list(writeup.body)
    notes = [_method(found, writeup), *_left_out(found), *writeup.notes, *_rows(found.design)]
    conditions = (check for check in writeup.checks if isinstance(check, Condition))
    if held := [condition.text for condition in conditions if condition.status != "assumed"]:
        notes.append(f"Checks: {' '.join(held)}")
    if found.asked.steps:
        tables["steps"], section = worked_steps(found, writeup)
        body.append(section)
    broken = [replace(c, columns=basis.columns) for c in writeup.checks if isinstance(c, Finding)]
    result = kind(
        method=found.method,
        title=_title(found.design, writeup.name),
        conclusion=f"{writeup.statement.summary} {_verdict(found, writeup.statement)}".strip(),
        values=values,
        tables=tables,
        findings=(*broken, *basis.findings),
        notes=notes,
        r_call="; ".join([*basis.r_setup, writeup.r_call]) if writeup.r_call else "",
        body=body,
    )
    if not found.asked.cite:
        return result
    line = _citation(found, writeup)
    return paper.methods_of(found, imputed_by).added_to(
        result, _results(found, writeup, line), line
    )


def _values(found: Found, more: Row) -> Row:
    basis, statistic = found.design.basis, found.statistic
    values = found.estimate.fields if found.estimate else {}
    values |= statistic.fields if statistic else {}
    for name, size in found.effects.items():
        values |= {name: size.value, f"{name}_low": size.low, f"{name}_high": size.high}
    if not found.groups and len(found.design.labels) == 2:
        values |= dict(zip(("first", "second"), found.design.labels, strict=True))
    values |= found.values | more
    values |= {"level": found.intervals.level, "alternative": found.asked.alternative}
    values |= {"n_draws": statistic.draws} if statistic and statistic.draws else {}
    values |= {"n": basis.n, "n_dropped": basis.n_dropped}
    return values | ({"n_subjects": basis.n_subjects} if found.design.paired else {})


def _title(design: Comparison, name: str) -> str:
    if design.outcome.name and design.by:
        return f"{name}: {design.outcome.name} by {design.by}"
    columns = words.listing(design.basis.columns)
    return f"{name}: {columns}" if columns else name


def _verdict(found: Found, statement: Statement) -> str:
    if (statistic := found.overruling or found.statistic) is None or math.isnan(statistic.p_value):
        return ""
    p, claim = words.p_clause(statistic.p_value), statement.claim
    p += f", {phrases.source(statistic)}" if found.overruling else ""
    if not found.asked.rejects(statistic.p_value):
        return f"There is too little evidence to say that {claim} ({p})."
    return "" if statement.speaks_for_itself else f"There is evidence that {claim} ({p})."


def _method(found: Found, writeup: Writeup) -> str:
    parts = []
    if (statistic := found.statistic) and not math.isnan(statistic.p_value):
        dfs = ", ".join(words.number(round(df, 1), 15) for df in statistic.dfs.values())
        if statistic.symbol:
            name = f"{statistic.symbol}({dfs})" if dfs else statistic.symbol
            parts.append(f"{name} = {_shown(statistic)}")
        parts.append(words.p_clause(statistic.p_value) + _qualifier(statistic, found.asked))
    for name, size in [*found.effects.items()][:1]:
        is_ratio = name.endswith("_ratio")
        show = phrases.for_ratio(size) if is_ratio else phrases.to_precision(size, 2)
        symbol = writeup.symbol or _SYMBOLS[name]
        parts.append(f"{symbol} = {phrases.with_interval(size, found.intervals, show)}")
    line = f"{writeup.name}: {', '.join(parts)}." if parts else f"{writeup.name}."
    return f"{line} {writeup.reason}".strip()


def _shown(statistic: Statistic) -> str:
    if statistic.symbol in ("t", "z", "F", "χ²", "H", "Q"):
        return words.fixed(statistic.value)
    if abs(value := statistic.value) < 10:
        return words.number(value)
    # A count or a rank sum is given in full.
    return words.number(value, 15) if (2 * value) % 1 == 0 else words.fixed(value)


def _qualifier(statistic: Statistic, asked: Asked) -> str:
    marks = ["one-sided"] * (asked.alternative != "two-sided")
    if statistic.draws:
        marks.append(f"Monte Carlo, {phrases.source(statistic)}")
    elif isinstance(statistic.null, NullDistribution) and statistic.symbol:
        marks.append("exact")
    return f" ({'; '.join(marks)})" if marks else ""


def _left_out(found: Found) -> list[str]:
    most, count = found.most_paired, len(found.design.labels)
    if most is None or count <= most:
        return []
    return [f"Pairs are compared for up to {most} groups, and here are {count:,}."]


def _rows(design: Comparison) -> list[str]:
    """Rows that were left out have a finding of their own."""
    basis, lines = design.basis, []
    if basis.columns and not basis.n_dropped:
        cells = len(basis.columns) > 1 and not (design.by or design.paired)
        lines.append(f"{'Values' if cells else 'Rows'}: all {basis.n:,} used.")
    if basis.n_subjects not in (None, basis.n):
        lines.append(f"Subjects: {basis.n_subjects:,}.")
    return [" ".join(lines)] if lines else []


def _results(found: Found, writeup: Writeup, line: str) -> str:
    """The groups, the estimate, and the verdict with its figures in APA style."""
    if writeup.ignores:
        return (
            f"The test gave {line}. It supports no claim, since it ignores that {writeup.ignores}."
        )
    verdict = ""
    if (test := found.overruling or found.statistic) and not math.isnan(test.p_value):
        enough = "evidence" if found.asked.rejects(test.p_value) else "too little evidence to say"
        verdict = f"There is {enough} that {writeup.statement.claim}, {line}"
        verdict += f"; {cited_p(test.p_value)} {phrases.source(test)}." if found.overruling else "."
    return " ".join(
        filter(
            None,
            [paper.described_groups(found), writeup.statement.summary, verdict, *writeup.cited],
        )
    )


def _citation(found: Found, writeup: Writeup) -> str:
    """The line that a paper in APA style would print."""
    parts, asked, basis = [], found.intervals, found.design.basis
    if (statistic := found.statistic) and not math.isnan(statistic.p_value):
        dfs = [words.as_written(round(df, 2)) for df in statistic.dfs.values()]
        dfs += [f"N = {basis.n_subjects or basis.n}"] * (statistic.symbol == "χ²")
        name = f"{statistic.symbol}({', '.join(dfs)})" if dfs else statistic.symbol
        parts.append(f"{name} = {_shown(statistic)}" if name else writeup.name)
        parts += [] if statistic.z is None else [f"z = {words.fixed(statistic.z)}"]
        tailed = " (one-tailed)" * (asked.alternative != "two-sided")
        parts.append(cited_p(statistic.p_value) + tailed)
    for name, size in [*found.effects.items()][:1]:
        symbol = writeup.symbol or _SYMBOLS[name]
        text = f"{symbol} = {_bracketed(size, asked, words.fixed)}"
        parts.append(without_zeros(text) if symbol in _AT_MOST_ONE else text)
    if found.estimate and not statistic:
        show = phrases.to_precision(found.estimate)
        parts.append(f"estimate = {_bracketed(found.estimate, asked, show)}")
    return ", ".join(parts)


def _bracketed(figure: Bounded, asked: Asked, show: phrases.Show) -> str:
    if math.isnan(figure.low):
        return str(show(figure.value))
    low, high = map(show, figure.ends)
    return f"{show(figure.value)}, {words.confidence(asked.level)} [{low}, {high}]"
