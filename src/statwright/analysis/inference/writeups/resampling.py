"""How permutation tests and bootstrap intervals read."""

from collections.abc import Iterator
from dataclasses import replace
from math import isfinite

from statwright.analysis.inference.arithmetic.resampling import DRAWS
from statwright.analysis.inference.designs.resampled import ResampledCases
from statwright.analysis.inference.facts.resampling import BootstrapInterval, Permutation
from statwright.analysis.inference.figures import NullDistribution, Statistic
from statwright.analysis.inference.records import Inference
from statwright.analysis.inference.writeups import count_display, display, phrases
from statwright.analysis.inference.writeups.phrases import term
from statwright.analysis.inference.writeups.steps import null_chart
from statwright.analysis.inference.writeups.writeup import Check, Condition, Statement, Writeup
from statwright.charting.common import Groups
from statwright.charting.histogram import histogram
from statwright.core import words
from statwright.core.blocks import Block
from statwright.core.charts import Chart, Layer
from statwright.core.findings import Finding, Measured
from statwright.core.spelling import other_verb
from statwright.methods import rcode
from statwright.numerics.tally import Tally
from statwright.table.column import Column

_FEWEST = 30


def _subject(cases: ResampledCases) -> str:
    if cases.measure == "correlation":
        return cases.labels[0]
    if cases.event is not None:
        return count_display.event_share(cases)
    return phrases.measure(cases, "SD" if cases.measure == "sd" else cases.measure)


def _grid(found: Inference[ResampledCases]) -> list[Block]:
    fields = {name: name for group in found.groups for name in group.figures}
    return display.group_grid(found, fields) if fields else []


def _statement(found: Inference[ResampledCases], mu: float = 0.0) -> Statement:
    cases, unit = found.design, "" if found.design.event is None else phrases.POINTS
    stated = phrases.statement(found, _subject(cases), mu, unit)
    if found.estimate and cases.paired and cases.measure in ("median", "sd"):
        name = "SD" if cases.measure == "sd" else cases.measure
        pair = f"{phrases.group(cases, 0)} minus {phrases.group(cases, 1)}"
        figure = phrases.with_interval(found.estimate, found.asked)
        return replace(stated, summary=f"The {name} of the differences, {pair}, is {figure}.")
    return stated


def permutation(found: Permutation) -> Writeup:
    cases, statistic = found.design, found.statistic
    if len(cases.samples) == 1:
        how = "the sign of each difference is flipped or kept"
        needs = "they are symmetric about their centre"
    elif cases.measure == "correlation":
        how, needs = "one column is shuffled", "the columns are independent, not only uncorrelated"
    else:
        how = "the values are dealt into the groups anew"
        needs = "the groups are alike in spread and shape too"
    assert isinstance(statistic.null, NullDistribution)
    total, extreme = len(statistic.null.values), int(statistic.null.extreme.sum())
    working = [
        f"Observed {statistic.symbol} = {words.number(statistic.value)}",
        f"In each arrangement {how}",
        f"p = as extreme / all = {extreme:,} / {total:,} = {term(statistic.p_value)}",
    ]
    stated, r_call = _statement(found, found.mu), _r_permutation(cases, statistic, found.mu)
    checks = [Condition(f"If H₀ holds, {needs}.")]
    notes = [f"For an interval, use {other_verb('test bootstrap')}."] if found.estimate else []
    body = [*_grid(found), *([] if found.asked.steps else [null_chart(statistic)])]
    return Writeup("Permutation test", stated, r_call, working, body, checks, notes)


def _r_permutation(cases: ResampledCases, found: Statistic, mu: float) -> str:
    centre, sizes, draws = cases.measure, cases.sizes, found.draws or 10 * DRAWS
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
        groups = f"rep(1:{len(sizes)}, {rcode.numbers(sizes)})"
        figure = f"function(v) var(ave(v, {groups}, FUN = {centre}))"
    others = every if every and not found.draws else f"replicate({draws}, f({drawn}))"
    size = {"two-sided": "abs", "less": "-", "greater": ""}[found.tail]
    extreme = f"signif({size}({others}), 9) >= signif({size}(f({seen})), 9)"
    return f"{values}; f <- {figure}; mean({extreme})"


def bootstrap(found: BootstrapInterval) -> Writeup:
    cases, kind, draws = found.design, found.kind, found.n_draws
    subject = "the difference in " * (len(cases.labels) > 1) + _subject(cases)
    name = f"Bootstrap {kind.replace('bca', 'BCa')} interval, from {draws:,} seeded resamples"
    working = [
        f"Draw {draws:,} resamples with replacement, each as large as its sample",
        f"SE = the SD of their estimates = {term(found.estimate.std_error or 0.0)}",
        *_ends(found),
    ]
    body = [*_grid(found), _histogram(subject, found)]
    return Writeup(name, _statement(found), _r_bootstrap(found), working, body, [_enough(found)])


def _ends(found: BootstrapInterval) -> Iterator[str]:
    if (drawn := found.drawn) is None:
        yield "In each, t* = (its estimate − the sample's) / its own standard error"
        yield "The interval is the estimate − t* × the sample's standard error, at the tails of t*"
        return
    if found.kind == "bca":
        bias, acceleration = words.number(drawn.bias), words.number(drawn.acceleration)
        yield f"bias z₀ = {bias}, acceleration a = {acceleration}"
    shares = (words.percent(share, 2) for share in drawn.shares(found.asked, found.kind))
    yield f"The interval ends at their {' and '.join(shares)} points"


def _histogram(subject: str, found: BootstrapInterval) -> Chart:
    chart = histogram(Column(subject, "number"), Groups({"": Tally.of(found.resampled)})).figure
    assert isinstance(chart, Chart)
    ends = Layer("rule", list(filter(isfinite, found.estimate.ends)), tone="accent", dashed=True)
    return replace(
        chart,
        title=f"{words.capital(subject)} in the resamples",
        y=replace(chart.y, title="Resamples"),
        layers=(*chart.layers, ends),
        caption="The dashed lines are the ends of the interval.",
    )


def _enough(found: BootstrapInterval) -> Check:
    if found.estimate.value in found.estimate.ends:
        text = "Many resamples tie with the estimate, so the interval may be too narrow."
        return Finding("ties", "caution", text)
    if (fewest := min(found.design.sizes)) < _FEWEST:
        text = f"Bootstrap intervals from only {fewest} values are too narrow"
        text += " if a long tail has gone unseen." if found.kind == "studentized" else "."
        return Finding("small_sample", "caution", text, evidence=Measured(fewest, _FEWEST))
    return Condition(f"Each sample has at least {_FEWEST} cases.", "met")


def _r_bootstrap(found: BootstrapInterval) -> str:
    cases, name, strata = found.design, found.design.measure, ""
    if name == "correlation":
        setup, figure = "v <- m", "cor(v[i, 1], v[i, 2])"
    elif len(cases.sizes) == 1:
        setup, figure = f"v <- unlist({cases.r_list})", f"{name}(v[i])"
    else:
        setup = f"v <- unlist({cases.r_list}); g <- rep(1:2, {rcode.numbers(cases.sizes)})"
        figure, strata = f"{name}(v[i[g == 1]]) - {name}(v[i[g == 2]])", "strata = g"
    if found.kind == "studentized":
        setup += "; e <- function(x, y) max(var(x), var(y) / length(y)) / length(y)"
        each = [f"e(v[i[g == {at}]], v[g == {at}])" for at in (1, 2)] if strata else ["e(v[i], v)"]
        figure = f"c({figure}, {' + '.join(each)})"
    drawn = rcode.call("boot::boot", "v", f"function(v, i) {figure}", str(found.n_draws), strata)
    level = rcode.argument("conf", round(1 - 2 * max(found.asked.tails), 12), 0.95)
    kind_in_r = f'type = "{found.kind[:4]}"'
    return f"{setup}; {rcode.call('boot::boot.ci', drawn, level, kind_in_r)}"
