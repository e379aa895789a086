"""Scores for predictions of a number that were made elsewhere."""

from collections.abc import Mapping

import numpy as np

from statwright.analysis.learn import score_charts
from statwright.analysis.learn.baselines import Guess, guess_called
from statwright.analysis.learn.class_columns import cannot
from statwright.analysis.learn.score_values import ScoresResult
from statwright.analysis.learn.scorecard import Scorecard
from statwright.core.frozen import frozen
from statwright.numerics import scores
from statwright.numerics.arrays import Floats
from statwright.numerics.fold import Batch, InCompleteRows, Piecewise, Summarising, merged_by_key
from statwright.numerics.moments import Moments, MomentsOf
from statwright.numerics.scores import RatioSums, Uncertainty
from statwright.numerics.thinning import evenly_spread
from statwright.table.table import Table

_LARGEST = 1e70


def require_squarable(largest: float) -> None:
    if largest > _LARGEST:
        raise cannot("the numbers are too large to square. Change their units")


@frozen
class _Errors:
    """The sums of the predictions' errors and of the mean's, and the pairs that a chart shows."""

    own: Mapping[str, RatioSums]
    guessed: Mapping[str, RatioSums]
    dots: Floats

    def merge(self, other: "_Errors") -> "_Errors":
        own = merged_by_key(self.own, other.own, RatioSums.merge)
        guessed = merged_by_key(self.guessed, other.guessed, RatioSums.merge)
        return _Errors(own, guessed, np.hstack([self.dots, other.dots]))


@frozen
class _ErrorsOf(Summarising[_Errors], Piecewise):
    columns: tuple[str, str]
    moments: Moments
    share: float

    def step(self, batch: Batch) -> _Errors:
        batch = batch.complete(*self.columns)
        actual, predicted = (batch[name] for name in self.columns)
        require_squarable(max(-self.moments.min, self.moments.max, abs(predicted).max(initial=0)))
        own = scores.number_terms(actual, predicted, self.moments)
        own["bias"] = predicted - actual, np.ones(len(batch))
        guessed = scores.number_terms(actual, np.full(len(batch), self.moments.mean), self.moments)
        drawn = evenly_spread(batch.row_numbers, self.share)
        return _Errors(
            {name: RatioSums.of(*terms, batch.weights) for name, terms in own.items()},
            {name: RatioSums.of(*terms, batch.weights) for name, terms in guessed.items()},
            np.array([actual[drawn], predicted[drawn]]),
        )


def numbers_result(table: Table, name: str, predicted: str, level: float) -> ScoresResult:
    actual = table.fold(InCompleteRows(MomentsOf(name), (name, predicted)))
    n, step = actual.n, score_charts.dot_step(min(actual.n, table.n_rows))
    errors = table.fold(_ErrorsOf((name, predicted), actual, 1 / step))
    found, guessed = (
        scores.from_number_terms({key: sums.score("loss") for key, sums in each.items()})
        for each in (errors.own, errors.guessed)
    )
    found["bias"] = errors.own["bias"].score("gain")
    guess = {key: score.value for key, score in guessed.items()} | {"bias": 0.0}
    card = Scorecard.of(found, Uncertainty(np.array([float(n)]), level), guess)
    return result_of_numbers(name, n, card, errors.dots, step)


def result_of_numbers(
    name: str, n: int, card: Scorecard, dots: Floats, step: int, guess: Guess = "mean"
) -> ScoresResult:
    """``dots`` has the actual and the predicted values in one row of every ``step``."""
    notes = ["Bias is the mean of predicted less actual. R² is 1 − MSE ÷ the MSE of the mean."]
    if np.isnan(card.records["mean_relative_error"]["estimate"]):
        notes.append(f"The relative error is undefined, since {name} is sometimes 0.")
    rival = "always saying the mean" if guess == "mean" else guess_called(guess, classes=False)
    return ScoresResult(
        method="evaluate",
        title=f"Predictions of {name}",
        conclusion=f"The predictions of {name} have an RMSE of {card.stated('rmse')} for {rival}.",
        values={"n": n, "n_dropped": 0, **card.values},
        tables=card.tables,
        notes=notes,
        body=[card.grid(), *score_charts.agreement_chart(name, dots[0], dots[1], step)],
    )
