"""A first figure for every pair of columns, with each column ranked once."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations
from typing import Any

from statwright.engine.stored import LONG_ROWS
from statwright.methods.association import Relationship, can_cross, counts_of
from statwright.numerics.association import RanksExplainedBy
from statwright.numerics.comoments import CoMoments, CoMomentsOf
from statwright.numerics.fold import Fold
from statwright.table.table import Table

Sized = tuple[Fold[Any, Any], int]
"""A fold, and how many numbers its state holds."""
# A number takes 8 bytes, and several states are held while parts are merged.
_BYTES_A_NUMBER = 32


def every_pair(table: Table, names: Sequence[str], weakest: float) -> list[Relationship]:
    """Two labels under the ``weakest`` are not tested."""
    room = table.budget.room // _BYTES_A_NUMBER
    ordered = tuple(name for name in names if table.column(name).type != "category")
    folds = list(_mixed(table, names, room))
    if len(ordered) > 1:
        folds.insert(0, (CoMomentsOf(ordered), 6 * len(ordered) ** 2))

    def by_ranks() -> Iterator[Relationship]:
        for _, found in _in_turns(table.ranked(*ordered, within=()), folds, room):
            if isinstance(found, CoMoments):
                yield from _ordered(ordered, found)
            else:
                yield from (Relationship.mixed(x, y, share) for (x, y), share in found.items())

    crossed = (
        Relationship.crossed(fold.columns[0], fold.columns[1], counts, weakest)
        for fold, counts in _in_turns(table, list(_crossed(table, names)), room)
    )
    return [*chain(*table.map_together(list, [by_ranks() if folds else (), crossed]))]


def _in_turns(
    table: Table, folds: Sequence[Sized], room: int
) -> Iterator[tuple[Fold[Any, Any], Any]]:
    """Each fold and its result, in as few passes as there is room for their states."""
    turns: list[list[Fold[Any, Any]]] = []
    left = 0
    for fold, size in folds:
        if size > left:
            turns.append([])
            left = room
        turns[-1].append(fold)
        left -= size
    for turn in turns:
        yield from zip(turn, table.fold_each(turn, "Comparing columns"), strict=True)


def _ordered(names: Sequence[str], sums: CoMoments) -> Iterator[Relationship]:
    sizes, rhos = sums.n.tolist(), sums.correlation.tolist()
    for i, j in combinations(range(len(names)), 2):
        yield Relationship.ordered(names[i], names[j], rhos[i][j], int(sizes[i][j]))


def _mixed(table: Table, names: Sequence[str], room: int) -> Iterator[Sized]:
    numbers = tuple(name for name in names if not table.column(name).is_labelled)
    categories = [column for name in names if (column := table.column(name)).type == "category"]
    sizes = {column.name: len(column.levels) for column in categories}
    each = 2 * (sum(sizes.values()) + len(sizes))
    # Threads share a short table's work by folds, and a long one's by rows.
    fewest = 1 if table.n_rows > LONG_ROWS else 4
    count = min(len(numbers), max(fewest, 1 + each * len(numbers) // room)) if sizes else 0
    for own in (numbers[at::count] for at in range(count)):
        yield RanksExplainedBy(own, sizes), each * len(own)


def _crossed(table: Table, names: Sequence[str]) -> Iterator[Sized]:
    """Two ordinals are an ordered pair."""
    columns = [column for name in names if (column := table.column(name)).is_labelled]
    for a, b in combinations(columns, 2):
        if "category" in (a.type, b.type) and can_cross(table, a.name, b.name):
            yield counts_of(table, a.name, b.name), len(a.levels) * len(b.levels)
