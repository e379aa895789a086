"""What a step changed, found by comparing the table before it with the table after."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.notes import EXAMPLES, Touched
from statwright.analysis.prepare.sheet import Sheet
from statwright.numerics.arrays import Flags, Ints

_SHOWN_COLUMNS = 4


@dataclass(frozen=True)
class Example:
    """A cell before and after, or with no ``column`` the first cells of a row that went or came."""

    row: int
    column: str | None
    before: Any
    after: Any


@dataclass(frozen=True)
class Change:
    """``changed`` has the changed cells of each column, ``n_blanked`` of which became missing.

    ``new`` has the first cells of each added column, and counts its gaps.
    """

    rows_before: int
    rows_after: int
    gone: Touched[Example]
    fresh: Touched[Example]
    n_moved: int
    changed: Mapping[str, Touched[Example]]
    n_blanked: int
    new: Mapping[str, Touched[Example]]
    removed: Sequence[str]
    renamed: Mapping[str, str]
    retyped: Sequence[str]

    @classmethod
    def between(cls, before: Sheet, after: Sheet) -> Self:
        gone = {id(before[name]): name for name in before.columns if name not in after.columns}
        new = [name for name in after.columns if name not in before.columns]
        renamed = {gone[id(after[name])]: name for name in new if id(after[name]) in gone}
        shared = [name for name in after.columns if name in before.columns]
        removed, fresh, n_moved = _rows_changed(len(before), after.origin)
        went = [
            Example(int(before.rows[i]), None, _row(before, i), None) for i in removed[:EXAMPLES]
        ]
        came = [Example(int(after.rows[i]), None, None, _row(after, i)) for i in fresh[:EXAMPLES]]
        changed, n_blanked = dict.fromkeys(shared, Touched[Example]()), 0
        for name in shared if after.origin is None else ():
            if before[name] is not after[name] and (flags := _differ(before, after, name)).any():
                shown = _cells(before, after, name, np.flatnonzero(flags)[:EXAMPLES].tolist())
                changed[name] = Touched(int(np.count_nonzero(flags)), shown)
                n_blanked += int(np.count_nonzero(cells.lost(before[name], after[name])))
        added: dict[str, Touched[Example]] = {}
        for name in (name for name in new if name not in renamed.values()):
            firsts = range(min(len(after), EXAMPLES) if len(added) < EXAMPLES else 0)
            added[name] = Touched(after[name].null_count(), _cells(None, after, name, firsts))
        return cls(
            rows_before=len(before),
            rows_after=len(after),
            gone=Touched(len(removed), went),
            fresh=Touched(len(fresh), came),
            n_moved=n_moved,
            changed=changed,
            n_blanked=n_blanked,
            new=added,
            removed=[name for name in gone.values() if name not in renamed],
            renamed=renamed,
            retyped=[n for n in shared if not changed[n].count and _retyped(before, after, n)],
        )

    def merge(self, later: Self) -> Self:
        """The change to two pieces of a table."""
        return replace(
            self,
            rows_before=self.rows_before + later.rows_before,
            rows_after=self.rows_after + later.rows_after,
            gone=self.gone.merge(later.gone),
            fresh=self.fresh.merge(later.fresh),
            changed={name: own.merge(later.changed[name]) for name, own in self.changed.items()},
            n_blanked=self.n_blanked + later.n_blanked,
            new={name: own.merge(later.new[name]) for name, own in self.new.items()},
            retyped=[name for name in self.retyped if name in later.retyped],
        )

    @property
    def n_added(self) -> int:
        return self.fresh.count

    @property
    def n_removed(self) -> int:
        return self.rows_before + self.n_added - self.rows_after

    @property
    def cells(self) -> dict[str, int]:
        """The number of changed cells in each column that has some."""
        return {name: own.count for name, own in self.changed.items() if own.count}

    @property
    def added(self) -> list[str]:
        return list(self.new)

    @property
    def n_new_gaps(self) -> int:
        return sum(own.count for own in self.new.values())

    @property
    def examples(self) -> list[Example]:
        anew = self.n_added == self.rows_after
        gone, new = [] if anew and self.n_added else [self.gone], () if anew else self.new.values()
        every = [*gone, self.fresh, *self.changed.values(), *new]
        return [example for some in every for example in some.examples]


def _rows_changed(n: int, origin: Ints | None) -> tuple[Ints, Ints, int]:
    """Where the removed rows were, where the new ones and copies are, and how many moved."""
    if origin is None:
        return np.empty(0, np.intp), np.empty(0, np.intp), 0
    kept = np.zeros(n + 1, dtype=np.bool_)
    kept[origin] = True
    removed = np.flatnonzero(~kept[:n])
    fresh = np.flatnonzero((origin < 0) | (np.diff(origin, prepend=-1) == 0))
    same_rows = not len(removed) and not len(fresh)
    return removed, fresh, int(np.count_nonzero(origin != np.arange(n))) if same_rows else 0


def _differ(before: Sheet, after: Sheet, name: str) -> Flags:
    old, new = before[name], after[name]
    if old.dtype.is_numeric() != new.dtype.is_numeric() and new.dtype == pl.Enum:
        # Writing millions of numbers as text is slow, and only those that are levels could match.
        new = cells.parsed_numbers(cells.levels_of(new)).gather(new.to_physical())
        return (old.ne_missing(new) | (old.is_null() != after[name].is_null())).to_numpy()
    old, new = cells.together(old, new)
    return old.ne_missing(new).to_numpy()


def _retyped(before: Sheet, after: Sheet, name: str) -> bool:
    old, new = before.column(name), after.column(name)
    return old.type != new.type or (after.origin is None and old.levels != new.levels)


def _cells(before: Sheet | None, after: Sheet, name: str, at: Sequence[int]) -> list[Example]:
    return [
        Example(
            int(after.rows[i]), name, None if before is None else before[name][i], after[name][i]
        )
        for i in at
    ]


def _row(sheet: Sheet, at: int) -> list[Any]:
    return [values[int(at)] for values in list(sheet.values.values())[:_SHOWN_COLUMNS]]
