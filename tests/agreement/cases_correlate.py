from functools import partial

import numpy as np

import statwright as sw
from agreement import Check

TITLE = "Correlations, cross-tables and charts"
PENGUINS = sw.penguins()
BILLS = (PENGUINS, "bill_length_mm", "bill_depth_mm")
FEW = {
    "a": [44.4, 45.9, 41.9, 53.3, 44.7, 44.1, 50.7, 45.2, 60.1],
    "b": [2.6, 3.1, 2.5, 5.0, 3.6, 4.0, 5.2, 2.8, 3.8],
}
STEPS = np.arange(1, 31)
FRAME = PENGUINS.to_polars()
GAPPY = {
    "p": FRAME["bill_length_mm"].clone().scatter(range(0, 344, 5), None),
    "q": FRAME["bill_depth_mm"].clone().scatter(range(1, 344, 3), None),
    "r": FRAME["body_mass_g"],
}

CHECKS = [
    Check("Pearson", partial(sw.correlate, *BILLS, level=0.9)),
    Check("Spearman", partial(sw.correlate, *BILLS, method="spearman")),
    Check("Kendall", partial(sw.correlate, *BILLS, method="kendall")),
    Check("covariance", partial(sw.correlate, *BILLS, method="covariance")),
    Check("Spearman, exact", partial(sw.correlate, FEW, method="spearman")),
    Check(
        "Kendall, exact",
        partial(sw.correlate, {"x": STEPS, "y": np.sin(STEPS) + STEPS / 20}, method="kendall"),
    ),
    *(
        Check(f"complete pairs, {method}", partial(sw.correlate, GAPPY, method=method))
        for method in ("pearson", "spearman", "kendall")
    ),
    Check("cross-table shares", partial(sw.crosstab, PENGUINS, "species", "island")),
    Check("Cramér's V", partial(sw.crosstab, PENGUINS, "species", "island")),
    Check(
        "shares within a third column",
        partial(sw.crosstab, PENGUINS, "species", "island", within="sex"),
    ),
    Check("histogram, unequal bins", partial(sw.plot, *BILLS[:2], bins=[30, 40, 42.5, 45, 60])),
    Check("box", partial(sw.plot, PENGUINS, "flipper_length_mm", "species")),
    Check("fitted line", partial(sw.plot, *BILLS)),
    Check("Q-Q points", partial(sw.plot, FEW, "a", kind="qq")),
    Check("ECDF", partial(sw.plot, FEW, "b", kind="ecdf")),
    Check("density", partial(sw.plot, FEW, "a", kind="density")),
]
