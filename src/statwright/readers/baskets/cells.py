"""A table whose cells name the items: order lines, a column of lists, or an item in each cell."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import add
from typing import NamedTuple

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option
from statwright.engine import hashing
from statwright.engine.memory import MemoryEngine
from statwright.engine.series import is_gap
from statwright.numerics.arrays import Ints, ranges
from statwright.numerics.baskets import Baskets
from statwright.readers.baskets.items import READING, WrittenItems, in_cells
from statwright.readers.options import ReadOptions
from statwright.table.basket_parts import BasketParts
from statwright.table.baskets import NamedBaskets
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

_LISTED = r"""\s*(?:"([^"]*)"|'([^']*)'(?=\s*(?:,|$))|([^{0}]+))"""
_MARKS = ";|\n,"


def from_orders(table: Table, keys: Sequence[str], item: str) -> NamedBaskets:
    table, names = table.as_labels(item), [*(table.column(key).name for key in keys), item]
    used, levels = RowsUsed.of(table, names), table.column(item).levels
    lines = table.engine.pieces(names).map(partial(_order_lines, names))
    if lines.count > 1:
        # The lines of one basket may lie in any parts.
        count = hashing.buckets_for(lines, 4 * table.n_rows)
        numbered = [str(at) for at in range(len(keys))]
        lines = hashing.by_hash(lines.map(pl.DataFrame.unique), numbered, count)
    baskets = BasketParts(lines.map(partial(_orders, len(levels))).stored(READING))
    reading = f"Read a basket for each {words.listing(keys)}, with its items in {item}."
    findings = (*used.findings, *table.findings_on(names))
    return NamedBaskets(
        table.source, baskets, levels, "orders", reading, findings, n_dropped=used.n_dropped
    )


def _order_lines(names: Sequence[str], piece: MemoryEngine) -> pl.DataFrame:
    frame = piece.numbered_frame(names)
    return frame.filter(*(~is_gap(values) for values in frame)).select(pl.all().to_physical())


def _orders(n_items: int, lines: pl.DataFrame) -> Baskets:
    *keys, items = lines.get_columns()
    rows, n = np.zeros(len(items), np.intp), 0
    for key in keys:
        combined = rows * (len(items) + 1) + key.rank("dense").to_numpy().astype(np.intp)
        distinct, rows = np.unique(combined, return_inverse=True)
        n = len(distinct)
    return Baskets.of(rows, items.to_numpy().astype(np.intp), n, n_items)


class ListSigns(NamedTuple):
    """How many of a column's cells look like lists. A label counts once.

    ``by_mark`` counts the cells with each mark, and ``lengths`` are numbers of marks that occur.
    """

    n: int
    n_bracketed: int
    n_marked: int
    by_mark: Ints
    lengths: frozenset[int]

    @classmethod
    def of(cls, cells: pl.Series) -> "ListSigns":
        cells = cells.drop_nulls().cast(pl.String)
        marks = cells.str.count_matches("[,;|]")
        bracketed = cells.str.contains(r"(?s)^\s*(\[.*\]|\{.*\})\s*$")
        by_mark = np.array([cells.str.contains(mark, literal=True).sum() for mark in _MARKS])
        lengths = frozenset(marks.unique().head(2))
        return cls(len(cells), int(bracketed.sum()), int((marks > 0).sum()), by_mark, lengths)

    def merge(self, other: "ListSigns") -> "ListSigns":
        return ListSigns._make([*map(add, self[:-1], other[:-1]), self.lengths | other.lengths])

    @property
    def bracketed(self) -> bool:
        """Whether every cell is within brackets, as a frame's lists are once read."""
        return self.n_bracketed == self.n > 0

    @property
    def bare(self) -> bool:
        """Unlike "Bibb, Alabama" and its kin, lists differ in length."""
        return len(self.lengths) > 1 and 3 * self.n_marked > self.n


def signs_of_lists(table: Table, names: Sequence[str]) -> dict[str, ListSigns]:
    def signs(name: str) -> ListSigns:
        if (column := table.column(name)).is_labelled:
            return ListSigns.of(pl.Series(column.levels, dtype=pl.String))
        own = table.engine.pieces([name]).map(lambda piece: ListSigns.of(piece.stored[name].series))
        return own.reduce(ListSigns.merge)

    return dict(zip(names, table.each(signs, names, "Looking for lists"), strict=True))


def from_list_column(table: Table, name: str, options: ReadOptions) -> NamedBaskets:
    used, signs = RowsUsed.of(table, [name]), signs_of_lists(table, [name])[name]
    if not (signs.bracketed or signs.by_mark.any()):
        raise StatwrightError(
            f"The cells of {words.quoted(name)} hold no lists with commas, semicolons or bars. If "
            f"each row is one item of a basket, name the basket's column with {option('basket')}."
        )
    mark = None if signs.bracketed else _MARKS[signs.by_mark.argmax()]
    cells = table.engine.pieces([name]).map(partial(_listed, name, mark))
    reading = f"Read a basket from each list in {name}."
    found = in_cells(cells, options, (table.source, "list", reading), table.counts_in is not None)
    findings = (*used.findings, *found.findings, *table.findings_on([name]))
    return replace(found, findings=findings, n_dropped=used.n_dropped)


def _listed(name: str, mark: str | None, piece: MemoryEngine) -> WrittenItems:
    """Each distinct cell is split once."""
    texts = piece.stored[name].series.cast(pl.String)
    weights = None if piece.weights is None else piece.weights[texts.is_not_null().to_numpy()]
    texts = texts.drop_nulls()
    distinct = texts.unique()
    once = WrittenItems.of_lists(_items_in(cell, mark) for cell in distinct)
    which = texts.cast(pl.Enum(distinct)).to_physical().to_numpy()
    places = ranges((np.cumsum(once.sizes) - once.sizes)[which], once.sizes[which])
    return WrittenItems(once.items.gather(places), once.sizes[which], weights)


def _items_in(cell: str, mark: str | None) -> list[object]:
    """A list as JSON, Python or PostgreSQL writes it, or else bare with this mark."""
    if mark is None:
        with suppress(ValueError, RecursionError):
            if isinstance(items := json.loads(cell), list):
                return items
        cell, mark = cell.strip()[1:-1], ","
    return ["".join(parts).strip() for parts in re.findall(_LISTED.format(mark), cell)]


def from_spread(table: Table, names: Sequence[str], options: ReadOptions) -> NamedBaskets:
    """Each row's cells are its items, whatever their columns."""

    def in_rows(piece: MemoryEngine) -> WrittenItems:
        stacked = pl.concat([piece.stored[name].series.cast(pl.String) for name in names])
        cells = stacked.gather(np.arange(len(stacked)).reshape(len(names), -1).T.ravel())
        return WrittenItems(cells, np.full(piece.n_rows, len(names)), piece.weights)

    reading = f"Read a basket from each row, with its items in {words.listing(names, most=3)}."
    cells = table.as_labels(*names).engine.pieces(names).map(in_rows)
    found = in_cells(cells, options, (table.source, "lines", reading), table.counts_in is not None)
    if header := [name for name in names if name in found.items]:
        raise StatwrightError(
            f"The first row of {table.name} was taken for a header, but {words.quoted(header[0])} "
            f"is an item. Give {option('header_rows', 0)}."
        )
    return replace(found, findings=(*found.findings, *table.findings_on(names)))
