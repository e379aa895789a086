"""A model's kind of standard errors, as a paper states it."""

from statwright.methods.citing.paragraph import MethodsParagraph
from statwright.models import error_kinds as kinds
from statwright.models.fitting.fit import Fit
from statwright.numerics.clustered import Clustered
from statwright.numerics.estimates import Pooled

_CLUSTERED = "Standard errors allow for {count:,} clusters of {cluster} [Liang & Zeger, 1986]."
_CORRECTED = (
    "Standard errors allow for {count:,} clusters of {cluster}, by the CR2 estimator with "
    "Satterthwaite's degrees of freedom [Bell & McCaffrey, 2002; Pustejovsky & Tipton, 2018]."
)
ERRORS = {
    kinds.CLASSICAL: "Standard errors are the classical ones.",
    kinds.AR1: "Standard errors are those of that fit.",
    kinds.HC3: "Standard errors are HC3, which allow for unequal variances "
    "[MacKinnon & White, 1985].",
    kinds.SANDWICH: "Standard errors are from the sandwich estimator [White, 1982].",
    kinds.CLUSTERED: _CLUSTERED,
    kinds.CR1: _CLUSTERED,
    kinds.SURVEY: "Standard errors are design-based, by Taylor linearisation [Binder, 1983].",
    kinds.SERIES: "Standard errors also allow for unequal variances and for any autocorrelation "
    "that remains, with Satterthwaite's degrees of freedom [Satterthwaite, 1946].",
    kinds.SATTERTHWAITE: "Tests have Satterthwaite's degrees of freedom [Satterthwaite, 1946].",
    kinds.WALD: "Tests and intervals are Wald's.",
}


def say_errors(methods: MethodsParagraph, fit: Fit) -> None:
    problem, settings, estimates = fit.problem, fit.problem.settings, fit.model.estimates
    if settings.survey_weights:
        methods.say("Rows had the sampling weights {weights}.", weights=settings.survey_weights)
    estimates = estimates.complete if isinstance(estimates, Pooled) else estimates
    sentence = _CORRECTED if isinstance(estimates, Clustered) else ERRORS[problem.errors]
    methods.say(sentence, count=problem.n_clusters, cluster=settings.cluster)
    design = {"clusters": settings.cluster, "strata": settings.strata}
    if problem.errors.by_design and any(design.values()):
        parts = (f"the {role} of {name}" for role, name in design.items() if name)
        methods.say("They allow for {design}.", design=" and ".join(parts))
