"""A comparison of times that may be censored."""

from contextlib import suppress
from dataclasses import replace
from math import exp, isnan, log

import numpy as np

from statwright.analysis.inference.compare import lifts
from statwright.analysis.inference.compare.question import GroupQuestion, with_control_last
from statwright.analysis.inference.compare.split import ArmSplit, about_split
from statwright.analysis.inference.compare.text import resting_on
from statwright.analysis.inference.designs.layout import CaseCount, Comparison
from statwright.analysis.inference.designs.roles import UnitCensus
from statwright.analysis.inference.designs.scores import placeable
from statwright.analysis.inference.facts.survival import (
    MOST_GROUPS,
    LogRank,
    by_design,
    log_rank,
)
from statwright.analysis.inference.figures import Bounded
from statwright.analysis.inference.results import ComparisonResult
from statwright.analysis.inference.writeups.printer import present, writeup_of
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option, other_verb
from statwright.methods.challenge import balance, sizes
from statwright.methods.challenge.battery import Challenge
from statwright.methods.challenge.hazards import HazardClaim, try_hazard
from statwright.methods.missingness import who_is_left_out
from statwright.methods.survival.curves import MOST_PAIRED, Curves
from statwright.models.families import cox
from statwright.models.fitting.cox import CoxSolution
from statwright.models.fitting.problem import prepare
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Formula
from statwright.numerics.distributions import Alternative
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table

_TURNED: dict[Alternative, Alternative] = {"less": "greater", "greater": "less"}


def compare_durations(
    table: Table, question: GroupQuestion, follow_up: FollowUp, horizon: float | None
) -> ComparisonResult:
    layout, asked, roles = question.layout, question.asked, table.structure
    if (by := layout.by) is None or by in follow_up.columns:
        raise StatwrightError(f"Name a column of groups with {option('by')}.")
    if layout.factors:
        raise layout.refusal(
            f"the log-rank test takes one grouping. For several, use {other_verb('regress')}."
        )
    table = replace(table, structure=replace(roles, cluster=roles.cluster or layout.subject))
    if (split := ArmSplit.of(table, question)) and split.is_broken:
        question = replace(question, randomized=False, ratio=())
    table, question = with_control_last(layout.grouped(table, by, MOST_GROUPS), question)
    table, used = placeable(table, layout)
    basis = CaseCount.of(table, [*follow_up.columns, by])
    basis = replace(basis, findings=used.findings) if table.structure.design else basis
    curves = Curves.of(table, follow_up, by, asked.level, horizon=horizon)
    design = Comparison(curves.column, by, tuple(one.label for one in curves.groups), basis)
    design.require_groups("a comparison")
    if len(design.labels) > 2:
        asked.require_two_sided("for more than two groups")
    found, claim = log_rank(design, curves, asked), None
    if table.structure.design:
        _require_units(table, found)
        found, claim = _with_ratio(table, found)
    elif len(design.labels) <= MOST_PAIRED and all(one.n_events for one in curves.groups):
        with suppress(StatwrightError):
            found, claim = _with_ratio(table, found)
    found = lifts.against_control(found, question.control)
    result = present(ComparisonResult, found, writeup_of(found))
    if question.control:
        result = lifts.in_relative_terms(found, question).added_to(result)
    if table.structure.design:
        result = resting_on(basis.n, table.structure, found.n_clusters).added_to(result)
    unlike = who_is_left_out(table, basis.columns, basis.n_dropped)
    result = replace(result, findings=[*result.findings, *unlike])
    if question.challenge or question.randomized:
        result = _challenged(result, table, question, found, claim)
    return about_split(split).added_to(result)


def _require_units(table: Table, found: LogRank) -> None:
    """The tests are those of Cox's model, which must find an error for every group."""
    design, status, roles = found.design, found.curves.follow_up.status, table.structure
    plain = f"Merge groups, or take the rows as independent with {option('structure', False)}."
    if len(design.labels) > MOST_PAIRED:
        under = f"in clusters of {roles.cluster}" if roles.cluster else "with sampling weights"
        raise design.refusal(f"{under}, it takes at most {MOST_PAIRED} groups. {plain}")
    for curve in (curve for curve in found.curves.groups if not curve.n_events):
        label = words.quoted(curve.label)
        raise design.refusal(f"{label} has no event, so nothing shows its error. {plain}")
    if roles.cluster is None:
        return
    ended = table.derive(table.column(status), status, lambda flags: flags.replace(0, None))
    units = UnitCensus.of(ended, [design.by], design.basis.columns).in_cells
    for curve in (curve for curve in found.curves.groups if units[curve.code] < 2):
        raise design.refusal(
            f"{words.quoted(curve.label)} has its events in one {roles.cluster}, so the clusters "
            f"show nothing of its error. {plain}"
        )


def _with_ratio(table: Table, found: LogRank) -> tuple[LogRank, HazardClaim]:
    """With Cox's check of the hazards, and any one ratio. The claim is the clearest pair."""
    follow_up, by = found.curves.follow_up, found.design.by
    clearest = min(found.pairs, key=lambda pair: np.fmin(pair.p_value, 1), default=None)
    first, second = (clearest.first, clearest.second) if clearest else found.design.labels
    outcome, term = Expression.column(follow_up.duration), (Expression.column(by),)
    formula = Formula(outcome, (term,), follow_up=follow_up)
    settings = ModelSettings(cox.FAMILY, reference={by: second}).under(table.structure)
    claim = HazardClaim(formula, settings, f"{by}[{first}]", (by,))
    solved = CoxSolution.of(prepare(table, formula, settings), checked=True)
    if not isnan((drift := solved.drift.terms[term]).test.statistic):
        found = replace(found, proportional=drift.test, drifts=drift.matters(drift.test.p_value))
    model, labels = solved.model, found.design.labels
    levels = model.design.variables[by].levels
    hazards = np.array([model.contrast_of(levels.index(g)) * (g != second) for g in labels])
    if table.structure.design:
        found = by_design(found, hazards, model.estimates)
        found = replace(found, n_clusters=solved.problem.n_clusters)
    if len(found.groups) == 2:
        own, asked = model.estimates.estimate(hazards[0] - hazards[1]), found.asked
        # The group that lasts longer has the lower hazard.
        turned = replace(asked, alternative=_TURNED.get(asked.alternative, "two-sided"))
        found = replace(found, effects={"hazard_ratio": Bounded.of(own, turned).through(exp)})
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
            size = sizes.of_log_ratio(claim.called, ends, 1, "a hazard ratio")
            test.by_size(size, question.layout.names, clear=clear)
    if question.randomized:
        outcome = design.outcome.name
        balance.randomized(test.trial, table, design.by, outcome, test.others, clear=clear)
    return test.trial.applied(result, clear=clear)
