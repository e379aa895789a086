"""The ``cluster`` verb."""

from dataclasses import replace
from typing import Annotated, get_args

from statwright.analysis.multivariate.clustering import Linkage, Method, clustered
from statwright.analysis.multivariate.clustering_text import clustering_result
from statwright.analysis.multivariate.measures import Measures, for_each_row
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError, require_choice
from statwright.core.result import Result
from statwright.methods.features import measurements, require_at_least
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.common import finished, opened
from statwright.verbs.options import Columns, CountsIn, Destination, Input, Seed
from statwright.writers.row_output import checked, delivered, in_parts_of

_MOST_CLUSTERS = 100


@verb
def cluster(
    data: Input,
    *columns: Annotated[
        Columns, "The number columns to compare rows by. By default, all that vary."
    ],
    method: Annotated[Method, "K-means, a tree of merges, or a Gaussian mixture."] = "kmeans",
    k: Annotated[
        int | None,
        "The number of clusters. By default the best of up to 8: by silhouette, or a "
        "mixture's BIC.",
    ] = None,
    linkage: Annotated[
        Linkage | None, "For hierarchical, the distance between clusters. By default ward."
    ] = None,
    scale: Annotated[
        bool, "Standardise the columns. Without it, each counts by its variance."
    ] = True,
    output: Annotated[
        Destination,
        "Write the table with its clusters (.csv, .tsv, .parquet, .xlsx, .jsonl), or the "
        "result (.html, .md, .json, .svg, .png, .pdf).",
    ] = None,
    seed: Annotated[Seed, "The seed for random starts and samples."] = DEFAULT_SEED,
    counts_in: CountsIn = None,
) -> Result:
    """Divide the rows into groups that are alike, and profile each group.

    K-means suits round clusters of like size, and a mixture suits elliptical ones. Any rows can be
    divided, so the result says whether the clusters lie clearly apart. In R: ``kmeans(scale(x),
    k)``, ``hclust(dist(scale(x)), "ward.D2")`` and ``mclust::Mclust(x, k, "VVV")``.

    Examples
    --------
    >>> import statwright as sw
    >>> found = sw.cluster(sw.penguins(), "bill_depth_mm", "flipper_length_mm")
    >>> found.k, found.tables["clusters"][1]["description"]
    (2, 'high flipper_length_mm, low bill_depth_mm')
    """
    require_choice(method, get_args(Method), "--method")
    require_choice(linkage or "ward", get_args(Linkage), "--linkage")
    require_at_least(2, k=k)
    require_at_least(0, seed=seed)
    if k and k > _MOST_CLUSTERS:
        raise StatwrightError(f"-k takes at most {_MOST_CLUSTERS}, not {k}.")
    if linkage and method != "hierarchical":
        raise StatwrightError(f"--linkage goes with --method hierarchical, not {method}.")
    source = opened(data, counts_in, *flat(columns))
    path = checked(output, source)
    table, names, left_out = measurements(source, flat(columns), "cluster the rows", 1)
    size = 8 * table.n_rows * (len(names) + 1)
    table.budget.afford(size, f"all {table.n_rows:,} rows that are to be clustered")
    measures = Measures.of(table, names, "cluster the rows", scaled=scale)
    found = clustered(measures, method, k, linkage or "ward", seed)
    result = clustering_result(found)
    result = finished(replace(result, findings=(*result.findings, *left_out)), table, names)
    chances = {} if found.chances is None else {"cluster_probability": found.chances}
    added = for_each_row({"cluster": found.labels + 1} | chances, found.complete)
    return delivered(result, source, in_parts_of(source, added), added.columns, path)
