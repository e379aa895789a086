"""A fit as a Result."""

from collections.abc import Sequence
from math import nan
from typing import Any

from statwright.analysis.regression import records, text
from statwright.analysis.regression.charts import ChartedRows, check_charts, fit_chart
from statwright.analysis.regression.checks import Check, influence_records, run_checks
from statwright.analysis.regression.effects import coefficient_chart, effect_charts
from statwright.analysis.regression.findings import check_findings, fit_findings
from statwright.analysis.regression.readings import reading
from statwright.analysis.regression.request import ModelQuestion
from statwright.analysis.regression.solving import answer
from statwright.core.blocks import Block, Section
from statwright.core.result import Result
from statwright.models.design import term_label
from statwright.models.fitting.fit import Fit


def regression_result(
    fit: Fit, complete: Fit | None, rivals: Sequence[Fit], question: ModelQuestion
) -> Result:
    """``complete`` is the checked fit to the complete rows: ``fit``, unless gaps were kept."""
    model, problem = fit.model, fit.problem
    checks = run_checks(complete) if complete else []
    answered = answer(model, question, problem.settings.level)
    tables: dict[str, Any] = {
        "coefficients": _coefficients(fit, complete),
        "terms": records.term_records(fit),
        "checks": list(map(_check_record, checks)),
        "influence": influence_records(complete) if complete else [],
        **({"models": records.model_records([fit, *rivals])} if rivals else {}),
        **answered.tables,
    }
    values = _values(fit, complete)
    findings = [*fit_findings(fit), *(check_findings(complete, checks) if complete else ())]
    return Result(
        method=fit.method,
        title=f"Regression of {model.outcome.name}",
        conclusion=answered.sentence or text.conclusion(fit, values, tables, checks),
        values=values,
        tables=tables,
        findings=[*findings, *answered.findings, *problem.used.findings],
        notes=text.notes(fit, values, checks, complete.problem.n if complete else 0),
        body=[*text.body(fit, tables), *_charts(fit, complete, tables["coefficients"], checks)],
    )


def _coefficients(fit: Fit, complete: Fit | None) -> list[records.Record]:
    rows, level = records.coefficient_records(fit), fit.problem.settings.level
    if complete is not fit:
        alike = complete is not None and complete.model.outcome == fit.model.outcome
        others = records.coefficient_records(complete) if complete and alike else []
        estimates = {(row["term"], row.get("outcome")): row["estimate"] for row in others}
        for row in rows:
            row["estimate_complete_rows"] = estimates.get((row["term"], row.get("outcome")), nan)
    for row, (index, predictor) in zip(rows, records.places(fit), strict=True):
        row["reading"] = reading(fit.model, index, predictor, row, level)
    return rows


def _values(fit: Fit, complete: Fit | None) -> records.Record:
    model, problem = fit.model, fit.problem
    values: records.Record = {
        "formula": model.formula,
        "family": model.family,
        "errors": fit.errors,
        **problem.used.values,
        **({"event": model.outcome.levels[1]} if model.family == "logistic" else {}),
        **({"n_clusters": problem.n_clusters} if problem.settings.cluster else {}),
        **fit.figures,
        **records.overall(fit),
    }
    if complete is not None and "influence" in complete.sums:
        values["max_leverage"] = complete.sums["influence"].max_leverage
    return values


def _check_record(check: Check) -> records.Record:
    return {
        "name": check.name,
        "term": term_label(check.terms[0]) if check.name == "curvature" and check.terms else None,
        "statistic": check.test.statistic,
        "df": check.test.df,
        "p_value": check.test.p_value,
        "flagged": check.flagged,
    }


def _charts(
    fit: Fit, complete: Fit | None, coefficients: Sequence[records.Record], checks: Sequence[Check]
) -> list[Block]:
    drawn = ChartedRows(complete) if complete else None
    drawn = drawn if drawn and len(drawn.batch) > 1 else None
    # The complete rows may lack a level, and then their codes are not the model's.
    alike = complete is not None and complete.model.design.labels == fit.model.design.labels
    own = drawn if alike else None
    shown = [*effect_charts(fit.model, own, fit.problem.settings.level)]
    shown += coefficient_chart(fit, coefficients, own)
    checking = [fit_chart(drawn), *check_charts(drawn, checks)] if drawn else []
    return [
        Section(title, tuple(charts), "gallery", page_only=True)
        for title, charts in (("What the model says", shown), ("How well it fits", checking))
        if charts
    ]
