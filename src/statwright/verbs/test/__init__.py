"""Named tests, from a table or from typed summaries and counts: ``statwright.test.t`` and so on."""

from statwright.verbs.test.counts import (
    cochran,
    fisher,
    fit,
    independence,
    mantel_haenszel,
    mcnemar,
    proportion,
)
from statwright.verbs.test.means import anova, equivalence, t, z
from statwright.verbs.test.nonparametric import (
    bootstrap,
    friedman,
    kruskal,
    levene,
    mann_whitney,
    permutation,
    shapiro,
    wilcoxon,
)

__all__ = [
    "anova",
    "bootstrap",
    "cochran",
    "equivalence",
    "fisher",
    "fit",
    "friedman",
    "independence",
    "kruskal",
    "levene",
    "mann_whitney",
    "mantel_haenszel",
    "mcnemar",
    "permutation",
    "proportion",
    "shapiro",
    "t",
    "wilcoxon",
    "z",
]
