"""Charts of what a model says: its prediction along each predictor, and its coefficients."""

from collections.abc import Iterator, Mapping
from math import isfinite
from typing import Any

import numpy as np

from statwright.analysis.regression.charts import ChartedRows, dots, guide
from statwright.core import words
from statwright.core.charts import Axis, Chart, Layer, ranges
from statwright.core.rows import Record
from statwright.models.design import Variable, names_in
from statwright.models.fitting.fit import Fit
from statwright.models.regression.model import Coefficient, RegressionModel
from statwright.numerics.moments import Moments

_MOST_EFFECTS, _MOST_LEVELS, _MOST_COLOURS, _POINTS = 12, 30, 6, 41


def effect_charts(
    model: RegressionModel, drawn: ChartedRows | None, level: float
) -> Iterator[Chart]:
    variables = [model.design.variables[name] for name in names_in(*model.design.terms)]
    for variable in [v for v in variables if len(v.levels) <= _MOST_LEVELS][:_MOST_EFFECTS]:
        yield _effect(model, variable, drawn, level)


def _effect(
    model: RegressionModel, variable: Variable, drawn: ChartedRows | None, level: float
) -> Chart:
    name, outcome, several = variable.name, model.outcome, model.n_predictors > 1
    grid = np.linspace(variable.low, variable.high, _POINTS)
    grid = np.arange(len(variable.levels), dtype=np.float64) if variable.levels else grid
    small = (v for v in model.design.partners(name) if 0 < len(v.levels) <= _MOST_COLOURS)
    partner = None if several else next(small, None)
    labels = outcome.levels if several else partner.levels if partner else ()
    lines = max(len(labels), 1)
    group = [label for label in labels for _ in grid] or None
    low = high = None
    if several:
        middle = model.expected(model.design.typical({name: grid}), len(grid)).ravel()
    else:
        changes = {name: np.tile(grid, lines)}
        if partner:
            changes[partner.name] = np.repeat(np.arange(lines, dtype=np.float64), len(grid))
        middle, low, high = model.band(model.design.typical(changes), lines * len(grid), level)
    held = set(model.design.variables) - {name, partner.name if partner else name}
    if variable.levels:
        rows = list(variable.levels) * lines
        layers = [Layer("point", middle, rows, group=group, side_by_side=True, opacity=1)]
        if low is not None:
            layers.append(Layer("rule", low, rows, high, group=group, side_by_side=True))
    else:
        along = np.tile(grid, lines)
        layers = [] if low is None else [Layer("area", along, low, y2=high, group=group)]
        if drawn is not None and not held and not (outcome.levels or model.family.is_duration):
            colours = [labels[code] for code in drawn.batch[partner.name]] if partner else None
            observed = outcome.undo(drawn.block.y)
            layers.append(dots(drawn.batch[name], observed, drawn.block.counts, colours))
        layers.append(Layer("line", along, middle, group=group, tone="accent"))
    predicted = predicted_axis(model)
    own = Axis(name, "date" if variable.type == "date" else "linear", variable.levels)
    caption = f"The prediction{'' if several else f' and its {words.confidence(level)}'}"
    caption += ", with the other predictors at typical values." if held else "."
    legend = Axis(partner.name if partner else outcome.name, labels=labels)
    axes = (predicted, own) if variable.levels else (own, predicted)
    subject = "hazard" if model.family.is_duration else outcome.name
    return Chart(f"Predicted {subject} by {name}", *axes, tuple(layers), legend, caption)


def predicted_axis(model: RegressionModel) -> Axis:
    outcome = model.outcome
    if model.family.is_duration:
        return Axis("Hazard, relative to the average row's", "log")
    if model.family.is_binary:
        return Axis(f"Probability that {outcome.name} is {outcome.levels[1]}", "percent", zero=True)
    if model.family.has_trials:
        return Axis(outcome.name, "percent", zero=True)
    return Axis("Probability", "percent", zero=True) if outcome.levels else Axis(outcome.name)


def coefficient_chart(
    fit: Fit, records: Mapping[Coefficient, Record], drawn: ChartedRows | None
) -> Iterator[Chart]:
    """Numbers are put per standard deviation, so that their lengths can be compared."""
    design, rows = fit.model.design, list[tuple[Any, ...]]()
    for one, record in records.items():
        parts = design.regressors[one.column].parts
        if not parts or not isfinite(record["conf_high"] - record["conf_low"]):
            continue
        label, size = record["term"], 1.0
        if drawn is not None and any(level is None for _, level in parts):
            size = Moments.of(drawn.block.x[one.column], drawn.block.counts).sd
            size = float(f"{size:.2g}") if size > 0 else 1.0
            label += f" (per {words.number(size)})"
        ends = (size * record[field] for field in ("estimate", "conf_low", "conf_high"))
        rows.append((label, one.outcome, *ends))
    if not rows or len({row[0] for row in rows}) > _MOST_LEVELS * 2:
        return
    labels, outcomes, middle, low, high = zip(*rows, strict=True)
    group = outcomes if outcomes[0] is not None else None
    layers = guide("rule", [0]), *ranges(labels, middle, low, high, group=group, side_by_side=True)
    scale = fit.model.family.link.scale or fit.model.outcome.expression.label
    across = Axis(f"Difference in {scale}")
    caption = (
        f"Each coefficient with its {words.confidence(fit.problem.settings.level)}. "
        "A number's is multiplied by about one standard deviation of it."
    )
    legend = Axis(fit.model.outcome.name, labels=fit.model.outcome.levels[1:])
    terms = Axis(labels=tuple(dict.fromkeys(labels)))
    yield Chart("Coefficients", across, terms, layers, legend, caption)
