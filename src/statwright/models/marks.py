"""The new rows that are unlike those that a model was fitted on, and the findings on them."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.findings import Finding, Measured
from statwright.core.frozen import frozen
from statwright.models.design import Columns, Variable
from statwright.models.model import Model, ModelInput
from statwright.numerics.arrays import Flags
from statwright.numerics.fold import Batch
from statwright.table.table import Table

_MOST_NAMED = 3
_REASONS = ("unseen", "outside", "fatal", "filled", "expected")


@frozen
class Marked:
    """How many rows are marked and the first few, with the first, least and greatest value."""

    count: int
    rows: tuple[int, ...]
    first: float
    low: float
    high: float

    @classmethod
    def of(cls, flags: Flags, batch: Batch, name: str | None = None) -> "Marked":
        rows = batch.row_numbers[flags]
        values = batch[name][flags] if name is not None and len(rows) else np.full(1, np.nan)
        return cls(len(rows), tuple(rows[:5].tolist()), values[0], values.min(), values.max())

    def merge(self, later: "Marked") -> "Marked":
        if not (self.count and later.count):
            return self if self.count else later
        ends = min(self.low, later.low), max(self.high, later.high)
        return Marked(self.count + later.count, (self.rows + later.rows)[:5], self.first, *ends)


Marks = Mapping[tuple[str, ...], Marked]
"""Under a reason alone, or a reason and a column."""


def screened(
    inputs: Sequence[ModelInput], batch: Batch
) -> tuple[dict[str, Flags], dict[tuple[str, ...], Marked]]:
    """The rows that each reason concerns in any column, and the marks."""
    anywhere = {reason: np.zeros(len(batch), np.bool_) for reason in _REASONS}
    marks = dict[tuple[str, ...], Marked]()
    for one in inputs:
        variable, name = one.variable, one.variable.name
        reasons: dict[str, Flags] = {one.gaps: ~batch.present(name)}
        if one.bounded and variable.type == "category":
            reasons["unseen"] = batch[name] >= len(variable.levels)
        elif one.bounded:
            reasons["outside"] = (batch[name] < variable.low) | (batch[name] > variable.high)
        for reason, flags in reasons.items():
            anywhere[reason] |= flags
            marks[reason, name] = Marked.of(flags, batch, name)
    return anywhere, marks


def extrapolations(model: Model, columns: Columns, n: int) -> Iterator[Finding]:
    """The findings on values that were typed, and so have no rows."""
    inputs = [one for one in model.inputs if not one.optional and one.variable.name in columns]
    _, marks = screened(inputs, Batch(columns, None, np.arange(n)))
    return _outside({one.variable.name: one.variable for one in inputs}, marks, numbered=False)


def row_findings(
    table: Table, variables: Mapping[str, Variable], marks: Marks
) -> Iterator[Finding]:
    for name in _names(marks, "unseen"):
        yield _unseen(table, variables[name], marks["unseen", name], marks["predicted",].count)
    yield from _outside(variables, marks, numbered=table.n_rows > 1)
    yield from _gaps(variables, marks)


def _names(marks: Marks, reason: str) -> tuple[str, ...]:
    return tuple(key[1] for key, rows in marks.items() if key[:-1] == (reason,) and rows.count)


def _rows_have(marked: Marked, what: str) -> str:
    have = words.agree(marked.count, "has", "have")
    return f"{words.counted(marked.count, 'row')} {have} {what}; see row {marked.rows[0]:,}."


def _unseen(table: Table, variable: Variable, marked: Marked, n_predicted: int) -> Finding:
    label = table.column(variable.name).levels[int(marked.first) - len(variable.levels)]
    hint = suggest(label, variable.levels, "model's levels")
    cause = f"{variable.name} has a label that the model never saw, such as {words.quoted(label)}"
    if not n_predicted:
        raise StatwrightError(f"Cannot predict any row: {cause} in row {marked.rows[0]:,}. {hint}")
    message = f"{_rows_have(marked, f'no prediction, since {cause}')} {hint}"
    return Finding("unseen_level", "caution", message, (variable.name,), marked.count, marked.rows)


def _outside(
    variables: Mapping[str, Variable], marks: Marks, *, numbered: bool
) -> Iterator[Finding]:
    """A finding for each of a few columns, or one for many. Only several rows are ``numbered``."""
    names, fitted = _names(marks, "outside"), "outside the range that the model was fitted on"
    doubt = "Nothing shows that the model holds there."
    if numbered and len(names) > _MOST_NAMED:
        marked, what = marks["outside",], f"a value of {words.listing(names, last='or')} {fitted}"
        message = f"{_rows_have(marked, what)} {doubt}"
        yield Finding("extrapolation", "caution", message, names, marked.count, marked.rows)
        return
    for name in names:
        marked, variable = marks["outside", name], variables[name]
        is_high = marked.high - variable.typical > variable.typical - marked.low
        farthest = marked.high if is_high else marked.low
        where = f"In {words.counted(marked.count, 'row')}, {name}" if numbered else name
        beyond = max(variable.low - farthest, farthest - variable.high)
        low, high, far = (variable.show(v, beyond) for v in (variable.low, variable.high, farthest))
        message = f"{where} lies {fitted} ({low} to {high}), as far as {far}. {doubt}"
        rows, evidence = marked.rows if numbered else (), Measured(farthest)
        yield Finding("extrapolation", "caution", message, (name,), marked.count, rows, evidence)


def _gaps(variables: Mapping[str, Variable], marks: Marks) -> Iterator[Finding]:
    if (marked := marks["filled",]).count:
        names = _names(marks, "filled")
        what = f"a gap in {words.listing(names, last='or')}, where training had none"
        message = f"{_rows_have(marked, what)} It counts as the median or no label."
        yield Finding("filled", "caution", message, names, marked.count, marked.rows)
    if (marked := marks["fatal",]).count:
        names = _names(marks, "fatal")
        what = f"no prediction, for want of {words.listing(names, last='or')}"
        message = _rows_have(marked, what)
        yield Finding("rows_dropped", "note", message, names, marked.count, marked.rows)
    if (marked := marks["new",]).count:
        what = "a unit that the model never saw, and so a prediction without that unit's effect"
        yield Finding("new_units", "note", _rows_have(marked, what), (), marked.count, marked.rows)
    if (marked := marks["undefined",]).count:
        what = (
            "no prediction, since a term is undefined there, or the values combine in a way that "
            "the fitted rows say nothing about"
        )
        message, names = _rows_have(marked, what), tuple(variables)
        yield Finding("not_estimable", "caution", message, names, marked.count, marked.rows)
