"""Predictions as a Result."""

from collections.abc import Sequence
from pathlib import Path

from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Text
from statwright.core.findings import Finding
from statwright.core.result import Result
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.models.applying import Predicted
from statwright.models.reasons import reasons_notes
from statwright.table.table import Table
from statwright.writers.row_output import MOST_IN_RESULT, first_records

_SHOWN, _MOST_IN_RESULT, _BYTES_A_VALUE = 10, 1_000_000, 100


def prediction_result(
    table: Table, found: Predicted, level: float, path: Path | None, column: str, at: Row | None
) -> Result:
    """With a file to hold every row, the result holds only the first few.

    ``at`` has the values that were typed, if they are the table's one row.
    """
    n, total = found.n, table.n_rows
    room = table.budget.room // (_BYTES_A_VALUE * (len(found.columns) + 1))
    most = min(max(room, MOST_IN_RESULT), _MOST_IN_RESULT)
    rows = first_records(table, found.frames, _SHOWN if path or total > most else total)
    findings = list(found.findings)
    if not path and total > most:
        message = (
            f"The result lists only the first {_SHOWN} of {total:,} rows, since it holds up to "
            f"{most:,}. Name a file with {option('output')} for them all, or in Python use the "
            "result's table."
        )
        findings.append(Finding("rows_not_listed", "caution", message))
    share = words.counted(n, "row") if n == total else f"{n:,} of {total:,} rows"
    written = f", and wrote {path}" if path else ""
    reasons = [name for name in found.columns if name.startswith("reason_")]
    fields = {name: name for name in ("row", *found.columns) if name not in reasons}
    body: list[Block] = [Grid.of(rows[:_SHOWN], fields)]
    if reasons:
        body.append(_reasons_grid(rows[:_SHOWN], reasons[::2], chances=bool(found.model.levels)))
    if total > _SHOWN:
        ways = option("output") + f" or {option('json')}" * (total <= most)
        where = f"in {path}" if path else f"which {ways} gives"
        body.append(Text(f"… and {words.counted(total - _SHOWN, 'more row')}, {where}.", "muted"))
    notes = list(found.model.notes(level, found.used))
    notes += reasons_notes(found.model) if reasons else ()
    if path and column != "predicted":
        notes.append(
            f"The table has columns of these names, so the new ones are {column} and so on."
        )
    values = {"n": n, "n_dropped": total - n, "n_extrapolated": found.n_extrapolated}
    conclusion = f"Predicted {found.model.target} for {share} of {table.name}{written}."
    if at and n:
        values["predicted" if found.model.levels else "estimate"] = rows[0]["predicted"]
        conclusion = _for_one_row(found.model.target, at, rows[0], level)
    return Result(
        method="predict",
        title=f"Predictions for {table.name}",
        conclusion=conclusion,
        values=values,
        tables={"predictions": rows},
        findings=findings,
        notes=notes,
        body=body,
    )


def _for_one_row(target: str, at: Row, row: Row, level: float) -> str:
    where = words.listing(
        (f"{name} = {words.label_of(value)}" for name, value in at.items()), most=12
    )
    predicted, more = row["predicted"], ""
    if (chance := row.get(f"probability_{predicted}")) is not None:
        more = f" (probability {words.percent(chance)})"
    elif row.get("predicted_low") is not None and row.get("predicted_high") is not None:
        limits = cells.between(row["predicted_low"], row["predicted_high"])
        more = f" ({words.level_of(level)} limits for one new row: {limits})"
    shown = predicted if isinstance(predicted, str) else words.number(predicted, 4 if more else 6)
    return f"For {where}, the predicted {target} is {shown}{more}."


def _reasons_grid(rows: Sequence[Row], names: Sequence[str], *, chances: bool) -> Grid:
    def stated(reason: str | None, effect: float) -> str:
        if reason is None:
            return ""
        points = words.number(100 * abs(effect), 2) if abs(effect) >= 1e-3 else "<0.1"
        size = f"{points} points" if chances else words.number(abs(effect), 3)
        return f"{words.shortened(reason, 40)} ({'+' if effect > 0 else '-'}{size})"

    lines: tuple[tuple[cells.Cell, ...], ...] = tuple(
        (cells.count(row["row"]), *(stated(row[name], row[f"{name}_effect"]) for name in names))
        for row in rows
    )
    return Grid(("row", *(name.replace("_", " ") for name in names)), lines, title="Main reasons")
