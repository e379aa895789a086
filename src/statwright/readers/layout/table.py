"""From a grid to named columns of data, with an account of every row that is left out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding, Severity
from statwright.readers import limits
from statwright.readers.layout import footer
from statwright.readers.layout.grid import Grid, Row, filled, kind_of, text_of
from statwright.readers.layout.header import Header, are_units, find_header, names_in
from statwright.readers.layout.totals import totals_in
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable, distinct_names

_KEEP = "--keep-rows reads them as data."


@dataclass
class _Body:
    """The data rows so far: their cells, and their positions in the grid."""

    grid: Grid
    columns: list[pl.Series]
    positions: pl.Series
    findings: list[Finding] = field(default_factory=list)

    def drop(self, at: Sequence[int] | pl.Series) -> None:
        kept = len(self.positions) - len(at)
        if not len(at):
            return
        if at[0] == kept:
            self.columns = [column.head(kept) for column in self.columns]
            self.positions = self.positions.head(kept)
        else:
            mask = pl.repeat(True, len(self.positions), eager=True).scatter(at, False)
            # Slices share memory with the grid, where a filter would copy every cell.
            if len(at) <= self.grid.view:
                spans = list(zip([0, *(i + 1 for i in at)], [*at, len(mask)], strict=True))
                self.columns = [pl.concat([c[a:b] for a, b in spans]) for c in self.columns]
            else:
                self.columns = [column.filter(mask) for column in self.columns]
            self.positions = self.positions.filter(mask)

    def note(self, code: str, message: str, count: int, severity: Severity = "note") -> None:
        self.findings.append(Finding(code, severity, message, count=count))


def table_in(grid: Grid, options: ReadOptions) -> RawTable:
    limits.check_columns(len(grid.columns), grid.source.name)
    skip = options.skip_rows or 0
    top = grid.rows(skip, grid.view)
    if not any(map(any, top)):
        return RawTable(grid.source, [], typed=False)
    header = find_header(top, at_top=options.skip_rows is not None, height=options.header_rows)
    header_rows = top[header.start : header.end]
    start = skip + header.end
    positions = pl.int_range(start, max(start, grid.height), eager=True)
    body = _Body(grid, [column.slice(start) for column in grid.columns], positions)
    _on_header(body, top, header, options)
    headers = names_in(header_rows) if header_rows else [""] * len(grid.columns)
    if not options.keep_rows:
        _drop_all_but_data(body, header, header_rows, filled(headers) == 1)
    if header_rows and len(body.positions):
        headers = _fitted(body, headers, range(skip + header.start, start))
    kept = [i for i, column in enumerate(body.columns) if headers[i] or _has_text(column).any()]
    names, renamed = distinct_names([headers[i] for i in kept])
    columns = [body.columns[i].alias(name) for i, name in zip(kept, names, strict=True)]
    findings = (*body.findings, *(renamed if header_rows else ()))
    under = next(filter(are_units, header_rows[1:]), [""] * len(headers))
    units = {
        name: under[i].strip("()[]")
        for i, name in zip(kept, names, strict=True)
        if kind_of(under[i]) != "gap"
    }
    return RawTable(grid.source, columns, False, findings, separator=grid.separator, units=units)


def _has_text(cells: pl.Series) -> pl.Series:
    return (cells.str.strip_chars() != "").fill_null(False)


def _on_header(body: _Body, top: Sequence[Row], header: Header, options: ReadOptions) -> None:
    titles = [text_of(row) for row in top[: header.start] if any(row)]
    if titles:
        message = (
            f"Left out {words.counted(len(titles), 'row')} above the table, from "
            f"{words.quoted(titles[0])}. --skip-rows says how many to pass over."
        )
        body.note("title_rows", message, len(titles))
    height = header.end - header.start
    if options.header_rows is None and height == 0:
        message = (
            "The first row looks like data, so the columns are named column_1 and so on. "
            "If it is the header, give --header-rows 1."
        )
        body.note("no_header", message, 1, "caution")
    elif options.header_rows is None and height > 1:
        last = words.quoted(text_of(top[header.end - 1]))
        message = f"Read {height} rows as the header, down to {last}. --header-rows changes that."
        body.note("header_rows", message, height)


def _blank_rows(columns: list[pl.Series], height: int) -> pl.Series:
    first, *others = sorted(columns, key=pl.Series.null_count)
    # Whatever starts with a space or is empty sorts before "!", and one comparison is cheap.
    at = (first < "!").fill_null(True).arg_true()
    for column in (first, *others):
        if len(at) and column.null_count() < height:
            at = at.filter(~_has_text(column.gather(at)))
    return at


def _drop_all_but_data(body: _Body, header: Header, header_rows: Sequence[Row], lone: bool) -> None:
    grid = body.grid
    blank = _blank_rows(body.columns, len(body.positions))
    if header_rows and header.valued:
        inner = body.positions.gather(blank.filter(blank > 0)).to_list()
        if (gap := footer.second_table(grid, inner, header.valued, header_rows[0])) is not None:
            _drop_second_table(body, gap)
    count = min(grid.view, len(body.positions))
    last = replace(grid, columns=body.columns).rows(len(body.positions) - count, count)
    end = footer.first_note(last, header.valued)
    if notes := [text_of(row) for row in last[end:] if any(row)]:
        under = f"{words.counted(len(notes), 'row')} of notes under the table"
        body.note(
            "footnotes", f"Left out {under}, from {words.quoted(notes[0])}. {_KEEP}", len(notes)
        )
    body.drop(range(len(body.positions) - count + end, len(body.positions)))
    _drop_blank(body, blank.filter(blank < len(body.positions)), lone or len(body.columns) == 1)
    if not lone:
        _drop_repeated(body, header_rows)
    _drop_totals(body, header)


def _drop_second_table(body: _Body, gap: int) -> None:
    at = (body.positions > gap).arg_true()
    message = (
        f"Another table follows the blank {body.grid.place(gap)}, and its "
        f"{words.counted(len(at), 'row')} were left out. --skip-rows {gap + 1} reads that one, "
        "and --keep-rows reads both as one."
    )
    body.note("second_table", message, len(at), "caution")
    body.drop(at)


def _drop_blank(body: _Body, blank: pl.Series, lone: bool) -> None:
    """Drop blank rows, except those that are cases with every value missing."""
    ranks = pl.int_range(len(blank), eager=True)
    closing = blank.cast(pl.Int64) - ranks == len(body.positions) - len(blank)
    if lone:
        blank = blank.filter(closing)
    elif not closing.all() and _has_gaps_throughout(body, len(blank)):
        if lines := body.grid.lines:
            closing |= lines.widths(body.positions.gather(blank)) < 2
        blank = blank.filter(closing)
    elif count := int((~closing & (blank != ranks)).sum()):
        body.note("blank_rows", f"Left out {words.counted(count, 'blank row')}. {_KEEP}", count)
    body.drop(blank)


def _has_gaps_throughout(body: _Body, n_blank: int) -> bool:
    """Whether every column has gaps in other rows too, so that a row may well lack them all."""
    return all(column.null_count() > n_blank for column in body.columns)


def _drop_repeated(body: _Body, header_rows: Sequence[Row]) -> None:
    """Drop the header where it comes again, as on each page or in each joined file."""
    count = 0
    for row in header_rows:
        named = [(column, cell) for column, cell in zip(body.columns, row, strict=True) if cell]
        if len(named) < 2:
            continue
        at = named[-1][0].str.contains(named[-1][1], literal=True).arg_true()
        for column, cell in named:
            if len(at):
                at = at.filter(column.gather(at).str.strip_chars(" \t\r\ufeff") == cell)
        count += len(at)
        body.drop(at)
    if count:
        message = f"Left out {words.counted(count, 'repeat')} of the header. {_KEEP}"
        body.note("repeated_header", message, count)


def _drop_totals(body: _Body, header: Header) -> None:
    if not (totals := totals_in(body.columns, header.valued)):
        return
    if doubted := [total for total in totals if total.evidence == "against"]:
        message = (
            f"The last row is named {words.quoted(doubted[0].label)}, but it is no sum of the "
            "others, so it is read as data. If it sums them up, delete it."
        )
        body.note("total_row", message, 1, "caution")
        return
    labels = dict.fromkeys(words.quoted(t.label) if t.label else "the last" for t in totals)
    proven = all(total.evidence == "sums" for total in totals)
    rows = words.counted(len(totals), "total row")
    doubt = "" if proven else ", though the other rows do not add up to it"
    message = f"Left out {rows} ({words.listing(labels, most=3)}){doubt}. {_KEEP}"
    body.note("total_row", message, len(totals), "note" if proven else "caution")
    body.drop(sorted(total.position for total in totals))


def _fitted(body: _Body, headers: list[str], header_at: range) -> list[str]:
    """The headers, once rows with more or fewer cells than they name are accounted for."""
    grid, named = body.grid, max((i for i, name in enumerate(headers) if name), default=0)
    beyond = [i for i in range(named + 1, len(headers)) if _has_text(body.columns[i]).any()]
    if not (beyond or body.columns[named].null_count()) or grid.lines is None:
        return headers
    width = max(grid.lines.widths(pl.Series(header_at)))
    if over := [i for i in beyond if i >= width]:
        widths = grid.lines.widths(body.positions)
        if over == [width] and (widths == width + 1).all() and _are_row_names(body):
            return ["", *headers[:-1]]
        row = min(_has_text(body.columns[i]).arg_true()[0] for i in over)
        raise StatwrightError(
            f"In {grid.source.name}, {grid.place(body.positions[row])} has {widths[row]} cells, "
            f"but the header has {width}. Put quotation marks around a value that holds the "
            "separator, or add the missing header."
        )
    at = body.columns[named].is_null().arg_true()
    if len(at := at.filter(grid.lines.widths(body.positions.gather(at)) <= named)):
        message = (
            f"{words.counted(len(at), 'row')} {words.agree(len(at), 'has', 'have')} fewer cells "
            f"than the header, first on {grid.place(body.positions[at[0]])}. The last cells are "
            "read as missing; check that none was lost further left."
        )
        rows = tuple(position + 1 for position in at.head(5))
        unused = body.columns[named].null_count() == len(body.positions)
        severity: Severity = "note" if unused else "caution"
        body.findings.append(Finding("short_rows", severity, message, (), len(at), rows))
    return headers


def _are_row_names(body: _Body) -> bool:
    """R's write.table puts no header over them. With commas, a cut decimal looks the same."""
    first, second, *_ = body.columns
    if first.n_unique() < len(first) or second.str.starts_with(" ").any():
        return False
    if body.grid.separator != ",":
        return True
    counted = first.to_list() == [str(row) for row in range(1, len(first) + 1)]
    pointed = any(column.str.contains(r"^-?[0-9]+\.[0-9]+$").any() for column in body.columns)
    return pointed or (counted and not body.columns[-1].str.contains("^[0-9]+$").all())
