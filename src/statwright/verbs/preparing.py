"""What ``clean``, ``Recipe`` and ``sample`` share: opening a table, running steps, and writing."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from operator import or_
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells, plan
from statwright.analysis.prepare.passes import blaming
from statwright.analysis.prepare.plan import FittedColumn, FittedSteps, RecipeRun
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sheets import Opened, Sheets
from statwright.analysis.prepare.step import require
from statwright.analysis.prepare.steps.dates import in_utc, unambiguous
from statwright.analysis.prepare.stored import Steps, files_of
from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.lazy import lazy
from statwright.core.result import Result
from statwright.engine.parts import IN_MEMORY
from statwright.numerics.arrays import Ints
from statwright.readers.counts import NO_COUNTS, with_counts
from statwright.table.table import Source, Table
from statwright.verbs.common import opened
from statwright.verbs.options import Data
from statwright.verbs.read import read
from statwright.writers.writer import write_table

Hours = dict[tuple[int, datetime], datetime]


@dataclass(frozen=True, repr=False, eq=False)
class Prepared(Result):
    """A result that also has the new rows, as a ``table`` that any verb takes."""

    sheets: Sheets = field(kw_only=True)
    source: Source = field(kw_only=True)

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


def prepared(result: Result, table: Table, sheets: Sheets, paths: Sequence[Path]) -> dict[str, Any]:
    """The fields of a ``Prepared``, with what reading found and the steps did not settle."""
    found = [f for f in table.findings if not _settled(f, table, sheets.blank)]
    source = replace(table.source, paths=tuple(paths), cells=None)
    added = {"findings": (*result.findings, *found), "inputs": source.paths, "source": source}
    return vars(result) | added | {"sheets": replace(sheets, open=None)}


def _settled(finding: Finding, table: Table, sheet: Sheet) -> bool:
    """A problem in reading a column is dealt with once the column is dropped or converted."""
    own = [name for name in finding.columns if name in table.columns]
    left = (n for n in own if n in sheet.columns and sheet.column(n).type == table.column(n).type)
    return finding.severity == "problem" and bool(own) and not any(left)


def opened_whole(data: Data, counts_in: str | None, named: Iterable[str]) -> tuple[Table, Sheets]:
    """The table, and every stored row of it, those that count no case too."""
    stored = read(data)
    table = opened(stored, counts_in, *(name for name in named if name in stored.columns))
    sheets = Sheets.of_table(table if counts_in == NO_COUNTS else stored, table.counts_in)
    if not (hours := _repeated_hours(stored, sheets)):
        return table, sheets
    return table, sheets.mapped(lambda sheet: replace(sheet, repeated_hours=hours))


def _repeated_hours(table: Table, sheets: Sheets) -> Hours:
    """A Table holds only the time on the clock, so the file must say which of two it was."""
    timed = (column for column in sheets.columns.values() if column.has_time)
    zones = {c.name: c.unit for c in timed if c.unit and not c.unit.startswith("UTC")}
    if not zones or table.source.cells is None or table.counts_in is not None:
        return {}
    budget = sheets.budget

    def doubtful(sheet: Sheet) -> dict[str, Ints]:
        lost = {n: cells.lost(sheet[n], unambiguous(sheet[n], zone)) for n, zone in zones.items()}
        return {name: np.flatnonzero(flags) for name, flags in lost.items() if flags.any()}

    def found(both: tuple[Any, ...]) -> Hours:
        (sheet, written), hours = both, Hours()
        places = doubtful(sheet)
        for raw in written:
            if (at := places.get(raw.name)) is not None and raw.dtype == pl.Datetime:
                moments = raw.gather(at).dt.convert_time_zone("UTC").dt.replace_time_zone(None)
                keys = zip(sheet.rows[at].tolist(), sheet[raw.name].gather(at), strict=True)
                hours.update(zip(keys, moments, strict=True))
        return hours

    def merged(first: Hours, later: Hours) -> Hours:
        budget.afford(200 * (len(first) + len(later)), "the times that the clocks showed twice")
        return first | later

    if not sheets.reduce(lambda sheet: bool(doubtful(sheet)), or_):
        return {}
    return sheets.parts.beside(table.source.cells).map(found).reduce(merged)


def paths_of(steps: Steps) -> list[Path]:
    """The files that steps read. Each must be on this machine, so a recipe makes no request."""
    paths = []
    for number, step in enumerate(steps, 1):
        for file in files_of(step):
            if isinstance(file, str):
                paths.append(Path(file).expanduser())
                with blaming(number, step.do):
                    require(paths[-1].is_file(), f"there is no file {file}.")
            elif isinstance(file, Table):
                paths += file.source.paths
    return paths


def _opener(table: Table) -> Callable[[Any, str | None], Opened]:
    """It reads each file once, though a rehearsal asks for it too, within the table's budget."""
    budget = table.budget
    memory = None if budget is IN_MEMORY.budget else budget.total

    def opened(other: Table) -> Opened:
        found = [
            replace(f, message=f"in {other.name}: {f.message}", rows=()) for f in other.findings
        ]
        return Opened(Sheets.of_table(other), other.name, found)

    @cache
    def from_file(file: str, sheet: str | None) -> Opened:
        return opened(read(Path(file).expanduser().absolute(), sheet=sheet, memory=memory))

    return lambda file, sheet: (
        from_file(file, sheet) if isinstance(file, str) else opened(read(file))
    )


def ran(
    steps: Steps, fit: FittedSteps | None, data: Data, counts_in: str | None
) -> tuple[Table, Sheets, RecipeRun, FittedSteps]:
    """The table, its rows before the steps and after, and what was learned or replayed."""
    paths_of(steps)
    stored = read(data)
    text = repr([_named_in(step.given) for step in steps])
    named = (
        n
        for n in stored.names("number")
        if re.search(rf"(?i)(?<![\w\\]){re.escape(n)}(?!\w)", text)
    )
    table, sheets = opened_whole(stored, counts_in, named)
    run = plan.run(steps, replace(sheets, open=_opener(stored)), fit)
    if sheets.blank.counts is None and (guessed := opened(stored, counts_in).counts_in):
        message = (
            f"{guessed} seems to count cases, but the recipe names it, so each row is taken as one "
            f"case. To weigh the rows by it, give --counts-in {words.quoted(guessed)}."
        )
        run = replace(run, findings=[Finding("count_table", "caution", message), *run.findings])
    return table, sheets, run, fit or FittedSteps(_inputs(stored, sheets), run.learned)


def _named_in(options: dict[str, Any]) -> list[Any]:
    """The options that may name a column. A table of statistics names them by its keys."""
    unnamed = ("file", "files", "statistic", "count")
    return [list(v) if isinstance(v, dict) else v for k, v in options.items() if k not in unnamed]


def _inputs(table: Table, sheets: Sheets) -> dict[str, FittedColumn]:
    coded, merged = (
        {name for found in table.findings if found.code == code for name in found.columns}
        for code in ("missing_code", "label_variants")
    )

    def written(both: tuple[Any, ...]) -> dict[str, set[float]]:
        sheet, columns = both
        return {
            raw.name: {
                *cells.parsed_numbers(raw.filter(sheet[raw.name].is_null())).drop_nulls().unique()
            }
            for raw in columns
            if raw.name in coded and sheet[raw.name].dtype.is_numeric()
        }

    codes = {}
    if coded and table.counts_in is None and table.source.cells is not None:
        each = sheets.parts.beside(table.source.cells).map(written)
        codes = each.reduce(lambda first, later: {n: own | later[n] for n, own in first.items()})
    return {
        name: FittedColumn(
            column.type,
            column.unit,
            column.levels if column.type == "ordinal" or name in merged else (),
            sorted(map(float, codes.get(name, ()))),
        )
        for name, column in sheets.columns.items()
    }


def frame_of(sheet: Sheet) -> pl.DataFrame:
    """The rows, with each time zone back on its times."""
    columns = dict(sheet.values)
    for name, column in sheet.columns.items():
        if column.has_time and column.unit:
            if re.fullmatch(r"UTC[-+].*", column.unit):
                columns[name] = columns[name].dt.to_string("iso:strict") + column.unit[3:]
            else:
                moments = in_utc(sheet, name).dt.replace_time_zone("UTC")
                columns[name] = moments.dt.convert_time_zone(column.unit)
    return pl.DataFrame(columns)


def _units(sheet: Sheet) -> dict[str, str]:
    return {c.name: c.unit for c in sheet.columns.values() if c.unit and c.type == "number"}


def with_unit_columns(sheet: Sheet) -> Sheet:
    """No format that is written has a place for a unit, so each gets a column."""
    for name, unit in _units(sheet).items():
        free = f"{name}_unit"
        while free in sheet.columns:
            free += "_2"
        sheet = sheet.add([(free, cells.as_labels(pl.repeat(unit, len(sheet), eager=True)))])
    return sheet


def written(
    sheets: Sheets, path: Path, inputs: Iterable[Path], shaped: Callable[[Sheet], Sheet] | None
) -> list[str]:
    """Write the rows, each piece ``shaped`` first, and say so, with what the file cannot hold."""
    pieces = sheets.parts if shaped is None else sheets.parts.map(shaped)
    write_table(pieces.map(frame_of), path, inputs)
    sheet = sheets.blank if shaped is None else shaped(sheets.blank)
    notes = [f"Wrote {path}."]
    if units := _units(sheet):
        each = (f"{name} is in {unit}" for name, unit in units.items())
        notes.append(f"Numbers are written bare: {words.listing(each, most=20)}.")
    ordered = [c.name for c in sheet.columns.values() if c.levels and c.declared]
    if ordered and path.suffix.lower() != ".parquet":
        notes.append(
            f"Only .parquet keeps the order of the levels of {words.listing(ordered)}; for this "
            "file, give --order."
        )
    return notes
