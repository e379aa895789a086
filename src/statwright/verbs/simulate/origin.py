"""The options that say what a simulation draws from."""

from collections.abc import Callable, Sequence
from typing import TypedDict

from statwright.analysis.probability import checks, sources
from statwright.analysis.probability.formulas import Written
from statwright.analysis.probability.runs import Simulation
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.result import Result
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.read import Data


class Origin(TypedDict, total=False):
    """A distribution takes the same parameters as in ``dist``.

    Parameters
    ----------
    source
        A distribution (normal, t, chi2, f, bernoulli, binomial, poisson, beta, exponential,
        uniform, power-law, discrete or multivariate-normal), or a table. Leave it out with --cdf.
    column
        The table's column to draw from, with replacement.
    seed
        The same seed gives the same draws.
    mean
        For normal, poisson, exponential and multivariate-normal.
    sd
        For normal and multivariate-normal.
    df
        For t and chi2.
    location, scale
        For t.
    df1, df2
        For f.
    p
        For bernoulli and binomial: the chance of success.
    trials
        For binomial: the trials behind each draw.
    alpha, beta
        For beta.
    rate
        For exponential.
    low, high
        For uniform, and for the range on which --cdf holds.
    exponent, minimum
        For power-law.
    values, chances
        For discrete.
    covariance, correlation
        For multivariate-normal.
    cdf
        Draw by inverse transform from this CDF: a SQL expression in x, such as "1 - exp(-x*x)"
        with --low 0, or in Python a function.
    cdf_points
        The same for a CDF that runs straight between points, such as "0,0;1,0.8;5,1".
    event
        For a column: draw 1 for this value and 0 for any other.
    """

    mean: float | Sequence[float] | None
    sd: float | Sequence[float] | None
    df: float | None
    location: float | None
    scale: float | None
    df1: float | None
    df2: float | None
    p: float | None
    trials: int | None
    alpha: float | None
    beta: float | None
    rate: float | None
    low: float | None
    high: float | None
    exponent: float | None
    minimum: float | None
    values: Sequence[float] | None
    chances: Sequence[float] | None
    covariance: Sequence[Sequence[float]] | None
    correlation: float | None
    cdf: Written | None
    cdf_points: Sequence[Sequence[float]] | None
    event: str | None
    counts_in: str | None


def simulated(
    experiment: Callable[[Simulation], Result],
    source: Data | None,
    column: str | None,
    seed: int,
    origin: Origin,
    *,
    keep_labels: bool = False,
) -> Result:
    given = {name: value for name, value in origin.items() if value is not None}
    if source is None or column is None:
        return experiment(Simulation(sources.named(source, given), seed))
    if extra := [checks.flag(name) for name in given if name not in ("event", "counts_in")]:
        raise StatwrightError(
            f"A column has its own distribution. Leave out {words.listing(extra)}."
        )
    table = opened_for_inference(source, origin.get("counts_in"), column)
    run = Simulation(
        sources.of_column(table, column, origin.get("event"), keep_labels=keep_labels), seed
    )
    return finished(experiment(run), table, [column])
