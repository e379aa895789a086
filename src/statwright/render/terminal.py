"""A result as lines of text."""

import re
import shutil
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from rich.cells import cell_len

from statwright.core import words
from statwright.core.blocks import Block, Facts, Grid, Section, Text, unplaced
from statwright.core.findings import Finding
from statwright.core.spelling import option
from statwright.render.safe import QUOTED_FLAG, visible

if TYPE_CHECKING:
    from statwright.core.result import Result

Line = tuple[str, str]
"""Text and its Rich style. The text is never read as markup."""

_BLANK: Line = ("", "")
_STYLES = {"problem": "bold red", "caution": "yellow", "note": ""}
_WIDEST_PROSE = 100
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 30, 7
# Advice would not paste with a break inside its quotes: a flag's value, or a keyword's strings.
_STRING = r'"(?:[^"\\]|\\.)*"'
_QUOTED_ADVICE = re.compile(rf"{QUOTED_FLAG.pattern}|=[\[{{]*{_STRING}(?:[,:] \[?{_STRING})*")


def plain_text(result: "Result") -> str:
    return "\n".join(text for text, _ in lines(result, shutil.get_terminal_size((100, 24))[0]))


def lines(result: "Result", width: int) -> list[Line]:
    """The conclusion, the body, then the notes and findings, with blank lines between."""
    closing = [line for note in result.notes for line in _wrapped(note, width)]
    for finding in unplaced(result.findings, result.blocks):
        closing += _finding(finding, width)
    if result.r_call:
        # Never wrapped, since a break inside a name would spoil the pasted call.
        closing.append((f"In R: {visible(result.r_call)}", "dim"))
    parts = [_wrapped(result.conclusion, width, "bold"), *_parts(result.blocks, width), closing]
    return [line for part in parts if part for line in (_BLANK, *part)][1:]


def _parts(blocks: Iterable[Block], width: int) -> Iterator[list[Line]]:
    for listed, run in groupby(blocks, _is_listed):
        parts = list(_separate_parts(run, width))
        yield from [[line for part in parts for line in part]] if listed else parts


def _is_listed(block: Block) -> bool:
    """Points and findings follow each other without blank lines."""
    return isinstance(block, Finding) or (isinstance(block, Text) and block.style == "point")


def _separate_parts(blocks: Iterable[Block], width: int) -> Iterator[list[Line]]:
    for block in blocks:
        match block:
            case Text(style="formula" | "sketch"):
                yield [(f"    {visible(line)}", "") for line in block.text.split("\n")]
            case Text(style="point"):
                yield _wrapped(f"- {block.text}", width, hang=2)
            case Text():
                is_dim = block.style in ("muted", "footnote", "reference")
                yield _wrapped(block.text, width, "dim" * is_dim, 2 * (block.style == "reference"))
            case Finding():
                yield _finding(block, width)
            case Facts():
                yield _grid(Grid((), tuple((name, str(cell)) for name, cell in block.items)), width)
            case Grid() if block.is_long:
                yield _preview(block, width)
            case Grid():
                yield _grid(block, width)
            case Section(page_only=False):
                first, *rest = [part for part in _parts(block.blocks, width) if part] or [[]]
                if first:
                    yield _wrapped(block.title, width, "bold") + first
                yield from rest


def _finding(finding: Finding, width: int) -> list[Line]:
    text = f"{finding.severity.capitalize()}: {finding.message}"
    return _wrapped(text, width, _STYLES[finding.severity], hang=2)


def _wrapped(text: str, width: int, style: str = "", hang: int = 0) -> list[Line]:
    pieces = textwrap.wrap(
        _QUOTED_ADVICE.sub(lambda advice: advice[0].replace(" ", "\0"), visible(text)),
        min(width, _WIDEST_PROSE),
        subsequent_indent=" " * hang,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [(piece.replace("\0", " "), style) for piece in pieces]


def _grid(grid: Grid, width: int) -> list[Line]:
    """Columns that do not fit continue below, each part led by the first column again."""
    every = [grid.headers, *grid.rows] if grid.headers else grid.rows
    sides = grid.sides
    longest = max(40, width - 30) if len(sides) <= 3 else 40
    rows = [[words.shortened(visible(str(cell)), longest) for cell in row] for row in every]
    for at, row in enumerate(rows[bool(grid.headers) :]):
        row[0] = "  " * (at in grid.indented) + row[0]
    sizes = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    out = _wrapped(grid.title, width, "bold")
    parts, note = _fitting(sizes, width, grid.spanners), grid.note
    needed = [at for at, header in enumerate(grid.headers) if header != grid.spare]
    if len(parts) > 1 and needed and sum(sizes[at] + 2 for at in needed) <= width:
        parts, note = [needed], f"{note} A wider window, or {option('json')}, gives {grid.spare}."
    for number, part in enumerate(parts):
        out += [_BLANK] if number else []
        out += [(_spanners(grid, part, sizes), "dim")] if grid.spanners else []
        for position, row in enumerate(rows):
            text = "".join("  " + _padded(row[i], sizes[i], sides[i]) for i in part)
            out.append((text.rstrip(), "dim" if grid.headers and not position else ""))
    return [*out, _BLANK, *_wrapped(note.strip(), width, "dim")] if note else out


def _spanners(grid: Grid, part: Sequence[int], sizes: Sequence[int]) -> str:
    line = ""
    for text, run in groupby(part, grid.spanners.__getitem__):
        room = sum(sizes[column] + 2 for column in run) - 2
        line += "  " + _padded(words.shortened(visible(text), room) if text else "", room, "r")
    return line.rstrip()


def _preview(grid: Grid, width: int) -> list[Line]:
    """The first rows and columns of a grid that is made for a page."""
    kept = slice(_PREVIEW_COLUMNS)
    rows = tuple(row[kept] for row in grid.rows[:_PREVIEW_ROWS])
    shown = _grid(Grid(grid.headers[kept], rows, title=grid.title), width)
    cut = {"rows": len(grid.rows) > _PREVIEW_ROWS, "columns": len(grid.headers) > _PREVIEW_COLUMNS}
    more = words.listing(name for name, is_cut in cut.items() if is_cut)
    rest = f"  … and more {more}, which a saved page and {option('json')} give."
    return [*shown, (rest, "dim")] if more else shown


def _fitting(sizes: Sequence[int], width: int, spanners: Sequence[str]) -> list[list[int]]:
    """Columns under one spanner stay together if they can."""

    def fit(*columns: int) -> bool:
        return sum(sizes[column] + 2 for column in columns) <= width

    parts = [[0]] if sizes else []
    for _, run in groupby(range(1, len(sizes)), lambda at: (spanners and spanners[at]) or at):
        own = list(run)
        for together in [own] if fit(0, *own) else [[column] for column in own]:
            if len(parts[-1]) > 1 and not fit(*parts[-1], *together):
                parts.append([0])
            parts[-1] += together
    return parts


def _padded(text: str, size: int, align: str) -> str:
    room = " " * (size - cell_len(text))
    return room + text if align == "r" else text + room
