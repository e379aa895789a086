"""One printer for every test: from a Report to a Result."""

import math
import re
from dataclasses import replace

from statwright.analysis.inference.records import (
    Asked,
    Bounded,
    Effect,
    NullDistribution,
    Report,
    Statistic,
)
from statwright.analysis.inference.writeups import phrases
from statwright.analysis.inference.writeups.steps import steps
from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.result import Result

# APA style drops the zero before the point of a figure that cannot exceed 1.
_AT_MOST_ONE = ("η²", "partial η²", "ε²", "V", "Kendall's W", "rank-biserial r")


def present(report: Report, asked: Asked) -> Result:
    design, basis, statistic = report.design, report.design.basis, report.statistic
    ranges = replace(asked, level=report.interval_level or asked.level)
    values = report.estimate.fields if report.estimate else {}
    values |= statistic.fields if statistic else {}
    for effect in report.effects:
        values |= effect.fields
    values |= {**report.values, "level": ranges.level, "alternative": asked.alternative}
    values |= {"n_draws": statistic.draws} if statistic and statistic.draws else {}
    values |= {"n": basis.n, "n_dropped": basis.n_dropped}
    values |= {"n_subjects": basis.n_subjects} if design.paired else {}
    tables, body = dict(report.tables), list(report.body)
    notes = [_method(report, ranges), *report.notes, *_rows(report), *_checks(report)]
    if asked.steps:
        tables["steps"], section = steps(report, asked)
        body.append(section)
    if asked.cite:
        values["citation"] = citation(report, ranges)
        notes.append(f"APA: {values['citation']}")
    cautions = [
        Finding(condition.code, "caution", condition.text, basis.columns)
        for condition in report.conditions
        if condition.status == "unmet"
    ]
    return Result(
        method=report.method,
        title=_title(report),
        conclusion=f"{report.summary} {_verdict(report, asked)}".strip(),
        values=values,
        tables=tables,
        findings=(*cautions, *basis.findings),
        notes=notes,
        r_call="; ".join([*basis.r_setup, report.r_call]),
        body=body,
    )


def _title(report: Report) -> str:
    design = report.design
    if design.outcome.name and design.by:
        return f"{report.name}: {design.outcome.name} by {design.by}"
    columns = words.listing(design.basis.columns)
    return f"{report.name}: {columns}" if columns else report.name


def _verdict(report: Report, asked: Asked) -> str:
    if (statistic := report.overruling or report.statistic) is None:
        return ""
    p, claim = words.p_clause(statistic.p_value), report.hypotheses.claim
    p += f", {statistic.source}" if report.overruling else ""
    if not asked.rejects(statistic.p_value):
        return f"There is too little evidence to say that {claim} ({p})."
    return "" if report.speaks_for_itself else f"There is evidence that {claim} ({p})."


def _figure(value: float) -> str:
    """A count or a rank sum in full, and any other statistic to two decimals."""
    return words.number(value, 15) if (2 * value) % 1 == 0 else words.fixed(value)


def _method(report: Report, asked: Asked) -> str:
    parts = []
    if statistic := report.statistic:
        dfs = ", ".join(words.number(round(df, 1), 15) for df in statistic.dfs.values())
        if statistic.symbol:
            name = f"{statistic.symbol}({dfs})" if dfs else statistic.symbol
            parts.append(f"{name} = {_shown(statistic)}")
        parts.append(words.p_clause(statistic.p_value) + _qualifier(statistic, asked))
    for effect in report.effects[:1]:
        parts.append(
            f"{effect.symbol} = {phrases.with_interval(effect.size, asked, _digits(effect))}"
        )
    line = f"{report.name}: {', '.join(parts)}." if parts else f"{report.name}."
    return f"{line} {report.reason}".strip()


def _digits(effect: Effect) -> phrases.Show:
    return (
        phrases.for_ratio(effect.size)
        if effect.name.endswith("_ratio")
        else phrases.to_precision(effect.size, 2)
    )


def _shown(statistic: Statistic) -> str:
    if statistic.symbol in ("t", "z", "F", "χ²", "H", "Q"):
        return words.fixed(statistic.value)
    return _figure(statistic.value) if abs(statistic.value) >= 10 else words.number(statistic.value)


def _qualifier(statistic: Statistic, asked: Asked) -> str:
    marks = ["one-sided"] * (asked.alternative != "two-sided")
    if statistic.draws:
        marks.append(f"Monte Carlo, {statistic.source}")
    elif isinstance(statistic.null, NullDistribution) and statistic.symbol:
        marks.append("exact")
    return f" ({'; '.join(marks)})" if marks else ""


def _rows(report: Report) -> list[str]:
    """Rows that were left out have a finding of their own."""
    basis = report.design.basis
    lines = []
    if basis.columns and not basis.n_dropped:
        cells = len(basis.columns) > 1 and not (report.design.by or report.design.paired)
        lines.append(f"{'Values' if cells else 'Rows'}: all {basis.n:,} used.")
    if basis.n_subjects not in (None, basis.n):
        lines.append(f"Subjects: {basis.n_subjects:,}.")
    return [" ".join(lines)] if lines else []


def _checks(report: Report) -> list[str]:
    texts = [c.text for c in report.conditions if c.status in ("met", "unchecked")]
    return [f"Checks: {' '.join(texts)}"] if texts else []


def citation(report: Report, asked: Asked) -> str:
    """The line that a paper in APA style would print."""
    parts = []
    if statistic := report.statistic:
        dfs = [words.as_written(round(df, 2)) for df in statistic.dfs.values()]
        basis = report.design.basis
        dfs += [f"N = {basis.n_subjects or basis.n}"] * (statistic.symbol == "χ²")
        name = f"{statistic.symbol}({', '.join(dfs)})" if dfs else statistic.symbol
        parts.append(f"{name} = {_shown(statistic)}" if name else report.name)
        parts += [] if statistic.z is None else [f"z = {words.fixed(statistic.z)}"]
        tailed = " (one-tailed)" * (asked.alternative != "two-sided")
        parts.append(_cited_p(statistic.p_value) + tailed)
    if report.effects:
        effect = report.effects[0]
        text = f"{effect.symbol} = {_bracketed(effect.size, asked, words.fixed)}"
        parts.append(_without_zeros(text) if effect.symbol in _AT_MOST_ONE else text)
    elif report.estimate and not statistic:
        show = phrases.to_precision(report.estimate)
        parts.append(f"estimate = {_bracketed(report.estimate, asked, show)}")
    return ", ".join(parts)


def _bracketed(figure: Bounded, asked: Asked, show: phrases.Show) -> str:
    if math.isnan(figure.low):
        return show(figure.value)
    low, high = (
        show(e) if math.isfinite(e) else words.number(e) for e in (figure.low, figure.high)
    )
    return f"{show(figure.value)}, {words.confidence(asked.level)} [{low}, {high}]"


def _cited_p(p: float) -> str:
    if p > 0.999:
        return "p > .999"
    return _without_zeros(words.p_clause(p) if p < 0.1 else f"p = {p:.3f}")


def _without_zeros(text: str) -> str:
    return re.sub(r"(?<![\d,])0\.", ".", text)
