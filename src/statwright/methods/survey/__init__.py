"""Estimates for a population, from a sample with a design."""
