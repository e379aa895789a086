"""One column's cells, turned into text, labels, numbers or dates without losing any."""

from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np
import polars as pl

from statwright.analysis.prepare.schema import Cell
from statwright.core import words
from statwright.engine.series import by_alphabet, default_levels, sorted_distinct, to_labels
from statwright.numerics.arrays import Flags, Floats

EXACT_WHOLE = 2.0**53
_FEW_LEVELS, MOST_LEVELS = 20, 10_000


def as_text(values: pl.Series) -> pl.Series:
    """The cells as they read as labels, so that 2 and 2.0 are alike."""
    if values.dtype.is_float() or values.dtype == pl.Datetime:
        values = to_labels(values, sorted_distinct(values))[0]
    return values.cast(pl.String)


def as_labels(values: pl.Series) -> pl.Series:
    """The cells as a category, in default level order unless they have one."""
    if values.dtype == pl.Enum:
        return values
    return to_labels(values, default_levels(values))[0]


def in_default_order(levels: Iterable[str]) -> list[str]:
    return levels_of(as_labels(pl.Series(list(levels), dtype=pl.String))).to_list()


def in_alphabet_order(levels: Iterable[str]) -> list[str]:
    return by_alphabet(pl.Series(list(levels), dtype=pl.String)).to_list()


def most_levels(n_rows: int) -> int:
    """How many different values new text may have, and still become a category."""
    return max(_FEW_LEVELS, min(n_rows // 2, MOST_LEVELS))


def levels_of(labels: pl.Series) -> pl.Series:
    assert isinstance(labels.dtype, pl.Enum)
    return labels.dtype.categories.alias("")


def levels_used(values: pl.Series) -> list[str]:
    return as_labels(values).drop_nulls().unique().sort().to_list()


def recast(labels: pl.Series, levels: Iterable[str]) -> pl.Series:
    """The labels with these levels. Any other becomes missing."""
    own = levels_of(labels).cast(pl.Enum(list(levels)), strict=False)
    return own.gather(labels.to_physical())


def parsed_numbers(text: pl.Series) -> pl.Series:
    """Missing where the text is not a finite number."""
    text = text.cast(pl.String).str.strip_chars()
    whole, numbers = text.cast(pl.Int64, strict=False), text.cast(pl.Float64, strict=False)
    if whole.null_count() == numbers.null_count():
        return whole
    return numbers.set(~numbers.is_finite().fill_null(True), None)


def parsed_dates(text: pl.Series, pattern: str | None = None) -> pl.Series:
    """Missing where the text does not fit the pattern, which by default is ISO's."""
    text = text.cast(pl.String).str.strip_chars()
    if pattern is None:
        pattern = "%Y-%m-%dT%H:%M:%S%.f"
        text = text.str.extract(r"^(\d{4}-.*)").str.replace(" ", "T")
        text = text.str.replace(r"^([\d-]+)$", "${1}T00:00").str.replace(r"(T..:..)$", "${1}:00")
    moments = text.str.to_datetime(pattern, time_unit="us", strict=False).dt.replace_time_zone(None)
    return days_if_whole(moments)


def days_if_whole(moments: pl.Series) -> pl.Series:
    days = moments.dt.date()
    return days if (days.cast(pl.Datetime("us")) == moments).all() else moments


def whole_if_exact(numbers: pl.Series) -> pl.Series:
    exact = ((numbers == numbers.floor()) & (numbers.abs() < EXACT_WHOLE)).all()
    return numbers.cast(pl.Int64) if exact else numbers


def like(given: Sequence[Cell | None], values: pl.Series) -> pl.Series:
    """A recipe's values in the kind of this column; missing where one cannot be of that kind."""
    text = pl.Series(
        [None if cell is None else words.label_of(cell) for cell in given], dtype=pl.String
    )
    if values.dtype.is_numeric():
        return parsed_numbers(text)
    return parsed_dates(text) if values.dtype.is_temporal() else text


def has_values(values: pl.Series) -> bool:
    return values.null_count() < len(values)


def together(*parts: pl.Series, full: Sequence[bool] | None = None) -> list[pl.Series]:
    """The columns in one type that holds them all, which is text if they are of unlike kinds.

    Only those that have values count. For pieces of longer columns, ``full`` says which do.
    """
    full = list(map(has_values, parts)) if full is None else full
    dtypes = [part.dtype for part in compress(parts, full)] or [parts[0].dtype]
    if (dtype := common_type(dtypes)) is not None:
        return [_cast(part, dtype) for part in parts]
    if dtypes[0] != pl.Enum:
        return [as_text(part) for part in parts]
    labels = [as_labels(part) for part in parts]
    levels = dict.fromkeys(level for part in labels for level in levels_of(part))
    return [recast(part, levels) for part in labels]


def common_type(dtypes: Sequence[pl.DataType]) -> pl.DataType | None:
    """Whole numbers give way to fractions, and days to times. Unlike kinds have none."""
    if all(dtype == dtypes[0] for dtype in dtypes):
        return dtypes[0]
    if all(dtype.is_numeric() for dtype in dtypes):
        return pl.Int64() if all(dtype.is_integer() for dtype in dtypes) else pl.Float64()
    return pl.Datetime("us") if all(dtype.is_temporal() for dtype in dtypes) else None


def _cast(values: pl.Series, dtype: pl.DataType) -> pl.Series:
    if has_values(values):
        return values.cast(dtype)
    return pl.Series(dtype=dtype).extend_constant(None, len(values))


def filled(values: pl.Series, fills: pl.Series) -> pl.Series:
    """The values, with each gap taken from ``fills``, which may be a single value."""
    typed = has_values(values) or (values.dtype == pl.Enum and len(levels_of(values)) > 0)
    values, fills = together(values, fills, full=[typed, has_values(fills)])
    return values.zip_with(values.is_not_null(), fills)


def from_floats(numbers: Floats) -> pl.Series:
    return pl.Series(numbers, nan_to_null=True)


def indicator(flags: Flags | pl.Series) -> pl.Series:
    return pl.Series(flags).cast(pl.Int8)


def lost(before: pl.Series, after: pl.Series) -> Flags:
    """Which cells had a value and now have none."""
    if before.null_count() == after.null_count() == 0:
        return np.zeros(len(before), dtype=np.bool_)
    return (before.is_not_null() & after.is_null()).to_numpy()
