"""From a grid to named columns of data, with an account of every row that is left out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import polars as pl

from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.spelling import read_option
from statwright.readers import limits
from statwright.readers.layout import widths
from statwright.readers.layout.asides import drop_all_but_data
from statwright.readers.layout.body import Body, HeldBody, null_counts
from statwright.readers.layout.grid import AnyGrid, Row, TextGrid, filled, kind_of, text_of
from statwright.readers.layout.header import Header, are_units, find_header, names_in
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable, distinct_names

B = TypeVar("B", bound=Body)


@dataclass(frozen=True)
class FoundTable(Generic[B]):
    """The data rows, and the names of the columns that are kept, by their place in the grid."""

    body: B
    names: Mapping[int, str]
    findings: tuple[Finding, ...]
    units: Mapping[str, str]

    def table(self, columns: Sequence[pl.Series]) -> RawTable:
        named = [columns[at].alias(name) for at, name in self.names.items()]
        source, separator = self.body.grid.source, self.body.grid.separator
        return RawTable(source, named, False, self.findings, separator=separator, units=self.units)


def table_in(grid: TextGrid, options: ReadOptions) -> RawTable:
    if layout := laid_out(grid, partial(HeldBody, grid), options):
        return layout.table(layout.body.held.columns)
    return RawTable(grid.source, [], typed=False)


def laid_out(
    grid: AnyGrid, body_from: Callable[[int], B], options: ReadOptions
) -> FoundTable[B] | None:
    """``body_from`` gives the grid's rows from one on. A blank grid has no layout."""
    limits.check_columns(grid.width, grid.source.name)
    skip = options.skip_rows or 0
    top = grid.rows(skip, grid.view)
    if not any(map(any, top)):
        return None
    header = find_header(top, at_top=options.skip_rows is not None, height=options.header_rows)
    header_rows, start = top[header.start : header.end], skip + header.end
    body, findings = body_from(start), list(_on_header(top, header, options))
    headers = names_in(header_rows) if header_rows else [""] * grid.width
    body.expect(null_counts)
    widths.expect_widths(body, headers)
    if not options.keep_rows:
        findings += drop_all_but_data(body, start, header, header_rows, filled(headers) == 1)
    if header_rows and len(body):
        headers, short = widths.fitted(body, headers, range(skip + header.start, start))
        findings += short
    unnamed = widths.unnamed_in_use(body, headers)
    kept = [i for i, name in enumerate(headers) if name or i in unnamed]
    distinct, renamed = distinct_names([headers[i] for i in kept])
    names = dict(zip(kept, distinct, strict=True))
    under = next(filter(are_units, header_rows[1:]), [""] * len(headers))
    units = {
        name: under[i].strip("()[]") for i, name in names.items() if kind_of(under[i]) != "gap"
    }
    return FoundTable(body, names, (*findings, *(renamed if header_rows else ())), units)


def _on_header(top: Sequence[Row], header: Header, options: ReadOptions) -> Iterator[Finding]:
    titles = [text_of(row) for row in top[: header.start] if any(row)]
    if titles:
        message = (
            f"Left out {words.counted(len(titles), 'row')} above the table, from "
            f"{words.quoted(titles[0])}. {read_option('skip_rows')} says how many to pass over."
        )
        yield Finding("title_rows", "note", message, count=len(titles))
    height = header.end - header.start
    if options.header_rows is None and height == 0:
        message = (
            "The first row looks like data, so the columns are named column_1 and so on. "
            f"If it is the header, give {read_option('header_rows', 1)}."
        )
        yield Finding("no_header", "caution", message, count=1)
    elif options.header_rows is None and height > 1:
        last = words.quoted(text_of(top[header.end - 1]))
        message = (
            f"Read {height} rows as the header, down to {last}. {read_option('header_rows')} "
            "changes that."
        )
        yield Finding("header_rows", "note", message, count=height)
