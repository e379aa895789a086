"""Counting the periods of a series, so that a lag steps over an absent one and never across it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sheets import Sheets
from statwright.analysis.prepare.step import require
from statwright.engine.series import to_array
from statwright.methods.series.spacing import EVERY_WEEKDAY, Spacing
from statwright.methods.series.ticks import days_of_digits, days_of_labels
from statwright.methods.series.totals import KeyedSums, whole_ticks
from statwright.numerics.arrays import Floats
from statwright.table.periods import Period, period_numbers

SeriesStep = Period | Literal["row"]
_SECONDS_A_DAY = 86_400
_UNEVEN = (
    'Give every = "row" to go from row to row, or a period such as every = "day" to go by the '
    "calendar."
)


def _moments(sheet: Sheet, along: str, *, as_digits: bool) -> tuple[Floats, bool]:
    """Each row's time, and whether that counts days."""
    values = sheet[along]
    sheet.refuse(along, values.is_null().to_numpy(), "so the row has no place in the series.")
    if values.dtype.is_temporal():
        return to_array(values).astype(np.float64), True
    if not values.dtype.is_numeric() and len(values):
        labels = (texts := cells.as_text(values)).unique()
        if (days := days_of_labels(labels.to_list())) is not None:
            return texts.replace_strict(labels, days).to_numpy().astype(np.float64), True
    numbers = sheet.numbers(along)
    if not as_digits or not len(numbers):
        return numbers, False
    require(
        (days := days_of_digits(whole_ticks(numbers))) is not None,
        f"{along} held dates such as 202403 when the recipe was fitted, and does not now.",
    )
    return np.asarray(days, np.float64), True


@dataclass(frozen=True)
class SeriesClock:
    """One period is ``size`` of a ``unit``, counting from the ``origin``, on those ``weekdays``.

    The unit "step" is that of the times themselves, and with "row" they only give the order. Times
    that are ``as_digits`` were written like 202403.
    """

    unit: SeriesStep | Literal["step"] = "row"
    size: float = 1.0
    origin: float = 0.0
    weekdays: Sequence[int] = EVERY_WEEKDAY
    as_digits: bool = False

    @classmethod
    def of(cls, sheets: Sheets, along: str | None, every: SeriesStep | None) -> Self:
        """By default the period is the one that the table's own times keep to."""
        if along is None or every == "row":
            return cls()
        budget = sheets.budget

        def distinct(sheet: Sheet) -> tuple[Floats, bool]:
            moments, are_days = _moments(sheet, along, as_digits=False)
            return np.unique(moments), are_days

        def merge(first: tuple[Floats, bool], later: tuple[Floats, bool]) -> tuple[Floats, bool]:
            both = np.union1d(first[0], later[0])
            budget.afford(both.nbytes, f"every different time in {along}")
            return both, first[1] or later[1]

        times, are_days = sheets.reduce(distinct, merge)
        digits = None if are_days or (times % 1).any() else days_of_digits(whole_ticks(times))
        if digits is not None:
            times, are_days = digits.astype(np.float64), True
        if every is not None:
            is_years = every == "year" and not (times % 1).any()
            require(are_days or is_years, f"{along} holds no dates, so leave out every.")
            return cls(every, as_digits=digits is not None) if are_days else cls("step")
        if not are_days or len(np.unique(whole_ticks(times))) < len(times):
            return cls._of_steps(times, along, are_days=are_days)
        days = whole_ticks(times)
        require(len(days) > 1, f"{along} has one date, which tells no period. Give every.")
        spacing = Spacing.of(KeyedSums(days, np.ones((3, len(days)))), 1, in_steps=False)
        assert spacing.grain != "step"
        is_even = 2 * len(days) >= int(spacing.times_within(days[0], days[-1] + 1))
        require(
            is_even or spacing.grain != "day",
            f"the times in {along} are not evenly spaced. {_UNEVEN}",
        )
        origin = float(period_numbers(days[0], spacing.grain))
        return cls(
            spacing.grain, float(spacing.stride), origin, spacing.weekdays, digits is not None
        )

    @classmethod
    def _of_steps(cls, times: Floats, along: str, *, are_days: bool) -> Self:
        """Plain numbers, or times within a day, which count in seconds."""
        scale = _SECONDS_A_DAY if are_days else 1
        gaps = np.diff(np.round(times * scale, 3) if are_days else times)
        if not len(gaps):
            return cls("step", 1.0, float(times[0]))
        if (gaps % 1).any():
            size = gaps.sum() / np.round(gaps / np.median(gaps[gaps < 1.5 * gaps.min()])).sum()
        else:
            size = np.gcd.reduce(gaps.astype(np.int64))
        require(
            gaps.sum() / size < 10 * len(times),
            f"the times in {along} are not evenly spaced. {_UNEVEN}",
        )
        return cls("step", float(size / scale), float(times[0]))

    def places(self, sheet: Sheet, along: str | None) -> Floats:
        """The number of each row's period, or for the unit "row" whatever puts it in order."""
        if along is None:
            return sheet.positions.astype(np.float64)
        moments, are_days = _moments(sheet, along, as_digits=self.as_digits)
        if self.unit == "row":
            return moments
        off = "which is off the series' steps."
        if self.unit != "step":
            sheet.refuse(along, np.full(len(sheet), not are_days), "and a date is needed.")
            moments = period_numbers(whole_ticks(moments), self.unit).astype(np.float64)
        if len(self.weekdays) < 7:
            days, mask = whole_ticks(moments).astype("M8[D]"), np.isin(EVERY_WEEKDAY, self.weekdays)
            off = 'a weekday that the fitted rows never had. Fit with every = "day".'
            sheet.refuse(along, ~np.is_busday(days, mask), off)
            return np.busday_count(np.datetime64(int(self.origin), "D"), days, mask).astype(
                np.float64
            )
        counted = (moments - self.origin) / self.size
        sheet.refuse(along, np.abs(counted - counted.round()) > 0.1 * (self.unit == "step"), off)
        return counted.round()
