"""Predictors by which imputations keep a cluster's rows alike, and a series smooth."""

from collections.abc import Sequence

import polars as pl

from statwright.engine.parts import Parts
from statwright.table.column import Column
from statwright.table.few_rows import gathered
from statwright.table.table import Table


def with_fellows(
    table: Table, names: Sequence[str], kept: Sequence[str]
) -> tuple[Table, list[str]]:
    """For each of these columns that has gaps, what the row's fellows hold in it.

    They are the other rows of its cluster, as in Resche-Rigon and White (2018), or its neighbours
    in time. The table comes back in memory, with the ``kept`` columns and the new ones.
    """
    roles, batch = table.structure, table.collect(names)
    table = gathered(table, list(dict.fromkeys([*names, *kept])))
    value, count = pl.col("value"), pl.col("count") * pl.col("value").is_not_null()
    keys, fellows = {"count": pl.Series(batch.counts)}, dict[str, pl.Expr]()
    if roles.cluster:
        keys["unit"] = table.series(roles.cluster)
        total = (value * count).sum().over("unit") - value.fill_null(0)
        others = count.sum().over("unit") - value.is_not_null()
        fellows[f"in the same {roles.cluster}"] = pl.when(others > 0).then(total / others)
    if axis := roles.time:
        period = table.free_name("period")
        keys["period"] = axis.with_periods(table, period).series(period)
        series = {f"key {at}": table.series(name) for at, name in enumerate(axis.within)}
        keys |= series or {"key": pl.repeat(0, len(batch), eager=True)}
        sides = value.shift(1).forward_fill(), value.shift(-1).backward_fill()
        each = (side.over(list(series) or "key", order_by="period") for side in sides)
        fellows["just before and after"] = pl.mean_horizontal(each)
    added = []
    for name in (name for name in names if not batch.present(name).all()):
        known = pl.Series(batch[name], dtype=pl.Float64).set(pl.Series(~batch.present(name)), None)
        frame, centre = pl.DataFrame({"value": known, **keys}), (value * count).sum() / count.sum()
        for where, expression in fellows.items():
            added.append(table.free_name(f"{name} {where}"))
            values = frame.select(expression.fill_null(centre)).to_series()
            table = table.with_column(Column(added[-1], "number"), Parts.whole(values))
    return table, added
