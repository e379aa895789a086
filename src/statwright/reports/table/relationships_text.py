"""The report's section on relationships."""

from dataclasses import replace

import numpy as np

from statwright.charting import distribution, labels, lines, pairs
from statwright.charting.common import Drawing, Groups, tallies
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Section, Text
from statwright.methods.association import Relationship
from statwright.numerics.bins import without_far_tails
from statwright.numerics.quantiles import median
from statwright.reports.table.relationships import MOST_COLUMNS, WEAKEST, PairSearch, outcome_of
from statwright.table.table import Table

_MOST_GROUPS, _FEW_VALUES, _SOLID_GROUP, _MOST_SECOND_LOOKS = 10, 8, 5, 2
_METHOD = (
    "Strength runs from 0 to 1: Spearman's ρ for two ordered columns, the correlation ratio ε of "
    "ranks for a number and a category, and Cramér's V for two categories. Each pair uses the rows "
    "that have both, and is listed only if chance is unlikely to explain it. "
    "A relationship does not show that one column affects the other."
)
_IN_TIME = (
    " For series it is r, the correlation of what is new in each period: what its trend, its "
    "season and the period before leave unexplained."
)


def trend(table: Table, pair: Relationship) -> str:
    """Two ordered columns in words, without a full stop."""
    up = ["Later" if table.column(n).type == "date" else "Higher" for n in (pair.x, pair.y)]
    down = "earlier" if up[1] == "Later" else "lower"
    return f"{up[0]} {pair.x} goes with {up[1].lower() if pair.estimate > 0 else down} {pair.y}"


def draw(table: Table, pair: Relationship, *, private: bool) -> Drawing:
    """The chart that suits the two types, with a caption that says what it shows."""
    x, y = sorted((pair.x, pair.y), key=lambda name: not _is_discrete(table, name))
    if pair.measure == "rank_epsilon":
        x, y = pair.x, pair.y
    if _is_discrete(table, y):
        many, few = sorted(
            (x, y), key=lambda name: -max(len(table.tally(name)), labels.MOST_SLICES)
        )
        drawing = labels.shares_within(table.as_labels(x, y), few, many, _MOST_GROUPS)
    elif _is_discrete(table, x):
        drawing = _boxes(table, y, x, private=private)
    elif [table.column(x).type, table.column(y).type].count("date") == 1 and not private:
        date, number = (x, y) if table.column(x).type == "date" else (y, x)
        drawing = lines.line(table, date, number)
    else:
        most, side = (0, 16) if private else (1000, 48)
        drawing = pairs.scatter(table, x, y, fit=False, most_points=most, cells=side, zoom=True)
    if pair.measure != "spearman":
        return drawing
    return replace(drawing, figure=replace(drawing.figure, caption=f"{trend(table, pair)}."))


def drawings(table: Table, found: PairSearch, *, private: bool) -> list[Drawing]:
    def one(pair: Relationship) -> Drawing:
        honoured = found.honoured.get((pair.x, pair.y))
        if honoured and pair.measure == "changes":
            return _of_series(honoured.table, pair, private=private)
        drawing = draw(table, pair, private=private)
        if not (honoured and honoured.table.structure.weights):
            return drawing
        caption = (
            f"{trend(table, pair)}."
            if pair.measure == "spearman"
            else f"{pair.y} varies with {pair.x}."
        )
        notes = (*drawing.notes, "The chart shows the rows without their weights.")
        return replace(drawing, figure=replace(drawing.figure, caption=caption), notes=notes)

    return table.each(one, found.charted, "Charting")


def _of_series(table: Table, pair: Relationship, *, private: bool) -> Drawing:
    from statwright.reports.series_effects import SeriesEffect

    outcome = outcome_of(table, pair.x, pair.y)
    effect = SeriesEffect.of(table, outcome, pair.x if outcome == pair.y else pair.y)
    if chart := effect.chart(table, private=private):
        return Drawing(replace(chart, caption=effect.sentence), notes=(chart.caption,))
    figure = draw(table, pair, private=private).figure
    notes = ("The chart makes no allowance for time.",)
    return Drawing(replace(figure, caption=effect.sentence), notes=notes)


def _is_discrete(table: Table, name: str) -> bool:
    column = table.column(name)
    return column.is_labelled or (column.type == "number" and len(table.tally(name)) <= _FEW_VALUES)


def _boxes(table: Table, number: str, by: str, *, private: bool) -> Drawing:
    groups = tallies(table.as_labels(by), number, by, _MOST_GROUPS)
    parts = {label: t for label, t in groups.parts.items() if t.n >= _SOLID_GROUP}
    parts = parts if len(parts) > 1 else dict(groups.parts)
    items = list(parts.items())
    if table.column(by).type == "category":
        items.sort(key=lambda item: median(item[1]))
    small = (f"Groups of under {_SOLID_GROUP} rows are not drawn.",) * (
        len(parts) < len(groups.parts)
    )
    n_left_out = groups.n_left_out + len(groups.parts) - len(parts)
    others = {} if small or private else groups.others
    groups = Groups(dict(items), by, groups.notes + small, n_left_out, others)
    tally = table.tally(number)
    bulk = without_far_tails(tally)
    marked = (np.inf, -np.inf) if private else (bulk.low, bulk.high)
    drawing = distribution.box(table.column(number), groups, mark_within=marked)
    cut = ("Far-off values are not marked.",) * (bulk.n < tally.n and not private)
    return replace(drawing, notes=groups.notes + cut)


def section(found: PairSearch, drawings: list[Drawing]) -> Section:
    blocks: list[Block] = [Text(_scope(found), "muted")]
    for number, (pair, drawing) in enumerate(zip(found.charted, drawings, strict=True), 1):
        caption = " ".join([f"{words.counted(pair.n, 'row')}.", *drawing.notes])
        figure = replace(drawing.figure, caption=caption)
        content = (Text(drawing.figure.caption), figure)
        title = f"{pair.x} and {pair.y}"
        blocks.append(Section(title, content, "card", f"pair-{number}", str(pair.cell)))
    looks = list(found.undone.items())
    for number, (pair, look) in enumerate(looks[:_MOST_SECOND_LOOKS], 1):
        blocks.append(look.card(f"{pair.x} and {pair.y}", f"reversal-{number}"))
    if rest := tuple(look.objection.finding for _, look in looks[_MOST_SECOND_LOOKS:]):
        title = f"{words.counted(len(rest), 'more link')} that another column undoes"
        blocks.append(Section(title, rest, "folded"))
    if len(found.strongest) > len(found.charted):
        rows = tuple((f"{r.x} and {r.y}", r.cell, cells.count(r.n)) for r in found.strongest)
        bars = tuple(pair.strength for pair in found.strongest)
        grid = Grid(("pair", "strength", "rows"), rows, bars=bars)
        blocks.append(Section(f"The strongest {len(rows)} pairs as a list", (grid,), "folded"))
    if found.strongest:
        timed = _IN_TIME * any(pair.measure == "changes" for pair in found.strongest)
        blocks.append(Text(f"{_METHOD}{timed} {found.scope}".strip(), "muted"))
    return Section("Relationships", tuple(blocks), "gallery", "relationships", page_only=True)


def _scope(found: PairSearch) -> str:
    tried = words.counted(found.n_pairs, "pair")
    limit = f" Only the first {MOST_COLUMNS:,} columns were searched." * bool(found.n_unsearched)
    if not found.n_pairs:
        return "No two columns have enough varying values to compare."
    if not found.strongest:
        return f"Of {tried}, none reaches a strength of {WEAKEST} clear of chance.{limit}"
    return (
        f"The strongest of {tried} tried. Charts leave out a pair that stronger ones already link, "
        f"and most near-copies.{limit}"
    )
