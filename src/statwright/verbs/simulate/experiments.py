"""The ``simulate`` verbs."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Unpack

from statwright.analysis.probability import checks, monte_carlo, sources
from statwright.analysis.probability import draws as drawing
from statwright.analysis.probability import repeats as repeating
from statwright.analysis.probability.formulas import WrittenFormula
from statwright.analysis.probability.monte_carlo import MOST_TRIALS
from statwright.analysis.probability.results import SimulationResult
from statwright.analysis.probability.sources import MOST_KEPT
from statwright.core import words
from statwright.core.arguments import verb
from statwright.core.options import ColumnName, FormulaText, Group, Range, TableSource
from statwright.methods.ignored_roles import command, qualified
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.numerics.repeated_samples import Interval, Statistic
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.options import (
    GROUPS,
    Data,
    Destination,
    Event,
    Level,
    RowOptions,
    Seed,
    Static,
)
from statwright.writers.results import saved

Drawn = Annotated[
    Data | None,
    TableSource(*sources.NAMES),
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
SampleSize = Annotated[int, Range(1, MOST_KEPT), "The size of each sample."]
Repeats = Annotated[
    int, Range(2, MOST_KEPT), "How many samples, up to a million, and 100 million draws in all."
]


class Origin(RowOptions, total=False):
    """A distribution takes the same parameters as in ``dist``."""

    mean: Annotated[
        OneOrEach, checks.ANY, "For normal, poisson, exponential and multivariate-normal."
    ]
    sd: Annotated[OneOrEach, checks.POSITIVE, "For normal and multivariate-normal."]
    df: Annotated[One, checks.SHAPE, "For t and chi2."]
    location: Annotated[One, checks.ANY, "For t."]
    scale: Annotated[One, checks.POSITIVE, "For t."]
    df1: Annotated[One, checks.SHAPE, "For f."]
    df2: Annotated[One, checks.SHAPE, "For f."]
    p: Annotated[One, checks.CHANCE, "For bernoulli and binomial: the chance of success."]
    trials: Annotated[int | None, checks.TRIALS, LAW, "For binomial: the trials behind each draw."]
    alpha: Annotated[One, checks.SHAPE, "For beta."]
    beta: Annotated[One, checks.SHAPE, "For beta."]
    rate: Annotated[One, checks.POSITIVE, "For exponential."]
    low: Annotated[One, "For uniform, and for the range on which `cdf` holds."]
    high: Annotated[One, "For uniform, and for the range on which `cdf` holds."]
    exponent: Annotated[One, checks.EXPONENT, "For power-law."]
    minimum: Annotated[One, checks.POSITIVE, "For power-law."]
    values: Annotated[Sequence[float] | None, checks.ANY, LAW, "For discrete."]
    chances: Annotated[Sequence[float] | None, checks.WEIGHT, LAW, "For discrete."]
    covariance: Annotated[checks.Matrix | None, checks.ANY, LAW, "For multivariate-normal."]
    correlation: Annotated[One, Range(-1, 1), "For multivariate-normal."]
    cdf: Annotated[
        WrittenFormula | None,
        FormulaText(),
        LAW,
        'Draw by inverse transform from this CDF: a SQL expression in x, such as "1 - '
        'exp(-x*x)" with `low=0`, or in Python a function.',
    ]
    cdf_points: Annotated[
        checks.Matrix | None,
        checks.ANY,
        LAW,
        "The same for a CDF that runs straight between points: `cdf_points=[[0, 0], [5, 1]]`.",
    ]
    event: Annotated[Event, "For a column: draw 1 for this value and 0 for any other."]


def _simulated(
    experiment: sources.Experiment,
    source: Data | None,
    column: str | None,
    seed: int,
    origin: Origin,
    keep_labels: bool = False,
) -> SimulationResult:
    given = {name: value for name, value in origin.items() if value is not None}
    given.pop("structure", None)
    if source is None or column is None:
        return sources.named(source, given).run(experiment, seed)
    table = opened_for_inference(source, origin, column)
    result = sources.of_column(table, column, given, keep_labels).run(experiment, seed)
    return finished(
        qualified(result, table, [column], command("describe", column)), table, [column]
    )


@verb
def draws(
    source: Drawn = None,
    column: DrawnColumn = None,
    *,
    n: Annotated[int, Range(1, MOST_KEPT), "How many draws, up to a million."] = 1000,
    output: Annotated[
        Destination,
        "Save the draws as .csv, .tsv, .parquet, .xlsx or .jsonl, the result as .docx, .html or "
        ".json, or its chart as .svg, .png or .pdf.",
    ] = None,
    static: Static = False,
    seed: DrawSeed = DEFAULT_SEED,
    **origin: Unpack[Origin],
) -> SimulationResult:
    """Draw at random from a distribution, from any CDF or from a column.

    The draws are independent, and are kept in the table "draws". In R: ``rnorm`` and its kin, or
    ``sample(x, n, replace = TRUE)``, whose generator gives other numbers.

    Examples
    --------
    >>> import statwright as sw
    >>> dice = sw.simulate.draws(values=[1, 2, 3, 4, 5, 6], n=5)
    >>> [row["value"] for row in dice.tables["draws"]]
    [4, 6, 1, 6, 2]
    """
    result = _simulated(partial(drawing.draws, n=n), source, column, seed, origin, keep_labels=True)
    return saved(result, output, static=static)


@verb
def estimate(
    source: Drawn = None,
    column: DrawnColumn = None,
    *,
    of: Annotated[
        WrittenFormula | None,
        FormulaText(),
        "A SQL expression, or in Python a function, of independent draws x, y and z (also "
        "called x1, x2, x3 and so on). A condition gives its probability. By default, x.",
    ] = None,
    n: Annotated[int, Range(2, MOST_TRIALS), "How many trials, up to ten million."] = 100_000,
    level: Level = 0.95,
    seed: DrawSeed = DEFAULT_SEED,
    **origin: Unpack[Origin],
) -> SimulationResult:
    """Estimate a probability or an expected value by Monte Carlo, with its error.

    The error of a mean assumes a finite variance, and the result warns when that is in doubt.
    In R: ``mean(f(rnorm(n)))`` and the like.

    Examples
    --------
    >>> import statwright as sw
    >>> pi = sw.simulate.estimate("uniform", of=lambda x, y: 4.0 * (x * x + y * y < 1))
    >>> pi.conf_low < 3.14159 < pi.conf_high
    True
    """
    experiment = partial(monte_carlo.estimate, of=of, n=n, level=level)
    return _simulated(experiment, source, column, seed, origin)


@verb
def sampling(
    source: Drawn = None,
    column: DrawnColumn = None,
    *,
    statistic: Annotated[Statistic, "What to compute from each sample."] = "mean",
    n: SampleSize = 30,
    repeats: Repeats = 10_000,
    seed: DrawSeed = DEFAULT_SEED,
    **origin: Unpack[Origin],
) -> SimulationResult:
    """Show how a statistic varies from sample to sample.

    Samples are independent and drawn with replacement. A mean or a sum is set beside what the
    central limit theorem gives. In R: ``replicate(repeats, mean(rexp(n)))`` and the like.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.simulate.sampling(sw.penguins(), "body_mass_g", n=25).true_std_error, 1)
    160.2
    """
    experiment = partial(repeating.sampling_distribution, statistic=statistic, n=n, repeats=repeats)
    return _simulated(experiment, source, column, seed, origin)


@verb
def large_numbers(
    source: Drawn = None,
    column: DrawnColumn = None,
    *,
    n: Annotated[int, Range(2, MOST_KEPT), "How many draws, up to a million."] = 10_000,
    seed: DrawSeed = DEFAULT_SEED,
    **origin: Unpack[Origin],
) -> SimulationResult:
    """Watch a running mean settle on the true mean, as the law of large numbers says it must.

    The law needs a finite mean: t with `df=1` shows it failing.
    In R: ``cumsum(x) / seq_along(x)``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.simulate.large_numbers("bernoulli", p=0.5).estimate, 1)
    0.5
    """
    return _simulated(partial(drawing.large_numbers, n=n), source, column, seed, origin)


@verb
def coverage(
    source: Drawn = None,
    column: DrawnColumn = None,
    *,
    method: Annotated[
        Interval | None,
        "The interval. By default t, or wilson when every draw is 0 or 1. z knows the true SD.",
    ] = None,
    n: SampleSize = 30,
    repeats: Repeats = 10_000,
    level: Level = 0.95,
    seed: DrawSeed = DEFAULT_SEED,
    **origin: Unpack[Origin],
) -> SimulationResult:
    """Count how often confidence intervals for a mean or a proportion contain the true value.

    In R: ``replicate(repeats, t.test(rnorm(n))$conf.int)`` and the like.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.simulate.coverage("normal", n=10, repeats=20_000).coverage, 2)
    0.95
    """
    experiment = partial(repeating.coverage, method=method, n=n, repeats=repeats, level=level)
    return _simulated(experiment, source, column, seed, origin)
