"""Charts of outliers. Each draws bins or a bounded number of points, however many rows."""

from collections.abc import Sequence

import numpy as np

from statwright.analysis.audit.outlier_rule import OutlierRule
from statwright.analysis.audit.outliers_text import SCORES
from statwright.core import words
from statwright.core.charts import Axis, Chart, Figure, Layer, Panels
from statwright.core.rows import Row
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.bins import Bins, round_bins, suggested_count
from statwright.numerics.tally import Tally
from statwright.table.table import Table

_MOST_PANELS, _LOG_BINS = 9, 40
# Points that share a cell of a grid this fine are drawn once.
_ALONG, _ACROSS = 200, 50
_ROWS = Axis("rows", "whole", zero=True)


def fenced(table: Table, columns: Sequence[Row], *, log: bool) -> Figure:
    """Histograms of the columns with the most outliers."""
    shown = sorted(columns, key=lambda column: -column["n_low"] - column["n_high"])[:_MOST_PANELS]
    caption = "Dashed lines are the fences, and dots mark the values beyond them."
    charts = []
    for column in shown:
        name, tally = column["name"], table.tally(column["name"])
        beyond = _beyond(tally, column["n_low"], column["n_high"], log)
        layers = _histogram(tally, [column["lower_fence"], column["upper_fence"]], beyond, log)
        axis = Axis(table.column(name).heading, "log" if log else "linear")
        title = f"Outliers in {name}" if len(shown) == 1 else ""
        charts.append(Chart(title, axis, _ROWS, layers, caption=caption))
    if len(charts) == 1:
        return charts[0]
    if len(columns) > len(shown):
        caption += f" These {len(shown)} of {len(columns):,} columns have the most."
    across = 2 if len(shown) in (2, 4) else 3
    return Panels("Outliers in each column", tuple(charts), across, caption)


def _beyond(tally: Tally, n_low: int, n_high: int, log: bool) -> Floats:
    """Of the values of that many cases at each end, enough to mark where they all lie."""
    if not n_low + n_high:
        return np.empty(0)
    last, first = tally.nth([n_low, tally.n + 1 - n_high]).tolist()
    last, first = last if n_low else -np.inf, first if n_high else np.inf
    ends = [tally.low if n_low else first, tally.high if n_high else last]

    def thinned(block: Tally, _: float) -> Floats:
        sides = block.between(-np.inf, last), block.between(first, np.inf)
        values = np.concatenate([ends, *(side.values for side in sides)])
        # With the ends, each block has the same grid.
        return values[_distinct_cells([np.log(values) if log else values], _ALONG)]

    return np.unique(tally.over_blocks(thinned, np.append))


def scores(tally: Tally, rule: OutlierRule) -> Chart:
    """Squared distances are drawn as their roots, which spread more evenly."""
    is_squared = rule.method in ("mahalanobis", "mixture")
    power = 0.5 if is_squared else 1.0
    beyond = tally.values[tally.values > rule.threshold] ** power
    drawn = Tally.of(tally.values**power, tally.counts)
    layers = _histogram(drawn, [rule.threshold**power], beyond, log=False)
    axis = Axis("Mahalanobis distance" if is_squared else SCORES[rule.method], zero=True)
    cutoff = words.number(rule.threshold**power, 3)
    caption = f"The dashed line is the cutoff, {cutoff}, and dots mark the rows beyond it."
    return Chart("How far each row lies", axis, _ROWS, layers, caption=caption)


def _histogram(tally: Tally, fences: list[float], beyond: Floats, log: bool) -> tuple[Layer, ...]:
    first, last = tally.low, tally.high
    bins = round_bins(tally)
    if log:
        count = suggested_count(tally.mapped(np.log), _LOG_BINS)
        ends = (first, last) if first < last else (first / 1.1, last * 1.1)
        bins = Bins(np.geomspace(*ends, count + 1))
    edges = bins.drawn_edges
    # A fence far from every value would only squeeze the bars.
    half = last / 2 - first / 2
    near = [fence for fence in fences if first - half <= fence <= last + half]
    near = [fence for fence in near if fence > first / 100] if log else near
    marked = beyond[_distinct_cells([np.log(beyond) if log else beyond], _ALONG)]
    return (
        Layer("bar", x=edges[:-1], x2=edges[1:], y=bins.counts(tally)),
        Layer("rule", x=near, tone="ink", dashed=True),
        Layer("point", x=marked, y=np.zeros(len(marked)), tone="accent", opacity=1),
    )


def _distinct_cells(coordinates: Sequence[Floats], size: int) -> Ints:
    """The first point in each cell of a grid over the points."""
    cells = np.zeros(len(coordinates[0]), dtype=np.intp)
    for values in coordinates if len(cells) else ():
        halves = values / 2 - values.min() / 2
        cells = cells * (size + 1) + (halves / (halves.max() or 1) * size).astype(np.intp)
    return np.unique(cells, return_index=True)[1]


def scatter(
    table: Table, names: Sequence[str], pair: tuple[int, int], flagged: Ints, *, log: bool
) -> Chart:
    """Two of the columns. ``flagged`` are places among the complete rows."""
    batch = table.collect(names).complete(*names)
    across, up = (names[j] for j in pair)
    others = np.ones(len(batch), dtype=np.bool_)
    others[flagged] = False

    def thinned(rows: Ints) -> tuple[Floats, Floats, list[str]]:
        x, y = batch[across][rows], batch[up][rows]
        drawn = _distinct_cells([np.log(x), np.log(y)] if log else [x, y], _ACROSS)
        return x[drawn], y[drawn], [f"row {row}" for row in batch.row_numbers[rows[drawn]].tolist()]

    (x, y, _), (far_x, far_y, tips) = thinned(np.flatnonzero(others)), thinned(flagged)
    far = Layer("point", far_x, far_y, text=tips, tone="accent", opacity=1)
    layers = Layer("point", x, y, opacity=0.45), far
    axes = [Axis(table.column(name).heading, "log" if log else "linear") for name in (across, up)]
    caption = "Outliers are orange, and points that would overlap are drawn once."
    caption += " A row may be odd in a column that is not shown." * (len(names) > 2)
    return Chart(f"Outliers in {up} against {across}", axes[0], axes[1], layers, caption=caption)
