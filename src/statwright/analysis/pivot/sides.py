"""The columns that label a pivot table's rows or its columns."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import prod

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.methods.series.series import SeriesRequest, TimeSeries, label_for_gaps, series_of
from statwright.methods.series.text import partial_periods
from statwright.methods.structure.names import time_part
from statwright.numerics.arrays import Ints
from statwright.numerics.fold import Batch
from statwright.table.table import Table

MOST_LABELS = 10_000


@frozen
class PivotSide:
    """Each combination of levels has a key, in which the first column varies slowest.

    A gap is one more level, so that the totals are those of the whole table.
    """

    names: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, table: Table, names: Sequence[str]) -> "PivotSide":
        return cls(tuple(names), tuple(table.column(name).levels for name in names))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(own) + 1 for own in self.levels)

    @property
    def size(self) -> int:
        return prod(self.shape)

    def keys(self, batch: Batch) -> Ints:
        keys = np.zeros(len(batch), np.intp)
        for name, size in zip(self.names, self.shape, strict=True):
            codes = batch[name]
            keys *= size
            keys += codes % size if codes.min(initial=0) < 0 else codes
        return keys

    def labels(self, keys: Ints) -> list[tuple[str, ...]]:
        if not self.names:
            return [()] * len(keys)
        every = [(*own, label_for_gaps(own)) for own in self.levels]
        places = zip(*np.unravel_index(keys, self.shape), strict=True)
        return [tuple(own[at] for own, at in zip(every, one, strict=True)) for one in places]


def with_sides(table: Table, names: Sequence[str]) -> Table:
    """The table with these columns as labels, if they have few enough."""
    for name in names:
        column = table.column(name)
        if (count := len(column.levels) or table.distinct(name, 0).n_distinct) > MOST_LABELS:
            hint = f" Take it by period, as {name}:month." * (column.type == "date")
            raise StatwrightError(
                f"Cannot pivot by {words.quoted(name)}: it has {count:,} values, and "
                f"{MOST_LABELS:,} is the most.{hint}"
            )
    return table.as_labels(*names)


@frozen
class PivotPeriods:
    """A side's ``labels`` as the calendar has them, and those that the table covers in ``part``."""

    labels: tuple[str, ...]
    part: frozenset[str]
    why: str

    @classmethod
    def of(cls, series: TimeSeries) -> "PivotPeriods":
        labels = tuple(map(series.schedule.label, range(len(series.schedule))))
        part = (label for label, whole in zip(labels, series.is_whole, strict=True) if not whole)
        return cls(labels, frozenset(part), partial_periods(series))

    def before(self, label: str) -> str | None:
        """The period with which this one may be compared."""
        at = self.labels.index(label) if label in self.labels else 0
        return (
            self.labels[at - 1] if at and not self.part & {*self.labels[at - 1 : at + 1]} else None
        )


def series_along(table: Table, names: Sequence[str], request: SeriesRequest) -> TimeSeries | None:
    """Along a side that is one column of times. ``table`` has the column as it was read."""
    if len(names) != 1:
        return None
    column = table.column(name := names[0])
    is_period = column.period_of is not None and column.type == "ordinal"
    if not (is_period or column.type == "date" or time_part(name) == "year"):
        return None
    for asked in (replace(request, time=name), SeriesRequest(time=name)):
        with suppress(StatwrightError):
            return series_of(table, asked)
    return None
