"""The report on one column: what goes with it, and how far that can be trusted."""
