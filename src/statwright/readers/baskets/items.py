"""Cells that each name an item become baskets."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.baskets import Baskets, ranges
from statwright.readers.formats.records import series_of
from statwright.readers.options import ReadOptions
from statwright.readers.values.cells import Cells
from statwright.readers.values.column import read_column
from statwright.readers.values.reading import Rules, notes_on
from statwright.table.baskets import Layout, NamedBaskets
from statwright.table.series import to_array
from statwright.table.table import Source

MOST_ENTRIES = 200_000_000


class Items(NamedTuple):
    """Baskets, the names of their items, and what tidying those names found."""

    baskets: Baskets
    names: tuple[str, ...]
    findings: tuple[Finding, ...]

    def named(self, source: Source, layout: Layout, reading: str) -> NamedBaskets:
        return NamedBaskets(source, self.baskets, self.names, layout, reading, self.findings)


def in_cells(cells: pl.Series, sizes: Ints, options: ReadOptions) -> Items:
    """The cells of each basket in turn."""
    codes, names, findings = _tidied(cells, options)
    rows = np.repeat(np.arange(len(sizes)), sizes)
    return Items(from_codes(rows, codes, len(sizes), len(names)), names, findings)


def in_lists(lists: Sequence[Any], options: ReadOptions) -> Items:
    """Python's values, which are numbered first so that only the distinct ones are converted."""
    sizes, numbers = np.fromiter(map(len, lists), np.intp), defaultdict[Any, int](count().__next__)
    try:
        places = np.fromiter(map(numbers.__getitem__, chain(*lists)), np.intp, sizes.sum())
    except TypeError as error:
        raise StatwrightError(
            "A basket holds lists or records, where each item must be a name or a number."
        ) from error
    distinct = series_of(list(numbers))
    codes, names, findings = _tidied(distinct, options)
    if findings:
        # Which spelling is the usual one, and how many cells were changed, depend on the counts.
        return in_cells(distinct.gather(places), sizes, options)
    rows = np.repeat(np.arange(len(sizes)), sizes)
    return Items(from_codes(rows, codes.take(places), len(sizes), len(names)), names, ())


def _tidied(
    cells: pl.Series, options: ReadOptions
) -> tuple[Ints, tuple[str, ...], tuple[Finding, ...]]:
    """Items are tidied as any column of labels is."""
    column, tidy = read_column(Cells.of(cells), Rules("item", options, "category"), typed=True)
    found = (*tidy.findings, *notes_on(tidy.habits))
    findings = tuple(replace(finding, columns=(), rows=()) for finding in found)
    return (
        to_array(tidy.values.gathered("items")).astype(np.intp, copy=False),
        column.levels,
        findings,
    )


def from_codes(rows: Ints, codes: Ints, n: int, n_items: int) -> Baskets:
    """Code -1 stands for no item."""
    if codes.min(initial=0) < 0:
        rows, codes = rows[codes >= 0], codes[codes >= 0]
    return Baskets.of(rows, codes, n, n_items)


def copied(baskets: Baskets, which: Ints) -> Baskets:
    """These baskets, of which any may come several times."""
    sizes = baskets.sizes[which]
    items = baskets.items[ranges((np.cumsum(baskets.sizes) - baskets.sizes)[which], sizes)]
    return Baskets(np.repeat(np.arange(len(which)), sizes), items, len(which), baskets.n_items)


def repeated(baskets: Baskets, weights: Floats | None) -> Baskets:
    """Each basket as many times as a table of counts says."""
    if weights is None:
        return baskets
    if (total := weights @ np.maximum(baskets.sizes, 1)) > MOST_ENTRIES:
        raise StatwrightError(
            f"The counts stand for baskets with {total:,.0f} items in all, and the limit is "
            f"{MOST_ENTRIES:,}. If that column does not count baskets, give --counts-in none."
        )
    return copied(baskets, np.repeat(np.arange(baskets.n), weights.astype(np.intp)))
