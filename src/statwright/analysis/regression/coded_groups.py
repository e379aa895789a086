"""A number with a few whole values may be the codes of groups, so it is tried as groups too."""

from dataclasses import replace

import numpy as np

from statwright.analysis.regression.readings import WidestGap, widest_gap
from statwright.core.errors import StatwrightError
from statwright.core.findings import Evidence, Finding
from statwright.core.frozen import frozen
from statwright.core.words import p_clause
from statwright.models.design import names_in
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.fitting import fit_model
from statwright.models.formula.terms import Term
from statwright.models.regression.model import RegressionModel
from statwright.numerics.estimates import JointTest

_MOST_GROUPS, _FEWEST_IN_GROUP, _WIDEST_SPAN = 10, 3, 1000
_MOST_TRIED, _FEW_CELLS, _MOST_COEFFICIENTS = 3, 200_000, 100
# A line that accounts for this much of the groups' statistic tells their story well enough.
_ENOUGH = 0.7


@frozen
class CodedGroups(Evidence):
    """The ``model`` with a column as groups, their ``test``, and their ``misfit`` to a line."""

    name: str
    model: RegressionModel
    test: JointTest
    misfit: JointTest
    gap: WidestGap | None
    alpha: float

    @property
    def n_groups(self) -> int:
        return len(self.model.design.variables[self.name].levels)

    @property
    def overrules(self) -> bool:
        """Whether the groups clearly differ, and in a way that the slope misses."""
        whole, missed = (test.statistic * _each(test) for test in (self.test, self.misfit))
        is_clear = max(self.test.p_value, self.misfit.p_value) < self.alpha
        return bool(is_clear and missed > (1 - _ENOUGH) * whole)

    @property
    def finding(self) -> Finding:
        message = (
            f"{self.name} has only {self.n_groups} values, and they differ in a way that one slope "
            f"misses ({p_clause(self.misfit.p_value)}). If they stand for groups, write "
            f"C({self.name}) in the formula."
        )
        return Finding("coded_groups", "caution", message, (self.name,), evidence=self)


def _each(test: JointTest) -> float:
    """An F is a chi-square for each of its degrees of freedom."""
    return test.df if np.isfinite(test.df_residual) else 1


def coded_groups(fit: Fit) -> dict[Term, CodedGroups]:
    """Each takes another fit, so a large model tries only its first term."""
    design = fit.model.design
    if not design.intercept or len(design) > _MOST_COEFFICIENTS:
        return {}
    terms = list(design.terms)[: None if fit.problem.n * len(design) <= _FEW_CELLS else 1]
    coded = [term for term in terms if _may_be_codes(fit, term)][:_MOST_TRIED]
    return {term: found for term in coded if (found := _as_groups(fit, term))}


def _may_be_codes(fit: Fit, term: Term) -> bool:
    design, table, name = fit.model.design, fit.problem.rows.table, term[0].name
    if len(term) > 1 or not name or design.is_shared(term[0]):
        return False
    if name in (*names_in(design.offsets), *table.structure.columns):
        return False
    if any(name in names_in(*random.terms) for random in fit.problem.formula.random):
        return False
    variable = design.variables[name]
    if variable.type != "number" or variable.is_pair or variable.unit or not variable.whole:
        return False
    if variable.high - variable.low > _WIDEST_SPAN or not fit.model.columns_of(term):
        return False
    tally = table.tally(name)
    return len(tally) <= _MOST_GROUPS and tally.n >= 2 * _FEWEST_IN_GROUP * len(tally)


def _as_groups(fit: Fit, term: Term) -> CodedGroups | None:
    problem, name = fit.problem, term[0].name
    formula = replace(problem.formula, categories={**problem.formula.categories, name: None})
    try:
        grouped = fit_model(problem.again(problem.rows.table, formula))
    except StatwrightError:
        return None
    model, runs = grouped.model, dict[object, list[int]]()
    for at, regressor in enumerate(model.design.regressors):
        if term[0] in regressor.term:
            runs.setdefault(tuple(p for p in regressor.parts if p[0] != term[0]), []).append(at)
    # Its own term and each interaction have a run of columns, one for each later level.
    columns = [at for run in runs.values() for at in run]
    codes = np.array(model.design.variables[name].levels, np.float64)
    is_whole = all(len(run) == len(codes) - 1 for run in runs.values())
    if not is_whole or len(codes) < 3 or not np.isin(columns, model.kept).all():
        return None
    # A tiny group's robust error can be far too small, so the plain test is used.
    is_thin = grouped.problem.seen.levels[name].min() < _FEWEST_IN_GROUP
    estimates = grouped.classical if is_thin and problem.errors.by_row else model.estimates
    slopes, along = model.slopes(columns), (codes[2:] - codes[0]) / (codes[1] - codes[0])
    off_line = np.column_stack([-along, np.eye(len(along))])
    misfit = estimates.test(np.kron(np.eye(len(slopes) // (len(codes) - 1)), off_line) @ slopes)
    level = problem.settings.level
    gap = widest_gap(model, term, level) if len(runs) == 1 else None
    return CodedGroups(name, model, estimates.test(slopes), misfit, gap, 1 - level)
