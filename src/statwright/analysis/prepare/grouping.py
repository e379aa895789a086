"""Statistics within the groups of a whole table, exact however large a group is and however many.

Beyond memory, each piece gives a few partial rows for each of its groups, and those are merged.
Medians, modes and distinct counts take theirs from a sort of the counts of each group's values.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sheets import Sheets
from statwright.core.errors import StatwrightError
from statwright.engine.frames import Frame, Frames
from statwright.engine.grouping import aggregated, merged, totals, with_ranks
from statwright.engine.parts import chained
from statwright.engine.sorting import arranged

Statistic = Literal[
    "count", "distinct", "sum", "mean", "median", "sd", "variance",
    "min", "max", "mode", "first", "last",
]  # fmt: skip
_OF_NUMBERS = ("sum", "mean", "median", "sd", "variance")
Wanted = Sequence[tuple[str, Statistic]]
_BY_SORTING = ("median", "mode", "distinct")
_N = pl.col("n")


@dataclass(frozen=True)
class _Figure:
    """A wanted statistic. Its partial columns have names that start with ``key``."""

    key: str
    name: str
    statistic: Statistic
    blank: Sheet

    def _column(self, part: str = "") -> pl.Expr:
        return pl.col(self.key + part)

    @property
    def _is_of_ranks(self) -> bool:
        return self.statistic == "median" and self.blank.column(self.name).type in (
            "ordinal",
            "date",
        )

    def operand(self, sheet: Sheet) -> pl.Series:
        """The column in the type in which the statistic is worked out."""
        if self.statistic not in _OF_NUMBERS or self._is_of_ranks:
            return sheet[self.name]
        if self.statistic == "sum" and sheet[self.name].dtype.is_integer():
            return sheet[self.name].cast(pl.Int128)
        return cells.from_floats(sheet.numbers(self.name))

    def formula(self) -> pl.Expr:
        """Gaps are left out. Of tied modes or middle ranks, it gives the lowest."""
        value, present = self._column(), self._column().drop_nulls()
        if self._is_of_ranks:
            return present.sort().head((value.count() + 1) // 2).last()
        return {
            "sum": pl.when(value.count() > 0).then(value.sum()),
            "mean": value.mean(),
            "median": value.median(),
            "sd": value.std(),
            "variance": value.var(),
            "count": value.count().cast(pl.Int64),
            "distinct": present.n_unique().cast(pl.Int64),
            "min": present.sort().first(),
            "max": present.sort().last(),
            "mode": present.mode().sort().first(),
            "first": present.first(),
            "last": present.last(),
        }[self.statistic]

    def held(self, found: pl.Series) -> pl.Series:
        """The results in a type that a column may have, unless one has overflown."""
        result = found.cast(pl.Int64, strict=False) if found.dtype == pl.Int128 else found
        of_floats = self.statistic in _OF_NUMBERS and result.dtype.is_float()
        if (of_floats and not result.is_finite().all()) or cells.lost(found, result).any():
            raise StatwrightError(f"the {self.statistic} of {self.name} is too large to hold.")
        return result

    def partials(self) -> Iterator[pl.Expr]:
        if self.statistic not in ("mean", "sd", "variance"):
            yield self.formula()
            return
        # Counted from one of the values, so that digits which all share are not lost.
        value, origin = self._column(), self._column().drop_nulls().first()
        yield origin.alias(self.key)
        yield value.count().cast(pl.Float64).alias(f"{self.key}n")
        yield (value - origin).mean().alias(f"{self.key}offset")
        yield (value - origin).var(ddof=0).alias(f"{self.key}spread")

    def from_counts(self, keys: Sequence[str], ranked: Frame) -> Frame:
        """Partial rows from each "value" with its count "n", in order within its group."""
        value = pl.col("value")
        if self.statistic == "median":
            before, size = pl.col("before"), pl.col("size")
            middle = (before <= size // 2) & (before + _N > (size - 1) // 2)
            return ranked.filter(middle).select(*keys, value.alias(self.key))
        if self.statistic == "distinct":
            return aggregated(ranked, keys, [pl.len().cast(pl.Int64).alias(self.key)])
        commonest = _commonest(value, _N).alias(self.key)
        return aggregated(ranked, keys, [commonest, _N.max().alias(f"{self.key}n")])

    def merger(self) -> pl.Expr:
        if self.statistic in ("count", "distinct"):
            return self._column().sum()
        if self.statistic == "mode":
            return _commonest(self._column(), self._column("n"))
        if self.statistic not in ("mean", "sd", "variance"):
            return self.formula()
        origin, n = self._column().drop_nulls().first(), self._column("n")
        offsets = self._column() - origin + self._column("offset")
        offset = (offsets * (n / n.sum())).sum()
        if self.statistic == "mean":
            return (origin + offset).alias(self.key)
        squares = (n * (self._column("spread") + (offsets - offset) ** 2)).sum()
        variance = pl.when(n.sum() > 1).then(squares / (n.sum() - 1))
        return (variance.sqrt() if self.statistic == "sd" else variance).alias(self.key)


def _commonest(value: pl.Expr, count: pl.Expr) -> pl.Expr:
    return value.filter(count == count.max()).sort().first()


def key_columns(sheet: Sheet, by: Sequence[str]) -> dict[str, pl.Series]:
    return {f"key{place}": sheet[name] for place, name in enumerate(by)}


def grouped(sheets: Sheets, by: Sequence[str], wanted: Wanted) -> Frames:
    """A row for each group, in order: its keys, its size "n", and the statistics from "0" on."""
    keys = list(key_columns(sheets.blank, by))
    figures = [_Figure(str(at), *one, sheets.blank) for at, one in enumerate(wanted)]

    def within_pieces(own: Sequence[_Figure], formulas: Sequence[pl.Expr]) -> Frames:
        def figured(sheet: Sheet) -> Frame:
            operands = {one.key: one.operand(sheet) for one in own}
            frame = pl.DataFrame({**key_columns(sheet, by), **operands, "row": sheet.rows})
            return aggregated(frame, keys, [pl.len().cast(pl.Int64).alias("n"), *formulas])

        return Frames.stored(sheets.parts.map(figured))

    def checked(frame: Frame) -> Frame:
        return frame.with_columns(one.held(frame[one.key]) for one in figures)

    if sheets.in_memory:
        whole = within_pieces(figures, [one.formula() for one in figures])
        return Frames.stored(arranged(whole, keys).map(checked))
    plain = [figure for figure in figures if figure.statistic not in _BY_SORTING]
    sources = [within_pieces(plain, [part for one in plain for part in one.partials()])]
    sources += [_sorted(sheets, by, one) for one in figures if one.statistic in _BY_SORTING]
    blank = pl.concat([source.blank for source in sources], how="diagonal")
    parts = chained(*(source.parts for source in sources))
    padded = parts.map(lambda frame: pl.concat([blank, frame], how="diagonal"))
    every = Frames(padded, [n for one in sources for n in one.sizes], blank)
    mergers = [_N.sum(), *(one.merger() for one in figures)]
    return Frames.stored(merged(every, keys, mergers).map(checked))


def _sorted(sheets: Sheets, by: Sequence[str], figure: _Figure) -> Frames:
    def values(sheet: Sheet) -> Frame:
        frame = pl.DataFrame({**key_columns(sheet, by), "value": figure.operand(sheet)})
        return frame.drop_nulls("value").with_columns(n=pl.lit(1, pl.Int64))

    keys = list(key_columns(sheets.blank, by))
    counts = totals(sheets.parts.map(values), [*keys, "value"], _N.sum())
    ranked = with_ranks(counts, keys) if figure.statistic == "median" else counts.parts
    return Frames.stored(ranked.map(partial(figure.from_counts, keys)))
