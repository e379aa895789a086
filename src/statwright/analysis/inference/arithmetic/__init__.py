"""The formulas of the tests, on summaries. Nothing here reads a table or writes a sentence."""
