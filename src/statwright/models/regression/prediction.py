"""A model's predictions for new rows, with their intervals."""

from collections.abc import Iterator
from math import nan
from typing import Any

import numpy as np

from statwright.core import words
from statwright.core.findings import Finding
from statwright.models.design import Columns
from statwright.models.predicted import Marked, Marks
from statwright.models.regression.model import RegressionModel
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.numerics.distributions import special


def predictions(model: RegressionModel, columns: Columns, n: int, level: float) -> dict[str, Any]:
    """``conf_`` limits bound the mean or the probability, and ``predicted_`` ones a new row."""
    eta, x = model.linear_predictors(columns, n)
    with np.errstate(all="ignore"):
        expected, found = model.response(eta), {}
        if levels := model.outcome.levels:
            likeliest = np.where(np.isnan(eta[0]), len(levels), np.argmax(expected, axis=0))
            found["predicted"] = np.array([*levels, None], dtype=object)[likeliest]
            found |= {f"probability_{label}": p for label, p in zip(levels, expected, strict=True)}
        if model.family in ("multinomial", "ordinal"):
            return found
        error, critical = model.std_errors(x), model.critical(level)
        if model.family == "linear":
            weights = 1.0 if model.weights is None else columns.get(model.weights, nan)
            margin = critical * np.sqrt(error**2 + model.dispersion / weights)
            low, high = (model.response(eta + side * margin)[0] for side in (-1, 1))
        elif model.family == "poisson":
            low, high = _count_limits(expected[0], error, model.dispersion, level)
        if not levels:
            found = {"predicted": expected[0], "predicted_low": low, "predicted_high": high}
        low, high = (model.response(eta + side * critical * error)[-1] for side in (-1, 1))
    return found | {"conf_low": low, "conf_high": high}


def _count_limits(mean: Floats, error: Floats, dispersion: float, level: float) -> Floats:
    """Quantiles of a negative binomial with the counts' dispersion and the mean's uncertainty."""
    ratio = max(dispersion, 1 + 1e-6) + mean * error**2
    size, tail = mean / (ratio - 1), (1 - level) / 2
    limits = [special("btdtrib", size, share, 1 / ratio) for share in (tail, 1 - tail)]
    return np.maximum(np.ceil(np.array(limits) - 1), 0) + 0.0


def outside(model: RegressionModel, columns: Columns, row_numbers: Ints) -> tuple[Flags, Marks]:
    """The rows that lie outside the range fitted: in any column, and in each."""
    in_terms = {name for regressor in model.design.regressors for name in regressor.names}
    anywhere, marks = np.zeros(len(row_numbers), dtype=np.bool_), dict[tuple[str, ...], Marked]()
    for name, variable in model.design.variables.items():
        if not variable.levels and name in in_terms:
            values = columns[name]
            flags = (values < variable.low) | (values > variable.high)
            anywhere |= flags
            marked = Marked.of(flags, row_numbers)
            marks["outside", name] = marked.with_farthest(values[flags], variable.typical)
    return anywhere, marks


def extrapolations(model: RegressionModel, marks: Marks, *, numbered: bool) -> Iterator[Finding]:
    """A finding for each column that is outside its range. Only several rows are ``numbered``."""
    for name, variable in model.design.variables.items():
        if (marked := marks.get(("outside", name))) and marked.count:
            where = f"In {words.counted(marked.count, 'row')}, {name}" if numbered else name
            message = (
                f"{where} lies outside the range that the model was fitted on "
                f"({variable.show(variable.low)} to {variable.show(variable.high)}), as far as "
                f"{variable.show(marked.farthest[1])}. Nothing shows that the model holds there."
            )
            rows = marked.rows if numbered else ()
            yield Finding("extrapolation", "caution", message, (name,), marked.count, rows)
