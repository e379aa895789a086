"""Simpson's paradox: an association that reverses or vanishes once a column is held fixed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt
from statistics import NormalDist
from typing import Literal, cast

import numpy as np

from statwright.core.findings import Evidence
from statwright.methods.association import even_cuts
from statwright.methods.challenge.claim import Claim, TrialCases
from statwright.methods.restating.measures import either_restates
from statwright.methods.verdict import Interval
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.numerics.slopes import Slope, midranks
from statwright.numerics.tally import Tally

ERROR_RATE, _MASKED_RATE = 0.05, 0.01
CLEAR = 1.96
_MOST_BINS, _FEWEST_BINS, _ROWS_IN_BIN = 10, 3, 10
_FEWEST_CASES, _FEWEST_CARRYING, _MOST_WORK = 10, 4, 40_000_000
# The share of the pooled slope that may be left, if what is left is unclear and if it is clear.
_LEFT, _LEFT_CLEARLY = 0.2, 0.12
# With less of x's variation than this within the groups, a slope that vanishes is only unseen.
_OVERLAP = 0.03
# A column less than half as close to x as y is cannot undo their association, so it needs no fit.
_REACH = 0.5
# A column that accounts for this much of a yes-or-no outcome is the measurement behind it.
_BEHIND = 0.7


@dataclass(frozen=True, eq=False)
class Strata:
    """Each case's group, or -1. A number is cut into bins, each closed above by one of ``cuts``.

    Its ``trend`` is held too, since bins alone would leave some of its effect in.
    """

    name: str
    codes: Ints
    cuts: Floats | None = None
    trend: Floats | None = None


@dataclass(frozen=True, eq=False)
class Reversal:
    """The two slopes are of the same cases, which are those ``among`` the batch's."""

    claim: Claim
    strata: Strata
    pooled: Slope
    within: Slope
    among: Flags
    was_masked: bool = False

    @property
    def left(self) -> float:
        return self.within.scaled / self.pooled.scaled

    @property
    def is_opposite(self) -> bool:
        """An unclear association cannot vanish, so if it was found it has changed sign."""
        unclear = abs(self.pooled.statistic) < CLEAR
        return self.left < 0 and (unclear or abs(self.within.statistic) >= CLEAR)

    def figures(self, slope: Slope) -> tuple[float, float, float]:
        """A slope and its 95% interval as a correlation, in points, or in the data's units."""
        if self.claim.is_correlation:
            r, margin = slope.correlation, CLEAR / sqrt(max(slope.df - 1, 1))
            z = np.arctanh(np.clip(r, -0.9999, 0.9999))
            return r, float(np.tanh(z - margin)), float(np.tanh(z + margin))
        unit = 100 / self.pooled.n if self.claim.scale == "ranks" else 1.0
        unit = 100.0 if self.claim.y.names else unit
        value, margin = unit * slope.value, unit * CLEAR * slope.std_error
        return value, value - margin, value + margin


@dataclass(frozen=True)
class HeldFixed(Evidence):
    """What became of an association once ``column`` was held fixed, as it ``also`` did with others.

    If the outcome has many labels, the figures are for this one ``label``.
    """

    fate: Literal["reverses", "vanishes", "masked"]
    column: str
    also: tuple[str, ...]
    label: str | None
    overall: float
    within: float
    interval: Interval

    @classmethod
    def of(cls, cases: TrialCases, reversals: Sequence[Reversal]) -> "HeldFixed":
        found, claim = reversals[0], reversals[0].claim
        name, *also = (one.strata.name for one in reversals[:5])
        many = claim.y.names and len(cases.table.column(claim.subjects[0]).levels) > 2
        within, low, high = found.figures(found.within)
        return cls(
            "masked" if found.was_masked else "reverses" if found.is_opposite else "vanishes",
            name,
            tuple(also),
            claim.y.names[0] if many else None,
            found.figures(found.pooled)[0],
            within,
            (low, high),
        )


@dataclass(frozen=True)
class ReversalSearch:
    """``found`` starts with the most telling.

    With one of the ``unsettled`` columns held fixed, the claim neither stands nor falls.
    """

    found: list[Reversal]
    unsettled: list[str]
    n_tried: int
    n_skipped: int


def search(
    cases: TrialCases, claim: Claim, others: Sequence[str], n_claims: int = 1
) -> ReversalSearch:
    """Hold each other column fixed in turn. All ``n_claims`` share one error rate."""
    others = [name for name in others if name not in claim.columns]
    rows, weights, usable = claim.rows(cases.batch)
    if weights.sum() < _FEWEST_CASES or not np.ptp(rows[:2], axis=1).all():
        return ReversalSearch([], [], 0, 0)
    most = max(_MOST_WORK // (rows.size * len(rows) * n_claims), 5)
    tried = [s for name in others[:most] if (s := _strata(cases, name)) is not None]
    needed = _critical(ERROR_RATE / max(len(tried) * n_claims, 1))
    overall, found, unsettled = Slope.of(rows, weights), [], []
    floor = (_REACH * overall.correlation) ** 2
    for strata in tried:
        if len(rows) == 2 and _shared(overall, strata.codes[usable]) < floor:
            continue
        if (reversal := _held(claim, strata, rows, usable, overall)) is None:
            continue
        real = _is_real(reversal, needed) and _spans_the_groups(cases, reversal)
        if real and not _is_copy(cases, reversal):
            found.append(reversal)
        elif not real and _is_in_doubt(reversal) and not _is_copy(cases, reversal):
            unsettled.append(strata.name)
    found.sort(key=_telling, reverse=True)
    return ReversalSearch(found, unsettled, len(tried), len(others[most:]))


def unmasked(cases: TrialCases, claim: Claim, name: str, n_claims: int) -> Reversal | None:
    """A claim that the rows as a whole do not support, if it is clear with this column fixed."""
    rows, weights, usable = claim.rows(cases.batch)
    strata = _strata(cases, name)
    if strata is None or weights.sum() < _FEWEST_CASES or not np.ptp(rows, axis=1).all():
        return None
    found = _held(claim, strata, rows, usable, Slope.of(rows, weights))
    if found is None or not _is_estimable(found) or found.within.effective_n < _FEWEST_CASES:
        return None
    needed = _student(_critical(_MASKED_RATE / n_claims), found.within.df)
    return replace(found, was_masked=True) if abs(found.within.statistic) >= needed else None


def _critical(error_rate: float) -> float:
    return -NormalDist().inv_cdf(error_rate / 2)


def _student(z: float, df: float) -> float:
    """Student's t in place of the normal, by the first term of Fisher's expansion."""
    return z + (z**3 + z) / (4 * df)


def _held(
    claim: Claim, strata: Strata, rows: Floats, usable: Flags, pooled: Slope
) -> Reversal | None:
    """Both slopes in the cases that have a stratum, unless those are under half of them."""
    kept, among = strata.codes[usable] >= 0, usable & (strata.codes >= 0)
    if not kept.all():
        rows, weights = rows[:, kept], pooled.weights[kept]
        if weights.sum() < max(_FEWEST_CASES, pooled.n / 2) or not np.ptp(rows[:2], 1).all():
            return None
        pooled = Slope.of(rows, weights)
    if strata.trend is not None:
        rows = np.vstack([rows, strata.trend[among]])
    within = Slope.of(rows, pooled.weights, strata.codes[among])
    return Reversal(claim, strata, pooled, within, among)


def _is_estimable(found: Reversal) -> bool:
    pooled, within = found.pooled, found.within
    varies = abs(pooled.scaled) > 0 and within.x_squares > 0.005 * pooled.x_squares
    return varies and within.df >= 5 and within.effective_n >= _FEWEST_CARRYING


def _shared(slope: Slope, codes: Ints) -> float:
    """The share of x's variation that lies between the strata."""
    sums, sizes = (np.bincount(codes + 1, v) for v in (slope.x * slope.weights, slope.weights))
    return float(np.sum(sums**2 / np.maximum(sizes, 1))) / slope.x_squares


def _strata(cases: TrialCases, name: str) -> Strata | None:
    if name not in cases.strata:
        cases.strata[name] = _stratified(cases, name)
    return cast(Strata | None, cases.strata[name])


def _stratified(cases: TrialCases, name: str) -> Strata | None:
    values = cases.batch[name]
    tally = Tally.of(values, cases.batch.weights)
    if len(tally) < 2:
        return None
    if cases.table.column(name).is_labelled:
        return Strata(name, values) if 3 * len(tally) <= tally.n else None
    bins = min(max(tally.n // _ROWS_IN_BIN, _FEWEST_BINS), _MOST_BINS)
    exact = len(tally) <= max(bins, min(tally.n // 4, 12))
    cuts = tally.values[:-1] if exact else even_cuts(tally, bins)
    codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values))
    return Strata(name, codes, cuts, None if exact else values)


def _is_real(found: Reversal, needed: float) -> bool:
    """The slope must change beyond chance, keep little of its size, and surely lose half."""
    pooled, within = found.pooled, found.within
    if not (_is_estimable(found) and found.left <= _LEFT):
        return False
    before, after = abs(pooled.statistic), abs(within.statistic)
    if before < CLEAR and not (found.left < 0 and min(before, after) >= 1):
        return False
    if found.left > _LEFT_CLEARLY and after >= CLEAR:
        return False
    overlaps = within.x_squares >= _OVERLAP * pooled.x_squares
    if not (overlaps or within.short_of(pooled, _LEFT * 2) >= CLEAR):
        return False
    needed = _student(needed, within.df)
    return within.short_of(pooled) >= needed and within.short_of(pooled, 0.5) >= 1.645


def _is_in_doubt(found: Reversal) -> bool:
    """Whether a clear slope loses half its size and its support, if not beyond doubt."""
    pooled, within = found.pooled, found.within
    if not (within.x_squares > 1e-6 * pooled.x_squares and abs(pooled.statistic) >= CLEAR):
        return False
    supported = found.left > 0 and abs(within.statistic) >= CLEAR
    return found.left < 0.5 and not supported and within.short_of(pooled) >= CLEAR


def _is_copy(cases: TrialCases, found: Reversal) -> bool:
    """Holding a copy of either side fixed removes any association, and shows nothing."""
    batch, name = cases.batch.take(found.among), found.strata.name
    if found.within.y_squares <= 1e-9 * found.pooled.y_squares and not found.is_opposite:
        return True
    if found.is_opposite and found.strata.trend is None:
        return False
    if not found.is_opposite and _follows_the_outcome(found):
        return True
    other = batch[name], cases.table.column(name).type == "category"
    return any(
        either_restates((score.values(batch), False), other, batch.counts)
        for score in (found.claim.y, found.claim.x)
    )


def _follows_the_outcome(found: Reversal) -> bool:
    """What explains an association lies closer to x than y does. A noisy copy of y lies farther."""
    pooled, within = found.pooled, found.within
    shared = 1 - (within.x_squares / (within.df + 1)) / (pooled.x_squares / (pooled.df + 1))
    behind = bool(found.claim.y.names) and within.y_squares < (1 - _BEHIND) * pooled.y_squares
    return behind or shared < pooled.correlation**2


def _spans_the_groups(cases: TrialCases, found: Reversal) -> bool:
    """A claim on two of many groups stands for them all, so their differences must go as well."""
    claim, codes = found.claim, found.strata.codes
    if claim.x.versus is None:
        return True
    groups, y = cases.batch[claim.x.label], claim.y.values(cases.batch)
    kept = (groups >= 0) & (codes >= 0) & ~np.isnan(y)
    if np.array_equal(kept, found.among):
        return True
    groups, y, weights = groups[kept], y[kept], cases.batch.counts[kept]
    y = midranks(y, weights) if claim.scale == "ranks" else y
    means = np.bincount(groups, y * weights) / np.maximum(np.bincount(groups, weights), 1)
    trend = [] if found.strata.trend is None else [found.strata.trend[kept]]
    return Slope.of(np.array([y, means[groups], *trend]), weights, codes[kept]).value <= 2 * _LEFT


def _telling(found: Reversal) -> tuple[bool, bool, float]:
    """A reversal before a vanishing, groups before bins, then the one that explains most."""
    explained = 1 - found.within.y_squares / found.pooled.y_squares
    return found.is_opposite, found.strata.trend is None, round(explained, 9)
