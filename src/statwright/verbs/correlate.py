"""The ``correlate`` verb."""

from dataclasses import replace
from math import isnan
from typing import Annotated, Unpack

from statwright.analysis.describe.correlation import CorrelateResult, correlation_result
from statwright.analysis.describe.correlation_challenge import correlation_trial
from statwright.analysis.describe.correlation_paper import cited, r_call
from statwright.analysis.describe.correlation_roles import honoured_pairs
from statwright.analysis.describe.pairwise import Method, PairTable, numeric, with_held
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError
from statwright.core.options import ColumnName
from statwright.core.spelling import option
from statwright.methods.structure.honouring import Inquiry
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.options import (
    CHALLENGES,
    Cite,
    Cluster,
    Columns,
    Input,
    Level,
    RowOptions,
    Seed,
    SurveyWeights,
    Time,
)


@verb
def correlate(
    data: Input,
    *columns: Annotated[
        Columns,
        ColumnName("number", "date", "ordinal"),
        "Two or more columns, or one to set against every number column. By default, all numbers.",
    ],
    method: Annotated[Method, "The measure."] = "pearson",
    holding: Annotated[
        Columns, "Numbers or categories to hold fixed, for partial correlations."
    ] = (),
    level: Level = 0.95,
    cluster: Cluster = None,
    time: Time = None,
    survey_weights: SurveyWeights = None,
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
    cite: Cite = False,
    **rows: Unpack[RowOptions],
) -> CorrelateResult:
    """Measure how number columns move together, with an interval and a p-value for each pair.

    Each pair uses the rows that have both columns. Evident clusters and sampling weights are
    allowed for, and series that trend or wander are related by their changes. Pearson's interval
    assumes roughly normal data. In R: ``cor.test(x, y, method)``.

    Examples
    --------
    >>> import statwright as sw
    >>> round(sw.correlate(sw.penguins(), "flipper_length_mm", "body_mass_g").estimate, 4)
    0.8712
    """
    named, holding = flat(columns), list(dict.fromkeys(holding))
    given = opened_for_inference(
        data, rows, *named, *holding, *filter(None, [cluster, time, survey_weights])
    )
    roles = Inquiry((), cluster=cluster, time=time, weights=survey_weights)
    given, pairs, censored = honoured_pairs(given, named, holding, roles)
    if randomized and len(named) != 2:
        raise StatwrightError(
            f"With {option('randomized', True)}, name the assigned column and then the outcome."
        )
    used = list(dict.fromkeys(name for pair in pairs for name in pair))
    table = numeric(with_held(given, holding, method), used, "correlate")
    found = PairTable.of(table, pairs, method, level, seed, holding, censored)
    result = replace(correlation_result(table, found), r_call=r_call(given, table, found))
    if len(pairs) == 1 and (challenge or randomized) and not isnan(found.records[0]["p_value"]):
        trial = correlation_trial(table, found, seed, challenge=challenge, randomized=randomized)
        result = trial.applied(result, clear=bool(found.clear))
    result = cited(result, found, table.structure) if cite else result
    return finished(result, table, [*used, *holding])
