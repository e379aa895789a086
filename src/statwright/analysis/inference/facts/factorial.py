"""ANOVA of several factors, between or within subjects. In R: ``afex::aov_ez``."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product
from math import isnan, nan
from typing import TypeVar

import numpy as np

from statwright.analysis.inference.arithmetic.cells import crossed, subsets, term_weights
from statwright.analysis.inference.designs.factors import Factor, Factorial, cell_labels, sizes_of
from statwright.analysis.inference.facts.anova import Noise, Posthoc, Squares
from statwright.analysis.inference.facts.means import group_means
from statwright.analysis.inference.figures import Asked, Bounded, Row, Statistic
from statwright.analysis.inference.records import HypothesisTest, Pair
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.numerics.arrays import Floats
from statwright.numerics.contrasts import Contrasts, Protection, pair_weights

MOST_PAIRED, _MOST_PAIRS, UNEVEN = 50, 5000, 1.5
UNTESTED = Statistic("F", nan, nan)
Crossing = tuple[Factor, ...]
Estimator = Callable[[Floats, bool], Contrasts]
"""From weights on the cells, and whether their variances are pooled."""


@frozen
class TermTest:
    """``plain`` is ``statistic`` without any correction. ``robust`` lets the variances differ.

    ``generalised`` is Olejnik and Algina's η², for factors that were all manipulated.
    """

    factors: Crossing
    statistic: Statistic
    plain: Statistic
    robust: Statistic | None = None
    epsilon: float = nan
    squares: Squares | None = None
    generalised: float = nan

    @property
    def name(self) -> str:
        return ":".join(factor.name for factor in self.factors)

    @property
    def shares(self) -> Squares:
        """The squares that its F implies, which a mixed model has too. In R: ``F_to_eta2``."""
        df1, df2 = (self.plain.dfs.get(name, nan) for name in ("df1", "df2"))
        return Squares(self.plain.value * df1, df2, df1, df2)

    def partial_eta_squared(self, asked: Asked) -> Bounded:
        corrected = self.statistic.dfs
        return self.shares.eta_squared(
            asked, Noise(self.shares.df1, corrected["df1"], corrected["df2"])
        )

    @property
    def fields(self) -> Row:
        between, within = self.squares.sums if self.squares else (nan, nan)
        return {
            "term": self.name,
            **({"statistic": nan, "df1": nan, "df2": nan} | self.statistic.fields),
            "p_uncorrected": self.plain.p_value,
            "p_robust": self.robust.p_value if self.robust else nan,
            "epsilon": self.epsilon,
            "sum_of_squares": between,
            "ss_residual": within,
            "partial_eta_squared": self.shares.share,
            "generalised_eta_squared": self.generalised,
        }


@frozen(kw_only=True)
class FactorialAnova(HypothesisTest[Factorial]):
    """Its ``statistic`` is that of the leading term. If it ``is_guarded``, robust tests decide.

    ``pairs`` compare each factor's levels on average, and ``simple_pairs`` those of a leading
    interaction's first factor within its others. ``means`` are each factor's, and last those of
    the factors ``shown``.
    """

    TABLES = ("terms", "groups", "means", "pairs", "simple_pairs")
    KEPT_EMPTY = ("pairs", "simple_pairs")
    terms: Sequence[TermTest]
    is_guarded: bool = False
    equal_var: bool = False
    posthoc: Posthoc | None = None
    converged: bool = True
    means: Sequence[Row] = ()
    simple_pairs: Sequence[Pair] = ()

    def deciding(self, term: TermTest) -> Statistic:
        """The robust test, if it is called for and gives another verdict."""
        robust, rejects = term.robust, self.asked.rejects
        if self.is_guarded and robust and not isnan(robust.p_value):
            return (
                robust
                if rejects(robust.p_value) != rejects(term.statistic.p_value)
                else term.statistic
            )
        return term.statistic

    @property
    def clear(self) -> list[TermTest]:
        """The highest interactions first, and among those the clearest."""
        clear = (term for term in self.terms if self.asked.rejects(self.deciding(term).p_value))
        return sorted(clear, key=lambda term: (-len(term.factors), self._clarity(term)))

    def _clarity(self, term: TermTest) -> tuple[float, float]:
        test = self.deciding(term)
        return (2, 0) if isnan(test.p_value) else (float(f"{test.p_value:.6g}"), -test.value)

    @property
    def lead(self) -> TermTest:
        return self.clear[0] if self.clear else min(self.terms, key=self._clarity)

    @property
    def shown(self) -> Crossing:
        """The factors of a leading interaction, or else the leading one and one more."""
        every = dict.fromkeys((*self.lead.factors, *self.design.named))
        kept = [*every][: max(2, len(self.lead.factors))]
        return tuple(factor for factor in self.design.named if factor in kept)

    @property
    def overruling(self) -> Statistic | None:
        deciding = self.deciding(self.lead)
        return None if deciding is self.lead.statistic else deciding

    @property
    def deciding_p(self) -> float:
        return self.deciding(self.lead).p_value

    @property
    def values(self) -> Row:
        row = self.lead.fields
        return {name: row[name] for name in ("term", "generalised_eta_squared", "epsilon")}

    @property
    def is_model(self) -> bool:
        """Whether it is a mixed model's, and so has no sums of squares."""
        return self.design.keeps and self.design.n_lacking > 0

    def posthoc_for(self, factor: Factor) -> Posthoc:
        return self.posthoc or (
            "holm" if factor.is_within else "tukey" if self.pools else "games-howell"
        )

    @property
    def pools(self) -> bool:
        """Whether its means and pairs take the cells' variances as equal."""
        if self.posthoc in ("tukey", "games-howell"):
            return self.posthoc == "tukey"
        return self.equal_var or self.is_model or not self.design.sums.has_spreads


def terms_of(design: Factorial) -> list[Crossing]:
    return [tuple(design.named[at] for at in own) for own in subsets(len(design.named))[1:]]


def places_in(factors: Sequence[Factor], term: Crossing) -> tuple[int, ...]:
    return tuple(at for at, factor in enumerate(factors) if factor in term)


def within_weights(design: Factorial, term: Crossing) -> Floats:
    return term_weights(sizes_of(design.within), places_in(design.within, term))


def factorial_anova(
    design: Factorial, asked: Asked, equal_var: bool = False, posthoc: Posthoc | None = None
) -> FactorialAnova:
    sums = design.sums
    if not sums.df:
        raise design.refusal(
            "each cell has one case, which leaves nothing to test against. If one column names "
            f"blocks or subjects, give it as {option('subject')}. Or fit no interaction, with "
            "regress."
        )
    if posthoc == "games-howell" and not sums.has_spreads:
        raise design.refusal("a cell has one case, and Games–Howell needs two in each.")
    strata = (term_weights(sizes_of(design.within), own) for own in subsets(len(design.within)))
    noise = float(np.nansum([sums.error(within)[0] for within in strata]))
    terms = [_tested(design, term, noise, spherical=equal_var) for term in terms_of(design)]
    sizes = sums.n[sums.n > 0]
    found = FactorialAnova(
        "factorial_anova"
        if not design.within
        else "mixed_anova"
        if design.between
        else "repeated_anova",
        design,
        asked,
        UNTESTED,
        terms=terms,
        # With cells of much the same size, F holds whatever their variances.
        is_guarded=bool(not equal_var and sizes.max() > UNEVEN * sizes.min()),
        equal_var=equal_var,
        posthoc=posthoc,
    )
    return followed_up(found, sums.contrasts)


def _tested(design: Factorial, term: Crossing, noise: float, *, spherical: bool) -> TermTest:
    sums, within = design.sums, within_weights(design, term)
    between = sums.hypothesis(sizes_of(design.between), places_in(design.between, term))
    error, epsilon = sums.error(within)
    if isnan(error) or not len(between):
        return TermTest(term, UNTESTED, UNTESTED)
    effect, df = sums.squares(between, within), len(within)
    squares, robust = Squares(effect, error, len(between) * df, sums.df * df), None
    if design.between and sums.has_spreads:
        robust = replace(
            sums.unpooled_test(between, within), basis="allowing for unequal variances"
        )
    statistic = squares.test(1.0 if spherical else epsilon)
    epsilon = epsilon if df > 1 else nan
    return TermTest(
        term, statistic, squares.test(), robust, epsilon, squares, effect / (effect + noise)
    )


F = TypeVar("F", bound=FactorialAnova)


def followed_up(found: F, estimator: Estimator) -> F:
    """With its leading test, and the means and pairs that explain it."""
    design, lead, alpha = found.design, found.lead, found.asked.alpha
    if isnan(lead.statistic.p_value):
        raise design.refusal("no term can be tested, since nothing varies within the cells.")
    means = []
    for term in dict.fromkeys([*((factor,) for factor in design.named), found.shown]):
        rows = estimator(_means(design, term), found.pools).rows(alpha)
        name = ":".join(factor.name for factor in term)
        each = zip(cell_labels(term), rows, strict=True)
        means += [{"term": name, "group": label} | row for label, row in each]
    pairs = [pair for one in design.named for pair in _pairs(found, estimator, one, ())]
    first, *others = lead.factors
    simple = [*_pairs(found, estimator, first, tuple(others))] if others and found.clear else []
    groups = group_means(design, found.asked)
    return replace(
        found,
        statistic=lead.statistic,
        effects={"partial_eta_squared": lead.partial_eta_squared(found.asked)},
        groups=groups,
        means=means,
        pairs=pairs,
        simple_pairs=simple,
    )


def _means(design: Factorial, term: Crossing) -> Floats:
    """Weights on the cells for each combination of these factors. The others weigh equally."""
    each = product(*(np.eye(size)[:, None] for size in sizes_of(term)))
    even = {one: np.full((1, len(one.levels)), 1 / len(one.levels)) for one in design.factors}
    chosen = (even | dict(zip(term, rows, strict=True)) for rows in each)
    return np.vstack([crossed([*weights.values()]) for weights in chosen])


def _pairs(
    found: FactorialAnova, estimator: Estimator, factor: Factor, within: Crossing
) -> Iterator[Pair]:
    """All pairs of its levels, which hold together within each combination of the others."""
    posthoc, k, strata = found.posthoc_for(factor), len(factor.levels), cell_labels(within)
    if posthoc == "none" or k > MOST_PAIRED or len(strata) * k * (k - 1) > 2 * _MOST_PAIRS:
        return
    protection: Protection = "tukey" if posthoc == "games-howell" else posthoc
    each = _means(found.design, (*within, factor)).reshape(len(strata), k, -1)
    for stratum, means in zip(strata, each, strict=True):
        rows = estimator(pair_weights(k) @ means, found.pools).rows(found.asked.alpha, protection)
        where = {"term": factor.name} | ({"within": stratum} if within else {})
        for (first, second), row in zip(combinations(factor.levels, 2), rows, strict=True):
            yield Pair.of(first, second, row, **where)
