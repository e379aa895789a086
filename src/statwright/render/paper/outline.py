"""A result as the flat run of headings, paragraphs, tables and figures that a paper has."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from statwright.core import cells
from statwright.core.blocks import Block, Facts, Grid, Section, Sparkline, Text, unplaced, walk
from statwright.core.charts import Chart, Figure, Panels
from statwright.core.findings import Finding
from statwright.core.frozen import frozen

if TYPE_CHECKING:
    from statwright.core.result import Result

MOST_PRINTED_ROWS = 500


@frozen
class Heading:
    """Level 0 is the title of a whole report."""

    text: str
    level: int


@frozen
class PaperTable:
    """One with no ``title``, such as a column's counts in a report, has no number."""

    title: str
    grid: Grid
    note: str = ""


@frozen
class PaperFigure:
    figure: Figure
    note: str


Item = Heading | Text | Finding | Sparkline | PaperTable | PaperFigure


def outline(result: "Result", *, most_rows: float = MOST_PRINTED_ROWS) -> list[Item]:
    """A result's notes stand under its first table. References stay where they were cited."""
    blocks, title = result.blocks, result.title or result.method.replace("_", " ")
    is_report = any(isinstance(block, Section) and block.anchor for block in blocks)
    opening = Text(result.conclusion)
    whole = (
        *([] if opening in walk(blocks) or not opening.text else [opening]),
        *blocks,
        *(Text(note, "muted" if is_report else "footnote") for note in result.notes),
        *unplaced(result.findings, blocks),
    )
    level = 0 if is_report else 1
    return [Heading(title, level), *_items(whole, title, level + 1, most_rows)]


def tables_of(result: "Result") -> list[PaperTable]:
    """Every numbered table with all of its rows, or if there is none the result's values."""
    items = outline(result, most_rows=float("inf"))
    if tables := [item for item in items if isinstance(item, PaperTable) and item.title]:
        return tables
    values = Facts.of({name: cells.of(value) for name, value in result.values.items()})
    table = PaperTable(result.title or result.method, _as_grid(values), " ".join(result.notes))
    return [table] if values.items else []


def _items(blocks: Sequence[Block], subject: str, level: int, most_rows: float) -> list[Item]:
    """``subject`` is the title of any table that has none of its own."""
    items: list[Item] = []
    said = {block.text for block in blocks if isinstance(block, Text)}
    for before, block in pairwise([None, *_led_by_paragraphs(blocks)]):
        assert block is not None
        match block:
            case Text(style="sketch") | Section(layout="aside"):
                pass
            case Text(style="muted") if isinstance(before, Grid) and before.rows:
                # The line that follows a grid that was cut short says that it was.
                if not before.rest or _is_too_long(before, most_rows):
                    items[-1] = _noted(items[-1], [block.text])
            case Grid() | Facts():
                grid = _as_grid(block)
                if not _is_too_long(grid, most_rows):
                    grid = replace(grid, rows=(*grid.rows, *grid.rest))
                if grid.rows:
                    items.append(PaperTable(grid.caption or grid.title or subject, grid, grid.note))
            case Chart() | Panels():
                figure = replace(block, title=block.title or subject)
                items.append(PaperFigure(figure, "" if block.caption in said else block.caption))
            case Section():
                items += _section(block, subject, level, most_rows)
            case _:
                items.append(block)
    return _with_notes_up(items)


def _led_by_paragraphs(blocks: Sequence[Block]) -> Sequence[Block]:
    """The paragraphs for a paper, if there are any, take the place of the opening conclusion."""
    for at, block in enumerate(blocks):
        if isinstance(block, Section) and block.layout == "paragraphs":
            texts = (text for text in walk(block.blocks) if isinstance(text, Text))
            return [*texts, *blocks[isinstance(blocks[0], Text) : at], *blocks[at + 1 :]]
    return blocks


def _with_notes_up(items: list[Item]) -> list[Item]:
    """Footnotes, and the findings that follow them, join the first table if there is one."""
    start = next((at for at, item in enumerate(items) if _is_footnote(item)), len(items))
    first = next((at for at in range(start) if isinstance(items[at], PaperTable)), None)
    if first is None:
        return items
    notes, warnings, rest = list[str](), list[Item](), items[first + 1 : start]
    for item in items[start:]:
        match item:
            case Text(style="footnote", text=text) | Finding(severity="note", message=text):
                notes.append(text)
            case Finding():
                warnings.append(item)
            case _:
                rest.append(item)
    return [*items[:first], _noted(items[first], notes), *warnings, *rest]


def _section(section: Section, subject: str, level: int, most_rows: float) -> list[Item]:
    title = f"{section.title} ({section.tag})" if section.tag else section.title
    match section.layout, section.blocks:
        case "card", (Text(text=said), Chart() | Panels() as figure):
            note = said, section.tag and f"Strength: {section.tag}.", figure.caption
            return [PaperFigure(figure, " ".join(filter(None, note)))]
        case "card", blocks if section.tag:
            return [Heading(title, level), *_card(blocks)]
    inner = _items(section.blocks, title or subject, level + bool(title), most_rows)
    is_lone = section.layout in ("card", "folded") and [type(item) for item in inner] == [
        PaperTable
    ]
    return [Heading(title, level), *inner] if title and inner and not is_lone else inner


def _card(blocks: Sequence[Block]) -> Iterator[Item]:
    """What is known of one column, kept short since a report has a card for each."""
    for block in blocks:
        match block:
            case Facts():
                names, figures = zip(*block.items, strict=True)
                yield PaperTable("", Grid(names, (figures,)))
            case Grid():
                yield PaperTable("", block)
            case Section():
                yield from _card(block.blocks)
            case Chart() | Panels():
                yield PaperFigure(block, block.caption)
            case _:
                yield block


def _is_footnote(item: Item) -> bool:
    return isinstance(item, Text) and item.style == "footnote"


def _is_too_long(grid: Grid, most_rows: float) -> bool:
    return len(grid.rows) + len(grid.rest) > most_rows


def _noted(table: Item, notes: Sequence[str]) -> PaperTable:
    assert isinstance(table, PaperTable)
    return replace(table, note=" ".join(filter(None, [table.note, *notes])))


def _as_grid(block: Grid | Facts) -> Grid:
    if isinstance(block, Grid):
        return block
    return Grid(("measure", "value"), block.items, by_row=True)
