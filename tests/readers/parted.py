"""Reading in parts beside reading in memory, before any column has a type."""

import polars as pl
from helpers import Apart, tiny_budget

from statwright import StatwrightError
from statwright.readers.options import ReadOptions
from statwright.readers.parted.sources import parts_of_files
from statwright.readers.reader import _read_files, files_in


def in_parts(data, rows=7, backend=Apart, **options):
    return parts_of_files(files_in(data), ReadOptions(**options), backend(tiny_budget(rows)))


def _said(read):
    try:
        return read()
    except StatwrightError as error:
        return str(error)


def _plain(series):
    return series.cast(pl.String) if series.dtype == pl.Categorical else series


def assert_read_alike(data, rows=7, backend=Apart, **options):
    """The same cells and findings, or the same refusal. Returns the parts."""
    files = files_in(data)
    wanted = _said(lambda: _read_files(files, ReadOptions(**options)).unpacked())
    got = _said(lambda: in_parts(files, rows, backend, **options))
    if isinstance(wanted, str) or isinstance(got, str):
        assert got == wanted
        return got
    assert sum(got.sizes) == wanted.n_rows
    if wanted.n_rows:
        for part in ("source", "findings", "typed", "types", "separator", "units"):
            assert getattr(got, part) == getattr(wanted, part), part
        assert list(got.columns) == [series.name for series in wanted.columns]
        for series, parts in zip(wanted.columns, got.columns.values(), strict=True):
            own, name, series = pl.concat(parts.gather()), series.name, _plain(series.alias(""))
            assert (own.dtype, own.to_list()) == (series.dtype, series.to_list()), name
    return got
