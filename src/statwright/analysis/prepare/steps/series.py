"""Steps that set a row against the others of its series or its group.

``along`` names the time and ``by`` the columns that tell the series apart. A fitted recipe keeps
the end of each series, so that later rows go on from it.
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY
from functools import partial
from typing import Literal

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.grouping import grouped, key_columns
from statwright.analysis.prepare.series_clock import SeriesClock, SeriesStep
from statwright.analysis.prepare.series_rows import (
    MOST_KEPT,
    RowsInSeries,
    SeriesMemory,
    SeriesRows,
)
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sheets import Sheets
from statwright.analysis.prepare.step import Across, ColumnList, NamedColumn, Spread, require
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.engine.frames import Frame
from statwright.engine.grouping import aggregated, starts_of_groups
from statwright.engine.joining import looked_up
from statwright.engine.parts import Parts
from statwright.numerics.arrays import Ints

_FURTHEST = 10_000


def _with_figures(
    sheets: Sheets,
    names: Sequence[str],
    suffix: str,
    figures: Parts[Frame],
    typed: Callable[[Sheet, str, pl.Series], pl.Series],
    findings: Sequence[Finding] = (),
) -> Spread:
    """Each column gets its new one beside it."""

    def added(before: Sheet, found: Frame) -> tuple[Sheet, Sheet]:
        after = before
        for name, values in zip(names, found, strict=True):
            too_large = values.dtype.is_float() and values.is_infinite().any()
            require(not too_large, f"{name}_{suffix} is too large to hold.")
            after = after.add([(f"{name}_{suffix}", typed(before, name, values))], after=name)
        for finding in findings:
            after = after.noting(finding)
        return before, after

    return Spread(sheets.parts.map_beside(added, figures))


def _as_given(sheet: Sheet, name: str, values: pl.Series) -> pl.Series:
    return values


def _whole_like(sheet: Sheet, name: str, values: pl.Series) -> pl.Series:
    return cells.whole_if_exact(values) if sheet[name].dtype.is_integer() else values


class AlongSeries(Across[SeriesMemory], base=True):
    """A step whose figure for a row comes from the rows before it in its series."""

    columns: ColumnList
    _: KW_ONLY
    along: NamedColumn | None = None
    by: ColumnList = ()

    @property
    def suffix(self) -> str:
        raise NotImplementedError

    def clock(self, sheets: Sheets) -> SeriesClock:
        return SeriesClock()

    def operands(self, sheet: Sheet) -> dict[str, pl.Series]:
        return {
            str(at): cells.from_floats(sheet.numbers(name)) for at, name in enumerate(self.columns)
        }

    def condensed(self, rows: SeriesRows, frame: Frame) -> Frame:
        """What later rows need of these."""
        raise NotImplementedError

    def usable(self, kept: Frame) -> tuple[Frame, list[Finding]]:
        """Those of the kept rows that this table goes on from."""
        return kept.filter(pl.col("x") < pl.col("start")), []

    def surrounded(self, rows: SeriesRows, ordered: RowsInSeries) -> RowsInSeries:
        raise NotImplementedError

    def figures(self, rows: SeriesRows, frame: Frame) -> Frame:
        raise NotImplementedError

    def typed(self, sheet: Sheet, name: str, values: pl.Series) -> pl.Series:
        return _whole_like(sheet, name, values)

    def fit(self, sheets: Sheets) -> SeriesMemory:
        rows = SeriesRows(self.along, self.by, self.clock(sheets), self.operands)
        return rows.memory(sheets, partial(self.condensed, rows))

    def spread(self, sheets: Sheets, learned: SeriesMemory) -> Spread:
        rows = SeriesRows(self.along, self.by, learned.clock, self.operands)
        kept, findings = self.usable(rows.kept_beside(sheets, learned))
        if count := len(kept.select(rows.keys).unique()):
            series = words.counted(count, "series", "series") if self.by else "the series"
            go = words.agree(count, "goes", "go")
            message = f"{series} {go} on from the fitted rows, as if no others came between."
            findings.append(Finding("continued_series", "note", message, tuple(self.columns)))
        if not learned.is_whole:
            message = (
                f"the ends of these series have over {MOST_KEPT:,} rows, so a fitted recipe does "
                "not keep them. Replay it on a table that has the earlier rows too."
            )
            findings.append(Finding("continued_series", "note", message, tuple(self.columns)))
        ordered = self.surrounded(rows, rows.in_order(sheets, kept.drop("start")))
        figures = ordered.figured(sheets, partial(self.figures, rows))
        return _with_figures(sheets, self.columns, self.suffix, figures, self.typed, findings)


class WithinReach(AlongSeries, base=True):
    """Such a step that looks a set number of periods back, or ahead."""

    _: KW_ONLY
    every: SeriesStep | None = None

    @property
    def reach(self) -> int:
        raise NotImplementedError

    def check(self) -> None:
        require(abs(self.reach) <= _FURTHEST, f"it can look over at most {_FURTHEST:,} periods.")
        require(self.along is not None or self.every in (None, "row"), "every goes with along.")

    def clock(self, sheets: Sheets) -> SeriesClock:
        return SeriesClock.of(sheets, self.along, self.every)

    def condensed(self, rows: SeriesRows, frame: Frame) -> Frame:
        from_last = pl.int_range(pl.len()).over(rows.keys)
        return frame.sort("x", "at", descending=True).filter(from_last < self.reach)

    def surrounded(self, rows: SeriesRows, ordered: RowsInSeries) -> RowsInSeries:
        return ordered.with_neighbours(max(self.reach, 1), max(-self.reach, 0))

    def periods_of(self, rows: SeriesRows, frame: Frame) -> Ints:
        """Numbers that rise as the periods do, and jump out of reach where a new series begins."""
        starts, far = starts_of_groups(frame, rows.keys), abs(self.reach) + 1
        steps = np.diff(frame["x"].to_numpy(), prepend=0)
        if rows.clock.unit == "row":
            steps = np.ones(len(frame))
        elif len(repeated := np.flatnonzero((steps == 0) & ~starts)):
            first, second = frame["row"].gather([repeated[0] - 1, repeated[0]])
            period = (
                self.along if rows.clock.unit == "step" else f"{rows.clock.unit} of {self.along}"
            )
            shared = words.listing([*self.by, str(period)])
            raise StatwrightError(
                f"rows {first:,} and {second:,} have the same {shared}. "
                "Name the columns that tell the series apart in by, aggregate first, or give "
                'every = "row".'
            )
        return np.where(starts, far, np.minimum(steps, far)).astype(np.intp).cumsum()


class Lag(WithinReach):
    """Add NAME_lag1, the value so many ``periods`` before. A negative number gives NAME_lead1.

    If that period has no row, the value is missing.
    """

    _: KW_ONLY
    periods: int = 1

    @property
    def reach(self) -> int:
        return self.periods

    @property
    def suffix(self) -> str:
        return f"{'lag' if self.periods > 0 else 'lead'}{abs(self.periods)}"

    def check(self) -> None:
        super().check()
        require(self.periods != 0, "periods cannot be 0.")

    def operands(self, sheet: Sheet) -> dict[str, pl.Series]:
        return {
            str(at): sheet[name].cast(pl.Float64)
            if sheet.column(name).type == "number"
            else cells.as_text(sheet[name])
            for at, name in enumerate(self.columns)
        }

    def figures(self, rows: SeriesRows, frame: Frame) -> Frame:
        numbers = self.periods_of(rows, frame)
        found = np.minimum(np.searchsorted(numbers, numbers - self.periods), len(frame) - 1)
        places = pl.Series(found).set(pl.Series(numbers[found] != numbers - self.periods), None)
        return pl.DataFrame(frame[str(at)].gather(places) for at in range(len(self.columns)))

    def typed(self, sheet: Sheet, name: str, values: pl.Series) -> pl.Series:
        if (column := sheet.column(name)).type == "number":
            return _whole_like(sheet, name, values)
        if column.type == "date":
            return cells.parsed_dates(values).cast(sheet[name].dtype)
        if column.is_labelled:
            new = set(values.drop_nulls().unique()) - set(column.levels)
            return values.cast(pl.Enum([*column.levels, *sorted(new)]))
        return values


class Difference(Lag):
    """Add NAME_change1, the value less that of so many ``periods`` before.

    With ``relative`` it is NAME_growth1, a share of the earlier value, which must be positive.
    """

    _: KW_ONLY
    relative: bool = False

    @property
    def suffix(self) -> str:
        return f"{'growth' if self.relative else 'change'}{self.periods}"

    def check(self) -> None:
        require(self.periods > 0, "periods must be 1 or more.")
        super().check()

    def operands(self, sheet: Sheet) -> dict[str, pl.Series]:
        return AlongSeries.operands(self, sheet)

    def figures(self, rows: SeriesRows, frame: Frame) -> Frame:
        def change(earlier: pl.Series) -> pl.Series:
            base = earlier.set((earlier <= 0).fill_null(False), None) if self.relative else 1
            return (frame[earlier.name] - earlier) / base

        return pl.DataFrame(map(change, super().figures(rows, frame)))

    def typed(self, sheet: Sheet, name: str, values: pl.Series) -> pl.Series:
        return values if self.relative else _whole_like(sheet, name, values)


class Rolling(WithinReach):
    """Add NAME_mean3 or the like, over a ``window`` of periods that ends with the row's own.

    With a ``lag`` it ends that many periods before, as a predictor's must. It is missing unless
    every period of the window has a value, or ``at_least`` so many.
    """

    window: int
    _: KW_ONLY
    statistic: Literal["mean", "sum", "median", "sd", "min", "max"] = "mean"
    lag: int = 0
    at_least: int | None = None

    @property
    def reach(self) -> int:
        return self.window - 1 + self.lag

    @property
    def suffix(self) -> str:
        return f"{self.statistic}{self.window}" + f"_lag{self.lag}" * bool(self.lag)

    def check(self) -> None:
        require(self.window >= 2, "window must be 2 or more.")
        require(self.lag >= 0, "lag cannot be negative.")
        require(
            self.at_least is None or 1 <= self.at_least <= self.window,
            "at_least runs from 1 to window.",
        )
        super().check()

    def figures(self, rows: SeriesRows, frame: Frame) -> Frame:
        names = [str(at) for at in range(len(self.columns))]
        periods = frame.select(names).with_columns(x=self.periods_of(rows, frame))
        windows = periods.rolling(
            "x", period=f"{self.window}i", offset=f"-{self.window + self.lag}i"
        )
        figure = "std" if self.statistic == "sd" else self.statistic
        found = windows.agg(
            getattr(pl.col(names), figure)(), pl.col(names).count().name.suffix("n")
        )
        fewest = self.at_least or self.window
        return found.select(pl.when(pl.col(f"{name}n") >= fewest).then(name) for name in names)

    def typed(self, sheet: Sheet, name: str, values: pl.Series) -> pl.Series:
        return (
            _whole_like(sheet, name, values) if self.statistic in ("sum", "min", "max") else values
        )


class Running(AlongSeries):
    """Add NAME_running_sum or the like, over the series' rows up to each. Ties go in row order.

    A gap is passed over, and stays a gap.
    """

    _: KW_ONLY
    statistic: Literal["sum", "mean", "min", "max", "count"] = "sum"

    needs_cases = True

    @property
    def suffix(self) -> str:
        return f"running_{self.statistic}"

    @property
    def _total(self) -> str:
        return self.statistic if self.statistic in ("min", "max") else "sum"

    def operands(self, sheet: Sheet) -> dict[str, pl.Series]:
        """A row may stand for many, so it has a count of each value, and their "first" time."""
        present = [sheet[name].is_not_null().cast(pl.Float64) for name in self.columns]
        counts = {f"{at}n": own for at, own in enumerate(present)}
        values = {} if self.statistic == "count" else super().operands(sheet)
        return values | counts | {"first": pl.Series(SeriesClock().places(sheet, self.along))}

    def condensed(self, rows: SeriesRows, frame: Frame) -> Frame:
        totals = getattr(pl.col(r"^\d+$"), self._total)()
        ends = pl.col("x", "at", "row").max(), pl.col("first").min()
        return aggregated(frame, rows.keys, [*ends, totals, pl.col(r"^\d+n$").sum()]).select(
            frame.columns
        )

    def usable(self, kept: Frame) -> tuple[Frame, list[Finding]]:
        earlier, findings = super().usable(kept)
        if len(kept.filter(pl.col("start").is_between("first", "x", "right"))):
            message = (
                "these rows begin within the span of the fitted ones, so the figures start afresh. "
                "To go on from the fitted rows, give only later ones, or else all."
            )
            findings.append(Finding("continued_series", "caution", message, tuple(self.columns)))
        return earlier, findings

    def surrounded(self, rows: SeriesRows, ordered: RowsInSeries) -> RowsInSeries:
        return ordered.with_totals(partial(self.condensed, rows))

    def figures(self, rows: SeriesRows, frame: Frame) -> Frame:
        def figure(name: str) -> pl.Expr:
            count, total = (
                pl.col(f"{name}n").cum_sum(),
                getattr(pl.col(name), f"cum_{self._total}")(),
            )
            return (
                {"count": count, "mean": total / count}.get(self.statistic, total)
                .over("series")
                .alias(name)
            )

        numbered = frame.with_columns(series=starts_of_groups(frame, rows.keys).cumsum())
        return numbered.select(figure(str(at)) for at in range(len(self.columns)))

    def typed(self, sheet: Sheet, name: str, values: pl.Series) -> pl.Series:
        if self.statistic == "count":
            return values.cast(pl.Int64)
        return values if self.statistic == "mean" else _whole_like(sheet, name, values)


class Share(Across[None]):
    """Add NAME_share, each value over the total of its group, or of all, in the table at hand."""

    columns: ColumnList
    _: KW_ONLY
    by: ColumnList = ()

    needs_cases = True

    def spread(self, sheets: Sheets, learned: None) -> Spread:
        names, by = self.columns, self.by

        def own(sheet: Sheet) -> Frame:
            values = {
                f"{at}own": cells.from_floats(sheet.numbers(name)) for at, name in enumerate(names)
            }
            return pl.DataFrame(key_columns(sheet, by) | values).with_columns(all=0)

        def shares(frame: Frame) -> Frame:
            totals = (pl.col(str(at)).cast(pl.Float64).replace(0, None) for at in range(len(names)))
            return frame.select(pl.col(f"{at}own") / total for at, total in enumerate(totals))

        sums = grouped(sheets, by, [(name, "sum") for name in names])
        keys = [*key_columns(sheets.blank, by), "all"]
        found = looked_up(sheets.frames(own), sums.viewed(lambda f: f.with_columns(all=0)), keys)
        return _with_figures(sheets, names, "share", found.map(shares), _as_given)
