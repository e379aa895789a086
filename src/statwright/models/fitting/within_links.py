"""Slopes from within a panel's series for a model with a link, by least squares again and again.

A count's series and periods each multiply its rate, as in a negative binomial model with fixed
effects. For chances such effects would be biased or infinite. There they are taken out of the gaps
between outcome and prediction, so the slopes keep the meaning that they have in the pooled model.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from statwright.core.frozen import frozen
from statwright.models.absorbed.effects import Absorption
from statwright.models.families.family import Family
from statwright.models.fitting.absorbing import less_levels
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.likelihood import Objective
from statwright.models.fitting.neighbours import OrderedRows
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.rows import BlockEncoder, DesignBlock, ModelRows
from statwright.models.fitting.within_slopes import WithinSlopes
from statwright.numerics.arrays import Floats
from statwright.numerics.fold import Batch

_MOST_ROUNDS, _ROUGH_ROUNDS, _NUDGE = 20, 3, 1e-4
# In standard errors, and on the link's scale.
_SETTLED, _LONGEST_STEP = 0.01, 1.5
Linearising = Callable[[DesignBlock, Batch], DesignBlock]


@frozen(kw_only=True)
class _WorkingEncoder(BlockEncoder):
    """Its blocks are those of a linear model that stands in for the true one."""

    plain: BlockEncoder
    linearising: Linearising

    def encode(self, batch: Batch) -> DesignBlock:
        batch = self.complete(batch)
        return self.absorbed(self.linearising(self.plain.encode(batch), batch), batch)


def settled_slopes(
    problem: Problem, ordered: OrderedRows, pooled: Fit, columns: list[int], means: Floats, df: int
) -> WithinSlopes | None:
    """None if they do not settle. ``means`` are those of the design."""
    family, slopes, excess = pooled.model.family, np.zeros(len(columns)), 0.0
    plain, spreads = problem.rows.encoder, _spreads(problem, means)[columns]
    found: WithinSlopes | None = None
    for done in range(_MOST_ROUNDS):
        linearising: Linearising
        if family.is_count:
            last = _Rates.of(found) if found else None
            if found and last and done <= _ROUGH_ROUNDS:
                shown, weight = found.rows.fold(partial(_excess_sums, last, problem.n / df))
                excess = max(excess + shown / weight, 0.0)
            linearising = partial(_of_counts, excess, last)
        else:
            values = with_slopes_given(pooled, columns, slopes)
            linearising = partial(_of_chances, family, values, means, columns, slopes)
        encoder = _WorkingEncoder(**vars(plain), plain=plain, linearising=linearising)
        rows, centres, _ = less_levels(
            replace(problem, rows=ModelRows(problem.rows.table, encoder))
        )
        correlation = found.correlation if found and done >= _ROUGH_ROUNDS else None
        if not (found := WithinSlopes.of(rows, ordered, columns, centres, df, correlation)):
            return None
        step = found.classical.values - slopes
        moved = np.linalg.norm(np.linalg.solve(found.classical.root, step))
        if done > _ROUGH_ROUNDS * family.is_count and moved < _SETTLED:
            return found
        reach = 0 if family.is_count else np.linalg.norm(step * spreads) / _LONGEST_STEP
        slopes = slopes + step / max(float(reach), 1)
    return None


def _spreads(problem: Problem, means: Floats) -> Floats:
    return np.sqrt(problem.rows.fold(partial(_squares_about, means)) / problem.n)


def _squares_about(means: Floats, block: DesignBlock) -> Floats:
    return np.asarray(np.sum((block.x - means[:, None]) ** 2, axis=1))


def with_slopes_given(pooled: Fit, columns: list[int], slopes: Floats) -> Floats:
    """The coefficients of the pooled model, if these columns had these slopes."""
    model, contrasts = pooled.model, pooled.model.slopes(columns)
    root, values = pooled.classical.root, model.estimates.values
    start = values + root @ np.linalg.lstsq(contrasts @ root, slopes - contrasts @ values)[0]
    if model.family.likelihood is None:
        return np.asarray(start)
    lengths = np.linalg.norm(root, axis=1, keepdims=True)
    axes, sizes, _ = np.linalg.svd(root / lengths.clip(1e-300), full_matrices=False)
    free = lengths * (axes * sizes)[:, sizes > 1e-12]
    rows, unit = pooled.problem.rows, np.eye(model.width)
    objective = Objective(rows, model.family.likelihood, unit, start, free, 1e-12)
    timing = pooled.timing
    # Slopes that were judged by the periods' means may be net of a trend, which these rows lack.
    judged = list(timing.common[1:]) if timing and timing.of_means else []
    return objective.maximise(start, model.slopes([*columns, *judged])).point


def _of_chances(
    family: Family,
    values: Floats,
    means: Floats,
    columns: list[int],
    slopes: Floats,
    block: DesignBlock,
    _: Batch,
) -> DesignBlock:
    """An ordinal outcome is scored by its level's number."""
    likelihood, eta = family.likelihood, block.predictors(values, block.x)
    assert likelihood is not None

    def expected(nudge: float) -> Floats:
        found = likelihood.expected(eta + nudge)
        return np.asarray(np.arange(len(found)) @ found if family.is_ordered else found[-1])

    low, high = expected(-_NUDGE), expected(_NUDGE)
    x = (block.x - means[:, None]) * (high - low) / (2 * _NUDGE)
    x[0] = 1
    return replace(block, x=x, y=block.y - (low + high) / 2 + slopes @ x[columns], offset=None)


@frozen(eq=False)
class _Rates:
    """The log rates of the last round, with the parts of the series and the periods."""

    absorption: Absorption
    columns: list[int]
    slopes: Floats
    intercept: float

    @classmethod
    def of(cls, found: WithinSlopes) -> "_Rates":
        slopes, absorption = found.classical.values, found.rows.encoder.absorption
        assert absorption is not None
        intercept = found.means[-1] - slopes @ found.means[found.columns]
        return cls(absorption, found.columns, slopes, float(intercept))

    def logs(self, block: DesignBlock, batch: Batch) -> Floats:
        fitted = self.absorption.fitted(self.absorption.codes(batch.columns))
        within = self.slopes @ (block.x - fitted[:-1])[self.columns]
        return block.shifted(self.intercept + fitted[-1] + within)


def _of_counts(excess: float, last: _Rates | None, block: DesignBlock, batch: Batch) -> DesignBlock:
    """``excess`` is the variance of a log rate, which keeps large series from deciding alone."""
    eta = np.log(block.y + 0.5) if last is None else last.logs(block, batch).clip(-20, 50)
    means = np.exp(eta)
    working = replace(block, y=eta + block.y / means - 1)
    return replace(working, y=working.net(), weights=1 / (1 / means + excess), offset=None)


def _excess_sums(last: _Rates, widening: float, block: DesignBlock) -> Floats:
    """Their ratio is the variance that the residuals have beyond what their weights say."""
    assert block.weights is not None
    residuals = block.net(last.intercept) - last.slopes @ block.x[last.columns]
    sums = block.weighed(np.array([widening * block.weights * residuals**2 - 1, block.weights]))
    return np.asarray(sums.sum(axis=1))
