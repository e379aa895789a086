"""Kaplan and Meier's curves and the log-rank test."""
