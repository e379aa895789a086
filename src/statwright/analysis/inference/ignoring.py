"""The roles of a table that a named test ignores, and the command that would allow for them."""

from dataclasses import replace

from statwright.analysis.inference.designs.crosses import Cross
from statwright.analysis.inference.designs.layout import Comparison, GroupLayout
from statwright.analysis.inference.designs.resampled import ResampledCases
from statwright.analysis.inference.designs.roles import inquiry_of
from statwright.analysis.inference.facts.shape import Levene, Shapiro
from statwright.analysis.inference.records import Inference
from statwright.methods.ignored_roles import IgnoredRoles, command
from statwright.methods.structure.found import find_structure
from statwright.models.formula.arithmetic import Expression
from statwright.table.table import Table


def ignored_by(
    test: Inference[Comparison], table: Table, layout: GroupLayout
) -> IgnoredRoles | None:
    design = test.design
    if isinstance(design, Cross) and design.by and layout.by is None:
        layout = replace(layout, columns=(design.outcome.name,), by=design.by)
    found = find_structure(table, layout.names)
    return IgnoredRoles.of(table, inquiry_of(table, layout, found), _instead(test, layout), found)


def _instead(test: Inference[Comparison], layout: GroupLayout) -> str:
    columns, by = layout.columns, layout.factors or layout.by
    if isinstance(test, Levene | Shapiro):
        return ""
    if layout.within:
        named = (Expression.column(name).text for name in (*columns, str(layout.by), layout.within))
        return command("regress", "{} ~ {} + {}".format(*named))
    if isinstance(test.design, ResampledCases) and test.design.measure == "correlation":
        return command("correlate", *columns)
    if len(layout.names) == 1:
        return command("describe", *columns)
    return command("compare", *columns, by=by, subject=layout.subject, event=layout.event)
