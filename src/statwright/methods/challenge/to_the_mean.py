"""Regression to the mean: cases that start far out come back, whatever is done to them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import log, sqrt

import numpy as np

from statwright.core.findings import Evidence
from statwright.core.frozen import frozen
from statwright.methods.challenge import reversals, rivals
from statwright.methods.challenge.claim import Claim, RowScore, TrialCases
from statwright.methods.challenge.reversals import CLEAR, HALF, Reversal
from statwright.methods.challenge.strata import Strata
from statwright.methods.restating import timing
from statwright.numerics.arrays import Floats, are_full, in_own_unit
from statwright.numerics.slopes import Slope

# In standard errors: how far groups must be apart at the start, unless that halves their gap.
_APART = 2.58
# Two measurements of one thing have spreads within this factor, and means within so many of them.
_LIKE_SPREAD, _LIKE_MEAN = 2.5, 1.5
_FEWEST_PAIRS, _FEWEST_VALUES = 12, 4
# How much likelier a normal curve must be if cut off at the start's edge, in log units; how much
# farther the later values must reach that way; and the share of them that must lie past the edge.
_CUT_OFF, _WIDER, _PAST = 1.0, 1.4, 0.1


@frozen
class ChangeScore:
    """A score that is measured from a ``start``. It is a rise if ``sign`` is 1, and a fall if -1.

    It ``is_difference`` if it is known to be the plain difference from a later measurement.
    """

    start: str
    sign: int
    is_difference: bool = False


def change_in(cases: TrialCases, score: RowScore, others: Sequence[str]) -> ChangeScore | None:
    """By its arithmetic, by columns that give it exactly, or else by the names."""
    if score.level is not None:
        return None
    expression, direction = score.expression, timing.change_direction(score.label)
    expression = expression.parts[0] if expression.operation == "I" else expression
    if expression.operation in ("-", "/") and all(part.name for part in expression.parts):
        terms = dict(zip(expression.names, (1.0, -1.0), strict=False))
    else:
        terms = dict(rivals.score_parts(cases, score, others).terms)
    if len(terms) == 2 and abs(sum(terms.values())) < 0.05 * abs(max(terms.values())):
        first, second = sorted(terms, key=list(cases.table.columns).index)
        start, end = timing.named_in_time(first, second) or (first, second)
        if timing.named_in_time(first, second) or direction is not None or _are_alike(cases, terms):
            gap = (cases.batch[end] - cases.batch[start]) * np.sign(terms[end])
            slips = abs(gap - score.values(cases.batch))
            is_difference = bool(np.nanmean(slips) <= 0.1 * np.nanmean(abs(gap)))
            return ChangeScore(start, 1 if terms[end] > 0 else -1, is_difference)
    starts = [n for n in others if timing.is_earlier(n) and cases.table.column(n).type == "number"]
    if direction is None or not starts:
        return None
    links = {n: cases.rows_of(Claim(score, RowScore.of(cases.table, n))) for n in starts}
    closeness = {n: own.slope.correlation for n, own in links.items() if own.varies}
    if not closeness:
        return None
    start = max(closeness, key=lambda name: round(abs(closeness[name]), 9))
    return ChangeScore(start, direction or (1 if closeness[start] < 0 else -1))


def _are_alike(cases: TrialCases, names: Iterable[str]) -> bool:
    rows = np.array([cases.batch[name] for name in names], np.float64)
    rows = rows[:, rivals.spread_out(cases, are_full(rows), 1000)]
    rows = rows / max(abs(rows).max(), 1e-300)
    least, most = sorted(rows.std(axis=1))
    return bool(most <= _LIKE_SPREAD * least and np.ptp(rows.mean(axis=1)) <= _LIKE_MEAN * most)


def uneven_start(cases: TrialCases, claim: Claim, change: ChangeScore) -> Reversal | None:
    """The claim with the start held fixed, if x goes with the start and that moves it."""
    start, own = cases.batch[change.start].astype(np.float64), cases.rows_of(claim)
    trends = cases.roles.on_scale(start[None])
    strata = Strata((change.start,), np.where(np.isnan(trends[0]), -1, 0), None, trends)
    if not own.varies or (found := reversals.held(claim, strata, own)) is None:
        return None
    own = found.own
    rows = np.vstack([trends[:, own.among], own.rows[1:]])
    on_x = Slope.of(rows, own.counts, dependence=own.dependence)
    # A model that has the start as a term leaves none of it.
    if found.within.spent == found.pooled.spent or not on_x.y_squares:
        return None
    towards_mean = change.sign * on_x.scaled * (found.within.scaled - found.pooled.scaled) > 0
    halves = abs(found.pooled.statistic) >= CLEAR and found.size_left < HALF
    is_apart = abs(on_x.statistic) >= reversals.student(CLEAR if halves else _APART, on_x.error_df)
    has_moved = abs(found.within.short_of(found.pooled)) >= reversals.LIKELY
    return found if towards_mean and is_apart and has_moved else None


@frozen
class CoupledChange(Evidence):
    """A change's correlation with its ``start``, and with the mean of the two (Oldham, 1962)."""

    start: str
    with_start: float
    with_mean: float | None


def coupled(cases: TrialCases, score: RowScore, change: ChangeScore) -> CoupledChange | None:
    """If a change goes with its own start the way that chance alone makes it."""
    own = cases.rows_of(Claim(score, RowScore.of(cases.table, change.start)))
    if not own.varies or change.sign * own.slope.scaled >= 0:
        return None
    (y, start), with_mean = own.rows[:2], None
    if change.is_difference and np.ptp(middle := start + change.sign * y / 2):
        with_mean = Slope.of(np.array([y, middle]), own.counts, None, own.dependence).correlation
    return CoupledChange(change.start, own.slope.correlation, with_mean)


@frozen
class ChosenExtremes(Evidence):
    """The cases seem chosen for being high at the ``start``, or else low.

    The start stops short at a ``cut``, past which lie ``n_past`` of the ``n`` values at the
    ``end``. Or the ``means`` at the start are unlike in the cases with an end and in the rest.
    """

    start: str
    end: str
    is_high: bool
    n: int
    cut: float | None = None
    n_past: int = 0
    means: tuple[float, float] | None = None


def chosen_extremes(names: tuple[str, str], values: Floats) -> ChosenExtremes | None:
    """``values`` has a row for each of two measurements, with NaN in the gaps."""
    in_time = timing.named_in_time(*names)
    for start, end in ((0, 1), (1, 0)):
        ordered = names[start], names[end]
        if in_time in (None, ordered) and (found := _chosen(ordered, values[start], values[end])):
            return found
    return None


def _chosen(names: Sequence[str], start: Floats, end: Floats) -> ChosenExtremes | None:
    paired = ~np.isnan(start) & ~np.isnan(end)
    if (n := int(paired.sum())) < _FEWEST_PAIRS:
        return None
    both, (unit,) = in_own_unit(np.concatenate([start[paired], end[paired]])[None])
    before, after = both.reshape(2, n)
    fall = before - after
    if abs(fall.mean()) <= CLEAR * fall.std(ddof=1) / sqrt(n):
        return None
    # From here on the cases fall, as those that were chosen for being high do.
    sign = 1 if fall.mean() > 0 else -1
    before, after = sign * before, sign * after
    found = ChosenExtremes(names[0], names[1], sign > 0, n)
    rest = sign * start[~paired & ~np.isnan(start)] / unit
    if len(rest) >= _FEWEST_PAIRS:
        error = sqrt(before.var(ddof=1) / n + rest.var(ddof=1) / len(rest))
        if before.mean() - rest.mean() > max(3 * error, rest.std() / 2):
            return replace(found, means=(sign * unit * before.mean(), sign * unit * rest.mean()))
    n_past = int(np.sum(after < before.min()))
    if n_past >= max(_PAST * n, 3) and _is_cut_off(before, after):
        return replace(found, cut=sign * unit * before.min(), n_past=n_past)
    return None


def _is_cut_off(before: Floats, after: Floats) -> bool:
    """Whether the first values crowd against their lowest, and the second spread out that way.

    A true fall moves the values, or shrinks them, and leaves their shape alone.
    """
    steps = np.diff(np.unique(before))
    if len(steps) + 1 < _FEWEST_VALUES:
        return False
    reach = [np.quantile(v, 0.6) - np.quantile(v, 0.05) for v in (before, after)]
    gains = [_gain_by_cutting(v, steps.min() / 2) for v in (before, after, -before)]
    is_lopsided = gains[0] >= _CUT_OFF + max(0, gains[1], gains[2])
    return bool(is_lopsided and reach[1] >= _WIDER * reach[0] and after.std() >= 0.9 * before.std())


def _gain_by_cutting(values: Floats, margin: float) -> float:
    """The log likelihood of half a normal curve from the lowest value, less that of a whole one."""
    above = values - values.min() + margin
    return len(values) * log(2 * max(values.std(), 1e-300) / sqrt(np.mean(above**2)))
