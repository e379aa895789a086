"""What a row is, for a description, which neither asks nor refuses on that account."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Self

import numpy as np

from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.rows import Record
from statwright.core.spelling import option
from statwright.methods.addendum import Addendum
from statwright.methods.grouping import Grouping
from statwright.methods.relations import FittedGroups, fitted, overall_mean
from statwright.methods.structure.durations import FoundDuration
from statwright.methods.structure.found import find_structure
from statwright.methods.structure.honouring import Inquiry, Role, honoured
from statwright.methods.structure.text import Doubt, counted_units
from statwright.methods.survey.design import Roles
from statwright.methods.survival import display
from statwright.methods.survival.curves import Curves
from statwright.table.follow_up import FollowUp
from statwright.table.survey_columns import design_columns
from statwright.table.table import Table

_MOST_GROUPS, _MOST_UNSHOWN_CELLS = 30, 20_000


@frozen
class DescribedRows:
    """The table with its structure, the design of any ``survey``, and what may be censored."""

    table: Table
    survey: Roles | None
    durations: Sequence[FoundDuration]

    @classmethod
    def of(
        cls, table: Table, named: Sequence[str], by: Sequence[str], given: Roles, *, design: bool
    ) -> Self:
        """What the user has ``given`` of a design wins, and so does what a sample carries."""
        found, survey = find_structure(table, [*named, *by]), given.completed(table, carried=design)
        is_carried = bool(survey and design_columns(table.columns))
        settled: list[Role] = ["status"]
        if given.weight or not design:
            settled.append("weights")
        if is_carried or set(given.names) - {given.weight}:
            settled += ["cluster", "time"]
        apart = {name for unit in found.evident_units for name in unit.names}
        inquiry = Inquiry([name for name in named if name not in apart], by, settled=settled)
        table = honoured(table, inquiry, ask=False, found=found)
        findings = tuple(f for f in table.findings if not isinstance(f.evidence, Doubt))
        if (own := table.structure).weights or survey:
            survey = survey or Roles(None, None, [(None, None, None)], is_found=True)
            survey = replace(survey, weight=survey.weight or own.weights)
            if "cluster" not in settled:
                survey = replace(survey, stratum=own.strata, stages=[(own.cluster, None, None)])
                survey = replace(survey, is_found=survey.is_found or bool(own.cluster))
            findings = tuple(f for f in findings if f.code not in ("survey_design", "time_series"))
        described = named or table.columns
        durations = [one for one in found.durations if one.follow_up.duration in described]
        return cls(replace(table, findings=findings), survey, durations)

    def censoring(self, by: Sequence[str], level: float, *, is_alone: bool) -> Iterator[Addendum]:
        """For each duration. If it ``is_alone`` in the description, the conclusion says so."""
        for found in self.durations:
            follow_up, curves = found.follow_up, None
            if found.is_evident and follow_up.event and not {*by} & {*follow_up.columns}:
                with suppress(StatwrightError):
                    table, settled = follow_up.settled(self.for_curves)
                    grouping = Grouping.of(table, by)
                    curves = Curves.of(grouping.table, settled, grouping.name, level)
            yield _censored(curves, is_alone) if curves else _perhaps_censored(follow_up)

    @property
    def for_curves(self) -> Table:
        """The table with the roles that survival curves honour. Of a survey, its first stage."""
        roles = replace(self.table.structure, time=None)
        if survey := self.survey:
            cluster = survey.stages[0][0]
            roles = replace(roles, weights=survey.weight, strata=survey.stratum, cluster=cluster)
        if roles.strata and not roles.weights:
            raise StatwrightError(
                f"For survival curves, {option('strata')} needs {option('weights')}."
            )
        findings = tuple(f for f in self.table.findings if f.code != "time_series")
        table = replace(self.table, structure=roles, findings=findings)
        return table.as_numbers(*filter(None, [roles.weights]), purpose="weight the rows")


def _censored(curves: Curves, is_alone: bool) -> Addendum:
    own, rows = curves.follow_up, []
    for curve in curves.groups:
        group = {"group": curve.label} if curves.by else {}
        figures = {"n": curve.n, "n_events": curve.n_events, "median": curve.median[0]}
        rows.append({"column": own.duration, **group, **figures})
    median = f"median {own.duration} is {display.median_cell(curves.groups[0].median[0])}."
    if curves.by:
        median = display.medians(curves)
    weighted = f"weighted by {curves.roles.weights}, " * bool(curves.roles.weights)
    facts = (
        f"{own.duration} is cut short in the {curves.n - curves.n_events:,} rows where "
        f"{own.status} is not {own.event}, so its mean and quartiles are of the times as watched. "
        f"By Kaplan and Meier's estimate, {weighted}"
        f"{median[0].lower()}{median[1:]}"
    )
    advice = f"For the survival curve, describe {own.duration} with {option('status', own.status)}."
    message = advice if is_alone else f"{facts} {advice}"
    finding = Finding("censored", "note" if is_alone else "caution", message, tuple(own.columns))
    return Addendum([facts] * is_alone, tables={"censored": rows}, findings=[finding])


def _perhaps_censored(own: FollowUp) -> Addendum:
    message = (
        f"If {own.status} tells where {own.duration} was cut short, its mean and quartiles are of "
        f"the times as watched. For Kaplan and Meier's median, describe {own.duration} with "
        f"{option('status', own.status)}."
    )
    return Addendum(findings=[Finding("censored", "caution", message, tuple(own.columns))])


def with_structured_errors(
    grouping: Grouping, records: Sequence[Record], *, are_shown: bool
) -> list[Record]:
    """Each mean's standard error by the table's structure, or else none.

    Each column takes a fit, so those that are not shown get one only in a small table.
    """
    table = grouping.table
    names = dict.fromkeys(record["name"] for record in records if (record["std_error"] or 0) > 0)
    wanted = are_shown or table.n_rows * len(names) <= _MOST_UNSHOWN_CELLS
    errors = {name: _errors_of(grouping, name) if wanted else {} for name in names}
    return [
        record | {"std_error": errors[record["name"]].get(record.get("group")) or None}
        if record["name"] in errors
        else record
        for record in records
    ]


def _errors_of(grouping: Grouping, name: str) -> dict[str | None, float]:
    table, by = grouping.table, grouping.name
    with suppress(StatwrightError):
        if by is None:
            return {None: overall_mean(fitted(table, name)).std_error}
        if len(table.column(by).levels) <= _MOST_GROUPS:
            groups = FittedGroups.of(table, name, by)
            errors = groups.contrasts(np.eye(len(groups.labels))).std_errors
            return dict(zip(groups.labels, errors.tolist(), strict=True))
    return {}


def errors_note(table: Table) -> str:
    if cluster := table.structure.cluster:
        units = counted_units(cluster, table.distinct(cluster, 0).n_distinct)
        return f"The standard error allows for the rows coming from {units}."
    return "The standard error allows for what carries over from each period to the next."
