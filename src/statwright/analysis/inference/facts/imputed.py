"""Groups compared over several imputations.

A mean, a share and a mean rank are all means of a score, so Rubin's rules serve for each.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations
from math import inf, isnan

import numpy as np

from statwright.analysis.inference.designs.imputed import GappedGroups
from statwright.analysis.inference.figures import Asked, Bounded, Statistic
from statwright.analysis.inference.records import GroupFigures, HypothesisTest, Pair, holm_pairs
from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import FisherF
from statwright.numerics.estimates import Estimates, JointTest, Pooled, root_of
from statwright.numerics.tally import locate
from statwright.table.table import Table

POOLED = {"number": "means", "category": "shares", "ordinal": "ranks"}
_ONE = np.ones(1)


@frozen
class _Means:
    """Each group's mean scores in turn, with their covariance; ``null`` is that of a joint test."""

    values: Floats
    covariance: Floats
    null: Floats
    sizes: Floats


def _scores(design: GappedGroups, table: Table) -> Floats:
    """Scores by column, by score and by row. An ordinal's is its rank as a share of all values."""
    batch = table.collect(design.names)
    values = np.array([batch[name] for name in design.names], dtype=np.float64)
    if design.kind == "category":
        return 1.0 * (values[:, None] == np.array(design.counted)[:, None])
    if design.kind == "ordinal":
        tally, places = locate(values.ravel())
        values = (tally.midranks[places].reshape(values.shape) - 0.5) / values.size
    return values[:, None]


def _covariance(scores: Floats) -> Floats:
    return np.atleast_2d(np.cov(scores))


def _means(design: GappedGroups, table: Table) -> _Means:
    scores, count = _scores(design, table), len(design.labels)
    if design.paired:
        every = scores.reshape(-1, table.n)
        if table.n <= len(every):
            raise design.refusal("there are too few subjects.")
        covariance = _covariance(every) / table.n
        return _Means(every.mean(axis=1), covariance, covariance, np.full(count, float(table.n)))
    codes = table.collect([design.by])[design.by]
    parts = [scores[0][:, codes == code] for code in range(count)]
    sizes = np.array([part.shape[1] for part in parts], dtype=np.float64)
    if sizes.min() < 2:
        raise design.refusal("each group needs two values.")
    each = zip(np.diag(1 / sizes), parts, strict=True)
    null = covariance = np.sum([np.kron(np.diag(at), _covariance(p)) for at, p in each], axis=0)
    if design.kind == "category":
        # With the variance of all groups together, the joint test is Pearson's chi-square.
        null = np.kron(np.diag(1 / sizes), _covariance(scores[0])) * (1 - 1 / table.n)
    return _Means(np.concatenate([part.mean(axis=1) for part in parts]), covariance, null, sizes)


@frozen
class ImputedMeans:
    """The groups' mean scores in each completed table."""

    design: GappedGroups
    fits: list[_Means]

    @classmethod
    def of(cls, design: GappedGroups, tables: Iterable[Table]) -> "ImputedMeans":
        return cls(design, [_means(design, table) for table in tables])

    @property
    def sizes(self) -> Floats:
        return np.mean([fit.sizes for fit in self.fits], axis=0)

    @property
    def means(self) -> Floats:
        """A row of mean scores for each group."""
        return np.mean([fit.values for fit in self.fits], axis=0).reshape(len(self.sizes), -1)

    def pooled(self, weights: Floats) -> Pooled:
        """A weighted sum of the groups' means of a single score, on Welch's degrees of freedom."""
        variances = np.array([weights @ fit.covariance @ weights for fit in self.fits]).clip(0)
        parts = np.mean([weights**2 * np.diag(fit.covariance) for fit in self.fits], axis=0)
        df = self.sizes[0] - 1
        if not self.design.paired and parts.any():
            df = 1 / np.sum((parts / parts.sum()) ** 2 / (self.sizes - 1))
        values = [np.array([weights @ fit.values]) for fit in self.fits]
        each = zip(values, np.sqrt(variances), strict=True)
        return Pooled.of([Estimates(value, np.array([[error]]), df) for value, error in each])

    def difference(self, first: int, second: int) -> Pooled:
        unit = np.eye(len(self.sizes))
        return self.pooled(unit[first] - unit[second])

    def joint(self) -> tuple[JointTest, float]:
        """The pooled test that all groups are alike, and the share of its variance due to gaps."""
        count, width = self.means.shape
        contrasts = np.kron(np.diff(np.eye(count), axis=0), np.eye(width)).astype(np.float64)
        df, correction = self._small_sample(len(contrasts))
        fits = [
            Estimates(contrasts @ fit.values, root_of(contrasts @ fit.null @ contrasts.T), df)
            for fit in self.fits
        ]
        pooled, each = Pooled.of(fits), np.eye(len(contrasts))
        test = pooled.test(each)
        share = max(map(pooled.missing_information, each))
        return replace(test, statistic=test.statistic / correction), share

    def _small_sample(self, size: int) -> tuple[float, float]:
        """The complete data's df and the divisor of F: Hotelling's if paired, and else Welch's."""
        sizes, count = self.sizes, len(self.sizes)
        if self.design.paired:
            return sizes[0] - size, (sizes[0] - 1) / (sizes[0] - size)
        if self.design.kind == "category":
            return inf, 1.0
        variances = np.mean([np.diag(fit.covariance) for fit in self.fits], axis=0)
        if not variances.all():
            raise self.design.refusal("the values of one group are all the same.")
        spread = np.sum((1 - 1 / variances / np.sum(1 / variances)) ** 2 / (sizes - 1))
        return (count**2 - 1) / (3 * spread), 1 + 2 * (count - 2) * spread / (count**2 - 1)


def pooled_pairs(means: ImputedMeans, asked: Asked) -> list[Pair]:
    """Each pair of groups, with intervals that hold together. Labels of many levels have none."""
    if len((design := means.design).counted) > 1:
        return []
    pools = [means.difference(*pair) for pair in combinations(range(len(design.labels)), 2)]
    estimates = [pool.estimate(_ONE) for pool in pools]
    each = asked.shared_among(len(pools)) if len(pools) > 1 else asked
    gaps = [Bounded.of(estimate, each) for estimate in estimates]
    tests = [Statistic.of(estimate, 0, asked.alternative) for estimate in estimates]
    return [
        replace(pair, figures=pair.fields | {"missing_information": pool.missing_information(_ONE)})
        for pair, pool in zip(holm_pairs(design, gaps, tests), pools, strict=True)
    ]


@frozen(kw_only=True)
class PooledComparison(HypothesisTest[GappedGroups]):
    """``variances`` are those within imputations and between them, of a lone difference.

    For labels, ``least_count`` is the fewest cases that any group has of any one.
    """

    REPORTED = ("missing_information",)
    missing_information: float
    variances: tuple[float, float] | None
    least_count: float


def pooled_comparison(means: ImputedMeans, asked: Asked) -> PooledComparison:
    design = means.design
    estimate, pairs, variances, least = None, [], None, inf
    if len(design.labels) == 2 and len(design.counted) < 2:
        pool = means.difference(0, 1)
        gap, information = pool.estimate(_ONE), pool.missing_information(_ONE)
        estimate, statistic = Bounded.of(gap, asked), Statistic.of(gap, 0, asked.alternative)
        between = gap.std_error**2 * pool.share_between(_ONE)
        variances = gap.std_error**2 - between, between
    else:
        asked.require_two_sided("for more than two groups or labels")
        (joint, information), pairs = means.joint(), pooled_pairs(means, asked)
        statistic = Statistic.upper("F", joint.statistic, FisherF(joint.df, joint.df_residual))
    if isnan(statistic.value):
        raise design.refusal("the values do not vary.")
    if design.kind == "category":
        shares = np.column_stack([means.means, 1 - means.means.sum(axis=1)])
        least = float((shares * means.sizes[:, None]).min())
    method, groups = f"pooled_{POOLED[design.kind]}", list(_groups(means, asked))
    common = HypothesisTest(method, design, asked, statistic, estimate, {}, groups, pairs)
    return PooledComparison(
        **vars(common), missing_information=information, variances=variances, least_count=least
    )


def _groups(means: ImputedMeans, asked: Asked) -> Iterator[GroupFigures]:
    """Labels of many levels have a share of each for each group."""
    design, sizes = means.design, means.sizes
    for place, label in enumerate(design.labels):
        n = round(sizes[place])
        if len(design.counted) > 1:
            shares = [max(1 - means.means[place].sum(), 0), *means.means[place]]
            for level, share in zip(design.levels, shares, strict=True):
                yield GroupFigures(label, n, Bounded(share), {"level": level, "share": share})
        else:
            pool = means.pooled(np.eye(len(sizes))[place])
            mean = Bounded.of(pool.estimate(_ONE), asked.both_ends)
            if design.kind != "number":
                mean = replace(mean, low=max(mean.low, 0), high=min(mean.high, 1))
            yield GroupFigures(label, n, mean, mean.fields)
