"""Tables that follow one another under titles such as [Results], as instruments write them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding, LeftOut, Severity
from statwright.core.frozen import frozen
from statwright.core.spelling import read_option
from statwright.readers.layout.body import Body, BodyRows
from statwright.readers.layout.grid import CellKind, Row, filled, fits, kind_of, valued_columns

TITLE = re.compile(r"\[[^\[\]]+\]")
_WANTED = re.compile(r"(?i)\[\s*(results?( data)?|data)\s*\]")
_MOST_SECTIONS, _ROWS_SEEN = 1000, 16


@frozen
class FileSection:
    """``rows`` start with its title. Without a table, it has no ``header``."""

    title: str
    rows: range
    header: Row
    valued: dict[int, CellKind]


def chosen_section(
    body: Body, top: Sequence[Row], whole: range, skip: int | None
) -> tuple[range, list[Finding]]:
    """The rows to read: the ``whole`` body, unless titles divide it into unlike tables."""
    grid, found = body.grid, _sections(body, top, whole)
    if len(found) < 2 or not (tables := [section for section in found if section.header]):
        return whole, []
    # Settings make two columns too.
    tables = [table for table in tables if filled(table.header) > 2] or tables
    first = tables[0]
    if skip is None and first.title:
        first = next((table for table in tables if _WANTED.fullmatch(table.title)), first)
        if not _WANTED.fullmatch(first.title) and any(
            len(t.rows) > len(first.rows) for t in tables
        ):
            raise StatwrightError(f"{grid.source.name} has several tables. Give {_choice(tables)}.")
    later = [section for section in found if section.rows.start >= first.rows.stop]
    count = sum(len(section.rows) for section in found if section in later or section in tables)
    if not (count := count - len(first.rows)):
        return first.rows, []
    others = [table for table in tables if table != first]
    message = (
        f"Read {f'the section {first.title}' if first.title else 'the first table'}, and left out "
        f"{words.counted(count, 'row')} of other sections."
    )
    message += f" Give {_choice(others)}." if others else ""
    severity: Severity = "caution" if others else "note"
    return first.rows, [Finding("second_table", severity, message, count=count, evidence=LeftOut())]


def is_title(row: Row) -> bool:
    return len(row) > 1 and bool(TITLE.fullmatch(row[0])) and not any(row[1:])


def _choice(tables: Sequence[FileSection]) -> str:
    each = (f"{read_option('skip_rows', t.rows.start + 1)} for {t.title}" for t in tables)
    return words.listing(each, last="or")


def _titles(rows: BodyRows) -> list[int]:
    titled = rows.columns[0].gather(rows.lone).str.contains(rf"^\s*{TITLE.pattern}\s*$")
    return rows.positions.gather(rows.lone.filter(titled).head(_MOST_SECTIONS)).to_list()


def _sections(body: Body, top: Sequence[Row], whole: range) -> list[FileSection]:
    """A title over more rows of the same table starts no section."""
    titles = [at for own in body.ask(_titles) for at in own][:_MOST_SECTIONS]
    opens_file = all(filled(row) < 2 for row in top[: titles[0] - whole.start])
    found: list[FileSection] = []
    for start, stop in pairwise(dict.fromkeys([whole.start, *titles, whole.stop])):
        rows = body.grid.rows(start, min(stop - start, body.grid.view))
        first, *below = [row for row in rows if filled(row) > 1] or [()]
        title, valued = rows[0][0] * is_title(rows[0]), valued_columns(below[:_ROWS_SEEN])
        named = all(kind_of(cell) in ("word", "gap") for cell in first)
        header = first if not title or (named and below and (opens_file or valued)) else ()
        if found and first and _goes_on(found[-1], first, headed=bool(header) or opens_file):
            found[-1] = replace(found[-1], rows=range(found[-1].rows.start, stop))
        else:
            found.append(FileSection(title, range(start, stop), header, valued))
    return found


def _goes_on(last: FileSection, row: Row, *, headed: bool) -> bool:
    alike = fits(row, last.valued) if last.valued else not headed
    return bool(last.header) and (row == last.header or alike)
