"""A model of any kind applied to a new table."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.progress import track
from statwright.engine.parts import Parts
from statwright.models.design import Variable
from statwright.models.fitting.rows import rows_in_block
from statwright.models.marks import Marked, Marks, row_findings, screened
from statwright.models.model import NEW_UNITS, Model, ModelInput
from statwright.models.reasons import effects_of, possible_reasons, reason_columns
from statwright.numerics.arrays import Ints
from statwright.numerics.fold import merged_by_key
from statwright.table.column import Column, ColumnType
from statwright.table.table import Table

_WORK, _BLOCK_ROWS = "Predicting", 20_000


@frozen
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
            kind: ColumnType = "text" if re.fullmatch(r"reason_\d", own) else "number"
            column = Column(name, "category" if labels else kind, labels, declared=True)
            table = table.with_column(column, self.frames.map(partial(_column, own, labels)))
        return replace(table, source=replace(table.source, cells=None))


def _column(name: str, labels: Sequence[str], frame: pl.DataFrame) -> pl.Series:
    values = frame.get_column(name).alias("")
    return values.cast(pl.String).cast(pl.Enum(labels)) if labels else values


def apply_model(model: Model, table: Table, level: float, *, reasons: bool = False) -> Predicted:
    """A row with a label that the model never saw gets no prediction, unless that leaves none."""
    inputs = [i for i in model.inputs if not i.optional or i.variable.name in table.columns]
    variables, codes = {one.variable.name: one.variable for one in inputs}, {}
    for name, variable in variables.items():
        if variable.type == "category":
            table = table.as_labels(name)
            codes[name] = label_codes(table.column(name).levels, variable.levels)
        else:
            table = _conformed(table, variable)
    size = rows_in_block(table.budget, model.width, _BLOCK_ROWS)
    explaining = possible_reasons(model) if reasons else []
    step = partial(_predict, model, inputs, explaining, codes, level, size)
    frames, summaries = table.pieces(list(variables)).map(step).stored_apart(2, _WORK)
    columns, marks = summaries.reduce(_merged, _WORK)
    n, strange = marks["predicted",].count, marks["strange",].count
    findings = [*row_findings(table, variables, marks), *model.findings()]
    return Predicted(model, frames, columns, n, strange, list(variables), findings)


def label_codes(labels: Sequence[str], levels: Sequence[str]) -> Ints:
    """The model's code for each label, and last for a gap. Unknown labels follow its own."""
    known = {level: code for code, level in enumerate(levels)}
    spelled = enumerate(respelled(labels, levels), start=len(levels))
    return np.array([*(known.get(label, beyond) for beyond, label in spelled), -1])


_Summary = tuple[Sequence[str], Marks]


def _predict(
    model: Model,
    inputs: Sequence[ModelInput],
    reasons: Sequence[Variable],
    codes: Mapping[str, Ints],
    level: float,
    size: int,
    piece: Table,
) -> tuple[pl.DataFrame, _Summary]:
    batch = piece.collect([one.variable.name for one in inputs])
    recoded = {name: own[batch[name]] for name, own in codes.items()}
    batch = replace(batch, columns={**batch.columns, **recoded})
    flags, marks = screened(inputs, batch)
    blocks = list(batch.sliced(size))
    found = [model.predict(b.columns, len(b), level) for b in track(blocks, _WORK, len(blocks))]
    lost = flags["unseen"] | flags["fatal"]
    columns = {name: np.concatenate([some[name] for some in found]) for name in found[0]}
    for values in columns.values():
        values[lost] = np.nan
    flags["predicted"] = ~np.isnan(columns["predicted"])
    flags["undefined"] = ~flags["predicted"] & ~lost
    flags["new"] = flags["predicted"] & (columns.get(NEW_UNITS, 0) > 0)
    flags["strange"] = flags["unseen"] | flags["outside"] | flags["filled"]
    if any(one.bounded or one.gaps != "fatal" for one in inputs):
        columns["extrapolated"] = flags["strange"]
    frame = pl.DataFrame(columns, nan_to_null=True)
    if model.levels:
        labels = pl.Series(model.levels).gather(frame["predicted"].cast(pl.UInt32))
        frame = frame.with_columns(predicted=labels)
    if reasons:
        effects = np.hstack([effects_of(model, reasons, b.columns, len(b)) for b in blocks])
        frame = frame.hstack(reason_columns(piece, reasons, effects * flags["predicted"]))
    marks |= {(reason,): Marked.of(rows, batch) for reason, rows in flags.items()}
    return frame, (frame.columns, marks)


def _merged(first: _Summary, second: _Summary) -> _Summary:
    return first[0], merged_by_key(first[1], second[1], Marked.merge)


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
    """The labels as the levels spell them. Another file may have "1.0" as 1, "YES" for "yes",
    or "1:00:10" as 3610 seconds.
    """

    def key(label: str) -> str:
        if re.fullmatch(r"\d+:\d\d:\d\d", label):
            hours, minutes, seconds = map(int, label.split(":"))
            return str(3600 * hours + 60 * minutes + seconds)
        with suppress(ValueError):
            return words.label_of(float(label)) if len(label) < 16 else label
        return label.casefold()

    spellings = Counter(map(key, levels))
    known = {key(level): level for level in levels if spellings[key(level)] == 1}
    return [known.get(key(label), label) for label in labels]
