"""A table as the cases that learners take: the features, the target, and what goes together."""

from dataclasses import replace
from itertools import compress
from typing import Any, Literal

import numpy as np

from statwright.analysis.learn.kinship import kinship_of
from statwright.analysis.learn.placement import Placement, last_known, needed_by
from statwright.analysis.learn.request import FOR_CLASSES, LearningRequest
from statwright.analysis.learn.splits import SplitRules
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.core.progress import announce
from statwright.core.spelling import option
from statwright.methods.restating.leaks import Leak, leaks_among
from statwright.methods.structure.names import time_part
from statwright.models.learned.preparation import most_width
from statwright.numerics.arrays import Floats, Ints, count_codes
from statwright.numerics.fold import Batch
from statwright.table.column import Column
from statwright.table.drawing import drawn
from statwright.table.events import event_of
from statwright.table.structure import Structure
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

FEWEST_ROWS, FEWEST_IN_CLASS, MOST_CLASSES = 20, 5, 50
_MOST_COLUMNS, _MOST_CELLS, _MOST_SCREENED = 5_000, 10_000_000, 20_000
# Folds that are fitted side by side each hold copies of the sample.
_BYTES_A_CELL, _ALWAYS_AFFORDED = 48, 10_000
Reason = Literal["identifier", "text", "constant", "leak", "time"]


@frozen(eq=False)
class LearningCases:
    """Rows in a seeded random order, which the order of the table does not affect.

    ``y`` holds numbers, or codes of ``classes``, of which the second of two is the event.
    ``rows`` are their numbers in the table. ``rare`` classes had too few cases to be kept. The
    units of their ``places`` are the ``n_clusters`` of the ``structure``, and ``n_copies`` repeated
    rows. In time order, each has its series' ``last`` known value, and a date among the features
    may count only for its place in the ``calendar``.
    """

    target: Column
    classes: tuple[str, ...]
    features: tuple[Column, ...]
    raw: Floats
    y: Any
    places: Placement
    last: Floats | None
    rows: Ints
    used: RowsUsed
    rare: dict[str, int]
    left_out: dict[str, Reason]
    leaks: tuple[Leak, ...]
    structure: Structure
    calendar: str | None
    n_clusters: int
    n_copies: int

    def __len__(self) -> int:
        return len(self.y)

    @property
    def weights(self) -> Floats:
        return self.places.weights

    @lazy
    def layout(self) -> SplitRules:
        strata = self.y if self.classes else np.zeros(len(self), np.intp)
        return SplitRules(strata, self.places.units, self.places.times)

    def take(self, rows: Ints) -> "LearningCases":
        places, last = self.places.take(rows), None if self.last is None else self.last[rows]
        return replace(
            self, raw=self.raw[rows], y=self.y[rows], places=places, last=last, rows=self.rows[rows]
        )


def cases_of(table: Table, request: LearningRequest, most_rows: int) -> LearningCases:
    """The usable rows, or a sample of them, screened for identifiers and leaks.

    This is also how to find a table's leaks without fitting a model.
    """
    needed = list(dict.fromkeys([*request.roles, *needed_by(table.structure)]))
    whole, used = _typed(table, request), RowsUsed.of(table, needed)
    if used.n < FEWEST_ROWS:
        have = f"{words.counted(used.n, 'row')} {words.agree(used.n, 'has', 'have')}"
        raise _cannot(request, f"{have} {words.listing(needed)}, and {FEWEST_ROWS} are needed")
    names, left_out = _candidates(whole, request)
    width = most_width([whole.column(name) for name in names])
    most_rows = min(most_rows, request.most_rows or max(_MOST_CELLS // max(width, 1), 1_000))
    most_rows = _within_budget(whole, request, min(most_rows, used.n), width)
    rng = np.random.default_rng(request.seed)
    found = drawn(whole, needed, most_rows, rng)
    table = found.sample
    rows, classes, rare = _kept(table, found.totals, request)
    kinship, calendar = kinship_of(table, rows, rng), None
    batch = table.collect([*names, request.target]).take(kinship.rows)
    y = _outcomes(table, request, batch[request.target], classes)
    left_out |= {name: "constant" for name in kinship.constants if name in names}
    times, last = kinship.places.times, None
    if times is not None:
        last = last_known(whole, table, request.target, classes)[kinship.rows]
    if not request.features and times is None:
        left_out |= {name: "identifier" for name in kinship.unit_labels if name in names}
    elif not request.features and times is not None:
        offered = [name for name in names if name not in left_out]
        clocks, calendar = _clocks_among(table, offered, batch, times)
        left_out |= dict.fromkeys(clocks, "time")
    features = [table.column(name) for name in names if name not in left_out]
    raw = np.array([np.where(batch.present(c.name), batch[c.name], np.nan) for c in features])
    raw = raw.reshape(len(features), len(y)).T
    announce("Looking for leaks")
    screened = [column.name != calendar for column in features]
    leaks = leaks_among(
        list(compress(features, screened)), raw[:_MOST_SCREENED, screened], y[:_MOST_SCREENED]
    )
    if not request.features:
        left_out |= {name: "leak" for leak in leaks if leak.certain for name in leak.columns}
    kept = [column.name not in left_out for column in features]
    return LearningCases(
        target=table.column(request.target),
        classes=classes,
        features=tuple(compress(features, kept)),
        raw=raw[:, kept],
        y=y,
        places=kinship.places,
        last=last,
        rows=batch.row_numbers,
        used=used,
        rare=rare,
        left_out=left_out,
        leaks=tuple(leaks),
        structure=table.structure,
        calendar=calendar,
        n_clusters=kinship.n_clusters,
        n_copies=kinship.n_copies,
    )


def _clocks_among(
    table: Table, names: list[str], batch: Batch, times: Floats
) -> tuple[list[str], str | None]:
    """The columns that only count time, and a date of which the season and weekday still serve.

    Later rows lie beyond all that training saw of such a count. It stays if nothing else is there.
    """
    axis, order = table.structure.time, np.argsort(times)
    assert axis is not None

    def counts_time(name: str) -> bool:
        is_timed = name in axis.columns or time_part(name) or table.column(name).type == "date"
        return (name,) == axis.columns or bool(
            is_timed and (np.diff(batch[name][order]) >= 0).all()
        )

    clocks = list(filter(counts_time, names))
    if len(clocks) == len(names):
        return [], None
    has_cycle = axis.season > 1 or not axis.even
    dates = (n for n in axis.columns if n in clocks and table.column(n).type == "date")
    calendar = next(dates, None) if has_cycle else None
    return [name for name in clocks if name != calendar], calendar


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
    for name in request.features:
        if table.column(name).type in ("identifier", "text"):
            table = table.as_labels(name)
    return table


def _candidates(table: Table, request: LearningRequest) -> tuple[list[str], dict[str, Reason]]:
    """The columns that may be features, and those that their type rules out."""
    if request.features:
        return [name for name in request.features if name not in request.exclude], {}
    roles = table.structure
    # In time order the same units come again, so their labels may serve.
    cluster = roles.cluster if roles.time is None or roles.strata else None
    barred = {request.target, *request.exclude, cluster, roles.weights, roles.strata, roles.status}
    offered = [name for name in table.columns if name not in barred]
    unfit: dict[str, Any] = {
        name: kind
        for name in offered
        if (kind := table.column(name).type) in ("identifier", "text")
    }
    if cluster and cluster not in (request.cluster, *request.exclude):
        unfit[cluster] = "identifier"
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
