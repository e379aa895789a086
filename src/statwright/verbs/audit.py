"""The ``audit`` verb."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated

from statwright.analysis.audit.checks import Check, Holds, InRange, OneOf, Unique, Value
from statwright.analysis.audit.result import audit_table
from statwright.core.arguments import flat, verb
from statwright.core.errors import StatwrightError
from statwright.core.options import ColumnName, FormulaText
from statwright.core.result import Result
from statwright.table.column import Column
from statwright.table.sql_tokens import statements
from statwright.table.table import Table
from statwright.verbs.common import opened, opened_as_stored
from statwright.verbs.options import Columns, CountsIn, Input


@verb
def audit(
    data: Input,
    *columns: Annotated[
        Columns, "The columns to examine. By default all of them, and the rows as wholes."
    ],
    range: Annotated[
        Mapping[str, Sequence[Value | None]] | None,
        "Check that a column lies between two ends, both included: age=0,120 or price=0,",
    ] = None,
    allowed: Annotated[
        Mapping[str, Sequence[Value]] | None, "Check that a column has only these values: sex=F,M."
    ] = None,
    unique: Annotated[
        Sequence[Sequence[str]],
        ColumnName(),
        "Check that no two rows agree in all of these columns. Put ; between separate keys.",
    ] = (),
    require: Annotated[
        Sequence[str] | None,
        FormulaText(),
        'Check a SQL condition in each row, such as "stop >= start". Put ; between several.',
    ] = None,
    counts_in: CountsIn = None,
) -> Result:
    """Find what is wrong with a table, ranked by how much it can change an answer.

    It gives what reading found, and looks for repeated rows and keys, outliers, mixed units,
    misspelt labels, heavy missingness, tables of counts, and columns that are empty, constant,
    identifiers or redundant. It changes nothing. A failed check of your own is a problem, so
    ``--fail-on problem`` stops a pipeline. For the checks in R: ``validate::confront``.

    Examples
    --------
    >>> import statwright as sw
    >>> result = sw.audit(sw.penguins(), range={"body_mass_g": (2800, 6500)})
    >>> result.tables["checks"][0]["rows"]
    (315,)
    """
    table = opened_as_stored(data, counts_in, *flat(columns))
    # Knowing the column of counts lets a condition on it be refused for the right reason.
    counts = {name: Column(name, "number") for name in [table.counts_in] if name is not None}
    checks: list[Check] = [
        *(InRange.of(table.column(name), ends) for name, ends in (range or {}).items()),
        *(OneOf(table.column(name), _listed(one)) for name, one in (allowed or {}).items()),
        *_keys(table, unique),
        *(Holds.of(text, {**table.columns, **counts}) for text in _conditions(require)),
    ]
    # Uniqueness is a claim about the stored rows, so it leaves a table of counts unexpanded.
    named = table.names() if unique else [name for check in checks for name in check.columns]
    table = opened(table, None, *flat(columns), *named)
    result = audit_table(table, list(dict.fromkeys(flat(columns))), checks)
    return replace(result, inputs=table.source.paths)


def _listed(values: Sequence[Value]) -> Sequence[Value]:
    return [values] if isinstance(values, str) else list(values)


def _keys(table: Table, unique: Sequence[Sequence[str]]) -> list[Unique]:
    """A name or a list of names is one key, and a list of lists is several."""
    if isinstance(unique, str):
        unique = [[unique]]
    elif unique and all(isinstance(name, str) for name in unique):
        unique = [list(map(str, unique))]
    keys = [[key] if isinstance(key, str) else dict.fromkeys(key) for key in unique]
    if not all(keys):
        raise StatwrightError("--unique needs at least one column in each key.")
    return [Unique([table.column(name).name for name in key]) for key in keys]


def _conditions(require: Sequence[str] | None) -> list[str]:
    texts = [require] if isinstance(require, str) else require or []
    return [part for text in texts for part in statements(text) or [text]]
