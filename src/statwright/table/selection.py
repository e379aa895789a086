"""Some of a table's rows: those in which a condition holds, or those of one group."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from operator import add

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.findings import Finding
from statwright.engine.frames import Frames
from statwright.engine.hashing import kept_rows
from statwright.engine.parted import engine_of
from statwright.engine.parts import Parts
from statwright.engine.series import is_gap
from statwright.numerics.arrays import Flags
from statwright.table.arrays import with_levels
from statwright.table.expressions import SqlExpression
from statwright.table.periods import DATE_PARTS, with_periods, without_periods
from statwright.table.sql_tokens import refusal
from statwright.table.table import Selection, Table
from statwright.table.usage import require_settled

_WORK = "Choosing the rows"
_TEXT = r"'(?:[^']|'')*'"
_PERIOD = re.compile(
    rf'{_TEXT}|"([^"]+:(?:{"|".join(DATE_PARTS)}))"|(\w+:(?:{"|".join(DATE_PARTS)}))\b',
    re.IGNORECASE,
)


def where(table: Table, text: str) -> Table:
    """The rows in which a SQL condition holds. One that a gap leaves undecided does not."""
    dated, condition = _parsed(table, text)
    require_settled(dated, condition.columns)
    _require_labels(condition)
    names = list(condition.columns)

    def judged(piece: Table) -> pl.Series:
        found = condition.evaluate(pl.DataFrame({name: piece.series(name) for name in names}))
        if found.values.dtype != pl.Boolean:
            raise refusal(text, "it must be true or false in each row, as age >= 18 is.")
        return found.values

    verdicts = dated.pieces(names).map(judged).stored(_WORK)
    kept = _taking(table, verdicts.map(lambda own: own.fill_null(False).to_numpy()), names)
    if not kept.n:
        raise refusal(text, f"it holds in none of the {words.counted(table.n, 'row')}.")
    message = f"Kept {kept.n:,} of {words.counted(table.n, 'row')}, where {text.strip()}."
    undecided = table.pieces([]).map_beside(_count_undecided, verdicts).reduce(add, _WORK)
    if undecided:
        message += f" In {undecided:,} of the others, a missing value left that undecided."
    before = table.selection or Selection(table)
    return replace(
        _called(kept, "filtered"),
        findings=(Finding("filtered", "note", message, count=kept.n), *table.findings),
        selection=replace(before, conditions=(*before.conditions, condition)),
    )


def within(table: Table, name: str, label: str) -> Table:
    """The rows that have this level of a label column, and without that column."""
    if label not in table.column(name).levels:
        raise StatwrightError(f"{words.opening(table.name)} has no such rows.")
    code = table.column(name).levels.index(label)
    kept = _taking(table, table.pieces([name]).map(lambda p: p.collect([name])[name] == code), ())
    columns = {other: column for other, column in kept.columns.items() if other != name}
    return replace(
        _called(kept, f"{name} {label}"),
        columns=columns,
        selection=table.selection or Selection(table),
    )


def firsts(table: Table, names: Sequence[str], order: str | None) -> Table:
    """Of the rows that agree in these columns, the first by ``order``, and then by their place.

    The first column is a key. Two rows that lack it are not thereby the same case.
    """
    used, keys = [*names, order or names[0]], [str(at) for at in range(len(names))]
    place = str(len(names))

    def frame(piece: Table) -> pl.DataFrame:
        return piece.numbered_frame(used).select(pl.all().to_physical())

    def least(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.group_by(keys).agg(pl.col(place).min())

    def marked(rows: pl.DataFrame) -> pl.DataFrame:
        both = rows.join(earliest, keys, "left", nulls_equal=True, maintain_order="left")
        return both.select(*keys, is_first=pl.col(place).eq_missing(pl.col(f"{place}_right")))

    def is_kept(rows: pl.DataFrame, is_new: Flags) -> Flags:
        return np.asarray((rows["is_first"].to_numpy() & is_new) | is_gap(rows["0"]).to_numpy())

    frames = table.pieces(list(dict.fromkeys(used))).map(frame)
    earliest = frames.map(least).reduce(lambda a, b: least(pl.concat([a, b])), _WORK)
    marks = Frames.stored(frames.map(marked))
    flags = marks.parts.map_beside(is_kept, kept_rows(marks, "first"))
    selection = replace(table.selection or Selection(table), distinct=tuple(names))
    return replace(_taking(table, flags, ()), selection=selection)


def places_in_file(table: Table, n: int) -> Sequence[int]:
    """Where the first cases stood, from 0, before any rows were left out."""
    if table.selection is None or table.counts_in is not None:
        return range(n)
    firsts = table.pieces([]).map(lambda piece: (piece.collect([]).row_numbers[:n] - 1).tolist())
    return firsts.reduce(add, _WORK)[:n]


def _parsed(table: Table, text: str) -> tuple[Table, SqlExpression]:
    """A date may be taken by its period, and its year is then a number."""
    periods = [name for found in _PERIOD.findall(text) for name in found if name]
    periods = [name for name in periods if name not in without_periods(table).columns]
    dated = with_periods(table, periods)
    years = (name for name in periods if name in dated.columns and name.lower().endswith(":year"))
    dated = dated.as_numbers(*years, purpose="choose rows")
    quoted = _PERIOD.sub(lambda found: f'"{found[2]}"' if found[2] else found[0], text)
    condition = SqlExpression.parse(quoted, dated.columns)
    if not condition.columns:
        raise refusal(text, 'it names no column. Names go in "double" quotes or none.')
    return dated, condition


def _require_labels(condition: SqlExpression) -> None:
    """A misspelt label would quietly match no row."""
    for name, label in _labels_compared(condition):
        if label not in (levels := condition.columns[name].levels):
            hint = suggest(label, levels, "values")
            raise refusal(condition.text, f"{name} has no value {words.quoted(label)}. {hint}")


def _labels_compared(condition: SqlExpression) -> Iterator[tuple[str, str]]:
    column = None
    for token in condition.tokens:
        if token.kind == "column":
            column = token.text if condition.columns[token.text].is_labelled else None
        elif column and token.kind == "literal" and re.fullmatch(_TEXT, token.text):
            yield column, token.text[1:-1].replace("''", "'")
        elif token.text not in ("=", "==", "!=", "<>", "not", "in", "(", ","):
            column = None
        if token.kind == "function":
            return


def _called(table: Table, part: str) -> Table:
    """A sentence about the table's size must not pass for one about its file."""
    return replace(table, source=replace(table.source, name=f"{table.name} ({part})"))


def _count_undecided(piece: Table, verdicts: pl.Series) -> int:
    return piece.collect([]).take(verdicts.is_null().arg_true().to_numpy().astype(np.intp)).n


def _taking(table: Table, flags: Parts[Flags], named: Collection[str]) -> Table:
    """The flagged rows keep their numbers. Levels that none has go, unless they were declared."""
    names = [*table.columns, *filter(None, [table.counts_in])]
    places = flags.map(np.flatnonzero)
    pieces = table.engine.pieces(names).map_beside(
        lambda own, rows: own.take(rows, None if own.weights is None else own.weights[rows]), places
    )
    cells = table.written_cells
    cells = cells and cells.map_beside(lambda own, rows: [one.gather(rows) for one in own], places)
    source = replace(table.source, cells=cells)
    kept = replace(table, engine=engine_of(pieces, names, _WORK), source=source)
    labelled = [
        name
        for name, column in table.columns.items()
        if column.is_labelled and (name in named or not column.lists_empty_levels)
    ]
    for name, tally in zip(labelled, kept.tallies(labelled) if kept.n else (), strict=False):
        levels = kept.column(name).levels
        kept = with_levels(kept, name, [levels[int(code)] for code in tally.loaded().values])
    return kept
