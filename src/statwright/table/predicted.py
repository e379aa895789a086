"""What applying a saved model of any kind to a new table takes, and what it gives."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import polars as pl

from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.table.series import label_of
from statwright.table.table import Table


@dataclass(frozen=True)
class Predicted:
    """New columns with a value for each stored row, and what to know about them."""

    frame: pl.DataFrame
    outcome: str
    used: tuple[str, ...]
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]


def conformed(table: Table, name: str, kind: str, unit: str | None) -> Table:
    """The table with this column as the numbers or dates that the model knew."""
    column = table.column(name)
    if kind == "date" and column.type != "date" and table.engine.distinct(name, 0).n:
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
            return label_of(float(label)) if len(label) < 16 else label
        return label.casefold()

    spellings = Counter(map(key, levels))
    known = {key(level): level for level in levels if spellings[key(level)] == 1}
    return [known.get(key(label), label) for label in labels]
