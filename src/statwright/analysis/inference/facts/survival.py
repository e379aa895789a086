"""The log-rank test, with the difference in time that it amounts to."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from math import isnan
from typing import ClassVar

from statwright.analysis.inference.designs.layout import Comparison
from statwright.analysis.inference.facts.fitted_cells import joint_statistic, simes
from statwright.analysis.inference.figures import Asked, Bounded, Row, Statistic
from statwright.analysis.inference.records import GroupFigures, HypothesisTest, holm_pairs
from statwright.core.frozen import frozen
from statwright.methods.survival import display
from statwright.methods.survival.curves import MOST_PAIRED, Curves, SurvivalCurve
from statwright.methods.survival.log_rank import LogRankSums
from statwright.numerics.arrays import Floats
from statwright.numerics.contrasts import pair_weights
from statwright.numerics.distributions import ChiSquare, Estimate
from statwright.numerics.estimates import Estimates, JointTest

MOST_GROUPS = 100


@frozen(kw_only=True)
class LogRank(HypothesisTest[Comparison]):
    """Groups are compared in their mean time up to the ``horizon``.

    ``first_excess`` is the first group's events less those expected. ``proportional`` tests whether
    the groups' hazards keep one ratio, and ``drifts`` says that they clearly do not. In clusters
    or with a survey's weights, the tests are those of Cox's model.
    """

    TABLES: ClassVar[tuple[str, ...]] = ("groups", "pairs", "survival", "curve")

    curves: Curves
    first_excess: Estimate
    proportional: JointTest | None = None
    drifts: bool = False
    n_clusters: int = 0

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


def _figures(curve: SurvivalCurve, expected: float, asked: Asked) -> GroupFigures:
    figures = {**display.figures_of(curve, asked.level), "expected": expected}
    return GroupFigures(curve.label, curve.n, Bounded.of(curve.mean, asked.both_ends), figures)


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
    figures = [_figures(curve, float(sums.expected[curve.code]), asked) for curve in groups]
    between = []
    if len(pairs) > 1:
        gaps = [Bounded.of(curves.gap(*pair), asked.shared_among(len(pairs))) for pair in pairs]
        tests = [Statistic.of(sums.excess(at), 0, "two-sided") for at in range(len(pairs))]
        between = holm_pairs(design, gaps, tests)
    return LogRank(
        "log_rank",
        design,
        asked,
        statistic,
        Bounded.of(curves.gap(*pairs[0]), asked) if len(pairs) == 1 else None,
        groups=figures,
        pairs=between,
        most_paired=MOST_PAIRED,
        curves=curves,
        first_excess=Estimate(-float(spared), error),
    )


def by_design(found: LogRank, hazards: Floats, robust: Estimates) -> LogRank:
    """The same with Wald's tests of the groups' log ``hazards``, which are rows of weights.

    A gap in mean time takes the degrees of freedom of its hazard ratio.
    """
    asked, count, curves = found.asked, len(found.groups), found.curves
    rows = pair_weights(count) @ hazards
    # The group that lasts longer has the lower hazard.
    tests = [robust.estimate(-row) for row in rows]
    each = asked.shared_among(len(rows)) if count > 2 else asked
    gaps = [
        Bounded.of(replace(curves.gap(*pair), reference=test.reference), each)
        for pair, test in zip(combinations(curves.groups, 2), tests, strict=True)
    ]
    found = replace(found, method="weighted_cox" if curves.roles.weights else "clustered_cox")
    singly = [Statistic.of(test, 0, asked.alternative) for test in tests]
    if count == 2:
        return replace(found, statistic=singly[0], estimate=gaps[0])
    joint = joint_statistic(robust.test(rows[: count - 1]))
    joint = simes([test.p_value for test in singly]) if isnan(joint.p_value) else joint
    return replace(found, statistic=joint, pairs=holm_pairs(found.design, gaps, singly))
