"""The first pass over a table: gaps, ranges and the levels that occur."""

from collections.abc import Mapping, Sequence
from functools import reduce
from math import inf
from operator import add

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.models.formula.arithmetic import Expression
from statwright.numerics.arrays import Floats, count_codes, weighted_sum
from statwright.numerics.fold import Batch, Piecewise, Summarising, merged_by_key

_BLOCK_ROWS = 131_072


@frozen
class NumberRange:
    """The range and sum of some numbers. ``few`` counts each value while there are at most two."""

    n: int = 0
    low: float = inf
    high: float = -inf
    total: float = 0.0
    whole: bool = True
    few: Mapping[float, float] | None = None

    @classmethod
    def of(cls, values: Floats, weights: Floats | None) -> "NumberRange":
        if not len(values):
            return cls(few={})
        n = len(values) if weights is None else int(weights.sum())
        low, high = float(values.min()), float(values.max())
        # The first few values settle both questions for most columns.
        parts = (values[:32], values)
        whole = all((part == np.rint(part)).all() for part in parts)
        few = None
        if all(((part == low) | (part == high)).all() for part in parts):
            at_low = weighted_sum((values == low).astype(np.float64), weights)
            few = {high: n - at_low} | {low: at_low}
        return cls(n, low, high, weighted_sum(values, weights), whole, few)

    def merge(self, other: "NumberRange") -> "NumberRange":
        few = None
        if self.few is not None and other.few is not None and len({*self.few, *other.few}) <= 2:
            few = {v: self.few.get(v, 0) + other.few.get(v, 0) for v in {*self.few, *other.few}}
        low, high = min(self.low, other.low), max(self.high, other.high)
        whole = self.whole and other.whole
        return NumberRange(self.n + other.n, low, high, self.total + other.total, whole, few)

    @property
    def mean(self) -> float:
        return min(max(self.total / self.n, self.low), self.high)


@frozen
class FirstPass:
    """``gaps`` counts the cases that lack each required column, and last those that lack any."""

    gaps: Floats
    spans: Mapping[Expression, NumberRange]
    levels: Mapping[str, Floats]

    def merge(self, other: "FirstPass") -> "FirstPass":
        spans = merged_by_key(self.spans, other.spans, NumberRange.merge)
        levels = merged_by_key(self.levels, other.levels, add)
        return FirstPass(self.gaps + other.gaps, spans, levels)


@frozen
class FirstPassOf(Summarising[FirstPass], Piecewise):
    """The fold over the rows that have every ``required`` column. ``sizes`` counts levels."""

    required: Sequence[str]
    numbers: Sequence[Expression]
    sizes: Mapping[str, int]

    @property
    def columns(self) -> list[str]:
        read = (name for number in self.numbers for name in number.names)
        return list(dict.fromkeys([*self.required, *read, *self.sizes]))

    def step(self, batch: Batch) -> FirstPass:
        return reduce(FirstPass.merge, map(self._block, batch.sliced(_BLOCK_ROWS)))

    def _block(self, batch: Batch) -> FirstPass:
        known = [batch.present(name) for name in self.required]
        lacking = np.zeros(len(known) + 1)
        if gappy := [at for at, own in enumerate(known) if not own.all()]:
            known.append(reduce(np.logical_and, (known[at] for at in gappy)))
            for at in (*gappy, -1):
                gap, weights = ~known[at], batch.weights
                lacking[at] = np.count_nonzero(gap) if weights is None else weights[gap].sum()
            batch = batch.take(np.flatnonzero(known[-1]))
        return FirstPass(
            lacking,
            {number: self._span(number, batch) for number in self.numbers},
            {name: count_codes(batch[name], n, batch.weights) for name, n in self.sizes.items()},
        )

    def _span(self, number: Expression, batch: Batch) -> NumberRange:
        if not set(number.names) <= set(self.required):
            batch = batch.complete(*number.names)
        values = number.evaluate(batch.columns)
        if not number.name and not (defined := np.isfinite(values)).all():
            at = int(np.argmin(defined))
            cells = (f"{name} is {words.as_written(batch[name][at])}" for name in number.names)
            raise StatwrightError(
                f"Cannot compute {number.text} in row {batch.row_numbers[at]:,}, where "
                f"{words.listing(cells)}. Leave out such rows, or use another form of the term."
            )
        with np.errstate(over="ignore", invalid="ignore"):
            return NumberRange.of(values, batch.weights)
