"""From whatever the user gave to a typed Table."""

import gzip
import sys
import zlib
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from statwright.core import progress, words
from statwright.core.errors import StatwrightError, require_choice, suggest
from statwright.core.findings import Finding
from statwright.readers import types, values
from statwright.readers.delimited import read_delimited
from statwright.readers.frames import read_frame, read_parquet
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable
from statwright.table.column import COLUMN_TYPES, Column
from statwright.table.memory import THREADED_ROWS, MemoryEngine
from statwright.table.table import Source, Table


def read_table(data: Any, options: ReadOptions) -> Table:
    raw = _read_file(data, options) if isinstance(data, str | PathLike) else read_frame(data)
    if not raw.columns or not len(raw.columns[0]):
        raise StatwrightError(f"{raw.source.name} is empty: it has no data rows.")
    names = [series.name for series in raw.columns]
    for name in (*options.types, *options.order):
        if name not in names:
            hint = suggest(name, names, "columns")
            raise StatwrightError(f"No column {words.quoted(name)} in {raw.source.name}. {hint}")
    typed = progress.in_threads(
        lambda series: _typed(series, raw, options),
        raw.columns,
        "Finding column types",
        worthwhile=len(raw.columns[0]) >= THREADED_ROWS,
    )
    engine = MemoryEngine.of([series for _, series in typed])
    findings = (*raw.findings, *(f for _, series in typed for f in _infinities(series)))
    return Table(raw.source, {column.name: column for column, _ in typed}, engine, findings)


def _read_file(given: str | PathLike[str], options: ReadOptions) -> RawTable:
    path, piped = Path(given).expanduser(), given == "-"
    name, paths = ("standard input", ()) if piped else (path.name, (path.absolute(),))
    progress.announce(f"Reading {name}")
    try:
        content = sys.stdin.buffer.read() if piped else path.read_bytes()
        if content.startswith(b"\x1f\x8b"):
            content = gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise StatwrightError(f"Cannot open the file {given}: {reason}.") from error
    if content.startswith(b"PAR1"):
        return read_parquet(content, Source(name, "Parquet", paths=paths))
    return read_delimited(content, Source(name, "CSV", paths=paths), options)


def _typed(series: pl.Series, raw: RawTable, options: ReadOptions) -> tuple[Column, pl.Series]:
    name = series.name
    order = options.order.get(name)
    kind = options.types.get(name) or raw.types.get(name) or ("category" if order else None)
    declared = kind is not None or series.dtype == pl.Enum
    if kind is not None:
        require_choice(kind, COLUMN_TYPES, f"--type for {name}")
    if not raw.typed:
        as_text = kind in ("text", "identifier")
        series = values.blank_missing(series) if as_text else values.parse(series)
    series = types.plain(series)
    kind = kind or types.guess(series, len(series) - series.null_count())
    return types.build(series, kind, order, declared=declared)


def _infinities(series: pl.Series) -> list[Finding]:
    if not series.dtype.is_float() or not len(rows := series.is_infinite().arg_true()):
        return []
    message = (
        f"{series.name} has {words.counted(len(rows), 'infinite value')}, which every figure "
        "treats as missing. Look for a division by zero where the data were made."
    )
    return [Finding("infinite", "caution", message, (series.name,), len(rows), (*rows[:5] + 1,))]
