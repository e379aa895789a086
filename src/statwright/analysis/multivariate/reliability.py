"""Items that are meant to measure one thing, and the scores that they give."""

from collections.abc import Sequence
from functools import partial
from math import nan
from operator import add

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.frozen import frozen
from statwright.core.spelling import option, read_option
from statwright.engine.parts import Parts
from statwright.methods.multivariate.measures import Measures
from statwright.numerics import factors, reliability
from statwright.numerics.arrays import Flags, Floats
from statwright.numerics.moments import MomentsOf
from statwright.numerics.reliability import Omega
from statwright.table.table import Table

SCORES = ["score", "total"]
_PURPOSE = "score the scale"
# An item that is about unrelated to the rest has no direction to get wrong.
_CLEAR_Z, _NOTABLE = 2.0, 0.1


@frozen
class ScoringKey:
    """A ``flipped`` item is read from the other end of the ``limits`` of the answers."""

    names: tuple[str, ...]
    flipped: tuple[str, ...]
    limits: tuple[float, float]
    fewest: int

    @property
    def signs(self) -> Floats:
        return np.array([-1.0 if name in self.flipped else 1.0 for name in self.names])

    def keyed(self, values: Floats) -> Floats:
        """The last axis runs over the items."""
        return np.where(self.signs < 0, sum(self.limits) - values, values)

    def scores(self, piece: Table) -> pl.DataFrame:
        batch = piece.collect(self.names)
        values = self.keyed(np.column_stack([batch[name] for name in self.names]))
        answered = np.isfinite(values).sum(axis=1)
        answered, sums = np.where(answered >= self.fewest, answered, nan), np.nansum(values, axis=1)
        columns = sums / answered, sums * (len(self.names) / answered)
        return pl.DataFrame(dict(zip(SCORES, columns, strict=True)), nan_to_null=True)


@frozen(eq=False)
class Reliability:
    """All is of the items as keyed. ``contrary`` ones run against the rest even so."""

    measures: Measures
    key: ScoringKey
    level: float
    correlation: Floats
    omega: Omega | None
    omega_interval: tuple[float, float]
    n_dimensions: int

    @property
    def covariance(self) -> Floats:
        """In units of the largest SD."""
        sds = self.measures.sds / self.measures.sds.max()
        return self.correlation * np.outer(sds, sds)

    @property
    def alpha(self) -> float:
        return reliability.alpha(self.covariance)

    @property
    def alpha_interval(self) -> tuple[float, float]:
        n, k = self.measures.used.n, len(self.key.names)
        return reliability.feldt_interval(self.alpha, n, k, self.level)

    @property
    def contrary(self) -> Flags:
        signs = reliability.against_the_rest(self.correlation)
        rests = reliability.without_each(self.correlation * np.outer(signs, signs))[0]
        return (signs < 0) & (rests > max(_CLEAR_Z / np.sqrt(self.measures.used.n), _NOTABLE))

    @property
    def alpha_if_turned(self) -> float:
        signs = np.where(self.contrary, -1.0, 1.0)
        return reliability.alpha(self.covariance * np.outer(signs, signs))

    @property
    def scores(self) -> Parts[pl.DataFrame]:
        return self.measures.table.pieces(self.key.names).map(self.key.scores)


def scoring_key(
    table: Table,
    names: Sequence[str],
    reverse: Sequence[str],
    limits: Sequence[float] | None,
    fewest: int | None,
) -> tuple[Table, ScoringKey]:
    """The table with the items as numbers. Without ``limits``, those of all answers serve."""
    if len(set(names)) < max(len(names), 2):
        raise StatwrightError(f"Cannot {_PURPOSE}: name at least two items, and each once.")
    for name in (name for name in reverse if name not in names):
        hint = suggest(name, names, "items")
        raise StatwrightError(f"{option('reverse')} names {words.quoted(name)}. {hint}")
    if (fewest or 0) > len(names):
        raise StatwrightError(f"{option('min_items')} is {fewest}, but there are {len(names)}.")
    _require_one_ladder(table, names)
    table = table.as_numbers(*names, purpose=_PURPOSE)
    seen = table.fold_each(list(map(MomentsOf, names)), "Looking at the items")
    if limits is None:
        limits = min(one.min for one in seen), max(one.max for one in seen)
    elif len(limits) != 2 or limits[0] >= limits[1]:
        raise StatwrightError(
            f"Give the lowest and highest answer, as in {option('limits', [1, 5])}."
        )
    low, high = limits
    for name, one in zip(names, seen, strict=True):
        for value in (value for value in (one.min, one.max) if one.n and not low <= value <= high):
            raise StatwrightError(
                f"Cannot {_PURPOSE}: {name} has {words.as_written(value)}, which is outside "
                f"{option('limits')}. If that stands for no answer, read it as missing."
            )
    flipped = tuple(name for name in names if name in reverse)
    return table, ScoringKey(tuple(names), flipped, (low, high), fewest or len(names))


def _require_one_ladder(table: Table, names: Sequence[str]) -> None:
    """Labels count by their place, so an item that lacks one would count the others wrongly."""
    worded = [
        column
        for column in map(table.column, names)
        if pl.Series(column.levels, dtype=pl.String).cast(float, strict=False).has_nulls()
    ]
    longest = max((column.levels for column in worded), key=len, default=())
    for column in worded:
        if column.type != "ordinal" or column.levels != longest:
            types = read_option("types", {column.name: "ordinal"})
            raise StatwrightError(
                f"Cannot {_PURPOSE}: answers in words need the same order in every item, from "
                f"lowest to highest. Give {types} and "
                f"{read_option('order', {column.name: longest[:12]})}, and likewise for the others."
            )


def reliability_of(table: Table, key: ScoringKey, level: float, seed: int) -> Reliability:
    measures = Measures.of(table, key.names, "score the scale", scaled=True)
    correlation, n = measures.correlation * np.outer(key.signs, key.signs), measures.used.n
    rng, k = np.random.default_rng(seed), len(key.names)
    values = factors.principal_axes(correlation)[0]
    n_dimensions = int(np.append(values > factors.noise_eigenvalues(n, k, rng), False).argmin())
    omega, interval = None, (nan, nan)
    if k > 2 and n > k and values[-1] > 1e-10:
        factor = reliability.polished(factors.fit_factors(correlation, 1, rng), correlation)
        omega = Omega(factor, measures.sds / measures.sds.max())
    if omega and omega.value > 1e-9:
        matrix = omega.sensitivity * np.outer(key.signs, key.signs)
        step = partial(_moves, key.names, measures.means, measures.sds, matrix)
        first, second = measures.table.pieces(key.names).map(step).reduce(add) / n
        interval = omega.interval(max(second - first**2, 0) / (n - 1), level)
    return Reliability(measures, key, level, correlation, omega, interval, n_dimensions)


def _moves(
    names: Sequence[str], means: Floats, sds: Floats, matrix: Floats, piece: Table
) -> Floats:
    """The sum of each row's influence on ω, and of its square."""
    batch = piece.collect(names).complete(*names)
    z = (np.column_stack([batch[name] for name in names]) - means) / sds
    moves = np.sum(z @ matrix * z, axis=1)
    return np.array([moves, moves**2]) @ batch.counts
