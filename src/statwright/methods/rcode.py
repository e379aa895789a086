"""R code. Names and labels from the user's table are quoted, so they stay text."""

import re
from collections.abc import Iterable, Iterator, Sequence

from statwright.table.column import Column
from statwright.table.follow_up import FollowUp
from statwright.table.periods import split_name
from statwright.table.table import Table

_RESERVED = {"if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
_CONSTANTS = re.compile(r"TRUE|FALSE|NULL|Inf|NaN|NA(_\w+_)?")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")
_PERIODS = {
    "day": "format({})",
    "week": 'format({}, "%G-W%V")',
    "month": 'format({}, "%Y-%m")',
    "quarter": 'paste(format({0}, "%Y"), quarters({0}))',
    "year": 'format({}, "%Y")',
    "weekday": "weekdays({})",
}


def _enclosed(text: str, mark: str) -> str:
    escaped = text.replace("\\", "\\\\").replace(mark, "\\" + mark)
    return mark + re.sub(r"[\x01-\x1f\x7f]", lambda c: f"\\x{ord(c[0]):02x}", escaped) + mark


def name(column: str) -> str:
    plain = re.fullmatch(r"[A-Za-z][A-Za-z0-9._]*", column)
    if plain and column not in _RESERVED and not _CONSTANTS.fullmatch(column):
        return column
    return _enclosed(column, "`")


def number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def numbers(values: Iterable[float]) -> str:
    parts = list(map(number, values))
    return parts[0] if len(parts) == 1 else f"c({', '.join(parts)})"


def _are_logical(levels: Sequence[str]) -> bool:
    return {level.casefold() for level in levels} <= {"true", "false"} or {*levels} <= {"T", "F"}


def labels(levels: Sequence[str]) -> str:
    """As R holds them: logical, numeric or text."""
    if _are_logical(levels):
        parts = ["TRUE" if level[0] in "tT" else "FALSE" for level in levels]
    elif all(map(_NUMBER.fullmatch, levels)):
        parts = list(levels)
    else:
        parts = [_enclosed(level, '"') for level in levels]
    return parts[0] if len(parts) == 1 else f"c({', '.join(parts)})"


def labelled(column: str, levels: Sequence[str], frame: str = "") -> str:
    """A column that can be matched with ``labels``. ``read.csv`` leaves "true" as text."""
    values = frame + name(column)
    return f"as.logical({values})" if _are_logical(levels) else values


def factor(column: str, levels: Sequence[str], frame: str = "", most: int | None = 12) -> str:
    """The column with its levels in our order, which R's depends on the locale to match."""
    if most is not None and len(levels) > most:
        return f"factor({frame}{name(column)})"
    if all(re.fullmatch(r"[a-z]+", level) for level in levels) and sorted(levels) == list(levels):
        return frame + name(column)
    return f"factor({labelled(column, levels, frame)}, {labels(levels)})"


def as_factor(groups: str) -> str:
    return groups if groups.startswith("factor(") else f"factor({groups})"


def scores(column: Column, frame: str = "") -> str:
    """A number column, or the place of each label among the levels."""
    if not column.levels:
        return frame + name(column.name)
    return f"match({labelled(column.name, column.levels, frame)}, {labels(column.levels)})"


def as_number(column: Column, frame: str = "") -> str:
    """The same, but labels that are all numbers count as those numbers."""
    is_written = all(map(_NUMBER.fullmatch, column.levels))
    return frame + name(column.name) if is_written else scores(column, frame)


def expansion(counts: str | None) -> tuple[str, ...]:
    """The line that writes a table of counts out as rows."""
    rows = f"rep(seq_len(nrow(d)), d${name(counts or '')})"
    return () if counts is None else (f"d <- d[{rows}, , drop = FALSE]",)


def made_columns(table: Table) -> Iterator[str]:
    """The lines that take a date by its period, and an id together with its centre."""
    for own, column in table.columns.items():
        if outer := column.numbered_in:
            yield f"d${name(own)} <- interaction(d${name(outer)}, d${name(own)}, drop = TRUE)"
        if column.period_of and (asked := split_name(table, own)):
            made = _PERIODS[asked[1]].format(f"as.Date(d${name(column.period_of)})")
            yield f"d${name(own)} <- {made}"


def call(function: str, *arguments: str) -> str:
    return f"{function}({', '.join(filter(None, arguments))})"


def argument(key: str, value: float, default: float = 0.0) -> str:
    return "" if value == default else f"{key} = {number(value)}"


def texts(values: Sequence[str]) -> str:
    parts = [_enclosed(value, '"') for value in values]
    return parts[0] if len(parts) == 1 else f"c({', '.join(parts)})"


def as_numbers(columns: Iterable[Column]) -> Iterator[str]:
    """The lines that turn dates into days, and an ordinal's words into their places."""
    for column in columns:
        own = f"d${name(column.name)}"
        if column.type == "date":
            moments = f'as.POSIXct(sub("T", " ", {own}), tz = "UTC")'
            yield f"{own} <- as.numeric({moments}) / 86400"
        elif not all(map(_NUMBER.fullmatch, column.levels)):
            yield f"{own} <- {scores(column, 'd$')}"


def surv(follow_up: FollowUp, time: str) -> str:
    """The outcome of a survival model, whose follow-up ends at this ``time``."""
    event, start = [str(follow_up.event)], name(follow_up.start) if follow_up.start else ""
    status = f"{labelled(follow_up.status, event)} == {labels(event)}"
    return call("survival::Surv", start, time, status)
