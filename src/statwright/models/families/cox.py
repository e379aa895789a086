"""Times that may be censored, by their hazard. In R: ``survival::coxph``.

A status chooses this family, and it has a fit of its own, so the registry does not list it. Given
the baseline, its likelihood is that of Poisson counts.
"""

from statwright.models.families.family import Family, LinkFunction
from statwright.models.families.poisson import CountLikelihood

FAMILY = Family(
    "cox",
    "a Cox model",
    "Cox regression with Efron's ties",
    outcome="duration",
    link=LinkFunction("log hazard", " in log hazard", "hazard ratio"),
    subject="the hazard is",
    likelihood=CountLikelihood(),
    in_r=("survival::coxph",),
)
