"""How a planned study reads, and its charts."""

from math import inf
from typing import Any

import numpy as np

from statwright.analysis.probability.planning import Plan, faces_away, whole_sizes
from statwright.analysis.probability.wording import SMALLEST, chance, facts, typed, uncertain
from statwright.core import words
from statwright.core.blocks import Grid
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.findings import Finding
from statwright.core.result import Result, Row
from statwright.numerics.bisection import first_where
from statwright.numerics.power import Rejection

_NOTABLE_GAP = 0.03


def result_of(plan: Plan, notes: list[str]) -> Result:
    design, sizes, power = plan.design, plan.sizes, plan.rejection.power
    exact = design.exact_power(plan.effect, sizes)
    equal = len(set(design.ratios)) == 1
    given = (
        None if plan.unknown == "effect" else plan.effect,
        None if plan.unknown == "n" else plan.n,
    )
    call = design.r_call(*given, plan.target) if equal else ""
    values: dict[str, Any] = {
        "power": power,
        "alpha": design.alpha,
        "beta": 1 - power,
        **design.effect_values(plan.effect),
        "n": plan.n,
        "n_per_group": plan.n if equal else None,
        "n_second_group": sizes[1] if len(sizes) == 2 else None,
        "n_total": sum(sizes),
        "n_unrounded": plan.exact_n,
        "target_power": plan.target,
        "exact_power": exact,
        "exact_alpha": None if exact is None else design.exact_power(design.effects[1], sizes),
        "solved_for": plan.unknown,
        "alternative": design.alternative,
    }
    missed = chance(1 - power) if power < 1 - 1e-9 else "below 1e-9"
    shown = {
        "type I error rate (α)": f"{typed(design.alpha)}, of rejecting with no effect",
        "type II error rate (β)": f"{missed}, of missing this effect",
        "power (1 − β)": _power(power),
    }
    if exact is not None:
        shown["exact binomial power"] = _power(exact)
        shown["exact type I error rate"] = chance(values["exact_alpha"])
    if plan.exact_n is not None:
        shown["n before rounding up"] = words.fixed(plan.exact_n)
    curve: list[Row] = [{"n": n, "power": value} for n, value in plan.curve()]
    return Result(
        design.method,
        _conclusion(plan, power),
        values,
        {"curve": curve},
        _doubts(plan, power, exact),
        [
            *notes,
            f"Computed from {design.basis}. Plan with the smallest effect that would matter: "
            "power at an effect estimated from the same study says nothing beyond its p-value.",
        ],
        f"Power of a {design.test}",
        r_call=call,
        body=[
            facts(shown),
            _nearby(plan),
            _curve_chart(plan, curve),
            *_errors_chart(plan.rejection, design.statistic),
        ],
    )


def _power(power: float) -> str:
    return "above 0.9999" if power > 0.9999 else chance(max(power, SMALLEST / 2))


def _size_name(plan: Plan) -> str:
    ratios = plan.design.ratios
    if len(ratios) == 1:
        return "pairs" if plan.design.unit == "pair" else "n"
    return "n per group" if len(set(ratios)) == 1 else "n in the first group"


def _conclusion(plan: Plan, power: float) -> str:
    design, sizes = plan.design, plan.sizes
    sample = words.counted(plan.n, design.unit)
    if len(sizes) > 1:
        groups = (
            f"{plan.n:,} per group"
            if len(set(sizes)) == 1
            else f"groups of {sizes[0]:,} and {sizes[1]:,}"
        )
        sample = f"{groups} ({sum(sizes):,} in all)"
    sides = {None: "", "two-sided": "two-sided "}.get(
        design.alternative, f"one-sided ({design.alternative}) "
    )
    test, effect = (
        f"a {sides}{design.test} at α = {typed(design.alpha)}",
        design.phrase(plan.effect),
    )
    if plan.unknown == "n":
        target = f"{100 * (plan.target or 0):.6g}%"
        return f"It takes {sample} to have {target} power to detect {effect}, using {test}."
    further = ", or one further out" * (plan.unknown == "effect")
    return f"With {sample}, {test} has {uncertain(power)} power to detect {effect}{further}."


def _doubts(plan: Plan, power: float, exact: float | None) -> list[Finding]:
    found = []
    if faces_away(plan.design, plan.effect):
        message = (
            f"--alternative {plan.design.alternative} looks the other way from this effect, so a "
            "larger sample only lowers the power. Check the direction of each."
        )
        found.append(Finding("wrong_direction", "caution", message))
    if exact is not None and abs(exact - power) > _NOTABLE_GAP:
        message = (
            f"The normal approximation is rough at these counts: adding up binomial chances gives "
            f"this test a power of {uncertain(exact)}. Trust that figure, and try another --n."
        )
        found.append(Finding("rough_approximation", "caution", message))
    return found


def _nearby(plan: Plan) -> Grid:
    counts = sorted({max(round(plan.n * x), plan.design.least_n) for x in (0.25, 0.5, 1, 1.5, 2)})
    rows = tuple(
        (f"{n:,}", f"{sum(whole_sizes(plan.design, n)):,}", uncertain(plan.power_at(n)))
        for n in counts
    )
    if len(plan.sizes) == 1:
        return Grid((_size_name(plan), "power"), tuple(row[::2] for row in rows), "rr")
    return Grid((_size_name(plan), "in all", "power"), rows, "rrr")


def _curve_chart(plan: Plan, curve: list[Row]) -> Chart:
    power = plan.rejection.power
    layers = (
        Layer("rule", y=[plan.target or power], tone="muted", dashed=True),
        Layer("line", [row["n"] for row in curve], [row["power"] for row in curve]),
        Layer("point", [plan.n], [power], tone="accent", opacity=1),
    )
    across, up = Axis(_size_name(plan), "whole", zero=True), Axis("power", "percent", limits=(0, 1))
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
                layers.append(
                    Layer(
                        "area", part, np.interp(part, x, heights), group=[label] * 100, opacity=0.4
                    )
                )
    layers.append(Layer("rule", critical, tone="ink", dashed=True))
    caption = "The test rejects when its statistic falls beyond a dashed line."
    across, up = Axis(statistic, limits=(edges[0], edges[-1])), Axis("density", zero=True)
    return [
        Chart("The two kinds of error", across, up, tuple(layers), Axis(labels=labels), caption)
    ]
