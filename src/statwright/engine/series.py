"""Conversions of one Polars column. They are row-wise, so any engine can apply them to a batch."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from statwright.core import words
from statwright.core.level_order import MOST_ORDERED, in_usual_order
from statwright.numerics.arrays import Floats, Ints

MICROSECONDS_A_DAY = 86_400_000_000


def to_array(series: pl.Series) -> Floats | Ints:
    """The column as a fold sees it. An infinite number counts as missing."""
    if isinstance(series.dtype, pl.Enum):
        # A copy of NumPy's own, since bincount would copy a read-only array on every call.
        return short_codes(series).astype(np.intp)
    if series.dtype == pl.Datetime:
        return series.dt.epoch("us").cast(pl.Float64).to_numpy() / MICROSECONDS_A_DAY
    if not series.dtype.is_float():
        return series.to_physical().cast(pl.Float64).to_numpy()
    values = (series if series.dtype == pl.Float64 else series.cast(pl.Float64)).to_numpy()
    infinite = np.isinf(values)
    return np.where(infinite, np.nan, values) if infinite.any() else values


def short_codes(labels: pl.Series) -> NDArray[np.integer]:
    """The codes in few bytes each, with -1 in the gaps."""
    codes = labels.to_physical()
    if codes.null_count():
        codes = codes.cast(pl.Int16 if codes.dtype == pl.UInt8 else pl.Int32).fill_null(-1)
    return codes.to_numpy()


def is_gap(series: pl.Series) -> pl.Series:
    """Which cells count as missing."""
    return ~series.is_finite().fill_null(False) if series.dtype.is_float() else series.is_null()


def sorted_distinct(series: pl.Series) -> pl.Series:
    """The distinct values by size, or by the alphabet whatever the case."""
    distinct = series.drop_nulls().unique().sort()
    if distinct.dtype != pl.String:
        return distinct
    keys = pl.DataFrame({"folded": distinct.str.to_lowercase(), "label": distinct})
    return keys.sort("folded", maintain_order=True)["label"]


def level_codes(values: pl.Series) -> Ints:
    """Whole numbers from 1 that sort as the values do, and 0 in the gaps."""
    if values.dtype == pl.String:
        values = values.cast(pl.Enum(sorted_distinct(values)))
    ranks = values.to_physical().cast(pl.Int64) + 1 if values.dtype == pl.Enum else None
    ranks = values.rank("dense") if ranks is None else ranks
    return ranks.fill_null(0).to_numpy().astype(np.intp)


def by_alphabet(series: pl.Series) -> pl.Series:
    """The same, but text that is all numbers goes by their size."""
    distinct = sorted_distinct(series)
    if distinct.dtype != pl.String or (sizes := _sizes(distinct)).has_nulls():
        return distinct
    return distinct.gather(sizes.to_numpy().argsort(kind="stable"))


def default_levels(series: pl.Series) -> pl.Series:
    """The distinct values in the order that they have as levels, unless one is declared."""
    distinct = by_alphabet(series)
    if distinct.dtype != pl.String or len(distinct) > MOST_ORDERED:
        return distinct
    # Numbers are in order by now, unless they are versions such as 3.9 and 3.10.
    if not (_sizes(distinct).has_nulls() or distinct.str.ends_with(".10").any()):
        return distinct
    return pl.Series(distinct.name, in_usual_order(distinct.to_list()), pl.String)


def _sizes(texts: pl.Series) -> pl.Series:
    return texts.cast(pl.Float64, strict=False)


def labels_of(values: pl.Series) -> tuple[str, ...]:
    """How each of these values, of which none is missing, reads as a label."""
    if values.dtype.is_integer():
        return tuple(values.cast(pl.String).to_list())
    return tuple(map(words.label_of, values))


def to_labels(series: pl.Series, distinct: pl.Series) -> tuple[pl.Series, tuple[str, ...]]:
    """The column as labels, with ``distinct`` for its levels; and those levels as text."""
    if series.dtype == pl.String:
        return series.cast(pl.Enum(distinct)), tuple(distinct)
    levels = labels_of(distinct)
    if not levels:
        return pl.Series(series.name, [None] * len(series), pl.Enum([])), ()
    known = pl.Series(series.name, levels).cast(pl.Enum(levels))
    return known.gather(_places(series, distinct)), levels


def _places(series: pl.Series, distinct: pl.Series) -> pl.Series:
    """Where each value stands in ``distinct``, which has them all. Close whole ones index it."""
    places = pl.int_range(len(distinct), dtype=pl.UInt32, eager=True)
    if series.dtype == distinct.dtype == pl.Int64:
        low, high = int(distinct.to_numpy().min()), int(distinct.to_numpy().max())
        if high - low <= len(series):
            lookup = pl.repeat(None, high - low + 1, dtype=pl.UInt32, eager=True)
            return lookup.scatter(distinct - low, places).gather(series - low)
    return series.replace_strict(distinct, places)


def from_codes(codes: Ints, levels: Sequence[str]) -> pl.Series:
    """Labels from their codes, where -1 is missing."""
    known = pl.Series([*levels, None], dtype=pl.Enum(levels))
    return known.gather(np.where(codes < 0, len(levels), codes))


def counts_of(columns: Mapping[str, pl.Series], weights: Floats | None) -> pl.DataFrame:
    """Each combination that has no gap, and its "count" of cases, in no set order."""
    count = pl.lit(1) if weights is None else pl.Series(weights)
    cases = pl.DataFrame(columns).with_columns(count=count.cast(pl.Int64))
    return cases.drop_nulls().group_by(*columns).sum()


def numbered_frame(columns: Iterable[pl.Series]) -> pl.DataFrame:
    """The columns named "0", "1" and so on, since Polars takes ``^a$`` for a pattern."""
    return pl.DataFrame({str(at): values for at, values in enumerate(columns)})
