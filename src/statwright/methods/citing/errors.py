"""How a model allowed for what its rows are, as a paper states it."""

from statwright.core import words
from statwright.methods.citing.paragraph import MethodsParagraph
from statwright.models import error_kinds as kinds
from statwright.models.fitting.fit import Fit
from statwright.models.time_terms import Timing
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
    if fit.timing:
        _say_timing(methods, fit.timing)
    if settings.survey_weights:
        methods.say("Rows had the sampling weights {weights}.", weights=settings.survey_weights)
    estimates = estimates.complete if isinstance(estimates, Pooled) else estimates
    sentence = _CORRECTED if isinstance(estimates, Clustered) else ERRORS[problem.errors]
    if isinstance(estimates, Clustered) and problem.family.is_duration:
        sentence = (
            "Standard errors are CR3, for {count:,} clusters of {cluster} [Mancl & DeRouen, 2001], "
            "with Satterthwaite's degrees of freedom [Bell & McCaffrey, 2002]."
        )
    methods.say(sentence, count=problem.n_clusters, cluster=settings.cluster)
    design = {"clusters": settings.cluster, "strata": settings.strata}
    if problem.errors.by_design and any(design.values()):
        parts = (f"the {role} of {name}" for role, name in design.items() if name)
        methods.say("They allow for {design}.", design=" and ".join(parts))


def _say_timing(methods: MethodsParagraph, timing: Timing) -> None:
    period, series = timing.held.axis.period, timing.of_means or timing
    if timing.within:
        methods.say(
            "Each {unit} was held fixed, and its errors were taken to be AR(1). If they wandered, "
            "and the slopes were alike, the clustered errors were drawn towards that model's.",
            unit=words.listing(timing.held.axis.within),
        )
    if timing.holds_periods:
        methods.say("Each {period} was held fixed [Mundlak, 1978].", period=period)
    if timing.of_means:
        methods.say(
            "Predictors that have one value in each {period} were judged by the series of those "
            "periods' means [Donald & Lang, 2007].",
            period=period,
        )
    if series.beneath_noise:
        methods.say("The errors were taken to be AR(1) plus independent noise.")
    elif series.on_changes:
        methods.say(
            "The estimates rest on the changes from one {period} to the next.", period=period
        )
    if held := series.held.in_words():
        methods.say("We held {held} fixed.", held=words.listing(held))
