"""The ``compare`` verb."""

from collections.abc import Sequence
from typing import Annotated, Literal, Unpack

from statwright.analysis.inference.compare.choice import outcome_kind
from statwright.analysis.inference.compare.durations import compare_durations
from statwright.analysis.inference.compare.question import GroupQuestion, NamedRoles, with_roles
from statwright.analysis.inference.compare.running import run_comparison
from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.analysis.inference.figures import Asked
from statwright.analysis.inference.results import ComparisonResult
from statwright.core.arguments import flat, verb
from statwright.core.options import ColumnName, Group, LevelName, Range
from statwright.methods.imputation.request import Imputing
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs import survival_options as survival
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.imputation_options import GAPS, RowAndGapOptions
from statwright.verbs.options import (
    CHALLENGES,
    Cite,
    Cluster,
    Event,
    Input,
    OneColumn,
    Seed,
    SurveyWeights,
    Time,
)
from statwright.verbs.test import options

EXPERIMENTS = Group("Experiments")


@verb
def compare(
    data: Input,
    *columns: options.Outcomes,
    by: options.Factors = (),
    subject: options.Subject = None,
    paired: Annotated[
        options.Paired,
        "The columns are measurements of the same cases, row by row. This is the default for them.",
    ] = False,
    independent: Annotated[
        bool, "The columns are separate groups, and what shares a row has nothing in common."
    ] = False,
    event: Annotated[
        Event,
        "The label to count. By default the yes-like label, else 1, else the rarer one. With "
        "`status`, its value that is the event.",
    ] = None,
    control: Annotated[
        str | None,
        LevelName(),
        EXPERIMENTS,
        "The group against which the others are set. Each then gets its lift over that one.",
    ] = None,
    per: Annotated[
        OneColumn,
        ColumnName("number"),
        EXPERIMENTS,
        "Compare the outcome's total over this column's, as for orders per session.",
    ] = None,
    baseline: Annotated[
        OneColumn,
        ColumnName("number", "ordinal"),
        EXPERIMENTS,
        "A measurement from before the groups were formed. Holding it fixed cuts the variance.",
    ] = None,
    ratio: Annotated[
        Sequence[float],
        Range(above=0),
        EXPERIMENTS,
        "With `randomized`, the arms' planned sizes in level order, such as 1,2. By default equal, "
        "or a usual ratio that they fit.",
    ] = (),
    cluster: Cluster = None,
    time: Time = None,
    survey_weights: SurveyWeights = None,
    status: survival.Status = None,
    start: survival.Start = None,
    horizon: survival.Horizon = None,
    alternative: options.Direction = "two-sided",
    level: options.TestLevel = 0.95,
    missing: Annotated[
        Literal["drop", "impute"],
        GAPS,
        "Drop incomplete rows, or impute their gaps and pool the comparisons.",
    ] = "drop",
    randomized: Annotated[
        bool,
        CHALLENGES,
        "The groups were assigned at random. Word the result as their effect, and check their "
        "sizes and the balance of the other columns.",
    ] = False,
    challenge: Annotated[
        bool, CHALLENGES, "Try to break the result: by other columns, single rows, ranks and gaps."
    ] = True,
    seed: Seed = DEFAULT_SEED,
    steps: options.Steps = False,
    cite: Cite = False,
    **shared: Unpack[RowAndGapOptions],
) -> ComparisonResult:
    """Compare an outcome between groups, by the analysis that its type and the design call for.

    A number gets a t-test or ANOVA, an ordinal a rank test, and a category a test of counts, each
    in its paired form when the same subjects are in every group. Several factors get a factorial
    ANOVA, or a mixed model if subjects lack conditions. A time with a `status` gets the log-rank
    test. Rows that are clustered, weighted or a series get errors that allow for it. The result
    says why it chose as it did, and names the R call.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.compare(sw.penguins(), "body_mass_g", by="sex").method
    'welch_t'
    >>> sw.compare(sw.penguins(), "sex", by="island").method
    'chi_square'
    """
    names = flat(columns)
    paired = paired or (len(names) > 1 and not independent)
    layout = GroupLayout.crossing(names, by, subject, paired, event).paired_unless(independent)
    imputing = Imputing.requested(missing, seed, shared)
    follow_up = survival.follow_up_of(layout.columns, status, start, event)
    used = [*layout.names, status, start, per, baseline, *imputing.plan.auxiliary]
    table = opened_for_inference(data, shared, *used, cluster, time, survey_weights)
    layout.require_outcome(table)
    named = NamedRoles(cluster, time, survey_weights, follow_up)
    table, follow_up = with_roles(table, layout, named, [per, baseline])
    kind = "number" if follow_up or per else outcome_kind(table, layout)
    asked = Asked(alternative, level, steps, cite)
    experiment = control, per, baseline, ratio
    question = GroupQuestion(layout, kind, asked, seed, challenge, randomized, *experiment)
    if follow_up:
        survival.refuse_with_status(
            missing=missing != "drop", time=time, per=per, baseline=baseline
        )
        table, follow_up = follow_up.settled(table)
        return finished(compare_durations(table, question, follow_up, horizon), table, used)
    survival.refuse_without_status(horizon=horizon)
    filling = imputing if missing == "impute" else None
    return finished(run_comparison(table, question, filling), table, used)
