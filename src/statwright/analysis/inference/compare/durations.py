"""A comparison of times that may be censored."""

from contextlib import suppress
from dataclasses import replace
from math import exp, isnan, log

import numpy as np

from statwright.analysis.inference.compare import checks
from statwright.analysis.inference.compare.choice import GroupQuestion
from statwright.analysis.inference.compare.text import of_repeats
from statwright.analysis.inference.designs.layout import CaseCount, Comparison
from statwright.analysis.inference.facts.survival import MOST_GROUPS, MOST_PAIRED, LogRank, log_rank
from statwright.analysis.inference.figures import Bounded
from statwright.analysis.inference.results import ComparisonResult
from statwright.analysis.inference.writeups.printer import present, writeup_of
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option
from statwright.methods.challenge import balance, sizes
from statwright.methods.challenge.battery import Challenge
from statwright.methods.challenge.hazards import HazardClaim, try_hazard
from statwright.methods.missingness import who_is_left_out
from statwright.methods.survival.curves import Curves
from statwright.models.families import cox
from statwright.models.fitting.cox import CoxSolution
from statwright.models.fitting.problem import prepare
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Formula
from statwright.numerics.distributions import Alternative, Estimate
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table

_TURNED: dict[Alternative, Alternative] = {"less": "greater", "greater": "less"}


def compare_durations(
    table: Table, question: GroupQuestion, follow_up: FollowUp, horizon: float | None
) -> ComparisonResult:
    layout, asked = question.layout, question.asked
    if (by := layout.by) is None or by in follow_up.columns:
        raise StatwrightError(f"Name a column of groups with {option('by')}.")
    if layout.factors:
        raise layout.refusal("the log-rank test takes one grouping. For several, use regress.")
    if layout.is_matched:
        raise layout.refusal(
            "the log-rank test needs independent rows. For several rows of one subject, use "
            f"{option('cluster', layout.subject, of='regress')}."
        )
    table, names = layout.grouped(table, by, MOST_GROUPS), [*follow_up.columns, by]
    basis = CaseCount.of(table, names)
    curves = Curves.of(table, follow_up, by, asked.level, horizon=horizon)
    design = Comparison(curves.column, by, tuple(one.label for one in curves.groups), basis)
    design.require_groups("a comparison")
    if len(design.labels) > 2:
        asked.require_two_sided("for more than two groups")
    found, claim = log_rank(design, curves, asked), None
    if len(design.labels) <= MOST_PAIRED and all(one.n_events for one in curves.groups):
        with suppress(StatwrightError):
            found, claim = _with_ratio(table, found)
    writeup = writeup_of(found)
    # With late entry, a subject's rows are as a rule the periods of one follow-up.
    if follow_up.start is None and (repeated := checks.repeated_identifier(table, layout)):
        advice = f"Use {option('cluster', repeated.column, of='regress')}."
        writeup = replace(writeup, checks=[*writeup.checks, of_repeats(repeated, advice)])
    result = present(ComparisonResult, found, writeup)
    unlike = who_is_left_out(table, names, basis.n_dropped)
    result = replace(result, findings=[*result.findings, *unlike])
    if question.challenge or question.randomized:
        return _challenged(result, table, question, found, claim)
    return result


def _with_ratio(table: Table, found: LogRank) -> tuple[LogRank, HazardClaim]:
    """With Cox's check of the hazards, and any one ratio. The claim is the clearest pair."""
    follow_up, by = found.curves.follow_up, found.design.by
    clearest = min(found.pairs, key=lambda pair: np.fmin(pair.p_value, 1), default=None)
    first, second = (clearest.first, clearest.second) if clearest else found.design.labels
    outcome, term = Expression.column(follow_up.duration), (Expression.column(by),)
    formula = Formula(outcome, (term,), follow_up=follow_up)
    settings = ModelSettings(cox.FAMILY, reference={by: second})
    claim = HazardClaim(formula, settings, f"{by}[{first}]", (by,))
    solved = CoxSolution.of(prepare(table, formula, settings), checked=True)
    if not isnan((drift := solved.drift.terms[term]).test.statistic):
        found = replace(found, proportional=drift.test, drifts=drift.matters(drift.test.p_value))
    if len(found.groups) == 2:
        own, asked = claim.verdict(solved), found.asked
        # The group that lasts longer has the lower hazard.
        turned = replace(asked, alternative=_TURNED.get(asked.alternative, "two-sided"))
        ratio = Bounded.of(Estimate(own.estimate, own.std_error), turned).through(exp)
        found = replace(found, effects={"hazard_ratio": ratio})
    return found, claim


def _challenged(
    result: ComparisonResult,
    table: Table,
    question: GroupQuestion,
    found: LogRank,
    claim: HazardClaim | None,
) -> ComparisonResult:
    design, asked = found.design, found.asked
    test = Challenge.of(table, design.basis.columns, asked.level, question.seed, len(design.labels))
    clear = asked.rejects(found.deciding_p)
    if question.challenge and claim is None:
        test.trial.skipped.append("the challenges, which need a few groups that all have events")
    elif question.challenge and claim and (clear or len(design.labels) == 2):
        try_hazard(test, table, claim, holding=not question.randomized)
        ratio = found.effects.get("hazard_ratio")
        if ratio and asked.alternative == "two-sided" and not found.drifts:
            ends = log(ratio.low), log(ratio.high)
            size = sizes.of_log_ratio(claim.label, ends, 1, "a hazard ratio")
            test.by_size(size, question.layout.names, clear=clear)
    if question.randomized:
        outcome = design.outcome.name
        balance.randomized(test.trial, table, design.by, outcome, test.others, clear=clear)
    return test.trial.applied(result, clear=clear)
