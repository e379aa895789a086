"""Bayes' rule, for competing hypotheses and for proportions."""

from statwright.verbs.bayes.counts import proportion
from statwright.verbs.bayes.rule import update

__all__ = ["proportion", "update"]
