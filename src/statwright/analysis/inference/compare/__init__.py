"""``compare``: the choice of a test, the checks beside it, its gaps and its challenges."""
