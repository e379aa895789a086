from functools import partial

import polars as pl
from helpers import FIXTURES

import statwright as sw
from agreement import Check

TITLE = "Scores, components, factors and clusters"
BIRDS = sw.penguins().to_polars().drop_nulls()
GUESSES = BIRDS.with_columns(
    chance=1 / (1 + ((4200 - pl.col("body_mass_g")) / 700).exp()),
    guess=50 * pl.col("flipper_length_mm") - 5800,
)
MEASURES = BIRDS[:, 2:6]
of_sex = partial(sw.evaluate, GUESSES, "sex", event="male")
factors = partial(sw.reduce, FIXTURES / "learning.csv", method="factor", components=2)
merged = partial(sw.cluster, MEASURES, method="hierarchical")

CHECKS = [
    Check("AUC with ties", partial(of_sex, score="body_mass_g")),
    Check("sensitivity", partial(of_sex, score="chance")),
    Check("errors of a number", partial(sw.evaluate, GUESSES, "body_mass_g", predicted="guess")),
    Check("principal components", partial(sw.reduce, MEASURES)),
    Check("components in own units", partial(sw.reduce, MEASURES, scale=False), 1e-8),
    # Both sides stop an iterative search.
    Check("factors by varimax", factors, 1e-4),
    Check("factors by promax", partial(factors, rotation="promax"), 1e-4),
    Check("k-means", partial(sw.cluster, MEASURES, k=3)),
    Check("Ward's linkage", partial(merged, k=3)),
    Check("average linkage", partial(merged, k=4, linkage="average")),
    # mclust stops EM early, and adds nothing to the variances for rounding.
    Check("Gaussian mixture", partial(sw.cluster, MEASURES, method="mixture"), 1e-4),
]
