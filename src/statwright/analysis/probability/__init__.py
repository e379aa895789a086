"""Distributions, Bayes' rule, power and simulation."""
