"""Missing values: their patterns, and how the rows that have them differ."""
