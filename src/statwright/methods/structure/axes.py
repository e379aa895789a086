"""Finding a time axis: a row for each period, or for each period of each of several series."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations, permutations
from math import prod, sqrt

import numpy as np

from statwright.core.calendar_names import MONTHS
from statwright.core.frozen import frozen
from statwright.methods.structure import names as hints
from statwright.methods.structure.glimpse import Glimpse, RowGroups
from statwright.methods.structure.likeness import serial_correlation
from statwright.numerics.arrays import Floats
from statwright.numerics.slopes import midranks
from statwright.table.column import Column
from statwright.table.time_axis import (
    TIME_OF_DAY,
    Clock,
    TimeAxis,
    TimePart,
    are_short_years,
    number_in,
    written_part,
)

_FEWEST_PERIODS, _FEWEST_IN_PANEL, _FEWEST_UNEVEN = 10, 4, 20
_MOST_KEYS, _MOST_CLOCKS = 12, 8
_BEYOND_CHANCE, _LONG_SEASON, _MONTHS_UNNAMED = 4.5, 26, 5
_WANDERS, _TURNS_BACK, _SEASONAL = 0.75, -0.25, 0.4
_YEARS = (1000, 2200)
_ENDS: dict[TimePart, tuple[int, int]] = {
    "year": _YEARS,
    "quarter": (1, 4),
    "month": (1, 12),
    "week": (0, 53),
    "day": (1, 31),
    "hour": (0, 24),
}
_SPLITS: tuple[tuple[TimePart, ...], ...] = (
    ("date", "hour"),
    ("year", "month", "day", "hour"),
    ("year", "month", "day"),
    ("year", "week"),
    ("year", "month"),
    ("year", "quarter"),
    ("month", "day"),
)


@frozen
class FoundAxis:
    """An axis of about ``n_periods``, in ``n_series``. The ``restated`` columns follow from it."""

    axis: TimeAxis
    n_periods: int
    n_series: float = 1
    restated: tuple[str, ...] = ()
    is_evident: bool = True

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.axis.columns, *self.restated)


def find_axis(glimpse: Glimpse) -> FoundAxis | None:
    """The finest evident axis, or else uneven times along which the values carry over."""
    clocks = list(clocks_in(glimpse))[:_MOST_CLOCKS]
    spaced = [both for clock in clocks if (both := _spaced(glimpse, clock))]
    spaced.sort(key=lambda both: -both[1].count)
    timed = tuple(dict.fromkeys(name for clock in clocks for name in clock.columns))
    for search in (_series, _several_series, _uneven_series):
        for axis, times in spaced:
            if found := search(glimpse, axis, times, timed):
                own = (name for name in timed if name not in axis.columns)
                restated = (
                    n for n in own if times.crossed(glimpse.grouping(n)).count <= times.count
                )
                return replace(found, restated=tuple(restated))
    return None


def carried_down(glimpse: Glimpse) -> tuple[str, ...]:
    """The numbers that wander from row to row as series do, if most do and no column has the time.

    In rows that are only sorted by size, a long step up in rank is mostly followed by one down.
    """
    if not _FEWEST_UNEVEN <= glimpse.n == glimpse.n_cases or any(clocks_in(glimpse)):
        return ()
    numbers = (name for name, column in glimpse.columns.items() if column.type == "number")
    # Values that all come equally often were laid out.
    free = (n for n in numbers if glimpse.grouping(n).sizes.min(initial=2) == 1)
    varied = (n for n in free if glimpse.grouping(n).count >= _FEWEST_UNEVEN // 2)
    steps = {name: np.diff(midranks(glimpse.cells(name))) for name in varied}
    unsorted = [name for name, own in steps.items() if np.any(own < 0) and np.any(own > 0)]
    carried = tuple(
        name
        for name in unsorted
        if serial_correlation(glimpse.cells(name)) > _WANDERS and np.mean(steps[name] == 0) < 0.3
        if serial_correlation(midranks(steps[name])) > _TURNS_BACK or _has_a_season(steps[name])
    )
    lags = permutations(map(glimpse.cells, carried), 2)
    has_a_lag = any(np.array_equal(own[1:], other[:-1]) for own, other in lags)
    return carried if has_a_lag or len(carried) >= max(2, len(unsorted) / 2) else ()


def _has_a_season(steps: Floats) -> bool:
    """Whether the steps are like those of four or twelve rows before, and do not just alternate."""
    each = (np.concatenate([steps[at::cycle] for at in range(cycle)]) for cycle in (2, 4, 12))
    alternating, *seasonal = (serial_correlation(midranks(own)) for own in each)
    return max(seasonal) > max(_SEASONAL, _BEYOND_CHANCE / sqrt(len(steps)), 1.2 * alternating)


def running_numbers(glimpse: Glimpse) -> list[str]:
    """The columns that go up by one in every row, whatever they are called."""
    numbers = (name for name, own in glimpse.series.items() if own.dtype.is_numeric())
    return [name for name in numbers if np.all(np.diff(glimpse.cells(name)) == 1)]


def named_axis(glimpse: Glimpse, name: str, cluster: str | None) -> FoundAxis:
    """The axis of a column that the user named, however its times are spread."""
    clocks = (clock for clock in clocks_in(glimpse) if clock.columns == (name,))
    clock = next(clocks, Clock((name,), ("number",)))
    if not (spaced := _spaced(glimpse, clock)):
        return FoundAxis(TimeAxis(clock, even=False), glimpse.grouping(name).count)
    axis, times = spaced
    if times.n_pairs and cluster:
        axis = replace(axis, within=(cluster,))
    elif times.n_pairs and (several := _several_series(glimpse, axis, times, (name,), named=True)):
        return several
    return FoundAxis(axis, _span(axis, times))


def part_named(column: Column) -> TimePart | None:
    """The part of a time that a column's name tells, or that its labels do as months' names."""
    has_months = len(column.levels) > _MONTHS_UNNAMED
    if has_months and all(label.lower() in MONTHS for label in column.levels):
        return "month"
    return hints.time_part(column.name)


def _part_of(glimpse: Glimpse, name: str) -> TimePart | None:
    """What a column could be of a time, by its type or name. The values must suit that."""
    column = glimpse.columns[name]
    part = part_named(column)
    if hints.is_birth(name) or (column.type != "date" and hints.is_key(name)):
        return None
    if column.type == "date":
        return "date"
    if column.type == "number":
        values = glimpse.cells(name)
        values = values[~np.isnan(values)]
    elif written_part(glimpse.labels(name, 3)) and (whole := written_part(glimpse.labels(name))):
        return whole
    elif part in ("number", "hour") and _are_times_of_day(glimpse.labels(name)):
        return "hour"
    elif part is None or not column.is_labelled:
        return None
    else:
        values = np.array([number_in(label, part) for label in column.levels])
    if not len(values) or np.isnan(values).any():
        return None
    if part == "year" and are_short_years(values):
        return part
    low, high = values.min(), values.max()
    if _YEARS[0] <= low <= high <= _YEARS[1] and (part or 1750 <= low < high <= 2100):
        return "year"
    # What stays within 1 of 0 counts no days, and dy may be a change in y.
    if part is None or (part != "number" and -1 < low < high < 1):
        return None
    ends = _ENDS.get(part)
    return part if ends and ends[0] <= low <= high <= ends[1] else "number"


def _are_times_of_day(labels: Sequence[str]) -> bool:
    return len(labels) >= _FEWEST_IN_PANEL and all(map(TIME_OF_DAY.fullmatch, labels))


def clocks_in(glimpse: Glimpse) -> Iterator[Clock]:
    """Every way to read a time from the columns: dates, then split dates, then single parts."""
    parts = {name: part for name in glimpse.columns if (part := _part_of(glimpse, name))}
    first = {part: name for name, part in reversed(parts.items())}
    for name, part in parts.items():
        if part in ("date", "month of date"):
            yield Clock((name,), (part,))
    for split in _SPLITS:
        if all(part in first for part in split) and not _counts_rounds(glimpse, first, split):
            yield Clock(tuple(first[part] for part in split), split)
    for name, part in parts.items():
        is_of_day = part == "hour" and _are_times_of_day(glimpse.labels(name, _FEWEST_IN_PANEL))
        if part not in ("date", "month of date") and not is_of_day:
            yield Clock((name,), ("year" if part == "year" else "number",))


def _counts_rounds(
    glimpse: Glimpse, names: dict[TimePart, str], split: tuple[TimePart, ...]
) -> bool:
    """Weeks that start from 1 and end early in every year are a season's, not the calendar's."""
    if "week" not in split or glimpse.columns[names["week"]].type != "number":
        return False
    weeks = glimpse.grouping(names["week"]).values
    return glimpse.grouping(names["year"]).count > 1 and weeks[0] <= 1 and weeks[-1] < _LONG_SEASON


def _spaced(glimpse: Glimpse, clock: Clock) -> tuple[TimeAxis, RowGroups] | None:
    """The clock's step and its rows by their time. Dates a month or more apart count in months."""
    times = _times(glimpse, clock)
    if times.count < _FEWEST_IN_PANEL or times.n < 0.9 * glimpse.n:
        return None
    if clock.parts == ("date",) and np.median(np.diff(times.values)) >= 27:
        monthly = Clock(clock.columns, ("month of date",))
        if (months := _times(glimpse, monthly)).count == times.count:
            days = np.diff(times.values)
            clock, times = (clock, times) if (days == 28).mean() > 0.5 else (monthly, months)
    gaps = np.diff(times.values)
    # A sample skips periods, but of so many rows some are neighbours.
    is_thinned = glimpse.n_levels(times) > 1.5 * times.count
    step = _step(gaps, gaps.min() if is_thinned else np.sort(gaps)[len(gaps) // 4])
    axis = TimeAxis(clock, step or float(np.median(gaps)), float(times.values[0]), bool(step))
    return axis, times


def _times(glimpse: Glimpse, clock: Clock) -> RowGroups:
    return RowGroups.of(clock.read([glimpse.series[name] for name in clock.columns]))


def _step(gaps: Floats, short: float) -> float | None:
    """The length of which nearly all gaps are a multiple, allowing for times that were rounded."""
    step = float(gaps[np.abs(gaps / short - 1) < 0.2].mean())
    step = float(round(step)) if abs(step - round(step)) < 0.01 * step else step
    steps = gaps / step
    is_whole = (np.abs(steps - steps.round()) < 0.15) & (steps > 0.5)
    return step if is_whole.mean() >= 0.95 else None


def _span(axis: TimeAxis, times: RowGroups) -> int:
    if not axis.even:
        return times.count
    return round((times.values[-1] - times.values[0]) / axis.step) + 1


def _is_named(glimpse: Glimpse, axis: TimeAxis) -> bool:
    """Numbers that only look like years must be borne out by more than the others."""
    name = axis.columns[0]
    return glimpse.columns[name].type != "number" or hints.time_part(name) is not None


def _series(
    glimpse: Glimpse, axis: TimeAxis, times: RowGroups, timed: tuple[str, ...]
) -> FoundAxis | None:
    """Each period has one row. Times that were drawn at random would have clashed."""
    span = _span(axis, times)
    by_chance = times.n * (times.n - 1) / 2 / span
    filled = times.n * glimpse.scale / span
    if not axis.even or times.count < _FEWEST_PERIODS or by_chance < _BEYOND_CHANCE:
        return None
    is_full = filled >= (0.5 if _is_named(glimpse, axis) else 0.98)
    return FoundAxis(axis, span) if is_full and 20 * times.n_pairs <= by_chance else None


def _several_series(
    glimpse: Glimpse, axis: TimeAxis, times: RowGroups, timed: tuple[str, ...], named: bool = False
) -> FoundAxis | None:
    """Each period has one row for each value of some other columns."""
    rows_each = times.n * glimpse.scale / glimpse.n_levels(times)
    if rows_each < 1.5 or not (named or (axis.even and _is_named(glimpse, axis))):
        return None
    labels = [name for name in glimpse.columns if name not in timed and glimpse.may_label(name)]
    labels.sort(key=lambda name: (_is_mere_number(glimpse, name), hints.unit_hint(name) == "none"))
    levels = {name: glimpse.n_levels(glimpse.grouping(name)) for name in labels[:_MOST_KEYS]}
    keys = [name for name, count in levels.items() if 2 <= count <= glimpse.n_cases / 3]
    keys = [name for name in keys if glimpse.grouping(name).n >= 0.95 * glimpse.n]
    for size in (1, 2, 3):
        joined = [
            n for n in keys if size == 1 or not _is_mere_number(glimpse, n) or _is_sex_or_age(n)
        ]
        for within in combinations(joined, size):
            if not 0.7 * rows_each <= prod(levels[name] for name in within) <= 5 * rows_each:
                continue
            groups = [glimpse.grouping(name) for name in within]
            if times.forms_grid_with(groups, 2 * _BEYOND_CHANCE):
                series = reduce(RowGroups.crossed, groups)
                n_series, span = glimpse.n_levels(series), _span(axis, times)
                is_long = span >= _FEWEST_PERIODS or n_series >= 8
                found = FoundAxis(replace(axis, within=within), span, n_series)
                return found if is_long or named else None
    return None


def _is_mere_number(glimpse: Glimpse, name: str) -> bool:
    is_number = glimpse.columns[name].type == "number"
    return is_number and hints.unit_hint(name) in ("none", "category")


def _is_sex_or_age(name: str) -> bool:
    """Official figures are given by these, often as numbers."""
    return hints.is_inborn(name) or name.lower() == "age"


def _uneven_series(
    glimpse: Glimpse, axis: TimeAxis, times: RowGroups, timed: tuple[str, ...]
) -> FoundAxis | None:
    """Rows have dates of their own, and the values carry over from each date to the next."""
    is_own = times.count >= max(_FEWEST_UNEVEN, 0.95 * times.n)
    if not is_own or axis.clock.scale == "plain" or not _is_named(glimpse, axis):
        return None
    order, least = np.argsort(times.codes), max(0.3, 4 / sqrt(times.count))
    measures = glimpse.measures(timed)[:_MOST_KEYS]
    carried = sum(serial_correlation(glimpse.cells(name)[order]) > least for name in measures)
    is_evident = carried >= 2 and 2 * carried > len(measures)
    found = FoundAxis(replace(axis, even=False), times.count, is_evident=is_evident)
    return found if carried else None
