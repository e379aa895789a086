"""Kaplan and Meier's curves and the log-rank test, for the verbs that describe, draw and compare."""
