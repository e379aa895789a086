"""The ``reduce`` verb."""

from dataclasses import replace
from pathlib import Path
from typing import get_args

from statwright.analysis.multivariate.measures import Measures, for_each_row
from statwright.analysis.multivariate.reduction import Method, Rotation, reduced
from statwright.analysis.multivariate.reduction_text import reduction_result
from statwright.core.errors import StatwrightError, require_choice
from statwright.core.result import Result
from statwright.methods.features import measurements, require_at_least
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.common import finished, opened
from statwright.verbs.read import Data
from statwright.writers.row_output import checked, delivered


def reduce(
    data: Data,
    *columns: str,
    method: Method = "pca",
    components: int | None = None,
    rotation: Rotation | None = None,
    scale: bool = True,
    output: str | Path | None = None,
    seed: int = DEFAULT_SEED,
    counts_in: str | None = None,
) -> Result:
    """Summarise many number columns by a few principal components or common factors.

    Both see only linear relations, and use the rows that have every column. Factor analysis
    assumes roughly normal columns. In R: ``prcomp(x, scale. = TRUE)`` and ``factanal``.

    Parameters
    ----------
    columns
        The number columns to summarise. By default, all that vary.
    method
        Principal components, or maximum-likelihood factor analysis.
    components
        How many to keep. By default those that stand above noise, and for pca at least two.
    rotation
        By default varimax for factors, and none for pca. With promax, they may correlate.
    scale
        Standardise the columns. Without it, pca weighs each by its variance.
    output
        Write the table with its scores (.csv, .tsv, .parquet, .xlsx, .jsonl), or the result (.html,
        .md, .json, .svg, .png, .pdf).
    seed
        The seed for the simulated noise and the random starts.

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
    source = opened(data, counts_in, *columns)
    path = checked(output, source)
    table, names, left_out = measurements(source, columns, "reduce the table", 2)
    measures = Measures.of(table, names, "reduce the table", scaled=scale)
    found = reduced(measures, method, components, rotation, seed)
    scores, labels = measures.projected(found.weights), found.labels
    result = reduction_result(found, scores)
    result = finished(replace(result, findings=(*result.findings, *left_out)), table, names)
    added = scores.map(lambda s: for_each_row(dict(zip(labels, s[0].T, strict=True)), s[1]))
    return delivered(result, source, added, labels, path)
