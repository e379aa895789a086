"""Tests and intervals by resampling."""

from numbers import Integral
from typing import Annotated, Literal, get_args

from statwright.analysis.inference.arithmetic.resampling import DRAWS, Interval
from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.analysis.inference.designs.resampled import Measure, cases_of
from statwright.analysis.inference.records import Asked, Report
from statwright.analysis.inference.writeups import resampling_text
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError, require_choice
from statwright.core.result import Result
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.table.table import Table
from statwright.verbs.options import CountsIn, Event, Input, Seed
from statwright.verbs.test.options import (
    By,
    Cite,
    Direction,
    Draws,
    Mu,
    Outcomes,
    Paired,
    Steps,
    Subject,
    TestLevel,
    require_finite,
    require_seed,
    tested,
)

Permuted = Literal["mean", "median", "correlation"]


def _require_draws(draws: int, seed: int) -> None:
    require_seed(seed)
    if not (isinstance(draws, Integral) and 200 <= draws <= 10_000_000):
        raise StatwrightError(f"--draws takes a whole number from 200 to 10,000,000, not {draws}.")


@verb
def permutation(
    data: Input,
    *columns: Outcomes,
    by: By = None,
    subject: Subject = None,
    paired: Paired = False,
    statistic: Annotated[
        Permuted, "What is compared. The mean of a column of labels is the share of its event."
    ] = "mean",
    event: Event = None,
    mu: Annotated[Mu, "The centre under test, for one sample or for paired differences."] = 0.0,
    alternative: Direction = "two-sided",
    level: TestLevel = 0.95,
    draws: Draws = DRAWS,
    seed: Seed = DEFAULT_SEED,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
    """Test a difference or a correlation by rearranging the data.

    Groups are dealt anew, and pairs or one sample have their signs flipped. Up to 200,000
    arrangements are all listed; beyond that the p-value comes from seeded draws. Under the null
    hypothesis the groups must be alike in every way. In R: ``combn``, ``sample`` and ``coin``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.test.permutation({"a": [5, 7, 8, 9], "b": [1, 2, 3, 6]}, "a", "b").p_value, 4)
    0.0571
    """
    require_choice(statistic, get_args(Permuted), "--statistic")
    require_finite({"--mu": mu})
    _require_draws(draws, seed)
    layout, asked = (
        GroupLayout(flat(columns), by, subject, paired),
        Asked(alternative, level, steps, cite),
    )

    def test(table: Table) -> Report:
        cases = cases_of(table, layout, statistic, event, draws)
        return resampling_text.permutation(cases, asked, mu, draws, seed)

    return tested(data, counts_in, layout, asked, test)


@verb
def bootstrap(
    data: Input,
    *columns: Outcomes,
    by: By = None,
    subject: Subject = None,
    paired: Paired = False,
    statistic: Annotated[
        Measure, "The figure. The mean of a column of labels is the share of its event."
    ] = "mean",
    event: Event = None,
    method: Annotated[
        Interval,
        "The interval that corrects for bias and skew, or the plain percentiles of textbooks.",
    ] = "bca",
    alternative: Direction = "two-sided",
    level: TestLevel = 0.95,
    draws: Draws = DRAWS,
    seed: Seed = DEFAULT_SEED,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
    """Give an interval for a figure, or for its difference between two groups, by resampling.

    Cases must be independent, and many enough to stand in for the population. In R: ``boot::boot``
    and ``boot::boot.ci``.

    Examples
    --------
    >>> import statwright as sw
    >>> result = sw.test.bootstrap(sw.penguins(), "body_mass_g", statistic="median")
    >>> result.conf_low < result.estimate == 4050 < result.conf_high
    True
    """
    require_choice(statistic, get_args(Measure), "--statistic")
    require_choice(method, get_args(Interval), "--method")
    _require_draws(draws, seed)
    layout, asked = (
        GroupLayout(flat(columns), by, subject, paired),
        Asked(alternative, level, steps, cite),
    )

    def test(table: Table) -> Report:
        cases = cases_of(table, layout, statistic, event, draws)
        return resampling_text.bootstrap(cases, asked, method, draws, seed)

    return tested(data, counts_in, layout, asked, test)
