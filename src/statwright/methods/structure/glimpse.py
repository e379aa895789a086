"""The rows in which a structure is looked for: all of a short table, and a sample of a long one.

The evidence for a structure lies in pairs of rows that share a label or a time. A sample that grows
with the root of the table's length holds about as many such pairs however long the table is.
"""

from collections.abc import Iterable, Sequence
from dataclasses import field
from functools import reduce
from math import isqrt, prod, sqrt
from typing import Self

import numpy as np
import polars as pl

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.engine.sampling import drawn_positions
from statwright.engine.series import to_array
from statwright.methods.structure import names as hints
from statwright.numerics.arrays import DEFAULT_SEED, Floats, Ints, in_own_unit
from statwright.table.column import Column
from statwright.table.groups import first_rows
from statwright.table.survey_columns import is_design_name
from statwright.table.table import Table

_ALL_ROWS, _ROWS_PER_ROOT = 10_000, 14
_FIRST_COLUMNS, _HINTED_COLUMNS, _MOST_PAIRS = 60, 40, 2000


@frozen(eq=False)
class RowGroups:
    """Rows by their value: ``codes`` from 0 in the values' order, and -1 where there is none."""

    codes: Ints
    sizes: Ints
    values: Floats

    @classmethod
    def of(cls, cells: Floats) -> Self:
        known = ~np.isnan(cells)
        values, places, sizes = np.unique(cells[known], return_inverse=True, return_counts=True)
        codes = np.full(len(cells), -1)
        codes[known] = places
        return cls(codes, sizes, values)

    def crossed(self, other: "RowGroups") -> "RowGroups":
        both = (self.codes >= 0) & (other.codes >= 0)
        return RowGroups.of(np.where(both, self.codes * float(other.count) + other.codes, np.nan))

    def nests(self, other: "RowGroups") -> bool:
        """Whether these groups only split, or only join, the other's."""
        return self.crossed(other).count == max(self.count, other.count)

    def meets(self, other: "RowGroups") -> bool:
        """Whether each of these groups has rows in each of the other's."""
        return self.crossed(other).count == self.count * other.count

    @property
    def count(self) -> int:
        return len(self.sizes)

    @lazy
    def n(self) -> int:
        return int(self.sizes.sum())

    @lazy
    def n_pairs(self) -> float:
        """How many pairs of rows share a value."""
        return float(self.sizes @ (self.sizes - 1.0)) / 2

    @property
    def agreement(self) -> float:
        """The chance that two rows share a value."""
        return self.n_pairs / max(self.n * (self.n - 1) / 2, 1)

    @lazy
    def fellows(self) -> tuple[Ints, Ints]:
        """Rows that are not the first with their value, and the first that has the same."""
        rows = np.flatnonzero(self.codes >= 0)
        first = rows[first_rows(self.codes[rows])][self.codes[rows]]
        every = slice(None, None, 1 + (self.n - self.count) // _MOST_PAIRS)
        return rows[rows != first][every], first[rows != first][every]

    def means(self, cells: Floats) -> Floats:
        """Each group's mean of its known values."""
        known = (self.codes >= 0) & ~np.isnan(cells)
        sizes = np.bincount(self.codes[known], minlength=self.count)
        sums = np.bincount(self.codes[known], cells[known], self.count)
        return sums / np.where(sizes > 0, sizes, np.nan)

    def centred(self, cells: Floats) -> Floats:
        """Each value less its group's mean."""
        return cells - np.append(self.means(cells), np.nan)[self.codes]

    def changes_in(self, cells: Floats) -> tuple[int, int]:
        """How many pairs of known values within a group differ, and of how many."""
        later, first = self.fellows
        if np.isnan(cells[first]).sum() > len(first) / 2:
            later, first = RowGroups.of(
                np.where(np.isnan(cells) | (self.codes < 0), np.nan, self.codes)
            ).fellows
        gaps = cells[later] - cells[first]
        known = gaps[~np.isnan(gaps)]
        return int(np.count_nonzero(known)), len(known)

    def forms_grid_with(self, others: "Sequence[RowGroups]", fewest: float) -> bool:
        """Whether next to no two rows agree in this and the others, as ``fewest`` pairs would."""
        later, first = self.fellows
        clashes = np.logical_and.reduce([one.codes[later] == one.codes[first] for one in others])
        clashes &= others[0].codes[later] >= 0
        # Those few pairs settle it for most columns.
        if clashes.sum() > 1 + len(later) * prod(one.agreement for one in others) / 5:
            return False
        rest = reduce(RowGroups.crossed, others)
        by_chance = self.n_pairs * rest.agreement
        return by_chance >= fewest and 25 * self.crossed(rest).n_pairs <= by_chance


@frozen(eq=False)
class Glimpse:
    """Some of the ``n_cases`` of a table, in the columns that may bear on its structure."""

    columns: dict[str, Column]
    series: dict[str, pl.Series]
    n_cases: int
    _cells: dict[str, Floats] = field(default_factory=dict)
    _standard_scores: dict[str, Floats] = field(default_factory=dict)
    _groupings: dict[str, RowGroups] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, also: Iterable[str] = ()) -> Self:
        """Of a wide table: the first columns, any whose name hints at a role, and ``also``."""
        own = [n for n, c in table.columns.items() if not (c.period_of or is_design_name(n))]
        later = (n for n in own[_FIRST_COLUMNS:] if _may_have_a_role(table.column(n)))
        hinted = list(later)[:_HINTED_COLUMNS]
        names = list(dict.fromkeys([*own[:_FIRST_COLUMNS], *hinted, *also]))
        columns = {name: table.column(name) for name in names}
        frame = table.cases(glimpsed_positions(table), names)
        series = {name: frame.to_series(at).alias("") for at, name in enumerate(names)}
        return cls(columns, series, table.n)

    @lazy
    def n(self) -> int:
        return len(next(iter(self.series.values()), ()))

    @property
    def scale(self) -> float:
        """How many of the table's cases each row here stands for."""
        return self.n_cases / max(self.n, 1)

    def cells(self, name: str) -> Floats:
        """Numbers that are equal where the column's values are, with NaN in its gaps."""
        if name not in self._cells:
            values = self.series[name]
            if values.dtype == pl.String or self.columns[name].type == "identifier":
                values = _as_keys(values)
            codes = values.to_physical() if values.dtype == pl.Enum else values
            self._cells[name] = np.asarray(to_array(codes), np.float64)
        return self._cells[name]

    def grouping(self, name: str) -> RowGroups:
        if name not in self._groupings:
            self._groupings[name] = RowGroups.of(self.cells(name))
        return self._groupings[name]

    def standard_scores(self, name: str) -> Floats:
        if name not in self._standard_scores:
            scores = self._standard_scores[name] = self.cells(name).copy()
            scores[~np.isnan(scores)] = standardised(scores[~np.isnan(scores)])
        return self._standard_scores[name]

    def is_whole(self, name: str) -> bool:
        cells = self.cells(name)
        return not any((some > np.floor(some)).any() for some in (cells[:50], cells))

    def labels(self, name: str, most: int | None = None) -> list[str]:
        """Some or all of the distinct values, as text."""
        if levels := self.columns[name].levels:
            return list(levels[:most])
        cells = self.series[name].drop_nulls()
        return list(dict.fromkeys(map(str, cells[: most and 50 * most].to_list())))[:most]

    def n_levels(self, grouping: RowGroups) -> float:
        """About how many values the whole table has. A sample misses those of small groups."""
        if self.n == self.n_cases:
            return grouping.count
        rows_each = 1 + 2 * grouping.n_pairs * self.scale / max(grouping.n, 1)
        return max(grouping.count, grouping.n * self.scale / rows_each)

    def may_label(self, name: str) -> bool:
        """Whether a column's values could be names: labels, text or whole numbers."""
        column = self.columns[name]
        if column.type != "number":
            return column.type != "date"
        is_measure = column.declared or column.unit or column.is_duration
        return not is_measure and self.is_whole(name)

    def scores(self, name: str) -> Floats:
        """A column as one number a row. Of unordered labels, whether a row has the commonest."""
        column, cells = self.columns[name], self.cells(name)
        if column.type in ("number", "date", "ordinal") or not (own := self.grouping(name)).count:
            return cells
        return np.where(np.isnan(cells), np.nan, cells == own.values[own.sizes.argmax()])

    def measures(self, without: Sequence[str]) -> list[str]:
        """The columns that could be outcomes: numbers, ordinals and pairs of labels."""
        return [
            name
            for name, column in self.columns.items()
            if column.type in ("number", "ordinal") or len(column.levels) == 2
            if name not in without
        ]


def glimpsed_positions(table: Table) -> Ints:
    size = max(_ALL_ROWS, _ROWS_PER_ROOT * isqrt(table.n_rows))
    return drawn_positions(table.n, size, np.random.default_rng(DEFAULT_SEED))


def _as_keys(values: pl.Series) -> pl.Series:
    """Text, and whole numbers too long for a float, by their hash."""
    if values.dtype.is_numeric() and not values.abs().gt(2**53).any():
        return values
    return (values.hash() // 2**12).set(values.is_null(), None)


def _may_have_a_role(column: Column) -> bool:
    return column.type in ("date", "identifier") or hints.hints_at_a_role(column.name)


def standardised(values: Floats) -> Floats:
    """Known values in SDs from their mean, or all 0. No far value may speak for its group."""
    values = in_own_unit(values)[0] if len(values) else values
    for most in (3.0, np.inf):
        centred = values - values.mean() if len(values) else values
        spread = sqrt(centred @ centred / max(len(values), 1))
        values = (centred / spread).clip(-most, most) if spread else 0 * centred
    return values
