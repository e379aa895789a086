"""What a row is, for the cases of a trial: their units, weights and periods, and their drawing."""

from collections.abc import Mapping
from dataclasses import field, replace
from math import isqrt, nan
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.engine.sampling import drawn_positions
from statwright.engine.series import is_gap, to_array
from statwright.numerics.arrays import Flags, Floats, Ints, count_codes
from statwright.numerics.slopes import Dependence
from statwright.table.groups import group_codes
from statwright.table.structure import Structure
from statwright.table.table import Table

if TYPE_CHECKING:
    from statwright.models.time_terms import TimeTerms, Timing

_FEWEST_DRAWN, _FEWEST_SERIES = 50, 9


@frozen
class SeriesScale:
    """How an analysis relates series: each value less ``carry`` times the one before it.

    So 0 relates their levels, and 1 their changes. It may hold time's ``terms`` fixed, compare rows
    only ``within_periods`` and ``within_series``, or count its evidence ``by_periods`` though there
    are many units.
    """

    carry: float = 0.0
    terms: "TimeTerms | None" = None
    within_periods: bool = False
    by_periods: bool = False
    within_series: bool = False

    @classmethod
    def of(cls, timing: "Timing | None", column: int) -> "SeriesScale":
        """That of one column of a fit's design."""
        if timing is None:
            return cls()
        if timing.of_means and column in timing.common:
            return replace(cls.of(timing.of_means, column), by_periods=True)
        if timing.within and column not in timing.within:
            return cls()
        carry = float(np.nan_to_num(timing.correlation))
        return cls(carry, timing.held, timing.holds_periods, within_series=bool(timing.within))

    @property
    def alters(self) -> bool:
        """Whether the values that it relates are other than the table's own."""
        return bool(self.carry) or self.within_periods


@frozen(eq=False)
class CaseRoles:
    """For each case: its unit's code and key, its weight, and its period within its series.

    Only the cases that are ``known`` have all of these. ``cells`` are the columns behind them.
    """

    known: Flags | None = None
    units: Ints | None = None
    keys: pl.Series | None = None
    sampling: Floats | None = None
    periods: Floats | None = None
    series: Ints | None = None
    scale: SeriesScale = field(default_factory=SeriesScale)
    cells: Mapping[str, pl.Series] = field(default_factory=dict)

    @classmethod
    def of(cls, structure: Structure, cells: Mapping[str, pl.Series]) -> "CaseRoles":
        """``cells`` has the cases' values in the ``role_columns``."""
        if not (structure.cluster or structure.weights or structure.time):
            return cls()
        size = len(next(iter(cells.values())))
        roles, known = cls(), np.ones(size, np.bool_)
        if structure.cluster:
            keys = cells[structure.cluster]
            units = group_codes(
                [*([cells[structure.strata]] if structure.strata else []), keys], size
            )
            roles, known = replace(roles, units=units, keys=keys), ~is_gap(keys).to_numpy()
        if structure.weights:
            sampling = to_array(cells[structure.weights]).astype(np.float64)
            roles, known = replace(roles, sampling=sampling), known & (sampling > 0)
        if axis := structure.time:
            periods = _periods(structure, cells)
            series = group_codes([cells[name] for name in axis.within], size)
            known = known & ~np.isnan(periods)
            roles = replace(roles, periods=np.where(known, periods, nan), series=series)
        return replace(roles, known=known, cells=cells)

    def take(self, rows: Ints) -> "CaseRoles":
        held = {name: own for name, own in vars(self).items() if name in self.__dataclass_fields__}
        taken = {name: own[rows] for name, own in held.items() if hasattr(own, "dtype")}
        return replace(self, **taken)

    def unit_key(self, code: int) -> object:
        assert self.keys is not None
        return self.keys[int(np.argmax(self.units == code))]

    def unit_label(self, code: int) -> str:
        return words.label_of(self.unit_key(code))

    @lazy
    def dependence(self) -> Dependence:
        """The errors of one series or a few hang together within stretches of its periods."""
        groups = self.series if self.units is None else self.units
        is_many = groups is not None and groups.max() >= _FEWEST_SERIES
        if self.periods is None or (is_many and not self.scale.by_periods):
            return Dependence(groups, self.sampling)
        places = np.unique(self.periods, return_inverse=True)[1]
        return Dependence(places // max(isqrt(int(places.max())) // 2, 1), self.sampling)

    @lazy
    def _before(self) -> tuple[Ints, Floats]:
        """The case before each in its series, and how many periods before, or else NaN."""
        assert self.periods is not None
        assert self.series is not None
        order = np.lexsort((self.periods, self.series))
        gaps = np.diff(self.periods[order])
        follows = (gaps > 0) & (np.diff(self.series[order]) == 0)
        before, apart = np.zeros(len(order), np.intp), np.full(len(order), nan)
        before[order[1:]], apart[order[1:][follows]] = order[:-1], gaps[follows]
        return before, apart

    def on_scale(self, rows: Floats) -> Floats:
        """Rows of the cases' values as the analysis relates them, with NaN where it cannot."""
        if self.scale.within_series and self.series is not None:
            rows = np.array([_less_means(row, self.series) for row in rows])
        if self.scale.within_periods and self.periods is not None:
            places = np.unique(self.periods, return_inverse=True)[1]
            rows = np.array([_less_means(row, places) for row in rows])
        if self.scale.carry:
            before, gaps = self._before
            # More is new after a longer gap, so it counts for less (Prais and Winsten).
            carry = min(self.scale.carry**2, 1 - 1e-9)
            fresh = (1 - carry**gaps) / (1 - carry)
            rows = rows - np.copysign(carry ** (gaps / 2), self.scale.carry) * rows[:, before]
            rows = rows / np.sqrt(fresh)
        return rows

    def time_terms(self) -> list[Floats]:
        """The trend and the seasons that the analysis holds fixed."""
        if self.periods is None or self.scale.terms is None:
            return []
        return list(self.scale.terms.columns(np.nan_to_num(self.periods), self.series))


def _less_means(values: Floats, places: Ints) -> Floats:
    codes, size = np.where(np.isnan(values), -1, places), int(places.max()) + 1
    means = count_codes(codes, size, np.nan_to_num(values)) / np.maximum(
        count_codes(codes, size), 1
    )
    return values - means[places]


def role_columns(table: Table) -> list[str]:
    """Those that ``CaseRoles`` reads."""
    return replace(table.structure, duration=None, status=None, start=None, counts=None).columns


def _periods(structure: Structure, cells: Mapping[str, pl.Series]) -> Floats:
    axis = structure.time
    assert axis is not None
    steps = (axis.clock.read([cells[name] for name in axis.columns]) - axis.origin) / axis.step
    return steps.round() if axis.even else steps


def sampled_positions(table: Table, size: int, seed: int) -> Ints:
    """About ``size`` cases: whole units, or stretches of a series, or else single rows.

    Units too large for many to be drawn are all kept, and their rows are thinned.
    """
    structure, rng = table.structure, np.random.default_rng(seed)
    if table.counts_in or not (structure.cluster or structure.time):
        return drawn_positions(table.n, size, rng)
    share, unit = size / table.n, structure.cluster
    is_by_unit = unit is not None and table.distinct(unit, 0).n_distinct * share >= _FEWEST_DRAWN
    if not (is_by_unit or structure.time):
        return drawn_positions(table.n, size, rng)
    within = structure.time.within if structure.time else ()
    stretch = max(size // _FEWEST_DRAWN // (table.count_distinct_rows(within) if within else 1), 10)

    def drawn(piece: Table) -> tuple[int, Ints]:
        cells = {name: piece.series(name) for name in piece.names()}
        keys = cells[str(unit)] if is_by_unit else pl.Series(_periods(structure, cells) // stretch)
        draws = keys.to_physical().hash(seed).to_numpy()
        return piece.n, np.flatnonzero(draws < np.uint64(share * 2.0**64))

    found = table.pieces(role_columns(table)).map(drawn).gather()
    starts = np.cumsum([0, *(n for n, _ in found)])
    positions = np.concatenate([at + own for at, (_, own) in zip(starts, found, strict=False)])
    if len(positions) < size / 4:
        return drawn_positions(table.n, size, rng)
    return positions[drawn_positions(len(positions), 2 * size, rng)]
