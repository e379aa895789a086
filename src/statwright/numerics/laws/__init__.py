"""Distributions, each described once for calculating, fitting and drawing.

Their tails come from ``scipy.special``. ``scipy.stats`` is not used: importing it doubles the time
of a command, and far out or at large counts its t, chi-square, F, beta, binomial and Poisson give
wrong figures. ``tests/probability/test_tails.py`` has each such case.
"""
