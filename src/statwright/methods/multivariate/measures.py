"""Number columns in the rows that have them all, and the scale on which they are compared."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding, Measured
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.engine.parts import Parts
from statwright.methods.features import measurements
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.numerics.comoments import CoMomentsOf
from statwright.numerics.fold import Batch, InCompleteRows
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

Purpose = Literal["reduce the table", "cluster the rows", "score the scale"]
_FEWEST_COLUMNS = {"reduce the table": 2, "cluster the rows": 1, "score the scale": 2}
_MOST_COLUMNS, _FEWEST_ROWS = 1_000, 3


@frozen(eq=False)
class Measures:
    """With ``scaled``, each column is measured in its own SDs.

    The rows must also have the ``categories``, beside which there may be no number at all.
    """

    table: Table
    names: tuple[str, ...]
    used: RowsUsed
    means: Floats
    sds: Floats
    correlation: Floats
    scaled: bool
    left_out: Sequence[Finding]
    categories: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        table: Table,
        named: Sequence[str],
        purpose: Purpose,
        *,
        scaled: bool,
        categories: Sequence[str] = (),
    ) -> "Measures":
        """The named columns, or else those that suit."""
        names, left_out = list[str](), list[Finding]()
        if named or not categories:
            table, names, left_out = measurements(table, named, purpose, _FEWEST_COLUMNS[purpose])
        needed = (*names, *categories)
        if purpose == "cluster the rows":
            width = len(names) + sum(len(table.column(name).levels) for name in categories)
            size = 8 * table.n_rows * (width + 1)
            table.budget.afford(size, f"all {table.n_rows:,} rows that are to be clustered")
        if len(names) > _MOST_COLUMNS:
            raise StatwrightError(f"Cannot {purpose}: the limit is {_MOST_COLUMNS:,} columns.")
        used = RowsUsed.of(table, needed)
        if used.n < _FEWEST_ROWS:
            raise StatwrightError(
                f"Cannot {purpose}: {words.listing(needed)} are all known in "
                f"{words.counted(used.n, 'row')}, and {_FEWEST_ROWS} are needed."
            )
        if not names:
            return cls(table, (), used, np.empty(0), np.empty(0), np.eye(0), scaled, (), needed)
        sums = table.fold(InCompleteRows(CoMomentsOf(tuple(names)), needed))
        means, sds = sums.mean.diagonal(), sums.sd.diagonal()
        for name, sd in zip(names, sds, strict=True):
            if not sd > 0 or not (scaled or 1e-100 < sd < 1e100):
                fault = "extreme units" if sd > 0 else "only one value in the complete rows"
                raise StatwrightError(f"Cannot {purpose}: {name} has {fault}. Name the others.")
        return cls(
            table,
            tuple(names),
            used,
            means,
            sds,
            sums.correlation,
            scaled,
            left_out,
            tuple(categories),
        )

    @property
    def units(self) -> Floats:
        return self.sds if self.scaled else np.ones(len(self.sds))

    def projected(self, weights: Floats) -> Parts[tuple[Floats, Flags, Ints]]:
        """In each part: those points times the weights, which rows they are, and their numbers."""
        names, means, units = self.names, self.means, self.units

        def project(piece: Table) -> tuple[Floats, Flags, Ints]:
            batch = piece.collect(names)
            points, complete = _points(batch, names, means, units)
            return points @ weights, complete, batch.row_numbers[complete]

        parts = self.table.pieces(names).map(project)
        return parts.stored() if parts.count == 1 else parts

    def findings(self) -> Iterator[Finding]:
        shares = (self.sds / self.sds.max(initial=0)) ** 2
        if not self.scaled and len(shares) > 1 and shares.sum() < 1.1:
            name, share = self.names[int(shares.argmax())], Measured(1 / shares.sum())
            message = (
                f"In the columns' own units, {name} has {words.percent(share.value)} of the "
                f"variance, and all but decides the result. Without {option('scale', False)}, all "
                "count alike."
            )
            yield Finding("unequal_scales", "caution", message, (name,), evidence=share)
        yield from (*self.used.findings, *self.left_out)

    @property
    def scale_note(self) -> str:
        how = "each standardised" if self.scaled else "in their own units"
        note = f"Columns: {words.listing((*self.names, *self.categories), most=12)}, {how}."
        return note + " A category counts as much as one number." * bool(self.categories)


def _points(
    batch: Batch, names: Sequence[str], means: Floats, units: Floats
) -> tuple[Floats, Flags]:
    values = np.column_stack([batch[name] for name in names])
    complete = ~np.isnan(values).any(axis=1)
    return (values[complete] - means) / units, complete


def for_each_row(columns: Mapping[str, Any], complete: Flags) -> pl.DataFrame:
    """Columns of the complete rows, with gaps for the others."""
    places = pl.Series(np.cumsum(complete) - 1).scatter(np.flatnonzero(~complete), None)
    return pl.DataFrame({name: pl.Series(own).gather(places) for name, own in columns.items()})
