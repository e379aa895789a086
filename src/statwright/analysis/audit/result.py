"""The audit as a result: its findings in rank, their example rows, and the user's checks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, zip_longest

from statwright.analysis.audit import wording
from statwright.analysis.audit.audit import Weighed, abridged, by_count, examine, ranked
from statwright.analysis.audit.checks import CheckOutcome, UserCheck, run_check
from statwright.core import words
from statwright.core.blocks import Block, Grid, Section
from statwright.core.findings import SEVERITIES, Finding
from statwright.core.result import Result
from statwright.core.rows import Row
from statwright.methods.census import EXAMPLES, Cells, cells_at
from statwright.methods.structure.found import find_structure
from statwright.methods.structure.overview import roles_grid, shown_roles
from statwright.table.display import as_read
from statwright.table.table import Table

_EXAMPLE_COLUMNS = 6
_MOST_WITH_EXAMPLES = 50


class AuditResult(Result):
    """How many rows and columns were examined, and how many findings there are of each sort."""

    n_problems: int
    n_cautions: int
    n_notes: int
    n_checks_failed: int


def audit_table(table: Table, named: Sequence[str], checks: Sequence[UserCheck]) -> AuditResult:
    names = list(named) or table.names()
    judged = table.each(partial(run_check, table), checks, "Checking")
    outcomes = list(zip(checks, judged, strict=True))
    failures = [by_count(_failure(table, c, o), table) for c, o in outcomes if o.n_failed]
    checked = [name for check in checks for name in check.columns]
    structure = find_structure(table)
    roles = [one for one in shown_roles(table, structure) if {*one.columns} & {*names}]
    # What a row is bears on every answer, so it leads the notes.
    stated = [Weighed(role.finding, 1.0) for role in roles]
    found = ranked([*failures, *stated, *examine(table, names, structure, also_read=checked)])
    found = found if named else abridged(found)
    findings = [item.finding for item in found]
    examples = _examples(table, findings[:_MOST_WITH_EXAMPLES])
    severities = Counter(finding.severity for finding in findings)
    fields = ("severity", "code", "columns", "count", "rows")
    tables: dict[str, list[Row]] = {
        "issues": [
            {"rank": rank} | {name: getattr(finding, name) for name in fields}
            for rank, finding in enumerate(findings, 1)
        ],
        "examples": [
            {"rank": rank, "row": row, "column": name, "value": None if v is None else _text(v)}
            for rank, rows in enumerate(examples, 1)
            for row, own in rows.items()
            for name, v in own.items()
        ],
        "checks": [_check_record(table, *both) for both in outcomes],
        "structure": [role.record() for role in roles],
    }
    return AuditResult(
        method="audit",
        title=f"Audit of {table.name}",
        conclusion=wording.verdict(table.name, findings, len(checks), len(failures)),
        values={
            "n_rows": table.n,
            "n_columns": len(names),
            **{f"n_{severity}s": severities[severity] for severity in SEVERITIES},
            "n_checks_failed": len(failures),
        },
        tables=tables,
        findings=findings,
        body=[*roles_grid(roles), *_body(tables, findings, examples)],
    )


def _failure(table: Table, check: UserCheck, outcome: CheckOutcome) -> Finding:
    rows = tuple(outcome.rows[:EXAMPLES])
    held = cells_at(table, check.columns, rows[:3]).values()
    return wording.failed_check(check, outcome, rows, [[*map(_text, r.values())] for r in held])


def _text(value: object) -> str:
    return words.UNDEFINED if value is None else words.shortened(words.label_of(value))


def _check_record(table: Table, check: UserCheck, outcome: CheckOutcome) -> Row:
    return {
        "check": check.rule,
        "passed": not outcome.n_failed,
        "n": table.n - outcome.n_unchecked,
        "n_failed": outcome.n_failed,
        "n_dropped": outcome.n_unchecked,
        "rows": outcome.rows,
    }


def _examples(table: Table, findings: Sequence[Finding]) -> list[dict[int, Cells]]:
    """The example rows that the table still holds: each finding's columns, then some others."""

    def shown(finding: Finding) -> list[str]:
        own = [name for name in finding.columns if name in table.columns]
        return list(dict.fromkeys([*own, *table.columns]))[:_EXAMPLE_COLUMNS]

    rows = [() if finding.code == "total_row" else finding.rows for finding in findings]
    names = [shown(finding) if own else [] for finding, own in zip(findings, rows, strict=True)]
    held = cells_at(table, list(dict.fromkeys(chain(*names))), set(chain(*rows)))
    return [
        {row: {name: held[row][name] for name in columns} for row in own if row in held}
        for columns, own in zip(names, rows, strict=True)
    ]


def _body(
    tables: dict[str, list[Row]], findings: Sequence[Finding], examples: Sequence[dict[int, Cells]]
) -> Iterator[Block]:
    if checks := tables["checks"]:
        fields = {"check": "check", "passed": "passed", "n": "checked", "n_failed": "failed"}
        yield Grid.of(checks, fields | {"n_dropped": "missing"})
    if len(findings) > 2:
        fields = {"severity": "severity", "code": "finding", "columns": "columns", "count": "count"}
        formats = {"code": lambda code: code.replace("_", " "), "columns": wording.subject}
        yield Grid.of(tables["issues"], fields, formats=formats)
    for finding, rows in zip_longest(findings, examples):
        yield finding
        if rows:
            lines = tuple(tuple(map(as_read, (row, *own.values()))) for row, own in rows.items())
            grid = Grid(("row", *next(iter(rows.values()))), lines)
            yield Section("Example rows", (grid,), "folded", page_only=True)
