"""Distributions, each described once for calculating, fitting and drawing.

Their tails come from ``scipy.special``. ``scipy.stats`` is not used: importing it adds 0.8 s to a
command of about one, and far out or at large counts its t, chi-square, F, beta, binomial and
Poisson give wrong figures. ``tests/probability/test_tails.py`` has such cases for each.
"""
