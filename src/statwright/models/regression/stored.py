"""A regression model as plain data, and back. docs/regression.md describes each field."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil, floor, inf, isfinite, log10, nan
from typing import Any

import numpy as np

from statwright.models.design import DesignMatrix, Regressor, Variable, stored_usual
from statwright.models.documents import Document, require, texts
from statwright.models.families.binomial import BINOMIAL
from statwright.models.families.family import Family
from statwright.models.families.registry import FAMILIES
from statwright.models.formula.arithmetic import Expression, parse_expression
from statwright.models.regression.model import Outcome, RegressionModel
from statwright.numerics.arrays import Floats
from statwright.numerics.clustered import Clustered
from statwright.numerics.estimates import Estimates, Pooled, Satterthwaite


def to_document(model: RegressionModel) -> dict[str, Any]:
    design, estimates, outcome = model.design, model.estimates, model.outcome
    estimates = estimates.in_brief if isinstance(estimates, Clustered) else estimates
    df, moves = estimates.df, estimates.moves if isinstance(estimates, Satterthwaite) else None
    if isinstance(estimates, Pooled):
        df = min(map(estimates.df_of, np.eye(len(estimates.values))))
    extras = {name: _finite(value) for name, value in model.family.extras.items()}
    return {
        "family": model.family.name,
        **({"extras": extras} if extras else {}),
        "formula": model.formula,
        "outcome": {
            "expression": outcome.expression.text,
            "levels": list(outcome.levels),
            "unit": outcome.unit,
        },
        "variables": [variable_document(variable) for variable in design.variables.values()],
        "regressors": regressor_documents(design),
        "offsets": [offset.text for offset in design.offsets],
        "coefficients": estimates.values.tolist(),
        "covariance_root": estimates.root.tolist(),
        "df": _finite(df),
        "sensitivities": None if moves is None else moves.tolist(),
        "relations": model.relations.tolist(),
        "dispersion": _finite(model.dispersion),
        "weights": model.weights,
        "cautions": list(model.cautions),
    }


def regressor_documents(design: DesignMatrix) -> list[dict[str, Any]]:
    return [
        {"parts": [[f.text, level] for f, level in regressor.parts], "shift": regressor.shift}
        for regressor in design.regressors
    ]


def _finite(value: float) -> float | None:
    return value if isfinite(value) else None


def variable_document(variable: Variable) -> dict[str, Any]:
    document: dict[str, Any] = {"name": variable.name, "type": variable.type}
    document |= {"usual": list(map(list, variable.usual))} if variable.usual else {}
    if variable.levels:
        return document | {"levels": list(variable.levels)}
    low, high = variable.low, variable.high
    ends = min(_rounded(variable, low, floor), low), max(_rounded(variable, high, ceil), high)
    return document | {"range": list(ends), "unit": variable.unit}


def _rounded(variable: Variable, end: float, outward: Callable[[float], int]) -> float:
    """An end of the range is a single cell, so it keeps only the four digits that are shown.

    It keeps more where the range is narrow, and a date keeps its day.
    """
    size = min(abs(end), variable.high - variable.low or inf)
    if not size:
        return end
    step = 10.0 ** (floor(log10(size)) - 3)
    step = min(step, 1.0) if variable.type == "date" else step
    return float(f"{outward(round(end / step, 6)) * step:.15g}")


def from_document(document: Document, family: Family | None = None) -> RegressionModel:
    family, stored = family or _family(document), document["outcome"]
    levels = texts(stored["levels"])
    suited = (
        len(levels) >= 2 if not family.has_one_predictor else len(levels) == 2 * family.is_binary
    )
    require(suited, "its outcome's levels do not suit its family")
    outcome = Outcome(parse_expression(stored["expression"]), levels, stored["unit"])
    design = design_of(document)
    size = len(design) * max(len(levels) - 1, 1)
    root = numbers(document, "covariance_root", (size, -1))
    df, dispersion = document["df"], document["dispersion"]
    require(df is None or df > 0, "its degrees of freedom are not above 0")
    require(bool(levels) or family.has_trials or dispersion >= 0, "its dispersion is negative")
    estimates = Estimates(numbers(document, "coefficients", (size,)), root, df or inf)
    if (moves := document.get("sensitivities")) is not None:
        moves = numbers(document, "sensitivities", (len(moves), *[root.shape[1]] * 2))
        estimates = Satterthwaite(estimates.values, root, estimates.df, moves=moves)
    relations = numbers(document, "relations", (len(document["relations"]), len(design)))
    formula, weights = str(document["formula"]), document["weights"] and str(document["weights"])
    rest = nan if dispersion is None else float(dispersion), weights, texts(document["cautions"])
    return RegressionModel(family, formula, outcome, design, estimates, relations, *rest)


def _family(document: Document) -> Family:
    """With the extra parameters that were estimated, of which null is infinite."""
    known = FAMILIES | {BINOMIAL.name: BINOMIAL}
    require(document["family"] in known, f"it has an unknown family, {document['family']!r}")
    family = known[document["family"]]
    stored = {name: document["extras"][name] for name in family.extras}
    extras = {name: inf if value is None else float(value) for name, value in stored.items()}
    require(all(value > 0 for value in extras.values()), "an extra parameter is not above 0")
    return family.at(extras)


def numbers(document: Document, field: str, shape: tuple[int, ...]) -> Floats:
    values = np.array(document[field], dtype=np.float64)
    fits = values.ndim == len(shape) and all(
        a in (-1, b) for a, b in zip(shape, values.shape, strict=True)
    )
    require(fits or not shape[0], f"its {field} field has the wrong size")
    require(bool(np.isfinite(values).all()), f"its {field} field has a gap")
    return values.reshape(shape)


def variable_of(stored: Document) -> Variable:
    name, kind = str(stored["name"]), stored["type"]
    if kind == "category":
        require(bool(stored["levels"]), f"{name} has no levels")
        levels = texts(stored["levels"])
        return Variable(name, kind, levels, usual=stored_usual(stored, len(levels)))
    require(kind in ("number", "date"), f"{name} has an unknown type")
    low, high = numbers(stored, "range", (2,)).tolist()
    number = Variable.ranging(name, kind, low, high, stored["unit"])
    return replace(number, usual=stored_usual(stored, 0))


def design_of(document: Document) -> DesignMatrix:
    variables = {variable.name: variable for variable in map(variable_of, document["variables"])}

    def part(text: str, level: int | None) -> tuple[Expression, int | None]:
        factor = parse_expression(text)
        require(set(factor.names) <= set(variables), f"{text} reads a column that it lacks")
        sizes = [len(variables[name].levels) for name in factor.names]
        sound = not any(sizes) if level is None else bool(factor.name) and level in range(sizes[0])
        require(sound and bool(sizes), f"the level of {text} does not suit its column")
        return factor, level

    regressors = tuple(
        Regressor(tuple(part(*pair) for pair in stored["parts"]), float(stored["shift"]))
        for stored in document["regressors"]
    )
    require(bool(regressors), "it has no terms")
    return DesignMatrix(
        variables, regressors, tuple(part(text, None)[0] for text in document["offsets"])
    )
