"""Steps that make a table of another shape."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY
from itertools import combinations

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sheet import Sheet, require_few
from statwright.analysis.prepare.step import Names, Step, require
from statwright.analysis.prepare.steps.combine import concatenated
from statwright.analysis.prepare.summaries import Statistic, summarised
from statwright.table.groups import first_rows, nested
from statwright.table.series import to_array

_MOST_CROSSED = 8


class Pivot(Step[Sequence[str]]):
    """Make a column for each level of ``names``, and a row for each combination of ``by``.

    By default ``by`` is all other columns. Several rows for one cell need a ``statistic``.
    """

    _: KW_ONLY
    names: str
    values: str
    by: Names = ()
    statistic: Statistic | None = None
    prefix: str = ""

    moves_rows = needs_cases = open_ended = True

    def fit(self, sheet: Sheet) -> Sequence[str]:
        levels = cells.levels_used(sheet[self.names])
        require_few(len(levels), f"the levels of {self.names}")
        return levels

    def apply(self, sheet: Sheet, learned: Sequence[str]) -> Sheet:
        by = self.by or list(sheet.without([self.names, self.values]).columns)
        places = to_array(cells.recast(cells.as_labels(sheet[self.names]), learned))
        sheet.refuse(self.names, places < 0, "for which there is no column.")
        groups = sheet.groups(by)
        slots = nested(groups, places.astype(np.intp))
        firsts = first_rows(slots)
        if self.statistic is None:
            why = "as does an earlier row of its group. Give a statistic, or more columns in by."
            sheet.refuse(self.names, firsts[slots] != np.arange(len(sheet)), why)
        values = summarised(sheet, self.values, self.statistic or "first", slots)
        wide = sheet.only(by).take(first_rows(groups)).renumbered()
        grid = np.full((len(learned), len(wide)), len(values))
        grid[places[firsts].astype(np.intp), groups[firsts]] = np.arange(len(values))
        none = 0 if self.statistic in ("count", "distinct") else None
        values = values.extend_constant(none, 1)
        return wide.add(
            (self.prefix + level, values.gather(at))
            for level, at in zip(learned, grid, strict=True)
        )


class Unpivot(Step[None]):
    """Turn columns into rows: their names go in ``names``, and their cells in ``values``."""

    columns: Names
    _: KW_ONLY
    names: str = "name"
    values: str = "value"

    moves_rows = True

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        n, width = len(sheet), len(self.columns)
        row, column = np.divmod(np.arange(n * width), width)
        stacked = concatenated(sheet.only([]), self.values, [(sheet, c) for c in self.columns])
        stacked = stacked.rewrite(self.values, stacked[self.values].gather(column * n + row))
        long = sheet.without(self.columns).take(row).renumbered()
        names = pl.Series(self.columns, dtype=pl.Enum(self.columns)).gather(column)
        long = long.add([(self.names, names)]).copied(self.values, stacked, self.values)
        return long.finding(*stacked.findings[len(sheet.findings) :])


class Aggregate(Step[None]):
    """Make a row for each group, with its size ``n`` and statistics as ``{kg = ["mean"]}``."""

    by: Names = ()
    statistics: Mapping[str, Sequence[Statistic]] | None = None
    _: KW_ONLY
    count: str = "n"

    moves_rows = needs_cases = True

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        return self._grouped(sheet, self.by)

    def _grouped(self, sheet: Sheet, by: Names) -> Sheet:
        groups = sheet.groups(by)
        result = sheet.only(by).take(first_rows(groups)).renumbered()
        sizes = pl.Series(np.bincount(groups))
        # Declared, so that no verb takes the groups for a table of counts.
        result = result.add([(self.count, sizes)]).put(self.count, sizes, declared=True)
        return result.add(
            (f"{name}_{statistic}", summarised(sheet, name, statistic, groups))
            for name, statistics in (self.statistics or {}).items()
            for statistic in statistics
        )


class Subtotals(Aggregate):
    """Aggregate, with a subtotal at each level of ``by`` and a grand total, as SQL's ROLLUP.

    ``cube`` gives them for every subset of ``by``. ``label`` stands for "all levels".
    """

    _: KW_ONLY
    cube: bool = False
    label: str = "(all)"

    def check(self) -> None:
        require(0 < len(self.by) <= _MOST_CROSSED, f"by needs 1 to {_MOST_CROSSED} columns.")

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        levels = {}
        for name in self.by:
            labels = cells.as_labels(sheet[name])
            taken = (labels.cast(pl.String) == self.label).fill_null(False).to_numpy()
            sheet.refuse(name, taken, "which is the label of the totals. Give another label.")
            levels[name] = [*cells.levels_used(labels), self.label]
        sizes = range(len(self.by), -1, -1)
        subsets = [subset for size in sizes for subset in combinations(self.by, size)]
        parts = [
            self._labelled(self._grouped(sheet, subset), levels)
            for subset in subsets
            if self.cube or subset == self.by[: len(subset)]
        ]
        whole = parts[0].only([]).take(np.full(sum(map(len, parts)), -1))
        for name in parts[0].columns:
            whole = concatenated(whole, name, [(part, name) for part in parts])
        totals = [whole[name].cast(pl.String).eq_missing(self.label) for name in self.by]
        keys = [k for n, t in zip(self.by, totals, strict=True) for k in (t, whole.groups([n]))]
        return whole.take(np.lexsort(np.array(keys)[::-1])).renumbered()

    def _labelled(self, part: Sheet, levels: Mapping[str, Sequence[str]]) -> Sheet:
        total = pl.repeat(self.label, len(part), eager=True)
        for name, known in levels.items():
            labels = cells.as_labels(part[name] if name in part.columns else total)
            part = part.put(name, cells.recast(labels, known))
        return part
