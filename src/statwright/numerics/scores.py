"""Scores of predictions, each with the part that every row plays in its sampling error.

Classes are codes, and ``chances`` have a column for each class. ``weights`` count cases.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import exp, nan, sqrt
from typing import Literal

import numpy as np

from statwright.numerics.arrays import Flags, Floats, Ints, count_codes
from statwright.numerics.binomial import wilson
from statwright.numerics.distributions import Normal, StudentT

# The least chance that log loss gives credit for, since one of 0 would make it infinite.
LEAST_CHANCE = 1e-15


@dataclass(frozen=True, eq=False)
class Score:
    """The squares of ``influence`` add up to the variance. ``n`` cases are behind the value.

    ``kind`` is its range: 0 to 1, above 0, below 1, or any.
    """

    value: float
    influence: Floats
    n: float
    kind: Literal["share", "loss", "skill", "gain"]


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """How the rows were sampled. Those of one of the ``units``, numbered from 0, go together.

    ``inflation`` multiplies each variance.
    """

    weights: Floats
    level: float = 0.95
    units: Ints | None = None
    inflation: float = 1.0

    def std_error(self, score: Score) -> float:
        if self.units is None:
            return sqrt(self.inflation * float(np.sum(self.weights * score.influence**2)))
        sums = np.bincount(self.units, self.weights * score.influence)
        return sqrt(self.inflation * float(np.sum(sums**2)) * len(sums) / max(len(sums) - 1, 1))

    def interval(self, score: Score) -> tuple[float, float]:
        """Wilson's for a share, at its effective sample size; on a log scale for a loss."""
        value, error, tail = score.value, self.std_error(score), (1 - self.level) / 2
        n = float(self.weights.sum() if self.units is None else self.units.max() + 1)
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
    above: Floats | Flags,
    below: Floats | Flags,
    weights: Floats,
    kind: Literal["share", "loss", "gain"] = "share",
) -> Score:
    """One sum over another, with the delta method's influence."""
    total = float(np.sum(weights * below))
    if not total > 0:
        return Score(nan, np.zeros(len(weights)), 0, kind)
    value = float(np.sum(weights * above)) / total
    return Score(value, (above - value * below) / total, total, kind)


def mean_loss(losses: Floats, weights: Floats) -> Score:
    return ratio(losses, np.ones(len(losses)), weights, "loss")


def skill(losses: Floats, baseline: Floats, weights: Floats) -> Score:
    """The share of the baseline's loss that is removed."""
    left = ratio(losses, baseline, weights, "loss")
    return Score(1 - left.value, -left.influence, left.n, "skill")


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


def tallied(events: Flags, scores: Floats, weights: Floats) -> tuple[Floats, Ints, Floats, Floats]:
    """The distinct scores, each row's place among them, and the events and others at each."""
    values, places = np.unique(scores, return_inverse=True)
    hits, others = (count_codes(places, len(values), weights * side) for side in (events, ~events))
    return values, places, hits, others


def auc(events: Flags, scores: Floats, weights: Floats) -> Score:
    """The chance that an event outscores another case, ties counting half.

    The influence gives the variance of DeLong, DeLong and Clarke-Pearson (1988).
    """
    _, places, hits, others = tallied(events, scores, weights)
    m, n = float(hits.sum()), float(others.sum())
    if not (m and n):
        return Score(nan, np.zeros(len(scores)), 0, "share")
    beaten = (np.cumsum(others) - others / 2) / n
    beating = 1 - (np.cumsum(hits) - hits / 2) / m
    value = float(np.sum(hits * beaten)) / m
    of_event = (beaten - value) / sqrt(m * max(m - 1, 1))
    of_other = (beating - value) / sqrt(n * max(n - 1, 1))
    return Score(value, np.where(events, of_event[places], of_other[places]), min(m, n), "share")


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
    each = [event_scores(actual == code, called == code, weights) for code in range(size)]
    found = {
        "accuracy": ratio(actual == called, np.ones(len(actual)), weights),
        "balanced_accuracy": average([scores["sensitivity"] for scores in each]),
    }
    return found | (each[1] if size == 2 else {"f1": average([scores["f1"] for scores in each])})


def chance_scores(actual: Ints, chances: Floats, weights: Floats) -> dict[str, Score]:
    """With over two classes, AUC is that of each against the rest, weighted by its size."""
    size = chances.shape[1]
    codes = range(size) if size > 2 else [1]
    areas = [auc(actual == code, chances[:, code], weights) for code in codes]
    given = np.maximum(chances[np.arange(len(actual)), actual], LEAST_CHANCE)
    return {
        "auc": average(areas, count_codes(actual, size, weights)[codes]),
        "log_loss": mean_loss(-np.log(given), weights),
        "brier": mean_loss(squared_errors(actual, chances), weights),
    }


def squared_errors(actual: Ints | Floats, predicted: Floats) -> Floats:
    """Each row's squared error: of a number, which has one column, or as Brier's score has it."""
    size = predicted.shape[1]
    if size == 1:
        return (actual - predicted[:, 0]) ** 2
    errors = np.sum((predicted - (actual[:, None] == np.arange(size))) ** 2, axis=1)
    return errors / 2 if size == 2 else errors


def number_scores(actual: Floats, predicted: Floats, weights: Floats) -> dict[str, Score]:
    """The relative error is undefined if any actual value is 0."""
    errors = abs(actual - predicted)
    mse = mean_loss(errors**2, weights)
    root = sqrt(mse.value)
    shifted = actual - actual[0]
    spread = (shifted - np.average(shifted, weights=weights)) ** 2
    relative = errors / abs(actual) if actual.all() else np.full(len(actual), nan)
    return {
        "rmse": replace(mse, value=root, influence=mse.influence / (2 * root or 1)),
        "mae": mean_loss(errors, weights),
        "r_squared": skill(errors**2, spread, weights),
        "mse": mse,
        "mean_relative_error": mean_loss(relative, weights),
    }
