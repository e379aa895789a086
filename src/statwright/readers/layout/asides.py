"""Rows under the header that are not data, with an account of each that is left out."""

from collections.abc import Iterator, Sequence
from itertools import chain

import polars as pl

from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.spelling import read_option
from statwright.readers.layout import footer
from statwright.readers.layout.body import Body, BodyRows, count_of
from statwright.readers.layout.grid import Row, text_of
from statwright.readers.layout.header import Header
from statwright.readers.layout.totals import totals_in


def drop_all_but_data(
    body: Body, start: int, header: Header, header_rows: Sequence[Row], lone: bool
) -> list[Finding]:
    """The body starts at row ``start`` of the grid. A ``lone`` header names one column."""
    repeatable = [] if lone else [tuple(row) for row in header_rows]
    body.expect(_blank_runs)
    body.expect(count_of, _blank)
    for row in repeatable:
        body.expect(count_of, _repeats, row)
    steps = chain(
        _drop_second_table(body, start, header, header_rows),
        _drop_notes(body, header),
        _drop_blank(body, lone or body.grid.width == 1),
        _drop_repeated(body, repeatable),
        _drop_totals(body, header),
    )
    return list(steps)


def _first_blanks(rows: BodyRows) -> list[int]:
    return rows.positions.gather(rows.blank.head(rows.grid.view + 1)).to_list()


def _drop_second_table(
    body: Body, start: int, header: Header, header_rows: Sequence[Row]
) -> Iterator[Finding]:
    if not (header_rows and header.valued):
        return
    inner = [position for own in body.ask(_first_blanks) for position in own if position > start]
    if (gap := footer.second_table(body.grid, inner, header.valued, header_rows[0])) is None:
        return
    count = body.grid.height - gap - 1
    message = (
        f"Another table follows the blank {body.grid.place(gap)}, and its "
        f"{words.counted(count, 'row')} were left out. {read_option('skip_rows', gap + 1)} reads "
        f"that one, and {read_option('keep_rows', True)} reads both as one."
    )
    body.keep(len(body) - count)
    yield Finding("second_table", "caution", message, count=count)


def _drop_notes(body: Body, header: Header) -> Iterator[Finding]:
    count = min(body.grid.view, len(body))
    last = body.rows(len(body) - count, count)
    end = footer.first_note(last, header.valued)
    body.keep(len(body) - count + end)
    if notes := [text_of(row) for row in last[end:] if any(row)]:
        under = f"{words.counted(len(notes), 'row')} of notes under the table"
        message = f"Left out {under}, from {words.quoted(notes[0])}. {_keep()}"
        yield Finding("footnotes", "note", message, count=len(notes))


def _blank(rows: BodyRows) -> pl.Series:
    return rows.blank


def _empty_lines(rows: BodyRows) -> pl.Series:
    return rows.narrower(rows.blank, 2)


def _blank_runs(rows: BodyRows) -> tuple[int, int, int, int]:
    """How many rows there are, how many are blank, and how many of those open and close them."""
    count = len(rows.blank)
    if not count:
        return len(rows), 0, 0, 0
    ahead = rows.blank.cast(pl.Int64) - pl.int_range(count, eager=True)
    return len(rows), count, int((ahead == 0).sum()), int((ahead == len(rows) - count).sum())


def _run(pieces: Sequence[tuple[int, int]]) -> int:
    """The length of a run that goes on into the next piece as long as it fills one."""
    total = 0
    for size, length in pieces:
        total += length
        if length < size:
            break
    return total


def _drop_blank(body: Body, lone: bool) -> Iterator[Finding]:
    """Drop blank rows, except those that are cases with every value missing."""
    runs = body.ask(_blank_runs)
    n_blank = sum(count for _, count, _, _ in runs)
    opening = _run([(size, length) for size, _, length, _ in runs])
    closing = _run([(size, length) for size, _, _, length in reversed(runs)])
    if lone or n_blank == closing:
        body.keep(len(body) - closing)
    elif min(body.null_counts()) > n_blank:
        # Every column has gaps in other rows too, so a row may well lack them all.
        body.keep(len(body) - closing)
        body.drop(_empty_lines)
    else:
        body.drop(_blank)
        if count := n_blank - opening - closing:
            message = f"Left out {words.counted(count, 'blank row')}. {_keep()}"
            yield Finding("blank_rows", "note", message, count=count)


def _repeats(rows: BodyRows, header_row: Row) -> pl.Series:
    named = [(column, cell) for column, cell in zip(rows.columns, header_row, strict=True) if cell]
    if len(named) < 2:
        return rows.positions.clear()
    at = named[-1][0].str.contains(named[-1][1], literal=True).arg_true()
    for column, cell in named:
        if len(at):
            at = at.filter(column.gather(at).str.strip_chars(" \t\r\ufeff") == cell)
    return at


def _drop_repeated(body: Body, header_rows: Sequence[tuple[str, ...]]) -> Iterator[Finding]:
    """Drop the header where it comes again, as on each page or in each joined file."""
    if count := sum(body.drop(_repeats, row) for row in header_rows):
        message = f"Left out {words.counted(count, 'repeat')} of the header. {_keep()}"
        yield Finding("repeated_header", "note", message, count=count)


def _drop_totals(body: Body, header: Header) -> Iterator[Finding]:
    if not (totals := totals_in(body, header.valued)):
        return
    if doubted := [total for total in totals if total.evidence == "against"]:
        message = (
            f"The last row is named {words.quoted(doubted[0].label)}, but it is no sum of the "
            "others, so it is read as data. If it sums them up, delete it."
        )
        yield Finding("total_row", "caution", message, count=1)
        return
    labels = dict.fromkeys(words.quoted(t.label) if t.label else "the last" for t in totals)
    proven = all(total.evidence == "sums" for total in totals)
    rows = words.counted(len(totals), "total row")
    doubt = "" if proven else ", though the other rows do not add up to it"
    message = f"Left out {rows} ({words.listing(labels, most=3)}){doubt}. {_keep()}"
    body.drop_rows(sorted(total.position for total in totals))
    yield Finding("total_row", "note" if proven else "caution", message, count=len(totals))


def _keep() -> str:
    return f"{read_option('keep_rows', True)} reads them as data."
