"""What a row is, for a report: found once, and then settled for each link that it tests."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import field, replace
from typing import Any, Self

import numpy as np

from statwright.core import words
from statwright.core.blocks import Section, Text
from statwright.core.findings import Finding, gravest_first
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.core.spelling import option, option_list
from statwright.methods.restating.construction import Construction, find_construction
from statwright.methods.restating.sample import rank_correlations, sample_of
from statwright.methods.structure import text
from statwright.methods.structure.axes import clocks_in
from statwright.methods.structure.found import FoundStructure, find_structure
from statwright.methods.structure.glimpse import Glimpse
from statwright.methods.structure.honouring import Inquiry, Role, honoured, of_units
from statwright.methods.structure.names import (
    is_birth,
    units_called,
)
from statwright.methods.structure.totals import without_totals
from statwright.reports.codes import (
    numbered_kinds,
    stamps_of_saving,
)
from statwright.reports.privacy import has_rare_labels
from statwright.reports.rates import POPULATION
from statwright.reports.records import ReportRequest, point
from statwright.reports.subject import far_candidates
from statwright.reports.unmeasured import row_numbers, unmeasured_among
from statwright.table.periods import first_days, spoken_day
from statwright.table.structure import Structure
from statwright.table.table import Table
from statwright.table.time_axis import Clock, TimeAxis, are_short_years, are_years, number_in

ANCHOR, _ALIKE, _FEWEST_SHARED, _UNEVEN = "what-a-row-is", 0.8, 8, 1.5
LEFT_OUT = "What depends on the answer is left out, and the page says how to give it."
_GRADED, _GRADE = re.compile("grade|rating|tier|band", re.IGNORECASE), re.compile(r"[A-H]\d?")


@frozen(eq=False)
class Honouring:
    """A table under the roles of one question, with a finding for each of them.

    On a cluster, ``fitted`` keeps a series' models by their two columns, as each takes many passes.
    """

    table: Table
    findings: Sequence[Finding]
    fitted: dict[tuple[str, str], Any] = field(default_factory=dict)

    @property
    def doubts(self) -> list[Finding]:
        return _doubts(self.findings)

    @property
    def settled(self) -> "Honouring":
        """Without its doubts, for a question whose answer they do not change."""
        return replace(self, findings=[f for f in self.findings if f not in self.doubts])


def _doubts(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if isinstance(finding.evidence, text.Doubt)]


@frozen(eq=False)
class ReportRows:
    """``roles`` and their ``findings`` are those of the table as a whole, or of its target.

    The ``sample`` shows how the table is built, and what it is about.
    """

    found: FoundStructure
    sample: Glimpse
    request: ReportRequest
    roles: Structure
    findings: Sequence[Finding]

    @classmethod
    def of(cls, table: Table, request: ReportRequest, target: str | None = None) -> Self:
        named = [name for name in (request.cluster, request.time, request.weights) if name]
        outcomes = [target] if target else []
        found = find_structure(table, [*(outcomes or far_candidates(table.names())), *named])
        if request.follow_up:
            table = replace(table, structure=request.follow_up.among(table.structure))
        sample = sample_of(table, found.glimpse)
        if found.carried:
            # Such a table is short, and any of its columns may be a series.
            found = replace(found, glimpse=Glimpse.of(table, table.names()))
        whole = cls(found, sample, request, table.structure, ()).honouring(table, outcomes)
        roles, findings = whole.table.structure, whole.findings
        if asked := request.follow_up:
            message = (
                f"{asked.duration} is taken to be cut short as {asked.status} tells, as you asked."
            )
            findings = [*findings, Finding("censored", "note", message, tuple(asked.columns))]
        if roles.status:
            # Rows that each have a follow-up of their own are cases, whenever they entered.
            roles, findings = (
                replace(roles, time=None),
                [f for f in findings if f.code != "time_series"],
            )
        return cls(found, sample, request, roles, findings)

    @lazy
    def built(self) -> Construction:
        keys = [*self.unit_columns, *row_numbers(self.sample)]
        return find_construction(
            self.sample, keys, in_time=bool(self.roles.time or self.found.carried)
        )

    def are_alike(self, first: str, second: str, least: float = _ALIKE) -> bool:
        """Whether to tell of one column's link would be to tell the other's again."""
        if self.built.ties(first, second) or not {first, second} <= {*self.sample.columns}:
            return self.built.ties(first, second)
        return self.move_together(first, second, least)

    def is_within(self, first: str, second: str, *, exactly: bool = False) -> bool:
        """Whether the groups of one column only split the other's, or are ``exactly`` those."""
        if not {first, second} <= {*self.sample.columns}:
            return False
        own, other = map(self.sample.grouping, (first, second))
        if exactly:
            return own.crossed(other).count == min(own.count, other.count)
        return own.nests(other)

    def move_together(self, first: str, second: str, least: float = _ALIKE) -> bool:
        scores = [self.sample.scores(name) for name in (first, second)]
        is_seen = np.sum(~np.isnan(sum(scores))) >= min(_FEWEST_SHARED, self.sample.n)
        return bool(is_seen and abs(rank_correlations(scores)[0, 1]) > least)

    def of_parts(self, table: Table, target: str | None = None) -> tuple[Table, Self]:
        """Without the rows that are totals of others."""
        parts = without_totals(table, self.roles.time.within if self.roles.time else ())
        return parts, self if parts is table else self.of(parts, self.request, target)

    def of_trait(self, table: Table, name: str) -> tuple[Table, Self]:
        """By each unit's first row, if the column is a trait of units that differ much in size.

        Otherwise the later rows are worth more, for what they tell of the other columns.
        """
        asked = self.request
        is_visited = any(u.occasion and name in u.constants for u in self.found.evident_units)
        if asked.cluster or asked.time or asked.weights or asked.follow_up or not is_visited:
            return table, self
        units = of_units(table, self.found, [name], _UNEVEN)
        return units, self if units is table else self.of(units, asked, name)

    def with_column(self, table: Table, name: str) -> Self:
        """For a column that was added to a table so short that the sample is all of it."""
        seen, cells = self.sample, table.cases(np.arange(table.n), [name]).to_series().alias("")
        seen = Glimpse(
            seen.columns | {name: table.column(name)}, seen.series | {name: cells}, seen.n
        )
        return replace(self, found=replace(self.found, glimpse=seen), sample=seen)

    def shared_with(self, flag: str) -> dict[str, str]:
        """If a flag marks one row of each unit: the traits that cannot bear on it, by unit."""
        picking = self.built.picking(flag)
        units = (unit for unit in self.found.units if unit.column in picking)
        return {name: unit.column for unit in units for name in unit.constants}

    def is_per_head(self, name: str) -> bool:
        """Whether an amount does not grow with the population beside it, and so is no total."""
        sizes = [n for n in self.sample.columns if POPULATION.fullmatch(n) and n != name]
        if not sizes or name not in self.sample.columns:
            return False
        return bool(rank_correlations(list(map(self.sample.scores, (name, sizes[0]))))[0, 1] < 0.3)

    @lazy
    def clock(self) -> Clock | None:
        """That of the time axis, or else the first calendar by which the rows are dated."""
        if self.roles.time:
            return self.roles.time.clock
        clocks = clocks_in(self.sample) if self.found.glimpse.columns else []
        dated = (own for own in clocks if {"date", "month of date", "year"} & {*own.parts})
        filled = (c for c in dated if 2 * self.sample.grouping(c.columns[0]).n > self.sample.n)
        return next((own for own in filled if not is_birth(own.name)), None)

    @property
    def time(self) -> str | None:
        """The column that names the clock's periods, which are days at the finest."""
        parts = zip(self.clock.columns, self.clock.parts, strict=True) if self.clock else ()
        return next((name for name, part in reversed([*parts]) if part != "hour"), None)

    def hides(self, table: Table, name: str) -> bool:
        """Whether a report to share may not name the values of a part of the time."""
        return self.request.private and table.column(name).type == "identifier"

    def span(self, table: Table) -> str:
        """From the first time to the last, or nothing if those are not to be shown."""
        if table not in self._spans:
            self._spans[table] = self._span(table)
        return self._spans[table]

    @lazy
    def _spans(self) -> dict[Table, str]:
        return {}

    def _span(self, table: Table) -> str:
        clock = self.clock
        if not clock or any(self.hides(table, name) for name in clock.columns):
            return ""
        if clock.parts == ("month of date",) and are_years(table.column(clock.name).levels):
            levels, codes = table.column(clock.name).levels, table.tally(clock.name).loaded().values
            years = sorted(levels[int(code)] for code in codes)
            return f"from {years[0]} to {years[-1]}" if len(years) > 1 else ""
        levels = table.column(clock.name).levels if clock.scale == "plain" else ()
        if levels and np.isnan(number_in(levels[0], "number")):
            return f"from {levels[0]} to {levels[-1]}"
        if clock.parts == ("date",) and table.column(clock.name).type == "date":
            tally = table.tally(clock.name)
        else:
            name = table.free_name("moment")
            tally = TimeAxis(clock, even=False).with_periods(table, name).tally(name)
        if len(tally) < 2:
            return ""
        is_yearly = clock.parts == ("year",) and not any(tally.value_at([0, 1, -1]).round() % 12)
        first, last = (_spoken(clock, end, is_yearly=is_yearly) for end in (tally.low, tally.high))
        if self.roles.time and self.roles.time.period == "quarter" and clock.scale == "months":
            ends = (divmod(round(end), 12) for end in (tally.low, tally.high))
            first, last = (f"{1970 + years} Q{months // 3 + 1}" for years, months in ends)
        year = dict(zip(clock.parts, clock.columns, strict=True)).get("year")
        if year and are_short_years(self.found.glimpse.grouping(year).values):
            # Nothing tells the century, but months and days need one for their calendar.
            if is_yearly:
                return f"from year {int(first) % 100} to {int(last) % 100}"
            return f"from {first} to {last} (the century is a guess)"
        return f"from {first} to {last}" * (first != last)

    @property
    def is_plain(self) -> bool:
        """Whether no link can need more than a test of independent rows."""
        found = self.found
        return self.roles.is_plain and not (
            found.units or found.axis or found.weights or found.carried
        )

    @property
    def doubts(self) -> list[Finding]:
        return _doubts(self.findings)

    def honouring(
        self,
        table: Table,
        outcomes: Sequence[str],
        predictors: Sequence[str] = (),
        granted: Iterable[Finding] = (),
    ) -> Honouring:
        """``granted`` are doubts to be taken as true. No link is timed if a column is a trait."""
        asked, found = self.request, self.found
        named = {
            "clustered": asked.cluster,
            "time_series": asked.time,
            "survey_weights": asked.weights,
        }
        named |= {doubt.code: doubt.columns[0] for doubt in granted}
        changing = [list(map(found.changes_in_time, own)) for own in (outcomes, predictors)]
        is_timed = all(any(own) for own in changing if own) and not table.structure.status
        settled: list[Role] = [] if is_timed else ["time"]
        # Of a wide table the search saw only some columns, and it is not made again for the rest.
        seen = [[n for n in own if n in found.glimpse.columns] for own in (outcomes, predictors)]
        # A unit that has one value of the outcome counts as one that has one of a predictor does.
        varying, (cluster, time, weights) = [*seen[1], *seen[0]] * bool(predictors), named.values()
        inquiry = Inquiry(seen[0], varying, cluster, time, weights, settled)
        own = honoured(replace(table, findings=()), inquiry, ask=False, found=found)
        return Honouring(replace(own, findings=table.findings), own.findings)

    @property
    def unit_columns(self) -> list[str]:
        named = (name for unit in self.found.evident_units for name in unit.names)
        return list(dict.fromkeys([*named, *filter(None, [self.roles.cluster])]))

    @lazy
    def _numbered_kinds(self) -> list[str]:
        passed = *self.roles.columns, *self.unit_columns
        return [name for name in numbered_kinds(self.sample) if name not in passed]

    @lazy
    def unmeasured(self) -> dict[str, str]:
        """The columns that say what a row is or are no measurements, each with the reason."""
        units, kinds = self.unit_columns, self._numbered_kinds
        return unmeasured_among(self.sample, self.found, self.roles, self.built, units, kinds)

    def prepared(self, table: Table) -> Table:
        """No unit's number is a quantity, and in a report to share no unit or period is named."""
        table = _with_grades_in_order(table).as_labels(*self._numbered_kinds)
        if not self.request.private:
            table = self.found.with_units_labelled(table)
            return table.as_labels(*(n for n in table.names("number") if n == self.roles.cluster))
        axes = filter(None, (self.roles.time, self.found.axis.axis if self.found.axis else None))
        keys = (name for axis in axes for name in (*axis.columns, *axis.within))
        rare = [
            name for name in (*keys, self.roles.strata) if name and has_rare_labels(table, name)
        ]
        hidden = {
            n: replace(table.column(n), type="identifier", levels=())
            for n in (*self.unit_columns, *rare)
        }
        return replace(table, columns={**table.columns, **hidden})

    def told(self, table: Table, links: Iterable[Honouring]) -> "RowsTold":
        """With whatever more the links needed or left in doubt."""
        links = list(links)
        findings = gravest_first([*self.findings, *(f for link in links for f in link.findings)])
        used = (link.table.structure.cluster for link in links)
        clusters = dict.fromkeys(filter(None, [self.roles.cluster, *used]))
        counts = {name: table.distinct(name, 0).n_distinct for name in clusters}
        if (cluster := self.roles.cluster) and self.roles.strata:
            counts[cluster] = table.count_distinct_rows([cluster, self.roles.strata])
        shown = map(_without_labels, findings) if self.request.private else findings
        span = self.span(table) if self.roles.time else ""
        occasions = {
            unit.column: f"{unit.occasion} ({own.count:,} values)"
            for unit in self.found.evident_units
            if unit.occasion not in stamps_of_saving(self.sample)
            if unit.occasion and (glimpse := self.found.glimpse).n == table.n
            if 0.6 * (own := glimpse.grouping(unit.occasion)).count * unit.count <= own.n == table.n
        }
        return RowsTold(self.roles, counts, tuple(shown), span, occasions)


def _with_grades_in_order(table: Table) -> Table:
    """Grades such as A1 to G5 have an order, in which thin neighbours can be pooled."""
    graded = {
        name: replace(column, type="ordinal")
        for name, column in table.columns.items()
        if column.type == "category" and not column.declared and _GRADED.search(name)
        if len(levels := column.levels) > 2 and all(map(_GRADE.fullmatch, levels))
        if list(levels) == sorted(levels)
    }
    return replace(table, columns={**table.columns, **graded})


def _spoken(clock: Clock, moment: float, *, is_yearly: bool) -> str:
    if clock.scale == "days":
        day = spoken_day(int(moment // 1))
        return day.rpartition(" ")[0] if clock.parts == ("month", "day") else day
    if clock.scale == "plain" or "quarter" in clock.parts or is_yearly:
        return clock.said(moment)
    return spoken_day(int(first_days(np.array(round(moment)), "month")), with_day=False)


def _without_labels(finding: Finding) -> Finding:
    """Only what is said of a status quotes cells."""
    if finding.code != "censored":
        return finding
    if isinstance(doubt := finding.evidence, text.Doubt):
        either = f"If so, give {option_list('status', 'event')}. If not, give"
        message = f"{doubt.question} {either} {option('structure', False)}."
    elif finding.severity == "note":
        message = f"{finding.columns[0]} is cut short in some rows, as {finding.columns[1]} tells."
    else:
        return finding
    return replace(finding, message=message)


@frozen
class RowsTold:
    """The roles that a report honoured, with the number of units in each of its ``clusters``."""

    roles: Structure
    clusters: dict[str, int]
    findings: Sequence[Finding]
    span: str
    occasions: Mapping[str, str]

    @property
    def doubts(self) -> list[Finding]:
        return _doubts(self.findings)

    @property
    def values(self) -> dict[str, int]:
        return {"n_clusters": next(iter(self.clusters.values()))} if self.clusters else {}

    @property
    def statement(self) -> str:
        return " ".join(self._sentences())

    def _sentences(self) -> Iterator[str]:
        roles = self.roles
        within = roles.time.within if roles.time else ()
        counted = {name: text.counted_units(name, n) for name, n in self.clusters.items()}
        if names := [name for name in counted if name not in within]:
            how = f"come from {words.listing(counted[name] for name in names)}"
            nouns = set(map(units_called, names))
            if None in nouns or len(nouns) < len(names):
                sizes = (f"{n} ({words.counted(self.clusters[n], 'group')})" for n in names)
                how = f"are grouped by {words.listing(sizes)}"
            allowed = (
                "and each test allows for one of those"
                if names[1:]
                else "which the tests allow for"
            )
            yield f"The rows {how}, {allowed}."
            for name in [n for n in counted if n in self.occasions and n not in within][:1]:
                yield f"A row is one combination of {name} and {self.occasions[name]}."
        if roles.time:
            many = "".join(f" ({counted[name]})" for name in within[-1:] if name in counted)
            span = f", {self.span}" * bool(self.span)
            yield f"The rows are {text.series_of(roles.time)}{many}{span}."
        if roles.status:
            yield f"Some values of {roles.duration} are cut short, which the tests allow for."
        if roles.weights:
            yield f"The links are weighted by {roles.weights}."

    @property
    def questions(self) -> list[Text]:
        # A unit that some links allowed for has been told as one.
        doubts = [one for one in self.doubts if one.columns[0] not in self.clusters]
        asked = (one.evidence for one in doubts[:2] if isinstance(one.evidence, text.Doubt))
        return [point(f"{doubt.question} {LEFT_OUT}", ANCHOR) for doubt in asked]

    @property
    def sections(self) -> list[Section]:
        section = Section("What a row is", tuple(self.findings), anchor=ANCHOR, page_only=True)
        return [section] if self.findings else []
