"""A whole comparison: on the complete rows or over imputations, and then challenged."""

from collections.abc import Iterable
from dataclasses import replace

from statwright.analysis.inference.compare import checks
from statwright.analysis.inference.compare.challenge import challenged
from statwright.analysis.inference.compare.choice import GroupQuestion, chosen_test
from statwright.analysis.inference.compare.text import comparison_writeup
from statwright.analysis.inference.designs.factors import Factorial
from statwright.analysis.inference.designs.imputed import GappedGroups, gapped_groups
from statwright.analysis.inference.facts import imputed
from statwright.analysis.inference.results import ComparisonResult
from statwright.analysis.inference.writeups.printer import present, writeup_of
from statwright.core.errors import StatwrightError
from statwright.core.result import noted
from statwright.core.spelling import option
from statwright.methods.imputation.cases import ImputationNeeds
from statwright.methods.imputation.chains import impute
from statwright.methods.imputation.request import Imputing
from statwright.methods.missingness import who_is_left_out
from statwright.methods.verdict import Verdict
from statwright.table.table import Table


def run_comparison(
    table: Table, question: GroupQuestion, imputing: Imputing | None
) -> ComparisonResult:
    if imputing is not None and question.layout.factors:
        raise question.layout.refusal(
            f"{option('missing', 'impute')} takes one factor. Leave it out, since subjects that "
            "lack a condition are kept anyway, or use regress."
        )
    if imputing is not None:
        groups = gapped_groups(table, question.layout, question.kind, imputing.plan.auxiliary)
        if imputing.delta is not None or groups.table.gap_patterns(groups.columns)[0].any():
            return _over_imputations(table, question, groups, imputing)
    found, layout = chosen_test(table, question), question.layout
    ranks, repeated = checks.rank_check(found), checks.repeated_identifier(table, layout)
    writeup = comparison_writeup(found, question.kind, ranks, repeated)
    more = {"p_rank_test": ranks.p_value} if ranks else {}
    result = present(ComparisonResult, found, writeup, None, **more)
    kept = isinstance(found.design, Factorial) and found.design.paired
    if layout.subject is None and (layout.by is not None or layout.paired) and not kept:
        unlike = who_is_left_out(table, layout.names, found.design.basis.n_dropped)
        result = replace(result, findings=[*result.findings, *unlike])
    return challenged(result, table, question, found, ranks)


def _over_imputations(
    table: Table, question: GroupQuestion, groups: GappedGroups, imputing: Imputing
) -> ComparisonResult:
    asked = question.asked
    if imputing.delta is not None and (len(groups.counted) > 1 or asked.alternative != "two-sided"):
        raise StatwrightError(
            f"{option('delta')} follows a two-sided interval, and this comparison has none."
        )

    def verdicts(tables: Iterable[Table]) -> dict[str, Verdict]:
        pairs = imputed.pooled_pairs(imputed.ImputedMeans.of(groups, tables), asked)
        return {p.name: Verdict(p.gap.value, p_value=p.p_value, interval=p.gap.ends) for p in pairs}

    imputations = impute(groups.table, ImputationNeeds(groups.columns), imputing.plan)
    found = imputed.pooled_comparison(imputed.ImputedMeans.of(groups, imputations.tables()), asked)
    result = present(ComparisonResult, found, writeup_of(found), imputing.plan)
    if not groups.paired and not imputing.plan.auxiliary:
        note = (
            f"With only {groups.by} to go on, imputing adds little to the complete rows. Name "
            f"columns that predict the missing values in {option('auxiliary')}."
        )
        result = noted(result, note)
    most_missing = found.missing_information
    result = imputing.added_to(result, imputations, verdicts, most_missing, asked.level)
    return challenged(result, table, question, found, None)
