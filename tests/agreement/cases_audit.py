from functools import partial

import polars as pl

import statwright as sw
from agreement import Check

TITLE = "Outliers"
PENGUINS = sw.penguins().to_polars()


def measured(species):
    return PENGUINS.filter(species=species)[:, 2:6].drop_nulls()


CHINSTRAP = measured("Chinstrap")
MIXED = pl.concat([CHINSTRAP, measured("Gentoo")[:10]])
bills = partial(sw.outliers, CHINSTRAP, "bill_length_mm")
jointly = partial(sw.outliers, method="mahalanobis")

CHECKS = [
    Check("z-scores", partial(bills, method="z", threshold=2)),
    Check("modified z-scores", partial(bills, threshold=2)),
    Check("Tukey's fences", partial(sw.outliers, CHINSTRAP, "flipper_length_mm", method="iqr")),
    Check("percentile fences", partial(bills, method="percentile", threshold=2.5)),
    Check("fences on a log scale", partial(bills, log=True)),
    Check("Mahalanobis distances", partial(jointly, CHINSTRAP, classical=True, alpha=0.05)),
    Check("rows that robust distances flag", partial(jointly, MIXED, alpha=1e-6)),
]
