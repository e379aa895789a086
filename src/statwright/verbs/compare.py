"""The ``compare`` verb."""

from typing import Annotated, Literal

from statwright.analysis.inference.compare import checks, choice
from statwright.analysis.inference.compare.challenge import challenged_comparison
from statwright.analysis.inference.compare.gaps import compare_imputed, with_who_is_left_out
from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.analysis.inference.records import Asked
from statwright.analysis.inference.writeups.printer import present
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError, require_choice
from statwright.core.result import Result
from statwright.methods.imputation.cases import ImputationPlan
from statwright.methods.imputation.request import Imputing
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.table.table import Table
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.imputation_options import (
    GAPS,
    Auxiliary,
    Delta,
    DeltaIn,
    Imputations,
    ImputerName,
    Iterations,
)
from statwright.verbs.options import CHALLENGES, CountsIn, Event, Input, Seed
from statwright.verbs.test.options import (
    By,
    Cite,
    Direction,
    Outcomes,
    Paired,
    Steps,
    Subject,
    TestLevel,
    require_seed,
)


@verb
def compare(
    data: Input,
    *columns: Outcomes,
    by: By = None,
    subject: Subject = None,
    paired: Annotated[
        Paired,
        "The columns are measurements of the same cases, row by row. This is the default for them.",
    ] = False,
    independent: Annotated[
        bool, "The columns are separate groups, and what shares a row has nothing in common."
    ] = False,
    event: Event = None,
    alternative: Direction = "two-sided",
    level: TestLevel = 0.95,
    missing: Annotated[
        Literal["drop", "impute"],
        GAPS,
        "Drop incomplete rows, or impute their gaps and pool the comparisons.",
    ] = "drop",
    imputations: Imputations = 20,
    imputer: ImputerName = "pmm",
    iterations: Iterations = None,
    auxiliary: Auxiliary = (),
    delta: Delta = None,
    delta_in: DeltaIn = None,
    randomized: Annotated[
        bool,
        CHALLENGES,
        "The groups were assigned at random. Word the result as their effect, and check that "
        "the other columns are balanced.",
    ] = False,
    challenge: Annotated[
        bool, CHALLENGES, "Try to break the result: by other columns, single rows, ranks and gaps."
    ] = True,
    seed: Seed = DEFAULT_SEED,
    steps: Steps = False,
    cite: Cite = False,
    counts_in: CountsIn = None,
) -> Result:
    """Compare an outcome between groups, by the analysis that its type and the design call for.

    A number gets a t-test or ANOVA, an ordinal a rank test, and a category a test of counts, each
    in its paired form when the same subjects are in every group. Cases or subjects must be
    independent. The result says why it chose as it did, and names the R call.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.compare(sw.penguins(), "body_mass_g", by="sex").method
    'welch_t'
    >>> sw.compare(sw.penguins(), "sex", by="island").method
    'chi_square'
    """
    if independent and (paired or subject is not None):
        raise StatwrightError("--independent rules out --paired and --subject. Give one of them.")
    layout = GroupLayout(
        flat(columns), by, subject, paired or (len(flat(columns)) > 1 and not independent)
    )
    asked = Asked(alternative, level, steps, cite)
    require_choice(missing, ("drop", "impute"), "--missing")
    plan = ImputationPlan(imputer, imputations, iterations, require_seed(seed), auxiliary)
    imputing = Imputing.of(missing, plan, delta, delta_in)
    used = [*layout.names, *imputing.plan.auxiliary]
    table = opened_for_inference(data, counts_in, *used)
    layout.require_outcome(table)
    if len(layout.names) == 1:
        raise StatwrightError("Name the groups with --by, or give a column for each group.")

    kind = choice.outcome_kind(table, layout, event)

    def on_complete_rows(rows: Table) -> Result:
        summaries = choice.summarise(rows, layout, kind, event)
        report = choice.run(summaries, kind, asked, seed)
        return present(checks.checked(report, summaries, kind, rows, layout, asked), asked)

    pooled = None
    if missing == "impute":
        pooled = compare_imputed(table, layout, kind, event, asked, imputing)
    result = pooled or with_who_is_left_out(on_complete_rows(table), table, layout)
    if challenge or randomized:
        rerun = None if pooled else on_complete_rows
        result = challenged_comparison(
            result, table, layout, kind, rerun, seed, challenge=challenge, randomized=randomized
        )
    return finished(result, table, used)
