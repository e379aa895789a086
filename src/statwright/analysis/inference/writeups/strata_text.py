"""The report of the Mantel–Haenszel test."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf, isnan

import numpy as np

from statwright.analysis.inference import rcode
from statwright.analysis.inference.designs.crosses import Cross
from statwright.analysis.inference.designs.layout import refusal
from statwright.analysis.inference.facts import counts, proportions
from statwright.analysis.inference.records import (
    Asked,
    Bounded,
    Condition,
    Effect,
    Hypotheses,
    Report,
    Row,
    Statistic,
)
from statwright.analysis.inference.writeups import count_display as shown
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.phrases import ratio, term
from statwright.core import words
from statwright.core.blocks import Block, Grid
from statwright.core.charts import Axis
from statwright.numerics.arrays import Floats

_MOST_CELLS, _MOST_LISTED = 400, 1000


def mantel_haenszel(cross: Cross, asked: Asked, within: str, names: Sequence[str]) -> Report:
    """``names`` labels the strata, which are the levels of ``within``."""
    shown.require_variation(cross, "the Mantel–Haenszel test")
    strata, pooled = (
        counts.informative(cross.counts),
        replace(cross, counts=cross.counts.sum(axis=0)),
    )
    if not len(strata):
        raise refusal(cross, f"no level of {within} has two groups and two outcomes in it.")
    if pooled.counts.size > _MOST_CELLS:
        raise refusal(cross, f"the Mantel–Haenszel test takes up to {_MOST_CELLS} cells a stratum.")
    both = f"{cross.outcome.name} and {cross.by}" if cross.by else "the rows and the columns"
    statistic = counts.general_association(strata)
    n_strata = int(np.count_nonzero(cross.counts.sum(axis=(1, 2))))
    idle = (
        f"{n_strata - len(strata):,} of the {n_strata:,} strata have only one group or one outcome"
    )
    margins = np.einsum(
        "si,sj,s->ij", strata.sum(axis=2), strata.sum(axis=1), 1 / strata.sum(axis=(1, 2))
    )
    enough = shown.enough_expected(margins[margins > 0], "Merge rare levels, or gather more cases.")
    rough = "x <- x[, , apply(x, 3, sum) > 1]; " * bool((cross.counts.sum(axis=(1, 2)) < 2).any())
    report = Report(
        method="mantel_haenszel",
        name="Mantel–Haenszel test",
        design=cross,
        summary=f"The table of {both} is judged within {len(strata):,} levels of {within}.",
        r_call=rough
        + rcode.call("mantelhaen.test", "x", rcode.side_and_level(asked), "correct = FALSE"),
        hypotheses=Hypotheses(
            f"{both} are independent within each level of {within}",
            f"{both} are associated at the same {within}",
        ),
        statistic=statistic,
        conditions=[phrases.independence(cross), enough],
        values={"n_strata": n_strata},
        notes=[f"{idle}, and add nothing to the test."] * (len(strata) < n_strata),
    )
    if pooled.counts.size == 4:
        return _two_by_two(report, cross, strata, asked, within, names)
    asked.require_two_sided("for tables larger than 2 × 2")
    expected = pooled.counts - strata.sum(axis=0) + margins
    reach = float(abs(pooled.counts - expected).max()) or 1.0
    caption = (
        f"Colour shows how far a count lies from what independence within {within} would give."
    )
    legend = Axis("Excess", limits=(-reach, reach))
    return replace(
        report,
        working=[
            f"χ² = (O − E)′ V⁻ (O − E) = {term(statistic.value)}, each summed over the strata"
        ],
        tables={"cells": shown.cell_rows(pooled, expected=expected)},
        body=[
            *shown.count_grid(pooled, expected, shown.tenths, f"expected, given {within}"),
            shown.shaded_counts(pooled, pooled.counts - expected, legend, caption),
        ],
    )


def _two_by_two(
    report: Report, cross: Cross, strata: Floats, asked: Asked, within: str, names: Sequence[str]
) -> Report:
    excess, odds = counts.first_cell_excess(strata), counts.common_odds_ratio(strata, asked)
    crude = proportions.odds_ratio(cross.counts.sum(axis=0), asked)
    one_sided = asked.alternative != "two-sided"
    statistic = Statistic.of(excess, 0.0, asked.alternative) if one_sided else report.statistic
    assert statistic is not None
    subject = shown.event_share(cross)
    first, second = phrases.group(cross, 0), phrases.group(cross, 1)
    event = subject.removeprefix("the share ").partition(" ")[2]
    summary = (
        f"At the same {within}, the odds ratio of {event} for {first} against {second} is "
        f"{phrases.with_interval(odds, asked, phrases.for_ratio(odds))}. Ignoring {within}, it is "
        f"{ratio(crude.value)}."
    )
    stated = phrases.hypotheses(subject, cross, 0.0, asked)
    p_equal, rows = counts.equal_odds_ratios(strata, odds.value), _strata_rows(cross, names, asked)
    top, error = term(excess.value), term(excess.std_error)
    return replace(
        report,
        summary=summary,
        hypotheses=Hypotheses(*(f"{h} at the same {within}" for h in (stated.null, stated.claim))),
        statistic=statistic,
        estimate=odds,
        effects=[Effect("odds_ratio", "common OR", odds)],
        conditions=[*report.conditions, _alike(p_equal, strata, within)],
        working=[
            f"Σ(a − E) = {top}, where a is a stratum's first count and E is what is expected of it",
            f"z = Σ(a − E) / √ΣVar(a) = {top} / {error} = {words.number(excess.statistic())}",
            *[f"χ² = z² = {term(statistic.value)}"] * (not one_sided),
            f"common OR = Σ(ad/n) / Σ(bc/n) = {term(odds.value)}",
        ],
        values={
            **report.values,
            "event": cross.levels[0],
            "crude_odds_ratio": crude.value,
            "p_equal_odds": p_equal,
        },
        tables={"strata": rows},
        body=_strata_blocks(rows, within, (first, second), {"common": odds}, asked),
    )


def _alike(p_value: float, strata: Floats, within: str) -> Condition:
    if isnan(p_value) or strata.sum() < 10 * len(strata):
        return Condition(
            "The data cannot show whether the strata share one odds ratio.", "unchecked"
        )
    test = f"(Breslow–Day {words.p_clause(p_value)})"
    if p_value > 0.05:
        return Condition(f"The strata are compatible with one odds ratio {test}.", "met")
    text = (
        f"The odds ratio differs between levels of {within} {test}, so the common one is an "
        "average that may fit none of them. Read the strata one by one."
    )
    return Condition(text, "unmet", "unequal_odds_ratios")


def _strata_rows(cross: Cross, names: Sequence[str], asked: Asked) -> list[Row]:
    sizes, rows = cross.counts.sum(axis=(1, 2)), []
    for place in display.largest(sizes.tolist(), _MOST_LISTED):
        table = cross.counts[place]
        if not sizes[place]:
            continue
        known = len(counts.informative(table[None]))
        odds = proportions.odds_ratio(table, Asked(level=asked.level)) if known else Bounded(np.nan)
        first, second = (a / (a + b) if a + b else None for a, b in table.tolist())
        shares = {"first_share": first, "second_share": second}
        rows.append({"stratum": names[place], "n": int(sizes[place]), **shares, **odds.fields})
    return rows


def _strata_blocks(
    rows: list[Row], within: str, groups: tuple[str, str], common: dict[str, Bounded], asked: Asked
) -> list[Block]:
    kept = [rows[place] for place in display.largest([row["n"] for row in rows])]
    fields = {"stratum": within, "n": "n", "first_share": groups[0], "second_share": groups[1]}
    grid = Grid.of(kept, fields | {"estimate": "odds ratio"}, formats={"estimate": ratio})
    figures = {f"{within} {row['stratum']}": display.estimate_in(row) for row in kept} | common
    drawn = {name: f for name, f in figures.items() if f.low > 0 and f.high < inf}
    caption = f"Each line is a {words.confidence(asked.level)}. Ratios of 0 or ∞ are not drawn."
    chart = display.intervals(
        f"Odds ratio by {within}", Axis("Odds ratio", "log"), drawn, caption, 1.0
    )
    return [grid, *display.left_to_json(len(rows) - len(kept), "more line"), *[chart] * bool(drawn)]
