"""Repeated measures in which some subjects lack a condition. In R: ``anova(lmerTest::lmer(…))``."""

from functools import partial
from math import isnan, nan

import numpy as np

from statwright.analysis.inference.arithmetic.cells import subsets, term_weights
from statwright.analysis.inference.designs.factors import Factorial, Profiles, sizes_of
from statwright.analysis.inference.facts.factorial import (
    UNTESTED,
    Crossing,
    FactorialAnova,
    TermTest,
    followed_up,
    places_in,
    terms_of,
    within_weights,
)
from statwright.analysis.inference.facts.means import is_constant
from statwright.analysis.inference.figures import Asked, Statistic
from statwright.core.errors import StatwrightError
from statwright.models.families.registry import FAMILIES
from statwright.models.fitting.fitting import fit_model
from statwright.models.fitting.problem import prepare
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Formula, RandomTerm, Term
from statwright.models.means import ReferenceGrid
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import FisherF
from statwright.numerics.estimates import JointTest
from statwright.table.arrays import table_in_parts


def _term(design: Factorial, factors: Crossing) -> Term:
    return tuple(
        Expression.column(design.aliases[2 + design.factors.index(one)]) for one in factors
    )


def formula_of(design: Factorial) -> Formula:
    """A random term stands for each of the ANOVA's errors but the last, which is the residual."""
    outcome, subject, *names = design.aliases
    within = names[len(design.between) :]
    groups = ((subject, *(within[at] for at in own)) for own in subsets(len(within))[:-1])
    terms = tuple(_term(design, factors) for factors in terms_of(design))
    random = tuple(map(RandomTerm, groups))
    return Formula(
        Expression.column(outcome), terms, categories=dict.fromkeys(names), random=random
    )


def _stacked(sizes: list[int], profiles: Profiles) -> Floats:
    """Each value, with its subject and each factor's code."""
    counts = profiles.counts.astype(np.intp)
    each = np.repeat(np.arange(len(counts)), counts)
    # The subjects that one row of counts stands for each take a fraction after its number.
    subjects = (
        profiles.rows[each] + (np.cumsum(counts)[each] - 1 - np.arange(len(each))) / counts[each]
    )
    values = profiles.values[:, each]
    at, conditions = np.nonzero(~np.isnan(values.T))
    codes = np.unravel_index(profiles.cells[each][at] * len(values) + conditions, sizes)
    return np.array([values[conditions, at], subjects[at], *codes], dtype=np.float64)


def mixed_model_anova(design: Factorial, asked: Asked) -> FactorialAnova:
    sizes = sizes_of(design.factors)
    if sum(part.n for part in design.parts) == design.basis.n_subjects:
        raise design.refusal("no subject has a value for two conditions, so none can be matched.")
    if all(map(is_constant, design.parts)):
        raise design.refusal("no term can be tested, since nothing varies within the cells.")
    arrays = design.profiles.map(partial(_stacked, sizes))
    table = table_in_parts(design.table, design.aliases, arrays, "Stacking the conditions")
    try:
        fit = fit_model(prepare(table, formula_of(design), ModelSettings(FAMILIES["linear"])))
    except StatwrightError as error:
        raise design.refusal(
            f"the subjects that lack a condition call for a mixed model. {error} Or use test "
            "anova, which leaves them out."
        ) from error
    model, names, terms = fit.model, design.aliases[2:], []
    if [len(model.design.variables[name].levels) for name in names] != sizes:
        raise design.refusal("a condition has no value. Leave out its column.")
    cells = ReferenceGrid.of(model, fit.problem, {}).means(names)
    for term in terms_of(design):
        if design.empty:
            test = model.estimates.test(*model.type_two(_term(design, term)))
        else:
            weights = term_weights(sizes, places_in(design.factors, term))
            test = model.estimates.test(weights @ cells.gradients)
        terms.append(_tested(design, term, test))
    found = FactorialAnova(
        "mixed_model",
        design,
        asked,
        UNTESTED,
        terms=terms,
        converged=bool(fit.variation and fit.variation.converged),
    )
    return followed_up(found, lambda weights, _: cells.combined(weights).estimated(model))


def _tested(design: Factorial, term: Crossing, test: JointTest) -> TermTest:
    """The model assumes sphericity, so its df are corrected by the complete subjects' ε."""
    if isnan(test.p_value):
        return TermTest(term, UNTESTED, UNTESTED)
    within = within_weights(design, term)
    epsilon = design.sums.error(within)[1] if len(within) > 1 else nan
    corrected, plain = (
        Statistic.upper("F", test.statistic, FisherF(test.df * share, test.df_residual * share))
        for share in (1.0 if isnan(epsilon) else epsilon, 1.0)
    )
    return TermTest(term, corrected, plain, epsilon=epsilon)
