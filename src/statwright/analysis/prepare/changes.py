"""What a step changed, found by comparing the table before it with the table after."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sheet import EXAMPLES, Sheet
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
    """``cells`` counts the changed cells of each column, ``n_blanked`` of which became missing.

    ``n_new_gaps`` counts the missing cells of the columns that were ``added``.
    """

    rows_before: int
    rows_after: int
    n_removed: int
    n_added: int
    n_moved: int
    cells: Mapping[str, int]
    n_blanked: int
    n_new_gaps: int
    added: Sequence[str]
    removed: Sequence[str]
    renamed: Mapping[str, str]
    retyped: Sequence[str]
    examples: Sequence[Example]

    @classmethod
    def between(cls, before: Sheet, after: Sheet) -> Self:
        gone = {id(before[name]): name for name in before.columns if name not in after.columns}
        new = [name for name in after.columns if name not in before.columns]
        renamed = {gone[id(after[name])]: name for name in new if id(after[name]) in gone}
        added = [name for name in new if name not in renamed.values()]
        shared = [name for name in after.columns if name in before.columns]
        removed, fresh, n_moved = _rows_changed(len(before), after.origin)
        examples = [
            Example(int(before.rows[i]), None, _row(before, i), None) for i in removed[:EXAMPLES]
        ]
        if len(fresh) == len(after) > 0:
            examples = []
        examples += [
            Example(int(after.rows[i]), None, None, _row(after, i)) for i in fresh[:EXAMPLES]
        ]
        counts, n_blanked = {}, 0
        for name in shared if after.origin is None else ():
            if before[name] is not after[name] and (flags := _differ(before, after, name)).any():
                counts[name] = int(np.count_nonzero(flags))
                n_blanked += int(np.count_nonzero(cells.lost(before[name], after[name])))
                examples += _cells(before, after, name, np.flatnonzero(flags)[:EXAMPLES].tolist())
        for name in added[:EXAMPLES] if len(after) > len(fresh) else ():
            examples += _cells(None, after, name, range(min(len(after), EXAMPLES)))
        return cls(
            rows_before=len(before),
            rows_after=len(after),
            n_removed=len(removed),
            n_added=len(fresh),
            n_moved=n_moved,
            cells=counts,
            n_blanked=n_blanked,
            n_new_gaps=sum(after[name].null_count() for name in added),
            added=added,
            removed=[name for name in gone.values() if name not in renamed],
            renamed=renamed,
            retyped=[n for n in shared if n not in counts and _retyped(before, after, n)],
            examples=examples,
        )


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
