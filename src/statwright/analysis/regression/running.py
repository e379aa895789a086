"""The whole of ``regress`` on an opened table."""

from collections.abc import Sequence
from dataclasses import dataclass

from statwright.analysis.regression.challenge import challenged_regression
from statwright.analysis.regression.gaps import by_full_information, by_imputation, on_complete_rows
from statwright.analysis.regression.request import RegressionRequest
from statwright.core.result import Result
from statwright.models.formula.terms import Formula
from statwright.models.regression.model import RegressionModel
from statwright.table.table import Table


@dataclass(frozen=True)
class RegressionRun:
    """The result, with the facts that a report builds on."""

    result: Result
    model: RegressionModel
    family: str
    formula: str
    errors: str
    n: int


def run_regression(
    table: Table, formulas: Sequence[Formula], request: RegressionRequest
) -> RegressionRun:
    """Fit, check and challenge the first formula, and compare any others with it."""
    question = request.question
    if request.missing == "drop":
        fit, result = on_complete_rows(table, formulas, request.settings, question)
    elif request.missing == "ml":
        fit, result = by_full_information(table, formulas[0], request.settings, question)
    else:
        fit, result = by_imputation(
            table, formulas[0], request.settings, question, request.imputing
        )
    if request.challenge or request.randomized:
        result = challenged_regression(
            result,
            fit,
            request.seed,
            complete=request.missing == "drop",
            challenge=request.challenge,
            randomized=request.randomized,
        )
    model = fit.model
    return RegressionRun(result, model, model.family, model.formula, fit.errors, fit.problem.n)
