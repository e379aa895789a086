"""One analysis in each group of a column, and what the groups show side by side."""
