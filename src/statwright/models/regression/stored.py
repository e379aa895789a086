"""A regression model as plain data, and back. docs/regression.md describes each field."""

from collections.abc import Mapping
from dataclasses import replace
from math import ceil, floor, inf, isfinite, log10, nan
from typing import Any

import numpy as np

from statwright.models.design import DesignMatrix, Regressor, Variable
from statwright.models.fitting.settings import FAMILIES
from statwright.models.formula.arithmetic import Expression, parse_expression
from statwright.models.regression.model import Outcome, RegressionModel
from statwright.numerics.arrays import Floats
from statwright.numerics.estimates import Estimates, Pooled

KIND = "regression"
Document = Mapping[str, Any]


def to_document(model: RegressionModel) -> dict[str, Any]:
    design, estimates, outcome = model.design, model.estimates, model.outcome
    df = estimates.df
    if isinstance(estimates, Pooled):
        df = min(map(estimates.df_of, np.eye(len(estimates.values))))
    return {
        "family": model.family,
        "formula": model.formula,
        "outcome": {
            "expression": outcome.expression.text,
            "levels": list(outcome.levels),
            "unit": outcome.unit,
        },
        "variables": [_variable_document(variable) for variable in design.variables.values()],
        "regressors": [
            {"parts": [[f.text, level] for f, level in regressor.parts], "shift": regressor.shift}
            for regressor in design.regressors
        ],
        "offsets": [offset.text for offset in design.offsets],
        "coefficients": estimates.values.tolist(),
        "covariance_root": estimates.root.tolist(),
        "df": df if isfinite(df) else None,
        "relations": model.relations.tolist(),
        "dispersion": model.dispersion if isfinite(model.dispersion) else None,
        "weights": model.weights,
        "cautions": list(model.cautions),
    }


def _variable_document(variable: Variable) -> dict[str, Any]:
    """The least and greatest values are single cells, so they are stored rounded outward."""
    document: dict[str, Any] = {"name": variable.name, "type": variable.type}
    if variable.levels:
        return document | {"levels": list(variable.levels)}
    low, high = variable.low, variable.high
    step = 10.0 ** floor(log10((high - low or abs(high) or 1) / 10))
    ends = floor(low / step) * step, ceil(high / step) * step
    below, above = (float(f"{end:.15g}") for end in ends)
    return document | {"range": [min(below, low), max(above, high)], "unit": variable.unit}


def from_document(document: Document) -> RegressionModel:
    """Raises ValueError, with the cause, if the parts do not make a model."""
    family, stored = document["family"], document["outcome"]
    _require(family in FAMILIES, f"it has an unknown family, {family!r}")
    levels = _texts(stored["levels"])
    wanted = {"linear": len(levels) == 0, "poisson": len(levels) == 0, "logistic": len(levels) == 2}
    _require(wanted.get(family, len(levels) >= 2), "its outcome's levels do not suit its family")
    outcome = Outcome(parse_expression(stored["expression"]), levels, stored["unit"])
    design = _design(document)
    size = len(design) * max(len(levels) - 1, 1)
    root = _numbers(document, "covariance_root", (size, -1))
    df, dispersion = document["df"], document["dispersion"]
    _require(df is None or df > 0, "its degrees of freedom are not above 0")
    _require(bool(levels) or dispersion >= 0, "its dispersion is negative")
    estimates = Estimates(_numbers(document, "coefficients", (size,)), root, df or inf)
    relations = _numbers(document, "relations", (len(document["relations"]), len(design)))
    model = RegressionModel(family, str(document["formula"]), outcome, design, estimates, relations)
    weights = document["weights"] and str(document["weights"])
    dispersion = nan if dispersion is None else float(dispersion)
    return replace(
        model, dispersion=dispersion, weights=weights, cautions=_texts(document["cautions"])
    )


def _require(sound: bool, cause: str) -> None:
    if not sound:
        raise ValueError(cause)


def _texts(items: Any) -> tuple[str, ...]:
    sound = isinstance(items, list) and all(isinstance(item, str) for item in items)
    _require(sound and len(set(items)) == len(items), "a list of labels is not distinct text")
    return tuple(items)


def _numbers(document: Document, field: str, shape: tuple[int, ...]) -> Floats:
    values = np.array(document[field], dtype=np.float64)
    fits = values.ndim == len(shape) and all(
        a in (-1, b) for a, b in zip(shape, values.shape, strict=True)
    )
    _require(fits or not shape[0], f"its {field} field has the wrong size")
    _require(bool(np.isfinite(values).all()), f"its {field} field has a gap")
    return values.reshape(shape)


def _variable(stored: Document) -> Variable:
    name, kind = str(stored["name"]), stored["type"]
    if kind == "category":
        _require(bool(stored["levels"]), f"{name} has no levels")
        return Variable(name, kind, _texts(stored["levels"]))
    _require(kind in ("number", "date"), f"{name} has an unknown type")
    low, high = _numbers(stored, "range", (2,)).tolist()
    return Variable(name, kind, (), low, high, low / 2 + high / 2, stored["unit"])


def _design(document: Document) -> DesignMatrix:
    variables = {variable.name: variable for variable in map(_variable, document["variables"])}

    def part(text: str, level: int | None) -> tuple[Expression, int | None]:
        factor = parse_expression(text)
        _require(set(factor.names) <= set(variables), f"{text} reads a column that it lacks")
        sizes = [len(variables[name].levels) for name in factor.names]
        sound = not any(sizes) if level is None else bool(factor.name) and level in range(sizes[0])
        _require(sound and bool(sizes), f"the level of {text} does not suit its column")
        return factor, level

    regressors = tuple(
        Regressor(tuple(part(*pair) for pair in stored["parts"]), float(stored["shift"]))
        for stored in document["regressors"]
    )
    _require(bool(regressors), "it has no terms")
    return DesignMatrix(
        variables, regressors, tuple(part(text, None)[0] for text in document["offsets"])
    )
