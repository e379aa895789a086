"""One share, and the ways to compare two. A 2 × 2 table has a row for each group, events first."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import replace
from math import asin, exp, inf, log, nan, sqrt
from typing import Literal

import numpy as np

from statwright.analysis.inference.designs.crosses import Cross
from statwright.analysis.inference.figures import Asked, Bounded, NullDistribution, Statistic
from statwright.analysis.inference.records import GroupFigures, HypothesisTest
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.numerics.arrays import Floats
from statwright.numerics.binomial import clopper_pearson, newcombe, wilson
from statwright.numerics.distributions import Alternative, Estimate, special

ShareMethod = Literal["score", "wald", "exact"]
_MOST_TRIALS = 10**9


def share(successes: float, n: float, asked: Asked, method: ShareMethod = "score") -> Bounded:
    p = successes / n
    wald = Estimate(p, sqrt(p * (1 - p) / n))
    if method == "wald":
        low, high = wald.interval(asked.level, asked.alternative)
    elif method == "exact":
        low, high = clopper_pearson(int(successes), int(n), asked.tails)
    else:
        low, high = wilson(p, n, asked.tails)
    return Bounded(p, max(low, 0.0), min(high, 1.0), wald.std_error)


def binomial_test(successes: int, n: int, p: float, tail: Alternative) -> Statistic:
    """Two-sided, it sums every count that is no likelier than this one. In R: ``binom.test``."""
    if n > _MOST_TRIALS:
        raise StatwrightError(
            f"The exact test takes up to {_MOST_TRIALS:,} trials. The default test holds beyond."
        )

    def log_chance(k: Floats) -> Floats:
        ways = -special("betaln", k + 1, n - k + 1)
        return k * log(p) + (n - k) * np.log1p(-p) + ways - log(n + 1)

    below, above = (successes, n + 1) if tail == "less" else (-1, successes)
    if tail == "two-sided":
        edge, mode = log_chance(np.array([successes]))[0] + 1e-7 + 1e-15 * n, int((n + 1) * p)

        def likelier(k: int) -> bool:
            return bool(log_chance(np.array([k]))[0] > edge)

        below = bisect_left(range(mode + 1), True, key=likelier) - 1
        above = bisect_left(range(n + 1), True, mode, key=lambda k: not likelier(k))
    lower = special("betaincc", below + 1, n - below, p) if 0 <= below < n else float(below >= n)
    upper = special("betainc", above, n - above + 1, p) if 0 < above <= n else float(above <= 0)
    reach = 5 * sqrt(n * p * (1 - p)) + 5
    first, last = max(0, int(n * p - reach)), min(n, int(n * p + reach))
    counts = np.arange(first, last + 1.0, (last - first) // 2000 + 1)
    chances = np.exp(log_chance(counts))
    null = NullDistribution(counts, chances / chances.sum(), (counts <= below) | (counts >= above))
    return Statistic("successes", successes, NullDistribution.rounded(lower + upper), null, tail)


def arcsine(p: float) -> float:
    """The scale on which differences are Cohen's h."""
    return 2 * asin(sqrt(p))


def difference_error(table: Floats, *, pooled: bool) -> Estimate:
    """The difference of the shares, with one share for both groups if ``pooled``."""
    sizes = table.sum(axis=1)
    shares = table[:, 0] / sizes
    assumed = np.full(2, table[:, 0].sum() / sizes.sum()) if pooled else shares
    return Estimate(float(shares[0] - shares[1]), sqrt(np.sum(assumed * (1 - assumed) / sizes)))


def risk_difference(table: Floats, asked: Asked, method: ShareMethod = "score") -> Bounded:
    """With Newcombe's interval, or with Wald's."""
    wald = difference_error(table, pooled=False)
    low, high = wald.interval(asked.level, asked.alternative)
    if method != "wald":
        (a, b), (c, d) = table.tolist()
        low, high = newcombe(a / (a + b), a + b, c / (c + d), c + d, asked.tails)
    return Bounded(wald.value, max(low, -1.0), min(high, 1.0), wald.std_error)


def risk_ratio(table: Floats, asked: Asked) -> Bounded:
    """With Katz's interval on the log scale. If a cell is 0, the interval adds ½ to each."""
    (a, b), (c, d) = table.tolist()
    value = _ratio(a * (c + d), c * (a + b))
    (a, b), (c, d) = (table if table.all() else table + 0.5).tolist()
    error = sqrt(b / a / (a + b) + d / c / (c + d))
    return ratio_interval(value, Estimate(log(a * (c + d) / c / (a + b)), error), asked)


def odds_ratio(table: Floats, asked: Asked) -> Bounded:
    """With Woolf's interval on the log scale. If a cell is 0, the interval adds ½ to each."""
    (a, b), (c, d) = table.tolist()
    value = _ratio(a * d, b * c)
    (a, b), (c, d) = (table if table.all() else table + 0.5).tolist()
    error = sqrt(1 / a + 1 / b + 1 / c + 1 / d)
    return ratio_interval(value, Estimate(log(a * d / b / c), error), asked)


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom else inf if top else nan


def ratio_interval(value: float, logarithm: Estimate, asked: Asked) -> Bounded:
    """A ratio of 0 or infinity is itself one end of its interval."""
    low, high = map(exp, logarithm.interval(asked.level, asked.alternative))
    return Bounded(value, min(low, value), max(high, value))


def about_shares(
    method: str,
    cross: Cross,
    asked: Asked,
    statistic: Statistic,
    effects: Mapping[str, Bounded],
    kind: ShareMethod = "score",
) -> HypothesisTest[Cross]:
    """The facts of any test in which each group has a share of the event."""
    groups, gap = [], effects.get("risk_difference")
    for label, (events, others) in zip(cross.labels, cross.counts.tolist(), strict=True):
        found = share(events, events + others, asked.both_ends, kind)
        figures = {"count": int(events), "share": found.value, **found.limits}
        groups.append(GroupFigures(label, int(events + others), found, figures))
    return HypothesisTest(
        method, cross, asked, statistic, gap, effects, groups, event=cross.levels[0]
    )


def share_effects(table: Floats, asked: Asked, method: ShareMethod = "score") -> dict[str, Bounded]:
    return {
        "risk_ratio": risk_ratio(table, asked),
        "odds_ratio": odds_ratio(table, asked),
        "risk_difference": risk_difference(table, asked, method),
    }


@frozen(kw_only=True)
class ShareTest(HypothesisTest[Cross]):
    """``tested`` has the standard error of z, which the score test takes from ``null_share``."""

    REPORTED = ("successes",)
    estimate: Bounded
    kind: ShareMethod
    tested: Estimate
    null_share: float
    successes: int | None = None

    @property
    def least_expected(self) -> float:
        return min(g.n for g in self.groups) * min(self.null_share, 1 - self.null_share)


def one_proportion(cross: Cross, asked: Asked, p: float, kind: ShareMethod) -> ShareTest:
    successes, n = int(cross.counts[0, 0]), int(cross.counts.sum())
    found = share(successes, n, asked, kind)
    assumed = found.value if kind == "wald" else p
    tested = _with_error(cross, Estimate(found.value, sqrt(assumed * (1 - assumed) / n)))
    statistic = Statistic.of(tested, p, asked.alternative)
    if kind == "exact":
        statistic = binomial_test(successes, n, p, asked.alternative)
    method = {"score": "one_proportion", "wald": "one_proportion_wald", "exact": "binomial"}[kind]
    effects = {"cohens_h": found.through(lambda value: arcsine(value) - arcsine(p))}
    common = replace(about_shares(method, cross, asked, statistic, effects, kind), estimate=found)
    return ShareTest(**vars(common), kind=kind, tested=tested, null_share=p, successes=successes)


def two_proportions(cross: Cross, asked: Asked, kind: ShareMethod) -> ShareTest:
    cross.require_variation("a test of two proportions")
    table, effects = cross.counts, share_effects(cross.counts, asked, kind)
    tested = _with_error(cross, difference_error(table, pooled=kind != "wald"))
    method = "two_proportions_wald" if kind == "wald" else "two_proportions"
    z, pooled = Statistic.of(tested, 0.0, asked.alternative), float(table[:, 0].sum() / table.sum())
    common = about_shares(method, cross, asked, z, effects, kind)
    return ShareTest(**vars(common), kind=kind, tested=tested, null_share=pooled)


def _with_error(cross: Cross, tested: Estimate) -> Estimate:
    if not tested.std_error:
        remedy = f"Use {option('method', 'score')} or exact."
        raise cross.refusal(f"a share of 0 or 100% has no Wald interval. {remedy}")
    return tested
