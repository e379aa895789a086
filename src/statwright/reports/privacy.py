"""What a report to share must not show: rows, identifiers and rare labels."""

from dataclasses import replace

import numpy as np

from statwright.analysis.describe.summary import Summary
from statwright.engine.series import from_codes, to_array
from statwright.table.arrays import with_levels
from statwright.table.table import Table

FEWEST_SHOWN = 5
RARE = "(rare labels)"
NOTE = (
    f"This page shows no rows, identifiers or free text. Labels in under {FEWEST_SHOWN} rows are "
    "pooled, in the relationships too. The least and greatest of each number and date remain."
)


def has_rare_labels(table: Table, name: str) -> bool:
    if not table.column(name).is_labelled:
        return False
    return bool((table.tally(name).loaded().counts < FEWEST_SHOWN).any())


def without_rare_labels(table: Table) -> Table:
    """Pool rare levels before anything is drawn, so that no chart or sentence can name one."""
    for name in table.names("category", "ordinal"):
        table = _pooled(table, name)
    return table


def for_models(table: Table) -> Table:
    """The same, but a pool that is itself rare becomes a gap: its mean would be a row's value."""
    table = without_rare_labels(table)
    for name in table.names("category"):
        levels, tally = table.column(name).levels, table.tally(name)
        if levels[-1:] == (RARE,) and len(tally) and tally.counts[-1] < FEWEST_SHOWN:
            table = with_levels(table, name, levels[:-1])
    return table


def _pooled(table: Table, name: str) -> Table:
    column, tally = table.column(name), table.tally(name).loaded()
    common = [
        int(c) for c in tally.values[tally.counts >= FEWEST_SHOWN] if column.levels[int(c)] != RARE
    ]
    if len(common) == len(tally):
        return table
    levels = (*(column.levels[code] for code in common), RARE)
    recode = np.full(len(column.levels) + 1, len(common))
    recode[common], recode[-1] = np.arange(len(common)), -1
    # The pooled level has no place in an order.
    pooled = replace(column, type="category", levels=levels)
    return table.derive(
        pooled, name, lambda v: from_codes(recode[to_array(v).astype(np.intp)], levels)
    )


def shareable(summary: Summary) -> Summary:
    """The summary without figures that are one row's label, or that few rows lie behind."""
    if summary.type in ("number", "date") and summary.n >= FEWEST_SHOWN:
        common = (summary.mode_count or 0) >= FEWEST_SHOWN
        return (
            summary if common else replace(summary, mode=None, mode_count=None, n_tied_modes=None)
        )
    return Summary(
        summary.name, summary.type, summary.unit, summary.n, summary.n_missing, summary.n_distinct
    )
