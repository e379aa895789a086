"""What ``compare`` was asked, and the roles of the table that it must therefore honour."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.analysis.inference.designs.matched import MOST_CONDITIONS
from statwright.analysis.inference.designs.roles import UnitCensus, inquiry_of
from statwright.analysis.inference.figures import Asked, OutcomeKind
from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.methods.structure.found import find_structure
from statwright.methods.structure.honouring import Inquiry, Role, honoured
from statwright.table.arrays import with_levels
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table

_MOSTLY_COMPLETE, _MOST_CELLS = 0.8, 1000


@frozen
class GroupQuestion:
    """With the table's structure, this is all that the choice of an analysis depends on.

    The outcome may be taken ``per`` another column, or at the same ``baseline``. The groups are set
    against a ``control``, and if ``randomized`` they were planned in a ``ratio``.
    """

    layout: GroupLayout
    kind: OutcomeKind
    asked: Asked
    seed: int
    challenge: bool = True
    randomized: bool = False
    control: str | None = None
    per: str | None = None
    baseline: str | None = None
    ratio: Sequence[float] = ()

    def __post_init__(self) -> None:
        layout = self.layout
        if self.ratio and not self.randomized:
            raise StatwrightError(f"{option('ratio')} needs {option('randomized', True)}.")
        for name, column in (("per", self.per), ("baseline", self.baseline)):
            if column and (layout.by is None or layout.factors or layout.is_matched):
                raise layout.refusal(
                    f"{option(name)} takes one outcome and one column of groups. For rows of the "
                    f"same subjects, give {option('cluster')}."
                )
            if column and [*layout.names, *self.adjusting].count(column) > 1:
                raise StatwrightError(f"{words.quoted(column)} is named twice. Name it once.")

    @property
    def adjusting(self) -> list[str]:
        """The columns that make the figure compared something other than a plain mean."""
        return [name for name in (self.per, self.baseline) if name]

    def needs_model(self, table: Table) -> bool:
        roles = table.structure
        is_clustered = roles.cluster not in (None, self.layout.subject)
        return bool(is_clustered or roles.time or roles.weights or self.adjusting)


@frozen
class NamedRoles:
    cluster: str | None
    time: str | None
    weights: str | None
    follow_up: FollowUp | None


def with_roles(
    table: Table, layout: GroupLayout, named: NamedRoles, also: Sequence[str | None]
) -> tuple[Table, FollowUp | None]:
    """The table with the structure that the comparison must honour, and any censored times.

    Those are durations, for which the order of the rows in time is no role.
    """
    if named.cluster in layout.groupings:
        raise layout.refusal(
            f"each group would be one cluster of {named.cluster}, which shows nothing of its "
            f"error. Leave out {option('cluster')}, or name a unit that lies within the groups."
        )
    others, roles = [name for name in also if name], (named.cluster, named.time, named.weights)
    found = find_structure(table, [*layout.names, *others, *filter(None, roles)])
    inquiry = inquiry_of(table, layout, found)
    is_timed = named.follow_up or any(
        (own.follow_up.duration,) == layout.columns and own.is_evident for own in found.durations
    )
    settled: list[Role] = ["status"] if named.follow_up else []
    settled += ["time"] if is_timed else []
    inquiry = Inquiry(
        layout.columns, [*inquiry.predictors, *others], *roles, [*inquiry.settled, *settled]
    )
    table = honoured(table, replace(inquiry, may_drop_copies=not named.follow_up), found=found)
    if named.follow_up or not (follow_up := FollowUp.of(table.structure)):
        return table, named.follow_up
    if len(layout.columns) > 1:
        raise layout.refusal(
            f"{follow_up.duration} is cut short where {follow_up.status} is not {follow_up.event}, "
            f"so it has no mean to set beside another. Compare it by groups, or give "
            f"{option('structure', False)}."
        )
    return table, replace(follow_up, event=layout.event or follow_up.event)


def with_control_last(table: Table, question: GroupQuestion) -> tuple[Table, GroupQuestion]:
    """A difference is the first level minus the second, so each then reads against the control."""
    layout, control = question.layout, question.control
    if control is None:
        return table, question
    if layout.by is not None:
        table = layout.grouped(table, layout.by)
    labels = layout.columns if layout.by is None else table.column(layout.by).levels
    if control not in labels:
        among = f"{layout.by} has no level" if layout.by else "None of the columns is"
        raise StatwrightError(
            f"{among} {words.quoted(control)}. {suggest(control, labels, 'groups')}"
        )
    ordered = tuple(sorted(labels, key=lambda label: label == control))
    if layout.by is None:
        return table, replace(question, layout=replace(layout, columns=ordered))
    return with_levels(table, layout.by, ordered), question


def with_units_paired(table: Table, question: GroupQuestion) -> tuple[Table, GroupQuestion]:
    """Units that have a row under each condition are subjects, for whom the paired tests are made.

    A few may lack a condition. Under several factors they may all have as many rows in each.
    """
    layout, roles = question.layout, table.structure
    if question.needs_model(table) and layout.by is None:
        # The differences within rows have the right error whether or not the columns are related.
        return table, replace(question, layout=replace(layout, paired=True))
    if not roles.cluster or roles.weights or question.adjusting or layout.is_matched:
        return table, question
    labelled = table
    for name in layout.groupings:
        labelled = layout.grouped(labelled, name)
    n_cells = prod(len(labelled.column(name).levels) for name in layout.groupings)
    if roles.cluster in layout.names or n_cells > _MOST_CELLS:
        return table, question
    units = UnitCensus.of(labelled, layout.groupings, layout.columns)
    is_even = units.most_rows == (units.fewest_rows if layout.factors else 1)
    is_crossed = units.n_units and 1 < units.n_conditions <= MOST_CONDITIONS
    if not (is_even and is_crossed and units.n_complete >= _MOSTLY_COMPLETE * units.n_units):
        return table, question
    paired = replace(question, layout=replace(layout, subject=roles.cluster))
    return replace(table, structure=replace(roles, time=None)), paired
