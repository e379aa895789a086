"""The options that say what a simulation draws from."""

from collections.abc import Callable, Sequence
from typing import Annotated, TypedDict

from statwright.analysis.probability import sources
from statwright.analysis.probability.checks import (
    ANY,
    CHANCE,
    EXPONENT,
    POSITIVE,
    SHAPE,
    TRIALS,
    WEIGHT,
    Matrix,
)
from statwright.analysis.probability.formulas import WrittenFormula
from statwright.analysis.probability.results import (
    SimulationResult,
)
from statwright.analysis.probability.runs import Simulation
from statwright.core import words
from statwright.core.options import ColumnName, FormulaText, Group, Range, TableSource
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.options import GROUPS, CountsIn, Data, Event, Seed

Drawn = Annotated[
    Data | None,
    TableSource(),
    f"A distribution ({words.listing(sources.NAMES, last='or', most=20)}), or a table. Leave it "
    "out with `cdf`.",
]
DrawnColumn = Annotated[
    str | None, ColumnName("number", *GROUPS), "The table's column to draw from, with replacement."
]
DrawSeed = Annotated[Seed, "The same seed gives the same draws."]
LAW = Group("Distribution")
One = Annotated[float | None, LAW]
OneOrEach = Annotated[float | Sequence[float] | None, LAW]


class Origin(TypedDict, total=False):
    """A distribution takes the same parameters as in ``dist``."""

    mean: Annotated[OneOrEach, ANY, "For normal, poisson, exponential and multivariate-normal."]
    sd: Annotated[OneOrEach, POSITIVE, "For normal and multivariate-normal."]
    df: Annotated[One, SHAPE, "For t and chi2."]
    location: Annotated[One, ANY, "For t."]
    scale: Annotated[One, POSITIVE, "For t."]
    df1: Annotated[One, SHAPE, "For f."]
    df2: Annotated[One, SHAPE, "For f."]
    p: Annotated[One, CHANCE, "For bernoulli and binomial: the chance of success."]
    trials: Annotated[int | None, TRIALS, LAW, "For binomial: the trials behind each draw."]
    alpha: Annotated[One, SHAPE, "For beta."]
    beta: Annotated[One, SHAPE, "For beta."]
    rate: Annotated[One, POSITIVE, "For exponential."]
    low: Annotated[One, "For uniform, and for the range on which `cdf` holds."]
    high: Annotated[One, "For uniform, and for the range on which `cdf` holds."]
    exponent: Annotated[One, EXPONENT, "For power-law."]
    minimum: Annotated[One, POSITIVE, "For power-law."]
    values: Annotated[Sequence[float] | None, ANY, LAW, "For discrete."]
    chances: Annotated[Sequence[float] | None, WEIGHT, LAW, "For discrete."]
    covariance: Annotated[Matrix | None, ANY, LAW, "For multivariate-normal."]
    correlation: Annotated[One, Range(-1, 1), "For multivariate-normal."]
    cdf: Annotated[
        WrittenFormula | None,
        FormulaText(),
        LAW,
        'Draw by inverse transform from this CDF: a SQL expression in x, such as "1 - '
        'exp(-x*x)" with `low=0`, or in Python a function.',
    ]
    cdf_points: Annotated[
        Matrix | None,
        ANY,
        LAW,
        "The same for a CDF that runs straight between points: `cdf_points=[[0, 0], [5, 1]]`.",
    ]
    event: Annotated[Event, "For a column: draw 1 for this value and 0 for any other."]
    counts_in: CountsIn


def simulated(
    experiment: Callable[[Simulation], SimulationResult],
    source: Data | None,
    column: str | None,
    seed: int,
    origin: Origin,
    *,
    keep_labels: bool = False,
) -> SimulationResult:
    given = {name: value for name, value in origin.items() if value is not None}
    if source is None or column is None:
        return experiment(Simulation(sources.named(source, given), seed))
    table = opened_for_inference(source, origin.get("counts_in"), column)
    run = Simulation(sources.of_column(table, column, given, keep_labels), seed)
    return finished(experiment(run), table, [column])
