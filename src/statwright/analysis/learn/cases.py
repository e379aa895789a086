"""A table as the cases that learners take: the features, the target, and what goes together."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from statwright.analysis.learn.kinship import kinship_of
from statwright.analysis.learn.request import FOR_CLASSES, LearningRequest
from statwright.analysis.learn.splits import SplitRules
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.progress import announce
from statwright.core.spelling import option
from statwright.methods.restating.leaks import Leak, leaks_among
from statwright.models.learned.preparation import most_width
from statwright.numerics.arrays import Floats, Ints, count_codes
from statwright.table.column import Column
from statwright.table.drawing import drawn
from statwright.table.events import event_of
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

FEWEST_ROWS, FEWEST_IN_CLASS, MOST_CLASSES = 20, 5, 50
_MOST_COLUMNS, _MOST_CELLS, _MOST_SCREENED = 5_000, 10_000_000, 20_000
# Folds that are fitted side by side each hold copies of the sample.
_BYTES_A_CELL, _ALWAYS_AFFORDED = 48, 10_000
Reason = Literal["identifier", "text", "constant", "leak"]


@dataclass(frozen=True, eq=False)
class LearningCases:
    """Rows in a seeded random order, which the order of the table does not affect.

    ``y`` holds numbers, or codes of ``classes``, of which the second of two is the event.
    ``rows`` are their numbers in the table. ``rare`` classes had too few cases to be kept, and
    the units are those of the column ``grouped_by`` and of ``n_copies`` repeated rows.
    """

    target: Column
    classes: tuple[str, ...]
    features: tuple[Column, ...]
    raw: Floats
    y: Any
    layout: SplitRules
    rows: Ints
    used: RowsUsed
    rare: dict[str, int]
    left_out: dict[str, Reason]
    leaks: tuple[Leak, ...]
    grouped_by: str | None
    n_copies: int

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Ints) -> "LearningCases":
        layout = self.layout.take(rows)
        return replace(
            self, raw=self.raw[rows], y=self.y[rows], layout=layout, rows=self.rows[rows]
        )


def cases_of(table: Table, request: LearningRequest, most_rows: int) -> LearningCases:
    """The usable rows, or a sample of them, screened for identifiers and leaks.

    This is also how to find a table's leaks without fitting a model.
    """
    table, used = _typed(table, request), RowsUsed.of(table, request.roles)
    if used.n < FEWEST_ROWS:
        have = f"{words.counted(used.n, 'row')} {words.agree(used.n, 'has', 'have')}"
        raise _cannot(
            request, f"{have} {words.listing(request.roles)}, and {FEWEST_ROWS} are needed"
        )
    names, left_out = _candidates(table, request)
    width = most_width([table.column(name) for name in names])
    most_rows = min(most_rows, request.most_rows or max(_MOST_CELLS // max(width, 1), 1_000))
    most_rows = _within_budget(table, request, min(most_rows, used.n), width)
    rng = np.random.default_rng(request.seed)
    found = drawn(table, request.roles, most_rows, rng)
    table = found.sample
    rows, classes, rare = _kept(table, found.totals, request)
    kinship = kinship_of(table, request, rows, rng)
    if not request.features:
        left_out |= {name: "identifier" for name in kinship.identifiers if name in names}
    batch = table.collect([*names, *request.roles]).take(kinship.rows)
    y = _outcomes(table, request, batch[request.target], classes)
    left_out |= {name: "constant" for name in kinship.constants if name in names}
    features = [table.column(name) for name in names if name not in left_out]
    raw = np.array([np.where(batch.present(c.name), batch[c.name], np.nan) for c in features])
    raw = raw.reshape(len(features), len(y)).T
    announce("Looking for leaks")
    leaks = leaks_among(features, raw[:_MOST_SCREENED], y[:_MOST_SCREENED])
    if not request.features:
        left_out |= {name: "leak" for leak in leaks if leak.certain for name in leak.columns}
    kept = [column.name not in left_out for column in features]
    times = None if request.time is None else batch[request.time].astype(np.float64)
    return LearningCases(
        target=table.column(request.target),
        classes=classes,
        features=tuple(column for column in features if column.name not in left_out),
        raw=raw[:, kept],
        y=y,
        layout=SplitRules(y if classes else np.zeros(len(y), np.intp), kinship.units, times),
        rows=batch.row_numbers,
        used=used,
        rare=rare,
        left_out=left_out,
        leaks=tuple(leaks),
        grouped_by=kinship.grouped_by,
        n_copies=kinship.n_copies,
    )


def _within_budget(table: Table, request: LearningRequest, n_rows: int, width: int) -> int:
    """A default sample shrinks to fit. One whose size was asked for is refused."""
    budget, each = table.budget, _BYTES_A_CELL * (width + len(table.columns))
    most = max(budget.room // each, _ALWAYS_AFFORDED)
    if request.most_rows and n_rows > most:
        budget.afford(n_rows * each, f"the {n_rows:,} rows of {option('most_rows')}")
    return min(n_rows, most)


def _cannot(request: LearningRequest, cause: str) -> StatwrightError:
    return StatwrightError(f"Cannot learn {words.quoted(request.target)}: {cause}.")


def has_classes(table: Table, request: LearningRequest) -> bool:
    """A number is a class if it has two values, or if a model for classes is asked for."""
    if table.column(request.target).type != "number":
        return True
    first = table.cases(np.arange(min(table.n, 1_000)), [request.target]).to_series()
    if first.alias("").drop_nulls().n_unique() > MOST_CLASSES:
        return False
    size = table.distinct(request.target, 0).n_distinct
    asked = request.event is not None or not set(request.models).isdisjoint(FOR_CLASSES)
    return (size <= 2 and "linear" not in request.models) or (asked and size <= MOST_CLASSES)


def _typed(table: Table, request: LearningRequest) -> Table:
    if len(table.columns) > _MOST_COLUMNS:
        raise _cannot(request, f"the table has over {_MOST_COLUMNS:,} columns")
    if table.column(request.target).type == "date":
        raise _cannot(request, "it is a date, and a class or a number is needed")
    few_labels = 0 < len(table.column(request.target).levels) <= 20 * MOST_CLASSES
    if not few_labels and has_classes(table, request):
        if (size := table.distinct(request.target, 0).n_distinct) > 20 * MOST_CLASSES:
            raise _cannot(request, f"it has {size:,} labels, and the limit is {MOST_CLASSES}")
        table = table.as_labels(request.target)
    if request.time and table.column(request.time).type not in ("date", "ordinal"):
        table = table.as_numbers(request.time, purpose="order the rows in time")
    for name in request.features:
        if table.column(name).type in ("identifier", "text"):
            table = table.as_labels(name)
    return table.as_labels(request.group) if request.group else table


def _candidates(table: Table, request: LearningRequest) -> tuple[list[str], dict[str, Reason]]:
    """The columns that may be features, and those that their type rules out."""
    if request.features:
        return [name for name in request.features if name not in request.exclude], {}
    offered = [name for name in table.columns if name not in (*request.roles, *request.exclude)]
    unfit: dict[str, Any] = {
        name: kind
        for name in offered
        if (kind := table.column(name).type) in ("identifier", "text")
    }
    return [name for name in offered if name not in unfit], unfit


def _kept(
    sample: Table, totals: Floats, request: LearningRequest
) -> tuple[Ints, tuple[str, ...], dict[str, int]]:
    """The sample's rows to use, the classes, and the sizes of those too rare to keep."""
    if not (levels := sample.column(request.target).levels):
        return np.arange(sample.n), (), {}
    y = sample.collect([request.target])[request.target]
    counts = count_codes(y, len(levels))
    kept = np.flatnonzero(counts >= FEWEST_IN_CLASS)
    rare = {levels[code]: int(totals[code]) for code in np.flatnonzero(totals) if code not in kept}
    if len(kept) < 2 or counts[kept].sum() < max(FEWEST_ROWS, 0.8 * counts.sum()):
        sizes = (f"{words.quoted(levels[c])} has {counts[c]:,.0f}" for c in np.flatnonzero(totals))
        where = f" in a sample of {sample.n:,} (see {option('most_rows')})"
        where *= bool(totals.sum() > sample.n)
        cause = f"it needs two or more classes with {FEWEST_IN_CLASS} rows each, but{where}"
        raise _cannot(request, f"{cause} {words.listing(sizes)}")
    if len(kept) > MOST_CLASSES:
        raise _cannot(request, f"it has {len(kept):,} classes, and the limit is {MOST_CLASSES}")
    classes = [levels[code] for code in kept]
    if len(classes) == 2:
        event = event_of(classes, totals[kept].tolist(), request.event, request.target)
        classes = [classes[1 - event], classes[event]]
    return np.flatnonzero(np.isin(y, kept)), tuple(classes), rare


def _outcomes(table: Table, request: LearningRequest, values: Any, classes: tuple[str, ...]) -> Any:
    if classes:
        levels = table.column(request.target).levels
        return np.array([classes.index(x) if x in classes else -1 for x in levels])[values]
    if not 1e-60 < np.ptp(values) < 1e60:
        cause = "it has only one value" if np.ptp(values) == 0 else "its units are too extreme"
        raise _cannot(request, cause)
    return values
