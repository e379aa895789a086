"""A part's values with their counts, as frames that merge."""

from collections import Counter
from typing import Any

import polars as pl

from statwright.engine.interface import Distinct


def counted(part: pl.Series) -> pl.DataFrame:
    """Each "value" and its "count", in order of appearance."""
    values = part.drop_nulls().to_frame("value").group_by("value", maintain_order=True)
    return values.agg(count=pl.len().cast(pl.Int64))


def counted_if_few(most: int, part: pl.Series) -> pl.DataFrame | None:
    if len(part) > 4 * most and part.head(2 * most).n_unique() > most + 1:
        return None
    return found if len(found := counted(part)) <= most else None


def merged_if_few(most: int, *some: pl.DataFrame | None) -> pl.DataFrame | None:
    if len(frames := [frame for frame in some if frame is not None]) < len(some):
        return None
    found = pl.concat(frames).group_by("value", maintain_order=True).sum()
    return found if len(found) <= most else None


def as_counter(counts: pl.DataFrame) -> Counter[Any]:
    return Counter(dict(zip(counts["value"].to_list(), counts["count"].to_list(), strict=True)))


def summary_of(counts: pl.DataFrame, most: int) -> Distinct:
    top = Distinct.top(counts, most)
    return Distinct(int(counts["count"].sum()), len(counts), tuple(top.iter_rows()))


def merged_summaries(most: int, first: Distinct, second: Distinct) -> Distinct:
    """Of counts that have no value in common."""
    top = sorted(first.commonest + second.commonest, key=lambda pair: (-pair[1], pair[0]))
    return Distinct(first.n + second.n, first.n_distinct + second.n_distinct, tuple(top[:most]))
