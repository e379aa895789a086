"""What ``compare`` looks at beyond the bare test. None of it changes the analysis."""

from dataclasses import replace

from statwright.analysis.inference.arithmetic import shifts
from statwright.analysis.inference.arithmetic.ranking import Ranked
from statwright.analysis.inference.compare.choice import Kind, Summaries
from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.facts import ranks
from statwright.analysis.inference.records import Asked, Condition, Report
from statwright.analysis.inference.writeups import display
from statwright.core import words
from statwright.engine.abreast import merged, pieces_of
from statwright.numerics.moments import MomentsOf
from statwright.numerics.tally import Tally
from statwright.table.table import Table

_MOST_ROWS_SEARCHED = 1_000_000


def checked(
    report: Report, found: Summaries, kind: Kind, table: Table, layout: GroupLayout, asked: Asked
) -> Report:
    conditions, body, values = [*report.conditions], [*report.body], dict(report.values)
    if isinstance(found, Samples) and kind == "number":
        values["p_rank_test"], condition = _rank_check(report, found, asked)
        conditions.append(condition)
        body.append(display.spread_chart(found, found.parts))
    conditions += [] if layout.is_matched else _repeated_subjects(table, layout)
    return replace(report, conditions=conditions, body=body, values=values)


def _rank_test(samples: Samples[Tally], asked: Asked) -> tuple[float, float]:
    """The p-value of the design's rank test, and for two groups the rank-biserial r."""
    if samples.wide is not None and len(samples.labels) > 2:
        return ranks.friedman(samples.wide.summarise(MomentsOf, ranks.within_rows))[0].p_value, 0.0
    if samples.paired:
        sizes = merged(ranks.by_sign(pieces_of(samples.gaps)).map(lambda signed: signed[0]))
        found = ranks.signed_rank(Ranked.of(shifts.coarsened(sizes)), asked)
    else:
        ranked = Ranked.of(shifts.coarsened(samples.parts))
        if len(samples.labels) > 2:
            return ranks.kruskal_wallis(ranked)[0].p_value, 0.0
        found = ranks.mann_whitney(ranked, asked)
    return found.statistic.p_value, found.rank_biserial.value


def _rank_check(report: Report, samples: Samples[Tally], asked: Asked) -> tuple[float, Condition]:
    assert report.statistic is not None
    p_value, direction = _rank_test(samples, asked)
    ours, theirs = asked.rejects(report.statistic.p_value), asked.rejects(p_value)
    name, within_subjects = "A rank test", samples.paired and len(samples.labels) > 2
    if shifts.needs_grid(samples.tested) and not within_subjects:
        name += f" on about {shifts.MOST_VALUES:,} bins"
    p = words.p_clause(p_value)
    if theirs and report.estimate and report.estimate.value * direction < 0:
        text = (
            f"{name} points the other way ({p}): most values differ in one direction and the mean "
            "in the other. Look at the chart and at the extreme values."
        )
        return p_value, Condition(text, "unmet", "rank_test_differs")
    if ours == theirs:
        return p_value, Condition(f"{name} agrees ({p}).", "met")
    verdict = "finds evidence of a difference" if theirs else "finds too little evidence"
    return p_value, Condition(f"{name} {verdict} ({p}).", "unchecked")


def _repeated_subjects(table: Table, layout: GroupLayout) -> list[Condition]:
    """An identifier that repeats says that the rows may not be independent cases."""
    if table.n_rows > _MOST_ROWS_SEARCHED or table.counts_in:
        return []
    for name in table.names("identifier"):
        found = table.distinct(name, most=1)
        if name not in layout.names and found.n_distinct <= 0.9 * found.n > 0:
            value, count = found.commonest[0]
            text = (
                f"{name} repeats ({words.quoted(words.label_of(value))} has {count:,} rows), "
                "and this "
                "analysis takes every row as an independent case. If the same subjects are in "
                f"each group, add --subject {name}; if not, reduce them to one row each."
            )
            return [Condition(text, "unmet", "repeated_subjects")]
    return []
