"""A user's errors as values, so that a pass over any parts reports the first row at fault."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl

from statwright.core.errors import StatwrightError
from statwright.engine.parts import PASS, Loaded, PartOutput, Parts, Pass

T = TypeVar("T")
S = TypeVar("S")


class Refusal(StatwrightError):
    """An error that counts the rows at fault. ``say`` words it for a count."""

    key: Hashable
    say: Callable[[int], str]
    counts: Counter[Hashable]

    @classmethod
    def of(cls, key: Hashable, say: Callable[[int], str], counts: Counter[Hashable]) -> Self:
        error = cls(say(counts[key]))
        error.key, error.say, error.counts = key, say, counts
        return error


def first_error(first: StatwrightError, later: StatwrightError) -> StatwrightError:
    """The first, which also counts the later one's rows if they have the same fault."""
    if isinstance(first, Refusal) and isinstance(later, Refusal):
        return Refusal.of(first.key, first.say, first.counts + later.counts)
    return first


def attempt(function: Callable[..., T], *arguments: Any) -> T | StatwrightError:
    """The result, or else the user's error as a value, which can be weighed against others'."""
    try:
        # The function looks for results that are not finite, and names the cell.
        with np.errstate(all="ignore"):
            return function(*arguments)
    except StatwrightError as error:
        return error
    except pl.exceptions.PolarsError as error:
        return StatwrightError(str(error).partition("\n")[0])


def attempted(parts: Parts[T]) -> Parts[T | StatwrightError]:
    make: Callable[[int, Loaded], T | StatwrightError] = partial(attempt, parts.make)
    return Parts(parts.backend, parts.count, parts.fields, make)


def _merged(merge: Callable[[T, T], T], first: Any, later: Any) -> T | StatwrightError:
    if isinstance(first, StatwrightError):
        return first_error(first, later) if isinstance(later, StatwrightError) else first
    return later if isinstance(later, StatwrightError) else attempt(merge, first, later)


def reduced(parts: Parts[T], merge: Callable[[T, T], T]) -> T:
    """One pass. A refusal names the first row at fault, and counts those of all the parts."""
    found: Any = attempted(parts).reduce(partial(_merged, merge))
    return _raised(found)


def kept_singly(
    parts: Parts[T], survey: Callable[[T], S], merge: Callable[[S, S], S]
) -> tuple[Parts[T], S]:
    """Store the values and survey them, in one pass."""

    def output(value: T | StatwrightError) -> PartOutput:
        if isinstance(value, StatwrightError):
            return PartOutput([None], state=value)
        return PartOutput([value], state=survey(value))

    found = Pass(attempted(parts).map(output), PASS, 1, merge=partial(_merged, merge)).run()
    return found.kept[0], _raised(found.state)


def kept(
    parts: Parts[Iterable[T]], survey: Callable[[T], S], merge: Callable[[S, S], S]
) -> tuple[Parts[T], S]:
    """Store what each part yields, which is at least one value, and survey that meanwhile."""

    def surveyed(values: Iterable[T] | StatwrightError) -> Iterator[tuple[Any, Any]]:
        if isinstance(values, StatwrightError):
            yield None, values
        else:
            yield from ((value, survey(value)) for value in values)

    values, surveys = attempted(parts).map(surveyed).flattened(2)
    return values, reduced(surveys.map(_raised), merge)


def _raised(value: T | StatwrightError) -> T:
    if isinstance(value, StatwrightError):
        raise value
    return value
