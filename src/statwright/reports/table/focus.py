"""What is in a table above all: a duration, a questionnaire, or one outcome or measure."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import Self

import numpy as np
import polars as pl

from statwright.core.frozen import frozen
from statwright.core.words import words_of
from statwright.engine.series import from_codes, to_array
from statwright.methods.association import varies
from statwright.methods.challenge.claim import analysable
from statwright.methods.restating.timing import are_kindred
from statwright.methods.structure.names import duration_hint, is_occasion, status_hint
from statwright.reports.factors import MOST_FACTORS, factors_among, is_block, is_laid_out
from statwright.reports.rates import EventRate, arms_among, first_counted
from statwright.reports.rows import ReportRows
from statwright.reports.subject import (
    Candidates,
    Subject,
    fate_among,
    in_proportion,
    is_amount,
    is_even,
    treatment_among,
)
from statwright.reports.subject_names import (
    as_treatment,
    hints_in,
    is_base,
    is_bound,
    is_exposure,
    is_given,
    is_setting,
    is_takings,
)
from statwright.reports.table.questionnaire import Questionnaire
from statwright.reports.waves import most_years
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table

_MOST_ARMS, _ALL_ASKED, _MOST_RIVALS, _MOST_BESIDE_TRIALS = 8, 2, 2, 4
# A rival's odds against the first guess. The choice is open, or it is worth a point.
_NEARLY_AS_LIKELY, _WORTH_TELLING, _IF_NAMED = 0.35, 0.15, 0.05
_ONLY_AN_ENDING = re.compile("cens|observed", re.IGNORECASE)
_YES_OR_NO = {"yes", "no", "true", "false", "0", "1"}
_BEGINNING = re.compile("birth|born|dob|join|sign|start|since|open|hire|first|last|regist|enrol")


@frozen
class Focus:
    """The ``measured`` columns may be related. There is a follow-up, a questionnaire or a subject.

    People ask what the ``factors`` did, whatever the answer: a treatment, or those of a design.
    The subject is a guess, so its likely ``rivals`` are told too, and as fully if the choice
    ``is_open``. Its ``twins`` are the numbers to which it keeps one ratio. A count beside its
    trials or exposure has a ``rate``. A ledger whose subject is a flag has its ``takings`` told.
    """

    measured: Sequence[str]
    factors: Sequence[str] = ()
    follow_up: FollowUp | None = None
    questionnaire: Questionnaire | None = None
    subject: Subject | None = None
    rivals: Sequence[str] = ()
    is_open: bool = False
    twins: Mapping[str, float] = field(default_factory=dict)
    rate: EventRate | None = None
    takings: str | None = None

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
            # Of several endings, the latest is the last word, as death is after a relapse.
            last = max(found.watches, key=lambda own: np.nanmean(found.glimpse.cells(own.duration)))
            last = next((own for own in found.watches if own.start), last)
            return cls(measured, factors, follow_up=last)
        likeliest = candidates_of(table, rows, fit).likeliest()
        subject, others = next(iter(likeliest), None), likeliest[1:]
        counts = [*arms_among(fit)]
        is_sure = subject and subject.is_named and not is_base(subject.name)
        is_sure = is_sure and len(fit) > _MOST_BESIDE_TRIALS
        if not is_sure and rows.sample.n == table.n and not rows.roles.time:
            counts += filter(None, [first_counted(table, rows.sample, fit)])
        years = most_years(table, fit)
        is_outcome = subject and subject.name not in years and "outcome" in hints_in(subject.name)
        if years and not is_outcome:
            subject, others = Subject(years[-1], is_named=True, chance=1), []
            earlier = {n for n in fit if n != years[-1] and any(built.ties(n, y) for y in years)}
            measured, fit = ([n for n in own if n not in earlier] for own in (measured, fit))
        elif counts:
            subject = Subject(counts[0], is_named=True, chance=1)
        doubted = (one.follow_up for one in found.durations if not one.is_evident)
        for own in doubted:
            is_other = subject and subject.is_named and status_hint(subject.name) != "plain"
            # Of customers, people ask first how many left, and only then how soon.
            is_other = is_other or "churn" in own.status.lower()
            is_plain = duration_hint(own.duration) == "plain" and not is_other
            if is_plain or _ONLY_AN_ENDING.search(own.status):
                return cls([n for n in measured if n not in own.columns], factors, follow_up=own)
        items = None if rows.roles.time or rows.roles.weights else Questionnaire.of(table, fit)
        if items and not (subject and subject.is_named and subject.name not in items.items):
            return cls(measured, questionnaire=items)
        if subject and rows.clock and is_amount(table.column(subject.name)):
            # A ledger's course over time says all that its date and the parts of it could.
            dated = {*rows.clock.columns, *(r.column for r in built.rules if r.kind == "date_part")}
            measured = [name for name in measured if name not in dated - {subject.name}]
        if subject is None:
            return cls(measured)
        idle = [
            n for n in fit if is_bound(n) and n != subject.name and rows.are_alike(n, subject.name)
        ]
        idle += rows.shared_with(subject.name)
        measured = [name for name in measured if name not in idle]
        free = [name for name in fit if not (built.ties(name, subject.name) or name in idle)]
        twins = in_proportion(
            rows.sample, subject.name, [n for n in free if n not in built.stand_ins]
        )
        # A count may follow its base so closely as to pass for a copy.
        bases = [n for n in fit if n in free or n in (*built.stand_ins, *built.stand_ins.values())]
        is_short = rows.sample.n == table.n
        rate = EventRate.of(table, rows.sample, subject.name, bases) if is_short else None
        if rate:
            free, twins = [name for name in free if name not in rate.columns], {}
        if len(table.tally(subject.name)) > _MOST_ARMS or rate or len(free) <= MOST_FACTORS:
            factors = factors_among(table, [name for name in free if name not in twins], rows)
        given = [*factors, *(unit.occasion for unit in found.evident_units)]
        few = [name for name in free if len(table.tally(name)) <= _MOST_ARMS and not is_block(name)]
        factors += few * (len(free) <= (MOST_FACTORS if table.counts_in else _ALL_ASKED))
        factors = factors or [name for name in few if is_exposure(table.column(name))]
        factors += (u.occasion for u in found.evident_units if u.occasion)
        factors = [name for name in dict.fromkeys(factors) if name in free][:MOST_FACTORS]
        if rows.roles.time:
            factors = _switches(table, rows, free)
            given = [*factors]
        twins = {name: ratio for name, ratio in twins.items() if name not in factors}
        takings = _takings_beside(table, rows, subject.name, fit)
        given += (n for n in factors if n in table.names("number") and len(table.tally(n)) > 2)
        apart = [o for o in others if o.name in free and o.name not in (*twins, *given, takings)]
        # Where all is in proportion to size, another subject would only show that again.
        odds = _rivals(table, rows, subject, apart * bool(len(twins) < 2 or rows.roles.time))
        is_open = max(odds.values(), default=0) >= _NEARLY_AS_LIKELY and not rows.roles.time
        return cls(measured, factors, None, None, subject, [*odds], is_open, twins, rate, takings)

    def varying_in(self, table: Table) -> Self:
        """For some of the rows, in which a visit's number may be always the same."""
        kept = (
            [name for name in own if varies(table.tally(name))]
            for own in (self.measured, self.factors, self.rivals)
        )
        measured, factors, rivals = kept
        return replace(self, measured=measured, factors=factors, rivals=rivals)

    def by_fate(self, table: Table) -> Table:
        """A status of several labels as whether a case met its one end, if under half did."""
        column = table.column(self.subject.name) if self.subject else None
        if not column or len(column.levels) < 3 or not (fate := fate_among(column.levels)):
            return table
        code, tally, levels = (
            column.levels.index(fate),
            table.tally(column.name),
            (f"not {fate}", fate),
        )
        if 2 * tally.between(code, code).n >= tally.n:
            return table

        def flags(values: pl.Series) -> pl.Series:
            codes = to_array(values).astype(np.intp)
            return from_codes(np.where(codes < 0, -1, codes == code), levels)

        return table.derive(replace(column, type="category", levels=levels), column.name, flags)

    def by_rate(self, table: Table, rows: ReportRows) -> tuple[Table, ReportRows, Self]:
        """With the rate as a column, and as the subject in place of the count."""
        if not (self.rate and self.subject):
            return table, rows, self
        rate, parts = self.rate, self.rate.columns
        rated = rate.with_rate(table)
        rest = [n for n in self.measured if not any(rows.built.ties(n, part) for part in parts)]
        rest = [n for n in rest if n not in in_proportion(rows.sample, rate.base, rest)]
        subject = Subject(rate.name, is_named=True, chance=1)
        focus = replace(
            self, measured=[*rest, rate.name], subject=subject, rivals=(), is_open=False
        )
        return rated, rows.with_column(rated, rate.name), focus

    @property
    def guesses(self) -> list[str]:
        return [self.subject.name, *self.rivals] if self.subject else []

    def outcome_in(self, *pair: str) -> str | None:
        return next((name for name in self.guesses if name in pair), None)

    def with_events(self, table: Table) -> Table:
        """A subject with two values is an event or its absence, however it is written."""
        return table.as_labels(*(name for name in self.guesses if len(table.tally(name)) == 2))

    def values(self, table: Table) -> dict[str, str | None]:
        if self.subject is None:
            return {"measure": None, "outcome": self.follow_up.duration if self.follow_up else None}
        name, column = self.subject.name, table.column(self.subject.name)
        is_number = column.type == "number" and len(table.tally(name)) > 2
        is_outcome = not is_number or (self.subject.is_named and not is_amount(column))
        return {
            "measure": name if is_number else self.takings,
            "outcome": name if is_outcome else None,
        }


def _rivals(
    table: Table, rows: ReportRows, first: Subject, others: Sequence[Subject]
) -> dict[str, float]:
    """With their odds against the first. None was given or laid out, or is like a likelier one."""
    found = dict[str, float]()
    flags = [one for one in others if _is_the_last_flag(table, one.name)]
    for one in dict.fromkeys([*flags, *others]):
        name, odds = one.name, one.chance / first.chance
        is_named = one.is_named or one in flags
        least = _IF_NAMED if is_named else _WORTH_TELLING
        if one in flags and "outcome" not in (hints := hints_in(first.name)):
            least *= ("measure" in hints) / 4
        least *= (1 + bool(found)) * (3 if first.is_named and not rows.roles.time else 1)
        if odds < (_NEARLY_AS_LIKELY * 2.5 if first.is_named and not is_named else least):
            continue
        is_set = is_block(name) or is_laid_out(table, name) or is_even(rows.sample, name)
        is_set = (is_set and name != table.names()[-1]) or is_given(name) or is_setting(name)
        is_set = is_set or bool(found and table.column(name).is_labelled and not hints_in(name))
        is_told = any(are_kindred(name, own) for own in (first.name, *found))
        is_told |= words_of(name) == words_of(first.name)
        is_told = is_told or any(rows.are_alike(name, own) for own in found)
        if not (is_set or is_told) and len(found) < _MOST_RIVALS:
            found[name] = odds
    return found


def _is_the_last_flag(table: Table, name: str) -> bool:
    """Tables for teaching and for machine learning end with the yes or no to be explained."""
    *before, last = table.names()
    if name != last or len(table.tally(name)) != 2:
        return False
    is_its_own = not any(own[:4].lower() == name[:4].lower() for own in before)
    return is_its_own and {*map(str.lower, table.column(name).levels)} <= _YES_OR_NO


def _takings_beside(table: Table, rows: ReportRows, name: str, fit: Sequence[str]) -> str | None:
    """Dates of birth or of joining make no ledger."""
    if not rows.clock or rows.roles.time or len(table.tally(name)) > _MOST_ARMS:
        return None
    if is_amount(table.column(name)) or _BEGINNING.search(words_of(rows.clock.name)):
        return None
    return next((n for n in fit if is_takings(n) and is_amount(table.column(n))), None)


def _switches(table: Table, rows: ReportRows, names: Sequence[str]) -> list[str]:
    """Of series, the one column that turns on or off, as a law does. People ask what it did."""
    series = rows.roles.time.within if rows.roles.time else ()
    own = (name for name in names if name not in (*series, *rows.built.stand_ins))
    changing = (name for name in own if rows.found.changes_in_time(name) and not is_occasion(name))
    pairs = [name for name in changing if len(table.tally(name)) == 2]
    # A lag or a change of the switch is named after it.
    pairs = [name for name in pairs if not any(own != name and own in name for own in pairs)]
    return pairs if len(pairs) == 1 else [name for name in pairs if as_treatment(name) > 0.75][:1]


def _is_shared(rows: ReportRows, name: str) -> bool:
    """Whether all of a panel's series have one value at each time, as of a price index."""
    axis, seen = rows.roles.time, rows.sample
    if not (axis and axis.within and {name, rows.time} <= {*seen.columns}):
        return False
    n_changes, n_pairs = seen.grouping(str(rows.time)).changes_in(seen.cells(name))
    return n_changes == 0 < n_pairs


def candidates_of(table: Table, rows: ReportRows, fit: Sequence[str]) -> Candidates:
    is_series, found = bool(rows.roles.time), rows.found
    keys = rows.roles.time.within if rows.roles.time else ()
    fit = [name for name in fit if name not in keys]
    changing = [name for name in fit if not is_series or found.changes_in_time(name)]
    changing = [name for name in changing if not _is_shared(rows, name)] or changing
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
