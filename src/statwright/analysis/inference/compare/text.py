"""What ``compare`` says beyond the test's own write-up: why it chose it, and its checks."""

from dataclasses import replace

from statwright.analysis.inference.arithmetic import shifts
from statwright.analysis.inference.compare.checks import RankCheck, RepeatedIdentifier
from statwright.analysis.inference.compare.choice import Chosen
from statwright.analysis.inference.designs.factors import Factorial
from statwright.analysis.inference.designs.layout import Comparison
from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.facts.counts import FEWEST_EXPECTED
from statwright.analysis.inference.figures import OutcomeKind
from statwright.analysis.inference.writeups.display import spread_chart
from statwright.analysis.inference.writeups.printer import writeup_of
from statwright.analysis.inference.writeups.writeup import Check, Condition, Writeup
from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.spelling import Blank, option, read_option

_SPARSE = f", with an expected count under {FEWEST_EXPECTED}"
_BECAUSE = dict.fromkeys(("fisher_exact", "fisher_monte_carlo"), _SPARSE)
_BECAUSE["mixed_model"] = ", with subjects that lack a condition"
_BECAUSE["mcnemar_exact"] = ", with few changes"


def comparison_writeup(
    found: Chosen, kind: OutcomeKind, ranks: RankCheck | None, repeated: RepeatedIdentifier | None
) -> Writeup:
    writeup, design, outcome = writeup_of(found), found.design, found.design.outcome
    checks, body, notes = list(writeup.checks), list(writeup.body), list(writeup.notes)
    checks += [_of_ranks(ranks, found)] if ranks else []
    checks += [of_repeats(repeated)] if repeated else []
    if isinstance(design, Samples) and design.tallies:
        body.append(spread_chart(design.tallies))
    if kind == "category" and len(outcome.levels) > 2 and outcome.name:
        ordinal = read_option("types", {outcome.name: "ordinal"})
        order = read_option("order", {outcome.name: Blank("…")})
        notes.append(f"If its labels have an order, add {ordinal} and {order}.")
    reason = f"Chosen for {_described(found.design, kind)}{_BECAUSE.get(found.method, '')}."
    return replace(writeup, checks=checks, body=body, notes=notes, reason=reason)


def _described(design: Comparison, kind: OutcomeKind) -> str:
    outcome = {"number": "a number", "ordinal": "an ordinal", "category": "a category"}[kind]
    if isinstance(design, Factorial) and len(design.factors) > 1:
        return f"{outcome} under {len(design.factors)} factors"
    count = {2: "two", 3: "three"}.get(len(design.labels), f"{len(design.labels):,}")
    if not design.paired:
        return f"{outcome} in {count} independent groups"
    if design.by and design.outcome.name:
        return f"{outcome} under {count} conditions of the same subjects"
    otherwise = f"if they are not, add {option('independent', True)}"
    return f"{outcome} in {count} columns of the same cases ({otherwise})"


def _of_ranks(ranks: RankCheck, found: Chosen) -> Check:
    name = "A rank test" + f" on about {shifts.MOST_VALUES:,} bins" * ranks.is_binned
    p, clear = words.p_clause(ranks.p_value), found.asked.rejects(ranks.p_value)
    if ranks.opposes:
        text = (
            f"{name} points the other way ({p}): most values differ in one direction and the mean "
            "in the other. Look at the chart and at the extreme values."
        )
        return Finding("rank_test_differs", "caution", text, evidence=ranks)
    if clear == found.asked.rejects(found.statistic.p_value):
        return Condition(f"{name} agrees ({p}).", "met")
    verdict = "finds evidence of a difference" if clear else "finds too little evidence"
    return Condition(f"{name} {verdict} ({p}).", "unchecked")


def of_repeats(repeated: RepeatedIdentifier, advice: str = "") -> Finding:
    name, value = repeated.column, words.quoted(words.label_of(repeated.value))
    advice = advice or (
        f"If the same subjects are in each group, add {option('subject', name)}; if not, reduce "
        "them to one row each."
    )
    text = (
        f"{name} repeats ({value} has {repeated.n_rows:,} rows), and this analysis takes every row "
        f"as an independent case. {advice}"
    )
    return Finding("repeated_subjects", "caution", text, evidence=repeated)
