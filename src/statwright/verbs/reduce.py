"""The ``reduce`` verb."""

from typing import Annotated, Unpack

from statwright.analysis.multivariate.reduction_text import ReduceResult, reduction_result
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError
from statwright.core.options import Range
from statwright.core.spelling import option
from statwright.methods.ignored_roles import qualified
from statwright.methods.multivariate.measures import Measures, for_each_row
from statwright.methods.multivariate.reduction import Method, Rotation, reduced
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.common import finished, opened
from statwright.verbs.options import Input, Numbers, RowOptions, ScoresOutput, Seed
from statwright.writers.results import check_either
from statwright.writers.row_output import delivered


@verb
def reduce(
    data: Input,
    *columns: Annotated[
        Numbers, "The number columns to summarise. By default, the measurements that vary."
    ],
    method: Annotated[
        Method, "Principal components, or maximum-likelihood factor analysis."
    ] = "pca",
    components: Annotated[
        int | None,
        Range(1),
        "How many to keep. By default those that stand above noise, and for pca at least two.",
    ] = None,
    rotation: Annotated[
        Rotation | None,
        "By default varimax for factors, and none for pca. Promax and oblimin let them correlate.",
    ] = None,
    scale: Annotated[
        bool, "Standardise the columns. Without it, pca weighs each by its variance."
    ] = True,
    output: ScoresOutput = None,
    seed: Annotated[Seed, "The seed for the simulated noise and the random starts."] = DEFAULT_SEED,
    **rows: Unpack[RowOptions],
) -> ReduceResult:
    """Summarise many number columns by a few principal components or common factors.

    Both see only linear relations, and use the rows that have every column. Factor analysis
    assumes roughly normal columns. In R: ``prcomp(x, scale. = TRUE)`` and ``factanal``.

    Examples
    --------
    >>> import statwright as sw
    >>> found = sw.reduce(sw.penguins(), "bill_length_mm", "flipper_length_mm", "body_mass_g")
    >>> round(found.tables["components"][0]["variance_share"], 2)
    0.81
    """
    if method == "factor" and not scale:
        raise StatwrightError(
            f"{option('scale', False)} goes with {option('method', 'pca')}: factors do not depend "
            "on units."
        )
    table = opened(data, rows, *flat(columns))
    path = check_either(output, table.source.paths)
    measures = Measures.of(table, flat(columns), "reduce the table", scaled=scale)
    found = reduced(measures, method, components, rotation, seed)
    scores, labels = measures.projected(found.weights), found.labels
    result = qualified(reduction_result(found, scores), table, measures.names)
    result = finished(result, table, measures.names)
    added = scores.map(lambda s: for_each_row(dict(zip(labels, s[0].T, strict=True)), s[1]))
    return delivered(result, table, added, labels, path)
