"""Sandwich errors, gathered in the same pass as the sums for the checks."""

from collections.abc import Mapping
from functools import partial
from math import sqrt
from typing import Any

import numpy as np

from statwright.analysis.regression import residuals
from statwright.analysis.regression.problem import Problem
from statwright.core.progress import announce
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.contingency import CountsOf
from statwright.numerics.estimates import Estimates, root_of
from statwright.table.formula.arithmetic import Expression

FEW_EVENTS, FEWEST_CLUSTERS_EACH, _MOST_CELLS = 5, 5, 20_000_000


def cluster_codes(problem: Problem) -> int:
    """How many codes the cluster column has, used or not."""
    name = problem.request.cluster
    return 0 if name is None else len(problem.survey.levels[name])


def n_clusters(problem: Problem) -> int:
    name = problem.request.cluster
    return 0 if name is None else int(np.count_nonzero(problem.survey.levels[name]))


def thinly_clustered(problem: Problem) -> list[str]:
    """The categories and two-valued numbers that have a value in only a few of the clusters."""
    cluster, table, thin = problem.request.cluster, problem.rows.table, []
    if cluster is None:
        return []
    for name in problem.design.variables:
        span = problem.survey.spans.get(Expression.column(name))
        if name != cluster and (span is None or span.few):
            coded = table.as_labels(name)
            sizes = len(coded.column(name).levels), cluster_codes(problem)
            if sizes[0] * sizes[1] <= _MOST_CELLS:
                spread = np.count_nonzero(coded.fold(CountsOf((name, cluster), sizes)), axis=1)
                thin += [name] * bool(spread[spread > 0].min() < FEWEST_CLUSTERS_EACH)
    return thin


def residual_sums(
    problem: Problem, working: residuals.Working, kept: Ints, *, checked: bool
) -> dict[str, Any]:
    """What the chosen errors need and, if the fit is to be ``checked``, what the checks do."""
    announce("Examining the residuals")
    errors, sums = problem.request.errors_for(problem.family), dict[str, residuals.Sum]()
    if errors == "hc3":
        sums["meat"] = residuals.hc3_meat
    elif errors == "clustered":
        sums["scores"] = partial(residuals.cluster_scores, cluster_codes(problem))
    if checked or problem.family == "poisson":
        sums["powers"] = residuals.powers
    if problem.family == "poisson":
        sums["positive"] = residuals.count_positive
    if checked:
        sums["influence"] = residuals.Influence.of
    if checked and not problem.request.ar1:
        columns = residuals.curved_columns(problem.design, kept)
        # Squares about the mean give the same test, with less cancellation.
        centre = working.centre(kept) if problem.design.intercept else np.zeros(len(problem.design))
        sums["curvature"] = partial(residuals.curvature_sums, columns, centre)
        if problem.family == "linear":
            sums["variance"] = residuals.variance_sums
    return residuals.gather(problem.rows, working, sums, cluster_codes(problem))


def sandwich(
    problem: Problem, classical: Estimates, sums: Mapping[str, Any], *, floored: bool = False
) -> Estimates:
    """In R: ``sandwich::vcovHC(fit)`` or ``sandwich::vcovCL(fit, cluster)``.

    The sums are in coordinates where the classical covariance is the identity. Separated rows
    and rare events leave almost no residuals, so their errors are ``floored`` at the classical.
    """
    meat: Floats | None = sums.get("meat")
    df, correction = classical.df, 1.0
    if "scores" in sums:
        groups = n_clusters(problem)
        meat, df = sums["scores"] @ sums["scores"].T, groups - 1
        correction = groups / (groups - 1)
        if problem.family == "linear":
            correction *= (problem.n - 1) / classical.df
    if meat is None:
        return classical
    root = classical.root @ root_of(meat, float(floored)) * sqrt(correction)
    # Scores that sum to 0 within every cluster leave rounding noise, which is no standard error.
    void = np.linalg.norm(root, axis=1) < 1e-7 * np.linalg.norm(classical.root, axis=1)
    return Estimates(classical.values, np.where(void[:, None], 0.0, root), df)
