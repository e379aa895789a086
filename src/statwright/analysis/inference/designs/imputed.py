"""A comparison's table, laid out for imputation: gaps kept, and a column for each condition."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from statwright.analysis.inference.designs.layout import CaseCount, Comparison, GroupLayout
from statwright.analysis.inference.figures import OutcomeKind
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option, read_option
from statwright.numerics.arrays import Flags
from statwright.table.arrays import table_of, with_levels
from statwright.table.events import event_of
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

_MOST_GROUPS = 30


@frozen
class GappedGroups(Comparison):
    """``names`` hold the outcome: one column, or if the design is paired one for each condition.

    ``counted`` are the codes of the levels whose shares are compared.
    """

    table: Table
    kind: OutcomeKind
    names: tuple[str, ...]
    counted: tuple[int, ...] = ()

    @property
    def columns(self) -> list[str]:
        return [*self.names] if self.paired else [*self.names, self.by]

    @property
    def levels(self) -> tuple[str, ...]:
        return self.table.column(self.names[0]).levels


def gapped_groups(
    table: Table, layout: GroupLayout, kind: OutcomeKind, auxiliary: Sequence[str]
) -> GappedGroups:
    if layout.by is None and not layout.paired:
        raise StatwrightError(
            "Separate groups in columns have no gaps to impute, only different lengths. "
            f"Leave out {option('missing')} or {option('independent')}."
        )
    if kind == "number":
        table = table.as_numbers(*layout.columns, purpose=layout.purpose)
    else:
        table = on_shared_levels(table, layout.columns)
    names, by, outcome = layout.columns, layout.by, table.column(layout.columns[0])
    labels, basis = names, CaseCount(table.n, columns=layout.names)
    if by is None:
        outcome = replace(outcome, name="")
    else:
        table = on_shared_levels(layout.grouped(table, by, _MOST_GROUPS), [by])
        labels = table.column(by).levels
    if by is not None and layout.subject is not None:
        table = table.as_labels(layout.subject)
        used = RowsUsed.of(table, [by, layout.subject])
        basis = CaseCount(used.n, used.n_dropped, used.findings, columns=layout.names)
        table, by = _widened(table, layout, auxiliary), None
        names = tuple(table.columns)[: len(labels)]
    basis = replace(basis, n_subjects=None if by else table.n)
    design = Comparison(outcome, layout.by or "", labels, basis)
    design.require_groups("a comparison")
    counted = _counted(table, names, layout.event) if kind == "category" else ()
    return GappedGroups(*design.identity, table, kind, names, counted)


def on_shared_levels(table: Table, names: Sequence[str]) -> Table:
    """The columns as labels, with the levels that occur in any of them."""
    table = table.as_labels(*names)
    every = (level for name in names for level in table.column(name).levels)
    seen = {label for name in names for label in table.distinct_values(name)}
    levels = tuple(level for level in dict.fromkeys(every) if level in seen)
    columns = [table.column(name) for name in names]
    if columns[0].type == "ordinal" and len({column.levels for column in columns}) > 1:
        raise StatwrightError(
            f"The levels of {words.listing(names)} differ. Give each one {read_option('order')}."
        )
    for name in names:
        table = with_levels(table, name, levels)
    return table


def _counted(table: Table, names: Sequence[str], event: str | None) -> tuple[int, ...]:
    levels = table.column(names[0]).levels
    if len(levels) > 2 and event is None:
        return tuple(range(1, len(levels)))
    if not levels:
        raise StatwrightError(f"Cannot compare {words.listing(names)}: there are no values.")
    counts = np.zeros(len(levels))
    for tally in map(table.tally, names):
        counts[tally.values.astype(np.intp)] += tally.counts
    return (event_of(levels, counts.tolist(), event, words.listing(names)),)


def _widened(table: Table, layout: GroupLayout, auxiliary: Sequence[str]) -> Table:
    """One row for each subject. A condition that a subject has no row for becomes a gap."""
    name, by, subject = layout.names[:3]
    texts = table.names("text", "identifier")
    table = table.as_labels(*(other for other in auxiliary if other in texts))
    batch = table.collect([name, by, subject, *auxiliary])
    batch = batch.take(batch.present(by) & batch.present(subject))
    who, rows = np.unique(batch[subject], return_inverse=True)
    labels = table.column(by).levels
    if np.bincount(rows * len(labels) + batch[by], batch.weights).max(initial=0) > 1:
        repeats = f"a {subject} has more than one row for one {by}"
        raise layout.refusal(f"{repeats}. Average or remove the repeats.")

    def gathered(source: str, chosen: Flags | bool) -> Any:
        chosen = batch.present(source) & chosen
        values = np.full(len(who), -1 if table.column(source).is_labelled else np.nan)
        values[rows[chosen]] = batch[source][chosen]
        if np.any(values[rows[chosen]] != batch[source][chosen]):
            needs = f"An {option('auxiliary')} column needs one value for each {subject}"
            raise StatwrightError(f"{needs}, and {source} has more.")
        return values

    parts = [(name, f"{name}[{label}]", batch[by] == code) for code, label in enumerate(labels)]
    parts += [(other, other, True) for other in auxiliary]
    columns = {new: replace(table.column(source), name=new) for source, new, _ in parts}
    return table_of(table, columns, {new: gathered(source, rows) for source, new, rows in parts})
