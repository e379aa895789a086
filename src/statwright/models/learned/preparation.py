"""Raw columns as the numbers that a learner takes, by what was learned from its training rows.

A raw matrix has a column for each feature: numbers, days since 1970 or codes of labels, with NaN
for a gap.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats, power_of_two_above
from statwright.table.column import Column

MOST_LEVELS = 50
# Trees compare in 32 bits, which a wilder value would overflow.
_FARTHEST = 1e12
CALENDAR = ("season (sine)", "season (cosine)", "weekday", "weekend")
CLOCK = ("time of day (sine)", "time of day (cosine)")
Key = tuple[str, int | str]


@frozen
class FeatureEncoder:
    """One feature. A label gets an indicator for each of ``codes``, and a number is standardised.

    A date also gets its place in the year, week and day, and only that if it is ``cyclic``. A gap
    counts as the ``centre``, or as no label, and with ``marks_gaps`` has an indicator of its own.
    """

    column: Column
    marks_gaps: bool
    codes: tuple[int, ...] = ()
    centre: float = 0.0
    scale: float = 1.0
    cyclic: bool = False

    @classmethod
    def of(cls, column: Column, values: Floats) -> "FeatureEncoder":
        present = values[~np.isnan(values)]
        marks_gaps = len(present) < len(values)
        if not len(present):
            return cls(column, marks_gaps)
        if column.is_labelled:
            counts = np.bincount(present.astype(np.intp))
            commonest = np.sort(np.argsort(-counts, kind="stable")[:MOST_LEVELS])
            return cls(column, marks_gaps, tuple(commonest[counts[commonest] > 0].tolist()))
        low, centre, high = np.quantile(present, [0.01, 0.5, 0.99], method="nearest").tolist()
        # The tails are drawn in, so that one wild value does not flatten all the others.
        deviations = (np.clip(present, low, high) if low < high else present) - centre
        unit = power_of_two_above(float(abs(deviations).max()))
        return cls(column, marks_gaps, (), centre, float(np.std(deviations / unit)) * unit or 1.0)

    @property
    def levels(self) -> tuple[str, ...]:
        """The labels that have an indicator."""
        return tuple(self.column.levels[code] for code in self.codes)

    def raw(self, values: Any) -> Floats:
        """Its column of a raw matrix, from numbers or from places among its ``levels``."""
        if not self.column.is_labelled:
            return values
        return np.array([*self.codes, -1, np.nan])[np.minimum(values, len(self.codes))]

    @property
    def parts(self) -> list[str]:
        """What each of the encoded columns holds."""
        if self.column.is_labelled:
            parts = ["label"] * len(self.codes)
        else:
            dated = self.column.type == "date"
            parts = ["value", *CALENDAR * dated, *CLOCK * (dated and self.column.has_time)]
        return parts[self.cyclic :] + ["gap"] * self.marks_gaps

    @property
    def keys(self) -> list[Key]:
        """The same in a form that is equal between the encoders of different rows."""
        own: list[int | str] = [*self.codes, *self.parts[len(self.codes) :]]
        return [(self.column.name, one) for one in own]

    def encode(self, values: Floats) -> Floats:
        gaps = np.isnan(values)
        if self.column.is_labelled:
            parts = [values == code for code in self.codes]
        else:
            filled = np.where(gaps, self.centre, values)
            with np.errstate(over="ignore"):
                parts = [np.clip((filled - self.centre) / self.scale, -_FARTHEST, _FARTHEST)]
            if self.column.type == "date":
                weekday = (np.floor(filled) + 3) % 7
                parts += [*_round(filled / 365.2425), (weekday - 3) / 2, weekday >= 5]
                parts += _round(filled) * self.column.has_time
        parts = parts[self.cyclic :] + [gaps] * self.marks_gaps
        return np.array(parts, np.float64).reshape(-1, len(values))


def _round(turns: Floats) -> list[Floats]:
    angles = 2 * np.pi * (turns % 1)
    return [np.sin(angles), np.cos(angles)]


def prepared(encoders: Sequence[FeatureEncoder], raw: Floats) -> Floats:
    parts = [encoder.encode(values) for encoder, values in zip(encoders, raw.T, strict=True)]
    return np.ascontiguousarray(np.vstack(parts).T)


def most_width(features: Sequence[Column]) -> int:
    """About how many columns the prepared rows have."""
    widths = {"number": 1, "date": 1 + len(CALENDAR)}
    return sum(widths.get(c.type) or min(len(c.levels), MOST_LEVELS) for c in features)
