"""From a table and a formula to a fitted model, in passes over the rows."""
