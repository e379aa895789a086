"""Where cases stand in a table's structure, and what that does to the intervals of scores."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import polars as pl

from statwright.core.frozen import frozen
from statwright.engine.series import is_gap
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.scores import Uncertainty
from statwright.table.structure import Structure
from statwright.table.table import Table

_STRETCHES, _FEWEST_STRETCHES = 10, 5


def needed_by(roles: Structure) -> list[str]:
    """The columns without which a row has no place."""
    return [*(roles.time.columns if roles.time else ()), *filter(None, [roles.weights])]


def series_columns(roles: Structure) -> tuple[str, ...]:
    """What tells one series from another. Units that keep their own times are a series each."""
    if roles.time is None:
        return ()
    own_times = roles.cluster and not roles.time.even
    return roles.time.within or ((str(roles.cluster),) if own_times else ())


def ranks_of(table: Table, name: str) -> Ints:
    """Any column's values as their ranks from 1, with 0 for a gap."""
    values = table.series(name)
    ranks = values.to_physical().rank("dense").cast(pl.Int64)
    return ranks.scatter(is_gap(values).arg_true(), 0).to_numpy()


def _crossed(table: Table, names: Sequence[str]) -> Ints:
    """A number from 0 for each combination of values."""
    codes = np.zeros(table.n_rows, np.intp)
    for ranks in (ranks_of(table, name) for name in names):
        codes = np.unique(codes * (ranks.max() + 1) + ranks, return_inverse=True)[1]
    return codes


def _moments(table: Table) -> Floats:
    assert table.structure.time is not None
    clock = table.structure.time.clock
    return np.nan_to_num(clock.read([table.series(name) for name in clock.columns]), nan=-1e300)


@frozen(eq=False)
class Placement:
    """Each case's unit and weight, and in time order its moment and its series.

    A case that belongs to no cluster is a unit of its own. The weights average 1.
    """

    units: Ints
    weights: Floats
    times: Floats | None = None
    series: Ints | None = None

    @classmethod
    def of(cls, cases: Table) -> Self:
        """``cases`` has a row for each, and all that is ``needed_by`` its structure."""
        roles, n = cases.structure, cases.n_rows
        units, weights = np.arange(n), np.ones(n)
        if roles.cluster:
            shared = _crossed(cases, [*filter(None, [roles.strata]), roles.cluster])
            units = np.where(ranks_of(cases, roles.cluster) > 0, shared, n + units)
        if roles.weights:
            weights = cases.collect([roles.weights])[roles.weights].astype(np.float64)
            weights = weights / weights.max()
        if roles.time is None:
            return cls(units, weights / weights.mean())
        series = _crossed(cases, series_columns(roles))
        return cls(units, weights / weights.mean(), _moments(cases), series)

    def take(self, rows: Ints) -> "Placement":
        times = None if self.times is None else self.times[rows]
        series = None if self.series is None else self.series[rows]
        weights = self.weights[rows]
        return Placement(self.units[rows], weights / weights.mean(), times, series)

    def uncertainty(self, level: float, inflation: float = 1.0) -> Uncertainty:
        """Neighbours in time err alike, so stretches of time are units too."""
        units = np.unique(self.units, return_inverse=True)[1]
        if self.times is not None:
            stretches = np.unique(periods_of(self.times, _STRETCHES), return_inverse=True)[1]
            if stretches.max() + 1 >= _FEWEST_STRETCHES:
                return Uncertainty(self.weights, level, stretches, inflation, units)
        return Uncertainty(self.weights, level, units, inflation)


def periods_of(times: Floats, count: int) -> Ints:
    """Each case's place among periods of about equal size. Equal times share a period."""
    return np.searchsorted(np.sort(times), times) * count // len(times)


def last_known(table: Table, cases: Table, target: str, classes: Sequence[str]) -> Floats:
    """For each of some ``cases``, the target when its series last had one, or NaN.

    That is a column of numbers, or one of shares for each class. It is sought in all of the table,
    since a sample skips periods.
    """
    roles = table.structure
    names = dict.fromkeys([target, *needed_by(roles), *series_columns(roles)])
    levels = table.column(target).levels
    places = np.array([*(classes.index(x) if x in classes else -1 for x in levels), -1])
    wanted = _keyed(cases).with_row_index().sort("time")
    each = table.pieces(list(names)).map(partial(_latest, wanted, target, places, len(classes)))
    sums = each.reduce(_later, "Finding the last known values")
    return sums[:, 2:] / np.where(sums[:, 1:2] > 0, sums[:, 1:2], np.nan)


def _keyed(table: Table) -> pl.DataFrame:
    keys = (table.series(name).to_physical() for name in series_columns(table.structure))
    return pl.DataFrame({"time": _moments(table)} | {f"key{at}": k for at, k in enumerate(keys)})


def _latest(wanted: pl.DataFrame, target: str, places: Ints, size: int, piece: Table) -> Floats:
    """For each wanted case: the latest earlier moment here, with its weight and its sums."""
    roles = piece.structure
    batch = piece.collect([target, *needed_by(roles)])
    known = batch.present(target, *needed_by(roles))
    outcomes: Any = places[batch[target]] == np.arange(size)[:, None] if size else [batch[target]]
    weights = batch.counts * (batch[roles.weights] if roles.weights else 1)
    known &= outcomes.any(axis=0) if size else True
    terms = {f"sum{at}": weights * own for at, own in enumerate([1.0, *outcomes])}
    rows = _keyed(piece)
    periods = rows.with_columns(**terms).filter(known).group_by(rows.columns).sum()
    found = wanted.join_asof(
        periods.with_columns(then="time").sort("time"),
        on="time",
        by=rows.columns[1:] or None,
        allow_exact_matches=False,
        check_sortedness=False,
    ).sort("index")
    return found.select(pl.col("then").fill_null(-np.inf), pl.col(*terms).fill_null(0)).to_numpy()


def _later(first: Floats, second: Floats) -> Floats:
    then = np.maximum(first[:, :1], second[:, :1])
    return np.hstack([then, sum(one[:, 1:] * (one[:, :1] == then) for one in (first, second))])
