"""Reading actual and predicted columns as numbers, or as classes that match each other."""

from collections.abc import Iterator

import numpy as np

from statwright.analysis.learn.class_columns import (
    PredictionColumns,
    cannot,
    matched_columns,
    with_scores,
)
from statwright.analysis.learn.evaluation import independent_result
from statwright.analysis.learn.number_evaluation import numbers_result
from statwright.analysis.learn.placement import needed_by
from statwright.analysis.learn.score_values import ScoresResult
from statwright.analysis.learn.structured_evaluation import (
    PlacedCases,
    placed_classes,
    placed_numbers,
)
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding, Measured
from statwright.core.spelling import option, read_option
from statwright.methods.addendum import Addendum
from statwright.numerics.arrays import Floats
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

_MOST_CLASSES, _FEW_VALUES = 200, 10


def evaluate_columns(table: Table, asked: PredictionColumns, level: float) -> ScoresResult:
    actual, predicted = asked.actual, asked.predicted
    if actual in asked.names[1:]:
        raise StatwrightError(f"{words.quoted(actual)} cannot be its own prediction.")
    if asked.threshold is not None and predicted:
        raise StatwrightError(f"{option('threshold')} goes with {option('score')} alone.")
    table = table.as_numbers(*asked.score, purpose="use it as a score")
    needed, is_plain = [*asked.names, *needed_by(table.structure)], table.structure.is_plain
    rows, numbers = RowsUsed.of(table, needed), table.names("number")
    if table.column(actual).type == "date":
        raise cannot(f"{words.quoted(actual)} is a date, and a class or a number is needed")
    if not rows.n:
        raise cannot(f"no row has {words.listing(needed)}")
    few, cautions = {}, list[Finding]()
    if actual in numbers and not asked.score and asked.event is None:
        few = {name: _few_values(table, name) for name in asked.labels if name in numbers}
    # Columns that have just two values between them hold classes.
    if predicted and len({value for own in few.values() for value in own}) > 2:
        table = table.as_numbers(predicted, purpose=f"compare it with {actual}")
        if is_plain:
            result = numbers_result(table, actual, predicted, level)
        else:
            result = placed_numbers(PlacedCases.of(table, asked.names, level), actual, predicted)
        said = few[predicted] if predicted in few else _few_values(table, predicted)
        cautions += _perhaps_classes(asked, few[actual], said)
    else:
        for name in asked.labels:
            _require_few_values(table, name)
        table = table.as_labels(*asked.labels)
        judged, reader = matched_columns(table, asked)
        if is_plain:
            result = independent_result(with_scores(table, judged, reader), level)
        else:
            result = placed_classes(PlacedCases.of(table, asked.names, level), judged, reader)
    return Addendum(values=rows.values, findings=[*cautions, *rows.findings]).added_to(result)


def _require_few_values(table: Table, name: str) -> None:
    if 0 < len(table.column(name).levels) <= _MOST_CLASSES:
        return
    if (size := table.distinct(name, 0).n_distinct) > _MOST_CLASSES:
        hint = f"Probabilities go in {option('score')}, and numbers in {option('predicted')}"
        raise cannot(f"{words.quoted(name)} has {size:,} values, too many for classes. {hint}")


def _few_values(table: Table, name: str) -> Floats:
    """A column's different values if they are few, else a few more, with a fraction if any is."""

    def some(values: Floats) -> Floats:
        # The first rows usually settle it, which spares a sort.
        if len(distinct := np.unique(values[:1000])) <= _FEW_VALUES:
            distinct = np.unique(values)
        return np.union1d(distinct[: _FEW_VALUES + 1], values[values != np.floor(values)][:1])

    found = table.pieces([name]).map(lambda piece: some(piece.collect([name]).complete(name)[name]))
    return found.reduce(lambda first, second: some(np.append(first, second)), "Counting values")


def _perhaps_classes(asked: PredictionColumns, real: Floats, said: Floats) -> Iterator[Finding]:
    actual, predicted = asked.labels
    if len(real) == 2 or (len(real) <= _FEW_VALUES and not np.any(np.append(real, said) % 1)):
        advice = f"If they are classes, give {read_option('types', {actual: 'category'})}."
        if np.any(said % 1):
            advice = f"If {predicted} is the probability of a class, give it as {option('score')}."
        message = f"{actual} has only {len(real)} values, and was scored as a number. {advice}"
        yield Finding("few_values", "caution", message, (actual,), evidence=Measured(len(real)))
