"""What a table holds: summaries, cross-tables, correlations, charts and the report."""
