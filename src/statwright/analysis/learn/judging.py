"""Reading actual and predicted columns as numbers, or as classes that match each other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from statwright.analysis.learn.class_columns import cannot, judged_columns
from statwright.analysis.learn.evaluation import classes_result
from statwright.analysis.learn.number_evaluation import numbers_result
from statwright.analysis.learn.score_values import ScoresResult
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding, Measured
from statwright.core.spelling import option, read_option
from statwright.methods.addendum import Addendum
from statwright.numerics.arrays import Floats
from statwright.numerics.fold import Batch, Summarising
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

_MOST_CLASSES, _FEW_VALUES = 200, 10


def evaluate_columns(
    table: Table,
    actual: str,
    predicted: str | None,
    score: Sequence[str],
    event: str | None,
    threshold: float | None,
    level: float,
) -> ScoresResult:
    if actual in (predicted, *score):
        raise StatwrightError(f"{words.quoted(actual)} cannot be its own prediction.")
    if threshold is not None and predicted:
        raise StatwrightError(f"{option('threshold')} goes with {option('score')} alone.")
    labels = [actual] if predicted is None else [actual, predicted]
    table = table.as_numbers(*score, purpose="use it as a score")
    rows = RowsUsed.of(table, [*labels, *score])
    if table.column(actual).type == "date":
        raise cannot(f"{words.quoted(actual)} is a date, and a class or a number is needed")
    if not rows.n:
        raise cannot(f"no row has {words.listing([*labels, *score])}")
    maybe_numbers = not score and event is None and table.column(actual).type == "number"
    if predicted and maybe_numbers and _have_three_values(table, actual, predicted):
        table = table.as_numbers(predicted, purpose=f"compare it with {actual}")
        result = numbers_result(table, actual, predicted, level)
        result = replace(result, findings=list(_perhaps_classes(table, actual, predicted)))
    else:
        for name in labels:
            _require_few_values(table, name)
        table = table.as_labels(*labels)
        judged = judged_columns(table, actual, predicted, score, event, threshold)
        result = classes_result(judged, level)
    return Addendum(values=rows.values, findings=rows.findings).added_to(result)


def _require_few_values(table: Table, name: str) -> None:
    if 0 < len(table.column(name).levels) <= _MOST_CLASSES:
        return
    if (size := table.distinct(name, 0).n_distinct) > _MOST_CLASSES:
        hint = f"Probabilities go in {option('score')}, and numbers in {option('predicted')}"
        raise cannot(f"{words.quoted(name)} has {size:,} values, too many for classes. {hint}")


@dataclass(frozen=True)
class _Few:
    """A column's different values if they are few, and otherwise one more than a few."""

    values: Floats
    is_whole: bool

    def __len__(self) -> int:
        return len(self.values)

    def merge(self, other: "_Few") -> "_Few":
        values = np.union1d(self.values, other.values)[: _FEW_VALUES + 1]
        return _Few(values, self.is_whole and other.is_whole)


@dataclass(frozen=True)
class _FewOf(Summarising[_Few]):
    columns: tuple[str]

    def step(self, batch: Batch) -> _Few:
        values = batch.complete(*self.columns)[self.columns[0]]
        # The first rows usually settle it, which spares a sort.
        if len(distinct := np.unique(values[:1000])) <= _FEW_VALUES:
            distinct = np.unique(values)
        return _Few(distinct[: _FEW_VALUES + 1], bool(np.all(values == np.floor(values))))


def _few_values(table: Table, names: Sequence[str]) -> list[_Few]:
    return table.fold_each([_FewOf((name,)) for name in names], "Counting values")


def _have_three_values(table: Table, actual: str, predicted: str) -> bool:
    """Columns that have just two values between them hold classes."""
    numbers = [name for name in (actual, predicted) if table.column(name).type == "number"]
    return len(reduce(_Few.merge, _few_values(table, numbers))) > 2


def _perhaps_classes(table: Table, actual: str, predicted: str) -> Iterator[Finding]:
    real, said = _few_values(table, [actual, predicted])
    if len(real) == 2 or (len(real) <= _FEW_VALUES and real.is_whole and said.is_whole):
        advice = f"If they are classes, give {read_option('types', {actual: 'category'})}."
        if not said.is_whole:
            advice = f"If {predicted} is the probability of a class, give it as {option('score')}."
        message = f"{actual} has only {len(real)} values, and was scored as a number. {advice}"
        yield Finding("few_values", "caution", message, (actual,), evidence=Measured(len(real)))
