"""What a fit says of its clusters and its sampling weights."""

from collections.abc import Iterator

import numpy as np

from statwright.core import words
from statwright.core.findings import Finding, Measured
from statwright.methods.mixed_gain import mixed_model_advice
from statwright.methods.structure.text import counted_units
from statwright.models.design import names_in, term_label
from statwright.models.fitting.clusters import FEWEST_CLUSTERS_EACH
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.sandwich import thinly_clustered
from statwright.numerics.clustered import Clustered
from statwright.numerics.estimates import Pooled

# Tipton (2015) finds that corrected tests keep their level from four degrees of freedom up.
_FEW_CLUSTERS, _FEW_DF = 30, 4


def corrected(fit: Fit) -> Clustered | None:
    """The fit's estimates, or those of one imputation, if they have small-sample errors."""
    estimates = fit.model.estimates
    estimates = estimates.complete if isinstance(estimates, Pooled) else estimates
    return estimates if isinstance(estimates, Clustered) else None


def errors_in_words(fit: Fit) -> str:
    problem, settings = fit.problem, fit.problem.settings
    own = problem.errors.wording.format(count=problem.n_clusters, cluster=settings.cluster)
    if problem.errors.by_design and (design := _design(fit)):
        return f"{own} from {design}"
    return f"{'CR3' if problem.family.is_duration else 'CR2'} {own}" if corrected(fit) else own


def _design(fit: Fit) -> str:
    problem, settings = fit.problem, fit.problem.settings
    parts = [counted_units(settings.cluster, problem.n_clusters)] if settings.cluster else []
    if settings.strata:
        count = int(np.count_nonzero(problem.survey_units.used))
        parts.append(f"{words.counted(count, 'stratum', 'strata')} of {settings.strata}")
    return " in ".join(parts)


def design_sentences(fit: Fit) -> Iterator[str]:
    problem, settings = fit.problem, fit.problem.settings
    facts = [f"are weighted by {settings.survey_weights}"] if settings.survey_weights else []
    if settings.cluster:
        facts.append(f"come from {counted_units(settings.cluster, problem.n_clusters)}")
    if facts:
        yield f"The {problem.n:,} rows {' and '.join(facts)}, which the errors allow for."


def cluster_findings(fit: Fit) -> Iterator[Finding]:
    problem = fit.problem
    if estimates := corrected(fit):
        yield from _thin_terms(fit, estimates)
        yield from mixed_model_advice(fit)
    elif problem.n_clusters:
        yield from _too_few(fit)
    if problem.errors.by_design and (count := problem.survey_units.n_lone):
        message = (
            f"{words.counted(count, 'stratum', 'strata')} gave a single unit, within which no "
            "variance can be measured. The errors take its distance from 0 instead, and tend to "
            "be too large."
        )
        yield Finding("single_unit", "caution", message, count=count)


def _thin_terms(fit: Fit, estimates: Clustered) -> Iterator[Finding]:
    model, cluster = fit.model, str(fit.problem.settings.cluster)
    units = counted_units(cluster, fit.problem.n_clusters)
    slopes = {term: model.slopes(model.columns_of(term)) for term in model.design.terms}
    if alone := [term for term, rows in slopes.items() if estimates.rests_on_one(rows).any()]:
        outcome = "takes that one to vary as the others do"
        outcome = outcome if estimates.is_guessed else "cannot be estimated"
        message = (
            f"A contrast of {words.listing(map(term_label, alone), last='or')} rests on just one "
            f"of the {units}, and one cannot show how they vary. Its error {outcome}."
        )
        yield Finding("few_clusters", "caution", message, names_in(*alone))
    others = {term: rows for term, rows in slopes.items() if term not in alone and len(rows)}
    least = {term: min(map(estimates.df_of, rows)) for term, rows in others.items()}
    if thin := {term: df for term, df in least.items() if round(df, 1) < _FEW_DF}:
        df = min(thin.values())
        message = (
            f"What is known of {words.listing(map(term_label, thin))} comes from few of the "
            f"{units} ({words.fixed(df, 1)} degrees of freedom). With under {_FEW_DF}, an interval "
            "is wide, and its level is only approximate."
        )
        evidence = Measured(df, _FEW_DF)
        yield Finding("few_clusters", "caution", message, names_in(*thin), evidence=evidence)


def _too_few(fit: Fit) -> Iterator[Finding]:
    """For errors that have no correction for it."""
    problem, cluster = fit.problem, str(fit.problem.settings.cluster)
    if (groups := problem.n_clusters) < _FEW_CLUSTERS:
        message = (
            f"{cluster} has only {groups} clusters. With fewer than about {_FEW_CLUSTERS}, these "
            "intervals tend to be too narrow."
        )
        evidence = Measured(groups, _FEW_CLUSTERS)
        yield Finding("few_clusters", "caution", message, (cluster,), evidence=evidence)
    if not problem.settings.strata and (thin := thinly_clustered(problem)):
        message = (
            f"A value of {words.listing(thin, last='or')} occurs in fewer than "
            f"{FEWEST_CLUSTERS_EACH} clusters. Its clustered interval can be far too narrow, since "
            "so few cannot show how clusters vary."
        )
        yield Finding("few_clusters", "caution", message, tuple(thin))
