"""A whole comparison: on the complete rows or over imputations, and then challenged."""

from dataclasses import replace

from statwright.analysis.inference.compare import checks, lifts
from statwright.analysis.inference.compare.challenge import challenged
from statwright.analysis.inference.compare.choice import chosen_test
from statwright.analysis.inference.compare.gaps import ImputedComparison
from statwright.analysis.inference.compare.question import (
    GroupQuestion,
    with_control_last,
    with_units_paired,
)
from statwright.analysis.inference.compare.split import ArmSplit, about_split
from statwright.analysis.inference.compare.text import about_roles, about_totals, comparison_writeup
from statwright.analysis.inference.designs.factors import Factorial
from statwright.analysis.inference.results import ComparisonResult
from statwright.analysis.inference.writeups.printer import present, writeup_of
from statwright.methods.imputation.request import Imputing
from statwright.methods.missingness import who_is_left_out
from statwright.table.table import Table


def run_comparison(
    given: Table, question: GroupQuestion, imputing: Imputing | None
) -> ComparisonResult:
    table, question = with_units_paired(given, question)
    if (split := ArmSplit.of(table, question)) and split.is_broken:
        question = replace(question, randomized=False, ratio=())
    table, question = with_control_last(table, question)
    filled = ImputedComparison.of(table, question, imputing) if imputing else None
    pooled = filled.compared(filled.imputations.tables()) if filled else None
    found = lifts.against_control(pooled or chosen_test(table, question), question.control)
    ranks = None if filled else checks.rank_check(found)
    writeup = writeup_of(found) if filled else comparison_writeup(found, question.kind, ranks)
    relative = lifts.in_relative_terms(found, question)
    writeup = replace(writeup, cited=[*lifts.each_against_control(found), *relative.sentences])
    more = {"p_rank_test": ranks.p_value} if ranks else {}
    result = present(
        ComparisonResult, found, writeup, filled.imputing.plan if filled else None, **more
    )
    result = relative.added_to(result)
    result = about_roles(found, given, question.layout).added_to(result)
    result = about_totals(given, question.layout).added_to(result)
    layout, kept = question.layout, isinstance(found.design, Factorial) and found.design.paired
    if filled and pooled:
        result = filled.told(result, pooled)
    elif layout.subject is None and (layout.by is not None or layout.paired) and not kept:
        unlike = who_is_left_out(table, layout.names, found.design.basis.n_dropped)
        result = replace(result, findings=[*result.findings, *unlike])
    return about_split(split).added_to(challenged(result, table, question, found, ranks))
