"""The three ways in which ``regress`` treats gaps."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from statwright.analysis.regression.examined import ExaminedFit, examine
from statwright.analysis.regression.records import coefficient_records, verdict_of
from statwright.analysis.regression.request import RegressionRequest
from statwright.analysis.regression.result import regression_result
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.result import Result, noted
from statwright.core.spelling import option
from statwright.methods.addendum import Addendum
from statwright.methods.challenge.battery import expect_challenge
from statwright.methods.imputation.cases import ImputationNeeds
from statwright.methods.imputation.chains import impute
from statwright.methods.imputation.text import MAR
from statwright.methods.missingness import who_is_left_out
from statwright.methods.verdict import Verdict
from statwright.models.design import names_in
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.fitting import fit_model, fit_pooled
from statwright.models.fitting.full_information import fit_full_information
from statwright.models.fitting.problem import Problem, prepare
from statwright.models.formula.terms import Formula
from statwright.models.regression.model import LOG_BASES
from statwright.table.table import Table
from statwright.table.usage import RowsUsed


def on_complete_rows(
    table: Table, formulas: Sequence[Formula], request: RegressionRequest
) -> tuple[ExaminedFit, Result]:
    """Every formula is fitted to the rows that all of them can use."""
    shared = [name for formula in formulas for name in (*formula.predictors, *formula.groups)]
    problem = prepare(table, formulas[0], request.settings, also=shared)
    if request.challenge:
        expect_challenge(table, problem.formula.names, request.seed, len(problem.design))
    fit = fit_model(problem, checked=True)
    rivals = [
        fit_model(prepare(table, formula, request.settings, also=shared), checked=True)
        for formula in formulas[1:]
    ]
    examined, used = examine(fit, fit), fit.problem.used
    result = regression_result(examined, request.question, rivals)
    gapped = [name for name, _ in used.gaps]
    differing = who_is_left_out(fit.problem.rows.table, gapped, used.n_dropped)
    return examined, replace(result, findings=[*result.findings, *differing])


def _beside_complete_rows(table: Table, problem: Problem, fit: Fit) -> ExaminedFit:
    """The checks are those of the same model of the complete rows, if they are enough for it."""
    complete = None
    with suppress(StatwrightError):
        complete = fit_model(problem.within(0).again(table), checked=True)
    return examine(fit, complete)


def _gapped(table: Table, names: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name, _ in RowsUsed.of(table, names).gaps) if names else ()


def by_full_information(
    table: Table, formulas: Sequence[Formula], request: RegressionRequest
) -> tuple[ExaminedFit, Result]:
    problem = prepare(table, formulas[0], request.settings, keep_gaps=True)
    examined = _beside_complete_rows(table, problem, fit_full_information(problem))
    result, design, findings = regression_result(examined, request.question), problem.design, []
    uneven = (term for term in design.terms if len(term) > 1 or design.is_shared(term[0]))
    names = set(names_in(*uneven))
    names |= {name for name, variable in design.variables.items() if variable.levels}
    if gapped := _gapped(table, sorted(names)):
        message = (
            f"Maximum likelihood treats the terms of {words.listing(gapped)} as normal where they "
            "are missing, which categories, powers and products are not. Compare with "
            f"{option('missing', 'impute')}."
        )
        findings.append(Finding("not_normal", "note", message, gapped))
    if cluster := problem.settings.cluster:
        message = (
            f"A gap is taken to depend only on its own row. If units drop out because of "
            "their earlier outcomes, that biases this fit, and a model with a random term for "
            f"{cluster} does better."
        )
        is_at_stake = _gapped(table, problem.formula.outcome.names)
        findings += [Finding("clustered", "caution", message, (cluster,))] * bool(is_at_stake)
    note = f"Rows with gaps count for the values that they have. {MAR}."
    return examined, Addendum(notes=[note], findings=findings).added_to(result)


def by_imputation(
    table: Table, formulas: Sequence[Formula], request: RegressionRequest
) -> tuple[ExaminedFit, Result]:
    settings, imputing = request.settings, request.imputing
    problem = prepare(table, formulas[0], settings, keep_gaps=True)
    if problem.errors.serial:
        asked, serial = option("missing", "impute"), problem.errors.spelled
        raise problem.refuse(f"{asked} treats rows as independent, and {serial} does not.")
    if not _gapped(table, problem.formula.names) and imputing.delta is None:
        examined, result = on_complete_rows(table, formulas, request)
        return examined, noted(result, "The model has no gaps to impute.")
    imputations = impute(problem.rows.table, _needs(problem), imputing.plan)
    examined = _beside_complete_rows(table, problem, fit_pooled(problem, imputations.tables()))
    result = regression_result(examined, request.question)
    if settings.cluster is None and (timing := (examined.complete or examined.fit).timing):
        name = timing.held.axis.clock.name
        if timing.on_changes:
            raise problem.refuse(
                f"imputed values would not follow their neighbours in {name}, on which a series "
                f"that wanders rests. Leave out {option('missing')}: the fit allows for gaps."
            )
        message = (
            f"The imputations ignore {name}, so they blur any trend or season and make neighbours "
            "look less alike. Compare with the fit to the complete rows, which allows for gaps."
        )
        finding = Finding("time_series", "caution", message, timing.held.axis.columns)
        result = Addendum(findings=[finding]).added_to(result)
    if settings.cluster is not None:
        message = (
            f"The imputations ignore {settings.cluster}, so they make its clusters look less alike "
            "within, and the intervals may be too narrow. Give columns that describe the clusters "
            f"in {option('auxiliary')}."
        )
        finding = Finding("imputed_across_clusters", "caution", message, (settings.cluster,))
        result = Addendum(findings=[finding]).added_to(result)

    def slopes(tables: Iterable[Table]) -> dict[str, Verdict]:
        return {
            one.name: verdict_of(record)
            for one, record in coefficient_records(fit_pooled(problem, tables)).items()
            if problem.design.regressors[one.column].parts or not problem.design.terms
        }

    most = np.nanmax([0, *(row["missing_information"] for row in examined.coefficients.values())])
    return examined, imputing.added_to(result, imputations, slopes, most, settings.level)


def _needs(problem: Problem) -> ImputationNeeds:
    """If x's slope on y changes with g, so does y's on x; so y times g helps to impute x."""
    formula, outcome = problem.formula, problem.formula.outcome
    factors = [outcome, *formula.factors]
    logged = {f.parts[0].name for f in factors if f.operation in LOG_BASES} - {
        f.name for f in factors
    }
    mirrored = [
        (outcome, *(other for other in term if other != factor))
        for term in formula.terms
        if len(term) > 1
        for factor in term
    ]
    terms = [(outcome,), *formula.terms, *mirrored, *((offset,) for offset in formula.offsets)]
    # A logarithm in any base is already the column's own predictor.
    terms = [
        t
        for t in terms
        if len(t) > 1 or t[0].operation not in LOG_BASES or t[0].parts[0].name not in logged
    ]
    in_offsets = (name for offset in formula.offsets for name in offset.names)
    weights = [name for name in (problem.settings.weights,) if name is not None]
    counts = outcome.names if problem.family.is_count else ()
    carried = [*problem.settings.columns, *in_offsets]
    return ImputationNeeds(
        [*problem.formula.names, *weights], carried, terms, logged - {""}, counts
    )
