import polars as pl

import statwright as sw
from contract import Case, on
from contract.cases_regression import TESTS, changed

CURVE = {"status": "u", "by": "g"}
LATE = {"entry": pl.col("z") / 3}

CASES = [
    Case("describe", "survival", on(sw.describe, "z", **CURVE), ("n_events",), ("n_events",)),
    Case("plot", "survival", on(sw.plot, "z", **CURVE)),
    Case(
        "compare",
        "log-rank",
        on(sw.compare, "z", **CURVE, structure=False),
        TESTS,
        TESTS,
        ("estimate",),
    ),
    Case("compare", "log-rank of three", on(sw.compare, "x", status="u", by="h"), TESTS),
    Case("regress", "cox", on(sw.regress, "Surv(x, u) ~ y + g"), ("concordance", *TESTS), TESTS),
    Case(
        "regress", "cox survey", on(sw.regress, "Surv(x, u) ~ y", survey_weights="z"), TESTS, TESTS
    ),
    Case(
        "regress",
        "cox late and clustered",
        changed(on(sw.regress, "Surv(entry, z, u) ~ y + g + strata(v)", cluster="subject"), **LATE),
        TESTS,
        TESTS,
    ),
]
