"""Plans, posteriors and fitted distributions, as the methods of a paper state them."""

from collections.abc import Sequence

from statwright.analysis.probability.planning import StudyPlan
from statwright.core import words
from statwright.methods.citing.paragraph import MethodsParagraph
from statwright.numerics.laws.continuous import Beta

_UNKNOWN = {"power": "power", "n": "sample size", "effect": "least detectable effect"}
_WORKS = {"power_survival": " [Schoenfeld, 1983]", "power_proportion": ""}
_FAMILIES = {"chi2": "chi-square", "f": "F", "bernoulli": "Bernoulli", "poisson": "Poisson"}


def plan_methods(plan: StudyPlan) -> MethodsParagraph:
    study = plan.design
    work = _WORKS.get(study.method, " [Cohen, 1988]")
    return MethodsParagraph().say(
        f"We computed the {{unknown}} for a {{test}} at α = {{alpha}}, from {{basis}}{work}.",
        unknown=_UNKNOWN[plan.unknown],
        test=study.test,
        alpha=words.number(plan.alpha),
        basis=study.basis,
    )


def posterior_methods(prior: Beta, level: float) -> MethodsParagraph:
    shape = ", ".join(map(words.number, (prior.alpha, prior.beta)))
    return MethodsParagraph().say(
        f"We updated a Beta({shape}) prior for each proportion with a binomial likelihood "
        f"[Gelman et al., 2013], and give equal-tailed {words.level_of(level)} credible intervals."
    )


def fit_methods(family: str, names: Sequence[str], level: float) -> MethodsParagraph:
    intervals = "from the estimates' exact distributions"
    if family in ("bernoulli", "binomial", "discrete"):
        intervals = "by Wilson's method [Wilson, 1927]"
    elif family in ("t", "chi2", "f", "beta"):
        intervals = "by Wald's method, on the log scale for positive parameters"
    return MethodsParagraph().say(
        "We fitted the {family} distribution to {names} by maximum likelihood, "
        f"with {words.level_of(level)} intervals {intervals}.",
        family=_FAMILIES.get(family, family),
        names=words.listing(names) or "the values",
    )
