"""What every way of fitting a model hands back."""

from collections.abc import Mapping
from dataclasses import field
from math import log
from typing import Any

import numpy as np

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.progress import announce
from statwright.core.spelling import option
from statwright.models.fitting.likelihood import LikelihoodRatios
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.residuals import Working
from statwright.models.formula.terms import Term
from statwright.models.mixed.variation import Variation
from statwright.models.regression.model import RegressionModel
from statwright.models.time_terms import Timing
from statwright.numerics.arrays import WHOLE_BELOW, Flags, Floats, Ints
from statwright.numerics.estimates import Estimates
from statwright.numerics.least_squares import independent_columns, invert, upper


@frozen
class FitMethod:
    """Its ``prefix`` goes before the family's name, and a ``title`` replaces the family's.

    A ``restricted`` likelihood cannot be compared between models that have different terms.
    """

    prefix: str = ""
    title: str = ""
    penalised: bool = False
    restricted: bool = False


@frozen
class Fit:
    """``figures`` are the fit's values, and ``sums`` those that the checks need.

    ``ratios`` is there when likelihood ratios stand in for Wald's tests of terms, and
    ``profiled`` says that they give the coefficients' intervals too. A model with random terms
    has a ``variation``. Robust errors that are ``floored`` are at least the classical ones.
    The ``timing`` says how a time axis was allowed for.
    A linear fit has the ``spreads`` of its ``Decomposition``.
    """

    method: FitMethod
    problem: Problem
    model: RegressionModel
    classical: Estimates
    figures: Mapping[str, Any]
    working: Working | None = None
    sums: Mapping[str, Any] = field(default_factory=dict)
    ratios: LikelihoodRatios | None = None
    profiled: bool = False
    separating: tuple[Term, ...] = ()
    variation: Variation | None = None
    floored: bool = False
    timing: Timing | None = None
    spreads: Mapping[int, float] | None = None


@frozen
class Decomposition:
    """The QR decomposition of the kept columns, with the outcome as one more column."""

    kept: Ints
    relations: Floats
    factor: Floats
    magnitudes: Floats

    @classmethod
    def of(cls, problem: Problem, y_shift: float = 0.0, *, sample: float = 0.0) -> "Decomposition":
        """Its pass also draws a ``sample`` of that share."""
        announce("Factoring the design")
        factor = problem.rows.triangle(y_shift, sample)
        if not np.isfinite(factor).all():
            raise problem.refuse(
                "a term is undefined or too large in some rows. If those were imputed, "
                f"{option('imputer', 'pmm')} keeps to values that occur."
            )
        # A shifted column still has the rounding of its own size, unless its numbers are whole.
        shifts = np.append(problem.design.shifts, y_shift) * ~_are_exact(problem)
        magnitudes = np.linalg.norm(factor, axis=0) + abs(shifts * factor[0, 0])
        if absorption := problem.rows.encoder.absorption:
            magnitudes += absorption.magnitudes
        kept, relations = independent_columns(factor[:, :-1], magnitudes[:-1])
        if not len(kept):
            raise problem.refuse("every term is 0 in every row.")
        # Shares have a known variance, so with classical errors they need no row to spare.
        spare = problem.family.has_trials and not problem.errors.is_robust
        if problem.n + spare <= len(kept) + problem.n_absorbed:
            size = len(problem.design) + problem.n_absorbed
            raise problem.refuse(
                f"it has {words.counted(size, 'coefficient')} and only "
                f"{words.counted(problem.n, 'complete row')}. A model needs more rows than that."
            )
        if len(relations):
            factor = upper(factor[:, [*kept, -1]])
        return cls(kept, relations, factor, magnitudes)

    @property
    def rank(self) -> int:
        return len(self.kept)

    @property
    def spreads(self) -> dict[int, float]:
        """Each kept column's length beyond the first, and last the outcome's, under the key -1.

        After an intercept, that is its standard deviation times one factor for them all.
        """
        lengths = np.linalg.norm(self.factor[1:], axis=0).tolist()
        return dict(zip([*self.kept.tolist(), -1], lengths, strict=True))

    def transform(self) -> Floats:
        """The matrix that makes the design orthonormal. An aliased column's row is 0."""
        matrix = np.zeros((len(self.magnitudes) - 1, self.rank))
        matrix[self.kept] = invert(self.factor[:-1, :-1])
        return matrix


def _are_exact(problem: Problem) -> Flags:
    """Whether each column of the design, and then the outcome, holds whole numbers as they were."""
    factors = [next(iter(regressor.term), None) for regressor in problem.design.regressors]
    spans = (
        factor and problem.seen.spans.get(factor)
        for factor in (*factors, problem.outcome.expression)
    )
    return np.array([bool(s and s.whole and max(-s.low, s.high) < WHOLE_BELOW) for s in spans])


def criteria(log_likelihood: float, n_parameters: int, n: int) -> dict[str, float]:
    """In R: ``logLik``, ``AIC`` and ``BIC``."""
    return {
        "log_likelihood": log_likelihood,
        "aic": 2 * n_parameters - 2 * log_likelihood,
        "bic": log(n) * n_parameters - 2 * log_likelihood,
    }
