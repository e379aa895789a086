"""The other columns held fixed all at once, and the few of them that account for what is lost."""

from collections.abc import Callable, Sequence
from dataclasses import field

import numpy as np

from statwright.core.frozen import frozen
from statwright.methods.challenge import reversals, rivals
from statwright.methods.challenge.claim import Claim, ClaimRows, TrialCases
from statwright.methods.challenge.joint_design import JointDesign, Key, standardised
from statwright.methods.challenge.reversals import BEHIND, HALF, REPEAT, Reversal
from statwright.methods.challenge.strata import (
    MOST_INDICATORS,
    is_unit,
    labels_of,
    strata_of,
)
from statwright.numerics.arrays import Ints

_MOST_WIDTH, _MOST_CELLS, _CASES_EACH = 120, 2_000_000, 4
# In standard errors: a column's link with each side, if its gaps are to cost rows.
_RELATED = 2.0
# A column that explains less of each side is no copy.
_NO_COPY = 0.3
# How much of the estimate may come back when a column is let go, at the least.
_SLACK = 0.1


@frozen(eq=False)
class _Candidate:
    """A column, the shares of y and of x that it explains, and its share of y beside x."""

    name: str
    width: int
    of_y: float
    of_x: float
    of_rest: float
    is_absorbed: bool

    @property
    def bearing(self) -> float:
        """How far it could move the slope. It has no sign, so choosing by it biases nothing."""
        return round(self.of_x * self.of_rest, 12)


@frozen(eq=False)
class Together:
    """The claim with ``all`` columns held fixed, and with the ``few`` that make it lose half.

    ``copies`` restate a side, and for the columns ``beyond`` there are too few cases. Those
    that were held are ``ranked`` by how far they could move it.
    """

    all: Reversal | None = None
    few: Reversal | None = None
    copies: list[str] = field(default_factory=list)
    beyond: list[str] = field(default_factory=list)
    ranked: tuple[str, ...] = ()


def together(cases: TrialCases, claim: Claim, names: Sequence[str]) -> Together:
    own = cases.rows_of(claim)
    if own.counts.sum() < reversals.FEWEST_CASES or not own.varies or not own.slope.x_squares:
        return Together()
    found = [one for name in names if (one := _candidate(cases, own, name))]
    copies = [one.name for one in found if _is_copy(cases, claim, own, one)]
    usable = sorted((c for c in found if c.name not in copies), key=lambda one: -one.bearing)
    chosen = _affordable(cases, own, usable)
    beyond = [one.name for one in usable if one not in chosen]
    if not chosen:
        return Together(copies=copies, beyond=beyond)
    absorbed = next((one.name for one in chosen if one.is_absorbed), None)
    full = _in_full_rows(cases, own, chosen)
    ranked = tuple(one.name for one in chosen)
    design = JointDesign.of(cases, claim, full, ranked, absorbed)
    everything = design.everything
    if everything is None or not everything.size_left < HALF:
        return Together(everything, None, copies, beyond, ranked)
    error = everything.within.scaled_error / abs(everything.pooled.scaled)
    kept = fewest(design.keys, design.size_left, max(error, _SLACK))
    few = design.held(kept, own)
    return Together(
        everything,
        few if few and few.size_left < HALF else design.held(kept),
        copies,
        beyond,
        ranked,
    )


def fewest(keys: list[Key], left_with: Callable[[list[Key]], float], slack: float) -> list[Key]:
    """Let go of each in turn, the idlest first, while little of the estimate comes back."""
    limit = min(left_with(keys) + slack, HALF)
    without = {key: round(left_with([k for k in keys if k != key]), 9) for key in keys}
    kept = sorted(keys, key=lambda key: -np.nan_to_num(without[key], nan=1.0))
    for key in kept[::-1]:
        rest = [other for other in kept if other != key]
        if rest and left_with(rest) < limit:
            kept = rest
    return kept


def _candidate(cases: TrialCases, own: ClaimRows, name: str) -> _Candidate | None:
    if (strata := strata_of(cases, name)) is None:
        return None
    slope, codes = own.slope, strata.codes[own.among]
    weights = np.where(codes < 0, 0, slope.weights)
    sizes = np.bincount(codes + 1, weights)
    n, count = sizes.sum(), int(np.count_nonzero(sizes))
    if 2 * n < slope.n:
        return None
    sides = np.array([slope.y, slope.x, slope.y - slope.scaled * slope.x])
    sides = (sides - (sides @ weights / n)[:, None]) * np.sqrt(weights)
    is_label, fits = labels_of(cases, name) is not None, []
    if strata.has_groups:
        sums = np.array([np.bincount(codes + 1, side * np.sqrt(weights)) for side in sides])
        fits.append(((sums**2 / np.maximum(sizes, 1e-300)).sum(axis=1), count - 1))
    if strata.trends is not None:
        rows = standardised(strata.trends[:, own.among], weights) * np.sqrt(weights)
        products, squares = rows @ sides.T, rows @ rows.T + 1e-9 * n * np.eye(len(rows))
        fits.append((np.sum(products * (np.linalg.solve(squares, products)), 0), len(rows)))
    totals, spent = np.maximum((sides**2).sum(axis=1), 1e-300), fits[-1][1]
    # Many groups explain a share by chance alone.
    left = np.min([(1 - part / totals) * (n - 1) / max(n - df - 1, 1) for part, df in fits], axis=0)
    if not spent or left[1] < 1e-6:
        return None
    of_y, of_x, of_rest = np.maximum(1 - left, 0).tolist()
    is_absorbed = is_label and strata.trends is None
    is_absorbed &= spent >= MOST_INDICATORS or cases.roles.scale.alters or is_unit(cases, name)
    return _Candidate(name, spent if is_label else 1, of_y, of_x, of_rest, is_absorbed)


def _is_copy(cases: TrialCases, claim: Claim, own: ClaimRows, one: _Candidate) -> bool:
    if max(one.of_y, one.of_x) < _NO_COPY:
        return False
    follows = one.of_x < own.slope.correlation**2 and not rivals.is_given(cases, one.name)
    if (claim.y.names and one.of_y > BEHIND) or (follows and one.of_y > REPEAT):
        return True
    return rivals.restates(cases, claim, one.name, own.among)


def _affordable(cases: TrialCases, own: ClaimRows, ranked: list[_Candidate]) -> list[_Candidate]:
    """Those that bear most, as far as the cases allow, or the units for what is theirs."""
    slope, units = own.slope, cases.roles.units
    room = min(slope.df // _CASES_EACH, _MOST_WIDTH, _MOST_CELLS // max(slope.n, 1) + 10)
    unit_room, chosen = slope.n_independent // _CASES_EACH, list[_Candidate]()
    for one in ranked:
        if one.is_absorbed:
            chosen += [] if any(other.is_absorbed for other in chosen) else [one]
            continue
        of_units = units is not None and one.width * _is_of_units(cases, own, one.name, units)
        if one.width <= room and of_units <= unit_room:
            chosen.append(one)
            room, unit_room = room - one.width, unit_room - of_units
    return chosen


def _is_of_units(cases: TrialCases, own: ClaimRows, name: str, units: Ints) -> bool:
    values, units = np.nan_to_num(cases.batch[name][own.among]), units[own.among]
    some = np.zeros(units.max() + 1)
    some[units] = values
    return bool(np.mean(some[units] != values) < 0.05)


def _in_full_rows(cases: TrialCases, own: ClaimRows, chosen: list[_Candidate]) -> ClaimRows:
    """The rows that have the columns which matter, unless they are few or give another slope."""
    kept, floor = np.ones(len(own.counts), np.bool_), _RELATED**2 / own.slope.n
    for one in chosen:
        if min(one.of_x, one.of_y) >= floor and (strata := strata_of(cases, one.name)):
            fewer = kept & (strata.codes[own.among] >= 0)
            kept = fewer if 2 * own.counts[fewer].sum() >= own.slope.n else kept
    full = own.take(kept)
    return full if full.varies and full.slope.scaled * own.slope.scaled > 0 else own
