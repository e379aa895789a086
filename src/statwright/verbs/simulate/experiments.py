"""The ``simulate`` verbs."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Unpack, get_args

import polars as pl

from statwright.analysis.probability import draws as drawing
from statwright.analysis.probability import monte_carlo
from statwright.analysis.probability import repeats as repeating
from statwright.analysis.probability.formulas import Written
from statwright.core.arguments import verb
from statwright.core.errors import require_choice, require_level
from statwright.core.options import ColumnName, FormulaText, TableSource
from statwright.core.result import Result
from statwright.engine.parts import Parts
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.numerics.sampling import Interval, Statistic
from statwright.verbs.options import Data, Destination, Level, Seed, Static
from statwright.verbs.simulate.origin import Origin, simulated
from statwright.writers.writer import write_table

_TABLE_ENDINGS = (".csv", ".tsv", ".parquet", ".xlsx", ".jsonl")


@verb
def draws(
    source: Annotated[
        Data | None,
        TableSource(),
        "A distribution (normal, t, chi2, f, bernoulli, binomial, poisson, beta, exponential, "
        "uniform, power-law, discrete or multivariate-normal), or a table. Leave it out with "
        "--cdf.",
    ] = None,
    column: Annotated[
        str | None, ColumnName(), "The table's column to draw from, with replacement."
    ] = None,
    *,
    n: Annotated[int, "How many draws, up to a million."] = 1000,
    output: Annotated[
        Destination,
        "Save the draws as .csv, .tsv, .parquet, .xlsx or .jsonl, the result as .html, .md or "
        ".json, or its chart as .svg, .png or .pdf.",
    ] = None,
    static: Static = False,
    seed: Annotated[Seed, "The same seed gives the same draws."] = DEFAULT_SEED,
    **origin: Unpack[Origin],
) -> Result:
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
    result = simulated(
        lambda run: drawing.draws(run, n), source, column, seed, origin, keep_labels=True
    )
    return result if output is None else _saved(result, Path(output).expanduser(), static)


def _saved(result: Result, path: Path, static: bool) -> Result:
    if path.suffix.lower() in _TABLE_ENDINGS:
        write_table(Parts.whole(pl.DataFrame(list(result.tables["draws"]))), path, result.inputs)
    else:
        result.save(path, static=static)
    return replace(result, notes=(*result.notes, f"Wrote {path}."))


@verb
def estimate(
    source: Annotated[
        Data | None,
        TableSource(),
        "A distribution (normal, t, chi2, f, bernoulli, binomial, poisson, beta, exponential, "
        "uniform, power-law, discrete or multivariate-normal), or a table. Leave it out with "
        "--cdf.",
    ] = None,
    column: Annotated[
        str | None, ColumnName(), "The table's column to draw from, with replacement."
    ] = None,
    *,
    of: Annotated[
        Written | None,
        FormulaText(),
        "A SQL expression, or in Python a function, of independent draws x, y and z (also "
        "called x1, x2, x3 and so on). A condition gives its probability. By default, x.",
    ] = None,
    n: Annotated[int, "How many trials, up to ten million."] = 100_000,
    level: Annotated[Level, "The confidence level."] = 0.95,
    seed: Annotated[Seed, "The same seed gives the same draws."] = DEFAULT_SEED,
    **origin: Unpack[Origin],
) -> Result:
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
    require_level(level)
    return simulated(
        lambda run: monte_carlo.estimate(run, of, n, level), source, column, seed, origin
    )


@verb
def sampling(
    source: Annotated[
        Data | None,
        TableSource(),
        "A distribution (normal, t, chi2, f, bernoulli, binomial, poisson, beta, exponential, "
        "uniform, power-law, discrete or multivariate-normal), or a table. Leave it out with "
        "--cdf.",
    ] = None,
    column: Annotated[
        str | None, ColumnName(), "The table's column to draw from, with replacement."
    ] = None,
    *,
    statistic: Annotated[Statistic, "What to compute from each sample."] = "mean",
    n: Annotated[int, "The size of each sample."] = 30,
    repeats: Annotated[
        int, "How many samples, up to a million, and up to 100 million draws in all."
    ] = 10_000,
    seed: Annotated[Seed, "The same seed gives the same draws."] = DEFAULT_SEED,
    **origin: Unpack[Origin],
) -> Result:
    """Show how a statistic varies from sample to sample.

    Samples are independent and drawn with replacement. A mean or a sum is set beside what the
    central limit theorem gives. In R: ``replicate(repeats, mean(rexp(n)))`` and the like.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.simulate.sampling(sw.penguins(), "body_mass_g", n=25).true_std_error, 1)
    160.2
    """
    require_choice(statistic, get_args(Statistic), "--statistic")
    return simulated(
        lambda run: repeating.sampling_distribution(run, statistic, n, repeats),
        source,
        column,
        seed,
        origin,
    )


@verb
def large_numbers(
    source: Annotated[
        Data | None,
        TableSource(),
        "A distribution (normal, t, chi2, f, bernoulli, binomial, poisson, beta, exponential, "
        "uniform, power-law, discrete or multivariate-normal), or a table. Leave it out with "
        "--cdf.",
    ] = None,
    column: Annotated[
        str | None, ColumnName(), "The table's column to draw from, with replacement."
    ] = None,
    *,
    n: Annotated[int, "How many draws, up to a million."] = 10_000,
    seed: Annotated[Seed, "The same seed gives the same draws."] = DEFAULT_SEED,
    **origin: Unpack[Origin],
) -> Result:
    """Watch a running mean settle on the true mean, as the law of large numbers says it must.

    The law needs a finite mean: t with --df 1 shows it failing.
    In R: ``cumsum(x) / seq_along(x)``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.simulate.large_numbers("bernoulli", p=0.5).estimate, 1)
    0.5
    """
    return simulated(lambda run: drawing.large_numbers(run, n), source, column, seed, origin)


@verb
def coverage(
    source: Annotated[
        Data | None,
        TableSource(),
        "A distribution (normal, t, chi2, f, bernoulli, binomial, poisson, beta, exponential, "
        "uniform, power-law, discrete or multivariate-normal), or a table. Leave it out with "
        "--cdf.",
    ] = None,
    column: Annotated[
        str | None, ColumnName(), "The table's column to draw from, with replacement."
    ] = None,
    *,
    method: Annotated[
        Interval | None,
        "The interval. By default t, or wilson when every draw is 0 or 1. z knows the true SD.",
    ] = None,
    n: Annotated[int, "The size of each sample."] = 30,
    repeats: Annotated[
        int, "How many samples, up to a million, and up to 100 million draws in all."
    ] = 10_000,
    level: Level = 0.95,
    seed: Annotated[Seed, "The same seed gives the same draws."] = DEFAULT_SEED,
    **origin: Unpack[Origin],
) -> Result:
    """Count how often confidence intervals for a mean or a proportion contain the true value.

    In R: ``replicate(repeats, t.test(rnorm(n))$conf.int)`` and the like.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.simulate.coverage("normal", n=10, repeats=20_000).coverage, 2)
    0.95
    """
    require_level(level)
    if method is not None:
        require_choice(method, get_args(Interval), "--method")
    return simulated(
        lambda run: repeating.coverage(run, method, n, repeats, level), source, column, seed, origin
    )
