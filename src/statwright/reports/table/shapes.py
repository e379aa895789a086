"""What the search among pairs cannot see: a bend, a measure in several columns, and arrivals."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from statwright.core import words
from statwright.core.blocks import Text
from statwright.methods.restating.sample import measurements
from statwright.methods.restating.timing import are_kindred, earlier_form
from statwright.methods.structure.glimpse import Glimpse, RowGroups
from statwright.methods.structure.names import is_occasion, time_part
from statwright.numerics.arrays import Floats
from statwright.numerics.association import rough_tail
from statwright.numerics.slopes import midranks
from statwright.reports.factors import is_laid_out
from statwright.reports.levels import rows_called
from statwright.reports.privacy import FEWEST_SHOWN
from statwright.reports.profile_text import contrast, with_unit
from statwright.reports.profiles import Profile, is_code
from statwright.reports.records import point
from statwright.reports.rows import ReportRows
from statwright.reports.table.cards import anchor_of
from statwright.reports.table.focus import Focus
from statwright.reports.table.relationships import PairSearch
from statwright.table.events import event_of
from statwright.table.periods import first_days, period_numbers
from statwright.table.table import Table

# Each of a bend and a change in arrivals takes this much of the risk of a false claim.
_CLEAR, _WEAKEST_BEND, _FEWEST_ROWS, _TENTHS = 0.001, 0.1, 30, 10
_FEWEST_YEARS, _MOST_YEARS, _NOTABLE_CHANGE, _MOST_LISTED = 3, 300, 1.3, 4
_A_COURSE = 0.75
_EXTREME = re.compile("min|max|low|high|upper|total|avg|mean")
_UNNAMED = ("", "x", "v", "z", "var", "column", "col", "feature")


def of_bends(table: Table, rows: ReportRows, focus: Focus, found: PairSearch) -> Iterator[Text]:
    """A peak or a dip along a number, which leaves the two columns' ranks uncorrelated."""
    seen, name = rows.found.glimpse, focus.subject.name if focus.subject else ""
    if seen.n < table.n or name not in seen.columns or not rows.roles.is_plain:
        return
    if table.column(name).type == "category" and len(table.tally(name)) > 2:
        return
    told = {*found.own, *found.unclear, *focus.twins, *rows.built.stand_ins}
    dates = (name for name, column in seen.columns.items() if column.type == "date")
    numbers = measurements(seen, FEWEST_SHOWN) | {name: seen.cells(name) for name in dates}
    tried = [n for n in focus.measured if n in numbers and n not in told]
    tried = [n for n in tried if not rows.built.ties(n, name)]
    bends, ranks = dict[str, float](), midranks(seen.cells(name))
    # A bend may only be the trace of a closer link.
    closest = [_left_of(seen, ranks, own) for own in list(found.own)[:1] if own in seen.columns]
    for other in tried:
        sizes = [_bend(own, numbers[other], len(tried)) for own in (ranks, *closest)]
        bends |= {other: round(sizes[0], 9)} if all(sizes) else {}
    for other in sorted(bends, key=lambda other: -bends[other])[:1]:
        profile = Profile.of(table, name, other, private=rows.request.private)
        yield from [point(contrast(profile), anchor_of(table, other))] * (
            profile.shape in ("peak", "dip")
        )


def _left_of(seen: Glimpse, ranks: Floats, name: str) -> Floats:
    """Less their means in another column's groups, or in its tenths."""
    groups = seen.grouping(name)
    if seen.columns[name].type != "category" and groups.count > _TENTHS:
        groups = RowGroups.of(midranks(seen.cells(name)) * _TENTHS // (groups.n + 1))
    return groups.centred(ranks)


def _bend(values: Floats, along: Floats, n_tried: int) -> float:
    """The correlation with the distance from the middle, if it is clear and not slight."""
    both = ~np.isnan(values + along)
    y, x = values[both], midranks(along[both])
    if len(x) < _FEWEST_ROWS or not (np.ptp(y) and np.ptp(from_middle := (x - x.mean()) ** 2)):
        return 0.0
    r, few = float(np.corrcoef(y, from_middle)[0, 1]), max(len(x) // 50, 2 * FEWEST_SHOWN)
    # It is no peak if the last few rows climb again.
    low, high = np.sort(x)[[few - 1, -few]]
    middle = y[from_middle <= np.quantile(from_middle, 1 / 3)].mean()
    is_borne_out = all(r * (y[end].mean() - middle) > 0 for end in (x <= low, x >= high))
    is_clear = abs(r) >= _WEAKEST_BEND and rough_tail((len(x) - 1) * r**2, 1) * n_tried < _CLEAR
    return abs(r) * (is_clear and is_borne_out)


def of_course(table: Table, rows: ReportRows, focus: Focus, found: PairSearch) -> Iterator[Text]:
    """Repeated measures that turn on the way: at the start, the sharpest turn and the end."""
    seen, name = rows.found.glimpse, focus.subject.name if focus.subject else ""
    timed = [unit.occasion for unit in rows.found.evident_units if unit.occasion]
    timed += filter(time_part, focus.measured if rows.roles.cluster else ())
    timed = [n for n in timed if n in focus.measured and n in seen.columns]
    step = next(filter(rows.found.changes_in_time, timed), None)
    if not step or step in (name, *found.own, *found.unclear) or seen.n < table.n:
        return
    if name not in seen.columns or rows.roles.time or rows.roles.weights:
        return
    if {table.column(name).type, table.column(step).type} != {"number"}:
        return
    both = ~np.isnan(seen.cells(name) + seen.cells(step))
    values, steps = seen.cells(name)[both], seen.cells(step)[both]
    if len(values) < _FEWEST_ROWS:
        return
    groups = RowGroups.of(steps)
    solid = groups.sizes >= max(FEWEST_SHOWN, groups.sizes.max() / 4)
    if groups.sizes[solid].sum() < 0.8 * groups.n or solid.sum() < 3:
        if _differ(values, RowGroups.of(midranks(steps) * 5 // (groups.n + 1))):
            profile = Profile.of(table, name, step, private=rows.request.private)
            is_turning = profile.shape in ("peak", "dip")
            yield from [point(contrast(profile), anchor_of(table, step))] * is_turning
        return
    if not _differ(values, groups):
        return
    times, means = groups.values[solid], groups.means(values)[solid]
    turn = 1 + np.argmax(abs(means - np.interp(times, times[[0, -1]], means[[0, -1]]))[1:-1])
    first, *rest = (
        f"{with_unit(table.column(name), means[at], np.ptp(means))} at {step} "
        f"{words.as_written(times[at])}"
        for at in (0, turn, -1)
    )
    yield point(f"Mean {name} goes from {first} to {' and '.join(rest)}.", anchor_of(table, step))


def _differ(values: Floats, groups: RowGroups) -> bool:
    """By Kruskal and Wallis's test, which is on the safe side where each unit is in each group."""
    ranks = midranks(values) - (len(values) + 1) / 2
    if groups.count < 2 or not np.ptp(ranks):
        return False
    between = groups.sizes @ groups.means(ranks) ** 2 / ranks.var(ddof=1)
    return bool(rough_tail(float(between), groups.count - 1) < _CLEAR)


def of_shares(table: Table, rows: ReportRows, focus: Focus) -> Iterator[Text]:
    """Questions with the same two answers, if they are most of the table."""
    if (focus.subject and focus.subject.is_named) or focus.follow_up or focus.questionnaire:
        return
    alike: dict[tuple[str, ...], list[str]] = {}
    for name in (n for n in focus.measured if n not in rows.built.stand_ins):
        column, tally = table.column(name), table.tally(name)
        if len(tally) == 2 and len(column.levels) < 3 and not is_laid_out(table, name):
            ends = tuple(map(words.as_written, (tally.low, tally.high)))
            alike.setdefault(column.levels or ends, []).append(name)
    answers = max(alike, key=lambda own: len(alike[own]), default=())
    names = alike.get(answers, [])
    if len(names) < max(_MOST_LISTED, 0.7 * len(focus.measured)) or rows.roles.weights:
        return
    # A flag that leads the table may be what a numbered family of others is to explain.
    stem, size = Counter(name[:4] for name in names).most_common(1)[0]
    first = focus.subject.name if focus.subject else ""
    if first == focus.measured[0] and first[:4] != stem and size > 0.7 * len(names):
        return
    counts = np.array([table.tally(name).loaded().counts for name in names])
    at = event_of(answers, [0, 1], None, "")
    shares = dict(zip(names, counts[:, at] / counts.sum(axis=1), strict=True))
    names.sort(key=lambda name: -shares[name])
    each = [f"{words.percent(shares[name], 0)} in {name}" for name in names]
    said = f"is {words.listing(each, most=len(each))}"
    if len(each) > 2 * _MOST_LISTED:
        said = f"runs from {words.listing(each[:3])} down to {words.listing(each[-3:])}"
    yield point(f"The share with {answers[at]} {said}.", anchor_of(table, names[0]))


def of_repeats(table: Table, rows: ReportRows, focus: Focus) -> Iterator[Text]:
    """The means of one measure, where each occasion or method has a column of its own."""
    is_told = focus.questionnaire or focus.follow_up or focus.rate
    if rows.roles.time or rows.roles.weights or is_told:
        return
    numbers = [n for n in focus.measured if table.column(n).type == "number"]
    # Two such columns are a start and an end, and more are occasions.
    timed = [n for n in numbers if time_part(n) == "number"]
    numbers = [n for n in numbers if n not in (*rows.built.stand_ins, *timed * (len(timed) < 3))]
    numbers = [n for n in numbers if len(table.tally(n)) >= FEWEST_SHOWN and not is_code(n)]
    numbers = [name for name in numbers if not rows.built.sources_of(name)]
    families: dict[str, list[str]] = {}
    for name in (name for name in numbers if words.words_of(name) not in _UNNAMED):
        families.setdefault(words.words_of(name), []).append(name)
    subject = focus.subject.name if focus.subject else ""
    alike = families.get(words.words_of(subject), [])
    if len(alike) < 2 and subject in numbers and len(sides := _sides(subject, numbers)) == 2:
        alike = sides
    elif len(alike) < 2:
        alike = max(
            [[], *(own for own in families.values() if 2 * len(own) > len(numbers))], key=len
        )
    alike = alike if len(alike) > 2 else [name for name in alike if name not in focus.twins]
    pair = [n for n in numbers if not (is_occasion(n) or n in focus.twins)]
    pair *= len(focus.measured) <= _MOST_LISTED and {*map(str.lower, pair)} != {"x", "y"}
    is_paired = (
        len(alike) < 2 and len(pair) == 2 and subject in pair and not earlier_form(subject, pair)
    )
    if len(alike := pair if is_paired else alike) < 2:
        return
    tallies = [table.tally(name) for name in alike]
    centres, spreads = np.array([(t.moments.mean, t.moments.sd) for t in tallies]).T
    if (
        max(t.low for t in tallies) >= min(t.high for t in tallies)
        or not spreads.max() < 5 * spreads.min()
    ):
        return
    # Columns that were centred have no level to compare.
    if np.all(abs(centres) < spreads / 100):
        return
    # Without names to go by, two columns must be much alike to be one measure.
    if is_paired and not (
        np.ptp(centres) < spreads.min() and np.ptp(centres) < 0.15 * centres.min()
    ):
        return
    means = [
        f"{with_unit(table.column(n), tally.moments.mean, spreads.min() / 2)} in {n}"
        for n, tally in zip(alike, tallies, strict=True)
    ]
    said = f"The mean is {words.listing(means)}."
    if len(means) > _MOST_LISTED:
        if abs(centres[-1] - centres[0]) < spreads.min() / 10:
            return
        said = f"The mean goes from {means[0]} to {means[-1]}, the last of {len(means)} columns."
        # Numbers that follow no course are more likely those of brands or items than of times.
        if abs(np.corrcoef(centres, np.arange(len(centres)))[0, 1]) < _A_COURSE:
            low, high = means[centres.argmin()], means[centres.argmax()]
            said = f"Of {len(means)} like columns, the mean runs from {low} to {high}."
    yield point(said, anchor_of(table, alike[-1]))


def _sides(name: str, numbers: list[str]) -> list[str]:
    """One measure for two parties, as the goals at home and away are. Its extremes are not that."""
    spoken = {own: words.words_of(own).split() for own in numbers}
    alike = [n for n, own in spoken.items() if len(own) == 2 and own[1:] == spoken[name][1:]]
    is_measure = are_kindred(*alike) if len(alike) == 2 else False
    return alike * (is_measure and not any(_EXTREME.match(spoken[own][0]) for own in alike))


def of_arrivals(table: Table, rows: ReportRows) -> Iterator[Text]:
    """How many rows are dated in the first whole year and the last, if that has clearly changed."""
    clock = rows.clock
    if not clock or table.column(clock.columns[0]).type != "date" or rows.roles.cluster:
        return
    tally = table.tally(clock.columns[0])
    if tally.n < _FEWEST_ROWS or rows.roles.weights:
        return
    # A year that lacks only a fortnight counts as whole.
    first, last = period_numbers(
        np.array([tally.low - 15, tally.high + 15]).astype(np.intp), "year"
    )
    if not _FEWEST_YEARS <= last - first - 1 <= _MOST_YEARS:
        return
    years = np.arange(first + 1, last + 1)
    counts = np.diff(tally.count_below(first_days(years, "year").astype(np.float64)))
    (fewer, more), early, late = sorted(counts[[0, -1]]), counts[0], counts[-1]
    is_clear = (
        fewer >= FEWEST_SHOWN and rough_tail((more - fewer) ** 2 / (more + fewer), 1) < _CLEAR
    )
    if is_clear and more > _NOTABLE_CHANGE * fewer:
        went = f"{early:,.0f} in {years[0] + 1970} to {late:,.0f} in {years[-2] + 1970}"
        yield point(
            f"By {clock.columns[0]}, the number of {rows_called(table)} a year went from {went}.",
            anchor_of(table, clock.columns[0]),
        )
