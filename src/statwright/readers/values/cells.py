"""A column as the reading rules see it, whether it is in memory or in parts."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any, Self, TypeVar

import polars as pl

from statwright.core.lazy import lazy
from statwright.engine.interface import Distinct
from statwright.readers.values import counting

T = TypeVar("T")
SAMPLE = 60
EXAMPLES = 5
MOST_LEVELS = 100_000
"""Labels are held in one process, wherever the rows are. There is always room for this many."""


class Cells(ABC):
    """A series that is changed by functions of each part, and asked for facts about the whole.

    Nothing is worked out until a fact is asked for. In parts, that takes a pass, which also finds
    the length, ends, sum and first cells of all Cells made so far. So a rule saves passes by
    making its Cells before it asks about any of them.

    Cells of positions, as ``where`` makes them, count from 0 in each part.
    """

    @staticmethod
    def of(series: pl.Series) -> "Whole":
        # Polars would take a name such as ^a$ for a pattern.
        return Whole(series.alias, "")

    @abstractmethod
    def map(self, function: Callable[..., Any], *others: "Cells") -> Self:
        """A function of each part and the same part of the others.

        It runs later and perhaps elsewhere, also on empty parts, and must not change them.
        """

    @abstractmethod
    def fold(self, step: Callable[[pl.Series], T], merge: Callable[[T, T], T]) -> T:
        """Merge a small result from each part, in order."""

    @property
    @abstractmethod
    def dtype(self) -> pl.DataType: ...

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def null_count(self) -> int: ...

    @abstractmethod
    def sum(self) -> int:
        """How many of these flags are set."""

    @abstractmethod
    def ends(self) -> tuple[Any, Any]:
        """The least and the greatest number."""

    @abstractmethod
    def first(self) -> Any: ...

    @abstractmethod
    def rows(self) -> tuple[int, ...]:
        """The first few of these positions, as the table's row numbers from 1."""

    @abstractmethod
    def picks(self) -> list[Any]:
        """The cells at ``places(len(self))``."""

    @abstractmethod
    def distinct(self) -> "Cells":
        """The different values, in no set order."""

    @abstractmethod
    def counts_among(self, test: Callable[[Any], Any], what: str) -> Counter[Any]:
        """Values in order of appearance, with their counts. Those that fail may be left out."""

    @abstractmethod
    def commonest(self, most: int) -> Distinct:
        """Ties go in sorted order."""

    @abstractmethod
    def gathered(self, what: str) -> pl.Series:
        """The series itself. If there is no room, the refusal says that it needs ``what``."""

    def kept(self) -> Self:
        """The same cells, which are costly enough to be stored once they are worked out."""
        return self

    def __reduce__(self) -> Any:
        raise TypeError("A function that runs on each part cannot refer to a whole column.")

    def map_to_two(self, function: Callable[[pl.Series], tuple[Any, Any]]) -> tuple[Self, Self]:
        both = self.map(function)
        return both.map(itemgetter(0)).kept(), both.map(itemgetter(1)).kept()

    @property
    def n_present(self) -> int:
        return len(self) - self.null_count()

    def any(self) -> bool:
        return self.sum() > 0

    def all(self) -> bool:
        return self.sum() == self.n_present

    def head(self, n: int) -> list[Any]:
        return self.fold(lambda part: part.head(n).to_list(), lambda a, b: (a + b)[:n])

    def counts(self, most: int) -> Counter[Any] | None:
        """Each value's count, unless there are more than ``most`` values."""
        found = self.fold(
            partial(counting.counted_if_few, most), partial(counting.merged_if_few, most)
        )
        return None if found is None else counting.as_counter(found)

    def all_counts(self, what: str) -> Counter[Any]:
        return self.counts_among(lambda _: True, what)

    def cast(self, dtype: Any, *, strict: bool = True) -> Self:
        return self if self.dtype == dtype else self.map(lambda s: s.cast(dtype, strict=strict))

    def present(self) -> Self:
        return self.map(pl.Series.drop_nulls)

    def contains(self, pattern: str, *, literal: bool = False) -> Self:
        return self.map(lambda part: part.str.contains(pattern, literal=literal))

    def is_in(self, values: Collection[Any]) -> Self:
        listed = list(values)
        return self.map(lambda part: part.is_in(listed))

    def is_whole(self) -> Self:
        return self.map(lambda part: part == part.floor())

    def passes(self, test: Callable[[Any], Any]) -> Self:
        """Flags from a test in Python, which sees each of a part's values once."""
        return self.map(partial(_passes, test)).kept()

    def where(self) -> Self:
        """The positions of the flags that are set."""
        return self.map(pl.Series.arg_true)

    def filter(self, flags: "Cells") -> Self:
        return self.map(pl.Series.filter, flags)

    def without(self, flags: "Cells") -> Self:
        return self.map(lambda part, unwanted: part.filter(~unwanted), flags)

    def gather(self, at: "Cells") -> Self:
        return self.map(pl.Series.gather, at)

    def leading(self, at: "Cells") -> Self:
        """Cells that begin with the one at the first of these positions."""
        return self.map(lambda part, places: part.gather(places.head(1)), at)

    def scatter(self, at: "Cells", values: "Cells") -> Self:
        return self.map(_scattered, at, values)

    def blanked(self, at: "Cells") -> Self:
        return self.map(blanked, at)


class Whole(Cells):
    """A column in memory, which is a single part."""

    def __init__(self, function: Callable[..., Any], *inputs: Any) -> None:
        self._recipe: tuple[Any, ...] = (function, *inputs)

    @lazy
    def series(self) -> Any:
        (function, *inputs), self._recipe = self._recipe, ()
        return function(*(one.series if isinstance(one, Whole) else one for one in inputs))

    def map(self, function: Callable[..., Any], *others: Cells) -> Any:
        return Whole(function, self, *others)

    def fold(self, step: Callable[[pl.Series], T], merge: Callable[[T, T], T]) -> T:
        return step(self.series)

    @property
    def dtype(self) -> pl.DataType:
        return self.series.dtype

    def __len__(self) -> int:
        return len(self.series)

    def null_count(self) -> int:
        return int(self.series.null_count())

    def sum(self) -> int:
        return int(self.series.sum())

    @lazy
    def _ends(self) -> tuple[Any, Any]:
        return self.series.min(), self.series.max()

    def ends(self) -> tuple[Any, Any]:
        return self._ends

    def first(self) -> Any:
        return self.series[0]

    def rows(self) -> tuple[int, ...]:
        return tuple(position + 1 for position in self.series.head(EXAMPLES).to_list())

    def picks(self) -> list[Any]:
        return list(
            (self.series[places(len(self))] if len(self) > SAMPLE else self.series).to_list()
        )

    def distinct(self) -> "Whole":
        return self.map(lambda series: series.drop_nulls().unique())

    def counts_among(self, test: Callable[[Any], Any], what: str) -> Counter[Any]:
        return counting.as_counter(counting.counted(self.series))

    def commonest(self, most: int) -> Distinct:
        return counting.summary_of(counting.counted(self.series), most)

    def gathered(self, what: str) -> pl.Series:
        return self.series


@lru_cache(maxsize=8)
def places(height: int) -> pl.Series:
    """Steps of the golden ratio do not fall in with a column that repeats itself."""
    steps = [int(i * 0.6180339887 % 1 * height) for i in range(SAMPLE)]
    return pl.Series(steps if height > SAMPLE else range(height), dtype=pl.Int64)


def blanked(values: pl.Series, at: pl.Series) -> pl.Series:
    """A copy with the values at these positions missing."""
    return values.clone().scatter(at, None) if len(at) else values


def _scattered(values: pl.Series, at: pl.Series, new: pl.Series) -> pl.Series:
    return values.clone().scatter(at, new) if len(at) else values


def _passes(test: Callable[[Any], Any], part: pl.Series) -> pl.Series:
    passed = list(filter(test, part.drop_nulls().unique().to_list())) if len(part) else []
    return part.is_in(passed) if passed else pl.repeat(False, len(part), eager=True).alias("")
