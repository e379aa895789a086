"""Which layout the data have. One that is in doubt is refused, with the options that settle it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import Blank, option, option_list
from statwright.readers.baskets import cells, tables
from statwright.readers.baskets.lines import read_lines
from statwright.readers.baskets.lists import from_lists
from statwright.readers.baskets.signs import wander
from statwright.readers.counts import with_counts, with_evident_counts
from statwright.readers.options import ReadOptions
from statwright.readers.reader import files_in
from statwright.table.baskets import Layout, NamedBaskets
from statwright.table.column import ColumnType
from statwright.table.periods import names_a_period, with_periods
from statwright.table.table import Source, Table

_BASKET = re.compile(
    r"(?i)^(order|basket|cart|invoice|receipt|bill|ticket|session|trans\w*|tid|txn)s?$"
)
_ITEM = re.compile(r"(?i)item|product|article|artikel|sku|description|goods")
_FOR_TABLES = ("types", "order", "keep_rows", "decimal", "dates", "bounds")
_SAMPLE_ROWS, _MANY_LABELS = 2000, 30


@frozen
class LayoutRequest:
    """What the user said about the layout. ``statwright.rules`` documents each of these."""

    layout: Layout | None
    basket: Sequence[str]
    item: str | None
    columns: Sequence[str]
    bins: int
    counts_in: str | None
    is_filtered: bool = False

    def __post_init__(self) -> None:
        implied = "orders" if self.basket else "list" if self.item else None
        layout = option("layout", self.layout)
        if self.layout in ("orders", "list") and not implied:
            needed = option_list("basket", "item") if self.layout == "orders" else option("item")
            raise StatwrightError(f"{layout} needs {needed} to name the columns.")
        if implied and (self.columns or self.layout not in (None, implied)):
            given = option("columns") if self.columns else layout
            other = f"{option('item')} without " * (not self.basket) + option("basket")
            raise StatwrightError(f"{given} does not go with {other}. Leave out one of them.")
        if self.item in self.basket:
            raise StatwrightError(f"{option_list('basket', 'item')} must name different columns.")

    @property
    def types(self) -> dict[str, ColumnType]:
        """Order 9999 and product 999 are no missing codes, and 007 is not 7."""
        types: dict[str, ColumnType] = dict.fromkeys(self.basket, "identifier")
        return types | ({self.item: "category" if self.basket else "text"} if self.item else {})


def read_baskets(
    data: Any, shape: LayoutRequest, reading: Mapping[str, Any], read: Callable[..., Table]
) -> NamedBaskets:
    """``reading`` holds options of ``read``, which opens data that are a table after all."""
    options = ReadOptions.of({name: reading[name] for name in reading.keys() - _FOR_TABLES})
    named = shape.basket or shape.item or shape.columns or shape.counts_in not in (None, "none")
    hint = ""
    if not (named or shape.is_filtered) and shape.layout in (None, "lines"):
        if isinstance(data, Iterator) and not hasattr(data, "read"):
            data = list(data)
        if isinstance(data, list | tuple) and data and all(map(_is_collection, data)):
            return from_lists(data, Source("the list", "Python"), options)
        if files := files_in(data, options.memory):
            if found := read_lines(files, options, sure=shape.layout == "lines"):
                return found
            data = files
            if not shape.layout:
                hint = f" If it has a basket on each line, give {option('layout', 'lines')}."
    own = {name: kind for name, kind in shape.types.items() if not names_a_period(name)}
    types = ({} if isinstance(data, Table) else own) | dict(reading.get("types") or {})
    try:
        table = read(data, **{**reading, "types": types})
    except StatwrightError as error:
        raise StatwrightError(f"{error}{hint}") from error
    table = with_periods(table, [*shape.basket, shape.item, *shape.columns])
    if shape.counts_in is not None:
        table = with_counts(table, shape.counts_in)
    if shape.basket:
        return cells.from_orders(table, shape.basket, shape.item or _other(table, shape.basket))
    table = with_evident_counts(table, (shape.item, *shape.columns))
    # The reader has used the options that name columns.
    options = options.among(table.columns)
    options = ReadOptions(as_written=options.as_written, as_written_in=options.as_written_in)
    if shape.item:
        return cells.from_list_column(table, table.column(shape.item).name, options)
    names = [table.column(name).name for name in dict.fromkeys(shape.columns)]
    if not names and shape.layout is None and (listed := _list_column(table)):
        return cells.from_list_column(table, listed, options)
    return _from_columns(table, names, shape, options)


def _is_collection(row: Any) -> bool:
    return isinstance(row, list | tuple | set | frozenset) or getattr(row, "ndim", 0) == 1


def _other(table: Table, keys: Sequence[str]) -> str:
    others = [name for name in table.columns if name not in {table.column(k).name for k in keys}]
    if len(others) != 1:
        raise StatwrightError(f"Name the column that holds the items with {option('item')}.")
    return others[0]


def _list_column(table: Table) -> str | None:
    """The one column that holds lists: within brackets, or with nothing but keys beside it."""
    signs = cells.signs_of_lists(table, table.names("category", "text", "identifier"))
    lists = [name for name in signs if signs[name].bracketed]
    evident = len(lists) == 1
    if not lists and len(table.names("category", "ordinal")) <= 2:
        lists = [name for name in signs if signs[name].bare]
        evident = len(lists) == 1 and {*table.columns} <= {*lists, *table.names("identifier")}
    if lists and not evident:
        raise _in_doubt(table, "a basket in each cell of a column", option("item", lists[0]))
    return next(iter(lists), None)


def _from_columns(
    table: Table, names: list[str], shape: LayoutRequest, options: ReadOptions
) -> NamedBaskets:
    left_out = [] if names else _keys(table, shape.layout)
    names = names or [name for name in table.columns if name not in left_out]
    layout = shape.layout
    if layout is None and names and tables.are_flags(table, names):
        layout = "matrix"
    elif layout is None and not shape.columns:
        _refuse_other_layouts(table, names)
    if not names:
        raise StatwrightError(
            f"{words.opening(table.name)} has only identifiers and free text. Name the columns "
            f"to use with {option('columns')}, or give {option('layout', 'lines')} for a basket on "
            "each line."
        )
    if layout == "lines":
        found = cells.from_spread(table, names, options)
    elif layout == "matrix":
        found = tables.from_matrix(table, names)
    else:
        found = tables.from_values(table, names, shape.bins)
    if not left_out:
        return found
    note = f"Left out {words.listing(left_out)}, as identifiers or free text"
    return replace(found, reading=f"{found.reading} {note}; see {option('columns')}.")


def _keys(table: Table, layout: Layout | None) -> list[str]:
    """Identifiers, free text, and a first column that names each row."""
    keys = table.names("identifier") + ([] if layout == "lines" else table.names("text"))
    first, *others = table.columns
    if first in keys or not others or layout == "table":
        return keys
    apart = bool(_BASKET.match(first)) or tables.are_flags(table, others)
    return keys + [first] * (apart and _n_distinct(table, first) == table.n_rows > 2)


def _n_distinct(table: Table, name: str) -> int:
    return table.distinct(name, 0).n_distinct


def _refuse_other_layouts(table: Table, names: list[str]) -> None:
    """Read as column=value items, these would give rules that mean nothing."""
    width = len(table.columns)
    paired = width == 2 and any(_n_distinct(table, name) > _MANY_LABELS for name in table.columns)
    paired = paired and all(table.tally(name).is_whole for name in table.names("number"))
    for name, column in table.columns.items():
        keylike = column.type == "identifier" or _BASKET.match(name)
        if (keylike or paired) and width > 1 and _n_distinct(table, name) < 0.9 * table.n_rows:
            items = (other for other in table.columns if other != name and _ITEM.search(other))
            both = option("basket", name), option("item", next(items, Blank("COLUMN")))
            raise _in_doubt(table, "order lines", " and ".join(both))
    labels = table.names("category", "text")
    sample = table.cases(range(min(table.n, _SAMPLE_ROWS)), labels).rows() if labels[1:] else []
    if len(labels) >= len(names) > 1 and wander([[cell or "" for cell in row] for row in sample]):
        raise _in_doubt(
            table, "a basket in each row, one item to a cell", option("layout", "lines")
        )
    if len(names) > 2 and all(table.column(name).type == "number" for name in names):
        tallies = [tally for tally in table.tallies(names) if tally.n]
        positive = (tally.n - tally.count_below(0, inclusive=True) for tally in tallies)
        if all(tally.low >= 0 for tally in tallies) and 2 * sum(positive) < table.n * len(names):
            raise _in_doubt(table, "a matrix of quantities", option("layout", "matrix"))


def _in_doubt(table: Table, seeming: str, settling: str) -> StatwrightError:
    return StatwrightError(
        f"{words.opening(table.name)} may hold {seeming}. If so, give {settling}. To take each row "
        f"as column=value items, give {option('layout', 'table')}."
    )
