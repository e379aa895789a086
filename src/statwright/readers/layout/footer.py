"""Rows among or under the data that are not data: notes, totals and a second table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from statwright.readers.layout.grid import CellKind, Grid, Row, filled, kind_of, text_of
from statwright.readers.layout.header import is_naming
from statwright.readers.values import notation
from statwright.readers.values.reading import spread

_NOTE = re.compile(
    r"[*†‡©¹²³]|#\s|[(\[]\w{1,2}[)\]]\s+\w|\d/\s|[^:]{3,40}:(\s|$)|\(?\d+ (rows?|records?)\b"
    r"|(foot)?notes?\b|sources?\b|quelle\b|fuente\b|end of\b|(generated|exported|printed) "
    r"|```|[-=_]{4}",
    re.IGNORECASE,
)
_SUM = (
    "(grand |sub-? ?)?totals?|sum|(gesamt|zwischen)?summe|(ins)?gesamt(ergebnis)?|zusammen"
    "|tota(al|le|lt)|total (général|general|geral)|somme|suma|razem|итого|всего|合计|总计|合計"
)
_TOTAL = re.compile(rf"\W*({_SUM})\W*", re.IGNORECASE)
_SUMMARY = rf"(?i)(^|\W)({_SUM}|all|overall|mean|average|avg|mittelwert|durchschnitt)(\W|$)"
_CHECKED_COLUMNS = 6
_ROWS_WITH_SUBTOTALS = 20_000


def second_table(grid: Grid, blank: list[int], valued: dict[int, CellKind], own: Row) -> int | None:
    """The first blank row after which another header and its data follow."""
    for position in blank[: grid.view]:
        below = [row for row in grid.rows(position + 1, 6) if filled(row) > 1]
        if len(below) > 1 and below[0] != own and _is_header(below[0], below[1], valued):
            return position
    return None


def _is_header(row: Row, following: Row, valued: dict[int, CellKind]) -> bool:
    kinds = [kind_of(cell) for cell in row if cell]
    under = [kind_of(below) for cell, below in zip(row, following, strict=True) if cell]
    worded = set(kinds) == {"word"} and any(row[position] for position in valued)
    return (
        worded and bool({"number", "date"}.intersection(under)) and not is_naming(following, valued)
    )


def first_note(rows: Sequence[Row], valued: dict[int, CellKind]) -> int:
    """Where the notes begin among a table's last rows. With none, their number."""
    typical = max(map(filled, rows), default=0)
    start = len(rows)
    while start > 1 and _may_be_note(rows[start - 1], valued, typical):
        start -= 1
    labels = [row[0] for row in rows[:start]]
    longest = max(map(len, labels), default=0)
    for position in range(start, len(rows)):
        row = rows[position]
        if not any(row):
            continue
        text, lead = text_of(row), next(i for i, cell in enumerate(row) if cell)
        out_of_place = lead in valued and kind_of(row[lead]) == "word"
        apart = not any(rows[position - 1])
        if typical == 1:
            noted = out_of_place and (apart or bool(_NOTE.match(text)))
        else:
            prose = len(text) > max(25, 1.5 * longest) and text.count(" ") > 3
            marked = bool(_NOTE.match(text)) and not any(map(_NOTE.match, labels))
            noted = lead == 0 and (out_of_place or marked or prose)
            noted = noted or (apart and text not in labels and kind_of(row[lead]) == "word")
        if noted and (valued or filled(row) == 1) and not _TOTAL.fullmatch(text):
            return position
    return len(rows)


def _may_be_note(row: Row, valued: dict[int, CellKind], typical: int) -> bool:
    """A note has one cell, or is a sentence or a setting that separators have cut up."""
    cells = [cell for cell in row if cell]
    if len(cells) < 2:
        return not cells or kind_of(cells[0]) == "word" or bool(re.match("[-_]{4}", cells[0]))
    if cells[0].endswith(":") and len(cells) == 2:
        return not _TOTAL.fullmatch(cells[0])
    if not _NOTE.match(cells[0]):
        return False
    return len(cells) < typical or not any(kind_of(row[i]) == kind for i, kind in valued.items())


@dataclass(frozen=True)
class Total:
    """A row that sums up others, by its position among the data. ``proven`` if its sums match."""

    position: int
    label: str
    proven: bool


def totals(columns: list[pl.Series], valued: dict[int, CellKind]) -> list[Total]:
    """The closing total or mean rows, and subtotals that add up."""
    numbered = [columns[i] for i, kind in valued.items() if kind == "number"][:_CHECKED_COLUMNS]
    height = len(columns[0])
    if not numbered or height < 3:
        return []
    found: list[Total] = []
    if height <= _ROWS_WITH_SUBTOTALS:
        found += _subtotals([c for i, c in enumerate(columns[:3]) if i not in valued], numbered)
    parts = [total.position for total in found]
    closing: list[tuple[int, str]] = []
    for position in range(height - 1, max(1, height - 4), -1):
        row = [(column[position] or "").strip() for column in columns]
        worded = [cell for cell in row if kind_of(cell) == "word"]
        if position in parts or (worded and not re.search(_SUMMARY, worded[0])):
            break
        if not worded and (closing or row[0]):
            break
        closing.insert(0, (position, worded[0] if worded else ""))
    end = closing[0][0] if closing else 0
    for position, label in closing:
        above = [row for row in range(end) if row not in parts] if parts else slice(end)
        if _adds_up(numbered, above, position, labelled=bool(label)):
            found.append(Total(position, label, True))
        elif _TOTAL.fullmatch(label) and not any((c[:end] == label).any() for c in columns):
            found.append(Total(position, label, False))
    return found


def _subtotals(labels: list[pl.Series], numbered: list[pl.Series]) -> Iterator[Total]:
    """Rows named as totals, if all but the last are the sums of the rows since the one before."""
    for column in labels:
        named = column.str.contains(rf"(?i)(^|\W)({_SUM})(\W|$)").arg_true().to_list()
        if not named or named == [len(column) - 1]:
            continue
        starts = [0, *(position + 1 for position in named)]
        sums = (
            position > start and _adds_up(numbered, slice(start, position), position, labelled=True)
            for start, position in zip(starts, named, strict=False)
        )
        proven = []
        for position, adds_up in zip(named, sums, strict=True):
            if not adds_up:
                break
            proven.append(Total(position, column[position].strip(), True))
        if proven and len(proven) >= len(named) - (named[-1] >= len(column) - 3):
            yield from proven
            return


def _adds_up(
    columns: list[pl.Series], above: list[int] | slice, position: int, *, labelled: bool
) -> bool:
    """Whether a row holds the sums or means of others: one with a label, all without."""
    matches = []
    for column in columns:
        cell, cells = (column[position] or "").strip(), column[above]
        if not notation.is_number(cell):
            continue
        mark = notation.shown_mark([cell, *spread(cells)]) or "."
        parts = notation.numbers_of(cells, mark)[0].drop_nans().drop_nulls()
        stated = notation.numbers_of(pl.Series([cell]), mark)[0][0]
        if not stated or len(parts) < (1 if labelled else 3):
            continue
        decimals = re.search(rf"[{mark}](\d+)", cell)
        rounding = 0.51 * 10.0 ** -len(decimals[1]) if decimals else 0.0
        total = float(parts.sum())
        slack = rounding * len(parts) ** 0.5 + 1e-9 * abs(total)
        averaged = labelled and abs(total / len(parts) - stated) <= rounding + 1e-9 * abs(stated)
        matches.append(abs(total - stated) <= slack or averaged)
        if matches[-1] == labelled:
            return labelled
    return bool(matches) and not labelled
