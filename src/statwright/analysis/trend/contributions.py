"""Each segment's part in a change. The parts add up to it exactly."""

from typing import Self

import numpy as np

from statwright.analysis.trend.change import PeriodChange, relative_change, settled
from statwright.core.frozen import frozen
from statwright.methods.series.series import TimeSeries
from statwright.numerics.arrays import Flags, Floats, Ints

_MOST_CELLS, MOST_LINES = 500_000, 8


@frozen
class Contributions:
    """For each group with rows in either stretch, the greatest ``changes`` first.

    ``values`` and ``counts`` have a row for the earlier stretch and one for the later. For a mean
    or a ratio, so have the groups' ``weights``, and each change is its ``mix`` plus its ``rate``.
    """

    groups: tuple[str, ...]
    values: Floats
    counts: Floats
    changes: Floats
    weights: Floats | None = None
    mix: Floats | None = None
    rate: Floats | None = None

    @classmethod
    def of(cls, groups: list[str], sums: Floats, *, adds_up: bool) -> Self:
        """From the three sums of each stretch and group.

        Kitagawa's split: a group's change of weight counts at its average distance from the
        overall level, and its change of level at its average weight. One that is new or gone has
        only one level, and so is all mix.
        """
        counts, tops, bottoms = sums
        parts: list[Floats] = []
        if adds_up:
            values, changes = tops, tops[1] - tops[0]
        else:
            totals = bottoms.sum(axis=1, keepdims=True)
            weights, overall = bottoms / totals, (tops / totals).sum(axis=1).mean()
            values = tops / np.where(bottoms != 0, bottoms, np.nan)
            levels = np.where(np.isnan(values), values[::-1], values).mean(axis=0)
            levels, moved = np.where(np.isnan(levels), overall, levels), weights[1] - weights[0]
            mix, rate = (
                moved * (levels - overall),
                np.diff(tops / totals, axis=0)[0] - moved * levels,
            )
            rate[np.abs(rate) <= 1e-13 * np.abs(levels)] = 0
            changes, parts = mix + rate, [weights, mix, rate]
        size = np.abs(changes).max() or 1
        order = np.argsort(-np.abs(changes / size).round(10), kind="stable")
        in_order = (own[..., order] for own in (values, counts, changes, *parts))
        return cls(tuple(groups[at] for at in order), *in_order)

    @property
    def total(self) -> float:
        return settled(float(self.changes.sum()), float(np.abs(self.changes).sum()))

    @property
    def shares(self) -> Floats:
        return self.changes / (self.total or np.nan)

    @property
    def relative_changes(self) -> list[float]:
        """Each group's own."""
        return [relative_change(*pair) for pair in self.values.T.tolist()]

    @property
    def leader(self) -> int:
        """The group that pushed hardest the way that the whole went."""
        return int(np.argmax(self.changes * np.sign(self.total)))

    @property
    def strongest_against(self) -> int | None:
        """The group that pushed hardest the other way, if that mattered."""
        against = -self.changes * np.sign(self.total)
        return int(against.argmax()) if against.max() > 0.1 * abs(self.total) else None

    @property
    def in_both(self) -> Flags:
        return np.asarray((self.counts > 0).all(axis=0))

    def totals_of(self, groups: Flags) -> tuple[float, float]:
        earlier, later = self.values[:, groups].sum(axis=1).tolist()
        return earlier, later

    @property
    def mix_and_rate(self) -> tuple[float, float] | None:
        if self.mix is None or self.rate is None:
            return None
        size = float(np.nanmax(np.abs(self.values)))
        return settled(float(self.mix.sum()), size), settled(float(self.rate.sum()), size)

    def is_slight(self, part: float) -> bool:
        return abs(part) < 0.01 * abs(self.total)

    @property
    def is_reversed_by_mix(self) -> bool:
        """Whether the whole went one way, and the groups on average clearly the other."""
        rate = self.mix_and_rate[1] if self.mix_and_rate else 0
        return rate * self.total < 0 and abs(rate) > 0.1 * abs(self.total)


@frozen
class GroupLines:
    """The series of the largest of ``n_groups``, a row each."""

    groups: tuple[str, ...]
    values: Floats
    n_groups: int


def by_segment(
    series: TimeSeries, change: PeriodChange | None
) -> tuple[Contributions | None, GroupLines | None]:
    """In one pass. The compared stretches have bins of their own, after those of the periods."""
    n_periods = len(series.schedule)
    has_lines = len(series.groups) * n_periods <= _MOST_CELLS
    bins = series.places.copy() if has_lines else np.full(len(series.places), -1)
    stretches = (change.earlier, change.later) if change else ()
    for at, stretch in enumerate(stretches):
        bins[stretch.rows] = n_periods + at
    groups, bins, cells = series.by_group(bins, n_periods + 2)

    contributions, compared = None, bins >= n_periods
    if change and change.matched:
        codes = np.flatnonzero(change.matched.sums[0].any(axis=0))
        labels, sums = [series.groups[code] for code in codes], change.matched.sums[:, :, codes]
        contributions = Contributions.of(labels, sums, adds_up=series.measure.adds_up)
    elif compared.any():
        codes, own = np.unique(groups[compared], return_inverse=True)
        places = (bins[compared] - n_periods) * len(codes) + own
        sums = cells.only(compared).gathered(places, 2 * len(codes)).reshape(3, 2, -1)
        labels = [series.groups[code] for code in codes]
        contributions = Contributions.of(labels, sums, adds_up=series.measure.adds_up)
    if not has_lines:
        return contributions, None
    periods = np.append(np.arange(n_periods), [stretch.place for stretch in stretches])
    sizes = np.bincount(groups, np.abs(cells.sums[1 if series.measure.adds_up else 0]))
    largest = _largest(np.unique(groups), sizes.astype(np.float64))
    drawn = np.isin(groups, largest)
    places = np.searchsorted(largest, groups[drawn]) * n_periods + periods[bins[drawn]].astype(
        np.intp
    )
    sums = cells.only(drawn).gathered(places, len(largest) * n_periods).reshape(3, len(largest), -1)
    labels = [series.groups[code] for code in largest]
    return contributions, GroupLines(tuple(labels), series.of_groups(sums), len(np.unique(groups)))


def _largest(codes: Ints, sizes: Floats) -> Ints:
    return np.sort(codes[np.argsort(-sizes[codes], kind="stable")[:MOST_LINES]])
