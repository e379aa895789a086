"""Reports of z-tests, t-tests and equivalence."""

from collections.abc import Sequence
from dataclasses import replace
from math import hypot, sqrt
from typing import Literal

from statwright.analysis.inference import rcode
from statwright.analysis.inference.designs.layout import require_groups
from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.facts import means
from statwright.analysis.inference.records import (
    Asked,
    Bounded,
    Condition,
    Effect,
    Hypotheses,
    Report,
    Row,
    Statistic,
)
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.mean_conditions import conditions, require_spread
from statwright.analysis.inference.writeups.phrases import term
from statwright.core import words
from statwright.core.blocks import Block
from statwright.core.charts import Axis, Chart
from statwright.core.errors import StatwrightError
from statwright.numerics.distributions import Estimate, StudentT
from statwright.numerics.moments import Moments

Spread = Literal["welch", "conservative", "pooled"]
_NAMES = {
    "one_sample_t": "One-sample t-test",
    "paired_t": "Paired t-test",
    "welch_t": "Welch's t-test",
    "conservative_t": "Two-sample t-test with min(n) − 1 degrees of freedom",
    "pooled_t": "Pooled t-test",
}


def t_test(samples: Samples[Moments], asked: Asked, mu: float, spread: Spread = "welch") -> Report:
    method, found = _estimated(samples, spread)
    estimate, statistic = found.estimate, Statistic.of(found.estimate, mu, asked.alternative)
    d = found.cohens_d(mu, asked)
    if method == "conservative_t":
        error = "sqrt(sum(sapply(s, var) / lengths(s)))"
        t = f"(mean(s[[1]]) - mean(s[[2]]) - {rcode.number(mu)}) / {error}"
        r_call = f"s <- {samples.r_list}; {rcode.tail_area('pt', t, asked, f'{found.df:.0f}')}"
    else:
        r_call = _r_t_test(samples, spread, rcode.option("mu", mu), rcode.side_and_level(asked))
    return replace(
        _about_means(samples, estimate, mu, asked),
        method=method,
        name=_NAMES[method],
        r_call=r_call,
        effects=[Effect("cohens_d", "d", d)],
        values={"hedges_g": means.hedges_g(d.value, sum(p.n - 1 for p in samples.tested))},
        conditions=conditions(samples, pooled=method == "pooled_t"),
        working=[
            *_standard_error(samples, method, found),
            _ratio(samples, estimate, mu, statistic),
            _margin(estimate, asked),
        ],
    )


def _estimated(samples: Samples[Moments], spread: Spread) -> tuple[str, means.TEstimate]:
    fewest = 2 if samples.by else 1
    require_groups(samples, "a t-test", fewest, instead="test anova")
    require_spread(samples, "a t-test", pooled=spread == "pooled")
    if len(samples.tested) == 1:
        if spread != "welch":
            raise StatwrightError("--equal-var and --df are for two independent groups.")
        return "paired_t" if samples.paired else "one_sample_t", means.one_sample(*samples.tested)
    if spread == "pooled":
        return "pooled_t", means.pooled(*samples.parts)
    found = means.welch(*samples.parts)
    if spread == "conservative":
        found = replace(found, df=min(part.n for part in samples.parts) - 1)
    return f"{spread}_t", found


def _r_t_test(samples: Samples[Moments], spread: Spread, *options: str) -> str:
    equal = "var.equal = TRUE" * (spread == "pooled")
    return rcode.call("t.test", samples.r_arguments, equal, *options)


def sigma_for_each(sigmas: Sequence[float], count: int) -> Sequence[float]:
    if len(sigmas) not in (1, count) or min(sigmas) <= 0:
        raise StatwrightError("--sigma takes one SD above 0, or one for each independent group.")
    return sigmas if len(sigmas) == count else [*sigmas] * count


def z_test(samples: Samples[Moments], asked: Asked, mu: float, sigmas: Sequence[float]) -> Report:
    require_groups(samples, "a z-test", 2 if samples.by else 1, instead="test anova")
    tested = samples.tested
    sigmas = sigma_for_each(sigmas, len(tested))
    estimate = means.known_sigma(tested, sigmas)
    sd = hypot(*sigmas) / sqrt(len(sigmas))
    d = Bounded.of(estimate, asked).through(lambda value: (value - mu) / sd)
    centre = " - ".join(f"mean(s[[{place + 1}]])" for place in range(len(tested)))
    z = f"({centre} - {rcode.number(mu)}) / sqrt(sum({rcode.numbers(sigmas)}^2 / lengths(s)))"
    parts = " + ".join(f"{term(s)}²/{part.n:,}" for s, part in zip(sigmas, tested, strict=True))
    formula = "√(σ²/n)" if len(tested) == 1 else "√(σ₁²/n₁ + σ₂²/n₂)"
    return replace(
        _about_means(samples, estimate, mu, asked, sigmas),
        method="z",
        name="z-test with known σ",
        r_call=f"s <- {samples.r_list}; {rcode.tail_area('pnorm', z, asked)}",
        effects=[Effect("cohens_d", "d", d)],
        conditions=[*conditions(samples)[:2], Condition("σ is known, not taken from the sample.")],
        working=[
            f"SE = {formula} = √({parts}) = {term(estimate.std_error)}",
            _ratio(samples, estimate, mu, Statistic.of(estimate, mu, asked.alternative)),
            _margin(estimate, asked),
        ],
    )


def equivalence(
    samples: Samples[Moments], asked: Asked, low: float, high: float, spread: Spread
) -> Report:
    """Two one-sided tests. Both reject just when the interval at 1 − 2α lies within the bounds."""
    method, found = _estimated(samples, spread)
    estimate = found.estimate
    if asked.level < 0.75:
        raise StatwrightError("--level must be at least 0.75 for a test of equivalence.")
    inner = replace(asked, level=round(1 - 2 * asked.alpha, 15))
    above, below = Statistic.of(estimate, low, "greater"), Statistic.of(estimate, high, "less")
    subject = phrases.measure(samples, "mean")
    subject = subject if len(samples.labels) == 1 else f"the difference in {subject}"
    bounds = f"between {words.as_written(low)} and {words.as_written(high)}"
    sides = [
        _r_t_test(samples, spread, f"mu = {rcode.number(bound)}", f'alternative = "{side}"')
        for bound, side in ((low, "greater"), (high, "less"))
    ]
    return replace(
        _about_means(samples, estimate, 0.0, inner),
        method="equivalence",
        name=f"Two one-sided tests ({_NAMES[method]})",
        r_call=f"max({sides[0]}$p.value, {sides[1]}$p.value)",
        hypotheses=Hypotheses(f"{subject} is not {bounds}", f"{subject} lies {bounds}"),
        speaks_for_itself=False,
        statistic=max(above, below, key=lambda side: side.p_value),
        effects=[Effect("cohens_d", "d", found.cohens_d(0.0, inner))] * (len(samples.labels) > 1),
        interval_level=inner.level,
        values={
            "bound_low": low,
            "bound_high": high,
            "p_above_low": above.p_value,
            "p_below_high": below.p_value,
        },
        conditions=[
            *conditions(samples, pooled=spread == "pooled"),
            Condition("The bounds were set before the data were seen."),
        ],
        working=[
            *_standard_error(samples, method, found),
            *(
                f"{_ratio(samples, estimate, bound, side)}, one-sided p = {term(side.p_value)}"
                for bound, side in ((low, above), (high, below))
            ),
            "Both must reject, so the larger p-value decides.",
            _margin(estimate, inner),
        ],
    )


def _about_means(
    samples: Samples[Moments],
    estimate: Estimate,
    mu: float,
    asked: Asked,
    sigmas: Sequence[float] = (),
) -> Report:
    """The part of a report that does not depend on where the standard error came from."""
    figure, subject = Bounded.of(estimate, asked), phrases.measure(samples, "mean")
    both_ends = Asked(level=asked.level)
    rows = mean_rows(samples, both_ends, () if samples.paired else sigmas)
    if len(samples.labels) == 1:
        summary = f"{subject} is {phrases.with_interval(figure, asked)}"
    else:
        summary = phrases.gap(subject, figure, samples, asked)
    if samples.paired:
        pair = dict(zip(("first", "second"), samples.labels, strict=True))
        row = pair | Bounded.of(estimate, both_ends).fields
        chart = display.pair_intervals([row], Axis(f"Difference in {subject}"), asked)
    else:
        chart = mean_chart(samples, rows, asked, mu if len(rows) == 1 and mu else None)
    return Report(
        design=samples,
        summary=f"{phrases.capital(summary)}.",
        hypotheses=phrases.hypotheses(subject, samples, mu, asked),
        speaks_for_itself=len(samples.labels) == 2 and not mu,
        statistic=Statistic.of(estimate, mu, asked.alternative),
        estimate=figure,
        tables={"groups": rows},
        body=[*mean_grid(samples, rows), chart],
    )


def mean_rows(samples: Samples[Moments], asked: Asked, sigmas: Sequence[float] = ()) -> list[Row]:
    rows = []
    for place, (label, part) in enumerate(zip(samples.labels, samples.parts, strict=True)):
        alone = Estimate(part.mean, part.std_error, StudentT(part.n - 1))
        alone = means.known_sigma([part], [sigmas[place]]) if sigmas else alone
        low, high = alone.interval(asked.level)
        figures = {"n": part.n, "mean": part.mean, "sd": part.sd, "std_error": alone.std_error}
        rows.append({"group": label, **figures, "conf_low": low, "conf_high": high})
    return rows


def mean_grid(samples: Samples[Moments], rows: Sequence[Row]) -> list[Block]:
    reaches = (min(2 * row["std_error"], row["sd"] / 10) for row in rows if row["sd"] > 0)
    reach = min(reaches, default=0.0)
    show = phrases.to_precision(Bounded(0.0, -reach, reach))
    return display.group_grid(
        samples, rows, {"mean": "mean", "sd": "sd"}, {"mean": show, "sd": show}
    )


def mean_chart(
    samples: Samples[Moments], rows: Sequence[Row], asked: Asked, null: float | None = None
) -> Chart:
    shown = (rows[place] for place in display.largest([row["n"] for row in rows]))
    figures = {r["group"]: Bounded(r["mean"], r["conf_low"], r["conf_high"]) for r in shown}
    subject = phrases.capital(phrases.measure(samples, "mean"))
    caption = f"Each line is the {words.confidence(asked.level)} of one mean."
    title = f"{subject} by {samples.by}" if samples.by else subject
    chart = display.intervals(title, Axis(samples.outcome.heading), figures, caption, null)
    return display.noting_largest(chart, len(rows))


def _standard_error(samples: Samples[Moments], method: str, found: means.TEstimate) -> list[str]:
    error, df = term(found.std_error), term(found.df)
    if len(samples.tested) == 1:
        n = samples.tested[0].n
        lines = [f"SE = s / √n = {term(found.sd)} / √{n:,} = {error}", f"df = n − 1 = {df}"]
        if samples.paired:
            first, second = map(phrases.label, samples.labels)
            lines.insert(0, f"x = {first} − {second}, for each subject")
        return lines
    a, b = samples.parts
    if method == "pooled_t":
        squares = " + ".join(f"{p.n - 1:,} × {term(p.sd if p.n > 1 else 0)}²" for p in (a, b))
        return [
            f"df = n₁ + n₂ − 2 = {df}",
            f"s = √(((n₁ − 1)s₁² + (n₂ − 1)s₂²) / df) = √(({squares}) / {df}) = {term(found.sd)}",
            f"SE = s √(1/n₁ + 1/n₂) = {term(found.sd)} × √(1/{a.n:,} + 1/{b.n:,}) = {error}",
        ]
    rule = "SE⁴ / ((s₁²/n₁)²/(n₁ − 1) + (s₂²/n₂)²/(n₂ − 1))"
    return [
        f"SE = √(s₁²/n₁ + s₂²/n₂) = √({term(a.sd)}²/{a.n:,} + {term(b.sd)}²/{b.n:,}) = {error}",
        f"df = {'min(n₁, n₂) − 1' if method == 'conservative_t' else rule} = {df}",
    ]


def _ratio(samples: Samples[Moments], estimate: Estimate, mu: float, found: Statistic) -> str:
    names = "x̄ − μ₀" if len(samples.tested) == 1 else "x̄₁ − x̄₂ − μ₀"
    figures = [*(part.mean for part in samples.tested), mu]
    top = " − ".join(term(figure, estimate.std_error) for figure in figures)
    ratio = f"({top}) / {term(estimate.std_error)}"
    return f"{found.symbol} = ({names}) / SE = {ratio} = {words.number(found.value)}"


def _margin(estimate: Estimate, asked: Asked) -> str:
    critical = estimate.reference.upper_quantile(max(asked.tails))
    sign = {"two-sided": "±", "less": "+", "greater": "−"}[asked.alternative]
    centre, error = term(estimate.value, estimate.std_error), estimate.std_error
    ends = " to ".join(
        words.number(end, spread=error) for end in estimate.interval(asked.level, asked.alternative)
    )
    reach = f"{term(critical)} × {term(error)}"
    return f"{words.confidence(asked.level)}: {centre} {sign} {reach} = {ends}"
