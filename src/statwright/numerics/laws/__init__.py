"""Probability distributions, each described once for calculating, fitting and drawing."""
