"""The ``adjust`` verb."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from statwright.analysis.inference.adjustment import adjustment
from statwright.analysis.inference.records import Asked
from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError, require_choice
from statwright.core.result import Result
from statwright.numerics.multiplicity import CORRECTIONS, Correction
from statwright.verbs.options import Level


@verb
def adjust(
    p_values: Annotated[
        Sequence[float | None], "The p-values, with commas between them and NA for a gap."
    ],
    *,
    method: Annotated[
        Correction,
        "The first three limit the chance of any false positive. bh (Benjamini–Hochberg) and "
        "by (Benjamini–Yekutieli) limit the share of false positives among the findings.",
    ] = "holm",
    level: Annotated[Level, "Adjusted p-values are judged against 1 minus this."] = 0.95,
) -> Result:
    """Correct a list of p-values for how many tests were run.

    List every test of the family, not only those that came out small. A gap stays a gap, and counts
    as no test. In R: ``p.adjust``.

    Examples
    --------
    >>> import statwright as sw
    >>> [row["p_adjusted"] for row in sw.adjust([0.01, 0.04, None, 0.03]).tables["tests"]]
    [0.03, 0.06, None, 0.06]
    """
    require_choice(method, CORRECTIONS, "--method")
    try:
        values = np.array(p_values, dtype=np.float64, ndmin=1)
    except (TypeError, ValueError) as error:
        raise StatwrightError(f"The p-values must be numbers or gaps: {error}.") from error
    if values.ndim > 1 or np.isnan(values).all():
        raise StatwrightError("Give a list with at least one p-value, such as 0.01,0.04,NA.")
    if len(wrong := np.flatnonzero((values < 0) | (values > 1))):
        raise StatwrightError(
            f"A p-value lies from 0 to 1, but number {wrong[0] + 1:,} is {values[wrong[0]]:g}. "
            "Write decimals with a point, since commas separate the values."
        )
    return adjustment(values, method, Asked(level=level))
