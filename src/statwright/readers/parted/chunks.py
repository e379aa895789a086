"""A long text file cut into chunks of whole rows, each of which can be split by itself."""

import io
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

from statwright.core.budget import Budget, shown
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import read_option
from statwright.readers import limits
from statwright.readers.files import File
from statwright.readers.formats import delimited
from statwright.readers.layout.grid import Lines, TextGrid
from statwright.readers.parted.plan import grouped, part_bytes
from statwright.readers.parted.tidy import Tidy


@frozen
class Cut:
    """A place between rows, with the bytes, rows and lines that come before it."""

    byte: int
    row: int
    line: int


Chunk = tuple[Cut, Cut]


class SplitAgain(Exception):
    """A chunk has rows of this greater width, or with 0, does not keep to RFC 4180."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.width = width


@frozen
class Splitter:
    """How every chunk of one file is split. ``empty`` is its grid without any column."""

    file: File
    empty: TextGrid
    width: int
    quoted: bool
    escapes: bool
    lenient: bool

    def content(self, chunk: Chunk) -> bytes:
        """The chunk's rows, under one blank row.

        Without that, Polars could take the first bytes for a mark of encoding or compression.
        """
        start, end = (cut.byte for cut in chunk)
        # The line break before the chunk serves, which spares a copy.
        if start and (content := self.file.load(start - 1, end)).startswith(b"\n"):
            return content
        return b"\n" + self.file.load(start, end)

    def grid(self, chunk: Chunk) -> TextGrid:
        (start, end), content = chunk, self.content(chunk)
        if self.lenient:
            grid = delimited.split_leniently(content, self.empty, self.escapes, self.width)
        elif strict := delimited.split(content, self.empty, self.width, self.quoted):
            grid = strict
        else:
            raise SplitAgain(0)
        if grid.height != end.row - start.row + 1:
            if self.lenient:
                raise StatwrightError(f"{self.file.name} changed while it was being read.")
            raise SplitAgain(0)
        if grid.width > self.width:
            raise SplitAgain(grid.width)
        return placed_at(start, grid, content)


def placed_at(start: Cut, grid: TextGrid, content: bytes) -> TextGrid:
    renumbered = replace(grid, measure=partial(_renumbered, grid, start.line - 1))
    return delimited.unquoted(renumbered, content)


def _renumbered(grid: TextGrid, before: int) -> Lines:
    assert grid.lines is not None
    return replace(grid.lines, numbers=grid.lines.numbers.cast(int) + before)


def _longest_row(budget: Budget) -> int:
    return max(2 * limits.CELL_BYTES, part_bytes(budget))


def strict_cuts(text: Tidy, splitter: Splitter, budget: Budget) -> list[Cut] | None:
    """At line breaks outside quotation marks, or None where those are too far apart to trust."""
    cuts, n_quotes, n_lines = [Cut(text.start, 0, 0)], 0, 0
    for block in text.scan.blocks:
        breaks = block.by_quotes[n_quotes % 2] if splitter.quoted else block.every
        if breaks.count:
            cuts.append(Cut(breaks.end, cuts[-1].row + breaks.count, n_lines + breaks.lines))
        n_quotes, n_lines = n_quotes + block.n_quotes, n_lines + block.every.count
    if cuts[-1].byte < text.file.size:
        cuts.append(Cut(text.file.size, cuts[-1].row + 1, n_lines + 1))
    steps = list(pairwise(cuts))
    if max(end.byte - start.byte for start, end in steps) > _longest_row(budget) + budget.cells:
        return None
    sizes = [_fullness(*step, splitter.width, budget) for step in steps]
    # The rules come back to the first and the last rows, so their chunks are kept short.
    sizes[0] = 1
    if len(sizes) > 3:
        sizes[-2] = max(sizes[-2], 1 - sizes[-1] - 1e-9)
    spans = grouped(sizes, 1)
    return [*(cuts[span.start] for span in spans), cuts[-1]]


def _fullness(start: Cut, end: Cut, width: int, budget: Budget) -> float:
    rows, size = end.row - start.row, end.byte - start.byte
    return max(rows / budget.rows(width), size / part_bytes(budget))


def lenient_cuts(splitter: Splitter, start: int, budget: Budget) -> tuple[list[Cut], int]:
    """The cuts and the greatest width. With loose quoting, only reading from the start tells."""
    file, longest = splitter.file, _longest_row(budget)
    byte, n_lines = start, 0

    def lines(stream: io.TextIOWrapper) -> Iterator[str]:
        nonlocal byte, n_lines
        while line := stream.readline(longest + 1):
            byte += len(line) if line.isascii() else len(line.encode(errors="surrogateescape"))
            n_lines += 1
            yield line

    cuts, width, separator = [Cut(start, 0, 0)], 1, splitter.empty.separator or ""
    row, before, most_rows, most_bytes = 0, start, budget.rows(1), part_bytes(budget)
    with file.open() as raw:
        raw.seek(start)
        stream = io.TextIOWrapper(raw, "utf-8", "surrogateescape", newline="")
        for line, cells in delimited.records(lines(stream), separator, splitter.escapes, file.name):
            if len(cells) > width:
                limits.check_columns(width := len(cells), file.name)
                most_rows = budget.rows(width)
            if byte - before > longest:
                raise StatwrightError(
                    f"The row on line {line:,} of {file.name} takes over {shown(longest)}, which "
                    f"is more than a part holds. Raise {read_option('memory')}, or leave out its "
                    "longest cells."
                )
            row, before = row + 1, byte
            if row - cuts[-1].row >= most_rows or byte - cuts[-1].byte >= most_bytes:
                cuts.append(Cut(byte, row, n_lines))
    return cuts + [Cut(byte, row, n_lines)] * (row > cuts[-1].row), width
