"""Reading actual and predicted columns as numbers, or as classes that match each other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from statwright.analysis.learn.evaluation import Judged, classes_result, numbers_result
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.result import Result
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.fold import Batch
from statwright.table.events import event_of
from statwright.table.predicted import respelled
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

_MOST_CLASSES, _FEW_VALUES = 200, 10
# Chances are often saved with few decimals.
_ROUNDING = 0.02


def evaluate_columns(
    table: Table,
    actual: str,
    predicted: str | None,
    score: Sequence[str],
    event: str | None,
    threshold: float | None,
    level: float,
) -> Result:
    labels = [actual] if predicted is None else [actual, predicted]
    table = table.as_numbers(*score, purpose="use it as a score")
    rows = RowsUsed.of(table, [*labels, *score])
    if table.column(actual).type == "date":
        raise _cannot(f"{words.quoted(actual)} is a date, and a class or a number is needed")
    if not rows.n:
        raise _cannot(f"no row has {words.listing([*labels, *score])}")
    if predicted and not score and event is None and _are_numbers(table, actual, predicted):
        table = table.as_numbers(predicted, purpose=f"compare it with {actual}")
        batch = table.engine.collect(labels).complete(*labels)
        if max(abs(batch[name]).max() for name in labels) > 1e70:
            raise _cannot("the numbers are too large to square. Change their units")
        result = numbers_result(actual, batch[actual], batch[predicted], _weights(batch), level)
        result = replace(result, findings=list(_perhaps_classes(table, actual, predicted)))
    else:
        for name in labels:
            if (size := table.engine.distinct(name, 0).n_distinct) > _MOST_CLASSES:
                hint = "Probabilities go in --score, and numbers in --predicted"
                raise _cannot(
                    f"{words.quoted(name)} has {size:,} values, too many for classes. {hint}"
                )
        judged = _judged(table.as_labels(*labels), actual, predicted, score, event)
        if threshold is not None and len(judged.classes) > 2:
            raise _cannot("--threshold needs two classes")
        result = classes_result(replace(judged, threshold=threshold), level)
    findings = (*result.findings, *rows.findings)
    return replace(result, values={**result.values, **rows.values}, findings=findings)


def _cannot(cause: str) -> StatwrightError:
    return StatwrightError(f"Cannot evaluate: {cause}.")


def _weights(batch: Batch) -> Floats:
    return np.ones(len(batch)) if batch.weights is None else batch.weights


def _are_numbers(table: Table, actual: str, predicted: str) -> bool:
    """Columns that have just two values between them hold classes."""
    if table.column(actual).type != "number":
        return False
    if table.column(predicted).type != "number":
        return len(table.tally(actual)) > 2
    return len(np.union1d(table.tally(actual).values, table.tally(predicted).values)) > 2


def _perhaps_classes(table: Table, actual: str, predicted: str) -> Iterator[Finding]:
    real, said = table.tally(actual), table.tally(predicted)
    if len(real) == 2 or (len(real) <= _FEW_VALUES and real.is_whole and said.is_whole):
        advice = f"If they are classes, give --type {actual}=category."
        if not said.is_whole:
            advice = f"If {predicted} is the probability of a class, give it as --score."
        message = f"{actual} has only {len(real)} values, and was scored as a number. {advice}"
        yield Finding("few_values", "caution", message, (actual,))


def _judged(
    table: Table, actual: str, predicted: str | None, score: Sequence[str], event: str | None
) -> Judged:
    names = [actual, *filter(None, [predicted]), *score]
    batch, levels = table.engine.collect(names).complete(*names), table.column(actual).levels
    given = respelled(table.column(predicted).levels, levels) if predicted else []
    real = [levels[code] for code in np.unique(batch[actual])]
    said = [given[code] for code in np.unique(batch[predicted])] if predicted else []
    if len({*said} - {*real}) > max(len({*said} & {*real}), 1) or (
        len(real) > 1 and said and {*said}.isdisjoint(levels)
    ):
        has, other = (words.listing(map(words.quoted, each)) for each in (real, said))
        hint = "Give the same labels in both, or probabilities in --score"
        raise _cannot(f"{actual} has {has}, but {predicted} has {other}. {hint}")
    owners = respelled([name.removeprefix("probability_") for name in score], levels)
    named = all(name.startswith("probability_") for name in score) or {*owners} <= {*levels}
    classes = list(dict.fromkeys([*real, *said, *(owners if named else ())]))
    if len(classes) == 1:
        classes = list(levels) if len(levels) == 2 else [*classes, f"not {classes[0]}"]
    if len(classes) == 2:
        sizes = np.bincount(batch[actual], _weights(batch), len(levels))
        counts = [sizes[levels.index(label)] if label in levels else 0 for label in classes]
        wanted = owners[0] if event is None and named and len(score) == 1 else event
        at = event_of(classes, counts, wanted, actual)
        classes = [classes[1 - at], classes[at]]
    elif event is not None:
        raise _cannot(f"--event needs two classes, and there are {len(classes)}")

    def coded(labels: Sequence[str], name: str) -> Ints:
        return np.array([classes.index(x) if x in classes else -1 for x in labels])[batch[name]]

    judged = Judged(actual, classes, coded(levels, actual), _weights(batch))
    judged = replace(judged, labels=coded(given, predicted)) if predicted else judged
    if not score:
        return judged
    columns = {owner: batch[name] for owner, name in zip(owners, score, strict=True)}
    return _scored(judged, columns if named or score[1:] else {classes[1]: batch[score[0]]})


def _scored(judged: Judged, columns: dict[str, Floats]) -> Judged:
    """``columns`` holds the scores by the class that they are for."""
    classes, given = judged.classes, np.column_stack(list(columns.values()))
    chances = bool(given.min() >= 0 and given.max() <= 1)
    if len(classes) == 2 and len(columns) == 1:
        (other,) = {*classes} - {*columns}
        columns = columns | {other: 1 - given[:, 0]}
    elif {*columns} != {*classes}:
        wanted = words.listing(f"probability_{label}" for label in classes)
        raise _cannot(f"--score needs a column for each class, named {wanted}")
    elif not chances or abs(given.sum(axis=1) - 1).max() > _ROUNDING:
        raise _cannot("the columns of --score must be probabilities that add up to 1 in each row")
    return replace(judged, scores=np.column_stack([columns[c] for c in classes]), chances=chances)
