"""The R code that repeats a regression on the data frame ``d``, where R has a way to."""

import re
from collections.abc import Iterator
from dataclasses import replace

from statwright.analysis.regression.design_text import corrected
from statwright.analysis.regression.series_r_call import is_repeatable, series_call
from statwright.methods import rcode
from statwright.models.design import Variable
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.neighbours import time_step
from statwright.models.formula.tokens import PLAIN_NAME
from statwright.table.table import Table

_MOST_LISTED, _MOST_DUMMIES = 12, 2000
_IN_SURVEY = {
    "linear": ("survey::svyglm",),
    "logistic": ("survey::svyglm", "family = quasibinomial"),
    "binomial": ("survey::svyglm", "family = quasibinomial"),
    "poisson": ("survey::svyglm", "family = quasipoisson"),
    "ordinal": ("survey::svyolr",),
    "cox": ("survey::svycoxph",),
}
# Rows scaled by the roots of their working weights are a plain linear model.
_WHITENED = (
    "w <- sqrt(fit$weights); x <- w * model.matrix(fit)[, !is.na(coef(fit)), drop = FALSE]; "
    'fit <- lm(x %*% na.omit(coef(fit)) + w * residuals(fit, "working") ~ x - 1)'
)
_PIECE = re.compile(rf"[0-9.]+(?:e[-+]?[0-9]+)?|`((?:[^`]|``)+)`|({PLAIN_NAME})(\()?|\*\*")


def r_call(fit: Fit, table: Table) -> str:
    """``table`` is as it was read. The code's value is the table of coefficients."""
    if not _is_in_r(fit) or fit.problem.settings.cluster not in (None, *table.columns):
        return ""
    rows = _survey(fit) if fit.problem.errors.by_design else _rows(fit)
    lines = [*rcode.expansion(table.counts_in), *_columns(fit, table), *rows]
    if fit.timing and fit.problem.errors.by_period:
        return series_call(fit, lines, _formula(fit))
    # A formula's strata() is known to coxph only by its bare name.
    lines += ["library(survival)"] * bool(fit.problem.formula.strata)
    return "; ".join([*lines, f"fit <- {_fitting(fit)}", _coefficients(fit)])


def _is_in_r(fit: Fit) -> bool:
    problem, family, errors = fit.problem, fit.model.family, fit.problem.errors
    settings, estimates = problem.settings, corrected(fit)
    variables, influence = problem.design.variables, fit.sums.get("influence")
    unlinked = (f for r in problem.formula.random if not r.correlated for t in r.terms for f in t)
    differs = (
        fit.timing and not is_repeatable(fit),
        fit.floored and errors.is_robust,
        errors.by_row and influence and influence.n_alone,
        family.has_slopes_by_level and (errors.is_robust or fit.method.penalised),
        family.is_ordered and len(fit.model.levels) < 3,
        errors.serial and problem.design.offsets,
        # nlme cannot take a name that needs quotes.
        errors.serial and any(rcode.name(name) != name for name in problem.formula.names),
        # lme4 lets the levels of a category correlate, even after two bars.
        any(factor.name and variables[factor.name].levels for factor in unlinked),
        # Our table has a column of its own for a time that is worked out.
        family.is_duration and not problem.formula.outcome.name,
        problem.n_absorbed > _MOST_DUMMIES,
        estimates and (family.is_duration or not family.has_one_predictor),
        estimates and estimates.is_guessed and estimates.unseen.any(),
        settings.survey_weights and not (errors.by_design and family.name in _IN_SURVEY),
        settings.survey_weights and (settings.weights or settings.absorb or fit.method.penalised),
    )
    return bool(family.in_r) and not any(differs)


def _in_r(text: str) -> str:
    """Our spelling of a formula, with its names quoted as R quotes them."""

    def piece(found: re.Match[str]) -> str:
        if found[3] or not (found[1] or found[2]):
            return found[0].replace("**", "^")
        return rcode.name(found[2] or found[1].replace("``", "`"))

    return _PIECE.sub(piece, text)


def _columns(fit: Fit, table: Table) -> Iterator[str]:
    """Each category with our order of levels, and each date or ordinal as its numbers."""
    problem, outcome = fit.problem, fit.model.outcome
    variables = list(problem.design.variables.values())
    if not fit.model.family.has_one_predictor:
        variables.append(Variable(outcome.name, "category", outcome.levels))
    for variable in (variable for variable in variables if variable.levels):
        own, levels = f"d${rcode.name(variable.name)}", variable.levels
        value = rcode.factor(variable.name, levels, "d$", None)
        if len(levels) > _MOST_LISTED and variable.name != outcome.name:
            value = f"relevel(factor({own}), {rcode.texts(levels[:1])})"
        if value != own or variable.name == outcome.name:
            yield f"{own} <- {rcode.as_factor(value) if value == own else value}"
    names, used = (
        dict.fromkeys([*problem.formula.names, *problem.settings.columns]),
        problem.rows.table,
    )
    yield from rcode.as_numbers(
        table.column(n)
        for n in names
        if n in table.columns
        and not used.column(n).is_labelled
        and used.column(n).type != "identifier"
    )


def _rows(fit: Fit) -> Iterator[str]:
    problem, settings = fit.problem, fit.problem.settings
    gapped = [name for name, _ in problem.used.gaps if name != settings.period]
    if problem.errors.serial:
        steps = "seq_len(nrow(d))"
        if settings.time is not None:
            time, step = (
                f"d${rcode.name(settings.time)}",
                time_step(problem.rows.table.tally(settings.time)),
            )
            yield f"d <- d[order({time}), ]"
            steps = f"cumsum(c(1, round(diff({time}) / {rcode.number(step)})))"
        yield f"d$.step <- {steps}"
    if gapped:
        yield f"d <- d[complete.cases(d[{rcode.texts(gapped)}]), ]"
        if trials := problem.outcome.expression.trials:
            yield f"d <- subset(d, {_in_r(trials.text)} > 0)"
        if settings.weights in gapped:
            yield f"d <- subset(d, {rcode.name(str(settings.weights))} > 0)"


def _survey(fit: Fit) -> Iterator[str]:
    """Rows that lack only the model's columns stay in the design."""
    settings, gapped = fit.problem.settings, [name for name, _ in fit.problem.used.gaps]
    named = settings.survey_weights, settings.cluster, settings.strata
    weights, units, strata = (name and rcode.name(name) for name in named)
    if lacking := [name for name in gapped if name in named]:
        yield f"d <- subset(d[complete.cases(d[{rcode.texts(lacking)}]), ], {weights} > 0)"
    if fit.problem.survey_units.n_lone:
        yield 'options(survey.lonely.psu = "adjust")'
    layers = f"strata = ~{strata}, nest = TRUE" if strata else ""
    design = rcode.call(
        "survey::svydesign", f"~{units or 1}", layers, f"weights = ~{weights}", "data = d"
    )
    yield f"design <- {design}"
    if others := [name for name in gapped if name not in named]:
        yield f"design <- design[complete.cases(d[{rcode.texts(others)}]), ]"


def _formula(fit: Fit) -> str:
    problem, outcome = fit.problem, fit.model.outcome
    whole = replace(problem.formula, categories={}, follow_up=None).text
    left, right = _in_r(outcome.expression.text), _in_r(whole[len(outcome.expression.text) :])
    if fit.model.family.is_binary:
        event = outcome.levels[1:]
        own = rcode.labelled(outcome.name, event) if outcome.expression.name else left
        left = f"I({own} == {rcode.labels(event)})"
    if follow_up := problem.formula.follow_up:
        left = rcode.surv(follow_up, left)
    dummies = "".join(f"factor({rcode.name(name)}) + " for name in problem.settings.absorb)
    return left + right.replace("~ ", f"~ {dummies}", 1)


def _fitting(fit: Fit) -> str:
    problem, family, formula = fit.problem, fit.model.family, _formula(fit)
    weights = f"weights = {rcode.name(name)}" if (name := problem.settings.weights) else ""
    if problem.errors.by_design:
        function, *more = _IN_SURVEY[family.name]
        return rcode.call(function, formula, "design", *more)
    if problem.errors.serial:
        return rcode.call("nlme::gls", formula, "d", "nlme::corAR1(form = ~.step)")
    if problem.formula.random and family.is_least_squares:
        return rcode.call("lmerTest::lmer", formula, "d", weights)
    if problem.formula.random:
        return rcode.call("glmmTMB::glmmTMB", formula, "d", family.law_in_r)
    if family.is_duration:
        cluster = f"cluster = {rcode.name(name)}" if (name := problem.settings.cluster) else ""
        return rcode.call(*family.in_r, formula, "d", cluster)
    function, *more = family.in_r
    firth = "method = brglm2::brglmFit" * fit.method.penalised
    return rcode.call(function, formula, *more, "data = d", weights, firth)


def _coefficients(fit: Fit) -> str:
    problem, errors = fit.problem, fit.problem.errors
    if not errors.is_robust or errors.by_design or problem.family.is_duration:
        return "summary(fit)"
    if errors.by_row:
        return "lmtest::coeftest(fit, sandwich::vcovHC(fit))"
    groups = f"factor(d${rcode.name(str(problem.settings.cluster))})"
    if corrected(fit):
        is_plain = problem.family.is_least_squares and not problem.settings.weights
        test = rcode.call("clubSandwich::coef_test", "fit", '"CR2"', f"cluster = {groups}")
        return test if is_plain else f"{_WHITENED}; {test}"
    covariance = rcode.call("sandwich::vcovCL", "fit", groups)
    if "cluster_correction" in fit.sums:
        covariance = rcode.call("sandwich::vcovCL", "fit", groups, '"HC0"', "cadjust = FALSE")
        covariance += f" * {fit.sums['cluster_correction']:.10g}"
    return rcode.call("lmtest::coeftest", "fit", covariance, f"df = {problem.n_clusters - 1}")
