"""The ``correlate`` verb."""

from typing import Annotated

from statwright.analysis.describe.correlation import correlate_columns, numeric, pairs_among
from statwright.analysis.describe.correlation_challenge import challenged_correlation
from statwright.analysis.describe.pairwise import METHODS, Method
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError, require_choice, require_level
from statwright.core.result import Result
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.options import CHALLENGES, Columns, CountsIn, Input, Level, Seed


@verb
def correlate(
    data: Input,
    *columns: Annotated[
        Columns,
        "Two or more columns, or one to set against every number column. By default, all numbers.",
    ],
    method: Annotated[Method, "The measure."] = "pearson",
    level: Level = 0.95,
    randomized: Annotated[
        bool,
        CHALLENGES,
        "The first of two columns was assigned at random. Word the result as its effect, and "
        "check that the other columns are balanced.",
    ] = False,
    challenge: Annotated[
        bool,
        CHALLENGES,
        "Try to break the result for two columns: by other columns, single rows, ranks and gaps.",
    ] = True,
    seed: Annotated[
        Seed,
        "The seed of the challenges, and of a sample for Kendall's tau on a table beyond memory.",
    ] = DEFAULT_SEED,
    counts_in: CountsIn = None,
) -> Result:
    """Measure how number columns move together, with an interval and a p-value for each pair.

    Each pair uses the rows that have both columns. The tests assume independent rows, and
    Pearson's interval assumes roughly normal data. In R: ``cor.test(x, y, method)``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.correlate(sw.penguins(), "flipper_length_mm", "body_mass_g").estimate, 4)
    0.8712
    """
    require_choice(method, METHODS, "--method")
    require_level(level)
    table = opened_for_inference(data, counts_in, *flat(columns))
    pairs = pairs_among(table, flat(columns))
    used = list(dict.fromkeys(name for pair in pairs for name in pair))
    if randomized and len(flat(columns)) != 2:
        raise StatwrightError("With --randomized, name the assigned column and then the outcome.")
    table = numeric(table, used, "correlate")
    result = correlate_columns(table, pairs, method, level, seed)
    if len(pairs) == 1 and (challenge or randomized):
        result = challenged_correlation(
            result, table, method, seed, challenge=challenge, randomized=randomized
        )
    return finished(result, table, used)
