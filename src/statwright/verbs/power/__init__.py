"""Planning a study: its power, its sample size or the effect that it can detect."""

from statwright.verbs.power.counts import chi2, proportion
from statwright.verbs.power.measures import anova, correlation, t, z

__all__ = ["anova", "chi2", "correlation", "proportion", "t", "z"]
