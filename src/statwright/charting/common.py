"""What the chart builders share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field
from typing import Any, Generic, TypeVar

import numpy as np

from statwright.core import words
from statwright.core.charts import Axis, Chart, Figure, Layer, Mark, Values
from statwright.core.frozen import frozen
from statwright.core.rows import Row
from statwright.numerics.arrays import Floats, count_codes
from statwright.numerics.fold import Batch, ByGroup, Fold, Summing
from statwright.numerics.tally import Tally
from statwright.table.arrays import with_levels
from statwright.table.column import Column
from statwright.table.table import Table

T = TypeVar("T")
MOST_COLOURS = 12
# Up to so many groups, a sentence covers those that are not drawn too.
MOST_TOLD = 300


@frozen
class Drawing:
    """A figure, the numbers in it as tables, and notes on whatever it leaves out.

    ``key`` has the sentences that say what its marks stand for.
    """

    figure: Figure
    tables: Mapping[str, Sequence[Row]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    key: tuple[str, ...] = ()


@frozen
class Groups(Generic[T]):
    """Something for each level of the column ``by``. With no ``by``, one part with no label.

    The ``parts`` are drawn. Of the ``n_left_out`` further groups, ``others`` has all or none.
    """

    parts: Mapping[str, T]
    by: str | None = None
    notes: tuple[str, ...] = ()
    n_left_out: int = 0
    others: Mapping[str, T] = field(default_factory=dict)

    @property
    def legend(self) -> Axis:
        return Axis(self.by, labels=tuple(self.parts)) if self.by else Axis()

    @property
    def known(self) -> dict[str, T]:
        return {**self.parts, **self.others}

    @property
    def scope(self) -> str:
        """How a sentence on the known groups begins."""
        groups = f"{len(self.parts) + self.n_left_out:,} groups of {self.by}"
        if len(self.others) < self.n_left_out:
            return f"Among the {groups}, with only {len(self.parts)} shown"
        return f"Over all {groups}" if self.others else f"By {self.by}"

    def scoped(self, clause: str) -> str:
        """A sentence that says which groups it covers, if some are not drawn."""
        return f"{self.scope}, {clause}" if self.n_left_out else words.capital(clause)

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


@frozen
class LevelTotals(Summing):
    """Each level's count of complete rows, above its sum of the last column if there are more."""

    columns: Sequence[str]
    size: int

    def step(self, batch: Batch) -> Floats:
        batch = batch.complete(*self.columns)
        codes, weights = batch[self.columns[0]], batch.weights
        counts = count_codes(codes, self.size, weights)
        if len(self.columns) == 1:
            return np.array([counts, counts])
        values = batch[self.columns[-1]] * (1.0 if weights is None else weights)
        return np.array([counts, count_codes(codes, self.size, values)])


@frozen
class _GroupChoice:
    """The codes of the groups that are drawn and of those left out, and a note on the choice."""

    drawn: list[int]
    left_out: list[int] = field(default_factory=list)
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, table: Table, names: Sequence[str], by: str, most: int, *, from_both_ends: bool
    ) -> "_GroupChoice":
        """The largest. Among equals, the mean of the last number column decides."""
        if (n_levels := len(table.column(by).levels)) <= most:
            return cls(list(range(n_levels)))
        if len(present := table.tally(by)) <= most:
            return cls(list(map(int, present.loaded().values)))
        numbers = [name for name in names if not table.column(name).is_labelled]
        columns = [by, *(name for name in names if name not in numbers), *numbers]
        sizes, sums = table.fold(LevelTotals(columns, len(table.column(by).levels)))
        if len(used := np.flatnonzero(sizes)) <= most:
            return cls(used.tolist())
        # Fewer digits, so that the order in which rows were summed decides nothing.
        means = (sums[used] / sizes[used]).astype(np.float32) * bool(numbers)
        ranked = used[np.lexsort((-means, -sizes[used]))]
        note = f"The chart has {words.largest_of(sizes[used], most)}."
        if numbers and (edge := sizes[ranked[most - 1]]) == sizes[ranked[most]]:
            tied = np.flatnonzero(sizes[ranked] == edge)
            if from_both_ends:
                from_end = np.minimum(tied - tied[0], tied[-1] - tied)
                ranked[tied] = ranked[tied[np.argsort(from_end, kind="stable")]]
            which = f"the highest{' and lowest' * from_both_ends} mean {numbers[-1]}"
            larger = "the largest, and among equals " * (len(tied) < len(used))
            note = f"The chart has {most} of {len(used):,} groups: {larger}those with {which}."
        return cls(sorted(ranked[:most].tolist()), sorted(ranked[most:].tolist()), (note,))

    def codes(self, *, with_others: bool) -> list[int]:
        return self.drawn + self.left_out * (with_others and len(self.left_out) <= MOST_TOLD)

    def groups(self, column: Column, found: Mapping[int, T]) -> Groups[T]:
        parts, others = (
            {column.levels[code]: found[code] for code in codes if code in found}
            for codes in (self.drawn, self.left_out)
        )
        return Groups(parts, column.name, self.notes, len(self.left_out), others)


def grouped(
    table: Table,
    fold: Fold[Any, T],
    by: str | None,
    most: int = MOST_COLOURS,
    *,
    with_others: bool = False,
) -> Groups[T]:
    """A fold's result in each of the largest groups of a label column."""
    if by is None:
        return Groups({"": table.fold(fold)})
    choice = _GroupChoice.of(table, fold.columns, by, most, from_both_ends=False)
    only = tuple(sorted(choice.codes(with_others=with_others)))
    return choice.groups(table.column(by), table.fold(ByGroup(fold, by, only=only)))


def tallies(table: Table, name: str, by: str | None, most: int = MOST_COLOURS) -> Groups[Tally]:
    """A column's tally in each group that has any values."""
    if by is None:
        return Groups({"": table.tally(name)})
    choice, column = _GroupChoice.of(table, [name], by, most, from_both_ends=True), table.column(by)
    codes = choice.codes(with_others=True)
    [found] = with_levels(table, by, [column.levels[c] for c in codes]).tallies_by([name], by)
    return choice.groups(column, {codes[at]: tally for at, tally in found.items() if tally.n})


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
