"""Several files as one table."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.readers.layout.grid import AS_TYPED
from statwright.readers.raw import RawTable
from statwright.readers.values.stored import as_text


@frozen
class FileOutline:
    """A file's table without its rows. The ``blank`` columns have no value in any row."""

    table: RawTable
    n_rows: int
    blank: frozenset[str]

    @classmethod
    def of(cls, raw: RawTable) -> "FileOutline":
        blank = frozenset(c.name for c in raw.columns if c.null_count() == len(c))
        return cls(replace(raw, columns=[c.clear() for c in raw.columns]), raw.n_rows, blank)

    @property
    def name(self) -> str:
        return self.table.source.name


@frozen
class ColumnMatch:
    """Where a file has each column of the whole, and whether files differ in its dtype."""

    places: Sequence[int | None]
    dtypes: Sequence[tuple[pl.DataType, bool]]

    def __call__(self, columns: Sequence[pl.Series]) -> list[pl.Series]:
        fitted = []
        for place, (dtype, mixed) in zip(self.places, self.dtypes, strict=True):
            if place is None:
                fitted.append(pl.repeat(None, len(columns[0]), dtype=dtype, eager=True).alias(""))
            else:
                own = columns[place].alias("")
                fitted.append(as_text(own).cast(dtype) if mixed else own)
        return fitted


def stacked(parts: list[RawTable]) -> RawTable:
    """The rows of each in turn."""
    whole, fits = stacking(list(map(FileOutline.of, parts)))
    fitted = [fit(parts[at].columns) for at, fit in fits.items()]
    joined = [
        pl.concat([columns[at] for columns in fitted] or [series]).alias(series.name)
        for at, series in enumerate(whole.columns)
    ]
    return replace(whole, columns=joined)


def stacking(parts: list[FileOutline]) -> tuple[RawTable, dict[int, ColumnMatch]]:
    """The one table, without rows, and how each file that has rows fits into it.

    Columns match by name, whatever its case and spacing.
    """
    full = [part for part in parts if part.n_rows] or parts[:1]
    first, names = full[0].table, dict[str, str]()
    keyed = [_by_key(part.table) for part in full]
    for part, own in zip(full, keyed, strict=True):
        columns = part.table.columns
        if names and 2 * len(names.keys() & own.keys()) < min(len(names), len(own)):
            raise StatwrightError(
                f"{part.name} and {first.source.name} share too few columns to be one "
                f"table: it has {words.listing(series.name for series in columns)}."
            )
        names = {key: names.get(key) or columns[own[key]].name for key in (*names, *own)}
    findings, joined, dtypes = _findings(full), [], []
    valued = [
        {key: at for key, at in own.items() if part.table.columns[at].name not in part.blank}
        for part, own in zip(full, keyed, strict=True)
    ]
    for key, name in names.items():
        held = zip(full, valued, strict=True)
        dtypes.append(_shared([p.table.columns[own[key]].dtype for p, own in held if key in own]))
        joined.append(pl.Series(name, dtype=dtypes[-1][0]))
        if lacking := [part for part, own in zip(full, keyed, strict=True) if key not in own]:
            where = words.listing(part.name for part in lacking)
            count = sum(part.n_rows for part in lacking)
            message = (
                f"{name} is not in {where}, so it is missing in {words.counted(count, 'row')}."
            )
            findings.append(Finding("absent_column", "caution", message, (name,), count))
    if empty := [part.name for part in parts if not part.n_rows]:
        findings.append(Finding("empty_file", "note", f"No rows in {words.listing(empty)}."))
    details = {
        key: value
        for key, value in first.source.details.items()
        if all(part.table.source.details.get(key) == value for part in full)
    }
    source = replace(
        first.source,
        name=f"{parts[0].name} and {words.counted(len(parts) - 1, 'more file')}",
        format=words.listing(dict.fromkeys(part.table.source.format for part in full)),
        details={"files": str(len(parts)), **details},
    )
    kept = {series.name for series in joined if series.dtype != pl.String}
    separators = {part.table.separator for part in full}
    whole = RawTable(
        source,
        joined,
        typed=all(part.table.typed for part in full),
        findings=tuple(findings),
        types={name: kind for name, kind in first.types.items() if name in kept},
        separator=first.separator if len(separators) == 1 else AS_TYPED,
    )
    with_rows = (at for at, part in enumerate(parts) if part.n_rows)
    fits = (ColumnMatch(list(map(own.get, names)), dtypes) for own in valued)
    return whole, dict(zip(with_rows, fits, strict=False))


def _by_key(part: RawTable) -> dict[str, int]:
    names = [series.name for series in part.columns]
    loose = {" ".join(name.casefold().split()): at for at, name in enumerate(names)}
    return loose if len(loose) == len(names) else {name: at for at, name in enumerate(names)}


def _findings(parts: list[FileOutline]) -> list[Finding]:
    """One finding of each kind, with the files that have it, and its rows in the whole table."""
    groups: dict[tuple[str, tuple[str, ...]], list[tuple[str, Finding]]] = {}
    before = 0
    for part in parts:
        for finding in part.table.findings:
            moved = replace(finding, rows=tuple(before + row for row in finding.rows))
            groups.setdefault((finding.code, finding.columns), []).append((part.name, moved))
        before += part.n_rows
    findings = []
    for (name, finding), *others in groups.values():
        count = finding.count and finding.count + sum(other.count or 0 for _, other in others)
        also = f" Likewise in {words.listing((n for n, _ in others), most=3)}." * bool(others)
        findings.append(replace(finding, message=f"{name}: {finding.message}{also}", count=count))
    return findings


def _shared(dtypes: list[pl.DataType]) -> tuple[pl.DataType, bool]:
    """The dtype that holds them all, and whether they differ."""
    if all(other == dtypes[0] for other in dtypes):
        return dtypes[0] if dtypes else pl.String(), False
    enums = [other for other in dtypes if isinstance(other, pl.Enum)]
    if len(enums) < len(dtypes):
        return pl.String(), True
    return pl.Enum(list(dict.fromkeys(level for enum in enums for level in enum.categories))), True
