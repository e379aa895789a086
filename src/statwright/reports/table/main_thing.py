"""What is in a table above all: a duration, a questionnaire, or one outcome or measure."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from statwright.core import words
from statwright.core.blocks import Block, Section, Text
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.spelling import option
from statwright.methods.association import varies
from statwright.methods.challenge.claim import analysable
from statwright.methods.survival import display
from statwright.methods.survival.curves import Curves
from statwright.reports.levels import TotalByGroup, level_of, segment_among, survival_of
from statwright.reports.profile_text import contrast, further_links
from statwright.reports.profiles import Profile
from statwright.reports.records import point
from statwright.reports.rows import ANCHOR, ReportRows
from statwright.reports.subject import Subject, is_amount, subject_among, treatment_among
from statwright.reports.table.cards import anchor_of
from statwright.reports.table.questionnaire import Questionnaire
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table

_MOST_TRIED, _MOST_TOLD, _ERROR_RATE = 30, 3, 0.025
_SURVIVAL = "survival"


@dataclass(frozen=True)
class Focus:
    """The ``measured`` columns may be related. A table has one of the last three, or none."""

    measured: Sequence[str]
    treatment: str | None
    follow_up: FollowUp | None = None
    questionnaire: Questionnaire | None = None
    subject: Subject | None = None

    @classmethod
    def of(cls, table: Table, rows: ReportRows) -> "Focus":
        found = rows.found
        # Rows that were watched for longer saw more events.
        left_out = {*rows.unmeasured, *(name for own in found.watches for name in own.columns)}
        left_out |= {one.follow_up.duration for one in found.durations if not one.is_evident}
        measured = [name for name in analysable(table) if name not in left_out]
        fit = [name for name in measured if varies(table.tally(name))]
        focus = cls(measured, treatment_among(rows.sample, fit))
        if found.watches:
            return replace(focus, follow_up=found.watches[0])
        subject = subject_among(rows.sample, fit, rows.built, table.name)
        if not (rows.roles.time or rows.roles.weights):
            items = Questionnaire.of(table, fit)
            if items and not (subject and subject.is_named and subject.name not in items.items):
                return replace(focus, questionnaire=items)
        if rows.roles.time and not (subject and found.changes_in_time(subject.name)):
            changing = [name for name in fit if found.changes_in_time(name)]
            subject = subject_among(rows.sample, changing, rows.built, table.name)
        return replace(focus, subject=subject)

    def with_events(self, table: Table) -> Table:
        """A subject with two values is an event or its absence, however it is written."""
        is_event = self.subject and len(table.tally(self.subject.name)) == 2
        return table.as_labels(self.subject.name) if self.subject and is_event else table

    def values(self, table: Table) -> dict[str, str | None]:
        if self.subject is None:
            return {"measure": None, "outcome": self.follow_up and self.follow_up.duration}
        name, column = self.subject.name, table.column(self.subject.name)
        is_number = column.type == "number" and len(table.tally(name)) > 2
        is_outcome = not is_number or (self.subject.is_named and not is_amount(column))
        return {"measure": name if is_number else None, "outcome": name if is_outcome else None}


@dataclass(frozen=True)
class MainThing:
    """The ``points`` that tell it, and the ``sections`` with their evidence."""

    points: Sequence[Text] = ()
    sections: Sequence[Section] = ()
    findings: Sequence[Finding] = field(default_factory=tuple)


def main_thing(table: Table, rows: ReportRows, focus: Focus, linked: Sequence[str]) -> MainThing:
    """``linked`` are the columns that go with the subject, the closest first."""
    if focus.follow_up:
        return _of_duration(table, rows, focus, focus.follow_up)
    if focus.questionnaire:
        return MainThing(focus.questionnaire.points, [focus.questionnaire.section])
    if focus.subject is None:
        return MainThing()
    name, axis, private = focus.subject.name, rows.roles.time, rows.request.private
    table, is_summed = focus.with_events(table), is_amount(table.column(name))
    series = [n for n in (axis.within if axis else ()) if table.column(n).is_labelled]
    free = [n for n in (*series, *linked, *focus.measured) if not rows.built.ties(n, name)]
    by = segment_among(table, free) if is_summed and not rows.roles.weights else None
    main = MainThing([point(level_of(table, name, rows.roles.weights), anchor_of(table, name))])
    if rows.time and (axis or is_summed):
        from statwright.reports.over_time import OverTime

        others = [n for n in dict.fromkeys(free) if table.column(n).type == "number"]
        if (course := OverTime.of(table, name, rows, by, others)) and course.shows_periods:
            main = MainThing(course.points, course.sections, course.findings)
        elif course:
            main = MainThing([*main.points, *course.points])
    is_telling = by and (rows.time or by in linked)
    if by and is_telling and (total := TotalByGroup.of(table, name, by, private=private)):
        section = Section(
            "Where the total comes from", (total.chart,), anchor="total", page_only=True
        )
        first, *rest = main.points
        points = [first, point(total.sentence, "total"), *rest]
        return MainThing(points, [*main.sections, section], main.findings)
    if series and not rows.roles.weights:
        across = contrast(Profile.of(table, name, series[0], private=private))
        return replace(main, points=[*main.points, point(across, anchor_of(table, name))])
    return main


def _of_duration(table: Table, rows: ReportRows, focus: Focus, own: FollowUp) -> MainThing:
    if own.event is not None:
        with suppress(StatwrightError):
            return _of_follow_up(table, rows, focus, own)
    said = f"{own.duration} is cut short in some rows, as {own.status} tells, so its mean misleads."
    asked = f"Which value of {own.status} is the event? The table does not say."
    if not rows.request.private:
        asked += " " + level_of(table.as_labels(own.status), own.status)
    then = (
        f"With the answer, {option('target', own.duration)} gives survival and what goes with it."
    )
    return MainThing([point(f"{said} {asked}", ANCHOR), point(then, ANCHOR)])


def _of_follow_up(table: Table, rows: ReportRows, focus: Focus, own: FollowUp) -> MainThing:
    from statwright.reports.modelled_profiles import link_told
    from statwright.reports.target.associations import associations

    private, target = rows.request.private, own.duration
    table, settled = own.settled(table)
    curves = Curves.of(table, settled, None)
    names = [
        n
        for n in focus.measured
        if n not in rows.built.stand_ins and not rows.built.ties(n, target)
    ]
    found, _ = associations(table, target, names[:_MOST_TRIED], rows)
    clear = [one for one in found if one.p_adjusted < _ERROR_RATE]
    told = [one for one in found if one.column == focus.treatment]
    for one in clear:
        if len(told) < _MOST_TOLD and not any(rows.built.ties(one.column, t.column) for t in told):
            told.append(one)
    unweighted = " That is without the weights." * bool(rows.roles.weights)
    points, cards = [point(survival_of(curves) + unweighted, _SURVIVAL)], list[Block]()
    for one in told:
        timed = replace(table, structure=one.link.rows.table.structure) if one.link else table
        link = link_told(timed, target, one.column, one.pair.measure, private=private)
        unclear = f" Alone that has {words.p_clause(one.p_value)}, which is not clear among so many columns."
        unclear = unclear if one.p_value < 2 * _ERROR_RATE else " Chance could explain that."
        points.append(point(link.sentence + unclear * (one not in clear), _SURVIVAL))
        cards += [Section(one.column, (link.chart,), "card")] if link.chart else []
    if rest := {one.column: one.is_ordered * one.pair.estimate for one in clear if one not in told}:
        points.append(point(further_links(target, rest), _SURVIVAL))
    blocks: list[Block] = [] if private else [display.curve_chart(curves)]
    blocks += [Text(display.method_note(curves), "muted"), Section("", tuple(cards), "gallery")]
    return MainThing(points, [Section("Survival", tuple(blocks), anchor=_SURVIVAL, page_only=True)])
