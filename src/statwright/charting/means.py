"""What a chart of means or boxes can add: each mean's interval, and the points behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import nan

import numpy as np

from statwright.charting.common import Drawing, grouped, pluck
from statwright.charting.lines import BAND
from statwright.charting.panels import only_where
from statwright.core import words
from statwright.core.charts import Chart, Figure, Layer
from statwright.core.frozen import frozen
from statwright.core.rows import Row
from statwright.numerics.distributions import Estimate, StudentT
from statwright.numerics.fold import ByGroup
from statwright.numerics.moments import Moments, MomentsOf
from statwright.numerics.tally import Tally
from statwright.table.arrays import with_levels
from statwright.table.table import Table

_MOST_POINTS, _FEWEST_OF_EACH = 3000, 30
_GOLDEN = (5**0.5 - 1) / 2
Place = tuple[str, str]
"""A mean's group, or "" if there are none, and its label."""


@frozen
class MeansOf:
    """The number column ``value`` at each level of ``label``, within any groups ``by``.

    ``limits`` are those of each mean's interval, where its own t interval would be wrong.
    """

    value: str
    label: str
    by: str | None
    limits: Mapping[Place, tuple[float, float]] | None = None


def with_intervals(drawing: Drawing, table: Table, means: MeansOf, level: float) -> Drawing:
    """Bars or dots, each with the t interval of its own rows. In R: ``t.test(x)$conf.int``."""
    chart = drawing.figure
    assert isinstance(chart, Chart)
    found = _intervals(table, means, chart.y.labels, level)
    rows = [_with_interval(row, found, row["level"]) for row in drawing.tables["bars"]]
    (marks,) = chart.layers
    lines = replace(marks, mark="rule", x=pluck(rows, "conf_low"), x2=pluck(rows, "conf_high"))
    if marks.mark == "bar":
        lines = replace(lines, tone="ink", is_coloured=False)
    layers = (marks, replace(lines, text=None))
    return _captioned(drawing, replace(chart, layers=layers), {"bars": rows}, level)


def line_with_intervals(drawing: Drawing, table: Table, means: MeansOf, level: float) -> Drawing:
    """The same for means along a number, in place of the band from the least to the greatest."""
    chart, along = drawing.figure, table.tally(means.label).loaded().values.tolist()
    assert isinstance(chart, Chart)
    table = table.as_labels(means.label)
    labels = dict(zip(along, table.column(means.label).levels, strict=True))
    found = _intervals(table, means, list(labels.values()), level)
    rows = [_with_interval(row, found, labels[row["x"]]) for row in drawing.tables["points"]]
    kept = [layer for layer in chart.layers if layer.mark != "area"]
    lines = replace(kept[0], mark="rule", y=pluck(rows, "conf_low"), y2=pluck(rows, "conf_high"))
    drawing = replace(drawing, notes=tuple(n for n in drawing.notes if n != BAND))
    return _captioned(
        drawing, replace(chart, layers=(lines, *kept)), {**drawing.tables, "points": rows}, level
    )


def with_points(drawing: Drawing, tallies: Mapping[Place, Tally]) -> Drawing:
    """Each value, moved a little across its line so that equal ones show."""
    chart = drawing.figure
    assert isinstance(chart, Chart)
    groups, total = chart.legend.labels or ("",), sum(tally.n for tally in tallies.values())
    share = min(1, _MOST_POINTS / max(total, 1))
    rows: list[Row] = []
    for (group, label), tally in tallies.items():
        count = min(tally.n, max(round(share * tally.n), _FEWEST_OF_EACH))
        values = tally.nth(np.rint(np.linspace(1, tally.n, count))).tolist()
        spread = 0.6 * ((np.arange(count) * _GOLDEN + 0.5) % 1 - 0.5)
        across = (groups.index(group) + 0.5 + spread) / len(groups) - 0.5
        each = zip(values, across.tolist(), strict=True)
        rows += [{"x": x, "y": label, "group": group, "offset": offset} for x, offset in each]
    is_over = any(layer.mark == "bar" for layer in chart.layers)
    points = Layer(
        "point",
        pluck(rows, "x"),
        pluck(rows, "y"),
        group=pluck(rows, "group") if chart.legend.labels and not is_over else None,
        offset=pluck(rows, "offset"),
        tone="ink" if is_over else "muted",
        opacity=0.3,
    )
    if is_over:
        # The points take the place of those that a box marks beyond its whiskers.
        layers = [layer for layer in chart.layers if layer.mark != "point"]
        layers = [replace(own, opacity=0.5) if own.mark == "bar" else own for own in layers]
        layers.insert(1 + [own.mark for own in layers].index("bar"), points)
    else:
        layers = [points, *chart.layers]
    said = "The faint points are the rows."
    if len(rows) < total:
        said = "The faint points are some of the rows, evenly spaced by rank."
    return _explained(drawing, replace(chart, layers=tuple(layers)), said)


def tallies_of(table: Table, means: MeansOf, chart: Figure) -> dict[Place, Tally]:
    """The values behind each mean of this chart."""
    assert isinstance(chart, Chart)
    labels = [label for label in chart.y.labels if label in table.column(means.label).levels]
    table, found = with_levels(table, means.label, labels), dict[Place, Tally]()
    for group in chart.legend.labels or ("",):
        own = only_where(table, [means.value], means.by, group) if means.by else table
        (tallies,) = own.tallies_by([means.value], means.label)
        found |= {(group, labels[code]): tally for code, tally in tallies.items() if tally.n}
    return found


def _intervals(
    table: Table, means: MeansOf, labels: Sequence[str], level: float
) -> dict[Place, Row]:
    levels, drawn = table.column(means.label).levels, set(labels)
    codes = tuple(code for code, label in enumerate(levels) if label in drawn)
    found = grouped(table, ByGroup(MomentsOf(means.value), means.label, codes), means.by)

    def interval(place: Place, own: Moments) -> Row:
        plain = Estimate(own.mean, own.std_error, StudentT(max(own.n - 1, 1))).interval(level)
        low, high = plain if means.limits is None else means.limits.get(place, (nan, nan))
        return {"n": own.n, "conf_low": low, "conf_high": high}

    each = found.parts.items()
    return {
        (group, levels[code]): interval((group, levels[code]), own)
        for group, part in each
        for code, own in part.items()
    }


def _with_interval(row: Row, found: Mapping[Place, Row], label: str) -> Row:
    unknown = {"n": None, "conf_low": nan, "conf_high": nan}
    return {**row, **found.get((row.get("group", ""), label), unknown)}


def _captioned(
    drawing: Drawing, chart: Chart, tables: Mapping[str, Sequence[Row]], level: float
) -> Drawing:
    said = f"Each mean has its {words.confidence(level)}."
    return _explained(replace(drawing, tables=tables), chart, said)


def _explained(drawing: Drawing, chart: Chart, sentence: str) -> Drawing:
    figure = replace(chart, caption=f"{chart.caption} {sentence}")
    return replace(drawing, figure=figure, key=(*drawing.key, sentence))
