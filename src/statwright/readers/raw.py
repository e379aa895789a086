"""A table as a format's reader hands it over, before its columns have types."""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.spelling import read_option
from statwright.engine.parts import Parts
from statwright.engine.unread import Unread
from statwright.table.column import ColumnType
from statwright.table.table import Source


@frozen
class RawTable:
    """Named columns of equal length.

    ``typed`` says that the format stores types, so that digits in a text column are codes.
    ``types`` holds those that the file's metadata declares; an Enum column declares its order.
    ``separator`` is that of a text file, and is a clue to its decimal mark. ``units`` are
    those that stood under the header. The ``packed`` columns are text, held as Enums only
    because that was quicker to read. ``midnights`` gives the file's own type for each column of
    times that is held as dates for the same reason. A column that is ``unread`` is still in the
    file, and is empty here.
    """

    source: Source
    columns: list[pl.Series]
    typed: bool
    findings: tuple[Finding, ...] = ()
    types: Mapping[str, ColumnType] = field(default_factory=dict)
    separator: str | None = None
    units: Mapping[str, str] = field(default_factory=dict)
    packed: frozenset[str] = frozenset()
    midnights: Mapping[str, pl.DataType] = field(default_factory=dict)
    unread: Mapping[str, Unread] = field(default_factory=dict)

    def unpacked(self) -> "RawTable":
        dtypes = {**dict.fromkeys(self.packed, pl.String()), **self.midnights}
        columns = [
            c.alias("").cast(dtypes[c.name]).alias(c.name) if c.name in dtypes else c
            for c in self.columns
        ]
        read = {name: column.series.alias(name) for name, column in self.unread.items()}
        columns = [read.get(series.name, series) for series in columns]
        return replace(self, columns=columns, packed=frozenset(), midnights={}, unread={})

    @property
    def n_rows(self) -> int:
        if self.unread:
            return next(iter(self.unread.values())).n_rows
        return len(self.columns[0]) if self.columns else 0

    def noting(self, findings: Sequence[Finding] = (), /, **details: str) -> "RawTable":
        """The same table, with more to say about how it was read."""
        source = replace(self.source, details={**self.source.details, **details})
        return replace(self, source=source, findings=(*findings, *self.findings))


@frozen
class RawParts:
    """The same for a table that is not read into memory. ``sizes`` counts each part's rows.

    Each column is stored, or quick to make from what is, and has one dtype in all its parts.
    """

    source: Source
    columns: Mapping[str, Parts[pl.Series]]
    sizes: Sequence[int]
    typed: bool
    findings: tuple[Finding, ...] = ()
    types: Mapping[str, ColumnType] = field(default_factory=dict)
    separator: str | None = None
    units: Mapping[str, str] = field(default_factory=dict)


def distinct_names(headers: list[str]) -> tuple[list[str], tuple[Finding, ...]]:
    """Give blank and repeated headers names of their own, and say so."""
    taken, names, renamed = set(headers), list[str](), list[str]()
    seen: set[str] = set()
    for position, header in enumerate(headers, 1):
        name, copy = header or f"column_{position}", 1
        while name in seen or (name != header and name in taken):
            copy += 1
            name = f"{header or f'column_{position}'}_{copy}"
        seen.add(name)
        names.append(name)
        if name != header:
            renamed.append(name)
    # R and pandas leave the header over their row names blank, which is no news.
    renamed = renamed[1:] if headers and not headers[0] else renamed
    if not renamed:
        return names, ()
    message = f"Blank or repeated headers were named {words.listing(renamed)}."
    return names, (Finding("renamed", "note", message, tuple(renamed), len(renamed)),)


def chosen(wanted: str, names: Sequence[str], noun: str, file: str) -> int:
    """The position of the sheet or table that ``sheet`` gives, by name or by number from 1."""
    for candidates in (list(names), [name.strip().casefold() for name in names]):
        for key in (wanted, wanted.strip().casefold()):
            if key in candidates:
                return candidates.index(key)
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    hint = suggest(wanted, names, f"{noun}s")
    raise StatwrightError(f"No {noun} {words.quoted(wanted)} in {file}. {hint}")


def others_unread(read: str, names: Sequence[str], noun: str) -> tuple[Finding, ...]:
    """A note that a file holds more than the table that was picked from it."""
    others = [words.quoted(name) for name in names if name != read]
    if not others:
        return ()
    message = (
        f"Read the {noun} {words.quoted(read)}. {read_option('sheet')} picks "
        f"{words.listing(others, last='or')}."
    )
    return (Finding("other_tables", "note", message, count=len(others)),)
