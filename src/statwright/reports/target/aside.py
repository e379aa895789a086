"""The columns that are not tested against the target, each with the reason."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Self

import numpy as np

from statwright.analysis.learn.cases import cases_of
from statwright.analysis.learn.request import LearningRequest
from statwright.analysis.learn.screening_text import leak_finding
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.words import words_of
from statwright.methods.challenge.claim import analysable
from statwright.methods.restating.leaks import Leak
from statwright.methods.restating.rules import BINDING, EQUAL, SAME_ZEROS, ColumnRule
from statwright.methods.restating.sample import measurements, rank_correlations
from statwright.methods.restating.timing import (
    are_namesakes,
    are_variants,
    is_earlier,
    is_later,
    named_in_time,
)
from statwright.methods.structure.names import time_part
from statwright.reports.profiles import is_code
from statwright.reports.rates import EventRate
from statwright.reports.rows import ReportRows
from statwright.reports.subject_names import is_a_change, is_bound, is_takings
from statwright.table.table import Table

_MOST_SCREENED, _SAME = 10_000, 0.95
_RATIO = re.compile(r"\b(per|ratio|rate|pct|percent|share|density|avg|average|mean)\b|pc$")
_LEVIED = re.compile(r"\b(tax|vat|commission)( amount)?$")
_WINDOW = re.compile(r"\d ?_?(d|days?)$", re.IGNORECASE)
# A rate is named after what it counts.
_RATE = re.compile(r".{4} .*(rate|pct|percent|share|prop|per )")


@frozen
class ColumnsAside:
    """Arithmetic ties the target to those that it is ``made_with``.

    ``echoes`` are other forms of it or of a leak, with their rank correlations with it. The base of
    a ``rate`` is set aside too. ``unsearched`` says why there was no search for ``leaks``, if so.
    """

    reasons: Mapping[str, str]
    rate: EventRate | None
    made_with: Sequence[str]
    echoes: Mapping[str, float]
    leaks: Sequence[Finding]
    unsearched: str

    @classmethod
    def of(cls, table: Table, target: str, rows: ReportRows) -> Self:
        why, rate = _unmeasured(table, target, rows), None
        if not (rows.roles.status or rows.roles.weights or rows.doubts or table.counts_in):
            rate = EventRate.of(
                table, rows.sample, target, [n for n in table.columns if n not in why]
            )
        base = dict.fromkeys(rate.columns[2:], "it is told beside the rate") if rate else {}
        base |= {rate.base: f"{target} is taken as a rate of it"} if rate else {}
        made = {n: how for n, how in _made_with(target, rows).items() if n not in why | base}
        leaks, unsearched = _leaks(table, target, why | made, rows.request.seed)
        if rows.roles.time:
            # A series that keeps in step with the target is a finding, unless it is made from it.
            leaks = [one for one in leaks if _is_a_form(one.columns, target, rows)]
        # No time is worked out from a measurement, however cleanly it parts the values.
        leaks = [one for one in leaks if not _is_parted_by_time(one)]
        why = _unfit(table, leaks) | why | made | base
        echoes = {n: how for n, how in _echoes(target, leaks, made, rows).items() if n not in why}
        closeness = {name: _closeness(rows, name, target) for name in echoes}
        closeness |= {name: np.nan for name in echoes if name in rows.built.sources_of(target)}
        return cls(why | echoes, rate, list(made), closeness, leaks, unsearched)

    @property
    def leaked(self) -> list[str]:
        return [name for leak in self.leaks if leak.code == "leak" for name in leak.columns]

    @property
    def too_close(self) -> list[str]:
        return list(dict.fromkeys([*self.leaked, *self.made_with, *self.echoes]))


def _closeness(rows: ReportRows, *pair: str) -> float:
    numbers = measurements(rows.sample)
    is_known = {*pair} <= {*numbers}
    return float(rank_correlations([numbers[n] for n in pair])[0, 1]) if is_known else np.nan


def _unmeasured(table: Table, target: str, rows: ReportRows) -> dict[str, str]:
    """No link with a duration can be tested while it is in doubt how its times ended."""
    aside, sample = (
        {name: why for name, why in rows.unmeasured.items() if name != target},
        rows.sample,
    )
    for name, unit in rows.shared_with(target).items():
        aside.setdefault(name, f"it is the same in the rows of each {unit}, of which one is picked")
    for one in rows.found.durations:
        own, is_timed = one.follow_up, bool(rows.roles.status)
        if target not in (own.duration, own.status) and (one.is_evident or is_timed):
            aside.setdefault(own.duration, "it is a time that is cut short in some rows")
            aside |= {own.status: "it says how another time ended"} if is_timed else {}
    if any(target in own.columns for own in rows.found.watches):
        why = "a date may tell when the follow-up began or ended"
        aside = dict.fromkeys(table.names("date"), why) | aside
    for own in (own for own in rows.found.watches if own.status == target):
        aside[own.duration] = f"it is known only once {target} is"
        aside |= {own.start: "it says when a row's follow-up began"} if own.start else {}
    for name in (name for name in sample.columns if name not in (target, *aside)):
        groups = sample.grouping(name)
        if is_code(name) and groups.count == sample.n and np.ptp(groups.values) < 1.2 * sample.n:
            aside |= {name: "it only numbers the rows"} if sample.is_whole(name) else {}
        elif is_bound(name) and target in sample.columns and rows.are_alike(name, target):
            aside[name] = f"it may be a bound on {target}"
        elif rows.roles.time and is_a_change(name):
            aside[name] = f"it may be the change in {target}"
        elif rows.roles.time and rows.built.sources_of(name) & {*rows.roles.time.columns}:
            aside[name] = "it is part of the time axis"
        elif rows.roles.status and rows.built.ties(name, rows.roles.status):
            aside[name] = f"it tells what {rows.roles.status} does"
        elif (status := rows.roles.status) in sample.columns and groups.n < 0.9 * sample.n:
            endings = sample.grouping(str(status)).codes
            if np.mean((groups.codes >= 0) == (endings == endings[groups.codes.argmax()])) > 0.98:
                aside[name] = f"it is known only once {status} is"
    for doubt in (doubt for doubt in rows.doubts if doubt.code == "censored"):
        why = f"its link depends on whether {target} is cut short"
        aside = {name: why for name in analysable(table) if name != target} | aside
        aside |= dict.fromkeys(doubt.columns[1:], "it may say how each time began or ended")
    return aside


def _leaks(table: Table, target: str, aside: Iterable[str], seed: int) -> tuple[list[Finding], str]:
    request = LearningRequest(target, exclude=tuple(aside), seed=seed)
    try:
        cases = cases_of(table, request, _MOST_SCREENED)
    except StatwrightError:
        return [], f"These rows allow no search for columns that give {target} away."
    return [leak_finding(cases, leak, can_be_kept=False) for leak in cases.leaks], ""


def _is_parted_by_time(leak: Finding) -> bool:
    is_banded = isinstance(leak.evidence, Leak) and leak.evidence.how == "bands"
    return is_banded and time_part(leak.columns[0]) is not None


def _is_a_form(names: Sequence[str], target: str, rows: ReportRows) -> bool:
    seen = rows.sample
    if not {*names, target} <= {*measurements(seen)}:
        return True
    rho = rank_correlations([seen.cells(name) for name in (target, *names)])[0, 1]
    return len(names) == 1 and (abs(rho) > 0.9999 or rows.built.ties(names[0], target))


def _unfit(table: Table, leaks: Sequence[Finding]) -> dict[str, str]:
    leaked = (name for leak in leaks if leak.code == "leak" for name in leak.columns)
    aside = dict.fromkeys(leaked, "it gives the target away")
    for finding in table.findings:
        if finding.severity == "problem":
            unsettled = (name for name in finding.columns if name in table.columns)
            aside |= dict.fromkeys(unsettled, "it has a problem to settle first")
    return aside | {n: f"it is {table.column(n).kind}" for n in table.names("identifier", "text")}


def comes_before(name: str, target: str) -> bool:
    """Whether a column is named as a value at the start, or as the target at an earlier time."""
    return is_earlier(name) or named_in_time(name, target) == (name, target)


def _echoes(
    target: str, leaks: Sequence[Finding], made: Iterable[str], rows: ReportRows
) -> dict[str, str]:
    """The columns that are other forms of the target or of a leak, each with how."""
    found, names = {}, [name for name in rows.sample.columns if name != target]
    own, spoken = re.sub(r"[\W_]", "", target.lower()), words_of(target)
    for name in (name for name in names if rows.roles.time or not comes_before(name, target)):
        other = re.sub(r"[\W_]", "", name.lower())
        is_namesake = (len(own) > 2 and own in other) or name.startswith(
            (f"{target}_", f"{target}.")
        )
        is_namesake |= are_namesakes(name, target)
        is_namesake |= len(other) > 2 and other in own and not is_later(target)
        is_namesake |= (
            bool(_RATE.search(spoken)) and words_of(name).split()[:1] == spoken.split()[:1]
        )
        # One count over two windows, such as 7 and 28 days, overlaps itself.
        is_window = words_of(name) == spoken and all(map(_WINDOW.search, (name, target)))
        is_alike = rows.move_together if _are_rivals(name, target, rows) else rows.are_alike
        is_namesake |= bool(_LEVIED.search(words_of(name))) and is_takings(target)
        if is_window or (is_namesake and is_alike(name, target)):
            found[name] = f"it is named like {target} or a part of it, and overlaps or follows it"
    for rule in (r for r in rows.built.rules if r.kind == "near_copy" and target in r.columns):
        if rule.detail == EQUAL or are_variants(*rule.columns):
            found |= dict.fromkeys({*rule.columns} - {target}, f"it is a near-copy of {target}")
    for rule in (r for r in rows.built.rules if r.kind == "ranges" and r.column == target):
        found[rule.sources[0]] = f"{target} is cut from it"
    for rule in (r for r in rows.built.rules if r.kind == "hierarchy" and r.column == target):
        if not (rule.detail or rows.sample.columns[rule.sources[0]].is_labelled):
            found[rule.sources[0]] = rule.in_words
    for name in names:
        if source := next((n for n in (target, *made) if n in rows.built.sources_of(name)), None):
            found[name] = f"it is worked out from {source}"
    for rule in (rule for rule in rows.built.rules if rule.detail == "0"):
        if rule.column != target and rows.built.ties(rule.column, target):
            found[rule.column] = f"it is 0 except for one value of {rule.sources[0]}"
        elif rule.column == target:
            behind = rows.built.sources_of(rule.sources[0])
            found |= dict.fromkeys(behind, f"it tells in which rows {target} is 0")
    for rule in (r for r in rows.built.rules if r.detail == SAME_ZEROS and target in r.columns):
        found |= dict.fromkeys({*rule.columns} - {target}, f"it is 0 in the same rows as {target}")
    by_formula = (f.evidence for f in leaks if isinstance(f.evidence, Leak))
    terms = (name for leak in by_formula if leak.how == "formula" for name in leak.columns)
    apart = (name for name in made if rows.built.stand_ins.get(name) != target)
    for name, source in product(names, [*apart, *terms]):
        if name != source and source in names and rows.move_together(name, source, _SAME):
            found.setdefault(name, f"it says much the same as {source}")
    for leak in (finding.evidence for finding in leaks if finding.code == "leak"):
        assert isinstance(leak, Leak)
        source, is_later_fact = leak.columns[0], leak.how in ("filled", "empty", "nonzero")
        for name in names:
            is_made = bool(rows.built.sources_of(name) & {*leak.columns})
            if is_made or (is_later_fact and rows.are_alike(name, source)):
                found[name] = f"it says much the same as {source}, which gives {target} away"
    return found


def _are_rivals(first: str, second: str, rows: ReportRows) -> bool:
    """Whether a margin between them goes either way, so that neither is part of the other."""
    return any(
        rows.sample.grouping(rule.column).values[0] < 0
        for rule in rows.built.rules
        if rule.kind == "sum" and sorted(rule.weights) == [-1, 1]
        if {*rule.sources} == {first, second}
    )


def _ratios_in(rule: ColumnRule, target: str) -> list[str]:
    """A price per carat comes from the total, and leaves the carats free to explain it."""
    if rule.kind != "product" or target not in rule.columns or _RATIO.search(words_of(target)):
        return []
    others = (name for name in rule.columns if name != target)
    return [n for n in others if _RATIO.search(words_of(n)) or n.lower() in target.lower()][:1]


def _made_with(target: str, rows: ReportRows) -> dict[str, str]:
    """The columns that arithmetic ties to the target, each with how.

    The search for leaks would also set aside the other terms of what is worked out from it.
    """
    found, built = {}, rows.built
    for rule in built.rules:
        if rule.kind == "share" and rule.sources == (target,):
            found[rule.column] = f"it is a part of {target}"
        elif rule.detail in BINDING and target in rule.columns:
            others = rule.sources if target == rule.column else [rule.column]
            found |= dict.fromkeys(others, rule.in_words)
        elif ratios := _ratios_in(rule, target):
            found |= dict.fromkeys(ratios, f"it is worked out from {target}")
        elif len(rule.sources) > 1 and target in built.sources_of(rule.column):
            found[rule.column] = f"it is worked out from {target}"
        elif (len(rule.sources) > 1 or rule.kind == "formula") and rule.column == target:
            found |= dict.fromkeys(rule.sources, f"{target} is worked out from it")
    # A value is its start plus its change, and only the change gives it away.
    sums = (rule for rule in built.rules if rule.kind == "sum" and len(rule.sources) == 2)
    parts = (name for rule in sums if rule.column == target for name in rule.sources)
    starts = [name for name in parts if named_in_time(name, target) == (name, target)]
    return {name: how for name, how in found.items() if name not in starts[:1]}
