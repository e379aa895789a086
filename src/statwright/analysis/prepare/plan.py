"""A recipe's steps with what they learned, and running them on a table."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from operator import or_
from typing import Any

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.alphabet import alphabetised, as_fitted
from statwright.analysis.prepare.changes import Change
from statwright.analysis.prepare.passes import NO_ROWS, PieceStep, blaming, passed
from statwright.analysis.prepare.sheet import NoColumn, Sheet
from statwright.analysis.prepare.sheets import FurtherTable, Sheets
from statwright.analysis.prepare.step import EachColumn, Spread, Step, require
from statwright.analysis.prepare.steps.columns import Convert
from statwright.analysis.prepare.steps.dates import with_named_periods, without_named_periods
from statwright.analysis.prepare.steps.labels import MarkMissing
from statwright.analysis.prepare.steps.text import relabelled
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.progress import announce, listening
from statwright.core.spelling import read_option
from statwright.table.column import ColumnType
from statwright.table.table import Table

_REHEARSED_ROWS, _MANY_COLUMNS = 500, 16


@dataclass(frozen=True)
class FittedColumn:
    """How a column of the fitted table was read, with the ``codes`` that counted as missing.

    A few new rows may give the reader too little to guess the same. ``levels`` are those of an
    ordinal, or of a category in which the reader merged spellings.
    """

    type: ColumnType
    unit: str | None = None
    levels: Sequence[str] = ()
    codes: Sequence[float] = ()

    @classmethod
    def all_of(cls, table: Table, sheets: Sheets) -> "dict[str, FittedColumn]":
        coded, merged = (
            {name for found in table.findings if found.code == code for name in found.columns}
            for code in ("missing_code", "label_variants")
        )

        def in_gaps(sheet: Sheet, written: list[pl.Series]) -> set[tuple[str, float]]:
            own = (
                raw for raw in written if raw.name in coded and sheet[raw.name].dtype.is_numeric()
            )
            lost = (cells.parsed_numbers(raw.filter(sheet[raw.name].is_null())) for raw in own)
            return {(c.name, float(code)) for c in lost for code in c.drop_nulls().unique()}

        written = table.written_cells
        codes = sorted(sheets.reduce(in_gaps, or_, written)) if coded and written else []
        return {
            name: cls(
                column.type,
                column.unit,
                column.levels if column.type == "ordinal" or name in merged else (),
                [code for own, code in codes if own == name],
            )
            for name, column in sheets.columns.items()
        }

    def imposed(self, sheet: Sheet, name: str) -> Sheet:
        values, column = sheet[name], sheet.column(name)
        if self.unit and column.unit not in (None, self.unit) and self.type == "number":
            raise StatwrightError(
                f"{name} is in {column.unit}, but the recipe was fitted on it in {self.unit}."
            )
        if self.levels:
            sheet = relabelled(sheet.put(name, cells.as_labels(values)), name, self._respelled)
        if self.type == "ordinal":
            labels = sheet[name] if self.levels else cells.as_labels(values)
            values = cells.recast(labels, dict.fromkeys([*self.levels, *cells.levels_used(labels)]))
            sheet = sheet.put(name, values, type="ordinal", declared=True)
        elif self.type != column.type and self.type in ("number", "date"):
            parse = cells.parsed_numbers if self.type == "number" else cells.parsed_dates
            parsed = parse(cells.as_text(values))
            how = read_option("decimal" if self.type == "number" else "dates")
            why = f"but was fitted as a {self.type}. Mend it, or say how to read it with {how}."
            sheet.refuse(name, cells.lost(values, parsed), why)
            sheet = sheet.put(name, parsed)
        elif self.type == "category" != column.type:
            sheet = sheet.put(name, cells.as_labels(values))
        elif self.type == "text" != column.type:
            sheet = sheet.put(name, cells.as_text(values))
        marked = MarkMissing(codes=self.codes).change(sheet, name, None) if self.codes else sheet
        message = f"{name} has a code that meant missing in the fitted table, and is read so here."
        gone = cells.lost(sheet[name], marked[name])
        return marked.noting(Finding("missing_code", "note", message, (name,)), gone)

    def _respelled(self, labels: pl.Series) -> pl.Series:
        usual = {level.lower(): level for level in self.levels}
        others = labels.filter(~labels.is_in(list(self.levels)))
        return labels.replace({s: usual.get(" ".join(s.lower().split()), s) for s in others})


@dataclass(frozen=True)
class FittedSteps:
    """The fitted table's columns, and what each step learned.

    A recipe of format 1 was fitted while levels went ``by_alphabet``, and is replayed so.
    """

    inputs: Mapping[str, FittedColumn]
    learned: Sequence[Any]
    by_alphabet: bool = False


@dataclass(frozen=True)
class RecipeRun:
    """The rows at the ``start`` and after the steps, and what was learned or replayed."""

    start: Sheets
    sheets: Sheets
    fitted: FittedSteps
    changes: Sequence[Change]
    findings: Sequence[Finding]

    def rewrites(self, name: str) -> bool:
        """Whether a step changed most of a column's cells, so that its label may not hold now."""
        own = [(step.changed[name].count, step) for step in self.changes if name in step.changed]
        is_new = any(name in (*step.new, *step.renamed.values()) for step in self.changes)
        return is_new or any(2 * count > step.rows_after for count, step in own)


class _Runner:
    """Beyond memory, steps wait to share a pass until one needs to see the table as it then is."""

    def __init__(self, sheets: Sheets, fit: FittedSteps | None) -> None:
        self.sheets, self.fit = sheets, fit
        self.learned: list[Any] = []
        self.changes: list[Change] = []
        self.findings: list[Finding] = []
        self._waiting: list[PieceStep] = []
        self._spread: Spread | None = None

    def impose(self, inputs: Mapping[str, FittedColumn]) -> None:
        def imposed(sheet: Sheet) -> Sheet:
            for name, column in inputs.items():
                sheet = column.imposed(sheet, name) if name in sheet.columns else sheet
            return sheet

        self._wait(PieceStep(0, "", imposed))
        self._keep_alphabet()

    def take(self, number: int, step: Step[Any]) -> None:
        if periods := step.named_periods:
            self.catch_up()
            columns = self.sheets.columns
            periods = [n for n in periods if n not in columns and n.rpartition(":")[0] in columns]
        with blaming(number, step.do):
            for dated, _, part in (name.rpartition(":") for name in periods):
                is_date = self.sheets.column(dated).type == "date"
                require(is_date, f"{dated} is no date, so it has no {part}. Use convert first.")
        if periods:
            self._wait(PieceStep(0, step.do, partial(with_named_periods, periods)))
        self._take(number, step)
        if periods:
            self._wait(PieceStep(0, step.do, partial(without_named_periods, periods)))

    def _take(self, number: int, step: Step[Any]) -> None:
        fitting, by_piece = self.fit is None, step.by_piece(self.sheets)
        if (fitting and step.learns) or step.needs_cases or not by_piece:
            self.catch_up()
        with blaming(number, step.do), np.errstate(all="ignore"):
            if step.needs_cases and (cases := self.sheets.cases()) is not self.sheets:
                counts = self.sheets.blank.counts
                message = f"the counts in {counts} were first written out as {len(cases):,} rows."
                self._found(number, step.do, Finding("counts_expanded", "note", message))
                self.sheets = cases
            require(len(self.sheets) > 0 or not fitting or bool(self._waiting), NO_ROWS)
            known = step.fit(self.sheets) if self.fit is None else self.fit.learned[number - 1]
            if not by_piece:
                self._spread = step.spread(self.sheets, known)
        if (n_new := step.n_new_columns(known)) > _MANY_COLUMNS:
            self.catch_up()
            self.sheets = self.sheets.split(
                self.sheets.budget.rows(len(self.sheets.columns) + n_new)
            )
        self.learned.append(known)
        apply = partial(step.without_tables().apply, learned=known) if by_piece else None
        labelled = {name for name, column in self.sheets.columns.items() if column.is_labelled}
        self._wait(PieceStep(number, step.do, apply, needs_rows=fitting))
        self._keep_alphabet(set(step.columns) - labelled if isinstance(step, Convert) else ())

    def _keep_alphabet(self, typed: Collection[str] = ()) -> None:
        if self.fit and self.fit.by_alphabet:
            self.catch_up()
            self.sheets = alphabetised(self.sheets, typed)

    def _wait(self, stage: PieceStep) -> None:
        self._waiting.append(stage)
        if self.sheets.in_memory:
            self.catch_up()

    def catch_up(self) -> None:
        if not self._waiting:
            return
        self.sheets, done = passed(self.sheets, self._spread, self._waiting)
        for stage, one in zip(self._waiting, done, strict=True):
            if stage.number:
                self.changes.append(one.change)
            for found in filter(None, (note.finding() for note in one.notes)):
                self._found(stage.number, stage.do, found)
        self._waiting, self._spread = [], None

    def _found(self, number: int, do: str, found: Finding) -> None:
        said = found.message
        said = f"Step {number} ({do}): {said}" if number else said[0].upper() + said[1:]
        self.findings.append(replace(found, message=said))


def run(
    steps: Sequence[Step[Any]], table: Table, sheets: Sheets, fit: FittedSteps | None
) -> RecipeRun:
    """Fit each step and apply it, or with a ``fit`` only apply it. ``sheets`` are the table's."""
    runner = _Runner(as_fitted(table, sheets) if fit and fit.by_alphabet else sheets, fit)
    if fit:
        runner.impose(fit.inputs)
    if steps and len(sheets) > 10 * _REHEARSED_ROWS:
        _rehearse(steps, sheets, fit)
    for number, step in enumerate(steps, 1):
        announce(f"Step {number} of {len(steps)}: {step.do}")
        with listening(lambda _: None) if sheets.in_memory else nullcontext():
            runner.take(number, step)
    runner.catch_up()
    fit = fit or FittedSteps(FittedColumn.all_of(table, sheets), runner.learned)
    return RecipeRun(sheets, runner.sheets, fit, runner.changes, runner.findings)


def _rehearse(steps: Sequence[Step[Any]], sheets: Sheets, fit: FittedSteps | None) -> None:
    """Find a misspelt column on a few rows, before a long table is worked on."""

    def opened(file: Any, part: str | None) -> FurtherTable:
        assert sheets.open is not None
        other = sheets.open(file, part)
        return replace(other, sheets=other.sheets.head(_REHEARSED_ROWS))

    sheet = sheets.head(_REHEARSED_ROWS).gathered()
    if sheet.counts:
        sheet = sheet.put(sheet.counts, pl.ones(len(sheet), eager=True))
    runner = _Runner(replace(Sheets.whole(sheet), open=opened), fit)
    try:
        with listening(lambda _: None):
            if fit:
                runner.impose(fit.inputs)
            for number, step in enumerate(steps, 1):
                runner.take(number, step)
                unnamed = isinstance(step, EachColumn) and not step.columns
                if fit is None and (step.open_ended or unnamed):
                    return
    except NoColumn:
        raise
    except StatwrightError:
        return
