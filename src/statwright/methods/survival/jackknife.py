"""The errors of survival curves in clusters or in a survey, by the infinitesimal jackknife.

In R: ``survfit(weights =, cluster =, robust = TRUE)``, which has no factor for few units.

With G for Greenwood's running sum, a unit moves the curve's logarithm at time t by A + B G(t), and
A and B change only when one of its rows enters or leaves. So the sums of A², AB and B² over the
units run along the life table, and give the variance at every time in one sweep.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import add
from typing import Self

import numpy as np
import polars as pl

from statwright.core.frozen import frozen
from statwright.engine import hashing
from statwright.engine.frames import Frame, dealt
from statwright.engine.parts import Parts
from statwright.methods.survival.life_table import LifeTable, Lines
from statwright.models.fitting.survey import SurveyUnits
from statwright.numerics.arrays import Floats, sums_by_code
from statwright.numerics.running import running_sums
from statwright.table.table import Table

_WORK = "Summing within the units"
_UNIT, _SQUARES = ["layer", "unit"], ("aa", "ab", "bb")


@frozen(eq=False)
class Jackknife:
    """In a survey, so many units were ``drawn`` in each of the ``layers``, which are its strata.

    Each group's variance is multiplied by its one of the ``factors``, and has its ``df``.
    """

    n_rows: int
    layers: Floats
    drawn: Floats | None
    factors: Floats
    df: Floats

    @classmethod
    def of(cls, table: Table, life: LifeTable) -> Self:
        roles, size = table.structure, life.size
        sizes = _by_unit(life, lambda lines: lines["rows"]["left"].to_numpy(), table.n_rows)
        if roles.weights:
            survey = SurveyUnits.of(table, roles)
            counts = sizes.map(_units_in_layers).gather(_WORK)
            used = pl.concat(counts).group_by("group", "layer").sum()
            (df,) = sums_by_code(used["group"].to_numpy(), size, [used["cases"].to_numpy() - 1])
            return cls(table.n_rows, survey.layers, survey.drawn, np.where(df, 1, np.nan), df)

        def powers(units: Frame) -> Floats:
            own = units["sum"].to_numpy()
            return sums_by_code(units["group"].to_numpy(), size, [own, own**2])

        # Unequal clusters count as so many equal ones, by Kish's formula.
        total, squares = sizes.map(powers).reduce(add, _WORK)
        df = total**2 / np.maximum(squares, 1) - 1
        df = np.where(df > 0, df, np.nan)
        return cls(table.n_rows, np.zeros(1), None, (df + 1) / df, df)

    def _shares(self, sums: Frame) -> Floats:
        """What the square of each unit's sum counts for, or that of each stratum's."""
        if self.drawn is None:
            return np.ones(len(sums))
        drawn = self.drawn[np.searchsorted(self.layers, sums["layer"].to_numpy())]
        if "unit" in sums:
            return np.asarray(drawn / np.maximum(drawn - 1, 1) / sums["cases"].to_numpy())
        return -1 / np.where(drawn > 1, drawn - 1, np.inf)

    @property
    def _levels(self) -> list[list[str]]:
        """Over a whole sample the influences sum to 0, but not within each of its strata."""
        return [_UNIT, *[["layer"]] * (len(self.layers) > 1)]

    def with_variance_steps(self, life: LifeTable) -> LifeTable:
        """From lines that have Greenwood's running "variance"."""
        parts = life.parts.map(lambda lines: lines | dict.fromkeys(_SQUARES, 0.0))
        for keys in self._levels:
            carried = _carried(life, ["group", *keys], self.n_rows)
            parts = parts.map_beside(partial(self._with_squares, keys), carried).stored(_WORK)
        life, factors = replace(life, parts=parts), self.factors
        # Nobody is at risk at the end, so B² starts at minus all its steps.
        (at_first,) = -life.totals(lambda lines: [lines["bb"]])

        def steps(lines: Lines) -> Lines:
            now = np.array([lines[name] for name in ("AA", "AB", "BB", "variance")])
            now[2] += at_first[lines["group"]]
            before = now - [lines[name] for name in (*_SQUARES, "greenwood")]
            new, old = (aa + 2 * g * ab + g**2 * bb for aa, ab, bb, g in (now, before))
            return {"variance_step": (new - old) * np.nan_to_num(factors)[lines["group"]]}

        running = life.with_running(
            lambda lines: map(lines.__getitem__, _SQUARES), "AA", "AB", "BB"
        )
        return running.with_columns(steps)

    def _with_squares(self, keys: list[str], lines: Lines, carried: Frame) -> Lines:
        """With what each line adds to the sums of A², AB and B²."""
        rows = _moves(lines)
        units = rows.select("group", *keys).join(
            carried.with_row_index(), ["group", *keys], "left", maintain_order="left"
        )
        order = np.argsort(units["index"].to_numpy(), kind="stable")
        rows, units = rows[order], units[order]
        moves = rows.select("a", "b").to_numpy().T
        after = running_sums(moves, units["index"].to_numpy()) + units.select("a", "b").to_numpy().T
        (a, b), (a0, b0) = after, after - moves
        steps = np.array([a * a - a0 * a0, a * b - a0 * b0, b * b - b0 * b0])
        steps *= self._shares(rows.select("cases", *keys))
        sums = sums_by_code(rows["line"].to_numpy(), len(lines["time"]), steps)
        return lines | {name: lines[name] + own for name, own in zip(_SQUARES, sums, strict=True)}

    def covariance(
        self, life: LifeTable, influence: Callable[[Lines], Floats], *, crossed: bool
    ) -> dict[tuple[int, int], float]:
        """Of a figure of each group, by each row's ``influence``. Between groups if ``crossed``."""
        units = _by_unit(life, influence, self.n_rows).stored(_WORK)
        products = units.map(partial(self._products, _UNIT, crossed)).gather(_WORK)
        if len(self.layers) > 1:
            layers = units.map(_sums_in_layers).gather(_WORK)
            products.append(self._products(["layer"], crossed, _sums_in_layers(pl.concat(layers))))
        rows = pl.concat(products).group_by("group", "other").sum().iter_rows()
        return {(a, b): own * float(self.factors[a] * self.factors[b]) ** 0.5 for a, b, own in rows}

    def _products(self, keys: list[str], crossed: bool, sums: Frame) -> Frame:
        sums = sums.with_columns(scaled=sums["sum"] * self._shares(sums), other="group")
        if crossed:
            sums = sums.drop("other", "scaled").join(sums.select(*keys, "other", "scaled"), keys)
        return sums.group_by("group", "other").agg((pl.col("sum") * pl.col("scaled")).sum())


def _units_in_layers(units: Frame) -> Frame:
    return units.group_by("group", "layer").agg(pl.col("cases").sum())


def _sums_in_layers(units: Frame) -> Frame:
    return units.group_by("group", "layer").agg(pl.col("sum").sum())


def _by_unit(life: LifeTable, values: Callable[[Lines], Floats], n_rows: int) -> Parts[Frame]:
    """The "sum" of each unit's values in each group. All of a unit's groups share a part."""

    def summed(rows: Frame) -> Frame:
        return rows.group_by("group", *_UNIT).agg(pl.col("sum").sum(), pl.col("cases").first())

    own = life.parts.map(lambda lines: summed(lines["rows"].with_columns(sum=values(lines))))
    if own.count == 1:
        return own
    return hashing.by_hash(own, _UNIT, hashing.buckets_for(own, 16 * n_rows)).map(summed)


def _moves(lines: Lines) -> Frame:
    """How each row that enters or leaves changes its unit's A and B."""
    rows = lines["rows"]
    at, lost = rows["line"].to_numpy(), (rows["left"] - rows["entered"]).to_numpy()
    a = lost * lines["variance"][at] - rows["events"].to_numpy() * lines["jump"][at]
    return rows.with_columns(a=a, b=-lost)


def _carried(life: LifeTable, keys: list[str], n_rows: int) -> Parts[Frame]:
    """For each part, the A and B with which each of its units comes to it."""

    def own(part: int, lines: Lines) -> Frame:
        return _moves(lines).group_by(keys).agg(pl.col("a", "b").sum()).with_columns(part=part)

    def before(sums: Frame) -> tuple[Frame, np.ndarray]:
        sums = sums.sort(*keys, "part")
        codes = sums.select(pl.struct(keys).rle_id()).to_series().to_numpy()
        a, b = sums["a"].to_numpy(), sums["b"].to_numpy()
        earlier, to_come = running_sums(a, codes) - a, running_sums(b, codes, backwards=True)
        return sums.with_columns(a=earlier, b=-to_come), sums["part"].to_numpy()

    sums = life.parts.map_numbered(own)
    buckets = hashing.by_hash(sums, keys, hashing.buckets_for(sums, 16 * n_rows))
    return dealt(buckets.map(before), sums.count, _WORK)
