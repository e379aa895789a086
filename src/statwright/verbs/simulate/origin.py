"""The options that say what a simulation draws from."""

from collections.abc import Callable, Sequence
from typing import Annotated, TypedDict

from statwright.analysis.probability import checks, sources
from statwright.analysis.probability.formulas import Written
from statwright.analysis.probability.runs import Simulation
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.options import FormulaText
from statwright.core.result import Result
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.options import CountsIn, Data, Event


class Origin(TypedDict, total=False):
    """A distribution takes the same parameters as in ``dist``."""

    mean: Annotated[
        float | Sequence[float] | None, "For normal, poisson, exponential and multivariate-normal."
    ]
    sd: Annotated[float | Sequence[float] | None, "For normal and multivariate-normal."]
    df: Annotated[float | None, "For t and chi2."]
    location: Annotated[float | None, "For t."]
    scale: Annotated[float | None, "For t."]
    df1: Annotated[float | None, "For f."]
    df2: Annotated[float | None, "For f."]
    p: Annotated[float | None, "For bernoulli and binomial: the chance of success."]
    trials: Annotated[int | None, "For binomial: the trials behind each draw."]
    alpha: Annotated[float | None, "For beta."]
    beta: Annotated[float | None, "For beta."]
    rate: Annotated[float | None, "For exponential."]
    low: Annotated[float | None, "For uniform, and for the range on which --cdf holds."]
    high: Annotated[float | None, "For uniform, and for the range on which --cdf holds."]
    exponent: Annotated[float | None, "For power-law."]
    minimum: Annotated[float | None, "For power-law."]
    values: Annotated[Sequence[float] | None, "For discrete."]
    chances: Annotated[Sequence[float] | None, "For discrete."]
    covariance: Annotated[Sequence[Sequence[float]] | None, "For multivariate-normal."]
    correlation: Annotated[float | None, "For multivariate-normal."]
    cdf: Annotated[
        Written | None,
        FormulaText(),
        'Draw by inverse transform from this CDF: a SQL expression in x, such as "1 - '
        'exp(-x*x)" with --low 0, or in Python a function.',
    ]
    cdf_points: Annotated[
        Sequence[Sequence[float]] | None,
        'The same for a CDF that runs straight between points, such as "0,0;1,0.8;5,1".',
    ]
    event: Annotated[Event, "For a column: draw 1 for this value and 0 for any other."]
    counts_in: CountsIn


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
