"""A measure for each combination of some columns, with its totals, shares and growth."""
