"""Counts of a label in each group, from a table or as they were typed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from statwright.analysis.inference import rcode
from statwright.analysis.inference.designs.layout import (
    MOST_GROUPS,
    GroupLayout,
    basis_of,
    grouped_by,
)
from statwright.analysis.inference.designs.matched import match
from statwright.analysis.inference.designs.samples import (
    Figures,
    counts_listed,
    group_labels,
    placed,
    require_one_each,
)
from statwright.analysis.inference.records import CaseCount, Comparison
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.numerics.arrays import Floats, count_codes
from statwright.numerics.contingency import CountsOf
from statwright.numerics.tally import Tally, TallyOf
from statwright.table.column import Column
from statwright.table.events import event_of
from statwright.table.table import Table

_MOST_CELLS, _MOST_PAIRED_LEVELS = 5_000_000, 50
Event = str | int | bool | None


@dataclass(frozen=True, eq=False)
class Cross(Comparison):
    """``counts`` has a row for each group and a column for each of the outcome's levels.

    With strata it has a layer for each of them first. For paired data the rows are conditions,
    and ``pairs`` holds the square table of each pair of them. In R the table is ``x``.
    """

    counts: Floats
    pairs: tuple[Floats, ...] = ()

    @property
    def levels(self) -> tuple[str, ...]:
        return self.outcome.levels


def _ordered(column: Column, totals: Floats, event: Event, event_first: bool) -> list[int]:
    """The levels that occur. The event leads if one was named, or if there are two levels."""
    used = np.flatnonzero(totals).tolist()
    if event is None and not (event_first and len(used) == 2):
        return used
    known = used if event is None else list(range(len(column.levels)))
    labels = [column.levels[code] for code in known]
    wanted = None if event is None else words.label_of(event)
    first = known[event_of(labels, totals[known].tolist(), wanted, column.name or "The outcome")]
    return [first, *(code for code in used if code != first)]


def cross_of(
    table: Table,
    outcome: str,
    by: str,
    *,
    within: str | None = None,
    event: Event = None,
    event_first: bool = True,
) -> Cross:
    """Count the combinations that occur. A named ``event`` is set against all other levels."""
    names, purpose = [*([within] if within else []), by, outcome], f"compare {outcome} by {by}"
    for name in names:
        table = grouped_by(table, name, purpose, _MOST_CELLS if name == within else MOST_GROUPS)
    sizes = tuple(len(table.column(name).levels) for name in names)
    if np.prod(sizes) > _MOST_CELLS:
        raise StatwrightError(f"Cannot {purpose}: that takes more than {_MOST_CELLS:,} cells.")
    basis, counts = basis_of(table, names[::-1]), table.fold(CountsOf(tuple(names), sizes))
    flat = counts.sum(axis=0) if within else counts
    rows = np.flatnonzero(flat.sum(axis=1))
    labels = tuple(table.column(by).levels[code] for code in rows)
    order = _ordered(table.column(outcome), flat.sum(axis=0), event, event_first)
    column, counts, in_r = _outcome(table.column(outcome), counts[..., rows, :], order, event)
    margins = [rcode.factor(by, labels, "d$", most=MOST_GROUPS), in_r]
    margins += [f"d${rcode.name(within)}"] if within else []
    setup = (*basis.r_setup, f"x <- {rcode.call('table', *margins)}")
    return Cross(column, by, labels, replace(basis, r_setup=setup), counts)


def _outcome(
    column: Column, counts: Floats, order: list[int], event: Event
) -> tuple[Column, Floats, str]:
    """The outcome with its levels in this order, its counts, and its factor in R."""
    levels, counts = tuple(column.levels[code] for code in order), counts[..., order]
    in_r = rcode.factor(column.name, levels, "d$", most=MOST_GROUPS)
    if event is not None and len(levels) != 2:
        counts = np.stack([counts[..., 0], counts[..., 1:].sum(axis=-1)], axis=-1)
        values = rcode.labelled(column.name, levels[:1], "d$")
        in_r = f"factor({values} == {rcode.labels(levels[:1])}, c(TRUE, FALSE))"
        levels = (levels[0], f"not {levels[0]}")
    return replace(column, levels=levels, unit=None, type="category"), counts, in_r


def frequencies_of(table: Table, name: str, *, event: Event = None, binary: bool = False) -> Cross:
    """One row of counts: of every level, used or not, or else of the event and all the rest."""
    table = grouped_by(table, name, f"test {name}")
    column, basis = table.column(name), basis_of(table, [name])
    counts = table.fold(CountsOf((name,), (len(column.levels),)))
    if binary and event is None:
        if len(column.levels) > 2:
            raise too_many_levels(column)
        event = column.levels[event_of(column.levels, counts.tolist(), None, name)]
    order = _ordered(column, counts, event, True) if binary else list(range(len(counts)))
    column, counts, in_r = _outcome(column, counts[None], order, event)
    setup = (*basis.r_setup, f"x <- t(table({in_r}))")
    return Cross(column, "", (name,), replace(basis, r_setup=setup), counts)


def too_many_levels(column: Column) -> StatwrightError:
    levels = words.listing(map(words.quoted, column.levels))
    return StatwrightError(
        f"{column.name} has {len(column.levels):,} values ({levels}). Name the one to count with "
        "--event."
    )


def matched_cross(table: Table, layout: GroupLayout, event: Event = None) -> Cross:
    """The same subjects' labels under each condition."""
    for name in layout.columns:
        table = grouped_by(table, name, layout.purpose, _MOST_PAIRED_LEVELS)
    columns = [table.column(name) for name in layout.columns]
    varied = [{*column.levels} for column in columns if len(column.levels) > 1]
    if any(first.isdisjoint(second) for first, second in combinations(varied, 2)):
        raise StatwrightError(
            f"Cannot {layout.purpose}: they have no label in common, so they do not measure the "
            "same thing. For the association of two columns, use test independence."
        )
    levels = tuple(dict.fromkeys(level for column in columns for level in column.levels))
    columns = [replace(column, levels=levels, type="category", unit=None) for column in columns]
    design, wide = match(placed(table, columns), layout, columns)
    size = len(levels)
    counts = np.array([_spread(tally, size) for tally in wide.summarise(TallyOf)])
    cells = wide.summarise(TallyOf, partial(_cells, size))
    order = _ordered(design.outcome, counts.sum(axis=0), event, True)
    # Each column of ``merged`` gathers the levels that count as one.
    outcome, merged, _ = _outcome(design.outcome, np.eye(size), order, event)
    pairs = tuple(merged.T @ _spread(t, size * size).reshape(size, size) @ merged for t in cells)
    basis = design.basis
    if len(outcome.levels) == 2:
        basis = replace(basis, r_setup=(*basis.r_setup, f"m <- 2 - (m == {order[0] + 1})"))
    return Cross(outcome, design.by, design.labels, basis, counts @ merged, pairs)


def _cells(size: int, columns: Sequence[Floats]) -> Iterable[Floats]:
    return ((first - 1) * size + second for first, second in combinations(columns, 2))


def _spread(tally: Tally, size: int) -> Floats:
    return count_codes(tally.values.astype(np.intp) - 1, size, tally.counts)


def typed_counts(rows: Sequence[Sequence[float]], flag: str = "--table") -> Floats:
    counts = [counts_listed(row, flag) for row in rows]
    if len({len(row) for row in counts}) != 1:
        lengths = words.listing(str(len(row)) for row in counts) or "no"
        raise StatwrightError(
            f"The rows of {flag} must be equally long, but have {lengths} counts."
        )
    if not any(map(any, counts)):
        raise StatwrightError(f"Every count in {flag} is 0.")
    return np.array(counts, dtype=np.float64)


def _typed(counts: Floats, labels: Sequence[str], levels: Sequence[str]) -> Cross:
    setup = f"x <- {rcode.call('rbind', *map(rcode.numbers, counts))}"
    basis = CaseCount(int(counts.sum()), r_setup=(setup,))
    return Cross(Column("", "category", tuple(levels)), "", tuple(labels), basis, counts)


def typed_cross(table: Sequence[Sequence[float]]) -> Cross:
    """A row or a column with no cases says nothing, and is left out."""
    counts = typed_counts(table)
    rows, columns = np.flatnonzero(counts.sum(axis=1)), np.flatnonzero(counts.sum(axis=0))
    labels, levels = [f"row {i + 1}" for i in rows], [f"column {j + 1}" for j in columns]
    return _typed(counts[rows][:, columns], labels, levels)


def typed_frequencies(counts: Figures) -> Cross:
    row = typed_counts([counts_listed(counts, "--counts")], "--counts")
    return _typed(row, ["counts"], [f"category {j + 1}" for j in range(row.size)])


def typed_successes(successes: Figures, n: Figures) -> Cross:
    hits, sizes = counts_listed(successes, "--successes"), counts_listed(n, "--n", 1)
    require_one_each(successes=hits, n=sizes)
    for count, size in zip(hits, sizes, strict=True):
        if count > size:
            raise StatwrightError(f"There cannot be {count:,} successes in {size:,} trials.")
    counts = np.array([hits, np.subtract(sizes, hits)], dtype=np.float64).T
    return _typed(counts, group_labels(len(hits)), ["successes", "failures"])


def typed_pairs(table: Sequence[Sequence[float]]) -> Cross:
    """A square table, whose rows are the first measurement and whose columns are the second."""
    square = typed_counts(table)
    if square.shape[0] != square.shape[1]:
        raise StatwrightError("--table must be square for paired counts, such as 20,5;12,30.")
    cross = _typed(
        square,
        ["measurement 1", "measurement 2"],
        [f"category {j + 1}" for j in range(len(square))],
    )
    margins, basis = np.array([square.sum(axis=1), square.sum(axis=0)]), cross.basis
    return replace(cross, basis=replace(basis, n_subjects=basis.n), counts=margins, pairs=(square,))


def typed_strata(table: Sequence[Sequence[float]]) -> Cross:
    """Each row is the four counts of one stratum's 2 × 2 table, row by row."""
    strata = typed_counts(table)
    if strata.shape[1] != 4:
        raise StatwrightError("--table takes four counts for each stratum: a,b,c,d;a,b,c,d.")
    cross = _typed(strata, ["row 1", "row 2"], ["column 1", "column 2"])
    setup = (*cross.basis.r_setup, f"x <- array(t(x[, c(1, 3, 2, 4)]), c(2, 2, {len(strata)}))")
    return replace(
        cross, basis=replace(cross.basis, r_setup=setup), counts=strata.reshape(-1, 2, 2)
    )
