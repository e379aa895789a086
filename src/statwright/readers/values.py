"""Text cells become numbers, dates or missing values, judged on the whole column."""

import polars as pl

_MISSING = ["", "NA", "N/A", "NaN", "nan", "NULL", "null"]
_DATE_FORMATS = ("%Y-%m-%d", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%d %H:%M:%S%.f")
_EXACT_WHOLE = 2**53


def blank_missing(cells: pl.Series) -> pl.Series:
    """Trim the cells, and turn missing markers into nulls."""
    cells = cells.str.strip_chars()
    return cells.set(cells.is_in(_MISSING).fill_null(False), None)


def as_numbers(cells: pl.Series) -> pl.Series | None:
    """The column as numbers, if every cell is one."""
    for dtype in (pl.Int64, pl.Float64):
        if cells.head(100).cast(dtype, strict=False).null_count() == cells.head(100).null_count():
            numbers = cells.cast(dtype, strict=False)
            if numbers.null_count() == cells.null_count():
                return numbers
    return None


def is_code(cells: pl.Series, numbers: pl.Series) -> bool:
    """Whether reading these cells as numbers would lose leading zeros or trailing digits."""
    suspects = cells.filter(cells.str.starts_with("0") | (numbers.abs() >= _EXACT_WHOLE))
    return bool(suspects.str.contains(r"^(0\d+|\d{16,})$").any())


def as_dates(cells: pl.Series) -> pl.Series | None:
    """The column as dates, if every cell is one in ISO form."""
    if not cells.drop_nulls().head(100).str.contains(r"^\d{4}-").all():
        return None
    for form in _DATE_FORMATS:
        dates = cells.str.strptime(pl.Datetime("us"), form, strict=False)
        if dates.null_count() == cells.null_count():
            return dates
    return None


def parse(cells: pl.Series) -> pl.Series:
    """Numbers or dates if the whole column is, and text otherwise."""
    numbers = as_numbers(cells)
    if numbers is None:
        cells = blank_missing(cells)
        numbers = as_numbers(cells)
    if numbers is not None:
        return cells if is_code(cells, numbers) else numbers
    dates = as_dates(cells)
    return cells if dates is None else dates
