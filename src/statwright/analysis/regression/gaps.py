"""The three ways in which ``regress`` treats gaps."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from statwright.analysis.regression.records import coefficient_records, places
from statwright.analysis.regression.request import ModelQuestion
from statwright.analysis.regression.result import regression_result
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.result import Result
from statwright.methods.imputation.cases import Needs
from statwright.methods.imputation.chains import impute
from statwright.methods.imputation.request import Imputing
from statwright.methods.imputation.text import MAR
from statwright.methods.missingness import who_is_left_out
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.fitting import fit_model, fit_pooled
from statwright.models.fitting.full_information import fit_full_information
from statwright.models.fitting.problem import Problem, prepare
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.terms import Formula
from statwright.models.regression.model import LOG_BASES
from statwright.table.table import Table
from statwright.table.usage import RowsUsed


def on_complete_rows(
    table: Table, formulas: Sequence[Formula], settings: ModelSettings, question: ModelQuestion
) -> tuple[Fit, Result]:
    """Every formula is fitted to the rows that all of them can use."""
    shared = [name for formula in formulas for name in formula.predictors]
    fit, *rivals = (
        fit_model(prepare(table, formula, settings, also=shared), checked=True)
        for formula in formulas
    )
    result, used = regression_result(fit, fit, rivals, question), fit.problem.used
    differing = who_is_left_out(
        fit.problem.rows.table, [name for name, _ in used.gaps], used.n_dropped
    )
    return fit, replace(result, findings=[*result.findings, *differing])


def _complete_fit(table: Table, formula: Formula, problem: Problem) -> Fit | None:
    """The same model of the complete rows, for its checks, if they are enough for it."""
    event = problem.outcome.levels[1] if problem.family == "logistic" else None
    settings = replace(problem.settings, family=problem.family, event=event)
    with suppress(StatwrightError):
        return fit_model(prepare(table, formula, settings), checked=True)
    return None


def _gapped(table: Table, names: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name, _ in RowsUsed.of(table, names).gaps) if names else ()


def by_full_information(
    table: Table, formula: Formula, settings: ModelSettings, question: ModelQuestion
) -> tuple[Fit, Result]:
    problem = prepare(table, formula, settings, keep_gaps=True)
    fit = fit_full_information(problem)
    result = regression_result(fit, _complete_fit(table, formula, problem), (), question)
    design, findings = problem.design, list(result.findings)
    uneven = (
        r for r in design.regressors if len(r.parts) > 1 or any(map(design.is_shared, r.term))
    )
    names = {name for regressor in uneven for name in regressor.names}
    names |= {name for name, variable in design.variables.items() if variable.levels}
    if gapped := _gapped(table, sorted(names)):
        message = (
            f"Maximum likelihood treats the terms of {words.listing(gapped)} as normal where they "
            "are missing, which categories, powers and products are not. Compare with "
            "--missing impute."
        )
        findings.append(Finding("not_normal", "note", message, gapped))
    note = f"Rows with gaps count for the values that they have. {MAR}."
    return fit, replace(result, notes=[*result.notes, note], findings=findings)


def by_imputation(
    table: Table,
    formula: Formula,
    settings: ModelSettings,
    question: ModelQuestion,
    imputing: Imputing,
) -> tuple[Fit, Result]:
    problem = prepare(table, formula, settings, keep_gaps=True)
    if settings.ar1:
        raise problem.refuse("--missing impute treats rows as independent, and --ar1 does not.")
    if not _gapped(table, problem.names) and imputing.delta is None:
        fit, result = on_complete_rows(table, [formula], settings, question)
        return fit, replace(result, notes=[*result.notes, "The model has no gaps to impute."])
    imputations = impute(problem.rows.table, _needs(problem), imputing.plan)
    fit = fit_pooled(problem, imputations.tables())
    result = regression_result(fit, _complete_fit(table, formula, problem), (), question)
    if settings.cluster is not None:
        message = (
            f"The imputations ignore {settings.cluster}, so they make its clusters look less alike "
            "within, and the intervals may be too narrow. Give columns that describe the clusters "
            "in --auxiliary."
        )
        finding = Finding("imputed_across_clusters", "caution", message, (settings.cluster,))
        result = replace(result, findings=[*result.findings, finding])

    def slopes(tables: Iterable[Table]) -> list[dict[str, Any]]:
        pooled = fit_pooled(problem, tables)
        found = zip(places(pooled), coefficient_records(pooled), strict=True)
        kept = [
            row for (i, _), row in found if problem.design.regressors[i].parts or not formula.terms
        ]
        return [
            row | {"term": f"{row['outcome']}: {row['term']}"} if "outcome" in row else row
            for row in kept
        ]

    most = max(row["missing_information"] or 0 for row in result.tables["coefficients"])
    return fit, imputing.described(result, imputations, slopes, most, settings.level)


def _needs(problem: Problem) -> Needs:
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
    counts = outcome.names if problem.family == "poisson" else ()
    carried = [*problem.settings.columns, *in_offsets]
    return Needs([*problem.names, *weights], carried, terms, logged - {""}, counts)
