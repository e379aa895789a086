"""A table's rows as blocks of the design matrix, which is never built whole unless it is small."""

import operator
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import field, fields, replace
from functools import cached_property, partial, reduce
from typing import Any, TypeVar

import numpy as np

from statwright.core.budget import Budget
from statwright.core.frozen import frozen
from statwright.engine.memory import one_blas_thread
from statwright.engine.parts import Parts
from statwright.models.absorbed.effects import Absorption
from statwright.models.design import DesignMatrix
from statwright.models.formula.arithmetic import Expression
from statwright.models.mixed.design import RandomDesign
from statwright.numerics.arrays import Floats, Ints, slices
from statwright.numerics.fold import Batch, Direct, Fold, Piecewise
from statwright.numerics.least_squares import stacked, triangle
from statwright.numerics.thinning import evenly_spread
from statwright.table.presence import with_presence
from statwright.table.table import Table

S = TypeVar("S")
_Sampled = tuple[S, list[Batch]]
BLOCK_ROWS, _FEWEST_ROWS, MOST_HELD_CELLS = 8192, 256, 1_000_000
# Blocks this narrow still fit the cache at twice the length, and threads then wait less for Python.
_NARROW = 24


@frozen
class DesignBlock:
    """Some rows of a model. ``x`` has a row for each regressor. ``counts`` are cases per row.

    ``weights`` are precisions or trials, times any ``sampling`` weights.
    """

    x: Floats
    y: Floats
    row_numbers: Ints
    counts: Floats | None = None
    weights: Floats | None = None
    offset: Floats | None = None
    cluster: Ints | None = None
    z: Floats | None = None
    units: Ints | None = None
    absorbed: Ints | None = None
    sampling: Floats | None = None
    period: Floats | None = None
    series: Ints | None = None

    @classmethod
    def joined(cls, blocks: Sequence["DesignBlock"]) -> "DesignBlock":
        arrays = [block._arrays() for block in blocks]
        return cls(**{name: np.hstack([own[name] for own in arrays]) for name in arrays[0]})

    def __len__(self) -> int:
        return len(self.y)

    @property
    def mass(self) -> Floats | None:
        """Each row's count times its weight."""
        if self.counts is None or self.weights is None:
            return self.weights if self.counts is None else self.counts
        return self.counts * self.weights

    @property
    def grouped(self) -> tuple[Floats, Ints]:
        """The rows as a ``RandomDesign`` takes them."""
        assert self.z is not None
        assert self.units is not None
        return self.z, self.units

    def counted(self, values: Floats) -> Floats:
        return values if self.counts is None else values * self.counts

    def weighed(self, values: Floats) -> Floats:
        return values if self.mass is None else values * self.mass

    def shifted(self, eta: Floats) -> Floats:
        return eta if self.offset is None else eta + self.offset

    def predictors(self, coefficients: Floats, x: Floats) -> Floats:
        """A row for each linear predictor. ``x`` is the design, or a transform of it."""
        return self.shifted(coefficients.reshape(-1, len(x)) @ x)

    def net(self, shift: float = 0.0) -> Floats:
        """The outcome less a shift and the offset, which is what least squares fits."""
        return self.y - shift if self.offset is None else self.y - shift - self.offset

    def _arrays(self) -> dict[str, Any]:
        return {f.name: v for f in fields(self) if (v := getattr(self, f.name)) is not None}

    def take(self, rows: slice | Ints) -> "DesignBlock":
        return DesignBlock(**{name: values[..., rows] for name, values in self._arrays().items()})


@frozen
class BlockEncoder:
    """Makes blocks from batches. Rows that lack one of ``gapped`` are left out.

    With an ``event``, the outcome is 1 where it has that value or code, and otherwise 0. With a
    ``random`` design of the ``groups``, blocks know their units, whose ``effects`` join the offset.
    An ``absorption`` is taken off the design, and its part of the outcome joins the offset.
    ``survey_weights`` are divided by their ``mean_weight``.
    """

    design: DesignMatrix
    outcome: Expression
    event: float | None = None
    weights: str | None = None
    cluster: str | None = None
    gapped: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    random: RandomDesign | None = None
    effects: Floats | None = None
    absorption: Absorption | None = None
    survey_weights: str | None = None
    mean_weight: float = 1.0
    strata: str | None = None
    period: str | None = None
    series: str | None = None

    @property
    def columns(self) -> list[str]:
        roles = self.cluster, self.survey_weights, self.strata, self.period, self.series
        named = filter(None, (self.weights, *roles))
        every = [*self.design.variables, *self.outcome.names, *named, *self.gapped, *self.groups]
        return list(dict.fromkeys(every))

    def complete_places(self, batch: Batch) -> Ints:
        return np.flatnonzero(batch.present(*self.gapped))

    def complete(self, batch: Batch) -> Batch:
        if not self.gapped or (present := batch.present(*self.gapped)).all():
            return batch
        return batch.take(np.flatnonzero(present))

    @property
    def unshifted(self) -> tuple[Any, ...]:
        """It is equal for two that make the same blocks of complete rows, but for their shifts."""
        design, ignored = self.design, ("design", "gapped")
        own = [getattr(self, one.name) for one in fields(self) if one.name not in ignored]
        return [regressor.parts for regressor in design.regressors], design.offsets, *own

    def sampling(self, batch: Batch) -> Floats | None:
        return batch[self.survey_weights] / self.mean_weight if self.survey_weights else None

    def encode(self, batch: Batch) -> DesignBlock:
        batch = self.complete(batch)
        y = self.outcome.evaluate(batch.columns)
        weights = None if self.weights is None else batch[self.weights]
        if trials := self.outcome.trials:
            weights = np.zeros(len(batch)) + trials.evaluate(batch.columns)
        if (sampling := self.sampling(batch)) is not None:
            weights = sampling if weights is None else weights * sampling
        block = DesignBlock(
            self.design.matrix(batch.columns, len(batch)),
            np.asarray(y if self.event is None else y == self.event, dtype=np.float64),
            batch.row_numbers,
            batch.weights,
            weights,
            self.design.offset(batch.columns) if self.design.offsets else None,
            None if self.cluster is None else batch[self.cluster],
            sampling=sampling,
            period=None if self.period is None else batch[self.period],
            series=None if self.series is None else batch[self.series],
        )
        if self.absorption is not None:
            return self.absorbed(block, batch)
        if self.random is None:
            return block
        z, units = self.random.encode(batch.columns, len(batch))
        if self.effects is not None:
            block = replace(
                block, offset=block.shifted(self.random.matrix(z, units) @ self.effects)
            )
        return replace(block, z=z, units=units)

    def absorbed(self, block: DesignBlock, batch: Batch) -> DesignBlock:
        """The block of these rows less any absorption, which overwrites its design."""
        if self.absorption is None:
            return block
        codes = self.absorption.codes(batch.columns)
        fitted = self.absorption.fitted(codes)
        np.subtract(block.x, fitted[:-1], out=block.x)
        return replace(block, offset=block.shifted(fitted[-1]), absorbed=codes)


def rows_in_block(budget: Budget, width: int, wanted: int = BLOCK_ROWS) -> int:
    """As many as are wanted, unless a few arrays of that ``width`` would then strain the budget."""
    return min(wanted, max(budget.cells // (2 * width), _FEWEST_ROWS))


def _thinned(batch: Batch, share: float) -> Batch:
    return batch if share >= 1 else batch.take(evenly_spread(batch.row_numbers, share))


@frozen
class _Sliced(Direct[_Sampled[S]], Piecewise):
    """A function of a few rows, as a fold over a ``share`` of them. It also keeps a ``sample``."""

    columns: Sequence[str]
    on_rows: Callable[[Batch], S]
    combine: Callable[[S, S], S]
    size: int
    share: float
    sample: float

    @property
    def fewest_rows(self) -> int:
        return self.size

    def step(self, batch: Batch) -> _Sampled[S]:
        blocks = _thinned(batch, self.share).sliced(self.size)
        kept = [_thinned(batch, self.sample)] if self.sample else []
        return reduce(self.combine, map(self.on_rows, blocks)), kept

    def merge(self, first: _Sampled[S], second: _Sampled[S]) -> _Sampled[S]:
        return self.combine(first[0], second[0]), first[1] + second[1]


def _encoded(encoder: BlockEncoder, on_block: Callable[[DesignBlock], S], batch: Batch) -> S:
    return on_block(encoder.encode(batch))


def _triangle_of(y_shift: float, block: DesignBlock) -> Floats:
    with np.errstate(all="ignore"):
        columns = np.vstack([block.x, block.net(y_shift)])
        return triangle(columns if block.mass is None else columns * np.sqrt(block.mass))


@frozen
class Factored:
    """The triangle of an encoder's design and shifted outcome, with a share of the rows."""

    encoder: BlockEncoder
    y_shift: float
    factor: Floats
    samples: dict[float, Batch]

    def shifted(self, design: DesignMatrix, y_shift: float) -> Floats:
        """Only a design with an intercept has shifts, and they move columns along it."""
        moves = np.append(self.encoder.design.shifts - design.shifts, self.y_shift - y_shift)
        return self.factor + np.outer(self.factor[:, 0], moves)


@frozen
class ModelRows:
    """The rows of a model: a ``share`` of the table's, or the blocks ``given`` in their place.

    Rows that are ``near`` are brought here if there is room, to spare many passes.
    """

    table: Table
    encoder: BlockEncoder
    given: Parts[Iterable[DesignBlock]] | None = None
    share: float = 1.0
    near: bool = False
    _samples: dict[float, Batch] = field(default_factory=dict, init=False, compare=False)
    _factored: list[Factored] = field(default_factory=list, init=False, compare=False)

    def block_rows(self, width: int = 0, at_least: int = 0) -> int:
        width = max(width, len(self.encoder.design))
        usual = BLOCK_ROWS * (2 if width <= _NARROW else 1)
        return rows_in_block(self.table.budget, width, max(usual, at_least))

    def has_room(self, share: float) -> bool:
        """Whether this share of the rows can be held here, with their design."""
        width = len(self.encoder.design) + len(self.encoder.columns)
        return 8 * share * self.table.n_rows * width <= self.table.budget.room

    @cached_property
    def _held(self) -> DesignBlock | None:
        table = self.table
        small = self.share < 1 or table.n_rows * len(self.encoder.design) <= MOST_HELD_CELLS
        near = self.near or table.in_memory
        if small and near and self.has_room(self.share):
            return self.encoder.encode(self.sample(self.share))
        return None

    def fold(
        self,
        on_block: Callable[[DesignBlock], S],
        combine: Callable[[S, S], S] = operator.add,
        *,
        width: int = 0,
        at_least: int = 0,
        sample: float = 0.0,
    ) -> S:
        """Combine a function of each block, which makes arrays of ``width`` numbers to a row.

        ``at_least`` asks for blocks of that many rows. The pass also draws a ``sample`` for later.
        """
        if self.given is not None:
            return _over_blocks(self.given, on_block, combine)
        size, held = self.block_rows(width, at_least), self._held
        if held is None:
            return self._pass(partial(_encoded, self.encoder, on_block), combine, size, sample)
        blocks = (held.take(rows) for rows in slices(len(held), size))
        with one_blas_thread() if len(held) > BLOCK_ROWS else nullcontext():
            return reduce(combine, map(on_block, blocks))

    def triangle(self, y_shift: float, sample: float) -> Floats:
        """The R of the design and the shifted outcome. Any pass also draws a ``sample``."""
        if self._factored:
            return self._factored[0].shifted(self.encoder.design, y_shift)
        return self.fold(partial(_triangle_of, y_shift), stacked, sample=sample)

    def factoring(self, y_shift: float, sample: float) -> Fold[Any, _Sampled[Floats]]:
        """The same as a fold over complete rows, which can share a pass."""
        step = partial(_encoded, replace(self.encoder, gapped=()), partial(_triangle_of, y_shift))
        return _Sliced(self.encoder.columns, step, stacked, self.block_rows(), 1.0, sample)

    def adopt(self, factored: Factored) -> None:
        """Take what such a fold found in this table, if it was of this design."""
        if factored.encoder.unshifted == self.encoder.unshifted:
            self._factored.append(factored)
            self._samples.update(factored.samples)

    def fold_batches(
        self, on_batch: Callable[[Batch], S], combine: Callable[[S, S], S], at_least: int = 0
    ) -> S:
        """The same for the table's own columns in the complete rows."""
        complete, size = self.encoder.complete, self.block_rows(0, at_least)
        return self._pass(lambda batch: on_batch(complete(batch)), combine, size, 0.0)

    def _pass(
        self, on_rows: Callable[[Batch], S], combine: Callable[[S, S], S], size: int, sample: float
    ) -> S:
        fold = _Sliced(self.encoder.columns, on_rows, combine, size, self.share, sample)
        found, kept = with_presence(self.table, self.encoder.cluster).fold(fold)
        if kept:
            self._samples[sample] = self.encoder.complete(Batch.joined(kept))
        return found

    def sample(self, share: float) -> Batch:
        """About this share of the complete rows."""
        share = min(share, 1.0)
        if share > max(self._samples, default=0):
            self._pass(len, operator.add, self.table.n_rows + 1, share)
        return self._samples.get(share) or _thinned(self._samples[max(self._samples)], share)

    def thinned(self, share: float) -> "ModelRows":
        some = replace(self, share=share, near=True)
        some._samples.update(self._samples)
        return some


def _over_blocks(
    given: Parts[Iterable[DesignBlock]],
    on_block: Callable[[DesignBlock], S],
    combine: Callable[[S, S], S],
) -> S:
    """A part may have no block, so each state is a list of at most one."""

    def merge(first: list[S], second: list[S]) -> list[S]:
        return [combine(*first, *second)] if first and second else first + second

    def step(blocks: Iterable[DesignBlock]) -> list[S]:
        return reduce(merge, ([on_block(block)] for block in blocks), [])

    with one_blas_thread():
        return given.map(step).reduce(merge)[0]
