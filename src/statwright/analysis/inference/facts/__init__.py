"""One file for each family of tests: its formulas, and the record of all that a test finds."""
