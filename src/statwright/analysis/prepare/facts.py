"""What a step may learn of a whole table. Columns that are asked for alike share their passes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import add
from typing import Any, TypeVar

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sheets import Sheets, end_to_end
from statwright.core import words
from statwright.core.budget import Budget
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding, Measured
from statwright.engine.long_tally import sorted_tallies
from statwright.engine.sampling import drawn_positions, taken
from statwright.engine.series import counts_of, to_array
from statwright.numerics.arrays import DEFAULT_SEED, Flags, Floats, count_codes
from statwright.numerics.moments import Moments
from statwright.numerics.tally import Tally

T = TypeVar("T")
MOST_SAMPLED = 100_000


@dataclass(frozen=True)
class FittingSample:
    """Learned from ``n`` rows, drawn at random from the ``out_of`` that could serve."""

    n: int
    out_of: int

    def finding(self, name: str, what: str) -> Finding:
        message = (
            f"the table is too large to hold, so for {name} {what} a random sample of {self.n:,} "
            f"of the {self.out_of:,} rows that could serve."
        )
        share = Measured(self.n / self.out_of)
        return Finding("fitted_on_sample", "note", message, (name,), self.n, evidence=share)


@dataclass(frozen=True)
class TableFacts:
    """Beyond memory, what is asked of one column is found for all of ``among``."""

    sheets: Sheets
    among: Sequence[str] = ()
    known: dict[tuple[Any, ...], Any] = field(default_factory=dict)

    def about(self, names: Iterable[str]) -> "TableFacts":
        return replace(self, among=list(names))

    def _found(self, what: str, name: str, find: Callable[[list[str]], Sequence[T]]) -> T:
        if self.sheets.in_memory:
            return find([name])[0]
        if (what, name) not in self.known:
            wanted = self.among if name in self.among else [name]
            new = [one for one in wanted if (what, one) not in self.known]
            self.known.update(zip(((what, one) for one in new), find(new), strict=True))
        found: T = self.known[what, name]
        return found

    def _each(
        self, step: Callable[[Sheet, str], T], merge: Callable[[T, T], T], names: list[str]
    ) -> list[T]:
        return self.sheets.reduce(
            lambda sheet: [step(sheet, name) for name in names],
            lambda first, later: list(map(merge, first, later)),
        )

    def moments(self, name: str) -> Moments:
        found = self._found("moments", name, partial(self._each, _moments, Moments.merge))
        _require_values(found.n, name)
        return found

    def tally(self, name: str) -> Tally:
        def sorted_together(names: list[str]) -> list[Tally]:
            pieces = self.sheets.parts.map(lambda s: {n: Tally.of(*s.observed(n)) for n in names})
            if self.sheets.in_memory:
                return list(pieces.gather()[0].values())
            # This pass refuses any cell that is no number, before the sort begins.
            self.moments(name)
            return list(map(sorted_tallies(pieces).__getitem__, names))

        found = self._found("tally", name, sorted_together)
        _require_values(len(found), name)
        return found

    def level_counts(self, name: str) -> tuple[pl.Series, Floats]:
        """The levels that some row has, in order, and their cases."""
        merge = partial(_added, self.sheets.budget)
        counts = self._found("levels", name, partial(self._each, _counts, merge))
        labels = cells.as_labels(counts["value"])
        order = labels.arg_sort()
        return labels.gather(order).cast(pl.String), counts["count"].gather(order).to_numpy()

    def levels_used(self, name: str) -> list[str]:
        if self.sheets.in_memory:
            return cells.levels_used(self.sheets.gathered()[name])
        return self.level_counts(name)[0].to_list()

    def donors(
        self, having: Sequence[str], others: Sequence[str]
    ) -> tuple[Sheet, FittingSample | None]:
        """These columns, in the rows that have all of ``having``. Beyond memory, a sample."""
        narrow = self.sheets.parts.map(
            lambda sheet: sheet.only([*having, *others]).keep(_complete(sheet, having))
        )
        if self.sheets.in_memory:
            return narrow.gather()[0], None
        if (key := ("donors", *having, None, *others)) not in self.known:
            sizes = self.sheets.reduce(lambda sheet: [int(_complete(sheet, having).sum())], add)
            chosen = drawn_positions(sum(sizes), MOST_SAMPLED, np.random.default_rng(DEFAULT_SEED))
            sampled = FittingSample(len(chosen), sum(sizes)) if len(chosen) < sum(sizes) else None
            self.known[key] = end_to_end(taken(narrow, sizes, chosen, Sheet.take)), sampled
        found: tuple[Sheet, FittingSample | None] = self.known[key]
        return found


def _require_values(count: int, name: str) -> None:
    if not count:
        raise StatwrightError(f"{name} has no values to learn from.")


def _complete(sheet: Sheet, names: Sequence[str]) -> Flags:
    return np.logical_and.reduce([sheet[name].is_not_null().to_numpy() for name in names])


def _moments(sheet: Sheet, name: str) -> Moments:
    return Moments.of(*sheet.observed(name))


def _counts(sheet: Sheet, name: str) -> pl.DataFrame:
    values, weights = sheet[name], sheet.weights
    if values.dtype == pl.Enum:
        levels, codes = cells.levels_of(values), to_array(values).astype(np.intp, copy=False)
        rows = count_codes(codes, len(levels), None)
        counts = rows if weights is None else count_codes(codes, len(levels), weights)
        return pl.DataFrame({"value": levels.cast(values.dtype), "count": counts}).filter(rows > 0)
    return counts_of({"value": values}, weights)


def _added(budget: Budget, first: pl.DataFrame, later: pl.DataFrame) -> pl.DataFrame:
    both = pl.concat([first, later]).group_by("value").sum()
    budget.afford(100 * len(both), f"over {words.counted(len(both), 'level')}")
    return both
