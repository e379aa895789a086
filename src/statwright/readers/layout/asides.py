"""Rows under the header that are not data, with an account of each that is left out."""

from collections.abc import Iterator, Sequence

import polars as pl

from statwright.core import words
from statwright.core.codes import Code
from statwright.core.findings import Finding, LeftOut, Severity
from statwright.core.spelling import read_option
from statwright.readers.layout import footer
from statwright.readers.layout.body import Body, BodyRows, count_of
from statwright.readers.layout.grid import Row, filled, text_of
from statwright.readers.layout.header import Header
from statwright.readers.layout.headings import Headings, count_lone, headings_in
from statwright.readers.layout.totals import totals_in


def drop_all_but_data(
    body: Body, start: int, header: Header, top: Sequence[Row], headers: Sequence[str]
) -> tuple[list[Finding], Headings]:
    """The body starts at row ``start`` of the grid, and the header lies in ``top``."""
    header_rows, lone = top[header.start : header.end], filled(headers) == 1
    repeatable = [] if lone else [tuple(row) for row in header_rows]
    body.expect(_first_breaks)
    body.expect(_blank_runs)
    body.expect(count_lone)
    body.expect(count_of, _blank)
    for row in repeatable:
        body.expect(count_of, _repeats, row)
    findings = [
        *_drop_second_table(body, start, header, header_rows),
        *_drop_notes(body, header),
        *_drop_blank(body, lone or body.grid.width == 1),
        *_drop_repeated(body, repeatable),
        *_drop_totals(body, header, headers),
    ]
    title = top[header.start - 1] if header.start else ()
    headings = headings_in(body, header.valued, top[header.start], title)
    if numbers := headings.numbers:
        body.drop_rows(numbers)
        titles = words.listing(map(words.quoted, dict.fromkeys(headings.titles)), most=3)
        moved = f"Moved {words.counted(len(numbers), 'heading')} among the rows ({titles})"
        findings.append(_left_out("section_headings", f"{moved} to a column.", len(numbers)))
    return findings, headings


def _left_out(code: Code, message: str, count: int, severity: Severity = "note") -> Finding:
    message += (
        f" {read_option('keep_rows', True)} reads {words.agree(count, 'it', 'them')} as data."
    )
    return Finding(code, severity, message, count=count, evidence=LeftOut())


def _first_breaks(rows: BodyRows) -> list[int]:
    at = pl.concat([rows.blank, rows.lone]).sort()
    return rows.positions.gather(at.head(rows.grid.view + 1)).to_list()


def _drop_second_table(
    body: Body, start: int, header: Header, header_rows: Sequence[Row]
) -> Iterator[Finding]:
    if not (header_rows and header.valued):
        return
    inner = [position for own in body.ask(_first_breaks) for position in own if position > start]
    inner = [position for position in inner if position < start + len(body) - 1]
    if (gap := footer.second_table(body.grid, inner, header.valued, header_rows[0])) is None:
        return
    count = start + len(body) - gap - 1
    message = (
        f"Another table follows {body.grid.place(gap)}, and its {words.counted(count, 'row')} "
        f"{words.agree(count, 'was', 'were')} left out. {read_option('skip_rows', gap + 1)} reads "
        f"that one, and {read_option('keep_rows', True)} reads both as one."
    )
    body.keep(gap - start)
    yield Finding("second_table", "caution", message, count=count, evidence=LeftOut())


def _drop_notes(body: Body, header: Header) -> Iterator[Finding]:
    count = min(body.grid.view, len(body))
    last = body.rows(len(body) - count, count)
    end = footer.first_note(last, header.valued)
    body.keep(len(body) - count + end)
    if notes := [text_of(row) for row in last[end:] if any(row)]:
        under = f"{words.counted(len(notes), 'row')} of notes under the table"
        message = f"Left out {under}, from {words.quoted(notes[0])}."
        yield _left_out("footnotes", message, len(notes))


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
            yield _left_out("blank_rows", f"Left out {words.counted(count, 'blank row')}.", count)


def _repeats(rows: BodyRows, header_row: Row) -> pl.Series:
    named = [(column, cell) for column, cell in zip(rows.columns, header_row, strict=True) if cell]
    if len(named) < 2 or any(column.dtype != pl.String for column, _ in named):
        return rows.positions.clear()
    at = named[-1][0].str.contains(named[-1][1], literal=True).arg_true()
    for column, cell in zip(rows.columns, header_row, strict=True):
        if len(at):
            texts = column.gather(at).cast(pl.String).fill_null("")
            at = at.filter(texts.str.strip_chars(" \t\r\ufeff") == cell)
    return at


def _drop_repeated(body: Body, header_rows: Sequence[tuple[str, ...]]) -> Iterator[Finding]:
    """Drop the header where it comes again, as on each page or in each joined file."""
    if count := sum(body.drop(_repeats, row) for row in header_rows):
        message = f"Left out {words.counted(count, 'repeat')} of the header."
        yield _left_out("repeated_header", message, count)


def _drop_totals(body: Body, header: Header, headers: Sequence[str]) -> Iterator[Finding]:
    found = totals_in(body, header.valued, headers)
    if totals := [total for total in found if not total.is_data]:
        named = (words.quoted(t.label) if t.label else "with no name" for t in totals)
        labels = words.listing(dict.fromkeys(named), most=3)
        rows = f"{words.counted(len(totals), 'total row')} ({labels})"
        unproven = sum(total.verdict == "likely" for total in totals)
        which = "it" if len(totals) == 1 else f"{unproven:,} of them"
        doubt = f", though the other rows do not add up to {which}" * bool(unproven)
        body.drop_rows([total.position for total in totals])
        severity: Severity = "caution" if unproven else "note"
        yield _left_out("total_row", f"Left out {rows}{doubt}.", len(totals), severity)
    for total in (total for total in found if total.is_data):
        row = total.position + 1 - sum(other.position < total.position for other in totals)
        why = {
            "no sum": "is no sum of the others",
            "measure": "and its like sum other rows, but seem to be a measure of their own",
            "chance": "equals the sum of the others, but may do so by chance",
        }[total.verdict]
        name = f" ({words.quoted(total.label)})" * bool(total.label)
        message = f"Row {row:,}{name} {why}. Read as data; a total must be deleted from the file."
        yield Finding("total_row", "caution", message, count=1, rows=(row,))
