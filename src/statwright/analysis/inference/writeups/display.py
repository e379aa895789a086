"""The tables and charts that the tests share. None grows with the number of rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isfinite, isnan
from typing import TypeVar

from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.figures import Asked, Bounded, Row
from statwright.analysis.inference.records import largest
from statwright.analysis.inference.writeups import phrases
from statwright.analysis.inference.writeups.phrases import Found
from statwright.charting.common import Groups
from statwright.charting.distribution import box
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid
from statwright.core.charts import Axis, Chart, Figure, Layer
from statwright.methods.pair_marks import marked
from statwright.numerics.tally import Tally
from statwright.table.column import Column

F = TypeVar("F", bound=Figure)
HOLM = "Holm's p-values, Bonferroni's intervals"
MOST_SHOWN = 30
_MOST_PAIRS_SHOWN = 15


def group_grid(
    found: Found, fields: Mapping[str, str], rows: Sequence[Row] = (), **formats: phrases.Show
) -> list[Block]:
    """The largest groups, with these of their figures. ``rows`` stand in for their own."""
    rows = rows or [group.fields for group in found.groups]
    design = found.design
    caption = f"{design.outcome.name} by {design.by}" if design.outcome.name and design.by else ""
    shown = [rows[place] for place in largest([row["n"] for row in rows], MOST_SHOWN)]
    grid = Grid.of(
        shown, {"group": found.design.by, "n": "n", **fields}, formats=formats, caption=caption
    )
    return grid.out_of(len(rows), "more group")


def group_chart(found: Found, title: str, x: Axis, noun: str, null: float | None = None) -> Chart:
    """The interval of each group's centre, which ``noun`` names."""
    shown = (found.groups[at] for at in largest([group.n for group in found.groups], MOST_SHOWN))
    caption = f"Each line is the {words.confidence(found.asked.level)} of one {noun}."
    chart = intervals(title, x, {group.label: group.centre for group in shown}, caption, null)
    return noting_largest(chart, [group.n for group in found.groups])


def pair_grid(
    found: Found, how: str, header: str = "difference", *, in_points: bool = False
) -> list[Block]:
    """Every pair, or the clearest if there are many. Shares differ in percentage points."""
    if not (pairs := found.pairs):
        return []
    clearest, rows = [-pair.p_value if isfinite(pair.p_value) else -2 for pair in pairs], []
    shown = [pairs[place] for place in largest(clearest, _MOST_PAIRS_SHOWN)]
    for pair in shown:
        gap = phrases.in_points(pair.gap) if in_points or found.event is not None else pair.gap
        show = phrases.in_units(found, gap)
        name = f"{words.shortened(pair.first, 18)} − {words.shortened(pair.second, 18)}"
        ends = (
            cells.joined("{} to {}", *map(show, gap.ends))
            if not isnan(gap.low)
            else words.UNDEFINED
        )
        lift = [cells.share(pair.figures["lift"])] if "lift" in pair.figures else []
        rows.append((name, show(gap.value), ends, *lift, cells.p_value(pair.p_adjusted)))
    lifts = ["lift"] * ("lift" in pairs[0].figures)
    headers = ("pair", header, words.confidence(found.asked.level), *lifts, "adjusted p")
    title = f"Pairs ({how})"
    if found.against_control:
        title = f"Against {found.control} ({HOLM})"
    at_odds = [pair.is_at_odds(found.asked) for pair in shown]
    return marked(Grid(headers, tuple(rows), title=title), at_odds).out_of(
        len(pairs), "less clear pair"
    )


def intervals(
    title: str, x: Axis, figures: Mapping[str, Bounded], caption: str, null: float | None = None
) -> Chart:
    """A point and its interval for each label, and a line at the value under test."""
    labels = list(figures)
    ranged = {k: f for k, f in figures.items() if isfinite(f.low) and isfinite(f.high)}
    tips = [str(phrases.to_precision(figure)(figure.value)) for figure in figures.values()]
    lows, highs = [f.low for f in ranged.values()], [f.high for f in ranged.values()]
    layers = [
        Layer("rule", lows, list(ranged), highs),
        Layer("point", [figure.value for figure in figures.values()], labels, text=tips, opacity=1),
    ]
    layers += [Layer("rule", [null], tone="muted", dashed=True)] * (null is not None)
    return Chart(title, x, Axis(labels=tuple(labels)), tuple(layers), caption=caption)


def pair_chart(gaps: Mapping[str, Bounded], subject: str, asked: Asked) -> Chart:
    """The differences within subjects, whose intervals those of the single conditions hide."""
    shown = largest([abs(gap.value) for gap in gaps.values()], _MOST_PAIRS_SHOWN)
    figures = {name: gap for at, (name, gap) in enumerate(gaps.items()) if at in shown}
    caption = f"Each line is a {words.confidence(asked.level)}."
    x = Axis(f"Difference in {subject}")
    return intervals("Differences within subjects", x, figures, caption, 0.0)


def spread_chart(design: Samples[Tally]) -> Figure:
    """Box plots, or for an ordinal a bar for each group, divided among the levels."""
    tallies = design.parts
    shown = {design.labels[at]: tallies[at] for at in largest([t.n for t in tallies], MOST_SHOWN)}
    column = replace(design.outcome, name=design.outcome.name or "value")
    by = design.by or ("group" if len(shown) > 1 else None)
    groups = Groups(shown, by, n_left_out=len(tallies) - len(shown))
    figure = _stacked(column, groups) if column.levels else box(column, groups).figure
    return noting_largest(figure, [tally.n for tally in tallies])


def _stacked(column: Column, groups: Groups[Tally]) -> Chart:
    parts = [
        ((end - count) / tally.n, label, end / tally.n, column.levels[int(score) - 1])
        for label, tally in groups.parts.items()
        for score, count, end in zip(tally.values, tally.counts, tally.cumulative, strict=True)
    ]
    starts, labels, ends, levels = zip(*parts, strict=True)
    x = Axis("Share of cases", "percent", limits=(0, 1))
    y = Axis(groups.by or "", labels=tuple(groups.parts))
    legend = Axis(column.name, labels=column.levels)
    caption = "Each bar runs from the lowest level to the highest."
    layer = Layer("bar", starts, labels, ends, group=levels, text=levels)
    return Chart(groups.title(column.name), x, y, (layer,), legend, caption)


def noting_largest(figure: F, sizes: Sequence[float], most: int = MOST_SHOWN) -> F:
    if len(sizes) <= most:
        return figure
    return replace(figure, title=f"{figure.title} ({words.largest_of(sizes, most)})")
