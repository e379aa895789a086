"""The interface in which each statistic is written once, whatever feeds it rows."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Flags, Floats, Ints, is_known, slices, sorted_by_code

S = TypeVar("S")
R = TypeVar("R")
K = TypeVar("K")
R_co = TypeVar("R_co", covariant=True)
_FEW_GROUPS = 32


@frozen
class Batch:
    """Some rows of some columns.

    Numbers and dates are floats, NaN where missing. Labels are integer codes into the column's
    levels, -1 where missing. ``weights`` says how many cases each row stands for, each at least
    1, and is None when every row is one case. ``row_numbers`` count data rows from 1.
    """

    columns: Mapping[str, Any]
    weights: Floats | None
    row_numbers: Ints

    @classmethod
    def joined(cls, batches: Sequence["Batch"]) -> "Batch":
        """The rows of one or more batches, in turn."""
        first = batches[0]
        return cls(
            {name: np.concatenate([batch[name] for batch in batches]) for name in first.columns},
            None if first.weights is None else np.concatenate([b.weights for b in batches]),
            np.concatenate([batch.row_numbers for batch in batches]),
        )

    def __getitem__(self, name: str) -> Any:
        return self.columns[name]

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def n(self) -> int:
        """The number of cases."""
        return len(self) if self.weights is None else int(self.weights.sum())

    @property
    def counts(self) -> Floats:
        """The cases in each row: ``weights``, or else ones."""
        return np.ones(len(self)) if self.weights is None else self.weights

    def present(self, *names: str) -> Flags:
        """Which rows have a value in each of these columns, of which there is at least one."""
        return reduce(np.logical_and, (is_known(self[name]) for name in names))

    def take(self, rows: Flags | Ints | slice) -> "Batch":
        """The chosen rows."""
        return Batch(
            {name: values[rows] for name, values in self.columns.items()},
            None if self.weights is None else self.weights[rows],
            self.row_numbers[rows],
        )

    def sliced(self, size: int) -> Iterator["Batch"]:
        """At least one batch, even if it is empty."""
        return map(self.take, slices(len(self), size))

    def complete(self, *names: str) -> "Batch":
        """These columns alone, in the rows that have all of them."""
        narrow = Batch({name: self[name] for name in names}, self.weights, self.row_numbers)
        keep = self.present(*names)
        return narrow if keep.all() else narrow.take(np.flatnonzero(keep))


class Fold(Protocol[S, R_co]):
    """A statistic as three functions. However the rows are split, the result is the same.

    ``step`` takes any batch, an empty one too, and honours its weights. ``merge`` is associative
    and changes neither argument. A fold and its state hold only data, so both can travel to
    another process.
    """

    @property
    def columns(self) -> Sequence[str]: ...

    def step(self, batch: Batch) -> S: ...

    def merge(self, first: S, second: S) -> S: ...

    def finish(self, state: S) -> R_co: ...


def run(fold: Fold[S, R], batches: Iterable[Batch]) -> R:
    """Fold over one or more batches."""
    return fold.finish(reduce(fold.merge, map(fold.step, batches)))


def merged_by_key(
    first: Mapping[K, S], second: Mapping[K, S], merge: Callable[[S, S], S]
) -> dict[K, S]:
    """The states of both, with those that share a key merged."""
    return {**first, **second} | {k: merge(first[k], second[k]) for k in first.keys() & second}


class Mergeable(Protocol):
    def merge(self: S, other: S) -> S: ...


M = TypeVar("M", bound=Mergeable)


class Direct(Generic[S]):
    """Base of a fold whose state is its result."""

    def finish(self, state: S) -> S:
        return state


class Summarising(Direct[M]):
    """Base of such a fold whose state also merges itself."""

    def merge(self, first: M, second: M) -> M:
        return first.merge(second)


@frozen
class InCompleteRows(Summarising[M]):
    """Such a fold in the rows that have all of ``columns``, which include its own."""

    fold: Fold[M, M]
    columns: tuple[str, ...]

    def step(self, batch: Batch) -> M:
        return self.fold.step(batch.complete(*self.columns))


class Piecewise:
    """Base of a fold that gains nothing from whole columns, so that none is made for it.

    Its pieces run in threads. If it ``multiplies_matrices``, BLAS is kept to one thread meanwhile.
    """

    multiplies_matrices = True

    @property
    def fewest_rows(self) -> int:
        """Shorter pieces would not repay the merging of their states."""
        return 0


def is_piecewise(fold: Fold[Any, Any]) -> bool:
    """Within a few groups, such a fold still is."""
    if isinstance(fold, ByGroup) and fold.only is not None and len(fold.only) <= _FEW_GROUPS:
        return is_piecewise(fold.fold)
    return isinstance(fold, Piecewise)


class Summing(Direct[Floats]):
    """Base of a fold whose state is an array of sums."""

    def merge(self, first: Floats, second: Floats) -> Floats:
        return first + second


@frozen
class Fused:
    """Several folds in one pass. The result lists theirs, in order."""

    folds: Sequence[Fold[Any, Any]]

    @property
    def columns(self) -> Sequence[str]:
        return list(dict.fromkeys(name for fold in self.folds for name in fold.columns))

    def step(self, batch: Batch) -> list[Any]:
        return [fold.step(batch) for fold in self.folds]

    def merge(self, first: list[Any], second: list[Any]) -> list[Any]:
        return [fold.merge(a, b) for fold, a, b in zip(self.folds, first, second, strict=True)]

    def finish(self, state: list[Any]) -> list[Any]:
        return [fold.finish(part) for fold, part in zip(self.folds, state, strict=True)]


@frozen
class ByGroup(Generic[S, R]):
    """A fold within each level of a label column. Rows with no level are left out.

    The result maps the code of each level that occurs to its result, in level order. ``only``
    limits the work to the levels with those codes.
    """

    fold: Fold[S, R]
    by: str
    only: tuple[int, ...] | None = None

    @property
    def multiplies_matrices(self) -> bool:
        return getattr(self.fold, "multiplies_matrices", True)

    @property
    def columns(self) -> Sequence[str]:
        return list(dict.fromkeys([*self.fold.columns, self.by]))

    def step(self, batch: Batch) -> dict[int, S]:
        order, runs = sorted_by_code(batch[self.by])
        needed = {name: batch[name] for name in self.fold.columns}
        inner = Batch(needed, batch.weights, batch.row_numbers)
        return {
            code: self.fold.step(inner.take(order[rows]))
            for code, rows in runs.items()
            if self.only is None or code in self.only
        }

    def merge(self, first: dict[int, S], second: dict[int, S]) -> dict[int, S]:
        return merged_by_key(first, second, self.fold.merge)

    def finish(self, state: dict[int, S]) -> dict[int, R]:
        return {code: self.fold.finish(state[code]) for code in sorted(state)}
