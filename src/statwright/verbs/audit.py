"""The ``audit`` verb."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Unpack

from statwright.analysis.audit.checks import Given, requested_checks
from statwright.analysis.audit.result import AuditResult, audit_table
from statwright.core.arguments import flat, verb
from statwright.core.options import ColumnName, FormulaText, Group, LevelName
from statwright.verbs.common import opened, opened_as_stored
from statwright.verbs.options import Columns, Input, RowOptions

_CHECKS = Group("Your own checks")


@verb
def audit(
    data: Input,
    *columns: Annotated[
        Columns, "The columns to examine. By default all of them, and the rows as wholes."
    ],
    range: Annotated[
        Mapping[str, Sequence[Given | None]] | None,
        LevelName(),
        _CHECKS,
        "Check that a column lies between two ends, both included: age=0,120 or price=0,",
    ] = None,
    allowed: Annotated[
        Mapping[str, Sequence[Given]] | None,
        LevelName(),
        _CHECKS,
        "Check that a column has only these values: sex=F,M.",
    ] = None,
    unique: Annotated[
        Sequence[Sequence[str]],
        ColumnName(),
        _CHECKS,
        "Check that no two rows agree in all of these columns. Put ; between separate keys.",
    ] = (),
    require: Annotated[
        Sequence[str] | None,
        FormulaText(),
        _CHECKS,
        'Check a SQL condition in each row, such as "stop >= start". Put ; between several.',
    ] = None,
    **rows: Unpack[RowOptions],
) -> AuditResult:
    """Find what is wrong with a table, ranked by how much it can change an answer.

    It gives what reading found, and looks for repeated rows and keys, outliers, mixed units,
    misspelt labels, heavy missingness, tables of counts, and columns that are empty, constant,
    identifiers or redundant. It says what a row is, and changes nothing. A failed check of your own
    is a problem, which can stop a pipeline. For the checks in R: ``validate::confront``.

    Examples
    --------
    >>> import statwright as sw
    >>> result = sw.audit(sw.penguins(), range={"body_mass_g": (2800, 6500)})
    >>> result.tables["checks"][0]["rows"]
    (315,)
    """
    named = list(dict.fromkeys(flat(columns)))
    table = opened_as_stored(data, rows, *named)
    checks = list(requested_checks(table, range or {}, allowed or {}, unique, require or ()))
    checked = [name for check in checks for name in check.columns]
    # Uniqueness is a claim about the stored rows, so it leaves a table of counts unexpanded.
    table = opened(table, {}, *named, *checked, *(table.names() if unique else ()))
    return replace(audit_table(table, named, checks), inputs=table.source.paths)
