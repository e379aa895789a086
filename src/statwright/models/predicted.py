"""What applying a saved model of any kind to a new table takes, and what it gives."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.engine.parts import Parts
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.table.column import Column
from statwright.table.table import Table

_WORK = "Predicting"


@dataclass(frozen=True)
class Marked:
    """How many rows are marked, and the first few. ``farthest`` is a distance with its value."""

    count: int
    rows: tuple[int, ...]
    farthest: tuple[float, float] = (0.0, 0.0)

    @classmethod
    def of(cls, flags: Flags, row_numbers: Ints) -> "Marked":
        at = np.flatnonzero(flags)
        return cls(len(at), tuple(row_numbers[at[:5]].tolist()))

    def with_farthest(self, values: Floats, centre: float) -> "Marked":
        """Note which of the marked rows' values lies farthest from the centre."""
        if not len(values):
            return self
        value = float(values[np.argmax(abs(values - centre))])
        return replace(self, farthest=(abs(value - centre), value))

    def merge(self, later: "Marked") -> "Marked":
        farthest = max(self.farthest, later.farthest, key=lambda pair: pair[0])
        return Marked(self.count + later.count, (self.rows + later.rows)[:5], farthest)


Marks = Mapping[tuple[str, ...], Marked]
"""Under a reason alone, or a reason and a column."""


@dataclass(frozen=True)
class Predicted:
    """New columns with a value for each stored row, in the table's parts, and what to know of them.

    ``levels`` are the labels that can be predicted.
    """

    frames: Parts[pl.DataFrame]
    columns: Sequence[str]
    n: int
    n_extrapolated: int
    marks: Marks
    outcome: str = ""
    levels: tuple[str, ...] = ()
    used: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, pieces: Parts[Table], predict: Callable[[Table], tuple[pl.DataFrame, Marks]]
    ) -> "Predicted":
        """Predict each piece once, and add up what was marked."""

        def step(piece: Table) -> tuple[pl.DataFrame, _Summary]:
            frame, marks = predict(piece)
            n = len(frame) - frame["predicted"].null_count()
            return frame, (frame.columns, n, int(frame["extrapolated"].sum()), marks)

        frames, summaries = pieces.map(step).stored_apart(2, _WORK)
        return cls(frames, *summaries.reduce(_merged, _WORK))

    def beside(self, table: Table, names: Sequence[str]) -> Table:
        """The table with the new columns under these names, held as its own columns are."""
        levels = {"predicted": self.levels, "extrapolated": ("false", "true")}
        for name, own in zip(names, self.columns, strict=True):
            labels = levels.get(own, ())
            column = Column(name, "category" if labels else "number", labels, declared=True)
            table = table.with_column(column, self.frames.map(partial(_column, own, labels)))
        return replace(table, source=replace(table.source, cells=None))


_Summary = tuple[Sequence[str], int, int, Marks]


def _merged(first: _Summary, second: _Summary) -> _Summary:
    marks = {key: marked.merge(second[3][key]) for key, marked in first[3].items()}
    return first[0], first[1] + second[1], first[2] + second[2], marks


def _column(name: str, labels: Sequence[str], frame: pl.DataFrame) -> pl.Series:
    values = frame.get_column(name).alias("")
    return values.cast(pl.String).cast(pl.Enum(labels)) if labels else values


def conformed(table: Table, name: str, kind: str, unit: str | None) -> Table:
    """The table with this column as the numbers or dates that the model knew."""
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
