"""Actual classes, predicted ones and scores in a table's columns, matched and then scored."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import add
from typing import Any

import numpy as np

from statwright.analysis.learn.evaluation import Judged
from statwright.analysis.learn.ranked_scores import Scored, ranking
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.models.applying import respelled
from statwright.models.learned.model import called
from statwright.numerics.arrays import Floats, Ints, count_codes, count_pairs
from statwright.numerics.fold import merged_by_key
from statwright.numerics.scores import RatioSums, chance_losses
from statwright.table.events import event_of
from statwright.table.table import Table

# Chances are often saved with few decimals.
_ROUNDING = 0.02


def cannot(cause: str) -> StatwrightError:
    return StatwrightError(f"Cannot evaluate: {cause}.")


@frozen
class PredictionColumns:
    """``statwright.evaluate`` documents each of these."""

    actual: str
    predicted: str | None
    score: Sequence[str]
    event: str | None
    threshold: float | None

    @property
    def labels(self) -> list[str]:
        return [self.actual, *filter(None, [self.predicted])]

    @property
    def names(self) -> list[str]:
        return [*self.labels, *self.score]


def _seen(asked: PredictionColumns, shape: tuple[int, int], piece: Table) -> tuple[Any, ...]:
    """The cases at each pair of codes, any scores outside 0 to 1, and any that do not add to 1."""
    batch = piece.collect(asked.names).complete(*asked.names)
    said = batch[asked.predicted] if asked.predicted else 0
    given = np.array([batch[name] for name in asked.score])
    uneven = abs(given.clip(-1, 2).sum(axis=0) - 1) > _ROUNDING
    cells = count_pairs(batch[asked.actual], said, shape, batch.weights)
    return cells, np.sum((given < 0) | (given > 1)), np.sum(uneven)


@frozen(eq=False)
class ClassReader:
    """Reads rows in the places of the ``classes``, to which the codes of two columns map.

    ``columns`` names the scores by the class that they are for.
    """

    asked: PredictionColumns
    classes: Sequence[str]
    of_actual: Ints
    of_predicted: Ints
    columns: Mapping[str, str]

    def scored(self, piece: Table) -> Scored:
        names, columns = self.asked.names, self.columns
        batch = piece.collect(names).complete(*names)
        lone = batch[self.asked.score[0]]
        scores = [batch[columns[c]] if c in columns else 1 - lone for c in self.classes]
        return Scored(self.of_actual[batch[self.asked.actual]], np.array(scores).T, batch.counts)


def implied_classes(scores: Floats, threshold: float | None) -> Ints:
    return (
        called(scores, None) if threshold is None else (scores[:, 1] >= threshold).astype(np.intp)
    )


def matched_columns(table: Table, asked: PredictionColumns) -> tuple[Judged, ClassReader]:
    """The classes with their counts and any confusion matrix, before the scores are ranked."""
    actual, predicted, score, event = asked.actual, asked.predicted, asked.score, asked.event
    levels = table.column(actual).levels
    given = respelled(table.column(predicted).levels, levels) if predicted else []
    each = table.pieces(asked.names).map(partial(_seen, asked, (len(levels), len(given) or 1)))
    seen, outside, uneven = each.reduce(lambda a, b: tuple(map(add, a, b)))
    sizes = seen.sum(axis=1)
    real = [levels[code] for code in np.flatnonzero(sizes)]
    said = [given[code] for code in np.flatnonzero(seen.sum(axis=0))] if predicted else []
    if len({*said} - {*real}) > max(len({*said} & {*real}), 1) or (
        len(real) > 1 and said and {*said}.isdisjoint(levels)
    ):
        has, other = (words.listing(map(words.quoted, own)) for own in (real, said))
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
    judged = Judged(actual, classes, count_codes(own, size, sizes), threshold=asked.threshold)
    if predicted:
        i, j = np.nonzero(seen)
        cells = count_pairs(own[i], places(given)[j], (size, size), seen[i, j])
        judged = replace(judged, confusion=cells)
    columns = dict(zip(owners if named or score[1:] else classes[1:2], score, strict=False))
    if score:
        judged = _checked(replace(judged, chances=not outside), columns, add_up=not uneven)
    return judged, ClassReader(asked, classes, own, places(given), columns)


def _checked(judged: Judged, columns: Mapping[str, str], *, add_up: bool) -> Judged:
    classes, chances = judged.classes, judged.chances
    if len(classes) > 2 or len(columns) > 1:
        if {*columns} != {*classes}:
            wanted = words.listing(f"probability_{label}" for label in classes)
            raise cannot(f"{option('score')} needs a column for each class, named {wanted}")
        if not (chances and add_up):
            wanted = "probabilities that add up to 1 in each row"
            raise cannot(f"the columns of {option('score')} must be {wanted}")
    if judged.threshold is not None and len(classes) > 2:
        raise cannot(f"{option('threshold')} needs two classes")
    if judged.threshold is None and judged.confusion is None and chances and len(classes) == 2:
        return replace(judged, threshold=0.5)
    return judged


def with_scores(table: Table, judged: Judged, reader: ClassReader) -> Judged:
    """Chances imply labels. Other scores do so only with a threshold."""
    size, threshold = len(judged.classes), judged.threshold
    if not reader.columns:
        return judged

    def summed(some: Scored) -> tuple[Floats, dict[str, RatioSums]]:
        said = implied_classes(some.scores, threshold)
        losses = chance_losses(some.actual, some.scores) if judged.chances else {}
        ones = np.ones(len(said))
        sums = {name: RatioSums.of(loss, ones, some.weights) for name, loss in losses.items()}
        return count_pairs(some.actual, said, (size, size), some.weights), sums

    rows = table.pieces(reader.asked.names).map(reader.scored)
    ranked, curves = ranking(rows, judged.counts, table.n_rows)
    judged = replace(judged, scores=ranked, curves=curves)
    if not judged.chances and threshold is None:
        return judged
    cells, sums = rows.map(summed).reduce(
        lambda a, b: (a[0] + b[0], merged_by_key(a[1], b[1], RatioSums.merge))
    )
    return replace(
        judged,
        confusion=cells if judged.confusion is None else judged.confusion,
        scores=ranked | {name: own.score("loss") for name, own in sums.items()},
    )
