"""Durations that may be cut short: their columns, and which value of the status is the event."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from typing import Self

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy_pattern
from statwright.core.spelling import Blank, option
from statwright.numerics.arrays import Flags
from statwright.table.column import Column
from statwright.table.copies import once_for_each
from statwright.table.structure import Structure
from statwright.table.table import Table

_MOST_VALUES, _DIGITS = 30, 11
# Wrong dates may leave this share of the times below 0.
SLIPS = 0.01
_SWITCHES = {"0": "1", "false": "true", "f": "t", "no": "yes", "n": "y", "nein": "ja", "non": "oui"}
_ENDED = lazy_pattern(
    "dead|death|died|deceased|event|fail(ed|ure)?|relapsed?|recurr(ed|ence)|progress(ed|ion)"
    "|churn(ed)?|default(ed)?|uncensored|observed"
)
_GOING_ON = lazy_pattern(
    "alive|living|surviv(ed|or|ing)|active|working|running|ongoing|retained|no[ _-]?event"
)
_STOP = lazy_pattern("(t|time)? ?(stop|exit)( ?time)?")
_START = lazy_pattern("(t|time)? ?(start|entry|enter)( ?time)?")
_SECOND = lazy_pattern("(?i)t(ime)?_?1")
_CENSORED = lazy_pattern("(right[ _-]?)?cens(or(ed|ing)?)?")
# Under such a name a 1 may well mean that nothing happened: "cens" is coded both ways.
_NAMES_ABSENCE = lazy_pattern(
    r"cens|cnsr|zens|surviv|alive|lebt|(?<![a-z])(living|lived?|active|current|still|ongoing|open"
    r"|retained|stay(ed|s)?|remain(ed|s|ing)?|employed|working|running|suspended|lost|free|ok|no"
    r"|not|non|viv[aoe]|vivant)(?![a-z])"
)


@frozen
class FollowUp:
    """A row is watched from its ``start``, or from 0, until its ``duration``.

    It ends there in the event if its ``status`` has the value ``event``, and is otherwise censored.
    """

    duration: str
    status: str
    start: str | None = None
    event: str | None = None

    @classmethod
    def asked(
        cls, columns: Sequence[str], status: str | None, start: str | None, event: str | None
    ) -> Self | None:
        """What a verb's options say, if they name a status."""
        if status is None and start is not None:
            raise StatwrightError(f"{option('start')} needs {option('status', Blank('COLUMN'))}.")
        if status is not None and len(columns) != 1:
            raise StatwrightError(
                f"With {option('status')}, name one column: the time to the event, or to the end "
                "of follow-up."
            )
        return None if status is None else cls(columns[0], status, start, event)

    @classmethod
    def of(cls, roles: Structure) -> Self | None:
        """That of a table's structure, if it has one."""
        if roles.duration is None or roles.status is None:
            return None
        return cls(roles.duration, roles.status, roles.start, roles.event)

    def among(self, roles: Structure) -> Structure:
        return replace(roles, **asdict(self))

    @property
    def columns(self) -> list[str]:
        return [self.duration, self.status, *([] if self.start is None else [self.start])]

    def counted(self, n_events: float, n: int) -> str:
        """The sentence that says what was taken for the event."""
        ended = f"{n_events:,.0f} of {n:,} rows" if n_events < n else "every row"
        rest = "; the rest are censored" * (n_events < n)
        return f"The event is {self.status} = {self.event}, which ends {ended}{rest}."

    def without_negative_times(self, table: Table) -> Table:
        """For a report, which goes on without a few slips where a verb would stop."""
        name, column = self.duration, table.column(self.duration)
        count = int(table.tally(name).count_below([0])[0]) if column.type == "number" else 0
        if not 0 < count <= SLIPS * table.n:
            return table
        message = f"{name} is below 0 in {words.counted(count, 'row')}, which "
        message += f"{words.agree(count, 'is', 'are')} left out."
        finding = Finding("no_time_at_risk", "caution", message, (name,), count)
        table = table.derive(column, name, lambda v: v.set((v < 0).fill_null(False), None))
        return replace(table, findings=(*table.findings, finding))

    def settled(self, table: Table, roles: Structure | None = None) -> tuple[Table, Self]:
        """The table with sound times and a status of 1 or 0, and the event that 1 stands for.

        A cluster, the table's or that of the ``roles``, counts once if its rows repeat its time.
        """
        if len(set(self.columns)) < len(self.columns):
            raise StatwrightError("The time, the status and the start need a column each.")
        if self.start is None and (start := _evident_start(table, self.duration)):
            message = (
                f"Each row is at risk from its {start} to its {self.duration}. To count from 0, "
                f"give {option('structure', False)}."
            )
            finding = Finding("censored", "note", message, (self.duration, start))
            noted = replace(table, findings=(*table.findings, finding))
            return replace(self, start=start).settled(noted, roles)
        table, event = _with_events(table, self.status, self.event)
        for name in (name for name in self.columns if name != self.status):
            table = _with_times(table, name)
        if self.start is not None:
            table = _after_start(table, self.start, self.duration)
        elif (roles := roles or table.structure).cluster:
            table = once_for_each(table, roles.cluster, self.columns, roles.occasion)
        settled = replace(self, event=event)
        return replace(table, structure=settled.among(table.structure)), settled


def named_starts(duration: str, names: Iterable[str]) -> list[str]:
    """The columns that are named as the start of a stretch which this one ends."""
    if _STOP.fullmatch(words.words_of(duration)):
        return [name for name in names if _START.fullmatch(words.words_of(name))]
    return [n for n in names if _SECOND.fullmatch(duration) and n == f"{duration[:-1]}0"]


def _evident_start(table: Table, duration: str) -> str | None:
    numbers = table.names("number") if table.structure.may_be_guessed else []
    named = named_starts(duration, numbers) if duration in numbers else []
    return next((n for n in named if not _faults(table, [n, duration], np.greater)[0]), None)


def _with_events(table: Table, name: str, wanted: str | None) -> tuple[Table, str]:
    if not (count := table.distinct(name, 0).n_distinct):
        raise StatwrightError(f"{name} has no values, so it cannot be the status.")
    if count > _MOST_VALUES:
        raise StatwrightError(
            f"{name} has {count:,} different values, so it is no status. A status says whether "
            "each time ended in the event or was censored."
        )
    table = table.as_labels(name)
    levels, tally = table.column(name).levels, table.tally(name).loaded()
    counts = {levels[int(code)]: int(n) for code, n in zip(tally.values, tally.counts, strict=True)}
    event = evident_event(name, counts) if wanted is None else _named_event(name, counts, wanted)
    if len(others := [label for label in counts if label != event]) > 1:
        message = (
            f"{name} has {len(counts)} values, and all but {event} count as censored: "
            f"{words.listing(others)}. If one of those is an event that rules this one out, hazard "
            "ratios still hold for this cause, but curves overstate how many will have it."
        )
        finding = Finding("competing_events", "caution", message, (name,))
        table = replace(table, findings=(*table.findings, finding))
    code = levels.index(event)
    flags = Column(name, "number", declared=True)
    return table.derive(flags, name, lambda v: (v.to_physical() == code).cast(pl.Float64)), event


def _named_event(name: str, counts: dict[str, int], wanted: str) -> str:
    alike = [label for label in counts if label.casefold() == wanted.casefold()]
    if wanted not in counts and len(alike) != 1:
        hint = suggest(wanted, counts, "values")
        raise StatwrightError(f"{name} has no value {words.quoted(wanted)}. {hint}")
    return wanted if wanted in counts else alike[0]


def evident_event(name: str, counts: dict[str, int]) -> str:
    """The event, where the labels leave no doubt of it. How common each is says nothing."""
    labels = {label.strip().casefold(): label for label in counts}
    why = ""
    if len(counts) > 2:
        why = " The others then count as censored."
    elif switch := next((pair for pair in _SWITCHES.items() if labels.keys() <= {*pair}), None):
        if _NAMES_ABSENCE.search(words.words_of(name)):
            why = f" Under that name, {switch[1]} may mean that it did not happen."
        elif switch[1] in labels:
            return labels[switch[1]]
        else:
            raise StatwrightError(
                f"{name} is {labels[switch[0]]} in every row, so no time ends in the event. If "
                f"that value is the event, give {option('event', labels[switch[0]])}."
            )
    elif labels.keys() == {"1", "2"}:
        why = " R takes 2 for the event, and many files use 1."
    else:
        for label in labels:
            rest = labels.keys() - {label}
            ended = _ENDED.fullmatch(label) and all(map(_GOING_ON.fullmatch, rest))
            going_on = _GOING_ON.fullmatch(label) or _CENSORED.fullmatch(label)
            if ended or (any(map(_CENSORED.fullmatch, rest)) and not going_on):
                return labels[label]
    values = words.listing(f"{label} in {words.counted(n, 'row')}" for label, n in counts.items())
    raise StatwrightError(
        f"Cannot tell which value of {name} is the event: it is {values}. Name it with "
        f"{option('event', Blank('VALUE'))}.{why}"
    )


def _faults(table: Table, names: list[str], flags: Callable[..., Flags]) -> tuple[int, str]:
    """How many cases are flagged, and where the first is."""

    def own(piece: Table) -> tuple[int, str]:
        batch = piece.collect(names)
        some = batch.take(np.flatnonzero(flags(*(batch[name] for name in names))))
        cells = (f"{name} is {words.as_written(some[name][0])}" for name in names)
        return (
            some.n,
            f"row {some.row_numbers[0]:,}, where {words.listing(cells)}" if some.n else "",
        )

    return table.pieces(names).map(own).reduce(lambda a, b: (a[0] + b[0], a[1] or b[1]))


def _with_times(table: Table, name: str) -> Table:
    if table.column(name).type == "date":
        raise StatwrightError(
            f"{name} is a date, and a length of time is needed. Make a column of the days from "
            "each row's first date to its last, or in a formula write Surv(last - first, status)."
        )
    table = table.as_numbers(name, purpose="follow rows over time")
    count, where = _faults(table, [name], lambda times: times < 0)
    if count:
        raise StatwrightError(
            f"A time cannot be negative, but {name} is in {words.counted(count, 'row')}: see "
            f"{where}. Correct such rows, or leave them out."
        )
    return table.derive(table.column(name), name, _as_written)


def _as_written(times: pl.Series) -> pl.Series:
    """Times that differ only by the rounding of a subtraction must tie."""
    if not times.dtype.is_float():
        return times
    return times.zip_with(times == times.round(), times.round_sig_figs(_DIGITS))


def _after_start(table: Table, start: str, duration: str) -> Table:
    count, where = _faults(table, [start, duration], np.greater)
    if count:
        raise StatwrightError(
            f"Follow-up ends before it starts in {words.counted(count, 'row')}: see {where}. Both "
            f"count from one origin, so {duration} is not the time since {start}. Correct such "
            "rows, or leave them out."
        )
    count, where = _faults(table, [start, duration], np.equal)
    if not count:
        return table

    def watched(piece: Table) -> pl.Series:
        times = piece.series(duration)
        return times.set((times == piece.series(start)).fill_null(False), None)

    message = (
        f"Follow-up ends as it starts in {words.counted(count, 'row')}: see {where}. Such a row is "
        f"never at risk, so it is left out with any event that it has, as if it had no {duration}."
    )
    finding = Finding("no_time_at_risk", "caution", message, (start, duration), count)
    times = table.pieces([start, duration]).map(watched)
    table = table.with_column(table.column(duration), times)
    return replace(table, findings=(*table.findings, finding))
