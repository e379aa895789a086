"""Running the rules for many columns in step, so that one pass answers a question from each.

Each column's rules run in a thread of their own, which sleeps whenever it needs a fact that is
not known yet. When all sleep or have ended, the calling thread makes a pass and wakes them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import count, groupby
from operator import attrgetter
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import polars as pl

from statwright.core.frozen import frozen
from statwright.engine import hashing
from statwright.engine.lockstep import Lockstep
from statwright.engine.parts import Parts
from statwright.readers.values import counting
from statwright.readers.values.cells import Cells
from statwright.readers.values.parted_cells import PartedCells

T = TypeVar("T")
_WORK = "Finding column types"
_FEWEST_IN_STEP, _MOST_IN_STEP = 64, 512
# Polars keeps compiled patterns for each thread.
_BYTES_A_THREAD = 400_000
_COLUMNS_WITH_FULL_ROOM, _FEWEST_COUNTED = 16, 64


@frozen(eq=False)
class _Recipe:
    """How to make a part. A number among the inputs is the place of a stored one."""

    function: Callable[..., Any]
    inputs: tuple["_Recipe | int", ...]


_Task = tuple[int, _Recipe | int, Callable[[int, Any], Any]]


class Rounds:
    """The passes over one table's columns, which are its ``cells``."""

    def __init__(self, columns: Mapping[str, Parts[pl.Series]], sizes: Sequence[int]) -> None:
        first, *rest = columns.values()
        self.budget, self.before = first.backend.budget, np.cumsum([0, *sizes])
        share = self.budget.short // -(-len(columns) // _COLUMNS_WITH_FULL_ROOM)
        self.few = max(share, min(self.budget.short, _FEWEST_COUNTED))
        # Cells that no rule refers to any more are not worked out.
        self._noted: WeakValueDictionary[int, PartedCells] = WeakValueDictionary()
        self._numbers, self._threads = count(), Lockstep[None](lambda _: self._make_pass())
        empties = first.beside(*rest).map(lambda parts: [part.clear().alias("") for part in parts])
        self.cells: dict[str, PartedCells] = {}
        for name, empty in zip(columns, empties.gather(_WORK, [0])[0], strict=True):
            self.cells[name] = cells = PartedCells(self, len(self.cells))
            cells.empty, cells.before = empty, self.before
            cells.store(columns[name].map(_nameless))

    def note(self, cells: PartedCells) -> None:
        self._noted[next(self._numbers)] = cells

    def wait(self) -> None:
        self._threads.ask(None)

    def each(self, rule: Callable[[str, Cells], T]) -> list[T]:
        """Apply the rule to every column. The error of the first that fails is raised."""
        most = min(max(self.budget.room // _BYTES_A_THREAD, _FEWEST_IN_STEP), _MOST_IN_STEP)
        return self._threads.map(lambda name: rule(name, self.cells[name]), [*self.cells], most)

    def stored(self, columns: Sequence[Cells]) -> list[Parts[pl.Series]]:
        """The parts of these cells, worked out once."""
        kept = [cells.kept() for cells in columns if isinstance(cells, PartedCells)]
        if any(cells.stored is None for cells in kept):
            self._make_pass()
        return [cells.stored for cells in kept if cells.stored is not None]

    def _make_pass(self) -> None:
        noted = sorted(dict.fromkeys(self._noted.values()), key=attrgetter("column"))
        self._noted.clear()
        _deal([cells for cells in noted if cells.stored is None and cells.function is None])
        kept = [cells for cells in noted if cells.to_keep and cells.stored is None]
        asked = [(cells, question) for cells in noted for question in cells.open]
        steps = [(cells, q.step) for cells, q in asked] + [(cells, _itself) for cells in kept]
        results, n_asked = _results(steps), len(asked)
        if kept:
            apart = results.map(lambda found: [found[:n_asked], *found[n_asked:]])
            results, *stored = apart.stored_apart(1 + len(kept), _WORK)
            for cells, parts in zip(kept, stored, strict=True):
                cells.store(parts)
        answers = results.reduce(partial(_merged, [q.merge for _, q in asked]), _WORK)
        for (cells, question), answer in zip(asked, answers, strict=True):
            question.answers, cells.open = (answer,), []


def _results(steps: Sequence[tuple[PartedCells, Callable[[int, Any], Any]]]) -> Parts[list[Any]]:
    """For each part, what each step gives for its cells."""
    sources: list[Parts[Any]] = []
    recipes: dict[PartedCells, _Recipe | int] = {}
    tasks = [(cells.column, _recipe(cells, sources, recipes), step) for cells, step in steps]
    return sources[0].beside(*sources[1:]).map_numbered(partial(_worked_out, tasks))


def _recipe(
    cells: PartedCells, sources: list[Parts[Any]], known: dict[PartedCells, _Recipe | int]
) -> _Recipe | int:
    if cells not in known and cells.stored is not None:
        known[cells] = len(sources)
        sources.append(cells.stored)
    elif cells not in known:
        assert cells.function is not None
        inputs = tuple(_recipe(one, sources, known) for one in cells.inputs)
        known[cells] = _Recipe(cells.function, inputs)
    return known[cells]


def _worked_out(tasks: Sequence[_Task], at: int, loaded: Sequence[Any]) -> list[Any]:
    """Column by column, so that only one column's steps on the way are held at a time."""
    found: list[Any] = [None] * len(tasks)
    order = sorted(range(len(tasks)), key=lambda place: tasks[place][0])
    for _, own in groupby(order, key=lambda place: tasks[place][0]):
        made: dict[_Recipe, Any] = {}
        for place in own:
            _, recipe, step = tasks[place]
            found[place] = step(at, _made(recipe, loaded, made))
    return found


def _made(recipe: _Recipe | int, loaded: Sequence[Any], made: dict[_Recipe, Any]) -> Any:
    if isinstance(recipe, int):
        return loaded[recipe]
    if recipe not in made:
        made[recipe] = recipe.function(*(_made(one, loaded, made) for one in recipe.inputs))
    return made[recipe]


def _merged(merges: Sequence[Callable[[Any, Any], Any]], a: list[Any], b: list[Any]) -> list[Any]:
    return [merge(first, second) for merge, first, second in zip(merges, a, b, strict=True)]


def _deal(waiting: Sequence[PartedCells]) -> None:
    """One shuffle for all. It keeps the number of parts, so that later passes can be shared."""
    if not waiting:
        return
    counts = _results([(cells.inputs[0], _counted) for cells in waiting])
    n_cells = 8 * sum(len(cells.inputs[0]) for cells in waiting)
    buckets = min(counts.count, hashing.buckets_for(counts, n_cells))
    dealt = counts.map(partial(_pieces, buckets)).shuffled(counts.count, _WORK)
    for place, cells in enumerate(waiting):
        cells.store(dealt.map(partial(_own_pieces, place)))


def _pieces(buckets: int, counts: list[pl.DataFrame]) -> Iterator[tuple[int, list[pl.DataFrame]]]:
    dealt = [(hashing.in_buckets(frame, ["value"], buckets), frame.clear()) for frame in counts]
    return ((at, [own.get(at, blank) for own, blank in dealt]) for at in range(buckets))


def _own_pieces(place: int, dealt: list[list[pl.DataFrame]]) -> list[pl.DataFrame]:
    return [pieces[place] for pieces in dealt]


def _counted(_: int, part: pl.Series) -> pl.DataFrame:
    return counting.counted(part)


def _itself(_: int, part: Any) -> Any:
    return part


def _nameless(part: pl.Series) -> pl.Series:
    return part.alias("")
