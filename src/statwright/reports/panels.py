"""Several series in one column: what may be followed of them all, and how they differ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.methods.series.quantities import is_a_flow, is_a_level, is_a_stock, is_a_temperature
from statwright.methods.series.series import SeriesRequest, TimeSeries, series_of
from statwright.methods.structure.names import unit_hint, units_called
from statwright.methods.structure.totals import WHOLE
from statwright.numerics.arrays import Flags, Floats
from statwright.numerics.series.outline import SMOOTH, persistence
from statwright.reports.course import periods_to_an_end
from statwright.reports.profile_text import with_unit
from statwright.reports.subject_names import is_amount, is_takings, names_quantities
from statwright.table.column import Column
from statwright.table.table import Table

_MOST_CELLS, _FEW, _MOST_LISTED, _MANY_PLACES, _MOST_MARGINS = 400_000, 8, 6, 12, 3
_NEARLY_ALL, _MOSTLY = 0.9, 0.6


@frozen(eq=False)
class Panel:
    """The ``values`` of a ``column`` in each series and in each period that has any.

    A series has one of the ``labels`` in each column ``within``, and the group that ``codes`` give.
    If it ``has_margins``, the totals over one of several such columns were left out.
    """

    series: TimeSeries
    column: Column
    within: Sequence[str]
    labels: Sequence[Sequence[str]]
    codes: Sequence[int]
    places: Sequence[int]
    values: Floats
    is_per_head: bool
    has_margins: bool

    @classmethod
    def of(
        cls, table: Table, name: str, time: str, within: Sequence[str], *, is_per_head: bool
    ) -> Self | None:
        series = series_of(table, SeriesRequest(name, time, by=within, statistic="mean"))
        shape = len(series.groups), len(series.schedule)
        if shape[0] * shape[1] > _MOST_CELLS:
            return None
        group, place, cells = series.by_group(series.places, shape[1])
        values = np.full(shape, np.nan)
        values[group, place] = series.measure.of(cells.sums)
        codes, places = np.unique(group[group > 0]).tolist(), np.unique(place[group > 0]).tolist()
        if min(len(codes), len(places)) < 2:
            return None
        labels = [series.grouping.parts.get(own := series.groups[at], [own]) for at in codes]
        kept = [at for at, own in enumerate(labels) if len(own) == 1 or not _names_a_whole(own)]
        if has_margins := 1 < len(kept) < len(codes):
            labels, codes = [labels[at] for at in kept], [codes[at] for at in kept]
            places = np.unique(place[np.isin(group, codes)]).tolist()
        values, column = values[codes][:, places], table.column(name)
        # A ledger has no row for what did not sell, while a place may just not have reported.
        is_ledger = is_takings(name) and is_amount(column) and table.tally(name).n == table.n
        if is_ledger and {*map(unit_hint, within)} <= {"category", "none"}:
            values = np.nan_to_num(values)
        return cls(series, column, within, labels, codes, places, values, is_per_head, has_margins)

    @lazy
    def known(self) -> Flags:
        return ~np.isnan(self.values)

    @lazy
    def _wholes(self) -> Flags:
        """The series that are named as totals, or else the one that is the sum of the others."""
        named = np.array(list(map(_names_a_whole, self.labels)))
        if named.any() or len(named) < 5 or len(self.places) < 3:
            return named & (not named.all())
        largest = int(np.nanmean(self.values, axis=1).argmax())
        own = self.values[largest]
        is_sum = np.abs(np.nansum(self.values, axis=0) - 2 * own) < 0.01 * own
        return (np.arange(len(named)) == largest) & (is_sum.mean() > 0.8)

    @property
    def _are_quantities(self) -> bool:
        """A series is another quantity only if the column of values has no name of its own."""
        is_named = is_a_flow(self.column.name) or is_a_level(self.column)
        own = (n for n in self.within if not (is_named and words.words_of(n) == "series"))
        return any(map(names_quantities, own))

    @property
    def has_a_whole(self) -> bool:
        return bool(self._wholes.any())

    @lazy
    def adds_up(self) -> bool:
        """Many places differ much in size, so a figure that they all come near is one per head."""
        name, hints = self.column.name, set(map(unit_hint, self.within))
        sizes = np.nanmean(self.values, axis=1)
        small, large = np.quantile(sizes, [0.1, 0.9])
        if self.is_per_head or is_a_level(self.column) or self._are_quantities:
            return False
        if self.has_a_whole and sizes[self._wholes].max() > 0.9 * sizes[~self._wholes].sum() > 0:
            return len(sizes) > 2
        if hints == {"place"} and len(sizes) >= _MANY_PLACES and large < 3 * small:
            return False
        values = self.values[self.known]
        is_count = (is_a_flow(name) or is_a_stock(name)) and "individual" not in hints
        is_count &= self.series.schedule.is_native and values.min() >= 0 and not (values % 1).any()
        return is_amount(self.column) or is_count

    @property
    def are_unlike(self) -> bool:
        """Whether a mean over the series would be one of different quantities."""
        sizes = np.abs(np.nanmean(self.values, axis=1))
        are_units = any(unit_hint(name) in ("individual", "group", "place") for name in self.within)
        are_units |= all(own[0].isdecimal() for own in self.labels) or len(sizes) > _FEW
        are_units |= is_a_temperature(self.column.name, self.column.unit)
        is_wide = not (are_units or self.adds_up) and sizes.max() > 1.5 * sizes.min()
        return is_wide or self._are_quantities

    @lazy
    def single(self) -> int | None:
        """The one series to follow: the total of the others, or the liveliest of unlike ones."""
        if self.has_a_whole:
            return int(np.where(self._wholes, np.nanmean(self.values, axis=1), -np.inf).argmax())
        sizes, levels = self.known.sum(axis=1), np.nanmean(np.abs(self.values), axis=1)
        moves = np.nanstd(self.values, axis=1) / np.where(levels > 0, levels, 1)
        return int((moves + 99 * (sizes > 0.8 * sizes.max())).argmax()) if self.are_unlike else None

    @lazy
    def core(self) -> tuple[Flags, Flags]:
        """As many series as span as long a stretch, and its periods that nearly all have."""
        known, steps = self.known, np.arange(len(self.places))
        if self.single is not None:
            return np.arange(len(known)) == self.single, steps >= 0
        firsts, lasts = known.argmax(axis=1), steps[-1] - known[:, ::-1].argmax(axis=1)
        best = -1.0, 0, 0
        for first in np.unique(firsts).tolist():
            ends = np.sort(lasts[firsts <= first])[::-1]
            worths = np.arange(1, len(ends) + 1) * (ends - first).clip(0) ** 1.5
            best = max(best, (worths.max(), first, int(ends[worths.argmax()])))
        _, first, last = best
        kept, stretch = (firsts <= first) & (lasts >= last), (first <= steps) & (steps <= last)
        whole = kept & known[:, stretch].all(axis=1)
        kept = whole if self.adds_up and whole.sum() > _MOSTLY * kept.sum() else kept
        solid = stretch & (known[kept].mean(axis=0) >= _NEARLY_ALL)
        # Gaps that fall anywhere leave few periods whole, and sway none more than another.
        is_sparse = known[np.ix_(kept, stretch)].mean() < 0.6 and solid.sum() > 2
        return kept, solid if is_sparse or solid.sum() > 0.7 * stretch.sum() else stretch

    @property
    def is_summed(self) -> bool:
        """A total over series with gaps would move with their number."""
        return bool(self.adds_up and self.single is None and self.known[np.ix_(*self.core)].all())

    @property
    def is_cut(self) -> bool:
        return self.has_margins or not all(flags.all() for flags in self.core)

    def followed(self, table: Table) -> tuple[Table, str]:
        """The column with gaps outside the core, and its name."""
        name, series, (kept, periods) = self.column.name, self.series, self.core
        if not self.is_cut:
            return table, name
        by, time, codes = (
            str(series.grouping.name),
            series.ticks.name,
            np.array(self.codes)[kept] - 1,
        )
        ticks = series.totals.keys[np.isin(series.places, np.array(self.places)[periods])]

        def within_core(piece: Table) -> pl.Series:
            rows = piece.collect([name, by, time])
            keep = np.isin(rows[by], codes) & np.isin(np.floor(rows[time]), ticks)
            return pl.Series(np.where(keep, rows[name], np.nan), nan_to_null=True)

        called = name
        if kept.sum() == 1:
            label = " / ".join(self.labels[int(kept.argmax())])
            called = table.free_name(f"{name} for {_short(label)}")
        values = series.grouping.table.pieces([name, by, time]).map(within_core)
        return table.with_column(replace(self.column, name=called), values), called

    @property
    def scope(self) -> str:
        """Which series the course is that of, if it is not that of all."""
        kept, periods = self.core
        if kept.sum() == 1 or (
            kept.all() and (periods.mean() > _NEARLY_ALL or periods[[0, -1]].all())
        ):
            return "That leaves out the series that are named as totals." * self.has_margins
        units = (len(self.within) == 1 and units_called(self.within[0])) or "series"
        start, end = map(self.series.schedule.name, np.array(self.places)[periods][[0, -1]])
        if kept.all():
            return f"That is from {start} to {end}, the stretch that all the {units} span."
        which = f"the {kept.sum():,} of {len(kept):,} {units}"
        return f"That is for {which} with values from {start} to {end}."

    def differences(self) -> Iterator[str]:
        """For each column that tells the series apart: which are high, and which moved most."""
        parts = ~self._wholes
        if len(self.within) > 1 and (self.are_unlike or not self.known[parts].all()):
            parts &= self.core[0] & (self.single is None)
        values = self.values[parts]
        some = f" That is for the same {len(values):,} series." * bool(
            (parts == self._wholes).any()
        )
        for at, by in enumerate(self.within[:_MOST_MARGINS] if len(values) > 1 else ()):
            own = [label[at] for label, is_part in zip(self.labels, parts, strict=True) if is_part]
            labels, codes = np.unique(own, return_inverse=True)
            sums, sizes = np.zeros((2, len(labels), values.shape[1]))
            np.add.at(sums, codes, np.nan_to_num(values))
            np.add.at(sizes, codes, ~np.isnan(values))
            lines = np.where(sizes > 0, sums / (1 if self.adds_up else sizes.clip(1)), np.nan)
            names = [f"{by} {own}" if own.isdecimal() else _short(own) for own in labels]
            if len(labels) > 1:
                level = self._levels(by, list(map(_short, labels)), names, lines)
                said = f"{level} {self._moves(names, lines, by * (not level))}".strip()
                wholes = {label[at] for label in self.labels} - {*labels}
                wholes = {own for own in wholes if _names_a_whole([own])}
                aside = f" That leaves out {words.listing(sorted(wholes))}." * bool(wholes)
                yield said and said + some + aside

    def _said(self, value: float) -> str:
        return with_unit(self.column, value, self._spread)

    @lazy
    def _spread(self) -> float:
        return float(np.nanstd(self.values))

    def _levels(self, by: str, labels: list[str], names: list[str], lines: Floats) -> str:
        name, means = self.column.name, np.nanmean(lines, axis=1)
        if self._are_quantities or not np.ptp(means):
            return ""
        if self.adds_up and np.nanmin(lines) >= 0 and not np.isnan(lines).any():
            order, shares = np.argsort(-means, kind="stable"), means / means.sum()
            first, second = ((names[at], words.percent(shares[at], 0)) for at in order[:2])
            then = ", and {} for {}".format(*second) * (len(names) > 2)
            least = f" {names[order[-1]]} has the least." * (len(names) > 3)
            return f"By {by}, {first[0]} accounts for {first[1]} of the total{then}.{least}"
        latest = np.flatnonzero(~np.isnan(lines[:, -1]))
        if self.adds_up and len(latest) > 2 and means.argmax() in latest:
            order = latest[np.argsort(-lines[latest, -1], kind="stable")[:3]]
            listed = words.listing(f"{names[at]} ({self._said(lines[at, -1])})" for at in order)
            when = words.capital(self.series.schedule.when(self.places[-1]))
            some = ", of those with a value" * (len(latest) < len(names))
            return f"{when}, {name} was greatest for {listed}{some}."
        # These lines are totals over the other columns, so their means are no row's.
        if self.adds_up and len(self.within) > 1:
            return ""
        order = np.argsort(-means, kind="stable")
        (high, highest), *rest = ((self._said(means[at]), at) for at in order)
        if len(order) > 2 * _MANY_PLACES and all(map(str.isdecimal, labels)):
            return f"Mean {name} runs from {rest[-1][0]} to {high} between one {by} and another."
        if len(order) > _MOST_LISTED:
            low = f"{rest[-1][0]} where {by} is {labels[order[-1]]}"
            return f"Mean {name} runs from {low}, up to {high} where it is {labels[highest]}."
        others = (
            f"{mean} {'where it is' if labels[at].isdecimal() else 'for'} {labels[at]}"
            for mean, at in rest
        )
        return (
            f"Mean {name} is {words.listing([f'{high} where {by} is {labels[highest]}', *others])}."
        )

    def _moves(self, names: list[str], lines: Floats, by: str) -> str:
        """Only of series that keep their level from one period to the next."""
        each = {name: own[~np.isnan(own)] for name, own in zip(names, lines, strict=True)}
        each = {name: own for name, own in each.items() if len(own) > 4}
        size = periods_to_an_end(self.series, min(map(len, each.values()), default=0))
        some = list(each.values())[:: 1 + len(each) // 50]
        smooth = (
            persistence(own[: len(own) // size * size].reshape(-1, size).mean(1)) for own in some
        )
        if len(each) < 2 or np.median(list(smooth)) < SMOOTH:
            return ""
        ends = {name: (own[:size].mean(), own[-size:].mean()) for name, own in each.items()}
        # Ends that are alike would hide all that came between.
        widest = max(ends, key=lambda name: abs(ends[name][1] - ends[name][0]))
        if np.ptp(ends[widest]) < np.ptp(each[widest]) / 5:
            return ""
        said = {n: f"from {self._said(a)} to {self._said(b)}" for n, (a, b) in ends.items()}
        noun = self.series.schedule.noun
        span = words.counted(size, noun) if size > 1 else noun.replace("step", "period")
        lead = f"From the first {span} to the last"
        lead = "Over each one's own span" if np.isnan(lines[:, [0, -1]]).any() else lead
        subject = self.column.name if by else "it"
        if len(ends) <= (_MOST_LISTED if by else 4):
            listed = words.listing(f"{said[name]} for {name}" for name in ends)
            return f"{lead}, {subject} went {listed}."
        if by:
            return ""
        moves = {name: float(last - first) for name, (first, last) in ends.items()}
        most, *_, least = sorted(moves, key=lambda name: -moves[name])
        up, down = f"rose most for {most} ({said[most]})", f"fell most for {least} ({said[least]})"
        slight = max(moves[most], -moves[least]) / 10
        ways = [up] * (moves[most] > slight) + [down] * (moves[least] < -slight)
        return f"{lead}, it {' and '.join(ways)}." * bool(ways)


def _names_a_whole(labels: Sequence[str]) -> bool:
    return any(map(WHOLE.fullmatch, labels))


def _short(label: str) -> str:
    return words.shortened(label, 45)
