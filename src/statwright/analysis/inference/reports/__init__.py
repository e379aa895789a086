"""Each family's Report: its sentences, conditions, working, tables and R call."""
