"""The ``cluster`` verb."""

from typing import Annotated, Unpack

from statwright.analysis.multivariate.clustering_text import ClusterFigures, clustering_result
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError
from statwright.core.options import ColumnName, Range
from statwright.core.spelling import option
from statwright.methods.multivariate.clustering import Linkage, clustered
from statwright.methods.multivariate.measures import for_each_row
from statwright.methods.multivariate.space import RowSpace
from statwright.models.clusters.model import Method
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.common import finished, opened
from statwright.verbs.options import GROUPS, Columns, Destination, Input, RowOptions, Seed
from statwright.verbs.predict import Fitted, SavedModel, model_path
from statwright.writers.results import check_either
from statwright.writers.row_output import delivered, in_parts_of


class ClusterResult(Fitted, ClusterFigures):
    """The clusters, and the model that places new rows in them."""


@verb
def cluster(
    data: Input,
    *columns: Annotated[
        Columns,
        ColumnName("number", *GROUPS),
        "The numbers and categories to compare rows by. By default, the measurements that vary.",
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
    save: SavedModel = None,
    seed: Annotated[Seed, "The seed for random starts and samples."] = DEFAULT_SEED,
    **rows: Unpack[RowOptions],
) -> ClusterResult:
    """Divide the rows into groups that are alike, and profile each group.

    K-means suits round clusters of like size, and a mixture suits elliptical ones. A category
    counts as much as one number. Any rows can be divided, so the result says whether the clusters
    lie clearly apart. In R: ``kmeans(scale(x), k)``, ``hclust(dist(scale(x)), "ward.D2")`` and
    ``mclust::Mclust(x, k, "VVV")``.

    Examples
    --------
    >>> import statwright as sw
    >>> found = sw.cluster(sw.penguins(), "bill_depth_mm", "flipper_length_mm")
    >>> found.tables["clusters"][1]["description"]
    'high flipper_length_mm, low bill_depth_mm; species = Gentoo (100%), island = Biscoe (100%)'
    """
    if linkage and method != "hierarchical":
        wanted = option("method", "hierarchical")
        raise StatwrightError(f"{option('linkage')} goes with {wanted}, not {method}.")
    table = opened(data, rows, *flat(columns))
    path = check_either(output, table.source.paths)
    destination = model_path(save, table)
    space = RowSpace.of(table, flat(columns), scaled=scale)
    found = clustered(space, method, k, linkage or "ward", seed)
    figures, model = clustering_result(found)
    chances = {} if found.chances is None else {"cluster_probability": found.chances}
    added = for_each_row({"cluster": found.labels + 1} | chances, space.complete)
    result = ClusterResult.kept(finished(figures, table, space.names), model, destination)
    return delivered(result, table, in_parts_of(table, added), added.columns, path)
