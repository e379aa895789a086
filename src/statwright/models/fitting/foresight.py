"""The first pass over columns that are still in their file, where every pass must decode them.

The first rows mostly show what the design will be, so the same pass factors that design. If the
other rows prove it wrong, the factor is dropped and nothing else is lost.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.models.fitting.first_pass import FirstPass, FirstPassOf
from statwright.models.fitting.rows import Factored, ModelRows
from statwright.numerics.fold import Batch, Fused, Piecewise
from statwright.table import unread
from statwright.table.table import Table

# With fewer cells, a second decoding costs more than their memory is worth.
FEWEST_CELLS, _FIRST_ROWS = 30_000_000, 2000
# Where many rows are dropped, further passes compare them with the rest.
_FEW_GAPS = 0.02
Guess = Callable[[FirstPass], tuple[ModelRows, float, float] | None]
"""From a first pass to the rows of a fit that needs few passes, its outcome's shift, and the share
of the rows that it draws."""


@frozen
class _WithFactor(Fused, Piecewise):
    """The first pass, and a second fold over the rows that have all that it ``requires``."""

    requires: Sequence[str]

    def step(self, batch: Batch) -> list[Any]:
        first, second = self.folds
        if (seen := first.step(batch)).gaps[-1]:
            batch = batch.take(np.flatnonzero(batch.present(*self.requires)))
        # Values that are too large are refused once the first pass has ended.
        with np.errstate(all="ignore"):
            return [seen, second.step(batch)]


@frozen
class _Made:
    fold: FirstPassOf
    seen: FirstPass
    factored: Factored | None = None


# A model is prepared before the table's structure is known, and again after.
_LAST = WeakKeyDictionary[Any, _Made]()


def first_pass(table: Table, fold: FirstPassOf, guess: Guess) -> tuple[FirstPass, Factored | None]:
    if (made := _LAST.get(table.identity)) is None or made.fold != fold:
        if not unread.n_cells(table, fold.columns):
            return table.fold(fold), None
        made = _LAST[table.identity] = _make(table, fold, guess)
    return made.seen, made.factored


def _make(table: Table, fold: FirstPassOf, guess: Guess) -> _Made:
    guessed = None
    if unread.n_cells(table, fold.columns) >= FEWEST_CELLS:
        with suppress(StatwrightError):
            seen = fold.step(unread.first_rows(table, fold.columns, _FIRST_ROWS))
            levels = {name: counts + 1 for name, counts in seen.levels.items()}
            if seen.gaps[-1] <= _FEW_GAPS * _FIRST_ROWS:
                guessed = guess(replace(seen, levels=levels))
    if guessed is None:
        unread.hold(table, fold.columns)
    if guessed is None or guessed[0].table.identity is not table.identity:
        return _Made(fold, table.fold(fold))
    rows, shift, share = guessed
    both = _WithFactor([fold, rows.factoring(shift, share)], fold.required)
    seen, (factor, drawn) = table.fold(both)
    return _Made(fold, seen, Factored(rows.encoder, shift, factor, {share: Batch.joined(drawn)}))
