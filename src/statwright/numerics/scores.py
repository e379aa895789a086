"""Scores of predictions, each with the part that every row plays in its sampling error.

Classes are codes, and ``chances`` have a column for each class. ``weights`` count cases.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import exp, nan, sqrt
from typing import Literal

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Flags, Floats, Ints, count_codes, weighted_sum
from statwright.numerics.binomial import wilson
from statwright.numerics.distributions import Normal, StudentT
from statwright.numerics.least_squares import stacked, triangle
from statwright.numerics.moments import Moments
from statwright.numerics.sweeps import Sweep

# The least chance that log loss gives credit for, since one of 0 would make it infinite.
LEAST_CHANCE = 1e-15
RANKING = ("auc", "average_precision")
Kind = Literal["share", "loss", "skill", "gain"]


@frozen(eq=False)
class Score:
    """The squares of ``influence`` add up to the variance. ``n`` cases are behind the value.

    ``kind`` is its range: 0 to 1, above 0, below 1, or any. A ``condensed`` influence has those
    squares in a few numbers, and not one for each row.
    """

    value: float
    influence: Floats
    n: float
    kind: Kind
    condensed: bool = False


@frozen(eq=False)
class Uncertainty:
    """How the rows were sampled. Those of one of the ``units``, numbered from 0, go together.

    ``inflation`` multiplies each variance. Where rows also go together in ``crossing`` units, the
    larger of the two errors counts.
    """

    weights: Floats
    level: float = 0.95
    units: Ints | None = None
    inflation: float = 1.0
    crossing: Ints | None = None

    @property
    def _groupings(self) -> list[Ints]:
        return [units for units in (self.units, self.crossing) if units is not None]

    def std_error(self, score: Score) -> float:
        if self.units is None:
            weights = None if score.condensed else self.weights
            return sqrt(self.inflation * weighted_sum(score.influence**2, weights))
        totals = (np.bincount(units, self.weights * score.influence) for units in self._groupings)
        variances = (float(np.sum(sums**2)) * len(sums) / max(len(sums) - 1, 1) for sums in totals)
        return sqrt(self.inflation * max(variances))

    def interval(self, score: Score) -> tuple[float, float]:
        """Wilson's for a share, at its effective sample size; on a log scale for a loss."""
        value, error, tail = score.value, self.std_error(score), (1 - self.level) / 2
        n = float(min((units.max() + 1 for units in self._groupings), default=self.weights.sum()))
        if not np.isfinite(value) or (n < 2 and score.kind != "share"):
            return nan, nan
        if score.kind == "share":
            settled = error < 1e-12 or not 0 < value < 1
            size = min(score.n, n) / self.inflation if settled else value * (1 - value) / error**2
            if self.units is not None and n > 1:
                size *= (Normal().upper_quantile(tail) / StudentT(n - 1).upper_quantile(tail)) ** 2
            return wilson(value, size, (tail, tail))
        reach = StudentT(n - 1).upper_quantile(tail) * error
        if score.kind == "gain":
            return value - reach, value + reach
        loss = value if score.kind == "loss" else 1 - value
        factor = exp(min(reach / loss, 700)) if loss > 0 else 1.0
        low, high = loss / factor, loss * factor
        return (low, high) if score.kind == "loss" else (1 - high, 1 - low)


def ratio(
    above: Floats | Flags, below: Floats | Flags, weights: Floats, kind: Kind = "share"
) -> Score:
    """One sum over another, with the delta method's influence."""
    return _ratio(
        float(np.sum(weights * above)), float(np.sum(weights * below)), above, below, kind
    )


def _ratio(
    top: float, total: float, above: Floats | Flags, below: Floats | Flags, kind: Kind
) -> Score:
    if not total > 0:
        return Score(nan, np.zeros(len(above)), 0, kind)
    return Score(top / total, (above - top / total * below) / total, total, kind)


@frozen(eq=False)
class RatioSums:
    """A ratio over rows in parts: its two ``totals``, and two rows with their cross-products."""

    totals: Floats
    factor: Floats

    @classmethod
    def of(cls, above: Floats, below: Floats, weights: Floats | None) -> "RatioSums":
        totals = np.array([weighted_sum(below, weights), weighted_sum(above, weights)])
        if not np.isfinite(totals).all():
            return cls(totals, np.zeros((2, 2)))
        both = np.array([below, above])
        return cls(totals, triangle(both if weights is None else both * np.sqrt(weights)))

    def merge(self, other: "RatioSums") -> "RatioSums":
        return RatioSums(self.totals + other.totals, stacked(self.factor, other.factor))

    def score(self, kind: Kind) -> Score:
        (total, top), (below, above) = self.totals.tolist(), self.factor.T
        return replace(_ratio(top, total, above, below, kind), condensed=True)


def mean_loss(losses: Floats, weights: Floats) -> Score:
    return ratio(losses, np.ones(len(losses)), weights, "loss")


def skill(losses: Floats, baseline: Floats, weights: Floats) -> Score:
    """The share of the baseline's loss that is removed."""
    return _removed(ratio(losses, baseline, weights, "loss"))


def _removed(left: Score) -> Score:
    return replace(left, value=1 - left.value, influence=-left.influence, kind="skill")


def average(scores: Sequence[Score], shares: Floats | None = None) -> Score:
    """The weighted mean of those that are defined."""
    defined = np.flatnonzero([np.isfinite(score.value) for score in scores])
    if not len(defined):
        return scores[0]
    parts = np.ones(len(defined)) if shares is None else shares[defined]
    kept = [scores[at] for at in defined.tolist()]
    value = float(np.average([score.value for score in kept], weights=parts))
    influence = np.average([score.influence for score in kept], axis=0, weights=parts)
    return Score(value, influence, sum(score.n for score in kept), "share")


def _of_sweep(events: Flags, scores: Floats, weights: Floats) -> tuple[Score, Score]:
    """The chance that an event outscores another case, ties counting half; and the mean precision
    at which the events are reached."""
    sweep, places = Sweep.of_rows(events, scores, weights)
    if not all(sweep.total):
        return (Score(nan, np.zeros(len(scores)), 0, "share"),) * 2
    area, precision = sweep.area(), sweep.average_precision()
    of_area, of_precision = (
        np.where(events, both[0, places], both[1, places])
        for both in (sweep.influences(area), sweep.influences_on_precision(precision))
    )
    return (
        Score(area, of_area, min(sweep.total), "share"),
        Score(precision, of_precision, sweep.total[0], "share"),
    )


def event_scores(events: Flags, called: Flags, weights: Floats) -> dict[str, Score]:
    """How well one class is picked out from the rest."""
    hit = events & called
    return {
        "sensitivity": ratio(hit, events, weights),
        "specificity": ratio(~events & ~called, ~events, weights),
        "precision": ratio(hit, called, weights),
        "negative_predictive_value": ratio(~events & ~called, ~called, weights),
        "f1": ratio(hit, events / 2 + called / 2, weights),
        "false_positive_rate": ratio(~events & called, ~events, weights),
        "false_negative_rate": ratio(events & ~called, events, weights),
    }


def label_scores(actual: Ints, called: Ints, size: int, weights: Floats) -> dict[str, Score]:
    """Of two classes, the second is the event. With more, F1 is the mean over the classes."""
    every = (event_scores(actual == code, called == code, weights) for code in range(size))
    each = [own if size == 2 else {n: own[n] for n in ("sensitivity", "f1")} for own in every]
    found = {
        "accuracy": ratio(actual == called, np.ones(len(actual)), weights),
        "balanced_accuracy": average([scores["sensitivity"] for scores in each]),
    }
    return found | (each[1] if size == 2 else {"f1": average([scores["f1"] for scores in each])})


def ranking_scores(actual: Ints, scores: Floats, weights: Floats) -> dict[str, Score]:
    """With over two classes, each is set against the rest and weighted by its size."""
    size = scores.shape[1]
    codes = range(size) if size > 2 else [1]
    each = zip(
        *(_of_sweep(actual == code, scores[:, code], weights) for code in codes), strict=True
    )
    sizes = count_codes(actual, size, weights)[codes]
    return {name: average(own, sizes) for name, own in zip(RANKING, each, strict=True)}


def chance_scores(actual: Ints, chances: Floats, weights: Floats) -> dict[str, Score]:
    losses = {name: mean_loss(own, weights) for name, own in chance_losses(actual, chances).items()}
    return ranking_scores(actual, chances, weights) | losses


def chance_losses(actual: Ints, chances: Floats) -> dict[str, Floats]:
    given = np.maximum(chances[np.arange(len(actual)), actual], LEAST_CHANCE)
    return {"log_loss": -np.log(given), "brier": squared_errors(actual, chances)}


def squared_errors(actual: Ints | Floats, predicted: Floats) -> Floats:
    """Each row's squared error: of a number, which has one column, or as Brier's score has it."""
    size = predicted.shape[1]
    if size == 1:
        return (actual - predicted[:, 0]) ** 2
    errors = np.sum((predicted - (actual[:, None] == np.arange(size))) ** 2, axis=1)
    return errors / 2 if size == 2 else errors


def number_terms(
    actual: Floats, predicted: Floats, moments: Moments
) -> dict[str, tuple[Floats, Floats]]:
    """What each row adds above and below the line of some ratios. The ``moments`` are all rows'.

    The relative error is undefined if any actual value is 0.
    """
    errors, ones = abs(actual - predicted), np.ones(len(actual))
    return {
        "mae": (errors, ones),
        "unexplained": (errors**2, (actual - moments.origin - moments.offset) ** 2),
        "mse": (errors**2, ones),
        "mean_relative_error": (errors / np.where(actual == 0, nan, abs(actual)), ones),
    }


def from_number_terms(ratios: Mapping[str, Score]) -> dict[str, Score]:
    mse = ratios["mse"]
    root = sqrt(mse.value)
    return {
        "rmse": replace(mse, value=root, influence=mse.influence / (2 * root or 1)),
        "mae": ratios["mae"],
        "r_squared": _removed(ratios["unexplained"]),
        "mse": mse,
        "mean_relative_error": ratios["mean_relative_error"],
    }


def number_scores(actual: Floats, predicted: Floats, weights: Floats) -> dict[str, Score]:
    terms = number_terms(actual, predicted, Moments.of(actual, weights))
    return from_number_terms({name: ratio(*own, weights, "loss") for name, own in terms.items()})
