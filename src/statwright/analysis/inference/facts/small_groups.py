"""Welch's tests where the groups' sizes leave their curves too rough. Only the sizes decide."""

from collections.abc import Sequence
from dataclasses import replace
from math import comb

from statwright.analysis.inference.arithmetic import studentizing
from statwright.analysis.inference.arithmetic.resampling import DRAWS
from statwright.analysis.inference.facts.anova import Anova, OneWay
from statwright.analysis.inference.facts.means import MeanTest
from statwright.analysis.inference.figures import Bounded, Row, Statistic
from statwright.analysis.inference.records import Pair
from statwright.core.frozen import frozen
from statwright.numerics.contrasts import dunnetts_c

# A permutation test needs this many deals within α to say anything.
_FEWEST_BEYOND = 4
_MOST_ROWS, _MOST_DEALT = 10_000, 10_000_000


def is_lopsided(sizes: Sequence[int]) -> bool:
    """A small group seldom shows the long tail that a larger one does, so t rejects too often."""
    fewest, most = min(sizes), max(sizes)
    return (fewest < 30 and most >= 3 * fewest) or (fewest < 100 and most >= 5 * fewest)


def have_rough_variances(sizes: Sequence[int]) -> bool:
    """Welch's F and Games–Howell trust a variance that is small by chance, as one of many is."""
    count, fewest = len(sizes), min(sizes)
    if fewest < 5:
        return count > 4 or is_lopsided(sizes)
    return count > 6 and fewest <= min(count, 50)


def _classical(figure: Bounded) -> Row:
    return {f"{name}_classical": end for name, end in figure.limits.items()}


@frozen(kw_only=True)
class PermutedWelch(MeanTest):
    """The larger p-value and the wider limits, of the ``usual`` test and the ``permuted`` one."""

    usual: MeanTest
    permuted: Statistic

    @property
    def classical(self) -> Statistic:
        return self.usual.statistic

    @property
    def values(self) -> Row:
        drawn = {"n_draws": self.permuted.draws} if self.permuted.draws else {}
        own = {"p_permutation": self.permuted.p_value, **drawn}
        return super().values | own | _classical(self.usual.estimate)


def with_permuted_t(found: MeanTest, seed: int) -> MeanTest:
    """Permuting alone would reject too often where the small group is the more spread out."""
    samples, asked, sizes = found.design, found.asked, [part.n for part in found.design.parts]
    if samples.paired or not (samples.tallies and is_lopsided(sizes)):
        return found
    if min(comb(sum(sizes), min(sizes)), DRAWS) * asked.alpha < _FEWEST_BEYOND:
        return found
    first, second = samples.tallies.parts
    deals = studentizing.PermutedT.of(first, second, seed)
    permuted, gap = deals.test(asked.alternative), deals.widened(found.estimate, asked)
    d, p_value = found.effects["cohens_d"], max(found.statistic.p_value, permuted.p_value)
    d = Bounded(d.value, min(d.low, gap.low / found.sd), max(d.high, gap.high / found.sd))
    return replace(
        PermutedWelch(**vars(found), usual=found, permuted=permuted),
        method="welch_permutation",
        statistic=Statistic("t", found.statistic.value, p_value, tail=asked.alternative),
        estimate=gap,
        effects={"cohens_d": d},
    )


@frozen(kw_only=True)
class ResampledWelch(Anova):
    """The larger p-value of the ``permuted`` F, and the ``simulated`` or else the ``usual`` one."""

    usual: Anova
    simulated: Statistic | None
    permuted: Statistic | None

    @property
    def classical(self) -> Statistic:
        return self.usual.statistic

    @property
    def values(self) -> Row:
        tests = {"p_simulated": self.simulated, "p_permutation": self.permuted}
        own = {name: test.p_value for name, test in tests.items() if test}
        draws = min(test.draws for test in tests.values() if test)
        return super().values | own | {"n_draws": draws}


def with_resampled_f(found: Anova, seed: int) -> Anova:
    """Simulating holds for normal groups of any spreads, and permuting for groups alike."""
    samples, simulated, permuted = found.design, found.sounder, None
    sizes, found = [part.n for part in samples.parts], replace(found, sounder=None)
    if samples.paired or not have_rough_variances(sizes):
        return found
    found = replace(found, posthoc="dunnett-c", pairs=_dunnetts_pairs(found))
    if samples.tallies and sum(sizes) <= _MOST_ROWS:
        draws = min(DRAWS, _MOST_DEALT // sum(sizes))
        permuted = studentizing.of_welchs_f(samples.tallies.parts, draws, seed)
    simulated, permuted = (
        test if test and test.draws * found.asked.alpha >= _FEWEST_BEYOND else None
        for test in (simulated, permuted)
    )
    if not (simulated or permuted):
        return found
    p_value = max(test.p_value for test in (simulated or found.statistic, permuted) if test)
    return replace(
        ResampledWelch(**vars(found), usual=found, simulated=simulated, permuted=permuted),
        method="welch_anova_resampled",
        statistic=Statistic("F", found.statistic.value, p_value),
    )


def _dunnetts_pairs(found: Anova) -> list[Pair]:
    """Each keeps Games and Howell's figures as its classical ones."""
    if not found.pairs:
        return []
    groups, pairs = OneWay.of(found.design.parts), []
    figures = dunnetts_c(groups.means, groups.variances / groups.n, groups.n - 1, found.asked.alpha)
    for pair, reach, p_adjusted in zip(found.pairs, *(f.tolist() for f in figures), strict=True):
        value, reach = pair.gap.value, reach * groups.unit
        gap = replace(pair.gap, low=value - reach, high=value + reach)
        kept = pair.figures | _classical(pair.gap) | {"p_adjusted_classical": pair.p_adjusted}
        pairs.append(replace(pair, gap=gap, p_adjusted=p_adjusted, figures=kept))
    return pairs
