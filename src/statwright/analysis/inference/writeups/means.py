"""How z-tests, t-tests and equivalence read."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from statwright.analysis.inference import rcode
from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.facts.means import Equivalence, MeanTest, TTest, ZTest
from statwright.analysis.inference.figures import Bounded, Statistic
from statwright.analysis.inference.records import Inference
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.mean_conditions import conditions, shape
from statwright.analysis.inference.writeups.phrases import term
from statwright.analysis.inference.writeups.writeup import Check, Condition, Hypotheses, Writeup
from statwright.core import words
from statwright.core.blocks import Block
from statwright.core.charts import Axis
from statwright.numerics.moments import Moments

_NAMES = {
    "one_sample_t": "One-sample t-test",
    "paired_t": "Paired t-test",
    "welch_t": "Welch's t-test",
    "conservative_t": "Two-sample t-test with min(n) − 1 degrees of freedom",
    "pooled_t": "Pooled t-test",
}


def t_test(found: TTest) -> Writeup:
    samples, asked = found.design, found.asked
    r_call = _r_t_test(found, rcode.option("mu", found.mu), rcode.side_and_level(asked))
    if found.spread == "conservative":
        error, df = "sqrt(sum(sapply(s, var) / lengths(s)))", f"{found.statistic.dfs['df']:.0f}"
        t = f"(mean(s[[1]]) - mean(s[[2]]) - {rcode.number(found.mu)}) / {error}"
        r_call = f"s <- {samples.r_list}; {rcode.tail_area('pt', t, asked, df)}"
    checks = conditions(samples, pooled=found.spread == "pooled")
    return _about_means(found, _NAMES[found.method], r_call, _standard_error(found), checks)


def _r_t_test(found: TTest, *options: str) -> str:
    equal = "var.equal = TRUE" * (found.spread == "pooled")
    return rcode.call("t.test", found.design.r_arguments, equal, *options)


def z_test(found: ZTest) -> Writeup:
    samples, tested, sigmas = found.design, found.design.tested, found.sigmas
    centre = " - ".join(f"mean(s[[{place + 1}]])" for place in range(len(tested)))
    z = f"({centre} - {rcode.number(found.mu)}) / sqrt(sum({rcode.numbers(sigmas)}^2 / lengths(s)))"
    r_call = f"s <- {samples.r_list}; {rcode.tail_area('pnorm', z, found.asked)}"
    parts = " + ".join(f"{term(s)}²/{part.n:,}" for s, part in zip(sigmas, tested, strict=True))
    formula = "√(σ²/n)" if len(tested) == 1 else "√(σ₁²/n₁ + σ₂²/n₂)"
    error = f"SE = {formula} = √({parts}) = {term(found.tested.std_error)}"
    checks = [shape(samples), Condition("σ is known, not taken from the sample.")]
    return _about_means(found, "z-test with known σ", r_call, [error], checks)


def equivalence(found: Equivalence) -> Writeup:
    t, inner, subject = found.inner, t_test(found.inner), phrases.measure(found.design, "mean")
    subject = subject if len(found.groups) == 1 else f"the difference in {subject}"
    bounds = "between {} and {}".format(*map(words.as_written, found.bounds))
    sides = list(zip(found.bounds, found.sides, strict=True))
    calls = [_r_t_test(t, f"mu = {rcode.number(b)}", f'alternative = "{s.tail}"') for b, s in sides]
    return replace(
        inner,
        name=f"Two one-sided tests ({inner.name})",
        r_call=f"max({calls[0]}$p.value, {calls[1]}$p.value)",
        hypotheses=Hypotheses(f"{subject} is not {bounds}", f"{subject} lies {bounds}"),
        speaks_for_itself=False,
        checks=[*inner.checks, Condition("The bounds were set before the data were seen.")],
        working=[
            *_standard_error(t),
            *(f"{_ratio(t, b, side)}, one-sided p = {term(side.p_value)}" for b, side in sides),
            "Both must reject, so the larger p-value decides.",
            _margin(t),
        ],
    )


def _about_means(
    found: MeanTest, name: str, r_call: str, error: list[str], checks: Iterable[Check]
) -> Writeup:
    """The part that does not depend on where the standard ``error`` came from."""
    samples, asked, mu, figure = found.design, found.asked, found.mu, found.estimate
    subject, alone = phrases.measure(samples, "mean"), len(samples.labels) == 1
    if alone:
        summary = f"{subject} is {phrases.with_interval(figure, asked)}"
    else:
        summary = phrases.gap(subject, figure, samples, asked)
    gaps = {" − ".join(samples.labels): found.two_sided} if samples.paired else {}
    return Writeup(
        name=name,
        summary=f"{phrases.capital(summary)}.",
        r_call=r_call,
        hypotheses=phrases.hypotheses(subject, samples, mu, asked),
        working=[*error, _ratio(found, mu, found.statistic), _margin(found)],
        body=mean_blocks(found, gaps, mu if alone and mu else None),
        checks=list(checks),
        speaks_for_itself=not (alone or mu),
    )


def mean_blocks(
    found: Inference[Samples[Moments]], gaps: Mapping[str, Bounded], null: float | None = None
) -> list[Block]:
    """The groups' table, and a chart of their means or else of the ``gaps`` within subjects."""
    samples, subject = found.design, phrases.measure(found.design, "mean")
    spreads = ((g.figures["std_error"], g.figures["sd"]) for g in found.groups)
    reach = min((min(2 * error, sd / 10) for error, sd in spreads if sd > 0), default=0.0)
    show = phrases.to_precision(Bounded(0.0, -reach, reach))
    grid = display.group_grid(found, {"mean": "mean", "sd": "sd"}, {"mean": show, "sd": show})
    if gaps:
        return [*grid, display.pair_chart(gaps, subject, found.asked)]
    title = phrases.capital(f"{subject} by {samples.by}" if samples.by else subject)
    return [*grid, display.group_chart(found, title, Axis(samples.outcome.heading), "mean", null)]


def _standard_error(found: TTest) -> list[str]:
    samples, error, df = found.design, term(found.tested.std_error), term(found.statistic.dfs["df"])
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
    error = found.tested.std_error
    ends = " to ".join(words.number(end, spread=error) for end in found.estimate.ends)
    reach = f"{term(found.tested.value, error)} {sign} {term(found.critical)} × {term(error)}"
    return f"{words.confidence(found.asked.level)}: {reach} = {ends}"
