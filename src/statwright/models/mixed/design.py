"""The units that a model's rows fall into, and the columns whose coefficients vary among them."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations_with_replacement, pairwise

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.engine.series import numbered_frame
from statwright.models.design import Columns, DesignMatrix, Variable
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.effects import Sparse, sparse_rows


def key_frame(keys: Sequence[Floats] | Floats) -> pl.DataFrame:
    return numbered_frame(pl.Series(np.asarray(own, dtype=np.float64)) for own in keys)


@frozen
class UnitGrouping:
    """The random terms that share their units. A unit is a combination of the ``variables``.

    ``keys`` has a row for each variable, with its code or its value in each unit. The ``columns``
    fall into runs of these ``lengths``, and only the effects within one run are correlated.
    """

    variables: tuple[Variable, ...]
    keys: Floats
    columns: DesignMatrix
    lengths: tuple[int, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables)

    @property
    def label(self) -> str:
        return ":".join(self.names)

    @property
    def n_units(self) -> int:
        return self.keys.shape[1]

    @property
    def runs(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(accumulate(self.lengths, initial=0))]

    @property
    def pairs(self) -> Iterator[tuple[int, int]]:
        """The columns of each variance and covariance that is estimated."""
        for run in self.runs:
            yield from combinations_with_replacement(range(run.start, run.stop), 2)

    @property
    def unshift(self) -> Floats:
        """The matrix that turns the effects of the shifted columns into those of the formula's."""
        matrix = np.eye(len(self.columns))
        matrix[0] -= self.columns.shifts
        return matrix

    def unit_labels(self, units: Ints) -> list[str]:
        parts = (
            map(words.label_of if variable.type == "number" else variable.show, own)
            for variable, own in zip(self.variables, self.keys[:, units].tolist(), strict=True)
        )
        return list(map(":".join, zip(*parts, strict=True)))

    @lazy
    def _listed(self) -> pl.DataFrame:
        return key_frame(self.keys).with_row_index("unit")

    def units(self, columns: Columns, n: int) -> Ints:
        """Each row's unit, or -1 if that is new or not given."""
        if not all(name in columns for name in self.names):
            return np.full(n, -1)
        if len(self.variables) == 1 and len(self.variables[0].levels) == self.n_units:
            codes = np.asarray(columns[self.label], dtype=np.intp)
            return np.where(codes < self.n_units, codes, -1)
        rows = key_frame([columns[name] for name in self.names])
        found = rows.join(self._listed, rows.columns, "left", maintain_order="left")
        return found["unit"].cast(pl.Int64).fill_null(-1).to_numpy()


@frozen
class RandomDesign:
    """Rows come as ``z``, the groupings' columns in turn, and ``units``, with a row for each."""

    groupings: tuple[UnitGrouping, ...]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for one in self.groupings for name in one.names))

    @property
    def shapes(self) -> tuple[tuple[int, int], ...]:
        return tuple((one.n_units, len(one.columns)) for one in self.groupings)

    def encode(self, columns: Columns, n: int) -> tuple[Floats, Ints]:
        z = np.vstack([one.columns.matrix(columns, n) for one in self.groupings])
        return z, np.array([one.units(columns, n) for one in self.groupings])

    def apart(self, z: Floats) -> list[Floats]:
        return np.split(z, list(accumulate(width for _, width in self.shapes[:-1])))

    def matrix(self, z: Floats, units: Ints) -> Sparse:
        """Z, with a column for each effect of each unit. A new unit has none."""
        places, start, widths = [], 0, [width for _, width in self.shapes]
        for own, (count, width) in zip(np.maximum(units, 0), self.shapes, strict=True):
            places += [own * width + (start + at) for at in range(width)]
            start += count * width
        if units.min(initial=0) < 0:
            z = np.where(np.repeat(units, widths, axis=0) < 0, 0.0, z)
        return sparse_rows(z.T, np.column_stack(places), start)

    def members(self, units: Ints) -> Sparse:
        """A column for each unit of each grouping, which is 1 in its rows."""
        *starts, total = accumulate((count for count, _ in self.shapes), initial=0)
        return sparse_rows(np.ones(units.T.shape), units.T + starts, total)

    def by_grouping(self, values: Floats) -> list[Floats]:
        """A row for each column of ``members``, parted among the groupings."""
        return np.split(values, list(accumulate(count for count, _ in self.shapes[:-1])))
