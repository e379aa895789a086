"""Which rows at the top are titles, which are the header, and what they name each column."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import groupby, pairwise
from statistics import median_high

from statwright.core.frozen import frozen
from statwright.readers.layout import surveys
from statwright.readers.layout.grid import CellKind, Row, filled, kind_of, valued_columns
from statwright.readers.values.affixes import is_affixed
from statwright.readers.values.bounds import bound_in
from statwright.readers.values.notation import is_number
from statwright.readers.values.units import is_unit

_BODY_SAMPLE = 15
_MOST_HEADER_ROWS = 3
_YEAR = re.compile(r"(1[89]|2[01])\d\d")
NO_UNIT = re.compile(r"[(\[]?[-–—][)\]]?")
_UNIT_LABEL = re.compile(r"(?i)\W*(units?|einheit|unité)\W*")
_RULE = re.compile(r"[-=:+ ]*[-=]{2}[-=:+ ]*")


@frozen
class Header:
    """The header takes the rows from ``start`` up to ``end``. Without one, the two are equal."""

    start: int
    end: int
    valued: dict[int, CellKind]


def find_header(rows: Sequence[Row], *, at_top: bool, height: int | None) -> Header:
    """``at_top`` and ``height`` are what the user said of the header's place and its rows."""
    typical = median_high([n for n in map(filled, rows) if n > 1] or [1])
    first = next((i for i, row in enumerate(rows) if any(row)), 0)
    start = first if at_top or height == 0 else _first_wide(rows, typical, first)
    for at in () if height is not None else dict.fromkeys([max(start - 1, first), start]):
        if (count := surveys.survey_height(rows[at:])) and not _is_remark(rows[at], typical):
            below = _body_sample(rows[at + count - 1 :], typical)
            return Header(at, at + count, valued_columns(below))
    body = _body_sample(rows[start:], typical)
    valued = valued_columns(body)
    if height == 0:
        return Header(start, start, valued)
    if not at_top:
        start = _past_remarks(rows, start, valued)
    above = start > first and any(rows[start - 1][_left_edge(body) + 1 :])
    above = above and not _is_remark(rows[start - 1], typical)
    if height is not None:
        start -= above and height > 1
        return Header(start, start + height, valued)
    later = [row for row in rows[start + 1 :] if any(row)]
    if _is_data(rows[start], later, valued):
        return Header(start - above, start, valued)
    end = start + 1
    while end < min(start + _MOST_HEADER_ROWS, len(rows) - 1) and _continues(rows, end, valued):
        end += 1
    if above:
        own = [b * (b != a) for a, b in zip(rows[start - 1], rows[start], strict=True)]
        start -= not _is_complete(own, body)
    return Header(start, end, valued)


def _left_edge(rows: Sequence[Row]) -> int:
    return min((next(i for i, cell in enumerate(row) if cell) for row in rows), default=0)


def _is_remark(row: Row, typical: int) -> bool:
    """Whether a row is a comment, or a setting such as "Station:, Kew"."""
    cells = [cell for cell in row if cell]
    commented = cells[0].startswith("#") and len(cells) < typical
    return commented or (len(cells) == 2 and cells[0][-1] == ":" and cells[1][-1] != ":")


def _first_wide(rows: Sequence[Row], typical: int, first: int) -> int:
    """The first row that is as wide as a table's, after any block of settings."""
    runs = groupby(range(len(rows)), key=lambda i: any(rows[i]))
    blocks = [list(run) for occupied, run in runs if occupied]
    if typical == 1:
        return _over_one_column(rows, blocks, first)
    wide = [
        [i for i in block if 2 * filled(rows[i]) > typical and not _is_remark(rows[i], typical)]
        for block in blocks
    ]
    wide = [block for block in wide if block]
    while len(wide) > 1 and _are_settings(*([rows[i] for i in block] for block in wide[:2])):
        del wide[0]
    return wide[0][0] if wide else first


def _over_one_column(rows: Sequence[Row], blocks: list[list[int]], first: int) -> int:
    """In a single column of values, the header is the last word before them."""
    order = [i for block in blocks for i in block]
    worded = [kind_of(max(rows[i])) == "word" for i in order]
    lead = worded.index(False) if False in worded else 0
    if lead < 2 or 2 * sum(worded[lead:]) >= len(worded) - lead:
        return first
    # A word right under a one-word header is likelier a stray value than a header under a title.
    titled = order[lead - 1] - first >= lead or re.search(r"^#|\s", max(rows[first]))
    return order[lead - 1] if titled else first


def _are_settings(block: Sequence[Row], following: Sequence[Row]) -> bool:
    """Whether a block is too small to be the table, given a headed one after it."""
    if len(following) < 2 or any(kind_of(cell) in ("number", "date") for cell in following[0][:2]):
        return False
    widest = max(map(filled, block))
    headed = bool(valued_columns(following[1:_BODY_SAMPLE]))
    if widest < filled(following[0]):
        return headed or len(block) > 1 or bool(block[0][0])
    return (
        headed and widest == 2 and 3 * len(block) <= len(following) and not _any_value(following[0])
    )


def _any_value(row: Row) -> bool:
    return any(kind_of(cell) in ("number", "date") for cell in row)


def _body_sample(rows: Sequence[Row], typical: int) -> list[Row]:
    """Rows that are surely data: the last in view of the block that the header opens."""
    ends = (
        i
        for i in range(_MOST_HEADER_ROWS + 1, len(rows))
        if not any(rows[i]) or (filled(rows[i - 1]) == 1 < typical and not _any_value(rows[i]))
    )
    end = next(ends, None)
    below = [row for row in rows[1:end] if any(row)]
    return ([row for row in below if 2 * filled(row) > typical] or below)[-_BODY_SAMPLE:]


def is_naming(row: Row, valued: dict[int, CellKind]) -> bool:
    """Whether a row has words, and nothing else, over the columns of values."""
    kinds = [kind_of(row[position]) for position in valued if row[position]]
    return 2 * kinds.count("word") > len(valued) and not {"number", "date"}.intersection(kinds)


def _past_remarks(rows: Sequence[Row], start: int, valued: dict[int, CellKind]) -> int:
    """A later row is the header if it names the columns, and those before it have fewer cells."""

    def reach(row: Row) -> int:
        return max((i for i, cell in enumerate(row) if cell), default=0)

    values = (i for i in range(start, len(rows)) if _any_value([rows[i][c] for c in valued]))
    if (last := next(values, 0) - 1) > start and is_naming(rows[last], valued):
        scattered = all(filled(row) < filled(rows[last]) for row in rows[start:last])
        if scattered and last > start + 1:
            return last
    furthest = -1 if rows[start][0].startswith("# ") else reach(rows[start])
    for position in range(start + 1, len(rows) - 1):
        row = rows[position]
        if any(row) and reach(row) > furthest and not row[0].startswith("#"):
            return position if is_naming(row, valued) else start
    return start


def _is_data(row: Row, later: Sequence[Row], valued: dict[int, CellKind]) -> bool:
    """Whether the first row is like the rest, so that there is no header."""
    if not later:
        return all(kind_of(cell) != "word" for cell in row)
    others = [other for other in later if other != row]
    labels = [i for i, cell in enumerate(row) if cell and i not in valued]
    seen = {i: {other[i] for other in others} for i in labels}
    known = sum(row[i] in seen[i] for i in labels)
    if not valued:
        return 2 * known > len(labels) > 1
    kinds = {i: kind_of(row[i]) for i in valued if kind_of(row[i]) != "gap"}
    if not kinds or any(kind != valued[i] for i, kind in kinds.items()):
        return False
    if known:
        return True
    if any(0 < 8 * len(values - {""}) < len(others) for values in seen.values()):
        return False
    numbered = [i for i, kind in kinds.items() if kind == "number"]
    alike = sum(_are_headings([other[i] for i in numbered]) for other in others[:5])
    return not _are_headings([row[i] for i in numbered]) or 2 * alike > len(others[:5])


def _are_headings(cells: list[str]) -> bool:
    """Whether numbers run as column names do: years in order, even steps or a long rise."""
    if any(map(bound_in, cells)) and not any(map(is_number, cells)):
        return True
    cells = [cell[:4] if is_affixed(cell) and _YEAR.match(cell) else cell for cell in cells]
    if not cells or not all(re.fullmatch(r"[0-9]+(\.[0-9]+)?", cell) for cell in cells):
        return False
    steps = {Decimal(b) - Decimal(a) for a, b in pairwise(cells)}
    rising = all(step > 0 for step in steps)
    if all(map(_YEAR.fullmatch, cells)):
        return rising or all(step < 0 for step in steps)
    return rising and (
        len(cells) > 5 or (len(steps) == 1 and (len(cells) > 2 or cells == ["0", "1"]))
    )


def _is_complete(row: Row, body: Sequence[Row]) -> bool:
    """Whether a row gives a name of its own to each column that has data."""
    used = [i for i, cell in enumerate(row) if cell or any(other[i] for other in body)]
    return len({row[i] for i in used} - {""}) == len(used)


def _continues(rows: Sequence[Row], position: int, valued: dict[int, CellKind]) -> bool:
    """Whether this row is one more of the header."""
    upper, row = rows[position - 1], rows[position]
    body = [other for other in rows[position + 1 :][:_BODY_SAMPLE] if any(other)]
    cells = [row[i] for i in valued if row[i]]
    labels = [i for i, cell in enumerate(row) if cell and i not in valued]
    if not any(row) or any(row[i] == other[i] for i in labels for other in body):
        return False
    if _is_rule(row) or (cells and are_units(row) and row not in body):
        return True
    spanning = not _is_complete(["-", *upper[1:]], body)
    if is_naming(row, valued):
        # Under a whole header, a word or two are likelier a case that was not measured.
        several = len(set(cells)) == len(cells) > 1 + bool(labels)
        return spanning or several or all(re.search(r"\w_\w", cell) for cell in cells)
    # Years under the name of what they measure.
    years = [cell for cell in cells if kind_of(cell) != "word"]
    unlike = not any(_YEAR.fullmatch(other[i]) for other in body for i in valued)
    return spanning and len(years) > 1 and all(map(_YEAR.fullmatch, years)) and unlike


def _is_rule(row: Row) -> bool:
    """Whether a row is the line that a database or Markdown draws under a header."""
    return all(_RULE.fullmatch(cell) for cell in row if cell) and "---" in "".join(row)


def are_units(row: Row) -> bool:
    """Whether a row has no values, and mostly units or the dash that stands for none."""
    cells = [cell for cell in row if cell and not _UNIT_LABEL.fullmatch(cell)]
    known = [cell for cell in cells if NO_UNIT.fullmatch(cell) or is_unit(cell)]
    if not known or _any_value([cell for cell in cells if cell not in known]):
        return False
    # A case that was not measured has dashes too, but a label before them.
    opens = not row[0] or row[0] in known or row[0] not in cells
    return not _any_value(known) and (known == cells or (opens and 2 * len(known) >= len(cells)))


def _describes(lower: Row, upper: Row) -> bool:
    """Whether the lower row says more about the upper one's names: units, or questions."""
    units = are_units(lower) or 2 * sum(map(is_unit, lower)) >= filled(lower)
    return (
        units or surveys.restates(lower, upper) or sum(map(len, lower)) > 2 * sum(map(len, upper))
    )


def names_in(rows: Sequence[Row]) -> list[str]:
    """One name for each column, from the header's rows.

    A row that names every column is enough. Otherwise each column takes its own cells and those
    that span it from the left.
    """
    rows = [rows[0], *(row for row in rows[1:] if not (_is_rule(row) or surveys.are_keys(row)))]
    rows[1:] = ([cell * (not surveys.STOCK.fullmatch(cell)) for cell in row] for row in rows[1:])
    rows = [[re.sub(r"\s*[\r\n]\s*", " ", cell) for cell in row] for row in rows]
    # A cell that spans rows names its column once.
    rows[1:] = ([b * (b != a) for a, b in zip(*pair, strict=True)] for pair in pairwise(rows))
    used = [i for i, cells in enumerate(zip(*rows, strict=True)) if any(cells)]
    if whole := [row for row in rows if len({row[i] for i in used} - {""}) == len(used)]:
        return list(whole[0] if _describes(whole[-1], whole[0]) else whole[-1])
    parts: list[list[str]] = [[] for _ in rows[0]]
    for depth, row in enumerate(rows):
        spanning = ""
        for i, cell in enumerate(row):
            beneath = any(lower[i] for lower in rows[depth + 1 :])
            parted = any(upper[i] for upper in rows[:depth])
            spanning = cell or (spanning if beneath and not parted else "")
            parts[i].append(spanning)
    return [" ".join(dict.fromkeys(filter(None, cells))) for cells in parts]
