"""What the numbers in a supposed total row say of the rows that it would sum up."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import polars as pl

from statwright.readers.layout.body import Body, BodyRows
from statwright.readers.values import notation

_NEAR_ROWS = 20


@dataclass(frozen=True)
class Numbers:
    """``some`` are the greatest value and two others, if that many differ.

    ``doubtful`` says that other cells could be numbers with the other decimal mark.
    """

    n: int = 0
    n_nonzero: int = 0
    total: float = 0.0
    some: frozenset[float] = frozenset()
    doubtful: bool = False

    def merge(self, other: "Numbers") -> "Numbers":
        return Numbers(
            self.n + other.n,
            self.n_nonzero + other.n_nonzero,
            self.total + other.total,
            frozenset(sorted(self.some | other.some)[-3:]),
            self.doubtful or other.doubtful,
        )


@dataclass(frozen=True)
class SupposedTotal:
    """A number in a supposed total row, and those that it would sum up."""

    stated: float
    rounding: float
    parts: Numbers

    @property
    def is_sum(self) -> bool:
        slack = self.rounding * self.parts.n**0.5 + 1e-9 * abs(self.stated)
        return abs(self.parts.total - self.stated) <= slack

    @property
    def is_mean(self) -> bool:
        off = abs(self.parts.total / self.parts.n - self.stated)
        return off <= self.rounding + 1e-9 * abs(self.stated) and len(self.parts.some) > 2

    @property
    def is_large(self) -> bool:
        return max(self.parts.some) <= self.stated


def _numbers(rows: BodyRows, column: int, mark: str) -> Numbers:
    cells = rows.columns[column]
    read = notation.numbers_of(cells, mark)[0].cast(pl.Float64)
    others = cells.filter(read.is_null()) if read.null_count() > cells.null_count() else None
    doubtful = others is not None and others.str.contains("[0-9][.,]|[.,][0-9]").any()
    present = read.drop_nans().drop_nulls()
    values = present.to_numpy()
    some = set(values[:_NEAR_ROWS].tolist())
    if len(some) < 3:
        some = set(np.unique(values)[-3:].tolist())
    some = {*some, float(values.max())} if some else some
    count, total = int(np.count_nonzero(values)), float(present.sum())
    return Numbers(len(values), count, total, frozenset(some), bool(doubtful))


def claims(
    body: Body, columns: Sequence[int], above: Sequence[range], row: int
) -> Iterator[SupposedTotal]:
    """One for each of these columns in which the row has a number.

    The decimal mark is the one that reads more of the cells. Nearby ones say which to try first.
    """

    def read(column: int, mark: str) -> Numbers:
        found = (own for span in above for own in body.ask(_numbers, column, mark, within=span))
        return reduce(Numbers.merge, found, Numbers())

    marks = {}
    for column in columns:
        if notation.is_number(cell := body.cell(row, column)):
            near = body.ask(_texts, column, within=range(max(0, row - _NEAR_ROWS), row))
            mark = notation.shown_mark([cell, *(text for own in near for text in own)]) or "."
            marks[column] = cell, mark
    for column, (_, mark) in marks.items():
        body.expect(_numbers, column, mark)
    for column, (cell, mark) in marks.items():
        parts, other = read(column, mark), "," if mark == "." else "."
        if parts.doubtful and (more := read(column, other)).n > parts.n:
            parts, mark = more, other
        stated = notation.numbers_of(pl.Series([cell]), mark)[0][0]
        decimals = re.search(rf"[{mark}](\d+)", cell)
        if stated and parts.n:
            yield SupposedTotal(
                stated, 0.51 * 10.0 ** -len(decimals[1]) if decimals else 0.0, parts
            )


def _texts(rows: BodyRows, column: int) -> list[str]:
    return [cell.strip() for cell in rows.columns[column].to_list() if cell]
