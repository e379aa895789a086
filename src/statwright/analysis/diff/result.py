"""What changed between two tables, as a result."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from statwright.analysis.diff.changes import TableChange, changes_of
from statwright.analysis.diff.facts import TableDiff
from statwright.analysis.diff.rows import MOST_LISTED
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Section
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.findings import Finding
from statwright.core.result import Result
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.methods.census import cells_at
from statwright.table.table import Table

_MOST_CHARTS, _MOST_BARS, _MOST_STEPS = 6, 12, 200
_SIDES = ("old", "new")


class DiffResult(Result):
    """Without a key, ``n_changed`` is None, and a changed row counts as removed and added."""

    n_old: int
    n_new: int
    n_added: int
    n_removed: int
    n_changed: int | None
    n_changes: int
    n_tests: int


def diff_result(diff: TableDiff, level: float) -> DiffResult:
    changes, rows = changes_of(diff), diff.rows
    fields = ("column", "kind", "severity", "size", "p_adjusted", "sentence")
    tables: dict[str, list[Row]] = {
        "changes": [{name: getattr(change, name) for name in fields} for change in changes],
        "columns": list(_columns(diff)),
        "rows": list(_rows(diff)),
    }
    moved = rows.n_added + rows.n_removed + rows.n_changed
    return DiffResult(
        method="diff",
        title=f"From {diff.old.name} to {diff.new.name}",
        conclusion=" ".join([_about_columns(changes, moved), _about_rows(diff)]).strip(),
        values={
            "n_old": diff.old.n,
            "n_new": diff.new.n,
            "n_added": rows.n_added,
            "n_removed": rows.n_removed,
            "n_changed": rows.n_changed if diff.key else None,
            "n_changes": len(changes),
            "n_tests": diff.n_tests,
        },
        tables=tables,
        findings=[
            *(change.finding for change in changes),
            *([Finding("rows_changed", "note", _about_rows(diff), count=moved)] if moved else []),
            *(_of_reading(diff.old, "old") + _of_reading(diff.new, "new")),
        ],
        notes=list(_notes(diff, level)) if moved or changes else [],
        body=list(_body(diff, changes, tables)),
        inputs=(*diff.old.source.paths, *diff.new.source.paths),
    )


def _of_reading(table: Table, which: str) -> list[Finding]:
    return [replace(f, message=f"In the {which} table: {f.message}") for f in table.findings]


def _about_columns(changes: Sequence[TableChange], n_rows_moved: int) -> str:
    if not changes:
        return "No column changed by more than chance would explain." if n_rows_moved else ""
    rest = list(
        dict.fromkeys(change.column for change in changes if change.column != changes[0].column)
    )
    also = f" {words.listing(rest, most=4)} also changed." if rest else ""
    return f"{changes[0].sentence}.{also}"


def _about_rows(diff: TableDiff) -> str:
    rows, total = diff.rows, words.counted(diff.old.n, "row")
    if not (rows.n_added or rows.n_removed or rows.n_changed):
        common = " in the columns that they share" * bool(diff.added or diff.removed)
        return f"Both tables have the same {total}{common}."
    if not diff.key:
        gone = f"{rows.n_removed:,} {words.agree(rows.n_removed, 'is', 'are')} gone or changed"
        come = f"{rows.n_added:,} {words.agree(rows.n_added, 'is', 'are')} new or changed"
        return f"Of the {total} before, {gone}. Of the {diff.new.n:,} now, {come}."
    counts = f"{rows.n_removed:,} removed, {rows.n_changed:,} changed and {rows.n_added:,} added"
    return f"Matched by {words.listing(diff.key)}, the {total} became {diff.new.n:,}: {counts}."


def _columns(diff: TableDiff) -> Iterator[Row]:
    changed = dict(zip(diff.compared, diff.rows.by_column.tolist(), strict=True))
    for name in diff.shared:
        record: dict[str, object] = {"name": name}
        for side, table, gaps, at in zip(
            _SIDES, (diff.old, diff.new), diff.gaps[name], (0, 1), strict=True
        ):
            is_number = name in diff.spreads.numbers and table.column(name).type == "number"
            moments = diff.spreads.numbers[name][at].moments if is_number else None
            record |= {
                f"{side}_type": table.column(name).type,
                f"{side}_missing_share": gaps / table.n,
            }
            record |= {
                f"{side}_mean": moments and moments.mean,
                f"{side}_sd": moments and moments.sd,
            }
        yield record | {"n_changed": changed.get(name) if diff.key else None}


def _rows(diff: TableDiff) -> Iterator[Row]:
    """The first few of each kind. A changed row has a line for each cell."""
    rows, names = diff.rows, [*diff.key, *diff.compared] if diff.key else []
    was = (
        cells_at(diff.old, names, [*rows.removed, *(one[0] for one in rows.changed)])
        if names
        else {}
    )
    now = (
        cells_at(diff.new, names, [*rows.added, *(one[1] for one in rows.changed)]) if names else {}
    )

    def record(change: str, old: int | None, new: int | None, name: str | None = None) -> Row:
        own = (was.get(old or 0, {}), now.get(new or 0, {}))
        key = " / ".join(_text((own[0] or own[1])[part]) or "" for part in diff.key) or None
        values = {side: _text(one.get(name or "")) for side, one in zip(_SIDES, own, strict=True)}
        return {
            "change": change,
            "key": key,
            "old_row": old,
            "new_row": new,
            "column": name,
            **values,
        }

    for old, new, places in rows.changed:
        yield from (record("changed", old, new, diff.compared[at]) for at in places)
    yield from (record("removed", row, None) for row in rows.removed)
    yield from (record("added", None, row) for row in rows.added)


def _text(value: object) -> str | None:
    return None if value is None else words.label_of(value)


def _notes(diff: TableDiff, level: float) -> Iterator[str]:
    units = f" They allow for rows being alike within {diff.unit}." if diff.unit else ""
    yield (
        f"Size is the share of rows that a change concerns. The {diff.n_tests:,} tests of values, "
        f"labels and gaps together have a {words.level_of(1 - level)} risk of a false alarm, by "
        f"Holm's method.{units}"
    )
    keys = (n for n in diff.shared if diff.old.column(n).type == "identifier" and not diff.key)
    for name in keys:
        if all(table.distinct(name, 0).n_distinct == table.n for table in (diff.old, diff.new)):
            yield f"To tell changed rows from new ones, give {option('key', name)}."
            break
    if diff.key and max(diff.rows.n_added, diff.rows.n_removed, diff.rows.n_changed) > MOST_LISTED:
        yield f"Only the first {MOST_LISTED} rows of each kind are listed."


def _body(
    diff: TableDiff, changes: Sequence[TableChange], tables: dict[str, list[Row]]
) -> Iterator[Block]:
    if changes:
        fields = {"column": "column", "kind": "change", "size": "size", "p_adjusted": "adjusted p"}
        yield from Grid.of(
            tables["changes"], fields, formats={"size": cells.share}, caption="Changes"
        ).capped()
    drawn = (
        c.column
        for c in changes
        if c.kind in ("values", "high", "low", "labels", "new label", "lost label")
    )
    yield from (_chart(diff, name) for name in list(dict.fromkeys(drawn))[:_MOST_CHARTS])
    if edited := [row for row in tables["columns"] if row["n_changed"]]:
        edited.sort(key=lambda row: -row["n_changed"])
        yield from Grid.of(
            edited, {"name": "column", "n_changed": "rows changed"}, title="Changed cells"
        ).capped()
    if tables["rows"] and diff.key:
        fields = {
            "change": "change",
            "key": words.listing(diff.key),
            "column": "column",
            "old": "old",
            "new": "new",
        }
        grid = Grid.of(tables["rows"], fields, is_long=True, caption="Rows that differ")
        yield Section("Rows that differ", (grid,), "folded", page_only=True)


def _chart(diff: TableDiff, name: str) -> Chart:
    legend = Axis("table", labels=_SIDES)
    if name in diff.spreads.labels:
        levels, counts = diff.spreads.labels[name]
        shares = counts / counts.sum(axis=1, keepdims=True)
        kept = np.sort(np.argsort(-np.abs(shares[1] - shares[0]), kind="stable")[:_MOST_BARS])
        labels, sides = tuple(levels[at] for at in kept), np.repeat(_SIDES, len(kept)).tolist()
        bars = Layer("bar", shares[:, kept].ravel(), labels * 2, group=sides, side_by_side=True)
        caption = f"The {_MOST_BARS} labels whose shares moved most." * (len(levels) > _MOST_BARS)
        return Chart(
            name,
            Axis("share of rows", "percent", zero=True),
            Axis(name, labels=labels),
            (bars,),
            legend,
            caption,
        )
    edges = diff.spreads.edges[name]
    kept = np.unique(np.linspace(0, len(edges) - 1, _MOST_STEPS).astype(np.intp))
    heights = np.concatenate([own.shares[kept] for own in diff.spreads.numbers[name]])
    steps = Layer(
        "step", np.tile(edges[kept], 2), heights, group=np.repeat(_SIDES, len(kept)).tolist()
    )
    x = Axis(name, "date" if diff.old.column(name).type == "date" else "linear")
    return Chart(name, x, Axis("share at or below", "percent", limits=(0, 1)), (steps,), legend)
