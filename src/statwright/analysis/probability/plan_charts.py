"""The charts of a planned study."""

from math import inf

import numpy as np

from statwright.analysis.probability.planning import StudyPlan
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.rows import Row
from statwright.numerics.bisection import first_where
from statwright.numerics.power import Rejection


def curve_chart(plan: StudyPlan, curve: list[Row]) -> Chart:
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


def errors_chart(rejection: Rejection, statistic: str) -> list[Chart]:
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
