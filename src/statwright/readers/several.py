"""Several files as one table."""

from dataclasses import replace

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.readers.layout.grid import AS_TYPED
from statwright.readers.raw import RawTable
from statwright.readers.values.stored import as_text


def stacked(parts: list[RawTable]) -> RawTable:
    """The rows of each in turn. Columns match by name, whatever its case and spacing."""
    full = [part for part in parts if part.n_rows] or parts[:1]
    first, names = full[0], dict[str, str]()
    keyed = [_by_key(part) for part in full]
    for part, columns in zip(full, keyed, strict=True):
        if names and 2 * len(names.keys() & columns.keys()) < min(len(names), len(columns)):
            raise StatwrightError(
                f"{part.source.name} and {first.source.name} share too few columns to be one "
                f"table: it has {words.listing(series.name for series in part.columns)}."
            )
        names = {key: names.get(key) or columns[key].name for key in (*names, *columns)}
    findings, joined = _findings(full), []
    for key, name in names.items():
        pieces = [columns[key].alias("") if key in columns else None for columns in keyed]
        lacking = [part for part, piece in zip(full, pieces, strict=True) if piece is None]
        joined.append(_joined(pieces, [part.n_rows for part in full]).alias(name))
        if lacking:
            where = words.listing(part.source.name for part in lacking)
            count = sum(part.n_rows for part in lacking)
            message = (
                f"{name} is not in {where}, so it is missing in {words.counted(count, 'row')}."
            )
            findings.append(Finding("absent_column", "caution", message, (name,), count))
    if empty := [part.source.name for part in parts if not part.n_rows]:
        findings.append(Finding("empty_file", "note", f"No rows in {words.listing(empty)}."))
    details = {
        key: value
        for key, value in first.source.details.items()
        if all(part.source.details.get(key) == value for part in full)
    }
    source = replace(
        first.source,
        name=f"{parts[0].source.name} and {words.counted(len(parts) - 1, 'more file')}",
        format=words.listing(dict.fromkeys(part.source.format for part in full)),
        details={"files": str(len(parts)), **details},
    )
    kept = {series.name for series in joined if series.dtype != pl.String}
    return RawTable(
        source,
        joined,
        typed=all(part.typed for part in full),
        findings=tuple(findings),
        types={name: kind for name, kind in first.types.items() if name in kept},
        separator=first.separator if len({part.separator for part in full}) == 1 else AS_TYPED,
    )


def _by_key(part: RawTable) -> dict[str, pl.Series]:
    loose = {" ".join(series.name.casefold().split()): series for series in part.columns}
    return loose if len(loose) == len(part.columns) else {s.name: s for s in part.columns}


def _findings(parts: list[RawTable]) -> list[Finding]:
    """One finding of each kind, with the files that have it, and its rows in the whole table."""
    groups: dict[tuple[str, tuple[str, ...]], list[tuple[str, Finding]]] = {}
    before = 0
    for part in parts:
        for finding in part.findings:
            moved = replace(finding, rows=tuple(before + row for row in finding.rows))
            groups.setdefault((finding.code, finding.columns), []).append((part.source.name, moved))
        before += part.n_rows
    findings = []
    for (name, finding), *others in groups.values():
        count = finding.count and finding.count + sum(other.count or 0 for _, other in others)
        also = f" Likewise in {words.listing((n for n, _ in others), most=3)}." * bool(others)
        findings.append(replace(finding, message=f"{name}: {finding.message}{also}", count=count))
    return findings


def _joined(pieces: list[pl.Series | None], heights: list[int]) -> pl.Series:
    present = [piece for piece in pieces if piece is not None and piece.null_count() < len(piece)]
    dtypes = [piece.dtype for piece in present] or [pl.String()]
    dtype, mixed = dtypes[0], any(other != dtypes[0] for other in dtypes)
    enums = [other for other in dtypes if isinstance(other, pl.Enum)]
    if mixed and len(enums) == len(dtypes):
        levels = (level for enum in enums for level in enum.categories)
        dtype = pl.Enum(list(dict.fromkeys(levels)))
    elif mixed:
        dtype = pl.String()
    columns = []
    for piece, height in zip(pieces, heights, strict=True):
        if piece is None or piece.null_count() == height:
            piece = pl.repeat(None, height, dtype=dtype, eager=True)
        columns.append(as_text(piece).cast(dtype) if mixed else piece)
    return pl.concat(columns)
