"""What an interval says that its p-value does not: too little data, or a trivial effect."""

from collections.abc import Mapping, Sequence
from math import inf, isfinite, log

import numpy as np

from statwright.core import words
from statwright.core.findings import Finding, Measured
from statwright.core.frozen import frozen
from statwright.methods.challenge.trial import Objection
from statwright.methods.verdict import Interval

# Cohen's bounds for a small effect. Odds have a tighter one, as a few points often matter.
SMALL_D, SMALL_R, SMALL_RATIO = 0.2, 0.1, 1.15
# An amount that is mostly zeros can rise by a quarter and move a small part of its SD.
_SMALL_CHANGE = 0.05
_BOUNDS = {
    "cohens_d": (SMALL_D, f"{SMALL_D} standard deviations"),
    "rank_biserial": (SMALL_R, f"a rank-biserial r of {SMALL_R}"),
    "eta_squared": (SMALL_R**2, "1% of the variance"),
    "partial_eta_squared": (SMALL_R**2, "1% of the variance"),
    "epsilon_squared": (SMALL_R**2, "1% of the variance in ranks"),
    "kendalls_w": (SMALL_R**2, "a Kendall's W of 0.01"),
    "cramers_v": (SMALL_R / 2, f"a Cramér's V of {SMALL_R / 2}"),
}
_GAPS_IN_RANKS = {
    "epsilon_squared": "a gap in mean rank of up to {}",
    "kendalls_w": "a rank-biserial r of up to {}",
}
_ODDS = f"a ratio of {SMALL_RATIO} in the odds"


@frozen
class Size:
    """``reach`` is the interval's far end, in multiples of the smallest effect of note.

    ``bound`` names that effect, and ``allowed`` says what the interval holds in the data's units,
    and perhaps in ``relative`` terms too.
    """

    reach: float
    bound: str
    allowed: str
    relative: Interval | None = None


@frozen
class GroupEffect:
    """The two-sided intervals of a comparison of groups. An open end is infinite.

    ``measures`` are standardised effects by their names in a result, such as ``cohens_d``, and
    ``difference`` is in the data's units, or ``in_shares``. ``pairs`` are the differences between
    each two of many groups, and ``pair_ds`` their Cohen's d. ``shares`` are those of each group.
    ``relative`` is an amount's difference as a share of the second group's.
    """

    measures: Mapping[str, Interval]
    difference: Interval | None = None
    in_shares: bool = False
    n_groups: int = 2
    shares: Sequence[float] = ()
    pairs: Sequence[Interval] = ()
    pair_ds: Sequence[float] = ()
    relative: Interval | None = None


def objection(size: Size | None, columns: Sequence[str], *, clear: bool) -> Objection | None:
    if size is None or (clear and size.reach >= 1):
        return None
    allows = f"The interval allows {size.allowed}."
    names, reach = tuple(columns), Measured(size.reach, limit=1)
    if clear:
        advice = "With many rows a tiny p-value needs no large effect. Judge it by the estimate."
        finding = Finding("trivial_effect", "note", f"{allows} {advice}", names, evidence=reach)
        return Objection(f"It is clear but very small: under {size.bound}.", finding)
    if size.reach < 1:
        advice = "There are rows enough to rule out a larger one."
        finding = Finding("at_most_small", "note", f"{allows} {advice}", names, evidence=reach)
        return Objection(f"Any effect is very small: under {size.bound}.", finding)
    advice = "There is too little data to tell. The power command says how many rows it takes."
    finding = Finding("inconclusive", "note", f"{allows} {advice}", names, evidence=reach)
    return Objection(f"An effect is not ruled out: the data still allow {size.allowed}.", finding)


def _span(low: float, high: float, unit: float = 1) -> str:
    return f"from {words.number(unit * low, 2)} to {words.number(unit * high, 2)}"


def _ratio_reach(low: float, high: float) -> float:
    return max(abs(log(low)), abs(log(high))) / log(SMALL_RATIO) if low > 0 else inf


def of_groups(effect: GroupEffect) -> Size | None:
    """An amount's difference is small only if it is so in relative terms too."""
    size, relative = _standardised(effect), effect.relative
    if relative is None or not (size or effect.difference):
        return size
    change, bound = max(map(abs, relative)) / _SMALL_CHANGE, f"a change of {_SMALL_CHANGE:.0%}"
    if size and change <= size.reach:
        return size
    allowed = size.allowed if size else f"a difference {_span(*(effect.difference or relative))}"
    if stated := relative if effect.n_groups == 2 and isfinite(change) else None:
        low, high = (words.number(100 * end, 2) for end in stated)
        allowed += f", or {low}% to {high}%"
    if size is None:
        return Size(change, bound, allowed, stated)
    return Size(max(size.reach, change), f"{size.bound}, and under {bound}", allowed, stated)


def _standardised(effect: GroupEffect) -> Size | None:
    unit, points = (100, " percentage points") if effect.in_shares else (1, "")
    name = next((name for name in _BOUNDS if name in effect.measures), None)
    if "odds_ratio" in effect.measures:
        reach, bound = _ratio_reach(*effect.measures["odds_ratio"]), _ODDS
    elif name is None:
        return None
    else:
        small, bound = _BOUNDS[name]
        reach = max(map(abs, effect.measures[name])) / small
        if name != "cramers_v" and effect.n_groups > 2:
            # A small group can differ greatly and still account for little of the variance.
            reach = max([reach, *(abs(d) / SMALL_D for d in effect.pair_ds if isfinite(d))])
        elif odds := [share / max(1 - share, 1e-12) for share in effect.shares]:
            reach = max(reach, _ratio_reach(min(odds) / max(odds), 1))
    if effect.difference:
        return Size(reach, bound, f"a difference {_span(*effect.difference, unit)}{points}")
    ends = [abs(end) for pair in effect.pairs for end in pair]
    if ends and all(map(isfinite, ends)):
        gap = f"{words.number(unit * max(ends), 2)}{points}"
        what = _GAPS_IN_RANKS.get(name or "", "a gap of up to {}").format(gap)
        return Size(reach, bound, f"{what} between two groups")
    if name is None:
        return None
    is_bounded = any(map(isfinite, own := effect.measures[name]))
    return Size(reach, bound, f"an effect size {_span(*own)}" if is_bounded else "any effect size")


def of_slope(term: str, interval: Interval, step: float, spread: float) -> Size:
    """A linear model's coefficient, where ``spread`` is the outcome's SD.

    A ``step`` is two SDs of a number, which is comparable to changing a group (Gelman, 2008).
    """
    bound = f"{SMALL_D} standard deviations of the outcome{_over(term, step)}"
    reach = max(map(abs, interval)) * step / spread / SMALL_D
    return Size(reach, bound, f"a coefficient of {term} {_span(*interval)}")


def of_log_ratio(term: str, interval: Interval, step: float, ratio: str) -> Size:
    """A coefficient that is the logarithm of a ``ratio``, such as "an odds ratio"."""
    with np.errstate(over="ignore"):
        least, most = (words.number(end, 3) for end in np.exp(interval))
    reach = max(map(abs, interval)) * step / log(SMALL_RATIO)
    bound = f"{ratio} of {SMALL_RATIO}{_over(term, step)}"
    which = term if step == 1 else f"each unit of {term}"
    return Size(reach, bound, f"{ratio} for {which} from {least} to {most}")


def _over(term: str, step: float) -> str:
    return "" if step == 1 else f" over two standard deviations of {term}"


def of_correlation(low: float | None, high: float | None) -> Size | None:
    if low is None or high is None or not isfinite(high - low):
        return None
    allowed = f"a correlation from {words.correlation(low)} to {words.correlation(high)}"
    return Size(max(-low, high) / SMALL_R, f"a correlation of {SMALL_R}", allowed)
