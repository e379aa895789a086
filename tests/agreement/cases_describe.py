from functools import partial

import statwright as sw
from agreement import Check

TITLE = "Summaries"
PENGUINS = sw.penguins()
BILLS = PENGUINS.to_polars()["bill_length_mm"].drop_nulls()[:20]
PERCENTILES = [0, 1, 12.5, 25, 33, 50, 75, 90, 99, 100]

CHECKS = [
    Check("centre", partial(sw.describe, PENGUINS)),
    Check("spread", partial(sw.describe, PENGUINS)),
    Check("skewness and kurtosis", partial(sw.describe, PENGUINS)),
    Check("means by group", partial(sw.describe, PENGUINS, "body_mass_g", by="species", trim=0.25)),
    *(
        Check(
            f"quantile type {kind}",
            partial(sw.describe, BILLS, percentiles=PERCENTILES, quantile_type=kind),
        )
        for kind in range(1, 10)
    ),
]
