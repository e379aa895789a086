"""The rows that survey tools put under the names: questions, options and their own keys."""

import re
from collections.abc import Sequence

from statwright.readers.layout.grid import Row, filled, kind_of, valued_columns

_ROWS_SEEN = 15
# Qualtrics writes {"ImportId": …}, and humanitarian data have tags such as #affected+f.
_KEY = re.compile(r"""\{\s*["']ImportId["'].*|#[a-z]\w+(\s*\+\w+)+|#[g-z]\w+|#[a-f]+[g-z]\w*""")
_NUMBERED = re.compile(r"(?i)(q|qid|v)_?[0-9]+([._]\w+)*")
STOCK = re.compile("(Open-Ended )?Response")
"""What SurveyMonkey writes under a question that has no options."""


def survey_height(rows: Sequence[Row]) -> int | None:
    """How many of these rows are the header, if it is a survey tool's."""
    if len(rows) < 2 or filled(rows[0]) < 2:
        return None
    if len(rows) > 2 and any(rows[1]) and are_keys(rows[2]):
        return 3
    names, row, body = rows[0], rows[1], [row for row in rows[2:] if any(row)][:_ROWS_SEEN]
    if not body:
        return 2 if are_keys(row) else None
    valued = valued_columns(body)
    if any(kind_of(names[at]) in ("number", "date") for at in valued):
        return None
    measured = any(kind_of(row[at]) in ("number", "date") for at in valued)
    found = are_keys(row) or _are_options(names, row, body, measured)
    return 2 if found or (not measured and _are_questions(names, row, body, bool(valued))) else None


def are_keys(row: Row) -> bool:
    return filled(row) > 1 and all(_KEY.fullmatch(cell) for cell in row if cell)


def restates(row: Row, names: Row) -> bool:
    """Whether some cell is its column's name again, as "Start Date" under StartDate."""
    return any(map(_is_same, row, names))


def _is_same(cell: str, name: str) -> bool:
    return bool(cell) and re.sub(r"[\W_]", "", cell.lower()) == re.sub(r"[\W_]", "", name.lower())


def _are_options(names: Row, row: Row, body: Sequence[Row], measured: bool) -> bool:
    """They are blank under the respondent's number, and name what a question's name spans."""
    if row[0] or not (names[0] and all(other[0] for other in body)):
        return False
    cells = [(cell, [other[at] for other in body]) for at, cell in enumerate(row) if cell]
    unseen = [cell for cell, column in cells if cell not in column]
    if any(map(STOCK.fullmatch, unseen)):
        return True
    spanned = [at for at, name in enumerate(names) if not name and any(r[at] for r in (row, *body))]
    repeated = len(unseen) == len(cells) > 1 == len(set(unseen)) and kind_of(unseen[0]) == "word"
    return not measured and (repeated or (bool(spanned) and all(row[at] for at in spanned)))


def _are_questions(names: Row, row: Row, body: Sequence[Row], valued: bool) -> bool:
    """They are found nowhere beneath, and several say the name again, ask, or run long."""
    telling, n_closed = set(), 0
    for at, cell in enumerate(row):
        column = [other[at] for other in body]
        if cell and cell in column:
            return False
        asks = "?" in cell[3:] and not any("?" in other for other in column)
        long = cell.count(" ") > 2 and len(cell) > 2 * max(map(len, column)) > 0
        if asks or long or _is_same(cell, names[at]):
            telling.add(cell)
        n_closed += bool(cell and _NUMBERED.fullmatch(names[at])) and _are_choices(column)
    # Under Q1 and Q2, one question is enough where every other row picks from a few answers.
    if telling and n_closed > 1:
        return True
    return len(telling) > max(1, 0 if valued else filled(row) / 2)


def _are_choices(column: Sequence[str]) -> bool:
    answers = list(filter(None, column))
    return 0 < 2 * len(set(answers)) <= len(answers)
