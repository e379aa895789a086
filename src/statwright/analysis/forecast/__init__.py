"""Forecasts of a measure over time, for the whole table or for each group."""
