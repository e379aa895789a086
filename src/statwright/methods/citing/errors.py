"""A model's kind of standard errors, as a paper states it."""

from statwright.methods.citing.paragraph import MethodsParagraph
from statwright.models import error_kinds as kinds
from statwright.models.fitting.problem import Problem

ERRORS = {
    kinds.CLASSICAL: "Standard errors are the classical ones.",
    kinds.AR1: "Standard errors are those of that fit.",
    kinds.HC3: "Standard errors are HC3, which allow for unequal variances "
    "[MacKinnon & White, 1985].",
    kinds.SANDWICH: "Standard errors are from the sandwich estimator [White, 1982].",
    kinds.CLUSTERED: "Standard errors allow for {count:,} clusters of {cluster} "
    "[Liang & Zeger, 1986].",
    kinds.SATTERTHWAITE: "Tests have Satterthwaite's degrees of freedom [Satterthwaite, 1946].",
    kinds.WALD: "Tests and intervals are Wald's.",
}


def say_errors(methods: MethodsParagraph, problem: Problem) -> None:
    methods.say(ERRORS[problem.errors], count=problem.n_clusters, cluster=problem.settings.cluster)
