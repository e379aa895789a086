"""What there is to say of one column before its links: its level, its course and its total."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Self

import numpy as np

from statwright.core import words
from statwright.core.blocks import Section, Text
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.methods.association import can_cross, relate
from statwright.methods.restating.sample import measurements, rank_correlations
from statwright.methods.restating.timing import earlier_form
from statwright.methods.structure.names import is_occasion
from statwright.methods.structure.units import Unit
from statwright.numerics.association import rough_tail
from statwright.numerics.comoments import CoMomentsOf
from statwright.reports.counted import as_cases, of_margins
from statwright.reports.hours import by_the_hour
from statwright.reports.levels import (
    TotalByGroup,
    level_of,
    of_largest_rows,
    parts_of_sum,
    segment_among,
)
from statwright.reports.named_rows import of_ends
from statwright.reports.privacy import FEWEST_SHOWN
from statwright.reports.profile_text import between_units, contrast, with_unit
from statwright.reports.profiles import Profile, event_in, is_code
from statwright.reports.records import point
from statwright.reports.rows import ANCHOR, ReportRows
from statwright.reports.subject import is_amount
from statwright.reports.subject_names import is_bound, names_quantities
from statwright.reports.waves import across_years, among_series
from statwright.reports.within_units import agree_in_each, of_own_course
from statwright.table.table import Table

_FEWEST_UNITS, _ERROR_RATE, _MOST_SAID, _LEADING_SHARE = 8, 0.005, 3, 0.1
_IN_STEP, _SAME, _MOST_TRIED, _ONE_SCALE = 0.65, 0.25, 30, 10


@frozen
class ColumnStory:
    """If it ``is_over_time``, its ``points`` say all that its ``level`` does.

    The ``closing`` points follow its links. If it ``counts_cases``, its own links mean little. The
    level ``is_idle`` for one series, or for series that are unlike or are told by their total.
    """

    level: str
    points: Sequence[Text] = ()
    sections: Sequence[Section] = ()
    findings: Sequence[Finding] = ()
    is_over_time: bool = False
    closing: Sequence[Text] = ()
    counts_cases: bool = False
    is_idle: bool = False

    @property
    def is_told(self) -> bool:
        """Whether it has more to say than a level."""
        return bool(self.points or self.is_over_time or self.closing)

    @classmethod
    def of(
        cls, table: Table, name: str, rows: ReportRows, linked: Sequence[str], others: Sequence[str]
    ) -> Self:
        """``linked`` are the columns that go with it, the closest first, among the ``others``."""
        axis, weights, private = rows.roles.time, rows.roles.weights, rows.request.private
        series = [n for n in (axis.within if axis else ()) if table.column(n).is_labelled]
        every = dict.fromkeys([*series, *linked, *others])
        free = [other for other in every if not rows.built.ties(other, name)]
        if not (axis or weights or rows.request.counts_in) and (cases := as_cases(table, name)):
            margins = words.listing(other for other in table.columns if other in free)
            level = f"{name} counts {words.counted(cases.n, 'case')}, by {margins}."
            return cls(level, list(map(point, of_margins(cases, free, rows))), counts_cases=True)
        is_summed = is_amount(table.column(name))
        segments = free if rows.time else [other for other in free if other in linked]
        by = segment_among(table, segments) if is_summed and not weights else None

        numbers = [n for n in free if table.column(n).type == "number" and n != name]

        alongside = [name, *_own_series(numbers, name, rows)] if axis else []

        def over_time() -> Any:
            if not (rows.time and (axis or is_summed)):
                return None
            from statwright.reports.over_time import OverTime

            return OverTime.of(table, name, rows, by, _own_series(numbers, name, rows))

        def of_units() -> list[Profile]:
            units = (unit for unit in rows.found.evident_units if not (axis or weights))
            differing = (unit.column for unit in units if _differs_between(table, name, unit))
            kept = list(islice(differing, 2))
            kept = kept[: 1 if kept[1:] and rows.is_within(*kept) else 2]
            return [Profile.of(table, name, own, private=private) for own in kept]

        course, total, profiles, level, since = table.together(
            over_time,
            lambda: TotalByGroup.of(table, name, by, private=private) if by else None,
            of_units,
            lambda: _once_in_each(table, name, rows) or level_of(table, name, weights),
            lambda: list(_since_the_start(table, name, free * (not weights))),
        )
        points: list[Text] = course.points if course else []
        sections: list[Section] = course.sections if course else []
        panel = course and course.panel
        is_mixed = bool(panel and (panel.single is not None or panel.has_margins))
        is_news = total and (total.is_lopsided or (course and total.is_uneven))
        if total and is_news and total.shares[0] >= _LEADING_SHARE and not is_mixed:
            if not (panel and by in panel.within):
                points.insert(1, point(total.sentence, "total"))
            sections.append(Section("Segments", (total.chart,), anchor="total", page_only=True))
        elif (
            series and name not in series and not (panel or weights or names_quantities(series[0]))
        ):
            points.append(
                point(contrast(Profile.of(table, name, series[0], private=private)), ANCHOR)
            )
        closing = [point(between_units(own), ANCHOR) for own in profiles if len(own.compared) > 1]
        points += (point(said) for said in _down_the_rows(table, name, rows))
        side_by_side = across_years(table, name, rows), among_series(table, alongside, rows)
        points += (point(said) for own in side_by_side if (said := " ".join(own)))
        closing[:0] = (point(said, ANCHOR) for said in of_own_course(rows, name, numbers, linked))
        closing += (point(said) for said in of_ends(table, name, rows))
        if course and course.is_ledger and not (axis or weights or private):
            points[1:1] = (point(said, "total") for said in of_largest_rows(table, name))
        hourly, charted = ([], []) if is_summed else by_the_hour(table, rows, name)
        points, sections = [*points, *hourly], [*sections, *charted]
        if axis and not (weights or is_mixed):
            # A unit's trait that is linked is told by its own figures.
            moving = [n for n in numbers if n not in linked or rows.found.changes_in_time(n)]
            tried = _own_series(moving, name, rows)
            across = _across_units(rows, axis.within, name, tried)
            points += [point(across, ANCHOR)] * bool(across)
            alike = "" if across else _in_levels(rows, name, tried, linked)
            closing += [point(alike, ANCHOR)] * bool(alike)
        if axis and len(numbers) == 1 and _is_much_the_same(rows, numbers[0], name):
            closing.append(point(f"{numbers[0]} keeps close to {name} throughout.", ANCHOR))
        since += () if weights else parts_of_sum(table, name, rows.built)
        level, findings = " ".join([level, *since]), course.findings if course else ()
        is_over_time = bool(course and course.shows_periods and len(course.facts.series.values) > 2)
        is_idle = is_mixed or bool(panel and panel.is_summed) or bool(axis and not axis.within)
        return cls(level, points, sections, findings, is_over_time, closing, is_idle=is_idle)


def _once_in_each(table: Table, name: str, rows: ReportRows) -> str:
    """Where each unit picks one of its rows, the share that is picked is fixed by the design."""
    unit, column = next(iter(rows.built.picking(name)), None), table.column(name)
    if not (unit and column.is_labelled) or rows.roles.time:
        return ""
    tally = table.tally(name).loaded()
    (code,), label = event_in(column, tally)
    if tally.between(code, code).n != table.distinct(unit, 0).n_distinct:
        return ""
    return f"Each {unit} has {name} = {words.shortened(label)} in exactly one of its rows."


def _own_series(numbers: Sequence[str], name: str, rows: ReportRows) -> list[str]:
    """Not the time, a code, a bound, nor a column that is another's lag or form."""
    own = (n for n in numbers if not (is_occasion(n) or is_code(n) or is_bound(n)))
    known, stand_ins = {name, *numbers}, rows.built.stand_ins
    return [
        n
        for n in own
        if stand_ins.get(n) not in known and re.sub(r"_\d+$", "", n) not in known - {n}
        if not _is_much_the_same(rows, n, name)
    ]


def _is_much_the_same(rows: ReportRows, first: str, second: str) -> bool:
    """Whether two columns differ little beside their spread, as opening and closing prices do."""
    seen = rows.sample
    if not all(n in seen.columns and seen.columns[n].type == "number" for n in (first, second)):
        return False
    own, gaps = seen.cells(second), np.abs(seen.cells(first) - seen.cells(second))
    both = ~np.isnan(gaps)
    return bool(
        both.any() and gaps[both].mean() < _SAME * np.abs(own[both] - own[both].mean()).mean()
    )


def _differs_between(table: Table, name: str, unit: Unit) -> bool:
    """Whether units that each have several rows differ far beyond chance."""
    by = unit.column
    fewest = FEWEST_SHOWN - (unit.hint != "individual" and name not in table.names("category"))
    if unit.hint == "individual" and table.column(name).is_labelled:
        return False
    if by == name or not table.column(by).is_labelled or fewest * len(table.tally(by)) > table.n:
        return False
    return unit.alike == name or (
        can_cross(table, by, name) and relate(table, by, name).chance < _ERROR_RATE * 2
    )


def _since_the_start(table: Table, name: str, others: Sequence[str]) -> Iterator[str]:
    column = table.column(name)
    earlier = earlier_form(
        name, [other for other in others if table.column(other).type == "number"]
    )
    if earlier and column.type == "number":
        sums = table.fold(CoMomentsOf((earlier, name)))
        means, spreads = (sums.mean[0, 1], sums.mean[1, 0]), (sums.sd[0, 1], sums.sd[1, 0])
        # One name may cover two things, as a mother's weight before a birth and the child's.
        if sums.n[0, 1] >= 2 * _FEWEST_UNITS - 1 and max(spreads) < _ONE_SCALE * min(spreads):
            before, after = (with_unit(column, mean, abs(means[0] - means[1])) for mean in means)
            change = f"from {before} in {earlier} to {after} in {name}"
            yield f"In the rows with both, the mean goes {change}."


def _down_the_rows(table: Table, name: str, rows: ReportRows) -> Iterator[str]:
    """What may be series has no times to tell its course by, but it has an order."""
    carried = sorted(rows.found.carried, key=lambda own: own != name)
    said = []
    for own in carried if name in carried and not rows.request.private else ():
        values = rows.found.glimpse.cells(own)
        values = values[~np.isnan(values)]
        first, last = values[: len(values) // 10].mean(), values[-(len(values) // 10) :].mean()
        if abs(last - first) > 2 * values.std():
            start, end = (with_unit(table.column(own), v, values.std()) for v in (first, last))
            said.append(f"from {start} to {end} for {own}")
    if said:
        went = words.listing(said[:_MOST_SAID])
        yield f"From the first tenth of the rows to the last, the mean goes {went}."


def _in_levels(rows: ReportRows, name: str, others: Sequence[str], linked: Sequence[str]) -> str:
    """The series that plainly keep in step with it, and by more than a trend that they share."""
    axis, seen, numbers = rows.roles.time, rows.sample, measurements(rows.sample)
    tried = [n for n in others if n in numbers][:_MOST_TRIED]
    if not (axis and tried and name in numbers and {*axis.columns} <= {*seen.columns}):
        return ""
    times = axis.clock.read([seen.series[column] for column in axis.columns])
    found = rank_correlations([numbers[name], times, *map(numbers.__getitem__, tried)])
    rho, drift = found[0, 2:], found[1, 2:]
    left = np.sqrt(((1 - found[0, 1] ** 2) * (1 - drift**2)).clip(1e-9))
    swings = np.sign(rho) * (rho - found[0, 1] * drift) / left
    close = {
        other: float(own)
        for other, own, swing in zip(tried, rho, swings, strict=True)
        if abs(own) > _IN_STEP and (swing > _IN_STEP / 2 or other in linked)
    }
    closest = sorted(close, key=lambda other: -round(abs(close[other]), 9))[:_MOST_SAID]
    said = [
        f"{'higher' if close[n] > 0 else 'lower'} {n} "
        f"({'a rank correlation of ' * (not at)}{words.correlation(close[n])})"
        for at, n in enumerate(closest)
    ]
    text = f"Over the whole span, higher {name} goes with {words.listing(said)}." * bool(said)
    unlinked = [other for other in closest if other not in linked]
    if borne := [n for n in unlinked if agree_in_each(rows, name, n, np.sign(close[n]))]:
        its = "In every series, its" if axis.within else "Its"
        text += f" {its} changes go that way with those of {words.listing(borne)}."
    if loose := [other for other in unlinked if other not in borne]:
        which = f" for {words.listing(loose, last='or')}" * (loose != closest)
        some = "Series that drift or differ in size" if axis.within else "Series that drift"
        text += f" {some} can match by chance, and short-run changes do not settle it{which}."
    return text


def _across_units(rows: ReportRows, within: Sequence[str], name: str, others: Sequence[str]) -> str:
    """A panel's links are between changes, which hides that some units are high in both throughout.

    Each unit counts once, by its means.
    """
    glimpse = rows.found.glimpse
    if len(within) != 1 or (unit := within[0]) not in glimpse.columns:
        return ""
    numbers = measurements(glimpse)
    tried = [n for n in others if n in numbers and n != unit]
    if not tried or name not in numbers:
        return ""
    codes, means = glimpse.grouping(unit).codes, []
    for values in map(numbers.__getitem__, [name, *tried]):
        known = (codes >= 0) & ~np.isnan(values)
        sizes = np.bincount(codes[known], minlength=codes.max() + 1)
        sums = np.bincount(codes[known], values[known], len(sizes))
        means.append((sums / np.where(sizes > 0, sizes, np.nan)).astype(np.float32).astype(float))
    clear = {}
    for other, rho, own in zip(tried, rank_correlations(means)[0, 1:], means[1:], strict=True):
        n = int(np.sum(~np.isnan(own + means[0])))
        # Fisher's z, with Fieller's variance for ranks.
        squared = np.arctanh(min(abs(rho), 0.999)) ** 2 * (n - 3) / 1.06
        if n >= _FEWEST_UNITS and rough_tail(squared, 1) * len(tried) < _ERROR_RATE / 2:
            clear[other] = rho
    closest = sorted(clear, key=lambda other: -round(abs(clear[other]), 9))[:_MOST_SAID]
    said = words.listing(f"{'higher' if clear[n] > 0 else 'lower'} {n}" for n in closest)
    return f"From one {unit} to another, higher {name} goes with {said}." * bool(closest)
