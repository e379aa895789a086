"""What a row is, for the cases of a trial: their units, weights and periods, and their drawing."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import isqrt, nan

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.lazy import lazy
from statwright.engine.sampling import drawn_positions
from statwright.engine.series import is_gap, to_array
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.numerics.slopes import Dependence
from statwright.table.groups import group_codes
from statwright.table.structure import Structure
from statwright.table.table import Table

_FEWEST_DRAWN, _FEWEST_SERIES = 50, 8


@dataclass(frozen=True)
class SeriesScale:
    """How an analysis relates series: each value less ``carry`` times the one before it.

    So 0 relates their levels, and 1 their changes. It may hold a ``trend`` and a ``season`` fixed.
    """

    carry: float = 0.0
    trend: bool = False
    season: int = 1


@dataclass(frozen=True, eq=False)
class CaseRoles:
    """For each case: its unit's code and key, its weight, and its period within its series.

    Only the cases that are ``known`` have all of these.
    """

    known: Flags | None = None
    units: Ints | None = None
    keys: pl.Series | None = None
    sampling: Floats | None = None
    periods: Floats | None = None
    series: Ints | None = None
    scale: SeriesScale = field(default_factory=SeriesScale)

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
            if not axis.even:
                periods = np.unique(periods, return_inverse=True)[1].astype(np.float64)
            roles = replace(roles, periods=np.where(known, periods, nan), series=series)
        return replace(roles, known=known)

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
        if self.periods is None or (self.units is not None and self.units.max() >= _FEWEST_SERIES):
            return Dependence(self.units, self.sampling)
        places = np.unique(self.periods, return_inverse=True)[1]
        return Dependence(places // max(isqrt(int(places.max())) // 2, 1), self.sampling)

    @lazy
    def _before(self) -> Ints:
        """The case one period before each, or -1."""
        assert self.periods is not None
        assert self.series is not None
        order, before = np.lexsort((self.periods, self.series)), np.full(len(self.series), -1)
        follows = (np.diff(self.periods[order]) == 1) & (np.diff(self.series[order]) == 0)
        before[order[1:][follows]] = order[:-1][follows]
        return before

    def on_scale(self, rows: Floats) -> Floats:
        """Values of the cases as the analysis relates them, with NaN where it cannot."""
        if not self.scale.carry:
            return rows
        return np.where(self._before < 0, nan, rows - self.scale.carry * rows[..., self._before])

    def calendar_terms(self) -> list[Floats]:
        """The trend and the seasons that the analysis holds fixed."""
        assert self.periods is not None
        season = self.scale.season
        seasons = [(self.periods % season == at) * 1.0 for at in range(1, season)]
        return [self.periods] * self.scale.trend + seasons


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
