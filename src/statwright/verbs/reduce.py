"""The ``reduce`` verb."""

from dataclasses import replace
from typing import Annotated, get_args

from statwright.analysis.multivariate.measures import Measures, for_each_row
from statwright.analysis.multivariate.reduction import Method, Rotation, reduced
from statwright.analysis.multivariate.reduction_text import reduction_result
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError, require_choice
from statwright.core.result import Result
from statwright.methods.features import measurements, require_at_least
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.common import finished, opened
from statwright.verbs.options import Columns, CountsIn, Destination, Input, Seed
from statwright.writers.row_output import checked, delivered


@verb
def reduce(
    data: Input,
    *columns: Annotated[Columns, "The number columns to summarise. By default, all that vary."],
    method: Annotated[
        Method, "Principal components, or maximum-likelihood factor analysis."
    ] = "pca",
    components: Annotated[
        int | None,
        "How many to keep. By default those that stand above noise, and for pca at least two.",
    ] = None,
    rotation: Annotated[
        Rotation | None,
        "By default varimax for factors, and none for pca. With promax, they may correlate.",
    ] = None,
    scale: Annotated[
        bool, "Standardise the columns. Without it, pca weighs each by its variance."
    ] = True,
    output: Annotated[
        Destination,
        "Write the table with its scores (.csv, .tsv, .parquet, .xlsx, .jsonl), or the result "
        "(.html, .md, .json, .svg, .png, .pdf).",
    ] = None,
    seed: Annotated[Seed, "The seed for the simulated noise and the random starts."] = DEFAULT_SEED,
    counts_in: CountsIn = None,
) -> Result:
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
    rotation = rotation or ("varimax" if method == "factor" else "none")
    require_choice(method, get_args(Method), "--method")
    require_choice(rotation, get_args(Rotation), "--rotation")
    require_at_least(1, components=components)
    require_at_least(0, seed=seed)
    if method == "factor" and not scale:
        raise StatwrightError("--no-scale goes with --method pca: factors do not depend on units.")
    source = opened(data, counts_in, *flat(columns))
    path = checked(output, source)
    table, names, left_out = measurements(source, flat(columns), "reduce the table", 2)
    measures = Measures.of(table, names, "reduce the table", scaled=scale)
    found = reduced(measures, method, components, rotation, seed)
    scores, labels = measures.projected(found.weights), found.labels
    result = reduction_result(found, scores)
    result = finished(replace(result, findings=(*result.findings, *left_out)), table, names)
    added = scores.map(lambda s: for_each_row(dict(zip(labels, s[0].T, strict=True)), s[1]))
    return delivered(result, source, added, labels, path)
