"""The ``dist fit`` verb."""

from typing import Annotated, get_args

from statwright.analysis.probability import checks
from statwright.analysis.probability.families import MOST
from statwright.analysis.probability.fit import fit_column
from statwright.analysis.probability.fit_rules import Family
from statwright.analysis.probability.joint_fit import fit_columns
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError, require_choice, require_level
from statwright.core.result import Result
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.options import Columns, CountsIn, Event, Input, Level

_BELONGS_TO = {"trials": "binomial", "minimum": "power-law", "event": "bernoulli"}


@verb
def fit(
    data: Input,
    *columns: Annotated[Columns, "The column, or several for a multivariate normal."],
    family: Annotated[Family | None, "The distribution. By default, the normal."] = None,
    trials: Annotated[int | None, "For a binomial: the number of trials behind each value."] = None,
    minimum: Annotated[
        float | None, "For a power law: fit only the values from here up. By default, all."
    ] = None,
    event: Annotated[Event, "For a Bernoulli: the value that counts as a success."] = None,
    level: Annotated[Level, "The confidence level."] = 0.95,
    counts_in: CountsIn = None,
) -> Result:
    """Fit a distribution to a column by maximum likelihood, with a Q-Q chart.

    Rows are taken as independent. Missing values are counted and left out.
    In R: ``MASS::fitdistr``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.dist.fit(sw.penguins(), "body_mass_g", family="normal").sd, 1)
    800.8
    """
    require_level(level)
    family = family or ("multivariate-normal" if len(flat(columns)) > 1 else "normal")
    require_choice(family, get_args(Family), "--family")
    options = {"trials": trials, "minimum": minimum, "event": event}
    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        if family != _BELONGS_TO[name]:
            raise StatwrightError(f"--{name} is only for --family {_BELONGS_TO[name]}.")
    if family == "binomial":
        if trials is None:
            raise StatwrightError("A binomial fit needs --trials: how many lie behind each value.")
        given["trials"] = checks.whole(trials, "--trials", 1, MOST)
    table = opened_for_inference(data, counts_in, *flat(columns))
    if family == "multivariate-normal":
        return finished(fit_columns(table, flat(columns), level), table, flat(columns))
    names = flat(columns) or table.names()
    if len(names) != 1:
        raise StatwrightError(f"Name one column to fit the {family} distribution to.")
    table = opened_for_inference(table, counts_in, *names)
    return finished(fit_column(table, names[0], family, level, given), table, names)
