"""Several columns as one linear design, any part of which can be held fixed."""

from collections.abc import Sequence
from dataclasses import field, replace
from itertools import combinations_with_replacement
from math import nan, sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.methods.challenge import reversals
from statwright.methods.challenge.claim import Claim, ClaimRows, TrialCases
from statwright.methods.challenge.rivals import spread_out
from statwright.methods.challenge.strata import Strata, indicators, labels_of, strata_of
from statwright.numerics.arrays import Floats, Ints, in_own_unit
from statwright.numerics.slopes import within_strata

_ROWS_FOR_PRODUCTS, _WIDEST_PRODUCT, _MOST_PRODUCTS, _CASES_EACH = 5000, 24, 4, 8
# How many classical standard errors a product must be from 0 on both sides, and how many robust.
_STRONG, _SOUND = 3.5, 2.0
# A number past this skewness may act through its logarithm.
_SKEWED = 1.5
Key = tuple[str, ...]
"""A column, or the two whose product is meant."""


@frozen(eq=False)
class JointDesign:
    """Each key has a block of rows over the whole batch, but for an ``absorbed`` label."""

    cases: TrialCases
    claim: Claim
    own: ClaimRows
    keys: list[Key]
    blocks: dict[Key, Floats]
    absorbed: str | None
    _sums: dict[bool, tuple[Floats, dict[Key, Ints]]] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        cases: TrialCases,
        claim: Claim,
        own: ClaimRows,
        names: Sequence[str],
        absorbed: str | None,
    ) -> "JointDesign":
        """A square or a product enters only where both sides show one."""
        weights, roles = np.zeros(len(cases.batch)), cases.roles
        weights[own.among] = own.slope.weights
        blocks: dict[Key, Floats] = {
            (name,): standardised(roles.on_scale(_terms(cases, name)), weights)
            for name in names
            if name != absorbed
        }
        design = cls(cases, claim, own, [(name,) for name in names], blocks, absorbed)
        if roles.scale.alters or not (products := design._products()):
            return design
        return replace(design, keys=[*design.keys, *products], blocks=blocks | products, _sums={})

    def held(self, keys: Sequence[Key], full: ClaimRows | None = None) -> reversals.Reversal | None:
        """In the design's rows with any gaps filled, or in those ``full`` rows that have none."""
        keys = _with_factors(keys)
        names, codes = tuple(key[0] for key in keys if len(key) == 1), self._codes(keys)
        if full is not None:
            strata = (strata_of(self.cases, name) for name in names)
            codes = np.where(np.all([one.codes >= 0 for one in strata if one], axis=0), codes, -1)
        rows = [self.blocks[key] for key in keys if key in self.blocks]
        names = tuple(name for name in self.cases.table.columns if name in names)
        products = tuple((key[0], key[1]) for key in keys if len(key) == 2)
        held = Strata(names, codes, None, np.vstack(rows) if rows else None, products)
        return reversals.held(self.claim, held, full or self.own)

    def size_left(self, keys: Sequence[Key]) -> float:
        """As ``held`` would give it, but from the sums of squares."""
        keys, pooled = _with_factors(keys), self.own.slope
        squares, places = self._mean_products(keys)
        fixed = np.arange(2, len(self.own.rows))
        at = np.concatenate([fixed, *(places[key] for key in keys if key in places)])
        across, inner = squares[at, :2], squares[np.ix_(at, at)] + 1e-9 * np.eye(len(at))
        (yy, xy), (_, xx) = squares[:2, :2] - across.T @ np.linalg.solve(inner, across)
        if min(xx, yy) <= 0:
            return nan
        if self.claim.is_correlation:
            return float(xy / sqrt(xx * yy) / pooled.correlation)
        return float(xy / xx / pooled.scaled)

    def _codes(self, keys: Sequence[Key]) -> Ints:
        """A gap in the absorbed column is one more of its groups."""
        labels = labels_of(self.cases, str(self.absorbed)) if (self.absorbed,) in keys else None
        return np.zeros(len(self.cases.batch), np.intp) if labels is None else labels + 1

    def _mean_products(self, keys: Sequence[Key]) -> tuple[Floats, dict[Key, Ints]]:
        """Those of y, x, the claim's covariates and all blocks; and each block's places."""
        if (absorbs := (self.absorbed,) in keys) not in self._sums:
            own, slope = self.own, self.own.slope
            blocks = (block[:, own.among] for block in self.blocks.values())
            rows = np.vstack([slope.y, slope.x, standardised(own.rows[2:], slope.weights), *blocks])
            rows = within_strata(rows, slope.weights, self._codes(keys)[own.among])
            ends = np.cumsum([len(own.rows), *map(len, self.blocks.values())])
            places = dict(zip(self.blocks, map(np.arange, ends, ends[1:]), strict=True))
            self._sums[absorbs] = (rows * slope.weights) @ rows.T / slope.n, places
        return self._sums[absorbs]

    def _products(self) -> dict[Key, Floats]:
        """Of two columns, or of one with itself, if they go with what is left of y and of x."""
        if not self.blocks or (rest := self.everything) is None:
            return {}
        rows = spread_out(self.cases, rest.among, _ROWS_FOR_PRODUCTS)
        z = np.vstack([block[:, rows] for block in self.blocks.values()])
        at = np.cumsum(rest.among)[rows] - 1
        both = np.minimum(*(_strengths(z, side[at]) for side in (rest.within.y, rest.within.x)))
        starts = np.cumsum([0, *map(len, self.blocks.values())])[:-1]
        both = np.maximum.reduceat(np.maximum.reduceat(both, starts), starts, axis=1)
        pairs = [p for p in combinations_with_replacement(range(len(both)), 2) if both[p] >= 1]
        room, found = min(rest.within.df // _CASES_EACH, _WIDEST_PRODUCT), dict[Key, Floats]()
        named = list(self.blocks.items())
        for i, j in sorted(pairs, key=lambda pair: -round(float(both[pair]), 9))[:_MOST_PRODUCTS]:
            (first, a), (second, b) = named[i], named[j]
            if len(a) * len(b) <= room and (i != j or labels_of(self.cases, first[0]) is None):
                found[*first, *second] = (a[:, None] * b).reshape(-1, a.shape[1])
        return found

    @lazy
    def everything(self) -> reversals.Reversal | None:
        return self.held(self.keys)


def _with_factors(keys: Sequence[Key]) -> list[Key]:
    """A product is held only with the columns that it is made of."""
    return [*dict.fromkeys([*((name,) for key in keys for name in key), *keys])]


def _strengths(z: Floats, side: Floats) -> Floats:
    """How closely the product of each two rows goes with a side, where 1 is close enough."""
    side, squares = side - side.mean(), z * z
    classical = _STRONG**2 * side.var() * (squares @ squares.T)
    robust = _SOUND**2 * (squares * side**2) @ squares.T
    return abs((z * side) @ z.T) / np.sqrt(np.maximum(np.maximum(classical, robust), 1e-300))


def _terms(cases: TrialCases, name: str) -> Floats:
    """The rows that stand for a column in a linear model."""
    if (labels := labels_of(cases, name)) is not None:
        return indicators(labels)
    values, counts = cases.batch[name], cases.batch.counts
    scores = standardised(values[None], counts)[0]
    if np.average(scores**2 * scores, weights=counts) < _SKEWED:
        return values[None]
    above = np.where(np.isnan(values), nan, scores - scores.min())
    low = np.nanquantile(above[spread_out(cases, above >= 0, _ROWS_FOR_PRODUCTS)], 0.1)
    return np.array([values, np.log(above + low)]) if low else values[None]


def standardised(rows: Floats, weights: Floats) -> Floats:
    """A gap becomes the mean, which is 0."""
    known = ~np.isnan(rows)
    rows, _ = in_own_unit(np.where(known, rows, 0))
    totals = np.maximum(known @ weights, 1e-300)[:, None]
    rows = (rows - (rows @ weights)[:, None] / totals) * known
    spreads = np.sqrt((rows**2 @ weights)[:, None] / totals)
    return rows / np.where(spreads > 1e-14, spreads, np.inf)
