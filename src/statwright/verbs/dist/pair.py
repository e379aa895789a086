"""The ``dist joint`` verb."""

from collections.abc import Sequence
from typing import Annotated

from statwright.analysis.probability.checks import ANY, WEIGHT, Matrix
from statwright.analysis.probability.joint_table import JointTable
from statwright.analysis.probability.joint_table_text import joint_result
from statwright.analysis.probability.results import JointResult
from statwright.core.arguments import verb
from statwright.verbs.dist.univariate import Ends, Point


@verb
def joint(
    *,
    x: Annotated[Sequence[float], ANY, "The values of X."],
    y: Annotated[Sequence[float], ANY, "The values of Y."],
    chances: Annotated[
        Matrix,
        WEIGHT,
        "Chances or counts, with a row for each value of X: `chances=[[1, 2], [3, 4]]`. Or one "
        "list, if X and Y list pairs.",
    ],
    weights: Annotated[Ends, "Give the mean and SD of aX + bY, such as a portfolio's."] = None,
    risk_free: Annotated[Point, "Give that sum's Sharpe ratio over this rate."] = None,
) -> JointResult:
    """The margins, covariance and correlation of two discrete variables, from their joint table.

    It also gives each one's chances given the other, and says whether they are independent.
    In R: ``addmargins`` and ``cov.wt(method = "ML")``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.joint(x=[0, 1], y=[0, 1], chances=[[0.4, 0.1], [0.1, 0.4]]).correlation, 2)
    0.6
    """
    return joint_result(JointTable.of(x, y, chances), weights, risk_free)
