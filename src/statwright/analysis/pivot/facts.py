"""The figure in each cell of a pivot table, and in its margins."""

from collections.abc import Sequence
from dataclasses import field, replace
from functools import partial
from typing import Literal, cast

import numpy as np
import polars as pl

from statwright.analysis.pivot.matching import MatchedGrowth, matched_growth
from statwright.analysis.pivot.sides import (
    MOST_LABELS,
    PivotPeriods,
    PivotSide,
    series_along,
    with_sides,
)
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.engine.series import from_codes
from statwright.methods.series.measure import PeriodStatistic, SeriesMeasure, measured
from statwright.methods.series.quantities import is_a_stock
from statwright.methods.series.series import SeriesRequest, TimeSeries
from statwright.methods.series.text import doubted_sum
from statwright.methods.series.totals import KeyedSums
from statwright.methods.structure.found import find_structure
from statwright.methods.structure.honouring import Inquiry, honoured
from statwright.methods.structure.names import time_part
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.fold import Batch, Piecewise, Summarising
from statwright.numerics.quantiles import quantiles
from statwright.numerics.tally import Tally
from statwright.table.by_group import Key, distinct_by, each_group
from statwright.table.column import Column
from statwright.table.periods import period_label, period_numbers
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

PivotStatistic = Literal["sum", "mean", "count", "distinct", "median", "min", "max"]
_SUMMED = (None, "sum", "mean", "count")
_QUANTILES = {"median": 0.5, "min": 0.0, "max": 1.0, "quantile": None}
_MOST_COLUMNS, _MOST_CELLS = 500, 250_000


@frozen
class PivotRequest:
    value: str | None
    rows: Sequence[str]
    columns: Sequence[str]
    statistic: PivotStatistic | None = None
    quantile: float | None = None
    per: str | None = None
    event: str | None = None

    @property
    def names(self) -> list[str]:
        return [name for name in (self.value, self.per, *self.rows, *self.columns) if name]

    @property
    def probability(self) -> float | None:
        return _QUANTILES.get(self.statistic) if self.statistic else self.quantile


@frozen
class PivotTable:
    """``figures`` and ``counts`` have a last row and column for the totals. Empty cells are NaN.

    ``periods`` are those of the columns, or else of the rows, if either is a time. A stock has
    no total over them.
    """

    request: PivotRequest
    measure: SeriesMeasure
    statistic: str
    row_labels: list[tuple[str, ...]]
    column_labels: list[tuple[str, ...]]
    figures: Floats
    counts: Floats
    used: RowsUsed
    periods: PivotPeriods | None
    time_runs_across: bool
    matched: MatchedGrowth = field(default_factory=MatchedGrowth)
    doubts: tuple[Finding, ...] = ()

    @property
    def has_no_total_over_time(self) -> bool:
        is_sum = self.statistic == "sum" and self.measure.adds_up
        return is_sum and bool(np.isnan(self.figures[-1, -1]))

    @property
    def has_shares(self) -> bool:
        """Shares of a total mean something only if the parts add up and none is negative."""
        adds_up = self.statistic in ("sum", "count") and self.measure.adds_up
        return adds_up and bool(self.figures[-1, -1] > 0 and not (self.figures < 0).any())

    def shares(self, within: Literal["all", "row", "column"]) -> Floats:
        whole = {
            "all": self.figures[-1, -1],
            "row": self.figures[:, -1:],
            "column": self.figures[-1],
        }
        known = self.has_shares & (whole[within] > 0)
        return self.figures / np.where(known, whole[within], np.nan)

    def growth(self) -> Floats:
        """Each figure's relative change from the period before, where both are whole.

        In a panel with gaps, it is that of the values which both periods have.
        """
        along = self.figures if self.time_runs_across else self.figures.T
        labels = self.column_labels if self.time_runs_across else self.row_labels
        places = {label[0]: at for at, label in enumerate(labels) if label}
        others = self.row_labels if self.time_runs_across else self.column_labels
        groups = [*(" / ".join(own) or None for own in others), None]
        growth = np.full(along.shape, np.nan)
        for label, at in places.items():
            before = places.get((self.periods and self.periods.before(label)) or "")
            if before is not None:
                growth[:, at] = (
                    along[:, at] / np.where(along[:, before] > 0, along[:, before], np.nan) - 1
                )
                if own := self.matched.growth.get(label):
                    growth[:, at] = list(map(own.get, groups, growth[:, at]))
        return growth if self.time_runs_across else growth.T


@frozen
class SumsByCombination(Piecewise, Summarising[KeyedSums]):
    side: PivotSide
    measure: SeriesMeasure
    multiplies_matrices = False

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.side.names, *self.measure.columns]))

    def step(self, batch: Batch) -> KeyedSums:
        if self.measure.columns and not (present := batch.present(*self.measure.columns)).all():
            batch = batch.take(present)
        return KeyedSums.of(self.side.keys(batch), self.measure.terms(batch))


def with_structure(table: Table, request: PivotRequest, weights: str | None) -> Table:
    """A pivot has no errors, so only weights and times that are cut short bear on it."""
    outcomes, sides = request.names[:1] if request.value else [], [*request.rows, *request.columns]
    found = find_structure(table, request.names)
    inquiry = Inquiry(outcomes, sides, weights=weights, settled=["cluster", "time", "status"])
    table = honoured(table, inquiry, found=found)
    for own in (own.follow_up for own in found.durations if own.is_evident):
        if own.duration == request.value and own.status not in sides:
            return replace(table, structure=own.among(table.structure))
    units = (u for u in found.evident_units if request.value in u.constants)
    if (unit := next(units, None)) and _is_summed(table, request):
        message = (
            f"{request.value} is the same in all rows of one {unit.column}. If it belongs to the "
            f"{unit.column} and not to each row, these totals count it many times: keep one row "
            f"for each, or give {option('statistic', 'mean')}."
        )
        finding = Finding("summed_again", "caution", message, (str(request.value),))
        return replace(table, findings=(*table.findings, finding))
    return table


def _is_summed(table: Table, request: PivotRequest) -> bool:
    statistic = _statistic_of(table, request)
    is_sum = statistic in (None, "sum") and _measured(table, request, statistic)[1].adds_up
    return is_sum and not (statistic is None and is_a_stock(str(request.value)))


def pivot_of(given: Table, request: PivotRequest) -> PivotTable:
    """One pass for sums, means and counts. Quantiles and distinct counts sort each margin too."""
    _require_sound(request)
    statistic = _statistic_of(given, request)
    table, measure = _measured(given, request, statistic)
    table = with_sides(table, [*request.rows, *request.columns])
    down, across = PivotSide.of(table, request.rows), PivotSide.of(table, request.columns)
    both = PivotSide.of(table, [*request.rows, *request.columns])
    if both.size > 2**62:
        raise StatwrightError(f"Cannot pivot by {words.listing(both.names)}: name fewer columns.")
    series, time_runs_across = _series_of(given, request, measure if statistic in _SUMMED else None)
    is_stock = statistic is None and _is_a_stock_in_time(given, measure)
    is_each_time_apart = bool(is_stock and series and not series.pools_times)
    if (is_stock and not is_each_time_apart) or (series and series.may_be_a_flow):
        measure = replace(measure, statistic="mean")
    cells = _cells_of(series, both, measure) if statistic in _SUMMED else None
    cells = cells or table.fold(SumsByCombination(both, measure))
    if not len(cells.keys):
        raise StatwrightError(f"No row of {table.name} has {words.listing(request.names[:1])}.")
    row_keys, rows = np.unique(cells.keys // across.size, return_inverse=True)
    column_keys, columns = np.unique(cells.keys % across.size, return_inverse=True)
    shape = len(row_keys) + 1, len(column_keys) + 1
    _require_room(shape)
    figures, counts = np.full(shape, np.nan), np.zeros(shape)
    last_row, last_column = np.full_like(rows, shape[0] - 1), np.full_like(rows, shape[1] - 1)
    for places in ((r, c) for r in (rows, last_row) for c in (columns, last_column)):
        flat, codes = np.unique(np.ravel_multi_index(places, shape), return_inverse=True)
        sums = cells.gathered(codes, len(flat))
        counts.flat[flat] = sums[0]
        figures.flat[flat] = (
            measure.of(sums)
            if statistic in _SUMMED
            else _from_sorted(table, request, both, cells.keys, codes)
        )
    if np.isinf(figures).any():
        raise StatwrightError(f"The sum of {words.quoted(str(measure.name))} is too large to hold.")
    if is_each_time_apart:
        (figures.T if time_runs_across else figures)[-1] = np.nan
    needed = [name for name in (measure.name, measure.per, measure.weights) if name]
    used = RowsUsed(table.n, 0, ()) if counts[-1, -1] == table.n else RowsUsed.of(table, needed)
    return PivotTable(
        request,
        measure,
        measure.statistic if statistic in _SUMMED else str(statistic),
        down.labels(row_keys),
        across.labels(column_keys),
        figures,
        counts,
        used,
        PivotPeriods.of(series) if series else None,
        time_runs_across,
        matched_growth(series),
        tuple(doubted_sum(series)) if series else (),
    )


def _series_of(
    table: Table, request: PivotRequest, measure: SeriesMeasure | None
) -> tuple[TimeSeries | None, bool]:
    """Along the side that is a time, if any, and whether that is the columns."""
    for times, others in ((request.columns, request.rows), (request.rows, request.columns)):
        asked = SeriesRequest()
        if measure and measure.name:
            statistic = measure.statistic if request.statistic else None
            asked = SeriesRequest(
                measure.name, None, None, others, statistic, request.per, request.event
            )
        if series := series_along(table, times, asked):
            return series, times is request.columns
    return None, False


def _cells_of(
    series: TimeSeries | None, side: PivotSide, measure: SeriesMeasure
) -> KeyedSums | None:
    """A series of every row, by a date's period and one other column, has made the pass already."""
    if series is None or (grid := series.folded.grid) is None or series.used.n_dropped:
        return None
    time, period, by = str(series.request.time), series.ticks.period, series.request.by
    is_the_same = {time, *by} == {*side.names} and series.measure.columns == measure.columns
    if not (is_the_same and len(by) == 1 and period and series.ticks.table.column(time).period_of):
        return None
    days = series.folded.totals.keys
    numbers, places = np.unique(period_numbers(days, period), return_inverse=True)
    levels = {label: at for at, label in enumerate(side.levels[side.names.index(time)])}
    codes = np.array([levels[period_label(number, period)] for number in numbers.tolist()])
    each = {time: codes[places].repeat(grid.shape[2])}
    each[by[0]] = np.tile(np.arange(grid.shape[2]) - 1, len(days))
    keys = side.keys(Batch(each, None, np.arange(len(each[time]))))
    return KeyedSums.of(keys, list(grid[:, days - series.folded.first].reshape(3, -1)))


def _is_a_stock_in_time(table: Table, measure: SeriesMeasure) -> bool:
    if measure.name is None or measure.top != measure.name or not measure.adds_up:
        return False
    has_times = bool(table.names("date")) or any(map(time_part, table.columns))
    return has_times and is_a_stock(measure.name)


def _require_sound(request: PivotRequest) -> None:
    sides = [*request.rows, *request.columns]
    if not sides:
        raise StatwrightError(
            f"Name the groups with {option('rows')}, {option('columns')} or both."
        )
    for name in (name for name in sides if sides.count(name) > 1 or name == request.value):
        raise StatwrightError(f"{words.quoted(name)} is named twice. Give each column one part.")
    if request.quantile is not None and request.statistic is not None:
        raise StatwrightError(f"Give {option('quantile')} or {option('statistic')}, not both.")
    is_sorted = request.probability is not None or request.statistic == "distinct"
    if request.value is None and (
        is_sorted or request.statistic in ("sum", "mean") or request.event
    ):
        raise StatwrightError("Name the column to summarise. With none, the rows are counted.")
    if is_sorted and (request.per or request.event):
        raise StatwrightError(f"{option('per')} and {option('event')} are for sums and means.")


def _require_room(shape: tuple[int, int]) -> None:
    n_rows, n_columns = shape[0] - 1, shape[1] - 1
    if n_rows > MOST_LABELS or n_columns > _MOST_COLUMNS or n_rows * n_columns > _MOST_CELLS:
        raise StatwrightError(
            f"This pivot would have {n_rows:,} rows and {n_columns:,} columns. The most are "
            f"{MOST_LABELS:,} rows, {_MOST_COLUMNS} columns and {_MOST_CELLS:,} cells. Choose "
            f"coarser groups, or some rows with {option('where')}."
        )


def _statistic_of(table: Table, request: PivotRequest) -> str | None:
    """Keys and labels are counted by their distinct values. None leaves a number to its name."""
    if request.quantile is not None:
        return "quantile"
    column = None if request.value is None else table.column(request.value)
    is_key = column and column.type != "number" and len(column.levels) != 2
    return request.statistic or ("distinct" if is_key and not request.event else None)


def _measured(
    table: Table, request: PivotRequest, statistic: str | None
) -> tuple[Table, SeriesMeasure]:
    name, roles = request.value, table.structure
    is_number = statistic not in ("count", "distinct") and not request.event
    if name and is_number and (len(table.column(name).levels) != 2 or statistic in _QUANTILES):
        table = table.as_numbers(name, purpose=f"take its {statistic or 'sum'}")
    if statistic in _SUMMED:
        summed = cast(PeriodStatistic | None, statistic)
        table, measure = measured(table, name, summed, request.per, request.event)
        is_average = not measure.adds_up
    else:
        table, measure = measured(table, name, "count")
        is_average = statistic in ("median", "quantile")
        if is_average and roles.weights:
            raise StatwrightError(
                f"A pivot's quantiles cannot be weighted by {roles.weights}. Ask for the mean, or "
                f"give {option('structure', False)}."
            )
    if is_average and roles.status:
        raise StatwrightError(
            f"{name} is cut short in some rows, as {roles.status} tells, so its average would be "
            f"wrong. Use describe for the medians of groups, or give {option('structure', False)}."
        )
    return table, measure


def _from_sorted(
    table: Table, request: PivotRequest, side: PivotSide, keys: Ints, codes: Ints
) -> Floats:
    """The quantile or the distinct count in each group, given the group of each of the keys."""
    name, by = str(request.value), table.free_name("cell")
    levels = tuple(map(str, range(int(codes.max()) + 1)))

    def grouped(piece: Table) -> pl.Series:
        own = side.keys(piece.collect(side.names))
        at = np.searchsorted(keys, own).clip(max=len(keys) - 1)
        return from_codes(np.where(keys[at] == own, codes[at], -1), levels)

    table = table.with_column(Column(by, "category", levels), table.pieces(side.names).map(grouped))
    if request.probability is None:
        found = {code: own["n_distinct"] for code, own in distinct_by(table, name, by).items()}
    else:
        each = each_group(table, [name], by, partial(_quantile, request.probability))
        found = {code: value for (_, code), value in each.items()}
    return np.array([found.get(code, np.nan) for code in range(len(levels))], np.float64)


def _quantile(probability: float, _: Key, tally: Tally) -> float:
    return float(quantiles(tally, [probability], 7)[0]) if tally.n else np.nan
