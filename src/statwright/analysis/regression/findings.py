"""What a reader must know before trusting a fit."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import isinf

import numpy as np

from statwright.analysis.regression.checks import Check, influential_rows, residual_shape
from statwright.analysis.regression.design_text import cluster_findings
from statwright.core import words
from statwright.core.findings import Finding, Measured, Severity
from statwright.core.spelling import Blank, option
from statwright.models.design import names_in, term_label
from statwright.models.error_kinds import AR1, HC3
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.sandwich import FEW_EVENTS
from statwright.models.formula.terms import Term

_SMALL_SAMPLE, _PERSISTENT = 50, 0.98


def _named(terms: Iterable[Term]) -> str:
    return words.listing(map(term_label, terms))


def fit_findings(fit: Fit) -> Iterator[Finding]:
    """Those that concern what could be estimated."""
    model, outcome = fit.model, fit.model.outcome.expression.names
    yield from _aliased(fit)
    if fit.method.penalised or fit.separating:
        penalty = "Firth's penalised likelihood" if fit.method.penalised else "a small penalty"
        message = (
            f"{_named(fit.separating) or 'The model'} can tell some values of "
            f"{model.outcome.name} from the rest without error (separation), so ordinary estimates "
            f"are infinite. This fit uses {penalty}, which keeps them finite: "
            "trust their direction more than their size, and check that no predictor restates "
            "the outcome."
        )
        yield Finding("separation", "caution", message, names_in(*fit.separating))
    if model.family.is_least_squares and not model.dispersion:
        message = (
            f"The model gives {model.outcome.name} exactly, so there is no error to estimate and "
            "nothing to test. Check that the outcome was not computed from the predictors."
        )
        yield Finding("exact_fit", "caution", message, outcome)
    if any(map(isinf, model.family.extras.values())):
        yield Finding("at_boundary", "note", model.family.at_boundary, outcome)
    yield from cluster_findings(fit)
    yield from _few_events(fit)
    persistence = abs(fit.figures.get("autocorrelation", 0))
    if fit.problem.errors.serial and persistence > _PERSISTENT:
        message = (
            "The errors are so persistent that they may be a random walk, and then the intervals "
            f"are too narrow. Leave out {AR1.spelled}, and give {option('time', Blank('COLUMN'))} "
            "alone, which allows for that."
        )
        yield Finding(
            "random_walk", "caution", message, outcome, evidence=Measured(persistence, _PERSISTENT)
        )


def _few_events(fit: Fit) -> Iterator[Finding]:
    outcome, totals = fit.model.outcome, fit.problem.totals
    slopes = len(fit.model.kept) - fit.model.design.intercept
    name = outcome.name
    if follow_up := fit.problem.formula.follow_up:
        name, value, count = follow_up.status, str(follow_up.event), fit.figures["n_events"]
    elif "trials" in fit.sums:
        value, count = (
            ("a failure", "a success")[fit.sums["trials"].argmin()],
            min(fit.sums["trials"]),
        )
    elif outcome.levels and not fit.model.family.is_ordered:
        value, count = outcome.levels[int(np.argmin(totals))], totals.min()
    else:
        value, count = "above 0", fit.sums.get("positive", np.inf)
    if count < FEW_EVENTS * slopes:
        name, unit = ("The outcome", "trial") if "trials" in fit.sums else (name, "row")
        message = (
            f"{name} is {value} in only {words.counted(count, unit)}, for "
            f"{words.counted(slopes, 'slope')}. With fewer than {FEW_EVENTS} for each, ratios "
            "tend to be exaggerated and their intervals cannot be trusted."
        )
        evidence = Measured(count, FEW_EVENTS * slopes)
        yield Finding("few_events", "caution", message, outcome.expression.names, evidence=evidence)


def _aliased(fit: Fit) -> Iterator[Finding]:
    design, kept = fit.model.design, set(fit.model.kept.tolist())
    lost = [index for index in range(len(design)) if index not in kept]
    relation_of = dict(zip(lost, fit.model.relations, strict=True))
    for term, columns in design.terms.items():
        if not (gone := [index for index in columns if index in relation_of]):
            continue
        involved = np.any([relation_of[index] for index in gone], axis=0)
        others = [
            other for other, at in design.terms.items() if other != term and involved[at].any()
        ]
        if absorbed := words.listing(fit.problem.settings.absorb):
            cause = f"{words.agree(len(gone), 'is', 'are')} determined by the absorbed {absorbed}"
            cause += f", with {_named(others)}" * bool(others)
            advice = "The levels' own effects hold its part."
        elif others:
            cause = f"{words.agree(len(gone), 'is', 'are')} determined by {_named(others)}"
            advice = "What they share is credited to the terms that come first."
        elif len(term) > 1:
            cause, advice = "would need combinations that no rows have", "Merge rare levels."
        else:
            cause, advice = "is the same in every row used, but for any rounding", "Leave it out."
        message = (
            f"{words.listing(design.labels[index] for index in gone)} {cause}, and so "
            f"{words.agree(len(gone), 'gets', 'get')} no estimate. {advice}"
        )
        yield Finding("collinear", "caution", message, names_in(term, *others))


def check_findings(fit: Fit, checks: Sequence[Check]) -> Iterator[Finding]:
    flagged = [check for check in checks if check.flagged]
    curved = [check for check in flagged if check.name == "curvature"]
    if crossing := [check for check in flagged if check.name == "parallel_slopes"]:
        # A bend along such a number is judged again once each group has its own slope.
        waiting = {(), *(check.terms[:1] for check in crossing)}
        yield _unequal_slopes(fit, crossing, any(check.terms in waiting for check in curved))
        curved = [check for check in curved if check.terms not in waiting]
    if curved:
        yield _curved(fit, curved)
    if varying := [check for check in flagged if check.name == "varying_slopes"]:
        yield _varying_slopes(fit, varying)
    if drifting := [check for check in flagged if check.name == "proportional_hazards"]:
        yield _drifting(fit, drifting)
    for check in flagged:
        if check.name in _EXPLAINERS:
            yield replace(_EXPLAINERS[check.name](fit, check), evidence=check)
    influence, absorption = fit.sums.get("influence"), fit.problem.rows.encoder.absorption
    singletons = absorption.n_alone if absorption else 0
    if checks and influence and (alone := influence.n_alone) > singletons:
        guard = " HC3 errors use the residual variance there." * (fit.problem.errors is HC3)
        message = (
            f"The model passes through {words.counted(alone, 'row')} whatever the outcome "
            f"(leverage 1), such as row {influence.alone[0]:,}, so some estimates rest on one row."
            f"{guard} Look for a level that only one row has."
        )
        yield Finding("leverage_one", "note", message, count=alone, rows=influence.alone)


def _varying_slopes(fit: Fit, checks: Sequence[Check]) -> Finding:
    worst, formula = max(checks, key=lambda check: check.size), fit.problem.formula
    (term, group), also = worst.terms, dict.fromkeys(c.terms for c in checks)
    others = words.listing(" by ".join(map(term_label, t)) for t in also if t != worst.terms)
    message = (
        f"The part of {term_label(term)} differs among the levels of {term_label(group)} "
        f"({words.p_clause(worst.p_adjusted)}). The model does not allow for that, so its interval "
        f"should be about {words.number(worst.size**0.5, 2)} times as wide. Fit "
        f"{formula.with_slope(term, names_in(group)).text}."
    ) + f" The same goes for {others}." * bool(others)
    return Finding("varying_slopes", "caution", message, names_in(term, group), evidence=worst)


def _unequal_slopes(fit: Fit, checks: Sequence[Check], bends: bool) -> Finding:
    worst, formula = max(checks, key=lambda check: check.size), fit.problem.formula
    number, grouping = map(term_label, worst.terms)
    crossed = [formula.spelled(sum(check.terms, ())) for check in checks]
    message = (
        f"The slope of {number} differs among the levels of {grouping} "
        f"({words.p_clause(worst.p_adjusted)}), so the gaps between them depend on {number}, and "
        f"one adjusted gap misdescribes them. Add {' + '.join(crossed)} to the formula."
    ) + " The residuals also bend, so read the new fit's checks." * bends
    return Finding("unequal_slopes", "caution", message, names_in(*worst.terms), evidence=worst)


def _drifting(fit: Fit, checks: Sequence[Check]) -> Finding:
    worst, terms = min(checks, key=lambda c: c.p_adjusted), [check.terms[0] for check in checks]
    term, also = worst.terms[0], [other for other in terms if other != worst.terms[0]]
    way = "changes" if worst.test.df > 1 else "rises" if worst.size > 0 else "falls"
    is_label = len(term) == 1 and term[0].name and fit.model.design.variables[term[0].name].levels
    held = f", or hold it fixed with strata({term[0].text})" if is_label else ""
    message = (
        f"The hazard ratio of {term_label(term)} {way} with time "
        f"({words.p_clause(worst.p_adjusted)}), so the one given is an average over the follow-up."
        + f" It also changes for {_named(also)}." * bool(also)
        + f" Look at its chart, and fit early and late periods apart{held}."
    )
    return Finding("non_proportional_hazards", "caution", message, names_in(*terms), evidence=worst)


def _curved(fit: Fit, checks: Sequence[Check]) -> Finding:
    named = [check for check in checks if check.terms]
    worst, terms = max(named or checks, key=lambda c: c.size), [c.terms[0] for c in named]
    gain = f"would explain {words.percent(min(worst.size, 1), 0)} of what is left"
    gain += f" ({words.p_clause(worst.p_adjusted)})"
    if not named:
        names = fit.model.outcome.expression.names
        rescaled = "a predictor" if fit.model.family.is_duration else fit.model.outcome.name
        message = (
            f"The residuals bend along the fit: its square {gain}. Try an interaction, or "
            f"another scale for {rescaled}."
        )
        return Finding("nonlinear", "caution", message, names, evidence=worst)
    factor = worst.terms[0][0]
    message = (
        f"The relation with {_named(terms)} is curved, so one slope misdescribes it: "
        f"adding I({factor.text}**2) {gain}."
    )
    return Finding("nonlinear", "caution", message, names_in(*terms), evidence=worst)


def _allowed_for(fit: Fit) -> tuple[Severity, str]:
    if fit.variation:
        scale = (
            f" Try another scale for {fit.model.outcome.name}." * fit.model.family.is_least_squares
        )
        return "caution", f"The intervals do not allow for this.{scale}"
    if not fit.problem.errors.is_robust:
        return "caution", f"Classical errors do not allow for this: use {HC3.spelled}."
    return "note", "The robust errors allow for this."


def _alternative(fit: Fit) -> str:
    other = fit.model.family.alternative
    return f" Compare with {option('family', other)}." if other else ""


def _unequal(fit: Fit, check: Check) -> Finding:
    severity, advice = _allowed_for(fit)
    message = (
        f"The residuals' spread changes with the predictors (Breusch–Pagan "
        f"{words.p_clause(check.test.p_value)}). {advice} Prediction intervals assume one spread."
    )
    return Finding("unequal_variance", severity, message, fit.model.outcome.expression.names)


def _non_normal(fit: Fit, check: Check) -> Finding:
    skewness, kurtosis = residual_shape(fit)
    small = fit.problem.n < _SMALL_SAMPLE
    effect = (
        "With so few rows the intervals are rough" if small else "Prediction intervals are rough"
    )
    rest = "" if small else "; those of the coefficients depend little on it with this many rows"
    message = (
        f"The residuals are far from normal (skewness {words.fixed(skewness, 1)}, excess kurtosis "
        f"{words.fixed(kurtosis, 1)}). {effect}{rest}."
    )
    names = fit.model.outcome.expression.names
    return Finding("non_normal_residuals", "caution" if small else "note", message, names)


def _overdispersed(fit: Fit, check: Check) -> Finding:
    severity, advice = _allowed_for(fit)
    message = (
        f"The counts vary {words.number(check.size, 3)} times as much as {fit.model.family.noun} "
        f"expects. {advice} The deviance, AIC and BIC favour too many terms.{_alternative(fit)}"
    )
    return Finding("overdispersion", severity, message, fit.model.outcome.expression.names)


def _not_parallel(fit: Fit, check: Check) -> Finding:
    message = (
        f"The odds ratios differ between thresholds ({words.p_clause(check.test.p_value)}), "
        f"so each one here is an average.{_alternative(fit)}"
    )
    return Finding("non_proportional_odds", "caution", message, fit.model.outcome.expression.names)


def _autocorrelated(fit: Fit, check: Check) -> Finding:
    (name,) = names_in(*check.terms)
    message = (
        f"Residuals next to each other in {name} are alike (correlation "
        f"{words.fixed(check.size)}), so the intervals are too narrow. To allow for that, "
        f"give {option('time', name)}."
    )
    return Finding("autocorrelated", "caution", message, (name,))


def _blended(fit: Fit, check: Check) -> Finding:
    label, (term, group) = fit.model.design.labels[check.column], map(term_label, check.terms)
    message = (
        f"The coefficient of {label} blends two that differ ({words.p_clause(check.p_adjusted)}): "
        f"one between the levels of {group}, and one of about {words.number(check.size, 2)} within "
        f"them. To part the two, add a column with each level's mean of {term} as a term."
    )
    return Finding("within_differs", "caution", message, names_in(*check.terms))


def _inflated(fit: Fit, check: Check) -> Finding:
    message = (
        f"{_named(check.terms)} can nearly be worked out from the other predictors (VIF up to "
        f"{words.number(check.size, 3)}), so the data say little about each one's own part. "
        "Predictions are not harmed."
    )
    return Finding("nearly_collinear", "caution", message, names_in(*check.terms))


def _influential(fit: Fit, check: Check) -> Finding:
    rows = influential_rows(fit)
    message = (
        f"The fit leans on {words.agree(len(rows), 'row', 'rows')} "
        f"{words.listing(f'{row:,}' for row in rows)} (Cook's distance up to "
        f"{words.number(check.size, 2)}). Check the values there, and see whether the conclusion "
        f"holds without {words.agree(len(rows), 'it', 'them')}."
    )
    return Finding(
        "influential", "caution", message, tuple(fit.problem.formula.names), len(rows), rows
    )


_EXPLAINERS = {
    "breusch_pagan": _unequal,
    "jarque_bera": _non_normal,
    "overdispersion": _overdispersed,
    "proportional_odds": _not_parallel,
    "autocorrelation": _autocorrelated,
    "unit_means": _blended,
    "vif": _inflated,
    "cooks_distance": _influential,
}
