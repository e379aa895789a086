"""What is new in each period of some series: the change, or what their patterns leave."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from math import inf, nan
from typing import Self

import numpy as np
import polars as pl

from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.engine.parts import Parts
from statwright.models.design import DesignMatrix, Regressor, Variable
from statwright.models.families.registry import FAMILIES
from statwright.models.fitting.fitting import fit_model
from statwright.models.fitting.neighbours import OrderedRows, gaps_before, n_borrowed
from statwright.models.fitting.periods import along_time
from statwright.models.fitting.problem import prepare
from statwright.models.fitting.rows import BlockEncoder, DesignBlock, ModelRows
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Formula
from statwright.models.time_terms import TimeTerms, Timing
from statwright.numerics.arrays import Floats
from statwright.numerics.serial import LEFTOVER_LAGS, rounded_lags
from statwright.table.arrays import table_in_parts, table_of
from statwright.table.column import Column
from statwright.table.structure import Structure
from statwright.table.table import Table
from statwright.table.time_axis import Clock, TimeAxis

SLIGHT, _BESIDE_WANDERING, _NEARLY_WANDERING = 0.2, 0.6, 0.8
LOGGED = "in logarithms"
_MOST_CELLS, _FEWEST_ROWS, _UNLIKE_IN_SIZE = 1_000_000, 2_000, 5


def changes_of(table: Table, names: Sequence[str], *, relative: bool = False) -> Table:
    """Those of ordered columns, with each series as a cluster. A long table gives its last series.

    Rows that share a period count by their mean. If ``relative``, an amount whose series differ
    much in size is ``LOGGED``, which becomes its unit, lest the largest series swamp the rest.
    """
    axis, most = table.structure.time, max(_MOST_CELLS // len(names), _FEWEST_ROWS)
    assert axis is not None
    clock, within = axis.clock, {f"key{at}": name for at, name in enumerate(axis.within)}
    cells, keys = {f"cell{at}": name for at, name in enumerate(names)}, [*within, "time"]

    def latest(piece: Table) -> pl.DataFrame:
        batch, moments = piece.collect(names), clock.read(list(map(piece.series, clock.columns)))
        numbers = {c: np.where(batch.present(n), batch[n], np.nan) for c, n in cells.items()}
        rows = pl.DataFrame({"time": moments, **numbers}, nan_to_null=True)
        rows = rows.with_columns(**{k: piece.series(n).to_physical() for k, n in within.items()})
        return rows.drop_nulls(keys).top_k(most, by=keys)

    parts = table.pieces(list(dict.fromkeys([*names, *clock.columns, *axis.within]))).map(latest)
    rows = parts.reduce(lambda a, b: pl.concat([a, b]).top_k(most, by=keys), "Taking changes")
    series = pl.struct(*within).rle_id() if within else pl.lit(0)
    rows = rows.group_by(keys).mean().sort(keys).with_columns(series=series)
    logged = [cell for cell in cells if relative and _differs_in_size(rows, cell)]
    rows = rows.with_columns(pl.col(cell).log() for cell in logged)
    rows = rows.select(pl.col(*cells).diff().over("series"), "series", pl.col("time").rank("dense"))
    unit, period = table.free_name("series"), table.free_name("period")
    columns = {name: Column(name, "number", unit=table.column(name).unit) for name in names}
    columns |= {cells[cell]: Column(cells[cell], "number", unit=LOGGED) for cell in logged}
    columns |= {unit: Column(unit, "identifier"), period: Column(period, "number")}
    found = table_of(table, columns, dict(zip(columns, rows.to_numpy().T, strict=True)))
    steps = TimeAxis(Clock((period,), ("number",)), within=(unit,))
    return replace(found, structure=Structure(cluster=unit, time=steps))


def _differs_in_size(rows: pl.DataFrame, cell: str) -> bool:
    sizes = rows.group_by("series").agg(pl.col(cell).mean())[cell].drop_nulls().to_numpy()
    if len(sizes) < 2 or (rows[cell] <= 0).any():
        return False
    small, large = np.quantile(sizes, [0.1, 0.9])
    return bool(large > _UNLIKE_IN_SIZE * small)


@frozen(eq=False)
class ColumnPattern:
    """A column's mean, with its trend and season and how much of the rest carries over."""

    mean: float
    timing: Timing

    def left_of(self, values: Floats, block: DesignBlock) -> Floats:
        assert block.period is not None
        held = self.timing.held.columns(block.period, block.series)
        return values - self.mean - self.timing.effects @ held

    @property
    def shapes(self) -> set[str]:
        """What it has beyond a level and a straight line, which changes take out by themselves."""
        return {*replace(self.timing.held, terms=self.timing.held.without_line).in_words()}

    def straight(self) -> "ColumnPattern":
        """Without those."""
        held, effects = self.timing.held, self.timing.effects
        places = {t: own for t, own in held.places(0).items() if t not in held.without_line}
        kept = [at for own in places.values() for at in own]
        timing = replace(
            self.timing, held=replace(held, terms=tuple(places)), effects=effects[kept]
        )
        return replace(self, timing=timing)


@frozen(eq=False)
class SeriesColumns:
    """Number columns of one series or a few, with a row for each period. Some have a pattern."""

    table: Table
    patterns: dict[str, ColumnPattern]
    rows: ModelRows

    @classmethod
    def of(cls, table: Table, names: Sequence[str]) -> Self | None:
        """None for a table whose rows are anything else, such as a panel's."""
        settings = ModelSettings(FAMILIES["linear"], detrends=True).under(table.structure)
        timed, _, settings = along_time(table, Formula(Expression.column(names[0]), ()), settings)
        if not (settings.errors and settings.errors.by_period) or settings.survey_weights:
            return None
        found = table.each(partial(_pattern, timed, settings), names, "Finding trends and seasons")
        patterns = {name: own for name, own in zip(names, found, strict=True) if own}
        regressors = tuple(Regressor(((Expression.column(name), None),)) for name in patterns)
        design = DesignMatrix({name: Variable(name, "number") for name in patterns}, regressors)
        period, series = str(settings.period), settings.series
        encoder = BlockEncoder(
            design,
            Expression.column(period),
            gapped=(period, *filter(None, [series])),
            period=period,
            series=series,
        )
        rows = ModelRows(timed, encoder)
        ordered = OrderedRows.of(rows, LEFTOVER_LAGS + 1, table.n_rows)
        return cls(timed, patterns, replace(rows, given=ordered.stretches(rows.block_rows(64))))

    def carried(self, x: str, y: str) -> float:
        """The share of the value before to take from both, which is 1 for their changes."""
        own = [self.patterns[name].timing for name in (x, y)]
        mean = (own[0].correlation + own[1].correlation) / 2
        if mean >= (_BESIDE_WANDERING if any(one.on_changes for one in own) else _NEARLY_WANDERING):
            return 1.0
        return round(mean, 1) if mean >= SLIGHT else 0.0

    def straight(self) -> Self:
        """With patterns that leave the columns' changes as they are, but for their means."""
        return replace(self, patterns={name: own.straight() for name, own in self.patterns.items()})

    def held(self, *names: str) -> list[TimeTerms]:
        return [self.patterns[name].timing.held for name in names]

    def changes(self, carried: float = 1.0) -> Table:
        """The columns in the order of time, each less its pattern and a share of its last value."""
        assert self.rows.given is not None
        arrays: Parts[Floats] = self.rows.given.map(
            partial(_joined, list(self.patterns.values()), carried)
        )
        plain = replace(self.table, structure=self.table.structure.as_plain_rows())
        return table_in_parts(plain, list(self.patterns), arrays, "Taking changes")

    def autocorrelations(self, carried: float) -> dict[str, Floats]:
        """Those of the same columns, from lag 1."""
        sums = self.rows.fold(partial(_lagged_products, list(self.patterns.values()), carried))
        return dict(zip(self.patterns, (sums[1:] / sums[0].clip(1e-300)).T, strict=True))


def _pattern(table: Table, settings: ModelSettings, name: str) -> ColumnPattern | None:
    """A column with too few values for a fit has none."""
    own = replace(settings, shares_periods=False)
    try:
        fit = fit_model(prepare(table, Formula(Expression.column(name), ()), own))
    except StatwrightError:
        return None
    return ColumnPattern(float(fit.timing.intercepts[0]), fit.timing) if fit.timing else None


def _fresh(patterns: Sequence[ColumnPattern], carried: float, block: DesignBlock) -> Floats:
    """A value that follows a gap has no change, but keeps all of itself if less carries over."""
    left = np.array([one.left_of(row, block) for one, row in zip(patterns, block.x, strict=True)])
    left, lags = left.reshape(len(patterns), len(block)), rounded_lags(gaps_before(block))
    before = np.where(lags < inf, np.roll(left, 1, axis=1), nan)
    if carried == 1:
        return np.asarray((left - before) / np.sqrt(lags))
    shares = np.where(np.isnan(before), 0, carried**lags)
    return np.asarray((left - shares * np.nan_to_num(before)) / np.sqrt(1 - shares**2))


def _joined(
    patterns: Sequence[ColumnPattern], carried: float, some: Iterable[DesignBlock]
) -> Floats:
    own = (_fresh(patterns, carried, block)[:, n_borrowed(block) :] for block in some)
    return np.hstack([np.empty((len(patterns), 0)), *own])


def _lagged_products(
    patterns: Sequence[ColumnPattern], carried: float, block: DesignBlock
) -> Floats:
    values = np.nan_to_num(_fresh(patterns, carried, block))
    later, padded = block.counted(values), np.pad(values, ((0, 0), (LEFTOVER_LAGS, 0)))
    earlier = (padded[:, start : start + len(block)] for start in range(LEFTOVER_LAGS, -1, -1))
    return np.array([np.einsum("jn,jn->j", later, own) for own in earlier])
