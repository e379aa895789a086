"""The tables and charts that the tests share. None grows with the number of rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from math import isfinite
from typing import TypeVar

from statwright.analysis.inference.records import Asked, Bounded, Comparison, Row, Statistic
from statwright.analysis.inference.writeups import phrases
from statwright.charting.common import Groups
from statwright.charting.distribution import box
from statwright.core import words
from statwright.core.blocks import Block, Grid, Text
from statwright.core.charts import Axis, Chart, Figure, Layer
from statwright.numerics.multiplicity import adjusted
from statwright.numerics.tally import Tally
from statwright.table.column import Column

F = TypeVar("F", bound=Figure)
HOLM = "Holm's p-values, Bonferroni's intervals"
MOST_SHOWN = 30
_MOST_PAIRS_SHOWN = 15


def largest(sizes: Sequence[float], most: int = MOST_SHOWN) -> list[int]:
    """The positions of the largest groups, in level order."""
    return sorted(sorted(range(len(sizes)), key=lambda place: -sizes[place])[:most])


def left_to_json(count: int, noun: str) -> list[Block]:
    more = words.counted(count, noun)
    return [Text(f"… and {more}, which --json gives.", "muted")] if count > 0 else []


def group_grid(
    design: Comparison,
    rows: Sequence[Row],
    fields: Mapping[str, str],
    formats: Mapping[str, phrases.Show] | None = None,
) -> list[Block]:
    shown = [rows[place] for place in largest([row["n"] for row in rows])]
    grid = Grid.of(shown, {"group": design.by, "n": "n", **fields}, formats=formats)
    return [grid, *left_to_json(len(rows) - len(shown), "smaller group")]


def pair_grid(
    rows: Sequence[Row], title: str, asked: Asked, estimate: str = "difference"
) -> list[Block]:
    """Every pair, or the clearest if there are many."""
    if not rows:
        return []
    clearest = [-row["p_value"] if isfinite(row["p_value"]) else -2 for row in rows]
    cells = []
    for row in (rows[place] for place in largest(clearest, _MOST_PAIRS_SHOWN)):
        figure = estimate_in(row)
        show = phrases.to_precision(figure)
        ends = " to ".join(show(e) if isfinite(e) else words.number(e) for e in figure.ends)
        pair = f"{words.shortened(row['first'], 18)} − {words.shortened(row['second'], 18)}"
        cells.append((pair, show(figure.value), ends, words.p_value(row["p_adjusted"])))
    headers = ("pair", estimate, words.confidence(asked.level), "adjusted p")
    kept = [0, 1, 2, 3] if "conf_low" in rows[0] else [0, 1, 3]
    lines = tuple(tuple(line[place] for place in kept) for line in (headers, *cells))
    grid = Grid(lines[0], lines[1:], "lrrr"[: len(kept)], title)
    return [grid, *left_to_json(len(rows) - len(cells), "less clear pair")]


def estimate_in(row: Row) -> Bounded:
    return Bounded(row["estimate"], *(row[end] for end in ("conf_low", "conf_high") if end in row))


def intervals(
    title: str, x: Axis, figures: Mapping[str, Bounded], caption: str, null: float | None = None
) -> Chart:
    """A point and its interval for each label, and a line at the value under test."""
    labels = list(figures)
    ranged = {k: f for k, f in figures.items() if isfinite(f.low) and isfinite(f.high)}
    tips = [phrases.to_precision(figure)(figure.value) for figure in figures.values()]
    lows, highs = [f.low for f in ranged.values()], [f.high for f in ranged.values()]
    layers = [
        Layer("rule", lows, list(ranged), highs),
        Layer("point", [figure.value for figure in figures.values()], labels, text=tips, opacity=1),
    ]
    layers += [Layer("rule", [null], tone="muted", dashed=True)] * (null is not None)
    return Chart(title, x, Axis(labels=tuple(labels)), tuple(layers), caption=caption)


def pair_intervals(rows: Sequence[Row], x: Axis, asked: Asked) -> Chart:
    """The differences within subjects, whose intervals those of the single conditions hide."""
    shown = largest([abs(row["estimate"]) for row in rows], _MOST_PAIRS_SHOWN)
    figures = {f"{rows[i]['first']} − {rows[i]['second']}": estimate_in(rows[i]) for i in shown}
    caption = f"Each line is a {words.confidence(asked.level)}."
    return intervals("Differences within subjects", x, figures, caption, 0.0)


def spread_chart(design: Comparison, tallies: Sequence[Tally]) -> Figure:
    """Box plots, or for an ordinal a bar for each group, divided among the levels."""
    shown = {design.labels[place]: tallies[place] for place in largest([t.n for t in tallies])}
    column = replace(design.outcome, name=design.outcome.name or "value")
    groups = Groups(shown, design.by or ("group" if len(shown) > 1 else None))
    figure = _stacked(column, groups) if column.levels else box(column, groups).figure
    return noting_largest(figure, len(tallies))


def _stacked(column: Column, groups: Groups[Tally]) -> Chart:
    parts = [
        ((end - count) / tally.n, label, end / tally.n, column.levels[int(score) - 1])
        for label, tally in groups.parts.items()
        for score, count, end in zip(tally.values, tally.counts, tally.cumulative, strict=True)
    ]
    starts, labels, ends, levels = zip(*parts, strict=True)
    x = Axis("Share of cases", "percent", limits=(0, 1))
    y, legend = (
        Axis(groups.by or "", labels=tuple(groups.parts)),
        Axis(column.name, labels=column.levels),
    )
    caption = "Each bar runs from the lowest level to the highest."
    layer = Layer("bar", starts, labels, ends, group=levels, text=levels)
    return Chart(groups.title(column.name), x, y, (layer,), legend, caption)


def noting_largest(figure: F, count: int) -> F:
    if count <= MOST_SHOWN:
        return figure
    return replace(figure, title=f"{figure.title} (the {MOST_SHOWN} largest of {count:,} groups)")


def pairs_left_out(design: Comparison, most: int = 200) -> list[str]:
    """A note, if there are too many groups to compare in pairs."""
    note = f"Pairs are compared for up to {most} groups, and here are {len(design.labels):,}."
    return [note] if len(design.labels) > most else []


def pair_rows(
    design: Comparison, figures: Sequence[Bounded], tests: Sequence[Statistic]
) -> list[Row]:
    """Each pair of groups, with its p-value corrected by Holm's method."""
    holm = adjusted([test.p_value for test in tests]).tolist()
    return [
        {
            "first": first,
            "second": second,
            **figure.fields,
            "p_value": test.p_value,
            "p_adjusted": p,
        }
        for (first, second), figure, test, p in zip(
            combinations(design.labels, 2), figures, tests, holm, strict=True
        )
    ]


def widest_gap(
    subject: str,
    pairs: Sequence[Row],
    design: Comparison,
    asked: Asked,
    scale: float = 1,
    unit: str = "",
) -> str:
    """The sentence on the pair that lies furthest apart. Its interval allows for that choice."""
    row = max(pairs, key=lambda pair: float(f"{abs(pair['estimate']):.12g}"))
    places = design.labels.index(row["first"]), design.labels.index(row["second"])
    figure = estimate_in(row).through(lambda value: value * scale)
    clause = phrases.gap(subject, figure, design, asked, pair=places, unit=unit)
    noun = "conditions" if design.paired else "groups"
    among = f", the widest gap among the {len(design.labels):,} {noun}" * (len(pairs) > 1)
    return f"{phrases.capital(clause)}{among}."


def extent(
    subject: str, figures: Sequence[float], design: Comparison, show: phrases.Show | None = None
) -> str:
    """The sentence on the lowest group and the highest."""
    low, high = min(figures), max(figures)
    show = show or partial(words.number, spread=high - low)
    if low == high:
        return f"{phrases.capital(subject)} is {show(low)} in each group."
    ends = (f"{show(end)} for {phrases.group(design, figures.index(end))}" for end in (low, high))
    return f"{phrases.capital(subject)} runs from {' to '.join(ends)}."
