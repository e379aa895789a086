"""Series by their changes: each period's value less the one before."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from statwright.table.arrays import table_of
from statwright.table.column import Column
from statwright.table.structure import Structure
from statwright.table.table import Table
from statwright.table.time_axis import Clock, TimeAxis

LOGGED = "in logarithms"
_MOST_CELLS, _FEWEST_ROWS, _UNLIKE_IN_SIZE = 1_000_000, 2_000, 5


def changes_of(table: Table, names: Sequence[str], *, relative: bool = False) -> Table:
    """Those of ordered columns, with each series as a cluster. A long table gives its last series.

    Rows that share a period count by their mean. If ``relative``, an amount whose series differ
    much in size is ``LOGGED``, which becomes its unit, lest the largest series swamp the rest.
    """
    axis, most = table.structure.time, max(_MOST_CELLS // len(names), _FEWEST_ROWS)
    assert axis is not None
    clock, within = axis.clock, {f"key{at}": name for at, name in enumerate(axis.within)}
    cells, keys = {f"cell{at}": name for at, name in enumerate(names)}, [*within, "time"]

    def latest(piece: Table) -> pl.DataFrame:
        batch, moments = piece.collect(names), clock.read(list(map(piece.series, clock.columns)))
        numbers = {c: np.where(batch.present(n), batch[n], np.nan) for c, n in cells.items()}
        rows = pl.DataFrame({"time": moments, **numbers}, nan_to_null=True)
        rows = rows.with_columns(**{k: piece.series(n).to_physical() for k, n in within.items()})
        return rows.drop_nulls(keys).top_k(most, by=keys)

    parts = table.pieces(list(dict.fromkeys([*names, *clock.columns, *axis.within]))).map(latest)
    rows = parts.reduce(lambda a, b: pl.concat([a, b]).top_k(most, by=keys), "Taking changes")
    series = pl.struct(*within).rle_id() if within else pl.lit(0)
    rows = rows.group_by(keys).mean().sort(keys).with_columns(series=series)
    logged = [cell for cell in cells if relative and _differs_in_size(rows, cell)]
    rows = rows.with_columns(pl.col(cell).log() for cell in logged)
    rows = rows.select(pl.col(*cells).diff().over("series"), "series", pl.col("time").rank("dense"))
    unit, period = table.free_name("series"), table.free_name("period")
    columns = {name: Column(name, "number", unit=table.column(name).unit) for name in names}
    columns |= {cells[cell]: Column(cells[cell], "number", unit=LOGGED) for cell in logged}
    columns |= {unit: Column(unit, "identifier"), period: Column(period, "number")}
    found = table_of(table, columns, dict(zip(columns, rows.to_numpy().T, strict=True)))
    steps = TimeAxis(Clock((period,), ("number",)), within=(unit,))
    return replace(found, structure=Structure(cluster=unit, time=steps))


def _differs_in_size(rows: pl.DataFrame, cell: str) -> bool:
    sizes = rows.group_by("series").agg(pl.col(cell).mean())[cell].drop_nulls().to_numpy()
    if len(sizes) < 2 or (rows[cell] <= 0).any():
        return False
    small, large = np.quantile(sizes, [0.1, 0.9])
    return bool(large > _UNLIKE_IN_SIZE * small)
