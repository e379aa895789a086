"""From what was found and what the user named, to the roles that one question must honour."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.methods.structure import stakes, text
from statwright.methods.structure.axes import named_axis
from statwright.methods.structure.found import FoundStructure, find_structure
from statwright.methods.structure.glimpse import Glimpse
from statwright.methods.structure.units import Unit
from statwright.table import survey_columns
from statwright.table.copies import once_for_each
from statwright.table.periods import with_periods
from statwright.table.structure import Structure
from statwright.table.table import Table

Role = Literal["cluster", "time", "status", "weights"]
Settled = tuple[Structure, list[Finding]]


@frozen
class Inquiry:
    """A question about some ``outcomes``, by its ``predictors``, of which the first matters most.

    What the user names wins: a ``cluster``, a ``time`` or ``weights``, and a predictor that is a
    unit. The roles in ``settled`` are not looked for, since another option has spoken for them.
    If it ``may_drop_copies``, a question that is only about the traits of units counts each once.
    """

    outcomes: Sequence[str]
    predictors: Sequence[str] = ()
    cluster: str | None = None
    time: str | None = None
    weights: str | None = None
    settled: Sequence[Role] = ()
    may_drop_copies: bool = False

    @property
    def columns(self) -> list[str]:
        return [*self.outcomes, *self.predictors]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(y, x) for y in self.outcomes for x in self.predictors if x != y]


def honoured(
    table: Table, inquiry: Inquiry, *, ask: bool = True, found: FoundStructure | None = None
) -> Table:
    """The table with the structure that this question needs, and a finding for each role.

    A doubt that would change the answer is refused with its question. Unless we may ``ask``, it is
    a finding with the evidence ``Doubt``. A caller with several questions passes what it ``found``.
    """
    named = [name for name in (inquiry.cluster, inquiry.time, inquiry.weights) if name]
    for name in set(named) & set(inquiry.outcomes):
        raise StatwrightError(f"{name} cannot be both the outcome and what says what a row is.")
    if found is None or not {*inquiry.columns, *named} <= {*found.glimpse.columns}:
        found = find_structure(table, [*inquiry.columns, *named])
    is_free = inquiry.may_drop_copies and not (named or "cluster" in inquiry.settled)
    if is_free and (units := of_units(table, found, inquiry.columns)) is not table:
        table, found = units, find_structure(units, inquiry.columns)
    roles, findings = table.structure, list[Finding]()
    if is_free and "time" not in inquiry.settled and (quarters := _quarters(found, inquiry)):
        table, roles = with_periods(table, [quarters]), replace(roles, cluster=quarters)
        inquiry = replace(inquiry, settled=(*inquiry.settled, "cluster", "time"))
        findings.append(text.by_quarters(inquiry.pairs[0][1], quarters))
    for settle in (_weights, _cluster, _time, _duration):
        roles, own = settle(table, found, inquiry, roles)
        findings += own
    for doubt in (f for f in findings if ask and isinstance(f.evidence, text.Doubt)):
        raise StatwrightError(doubt.message)
    table = found.with_units_labelled(table, [*inquiry.columns, *named])
    for unit in (unit for unit in found.units if unit.numbered_in):
        is_named = unit.column == inquiry.cluster or (
            unit.column in inquiry.predictors and unit.numbered_in not in inquiry.predictors
        )
        if is_named and not table.column(unit.column).numbered_in:
            findings.append(text.merged_units(unit))
    if roles.weights:
        table = table.as_numbers(roles.weights, purpose=f"use it for {option('survey_weights')}")
    read = (f for f in table.findings if not (roles.weights and f.code == "survey_design"))
    return replace(table, structure=roles, findings=(*findings, *read))


def of_units(
    table: Table, found: FoundStructure, columns: Sequence[str], uneven: float = 1
) -> Table:
    """A row for each individual, if these are traits and one has over ``uneven`` times its share.

    A group's trait, such as a household's income, may well be meant for each of its members.
    """
    people = (u for u in found.evident_units if u.hint == "individual" and not u.numbered_in)
    for unit in people if table.structure.is_plain and not found.weights else ():
        if {*columns} <= {*unit.constants} and _unevenness(table, unit.column) > uneven:
            return once_for_each(table, unit.column, columns, unit.occasion)
    return table


def _quarters(found: FoundStructure, inquiry: Inquiry) -> str | None:
    """The quarters of a series, if the question is about its seasons or other parts of a year.

    With the time of year held fixed, or by its changes, only the step between two parts would show.
    Single months are too short to be independent.
    """
    axis = found.axis.axis if found.axis and found.axis.is_evident else None
    seen = found.glimpse
    if not (axis and len(inquiry.pairs) == 1) or axis.within or axis.clock.parts != ("date",):
        return None
    if found.evident_units or found.weights or seen.n < seen.n_cases:
        return None
    date = axis.columns[0]
    return f"{date}:quarter" if stakes.is_about_seasons(seen, date, *inquiry.pairs[0]) else None


def _unevenness(table: Table, unit: str) -> float:
    own = table.distinct(unit, 1)
    return own.n_distinct * own.commonest[0][1] / own.n


def _weights(table: Table, found: FoundStructure, inquiry: Inquiry, roles: Structure) -> Settled:
    """A file's own weights are evident."""
    own = found.weights
    name = inquiry.weights or roles.weights or (own.column if own else None)
    if name is None or (name in inquiry.columns or "weights" in inquiry.settled) > bool(
        inquiry.weights
    ):
        return replace(roles, weights=None), []
    if own and not (inquiry.weights or roles.weights or own.is_evident):
        matters = stakes.weights_matter(found.glimpse, inquiry.pairs, name)
        return roles, [text.weights_doubt(own)] * matters
    roles = replace(roles, weights=name)
    strata, units = (own.strata, own.units) if own else (None, None)
    if name == survey_columns.WEIGHT:
        strata, units = survey_columns.first_stage(table.columns)
    if inquiry.cluster in (None, units):
        roles = replace(roles, strata=strata, cluster=units)
    return roles, [text.weights_finding(roles, own, is_named=name == inquiry.weights)]


def _cluster(table: Table, found: FoundStructure, inquiry: Inquiry, roles: Structure) -> Settled:
    if inquiry.cluster:
        occasion = next((u.occasion for u in found.units if inquiry.cluster in u.names), None)
        roles = replace(roles, cluster=inquiry.cluster, occasion=occasion, stays_pooled=True)
        return roles, [text.named_cluster(inquiry.cluster)]
    if roles.cluster or "cluster" in inquiry.settled:
        return roles, []
    glimpse, open_units = found.glimpse, list(_open_units(found, inquiry))
    usable = [unit for unit in open_units if unit.is_evident or _shows(glimpse, unit, inquiry)]
    if unit := _where_it_varies(glimpse, usable, inquiry.predictors):
        crossing = [
            other
            for other in usable
            if not (_is_fixed(glimpse, unit.column, other.column) or unit.column in other.constants)
            if other.is_evident and stakes.clusters_matter(glimpse, inquiry.pairs, other.column)
        ]
        findings = [text.unit_finding(unit), *(text.crossed(unit, other) for other in crossing[:1])]
        return replace(roles, cluster=unit.column, occasion=unit.occasion, strata=None), findings
    in_doubt = (unit for unit in open_units if _is_at_stake(glimpse, unit, inquiry))
    return roles, [text.unit_doubt(unit)] if (unit := next(in_doubt, None)) else []


def _shows(glimpse: Glimpse, unit: Unit, inquiry: Inquiry) -> bool:
    """Whether the question itself bears out a plausible unit, as a treatment given to each does."""
    if not (unit.is_plausible and inquiry.predictors):
        return False
    if _is_fixed(glimpse, unit.column, inquiry.predictors[0]):
        return unit.alike is not None or unit.is_coded or unit.hint != "place"
    return unit.is_coded and stakes.clusters_matter(glimpse, inquiry.pairs, unit.column)


def _is_at_stake(glimpse: Glimpse, unit: Unit, inquiry: Inquiry) -> bool:
    """Any category may go with both columns. It is like a unit only if it fixes the predictor."""
    is_marked = unit.hint in ("individual", "group") or unit.is_coded or unit.is_even
    pairs = [pair for pair in inquiry.pairs if is_marked or pair[1] in unit.constants]
    return stakes.clusters_matter(glimpse, pairs, unit.column)


def _open_units(found: FoundStructure, inquiry: Inquiry) -> Iterator[Unit]:
    """Those that the question does not itself hold fixed or ask about."""
    asked = set(inquiry.columns)
    held = [unit for unit in found.units if asked & set(unit.names)]
    for unit in found.units:
        if unit not in held and not any(unit.column in other.constants for other in held):
            yield unit


def _is_fixed(glimpse: Glimpse, unit: str, column: str) -> bool:
    """Whether a column keeps its value within each unit, but for a rare slip."""
    n_changes, n_pairs = glimpse.grouping(unit).changes_in(glimpse.cells(column))
    return n_changes <= 0.01 * n_pairs > 0


def _where_it_varies(glimpse: Glimpse, units: list[Unit], predictors: Sequence[str]) -> Unit | None:
    """The coarsest unit that has one value of a predictor, else the finest. A mean has them all."""
    for predictor in predictors:
        for unit in units:
            if _is_fixed(glimpse, unit.column, predictor):
                return unit
    if not units or not predictors:
        return next(iter(units), None)
    outer = {name for unit in units for name in unit.constants}
    innermost = [unit for unit in units if unit.column not in outer] or units
    return max(innermost, key=lambda unit: (unit.hint == "individual", unit.icc))


def _time(table: Table, found: FoundStructure, inquiry: Inquiry, roles: Structure) -> Settled:
    own = found.axis
    if inquiry.time and not (own and own.axis.columns == (inquiry.time,)):
        glimpse = found.glimpse if found.glimpse.columns else Glimpse.of(table, [inquiry.time])
        own = named_axis(glimpse, inquiry.time, roles.cluster)
    elif "time" in inquiry.settled and not inquiry.time:
        return roles, []
    elif own is None:
        is_open = bool(found.carried) and not roles.cluster
        matters = is_open and stakes.drift_together(found.glimpse, inquiry.pairs)
        return roles, [text.order_doubt(found.carried)] if matters else []
    elif not (own.is_evident or inquiry.time):
        matters = stakes.order_matters(found.glimpse, inquiry.pairs, own.axis)
        return roles, [text.axis_doubt(own)] * matters
    return replace(roles, time=own.axis), [text.axis_finding(own, is_named=bool(inquiry.time))]


def _duration(table: Table, found: FoundStructure, inquiry: Inquiry, roles: Structure) -> Settled:
    """Censoring bears on a duration as the outcome, and on its status less gravely."""
    if roles.status or "status" in inquiry.settled:
        return roles, []
    for own in found.durations:
        follow_up = own.follow_up
        if follow_up.duration in inquiry.outcomes and follow_up.status not in inquiry.columns:
            if not own.is_evident or follow_up.event is None:
                return roles, [text.duration_doubt(own)]
            return follow_up.among(roles), [text.duration_finding(own)]
    for own in found.durations:
        follow_up = own.follow_up
        is_bare = follow_up.status in inquiry.outcomes and follow_up.duration not in inquiry.columns
        if own.is_evident and is_bare and inquiry.predictors:
            return roles, [text.status_alone(own)]
    return roles, []
