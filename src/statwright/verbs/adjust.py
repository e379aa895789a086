"""The ``adjust`` verb."""

from collections.abc import Sequence
from typing import Annotated

from statwright.analysis.inference.adjustment import AdjustmentResult, adjustment
from statwright.analysis.inference.figures import Asked
from statwright.core.arguments import verb
from statwright.numerics.multiplicity import Correction
from statwright.verbs.options import Cite, Level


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
    cite: Cite = False,
) -> AdjustmentResult:
    """Correct a list of p-values for how many tests were run.

    List every test of the family, not only those that came out small. A gap stays a gap, and counts
    as no test. In R: ``p.adjust``.

    Examples
    --------
    >>> import statwright as sw
    >>> [row["p_adjusted"] for row in sw.adjust([0.01, 0.04, None, 0.03]).tables["tests"]]
    [0.03, 0.06, None, 0.06]
    """
    return adjustment(p_values, method, Asked(level=level, cite=cite))
