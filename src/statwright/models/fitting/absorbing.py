"""Least squares on what absorbed categories leave of each column. In R: ``lm`` with dummies."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from math import nan, sqrt
from operator import add

import numpy as np

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.progress import announce
from statwright.core.spelling import option
from statwright.models.absorbed.effects import Absorption
from statwright.models.absorbed.model import AbsorbedModel, LevelEffects
from statwright.models.design import Variable, exact_shift
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.linear import fit_linear
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.residuals import curved_columns
from statwright.models.fitting.rows import BlockEncoder, ModelRows
from statwright.models.formula.arithmetic import Expression
from statwright.numerics.arrays import Floats, sums_by_code
from statwright.numerics.dummies import MOST_FACTORED, Dummies, DummyLeverage, Pairs, pair_weights
from statwright.numerics.fold import Batch, merged_by_key

_BLOCK_ROWS, _LEVERAGE_WORK, _MOST_FOR_CLUSTERS = 1 << 18, 2e7, 1 << 24
# The effects are right to about 1e-9 of a column's length, where rounding would leave 1e-14.
_ROUGHER = 1e5


@frozen
class _LevelSums:
    """Weighted sums of some columns in each level, whose first is all ones, and their ``own``.

    ``clusters`` has each level's highest cluster code, and minus its lowest.
    """

    sums: Sequence[Floats]
    pairs: Pairs
    own: Floats
    clusters: Sequence[Floats]

    @property
    def inside(self) -> list[bool]:
        """For each category, whether its levels lie within the clusters."""
        return [bool(np.all(ends.sum(axis=0) <= 0)) for ends in self.clusters]

    def merge(self, other: "_LevelSums") -> "_LevelSums":
        return _LevelSums(
            list(map(add, self.sums, other.sums)),
            merged_by_key(self.pairs, other.pairs, add),
            self.own + other.own,
            list(map(np.maximum, self.clusters, other.clusters)),
        )


@frozen
class _Summing:
    """The columns are the design, the outcome less ``shift``, and squares about ``centres``."""

    encoder: BlockEncoder
    sizes: dict[str, int]
    shift: float
    centres: dict[int, float]

    def step(self, batch: Batch) -> _LevelSums:
        block, sizes = self.encoder.encode(batch), list(self.sizes.values())
        squares = ((block.x[at] - centre) ** 2 for at, centre in self.centres.items())
        columns = np.vstack([block.x, block.net(self.shift), *squares])
        weighted, codes = block.weighed(columns), np.array([batch[n] for n in self.sizes], np.intp)
        sums, clusters = list[Floats](), list[Floats]()
        for own, size in zip(codes, sizes, strict=True):
            sums.append(sums_by_code(own, size, weighted).T)
            if block.cluster is not None:
                clusters.append(np.full((2, size), -np.inf))
                for ends, sign in zip(clusters[-1], (1.0, -1.0), strict=True):
                    np.maximum.at(ends, own, sign * block.cluster)
        pairs = pair_weights(codes, sizes, weighted[0])
        return _LevelSums(sums, pairs, weighted @ columns.T, clusters)


def _absorption(
    problem: Problem, names: Sequence[str], centres: dict[int, float]
) -> tuple[Absorption, Dummies, _LevelSums, Floats]:
    """Last come the cross-products of what the levels leave of the columns after the first."""
    table, width = problem.rows.table, len(problem.design)
    sizes = {name: len(table.column(name).levels) for name in names}
    sizes = dict(sorted(sizes.items(), key=lambda item: -item[1]))
    span = problem.seen.spans[problem.outcome.expression]
    found = _summed(
        problem, _Summing(problem.rows.encoder, sizes, exact_shift(span.low, span.high), centres)
    )
    dummies, weight = Dummies([sums[:, 0] for sums in found.sums], found.pairs), found.own[0, 0]
    announce("Absorbing the levels")
    effects = dummies.solved([sums[:, 1:] for sums in found.sums], found.own.diagonal()[1:])
    if effects is None:
        raise problem.refuse(f"too few rows link the levels of {words.listing(sizes)} to solve it.")
    within = found.own[1:, 1:] - sum(
        s[:, 1:].T @ e for s, e in zip(found.sums, effects, strict=True)
    )
    effects = [e - total @ e / weight for e, total in zip(effects, dummies.totals, strict=True)]
    absorption = Absorption(
        tuple(sizes),
        [np.pad(own[:, :width], ((0, 0), (1, 0))) for own in effects],
        dummies.rank - 1,
        dummies.has_exact_rank,
        _ROUGHER * np.sqrt(found.own.diagonal()[: width + 1]) * (np.arange(width + 1) > 0),
        max((int(np.sum(problem.seen.levels[n] == 1)) for n in problem.settings.absorb), default=0),
        None,
        any(found.inside[:1]),
    )
    return absorption, dummies, found, within


def less_levels(problem: Problem) -> tuple[ModelRows, Floats, Floats]:
    """The rows with their encoder's groups absorbed.

    For the design's columns and last the outcome, it gives the means and the shares that are left.
    """
    encoder, span = problem.rows.encoder, problem.seen.spans[problem.outcome.expression]
    absorption, _, found, within = _absorption(problem, encoder.groups, {})
    means = found.own[0] / found.own[0, 0]
    means[-1] += exact_shift(span.low, span.high)
    left = np.append(0, within.diagonal()) / found.own.diagonal().clip(1e-300)
    return replace(problem.rows, encoder=replace(encoder, absorption=absorption)), means, left


def fit_absorbed(problem: Problem, *, checked: bool) -> Fit:
    centres, width = _centres(problem) if checked else {}, len(problem.design)
    absorption, dummies, found, within = _absorption(problem, problem.settings.absorb, centres)
    names, weight = absorption.names, found.own[0, 0]
    leverage = _leverage(problem, dummies, absorption.n_crossing, checked=checked)
    absorption = replace(absorption, leverage=leverage)
    rows = replace(problem.rows, encoder=replace(problem.rows.encoder, absorption=absorption))
    fit = fit_linear(replace(problem, rows=rows), checked=checked)
    if len(fit.model.kept) < 2:
        raise problem.refuse(
            f"no term varies once {words.listing(names)} {words.agree(len(names), 'is', 'are')} "
            f"absorbed. Leave out of {option('absorb')} what determines the terms."
        )
    if checked and fit.working:
        fit = replace(fit, sums={**fit.sums, "curvature": _curvature(fit, within, list(centres))})
    if problem.errors.by_cluster and "clusters" not in fit.sums:
        fit = _with_nesting(fit, found)
    total = found.own[width, width] - found.own[0, width] ** 2 / weight
    absorbed = AbsorbedModel.beside(fit.model, _level_effects(fit, dummies))
    return replace(fit, model=absorbed, figures={**fit.figures, **_figures(fit, total)})


def _centres(problem: Problem) -> dict[int, float]:
    """The mean of each column whose square the check of curvature tries."""
    design, spans = problem.design, problem.seen.spans
    factors: dict[int, Expression] = {
        at: design.regressors[at].term[0] for at in curved_columns(design, np.arange(len(design)))
    }
    return {at: spans[factor].mean - design.shifts[at] for at, factor in factors.items()}


def _summed(problem: Problem, summing: _Summing) -> _LevelSums:
    budget, size = problem.rows.table.budget, sum(summing.sizes.values())
    width, names = len(problem.design) + len(summing.centres), words.listing(summing.sizes)
    budget.afford(16 * size * (width + 3), f"sums for the {size:,} levels of {names}")

    def merge(first: _LevelSums, second: _LevelSums) -> _LevelSums:
        both = first.merge(second)
        count = sum(pair.nnz for pair in both.pairs.values())
        budget.afford(12 * count, f"a count for each combination of {names} that occurs")
        return both

    announce("Summing within levels")
    found = problem.rows.fold_batches(summing.step, merge, max(size, _BLOCK_ROWS))
    if not np.isfinite(found.own).all():
        raise problem.refuse("a term is too large in some rows. Change its units.")
    return found


def _leverage(
    problem: Problem, dummies: Dummies, n_crossing: int, *, checked: bool
) -> DummyLeverage | None:
    """HC3 and CR2 errors need it. The check of influence goes without if it would take long."""
    others, errors, table = dummies.n_others, problem.errors, problem.rows.table
    size = 8 * others * (len(dummies.totals[0]) + others)
    if errors.by_row and others > MOST_FACTORED:
        raise problem.refuse(
            f"HC3 errors need each row's leverage, which is out of reach with over "
            f"{MOST_FACTORED:,} levels beside the largest category's. Use {option('cluster')}."
        )
    corrected = problem.cluster_places(len(problem.design) + n_crossing) is not None
    if needed := errors.by_row or (corrected and size <= _MOST_FOR_CLUSTERS):
        table.budget.afford(size, "the absorbed levels' leverages")
    cheap = others <= MOST_FACTORED and others * (problem.n + others**2 / 50) <= _LEVERAGE_WORK
    wanted = needed or (checked and cheap and size <= table.budget.room)
    return dummies.leverage() if wanted else None


def _curvature(fit: Fit, within: Floats, squared: list[int]) -> Floats:
    """As ``curvature_sums`` gives them, from the cross-products of what the levels leave.

    The square of the fit is not known before the levels are absorbed, so its row is 0.
    """
    assert fit.working is not None
    width, working = len(fit.model.design), fit.working
    chosen = width + np.flatnonzero(np.isin(squared, fit.model.kept))
    design, outcome = within[chosen, : width - 1], within[chosen, width - 1]
    scores = (outcome - design @ working.coefficients[1:]) / working.scale
    sums = np.column_stack([design @ working.transform[1:], scores, within[chosen, chosen]])
    return np.pad(sums, ((0, 1), (0, 0)))


def _with_nesting(fit: Fit, found: _LevelSums) -> Fit:
    """Levels that lie within clusters cost no degrees of freedom, as in ``fixest`` and Stata.

    Nor do clusters of one row count. Residuals that sum to 0 in each cluster say nothing of the
    mean's error, so that keeps its classical part.
    """
    problem, estimates = fit.problem, fit.model.estimates
    counts = (int(np.count_nonzero(sums[:, 0])) for sums in found.sums)
    if not (nested := max(compress(counts, found.inside), default=0)):
        return fit
    cluster, n, df = str(problem.settings.cluster), problem.n, fit.classical.df
    alone = np.count_nonzero(problem.seen.levels[cluster]) - problem.n_clusters
    by_rows, groups = (n - alone - 1) / (df + nested - alone - 1), problem.n_clusters
    root = np.column_stack(
        [estimates.root * sqrt(by_rows * df / (n - 1)), fit.classical.root[:, 0]]
    )
    model = replace(fit.model, estimates=replace(estimates, root=root))
    sums = {**fit.sums, "cluster_correction": by_rows * groups / (groups - 1)}
    return replace(fit, model=model, sums=sums)


def _level_effects(fit: Fit, dummies: Dummies) -> tuple[LevelEffects, ...]:
    absorption, table = fit.problem.rows.encoder.absorption, fit.problem.rows.table
    assert absorption is not None
    weights, found = np.append(-fit.model.estimates.values, 1), []
    parts = absorption.names, absorption.effects, dummies.totals, dummies.islands
    for name, effects, total, islands in zip(*parts, strict=True):
        used = total > 0
        variable = Variable(name, "category", tuple(compress(table.column(name).levels, used)))
        found.append(LevelEffects(variable, (effects @ weights)[used], islands[used]))
    return tuple(found)


def _figures(fit: Fit, total: float) -> dict[str, float]:
    """``total`` is the outcome's sum of squares before anything is absorbed."""
    residual, n = fit.figures["ss_residual"], fit.problem.n
    unexplained = residual / total if total > 0 else nan
    return {
        "r_squared": 1 - unexplained,
        "adj_r_squared": 1 - unexplained * (n - 1) / fit.classical.df,
        "within_r_squared": fit.figures["r_squared"],
        "ss_model": total - residual,
        "ss_total": total,
        "df_absorbed": fit.problem.n_absorbed,
    }
