"""Fitting a prepared model by the method that suits it, on one table or on several imputed ones."""

from collections.abc import Iterable
from dataclasses import replace
from math import inf
from statistics import fmean

import numpy as np

from statwright.models.fitting.absorbing import fit_absorbed
from statwright.models.fitting.autoregressive import fit_autoregressive
from statwright.models.fitting.cox import fit_cox
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.generalised import fit_generalised
from statwright.models.fitting.laplace import fit_laplace
from statwright.models.fitting.linear import fit_linear
from statwright.models.fitting.linear_mixed import fit_linear_mixed
from statwright.models.fitting.panels import fit_panel
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.series import fit_series
from statwright.numerics.estimates import Pooled
from statwright.table.table import Table

# Likelihoods of imputed tables cannot be averaged or compared.
_AVERAGED = ("r_squared", "adj_r_squared", "pseudo_r_squared", "residual_sd", "dispersion")
# What a survey's weights maximise is no likelihood, so it gives none of these.
_LIKELIHOODS = ("log_likelihood", "aic", "bic", "theta_std_error")


def fit_model(problem: Problem, *, checked: bool = False) -> Fit:
    """A fit that is ``checked`` gathers what the checks and the finer tests need."""
    fit = _by_its_method(problem, checked=checked)
    if problem.settings.survey_weights is None:
        return fit
    return replace(fit, figures={n: v for n, v in fit.figures.items() if n not in _LIKELIHOODS})


def _by_its_method(problem: Problem, *, checked: bool) -> Fit:
    if problem.family.is_duration:
        return fit_cox(problem, checked=checked)
    if problem.formula.random:
        mixed = fit_linear_mixed if problem.family.is_least_squares else fit_laplace
        return mixed(problem, checked=checked)
    if problem.settings.shares_periods:
        return fit_panel(problem, _fit_rows, checked=checked)
    return _fit_rows(problem, checked)


def _fit_rows(problem: Problem, checked: bool = False) -> Fit:
    if problem.errors.by_period:
        return fit_series(problem, _fit_rows, checked=checked)
    if problem.settings.absorb:
        return fit_absorbed(problem, checked=checked)
    if problem.errors.serial:
        return fit_autoregressive(problem, checked=checked)
    method = fit_linear if problem.family.is_least_squares else fit_generalised
    return method(problem, checked=checked)


def comparable(fit: Fit) -> Fit:
    """A mixed model by maximum likelihood, since REML cannot compare different fixed terms."""
    if fit.variation and fit.method.restricted:
        return fit_linear_mixed(fit.problem, checked=False, restricted=False)
    return fit


def fit_pooled(problem: Problem, tables: Iterable[Table]) -> Fit:
    """Rubin's rules over a fit to each table. In R: ``mice::pool``."""
    problem = problem.within(0)
    fits = [replace(fit_model(problem.on(table)), problem=problem, sums={}) for table in tables]
    first = max(fits, key=lambda fit: len(fit.separating))
    for fit in fits:
        if len(lost := np.setxor1d(fit.model.kept, first.model.kept)):
            raise problem.refuse(
                f"{problem.design.labels[lost[0]]} can be estimated in only some imputations, "
                "so it would rest on imputed values alone. Merge rare levels, or leave it out."
            )
    # An extra parameter may be infinite in some tables, so its reciprocal is averaged.
    inverses = {n: fmean(1 / f.model.family.extras[n] for f in fits) for n in problem.family.extras}
    extras = {name: 1 / inverse if inverse else inf for name, inverse in inverses.items()}
    model = replace(
        first.model,
        family=problem.family.at(extras),
        estimates=Pooled.of([fit.model.estimates for fit in fits]),
        dispersion=fmean(fit.model.dispersion for fit in fits),
    )
    averaged = [name for name in _AVERAGED if name in first.figures]
    figures = {name: fmean(fit.figures[name] for fit in fits) for name in averaged} | extras
    classical = Pooled.of([fit.classical for fit in fits])
    return replace(first, model=model, classical=classical, figures=figures, working=None)
