"""How the rank tests read."""

from math import floor, log10

from statwright.analysis.inference import r_sides
from statwright.analysis.inference.arithmetic import shifts
from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.facts.means import is_skewed
from statwright.analysis.inference.facts.ranks import RankAnova, RankSumTest
from statwright.analysis.inference.records import Inference
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.phrases import term
from statwright.analysis.inference.writeups.writeup import Check, Condition, Statement, Writeup
from statwright.core import cells, words
from statwright.core.blocks import Block
from statwright.core.findings import Finding, Measured
from statwright.core.spelling import option
from statwright.methods import rcode
from statwright.numerics.tally import Tally

_EXACT = 'distribution = "exact"'


def _median_blocks(found: Inference[Samples[Tally]]) -> list[Block]:
    fields = {name: name.replace("_", " ") for name in found.groups[0].figures}
    return [*display.group_grid(found, fields), display.spread_chart(found.design)]


def _tendency(found: Inference[Samples[Tally]]) -> tuple[str, str]:
    samples, name = found.design, found.design.outcome.name or "the value"
    if len(samples.labels) > 2:
        claim = f"{name} tends to be higher in some groups than in others"
        return f"{name} is distributed alike in every group", claim
    first, second = phrases.group(samples, 0), phrases.group(samples, 1)
    ways = {"two-sided": "higher or lower", "less": "lower", "greater": "higher"}
    claim = f"{name} tends to be {ways[found.asked.alternative]} for {first} than for {second}"
    return f"{name} is distributed alike for {first} and {second}", claim


def _mann_whitney(found: RankSumTest) -> tuple[str, str, list[str]]:
    """The sentence, the R call and the start of the working."""
    samples, asked, ranked = found.design, found.asked, found.rank_sum.ranked
    first, second, n1 = phrases.group(samples, 0), phrases.group(samples, 1), samples.parts[0].n
    chance = phrases.in_percent(found.rank_sum.share, asked)
    summary = (
        f"The chance that a case from {first} has a higher {samples.outcome.name or 'value'} than "
        f"one from {second} is {chance}{', counting ties as half' * ranked.has_ties}."
    )
    r_call = _r_wilcox(found, samples.r_arguments)
    if found.statistic.z is None and ranked.has_ties:
        formula = f"{samples.in_r[1]} ~ {rcode.as_factor(samples.in_r[2])}"
        r_call = rcode.call("coin::wilcox_test", formula, r_sides.side(asked), _EXACT)
    working = [
        f"R₁ = the sum of the ranks for {first} = {_full(ranked.sums[0])}",
        f"W = R₁ − n₁(n₁ + 1)/2 = {_full(ranked.sums[0])} − {n1:,} × {n1 + 1:,} / 2"
        f" = {_full(found.statistic.value)}",
    ]
    return summary, r_call, working


def _unlike_spreads(wide: float, narrow: float) -> Finding:
    text = (
        f"The smaller group is far more spread out (IQR {words.number(wide)} against "
        f"{words.number(narrow)}), which alone can give a small p-value. Go by the interval of the "
        "rank-biserial r, which allows for it."
    )
    return Finding("unequal_variances", "caution", text, evidence=Measured(wide))


def _wilcoxon(found: RankSumTest) -> tuple[str, str, list[str]]:
    samples, zeros, ranked = found.design, found.n_zero_differences, found.rank_sum.ranked
    (above, below), r_call = ranked.groups, _r_wilcox(found, "x")
    if found.statistic.z is None and (zeros or ranked.has_ties):
        options = (r_sides.side(found.asked), 'zero.method = "Wilcoxon"', _EXACT)
        r_call = rcode.call("coin::wilcoxsign_test", "x ~ I(0 * x)", *options)
    r_call = f"x <- {_r_differences(samples, found.mu)}; {r_call}"
    working = [
        f"Rank the {ranked.pooled.n:,} differences that are not 0 by their size",
        f"V = the sum of the ranks of the {above.n:,} above 0 = {_full(found.statistic.value)}",
    ]
    return _signs(samples, above.n, below.n, found.mu), r_call, working


def _symmetry(samples: Samples[Tally], mu: float) -> Check:
    """If paired conditions are alike their differences are symmetric, so skew there is no fault."""
    what, moments = "differences" if samples.paired else "values", samples.tested[0].moments
    if (samples.paired and not mu) or not is_skewed(moments):
        return Condition(f"The {what} are spread symmetrically.")
    text = (
        f"The {what} are skewed (skewness {words.fixed(moments.skewness, 1)}), so this is no test "
        f"of their median. For that, use {option('statistic', 'median', of='test bootstrap')}."
    )
    return Finding("skewed", "caution", text, evidence=Measured(moments.skewness))


def _full(rank_sum: float) -> str:
    return words.number(rank_sum, 15)


def _signs(samples: Samples[Tally], above: int, below: int, mu: float) -> str:
    n = samples.tested[0].n
    if samples.paired and not mu:
        first, second = phrases.group(samples, 0), phrases.group(samples, 1)
        return (
            f"Of {words.counted(n, 'subject')}, {above:,} {words.agree(above, 'has', 'have')} a "
            f"higher {samples.outcome.name or 'value'} for {first} and {below:,} for {second}."
        )
    return (
        f"Of {words.counted(n, 'difference' if samples.paired else 'value')}, {above:,} "
        f"{words.agree(above, 'lies', 'lie')} above {words.as_written(mu)} and {below:,} below."
    )


def _r_differences(samples: Samples[Tally], mu: float) -> str:
    """R takes 2.8 − 2.7 and 3.2 − 3.1 for different numbers, unless they are rounded."""
    gaps = "m[, 1] - m[, 2]" if samples.paired else f"na.omit({samples.in_r[1]})"
    largest = max(abs(mu), *(max(-part.low, part.high) for part in samples.parts))
    decimals = max(0, 13 - floor(log10(largest)))
    return f"round({gaps}{f' - {rcode.number(mu)}' * bool(mu)}, {decimals})"


def _r_wilcox(found: RankSumTest, data: str) -> str:
    # R is exact while each group is under 50, and we are while all the cases are.
    alike = found.statistic.z is None or min(part.n for part in found.design.tested) >= 50
    with_shift = found.estimate is not None and not found.mu
    options = ("exact = FALSE" * (not alike), "conf.int = TRUE" * with_shift)
    return rcode.call("wilcox.test", data, r_sides.side_and_level(found.asked), *options)


def rank_sum(found: RankSumTest) -> Writeup:
    """The shift leads the sentence unless ties hold it at zero."""
    samples, shift, statistic, notes = found.design, found.estimate, found.statistic, []
    if (zeros := found.n_zero_differences) is None:
        name, (summary, r_call, working) = "Mann–Whitney test", _mann_whitney(found)
        checks: list[Check] = [_unlike_spreads(*found.unlike_iqrs)] if found.unlike_iqrs else []
    else:
        name, (summary, r_call, working) = "Wilcoxon signed-rank test", _wilcoxon(found)
        checks = [_symmetry(samples, found.mu), *phrases.scoring(samples)]
        notes += [f"The test leaves out {words.counted(zeros, 'difference')} of 0."] * bool(zeros)
    subject, of_two = phrases.measure(samples, "typical"), len(samples.labels) == 2
    plain = of_two and not found.mu
    hypotheses = _tendency(found) if plain else phrases.hypotheses(found, subject, found.mu)
    if shift is not None:
        if shift.value or not of_two:
            summary = f"{phrases.statement(found, subject).summary} {summary}"
        pairs = "means of two values", "differences between the groups"
        grid = f", found on a grid of about {shifts.MOST_VALUES:,} quantiles"
        median = pairs[len(samples.tested) - 1] + grid * shifts.needs_grid(samples.tested)
        notes.append(f"The estimate is Hodges and Lehmann's: the median of all {median}.")
    symbol, centre = statistic.symbol, _full(found.rank_sum.centre)
    last = f"Over all the ways to deal out the ranks, the mean of {symbol} is {centre}"
    if statistic.z is not None:
        ratio = f"({_full(statistic.value)} − {centre} ∓ ½) / {term(found.rank_sum.sd)}"
        last = f"z = ({symbol} − mean ∓ ½) / SD = {ratio} = {words.number(statistic.z)}"
    stated = Statement(summary, *hypotheses, plain and shift is not None and shift.excludes_zero)
    return Writeup(name, stated, r_call, [*working, last], _median_blocks(found), checks, notes)


def rank_anova(found: RankAnova) -> Writeup:
    samples, n, k = found.design, found.groups[0].n, len(found.groups)
    if samples.paired:
        name, r_call, how = "Friedman's test", "friedman.test(m)", "Rank within each subject"
        start, factor = "χ² = n(k − 1)", n * (k - 1)
        pairs = display.pair_grid(found, f"signed-rank tests, {display.HOLM}", "rank-biserial r")
    else:
        name, r_call = "Kruskal–Wallis test", rcode.call("kruskal.test", samples.r_arguments)
        how, start, factor = "Rank all the values together", "H = (n − 1)", samples.basis.n - 1
        pairs = display.pair_grid(found, f"Dunn's tests, {display.HOLM}", "mean rank")
    between, total = found.squares.sums[0], sum(found.squares.sums)
    working = [
        f"{how}, giving ties their mean rank",
        f"{start} × SS between / SS total, of the ranks"
        f" = {factor:,} × {term(between)} / {term(total)} = {term(found.statistic.value)}",
        f"df = k − 1 = {found.squares.df1:,}",
    ]
    stated = Statement(_extent(found), *_tendency(found))
    return Writeup(name, stated, r_call, working, [*_median_blocks(found), *pairs])


def _extent(found: RankAnova) -> str:
    samples, ranks = found.design, [group.centre.value for group in found.groups]
    low, *_, high = sorted(range(len(ranks)), key=lambda place: round(ranks[place], 9))
    if ranks[high] - ranks[low] < 1e-9:
        return "Every group has the same mean rank in this sample."
    lowest, highest = (
        f"{phrases.group(samples, at)} (median {cells.of(found.groups[at].figures['median'])})"
        for at in (low, high)
    )
    name = samples.outcome.name or "The value"
    return f"{name} ranks lowest for {lowest} and highest for {highest}."
