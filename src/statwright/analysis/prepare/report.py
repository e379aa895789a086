"""How a run of a recipe reads."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from statwright.analysis.prepare.changes import Change, Example
from statwright.analysis.prepare.plan import RecipeRun
from statwright.analysis.prepare.sheet import shown
from statwright.analysis.prepare.sheets import Sheets
from statwright.analysis.prepare.step import EachColumn, Step
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Text
from statwright.core.findings import Finding, LeftOut
from statwright.core.result import Result
from statwright.core.rows import Record
from statwright.table.table import Table

_SHOWN_EXAMPLES = 2
_REPLAYED = "Nothing was learned from this table: every figure is the fitted one."


def size_of(sheet: Sheets) -> str:
    return f"{words.counted(len(sheet), 'row')} and {words.counted(len(sheet.columns), 'column')}"


def unsettled(table: Table, after: Sheets) -> Iterator[Finding]:
    """What reading found, but for problems in columns that were since dropped or converted."""
    types = {name: column.type for name, column in after.columns.items()}
    for finding in table.findings:
        left = [types.get(n) == table.column(n).type for n in finding.columns if n in table.columns]
        if finding.severity != "problem" or not left or any(left):
            yield finding


def reported(table: Table, steps: Sequence[Step[Any]], run: RecipeRun, *, replayed: bool) -> Result:
    name, start, end = table.name, run.start, run.sheets
    numbered = list(enumerate(zip(steps, run.changes, strict=True), 1))
    learned = [
        {"step": number, "column": column, "name": figure, "value": value}
        for number, (step, known) in enumerate(zip(steps, run.fitted.learned, strict=True), 1)
        if isinstance(step, EachColumn)
        for column, one in known.items()
        for figure, value in step.figures(one).items()
    ]
    columns = [
        {"name": c.name, "type": c.type, "unit": c.unit, "n_missing": end.n_gaps(c.name)}
        for c in end.columns.values()
    ]
    left_out = sum(f.count or 0 for f in table.findings if isinstance(f.evidence, LeftOut))
    dropped = f"Reading left out {words.counted(left_out, 'row')} of the file."
    conclusion = f"{words.opening(name)} has {size_of(end)} as read"
    whole = "." if table.selection else ", and no case was dropped."
    conclusion += f". {dropped}" if left_out else whole
    if steps:
        did = f"{'Replaying' if replayed else 'Running'} {words.counted(len(steps), 'step')}"
        conclusion = f"{did} took {name} from {size_of(start)} to {size_of(end)}."
        conclusion += f" {dropped}" * bool(left_out)
    body = list(_body(steps, run, learned))
    fields = {"name": "column", "type": "type", "unit": "unit", "n_missing": "missing"}
    none = Finding("no_rows", "problem", "No rows are left. See which step removed them.")
    return Result(
        method="clean",
        title=f"Preparation of {name}",
        conclusion=conclusion,
        values={
            "n_rows_before": len(start),
            "n_rows": len(end),
            "n_columns_before": len(start.columns),
            "n_columns": len(end.columns),
            "n_steps": len(steps),
            "n_cells_changed": sum(sum(change.cells.values()) for change in run.changes),
        },
        tables={
            "steps": [_record(number, *pair) for number, pair in numbered],
            "examples": [{"step": i, **vars(e)} for i, (_, c) in numbered for e in c.examples],
            "learned": learned,
            "columns": columns,
        },
        findings=[*run.findings, *([] if len(end) else [none])],
        notes=[_REPLAYED] if replayed else [],
        body=body or Grid.of(columns, fields).capped(),
    )


def _record(number: int, step: Step[Any], change: Change) -> Record:
    return {
        "step": number,
        "do": step.do,
        "summary": _summary(change),
        "n_rows": change.rows_after,
        "n_rows_removed": change.n_removed,
        "n_rows_added": change.n_added,
        "n_cells_changed": sum(change.cells.values()),
        "n_cells_made_missing": change.n_blanked,
        "columns_changed": list(change.cells),
        "columns_added": [*change.added, *change.renamed.values()],
        "columns_removed": [*change.removed, *change.renamed],
    }


def _summary(change: Change) -> str:
    before, anew = words.counted(change.rows_before, "row"), change.n_added == change.rows_after > 0
    changed = (
        f"{words.counted(sum(change.cells.values()), 'cell')} of {words.listing(change.cells)}"
    )
    blanked = f", making {change.n_blanked:,} missing" if change.n_blanked else ""
    gaps = f", with {words.counted(change.n_new_gaps, 'gap')}" if change.n_new_gaps else ""
    renamed = words.listing(f"{old} to {new}" for old, new in change.renamed.items())
    clauses = (
        (anew, f"made {words.counted(change.rows_after, 'row')} from {before}"),
        (change.n_removed and not anew, f"removed {change.n_removed:,} of {before}"),
        (change.n_added and not anew, f"added {words.counted(change.n_added, 'row')}"),
        (change.n_moved, f"moved {change.n_moved:,} of {before}"),
        (change.cells, f"changed {changed}{blanked}"),
        (change.retyped, f"set the type or levels of {words.listing(change.retyped)}"),
        (change.renamed, f"renamed {renamed}"),
        (change.added, f"added {words.listing(change.added)}{gaps}"),
        (change.removed, f"removed {words.listing(change.removed)}"),
    )
    return "; ".join(clause for holds, clause in clauses if holds) or "changed nothing"


def _body(steps: Sequence[Step[Any]], run: RecipeRun, learned: list[Record]) -> Iterator[Block]:
    examples = []
    for number, (step, change) in enumerate(zip(steps, run.changes, strict=True), 1):
        method = f" ({step.options['method']})" if "method" in step.options else ""
        yield Text(f"Step {number}, {step.do}{method}: {_summary(change)}.", "point")
        # One example from each of the first columns says more than several from one.
        firsts = list({example.column: example for example in change.examples[::-1]}.values())
        chosen = firsts[::-1] if len(firsts) > 1 else change.examples
        examples += [
            (cells.count(number), *_example(one, change)) for one in chosen[:_SHOWN_EXAMPLES]
        ]
    if examples:
        headers = ("step", "row", "column", "value")
        yield from Grid(headers, tuple(examples), title="Examples").capped()
    if learned:
        yield from Grid.of(learned, title="Learned", formats={"value": _figure}).capped(20)


def _example(example: Example, change: Change) -> tuple[cells.Cell, ...]:
    row, before, after = cells.count(example.row), _value(example.before), _value(example.after)
    if example.column is not None:
        if example.column in change.cells:
            return row, example.column, f"{before} → {after}"
        is_measured = isinstance(example.after, float) and example.after % 1
        return row, example.column, _figure(example.after) if is_measured else after
    return (row, "(new row)", after) if example.before is None else (row, "(removed row)", before)


def _figure(value: Any) -> cells.Cell:
    return cells.number(value, 6) if isinstance(value, int | float) else _value(value)


def _value(value: Any) -> str:
    if value is None:
        return "missing"
    if isinstance(value, list | np.ndarray):
        return words.shortened(", ".join(map(_value, value)), 56)
    if isinstance(value, float) and value % 1:
        return words.number(value, 6).replace(",", "")
    return shown(words.shortened(value, 30) if isinstance(value, str) else value)
