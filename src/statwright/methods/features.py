"""Choosing the columns that ``learn``, ``reduce`` and ``cluster`` work on."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.methods.census import Census, counts_the_rows
from statwright.methods.structure.found import find_structure
from statwright.numerics.moments import MomentsOf
from statwright.table.table import Table
from statwright.table.usage import require_settled


def with_row_numbers_as_identifiers(table: Table, named: Collection[str]) -> Table:
    columns, numbers = dict(table.columns), [n for n in table.names("number") if n not in named]
    starts = table.cases([0, 1], numbers).rows() if numbers and table.n > 1 else [(), ()]
    for name, *first in zip(numbers, *starts, strict=False):
        if first in ([0, 1], [1, 2]) and counts_the_rows(table, Census.of(table, name)):
            columns[name] = replace(columns[name], type="identifier")
    return replace(table, columns=columns)


def measurements(
    table: Table, named: Sequence[str], purpose: str, fewest: int
) -> tuple[Table, list[str], list[Finding]]:
    """The named columns as numbers; or else every number column that varies and is mostly known.

    One that only says what a row is, such as a subject's number or the year, measures nothing.
    """
    table = with_row_numbers_as_identifiers(table.as_numbers(*named, purpose=purpose), named)
    names, findings = list(dict.fromkeys(named)), list[Finding]()
    if not names:
        roles = _roles_of_numbers(table)
        numbers = [name for name in table.names("number") if name not in roles]
        found = table.fold_each(list(map(MomentsOf, numbers)), "Looking at the columns")
        varied = (m.min < m.max and 2 * m.n >= table.n for m in found)
        names = list(compress(numbers, varied))
        if roles:
            alike = {
                role: [name for name in roles if roles[name] == role] for role in roles.values()
            }
            reasons = words.listing(f"{words.listing(own)} ({role})" for role, own in alike.items())
            message = f"Left out {reasons}. Name the columns to choose them yourself."
            findings.append(Finding("columns_left_out", "note", message, tuple(roles)))
        if others := tuple(name for name in table.columns if name not in (*names, *roles)):
            message = (
                f"Left out {words.listing(others)}: only number columns that vary and are mostly "
                "filled in are used by default."
            )
            findings.append(Finding("columns_left_out", "note", message, others))
    if len(names) < fewest:
        why = "".join(f" {finding.message}" for finding in findings[:1])
        raise StatwrightError(
            f"Cannot {purpose}: it needs {words.counted(fewest, 'number column')} with values that "
            f"vary, and has {len(names) or 'none'}.{why}"
        )
    require_settled(table, names)
    return table, names, findings


def _roles_of_numbers(table: Table) -> dict[str, str]:
    found = find_structure(table)
    axis = found.axis if found.axis and found.axis.is_evident else None
    weights = found.weights.column if found.weights and found.weights.is_evident else None
    said: dict[str, Sequence[str | None]] = {
        "the number of a series": axis.axis.within if axis else (),
        "the number of a unit": [n for u in found.evident_units for n in u.names],
        "the time axis": axis.names if axis else (),
        "a sampling weight": [table.structure.weights, weights],
    }
    roles = {name: role for role, names in said.items() for name in names}
    return {name: roles[name] for name in table.names("number") if name in roles}
