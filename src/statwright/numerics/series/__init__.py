"""Arithmetic on evenly spaced series: their noise, their patterns and their forecasts."""
