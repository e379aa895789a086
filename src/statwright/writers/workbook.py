"""A table's rows as an Excel workbook."""

from collections.abc import Callable
from datetime import date
from functools import partial
from itertools import chain
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.engine.parts import Parts
from statwright.render.sheet_cells import (
    LONGEST_TEXT,
    MOST_COLUMNS,
    MOST_ROWS,
    write_number,
    write_text,
)
from statwright.writers.text import as_text, each_column, with_text

# Excel keeps 15 digits of a number that is edited, and its calendar is wrong before March 1900.
_LARGEST_WHOLE, _FIRST_DATE, _LAST_DATE = 1e15, date(1900, 3, 1), date(9999, 12, 31)
Write = Callable[[int, int, Any], object]


def write_workbook(frames: Parts[pl.DataFrame], file: BinaryIO, work: str) -> None:
    import xlsxwriter

    n_rows, worded = 0, set[str]()
    for height, names in frames.map(_checked).stream(work):
        n_rows, worded = n_rows + height, worded | names
        _require_room(n_rows, MOST_ROWS, "rows", so_far=frames.count > 1)
    stream = frames.map(partial(with_text, worded)).stream(work)
    frame = next(stream)
    with TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(file, options)
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(frame.columns):
            sheet.set_column(column, column, min(max(len(name) + 2, 12), 40))
            write_text(sheet, 0, column, name)
        writers = [_writer(book, sheet, column, kind) for column, kind in enumerate(frame.dtypes)]
        rows = chain.from_iterable(part.iter_rows() for part in chain([frame], stream))
        for row, cells in enumerate(rows, 1):
            for column, cell in enumerate(cells):
                if cell is not None:
                    writers[column](row, column, cell)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error


def _checked(frame: pl.DataFrame) -> tuple[int, set[str]]:
    """The number of rows, and the columns that a sheet can hold only as text."""
    _require_room(frame.width, MOST_COLUMNS, "columns")
    if frame.height > MOST_ROWS:
        return frame.height, set()
    texts = {n: as_text(s) for n, s in each_column(frame).items() if not _is_native(s)}
    for name, series in (("the header", pl.Series(frame.columns, dtype=pl.String)), *texts.items()):
        longest = series.str.len_chars().fill_null(0).to_numpy().max(initial=0)
        _require_room(longest, LONGEST_TEXT, f"characters in a cell of {name}")
    return frame.height, set(texts)


def _require_room(count: int, most: int, things: str, *, so_far: bool = False) -> None:
    if count > most:
        raise StatwrightError(
            f"A sheet holds at most {most:,} {words.shortened(things)}, and this table has "
            f"{'at least ' if so_far else ''}{count:,}. Write .csv or .parquet instead."
        )


def _is_native(series: pl.Series) -> bool:
    """Whether a sheet has a kind of cell that holds each value exactly."""
    dtype = series.dtype
    if dtype.is_integer():
        return not (series.cast(pl.Float64).abs() >= _LARGEST_WHOLE).any()
    if isinstance(dtype, pl.Datetime):
        whole_seconds = (series.dt.nanosecond() == 0).all()
        return dtype.time_zone is None and whole_seconds and _is_native(series.dt.date())
    if dtype == pl.Date:
        return series.is_between(_FIRST_DATE, _LAST_DATE).all()
    return dtype.is_float() or dtype == pl.Boolean


def _writer(book: Any, sheet: Any, column: int, dtype: pl.DataType) -> Write:
    if dtype.is_numeric():
        return partial(write_number, sheet)
    if dtype.is_temporal():
        pattern = "yyyy-mm-dd" if dtype == pl.Date else "yyyy-mm-dd hh:mm:ss"
        sheet.set_column(column, column, len(pattern) + 2)
        return partial(sheet.write_datetime, cell_format=book.add_format({"num_format": pattern}))
    return sheet.write_boolean if dtype == pl.Boolean else partial(write_text, sheet)
