import statwright as sw

CASES = {
    "crosstab": lambda t, _: sw.crosstab(t, "region", "member"),
}
