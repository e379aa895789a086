"""How z-tests, t-tests and equivalence read, and what any test of means needs of its data."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from math import isnan

from statwright.analysis.inference import r_sides
from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.facts import means
from statwright.analysis.inference.facts.means import Equivalence, MeanTest
from statwright.analysis.inference.figures import Bounded, Statistic
from statwright.analysis.inference.records import Inference
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.phrases import term
from statwright.analysis.inference.writeups.writeup import Check, Condition, Statement, Writeup
from statwright.core import words
from statwright.core.blocks import Block
from statwright.core.charts import Axis
from statwright.core.findings import Finding, Measured
from statwright.core.spelling import option, other_verb
from statwright.methods import rcode
from statwright.numerics.moments import Moments

_NAMES = {
    "one_sample_t": "One-sample t-test",
    "paired_t": "Paired t-test",
    "welch_t": "Welch's t-test",
    "conservative_t": "Two-sample t-test with min(n) − 1 degrees of freedom",
    "pooled_t": "Pooled t-test",
    "z": "z-test with known σ",
}
_FEWEST_TO_JUDGE, _LARGE = 10, 30


def mean_test(found: MeanTest) -> Writeup:
    samples, mu = found.design, found.mu
    if found.sigmas:
        checks = [shape_of(samples), Condition("σ is known, not taken from the sample.")]
    else:
        checks = list(conditions(samples, pooled=found.spread == "pooled"))
    stated = phrases.statement(found, phrases.measure(samples, "mean"), mu)
    working = [*_standard_error(found), _ratio(found, mu, found.statistic), _margin(found)]
    gap = Bounded.of(found.tested, found.asked.both_ends)
    gaps = {" − ".join(samples.labels): gap} if samples.paired else {}
    body = mean_blocks(found, gaps, mu if mu and len(samples.labels) == 1 else None)
    return Writeup(_NAMES[found.method], stated, _r_call(found), working, body, checks)


def _r_call(found: MeanTest) -> str:
    """R has no function for a z-test, nor for the conservative degrees of freedom."""
    samples, asked = found.design, found.asked
    if not found.sigmas and found.spread != "conservative":
        return _r_t_test(found, rcode.argument("mu", found.mu), r_sides.side_and_level(asked))
    centre = " - ".join(f"mean(s[[{place + 1}]])" for place in range(len(samples.tested)))
    variances = f"{rcode.numbers(found.sigmas)}^2" if found.sigmas else "sapply(s, var)"
    ratio = f"({centre} - {rcode.number(found.mu)}) / sqrt(sum({variances} / lengths(s)))"
    function = "pnorm" if found.sigmas else "pt"
    df = map(rcode.number, found.statistic.dfs.values())
    return f"s <- {samples.r_list}; {r_sides.tail_area(function, ratio, asked, *df)}"


def _r_t_test(found: MeanTest, *options: str) -> str:
    equal = "var.equal = TRUE" * (found.spread == "pooled")
    return rcode.call("t.test", found.design.r_arguments, equal, *options)


def equivalence(found: Equivalence) -> Writeup:
    t, subject = found.inner, phrases.measure(found.design, "mean")
    subject = subject if len(found.groups) == 1 else f"the difference in {subject}"
    bounds = "between {} and {}".format(*map(words.as_written, found.bounds))
    sides = list(zip(found.bounds, found.sides, strict=True))
    calls = [_r_t_test(t, f"mu = {rcode.number(b)}", f'alternative = "{s.tail}"') for b, s in sides]
    working = [
        *_standard_error(t),
        *(f"{_ratio(t, b, side)}, one-sided p = {term(side.p_value)}" for b, side in sides),
        "Both must reject, so the larger p-value decides.",
        _margin(t),
    ]
    inner = mean_test(t)
    null, claim = f"{subject} is not {bounds}", f"{subject} lies {bounds}"
    name = f"Two one-sided tests ({inner.name})"
    r_call = "max({}$p.value, {}$p.value)".format(*calls)
    stated = Statement(inner.statement.summary, null, claim)
    checks = [*inner.checks, Condition("The bounds were set before the data were seen.")]
    return Writeup(name, stated, r_call, working, inner.body, checks)


def mean_blocks(
    found: Inference[Samples[Moments]], gaps: Mapping[str, Bounded], null: float | None = None
) -> list[Block]:
    """The groups' table, and a chart of their means or else of the ``gaps`` within subjects."""
    samples, subject = found.design, phrases.measure(found.design, "mean")
    spreads = ((g.figures["std_error"], g.figures["sd"]) for g in found.groups)
    reach = min((min(2 * error, sd / 10) for error, sd in spreads if sd > 0), default=0.0)
    show = phrases.in_units(found, Bounded(0.0, -reach, reach))
    grid = display.group_grid(found, {"mean": "mean", "sd": "sd"}, mean=show, sd=show)
    if gaps:
        return [*grid, display.pair_chart(gaps, subject, found.asked)]
    title = words.capital(f"{subject} by {samples.by}" if samples.by else subject)
    return [*grid, display.group_chart(found, title, Axis(samples.outcome.heading), "mean", null)]


def _standard_error(found: MeanTest) -> list[str]:
    samples, error = found.design, term(found.tested.std_error)
    if found.sigmas:
        each = zip(found.sigmas, samples.tested, strict=True)
        parts = " + ".join(f"{term(sigma)}²/{part.n:,}" for sigma, part in each)
        formula = "√(σ²/n)" if len(samples.tested) == 1 else "√(σ₁²/n₁ + σ₂²/n₂)"
        return [f"SE = {formula} = √({parts}) = {error}"]
    df = term(found.statistic.dfs["df"])
    if len(samples.tested) == 1:
        n = samples.tested[0].n
        lines = [f"SE = s / √n = {term(found.sd)} / √{n:,} = {error}", f"df = n − 1 = {df}"]
        if samples.paired:
            first, second = map(phrases.label, samples.labels)
            lines.insert(0, f"x = {first} − {second}, for each subject")
        return lines
    a, b = samples.parts
    if found.spread == "pooled":
        squares = " + ".join(f"{p.n - 1:,} × {term(p.sd if p.n > 1 else 0)}²" for p in (a, b))
        return [
            f"df = n₁ + n₂ − 2 = {df}",
            f"s = √(((n₁ − 1)s₁² + (n₂ − 1)s₂²) / df) = √(({squares}) / {df}) = {term(found.sd)}",
            f"SE = s √(1/n₁ + 1/n₂) = {term(found.sd)} × √(1/{a.n:,} + 1/{b.n:,}) = {error}",
        ]
    rule = "SE⁴ / ((s₁²/n₁)²/(n₁ − 1) + (s₂²/n₂)²/(n₂ − 1))"
    return [
        f"SE = √(s₁²/n₁ + s₂²/n₂) = √({term(a.sd)}²/{a.n:,} + {term(b.sd)}²/{b.n:,}) = {error}",
        f"df = {'min(n₁, n₂) − 1' if found.spread == 'conservative' else rule} = {df}",
    ]


def _ratio(found: MeanTest, mu: float, statistic: Statistic) -> str:
    tested, error = found.design.tested, found.tested.std_error
    names = "x̄ − μ₀" if len(tested) == 1 else "x̄₁ − x̄₂ − μ₀"
    top = " − ".join(term(figure, error) for figure in [*(part.mean for part in tested), mu])
    ratio = f"({top}) / {term(error)}"
    return f"{statistic.symbol} = ({names}) / SE = {ratio} = {words.number(statistic.value)}"


def _margin(found: MeanTest) -> str:
    sign = {"two-sided": "±", "less": "+", "greater": "−"}[found.asked.alternative]
    error, critical = found.tested.std_error, found.statistic.critical(found.asked)
    ends = " to ".join(words.number(end, spread=error) for end in found.estimate.ends)
    reach = f"{term(found.tested.value, error)} {sign} {term(critical)} × {term(error)}"
    return f"{words.confidence(found.asked.level)}: {reach} = {ends}"


def conditions(samples: Samples[Moments], *, pooled: bool = False) -> Iterator[Check]:
    yield from (shape_of(samples), *phrases.scoring(samples))
    if pooled:
        yield _equal_spread(samples)
        return
    sizes = [part.n for part in samples.tested]
    if min(sizes) < 4 and max(sizes) > 2 * min(sizes):
        text = (
            f"One group has {min(sizes)} values, too few to show its spread, so the p-value tends "
            "to be too small. Gather more, or use a rank test."
        )
        yield Finding("small_sample", "caution", text, evidence=Measured(min(sizes), 4))
    for label, part in zip(samples.labels, samples.parts, strict=True):
        if part.n > 1 and means.is_constant(part) and len(samples.parts) > 1 and not samples.paired:
            text = (
                f"The group {words.quoted(label)} is constant, so its mean is taken as known "
                "exactly. Look for a floor, a ceiling or a filled-in value."
            )
            yield Finding("constant_group", "caution", text, evidence=Measured(part.mean))


def shape_of(samples: Samples[Moments]) -> Check:
    tested = samples.tested
    what = "the difference" if samples.paired else samples.outcome.name or "the outcome"
    what = what if what == samples.outcome.name else words.capital(what)
    fewest, one = min(part.n for part in tested), len(tested) == 1 or samples.paired
    size = f"n = {fewest:,}" if one else f"the smallest group has {fewest:,}"
    if any(isnan(part.m3) for part in tested):
        return Condition(f"The values are near normal, or many and not very skewed ({size}).")
    if worst := means.too_skewed(tested):
        where = "" if one else f" for {phrases.group(samples, tested.index(worst))}"
        if samples.paired and len(tested) > 1:
            pair = [*combinations(range(len(samples.labels)), 2)][tested.index(worst)]
            what += f" between {' and '.join(phrases.group(samples, at) for at in pair)}"
        instead = "a rank test or logarithms"
        if len(tested) == 1:
            instead = f"{other_verb('test bootstrap')}, {instead}"
        text = (
            f"{what} is skewed or has outliers{where} (skewness {words.fixed(worst.skewness, 1)} "
            f"in {worst.n:,} values), so the interval and p-value are rough. Look at the extreme "
            f"values, and consider {instead}."
        )
        return Finding("skewed", "caution", text, evidence=Measured(worst.skewness))
    if any(map(means.is_skewed, tested)):
        large = "the sample is large" if one else "the groups are large"
        what = "One of the differences" if samples.paired and len(tested) > 1 else what
        return Condition(f"{what} is skewed, but {large}.", "met")
    if fewest < _FEWEST_TO_JUDGE:
        text = "The test takes the values to be near normal, and they are too few to tell"
        return Condition(f"{text} ({size}).", "unchecked")
    return Condition(f"{what} shows no strong skew{f' ({size})' * (fewest < _LARGE)}.", "met")


def _equal_spread(samples: Samples[Moments]) -> Check:
    sds = [part.sd for part in samples.parts if part.n > 1]
    low, high = words.number(min(sds), 3), words.number(max(sds), 3)
    if len(sds) < 2:
        return Condition("The groups are taken to have the same SD.", "unchecked")
    if max(sds) <= 2 * min(sds):
        return Condition(f"The SDs are alike ({low} to {high}).", "met")
    text = (
        f"The SDs run from {low} to {high}, and this test takes them as equal. Leave out "
        f"{option('equal_var')} for Welch's version, which does not."
    )
    return Finding("unequal_variances", "caution", text, evidence=Measured(max(sds), 2 * min(sds)))
