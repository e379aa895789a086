"""A long CSV file that fits in memory, split in chunks so that its text is never all held."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from threading import Lock
from typing import Any

import polars as pl

from statwright.core.budget import Budget
from statwright.core.progress import in_threads
from statwright.engine.parts import IN_MEMORY, InThreads
from statwright.readers.files import File
from statwright.readers.layout.body import BodyRows
from statwright.readers.layout.grid import TextGrid, kind_of
from statwright.readers.layout.table import FoundTable, laid_out
from statwright.readers.options import ReadOptions
from statwright.readers.parted.chunks import Chunk, Cut, Splitter
from statwright.readers.parted.long_grid import LongBody, LongGrid
from statwright.readers.parted.plain_chunks import split_plainly
from statwright.readers.parted.text_files import splitter_for, strictly_split
from statwright.readers.parted.tidy import tidy
from statwright.readers.raw import RawTable
from statwright.readers.values.cells import Cells, Whole, places
from statwright.readers.values.compact import CompactPart, form_of

BUDGET: Budget = replace(IN_MEMORY.budget, cells=1 << 21)
# Each column of each chunk costs some calls, which a chunk of few rows does not repay.
_MOST_COLUMNS = 100
_MOST_FAILED = 2
_NUMBERS = {"whole": pl.Int64(), "pointed": pl.Float64()}


class _Compacting:
    """What is kept of each chunk. The rows of the file that are ``picked`` also keep their text."""

    def __init__(self, grid: LongGrid, start: int) -> None:
        first = list(zip(*grid.rows(start, grid.view), strict=True)) or [()] * grid.width
        self.forms = list(map(form_of, first))
        self.picked: list[int] = (places(max(grid.height - start, 0)) + start).to_list()
        self.picks: dict[int, tuple[Any, ...]] = {}
        self._labels = [pl.Categories.random() for _ in first]
        self._splitter, self._start, self._n_failed = grid.splitter, start, 0
        above = grid.rows(0, min(start, grid.view))
        self._dtypes = [
            _NUMBERS.get(form, pl.String())
            if start <= grid.view
            and all(kind_of(row[at]) != "number" for row in above)
            and all(cell[-1:] in "0123456789" for cell in first[at])
            else pl.String()
            for at, form in enumerate(self.forms)
        ]

    def split(self, chunk: Chunk) -> TextGrid:
        """Straight to numbers, unless that has not paid."""
        first, splitter = chunk[0].row, self._splitter
        if first >= self._start and self._n_failed < _MOST_FAILED:
            own = [row for row in self.picked if first <= row < chunk[1].row]
            if found := split_plainly(splitter, chunk, self._dtypes, own):
                self.picks.update(zip(own, found[1], strict=True))
                return found[0]
            self._n_failed += 1
        return splitter.grid(chunk)

    def __call__(self, rows: BodyRows) -> list[CompactPart]:
        positions = rows.positions.to_numpy()
        for row, at in zip(self.picked, positions.searchsorted(self.picked).tolist(), strict=True):
            if row not in self.picks and at < len(positions) and positions[at] == row:
                self.picks[row] = tuple(column[at] for column in rows.columns)
        return list(map(CompactPart.of, rows.columns, self.forms, self._labels))


def read_long_text(file: File, options: ReadOptions) -> tuple[RawTable, dict[str, Whole]] | None:
    """The table without rows, and its columns. None if the file is better split whole."""
    backend = InThreads(BUDGET)
    text = tidy(file, options.encoding, backend)
    splitter = splitter_for(text, options)
    if splitter is None or splitter.width > _MOST_COLUMNS:
        return None

    def read(splitter: Splitter, cuts: Sequence[Cut]) -> tuple[RawTable, dict[str, Whole]] | None:
        grid, plans = LongGrid(splitter, cuts), dict[LongBody, _Compacting]()

        def body_from(start: int) -> LongBody:
            body = LongBody(grid, backend, start)
            plans[body] = plan = _Compacting(grid, start)
            body.split_quickly = plan.split
            body.expect(plan)
            return body

        layout = laid_out(grid, body_from, options)
        if layout is None or not len(layout.body) or not layout.names:
            return None
        table = layout.table([pl.Series(dtype=pl.String)] * len(layout.names))
        noted = table.noting(text.read_as.findings, encoding=text.read_as.encoding)
        return noted, _columns(layout, plans[layout.body])

    return strictly_split(text, splitter, BUDGET, read)


def _columns(layout: FoundTable[LongBody], plan: _Compacting) -> dict[str, Whole]:
    body, texts = layout.body, _TextAgain(layout)
    found = body.ask(plan)
    is_as_planned = len(body) == body.grid.height - plan.picked[0]
    columns = {}
    for number, (at, name) in enumerate(layout.names.items()):
        again = partial(texts.column, number)
        if at < len(plan.forms):
            picks = [plan.picks[row][at] for row in plan.picked] if is_as_planned else None
            whole = CompactPart.joined([parts[at] for parts in found])
            columns[name] = whole.cells(plan.forms[at], picks, again)
        else:
            columns[name] = Cells.of(again())
    return columns


class _TextAgain:
    """The file is split once more, for all columns, when a rule first needs the text of one."""

    def __init__(self, layout: FoundTable[LongBody]) -> None:
        body, self._kept = layout.body, layout.kept
        self._pieces = [piece for piece, size in zip(body.pieces, body.sizes, strict=True) if size]
        self._split, self._lock = body.grid.splitter.grid, Lock()
        self._parts: list[list[pl.Series]] = []

    def column(self, number: int) -> pl.Series:
        with self._lock:
            self._parts = self._parts or in_threads(
                lambda piece: self._kept.of(piece.rows(self._split)), self._pieces, "Reading"
            )
        return pl.concat([part[number] for part in self._parts]).alias("")
