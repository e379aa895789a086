"""The charts that only a Cox model has: its survival curves, and its ratios over time."""

from collections.abc import Iterator

import numpy as np

from statwright.analysis.regression.charts import guide
from statwright.core import words
from statwright.core.charts import Axis, Chart, Layer
from statwright.models.design import names_in
from statwright.models.fitting.cox_checks import Drift
from statwright.models.fitting.fit import Fit
from statwright.models.survival.model import CoxModel
from statwright.numerics.distributions import Normal

_MOST_CURVES, _MOST_STEPS, _MOST_RATIOS = 6, 300, 6


def survival_charts(fit: Fit) -> Iterator[Chart]:
    """For each level of the first predictor, or for a low, the mean and a high value of it."""
    model = fit.model
    if not isinstance(model, CoxModel) or model.baseline is None or model.strata:
        return
    variable, baseline = model.design.variables[names_in(*model.design.terms)[0]], model.baseline
    values = np.arange(min(len(variable.levels), _MOST_CURVES), dtype=np.float64)
    if variable.whole and 0 < variable.high - variable.low < _MOST_CURVES:
        values = np.arange(variable.low, variable.high + 1)
    elif not variable.levels:
        values = (np.array([variable.low, variable.typical, variable.high]) + variable.typical) / 2
    risks = model.expected(model.design.typical({variable.name: values}), len(values))[0]
    at = np.unique(np.linspace(0, len(baseline.times) - 1, _MOST_STEPS).astype(np.intp))
    times, hazards = np.append(0, baseline.times[at]), np.append(0, baseline.hazards[at])
    curves = dict(zip(map(variable.show, values), np.exp(-np.outer(risks, hazards)), strict=True))
    group = [label for label in curves for _ in times]
    layer = Layer("step", np.tile(times, len(curves)), np.hstack([*curves.values()]), group=group)
    held = ", with the other predictors at typical values" * (len(model.design.variables) > 1)
    yield Chart(
        f"Predicted survival by {variable.name}",
        Axis(model.follow_up.duration, zero=True),
        Axis("Survival", "percent", limits=(0, 1)),
        (layer,),
        Axis(variable.name, labels=tuple(curves)),
        f"The chance of no event yet{held}.",
    )


def drift_charts(fit: Fit) -> Iterator[Chart]:
    """For the terms whose ratios change most clearly."""
    drift: Drift = fit.sums["drift"]
    model, level = fit.model, fit.problem.settings.level
    terms = sorted(drift.terms, key=lambda term: np.fmin(drift.terms[term].test.p_value, 1))
    reach = Normal().upper_quantile((1 - level) / 2)
    for at in sorted(model.columns_of(*terms)[:_MOST_RATIOS]) if len(drift.times) > 1 else ():
        middle, margin = drift.coefficients[at], reach * drift.errors[at]
        layers = (
            guide("rule", y=[0]),
            Layer("rule", y=[model.estimates.values[at]], tone="accent"),
            Layer("rule", drift.times, middle - margin, y2=middle + margin),
            Layer("point", drift.times, middle, opacity=1),
        )
        caption = (
            f"The coefficient within periods, each with its {words.confidence(level)}. If hazards "
            "are proportional, they scatter about the orange line."
        )
        axes = Axis(model.outcome.expression.label, zero=True), Axis("Log hazard ratio")
        yield Chart(f"{model.design.labels[at]} over time", *axes, layers, caption=caption)
