"""The ``cluster`` verb."""

from typing import Annotated, Unpack

from statwright.analysis.multivariate.clustering import Linkage, Method, clustered
from statwright.analysis.multivariate.clustering_text import ClusterResult, clustering_result
from statwright.analysis.multivariate.measures import Measures, for_each_row
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError
from statwright.core.options import Range
from statwright.core.spelling import option
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.common import finished, opened
from statwright.verbs.options import Destination, Input, Numbers, RowOptions, Seed
from statwright.writers.results import check_either
from statwright.writers.row_output import delivered, in_parts_of


@verb
def cluster(
    data: Input,
    *columns: Annotated[
        Numbers, "The number columns to compare rows by. By default, all that vary."
    ],
    method: Annotated[Method, "K-means, a tree of merges, or a Gaussian mixture."] = "kmeans",
    k: Annotated[
        int | None,
        Range(2, 100),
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
        "result (.docx, .html, .md, .tex, .json, .svg, .png, .pdf).",
    ] = None,
    seed: Annotated[Seed, "The seed for random starts and samples."] = DEFAULT_SEED,
    **rows: Unpack[RowOptions],
) -> ClusterResult:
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
    if linkage and method != "hierarchical":
        wanted = option("method", "hierarchical")
        raise StatwrightError(f"{option('linkage')} goes with {wanted}, not {method}.")
    table = opened(data, rows, *flat(columns))
    path = check_either(output, table.source.paths)
    measures = Measures.of(table, flat(columns), "cluster the rows", scaled=scale)
    found = clustered(measures, method, k, linkage or "ward", seed)
    result = finished(clustering_result(found), table, measures.names)
    chances = {} if found.chances is None else {"cluster_probability": found.chances}
    added = for_each_row({"cluster": found.labels + 1} | chances, found.complete)
    return delivered(result, table, in_parts_of(table, added), added.columns, path)
