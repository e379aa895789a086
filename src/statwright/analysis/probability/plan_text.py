"""How a planned study reads, and its charts."""

from collections.abc import Iterator
from math import inf

import numpy as np

from statwright.analysis.probability import wording
from statwright.analysis.probability.planning import Study, StudyPlan
from statwright.analysis.probability.results import PowerResult
from statwright.analysis.probability.wording import chance, typed, uncertain
from statwright.core import cells, words
from statwright.core.blocks import Facts, Grid
from statwright.core.cells import Cell
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.findings import Finding, Measured
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.numerics.bisection import first_where
from statwright.numerics.power import Rejection


def result_of(plan: StudyPlan) -> PowerResult:
    design, values, curve = plan.design, plan.values(), plan.curve()
    basis = (
        f"Computed from {design.basis}. Plan with the smallest effect that would matter: power at "
        "an effect estimated from the same study says nothing beyond its p-value."
    )
    effect = None if plan.unknown == "effect" else plan.effect
    n = None if plan.unknown == "n" else plan.n
    call = design.r_call(effect, n, power=plan.target, sig_level=plan.alpha)
    charts = _curve_chart(plan, curve), *_errors_chart(plan.at(plan.n), design.statistic)
    return PowerResult(
        design.method,
        _conclusion(plan, values),
        values,
        {"curve": curve},
        list(_doubts(plan)),
        [*design.notes, basis],
        f"Power of a {design.test}",
        r_call=call if design.is_balanced else "",
        body=[_error_rates(values), _nearby(plan), *charts],
    )


def _error_rates(values: Row) -> Facts:
    missed = chance(values["beta"]) if values["beta"] > 1e-9 else "below 1e-9"
    alpha = wording.typed_cell(values["alpha"])
    shown = {
        "type I error rate (α)": cells.joined("{}, of rejecting with no effect", alpha),
        "type II error rate (β)": cells.joined("{}, of missing this effect", missed),
        "power (1 − β)": _power(values["power"]),
    }
    if values["exact_power"] is not None:
        shown["exact binomial power"] = _power(values["exact_power"])
        shown["exact type I error rate"] = chance(values["exact_alpha"])
    if values["n_unrounded"] is not None:
        shown["n before rounding up"] = cells.fixed(values["n_unrounded"])
    return Facts.of(shown)


def _power(power: float) -> Cell:
    return "above 0.9999" if power > 0.9999 else wording.possible(power)


def _sample(design: Study, n: int) -> str:
    sizes = design.sizes(n)
    if len(sizes) == 1:
        return words.counted(n, design.unit)
    groups = f"{n:,} per group" if design.is_balanced else f"groups of {n:,} and {sizes[1]:,}"
    return f"{groups} ({sum(sizes):,} in all)"


def _conclusion(plan: StudyPlan, values: Row) -> str:
    design, side = plan.design, plan.design.alternative
    sides = {None: "", "two-sided": "two-sided "}.get(side, f"one-sided ({side}) ")
    test = f"a {sides}{design.test} at α = {typed(plan.alpha)}"
    sample, effect = _sample(design, plan.n), design.phrase(plan.effect)
    target = f"{100 * (plan.target or 0):.6g}%"
    if plan.unknown == "n":
        sentence = f"It takes {sample} to have {target} power to detect {effect}, using {test}."
    else:
        effect += ", or one further out" * (plan.unknown == "effect")
        sentence = (
            f"With {sample}, {test} has {uncertain(values['power'])} power to detect {effect}."
        )
    if not plan.is_rough:
        return sentence
    enough = values["exact_n"]
    return (
        f"By the normal approximation: {sentence[0].lower()}{sentence[1:]} But the exact power "
        f"there is {uncertain(values['exact_power'])}"
        + (f", and it reaches {target} with {_sample(design, enough)}." if enough else ".")
    )


def _doubts(plan: StudyPlan) -> Iterator[Finding]:
    if (design := plan.design).faces_away(plan.effect):
        message = (
            f"{option('alternative', design.alternative)} looks the other way from this effect, so "
            "a larger sample only lowers the power. Check the direction of each."
        )
        yield Finding("wrong_direction", "caution", message)
    if plan.is_rough:
        message = (
            "The normal approximation is rough at these counts, so trust the exact power. That "
            f"rises unevenly with n: check the size that you settle on with {option('n')}."
        )
        evidence = Measured(plan.exact_power)
        yield Finding("rough_approximation", "caution", message, evidence=evidence)
    if design.cells and (expected := plan.n / design.cells) < 5:
        message = (
            f"With {plan.n:,} observations in at least {design.cells:,} cells, some expected "
            "counts are under 5, so neither the test nor this power is reliable. Plan for more."
        )
        yield Finding("small_expected", "caution", message, evidence=Measured(expected, 5))


def _nearby(plan: StudyPlan) -> Grid:
    design = plan.design
    counts = sorted({max(round(plan.n * x), design.least_n) for x in (0.25, 0.5, 1, 1.5, 2)})
    rows = tuple(
        (cells.count(n), cells.count(sum(design.sizes(n))), uncertain(plan.at(n).power))
        for n in counts
    )
    if len(design.ratios) == 1:
        return Grid((design.size_name, "power"), tuple(row[::2] for row in rows))
    return Grid((design.size_name, "in all", "power"), rows)


def _curve_chart(plan: StudyPlan, curve: list[Row]) -> Chart:
    power = plan.at(plan.n).power
    layers = (
        Layer("rule", y=[plan.target or power], tone="muted", dashed=True),
        Layer("line", [row["n"] for row in curve], [row["power"] for row in curve]),
        Layer("point", [plan.n], [power], tone="accent", opacity=1),
    )
    across = Axis(plan.design.size_name, "whole", zero=True)
    up = Axis("power", "percent", limits=(0, 1))
    title = f"Power to detect {plan.design.phrase(plan.effect)}"
    return Chart(title, across, up, layers, caption="The orange point is this plan.")


def _errors_chart(rejection: Rejection, statistic: str) -> list[Chart]:
    """The statistic's distribution with and without the effect, unless they are too far apart."""
    null, low, high = rejection.null, rejection.low, rejection.high
    start, stop = null.quantile(0.002), null.upper_quantile(0.002)
    critical = [x for x in (low, high) if abs(x) < inf]
    start, stop = min(start, *critical), max(stop, *critical)
    furthest = (start - 5 * (stop - start) if start < 0 else 0.0), stop + 5 * (stop - start)
    shares = np.array([0.002, 0.99])
    first, last = first_where(lambda x: rejection.below(x) >= shares, *furthest)
    if first == last:
        return []
    edges = np.linspace(min(start, first), max(stop, last), 241)
    labels = ("no effect (shaded: α)", "this effect (shaded: β)")
    layers = []
    regions = ([(-inf, low), (high, inf)], [(low, high)])
    for label, cdf, parts in zip(labels, (null.cdf, rejection.below), regions, strict=True):
        x, heights = (edges[1:] + edges[:-1]) / 2, np.diff(cdf(edges)) / np.diff(edges)
        heights = heights.clip(0, 1.5 * heights[6:].max() or None)
        layers.append(Layer("line", x, heights, group=[label] * len(x)))
        for a, b in parts:
            if (a := max(a, x[0])) < (b := min(b, x[-1])):
                part = np.linspace(a, b, 100)
                tops = np.interp(part, x, heights)
                layers.append(Layer("area", part, tops, group=[label] * 100, opacity=0.4))
    layers.append(Layer("rule", critical, tone="ink", dashed=True))
    caption = "The test rejects when its statistic falls beyond a dashed line."
    across, up = Axis(statistic, limits=(edges[0], edges[-1])), Axis("density", zero=True)
    title = "The two kinds of error"
    return [Chart(title, across, up, tuple(layers), Axis(labels=labels), caption)]
