"""The ``dist fit`` verb."""

from typing import Annotated, Unpack

from statwright.analysis.probability.checks import POSITIVE, TRIALS
from statwright.analysis.probability.fit import fit_distribution
from statwright.analysis.probability.fit_rules import FitRequest, FittedFamily
from statwright.analysis.probability.paper import fit_methods
from statwright.analysis.probability.results import DistributionFit
from statwright.core.arguments import flat, verb
from statwright.core.options import ColumnName
from statwright.methods.ignored_roles import command, qualified
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.options import GROUPS, Cite, Columns, Event, Input, Level, RowOptions


@verb
def fit(
    data: Input,
    *columns: Annotated[
        Columns, ColumnName("number", *GROUPS), "The column, or several for a multivariate normal."
    ],
    family: Annotated[FittedFamily | None, "The distribution. By default, the normal."] = None,
    trials: Annotated[
        int | None, TRIALS, "For a binomial: the number of trials behind each value."
    ] = None,
    minimum: Annotated[
        float | None,
        POSITIVE,
        "For a power law: fit only the values from here up. By default, all.",
    ] = None,
    event: Annotated[Event, "For a Bernoulli: the value that counts as a success."] = None,
    level: Level = 0.95,
    cite: Cite = False,
    **rows: Unpack[RowOptions],
) -> DistributionFit:
    """Fit a distribution to a column by maximum likelihood, with a Q-Q chart.

    Rows are taken as independent. Missing values are counted and left out.
    In R: ``MASS::fitdistr``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.fit(sw.penguins(), "body_mass_g", family="normal").sd, 1)
    800.8
    """
    names = flat(columns)
    family = family or ("multivariate-normal" if len(names) > 1 else "normal")
    request = FitRequest(family, level, trials, minimum, event)
    table = opened_for_inference(data, rows, *names)
    if not names and len(table.columns) == 1:
        table = opened_for_inference(table, {}, *(names := tuple(table.columns)))
    result = qualified(
        fit_distribution(table, names, request), table, names, command("describe", *names)
    )
    result = fit_methods(family, names, level).added_to(result) if cite else result
    return finished(result, table, names)
