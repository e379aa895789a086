"""What ``clean``, ``Recipe`` and ``sample`` share: opening every stored row, and their result."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

import polars as pl

from statwright.analysis.prepare import plan
from statwright.analysis.prepare.clocks import with_repeated_hours
from statwright.analysis.prepare.output import frame_of
from statwright.analysis.prepare.plan import FittedSteps, RecipeRun
from statwright.analysis.prepare.report import unsettled
from statwright.analysis.prepare.sheets import FurtherTable, Sheets
from statwright.analysis.prepare.stored import Steps, paths_of
from statwright.core.files import path_of
from statwright.core.findings import Finding
from statwright.core.lazy import lazy
from statwright.core.result import Result
from statwright.core.spelling import option
from statwright.readers.counts import NO_COUNTS, with_counts
from statwright.readers.values.clocks import offsets_in
from statwright.table.table import Source, Table
from statwright.verbs.common import opened
from statwright.verbs.read import read


@dataclass(frozen=True, repr=False, eq=False)
class Prepared(Result):
    """A result that also has the new rows, as a ``table`` that any verb takes."""

    sheets: Sheets = field(kw_only=True)
    source: Source = field(kw_only=True)

    @classmethod
    def from_rows(
        cls, result: Result, table: Table, sheets: Sheets, inputs: Sequence[Path], **carried: Any
    ) -> Self:
        """With what reading the table found, and the new rows did not settle."""
        source = replace(table.source, paths=tuple(inputs), cells=None)
        findings = (*result.findings, *unsettled(table, sheets))
        result = replace(result, findings=findings, inputs=source.paths)
        return cls.of(result, sheets=replace(sheets, open=None), source=source, **carried)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the rows themselves, so they must fit in memory."""
        state = {name: value for name, value in vars(self).items() if name != "table"}
        return state | {"sheets": self.sheets.gathered()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, sheets=Sheets.whole(state["sheets"]))

    @lazy
    def table(self) -> Table:
        """Its findings are those that still bear on an analysis, such as that gaps were filled."""
        lasting = (f for f in self.findings if f.columns and f.code != "count_table")
        table = self.sheets.to_table(self.source, (replace(f, rows=()) for f in lasting))
        counts = self.sheets.blank.counts
        return with_counts(table, str(counts)) if counts in table.columns else table

    def to_polars(self) -> pl.DataFrame:
        """The new rows as a Polars frame, if they fit in memory."""
        return frame_of(self.sheets.gathered())


def opened_whole(
    stored: Table, counts_in: str | None, named: Iterable[str]
) -> tuple[Table, Sheets]:
    """The table, and every stored row of it, those that count no case too."""
    table = opened(
        stored, {"counts_in": counts_in}, *(name for name in named if name in stored.columns)
    )
    sheets = Sheets.of_table(table if counts_in == NO_COUNTS else stored, table.counts_in)
    return table, with_repeated_hours(sheets, stored.written_cells, offsets_in)


def apply_recipe(
    steps: Steps, fit: FittedSteps | None, stored: Table, counts_in: str | None
) -> tuple[Table, RecipeRun]:
    """The table as it was opened, and the run of the steps on it."""
    memory = None if stored.in_memory else stored.budget.total

    # A rehearsal asks for each file too.
    @cache
    def from_file(file: str, sheet: str | None) -> FurtherTable:
        return FurtherTable.of(read(path_of(file).absolute(), sheet=sheet, memory=memory))

    def further(file: Any, sheet: str | None) -> FurtherTable:
        return from_file(file, sheet) if isinstance(file, str) else FurtherTable.of(read(file))

    paths_of(steps)
    named = (name for name in stored.names("number") if any(s.may_name(name) for s in steps))
    table, sheets = opened_whole(stored, counts_in, named)
    run = plan.run(steps, stored, replace(sheets, open=further), fit)
    if sheets.blank.counts is None and (
        guessed := opened(stored, {"counts_in": counts_in}).counts_in
    ):
        message = (
            f"{guessed} seems to count cases, but the recipe names it, so each row is taken as one "
            f"case. To weigh the rows by it, give {option('counts_in', guessed)}."
        )
        run = replace(run, findings=[Finding("count_table", "caution", message), *run.findings])
    return table, run
