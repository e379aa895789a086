"""All that is known of a fit, from which its result and its challenges are made."""

from math import nan

from statwright.analysis.regression import records
from statwright.analysis.regression.checks import Check, run_checks
from statwright.analysis.regression.coded_groups import CodedGroups, coded_groups
from statwright.analysis.regression.findings import check_findings, fit_findings
from statwright.analysis.regression.readings import reading_fields
from statwright.analysis.regression.standardised import standardised
from statwright.analysis.regression.variation_text import variation_findings
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.rows import Record
from statwright.models.fitting.fit import Fit
from statwright.models.formula.terms import Term
from statwright.models.regression.model import Coefficient


@frozen
class ExaminedFit:
    """``complete`` is the checked fit to the complete rows: ``fit``, unless gaps were kept.

    The ``coded`` terms are numbers that were also tried as groups.
    """

    fit: Fit
    complete: Fit | None
    checks: list[Check]
    coefficients: dict[Coefficient, Record]
    terms: dict[Term, Record]
    overall: Record
    findings: list[Finding]
    coded: dict[Term, CodedGroups]


def examine(fit: Fit, complete: Fit | None) -> ExaminedFit:
    coefficients = records.coefficient_records(fit)
    estimates = {}
    if complete and complete is not fit and complete.model.outcome == fit.model.outcome:
        names = (one.name for one in complete.model.coefficients)
        estimates = dict(zip(names, complete.model.reported.values.tolist(), strict=True))
    betas = standardised(fit) if complete is fit else None
    for one, record in coefficients.items():
        if betas is not None:
            record["std_estimate"] = betas.get(one.column, nan)
        if complete is not fit:
            record["estimate_complete_rows"] = estimates.get(one.name, nan)
        record |= reading_fields(fit.model, one, record, fit.problem.settings.level)
    checks, terms = run_checks(complete) if complete else [], records.term_records(fit)
    findings = [*fit_findings(fit), *(check_findings(complete, checks) if complete else ())]
    findings += variation_findings(fit)
    coded = coded_groups(fit) if complete is fit else {}
    findings += [groups.finding for groups in coded.values() if groups.overrules]
    overall = records.overall(fit)
    return ExaminedFit(fit, complete, checks, coefficients, terms, overall, findings, coded)
