"""Reports of one-way and repeated-measures ANOVA."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from statwright.analysis.inference import rcode
from statwright.analysis.inference.designs.layout import refusal, require_groups
from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.facts.anova import (
    Noise,
    OneWay,
    Posthoc,
    Squares,
    compare_pairs,
    paired_pairs,
    pooled_pairs,
    repeated,
)
from statwright.analysis.inference.facts.means import welch
from statwright.analysis.inference.records import Asked, Condition, Effect, Report, Row
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.mean_conditions import conditions, require_spread
from statwright.analysis.inference.writeups.means_text import mean_chart, mean_grid, mean_rows
from statwright.analysis.inference.writeups.phrases import term
from statwright.analysis.inference.writeups.second_opinion import second_opinion
from statwright.core import words
from statwright.core.blocks import Grid
from statwright.core.charts import Axis
from statwright.core.errors import StatwrightError
from statwright.numerics.moments import Moments

_FEWEST_FOR_PAIRS = 6
_POSTHOC_NAMES = {
    "games-howell": "Games–Howell",
    "tukey": "Tukey",
    "holm": display.HOLM,
    "bonferroni": "Bonferroni",
}


def anova(
    samples: Samples[Moments],
    asked: Asked,
    seed: int,
    equal_var: bool = False,
    posthoc: Posthoc | None = None,
) -> Report:
    require_groups(samples, "ANOVA")
    if samples.paired:
        return _repeated(samples, asked, equal_var, posthoc or "holm")
    posthoc = posthoc or ("tukey" if equal_var else "games-howell")
    if equal_var and posthoc != "games-howell":
        require_spread(samples, "ANOVA", pooled=True)
    else:
        _require_each_spread(samples, "Games–Howell" if equal_var else "Welch's ANOVA")
    common, groups = _common(samples, asked, equal_var, posthoc), OneWay.of(samples.parts)
    if equal_var:
        return _classic(samples, groups, common, asked)
    report = _welch(samples, groups, common, asked)
    if not groups.welch_is_liberal:
        return report
    if report.tables["pairs"] and posthoc == "games-howell" and min(groups.n) < _FEWEST_FOR_PAIRS:
        text = (
            f"With groups of under {_FEWEST_FOR_PAIRS}, Games–Howell finds too many gaps. "
            "If the spreads are alike, test anova --equal-var is sounder."
        )
        report = replace(
            report, conditions=[*report.conditions, Condition(text, "unmet", "small_sample")]
        )
    return second_opinion(
        report, groups.simulated_welch(seed), "p_simulated", "simulating F", asked
    )


def _require_each_spread(samples: Samples[Moments], test: str) -> None:
    require_spread(samples, test)
    for label, variance in zip(samples.labels, OneWay.of(samples.parts).variances, strict=True):
        if variance < 1e-100:
            raise refusal(
                samples,
                f"the group {words.quoted(label)} is constant, and {test} needs some spread in "
                "each. Use test kruskal, or test anova --equal-var.",
            )


def _welch(samples: Samples[Moments], groups: OneWay, common: Report, asked: Asked) -> Report:
    statistic, (between, lam), k = groups.welch(), groups.welch_terms(), len(samples.parts)
    squares, correction = groups.squares, f"(1 + 2 × {k - 2} × {term(lam)} / {k * k - 1:,})"
    return replace(
        common,
        method="welch_anova",
        name="Welch's ANOVA",
        r_call=rcode.call("oneway.test", samples.r_arguments),
        statistic=statistic,
        effects=[Effect("eta_squared", "η²", squares.eta_squared(asked, groups.unequal_noise))],
        values={"omega_squared": squares.omega_squared},
        working=[
            "wᵢ = nᵢ / sᵢ², and x̄ is the mean of the means weighted by them",
            f"A = Σ wᵢ(x̄ᵢ − x̄)² / (k − 1) = {term(between)}",
            f"Λ = Σ (1 − wᵢ/Σw)² / (nᵢ − 1) = {term(lam)}",
            f"F = A / (1 + 2(k − 2)Λ / (k² − 1)) = {term(between)} / {correction}"
            f" = {term(statistic.value)}",
            f"df = k − 1 = {k - 1:,} and (k² − 1) / 3Λ = {term(statistic.dfs['df2'])}",
        ],
    )


def _classic(samples: Samples[Moments], groups: OneWay, common: Report, asked: Asked) -> Report:
    squares = groups.squares
    rows, grid = _partition(squares, samples.by or "groups")
    return replace(
        common,
        method="anova",
        name="One-way ANOVA",
        r_call=rcode.call("oneway.test", samples.r_arguments, "var.equal = TRUE"),
        statistic=squares.test(),
        effects=[Effect("eta_squared", "η²", squares.eta_squared(asked))],
        values={"omega_squared": squares.omega_squared},
        tables={**common.tables, "anova": rows},
        body=[*common.body, grid],
        working=ratio_of_squares(squares, "Σ nᵢ(x̄ᵢ − x̄)²", "Σ (nᵢ − 1)sᵢ²"),
    )


def _repeated(samples: Samples[Moments], asked: Asked, spherical: bool, posthoc: Posthoc) -> Report:
    if posthoc in ("games-howell", "tukey"):
        raise StatwrightError("For repeated measures, --posthoc takes holm, bonferroni or none.")
    require_spread(samples, "ANOVA")
    squares, epsilon = repeated(samples.gaps, len(samples.parts))
    used = 1.0 if spherical else epsilon
    noise = Noise(
        squares.within / squares.df2 * squares.df1, squares.df1 * used, squares.df2 * used
    )
    rows, grid = _partition(squares, samples.by or "conditions")
    common, shown = _common(samples, asked, False, posthoc), words.fixed(epsilon)
    if not spherical:
        text = (
            f"The degrees of freedom are corrected for sphericity (Greenhouse–Geisser ε = {shown})."
        )
        sphericity = Condition(text, "met")
    elif epsilon < 0.75:
        text = (
            f"The differences between conditions vary unequally (ε = {shown}), which makes this "
            "p-value too small. Leave out --equal-var to correct for it."
        )
        sphericity = Condition(text, "unmet", "sphericity")
    else:
        sphericity = Condition(f"The data are near to sphericity (ε = {shown}).", "met")
    working = ratio_of_squares(squares, "n Σ (x̄ⱼ − x̄)²", "Σ (xᵢⱼ − x̄ᵢ − x̄ⱼ + x̄)²")
    return replace(
        common,
        method="repeated_anova",
        name="Repeated-measures ANOVA",
        r_call='anova(lm(m ~ 1), X = ~1, test = "Spherical")',
        statistic=squares.test(used),
        effects=[Effect("partial_eta_squared", "partial η²", squares.eta_squared(asked, noise))],
        values={
            "epsilon": epsilon,
            "p_uncorrected": squares.test().p_value,
            "p_corrected": squares.test(epsilon).p_value,
        },
        tables={**common.tables, "anova": rows},
        body=[*common.body, *[grid] * spherical],
        conditions=[*common.conditions, sphericity],
        working=working + [f"Both df are multiplied by ε = {term(epsilon)}"] * (not spherical),
    )


def _common(samples: Samples[Moments], asked: Asked, equal_var: bool, posthoc: Posthoc) -> Report:
    """The groups, the pairs and the sentence about them."""
    rows, subject = mean_rows(samples, asked), phrases.measure(samples, "mean")
    pairs = _pairs(samples, asked, equal_var, posthoc)
    title = f"Pairs ({_POSTHOC_NAMES.get(posthoc)})"
    chart = mean_chart(samples, rows, asked)
    if samples.paired and pairs:
        chart = display.pair_intervals(pairs, Axis(f"Difference in {subject}"), asked)
    if pairs:
        summary = display.widest_gap(subject, pairs, samples, asked)
    else:
        summary = display.extent(subject, [row["mean"] for row in rows], samples)
    return Report(
        design=samples,
        summary=summary,
        hypotheses=phrases.all_alike(subject, samples),
        conditions=conditions(samples, pooled=equal_var),
        tables={"groups": rows, "pairs": pairs},
        body=[*mean_grid(samples, rows), *display.pair_grid(pairs, title, asked), chart],
        notes=[] if posthoc == "none" else display.pairs_left_out(samples),
    )


def _pairs(samples: Samples[Moments], asked: Asked, equal_var: bool, posthoc: Posthoc) -> list[Row]:
    if posthoc == "none" or display.pairs_left_out(samples):
        return []
    if samples.paired:
        pairs = paired_pairs(samples.gaps)
    elif posthoc == "tukey" or (equal_var and posthoc != "games-howell"):
        pairs = pooled_pairs(samples.parts)
    else:
        pairs = [welch(first, second) for first, second in combinations(samples.parts, 2)]
    return compare_pairs(pairs, samples.labels, posthoc, asked)


def _sums(squares: Squares) -> Sequence[tuple[float, int]]:
    unit = squares.unit
    return (squares.between * unit * unit, squares.df1), (squares.within * unit * unit, squares.df2)


def _partition(squares: Squares, source: str) -> tuple[list[Row], Grid]:
    rows = [
        {"source": name, "df": df, "sum_of_squares": total, "mean_square": total / df}
        for name, (total, df) in zip((source, "residual"), _sums(squares), strict=True)
    ]
    return rows, Grid.of(rows, {name: name.replace("_", " ") for name in rows[0]})


def ratio_of_squares(squares: Squares, between: str, within: str) -> list[str]:
    (top, df1), (bottom, df2) = _sums(squares)
    return [
        f"SS between = {between} = {term(top)}, with {df1:,} df",
        f"SS residual = {within} = {term(bottom)}, with {df2:,} df",
        f"F = ({term(top)} / {df1:,}) / ({term(bottom)} / {df2:,}) = {term(squares.f)}",
    ]
