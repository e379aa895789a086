"""The R that chooses the same rows as a SQL condition."""

from collections.abc import Iterator

from statwright.methods import rcode
from statwright.table.expressions import SqlExpression
from statwright.table.table import Selection

_MARKS = {"=": "==", "<>": "!=", "and": "&", "or": "|", "not": "!", ",": ","}
_MARKS |= {mark: mark for mark in ("==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/", "(", ")")}
_ORDERS = {"<", "<=", ">", ">="}


def after_choosing(selection: Selection, call: str) -> str:
    """The call on the chosen rows, or none if R would read a condition otherwise."""
    try:
        lines = [
            f"d <- droplevels(subset(d, {' '.join(_in_r(one))}))" for one in selection.conditions
        ]
    except KeyError:
        return ""
    if keys := list(map(rcode.name, selection.distinct)):
        repeats = f"duplicated(data.frame({', '.join(keys)}))"
        lines.append(f"d <- subset(d, is.na({keys[0]}) | !{repeats})")
    return "; ".join([*lines, call])


def _in_r(condition: SqlExpression) -> Iterator[str]:
    """Plain comparisons and lists. Anything else raises KeyError."""
    marks = {token.text for token in condition.tokens if token.kind == "mark"}
    for column in condition.columns.values():
        if ":" in column.name or column.has_time or (column.is_labelled and marks & _ORDERS):
            raise KeyError(column.name)
    # To R a gap is in no list, so NOT would keep it.
    if {"not", "in"} <= marks:
        raise KeyError("not")
    for token in condition.tokens:
        if token.kind == "column":
            yield rcode.name(token.text)
        elif token.kind != "literal":
            yield "%in% c" if token.text == "in" else _MARKS[token.text]
        elif token.text.startswith("'"):
            yield rcode.texts([token.text[1:-1].replace("''", "'")])
        else:
            yield token.text if token.text[0] in ".0123456789" else _MARKS[token.text]
