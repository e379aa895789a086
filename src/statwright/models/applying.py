"""A model of any kind applied to a new table."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.findings import Finding, Measured
from statwright.core.progress import track
from statwright.engine.parts import Parts
from statwright.models.design import Columns, Variable
from statwright.models.fitting.rows import rows_in_block, sliced
from statwright.models.model import Model, ModelInput
from statwright.numerics.arrays import Flags, Ints
from statwright.numerics.fold import Batch
from statwright.table.column import Column
from statwright.table.table import Table

_WORK, _MOST_NAMED = "Predicting", 3
_REASONS = ("unseen", "outside", "fatal", "filled", "expected")


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Predicted:
    """New ``columns`` with a value for each stored row, in the table's parts."""

    model: Model
    frames: Parts[pl.DataFrame]
    columns: Sequence[str]
    n: int
    n_extrapolated: int
    used: Sequence[str]
    findings: Sequence[Finding]

    def beside(self, table: Table, names: Sequence[str]) -> Table:
        """The table with the new columns under these names, held as its own columns are."""
        levels = {"predicted": self.model.levels, "extrapolated": ("false", "true")}
        for name, own in zip(names, self.columns, strict=True):
            labels = levels.get(own, ())
            column = Column(name, "category" if labels else "number", labels, declared=True)
            table = table.with_column(column, self.frames.map(partial(_column, own, labels)))
        return replace(table, source=replace(table.source, cells=None))


def _column(name: str, labels: Sequence[str], frame: pl.DataFrame) -> pl.Series:
    values = frame.get_column(name).alias("")
    return values.cast(pl.String).cast(pl.Enum(labels)) if labels else values


def apply_model(model: Model, table: Table, level: float) -> Predicted:
    """A row with a label that the model never saw gets no prediction, unless that leaves none."""
    inputs = [i for i in model.inputs if not i.optional or i.variable.name in table.columns]
    variables, codes = {one.variable.name: one.variable for one in inputs}, {}
    for name, variable in variables.items():
        if variable.type == "category":
            table = table.as_labels(name)
            codes[name] = _codes(table.column(name).levels, variable.levels)
        else:
            table = _conformed(table, variable)
    step = partial(_predict, model, inputs, codes, level, rows_in_block(table.budget, model.width))
    frames, summaries = table.pieces(list(variables)).map(step).stored_apart(2, _WORK)
    columns, marks = summaries.reduce(_merged, _WORK)
    n = marks["predicted",].count
    findings = [
        *(
            _unseen(table, variables[name], marks["unseen", name], n)
            for name in _names(marks, "unseen")
        ),
        *_outside(variables, marks, numbered=table.n_rows > 1),
        *_gaps(variables, marks),
        *model.findings(),
    ]
    return Predicted(model, frames, columns, n, marks["strange",].count, list(variables), findings)


def extrapolations(model: Model, columns: Columns, n: int) -> Iterator[Finding]:
    """The findings on values that were typed, and so have no rows."""
    inputs = [one for one in model.inputs if not one.optional]
    _, marks = _screened(inputs, Batch(columns, None, np.arange(n)))
    return _outside({one.variable.name: one.variable for one in inputs}, marks, numbered=False)


def _codes(labels: Sequence[str], levels: Sequence[str]) -> Ints:
    """The model's code for each label, and last for a gap. Unknown labels follow its own."""
    known = {level: code for code, level in enumerate(levels)}
    spelled = enumerate(respelled(labels, levels), start=len(levels))
    return np.array([*(known.get(label, beyond) for beyond, label in spelled), -1])


def _screened(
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


_Summary = tuple[Sequence[str], Marks]


def _predict(
    model: Model,
    inputs: Sequence[ModelInput],
    codes: Mapping[str, Ints],
    level: float,
    size: int,
    piece: Table,
) -> tuple[pl.DataFrame, _Summary]:
    batch = piece.collect([one.variable.name for one in inputs])
    recoded = {name: own[batch[name]] for name, own in codes.items()}
    batch = replace(batch, columns={**batch.columns, **recoded})
    flags, marks = _screened(inputs, batch)
    blocks = list(sliced(batch, size))
    found = [model.predict(b.columns, len(b), level) for b in track(blocks, _WORK, len(blocks))]
    lost = flags["unseen"] | flags["fatal"]
    columns = {
        name: np.where(lost, np.nan, np.concatenate([some[name] for some in found]))
        for name in found[0]
    }
    flags["predicted"] = ~np.isnan(columns["predicted"])
    flags["undefined"] = ~flags["predicted"] & ~lost
    flags["strange"] = flags["unseen"] | flags["outside"] | flags["filled"]
    frame = pl.DataFrame({**columns, "extrapolated": flags["strange"]}, nan_to_null=True)
    if model.levels:
        labels = pl.Series(model.levels).gather(frame["predicted"].cast(pl.UInt32))
        frame = frame.with_columns(predicted=labels)
    marks |= {(reason,): Marked.of(rows, batch) for reason, rows in flags.items()}
    return frame, (frame.columns, marks)


def _merged(first: _Summary, second: _Summary) -> _Summary:
    return first[0], {key: marked.merge(second[1][key]) for key, marked in first[1].items()}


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
        low, high, far = map(variable.show, (variable.low, variable.high, farthest))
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
        message = _rows_have(
            marked, f"no prediction, for want of {words.listing(names, last='or')}"
        )
        yield Finding("rows_dropped", "note", message, names, marked.count, marked.rows)
    if (marked := marks["undefined",]).count:
        message = _rows_have(
            marked,
            "no prediction, since a term is undefined there, or the values combine in a way that "
            "the fitted rows say nothing about",
        )
        yield Finding(
            "not_estimable", "caution", message, tuple(variables), marked.count, marked.rows
        )


def _conformed(table: Table, variable: Variable) -> Table:
    """The table with this column as the numbers or dates that the model knew."""
    name, kind, unit = variable.name, variable.type, variable.unit
    column = table.column(name)
    if kind == "date" and column.type != "date" and table.distinct(name, 0).n:
        raise StatwrightError(
            f"Cannot predict: the model needs dates in {name}, which is {column.kind}."
        )
    if kind == "number" and None not in (column.unit, unit) and column.unit != unit:
        raise StatwrightError(
            f"Cannot predict: {name} is in {column.unit}, and the model's was in {unit}."
        )
    return table if column.type == kind else table.as_numbers(name, purpose="predict")


def respelled(labels: Sequence[str], levels: Sequence[str]) -> list[str]:
    """The labels as the levels spell them. Another file may have "1.0" as 1, or "YES" for "yes"."""

    def key(label: str) -> str:
        with suppress(ValueError):
            return words.label_of(float(label)) if len(label) < 16 else label
        return label.casefold()

    spellings = Counter(map(key, levels))
    known = {key(level): level for level in levels if spellings[key(level)] == 1}
    return [known.get(key(label), label) for label in labels]
