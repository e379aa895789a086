"""The ``bayes`` verbs."""

from collections.abc import Sequence
from typing import Annotated, Unpack

from statwright.analysis.probability import belief, checks, hypotheses
from statwright.analysis.probability.paper import posterior_methods
from statwright.analysis.probability.proportion import posterior
from statwright.analysis.probability.results import BayesUpdate, ProportionPosterior
from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError
from statwright.core.options import ColumnName, Group, Range
from statwright.core.spelling import option, option_list
from statwright.methods.ignored_roles import IgnoredRoles, command
from statwright.methods.structure.honouring import Inquiry
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.options import (
    GROUPS,
    TYPED,
    Cite,
    Event,
    Level,
    OptionalInput,
    RowOptions,
)

PRIOR = Group("Prior")
Counts = Annotated[int | Sequence[int] | None, checks.COUNT, TYPED]
PriorMoment = Annotated[float | None, PRIOR, "Give the prior by its mean and SD instead."]


@verb
def update(
    *,
    prior: Annotated[
        Sequence[float] | None,
        checks.WEIGHT,
        "Each hypothesis's probability before the evidence, or whole-number odds. With two "
        "hypotheses, the first one's is enough. By default, all are equal.",
    ] = None,
    likelihood: Annotated[
        checks.Matrix | Sequence[float] | None,
        checks.WEIGHT,
        "The probability of the evidence under each hypothesis. Several observations each have "
        "a row, as in `likelihood=[[0.9, 0.3], [0.8, 0.1]]`.",
    ] = None,
    names: Annotated[Sequence[str] | None, "A name for each hypothesis."] = None,
    p: Annotated[
        Sequence[float] | None,
        checks.CHANCE,
        "In place of likelihoods: each hypothesis's chance of success, with `successes` and `n`.",
    ] = None,
    successes: Annotated[int | None, checks.COUNT, "How many trials succeeded."] = None,
    n: Annotated[int | None, checks.TRIALS, "How many trials there were."] = None,
) -> BayesUpdate:
    """Find how probable each of several hypotheses is, given some evidence.

    The hypotheses must exclude each other and cover every case. Several observations must be
    independent under each hypothesis. In R: ``proportions(prior * likelihood)``.

    Examples
    --------
    >>> import statwright as sw
    >>> test = sw.bayes.update(prior=[0.01, 0.99], likelihood=[0.9, 0.05], names=["ill", "well"])
    >>> test.conclusion
    'Given the evidence, the probability of ill is 0.1538, from a prior of 0.01.'
    """
    if likelihood is not None and p is None and successes is None and n is None:
        return hypotheses.update_by_likelihoods(prior, likelihood, names)
    if likelihood is not None or p is None or successes is None or n is None:
        trials = option_list("p", "successes", "n")
        raise StatwrightError(f"Give either {option('likelihood')}, or all of {trials}.")
    return hypotheses.update_by_trials(prior, p, successes, n, names)


@verb
def proportion(
    data: OptionalInput = None,
    column: Annotated[
        str | None, ColumnName(*GROUPS, "number"), "The column of outcomes, if there is a table."
    ] = None,
    *,
    successes: Annotated[Counts, "The count of successes, or one for each group."] = None,
    n: Annotated[Counts, "The count of trials, or one for each group."] = None,
    names: Annotated[Sequence[str] | None, TYPED, "A name for each typed group."] = None,
    by: Annotated[str | None, ColumnName(*GROUPS), "The column of groups."] = None,
    event: Annotated[
        Event, "The value that counts as a success. By default the yes-like one, else the rarer."
    ] = None,
    sequential: Annotated[
        bool, "Take the groups as batches from one process, and update with each in turn."
    ] = False,
    prior: Annotated[
        Sequence[float] | None,
        checks.SHAPE,
        PRIOR,
        "The beta prior's two parameters. By default 1,1, which is uniform.",
    ] = None,
    prior_mean: Annotated[PriorMoment, checks.SHARE] = None,
    prior_sd: Annotated[PriorMoment, Range(1e-6)] = None,
    p: Annotated[
        float | None,
        checks.SHARE,
        "Give the Bayes factor for the null that the proportion is exactly this.",
    ] = None,
    level: Annotated[Level, "The probability in the credible interval."] = 0.95,
    cite: Cite = False,
    **rows: Unpack[RowOptions],
) -> ProportionPosterior:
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
    start = belief.beta_prior(prior, prior_mean, prior_sd)

    def updated(
        observed: belief.ObservedGroups, ignored: IgnoredRoles | None = None
    ) -> ProportionPosterior:
        result = posterior(start, observed, p, level, sequential)
        result = ignored.withheld(result) if ignored else result
        return posterior_methods(start, level).added_to(result) if cite else result

    if data is None:
        if (
            successes is None
            or n is None
            or (column, by, event, rows.get("counts_in")) != (None,) * 4
        ):
            counts = option_list("successes", "n")
            raise StatwrightError(f"Give either {counts}, or a table and its column.")
        return updated(belief.typed_counts(successes, n, names))
    if column is None or column == by or (successes, n, names) != (None,) * 3:
        raise StatwrightError(
            f"With a table, name its column of outcomes, and any other of groups with "
            f"{option('by')}. {option_list('successes', 'n', 'names')} are for typed counts."
        )
    table = opened_for_inference(data, rows, column, by)
    observed = belief.column_counts(table, column, by, event)
    instead = command("compare", column, by=by, event=event) if by else command("describe", column)
    ignored = IgnoredRoles.of(table, Inquiry([column], [by] if by else []), instead)
    return finished(updated(observed, ignored), table, [column, by])
