"""The figures that explain a learned model: its rivals, what it leans on, and its overfitting."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from statwright.analysis.learn.learning import Learned
from statwright.analysis.learn.model_names import setting_of
from statwright.analysis.learn.scorecard import score_record
from statwright.analysis.learn.selection import uncertainty
from statwright.analysis.learn.validation import scores_of
from statwright.core.findings import Evidence
from statwright.core.frozen import frozen
from statwright.core.rows import Record
from statwright.numerics.scores import ratio, squared_errors

# As shares of the baseline's error: a training error this far below the tested one is overfitting.
_OVERFIT = 0.15


@frozen
class Overfitting(Evidence):
    """The leading score on both sorts of row. A ``grave`` gap is more than the model gains."""

    score: str
    training: float
    held_out: float
    grave: bool


def overfitting(learned: Learned) -> Overfitting | None:
    """Of the models that were tested, each on its own training rows."""
    tested, contest = learned.validation, learned.validation.contest
    own = learned.cases.take(np.concatenate([fold.trained for fold in tested.folds]))
    fitted = np.vstack([fold.fitted for fold in tested.folds])
    error = np.average(squared_errors(tested.y, tested.predicted), weights=contest.chance.weights)
    baseline = contest.error_of("mean")
    gap = error - np.average(squared_errors(own.y, fitted), weights=own.weights)
    name, score = next(iter(scores_of(own.y, fitted, own.weights).items()))
    found = Overfitting(name, score.value, tested.scores[name].value, bool(gap > baseline - error))
    better = (found.training - found.held_out) * (1 if own.classes else -1) > 0
    return found if gap > _OVERFIT * baseline and better else None


def model_records(learned: Learned) -> Iterator[Record]:
    """From the inner splits of all the rows: the figures that made the choice."""
    choice, wins = learned.choice, Counter(fold.name for fold in learned.validation.folds)
    chance = uncertainty(learned.cases, choice.tested, learned.request.level)
    y = learned.cases.y[choice.tested]
    for candidate, margin in zip(choice.candidates, choice.margins, strict=True):
        name, settings = candidate.name, candidate.settings
        lead = next(iter(scores_of(y, candidate.predicted, chance.weights).items()))
        yield {
            "model": name,
            "setting": setting_of(name, settings[name], learned.request.given)
            if name in settings
            else ", ".join(settings),
            **score_record(*lead, chance),
            "squared_error": candidate.error,
            "std_error": margin,
            "chosen": candidate is choice.chosen,
            "folds_chosen": wins[name],
        }


def importance(learned: Learned) -> list[Record]:
    tested = learned.validation
    harm = np.vstack([fold.harm for fold in tested.folds])
    chance = tested.uncertainty_of(np.concatenate([f.rows[: len(f.harm)] for f in tested.folds]))
    names, records = [column.name for column in learned.cases.features], []
    for name, rises in zip(names, harm.T, strict=False):
        rise = ratio(rises, np.ones(len(rises)), chance.weights, "gain")
        low, high = chance.interval(rise)
        records.append({"name": name, "estimate": rise.value, "conf_low": low, "conf_high": high})
    return sorted(records, key=lambda record: -record["estimate"])
