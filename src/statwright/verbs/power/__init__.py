"""Planning a study: its power, its sample size or the effect that it can detect."""

from statwright.verbs.power.studies import anova, chi2, correlation, proportion, survival, t, z

__all__ = ["anova", "chi2", "correlation", "proportion", "survival", "t", "z"]
