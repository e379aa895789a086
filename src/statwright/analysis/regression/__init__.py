"""Regression: fitting a formula, checking the fit, reading it out and predicting from it."""
