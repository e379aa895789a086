"""Reports of permutation tests and bootstrap intervals."""

from dataclasses import replace
from math import isfinite, sqrt

import numpy as np

from statwright.analysis.inference import rcode
from statwright.analysis.inference.arithmetic import resampling
from statwright.analysis.inference.arithmetic.resampling import Bootstrap, Interval
from statwright.analysis.inference.designs.layout import refusal, require_groups
from statwright.analysis.inference.designs.resampled import FIGURES, ResampledCases
from statwright.analysis.inference.records import (
    Asked,
    Bounded,
    Condition,
    NullDistribution,
    Report,
    Row,
    Statistic,
)
from statwright.analysis.inference.writeups import count_display, display, phrases
from statwright.analysis.inference.writeups.phrases import term
from statwright.analysis.inference.writeups.steps import null_chart
from statwright.charting.common import Groups
from statwright.charting.histogram import histogram
from statwright.core import words
from statwright.core.blocks import Block
from statwright.core.charts import Chart, Layer
from statwright.core.errors import StatwrightError
from statwright.numerics.arrays import Floats
from statwright.numerics.decimals import difference
from statwright.numerics.tally import Tally
from statwright.table.column import Column

_FEWEST_FOR_BOOTSTRAP = 30


def _groups(cases: ResampledCases) -> tuple[list[Row], list[Block]]:
    if cases.measure == "correlation" or cases.design.paired:
        return [], []
    name, figure = "share" if cases.is_share else cases.measure, FIGURES[cases.measure]
    rows = [
        {"group": label, "n": len(sample), name: float(figure(sample)) * cases.unit}
        for label, sample in zip(cases.design.labels, cases.samples, strict=True)
    ]
    return rows, display.group_grid(cases.design, rows, {name: name})


def _summary(cases: ResampledCases, figure: Bounded, asked: Asked) -> str:
    design, subject = cases.design, cases.subject
    if design.paired and len(design.labels) == 2 and cases.measure != "mean":
        name = "SD" if cases.measure == "sd" else cases.measure
        pair = f"{phrases.group(design, 0)} minus {phrases.group(design, 1)}"
        return f"The {name} of the differences, {pair}, is {phrases.with_interval(figure, asked)}."
    if len(design.labels) == 1:
        shown = (phrases.in_percent if cases.is_share else phrases.with_interval)(figure, asked)
        return f"{phrases.capital(subject)} is {shown}."
    if cases.is_share:
        figure = count_display.in_points(figure)
    unit = count_display.POINTS * cases.is_share
    return f"{phrases.capital(phrases.gap(subject, figure, design, asked, unit=unit))}."


def _require_variation(cases: ResampledCases) -> None:
    if not np.ptp(np.concatenate(cases.samples)):
        what = "the difference within pairs" if cases.design.paired else cases.design.outcome.name
        raise refusal(
            cases.design, f"{what or 'the value'} is constant, so there is nothing to resample."
        )


def permutation(cases: ResampledCases, asked: Asked, mu: float, draws: int, seed: int) -> Report:
    design, samples, many = cases.design, cases.samples, len(cases.sizes) > 2
    flipped = len(samples) == 1
    if mu and not flipped:
        raise StatwrightError("--mu is for one sample or for pairs.")
    if flipped and cases.is_share:
        raise refusal(
            design, "one share has nothing to permute. Use test proportion --method exact."
        )
    if many:
        asked.require_two_sided("for more than two groups")
    _require_variation(cases)
    statistic, (rows, grid) = _permuted(cases, asked, mu, draws, seed), _groups(cases)
    figure = None if many else Bounded(statistic.value + mu)
    if figure is None:
        show = count_display.percent if cases.is_share else None
        summary = display.extent(cases.subject, [[*row.values()][-1] for row in rows], design, show)
        hypotheses = phrases.all_alike(cases.subject, design)
    else:
        summary, hypotheses = (
            _summary(cases, figure, asked),
            phrases.hypotheses(cases.subject, design, mu, asked),
        )
    if flipped:
        how, needs = (
            "the sign of each difference is flipped or kept",
            "they are symmetric about their centre",
        )
    elif cases.measure == "correlation":
        how, needs = "one column is shuffled", "the columns are independent, not only uncorrelated"
    else:
        how, needs = (
            "the values are dealt into the groups anew",
            "the groups are alike in spread and shape too",
        )
    assert isinstance(statistic.null, NullDistribution)
    total, extreme = len(statistic.null.values), int(statistic.null.extreme.sum())
    p = statistic.p_value
    return Report(
        method="permutation",
        name="Permutation test",
        design=design,
        summary=summary,
        r_call=_r_permutation(cases, statistic, asked, mu),
        hypotheses=hypotheses,
        statistic=statistic,
        estimate=figure,
        conditions=[phrases.independence(design), Condition(f"If H₀ holds, {needs}.")],
        working=[
            f"Observed {statistic.symbol} = {words.number(statistic.value)}",
            f"In each arrangement {how}",
            f"p = as extreme / all = {extreme:,} / {total:,} = {term(p)}",
        ],
        values={"p_std_error": sqrt(p * (1 - p) / draws) if statistic.draws else 0.0},
        tables={"groups": rows},
        body=[*grid, *[null_chart(statistic)] * (not asked.steps)],
        notes=["For an interval, use test bootstrap."] * (not many),
    )


def _permuted(cases: ResampledCases, asked: Asked, mu: float, draws: int, seed: int) -> Statistic:
    samples, options = cases.samples, (asked.alternative, draws, seed)
    if cases.measure == "correlation":
        return replace(resampling.of_correlation(samples[0], samples[1], *options), symbol="r")
    centre, symbol, scale = FIGURES[cases.measure], "difference", cases.unit
    if len(samples) == 1:
        gaps = difference(samples[0] * scale, mu) / scale
        found = resampling.sign_flips(gaps, centre, *options)
    else:
        # Measured from one of the values, sums that are equal as written come out equal.
        origin = float(np.sort(np.concatenate(samples))[sum(cases.sizes) // 2]) * scale
        groups = [difference(sample * scale, origin) / scale for sample in samples]
        found = resampling.between_groups(groups, centre, *options)
    if len(samples) > 2:
        symbol = f"SD of the {cases.measure}s"
    assert isinstance(found.null, NullDistribution)
    null = replace(found.null, values=found.null.values * scale)
    return replace(found, symbol=symbol, value=found.value * scale, null=null)


def _r_permutation(cases: ResampledCases, found: Statistic, asked: Asked, mu: float) -> str:
    centre, sizes, draws = cases.measure, cases.sizes, found.draws or 10 * resampling.DRAWS
    n, values = sum(sizes), f"v <- unlist({cases.r_list})" + f" - {rcode.number(mu)}" * bool(mu)
    seen, every, drawn = "v", "", "sample(v)"
    if centre == "correlation":
        values, figure = "v <- m[, 2]", "function(v) cor(m[, 1], v)"
    elif len(sizes) == 1:
        figure, seen, drawn = f"function(i) {centre}(i * v)", "1", f"sample(c(-1, 1), {n}, TRUE)"
        every = f"apply(expand.grid(rep(list(c(-1, 1)), {n})), 1, f)"
    elif len(sizes) == 2:
        figure, seen = f"function(i) {centre}(v[i]) - {centre}(v[-i])", f"1:{sizes[0]}"
        every, drawn = f"combn({n}, {sizes[0]}, f)", f"sample({n}, {sizes[0]})"
    else:
        figure = (
            f"function(v) var(ave(v, rep(1:{len(sizes)}, {rcode.numbers(sizes)}), FUN = {centre}))"
        )
    others = every if every and not found.draws else f"replicate({draws}, f({drawn}))"
    size = {"two-sided": "abs", "less": "-", "greater": ""}[found.tail]
    extreme = f"signif({size}({others}), 9) >= signif({size}(f({seen})), 9)"
    return f"{values}; f <- {figure}; mean({extreme})"


def bootstrap(cases: ResampledCases, asked: Asked, kind: Interval, draws: int, seed: int) -> Report:
    design, fewest = cases.design, min(cases.sizes)
    require_groups(design, "the bootstrap", 1, instead="test anova, which compares each pair")
    if fewest < 3:
        where = f"the group {words.quoted(design.labels[cases.sizes.index(fewest)])} has"
        where = where if len(cases.sizes) > 1 else "the sample has"
        raise refusal(
            design, f"{where} {words.counted(fewest, 'value')}, and the bootstrap needs 3."
        )
    found = Bootstrap.of(cases.figure, cases.sizes, draws, seed)
    if np.ptp(found.resampled) < 1e-15:
        reason = f"{cases.subject} is constant over the resamples, so they give no interval."
        raise refusal(design, reason + " Use test proportion." * cases.is_share)
    inner, (rows, grid) = found.interval(asked, kind), _groups(cases)
    error = (inner.std_error or 0.0) * cases.unit
    figure = replace(inner.through(lambda value: value * cases.unit), std_error=error)
    shares = " and ".join(words.percent(share, 2) for share in found.shares(asked, kind))
    corrections = (
        f"bias z₀ = {words.number(found.bias)}, acceleration a = {words.number(found.acceleration)}"
    )
    return Report(
        method=f"bootstrap_{kind}",
        name=f"Bootstrap {kind.replace('bca', 'BCa')} interval, from {draws:,} seeded resamples",
        design=design,
        summary=_summary(cases, figure, asked),
        r_call=_r_bootstrap(cases, asked, kind, draws),
        estimate=figure,
        conditions=[phrases.independence(design), _enough(figure, fewest)],
        working=[
            f"Draw {draws:,} resamples with replacement, each as large as its sample",
            f"SE = the SD of their estimates = {term(error)}",
            *[corrections] * (kind == "bca"),
            f"The interval ends at their {shares} points",
        ],
        values={
            "bias": (float(found.resampled.mean()) - found.value) * cases.unit,
            "n_draws": draws,
        },
        tables={"groups": rows},
        body=[
            *grid,
            _histogram(
                ("the difference in " * (len(design.labels) > 1)) + cases.subject,
                found.resampled * cases.unit,
                figure,
            ),
        ],
    )


def _histogram(subject: str, resampled: Floats, figure: Bounded) -> Chart:
    chart = histogram(Column(subject, "number"), Groups({"": Tally.of(resampled)})).figure
    assert isinstance(chart, Chart)
    ends = Layer("rule", list(filter(isfinite, figure.ends)), tone="accent", dashed=True)
    return replace(
        chart,
        title=f"{phrases.capital(subject)} in the resamples",
        y=replace(chart.y, title="Resamples"),
        layers=(*chart.layers, ends),
        caption="The dashed lines are the ends of the interval.",
    )


def _enough(figure: Bounded, fewest: int) -> Condition:
    if figure.value in figure.ends:
        text = "Many resamples tie with the estimate, so the interval may be too narrow."
        return Condition(text, "unmet", "ties")
    if fewest < _FEWEST_FOR_BOOTSTRAP:
        text = (
            f"Bootstrap intervals from only {fewest} values are too narrow. For a mean, use test t."
        )
        return Condition(text, "unmet", "small_sample")
    return Condition(f"Each sample has at least {_FEWEST_FOR_BOOTSTRAP} cases.", "met")


def _r_bootstrap(cases: ResampledCases, asked: Asked, kind: Interval, draws: int) -> str:
    name, strata = cases.measure, ""
    if name == "correlation":
        setup, figure = "v <- m", "cor(v[i, 1], v[i, 2])"
    elif len(cases.sizes) == 1:
        setup, figure = f"v <- unlist({cases.r_list})", f"{name}(v[i])"
    else:
        setup = f"v <- unlist({cases.r_list}); g <- rep(1:2, {rcode.numbers(cases.sizes)})"
        figure, strata = f"{name}(v[i[g == 1]]) - {name}(v[i[g == 2]])", "strata = g"
    drawn = rcode.call("boot::boot", "v", f"function(v, i) {figure}", str(draws), strata)
    level = rcode.option("conf", round(1 - 2 * max(asked.tails), 12), 0.95)
    kind_in_r = f'type = "{kind[:4]}"'
    return f"{setup}; {rcode.call('boot::boot.ci', drawn, level, kind_in_r)}"
