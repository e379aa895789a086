"""The audit as a result: its findings in rank, their example rows, and the user's checks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

from statwright.analysis.audit import wording
from statwright.analysis.audit.audit import Weighed, abridged, by_count, examine, ranked
from statwright.analysis.audit.checks import Check, CheckOutcome, run_check
from statwright.core import words
from statwright.core.blocks import Block, Grid, Section
from statwright.core.findings import SEVERITIES, Finding
from statwright.core.result import Result
from statwright.methods.census import EXAMPLES, Cells, cells_at
from statwright.table.table import Table

Record = dict[str, Any]
_EXAMPLE_COLUMNS = 6
_MOST_WITH_EXAMPLES = 50


def audit_table(table: Table, named: Sequence[str], checks: Sequence[Check]) -> Result:
    names = list(named) or table.names()
    outcomes = table.each(partial(run_check, table), checks, "Checking")
    failures = [by_count(_failure(table, o), table) for o in outcomes if o.n_failed]
    checked = [name for check in checks for name in check.columns]
    found = ranked([*failures, *examine(table, names, also_read=checked)])
    found = found if named else abridged(found)
    findings = [item.finding for item in found]
    examples = _examples(table, findings[:_MOST_WITH_EXAMPLES])
    severities = Counter(finding.severity for finding in findings)
    tables = {
        "issues": [_issue(rank, item) for rank, item in enumerate(found, 1)],
        "examples": [cell for rank, grid in enumerate(examples, 1) for cell in _cells(rank, grid)],
        "checks": [_check_record(table, outcome) for outcome in outcomes],
    }
    return Result(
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
        body=list(_body(tables, findings, examples)),
    )


def _failure(table: Table, outcome: CheckOutcome) -> Finding:
    names, rows = outcome.check.columns, tuple(outcome.rows[:EXAMPLES])
    cells = cells_at(table, names, rows[:3]).values()
    return wording.failed_check(outcome, rows, [list(map(_text, row.values())) for row in cells])


def _text(value: object) -> str:
    return words.UNDEFINED if value is None else words.shortened(words.label_of(value))


def _issue(rank: int, item: Weighed) -> Record:
    finding = item.finding
    fields = ("severity", "code", "columns", "count", "rows")
    return {"rank": rank, **{name: getattr(finding, name) for name in fields}}


def _check_record(table: Table, outcome: CheckOutcome) -> Record:
    return {
        "check": outcome.check.rule,
        "passed": not outcome.n_failed,
        "n": table.n - outcome.n_unchecked,
        "n_failed": outcome.n_failed,
        "n_dropped": outcome.n_unchecked,
        "rows": outcome.rows,
    }


def _examples(table: Table, findings: Sequence[Finding]) -> list[Grid | None]:
    """The example rows that the table still holds: each finding's columns, then some others."""

    def shown(finding: Finding) -> list[str]:
        own = [name for name in finding.columns if name in table.columns]
        return list(dict.fromkeys([*own, *table.columns]))[:_EXAMPLE_COLUMNS]

    rows = [() if finding.code == "total_row" else finding.rows for finding in findings]
    names = [shown(finding) if own else [] for finding, own in zip(findings, rows, strict=True)]
    cells = cells_at(table, list(dict.fromkeys(chain(*names))), set(chain(*rows)))
    return [_grid(table, *own, cells) for own in zip(names, rows, strict=True)]


def _grid(
    table: Table, names: Sequence[str], rows: Sequence[int], cells: dict[int, Cells]
) -> Grid | None:
    held = [row for row in rows if row in cells]
    if not held:
        return None
    lines = tuple((str(row), *(_text(cells[row][name]) for name in names)) for row in held)
    align = "".join("r" if table.column(name).type == "number" else "l" for name in names)
    return Grid(("row", *names), lines, "r" + align)


def _cells(rank: int, grid: Grid | None) -> Iterator[Record]:
    if grid is not None:
        for row, *cells in grid.rows:
            for name, cell in zip(grid.headers[1:], cells, strict=True):
                value = None if cell == words.UNDEFINED else cell
                yield {"rank": rank, "row": int(str(row)), "column": name, "value": value}


def _body(
    tables: dict[str, list[Record]], findings: Sequence[Finding], examples: Sequence[Grid | None]
) -> Iterator[Block]:
    if checks := tables["checks"]:
        fields = {"check": "check", "passed": "passed", "n": "checked", "n_failed": "failed"}
        yield Grid.of(checks, fields | {"n_dropped": "missing"})
    if len(findings) > 2:
        fields = {"severity": "severity", "code": "finding", "columns": "columns", "count": "count"}
        formats = {"code": lambda code: code.replace("_", " "), "columns": wording.subject}
        yield Grid.of(tables["issues"], fields, formats=formats)
    for finding, grid in zip(findings, [*examples, *[None] * len(findings)], strict=False):
        yield finding
        if grid is not None:
            yield Section("Example rows", (grid,), "folded", page_only=True)
