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

_MOST_CELLS, _FEWEST_ROWS = 1_000_000, 2_000


def changes_of(table: Table, names: Sequence[str]) -> Table:
    """Those of ordered columns, with each series as a cluster. A long table gives its last series.

    Rows that share a period count by their mean.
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
    rows = rows.select(pl.col(*cells).diff().over("series"), "series", pl.col("time").rank("dense"))
    unit, period = table.free_name("series"), table.free_name("period")
    columns = {name: Column(name, "number", unit=table.column(name).unit) for name in names}
    columns |= {unit: Column(unit, "identifier"), period: Column(period, "number")}
    found = table_of(table, columns, dict(zip(columns, rows.to_numpy().T, strict=True)))
    steps = TimeAxis(Clock((period,), ("number",)), within=(unit,))
    return replace(found, structure=Structure(cluster=unit, time=steps))
