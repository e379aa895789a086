"""The ``bayes proportion`` verb."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from statwright.analysis.probability import belief
from statwright.analysis.probability.arms import compare_arms
from statwright.analysis.probability.outcomes import BinaryColumn
from statwright.analysis.probability.proportion import one_proportion
from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError, require_level
from statwright.core.options import ColumnName
from statwright.core.result import Result
from statwright.table.usage import RowsUsed
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.options import CountsIn, Event, Level, OptionalInput


@verb
def proportion(
    data: OptionalInput = None,
    column: Annotated[
        str | None, ColumnName(), "The column of outcomes, if there is a table."
    ] = None,
    *,
    successes: Annotated[
        int | Sequence[int] | None, "The count of successes, or one for each group."
    ] = None,
    n: Annotated[int | Sequence[int] | None, "The count of trials, or one for each group."] = None,
    names: Annotated[Sequence[str] | None, "A name for each typed group."] = None,
    by: Annotated[str | None, ColumnName(), "The column of groups."] = None,
    event: Annotated[
        Event, "The value that counts as a success. By default the yes-like one, else the rarer."
    ] = None,
    sequential: Annotated[
        bool, "Take the groups as batches from one process, and update with each in turn."
    ] = False,
    prior: Annotated[
        Sequence[float] | None, "The beta prior's two parameters. By default 1,1, which is uniform."
    ] = None,
    prior_mean: Annotated[float | None, "Give the prior by its mean and SD instead."] = None,
    prior_sd: Annotated[float | None, "Give the prior by its mean and SD instead."] = None,
    p: Annotated[
        float | None, "Give the Bayes factor for the null that the proportion is exactly this."
    ] = None,
    level: Annotated[Level, "The probability in the credible interval."] = 0.95,
    counts_in: CountsIn = None,
) -> Result:
    """Update a beta prior for a proportion, or compare groups as in an A/B test.

    Trials are independent, with one chance of success in each group. For several groups, the
    result has the probability that each is highest and the expected loss of choosing it.
    In R: ``qbeta(c(0.025, 0.975), alpha + successes, beta + failures)``.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.bayes.proportion(successes=8, n=10, prior_mean=0.5, prior_sd=0.1).alpha
    20.0
    """
    require_level(level)
    start = belief.beta_prior(prior, prior_mean, prior_sd)

    def analyse(groups: Sequence[belief.Successes], subject: str) -> Result:
        if sequential or (len(groups) == 1 and by is None):
            return one_proportion(start, groups, p, level, subject)
        if p is not None:
            raise StatwrightError(
                "--p tests one proportion. Leave it out to compare groups, or add --sequential "
                "if they are batches from one process."
            )
        return compare_arms(start, groups, level, subject)

    if data is None:
        if successes is None or n is None or (column, by, event, counts_in) != (None,) * 4:
            raise StatwrightError("Give either --successes and --n, or a table and its column.")
        return analyse(belief.typed_counts(successes, n, names), "the proportion")
    if column is None or column == by or any(x is not None for x in (successes, n, names)):
        raise StatwrightError(
            "With a table, name its column of outcomes, and any other of groups with --by. "
            "--successes, --n and --names are for typed counts."
        )
    needed = [column] if by is None else [column, by]
    table = opened_for_inference(data, counts_in, *needed)
    outcomes = BinaryColumn.of(table.as_labels(*needed), column, event)
    used = RowsUsed.of(outcomes.table, needed)
    result = analyse(belief.column_counts(outcomes, by), f"the proportion with {outcomes.phrase}")
    values = {**result.values, **used.values, "event": outcomes.event}
    result = replace(result, values=values, findings=(*result.findings, *used.findings))
    return finished(result, table, needed)
