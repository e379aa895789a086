"""The pass after a fit with random terms. Its residuals are those left by the units' effects."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import log1p, nan, pi
from typing import Any

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.progress import announce
from statwright.models.fitting import residuals
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.rows import DesignBlock
from statwright.models.fitting.sandwich import add_each
from statwright.models.fitting.units import LONG_BLOCK, with_units
from statwright.models.mixed.design import RandomDesign, UnitGrouping
from statwright.models.mixed.model import MixedModel, UnitEffects
from statwright.models.mixed.variation import Variation
from statwright.numerics.arrays import Flags, Floats
from statwright.numerics.effects import EffectFactor
from statwright.numerics.least_squares import cholesky, invert

_MOST_SLOPES, _NO_SLOPE, _ALIASED = 20, 1e-9, 1e-6


@frozen
class SlopeScores:
    """How much the units' own slopes of a fixed column scatter, as a ``ratio`` to what they should.

    Under the model, the ratio times ``df`` is about chi-square.
    """

    grouping: UnitGrouping
    column: int
    ratio: float
    df: float


@frozen
class MeanScores:
    """The score test of adding each unit's mean of a column, and how far that moves its slope."""

    grouping: UnitGrouping
    column: int
    statistic: float
    move: float


def finished_fit(fit: Fit, variation: Variation, factor: EffectFactor | None) -> Fit:
    """The fit with its units. Given the ``factor`` of their precision, it is checked too."""
    effects, design = variation.effects, fit.model.design
    fit = replace(
        fit,
        problem=with_units(fit.problem, effects.design, effects.values),
        model=MixedModel.beside(fit.model, effects),
        variation=variation,
    )
    if factor is None or (working := fit.working) is None:
        return fit
    announce("Examining the residuals")
    kept, problem = fit.model.kept, fit.problem
    centre = working.centre(kept) if design.intercept else np.zeros(len(design))
    slopes = [at for at in kept.tolist() if len(design.regressors[at].parts) == 1][:_MOST_SLOPES]
    # The pass may run elsewhere, and needs none of the large arrays.
    light = replace(effects, pulls=np.empty(0), gram=None)
    step = partial(_sums, light, working, residuals.curved_columns(design, kept), slopes, centre)
    at_least = max(effects.layout.size, LONG_BLOCK)
    found = problem.rows.fold(step, add_each, at_least=at_least, sample=problem.drawn_share)
    sums = {name: found[name] for name in found.keys() & {"powers", "variance"}}
    own, by_effect = found["own"], found["by_effect"][:, : len(found["own"])]
    sums["curvature"] = _added(own, by_effect, factor, len(kept))[0]
    sums["means"] = list(_mean_scores(found, effects, factor, working, slopes))
    sums["slopes"] = list(_slope_scores(found, effects, slopes))
    figures = _shares_explained(fit, found["spread"] / problem.n)
    return replace(fit, sums={**fit.sums, **sums}, figures=figures | dict(fit.figures))


def _sums(
    effects: UnitEffects,
    working: residuals.Working,
    curved: list[int],
    slopes: list[int],
    centre: Floats,
    block: DesignBlock,
) -> dict[str, Any]:
    found, (z, units), ones = working.residuals(block), block.grouped, np.ones(len(block))
    columns = np.vstack([found.z, residuals.squared_columns(curved, centre, found), found.pearson])
    roots = ones if found.root_weights is None else found.root_weights
    x = (block.x[slopes] - centre[slopes, None]) * roots
    by_unit = np.vstack([x * found.pearson, x * x, x * roots, roots**2])
    by_effect = effects.design.matrix(z, units).T @ block.counted(np.vstack([columns, x]) * roots).T
    eta, inverse = found.eta - working.coefficients @ centre, 1 / (roots * roots)
    spread = np.array([eta, eta**2, effects.variances(z).sum(axis=0), inverse])
    sums = {
        "powers": residuals.powers(found),
        "own": block.counted(columns) @ columns.T,
        "by_effect": by_effect,
        "by_unit": effects.design.members(units).T @ block.counted(by_unit).T,
        "spread": block.counted(spread).sum(axis=1),
    }
    return sums | ({} if working.likelihood else {"variance": residuals.variance_sums(found)})


def _added(
    own: Floats, by_effect: Floats, factor: EffectFactor, rank: int
) -> tuple[Floats, Floats]:
    """From the products of the design, some further columns and the residuals, with Z and alone.

    For each further column, what ``curvature_sums`` gives if products are weighted by the rows'
    inverse covariance; and its coefficients on the design.
    """
    white = factor.whitened(factor.root.T @ by_effect[:, :-1])
    left = own[:-1, :-1] - white.T @ white
    inverse = invert(cholesky(left[:rank, :rank]))
    along = left[rank:, :rank] @ inverse
    scores = own[rank:-1, -1] - along @ (own[:rank, -1] @ inverse)
    return np.column_stack([along, scores, np.diag(left)[rank:]]), along @ inverse.T


def _by_unit(
    found: dict[str, Any], design: RandomDesign
) -> Iterator[tuple[Floats, Floats, Floats, Flags]]:
    """For each grouping: each unit's scores, squares and means, and which columns vary within."""
    for sums in design.by_grouping(found["by_unit"]):
        scores, squares, totals = np.split(sums[:, :-1], 3, axis=1)
        means = totals / sums[:, -1:]
        within = np.sum(squares - totals * means, axis=0)
        yield scores, squares, means, within > _NO_SLOPE * squares.sum(axis=0)


def _mean_scores(
    found: dict[str, Any],
    effects: UnitEffects,
    factor: EffectFactor,
    working: residuals.Working,
    slopes: list[int],
) -> Iterator[MeanScores]:
    """Mundlak's test. The units' means are Z times some effects, so its sums are already here."""
    layout, rank = effects.layout, working.transform.shape[1]
    known = [*range(rank), len(found["own"]) - 1]
    plain, by_effect = found["own"][np.ix_(known, known)], found["by_effect"][:, known]
    parts = effects.design.groupings, layout.spans, _by_unit(found, effects.design)
    for one, span, (_, squares, means, varies) in zip(*parts, strict=True):
        spread = np.zeros((layout.size, len(slopes)))
        spread[span][:: len(one.columns)] = means * one.columns.intercept
        products, across = effects.gram @ spread, spread.T @ by_effect
        own = np.block([[plain, across.T], [across, spread.T @ products]])
        order = [*range(rank), *range(rank + 1, len(own)), rank]
        sums, coefficients = _added(
            own[np.ix_(order, order)], np.hstack([by_effect, products])[:, order], factor, rank
        )
        left = sums[:, -1] - np.sum(sums[:, :-2] ** 2, axis=1)
        differ = np.diag(own)[rank + 1 :] > _NO_SLOPE * squares.sum(axis=0)
        for at in np.flatnonzero(varies & differ & (left > _ALIASED * sums[:, -1])).tolist():
            score, taken = sums[at, -2], working.transform[slopes[at]] @ coefficients[at]
            move = -taken * working.scale * score / left[at]
            yield MeanScores(one, slopes[at], float(score**2 / left[at]), float(move))


def _slope_scores(
    found: dict[str, Any], effects: UnitEffects, slopes: list[int]
) -> Iterator[SlopeScores]:
    """Each unit's score has the variance that its own effects leave. Other groupings lessen it."""
    layout, design = effects.layout, effects.design
    products = layout.split(found["by_effect"][:, len(found["own"]) :])
    parts = effects.roots, layout.blocks(effects.gram), products, _by_unit(found, design)
    for one, root, gram, product, sums in zip(design.groupings, *parts, strict=True):
        scores, squares, _, varies = sums
        product, precision = root.T @ product, root.T @ gram @ root + np.eye(len(root))
        variances = squares - np.sum(product * np.linalg.solve(precision, product), axis=1)
        for at in np.flatnonzero(varies).tolist():
            total = variances[:, at].sum()
            count = total**2 / np.sum(variances[:, at] ** 2)
            if count > 2:
                ratio = np.sum(scores[:, at] ** 2) / total * count / (count - 1)
                yield SlopeScores(one, slopes[at], float(ratio), float(count - 1))


def _shares_explained(fit: Fit, means: Floats) -> dict[str, float]:
    """Nakagawa and Schielzeth's R², with Johnson's mean variance for random slopes.

    A count's own variance on the log scale is the lognormal one at the mean count.
    """
    model, n, (mean, square, random, inverse_weight) = fit.model, fit.problem.n, means.tolist()
    fixed, residual = max(square - mean**2, 0) * n / (n - 1), model.dispersion * inverse_weight
    if model.family.is_count:
        count = fit.problem.seen.spans[model.outcome.expression].mean
        residual = log1p(sum(1 / value for value in (count, *model.family.extras.values())))
    elif model.family.likelihood:
        residual = pi**2 / 3
    total = fixed + random + residual or nan
    return {
        "icc": random / (random + residual),
        "marginal_r_squared": fixed / total,
        "conditional_r_squared": (fixed + random) / total,
    }
