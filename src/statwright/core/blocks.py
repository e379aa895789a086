"""The pieces from which a result's display is built. Every renderer knows all of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, Literal

from statwright.core import cells, words
from statwright.core.cells import Cell
from statwright.core.charts import Chart, Panels
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.spelling import option


@frozen
class Text:
    """A paragraph. ``link`` is the anchor of the section that holds its evidence.

    A formula keeps its lines. So does a sketch, which stands in for a chart in the terminal.
    A paper sets a footnote under the first table beside it, and gathers the references at its end,
    each with its ``stressed`` part in italics. It leaves out a closing sentence that is to be said
    ``once``, if it has said it already. A line that ``tells_of_rest`` of the grid above gives way
    on a page, which can show that rest.
    """

    text: str
    style: Literal["plain", "muted", "formula", "sketch", "point", "footnote", "reference"] = (
        "plain"
    )
    link: str = ""
    stressed: str = ""
    once: str = ""
    tells_of_rest: bool = False


@frozen
class Facts:
    """Labelled figures."""

    items: tuple[tuple[str, Cell], ...]

    @classmethod
    def of(cls, figures: Mapping[str, Cell]) -> "Facts":
        return cls(tuple(figures.items()))


@frozen
class Grid:
    """A table of cells.

    On a page, ``bars`` draws a bar of that share of the full width behind each row's first cell,
    and ``links`` makes that cell lead to a section. One that ``is_long`` is there to be explored: a
    page scrolls it, and the terminal shows only its start.

    ``spanners`` has for each column the header that it shares with its neighbours, or "". The rows
    at the places in ``indented`` belong to one above, and those in ``totals`` sum others up.

    A paper calls the table by its ``caption``, or else its title, and gives each column one
    precision unless the formats go ``by_row``. It has room for the ``rest`` of a capped grid, and
    a page sorts and searches that too. The terminal leaves out the column headed ``spare`` if the
    others then fit its width.
    """

    headers: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    title: str = ""
    bars: tuple[float, ...] = ()
    links: tuple[str, ...] = ()
    is_long: bool = False
    note: str = ""
    spanners: tuple[str, ...] = ()
    indented: tuple[int, ...] = ()
    totals: tuple[int, ...] = ()
    caption: str = ""
    by_row: bool = False
    rest: Sequence[tuple[Cell, ...]] = ()
    spare: str | None = None

    @property
    def spans(self) -> list[tuple[str, int]]:
        """Each spanner, and how many columns it covers."""
        return [(text, len(list(run))) for text, run in groupby(self.spanners)]

    @property
    def sides(self) -> str:
        """An "r" for each column that holds numbers, and an "l" for any other."""
        columns = zip(*self.rows, strict=True) if self.rows else ((text,) for text in self.headers)
        return "".join("l" if all(isinstance(c, str) for c in one) else "r" for one in columns)

    @classmethod
    def of(
        cls,
        rows: Iterable[Mapping[str, Any]],
        fields: Mapping[str, str] | None = None,
        *,
        title: str = "",
        caption: str = "",
        formats: Mapping[str, Callable[[Any], Cell]] | None = None,
        is_long: bool = False,
    ) -> "Grid":
        """Show rows of a result's table. ``fields`` maps each shown field to its header."""
        records = list(rows)
        if fields is None:
            fields = {name: name for name in (records[0] if records else ())}
        show = {name: (formats or {}).get(name, _format_for(name)) for name in fields}
        shown = tuple(tuple(show[name](row[name]) for name in fields) for row in records)
        return cls(tuple(fields.values()), shown, title=title, is_long=is_long, caption=caption)

    def capped(self, most: int = 60) -> "list[Block]":
        """The start of a long grid, and a line that leaves the rest to the JSON."""
        start = replace(self, rows=self.rows[:most], rest=self.rows[most:])
        return start.out_of(len(self.rows), "more line")

    def out_of(self, total: int, noun: str = "") -> "list[Block]":
        """The same for a grid that was built from only some of a table's rows."""
        return [self, *left_to_json(total - len(self.rows), noun)]


def left_to_json(count: int, noun: str) -> list[Text]:
    more = words.counted(count, noun) if noun else f"{count:,} more"
    line = f"… and {more}, which {option('json')} gives."
    return [Text(line, "muted", tells_of_rest=True)] if count > 0 else []


def _format_for(field: str) -> Callable[[Any], Cell]:
    if field in ("p_value", "p_adjusted"):
        return cells.p_value
    return cells.share if field.endswith("share") else cells.of


@frozen
class Sparkline:
    """A bare histogram for a card. Heights and tick positions are shares, from 0 to 1."""

    heights: tuple[float, ...]
    tips: tuple[str, ...]
    ticks: tuple[tuple[float, str], ...]
    caption: str


@frozen
class Section:
    """Blocks under a heading.

    On a page, ``cards`` and ``gallery`` set their child sections side by side, narrow or wide,
    and ``folded`` opens on a click. The terminal leaves out a section that is ``page_only``, and a
    paper leaves out an ``aside`` and opens with the ``paragraphs`` that were written for it.
    """

    title: str
    blocks: tuple["Block", ...]
    layout: Literal["plain", "cards", "gallery", "card", "folded", "aside", "paragraphs"] = "plain"
    anchor: str = ""
    tag: str = ""
    page_only: bool = False


Block = Text | Facts | Grid | Sparkline | Chart | Panels | Section | Finding


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """Every block, those within sections too, in reading order."""
    for block in blocks:
        yield block
        if isinstance(block, Section):
            yield from walk(block.blocks)


def mapped(blocks: Iterable[Block], change: Callable[[Block], Block | None]) -> tuple[Block, ...]:
    """The blocks, each changed or dropped in reading order. A section that is emptied goes too."""
    kept = []
    for block in blocks:
        changed = change(block)
        if isinstance(changed, Section) and changed.blocks:
            inner = mapped(changed.blocks, change)
            changed = replace(changed, blocks=inner) if inner else None
        kept += [changed] if changed else []
    return tuple(kept)


def unplaced(findings: Iterable[Finding], blocks: Iterable[Block]) -> list[Finding]:
    """The findings that the blocks do not show, and which therefore follow them."""
    placed = {block for block in walk(blocks) if isinstance(block, Finding)}
    return [finding for finding in findings if finding not in placed]
