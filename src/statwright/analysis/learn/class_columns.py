"""Actual classes, predicted ones and scores in a table's columns, matched and then scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from statwright.analysis.learn.evaluation import Judged
from statwright.analysis.learn.ranked_scores import Scored, ranking
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option
from statwright.models.applying import respelled
from statwright.models.learned.model import called
from statwright.numerics.arrays import Floats, Ints, count_codes
from statwright.numerics.fold import Batch, Summarising
from statwright.numerics.scores import RatioSums, chance_losses, merged
from statwright.table.events import event_of
from statwright.table.table import Table

# Chances are often saved with few decimals.
_ROUNDING = 0.02


def cannot(cause: str) -> StatwrightError:
    return StatwrightError(f"Cannot evaluate: {cause}.")


@dataclass(frozen=True)
class _Seen:
    """The cases at each pair of an actual and a predicted code, and the scores' extremes.

    ``excess`` is how far a row's scores are from adding up to 1.
    """

    cells: Floats
    low: float
    high: float
    excess: float

    def merge(self, other: "_Seen") -> "_Seen":
        ends = min(self.low, other.low), max(self.high, other.high)
        return _Seen(self.cells + other.cells, *ends, max(self.excess, other.excess))


@dataclass(frozen=True)
class _SeenOf(Summarising[_Seen]):
    actual: str
    predicted: str | None
    score: Sequence[str]
    shape: tuple[int, int]

    @property
    def columns(self) -> list[str]:
        return [self.actual, *filter(None, [self.predicted]), *self.score]

    def step(self, batch: Batch) -> _Seen:
        batch = batch.complete(*self.columns)
        said = batch[self.predicted] if self.predicted else 0
        cells = _confusion(batch[self.actual], said, self.shape, batch.weights)
        if not (self.score and len(batch)):
            return _Seen(cells, inf, -inf, 0.0)
        given = np.array([batch[name] for name in self.score])
        excess = abs(given.clip(-1, 2).sum(axis=0) - 1).max()
        return _Seen(cells, given.min(), given.max(), excess)


def _confusion(
    actual: Ints, said: Ints | int, shape: tuple[int, int], weights: Floats | None
) -> Floats:
    return count_codes(actual * shape[1] + said, shape[0] * shape[1], weights).reshape(shape)


def judged_columns(
    table: Table,
    actual: str,
    predicted: str | None,
    score: Sequence[str],
    event: str | None,
    threshold: float | None,
) -> Judged:
    levels = table.column(actual).levels
    given = respelled(table.column(predicted).levels, levels) if predicted else []
    survey = _SeenOf(actual, predicted, score, (len(levels), max(len(given), 1)))
    seen = table.fold(survey)
    sizes = seen.cells.sum(axis=1)
    real = [levels[code] for code in np.flatnonzero(sizes)]
    said = [given[code] for code in np.flatnonzero(seen.cells.sum(axis=0))] if predicted else []
    if len({*said} - {*real}) > max(len({*said} & {*real}), 1) or (
        len(real) > 1 and said and {*said}.isdisjoint(levels)
    ):
        has, other = (words.listing(map(words.quoted, each)) for each in (real, said))
        hint = f"Give the same labels in both, or probabilities in {option('score')}"
        raise cannot(f"{actual} has {has}, but {predicted} has {other}. {hint}")
    owners = respelled([name.removeprefix("probability_") for name in score], levels)
    named = all(name.startswith("probability_") for name in score) or {*owners} <= {*levels}
    classes = list(dict.fromkeys([*real, *said, *(owners if named else ())]))
    if len(classes) == 1:
        classes = list(levels) if len(levels) == 2 else [*classes, f"not {classes[0]}"]
    if len(classes) == 2:
        counts = [sizes[levels.index(label)] if label in levels else 0 for label in classes]
        wanted = owners[0] if event is None and named and len(score) == 1 else event
        at = event_of(classes, counts, wanted, actual)
        classes = [classes[1 - at], classes[at]]
    elif event is not None:
        raise cannot(f"{option('event')} needs two classes, and there are {len(classes)}")

    def places(labels: Sequence[str]) -> Ints:
        return np.array([classes.index(x) if x in classes else -1 for x in labels])

    size, own = len(classes), places(levels)
    judged = Judged(actual, classes, count_codes(own, size, sizes), threshold=threshold)
    if predicted:
        i, j = np.nonzero(seen.cells)
        cells = _confusion(own[i], places(given)[j], (size, size), seen.cells[i, j])
        judged = replace(judged, confusion=cells)
    if not score:
        return judged
    columns = dict(zip(owners if named or score[1:] else classes[1:2], score, strict=True))
    return _scored(table, survey, own, _checked(judged, columns, seen), columns)


def _checked(judged: Judged, columns: Mapping[str, str], seen: _Seen) -> Judged:
    """``columns`` names the scores by the class that they are for."""
    classes, chances = judged.classes, bool(seen.low >= 0 and seen.high <= 1)
    if len(classes) > 2 or len(columns) > 1:
        if {*columns} != {*classes}:
            wanted = words.listing(f"probability_{label}" for label in classes)
            raise cannot(f"{option('score')} needs a column for each class, named {wanted}")
        if not chances or seen.excess > _ROUNDING:
            wanted = "probabilities that add up to 1 in each row"
            raise cannot(f"the columns of {option('score')} must be {wanted}")
    if judged.threshold is not None and len(classes) > 2:
        raise cannot(f"{option('threshold')} needs two classes")
    if judged.threshold is None and judged.confusion is None and chances and len(classes) == 2:
        judged = replace(judged, threshold=0.5)
    return replace(judged, chances=chances)


def _scored(
    table: Table, survey: _SeenOf, places: Ints, judged: Judged, columns: Mapping[str, str]
) -> Judged:
    """Chances imply labels. Other scores do so only with a threshold."""
    names, size, threshold = survey.columns, len(judged.classes), judged.threshold

    def scored(piece: Table) -> Scored:
        batch = piece.collect(names).complete(*names)
        lone = batch[survey.score[0]]
        scores = [batch[columns[c]] if c in columns else 1 - lone for c in judged.classes]
        weights = np.ones(len(batch)) if batch.weights is None else batch.weights
        return Scored(places[batch[survey.actual]], np.array(scores).T, weights)

    def summed(some: Scored) -> tuple[Floats, dict[str, RatioSums]]:
        said = called(some.scores, None) if threshold is None else some.scores[:, 1] >= threshold
        losses = chance_losses(some.actual, some.scores) if judged.chances else {}
        ones = np.ones(len(said))
        sums = {name: RatioSums.of(loss, ones, some.weights) for name, loss in losses.items()}
        return _confusion(some.actual, said.astype(np.intp), (size, size), some.weights), sums

    rows = table.pieces(names).map(scored)
    area, curves = ranking(rows, judged.counts, table.n_rows)
    judged = replace(judged, scores={"auc": area}, curves=curves)
    if not judged.chances and threshold is None:
        return judged
    cells, sums = rows.map(summed).reduce(lambda a, b: (a[0] + b[0], merged(a[1], b[1])))
    return replace(
        judged,
        confusion=cells if judged.confusion is None else judged.confusion,
        scores={"auc": area} | {name: own.score("loss") for name, own in sums.items()},
    )
