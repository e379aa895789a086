"""Several series in one table, some of which lack a value at some times."""

from contextlib import suppress
from typing import Self

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.core.spelling import option
from statwright.methods.grouping import Grouping
from statwright.methods.series.measure import SeriesMeasure
from statwright.methods.series.ticks import Ticks
from statwright.methods.series.totals import KeyedSums, SumsByCell
from statwright.methods.structure.axes import find_axis, named_axis
from statwright.methods.structure.glimpse import Glimpse
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.table.periods import without_periods

# A series that is silent for longer at the end has stopped, and is not merely late.
_MOST_LATE = 3


@frozen
class LikeForLike:
    """The three ``sums`` of two stretches in each group, over the values that both have.

    The ``uneven`` series lost ``n_left_out`` values to that, in the groups that ``are_cut``.
    """

    sums: Floats
    are_cut: Flags
    uneven: tuple[str, ...]
    n_left_out: int


@frozen
class SeriesPanel:
    """The columns ``within`` tell apart the series, which have ``labels``.

    ``sums`` has a measure's three sums for each line and tick. A line is the part of a series
    that lies in one group, and so as a rule all of it. ``places`` are the ticks' periods.
    """

    within: tuple[str, ...]
    labels: tuple[str, ...]
    series_of_line: Ints
    group_of_line: Ints
    sums: Floats
    places: Ints

    @classmethod
    def of(
        cls,
        grouping: Grouping,
        ticks: Ticks,
        measure: SeriesMeasure,
        totals: KeyedSums,
        places: Ints,
        *,
        is_regular: bool,
    ) -> Self | None:
        """The table's own series, or else the groups if they are such. None if none has a gap."""
        counts, by = totals.sums[0], grouping.names
        n_groups = len(grouping.table.column(grouping.name).levels) if grouping.name else 1
        if counts.min() == counts.max() >= n_groups:
            return None
        found = _found_series(ticks) if _is_steady(counts) else ()
        lines = None
        with suppress(StatwrightError):
            lines = Grouping.of(grouping.table, [*found, *by]) if found else None
        if lines is None:
            found, lines = (), grouping
            if not (is_regular and 1 < counts.max() <= n_groups <= 2 * counts.mean()):
                return None
        within, sums = found or by, _sums_of_lines(lines, ticks, measure, totals.keys)
        names, series = np.unique(_line_labels(lines, within), return_inverse=True)
        groups = {label: at for at, label in enumerate(_line_labels(grouping, by))}
        own = np.array([groups[label] for label in _line_labels(lines, by)])
        # Rows that lack a label share a line, which could not be dealt out to their groups.
        is_unsorted = by and sums[0, 0].any() and any(grouping.table.count_gaps(found))
        panel = cls(within, tuple(names.tolist()), series, own * bool(by), sums, places)
        is_panel = not is_unsorted and (found or sums[0].max() <= 1)
        return panel if is_panel and (panel.has_value.any(axis=1) > panel.is_full).any() else None

    @lazy
    def has_value(self) -> Flags:
        """For each series and tick."""
        known = np.zeros((len(self.labels), len(self.places)), bool)
        np.logical_or.at(known, self.series_of_line, self.sums[0] > 0)
        return known

    @property
    def is_full(self) -> Flags:
        return np.asarray(self.has_value.all(axis=1))

    def named(self, which: Flags) -> tuple[str, ...]:
        labels = (self.labels[at] or "(missing)" for at in np.flatnonzero(which))
        return tuple(words.level_named(" / ".join(self.within), label) for label in labels)

    def like_for_like(
        self, ticks: tuple[Ints, Ints], offsets: tuple[Ints, Ints]
    ) -> LikeForLike | None:
        """Of two stretches of ticks, which correspond by their offsets. None if they are alike.

        A tick with no counterpart, such as a 31st, counts for each series that is in both.
        """
        known = [self.has_value[:, own] for own in ticks]
        if not all(own.any() for own in known):
            return None
        _, *shared = np.intersect1d(*offsets, return_indices=True)
        in_both = np.asarray(known[0].any(axis=1) & known[1].any(axis=1))
        kept = [own & in_both[:, None] for own in known]
        matched = known[0][:, shared[0]] & known[1][:, shared[1]]
        kept[0][:, shared[0]] = kept[1][:, shared[1]] = matched
        lost = (known[0] > kept[0]).sum(axis=1) + (known[1] > kept[1]).sum(axis=1)
        if not lost.any():
            return None
        lines = [
            (self.sums[:, :, own] * flags[self.series_of_line]).sum(axis=2)
            for own, flags in zip(ticks, kept, strict=True)
        ]
        sums = np.array([[self._in_groups(term) for term in own] for own in lines]).swapaxes(0, 1)
        are_cut = self._in_groups(lost[self.series_of_line].astype(np.float64)) > 0
        return LikeForLike(sums, are_cut, self.named(lost > 0), int(lost.sum()))

    def _in_groups(self, values: Floats) -> Floats:
        return np.bincount(self.group_of_line, values).astype(np.float64)

    @lazy
    def is_due(self) -> Flags:
        """Each series runs from the period of its first value to that of its last."""
        known, count = self.has_value, len(self.places)
        first, last = known.argmax(axis=1), count - 1 - known[:, ::-1].argmax(axis=1)
        is_late = count - 1 - last <= np.clip(count // 12, 1, _MOST_LATE)
        last = np.where(is_late, count - 1, last)
        begun, ended = (
            self.places >= self.places[first, None],
            self.places > self.places[last, None],
        )
        return np.asarray(begun & ~ended & known.any(axis=1, keepdims=True))

    @property
    def gaps(self) -> Flags:
        return self.is_due & ~self.has_value

    @lazy
    def estimates(self) -> Floats:
        """What the gaps would add to the three sums, for each group and period. No case is added.

        A gap has its series' nearest value, moved as the series that have both times moved.
        """
        known, steps = self.has_value, np.arange(len(self.places))
        before = np.maximum.accumulate(np.where(known, steps, -2 * len(steps)), axis=1)
        after = np.minimum.accumulate(np.where(known, steps, 3 * len(steps))[:, ::-1], axis=1)
        nearest = np.where(steps - before <= after[:, ::-1] - steps, before, after[:, ::-1])
        lines, at = np.nonzero(self.gaps[self.series_of_line])
        source = nearest[self.series_of_line[lines], at]
        added = np.zeros((3, self.group_of_line.max() + 1, self.places[-1] + 1))
        for term in (1, 2):
            index = _chained(self.sums[term], known[self.series_of_line])
            moved = self.sums[term, lines, source] * index[at] / index[source]
            np.add.at(added[term], (self.group_of_line[lines], self.places[at]), moved)
        return added


def _chained(values: Floats, known: Flags) -> Floats:
    """An index of amounts, linked from each tick to the next by the lines that have both."""
    both = known[:, 1:] & known[:, :-1]
    earlier, later = (values[:, :-1] * both).sum(axis=0), (values[:, 1:] * both).sum(axis=0)
    links = (earlier > 0) & (later > 0) & (values.min() >= 0)
    return np.cumprod([1.0, *np.where(links, later, 1) / np.where(links, earlier, 1)])


def _is_steady(counts: Floats) -> bool:
    """Whether the number of rows moves less from tick to tick than chance arrivals would."""
    return bool(
        counts.max() > 1 and np.median(np.abs(np.diff(counts))) < 0.6 * counts.mean() ** 0.5
    )


def _found_series(ticks: Ticks) -> tuple[str, ...]:
    table = without_periods(ticks.table)
    if not table.structure.may_be_guessed:
        return ()
    table.require_every_column()
    glimpse = Glimpse.of(table, ticks.given)
    found = find_axis(glimpse)
    if found is None and len(ticks.given) == 1:
        found = named_axis(glimpse, ticks.given[0], None)
    return found.axis.within if found and {*ticks.given} & {*found.names} else ()


def _line_labels(lines: Grouping, names: tuple[str, ...]) -> list[str]:
    """Each line's label in some of its columns. The first line has the rows with no label."""
    levels = lines.table.column(lines.name).levels if lines.name else ()
    places = [lines.names.index(name) for name in names]
    parts = (lines.parts.get(label, [label]) for label in levels)
    return ["", *(" / ".join(own[at] for at in places) for own in parts)]


def _sums_of_lines(lines: Grouping, ticks: Ticks, measure: SeriesMeasure, keys: Ints) -> Floats:
    table, name = lines.table, str(lines.name)
    size = (len(table.column(name).levels) + 1) * len(keys)
    what = f"each value of each {name}, which {option('empty', 'zero')} does without"
    table.budget.afford(96 * size, what)
    bins = np.full(keys[-1] - keys[0] + 1, -1)
    bins[keys - keys[0]] = np.arange(len(keys))
    cells = table.fold(SumsByCell(ticks.name, measure, name, keys[0], bins, len(keys)))
    return cells.gathered(cells.keys, size).reshape(3, -1, len(keys))
