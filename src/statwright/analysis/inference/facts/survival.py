"""The log-rank test, with the difference in time that it amounts to."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import hypot, isnan, nan
from typing import ClassVar

from statwright.analysis.inference.designs.layout import Comparison
from statwright.analysis.inference.figures import Asked, Bounded, Row, Statistic
from statwright.analysis.inference.records import GroupFigures, HypothesisTest, holm_pairs
from statwright.methods.survival import display
from statwright.methods.survival.curves import Curves, SurvivalCurve
from statwright.methods.survival.log_rank import LogRankSums
from statwright.numerics.distributions import ChiSquare, Estimate
from statwright.numerics.estimates import JointTest

MOST_GROUPS, MOST_PAIRED = 100, 10


@dataclass(frozen=True, kw_only=True)
class LogRank(HypothesisTest[Comparison]):
    """Groups are compared in their mean time up to the ``horizon``.

    ``first_excess`` is the first group's events less those expected. ``proportional`` tests whether
    the groups' hazards keep one ratio, and ``drifts`` says that they clearly do not.
    """

    TABLES: ClassVar[tuple[str, ...]] = ("groups", "pairs", "survival", "curve")

    curves: Curves
    first_excess: Estimate
    proportional: JointTest | None = None
    drifts: bool = False

    @property
    def values(self) -> Row:
        """Its event is no label whose share is compared, so it is no field of the record."""
        curves = self.curves
        own = {"event": curves.follow_up.event, "n_events": curves.n_events}
        tested = {"p_proportional_hazards": self.proportional.p_value} if self.proportional else {}
        return own | {"horizon": curves.horizon} | tested

    @property
    def survival(self) -> list[Row]:
        return display.rows_of(self.curves, "at")

    @property
    def curve(self) -> list[Row]:
        return display.rows_of(self.curves, "steps")


def _gap(first: SurvivalCurve, second: SurvivalCurve, asked: Asked) -> Bounded:
    """A curve with no events, or with one fall from all to none, shows nothing of its own error."""
    error = hypot(first.mean.std_error or nan, second.mean.std_error or nan)
    return Bounded.of(Estimate(first.mean.value - second.mean.value, error), asked)


def log_rank(design: Comparison, curves: Curves, asked: Asked) -> LogRank:
    """A first group that is "greater" lasts longer, and so has fewer events than expected."""
    groups = curves.groups
    pairs: Sequence[tuple[SurvivalCurve, SurvivalCurve]] = list(combinations(groups, 2))
    pairs = pairs if len(groups) <= MOST_PAIRED else []
    sums = LogRankSums.of(curves.life, [(first.code, second.code) for first, second in pairs])
    if isnan((test := sums.test).statistic):
        raise design.refusal(
            "the groups are never at risk together when an event tells them apart."
        )
    first = groups[0].code
    spared = sums.expected[first] - sums.observed[first]
    error = float(max(sums.covariance[first, first], 0) ** 0.5)
    statistic = Statistic.upper("χ²", test.statistic, ChiSquare(test.df))
    if asked.alternative != "two-sided":
        statistic = Statistic.of(Estimate(float(spared), error), 0, asked.alternative)
    figures = [
        GroupFigures(
            curve.label,
            curve.n,
            Bounded.of(curve.mean, asked.both_ends),
            {
                **display.figures_of(curve, asked.level),
                "expected": float(sums.expected[curve.code]),
            },
        )
        for curve in groups
    ]
    between = []
    if len(pairs) > 1:
        gaps = [_gap(*pair, asked.shared_among(len(pairs))) for pair in pairs]
        tests = [Statistic.of(sums.excess(at), 0, "two-sided") for at in range(len(pairs))]
        between = holm_pairs(design, gaps, tests)
    return LogRank(
        "log_rank",
        design,
        asked,
        statistic,
        _gap(*pairs[0], asked) if len(pairs) == 1 else None,
        groups=figures,
        pairs=between,
        most_paired=MOST_PAIRED,
        curves=curves,
        first_excess=Estimate(-float(spared), error),
    )
