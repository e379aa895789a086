"""Refusing numbers that an option cannot take."""

from collections.abc import Sequence
from math import isfinite
from numbers import Real

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.numerics.arrays import Floats

Numbers = float | Sequence[float]
LARGEST = 1e100


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _refuse(value: object, option: str, wanted: str, hint: str = "") -> StatwrightError:
    shown = words.as_written(float(value)) if isinstance(value, Real) else repr(value)
    return StatwrightError(f"{option} must be {wanted}, but it is {shown}.{hint}")


def number(value: object, option: str, low: float = -LARGEST, high: float = LARGEST) -> float:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise _refuse(value, option, f"a number from {words.number(low)} to {words.number(high)}")
    return float(value)


def positive(value: object, option: str, low: float = 1 / LARGEST, high: float = LARGEST) -> float:
    if isinstance(value, Real) and float(value) <= 0:
        raise _refuse(value, option, "above 0")
    return number(value, option, low, high)


def whole(value: object, option: str, low: int, high: float) -> int:
    if not isinstance(value, Real) or not low <= float(value) <= high or float(value) % 1:
        raise _refuse(value, option, f"a whole number from {low:,} to {high:,.0f}")
    return int(float(value))


def probability(value: object, option: str, *, ends: bool = True) -> float:
    """``ends`` allows exactly 0 and 1."""
    given = float(value) if isinstance(value, Real) else -1
    if not (0 <= given <= 1 if ends else 0 < given < 1):
        hint = f" For {given:g}%, give {given / 100:g}." if 1 < given < 100 else ""
        raise _refuse(value, option, "from 0 to 1" if ends else "above 0 and below 1", hint)
    return given


def numbers(values: object, option: str) -> Floats:
    """One number or a list of them, as an array."""
    items = np.atleast_1d(np.asarray(values, dtype=object))
    if not len(items):
        raise StatwrightError(f"{option} needs at least one number.")
    return np.array([number(item, f"Each of {option}") for item in items])


def rows(values: Sequence[Sequence[float]] | Sequence[float], option: str) -> Floats:
    """Equally long lists of numbers, or one list, as a matrix."""
    nested = len(values) and np.ndim(values[0])
    found = [numbers(row, option) for row in (values if nested else [values])]
    for row in found:
        same_length(found[0], row, f"The rows of {option}")
    return np.array(found)


def same_length(first: Sequence[object] | Floats, second: Floats, options: str) -> None:
    if len(first) != len(second):
        raise StatwrightError(
            f"{options} must be equally long, but they have {len(first):,} and {len(second):,} "
            "entries."
        )


def shares(values: object, option: str) -> tuple[Floats, list[str]]:
    """Chances that add up to 1, with a note if they had to be scaled.

    Whole numbers are weights, and decimals may be off by as much as rounding explains.
    """
    given = numbers(values, option)
    total = float(given.sum())
    if given.min() < 0 or not total:
        raise StatwrightError(f"{option} cannot be negative, and cannot all be 0.")
    if abs(total - 1) < 1e-9:
        return given / total, []
    decimals = next(d for d in range(17) if d == 16 or np.array_equal(given, given.round(d)))
    if decimals and abs(total - 1) > min(len(given) / 2 * 10.0 ** -max(decimals, 2), 0.0201):
        raise StatwrightError(
            f"{option} must add up to 1, but the total is {total:.12g}. Whole numbers, such as "
            "1,3, are taken as weights."
        )
    return given / total, [f"{option} adds up to {total:.12g}, and was scaled to add up to 1."]


def at_most_one(**options: object) -> None:
    given = [flag(name) for name, value in options.items() if value is not None]
    if len(given) > 1:
        raise StatwrightError(f"Give only one of {words.listing(given)}.")


def generator(seed: int) -> np.random.Generator:
    whole(seed, "--seed", 0, 2**53)
    return np.random.default_rng(int(seed))


def all_finite(values: Floats, what: str) -> Floats:
    if not (isfinite(size := float(abs(values).max())) and size < 1e150):
        raise StatwrightError(f"{what} too large to compute with. Choose less extreme parameters.")
    return values
