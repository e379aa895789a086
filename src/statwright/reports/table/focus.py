"""What is in a table above all: a duration, a questionnaire, or one outcome or measure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from statwright.methods.association import varies
from statwright.methods.challenge.claim import analysable
from statwright.methods.restating.timing import are_namesakes
from statwright.methods.structure.names import is_occasion
from statwright.reports.rows import ReportRows
from statwright.reports.subject import (
    Candidates,
    Subject,
    in_proportion,
    is_amount,
    treatment_among,
)
from statwright.reports.subject_names import is_given
from statwright.reports.table.questionnaire import Questionnaire
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table

_MOST_IN_EXPERIMENT, _MOST_ARMS, _WORTH_TELLING = 5, 8, 0.25


@dataclass(frozen=True)
class Focus:
    """The ``measured`` columns may be related. There is a follow-up, a questionnaire or a subject.

    People ask what the ``factors`` did, whatever the answer: a treatment, or those of a design.
    The subject is a guess, so a ``second`` that is also likely is told too. Its ``twins`` are the
    numbers to which it keeps one ratio.
    """

    measured: Sequence[str]
    factors: Sequence[str] = ()
    follow_up: FollowUp | None = None
    questionnaire: Questionnaire | None = None
    subject: Subject | None = None
    second: str | None = None
    twins: Mapping[str, float] = field(default_factory=dict)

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
        subject, *others = candidates_of(table, rows, fit).likeliest() or [None]
        items = None if rows.roles.time or rows.roles.weights else Questionnaire.of(table, fit)
        if items and not (subject and subject.is_named and subject.name not in items.items):
            return cls(measured, questionnaire=items)
        if subject and rows.clock and is_amount(table.column(subject.name)):
            # A ledger's course over time says all that its date and the parts of it could.
            dated = {*rows.clock.columns, *(r.column for r in built.rules if r.kind == "date_part")}
            measured = [name for name in measured if name not in dated - {subject.name}]
        if subject is None:
            return cls(measured)
        free = [name for name in fit if not built.ties(name, subject.name)]
        twins = in_proportion(
            rows.sample, subject.name, [n for n in free if n not in built.stand_ins]
        )
        if len(fit) <= _MOST_IN_EXPERIMENT and len(table.tally(subject.name)) > _MOST_ARMS:
            factors += (name for name in fit if _is_laid_out(table, name))
        factors += (
            u.occasion for u in found.evident_units if u.occasion and is_occasion(u.occasion)
        )
        factors = [n for n in dict.fromkeys(factors) if n in free and not rows.roles.time][:3]
        least = _WORTH_TELLING * subject.chance
        likely = (
            one.name for one in others if one and one.chance >= least and not is_given(one.name)
        )
        apart = (name for name in likely if name in free and name not in (*twins, *factors))
        second = next((name for name in apart if not are_namesakes(name, subject.name)), None)
        return cls(measured, factors, subject=subject, second=second, twins=twins)

    def outcome_in(self, *pair: str) -> str | None:
        names = (self.subject.name if self.subject else None, self.second)
        return next((name for name in names if name in pair), None)

    def with_events(self, table: Table) -> Table:
        """A subject with two values is an event or its absence, however it is written."""
        names = filter(None, (self.subject and self.subject.name, self.second))
        return table.as_labels(*(name for name in names if len(table.tally(name)) == 2))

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


def candidates_of(table: Table, rows: ReportRows, fit: Sequence[str]) -> Candidates:
    is_series, found = bool(rows.roles.time), rows.found
    changing = [name for name in fit if not is_series or found.changes_in_time(name)]
    changing = [name for name in changing if not (found.weights and name == found.weights.column)]
    return Candidates(
        rows.sample,
        changing,
        rows.built,
        table.name,
        found.evident_units,
        bool(rows.clock),
        is_series,
    )
