"""The ``outliers`` verb."""

from dataclasses import replace
from math import inf
from typing import Annotated, get_args

from statwright.analysis.audit import outliers_text
from statwright.analysis.audit.outliers import Method, OutlierRequest, by_distances, by_fences
from statwright.core import words
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError, require_choice
from statwright.core.result import Result
from statwright.methods.census import Census, counts_the_rows
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.numerics.fences import THRESHOLDS
from statwright.table.table import Table
from statwright.verbs.common import finished, opened
from statwright.verbs.options import Columns, CountsIn, Input, Seed

_FEWEST_VALUES, _MOST_CLUSTERS = 3, 20


@verb
def outliers(
    data: Input,
    *columns: Annotated[
        Columns, "The number columns to examine. By default, all that have over two values."
    ],
    method: Annotated[
        Method,
        "How distance is measured. With mad, outliers cannot hide one another, as they can with z.",
    ] = "mad",
    threshold: Annotated[
        float | None,
        "The score beyond which a value is flagged. By default 3.5 for mad, 3 for z, 1.5 for "
        "iqr, 1 (percent at each end) for percentile, and 3 or more for cluster.",
    ] = None,
    alpha: Annotated[
        float | None,
        "For mahalanobis and mixture, the share of normal data that is flagged. By default 0.001.",
    ] = None,
    classical: Annotated[
        bool, "For mahalanobis, use the ordinary mean and covariance in place of robust ones."
    ] = False,
    clusters: Annotated[
        int | None, "For mixture and cluster, the number of groups. By default, the best of 1 to 6."
    ] = None,
    log: Annotated[bool, "Judge the logarithms, as suits prices and other skewed amounts."] = False,
    most: Annotated[
        int, "The most outliers to list, the farthest first. All are counted."
    ] = 10_000,
    seed: Annotated[Seed, "The seed for random starts and samples."] = DEFAULT_SEED,
    counts_in: CountsIn = None,
) -> Result:
    """List the values or rows that lie far from the rest.

    The methods mad, z, iqr and percentile take each column alone, and all but the last assume a
    roughly symmetric one. The methods mahalanobis, mixture and cluster take the columns together,
    so they find a row whose values are odd only in combination; the first assumes one elliptical
    cloud, and the others several. Nothing is removed. In R: ``abs(x - median(x)) / mad(x) > 3.5``,
    ``robustbase::covMcd``, ``mclust::Mclust`` and ``kmeans``.

    Examples
    --------
    >>> import statwright as sw
    >>> found = sw.outliers({"x": [4, 5, 5, 6, 6, 7, 7, 8, 30]}, method="iqr")
    >>> found.tables["outliers"][0]["row"], found.upper_fence
    (9, 10.0)
    """
    request = OutlierRequest(method, threshold, alpha, classical, clusters, log, most, seed)
    _check(request)
    table = opened(data, counts_in, *flat(columns)).as_numbers(
        *flat(columns), purpose="find outliers"
    )
    names = list(dict.fromkeys(flat(columns))) or _measurements(table)
    for name, tally in zip(names, table.tallies(names), strict=True):
        if (n := tally.n) < _FEWEST_VALUES:
            raise StatwrightError(
                f"Cannot find outliers in {words.quoted(name)}: it has "
                f"{words.counted(n, 'value')}, and {_FEWEST_VALUES} are needed."
            )
    result = (by_fences if method in THRESHOLDS else by_distances)(table, names, request)
    if not flat(columns) and (
        skipped := [name for name in table.names("number") if name not in names]
    ):
        result = replace(result, findings=(*result.findings, outliers_text.left_out(skipped)))
    return finished(result, table, names)


def _measurements(table: Table) -> list[str]:
    """The number columns, less codes such as 0 and 1 and any that numbers the rows."""
    numbers = Census.of_each(table, table.names("number"))
    varied = [c for c in numbers if c.n_distinct > 2 and not counts_the_rows(table, c)]
    if not numbers:
        raise StatwrightError(f"Cannot find outliers: {table.name} has no number column.")
    return [census.name for census in varied or numbers]


def _check(request: OutlierRequest) -> None:
    method = request.method
    require_choice(method, get_args(Method), "--method")
    for flag, given, methods in (
        ("--threshold", request.threshold is not None, [*THRESHOLDS, "cluster"]),
        ("--alpha", request.alpha is not None, ["mahalanobis", "mixture"]),
        ("--classical", request.classical, ["mahalanobis"]),
        ("--clusters", request.clusters is not None, ["mixture", "cluster"]),
    ):
        if given and method not in methods:
            offered = words.listing(methods, last="or")
            raise StatwrightError(f"{flag} goes with --method {offered}, not {method}.")
    for flag, value, above, below in (
        ("--threshold", request.threshold, 0, 50 if method == "percentile" else inf),
        ("--alpha", request.alpha, 0, 0.5),
        ("--clusters", request.clusters, 0, _MOST_CLUSTERS),
        ("--most", request.most, 0, inf),
        ("--seed", request.seed, -1, inf),
    ):
        if value is not None and not above < value < below:
            limits = "0 or more" if above < 0 else "above 0" + f" and below {below}" * (below < inf)
            raise StatwrightError(f"{flag} must be {limits}, but it is {value:g}.")
