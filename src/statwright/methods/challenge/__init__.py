"""Attempts to break a conclusion: other columns, a few rows, ranks, gaps, and its size."""
