"""What the chart builders share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from statwright.core import words
from statwright.core.charts import Axis, Chart, Figure, Layer, Mark, Values
from statwright.core.rows import Row
from statwright.numerics.fold import ByGroup, Fold, InCompleteRows
from statwright.numerics.tally import Tally, TallyOf
from statwright.table.arrays import with_levels
from statwright.table.column import Column
from statwright.table.table import Table

T = TypeVar("T")
MOST_COLOURS = 12


@dataclass(frozen=True)
class Drawing:
    """A figure, the numbers in it as tables, and notes on whatever it leaves out.

    ``key`` has the sentences that say what its marks stand for.
    """

    figure: Figure
    tables: Mapping[str, Sequence[Row]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    key: tuple[str, ...] = ()


@dataclass(frozen=True)
class Groups(Generic[T]):
    """Something for each level of the column ``by``. With no ``by``, one part with no label."""

    parts: Mapping[str, T]
    by: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def legend(self) -> Axis:
        return Axis(self.by, labels=tuple(self.parts)) if self.by else Axis()

    @property
    def scope(self) -> str:
        """How a sentence on these groups begins. ``notes`` say which groups were left out."""
        among = f"Among {len(self.parts)} large groups of"
        return f"{among if self.notes else 'By'} {self.by}"

    def title(self, subject: str) -> str:
        return f"{subject} by {self.by}" if self.by else subject

    def key(self, label: str) -> dict[str, Any]:
        """The field that names the group in a row of a table."""
        return {"group": label} if self.by else {}

    def rows(self, label: str, **columns: Values) -> list[Row]:
        """A group's rows of a table, from its columns."""
        plain = (own.tolist() if isinstance(own, np.ndarray) else own for own in columns.values())
        lines = zip(*plain, strict=True)
        return [self.key(label) | dict(zip(columns, line, strict=True)) for line in lines]

    def layer(self, mark: Mark, rows: Sequence[Row], x: str, y: str, **style: Any) -> Layer:
        """Marks at two fields of such rows, coloured by group."""
        group = pluck(rows, "group") if self.by else None
        return Layer(mark, pluck(rows, x), pluck(rows, y), group=group, **style)

    def chart(self, subject: str, x: Axis, y: Axis, caption: str, *layers: Layer) -> Chart:
        return Chart(self.title(subject), x, y, layers, self.legend, caption)


def grouped(
    table: Table, fold: Fold[Any, T], by: str | None, most: int = MOST_COLOURS
) -> Groups[T]:
    """A fold's result in each of the largest groups of a label column."""
    if by is None:
        return Groups({"": table.fold(fold)})
    levels, (codes, notes) = table.column(by).levels, _largest(table, fold.columns, by, most)
    found = table.fold(ByGroup(fold, by, only=tuple(codes)))
    return Groups({levels[code]: found[code] for code in codes}, by, notes)


def _largest(
    table: Table, names: Sequence[str], by: str, most: int
) -> tuple[list[int], tuple[str, ...]]:
    """The codes of the groups to draw, and a note if there are others."""
    sizes = table.tally(by)
    if len(sizes) > most:
        sizes = table.fold(InCompleteRows(TallyOf(by), (by, *names)))
    note = f"Only the {most} largest of the {words.counted(len(sizes), 'group')} are drawn."
    sizes = sizes.loaded()
    largest = sizes.values[np.sort(np.argsort(-sizes.counts, kind="stable")[:most])]
    return list(map(int, largest)), (note,) if len(sizes) > most else ()


def tallies(table: Table, name: str, by: str | None, most: int = MOST_COLOURS) -> Groups[Tally]:
    """A column's tally in each group that has any values."""
    if by is None:
        return Groups({"": table.tally(name)})
    codes, notes = _largest(table, [name], by, most)
    labels = [table.column(by).levels[code] for code in codes]
    [found] = with_levels(table, by, labels).tallies_by([name], by)
    return Groups({labels[code]: t for code, t in found.items() if t.n}, by, notes)


def axis_of(
    column: Column, *, whole: bool = False, limits: tuple[float, float] | None = None
) -> Axis:
    """The axis for a number or date column."""
    if column.type == "date":
        return Axis(column.heading, "date", limits=limits)
    return Axis(column.heading, "whole" if whole else "linear", limits=limits)


def shown(column: Column, value: float, spread: float | None = None) -> str:
    """A number or a date of this column, for a sentence or a tooltip."""
    if column.type == "date":
        return words.iso_date(value, with_time=column.has_time).replace("T", " ")
    text = words.number(value, spread=spread)
    return text.replace(",", "") if abs(value) < 10_000 else text


def pluck(rows: Iterable[Row], name: str) -> list[Any]:
    return [row[name] for row in rows]
