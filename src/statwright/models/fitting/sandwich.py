"""Sandwich errors, gathered in the same pass as the sums for the checks."""

from collections.abc import Callable, Mapping
from functools import partial
from math import sqrt
from typing import Any

import numpy as np

from statwright.core.progress import announce
from statwright.models.fitting import clusters, residuals
from statwright.models.fitting.parallel import crossing_sums, shared_slopes
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.rows import DesignBlock
from statwright.models.fitting.survey import unit_totals
from statwright.models.formula.arithmetic import Expression
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.clustered import Clustered
from statwright.numerics.estimates import Estimates, root_of

FEW_EVENTS, _ROWS_A_CLUSTER = 5, 32
Sum = Callable[[residuals.Residuals], Any]


def thinly_clustered(problem: Problem) -> list[str]:
    """The categories and two-valued numbers that have a value in only a few of the clusters."""
    if (cluster := problem.settings.cluster) is None:
        return []
    spans = {n: problem.seen.spans.get(Expression.column(n)) for n in problem.design.variables}
    names = [name for name, span in spans.items() if name != cluster and (span is None or span.few)]
    return clusters.in_few_clusters(problem.rows, names)


def residual_sums(
    problem: Problem, working: residuals.Working, kept: Ints, *, checked: bool
) -> dict[str, Any]:
    """What the chosen errors need and, if the fit is to be ``checked``, what the checks do."""
    announce("Examining the residuals")
    errors, family, sums = problem.errors, problem.family, dict[str, Sum]()
    absorption, size = problem.rows.encoder.absorption, 0
    width = len(problem.design) + (absorption.n_crossing if absorption else 0)
    places = None if absorption and not absorption.leverage else problem.cluster_places(width)
    if errors.by_row:
        sums["meat"] = residuals.hc3_meat
    elif places is not None:
        sums["clusters"] = partial(residuals.cluster_sums, places, absorption)
    elif errors.by_cluster and (size := clusters.listed_codes(problem.rows, len(kept))):
        sums["scores"] = partial(residuals.cluster_scores, size)
    if problem.settings.weights:
        sums["log_weights"] = residuals.log_weights
    has_dispersion = not (family.is_least_squares or family.has_levels)
    if checked or has_dispersion:
        sums["powers"] = residuals.powers
    if has_dispersion:
        sums["saturated"] = residuals.saturated
    if family.is_count:
        sums["positive"] = residuals.count_positive
    if family.has_trials:
        sums["trials"] = residuals.count_trials
    absorbs = bool(problem.settings.absorb)
    if checked and (working.dummies or not absorbs):
        sums["influence"] = residuals.Influence.of
    # The design that Breusch and Pagan's test takes is then the one that was made orthonormal.
    is_altered = absorbs or problem.rows.encoder.weights or problem.rows.given or errors.by_period
    is_orthonormal = problem.design.intercept and not is_altered
    if checked and not errors.serial:
        columns = residuals.curved_columns(problem.design, kept)
        # Squares about the mean give the same test, with less cancellation.
        centre = working.centre(kept) if problem.design.intercept else np.zeros(len(problem.design))
        if not absorbs:
            sums["curvature"] = partial(residuals.curvature_sums, columns, centre)
        if family.is_least_squares and not problem.settings.survey_weights:
            sums["variance"] = partial(residuals.variance_sums, with_design=not is_orthonormal)
        if not absorbs and (slopes := shared_slopes(problem, kept)):
            sums["crossings"] = partial(crossing_sums, slopes, columns, centre)
    step = partial(_each, working, sums)
    shape = {"at_least": size} if places is None else blocks_for_leverages(places, width)
    found = problem.rows.fold(step, add_each, **shape) if sums else {}
    if "variance" in found and is_orthonormal:
        found["variance"][1:-1, 1:-1] = np.eye(len(kept))
    if size:
        scores = found.pop("scores")
        found["meat"] = scores @ scores.T
    elif places is None:
        found |= grouped_meat(problem, working.scores, len(kept))
    return found


def blocks_for_leverages(places: Ints, width: int) -> dict[str, int]:
    """Each block gives a matrix for every cluster, so it should have many rows of each."""
    return {"width": 2 * width, "at_least": _ROWS_A_CLUSTER * int(places[-1] + 1)}


def grouped_meat(problem: Problem, scores: clusters.Scores, width: int) -> dict[str, Any]:
    """The meat of a sandwich by clusters or by a survey's design, in a pass of its own."""
    if problem.errors.by_design:
        return {"meat": problem.survey_units.meat(unit_totals(problem.rows, scores, width))}
    if problem.errors.by_cluster:
        return {"meat": clusters.cluster_meat(problem.rows, scores, width, problem.n_clusters)}
    return {}


def _each(
    working: residuals.Working, sums: Mapping[str, Sum], block: DesignBlock
) -> dict[str, Any]:
    found = working.residuals(block)
    return {name: function(found) for name, function in sums.items()}


def add_each(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    return {name: value + second[name] for name, value in first.items()}


def sandwich(
    problem: Problem, classical: Estimates, sums: Mapping[str, Any], *, floored: bool = False
) -> Estimates:
    """In R: ``sandwich::vcovHC``, ``clubSandwich::vcovCR``, ``sandwich::vcovCL`` or ``svyglm``.

    The sums are in coordinates where the classical covariance is the identity. Separated rows
    and rare events leave almost no residuals, so their errors are ``floored`` at the classical.
    """
    if found := sums.get("clusters"):
        absorbed = bool(problem.settings.absorb)
        return Clustered.of(
            classical, found, problem.n_clusters, floored=floored, absorbed=absorbed
        )
    meat: Floats | None = sums.get("meat")
    if meat is None:
        return classical
    df, correction = classical.df, 1.0
    if problem.errors.by_design:
        df = max(problem.survey_units.df + 1 - len(meat), 1)
    elif groups := problem.n_clusters:
        df, correction = groups - 1, 1.0 if problem.family.is_duration else groups / (groups - 1)
        if problem.family.is_least_squares:
            correction *= (problem.n - 1) / classical.df
    root = classical.root @ root_of(meat, float(floored)) * sqrt(correction)
    # Scores that sum to 0 within every cluster leave rounding noise, which is no standard error.
    void = np.linalg.norm(root, axis=1) < 1e-7 * np.linalg.norm(classical.root, axis=1)
    return Estimates(classical.values, np.where(void[:, None], 0.0, root), df)
