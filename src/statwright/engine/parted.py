"""The engine for a table beyond memory or on a cluster. Each part is a small table in memory."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from operator import add, itemgetter
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.budget import Budget
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.core.progress import announce
from statwright.engine import hashing
from statwright.engine.in_step import sharing_passes
from statwright.engine.interface import Distinct, Engine
from statwright.engine.long_tally import LongTally, sorted_and_ranked, sorted_tallies
from statwright.engine.memory import MemoryEngine, one_blas_thread
from statwright.engine.parts import IN_MEMORY, PASS, Backend, PartOutput, Parts, Pass
from statwright.engine.sampling import taken
from statwright.engine.series import counts_of
from statwright.engine.stored import Stored
from statwright.engine.tallying import midranks
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.fold import Batch, ByGroup, Fold, Fused
from statwright.numerics.tally import Tally, TallyOf

T = TypeVar("T")
R = TypeVar("R")
_MOST_COMMONEST = 50


@dataclass(eq=False)
class PartedColumn:
    """One column's parts, with what passes over them have found.

    Parts that are costly to make are stored by the first fold that needs them.
    """

    parts: Parts[pl.Series]
    is_costly: bool = False
    tally: Tally | None = None
    distinct: Distinct | None = None
    values: pl.Series | None = None
    n_gaps: int | None = None
    ranks: dict[frozenset["PartedColumn"], "PartedColumn"] = field(default_factory=dict)

    def keep_ranks(self, key: frozenset["PartedColumn"], ranks: "PartedColumn", most: int) -> None:
        """Each takes a column's worth of disk, so past the ``most``, older ones give way."""
        self.ranks[key] = ranks
        for older in [other for other in list(self.ranks) if other][:-most]:
            self.ranks.pop(older, None)

    def known_order(self, *, whole: bool) -> Tally | Floats | None:
        """A long tally's cuts serve to rank any rows, and a short one only the ``whole`` column."""
        if isinstance(self.tally, LongTally):
            return self.tally.lows[1:]
        return self.tally if whole else None


@frozen(eq=False)
class PartedEngine:
    """``sizes`` counts each part's rows, and ``counts`` its cases.

    ``rows`` gives each part as an engine with no columns, which has its row numbers and weights.
    """

    held: Mapping[str, PartedColumn]
    rows: Parts[MemoryEngine]
    sizes: Sequence[int]
    counts: Sequence[int]
    known: dict[Any, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, columns: Mapping[str, Parts[pl.Series]], sizes: Sequence[int]) -> Self:
        """Columns whose rows are single cases, numbered from 1."""
        before, backend = [0, *accumulate(sizes)], next(iter(columns.values())).backend

        def rows(at: int) -> MemoryEngine:
            return MemoryEngine({}, before[at + 1] - before[at], first_row=before[at] + 1)

        held = {name: PartedColumn(parts) for name, parts in columns.items()}
        return cls(held, Parts.made(backend, len(sizes), rows), sizes, sizes)

    @lazy
    def n(self) -> int:
        return sum(self.counts)

    @lazy
    def n_rows(self) -> int:
        return sum(self.sizes)

    @property
    def backend(self) -> Backend:
        return self.rows.backend

    @property
    def budget(self) -> Budget:
        return self.backend.budget

    def pieces(self, names: Sequence[str]) -> Parts[MemoryEngine]:
        names = list(dict.fromkeys(names))

        def piece(loaded: tuple[Any, ...]) -> MemoryEngine:
            return replace(loaded[0], stored=dict(zip(names, map(Stored, loaded[1:]), strict=True)))

        return self.rows.beside(*(self.held[name].parts for name in names)).map(piece)

    def _batches(self, names: Sequence[str]) -> Parts[Batch]:
        return self.pieces(names).map(lambda piece: piece.collect(names))

    def _within(self, needed: Sequence[str], names: Sequence[str]) -> Parts[Batch]:
        return self._batches([*names, *needed]).map(partial(_blanked, names, needed))

    def _part_tallies(
        self, needed: Sequence[str], names: Sequence[str]
    ) -> Parts[Mapping[str, Tally]]:
        batches = self._within(needed, names)
        return batches.map(lambda b: {name: Tally.of(b[name], b.weights) for name in names})

    def each(self, function: Callable[[T], R], items: Sequence[T], work: str) -> list[R]:
        announce(work)
        return sharing_passes(function, items, self.backend.abreast)

    def fold(self, fold: Fold[Any, R], work: str = PASS) -> R:
        names = fold.columns
        costly = [name for name in dict.fromkeys(names) if self.held[name].is_costly]

        def step(piece: MemoryEngine) -> PartOutput:
            return PartOutput([*map(piece.series, costly)], state=fold.step(piece.collect(names)))

        with one_blas_thread() if getattr(fold, "multiplies_matrices", True) else nullcontext():
            found = Pass(self.pieces(names).map(step), work, len(costly), merge=fold.merge).run()
            for name, parts in zip(costly, found.kept, strict=True):
                self.held[name].parts, self.held[name].is_costly = parts, False
            return fold.finish(found.state)

    def fold_each(self, folds: Sequence[Fold[Any, R]], work: str) -> list[R]:
        return self.fold(Fused(folds), work) if folds else []

    def tally(self, name: str) -> Tally:
        return self.tallies([name])[0]

    def tallies(self, names: Sequence[str], *, to_rank: Sequence[str] = ()) -> list[Tally]:
        if new := [name for name in names if self.held[name].tally is None]:
            tallies, sort = sorted_and_ranked(self._part_tallies((), new), to_rank)
            for name, tally in tallies.items():
                held = self.held[name]
                held.tally, held.n_gaps = tally, self.n - tally.n
                if sort and name in to_rank and name in sort.ranges.cuts:
                    values = self._batches([name]).map(itemgetter(name))
                    held.ranks[frozenset()] = _of_ranks(sort.midranks(name, values))
        return [known for name in names if (known := self.held[name].tally) is not None]

    def tallies_by(self, names: Sequence[str], by: str) -> list[dict[int, Tally]]:
        def grouped(batch: Batch) -> dict[tuple[str, int], Tally]:
            found = {name: ByGroup(TallyOf(name), by).step(batch) for name in names}
            return {(name, code): t for name in names for code, t in found[name].items()}

        found = sorted(sorted_tallies(self._batches([*names, by]).map(grouped)).items())
        return [{code: tally for (own, code), tally in found if own == name} for name in names]

    def ranked(self, names: Sequence[str], within: Sequence[str]) -> Self:
        if any(self.held[name].n_gaps is None for name in within):
            self.count_gaps(within)
        gappy = [name for name in within if self.held[name].n_gaps]
        keys = {n: frozenset(self.held[other] for other in gappy if other != n) for n in names}
        found = {name: self.held[name].ranks.get(keys[name]) for name in names}
        if new := [name for name, held in found.items() if held is None]:
            batches = {name: self._within(gappy, [name]) for name in new}
            known = {name: self.held[name].known_order(whole=not keys[name]) for name in new}
            for name, ranks in midranks(batches, partial(self._part_tallies, gappy), known).items():
                found[name] = made = _of_ranks(ranks)
                self.held[name].keep_ranks(keys[name], made, self.backend.abreast)
        return replace(self, held={**self.held, **{n: h for n, h in found.items() if h}})

    def distinct(self, name: str, most: int) -> Distinct:
        held = self.held[name]
        # A tally's floats tell whole numbers apart up to 2⁵³.
        tally = None if most or held.distinct else held.tally
        if tally and tally.is_whole and max(-tally.low, tally.high) < 2**53:
            return Distinct(tally.n, len(tally), ())
        if held.distinct is None or most > _MOST_COMMONEST:
            counts = self.pieces([name]).map(
                lambda p: counts_of({"value": p.series(name)}, p.weights)
            )
            held.distinct = hashing.distinct(counts, self.n_rows, max(most, _MOST_COMMONEST))
        return replace(held.distinct, commonest=held.distinct.commonest[:most])

    def distinct_values(self, name: str) -> pl.Series:
        budget, what = self.budget, f"every different value of {words.quoted(name)}"

        def merge(first: pl.Series, second: pl.Series) -> pl.Series:
            both = pl.concat([first, second]).unique()
            budget.afford(both.estimated_size(), what)
            return both

        if (held := self.held[name]).values is None:
            own = self.pieces([name]).map(lambda piece: piece.distinct_values(name))
            held.values = own.reduce(merge)
        return held.values

    def count_distinct_rows(self, names: Sequence[str]) -> int:
        key = frozenset(self.held[name] for name in names)
        if key not in self.known:
            frames = self.pieces(names).map(lambda piece: piece.numbered_frame(names))
            self.known[key] = hashing.count_distinct(frames, self.n_rows, len(names))
        return int(self.known[key])

    def count_gaps(self, names: Sequence[str]) -> list[int]:
        known = [self.held[name].n_gaps for name in names]
        lacking = [count for count in known if count is not None]
        if len(lacking) == len(names) and np.count_nonzero(lacking) < 2:
            return [*lacking, sum(lacking)]
        counts = self.pieces(names).map(lambda piece: np.array(piece.count_gaps(names)))
        found: list[int] = counts.reduce(add, "Counting gaps").tolist()
        for name, count in zip(names, found, strict=False):
            self.held[name].n_gaps = count
        return found

    def with_columns(self, columns: Mapping[str, Parts[pl.Series]]) -> Self:
        return replace(self, held={**self.held, **{n: PartedColumn(p) for n, p in columns.items()}})

    def cases(self, positions: Sequence[int] | Ints, names: Sequence[str]) -> pl.DataFrame:
        wanted = np.asarray(positions, dtype=np.intp)
        order = np.argsort(wanted, kind="stable")
        frames = taken(
            self.pieces(names), self.counts, wanted[order], lambda p, at: p.cases(at, names)
        )
        return pl.concat(frames)[np.argsort(order)]

    def gathered(self, names: Sequence[str]) -> MemoryEngine:
        of = f" of {words.listing(names, most=3)}" if names else ""
        self.budget.afford(8 * self.n_rows * (len(names) + 1), f"all {self.n_rows:,} rows{of}")
        return MemoryEngine.joined(self.pieces(names).gather())


def _of_ranks(ranks: Parts[Floats]) -> PartedColumn:
    return PartedColumn(ranks.map(pl.Series), is_costly=True)


def _blanked(names: Sequence[str], needed: Sequence[str], batch: Batch) -> Batch:
    """These columns, with a gap wherever one of the ``needed`` has one."""
    if not needed:
        return batch
    kept = batch.present(*needed)
    gaps = {name: np.nan if batch[name].dtype.kind == "f" else -1 for name in names}
    return replace(batch, columns={n: np.where(kept, batch[n], gaps[n]) for n in names})


def engine_of(pieces: Parts[MemoryEngine], names: Sequence[str], work: str = PASS) -> Engine:
    """The engine whose parts these are, with their row numbers and weights. They are stored."""
    if pieces.backend is IN_MEMORY and pieces.count == 1:
        return pieces.gather()[0]

    def apart(piece: MemoryEngine) -> PartOutput:
        rows = MemoryEngine({}, piece.n_rows, piece.kept_rows, piece.weights, piece.first_row)
        return PartOutput([rows, *map(piece.series, names)], state=[(piece.n_rows, piece.n)])

    found = Pass(pieces.map(apart), work, len(names) + 1, merge=add).run()
    (rows, *columns), (sizes, counts) = found.kept, zip(*found.state, strict=True)
    return PartedEngine(
        dict(zip(names, map(PartedColumn, columns), strict=True)), rows, sizes, counts
    )
