"""Cells that each name an item become baskets."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count
from operator import add
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.spelling import option
from statwright.engine.parts import IN_MEMORY, Parts
from statwright.engine.series import to_array
from statwright.numerics.arrays import Floats, Ints, ranges
from statwright.numerics.baskets import Baskets
from statwright.readers.formats.records import series_of
from statwright.readers.options import ReadOptions
from statwright.readers.values.cells import Cells
from statwright.readers.values.column import read_column
from statwright.readers.values.reading import ColumnRules, notes_on
from statwright.table.basket_parts import BasketParts
from statwright.table.baskets import Layout, NamedBaskets
from statwright.table.table import Source

MOST_ENTRIES = 200_000_000
READING = "Making baskets"
# The baskets' source, their layout, and the sentence that says how they were read.
BasketOrigin = tuple[Source, Layout, str]
Tidied = tuple[Parts[pl.Series], tuple[str, ...], tuple[Finding, ...]]


class WrittenItems(NamedTuple):
    """The items of each basket in turn, as they are written. ``weights`` count equal baskets."""

    items: pl.Series
    sizes: Ints
    weights: Floats | None = None

    @classmethod
    def of_lists(cls, lists: Iterable[Sequence[Any]]) -> "WrittenItems":
        """Python's values as text, each on its own, so that it reads the same in any part."""
        sizes, places, values = _numbered(list(lists))
        texts = [
            None if value is None or value != value else words.label_of(value) for value in values
        ]
        return cls(pl.Series(texts, dtype=pl.String).gather(places), sizes)


class BasketViews(NamedTuple):
    """One or more views of the same rows as baskets, and how many cases each row stands for."""

    views: Sequence[Baskets]
    weights: Floats | None


def in_cells(
    written: Parts[WrittenItems], options: ReadOptions, origin: BasketOrigin, weighted: bool = False
) -> NamedBaskets:
    cells, shapes = written.map(lambda own: (own.items, own[1:])).stored_apart(2, READING)
    labels, names, findings = _tidied(cells, options)
    n_items = len(names)

    def rows(part: tuple[Any, ...]) -> BasketViews:
        values, (sizes, weights) = part
        return BasketViews([_from_codes(to_array(values), sizes, n_items)], weights)

    (baskets,) = repeated(labels.beside(shapes).map(rows), 1, weighted=weighted)
    return NamedBaskets(origin[0], BasketParts(baskets), names, *origin[1:], findings)


def in_lists(lists: Sequence[Any], options: ReadOptions, origin: BasketOrigin) -> NamedBaskets:
    """Python's values, which are numbered first so that only the distinct ones are converted."""
    sizes, places, values = _numbered(lists)
    distinct = series_of(values)
    labels, names, findings = _tidied(Parts.whole(distinct), options)
    if findings:
        # Which spelling is the usual one, and how many cells were changed, depend on the counts.
        return in_cells(Parts.whole(WrittenItems(distinct.gather(places), sizes)), options, origin)
    baskets = _from_codes(to_array(labels.gather()[0]).take(places), sizes, len(names))
    return NamedBaskets(origin[0], BasketParts(Parts.whole(baskets)), names, *origin[1:])


def _numbered(lists: Sequence[Any]) -> tuple[Ints, Ints, list[Any]]:
    """The lists' sizes, each value's place among the distinct ones, and those."""
    sizes, numbers = np.fromiter(map(len, lists), np.intp), defaultdict[Any, int](count().__next__)
    try:
        places = np.fromiter(map(numbers.__getitem__, chain(*lists)), np.intp, sizes.sum())
    except TypeError as error:
        raise StatwrightError(
            "A basket holds lists or records, where each item must be a name or a number."
        ) from error
    return sizes, places, list(numbers)


def _tidied(cells: Parts[pl.Series], options: ReadOptions) -> Tidied:
    """Items are tidied as any column of labels is."""
    rules = ColumnRules("item", options, "category")
    if cells.backend is IN_MEMORY:
        column, tidy = read_column(Cells.of(cells.gather()[0]), rules, typed=True)
        labels = Parts.whole(tidy.values.gathered("items"))
    else:
        from statwright.readers.values.rounds import Rounds

        rounds = Rounds({"item": cells}, cells.map(len).gather())
        ((column, tidy),) = rounds.each(lambda _, own: read_column(own, rules, typed=True))
        (labels,) = rounds.stored([tidy.values])
    found = (*tidy.findings, *notes_on(tidy.habits))
    return labels, column.levels, tuple(replace(one, columns=(), rows=()) for one in found)


def _from_codes(codes: Any, sizes: Ints, n_items: int) -> Baskets:
    """Code -1 stands for no item."""
    rows = np.repeat(np.arange(len(sizes)), sizes)
    if codes.min(initial=0) < 0:
        rows, codes = rows[codes >= 0], codes[codes >= 0]
    return Baskets.of(rows, codes, len(sizes), n_items)


def repeated(rows: Parts[BasketViews], n_views: int, *, weighted: bool) -> list[Parts[Baskets]]:
    """Each view, stored, with each basket as many times as a table of counts says."""
    if not weighted:
        return rows.map(lambda own: own.views).stored_apart(n_views, READING)
    if (total := rows.map(_n_entries).reduce(add, READING)) > MOST_ENTRIES:
        raise StatwrightError(
            f"The counts stand for baskets with {total:,.0f} items in all, and the limit is "
            f"{MOST_ENTRIES:,}. If that column does not count baskets, give "
            f"{option('counts_in', 'none')}."
        )
    most = rows.backend.budget.cells
    return rows.map(lambda own: _written_out(own, most)).flattened(n_views, READING)


def _n_entries(rows: BasketViews) -> float:
    return float(np.sum(rows.weights * np.maximum(rows.views[0].sizes, 1)))


def _written_out(rows: BasketViews, most: int) -> Iterator[list[Baskets]]:
    """In parts of about that many items."""
    ends = np.cumsum(rows.weights, dtype=np.intp)  # type: ignore[arg-type]
    n, step = int(ends.max(initial=0)), max(most // rows.views[0].sizes.max(initial=1), 1)
    for start in range(0, max(n, 1), step):
        which = ends.searchsorted(np.arange(start, min(start + step, n)), "right")
        yield [_copied(view, which) for view in rows.views]


def _copied(baskets: Baskets, which: Ints) -> Baskets:
    sizes = baskets.sizes[which]
    items = baskets.items[ranges(baskets.starts[which], sizes)]
    return Baskets(np.repeat(np.arange(len(which)), sizes), items, len(which), baskets.n_items)
