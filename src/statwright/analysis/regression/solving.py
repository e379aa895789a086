"""Asking a model questions: its prediction at given values, and the value that gives a target."""

from collections.abc import Callable, Mapping
from dataclasses import field, replace
from datetime import datetime
from math import isfinite, nan
from typing import Any

import numpy as np

from statwright.analysis.regression.request import ModelQuestion
from statwright.core import words
from statwright.core.blocks import Block
from statwright.core.charts import Chart
from statwright.core.errors import StatwrightError, suggest
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.rows import Record
from statwright.core.spelling import option
from statwright.models.design import Variable
from statwright.models.marks import extrapolations
from statwright.models.regression.model import RegressionModel
from statwright.numerics.arrays import Floats
from statwright.numerics.roots import solve

_REACH, _POINTS = 1e4, 4001
Curve = Callable[[Floats], Floats]


@frozen
class Answer:
    sentence: str = ""
    tables: Mapping[str, list[dict[str, Any]]] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    blocks: tuple[Block, ...] = ()
    notes: tuple[str, ...] = ()
    charts: tuple[Chart, ...] = ()


def given_values(model: RegressionModel, question: ModelQuestion) -> dict[str, float]:
    return {name: _value(predictor_named(model, name), v) for name, v in question.at.items()}


def answer(model: RegressionModel, question: ModelQuestion, level: float) -> Answer:
    if model.family.is_duration and (question.at or question.solve_for):
        raise StatwrightError(
            f"A Cox model predicts a whole curve. Keep it with {option('save')}, and put the "
            f"values in a table for {option('times', of='predict')}."
        )
    units = _units(model) if question.solve_for is None else {}
    at = {name: value for name, value in question.at.items() if name not in units}
    given = given_values(model, replace(question, at=at))
    given |= {n: _value(units[n], value) for n, value in question.at.items() if n in units}
    if question.solve_for is not None and question.target is not None:
        return _solved(
            model, predictor_named(model, question.solve_for), question.target, given, level
        )
    return _predicted(model, given, level) if given else Answer()


def _units(model: RegressionModel) -> dict[str, Variable]:
    """The labels by which a mixed model knows its units."""
    labels = (one.variable for one in model.inputs if one.optional and one.variable.levels)
    return {variable.name: variable for variable in labels}


def predictor_named(model: RegressionModel, name: str) -> Variable:
    if name not in model.design.variables:
        hint = suggest(name, model.design.variables, "predictors")
        raise StatwrightError(f"The model has no predictor {words.quoted(name)}. {hint}")
    return model.design.variables[name]


def _value(variable: Variable, given: Any) -> float:
    text = words.label_of(given)
    if variable.levels:
        if text not in variable.levels:
            hint = suggest(text, variable.levels, "levels")
            raise StatwrightError(f"{variable.name} has no level {words.quoted(text)}. {hint}")
        return variable.levels.index(text)
    try:
        if variable.type == "date":
            moment = datetime.fromisoformat(text).replace(tzinfo=None)
            return (moment - datetime(1970, 1, 1)).total_seconds() / 86_400
        if isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    wanted = "a date such as 2024-03-31" if variable.type == "date" else "a number"
    raise StatwrightError(
        f"{option('at')} {variable.name} takes {wanted}, not {words.quoted(text)}."
    )


def _setting(model: RegressionModel, given: Mapping[str, float], without: str = "") -> str:
    held = [v for v in model.design.variables.values() if v.name != without]
    held += [variable for name, variable in _units(model).items() if name in given]
    shown = words.listing(f"{v.name} is {v.show(given.get(v.name, v.typical))}" for v in held)
    return f"Where {shown}, " if shown else "By this model, "


def predicted_subject(model: RegressionModel) -> str:
    outcome = model.outcome
    if model.family.is_binary:
        return f"the probability that {outcome.name} is {outcome.levels[1]}"
    if model.family.has_trials:
        return f"the probability of {outcome.success}"
    return "the relative hazard" if model.family.is_duration else f"predicted {outcome.name}"


def _predicted(model: RegressionModel, given: Mapping[str, float], level: float) -> Answer:
    columns, interval = model.design.typical(given), words.confidence(level)
    record: Record = {name: v.item() for name, v in model.predict(columns, 1, level).items()}
    if not isfinite(record["predicted"]):
        raise StatwrightError(f"{_setting(model, given)}the model has no prediction.")
    if model.levels:
        record["predicted"] = label = model.levels[int(record["predicted"])]
    if model.family.gives_chances:
        fields = (
            f"probability_{model.levels[1]}" if model.levels else "predicted",
            "conf_low",
            "conf_high",
        )
        middle, low, high = (words.percent(record[name]) for name in fields)
        said = f"{predicted_subject(model)} is {middle} ({interval} {low} to {high})"
    elif model.outcome.levels:
        share = words.percent(record[f"probability_{label}"])
        said = f"the likeliest {model.outcome.name} is {label}, with a probability of {share}"
    elif "conf_low" not in record:
        said = f"{predicted_subject(model)} is {words.number(record['predicted'])}"
    else:
        width = record["conf_high"] - record["conf_low"]
        shown = {name: words.number(value, 3, spread=width) for name, value in record.items()}
        said = f"{predicted_subject(model)} is {shown['predicted']} "
        said += f"({interval} {shown['conf_low']} to {shown['conf_high']}"
        if isfinite(record.get("predicted_low", nan)):
            said += f"; for one new row, {shown['predicted_low']} to {shown['predicted_high']}"
        said += ")"
    findings = tuple(extrapolations(model, columns, 1))
    return Answer(f"{_setting(model, given)}{said}.", {"prediction": [record]}, findings)


def _crossings(curve: Curve, grid: Floats) -> list[float]:
    """Where the curve is 0, among the intervals of the grid."""
    heights = curve(grid)
    with np.errstate(invalid="ignore"):
        turns = np.flatnonzero(np.isfinite(np.diff(heights)) & np.diff(heights > 0))

    def root(at: int) -> float:
        sign = 1 if heights[at + 1] > 0 else -1
        rising = lambda x: sign * float(curve(np.array([x]))[0])  # noqa: E731
        return solve(rising, float(grid[at]), float(grid[at + 1] - grid[at]))

    return [root(at) for at in turns[:20].tolist()]


def _solved(
    model: RegressionModel,
    variable: Variable,
    target: float,
    given: Mapping[str, float],
    level: float,
) -> Answer:
    """Each solution, with the values around it whose confidence interval holds the target."""
    name, span = variable.name, variable.high - variable.low
    if variable.levels or model.n_predictors > 1:
        raise StatwrightError(
            f"{option('solve_for')} needs a number predictor, in a model of a number or an event."
        )
    if model.family.gives_chances and not 0 < target < 1:
        raise StatwrightError(
            f"For {model.family.noun}, {option('target')} is a probability, not {target:g}."
        )

    def gap(part: int) -> Curve:
        def curve(values: Floats) -> Floats:
            columns = model.design.typical({**given, name: values})
            return model.band(columns, len(values), level)[part] - target

        return curve

    # The grid is fine over the data and widens beyond them; it closes in on 0 for logarithms.
    grid = variable.typical + span * np.sinh(np.linspace(-1, 1, _POINTS) * np.arcsinh(_REACH))
    grid = np.union1d(grid, span * np.geomspace(1e-9, 1, 40))
    roots, edges = _crossings(gap(0), grid), _crossings(gap(1), grid) + _crossings(gap(2), grid)
    records = [
        {
            "column": name,
            "target": target,
            "estimate": root,
            "conf_low": max((edge for edge in edges if edge <= root), default=nan),
            "conf_high": min((edge for edge in edges if edge >= root), default=nan),
            "extrapolated": not variable.low <= root <= variable.high,
        }
        for root in roots
    ]
    wanted = words.percent(target) if model.family.gives_chances else words.number(target, 10)
    opening = _setting(model, given, name)
    if not records:
        return Answer(
            f"{opening}no value of {name} makes {predicted_subject(model)} {wanted}.",
            {"solutions": []},
        )
    found = words.listing((_solution(variable, record, level) for record in records), last="or")
    columns = model.design.typical({**given, name: roots})
    findings = tuple(extrapolations(model, columns, len(roots)))
    sentence = f"{opening}{predicted_subject(model)} is {wanted} when {name} is {found}."
    return Answer(sentence, {"solutions": records}, findings)


def _solution(variable: Variable, record: Mapping[str, Any], level: float) -> str:
    low, high = (record[end] for end in ("conf_low", "conf_high"))
    forms = ("without bounds", "{1} or less"), ("{0} or more", "{0} to {1}")
    ends = (variable.show(end) if isfinite(end) else "" for end in (low, high))
    interval = forms[isfinite(low)][isfinite(high)].format(*ends)
    return f"{variable.show(record['estimate'])} ({words.confidence(level)} {interval})"
