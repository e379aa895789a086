"""The ``outliers`` verb."""

from typing import Annotated, Unpack

from statwright.analysis.audit.outlier_rule import Method, OutlierRule
from statwright.analysis.audit.outliers import OutliersResult, find_outliers
from statwright.core.arguments import flat, verb
from statwright.core.options import Range
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.common import finished, opened
from statwright.verbs.options import Input, Numbers, RowOptions, Seed


@verb
def outliers(
    data: Input,
    *columns: Annotated[
        Numbers, "The number columns to examine. By default, all that have over two values."
    ],
    method: Annotated[
        Method,
        "How distance is measured. With mad, outliers cannot hide one another, as they can with z.",
    ] = "mad",
    threshold: Annotated[
        float | None,
        Range(above=0),
        "The score beyond which a value is flagged. By default 3.5 for mad, 3 for z, 1.5 for "
        "iqr, 1 (percent at each end) for percentile, and 3 or more for cluster.",
    ] = None,
    alpha: Annotated[
        float | None,
        Range(above=0, below=0.5),
        "For mahalanobis, mixture and chi2, the share of normal data that is flagged. By "
        "default 0.001.",
    ] = None,
    classical: Annotated[
        bool, "For mahalanobis, use the ordinary mean and covariance in place of robust ones."
    ] = False,
    clusters: Annotated[
        int | None,
        Range(1, 19),
        "For mixture and cluster, the number of groups. By default, the best of 1 to 6.",
    ] = None,
    log: Annotated[bool, "Judge the logarithms, as suits prices and other skewed amounts."] = False,
    most: Annotated[
        int, Range(1), "The most outliers to list, the farthest first. All are counted."
    ] = 10_000,
    seed: Annotated[Seed, "The seed for random starts and samples."] = DEFAULT_SEED,
    **rows: Unpack[RowOptions],
) -> OutliersResult:
    """List the values or rows that lie far from the rest.

    The methods mad, z, iqr and percentile take each column alone, and all but the last assume a
    roughly symmetric one. The methods mahalanobis, mixture and cluster take the columns together,
    so they find a row whose values are odd only in combination; the first assumes one elliptical
    cloud, and the others several. For counts, chi2 adds up (value − mean)² / mean in each row.
    Nothing is removed. In R: ``abs(x - median(x)) / mad(x) > 3.5``,
    ``robustbase::covMcd``, ``mclust::Mclust`` and ``kmeans``.

    Examples
    --------
    >>> import statwright as sw
    >>> found = sw.outliers({"x": [4, 5, 5, 6, 6, 7, 7, 8, 30]}, method="iqr")
    >>> found.tables["outliers"][0]["row"], found.upper_fence
    (9, 10.0)
    """
    rule = OutlierRule(method, threshold or 0, alpha, classical, clusters, log, most, seed)
    rule.check_options()
    table = opened(data, rows, *flat(columns))
    result, used = find_outliers(table, flat(columns), rule)
    return finished(result, table, used)
