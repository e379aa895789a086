"""The ranges that these verbs declare, and the checks that no single declaration can make."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.options import Range
from statwright.core.spelling import option, option_list
from statwright.numerics.arrays import Floats

N = TypeVar("N", bound=float)
Numbers = float | Sequence[float] | Floats
Matrix = Sequence[Sequence[float]]


@dataclass(frozen=True)
class WordedRange(Range):
    """A range whose ends alone would puzzle. In ``wording``, {} stands for them."""

    wording: str = "{}"

    def wanted(self) -> str:
        return self.wording.format(super().wanted())


# Past these ends, squares overflow or the special functions lose their digits.
LARGEST, MOST = 1e100, 1e12
ANY = Range(-LARGEST, LARGEST)
POSITIVE = WordedRange(1 / LARGEST, LARGEST, wording="above 0 ({})")
SHAPE = WordedRange(1e-3, MOST, wording="above 0 ({})")
CHANCE, SHARE = Range(0, 1), Range(above=0, below=1)
WEIGHT = WordedRange(0, LARGEST, wording="{}, so not negative")
COUNT, TRIALS = Range(0, MOST), Range(1, MOST)
EXPONENT = WordedRange(1.001, MOST, wording="above 1 ({}), being Pareto's shape plus 1")


def within(allowed: Range, value: N, subject: str) -> N:
    """For a figure that follows from the options or the data, or whose range does."""
    if not allowed.holds(value):
        found = words.as_written(value)
        hint = f" For {found}%, give {value / 100:g}." * (allowed is CHANCE and bool(value <= 100))
        raise StatwrightError(f"{subject} must be {allowed.wanted()}, but it is {found}.{hint}")
    return value


def require_modest(values: Floats, column: str) -> None:
    within(Range(0, LARGEST), float(abs(values).max()), f"The size of each value in {column}")


def as_array(values: Numbers | Matrix, name: str) -> Floats:
    if not np.size(values):
        raise StatwrightError(f"{option(name)} needs at least one number.")
    return np.array(values, np.float64, ndmin=1)


def as_matrix(values: Matrix | Sequence[float], name: str) -> Floats:
    """Equally long lists of numbers, or one list."""
    for first, second in pairwise(row for row in values if isinstance(row, Sequence)):
        same_length(first, second, f"The rows of {option(name)}")
    return np.atleast_2d(as_array(values, name))


def same_length(first: Sized, second: Sized, options: str) -> None:
    if len(first) != len(second):
        raise StatwrightError(
            f"{options} must be equally long, but they have {len(first):,} and {len(second):,} "
            "entries."
        )


def shares(values: Numbers, name: str) -> tuple[Floats, list[str]]:
    """Chances that add up to 1, with a note if they had to be scaled.

    Whole numbers are weights, and decimals may be off by as much as rounding explains.
    """
    given, spelled = as_array(values, name), option(name)
    if not (total := float(given.sum())):
        raise StatwrightError(f"{spelled} cannot all be 0.")
    if abs(total - 1) < 1e-9:
        return given / total, []
    decimals = next(d for d in range(17) if d == 16 or np.array_equal(given, given.round(d)))
    if decimals and abs(total - 1) > min(len(given) / 2 * 10.0 ** -max(decimals, 2), 0.0201):
        raise StatwrightError(
            f"{spelled} must add up to 1, but the total is {total:.12g}. Whole numbers, such as "
            "1,3, are taken as weights."
        )
    return given / total, [f"{spelled} adds up to {total:.12g}, and was scaled to add up to 1."]


def at_most_one(**options: object) -> None:
    if len(given := [name for name, value in options.items() if value is not None]) > 1:
        raise StatwrightError(f"Give only one of {option_list(*given)}.")


def all_finite(values: Floats, what: str) -> Floats:
    if not abs(values).max() < 1e150:
        raise StatwrightError(f"{what} too large to compute with. Choose less extreme parameters.")
    return values
