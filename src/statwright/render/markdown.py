"""A result as Markdown."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING
from urllib.parse import quote

from statwright.core.blocks import Block, Facts, Grid, Section, Text, unplaced
from statwright.core.cells import Cell
from statwright.core.charts import Chart, Panels
from statwright.core.findings import Finding
from statwright.render.safe import visible

if TYPE_CHECKING:
    from statwright.core.result import Result

# Markup anywhere, the starts of bare links, and what would begin a list at the start of a line.
_ACTIVE = re.compile(
    r"[\\`*\[\]<>|#~$&@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=](?![\d.])|(?<=^\d)[.)] "
)


def markdown(result: "Result", pictures: Iterable[str] = ()) -> str:
    """The text and tables. A chart leaves its caption, after its file among ``pictures`` if any."""
    files = iter(pictures)
    parts = [
        *([f"# {_text(result.title)}"] if result.title else []),
        _text(result.conclusion),
        *_blocks(result.blocks, 2, files),
        *map(_text, result.notes),
        *_blocks(unplaced(result.findings, result.blocks), 2, files),
        *_blocks(
            [Text("In R:"), Text(result.r_call, "formula")] if result.r_call else [], 2, files
        ),
    ]
    return "\n\n".join(part for part in parts if part) + "\n"


def _text(text: Cell) -> str:
    return _ACTIVE.sub(lambda found: "\\" + found[0], visible(str(text)).strip())


def _blocks(blocks: Iterable[Block], depth: int, files: Iterator[str]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Text(style="formula" | "sketch"):
                lines = "\n".join(f"    {visible(line)}" for line in block.text.split("\n"))
                # The comment ends any list above, within which this indent would not be code.
                yield f"<!-- -->\n\n{lines}"
            case Text():
                yield ("- " if block.style == "point" else "") + _text(block.text)
            case Facts():
                yield "\n".join(f"- {_text(name)}: {_text(value)}" for name, value in block.items)
            case Grid():
                yield f"**{_text(block.title)}**" if block.title else ""
                yield _grid(block)
                yield _text(block.note)
            case Finding():
                yield f"> **{block.severity.capitalize()}:** {_text(block.message)}"
            case Chart() | Panels():
                if file := next(files, None):
                    yield f"![{_text(block.title)}]({quote(file)})"
                yield _text(block.caption)
            case Section():
                tag = f" ({_text(block.tag)})" if block.tag else ""
                yield f"{'#' * depth} {_text(block.title)}{tag}" if block.title else ""
                yield from _blocks(block.blocks, depth + bool(block.title), files)


def _grid(grid: Grid) -> str:
    rule = [":--" if side == "l" else "--:" for side in grid.sides]
    blanks = [""] * len(rule)
    named = zip(grid.spanners or blanks, grid.headers or blanks, strict=True)
    rows = [[_text(": ".join(filter(None, names))) for names in named], rule]
    for at, row in enumerate(grid.rows):
        texts = [f"**{text}**" if text and at in grid.totals else text for text in map(_text, row)]
        rows.append(["&emsp;" * (at in grid.indented) + texts[0], *texts[1:]])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
