"""Counts of a label in each group."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np

from statwright.analysis.inference.designs.layout import CaseCount, Comparison, GroupLayout
from statwright.analysis.inference.designs.matched import match
from statwright.analysis.inference.designs.samples import placed
from statwright.analysis.inference.figures import Row
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option, other_verb
from statwright.methods import rcode
from statwright.numerics.arrays import Floats, count_codes
from statwright.numerics.contingency import CountsOf
from statwright.numerics.tally import Tally, TallyOf
from statwright.table.column import Column
from statwright.table.events import event_of
from statwright.table.table import Table

_MOST_CELLS, _MOST_LABELS, _MOST_PAIRED_LEVELS = 5_000_000, 1000, 50


@frozen(eq=False)
class Cross(Comparison):
    """``counts`` has a row for each group and a column for each of the outcome's levels.

    With ``strata`` it has a layer for each of their levels first. For paired data the rows are
    conditions, and ``pairs`` holds the square table of each pair of them. In R the table is ``x``.
    """

    counts: Floats
    pairs: tuple[Floats, ...] = ()
    strata: Column | None = None

    @property
    def levels(self) -> tuple[str, ...]:
        return self.outcome.levels

    def cells(self, **figures: Floats) -> list[Row]:
        """A row for each count, with its own value of each of these figures."""
        lists = {name: values.tolist() for name, values in figures.items()}
        return [
            {"group": label, "level": level, "count": int(self.counts[i, j])}
            | {name: values[i][j] for name, values in lists.items()}
            for i, label in enumerate(self.labels)
            for j, level in enumerate(self.levels)
        ]

    def require_variation(self, test: str) -> None:
        self.require_groups(test)
        totals = self.counts.reshape(-1, len(self.levels)).sum(axis=0)
        if np.count_nonzero(totals) < 2:
            only = words.quoted(self.levels[int(np.argmax(totals))])
            name = self.outcome.name or "the outcome"
            raise self.refusal(f"{name} is constant (all {only}), so there is nothing to compare.")


def _ordered(column: Column, totals: Floats, event: str | None, event_first: bool) -> list[int]:
    """The levels that occur. The event leads if one was named, or if there are two levels."""
    used = np.flatnonzero(totals).tolist()
    if event is None and not (event_first and len(used) == 2):
        return used
    known = used if event is None else list(range(len(column.levels)))
    labels = [column.levels[code] for code in known]
    first = known[event_of(labels, totals[known].tolist(), event, column.name or "The outcome")]
    return [first, *(code for code in used if code != first)]


def cross_of(table: Table, layout: GroupLayout) -> Cross:
    """Count the combinations that occur. A named event is set against all other levels.

    Two columns without ``by`` are the rows and the columns of a table, in level order as in R.
    """
    if layout.by is None and len(layout.columns) != 2:
        raise StatwrightError(f"Name two columns, or one column and another with {option('by')}.")
    by, outcome = layout.columns if layout.by is None else (layout.by, *layout.columns)
    within, event, event_first = layout.within, layout.event, layout.by is not None
    names = [*([within] if within else []), by, outcome]
    layout = replace(layout, columns=(outcome,), by=by)
    for name in names:
        table = layout.grouped(table, name, _MOST_CELLS if name == within else _MOST_LABELS)
    sizes = tuple(len(table.column(name).levels) for name in names)
    if np.prod(sizes) > _MOST_CELLS:
        raise layout.refusal(f"that takes more than {_MOST_CELLS:,} cells.")
    basis, counts = CaseCount.of(table, names[::-1]), table.fold(CountsOf(tuple(names), sizes))
    flat = counts.sum(axis=0) if within else counts
    rows = np.flatnonzero(flat.sum(axis=1))
    labels = tuple(table.column(by).levels[code] for code in rows)
    order = _ordered(table.column(outcome), flat.sum(axis=0), event, event_first)
    column, counts, in_r = _outcome(table.column(outcome), counts[..., rows, :], order, event)
    margins = [rcode.factor(by, labels, "d$", most=None), in_r]
    margins += [f"d${rcode.name(within)}"] if within else []
    basis = basis.then_in_r(f"x <- {rcode.call('table', *margins)}")
    strata = table.column(within) if within else None
    return Cross(column, by, labels, basis, counts, strata=strata)


def _outcome(
    column: Column, counts: Floats, order: list[int], event: str | None
) -> tuple[Column, Floats, str]:
    """The outcome with its levels in this order, its counts, and its factor in R."""
    levels, counts = tuple(column.levels[code] for code in order), counts[..., order]
    in_r = rcode.factor(column.name, levels, "d$", most=None)
    if event is not None and len(levels) != 2:
        counts = np.stack([counts[..., 0], counts[..., 1:].sum(axis=-1)], axis=-1)
        values = rcode.labelled(column.name, levels[:1], "d$")
        in_r = f"factor({values} == {rcode.labels(levels[:1])}, c(TRUE, FALSE))"
        levels = (levels[0], f"not {levels[0]}")
    return replace(column, levels=levels, unit=None, type="category"), counts, in_r


def within_strata(table: Table, layout: GroupLayout) -> Cross:
    if layout.within is None:
        raise StatwrightError(f"Name the column to hold fixed with {option('within')}.")
    return cross_of(table, layout)


def event_counts(table: Table, layout: GroupLayout) -> Cross:
    """The event against all other labels, in one sample or in each group."""
    if len(layout.columns) > 1:
        raise StatwrightError(
            f"Name one column, with {option('by')} for groups. For pairs, use "
            f"{other_verb('test mcnemar')}."
        )
    if layout.by is None:
        return frequencies_of(table, layout, binary=True)
    cross = cross_of(table, layout)
    if len(cross.levels) > 2:
        raise _too_many_levels(cross.outcome)
    return cross


def frequencies_of(table: Table, layout: GroupLayout, *, binary: bool = False) -> Cross:
    """One row of counts: of every level, used or not, or else of the event and all the rest."""
    (name,), event = layout.columns, layout.event
    table = layout.grouped(table, name)
    column, basis = table.column(name), CaseCount.of(table, [name])
    counts = table.fold(CountsOf((name,), (len(column.levels),)))
    if binary and event is None:
        if len(column.levels) > 2:
            raise _too_many_levels(column)
        event = column.levels[event_of(column.levels, counts.tolist(), None, name)]
    order = _ordered(column, counts, event, True) if binary else list(range(len(counts)))
    column, counts, in_r = _outcome(column, counts[None], order, event)
    return Cross(column, "", (name,), basis.then_in_r(f"x <- t(table({in_r}))"), counts)


def _too_many_levels(column: Column) -> StatwrightError:
    levels = words.listing(map(words.quoted, column.levels))
    found = f"{column.name} has {len(column.levels):,} values ({levels})"
    return StatwrightError(f"{found}. Name the one to count with {option('event')}.")


def matched_cross(table: Table, layout: GroupLayout) -> Cross:
    """The same subjects' labels under each condition."""
    for name in layout.columns:
        table = layout.grouped(table, name, _MOST_PAIRED_LEVELS)
    columns = [table.column(name) for name in layout.columns]
    varied = [{*column.levels} for column in columns if len(column.levels) > 1]
    if any(first.isdisjoint(second) for first, second in combinations(varied, 2)):
        raise layout.refusal(
            "they have no label in common, so they do not measure the same thing. For the "
            f"association of two columns, use {other_verb('test independence')}."
        )
    levels = tuple(dict.fromkeys(level for column in columns for level in column.levels))
    columns = [replace(column, levels=levels, type="category", unit=None) for column in columns]
    design, wide = match(placed(table, columns), layout, columns)
    size = len(levels)
    counts = np.array([_spread(tally, size) for tally in wide.summarise(TallyOf)])
    cells = wide.summarise(TallyOf, partial(_cells, size))
    order = _ordered(design.outcome, counts.sum(axis=0), layout.event, True)
    # Each column of ``merged`` gathers the levels that count as one.
    outcome, merged, _ = _outcome(design.outcome, np.eye(size), order, layout.event)
    pairs = tuple(merged.T @ _spread(t, size * size).reshape(size, size) @ merged for t in cells)
    as_events = [f"m <- 2 - (m == {order[0] + 1})"] if len(outcome.levels) == 2 else []
    basis = design.basis.then_in_r(*as_events)
    return Cross(outcome, design.by, design.labels, basis, counts @ merged, pairs)


def _cells(size: int, columns: Sequence[Floats]) -> Iterable[Floats]:
    return ((first - 1) * size + second for first, second in combinations(columns, 2))


def _spread(tally: Tally, size: int) -> Floats:
    return count_codes(tally.values.astype(np.intp) - 1, size, tally.counts)
