"""Steps that make a table of another shape."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, replace
from functools import partial
from itertools import combinations, pairwise
from typing import Annotated

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.facts import TableFacts
from statwright.analysis.prepare.grouping import Statistic, grouped
from statwright.analysis.prepare.sheet import Sheet, require_few
from statwright.analysis.prepare.sheets import Sheets
from statwright.analysis.prepare.step import Across, ColumnList, NamedColumn, Names, Spread, require
from statwright.analysis.prepare.steps.combine import concatenated
from statwright.engine.frames import Frames
from statwright.engine.grouping import starts_of_groups
from statwright.engine.hashing import kept_rows
from statwright.engine.parts import Parts, chained
from statwright.engine.series import to_array
from statwright.engine.sorting import arranged

_MOST_CROSSED = 8
_SLOT = "\0slot"


class Pivot(Across[Sequence[str]]):
    """Make a column for each level of ``names``, and a row for each combination of ``by``.

    By default ``by`` is all other columns. Several rows for one cell need a ``statistic``.
    """

    _: KW_ONLY
    names: Annotated[NamedColumn, "Each of its levels becomes a column."]
    values: Annotated[NamedColumn, "The column that fills their cells."]
    by: Annotated[ColumnList, "What makes a row. By default, all other columns."] = ()
    statistic: Statistic | None = None
    prefix: str = ""

    moves_rows = needs_cases = open_ended = True

    def fit(self, sheets: Sheets) -> Sequence[str]:
        levels = TableFacts(sheets).levels_used(self.names)
        require_few(len(levels), f"the levels of {self.names}")
        return levels

    def spread(self, sheets: Sheets, learned: Sequence[str]) -> Spread:
        by = self.by or list(sheets.blank.without([self.names, self.values]).columns)

        def slotted(sheet: Sheet) -> Sheet:
            labels = cells.recast(cells.as_labels(sheet[self.names]), learned)
            sheet.refuse(self.names, labels.is_null().to_numpy(), "for which there is no column.")
            return sheet.only([*by, self.names, self.values]).put(_SLOT, labels)

        narrow = sheets.mapped(slotted)
        long = grouped(narrow, [*by, _SLOT], [(self.values, self.statistic or "first")])
        if self.statistic is None and len(long) < len(sheets):
            why = "as does an earlier row of its group. Give a statistic, or more columns in by."
            firsts = kept_rows(narrow.frames(lambda s: s.only([*by, _SLOT]).frame()), "first")
            narrow.require(lambda sheet, first: sheet.refuse(self.names, ~first, why), firsts)
        keys, kept = long.blank.columns[: len(by)], sheets.blank.only(by)
        rows = sheets.budget.rows(len(by) + len(learned))

        def widened(frame: pl.DataFrame) -> Iterator[Sheet]:
            starts = np.flatnonzero(starts_of_groups(frame, keys))[rows::rows].tolist()
            for start, stop in pairwise([0, *starts, len(frame)]):
                yield self._wide(kept, frame[start:stop], learned)

        self._wide(kept, long.blank, learned)
        whole = long.parts if long.parts.count == 1 else arranged(long, keys)
        wide = sheets.replaced(whole.map(widened))
        return Spread.anew(sheets, wide.parts.map(lambda sheet: sheet.renumbered(sheet.first)))

    def _wide(self, kept: Sheet, long: pl.DataFrame, levels: Sequence[str]) -> Sheet:
        """From a row for each cell, in order: its keys, its level, its size and its value."""
        *keys, slot, _, value = long.columns
        starts = starts_of_groups(long, keys)
        grid = np.full((len(levels), int(starts.sum())), len(long))
        grid[to_array(long[slot]).astype(np.intp), np.cumsum(starts) - 1] = np.arange(len(long))
        values = long[value].extend_constant(
            0 if self.statistic in ("count", "distinct") else None, 1
        )
        return kept.holding(long.filter(starts), np.flatnonzero(starts)).add(
            (self.prefix + level, values.gather(at)) for level, at in zip(levels, grid, strict=True)
        )


class Unpivot(Across[None]):
    """Turn columns into rows: their names go in ``names``, and their cells in ``values``."""

    columns: Annotated[ColumnList, "Those that hold one measure, such as each visit's score."]
    _: KW_ONLY
    names: Annotated[str, "What to call the new column of their names."] = "name"
    values: Annotated[str, "What to call the new column of their cells."] = "value"

    moves_rows = True

    def spread(self, sheets: Sheets, learned: None) -> Spread:
        full = list(map(sheets.has_values, self.columns))
        n_cells = len(self.columns) * (len(sheets.columns) - len(self.columns) + 2)
        pieces = sheets.split(sheets.budget.rows(n_cells)).parts
        return Spread.anew(sheets, pieces.map(partial(self._long, full)))

    def _long(self, full: Sequence[bool], sheet: Sheet) -> Sheet:
        n, width = len(sheet), len(self.columns)
        row, column = np.divmod(np.arange(n * width), width)
        parts = [(sheet, name) for name in self.columns]
        stacked = concatenated(sheet.only([]), self.values, parts, full)
        stacked = stacked.rewrite(self.values, stacked[self.values].gather(column * n + row))
        long = sheet.without(self.columns).take(row).renumbered(sheet.first * width)
        names = pl.Series(self.columns, dtype=pl.Enum(self.columns)).gather(column)
        long = long.add([(self.names, names)]).copied(self.values, stacked, self.values)
        return replace(long, notes=stacked.notes)


class Aggregate(Across[None]):
    """Make a row for each group, with its size ``n`` and statistics as ``{kg = ["mean"]}``."""

    by: ColumnList = ()
    statistics: Mapping[str, Sequence[Statistic]] | None = None
    _: KW_ONLY
    count: str = "n"

    moves_rows = needs_cases = True

    def spread(self, sheets: Sheets, learned: None) -> Spread:
        return Spread.anew(sheets, self._grouped(sheets, self.by))

    def _grouped(self, sheets: Sheets, by: Names) -> Parts[Sheet]:
        wanted = [(name, one) for name, some in (self.statistics or {}).items() for one in some]
        kept = sheets.blank.only(by)

        def named(first: int, frame: pl.DataFrame) -> Sheet:
            result, sizes = kept.holding(frame, np.arange(len(frame))).renumbered(first), frame["n"]
            # Declared, so that no verb takes the groups for a table of counts.
            result = result.add([(self.count, sizes)]).put(self.count, sizes, declared=True)
            return result.add(("_".join(one), frame[str(at)]) for at, one in enumerate(wanted))

        return grouped(sheets, by, wanted).placed(named)


class Subtotals(Aggregate):
    """Aggregate, with a subtotal at each level of ``by`` and a grand total, as SQL's ROLLUP.

    ``cube`` gives them for every subset of ``by``. ``label`` stands for "all levels".
    """

    _: KW_ONLY
    cube: bool = False
    label: str = "(all)"

    def check(self) -> None:
        require(0 < len(self.by) <= _MOST_CROSSED, f"by needs 1 to {_MOST_CROSSED} columns.")

    def spread(self, sheets: Sheets, learned: None) -> Spread:
        facts = TableFacts(sheets, self.by)
        levels = {name: [*facts.levels_used(name), self.label] for name in self.by}
        if any(self.label in known[:-1] for known in levels.values()):
            sheets.require(self._refuse_label)
        sizes = range(len(self.by), -1, -1)
        subsets = [subset for size in sizes for subset in combinations(self.by, size)]
        parts = [
            self._grouped(sheets, subset).map(partial(self._labelled, levels=levels))
            for subset in subsets
            if self.cube or subset == self.by[: len(subset)]
        ]
        blank = Sheets.of(parts[0]).blank

        def framed(sheet: Sheet) -> pl.DataFrame:
            keys = {}
            for place, name in enumerate(self.by):
                keys[f"total{place}"] = sheet[name].eq_missing(self.label)
                keys[f"key{place}"] = sheet[name]
            return sheet.only(blank.columns).frame().with_columns(**keys)

        def restored(first: int, frame: pl.DataFrame) -> Sheet:
            return blank.holding(frame, np.arange(len(frame))).renumbered(first)

        rows = Frames.stored(chained(*(some.map(framed) for some in parts)))
        rows = Frames.stored(arranged(rows, rows.blank.columns[len(blank.columns) :]))
        return Spread.anew(sheets, rows.placed(restored))

    def _refuse_label(self, sheet: Sheet) -> None:
        for name in self.by:
            taken = (cells.as_text(sheet[name]) == self.label).fill_null(False).to_numpy()
            sheet.refuse(name, taken, "which is the label of the totals. Give another label.")

    def _labelled(self, part: Sheet, levels: Mapping[str, Sequence[str]]) -> Sheet:
        total = pl.repeat(self.label, len(part), eager=True)
        for name, known in levels.items():
            labels = cells.as_labels(part[name] if name in part.columns else total)
            part = part.put(name, cells.recast(labels, known))
        return part
