"""What ``compare`` does about gaps, beyond counting them."""

from collections.abc import Iterable
from dataclasses import replace

from statwright.analysis.inference.compare.choice import Kind
from statwright.analysis.inference.designs.crosses import Event
from statwright.analysis.inference.designs.imputed import grouping
from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.analysis.inference.facts.imputed import Comparison
from statwright.analysis.inference.records import Asked, Row
from statwright.analysis.inference.writeups.imputed_text import differences, pooled_report
from statwright.analysis.inference.writeups.printer import present
from statwright.core.errors import StatwrightError
from statwright.core.result import Result
from statwright.methods.imputation.cases import Needs
from statwright.methods.imputation.chains import impute
from statwright.methods.imputation.request import Imputing
from statwright.methods.missingness import who_is_left_out
from statwright.table.table import Table


def with_who_is_left_out(result: Result, table: Table, layout: GroupLayout) -> Result:
    """The result of complete rows, with a finding if the dropped ones are unlike them."""
    if layout.subject is not None or (layout.by is None and not layout.paired):
        return result
    found = who_is_left_out(table, layout.names, result.n_dropped)
    return replace(result, findings=[*result.findings, *found])


def compare_imputed(
    table: Table, layout: GroupLayout, kind: Kind, event: Event, asked: Asked, imputing: Imputing
) -> Result | None:
    """The pooled comparison, or None if there is no gap to impute."""
    plan = imputing.plan
    groups = grouping(table, layout, kind, event, plan.auxiliary)
    names = [*groups.names, *([groups.by] if groups.by else [])]
    if not groups.table.gap_patterns(names)[0].any() and imputing.delta is None:
        return None
    if imputing.delta is not None and (len(groups.counted) > 1 or asked.alternative != "two-sided"):
        raise StatwrightError("--delta follows a two-sided interval, and this comparison has none.")
    imputations = impute(groups.table, Needs(names), plan)
    result = present(pooled_report(Comparison.of(groups, imputations.tables()), asked), asked)
    notes = list(result.notes)
    if groups.by and not plan.auxiliary:
        notes.append(
            f"With only {groups.by} to go on, imputing adds little to the complete rows. Name "
            "columns that predict the missing values in --auxiliary."
        )

    def pairs(tables: Iterable[Table]) -> list[Row]:
        rows = differences(Comparison.of(groups, tables), asked)
        return [row | {"term": f"{row['first']} − {row['second']}"} for row in rows]

    result = replace(result, notes=notes, r_call="")
    return imputing.described(
        result, imputations, pairs, result.values["missing_information"], asked.level
    )
