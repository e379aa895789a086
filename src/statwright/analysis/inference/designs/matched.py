"""Repeated measures: one row for each subject, and one column for each condition."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations
from typing import Generic, TypeVar

import numpy as np

from statwright.analysis.inference import rcode
from statwright.analysis.inference.designs.comparison import Comparison
from statwright.analysis.inference.designs.layout import GroupLayout, basis_of, grouped_by
from statwright.analysis.inference.designs.subjects import Subjects
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option
from statwright.engine.abreast import Family
from statwright.engine.parts import Parts
from statwright.numerics.arrays import Floats
from statwright.numerics.decimals import difference
from statwright.numerics.fold import Batch, Fold
from statwright.numerics.tally import TallyOf
from statwright.table.column import Column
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


def differences(columns: Sequence[Floats], pairs: slice = slice(None)) -> Iterable[Floats]:
    """For each pair of conditions, or these of them, the first minus the second."""
    return (difference(first, second) for first, second in [*combinations(columns, 2)][pairs])


def with_differences(columns: Sequence[Floats]) -> Iterable[Floats]:
    return chain(columns, differences(columns))


@dataclass(frozen=True)
class Wide:
    """The number columns ``names`` hold the conditions. In R they are the matrix ``m``."""

    table: Table
    names: tuple[str, ...]

    def summarise(self, summariser: Summariser[S], derive: Derive = list) -> tuple[S, ...]:
        """For summaries that stay small, such as moments or the tallies of labels."""
        return tuple(self.table.fold(_Across(self.names, derive, summariser(""))))

    def pieces(self, derive: Derive) -> Parts[Family]:
        """Each part's tally of each derived column."""
        fold = _Across(self.names, derive, TallyOf(""))
        return self.table.pieces(self.names).map(lambda piece: piece.fold(fold))

    def cases(self) -> list[Floats]:
        """The complete rows, if known to be few, sorted so that their order leaves no trace."""
        names = self.names
        complete = self.table.pieces(names).map(lambda p: p.collect(names).complete(*names))
        batch = Batch.joined(complete.gather())
        rows = np.lexsort([batch[name] for name in self.names])
        if batch.weights is not None:
            rows = np.repeat(rows, batch.weights[rows].astype(np.intp))
        return [batch[name][rows] for name in self.names]


def match(table: Table, layout: GroupLayout, outcomes: Sequence[Column]) -> tuple[Comparison, Wide]:
    """Line up the conditions. The table holds the ``outcomes`` as numbers."""
    if layout.by is not None and layout.subject is not None:
        return _by_subject(table, outcomes[0], layout.by, layout.subject, layout.purpose)
    if len(outcomes) > MOST_CONDITIONS:
        raise StatwrightError(f"At most {MOST_CONDITIONS} paired columns can be compared.")
    bound = rcode.call("cbind", *(rcode.scores(column, "d$") for column in outcomes))
    basis = basis_of(table, layout.columns, f"m <- na.omit({bound})")
    unnamed = replace(outcomes[0], name="", unit=None)
    design = Comparison(unnamed, "", layout.columns, replace(basis, n_subjects=basis.n))
    return design, Wide(table, layout.columns)


def _by_subject(
    table: Table, outcome: Column, by: str, subject: str, purpose: str
) -> tuple[Comparison, Wide]:
    table = grouped_by(table, by, purpose, MOST_CONDITIONS)
    levels = table.column(by).levels
    subjects = Subjects(table, outcome.name, by, subject, len(levels))
    for _, who, level in subjects.census.repeats:
        raise StatwrightError(
            f"Cannot {purpose}: {subject} {words.quoted(who)} has more than one row "
            f"where {by} is {words.quoted(levels[level])}. "
            "Each subject needs one value for each condition: average or remove the repeats."
        )
    used, n_complete = np.flatnonzero(subjects.census.counts), int(subjects.census.counts.sum())
    labels = tuple(levels[code] for code in used)
    if not labels or not (wide := Wide(*subjects.lined_up(used))).table.n:
        raise StatwrightError(
            f"Cannot {purpose}: no {subject} has a value for every level of {by}. If the groups "
            f"hold different subjects, leave out {option('subject')}."
        )
    cell = f"list(d${rcode.name(subject)}, {rcode.factor(by, labels, 'd$')})"
    setup = f"m <- na.omit(tapply({rcode.scores(outcome, 'd$')}, {cell}, mean, na.rm = TRUE))"
    n, n_subjects = wide.table.n * len(labels), wide.table.n
    gaps = {f"{outcome.name}, {by} or {subject}": table.n - n_complete}
    gaps[f"match by {subject} in some level of {by}"] = n_complete - n
    lost = RowsUsed(n, table.n - n, tuple(gap for gap in gaps.items() if gap[1])).findings
    findings = tuple(replace(finding, columns=(outcome.name, by, subject)) for finding in lost)
    basis = basis_of(table, [outcome.name, by], setup)
    basis = replace(basis, n=n, n_dropped=table.n - n, findings=findings, n_subjects=n_subjects)
    return Comparison(outcome, by, labels, basis), wide
