"""Scores for predictions in rows that belong together, form a series or have weights."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import nan
from typing import Any, Self

import numpy as np

from statwright.analysis.learn.baselines import Contest, Guess
from statwright.analysis.learn.class_columns import ClassReader, implied_classes
from statwright.analysis.learn.evaluation import Judged, classes_result, guessing
from statwright.analysis.learn.number_evaluation import require_squarable, result_of_numbers
from statwright.analysis.learn.placement import Placement, last_known, needed_by
from statwright.analysis.learn.score_charts import dot_step
from statwright.analysis.learn.score_values import ScoresResult
from statwright.analysis.learn.scorecard import Calls, Scorecard
from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.methods.structure.text import counted_units
from statwright.numerics import scores
from statwright.numerics.arrays import Floats, count_codes
from statwright.numerics.scores import Score, Uncertainty
from statwright.numerics.sweeps import Sweep, ranked_classes
from statwright.table.drawing import drawn
from statwright.table.table import Table

_BYTES_A_CELL = 64


@frozen(eq=False)
class PlacedCases:
    """Every usable case of a ``table`` in memory, since its error is summed with its unit's."""

    table: Table
    cases: Table
    chance: Uncertainty

    @classmethod
    def of(cls, table: Table, names: Sequence[str], level: float) -> Self:
        roles = table.structure
        kept = {n: c for n, c in table.columns.items() if n in (*names, *roles.columns)}
        work = f"scores that allow for what a row is (without {option('structure', False)})"
        table.budget.afford(_BYTES_A_CELL * table.n * len(kept), work)
        table, needed = replace(table, columns=kept), [*names, *needed_by(roles)]
        cases = drawn(table, list(dict.fromkeys(needed)), table.n, np.random.default_rng(0)).sample
        return cls(table, cases, Placement.of(cases).uncertainty(level))

    def contest(self, name: str, y: Any, predicted: Floats, classes: Sequence[str]) -> Contest:
        outcomes = np.eye(len(classes))[y] if classes else y[:, None]
        mean = np.tile(np.average(outcomes, axis=0, weights=self.chance.weights), (len(y), 1))
        guesses: dict[Guess, Floats] = {"mean": mean}
        if self.table.structure.time:
            last = last_known(self.table, self.cases, name, classes)
            guesses = guesses if np.isnan(last).all() else {"last_value": last, "mean": mean}
        return Contest(y, predicted, guesses, self.chance)

    def told(self, result: ScoresResult, contest: Contest) -> ScoresResult:
        roles, values = self.table.structure, {**result.values, "baseline": contest.hardest}
        allowed = [f"the order in {roles.time.clock.name}"] if roles.time else []
        if roles.cluster:
            units = self.chance.units if self.chance.crossing is None else self.chance.crossing
            values["n_clusters"] = count = int(np.max(units)) + 1  # type: ignore[arg-type]
            allowed.append(f"rows that belong to {counted_units(roles.cluster, count)}")
        sentences = [result.conclusion, *_against_the_last(contest)]
        sentences += [f"The intervals allow for {words.listing(allowed)}."] * bool(allowed)
        sentences += [f"The cases are weighted by {roles.weights}."] * bool(roles.weights)
        return replace(result, conclusion=" ".join(sentences), values=values)


def _against_the_last(contest: Contest) -> Iterator[str]:
    if "last_value" in contest.guesses and contest.predicted.size:
        last = "the last known " + ("value" if contest.predicted.shape[1] == 1 else "class")
        if contest.is_beaten_by("last_value"):
            yield f"They are worse than {last}."
        elif not contest.beats("last_value"):
            yield f"They are not clearly better than {last}."


def _values(found: dict[str, Score]) -> dict[str, float]:
    return {name: score.value for name, score in found.items()}


def placed_numbers(placed: PlacedCases, name: str, predicted: str) -> ScoresResult:
    batch, weights = placed.cases.collect([name, predicted]), placed.chance.weights
    y, given = (batch[column].astype(np.float64) for column in (name, predicted))
    require_squarable(max(abs(y).max(), abs(given).max()))
    contest = placed.contest(name, y, given[:, None], ())

    def scored(values: Floats, weights: Floats) -> dict[str, Score]:
        bias = scores.ratio(values - y, np.ones(len(y)), weights, "gain")
        return scores.number_scores(y, values, weights) | {"bias": bias}

    guess, step = contest.hardest, dot_step(len(y))
    guessed, known = contest.made(guess)
    baselines = _values(scored(guessed[:, 0], known)) | ({"bias": 0.0} if guess == "mean" else {})
    card = Scorecard.of(scored(given, weights), placed.chance, baselines)
    dots = np.array([y, given])[:, ::step]
    return placed.told(result_of_numbers(name, len(y), card, dots, step, guess), contest)


def placed_classes(placed: PlacedCases, judged: Judged, reader: ClassReader) -> ScoresResult:
    asked, classes, chance = reader.asked, judged.classes, placed.chance
    batch, size, weights = placed.cases.collect(asked.labels), len(classes), chance.weights
    y, found = reader.of_actual[batch[asked.actual]], dict[str, Score]()
    said = reader.of_predicted[batch[asked.predicted]] if asked.predicted else None
    counts, predicted, calls = count_codes(y, size, weights), np.empty((0, size)), None
    if asked.score:
        given = reader.scored(placed.cases).scores
        found = (scores.chance_scores if judged.chances else scores.ranking_scores)(
            y, given, weights
        )
        curves = {
            code: Sweep.of_rows(y == code, given[:, code], weights)[0].curve()
            for code in ranked_classes(counts)
        }
        judged, predicted = replace(judged, curves=curves), given if judged.chances else predicted
        if said is None and (judged.chances or judged.threshold is not None):
            said = implied_classes(given, judged.threshold)
    if said is not None:
        calls, found = (
            Calls(classes, y, said, chance),
            scores.label_scores(y, said, size, weights) | found,
        )
        predicted = predicted if predicted.size else np.eye(size)[said]
    contest = placed.contest(asked.actual, y, predicted, classes)
    baselines = guessing(counts)
    if (guess := contest.hardest) != "mean":
        last, weights = contest.made(guess)
        own = scores.label_scores(y, last.argmax(axis=1), size, weights)
        baselines = _values(own | scores.chance_scores(y, last, weights)) | {"log_loss": nan}
    judged = replace(
        judged, counts=count_codes(y, size, None), confusion=calls.counts if calls else None
    )
    card = Scorecard.of(found, chance, baselines, calls)
    return placed.told(classes_result(judged, card, guess), contest)
