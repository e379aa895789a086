"""Means and covariances that use every observed value, and Little's test of their patterns."""

from collections.abc import Sequence
from dataclasses import field
from math import inf, nan

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats
from statwright.numerics.estimates import JointTest
from statwright.numerics.incomplete import MOST_COLUMNS, PatternSumsOf, Unfittable, fit_normal
from statwright.numerics.moments import Moments
from statwright.table.table import Table

_FEWEST = 3


@frozen
class NormalEstimates:
    """A correlation is NaN for columns never seen together. ``notes`` say what was left out."""

    names: Sequence[str] = ()
    mean: Floats = field(default_factory=lambda: np.empty(0))
    sd: Floats = field(default_factory=lambda: np.empty(0))
    correlation: Floats = field(default_factory=lambda: np.empty((0, 0)))
    test: JointTest = field(default=JointTest(nan, 0))
    notes: tuple[str, ...] = ()


def normal_estimates(table: Table, moments: dict[str, Moments]) -> NormalEstimates:
    """In R: ``norm::em.norm`` and ``naniar::mcar_test``."""
    names = [name for name, m in moments.items() if m.n >= _FEWEST and 0 < m.sd < inf]
    notes: list[str] = []
    if len(names) > MOST_COLUMNS:
        return NormalEstimates(
            notes=(f"For EM and Little's test, name up to {MOST_COLUMNS} columns.",)
        )
    while names:
        centres, scales = np.array([(moments[name].mean, moments[name].sd) for name in names]).T
        try:
            fit = fit_normal(table.fold(PatternSumsOf(names, centres, scales)))
        except Unfittable as fault:
            if fault.column is None:
                notes.append(f"There is no Little's test, since {fault}. Name fewer columns.")
                break
            notes.append(
                f"EM and Little's test leave out {names.pop(fault.column)}, which {fault}."
            )
        else:
            covariance = np.where(fit.patterns.pairs.any(axis=0), fit.covariance, nan)
            mean, test = centres + scales * fit.mean, fit.littles_test()
            test = test if test.df else JointTest(nan, 0)
            sd = np.sqrt(np.diag(covariance))
            correlation = covariance / np.outer(sd, sd)
            return NormalEstimates(names, mean, sd * scales, correlation, test, (*notes,))
    return NormalEstimates(notes=tuple(notes))
