"""Seeded simulation from a distribution, a CDF or a column."""

from statwright.verbs.simulate.experiments import coverage, draws, estimate, large_numbers, sampling

__all__ = ["coverage", "draws", "estimate", "large_numbers", "sampling"]
