from dataclasses import replace
from functools import partial

import statwright as sw
from contract import Case

learn = partial(sw.learn, features=["x", "z", "g", "h"], exclude="subject", folds=3)


def without_rows(verb, data, more=(), **options):
    """The table of rows follows their order."""
    result = verb(data, "x", "y", "z", *more, **options)
    return replace(result, tables={**result.tables, "rows": []})


def with_categories(data, **options):
    return cluster(data, more=("g", "h"), **options)


reduce, cluster = partial(without_rows, sw.reduce), partial(without_rows, sw.cluster)
CASES = [
    Case("learn", "classes", partial(learn, target="u", model="lda"), unitless=("auc", "brier")),
    Case("learn", "a number", partial(learn, target="y", model="linear"), unitless=("r_squared",)),
    Case("evaluate", "labels", lambda data, **o: sw.evaluate(data, "u", predicted="v", **o)),
    Case("evaluate", "scores", lambda data, **o: sw.evaluate(data, "u", score="x", **o), ("auc",)),
    Case(
        "evaluate",
        "numbers",
        lambda data, **o: sw.evaluate(data, "x", predicted="y", **o),
        unitless=("r_squared", "mean_relative_error"),
    ),
    Case("reduce", "pca", reduce, unitless=("variance_share",)),
    Case(
        "reduce", "oblimin", partial(reduce, rotation="oblimin"), unitless=("kmo", "variance_share")
    ),
    Case("scale", "", partial(without_rows, sw.scale, reverse="z"), ("alpha", "omega")),
    Case("cluster", "kmeans", partial(cluster, k=3), unitless=("explained_share", "silhouette")),
    Case("cluster", "hierarchical", partial(cluster, method="hierarchical"), ("silhouette",)),
    Case("cluster", "categories", partial(with_categories, k=3), unitless=("silhouette",)),
    Case("cluster", "mixture", partial(cluster, method="mixture", k=2), unitless=("silhouette",)),
]
