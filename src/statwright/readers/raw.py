"""A table as a format's reader hands it over, before its columns have types."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from statwright.core.findings import Finding
from statwright.table.column import ColumnType
from statwright.table.table import Source


@dataclass(frozen=True)
class RawTable:
    """Named columns of equal length.

    ``typed`` says that the format stores types, so that its text columns are known to be text.
    ``types`` holds those that the file's metadata declares; an Enum column declares its order.
    """

    source: Source
    columns: list[pl.Series]
    typed: bool
    findings: tuple[Finding, ...] = ()
    types: Mapping[str, ColumnType] = field(default_factory=dict)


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
    message = "This column's header was blank or repeated, so it is named {}."
    return names, tuple(Finding("renamed", "note", message.format(n), (n,)) for n in renamed)
