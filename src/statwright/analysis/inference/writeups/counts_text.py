"""Reports of goodness of fit, independence and Fisher's exact test."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from statwright.analysis.inference import rcode
from statwright.analysis.inference.arithmetic import fisher
from statwright.analysis.inference.designs.crosses import Cross
from statwright.analysis.inference.designs.layout import refusal
from statwright.analysis.inference.facts import counts, proportions
from statwright.analysis.inference.records import (
    Asked,
    Condition,
    Effect,
    Hypotheses,
    Report,
    Row,
    Statistic,
)
from statwright.analysis.inference.writeups import count_display as shown
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.phrases import term
from statwright.analysis.inference.writeups.proportions_text import (
    difference_effect,
    ratio_effects,
    zero_cell_note,
)
from statwright.core import words
from statwright.core.blocks import Grid
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.errors import StatwrightError
from statwright.numerics.arrays import Floats
from statwright.numerics.contingency import expected_counts

_MOST_PAIRED = 50


def fit(cross: Cross, asked: Asked, proportions: Sequence[float] | None) -> Report:
    observed, n = cross.counts[0], cross.basis.n
    if len(observed) < 2:
        raise refusal(cross, "there is one category, and a test of fit needs two.")
    given = _weights(cross, proportions)
    shares = given / given.sum()
    expected = n * shares
    statistic = counts.goodness_of_fit(observed, expected)
    residuals = (observed - expected) / np.sqrt(expected)
    figures = {"expected": expected, "residual": residuals}
    figures |= {"adjusted_residual": residuals / np.sqrt(1 - shares), "share": observed / n}
    rows = shown.cell_rows(cross, **{k: v[None] for k, v in figures.items()})
    rows = [{k: v for k, v in row.items() if k != "group"} for row in rows]
    far, name = _furthest(rows), cross.outcome.name
    subject = f"the shares of {name}" if name else "the shares"
    stated = "equal" if proportions is None else "as stated"
    summary = (
        f"The count furthest from its expected share is {phrases.label(far['level'])}: "
        f"{shown.percent(far['share'])} against {shown.percent(far['expected'] / n)}."
    )
    w = counts.root_mean_square(statistic, n, asked, np.sqrt(1 / shares.min() - 1))
    kept = [rows[place] for place in display.largest(np.maximum(observed, expected).tolist())]
    fields = {"level": name, "count": "count", "expected": "expected", "residual": "residual"}
    grid = Grid.of(kept, fields, formats={"expected": shown.tenths, "residual": words.fixed})
    stated_in_r = f"p = {rcode.numbers(given)}, rescale.p = TRUE" * (proportions is not None)
    return Report(
        method="chi_square_fit",
        name="Chi-square test of fit",
        design=cross,
        summary=summary if statistic.value > 1e-20 else "Every count is just as expected.",
        r_call=rcode.call("chisq.test", "c(x)", stated_in_r),
        hypotheses=Hypotheses(f"{subject} are {stated}", f"{subject} are not {stated}"),
        statistic=statistic,
        effects=[Effect("cohens_w", "w", w)],
        conditions=[
            phrases.independence(cross),
            shown.enough_expected(expected, "Merge the rare categories."),
        ],
        working=[
            f"E = n × share, such as {n:,} × {term(shares[0])} = {term(expected[0])}",
            shown.sum_of_terms(observed, expected, statistic.value),
            f"df = k − 1 = {len(observed) - 1:,}",
        ],
        tables={"cells": rows},
        body=[grid, *display.left_to_json(len(rows) - len(kept), "rarer level"), _bars(kept, name)],
    )


def _weights(cross: Cross, proportions: Sequence[float] | None) -> Floats:
    """Shares must add up to 1 or 100, but for rounding. Whole numbers are a ratio, like 9,3,3,1."""
    given = np.ones(len(cross.levels)) if proportions is None else np.array(proportions)
    if len(given) != len(cross.levels):
        raise StatwrightError(
            f"--proportions has {len(given)} figures, and needs one for each of "
            f"{words.listing(map(words.quoted, cross.levels), most=12)}, in that order."
        )
    if given.min() <= 0:
        raise StatwrightError(f"--proportions must all be above 0, but one is {given.min():g}.")
    whole = np.array_equal(given, np.rint(given))
    if not whole and all(abs(given.sum() / total - 1) > 0.0101 for total in (1, 100)):
        raise StatwrightError(
            f"--proportions must add up to 1, but they add up to {given.sum():g}."
        )
    return given


def _furthest(cells: Sequence[Row]) -> Row:
    """Of cells that are equally far from what is expected, the first that is above it."""
    return max(cells, key=lambda c: (round(abs(c["adjusted_residual"]), 8), c["residual"] > 0))


def _bars(rows: Sequence[Row], name: str) -> Chart:
    levels, observed, expected = ([r[key] for r in rows] for key in ("level", "count", "expected"))
    layers = (
        Layer("bar", observed, levels, opacity=0.7),
        Layer("tick", expected, levels, tone="ink"),
    )
    axes = Axis("Count", "whole", zero=True), Axis(name, labels=tuple(levels))
    caption = "Bars are the counts, and the dark lines are what was expected."
    return Chart("Observed and expected counts", *axes, layers, caption=caption)


def independence(cross: Cross, asked: Asked) -> Report:
    shown.require_variation(cross, "a chi-square test")
    table, expected = cross.counts, expected_counts(cross.counts)
    common, statistic = _association(cross, asked, exact=False), counts.independence(table)
    rows, columns = table.shape
    corner = f"{table[0].sum():,.0f} × {table[:, 0].sum():,.0f} / {table.sum():,.0f}"
    return replace(
        common,
        method="chi_square",
        name="Chi-square test",
        r_call="chisq.test(x, correct = FALSE)",
        statistic=statistic,
        conditions=[
            phrases.independence(cross),
            shown.enough_expected(expected, "Use test fisher."),
        ],
        working=[
            f"E = row total × column total / n, such as {corner} = {term(expected[0, 0])}",
            shown.sum_of_terms(table, expected, statistic.value),
            f"df = (rows − 1)(columns − 1) = {rows - 1} × {columns - 1} = {statistic.dfs['df']:,}",
        ],
        notes=[*common.notes, *(zero_cell_note(cross) if table.size == 4 else ())],
    )


def fisher_exact(cross: Cross, asked: Asked, seed: int) -> Report:
    shown.require_variation(cross, "Fisher's test")
    table = cross.counts
    if table.sum() > fisher.MOST_CASES or table.size > fisher.MOST_CELLS:
        raise refusal(
            cross,
            f"Fisher's test takes up to {fisher.MOST_CELLS:,} cells and {fisher.MOST_CASES:,} "
            "cases. Merge rare levels, or use test independence.",
        )
    if table.size > 4:
        asked.require_two_sided("for a table larger than 2 × 2")
    report = replace(
        _association(cross, asked, exact=True),
        method="fisher_exact",
        name="Fisher's exact test",
        conditions=[
            phrases.independence(cross),
            Condition("The test holds however small the counts.", "met"),
        ],
        working=[
            "P(table) = Π(row total)! Π(column total)! / (n! Π(count)!)",
            f"P(this table) = {term(fisher.chance_of(table))}",
            "p sums P over the tables with these margins that are "
            + ("no likelier." if asked.alternative == "two-sided" else "as far this way."),
        ],
    )
    if table.size == 4:
        return _fisher_two_by_two(report, cross, asked)
    statistic = fisher.any_table(table, seed)
    if not statistic.draws:
        return replace(report, statistic=statistic, r_call="fisher.test(x, workspace = 2e7)")
    r_call = f"fisher.test(x, simulate.p.value = TRUE, B = {statistic.draws})"
    return replace(
        report,
        method="fisher_monte_carlo",
        name="Fisher's test",
        statistic=statistic,
        r_call=r_call,
    )


def _fisher_two_by_two(report: Report, cross: Cross, asked: Asked) -> Report:
    odds, subject = fisher.conditional_odds_ratio(cross.counts, asked), shown.event_share(cross)
    effects = {effect.name: effect for effect in report.effects}
    del effects["odds_ratio"]
    ratios = [Effect("odds_ratio", "OR", odds), effects.pop("risk_ratio")]
    shares = (
        f"{shown.percent(row['share'])} for {phrases.group(cross, place)}"
        for place, row in enumerate(report.tables["groups"])
    )
    show = phrases.for_ratio(odds)
    ratio = f"{show(odds.value)}, {phrases.interval(odds, asked, show)}"
    return replace(
        report,
        summary=f"{phrases.capital(subject)} is {' and '.join(shares)} (odds ratio {ratio}).",
        r_call=rcode.call("fisher.test", "x", rcode.side_and_level(asked)),
        speaks_for_itself=False,
        statistic=fisher.two_by_two(cross.counts, asked.alternative),
        estimate=odds,
        effects=[*ratios, *effects.values()],
        body=[*report.body[:-1], shown.ratio_facts(ratios, asked)],
        notes=zero_cell_note(cross, "interval of the risk ratio adds"),
    )


def _association(cross: Cross, asked: Asked, *, exact: bool) -> Report:
    """What the table shows, whichever test judges it."""
    table, expected = cross.counts, expected_counts(cross.counts)
    residuals = counts.adjusted_residuals(table)
    pearson = (table - expected) / np.sqrt(expected)
    cells = shown.cell_rows(cross, expected=expected, residual=pearson, adjusted_residual=residuals)
    per = float(table.sum()) * (min(table.shape) - 1)
    v = Effect("cramers_v", "V", counts.root_mean_square(counts.independence(table), per, asked))
    both = f"{cross.outcome.name} and {cross.by}" if cross.by else "the rows and the columns"
    far, reach = _furthest(cells), max(3.0, float(abs(residuals).max()))
    where = phrases.group(cross, cross.labels.index(far["group"]))
    level = f"{cross.outcome.name} = " * bool(cross.outcome.name) + phrases.label(far["level"])
    summary = (
        f"The count furthest from independence is {level} for {where}: {far['count']:,} where "
        f"{shown.tenths(far['expected'])} would be expected."
    )
    caption = (
        "Colour shows how many standard errors a count lies from what independence would give."
    )
    report = Report(
        design=cross,
        summary=summary
        if v.size.value > 1e-10
        else "Every count is just as independence would give.",
        hypotheses=Hypotheses(f"{both} are independent", f"{both} are associated"),
        effects=[v],
        tables={"cells": cells},
        body=[
            *shown.count_grid(cross, expected, shown.tenths, "expected"),
            *shown.count_grid(cross, residuals, lambda r: f"{r:+z.1f}", "adjusted residual"),
            shown.shaded_counts(
                cross, residuals, Axis("Residual", limits=(-reach, reach)), caption
            ),
        ],
    )
    return _of_shares(report, cross, asked, exact=exact) if table.shape[1] == 2 else report


def _of_shares(report: Report, cross: Cross, asked: Asked, *, exact: bool) -> Report:
    """With two outcomes, the table is a share for each group."""
    rows, subject = shown.share_rows(cross, asked), shown.event_share(cross)
    expected = [cell["expected"] for cell in report.tables["cells"][::2]]
    report = replace(
        report,
        values={"event": cross.levels[0]},
        tables={"groups": rows, **report.tables},
        body=shown.share_blocks(cross, rows, asked, expected=expected),
    )
    if len(rows) == 2:
        difference, ratios = (
            proportions.risk_difference(cross.counts, asked),
            ratio_effects(cross, asked),
        )
        return replace(
            report,
            summary=shown.share_gap(cross, difference, asked),
            hypotheses=phrases.hypotheses(subject, cross, 0.0, asked),
            speaks_for_itself=difference.low * difference.high > 0,
            estimate=difference,
            effects=[*report.effects, *ratios, difference_effect(difference)],
            body=[*report.body, shown.ratio_facts(ratios, asked)],
        )
    report = replace(report, hypotheses=phrases.all_alike(subject, cross))
    if notes := display.pairs_left_out(cross, _MOST_PAIRED):
        summary = display.extent(subject, [row["share"] for row in rows], cross, shown.percent)
        return replace(report, summary=summary, notes=notes)
    tables = [np.array(pair) for pair in combinations(cross.counts, 2)]
    together = asked.shared_among(len(tables))
    differences = [proportions.risk_difference(table, together) for table in tables]
    pairs = display.pair_rows(cross, differences, [_pair_test(t, exact=exact) for t in tables])
    return replace(
        report,
        summary=display.widest_gap(subject, pairs, cross, asked, 100, shown.POINTS),
        tables={**report.tables, "pairs": pairs},
        body=[*report.body, *shown.share_pair_grid(pairs, asked)],
    )


def _pair_test(table: Floats, *, exact: bool) -> Statistic:
    if exact or not table.sum(axis=0).all():
        return fisher.two_by_two(table, "two-sided")
    return counts.independence(table)
