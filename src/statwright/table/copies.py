"""What is true of a patient, written again beside each of their visits.

Those who last longer have more visits, so the rows would tell mostly of them.
"""

from collections.abc import Sequence
from dataclasses import replace

from statwright.core import words
from statwright.core.findings import Finding
from statwright.table.repeated import NumberedRows
from statwright.table.table import Table


def once_for_each(table: Table, unit: str, columns: Sequence[str], occasion: str | None) -> Table:
    """Each unit's earliest row, if none has two values of these columns. Else the same table."""
    names = list(dict.fromkeys([unit, *columns]))
    if table.counts_in or unit in columns:
        return table
    rows = NumberedRows.of(table, names, needed=len(names))
    copies, others = rows.sharing(1).repeats(len(names), 1)
    if not copies.count or others.repeats(1, 1)[0].count:
        return table
    # This loads the expressions of --where.
    from statwright.table.selection import firsts

    change = words.agree(len(names) - 1, "changes", "change")
    message = f"{words.listing(names[1:], most=4)} never {change} within one {unit}, so each "
    occasion = occasion if occasion in table.columns else None
    message += f"{unit} counts once, by its first {occasion or 'row'}."
    finding = Finding("counted_once", "note", message, tuple(names[1:]), copies.count)
    return replace(firsts(table, names, occasion), findings=(finding, *table.findings))
