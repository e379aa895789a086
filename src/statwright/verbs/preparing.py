"""What ``clean``, ``Recipe`` and ``sample`` share: opening a table, running steps, and writing."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells, plan
from statwright.analysis.prepare.plan import Fit, Input, Run, blaming
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.step import require
from statwright.analysis.prepare.steps.dates import in_utc, unambiguous
from statwright.analysis.prepare.stored import Steps, files_of
from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.lazy import lazy
from statwright.core.result import Result
from statwright.numerics.parted.parts import Parts
from statwright.readers.counts import NO_COUNTS, with_counts
from statwright.table.table import Source, Table
from statwright.verbs.common import opened
from statwright.verbs.read import Data, read
from statwright.writers.writer import write_table


@dataclass(frozen=True, repr=False, eq=False)
class Prepared(Result):
    """A result that also has the new rows, as a ``table`` that any verb takes."""

    sheet: Sheet = field(kw_only=True)
    source: Source = field(kw_only=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self.to_dict() == other.to_dict()

    @lazy
    def table(self) -> Table:
        """Its findings are those that still bear on an analysis, such as that gaps were filled."""
        lasting = (f for f in self.findings if f.columns and f.code != "count_table")
        table = self.sheet.to_table(self.source, (replace(f, rows=()) for f in lasting))
        counted = self.sheet.counts in table.columns
        return with_counts(table, str(self.sheet.counts)) if counted else table

    def to_polars(self) -> pl.DataFrame:
        """The new rows as a Polars frame."""
        return frame_of(self.sheet)


def prepared(result: Result, table: Table, sheet: Sheet, paths: Sequence[Path]) -> dict[str, Any]:
    """The fields of a ``Prepared``, with what reading found and the steps did not settle."""
    found = [f for f in table.findings if not _settled(f, table, sheet)]
    source = replace(table.source, paths=tuple(paths), cells=None)
    added = {"findings": (*result.findings, *found), "inputs": source.paths, "source": source}
    return vars(result) | added | {"sheet": replace(sheet, open=None)}


def _settled(finding: Finding, table: Table, sheet: Sheet) -> bool:
    """A problem in reading a column is dealt with once the column is dropped or converted."""
    own = [name for name in finding.columns if name in table.columns]
    left = (n for n in own if n in sheet.columns and sheet.column(n).type == table.column(n).type)
    return finding.severity == "problem" and bool(own) and not any(left)


def opened_whole(data: Data, counts_in: str | None, named: Iterable[str]) -> tuple[Table, Sheet]:
    """The table, and every stored row of it, those that count no case too."""
    stored = read(data)
    table = opened(stored, counts_in, *(name for name in named if name in stored.columns))
    sheet = Sheet.of(table if counts_in == NO_COUNTS else stored, table.counts_in)
    return table, replace(sheet, repeated_hours=dict(_repeated_hours(stored, sheet)))


def _repeated_hours(table: Table, sheet: Sheet) -> Iterator[tuple[tuple[int, datetime], datetime]]:
    """A Table holds only the time on the clock, so the file must say which of two it was."""
    for name, column in sheet.columns.items():
        zone, clock = column.unit or "UTC", sheet[name]
        if column.has_time and not zone.startswith("UTC") and table.source.cells:
            at = np.flatnonzero(cells.lost(clock, unambiguous(clock, zone)))
            for raw in table.source.cells.gather()[0] if len(at) else ():
                if raw.name == name and raw.dtype == pl.Datetime:
                    moments = raw.gather(sheet.rows[at] - 1).dt.convert_time_zone("UTC")
                    keys = zip(sheet.rows[at].tolist(), clock.gather(at), strict=True)
                    yield from zip(keys, moments.dt.replace_time_zone(None), strict=True)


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


def _opener() -> Callable[[Any, str | None], Table]:
    """It reads each file once, though a rehearsal asks for it too."""
    from_file = cache(lambda file, sheet: read(Path(file).expanduser().absolute(), sheet=sheet))
    return lambda file, sheet: from_file(file, sheet) if isinstance(file, str) else read(file)


def ran(
    steps: Steps, fit: Fit | None, data: Data, counts_in: str | None
) -> tuple[Table, Sheet, Run, Fit]:
    """The table, its rows before the steps and after, and what was learned or replayed."""
    paths_of(steps)
    stored = read(data)
    text = repr([_named_in(step.given) for step in steps])
    named = (
        n
        for n in stored.names("number")
        if re.search(rf"(?i)(?<![\w\\]){re.escape(n)}(?!\w)", text)
    )
    table, sheet = opened_whole(stored, counts_in, named)
    if sheet.counts is None and (guessed := opened(stored, counts_in).counts_in):
        message = (
            f"{guessed} seems to count cases, but the recipe names it, so each row is taken as one "
            f"case. To weigh the rows by it, give --counts-in {words.quoted(guessed)}."
        )
        sheet = sheet.finding(Finding("count_table", "caution", message))
    run = plan.run(steps, replace(sheet, open=_opener()), fit)
    return table, sheet, run, fit or Fit(_inputs(stored, sheet), run.learned)


def _named_in(options: dict[str, Any]) -> list[Any]:
    """The options that may name a column. A table of statistics names them by its keys."""
    unnamed = ("file", "files", "statistic", "count")
    return [list(v) if isinstance(v, dict) else v for k, v in options.items() if k not in unnamed]


def _inputs(table: Table, sheet: Sheet) -> dict[str, Input]:
    coded, merged = (
        {name for found in table.findings if found.code == code for name in found.columns}
        for code in ("missing_code", "label_variants")
    )
    reread = table.source.cells if coded and table.counts_in is None else None
    codes = {
        raw.name: cells.parsed_numbers(raw.filter(sheet[raw.name].is_null())).drop_nulls().unique()
        for raw in (reread.gather()[0] if reread else ())
        if raw.name in coded and sheet[raw.name].dtype.is_numeric()
    }
    return {
        name: Input(
            column.type,
            column.unit,
            column.levels if column.type == "ordinal" or name in merged else (),
            sorted(map(float, codes.get(name, ()))),
        )
        for name, column in sheet.columns.items()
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


def written(sheet: Sheet, path: Path, inputs: Iterable[Path]) -> list[str]:
    """Write the rows, and say so, with what the file cannot hold."""
    write_table(Parts.whole(frame_of(sheet)), path, inputs)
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
