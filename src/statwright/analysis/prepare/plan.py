"""A recipe's steps with what they learned, and running them on a table."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.changes import Change
from statwright.analysis.prepare.sheet import NoColumn, Sheet
from statwright.analysis.prepare.step import EachColumn, Step, require
from statwright.analysis.prepare.steps.labels import MarkMissing
from statwright.analysis.prepare.steps.text import relabelled
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.progress import announce, listening
from statwright.table.column import ColumnType

_REHEARSED_ROWS = 500


@dataclass(frozen=True)
class Input:
    """How a column of the fitted table was read, with the ``codes`` that counted as missing.

    A few new rows may give the reader too little to guess the same. ``levels`` are those of an
    ordinal, or of a category in which the reader merged spellings.
    """

    type: ColumnType
    unit: str | None = None
    levels: Sequence[str] = ()
    codes: Sequence[float] = ()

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
            option = "--decimal" if self.type == "number" else "--dates"
            why = f"but was fitted as a {self.type}. Mend it, or say how to read it with {option}."
            sheet.refuse(name, cells.lost(values, parsed), why)
            sheet = sheet.put(name, parsed)
        elif self.type == "category" != column.type:
            sheet = sheet.put(name, cells.as_labels(values))
        elif self.type == "text" != column.type:
            sheet = sheet.put(name, cells.as_text(values))
        marked = MarkMissing(codes=self.codes).change(sheet, name, None) if self.codes else sheet
        message = f"{name} has a code that meant missing in the fitted table, and is read so here."
        gone = cells.lost(sheet[name], marked[name])
        return marked.noting("missing_code", "note", [name], gone, message)

    def _respelled(self, labels: pl.Series) -> pl.Series:
        usual = {level.lower(): level for level in self.levels}
        others = labels.filter(~labels.is_in(list(self.levels)))
        return labels.replace({s: usual.get(" ".join(s.lower().split()), s) for s in others})


@dataclass(frozen=True)
class Fit:
    """The fitted table's columns, and what each step learned."""

    inputs: Mapping[str, Input]
    learned: Sequence[Any]


@dataclass(frozen=True)
class Run:
    sheet: Sheet
    learned: Sequence[Any]
    changes: Sequence[Change]
    findings: Sequence[Finding]


@contextmanager
def blaming(number: int, do: str) -> Iterator[None]:
    """Name the step in any refusal."""
    step = f"Step {number} ({do})" if do else f"Step {number}"
    try:
        yield
    except StatwrightError as error:
        raise type(error)(f"{step}: {_within_sentence(str(error))}") from error
    except pl.exceptions.PolarsError as error:
        raise StatwrightError(f"{step}: {str(error).partition(chr(10))[0]}") from error


def _within_sentence(text: str) -> str:
    return "c" + text[1:] if text.startswith("Cannot ") else text


def run(steps: Sequence[Step[Any]], sheet: Sheet, fit: Fit | None) -> Run:
    """Fit each step and apply it, or with a ``fit`` only apply it."""
    for name, column in fit.inputs.items() if fit else ():
        sheet = column.imposed(sheet, name) if name in sheet.columns else sheet
    if len(sheet) > 10 * _REHEARSED_ROWS:
        _rehearse(steps, sheet, fit)
    learned, changes = [], []
    findings = [replace(f, message=re.sub("^in ", "In ", f.message)) for f in sheet.findings]
    for number, step in enumerate(steps, 1):
        announce(f"Step {number} of {len(steps)}: {step.do}")
        with blaming(number, step.do), listening(lambda _: None):
            before = replace(_as_needed(step, sheet), origin=None)
            known, sheet = _one(step, before, fit, number)
        learned.append(known)
        changes.append(Change.between(before, sheet))
        prefix = f"Step {number} ({step.do}): "
        findings += [replace(found, message=prefix + found.message) for found in sheet.findings]
    return Run(sheet, learned, changes, findings)


def _as_needed(step: Step[Any], sheet: Sheet) -> Sheet:
    sheet = replace(sheet, findings=())
    if not step.needs_cases or (cases := sheet.cases()) is sheet:
        return sheet
    message = f"the counts in {sheet.counts} were first written out as {len(cases):,} rows."
    return cases.finding(Finding("counts_expanded", "note", message))


def _one(step: Step[Any], sheet: Sheet, fit: Fit | None, number: int) -> tuple[Any, Sheet]:
    require(len(sheet) > 0 or fit is not None, "the steps before it left no rows.")
    # Each step looks for results that are not finite, and names the cell.
    with np.errstate(all="ignore"):
        learned = step.fit(sheet) if fit is None else fit.learned[number - 1]
        sheet = step.apply(sheet, learned)
    require(bool(sheet.columns), "it leaves no columns.")
    return learned, sheet


def _rehearse(steps: Sequence[Step[Any]], sheet: Sheet, fit: Fit | None) -> None:
    """Find a misspelt column on a few rows, before a long table is worked on."""
    sheet = sheet.take(np.arange(_REHEARSED_ROWS))
    if sheet.counts:
        sheet = sheet.put(sheet.counts, pl.ones(len(sheet), eager=True))
    for number, step in enumerate(steps, 1):
        try:
            with blaming(number, step.do), listening(lambda _: None):
                sheet = _one(step, sheet, fit, number)[1]
        except NoColumn:
            raise
        except StatwrightError:
            return
        if fit is None and (step.open_ended or (isinstance(step, EachColumn) and not step.columns)):
            return
