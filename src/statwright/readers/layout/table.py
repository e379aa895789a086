"""From a grid to named columns of data, with an account of every row that is left out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Generic, TypeVar

import polars as pl

from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.spelling import read_option
from statwright.readers import limits
from statwright.readers.layout import widths
from statwright.readers.layout.asides import drop_all_but_data
from statwright.readers.layout.body import Body, BodyRows, HeldBody, null_counts
from statwright.readers.layout.grid import AnyGrid, Row, TextGrid, kind_of, text_of
from statwright.readers.layout.header import Header, are_units, find_header, names_in
from statwright.readers.layout.headings import Headings
from statwright.readers.layout.sections import chosen_section, is_title
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable, distinct_names

B = TypeVar("B", bound=Body)


@frozen
class KeptColumns:
    """Those at these ``places`` in the grid, and last any headings that stood among the rows."""

    places: Sequence[int]
    headings: Headings

    def of(self, rows: BodyRows) -> list[pl.Series]:
        columns = [rows.columns[at] for at in self.places]
        return [*columns, self.headings.column(rows)] if self.headings.titles else columns


@frozen
class FoundTable(Generic[B]):
    """The data rows, and the ``kept`` columns with their ``names`` by place in the grid."""

    body: B
    kept: KeptColumns
    names: Mapping[int, str]
    findings: tuple[Finding, ...]
    units: Mapping[str, str]

    def table(self, columns: Sequence[pl.Series]) -> RawTable:
        named = list(map(pl.Series.alias, columns, self.names.values()))
        source, separator = self.body.grid.source, self.body.grid.separator
        return RawTable(source, named, False, self.findings, separator=separator, units=self.units)


def table_in(grid: TextGrid, options: ReadOptions) -> RawTable:
    if layout := laid_out(grid, partial(HeldBody, grid), options):
        return layout.table(layout.kept.of(layout.body.held))
    return RawTable(grid.source, [], typed=False)


def laid_out(
    grid: AnyGrid, body_from: Callable[[int], B], options: ReadOptions
) -> FoundTable[B] | None:
    """``body_from`` gives the grid's rows from one on. A blank grid has no layout."""
    limits.check_columns(grid.width, grid.source.name)
    span, findings = range(options.skip_rows or 0, grid.height), list[Finding]()
    top = grid.rows(span.start, grid.view)
    if any(map(is_title, top)) and not options.keep_rows:
        span, findings = chosen_section(body_from(span.start), top, span, options.skip_rows)
        top = grid.rows(span.start, min(grid.view, len(span)))
    if not any(map(any, top)):
        return None
    header = find_header(top, at_top=options.skip_rows is not None, height=options.header_rows)
    header_rows, start = top[header.start : header.end], span.start + header.end
    body, headings = body_from(start), Headings()
    body.keep(max(0, span.stop - start))
    findings += _on_header(top, header, options)
    headers = names_in(header_rows) if header_rows else [""] * grid.width
    body.expect(null_counts)
    widths.expect_widths(body, headers)
    if not options.keep_rows:
        left_out, headings = drop_all_but_data(body, start, header, top, headers)
        findings += left_out
    if header_rows and len(body):
        headers, short = widths.fitted(body, headers, range(span.start + header.start, start))
        findings += short
    unnamed = widths.unnamed_in_use(body, headers)
    places = [i for i, name in enumerate(headers) if name or i in unnamed]
    added = ["section"] * bool(headings.titles)
    if added and headers[headings.origin] and body.null_counts()[headings.origin] == len(body):
        added = [headers[headings.origin]]
        places.remove(headings.origin)
    names, renamed = distinct_names([headers[i] for i in places] + added)
    under = next(filter(are_units, header_rows[1:]), [""] * len(headers))
    units = {
        name: unit
        for i, name in zip(places, names, strict=False)
        if kind_of(unit := under[i].strip("()[]")) != "gap"
    }
    by_place = dict(zip([*places, grid.width], names, strict=False))
    found = (*findings, *(renamed if header_rows else ()))
    return FoundTable(body, KeptColumns(places, headings), by_place, found, units)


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
