"""Repeated measures: one row for each subject, and one column for each condition."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Generic, TypeVar

import numpy as np
import polars as pl

from statwright.analysis.inference import rcode
from statwright.analysis.inference.layout import Layout, basis_of, grouped_by
from statwright.analysis.inference.records import Design
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.decimals import difference
from statwright.numerics.fold import Batch, Fold
from statwright.table.column import Column
from statwright.table.engine import Engine
from statwright.table.memory import MemoryEngine
from statwright.table.series import label_of
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

S = TypeVar("S")
Summariser = Callable[[str], Fold[S, S]]
Derive = Callable[[Sequence[Floats]], Iterable[Floats]]
MOST_CONDITIONS = 50


@dataclass(frozen=True)
class _Across(Generic[S]):
    """A fold over each column that ``derive`` makes, row by row, from the complete rows."""

    columns: Sequence[str]
    derive: Derive
    fold: Fold[S, S]

    def step(self, batch: Batch) -> list[S]:
        batch = batch.complete(*self.columns)
        made = self.derive([batch[name] for name in self.columns])
        return [self.fold.step(replace(batch, columns={"": values})) for values in made]

    def merge(self, first: list[S], second: list[S]) -> list[S]:
        return list(map(self.fold.merge, first, second))

    def finish(self, state: list[S]) -> list[S]:
        return state


def differences(columns: Sequence[Floats]) -> Iterable[Floats]:
    """For each pair of conditions, the first minus the second."""
    return (difference(first, second) for first, second in combinations(columns, 2))


@dataclass(frozen=True)
class Wide:
    """The number columns ``names`` hold the conditions. In R they are the matrix ``m``."""

    engine: Engine
    names: tuple[str, ...]

    def summarise(self, summariser: Summariser[S], derive: Derive = list) -> tuple[S, ...]:
        return tuple(self.engine.fold(_Across(self.names, derive, summariser(""))))

    def cases(self) -> list[Floats]:
        """The complete rows themselves, sorted so that their stored order leaves no trace."""
        batch = self.engine.collect(self.names).complete(*self.names)
        rows = np.lexsort([batch[name] for name in self.names])
        if batch.weights is not None:
            rows = np.repeat(rows, batch.weights[rows].astype(np.intp))
        return [batch[name][rows] for name in self.names]


def match(table: Table, layout: Layout, outcomes: Sequence[Column]) -> tuple[Design, Wide]:
    """Line up the conditions. The table holds the ``outcomes`` as numbers."""
    if layout.by is not None and layout.subject is not None:
        return _by_subject(table, outcomes[0], layout.by, layout.subject, layout.purpose)
    if len(outcomes) > MOST_CONDITIONS:
        raise StatwrightError(f"At most {MOST_CONDITIONS} paired columns can be compared.")
    bound = rcode.call("cbind", *(rcode.scores(column, "d$") for column in outcomes))
    basis = basis_of(table, layout.columns, f"m <- na.omit({bound})")
    unnamed = replace(outcomes[0], name="", unit=None)
    design = Design(unnamed, "", layout.columns, replace(basis, n_subjects=basis.n))
    return design, Wide(table.engine, layout.columns)


def _by_subject(
    table: Table, outcome: Column, by: str, subject: str, purpose: str
) -> tuple[Design, Wide]:
    table = grouped_by(table, by, purpose, MOST_CONDITIONS)
    names = table.engine.to_polars([subject]).to_series()
    numbered = names.rank("dense").cast(pl.Int64).fill_null(0).to_numpy() - 1
    batch = table.engine.collect([outcome.name, by])
    batch = replace(batch, columns={**batch.columns, subject: numbered})
    rows = np.flatnonzero(batch.present(by) & batch.present(subject) & batch.present(outcome.name))
    used = np.flatnonzero(np.bincount(batch[by][rows]))
    labels = tuple(table.column(by).levels[code] for code in used)
    cells = numbered[rows] * len(used) + np.searchsorted(used, batch[by][rows])
    if (
        repeat := _first_repeat(cells, None if batch.weights is None else batch.weights[rows])
    ) >= 0:
        raise StatwrightError(
            f"Cannot {purpose}: {subject} {words.quoted(label_of(names[int(rows[repeat])]))} has "
            f"more than one row where {by} is {words.quoted(labels[cells[repeat] % len(used)])}. "
            "Each subject needs one value for each condition: average or remove the repeats."
        )
    grid = np.full((int(numbered.max(initial=-1)) + 1, len(used)), np.nan)
    grid.ravel()[cells] = batch[outcome.name][rows]
    grid = grid[~np.isnan(grid).any(axis=1)]
    if not grid.size:
        raise StatwrightError(
            f"Cannot {purpose}: no {subject} has a value for every level of {by}. If the groups "
            "hold different subjects, leave out --subject."
        )
    cell = f"list(d${rcode.name(subject)}, {rcode.factor(by, labels, 'd$')})"
    setup = f"m <- na.omit(tapply({rcode.scores(outcome, 'd$')}, {cell}, mean, na.rm = TRUE))"
    basis = replace(
        basis_of(table, [outcome.name, by], setup),
        n=grid.size,
        n_dropped=table.n - grid.size,
        findings=_unmatched(table, grid.size, batch.take(rows).n, (outcome.name, by, subject)),
        n_subjects=len(grid),
    )
    columns = [pl.Series(str(place), values) for place, values in enumerate(grid.T)]
    wide = Wide(MemoryEngine.of(columns), tuple(column.name for column in columns))
    return Design(outcome, by, labels, basis), wide


def _first_repeat(cells: Ints, weights: Floats | None) -> int:
    """The position of a row whose cell has more than one case, or -1."""
    repeated = np.flatnonzero(np.bincount(cells, weights)[cells] > 1)
    return int(repeated[0]) if len(repeated) else -1


def _unmatched(
    table: Table, n: int, n_complete: int, names: tuple[str, str, str]
) -> tuple[Finding, ...]:
    outcome, by, subject = names
    gaps = (
        (f"{outcome}, {by} or {subject}", table.n - n_complete),
        (f"match by {subject} in some level of {by}", n_complete - n),
    )
    found = RowsUsed(n, table.n - n, tuple(gap for gap in gaps if gap[1])).findings
    return tuple(replace(finding, columns=names) for finding in found)
