"""What is followed over time: a sum, a mean, a count of rows, a rate of events or a ratio."""

from dataclasses import replace
from typing import Literal

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import Blank, option
from statwright.methods.ignored_roles import command
from statwright.methods.series.quantities import holds_fractions, is_a_level
from statwright.numerics.arrays import Floats, count_codes
from statwright.numerics.fold import Batch
from statwright.table.column import Column
from statwright.table.events import event_of
from statwright.table.table import Table

PeriodStatistic = Literal["sum", "mean", "count"]


@frozen
class SeriesMeasure:
    """With no ``name`` it counts rows. A sum ``per`` another is a ratio, and labels have an event.

    ``top`` is the column that holds its numbers, and ``weights`` are those of a sample.
    """

    name: str | None
    statistic: PeriodStatistic
    top: str | None = None
    per: str | None = None
    event: str | None = None
    unit: str | None = None
    weights: str | None = None
    is_duration: bool = False

    @property
    def adds_up(self) -> bool:
        return self.statistic != "mean" and self.per is None

    @property
    def is_share(self) -> bool:
        return self.event is not None and not self.adds_up

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.top, self.per, self.weights) if name is not None]

    def terms(self, batch: Batch) -> list[Floats | None]:
        """What each row adds to the cases, the numerator and the denominator. None stands for 1."""
        weights = batch.weights
        if self.weights is not None:
            weights = batch.counts * batch[self.weights]

        def weighed(name: str | None) -> Floats | None:
            if name is None:
                return weights
            return batch[name] if weights is None else batch[name] * weights

        top = None if self.statistic == "count" else self.top
        return [batch.weights, weighed(top), weighed(self.per)]

    def of(self, sums: Floats) -> Floats:
        """Its value, from the sums of those three terms."""
        return sums[1] if self.adds_up else sums[1] / np.where(sums[2] != 0, sums[2], np.nan)


def measured(
    table: Table,
    name: str | None,
    statistic: PeriodStatistic | None = None,
    per: str | None = None,
    event: str | None = None,
) -> tuple[Table, SeriesMeasure]:
    """The table with the measure's columns as numbers.

    Rows are added up, unless the column has two labels or is a level or a share.
    """
    weights = table.structure.weights
    table = table.as_numbers(*filter(None, (per, weights)), purpose="divide or weigh by it")
    if per is not None and statistic == "mean":
        raise StatwrightError(
            f"{option('per')} divides one sum by another, so leave out {option('statistic')}."
        )
    if name is None:
        if statistic == "mean" or event is not None:
            raise StatwrightError("Name the column to follow. With none, the rows are counted.")
        return table, SeriesMeasure(None, "count", per=per, weights=weights)
    column = table.column(name)
    if statistic == "count" and event is None:
        table, top = _with_flags(table, name, None)
        return table, SeriesMeasure(name, "count", top, per, weights=weights)
    if event is not None or (column.is_labelled and len(column.levels) == 2):
        table = table.as_labels(name)
        levels, tally = table.column(name).levels, table.tally(name).loaded()
        counts = count_codes(tally.values.astype(np.intp), len(levels), tally.counts)
        code = event_of(levels, counts.tolist(), event, name)
        table, top = _with_flags(table, name, code)
        chosen: PeriodStatistic = "sum" if per or statistic in ("sum", "count") else "mean"
        return table, SeriesMeasure(name, chosen, top, per, levels[code], weights=weights)
    if column.type == "date":
        raise StatwrightError(
            f"Cannot follow {words.quoted(name)} over time: it is a date, and a number is needed. "
            f"To count the rows by it, give {option('time', name)} and no column."
        )
    try:
        table = table.as_numbers(name, purpose="make a series")
    except StatwrightError as refusal:
        counted = command("pivot", name, rows=Blank("DATE:month"), statistic="distinct")
        raise StatwrightError(
            f"{refusal} To follow one label, give {option('event')}. To count the different ones "
            f"in each month, run {counted}."
        ) from None
    is_level = not (per or statistic) and (is_a_level(column) or holds_fractions(table, name))
    usual: PeriodStatistic = "mean" if is_level else "sum"
    unit = None if per else column.unit
    measure = SeriesMeasure(name, statistic or usual, name, per, unit=unit, weights=weights)
    return table, replace(measure, is_duration=column.is_duration and not per)


def _with_flags(table: Table, name: str, code: int | None) -> tuple[Table, str]:
    """A column that is 1 where this one has that level, or with no code where it has any value."""

    def flags(values: pl.Series) -> pl.Series:
        holds = values.is_not_null() if code is None else values.to_physical() == code
        return holds.cast(pl.Float64).set(values.is_null(), None)

    own = table.free_name(name)
    return table.derive(Column(own, "number"), name, flags), own
