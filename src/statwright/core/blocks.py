"""The pieces from which a result's display is built. Every renderer knows all of them."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal

from statwright.core import words
from statwright.core.charts import Chart, Panels
from statwright.core.findings import Finding


@dataclass(frozen=True)
class Text:
    """A paragraph. ``link`` is the anchor of the section that holds its evidence.

    A formula keeps its lines. So does a sketch, which stands in for a chart in the terminal.
    """

    text: str
    style: Literal["plain", "muted", "formula", "sketch", "point"] = "plain"
    link: str = ""


@dataclass(frozen=True)
class Facts:
    """Labelled figures."""

    items: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Grid:
    """A table of finished text. ``align`` has an "l" or an "r" for each column.

    On a page, ``bars`` draws a bar of that share of the full width behind each row's first cell,
    and ``links`` makes that cell lead to a section. With ``keys``, which holds the unrounded
    number behind each cell or else None, the grid is one to explore: a page scrolls it and sorts
    it by any column, and the terminal shows only its start.
    """

    headers: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    align: str
    title: str = ""
    bars: tuple[float, ...] = ()
    links: tuple[str, ...] = ()
    keys: tuple[tuple[float | None, ...], ...] = ()

    @classmethod
    def of(
        cls,
        rows: Iterable[Mapping[str, Any]],
        fields: Mapping[str, str] | None = None,
        *,
        title: str = "",
        formats: Mapping[str, Callable[[Any], str]] | None = None,
        sortable: bool = False,
    ) -> "Grid":
        """Show rows of a result's table. ``fields`` maps each shown field to its header."""
        records = list(rows)
        if fields is None:
            fields = {name: name for name in (records[0] if records else ())}
        show = {name: (formats or {}).get(name, _format_for(name)) for name in fields}
        cells = tuple(tuple(show[name](row[name]) for name in fields) for row in records)
        align = "".join(
            "l" if any(isinstance(row[name], str | tuple | list) for row in records) else "r"
            for name in fields
        )
        keys = tuple(tuple(_key(row[name]) for name in fields) for row in records if sortable)
        return cls(tuple(fields.values()), cells, align, title, keys=keys)

    def capped(self, most: int = 60) -> "list[Block]":
        """The start of a long grid, and a line that leaves the rest to the JSON."""
        if len(self.rows) <= most:
            return [self]
        more = words.counted(len(self.rows) - most, "more line")
        rest = Text(f"… and {more}, which --json gives.", "muted")
        return [replace(self, rows=self.rows[:most]), rest]


def _key(value: Any) -> float | None:
    """JSON has no infinity, so the largest number stands in for it."""
    if not isinstance(value, Real) or math.isnan(value):
        return None
    return max(-sys.float_info.max, min(float(value), sys.float_info.max))


def _format_for(field: str) -> Callable[[Any], str]:
    if field in ("p_value", "p_adjusted"):
        return words.p_value
    return words.share if field.endswith("share") else cell


def cell(value: Any) -> str:
    """Any value of a result as text."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return value
    if isinstance(value, tuple | list):
        return ", ".join(map(cell, value))
    return words.number(value)


@dataclass(frozen=True)
class Sparkline:
    """A bare histogram for a card. Heights and tick positions are shares, from 0 to 1."""

    heights: tuple[float, ...]
    tips: tuple[str, ...]
    ticks: tuple[tuple[float, str], ...]
    caption: str


@dataclass(frozen=True)
class Section:
    """Blocks under a heading.

    On a page, ``cards`` and ``gallery`` set their child sections side by side, narrow or wide,
    and ``folded`` opens on a click. The terminal leaves out a section that is ``page_only``.
    """

    title: str
    blocks: tuple["Block", ...]
    layout: Literal["plain", "cards", "gallery", "card", "folded"] = "plain"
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


def unplaced(findings: Iterable[Finding], blocks: Iterable[Block]) -> list[Finding]:
    """The findings that the blocks do not show, and which therefore follow them."""
    placed = {block for block in walk(blocks) if isinstance(block, Finding)}
    return [finding for finding in findings if finding not in placed]
