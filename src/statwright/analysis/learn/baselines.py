"""The guesses that predictions must beat."""

from collections.abc import Mapping
from math import nan
from typing import Any, Literal

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.numerics import scores
from statwright.numerics.arrays import Floats, Ints, sums_by_code
from statwright.numerics.scores import Score, Uncertainty, squared_errors

Guess = Literal["last_value", "series_mean", "mean"]
_OF_NUMBERS: dict[Guess, str] = {
    "last_value": "the last known value",
    "series_mean": "each series' own mean",
    "mean": "guessing the mean",
}
_OF_CLASSES: dict[Guess, str] = {
    "last_value": "the last known class",
    "series_mean": "each series' commonest class",
    "mean": "the commonest class",
}


def guess_called(guess: Guess, *, classes: bool) -> str:
    return (_OF_CLASSES if classes else _OF_NUMBERS)[guess]


def or_else(guesses: Floats, instead: Floats) -> Floats:
    return np.where(np.isnan(guesses), instead, guesses)


def means_by_series(y: Any, size: int, weights: Floats, series: Ints, wanted: Ints) -> Floats:
    """For each of the ``wanted`` series, its mean or its shares of ``size`` classes, or NaN."""
    outcomes = y == np.arange(size)[:, None] if size > 1 else [y]
    count = max(series.max(), wanted.max()) + 1
    total, *sums = sums_by_code(series, count, [weights, *(weights * own for own in outcomes)])
    return (np.array(sums) / np.where(total > 0, total, nan)).T[wanted]


@frozen(eq=False)
class Contest:
    """Predictions of ``y`` against some ``guesses``, of which the ``hardest`` is the baseline.

    A guess that is NaN in some rows is judged in the others.
    """

    y: Any
    predicted: Floats
    guesses: Mapping[Guess, Floats]
    chance: Uncertainty

    def made(self, guess: Guess) -> tuple[Floats, Floats]:
        """A guess's values, and the weights of the rows for which it has one."""
        values = self.guesses[guess]
        return np.nan_to_num(values), self.chance.weights * ~np.isnan(values[:, 0])

    def error_of(self, guess: Guess) -> float:
        values, weights = self.made(guess)
        return float(np.average(squared_errors(self.y, values), weights=weights))

    @lazy
    def hardest(self) -> Guess:
        return min(self.guesses, key=self.error_of)

    def skill(self, guess: Guess) -> Score:
        values, weights = self.made(guess)
        own, other = (squared_errors(self.y, p) * (weights > 0) for p in (self.predicted, values))
        return scores.skill(own, other, self.chance.weights)

    def beats(self, guess: Guess) -> bool:
        return bool(self.chance.interval(self.skill(guess))[0] > 0)

    def is_beaten_by(self, guess: Guess) -> bool:
        return bool(self.chance.interval(self.skill(guess))[1] < 0)
