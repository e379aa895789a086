"""A file's rows as runs that can be read anywhere, and the one pass that stores them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import polars as pl

from statwright.core.budget import Budget
from statwright.core.frozen import frozen
from statwright.engine.parts import Backend, Parts
from statwright.readers.raw import RawParts
from statwright.readers.several import ColumnMatch, FileOutline, stacking

Columns = list[pl.Series]
_CELL_BYTES = 12


@frozen
class RowRun:
    """About ``n_rows`` rows in a row. ``read`` yields them a bounded number at a time."""

    n_rows: int
    read: Callable[[], Iterable[Columns]]


@frozen
class ReadingPlan:
    outline: FileOutline
    runs: Sequence[RowRun]


def part_bytes(budget: Budget) -> int:
    """Long text makes parts of fewer rows, so that they stay near this size."""
    return _CELL_BYTES * budget.cells


def stored(plans: Sequence[ReadingPlan], backend: Backend) -> RawParts:
    """The rows of each plan in turn, as one table."""
    whole, runs = plans[0].outline.table, list(plans[0].runs)
    if len(plans) > 1:
        whole, fits = stacking([plan.outline for plan in plans])
        runs = [
            RowRun(run.n_rows, partial(_fitted, run, fit))
            for at, fit in fits.items()
            for run in plans[at].runs
        ]
    if not any(plan.outline.n_rows for plan in plans):
        return RawParts(whole.source, {}, [], whole.typed)
    names, size = [series.name for series in whole.columns], part_bytes(backend.budget)
    rows = backend.budget.rows(len(names))
    tasks = grouped([run.n_rows for run in runs], rows)

    def read(at: int) -> Iterator[list[Any]]:
        batches = (batch for own in tasks[at] for batch in runs[own].read())
        return ([len(part[0]), *part] for part in _evened(batches, rows, size))

    work = f"Reading {whole.source.name}"
    sizes, *columns = Parts.made(backend, len(tasks), read).flattened(len(names) + 1, work)
    return RawParts(
        whole.source,
        dict(zip(names, columns, strict=True)),
        sizes.gather(work),
        whole.typed,
        whole.findings,
        whole.types,
        whole.separator,
        whole.units,
    )


def grouped(sizes: Sequence[float], most: float) -> list[range]:
    """Neighbours that together stay within ``most``. A larger one stands alone."""
    starts, total = [], 0.0
    for at, size in enumerate(sizes):
        if not at or total + size > most:
            starts.append(at)
            total = 0
        total += size
    return list(map(range, starts, [*starts[1:], len(sizes)]))


def _fitted(run: RowRun, fit: ColumnMatch) -> Iterator[Columns]:
    return map(fit, run.read())


def _evened(batches: Iterable[Columns], rows: int, size: int) -> Iterator[Columns]:
    """Short batches joined and long ones cut, to at most that many rows and about that size."""
    held, fullness = list[Columns](), 0.0
    for batch in batches:
        if not (height := len(batch[0])):
            continue
        batch = [series.alias("") for series in batch]
        share = max(height / rows, sum(series.estimated_size() for series in batch) / size)
        step = -(-height // int(-(-share // 1)))
        for start in range(0, height, step):
            piece = [series.slice(start, step) for series in batch]
            own = share * len(piece[0]) / height
            if held and fullness + own > 1:
                yield _joined(held)
                held, fullness = [], 0
            held.append(piece)
            fullness += own
            if fullness > 0.5:
                yield _joined(held)
                held, fullness = [], 0
    if held:
        yield _joined(held)


def _joined(batches: list[Columns]) -> Columns:
    return [pl.concat(pieces, rechunk=True) for pieces in zip(*batches, strict=True)]
