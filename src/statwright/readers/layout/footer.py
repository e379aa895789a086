"""Rows under the data that are not data: notes, and a second table."""

import re
from collections.abc import Sequence

from statwright.readers.layout.grid import AnyGrid, CellKind, Row, filled, fits, kind_of, text_of
from statwright.readers.layout.header import is_naming
from statwright.readers.layout.sections import is_title
from statwright.readers.layout.totals import TOTAL

_NOTE = re.compile(
    r"[*†‡©¹²³]|#\s|[(\[]\w{1,2}[)\]]\s+\w|\d/\s|[^:]{3,40}:$|\(?\d+ (rows?|records?)\b"
    r"|(foot)?notes?\b|sources?\b|quelle\b|fuente\b|end of\b|(generated|exported|printed) "
    r"|(\w+ )?(data|date|updated?|author|contact|units?|key|legend|stand|hinweis|anmerkung)\s?:"
    r"|```|[-=_]{4}",
    re.IGNORECASE,
)
_NAME_OR_NOTE = re.compile(r"(?i)(note|source)s? [^\W\d]")


def second_table(
    grid: AnyGrid, breaks: list[int], valued: dict[int, CellKind], own: Row
) -> int | None:
    """The first of these blank rows and titles after which another header and its data follow."""
    for position in breaks[: grid.view]:
        first, *rows = grid.rows(position, 7)
        below = [row for row in rows if filled(row) > 1]
        if not below or below[0] == own:
            continue
        if is_title(first) and not fits(below[0], valued):
            return position
        if not any(first) and filled(own) > 2 and _are_results(below, valued):
            return position
        # A row with one cell may be a case, so what follows it must be a header beyond doubt.
        distinct = len(set(below[0]) - {""}) == filled(below[0])
        plain = not any(first) or (distinct and len(valued) > 1 and is_naming(below[0], valued))
        if plain and len(below) > 1 and _is_header(below[0], below[1], valued):
            return position
    return None


def _are_results(rows: Sequence[Row], valued: dict[int, CellKind]) -> bool:
    """Whether these are names with a value each, where the table above opens with numbers."""
    named = (filled(r) == 2 and kind_of(r[0]) == "word" and not _NOTE.match(r[0]) for r in rows)
    return len(rows) > 1 and 0 in valued and all(named)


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
        apart = not any(rows[position - 1])
        # One word such as kiwi or 12a is an odd first cell, and no note.
        odd = typical > 1 and not (lead or apart) and re.fullmatch(r"[a-z]+|\w*\d\w*", text)
        out_of_place = lead in valued and kind_of(row[lead]) == "word" and not odd
        column = [other[lead] for other in rows[:start]]
        like = not out_of_place and _is_like(text, column)
        # After a gap, a capital is enough for a note.
        stranger = text not in column and text[0].isupper()
        if typical == 1:
            noted = out_of_place and (apart or bool(_NOTE.match(text)))
        else:
            prose = (
                len(text) > max(20 if text[-1] == "." else 40, 2 * longest) and text.count(" ") > 2
            )
            marked = bool(_NOTE.match(row[lead])) and not any(map(_NOTE.match, labels))
            marked = marked and not (like and not apart and _NAME_OR_NOTE.match(text))
            adrift = lead > 0 and len(valued) > 1 and all(labels) and not like
            noted = adrift or (lead == 0 and (out_of_place or marked or prose))
            noted = noted or (apart and (stranger or not like) and kind_of(row[lead]) == "word")
        if noted and (valued or filled(row) == 1) and not TOTAL.fullmatch(text):
            return position
    return len(rows)


def _is_like(text: str, labels: Sequence[str]) -> bool:
    """Whether it could be one more of these labels, by its words, capitals and other signs."""

    def signs(label: str) -> set[str]:
        return {*re.sub(r"\d", "0", re.sub(r"[^\W\d]| ", "", label)), f"{label[0].isupper()}"}

    known = [label for label in labels if label]
    short = any(label.count(" ") >= text.count(" ") for label in known)
    return short and signs(text) <= {sign for label in known for sign in signs(label)}


def _may_be_note(row: Row, valued: dict[int, CellKind], typical: int) -> bool:
    """A note has one cell, or is a sentence or a setting that separators have cut up."""
    cells = [cell for cell in row if cell]
    if len(cells) < 2:
        return not cells or kind_of(cells[0]) == "word" or bool(re.match("[-_]{4}", cells[0]))
    if cells[0].endswith(":") and len(cells) == 2:
        return not TOTAL.fullmatch(cells[0])
    if not row[0] and 2 * len(cells) < typical and all(kind_of(cell) == "word" for cell in cells):
        return True
    if not _NOTE.match(cells[0]):
        return False
    return len(cells) < typical or not any(kind_of(row[i]) == kind for i, kind in valued.items())
