"""What the place of a file adds to its table: a name, and the keys of folders such as year=2024."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from statwright.readers.files import File
from statwright.readers.raw import RawTable
from statwright.table.table import Source

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_KINDS = {r"^(0|-?[1-9][0-9]{0,17})$": pl.Int64, r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$": pl.Date}


def keys_of(raw: RawTable, file: File) -> list[pl.Series]:
    """One cell for each key that is no column of the file."""
    names = {series.name for series in raw.columns}
    folders = file.path.relative_to(file.folder).parts[:-1] if file.folder and file.path else ()
    pairs = (folder.partition("=") for folder in folders if names)
    keys = {unquote(name): unquote(value) for name, _, value in pairs}
    return [_cell(v, typed=raw.typed).alias(name) for name, v in keys.items() if name not in names]


def placed(raw: RawTable, file: File) -> RawTable:
    """The table under its file's name, with its keys as columns."""
    keys = [key.new_from_index(0, raw.n_rows) for key in keys_of(raw, file)]
    return replace(raw, source=replace(raw.source, name=file.name), columns=[*raw.columns, *keys])


def _cell(value: str, *, typed: bool) -> pl.Series:
    cell = pl.Series([None if value in ("", _NO_VALUE) else value], dtype=pl.String)
    for pattern, dtype in _KINDS.items() if typed else ():
        if (
            cell.str.contains(pattern).any()
            and (own := cell.cast(dtype, strict=False))[0] is not None
        ):
            return own
    return cell


def located(source: Source, files: Sequence[File], beside: Sequence[Path]) -> Source:
    """The source with every path that was read, and named after its folder if it is one."""
    folders = list(dict.fromkeys(file.folder for file in files))
    paths = [path for file in files if (path := file.path or file.origin)]
    name = folders[0].resolve().name if len(folders) == 1 and folders[0] else source.name
    return replace(source, name=name, paths=(*filter(None, folders), *paths, *beside))
