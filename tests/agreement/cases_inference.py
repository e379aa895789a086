from functools import partial

import numpy as np
import polars as pl
from helpers import FIXTURES

import statwright as sw
from agreement import Check
from statwright import test

TITLE = "Tests and comparisons"
ALL = sw.penguins().to_polars()
ADELIE = ALL.filter(pl.col("species") == "Adelie")
FEW, TWELVE = ALL[::9], ALL[4::29]
WIDE = pl.read_csv(FIXTURES / "repeated.csv")
PASSED = WIDE.select((pl.all() > 5).cast(pl.Int8))
GRADES = WIDE.select((pl.all() > 4.5).cast(pl.Int8) + (pl.all() > 6).cast(pl.Int8) + 1)
PAIRS = {
    "x": [1.83, 0.5, 1.62, 2.48, 1.68, 1.88, 1.55, 3.06, 1.3],
    "y": [0.878, 0.647, 0.598, 2.05, 1.06, 1.29, 1.07, 3.14, 1.28],
}
# Bickel, Hammel and O'Connell's Berkeley admissions, as in R's UCBAdmissions.
BERKELEY = [
    [512, 89, 313, 19], [353, 17, 207, 8], [120, 202, 205, 391],
    [138, 131, 279, 244], [53, 94, 138, 299], [22, 24, 351, 317],
]  # fmt: skip
MASS, DEPTH, FLIPPER = "body_mass_g", "bill_depth_mm", "flipper_length_mm"
SMALL, CHANGES = [[9, 3], [4, 11]], [[10, 2], [9, 19]]
TWO_GROUPS = {"successes": [209, 143], "n": [304, 253]}
OTHER_GROUPS = {"successes": [56, 48], "n": [70, 80]}

# R finds some limits by a search that stops early: in effectsize, fisher.test and qtukey.
SEARCHED = 3e-3
# Both sides draw at random.
DRAWN = 0.03


def check(name, verb, *arguments, tolerance=1e-9, **options):
    return Check(name, partial(verb, *arguments, **options), tolerance)


CHECKS = [
    check("one-sample t", test.t, ALL, "bill_length_mm", mu=43.5, alternative="greater", level=0.9),
    check("Welch's t", sw.compare, ALL, MASS, by="sex"),
    check("pooled t", test.t, FEW, MASS, by="sex", equal_var=True, mu=-100),
    check("paired t", sw.compare, WIDE, "a", "b"),
    check("t from summaries", test.t, mean=97.32, sd=16.98, n=100, mu=93.29),
    check(
        "t with min(n) - 1 df",
        test.t,
        mean=[7.18, 6.78],
        sd=[1.6, 1.43],
        n=[100, 50],
        df="conservative",
    ),
    check("z", test.z, WIDE, "a", "b", sigma=[1.5, 2]),
    check("Cohen's d, pooled", test.t, ALL, MASS, by="sex", equal_var=True, tolerance=1e-6),
    check("Hedges's g", test.t, WIDE, "a", "b", paired=True),
    check("Cohen's d, Welch", test.t, FEW, MASS, by="sex"),
    check("equivalence", test.equivalence, WIDE, "a", "b", paired=True, margin=[-1.5, 0.5]),
    check("Welch's ANOVA", sw.compare, ALL, DEPTH, by="island"),
    check("classic ANOVA", test.anova, FEW, DEPTH, by="island", equal_var=True),
    check("eta squared", test.anova, ALL, DEPTH, by="island", equal_var=True, tolerance=1e-6),
    check("omega squared", test.anova, ALL, DEPTH, by="island", equal_var=True),
    check("Tukey", test.anova, FEW, DEPTH, by="island", equal_var=True, tolerance=1e-6),
    check("Games-Howell", test.anova, FEW, DEPTH, by="island", tolerance=1e-6),
    check("Holm pairs", test.anova, FEW, DEPTH, by="island", posthoc="holm"),
    check(
        "Bonferroni pairs",
        test.anova,
        FEW,
        DEPTH,
        by="island",
        equal_var=True,
        posthoc="bonferroni",
    ),
    check("repeated-measures ANOVA", sw.compare, WIDE, "a", "b", "c"),
    check("paired pairs", test.anova, WIDE, "a", "b", "c", paired=True),
    check("one proportion", test.proportion, successes=370, n=1000, p=0.4),
    check(
        "one proportion, one-sided",
        test.proportion,
        successes=7,
        n=40,
        p=0.1,
        alternative="greater",
    ),
    check("one proportion, Wald", test.proportion, successes=984, n=1200, method="wald"),
    check("binomial test", test.proportion, successes=7, n=40, p=0.3, method="exact"),
    check("two proportions", test.proportion, **TWO_GROUPS),
    check("two proportions, Wald", test.proportion, **TWO_GROUPS, method="wald"),
    check("Newcombe's interval", test.proportion, **OTHER_GROUPS),
    check("odds ratio", test.proportion, **OTHER_GROUPS),
    check("risk ratio", test.proportion, **OTHER_GROUPS),
    check("goodness of fit", test.fit, ALL, "species", proportions=[0.4, 0.25, 0.35]),
    check("independence", test.independence, ALL, "island", "year"),
    check("Cramer's V", sw.compare, ALL, "species", by="island", tolerance=1e-6),
    check("Fisher, 2 x 2", test.fisher, table=SMALL),
    check("Fisher, one-sided", test.fisher, table=SMALL, alternative="greater"),
    check("Fisher's odds ratio", test.fisher, table=SMALL, tolerance=SEARCHED),
    check("Fisher, 3 x 2", test.fisher, ALL, "island", "sex"),
    check(
        "Fisher, 4 x 4",
        test.fisher,
        table=[[1, 3, 10, 6], [2, 3, 10, 7], [1, 6, 14, 12], [0, 1, 9, 11]],
    ),
    check(
        "Fisher, Monte Carlo",
        test.fisher,
        table=np.outer(range(1, 7), range(1, 7)) % 7 + 10,
        tolerance=DRAWN,
    ),
    check("McNemar", test.mcnemar, table=[[794, 150], [86, 570]]),
    check("McNemar, exact", test.mcnemar, table=CHANGES, exact=True),
    check("Tango's interval", test.mcnemar, table=CHANGES, tolerance=1e-6),
    check("Bowker", test.mcnemar, table=[[20, 10, 5], [3, 30, 15], [1, 5, 40]]),
    check("Cochran's Q", sw.compare, PASSED, "a", "b", "c"),
    check("marginal homogeneity", test.cochran, GRADES, "a", "b", "c"),
    check("Mantel-Haenszel", test.mantel_haenszel, table=BERKELEY),
    check("Mantel-Haenszel, one-sided", test.mantel_haenszel, table=BERKELEY, alternative="less"),
    check("Mantel-Haenszel, 3 x 3", test.mantel_haenszel, ALL, "island", "year", within="species"),
    check("Breslow-Day", test.mantel_haenszel, table=BERKELEY),
    check("Mann-Whitney, exact", test.mann_whitney, PAIRS, "x", "y"),
    check("Mann-Whitney, ties", test.mann_whitney, FEW, FLIPPER, by="sex"),
    check("Mann-Whitney, normal", test.mann_whitney, ADELIE, FLIPPER, by="sex", alternative="less"),
    check("Hodges-Lehmann shift", test.mann_whitney, ALL, "bill_length_mm", by="sex"),
    check("rank-biserial r", test.mann_whitney, ALL, "bill_length_mm", by="sex"),
    check("Wilcoxon, exact", test.wilcoxon, PAIRS, "x", "y", level=0.9),
    check("Wilcoxon, ties", test.wilcoxon, WIDE, "a", "b"),
    check("Wilcoxon, normal", test.wilcoxon, ALL, FLIPPER, mu=199),
    check("Kruskal-Wallis", test.kruskal, ALL, MASS, by="island"),
    check("Dunn", test.kruskal, FEW, MASS, by="island"),
    check("Friedman", test.friedman, WIDE, "a", "b", "c"),
    # SciPy's normal quantiles for the weights are less exact than R's.
    check("Shapiro-Wilk", test.shapiro, ADELIE, DEPTH, tolerance=1e-6),
    check("Levene, median", test.levene, ALL, MASS, by="species"),
    check("Levene, mean", test.levene, ALL, MASS, by="species", center="mean"),
    check("permutation, exact", test.permutation, TWELVE, MASS, by="sex"),
    check("permutation, signs", test.permutation, WIDE, "a", "b", paired=True),
    check(
        "permutation, Monte Carlo",
        test.permutation,
        FEW,
        FLIPPER,
        by="sex",
        draws=200_000,
        tolerance=DRAWN,
    ),
    check("bootstrap, BCa", test.bootstrap, FEW, MASS, method="bca", draws=200_000, tolerance=1e-3),
    check(
        "bootstrap, percentile",
        test.bootstrap,
        FEW,
        MASS,
        method="percentile",
        draws=200_000,
        tolerance=1e-3,
    ),
    *(
        check(
            f"adjust {method}", sw.adjust, [0.01, 0.04, None, 0.03, 0.2, 0.005, 0.04], method=method
        )
        for method in ("holm", "bonferroni", "hochberg", "bh", "by")
    ),
]
