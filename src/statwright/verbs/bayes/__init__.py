"""Bayes' rule, for competing hypotheses and for proportions."""

from statwright.verbs.bayes.beliefs import proportion, update

__all__ = ["proportion", "update"]
