"""A text file beyond memory, read by the rules for one in memory.

It takes three passes: over the bytes, over the cells to find the table, and to store them.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import polars as pl

from statwright.core.budget import Budget
from statwright.engine.parts import Backend, Parts
from statwright.readers.files import File
from statwright.readers.formats import delimited
from statwright.readers.layout.table import KeptColumns, laid_out
from statwright.readers.options import ReadOptions
from statwright.readers.parted.chunks import Cut, SplitAgain, Splitter, lenient_cuts, strict_cuts
from statwright.readers.parted.long_grid import LongBody, LongGrid, Piece
from statwright.readers.parted.plan import Columns, ReadingPlan, RowRun
from statwright.readers.parted.tidy import Tidy, tidy
from statwright.readers.raw import RawTable
from statwright.readers.several import FileOutline
from statwright.table.table import Source

T = TypeVar("T")


def plan_of_csv(file: File, options: ReadOptions, backend: Backend) -> ReadingPlan:
    text = tidy(file, options.encoding, backend)
    plan = _no_rows(Source(file.name, "CSV"))
    if splitter := splitter_for(text, options):
        planned = partial(_plan, options=options, backend=backend)
        strict = strictly_split(text, splitter, backend.budget, planned)
        plan = strict or planned(*_leniently_split(text, splitter, backend))
    table = plan.outline.table.noting(text.read_as.findings, encoding=text.read_as.encoding)
    return replace(plan, outline=replace(plan.outline, table=table))


def splitter_for(text: Tidy, options: ReadOptions) -> Splitter | None:
    """As the file's start suggests, unless it is blank."""
    sample = delimited.sample_of(lambda size: text.file.load(text.start, text.start + size))
    source = Source(text.file.name, "CSV")
    if not (shape := delimited.shape_of(sample, source, options, text.declared)):
        return None
    empty, width, lenient = shape
    mark = ord(empty.separator or "")
    quoted = not text.scan.before_quotes.isdisjoint([mark, ord("\n")])
    escapes = bool(text.scan.after_escapes - {mark, *b'"\r\n'})
    return Splitter(text.file, empty, width, quoted, escapes, lenient)


def _no_rows(source: Source) -> ReadingPlan:
    return ReadingPlan(FileOutline.of(RawTable(source, [], typed=False)), [])


def strictly_split(
    text: Tidy, splitter: Splitter, budget: Budget, use: Callable[[Splitter, Sequence[Cut]], T]
) -> T | None:
    """Any chunk may show that the rows are wider, or that the file does not keep to RFC 4180."""
    while not splitter.lenient and (cuts := strict_cuts(text, splitter, budget)):
        try:
            return use(splitter, cuts)
        except SplitAgain as fault:
            splitter = replace(splitter, width=fault.width, lenient=not fault.width)
    return None


def _leniently_split(
    text: Tidy, splitter: Splitter, backend: Backend
) -> tuple[Splitter, Sequence[Cut]]:
    budget, start = backend.budget, text.start
    found = Parts.made(backend, 1, lambda _: lenient_cuts(splitter, start, budget))
    ((cuts, width),) = found.gather(f"Finding the rows of {text.file.name}")
    return replace(splitter, width=width, lenient=True), cuts


def _plan(
    splitter: Splitter, cuts: Sequence[Cut], options: ReadOptions, backend: Backend
) -> ReadingPlan:
    grid = LongGrid(splitter, cuts)
    layout = laid_out(grid, partial(LongBody, grid, backend), options)
    if layout is None:
        return _no_rows(grid.source)
    body, kept = layout.body, layout.kept
    table = layout.table([pl.Series(dtype=pl.String)] * len(layout.names))
    nulls, named = body.null_counts(), zip(kept.places, layout.names.values(), strict=False)
    blank = frozenset(name for at, name in named if nulls[at] == len(body))
    runs = [
        RowRun(size, partial(_columns, splitter, piece, kept))
        for piece, size in zip(body.pieces, body.sizes, strict=True)
        if size and layout.names
    ]
    return ReadingPlan(FileOutline(table, sum(run.n_rows for run in runs), blank), runs)


def _columns(splitter: Splitter, piece: Piece, kept: KeptColumns) -> list[Columns]:
    return [kept.of(piece.rows(splitter.grid))]
