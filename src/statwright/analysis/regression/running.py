"""The whole of ``regress`` on an opened table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from statwright.analysis.regression.absorbed_text import absorbed_addendum
from statwright.analysis.regression.challenge import challenged_regression
from statwright.analysis.regression.citation import cited
from statwright.analysis.regression.gaps import by_full_information, by_imputation, on_complete_rows
from statwright.analysis.regression.r_call import r_call
from statwright.analysis.regression.request import RegressionRequest
from statwright.analysis.regression.series_text import timing_addendum
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import gravest_first
from statwright.core.frozen import frozen
from statwright.core.result import Result, noted
from statwright.core.spelling import option
from statwright.models.formula.terms import Formula
from statwright.models.regression.model import RegressionModel
from statwright.table.table import Table

_WAYS = {"drop": on_complete_rows, "ml": by_full_information, "impute": by_imputation}


@frozen
class RegressionRun:
    """The result, with the facts that a report builds on.

    ``p_values`` has the least among the tests of each column's terms.
    """

    result: Result
    model: RegressionModel
    family: str
    formula: str
    errors: str
    n: int
    p_values: Mapping[str, float]


def run_regression(
    table: Table, formulas: Sequence[Formula], request: RegressionRequest
) -> RegressionRun:
    """Fit, check and challenge the first formula, and compare any others with it."""
    if formulas[1:] and request.missing != "drop":
        raise StatwrightError(
            f"Models are compared on complete rows, so leave out {option('missing')}."
        )
    if formulas[0].follow_up and request.missing != "drop":
        raise StatwrightError(
            f"{option('missing', request.missing)} would take censored times for complete ones, so "
            "a Cox model uses the complete rows. Leave it out."
        )
    for rival in formulas[1:]:
        if rival.outcome != formulas[0].outcome:
            raise StatwrightError(
                f"Models can be compared only on one outcome, and these have "
                f"{formulas[0].outcome.label} and {rival.outcome.label}."
            )
    examined, result = _WAYS[request.missing](table, formulas, request)
    result = absorbed_addendum(examined.fit).added_to(result)
    result = timing_addendum(examined.fit).added_to(result)
    if examined.fit is examined.complete:
        result = replace(result, r_call=r_call(examined.fit, table))
    unchallenged = result.conclusion
    if request.challenge or request.randomized:
        result = challenged_regression(result, examined, request)
    used = request.columns(formulas)
    passed = [name for name in table.names("text", "identifier") if name not in used]
    if formulas[0].has_dot and passed:
        note = f"The dot leaves out text and identifiers: {words.listing(passed)}."
        result = noted(result, note)
    if request.cite:
        result = cited(result, examined, request, unchallenged)
    codes, problem = (
        (finding.code for finding in gravest_first(examined.findings)),
        examined.fit.problem,
    )
    model = replace(examined.fit.model, cautions=tuple(dict.fromkeys(codes)))
    errors = problem.errors.name
    p_values: dict[str, float] = {}
    for term, record in examined.terms.items():
        for name in (name for part in term for name in part.names):
            p_values[name] = min(record["p_value"], p_values.get(name, 1.0))
    return RegressionRun(
        result, model, model.family.name, model.formula, errors, problem.n, p_values
    )
