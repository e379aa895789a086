"""A table's rows as blocks of the design matrix, which is never built whole unless it is small."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, reduce
from typing import Any, Generic, TypeVar

import numpy as np

from statwright.analysis.regression.design import Design
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.fold import Batch, Piecewise
from statwright.table.formula.arithmetic import Expression
from statwright.table.table import Table

S = TypeVar("S")
BLOCK_ROWS, MOST_HELD_CELLS = 8192, 1_000_000


@dataclass(frozen=True)
class Block:
    """Some rows of a model. ``x`` has a row for each regressor. ``counts`` are cases per row."""

    x: Floats
    y: Floats
    row_numbers: Ints
    counts: Floats | None = None
    weights: Floats | None = None
    offset: Floats | None = None
    cluster: Ints | None = None

    def __len__(self) -> int:
        return len(self.y)

    @property
    def mass(self) -> Floats | None:
        """Each row's count times its weight."""
        if self.counts is None or self.weights is None:
            return self.weights if self.counts is None else self.counts
        return self.counts * self.weights

    def counted(self, values: Floats) -> Floats:
        return values if self.counts is None else values * self.counts

    def shifted(self, eta: Floats) -> Floats:
        return eta if self.offset is None else eta + self.offset

    def _arrays(self) -> dict[str, Any]:
        return {f.name: v for f in fields(self) if (v := getattr(self, f.name)) is not None}

    def take(self, rows: slice | Ints) -> "Block":
        return Block(**{name: values[..., rows] for name, values in self._arrays().items()})


@dataclass(frozen=True)
class Encoder:
    """Makes blocks from batches. Rows that lack one of ``gapped`` are left out.

    With an ``event``, the outcome is 1 where it has that value or code, and otherwise 0.
    """

    design: Design
    outcome: Expression
    event: float | None = None
    weights: str | None = None
    cluster: str | None = None
    gapped: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        named = [name for name in (self.weights, self.cluster) if name is not None]
        every = [*self.design.variables, *self.outcome.names, *named, *self.gapped]
        return list(dict.fromkeys(every))

    def complete(self, batch: Batch) -> Batch:
        if not self.gapped:
            return batch
        return batch.take(np.flatnonzero(reduce(np.logical_and, map(batch.present, self.gapped))))

    def encode(self, batch: Batch) -> Block:
        batch = self.complete(batch)
        y = self.outcome.evaluate(batch.columns)
        return Block(
            self.design.matrix(batch.columns, len(batch)),
            np.asarray(y if self.event is None else y == self.event, dtype=np.float64),
            batch.row_numbers,
            batch.weights,
            None if self.weights is None else batch[self.weights],
            self.design.offset(batch.columns) if self.design.offsets else None,
            None if self.cluster is None else batch[self.cluster],
        )


def _slices(n: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, max(n, 1), size))


@dataclass(frozen=True)
class _Blockwise(Piecewise, Generic[S]):
    """A function of a block, as a fold over batches."""

    encoder: Encoder
    on_block: Callable[[Block], S]
    combine: Callable[[S, S], S]
    size: int

    @property
    def columns(self) -> list[str]:
        return self.encoder.columns

    def step(self, batch: Batch) -> S:
        blocks = (self.encoder.encode(batch.take(rows)) for rows in _slices(len(batch), self.size))
        return reduce(self.combine, map(self.on_block, blocks))

    def merge(self, first: S, second: S) -> S:
        return self.combine(first, second)

    def finish(self, state: S) -> S:
        return state


@dataclass(frozen=True)
class _Sample(Piecewise):
    """The fold that keeps a ``share`` of the rows, spread evenly by the golden ratio."""

    columns: Sequence[str]
    share: float

    def step(self, batch: Batch) -> list[Batch]:
        if self.share >= 1:
            return [batch]
        parts = (batch.take(rows) for rows in _slices(len(batch), 32 * BLOCK_ROWS))
        return [part.take(self._chosen(part.row_numbers)) for part in parts]

    def _chosen(self, numbers: Ints) -> Ints:
        return np.flatnonzero(numbers.astype(np.uint32) * 2_654_435_769 < self.share * 2**32)

    def merge(self, first: list[Batch], second: list[Batch]) -> list[Batch]:
        return first + second

    def finish(self, state: list[Batch]) -> Batch:
        columns = {name: np.concatenate([part[name] for part in state]) for name in self.columns}
        weights = [part.weights for part in state if part.weights is not None]
        numbers = np.concatenate([part.row_numbers for part in state])
        return Batch(columns, np.concatenate(weights) if weights else None, numbers)


@dataclass(frozen=True)
class Rows:
    """The rows of a model: those of the table, or the ones ``given`` in their place."""

    table: Table
    encoder: Encoder
    given: Block | None = None

    @cached_property
    def _held(self) -> Block | None:
        small = self.table.engine.n_rows * len(self.encoder.design) <= MOST_HELD_CELLS
        return self.whole() if self.given is None and small else self.given

    def fold(
        self,
        on_block: Callable[[Block], S],
        combine: Callable[[S, S], S] = operator.add,
        *,
        at_least: int = 0,
    ) -> S:
        """Combine a function of each block. ``at_least`` asks for blocks of that many rows."""
        size, held = max(BLOCK_ROWS, at_least), self._held
        if held is None:
            return self.table.fold(_Blockwise(self.encoder, on_block, combine, size))
        if len(held) <= size:
            return on_block(held)
        return reduce(combine, (on_block(held.take(rows)) for rows in _slices(len(held), size)))

    def whole(self) -> Block:
        return self.encoder.encode(self.table.fold(_Sample(self.encoder.columns, 1.0)))

    def sample(self, share: float) -> Batch:
        """About this share of the complete rows."""
        return self.encoder.complete(self.table.fold(_Sample(self.encoder.columns, share)))

    def holding(self, block: Block) -> "Rows":
        return replace(self, given=block)
