"""The pass after a fit of several linear predictors, whose rows have a residual for each."""

from functools import partial
from operator import add
from typing import Any

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.progress import announce
from statwright.models.fitting.likelihood import Objective
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.residuals import Influence, curved_columns
from statwright.models.fitting.rows import DesignBlock
from statwright.models.fitting.sandwich import add_each, blocks_for_leverages, grouped_meat
from statwright.numerics.arrays import Floats, Ints, sums_by_code
from statwright.numerics.clustered import ClusterSums, products_by_code
from statwright.numerics.estimates import JointTest
from statwright.numerics.likelihoods import Derivatives, Likelihood, information

_SLIGHT, _NOTHING_LEFT = 1e-4, 1e-9


@frozen
class _Examiner:
    """The ``point`` weighs the transformed design, and ``root`` is that of its covariance."""

    likelihood: Likelihood
    transform: Floats
    point: Floats
    root: Floats
    curved: list[int]
    centres: Floats

    def sums(self, block: DesignBlock) -> dict[str, Any]:
        z, squares = self.transform.T @ block.x, (block.x[self.curved] - self.centres[:, None]) ** 2
        found = self.likelihood.derivatives(block.predictors(self.point, z), block.y)
        return {
            "influence": self._influence(block, z, found),
            "scores": block.weighed(found.slope) @ squares.T,
            "information": information(np.vstack([z, squares]), found, block.mass),
        }

    def _influence(self, block: DesignBlock, z: Floats, found: Derivatives) -> Influence:
        """Pregibon's one step towards the fit without a row, as Lesaffre and Albert widened it."""
        size, n = found.slope.shape
        moves = np.moveaxis(self.root.reshape(size, len(z), -1).transpose(0, 2, 1) @ z, 2, 0)
        spread, weights = moves @ moves.transpose(0, 2, 1), np.zeros((n, size, size))
        for (k, m), curvature in found.curvature.items():
            weights[:, k, m] = weights[:, m, k] = curvature
        own = 1.0 if block.weights is None else block.weights[:, None, None]
        hat, slopes = own * weights @ spread, own * found.slope.T[..., None]
        leverage, steps = np.einsum("nkk->n", hat), slopes + hat @ slopes
        strong = leverage > _SLIGHT
        steps[strong] = np.linalg.solve((1 + 1e-9) * np.eye(size) - hat[strong], slopes[strong])
        cooks = np.sum(steps * (spread @ steps), axis=(1, 2)) / self.root.shape[1]
        logs = np.minimum(found.log_likelihood, 0)
        return Influence.among(block, np.exp(logs), np.sqrt(-2 * logs), leverage, cooks)


@frozen
class _Scorer:
    """Scores and information, in the coordinates of the ``root`` of the parameters' covariance."""

    likelihood: Likelihood
    transform: Floats
    point: Floats
    root: Floats

    def _at(self, block: DesignBlock) -> tuple[Floats, Derivatives]:
        z = self.transform.T @ block.x
        return z, self.likelihood.derivatives(block.predictors(self.point, z), block.y)

    def scores(self, block: DesignBlock) -> Floats:
        z, found = self._at(block)
        scores = self.root.T @ np.vstack([slope * z for slope in found.slope])
        return scores if block.weights is None else scores * block.weights

    def cluster_sums(self, places: Ints, block: DesignBlock) -> ClusterSums:
        assert block.cluster is not None
        (z, found), codes, count = self._at(block), places[block.cluster], places[-1] + 1
        whole = np.zeros((count, len(found.slope), len(z), len(found.slope), len(z)))
        for (k, m), curvature in found.curvature.items():
            own = products_by_code(codes, count, z, block.weighed(abs(curvature)))
            whole[:, k, :, m] = whole[:, m, :, k] = own if k == m else -own
        leverages = self.root.T @ whole.reshape(count, len(self.point), -1) @ self.root
        scores = sums_by_code(codes, count, block.counted(self.scores(block)))
        return ClusterSums(scores.T, leverages)


def level_sandwich(
    problem: Problem, objective: Objective, point: Floats, root: Floats
) -> dict[str, Any]:
    """What the chosen errors need."""
    scorer = _Scorer(objective.likelihood, objective.transform, point, root)
    if (places := problem.cluster_places(len(point))) is None:
        return grouped_meat(problem, scorer.scores, root.shape[1])
    shape = blocks_for_leverages(places, len(point))
    return {"clusters": problem.rows.fold(partial(scorer.cluster_sums, places), add, **shape)}


def level_sums(
    problem: Problem, objective: Objective, point: Floats, root: Floats, kept: Ints
) -> dict[str, Any]:
    """The rows of greatest influence, and for each straight line a score test of its square."""
    announce("Examining the residuals")
    design, size, rank = problem.design, problem.n_predictors, len(kept)
    curved, spans = curved_columns(design, kept), problem.seen.spans
    means = np.array([spans[design.regressors[at].term[0]].mean for at in curved])
    centres = (means - design.shifts[curved]) * design.intercept
    examiner = _Examiner(objective.likelihood, objective.transform, point, root, curved, centres)
    width = size * (root.shape[1] + 3 * size)
    found = problem.rows.fold(examiner.sums, add_each, width=width)
    whole = found["information"].reshape(size, rank + len(curved), size, -1)
    # An ordinal model gives a square one slope, which all of its thresholds share.
    slopes, tests = np.ones((1, size)) if problem.family.is_ordered else np.eye(size), {}
    for at, column in enumerate(curved):
        own = slopes @ whole[:, rank + at, :, rank + at] @ slopes.T
        shared = slopes @ whole[:, rank + at, :, :rank].reshape(size, -1) @ root
        left, score = own - shared @ shared.T, slopes @ found["scores"][:, at]
        if np.linalg.eigvalsh(left)[0] > _NOTHING_LEFT * own.trace():
            tests[column] = JointTest(float(score @ np.linalg.solve(left, score)), len(score))
    return {"influence": found["influence"], "squares": tests}
