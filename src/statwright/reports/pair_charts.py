"""The rows behind a link between two columns, as the chart that suits their types."""

from dataclasses import replace

import numpy as np

from statwright.charting import distribution, labels, lines, pairs
from statwright.charting.common import MOST_TOLD, Drawing, Groups, tallies
from statwright.engine.in_step import in_step
from statwright.methods.association import Relationship
from statwright.numerics.bins import without_far_tails
from statwright.numerics.quantiles import median
from statwright.reports.profiles import medians_compared
from statwright.table.table import Table

_MOST_GROUPS, _FEW_VALUES, _SOLID_GROUP = 12, 8, 5


def trend(table: Table, pair: Relationship) -> str:
    """Two ordered columns in words, without a full stop."""
    up = ["Later" if table.column(n).type == "date" else "Higher" for n in (pair.x, pair.y)]
    down = "earlier" if up[1] == "Later" else "lower"
    return f"{up[0]} {pair.x} goes with {up[1].lower() if pair.estimate > 0 else down} {pair.y}"


def draw(table: Table, pair: Relationship, subject: str | None, *, private: bool) -> Drawing:
    """The chart that suits the two types, with a caption that says what it shows."""
    x, y = sorted((pair.x, pair.y), key=lambda n: (not _is_discrete(table, n), n == subject))
    if pair.measure == "rank_epsilon":
        x, y = pair.x, pair.y
    if _is_discrete(table, y):
        many, few = sorted(
            (x, y), key=lambda name: -max(len(table.tally(name)), labels.MOST_SLICES)
        )
        if many == subject and len(table.tally(many)) <= labels.MOST_SLICES:
            many, few = few, many
        drawing = labels.shares_within(table.as_labels(x, y), few, many, _MOST_GROUPS)
        if drawing.notes:
            caption = f"Among the groups drawn, {drawing.figure.caption}"
            drawing = replace(drawing, figure=replace(drawing.figure, caption=caption))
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


def _is_discrete(table: Table, name: str) -> bool:
    column = table.column(name)
    return column.is_labelled or (column.type == "number" and len(table.tally(name)) <= _FEW_VALUES)


def _boxes(table: Table, number: str, by: str, *, private: bool) -> Drawing:
    """Of many groups, those with the lowest and the highest medians."""
    tally = table.tally(number)
    found, bulk = table.together(
        lambda: tallies(table.as_labels(by), number, by, MOST_TOLD),
        lambda: without_far_tails(tally),
    )
    parts = {label: t for label, t in found.parts.items() if t.n >= _SOLID_GROUP}
    parts = parts if len(parts) > 1 else dict(found.parts)
    order, notes = list(parts), found.notes
    if len(order) > _MOST_GROUPS:
        middles = medians_compared(parts)
        order = sorted(middles, key=middles.__getitem__)
    elif table.column(by).type == "category":
        middles = dict(zip(parts, in_step(median, list(parts.values())), strict=True))
        order.sort(key=middles.__getitem__)
    if n_small := len(found.parts) - len(order):
        small = (
            "Small groups" if len(order) < len(parts) else f"Groups of under {_SOLID_GROUP} rows"
        )
        notes += (f"{small} are not drawn.",)
    between = {label: parts.pop(label) for label in order[_MOST_GROUPS // 2 : -_MOST_GROUPS // 2]}
    notes += (f"These are the lowest and the highest of {len(order):,} groups.",) * bool(between)
    drawn, n_unknown = (
        {label: parts[label] for label in order if label in parts},
        found.n_left_out + n_small,
    )
    groups = Groups(drawn, by, notes, n_unknown + len(between), {} if n_unknown else between)
    marked = (np.inf, -np.inf) if private else (bulk.low, bulk.high)
    drawing = distribution.box(table.column(number), groups, mark_within=marked)
    cut = ("Far-off values are not marked.",) * (bulk.n < tally.n and not private)
    return replace(drawing, notes=notes + cut)
