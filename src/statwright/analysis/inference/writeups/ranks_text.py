"""Reports of the Mann–Whitney and Wilcoxon tests."""

from collections.abc import Sequence
from dataclasses import replace
from math import floor, log10

import numpy as np

from statwright.analysis.inference import rcode
from statwright.analysis.inference.arithmetic import shifts
from statwright.analysis.inference.arithmetic.ranking import EXACT_BELOW, Ranked
from statwright.analysis.inference.designs.layout import refusal, require_groups
from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.facts import ranks
from statwright.analysis.inference.facts.ranks import RankSum
from statwright.analysis.inference.records import (
    Asked,
    Bounded,
    Condition,
    Effect,
    Hypotheses,
    NullDistribution,
    Report,
    Row,
)
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.mean_conditions import is_skewed
from statwright.analysis.inference.writeups.phrases import term
from statwright.core import words
from statwright.core.blocks import Block
from statwright.engine.in_step import in_step
from statwright.numerics.quantiles import quantiles
from statwright.numerics.tally import Tally


def median_rows(samples: Samples[Tally], mean_ranks: Sequence[float] = ()) -> list[Row]:
    """An ordinal's quartiles are its levels."""
    rows, levels = [], samples.outcome.levels
    every = in_step(lambda t: quantiles(t, [0.5, 0.25, 0.75], 1 if levels else 7), samples.parts)
    for place, (label, part) in enumerate(zip(samples.labels, samples.parts, strict=True)):
        found = every[place].tolist()
        found = [levels[int(score) - 1] for score in found] if levels else found
        rank = {"mean_rank": mean_ranks[place]} if mean_ranks else {}
        quartiles = dict(zip(("median", "q1", "q3"), found, strict=True))
        rows.append({"group": label, "n": part.n, **quartiles, **rank})
    return rows


def median_blocks(samples: Samples[Tally], rows: Sequence[Row]) -> list[Block]:
    fields = {name: name.replace("_", " ") for name in list(rows[0])[2:]}
    return [
        *display.group_grid(samples, rows, fields),
        display.spread_chart(samples, samples.parts),
    ]


def ranked_groups(samples: Samples[Tally]) -> Ranked:
    ranked = Ranked.of(samples.parts)
    if ranked.n_distinct < 2:
        name = samples.outcome.name or "the value"
        raise refusal(samples, f"{name} is constant, so there is nothing to rank.")
    return ranked


def tendency(samples: Samples[Tally], asked: Asked) -> Hypotheses:
    name = samples.outcome.name or "the value"
    if len(samples.labels) > 2:
        return Hypotheses(
            f"{name} is distributed alike in every group",
            f"{name} tends to be higher in some groups than in others",
        )
    first, second = phrases.group(samples, 0), phrases.group(samples, 1)
    way = {"two-sided": "higher or lower", "less": "lower", "greater": "higher"}[asked.alternative]
    claim = f"{name} tends to be {way} for {first} than for {second}"
    return Hypotheses(f"{name} is distributed alike for {first} and {second}", claim)


def mann_whitney(samples: Samples[Tally], asked: Asked) -> Report:
    require_groups(samples, "the Mann–Whitney test", instead="test kruskal")
    ranked = ranked_groups(samples)
    found, n1, n = ranks.mann_whitney(ranked, asked), samples.parts[0].n, ranked.pooled.n
    rows = median_rows(samples, [group.mean for group in ranked.groups])
    first, second = phrases.group(samples, 0), phrases.group(samples, 1)
    chance = phrases.in_percent(found.share, asked)
    summary = (
        f"The chance that a case from {first} has a higher {samples.outcome.name or 'value'} than "
        f"one from {second} is {chance}{', counting ties as half' * ranked.has_ties}."
    )
    shift = None
    if not samples.outcome.levels:
        shift = shifts.shift(samples.parts[0], samples.parts[1], asked)
    if n < EXACT_BELOW and ranked.has_ties:
        formula = f"{samples.in_r[1]} ~ {rcode.as_factor(samples.in_r[2])}"
        r_call = rcode.call(
            "coin::wilcox_test", formula, rcode.side(asked), 'distribution = "exact"'
        )
    else:
        r_call = _r_wilcox(samples, found, asked, with_shift=shift is not None)
    report = Report(
        method="mann_whitney",
        name="Mann–Whitney test",
        design=samples,
        summary=summary,
        r_call=r_call,
        hypotheses=tendency(samples, asked),
        conditions=[phrases.independence(samples), *_similar_spread(samples)],
        working=[
            f"R₁ = the sum of the ranks for {first} = {_full(ranked.sums[0])}",
            f"W = R₁ − n₁(n₁ + 1)/2 = {_full(ranked.sums[0])} − {n1:,} × {n1 + 1:,} / 2"
            f" = {_full(found.statistic.value)}",
        ],
        values={"superiority": found.share.value},
        tables={"groups": rows},
        body=median_blocks(samples, rows),
    )
    return _with_rank_sum(report, samples, found, shift, asked)


def _similar_spread(samples: Samples[Tally]) -> list[Condition]:
    """With unequal spreads the test rejects too often when the smaller group is the wider one."""
    small, large = sorted(samples.parts, key=lambda part: part.n)
    if small.n < 10 or large.n < 1.5 * small.n:
        return []
    wide, narrow = in_step(lambda t: float(np.ptp(quantiles(t, [0.25, 0.75]))), [small, large])
    if not wide > 2.5 * narrow > 0:
        return []
    text = (
        f"The smaller group is far more spread out (IQR {words.number(wide)} against "
        f"{words.number(narrow)}), which alone can give a small p-value. Go by the interval of the "
        "rank-biserial r, which allows for it."
    )
    return [Condition(text, "unmet", "unequal_variances")]


def wilcoxon(samples: Samples[Tally], asked: Asked, mu: float = 0.0) -> Report:
    if samples.paired:
        require_groups(samples, "Wilcoxon's test", instead="test friedman")
    ranked = ranks.signed_ranks(samples.tested[0], mu)
    (above, below), n = ranked.groups, ranked.pooled.n
    if not n:
        what = "the difference within pairs" if samples.paired else samples.outcome.name
        raise refusal(samples, f"{what} is constant at {words.as_written(mu)}, so it has no sign.")
    found, rows = ranks.signed_rank(ranked, asked), median_rows(samples)
    zeros = samples.tested[0].n - n
    shift = None if samples.outcome.levels else shifts.pseudomedian(samples.tested[0], asked)
    if n < EXACT_BELOW and (zeros or ranked.has_ties):
        options = (rcode.side(asked), 'zero.method = "Wilcoxon"', 'distribution = "exact"')
        r_call = rcode.call("coin::wilcoxsign_test", "x ~ I(0 * x)", *options)
    else:
        r_call = _r_wilcox(samples, found, asked, with_shift=bool(shift and not mu), data="x")
    hypotheses = phrases.hypotheses(phrases.measure(samples, "typical"), samples, mu, asked)
    report = Report(
        method="wilcoxon",
        name="Wilcoxon signed-rank test",
        design=samples,
        summary=_signs(samples, above.n, below.n, mu),
        r_call=f"x <- {_r_differences(samples, mu)}; {r_call}",
        hypotheses=tendency(samples, asked) if samples.paired and not mu else hypotheses,
        conditions=[
            phrases.independence(samples),
            _symmetry(samples, mu),
            *phrases.scoring(samples),
        ],
        working=[
            f"Rank the {n:,} differences that are not 0 by their size",
            f"V = the sum of the ranks of the {above.n:,} above 0 = {_full(found.statistic.value)}",
        ],
        values={"n_zero_differences": zeros},
        tables={"groups": rows},
        body=median_blocks(samples, rows),
        notes=[f"The test leaves out {words.counted(zeros, 'difference')} of 0."] * bool(zeros),
    )
    return _with_rank_sum(report, samples, found, shift, asked, mu)


def _symmetry(samples: Samples[Tally], mu: float) -> Condition:
    """If paired conditions are alike their differences are symmetric, so skew there is no fault."""
    what, moments = "differences" if samples.paired else "values", samples.tested[0].moments
    if (samples.paired and not mu) or not is_skewed(moments):
        return Condition(f"The {what} are spread symmetrically.")
    text = (
        f"The {what} are skewed (skewness {words.fixed(moments.skewness, 1)}), so this is no test "
        "of their median. For that, use test bootstrap --statistic median."
    )
    return Condition(text, "unmet", "skewed")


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


def _r_wilcox(
    samples: Samples[Tally], found: RankSum, asked: Asked, *, with_shift: bool, data: str = ""
) -> str:
    # R is exact while each group is under 50, and we are while all the cases are.
    exact = (
        isinstance(found.statistic.null, NullDistribution) or min(p.n for p in samples.tested) >= 50
    )
    options = ("exact = FALSE" * (not exact), "conf.int = TRUE" * with_shift)
    return rcode.call(
        "wilcox.test", data or samples.r_arguments, rcode.side_and_level(asked), *options
    )


def _with_rank_sum(
    report: Report,
    samples: Samples[Tally],
    found: RankSum,
    shift: Bounded | None,
    asked: Asked,
    mu: float = 0.0,
) -> Report:
    """What both tests share. The shift leads the sentence unless ties hold it at zero."""
    statistic, summary, notes = found.statistic, report.summary, list(report.notes)
    if shift is not None:
        subject = phrases.measure(samples, "typical")
        if len(samples.labels) == 1:
            summary = (
                f"{phrases.capital(subject)} is {phrases.with_interval(shift, asked)}. {summary}"
            )
        elif shift.value:
            summary = f"{phrases.capital(phrases.gap(subject, shift, samples, asked))}. {summary}"
        pairs = (
            "differences between the groups" if len(samples.tested) == 2 else "means of two values"
        )
        grid = f", found on a grid of about {shifts.MOST_VALUES:,} quantiles"
        grid *= shifts.needs_grid(samples.tested)
        notes.append(f"The estimate is Hodges and Lehmann's: the median of all {pairs}{grid}.")
    symbol, centre = statistic.symbol, _full(found.centre)
    last = f"Over all the ways to deal out the ranks, the mean of {symbol} is {centre}"
    if statistic.z is not None:
        ratio = f"({_full(statistic.value)} − {centre} ∓ ½) / {term(found.sd)}"
        last = f"z = ({symbol} − mean ∓ ½) / SD = {ratio} = {words.number(statistic.z)}"
    return replace(
        report,
        summary=summary,
        speaks_for_itself=len(samples.labels) == 2
        and not mu
        and shift is not None
        and shift.low * shift.high > 0,
        statistic=statistic,
        estimate=shift,
        effects=[Effect("rank_biserial", "rank-biserial r", found.rank_biserial)],
        working=[*report.working, last],
        notes=notes,
    )
