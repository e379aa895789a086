"""Charts of two or more number columns: scatter, pair plot and heat map."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from statwright.charting.common import Drawing, Groups, axis_of, grouped, pluck, tallies
from statwright.charting.histogram import histogram
from statwright.core import words
from statwright.core.charts import Axis, Chart, Figure, Layer, Panels
from statwright.core.errors import StatwrightError
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.numerics.arrays import Floats
from statwright.numerics.bins import fine_bins, without_far_tails
from statwright.numerics.comoments import CoMoments, CoMomentsOf
from statwright.numerics.joint import GridOf, PointsOf
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

MOST_POINTS, _MOST_PAIRED_POINTS, _MOST_LETTERED = 2000, 1000, 14


def scatter(
    table: Table,
    x: str,
    y: str,
    by: str | None = None,
    *,
    fit: bool = True,
    most_points: int = MOST_POINTS,
    cells: int = 56,
    zoom: bool = False,
) -> Drawing:
    """Each point; or past ``most_points`` rows, the counts on a grid, with a panel for each group.

    ``zoom`` leaves far outliers off the grid, so that the bulk fills it.
    """
    spans = [without_far_tails(tally) if zoom else tally for tally in table.tallies([x, y])]
    across = axis_of(table.column(x), whole=spans[0].is_whole)
    up = axis_of(table.column(y), whole=spans[1].is_whole)
    lines, caption = list[Row](), f"The chart sets {y} against {x}."
    if fit:
        fits = grouped(table, CoMomentsOf((x, y)), by, with_others=True)
        for label, sums in fits.parts.items():
            (a, b), n, r = sums.line(), int(sums.n[0, 1]), sums.correlation[0, 1]
            lines.append(fits.key(label) | {"n": n, "intercept": a, "slope": b, "correlation": r})
        caption = _slope_in_words(table, x, y, fits)
    tables = {"lines": lines} if fit else {}
    n, key = RowsUsed.of(table, [x, y]).n, ("The lines are fitted by least squares.",) * fit
    if n <= most_points:
        found = grouped(table, PointsOf((x, y)), by)
        each = found.parts.items()
        rows = [r for g, p in each for r in found.rows(g, x=p.x, y=p.y, count=p.counts.astype(int))]
        counts = pluck(rows, "count")
        size = counts if max(counts, default=0) > 3 else None
        dots = found.layer("point", rows, "x", "y", size=size, opacity=0.6)
        fitted = _fitted(lines, rows, coloured=bool(by))
        chart = found.chart(f"{y} against {x}", across, up, caption, dots, *fitted)
        return Drawing(chart, {"points": rows, **tables}, found.notes, key)
    side = cells if by is None else round(0.55 * cells)
    fold = GridOf((x, y), fine_bins(spans[0], side), fine_bins(spans[1], round(0.65 * side)))
    grids = grouped(table, fold, by)
    frame = Chart(grids.title(f"{y} against {x}"), across, up, (), caption=caption)
    figure, rows = _gridded(frame, fold, grids, lines)
    notes = (*grids.notes, "Rows are counted on a grid.")
    if zoom and (outside := n - sum(pluck(rows, "count"))):
        notes += (f"The chart leaves out {words.counted(outside, 'far-off row')}.",)
    return Drawing(figure, {"points": rows, **tables}, notes, key)


def _gridded(
    frame: Chart, fold: GridOf, grids: Groups[Floats], lines: list[Row]
) -> tuple[Figure, list[Row]]:
    xs, ys = fold.across.drawn_edges, fold.up.drawn_edges
    x, y = replace(frame.x, limits=(xs[0], xs[-1])), replace(frame.y, limits=(ys[0], ys[-1]))
    rows: list[Row] = []
    charts = []
    for label, counts in grids.parts.items():
        i, j = np.nonzero(counts)
        across, up = fold.across.centres[i], fold.up.centres[j]
        own = grids.rows(label, x=across, y=up, count=counts[i, j].astype(int))
        cells = Layer("cell", xs[i], ys[j], xs[i + 1], ys[j + 1], value=counts[i, j])
        layers = (cells, *_fitted(lines, own, coloured=False))
        charts.append(Chart(label or frame.title, x, y, layers, Axis("Rows", "log"), frame.caption))
        rows += own
    if grids.by is None:
        return charts[0], rows
    return Panels(frame.title, tuple(charts), min(3, len(charts)), frame.caption), rows


def _fitted(lines: list[Row], points: list[Row], *, coloured: bool) -> list[Layer]:
    """Each line that has points here, over their range."""
    ends: list[Row] = []
    for line in lines:
        own = [point["x"] for point in points if point.get("group") == line.get("group")]
        if own and math.isfinite(line["slope"]):
            a, b = line["intercept"], line["slope"]
            ends += [{**line, "x": x, "y": a + b * x} for x in (min(own), max(own))]
    group = pluck(ends, "group") if coloured else None
    layer = Layer("line", pluck(ends, "x"), pluck(ends, "y"), group=group, tone="accent")
    return [layer] if ends else []


def _slope_in_words(table: Table, x: str, y: str, fits: Groups[CoMoments]) -> str:
    slopes = sorted(filter(math.isfinite, (sums.line()[1] for sums in fits.known.values())))
    if not slopes:
        if len(fits.parts) > 1:
            return f"No line can be fitted, since no group has two different values of {x}."
        return f"No line can be fitted, since {x} does not vary in the rows that have {y}."
    unit = "day" if table.column(x).type == "date" else "unit"
    low, high = words.number(slopes[0], 3), words.number(slopes[-1], 3)
    change = f"a slope of {low}" if low == high else f"slopes from {low} to {high}"
    subject = "line has" if len(slopes) == 1 else "lines have"
    return fits.scoped(f"the least-squares {subject} {change}, in {y} per {unit} of {x}.")


def pair_plot(table: Table, names: Sequence[str], by: str | None = None) -> Drawing:
    """A scatter for each two columns, and each column's histogram on the diagonal."""
    for name, tally in zip(names, table.tallies(names), strict=True):
        if not tally.n:
            raise StatwrightError(f"Nothing to draw: no row has {name}. Name the other columns.")
    charts: list[Chart] = []
    notes: dict[str, None] = {}
    if by is not None and table.n > _MOST_PAIRED_POINTS:
        limit = f"Past {_MOST_PAIRED_POINTS:,} rows colours would hide each other"
        advice = f"Draw one scatter with {option('by')} to see it"
        notes[f"{limit}, so {by} is not shown. {advice}."] = None
        by = None
    small = partial(scatter, table, by=by, fit=False, most_points=_MOST_PAIRED_POINTS, cells=24)
    for y, x in product(names, names):
        drawing = histogram(table.column(x), tallies(table, x, None)) if x == y else small(x, y)
        chart = drawing.figure
        assert isinstance(chart, Chart)
        layers = tuple(replace(part, tone="muted") if by else part for part in chart.layers)
        across = replace(chart.x, title=x if y == names[-1] else "")
        up = replace(chart.y, title=y if x == names[0] else "", hidden=x == y)
        legend = chart.legend if by else replace(chart.legend, hidden=True)
        charts.append(Chart("", across, up, layers, legend))
        notes |= dict.fromkeys(drawing.notes)
    caption = f"Each pair of {words.listing(names)}, with histograms on the diagonal."
    title = "Pair plot" + (f" by {by}" if by else "")
    return Drawing(Panels(title, tuple(charts), len(names), caption), notes=tuple(notes))


def heat_map(names: Sequence[str], matrix: Floats, measure: str, caption: str = "") -> Chart:
    """Correlations as shaded cells. An undefined one is left blank."""
    i, j = np.nonzero(~np.isnan(matrix))
    x, y, values = [names[k] for k in j.tolist()], [names[k] for k in i.tolist()], matrix[i, j]
    texts = [words.fixed(value) for value in values]
    tips = [f"{a} and {b}: {text}" for a, b, text in zip(x, y, texts, strict=True)]
    layers = [Layer("cell", x, y, value=values, text=tips)]
    if len(names) <= _MOST_LETTERED:
        layers.append(Layer("text", x, y, value=values, text=texts))
    axis, legend = Axis(labels=tuple(names)), Axis(measure, limits=(-1, 1))
    return Chart("Correlations", axis, axis, tuple(layers), legend, caption)
