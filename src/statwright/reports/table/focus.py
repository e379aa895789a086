"""What is in a table above all: a duration, a questionnaire, or one outcome or measure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from statwright.methods.association import varies
from statwright.methods.challenge.claim import analysable
from statwright.methods.structure.names import is_occasion
from statwright.reports.rows import ReportRows
from statwright.reports.subject import Subject, is_amount, subject_among, treatment_among
from statwright.reports.table.questionnaire import Questionnaire
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table

_MOST_IN_EXPERIMENT, _MOST_ARMS = 5, 8


@dataclass(frozen=True)
class Focus:
    """The ``measured`` columns may be related. A table has one of the last three fields, or none.

    People ask what the ``factors`` did, whatever the answer: a treatment, or those of a design.
    """

    measured: Sequence[str]
    factors: Sequence[str] = ()
    follow_up: FollowUp | None = None
    questionnaire: Questionnaire | None = None
    subject: Subject | None = None

    @classmethod
    def of(cls, table: Table, rows: ReportRows) -> Self:
        found, built = rows.found, rows.built
        # Rows that were watched for longer saw more events.
        left_out = {*rows.unmeasured, *(name for own in found.watches for name in own.columns)}
        left_out |= {one.follow_up.duration for one in found.durations if not one.is_evident}
        measured = [name for name in analysable(table) if name not in left_out]
        fit = [name for name in measured if varies(table.tally(name))]
        factors = list(filter(None, [treatment_among(rows.sample, fit)]))
        if found.watches:
            return cls(measured, factors, follow_up=found.watches[0])
        changing = [name for name in fit if not rows.roles.time or found.changes_in_time(name)]
        subject = subject_among(rows.sample, changing, built, table.name, is_dated=bool(rows.clock))
        if (subject is None or is_occasion(subject.name)) and any(map(is_occasion, fit)):
            # What was measured again on each occasion is alike within a unit.
            again = (u.alike for u in found.evident_units if u.alike and u.alike in changing)
            fallbacks = (Subject(name, False) for name in again if not is_occasion(name))
            subject = subject if subject and subject.is_named else next(fallbacks, subject)
        items = None if rows.roles.time or rows.roles.weights else Questionnaire.of(table, fit)
        if items and not (subject and subject.is_named and subject.name not in items.items):
            return cls(measured, questionnaire=items)
        if subject and rows.clock and is_amount(table.column(subject.name)):
            # A ledger's course over time says all that its date and the parts of it could.
            dated = {*rows.clock.columns, *(r.column for r in built.rules if r.kind == "date_part")}
            measured = [name for name in measured if name not in dated - {subject.name}]
        if subject is None or rows.roles.time:
            return cls(measured, subject=subject)
        if len(fit) <= _MOST_IN_EXPERIMENT and len(table.tally(subject.name)) > _MOST_ARMS:
            factors += (name for name in fit if _is_laid_out(table, name) and name not in factors)
        apart = [name for name in factors if not built.ties(name, subject.name)]
        return replace(cls(measured, apart[:3]), subject=subject)

    def with_events(self, table: Table) -> Table:
        """A subject with two values is an event or its absence, however it is written."""
        is_event = self.subject and len(table.tally(self.subject.name)) == 2
        return table.as_labels(self.subject.name) if self.subject and is_event else table

    def values(self, table: Table) -> dict[str, str | None]:
        if self.subject is None:
            return {"measure": None, "outcome": self.follow_up.duration if self.follow_up else None}
        name, column = self.subject.name, table.column(self.subject.name)
        is_number = column.type == "number" and len(table.tally(name)) > 2
        is_outcome = not is_number or (self.subject.is_named and not is_amount(column))
        return {"measure": name if is_number else None, "outcome": name if is_outcome else None}


def _is_laid_out(table: Table, name: str) -> bool:
    """Whether a few values each have the same number of rows, as only a design brings about."""
    tally = table.tally(name)
    return len(tally) <= _MOST_ARMS and len({*tally.loaded().counts.tolist()}) == 1
