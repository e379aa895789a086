"""The trial of a comparison of groups."""

from collections.abc import Sequence
from dataclasses import replace
from math import hypot, inf, isfinite, isnan, nan

from statwright.analysis.inference.compare.checks import RankCheck
from statwright.analysis.inference.compare.choice import Chosen, chosen_test
from statwright.analysis.inference.compare.lifts import relative_reach
from statwright.analysis.inference.compare.question import GroupQuestion
from statwright.analysis.inference.facts.factorial import FactorialAnova
from statwright.analysis.inference.facts.imputed import PooledComparison
from statwright.analysis.inference.figures import Bounded, OutcomeKind
from statwright.core.result import R
from statwright.methods.challenge import balance, sizes
from statwright.methods.challenge.battery import Challenge
from statwright.methods.challenge.claim import Claim, TrialCases, clearest
from statwright.methods.challenge.occasions import Occasions
from statwright.methods.challenge.trial import Trial
from statwright.methods.verdict import Interval, Verdict
from statwright.table.table import Table


def challenged(
    result: R, table: Table, question: GroupQuestion, found: Chosen, ranks: RankCheck | None
) -> R:
    """The result of what was ``found``, with what the challenges add to it."""
    challenge, randomized = question.challenge, question.randomized
    if isnan(found.statistic.p_value) or not (challenge or randomized):
        return result
    layout, level = question.layout, question.asked.level
    outcome, by = layout.columns[0], None if layout.is_matched else layout.by
    if isinstance(found, FactorialAnova):
        return _of_factors(table, found, question).applied(result, clear=False)
    if by is not None:
        table = _typed(table, outcome, by, question.kind)
        test = Challenge.of(
            table, [*layout.names, *filter(None, [question.per])], level, question.seed
        )
    else:
        test = Challenge.bare(table, level)
    clear = question.asked.rejects(found.deciding_p)
    if challenge:
        rests_on_rows = False
        if clear and question.kind == "number" and not (randomized or question.adjusting):
            test.by_chosen_extremes(_occasions(table, question, layout.by), layout.names)
        if question.adjusting:
            test.trial.skipped.append(
                "the challenges by other columns and rows, which need a plain mean"
            )
        elif by is not None:
            claim = _claim(test, outcome, by, found.event)
            test = test.on_scale_of(claim)
            # Among many groups that may not differ, the widest gap is no claim.
            if not randomized and (clear or len(table.tally(by)) == 2):
                test.by_other_columns(claim, clear=clear)
            if not isinstance(found, PooledComparison):
                rests_on_rows = question.kind == "number" and _by_rows(test, claim, found, question)
                test.by_imputation(claim, found.design.basis.n_dropped)
        if ranks and not rests_on_rows:
            by_ranks = Verdict(-1 if ranks.opposes else 1, nan, ranks.p_value)
            test.by_ranks(layout.names, Verdict(1, nan, found.deciding_p), by_ranks)
        test.by_size(_size(found), layout.names, clear=clear)
    if randomized and by is not None:
        balance.randomized(test.trial, table, by, outcome, test.others, clear=clear)
    elif randomized:
        balance.randomized_unchecked(test.trial, layout.by or "the condition", clear=clear)
    return test.trial.applied(result, clear=clear)


def _occasions(
    table: Table, question: GroupQuestion, occasion: str | None, groups: Sequence[str] = ()
) -> Occasions | None:
    """The same cases' measurements, if they are in paired columns or in the rows of units."""
    layout = question.layout
    if layout.paired and len(layout.columns) > 1:
        table = table.as_numbers(*layout.columns, purpose="compare").as_labels(*groups)
        cases = TrialCases.of(_unordered(table, groups), [*layout.columns, *groups], question.seed)
        return Occasions(cases, layout.columns)
    unit, outcome = layout.subject or table.structure.cluster, layout.columns[0]
    if unit is None or occasion is None:
        return None
    table = table.as_numbers(outcome, purpose="compare").as_labels(occasion, *groups)
    table = replace(_unordered(table, groups), structure=replace(table.structure, cluster=unit))
    cases = TrialCases.of(table, [outcome, occasion, *groups], question.seed)
    return Occasions.within_units(cases, outcome, occasion, groups)


def _of_factors(table: Table, found: FactorialAnova, question: GroupQuestion) -> Trial:
    """Groups measured more than once are compared by their change. The first factor is the arm."""
    test, factors = Challenge.bare(table, question.asked.level), found.design.factors
    trial, within = test.trial, [factor.name for factor in factors if factor.is_within]
    if question.challenge and not question.randomized and (len(factors), len(within)) == (2, 1):
        groups = next(factor.name for factor in factors if not factor.is_within)
        if occasions := _occasions(table, question, within[0], [groups]):
            test.by_uneven_start(*occasions.change_by(groups))
    if question.challenge:
        trial.skipped.append(
            "holding other columns fixed or leaving out rows, which needs one grouping"
        )
    if question.randomized:
        arm = found.design.named[0]
        clear = any(arm in term.factors for term in found.clear)
        balance.randomized_unchecked(trial, arm.name, clear=clear, why="which needs one grouping")
    return trial


def _typed(table: Table, outcome: str, by: str, kind: OutcomeKind) -> Table:
    """The columns as the comparison took them, where groups and labels have no order."""
    labels = [by, outcome] if kind == "category" else [by]
    table = table.as_labels(*labels)
    if kind == "number":
        table = table.as_numbers(outcome, purpose="compare")
    return _unordered(table, labels)


def _unordered(table: Table, labels: Sequence[str]) -> Table:
    unordered = {name: replace(table.column(name), type="category") for name in labels}
    return replace(table, columns={**table.columns, **unordered})


def _claim(test: Challenge, outcome: str, by: str, event: str | None) -> Claim:
    column = test.cases.table.column(outcome)
    code = column.levels.index(event) if event in column.levels else None
    claim = clearest(test.cases, outcome, by, event=code)
    return replace(claim, scale="ranks") if column.type == "ordinal" else claim


def _by_rows(test: Challenge, claim: Claim, found: Chosen, question: GroupQuestion) -> bool:
    """Whether the gap between the claim's two groups rests on a few rows."""

    def verdict(one: Chosen) -> Verdict:
        means = {group.label: group.centre for group in one.groups}
        if not means.keys() >= set(claim.x.names) or isnan(one.statistic.p_value):
            return Verdict()
        first, second = (means[name] for name in claim.x.names)
        error = hypot(first.std_error or 0, second.std_error or 0)
        if not test.cases.table.structure.is_plain:
            gaps = [p.gap for p in one.pairs if {p.first, p.second} == {*claim.x.names}]
            gap = gaps[0] if gaps else one.estimate
            error = (gap and gap.std_error) or error
        return Verdict(first.value - second.value, error, one.deciding_p)

    return len(claim.x.names) == 2 and test.by_influential_rows(
        replace(claim, verdict=verdict(found)),
        lambda rest: verdict(chosen_test(rest, question)),
        " minus ".join(claim.x.names),
    )


def _size(found: Chosen) -> sizes.Size | None:
    """A one-sided interval is open at one end, so it bounds no size."""
    if found.asked.alternative != "two-sided":
        return None
    gap, in_shares = found.estimate, found.event is not None
    effect = sizes.GroupEffect(
        measures={name: _ends(size) for name, size in found.effects.items()},
        difference=_ends(gap) if gap and any(map(isfinite, gap.ends)) else None,
        in_shares=in_shares,
        n_groups=len(found.groups),
        shares=[group.centre.value for group in found.groups if in_shares],
        pairs=[_ends(pair.gap) for pair in found.pairs],
        pair_ds=[pair.figures.get("cohens_d", 0) for pair in found.pairs],
        relative=_ends(lift) if (lift := relative_reach(found)) and not isnan(lift.value) else None,
    )
    return sizes.of_groups(effect)


def _ends(figure: Bounded) -> Interval:
    low, high = figure.ends
    return low if isfinite(low) else -inf, high if isfinite(high) else inf
