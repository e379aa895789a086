"""Rows that sum up other rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from statwright.readers.layout.body import Body, BodyRows
from statwright.readers.layout.claims import SupposedTotal, claims
from statwright.readers.layout.grid import CellKind, Row, kind_of

_SUM = (
    "(grand |sub-? ?)?totals?|sum|(gesamt|zwischen)?summe|(ins)?gesamt(ergebnis)?|zusammen"
    "|tota(al|le|lt)|total (général|general|geral)|somme|suma|razem|итого|всего|合计|总计|合計"
)
TOTAL = re.compile(rf"\W*({_SUM})\W*", re.IGNORECASE)
_MEAN = re.compile(r"(?i)(^|\W)(mean|average|avg|mittelwert|durchschnitt|moyenne)(\W|$)")
_SUMMING = re.compile(rf"(?i)(^|\W)({_SUM}|all|overall)(\W|$)")
_CHECKED_COLUMNS = 6
_ROWS_WITH_SUBTOTALS = 20_000
# Small counts add up to one another by chance.
_TELLING_SUM = 30


@dataclass(frozen=True)
class Total:
    """A row by its position among the data, and whether its numbers bear out its label."""

    position: int
    label: str
    evidence: Literal["sums", "size", "against"]


def totals_in(body: Body, valued: dict[int, CellKind]) -> list[Total]:
    """The closing total or mean rows, and subtotals and an opening total that add up."""
    numbered = [i for i, kind in valued.items() if kind == "number"][:_CHECKED_COLUMNS]
    if not numbered or len(body) < 3:
        return []
    found: list[Total] = []
    if len(body) <= _ROWS_WITH_SUBTOTALS:
        found += _subtotals(
            body, [i for i in range(body.grid.width)[:3] if i not in valued], numbered
        )
    parts = sorted(total.position for total in found)
    closing = _closing(body, set(parts))
    end = min(closing, default=0)
    inner = [part for part in parts if part < end]
    above = list(map(range, [0, *(part + 1 for part in inner)], [*inner, end]))
    for position, label in closing.items():
        if _sums_up(label, claims(body, numbered, above, position)):
            found.append(Total(position, label, "sums"))
        elif TOTAL.fullmatch(label) and not any(body.ask(_holds, label, within=range(end))):
            # Rates do not add up, nor do rounded or withheld parts. But Total is also a company.
            (row,) = body.rows(position, 1)
            large = (claim.is_large for claim in claims(body, numbered, above, position))
            likely = not all(row) or "%" in "".join(row) or any(large)
            found.append(Total(position, label, "size" if likely else "against"))
    opening, below = _label_of(body.rows(0, 1)[0]), [range(1, end or len(body))]
    if TOTAL.fullmatch(opening) and _sums_up(opening, claims(body, numbered, below, 0)):
        found.append(Total(0, opening, "sums"))
    sure = [total for total in found if total.evidence != "against"]
    return sure or found


def _holds(rows: BodyRows, label: str) -> bool:
    return any((column == label).any() for column in rows.columns)


def _label_of(row: Row) -> str:
    return next((cell for cell in row if kind_of(cell) == "word"), "")


def _closing(body: Body, known: set[int]) -> dict[int, str]:
    """The last rows whose label, or lack of one, could be that of a summary."""
    closing: dict[int, str] = {}
    for position in range(len(body) - 1, max(1, len(body) - 4), -1):
        (row,) = body.rows(position, 1)
        label = _label_of(row)
        named = _SUMMING.search(label) or _MEAN.search(label)
        if position in known or not (named or not (label or closing or row[0])):
            break
        closing[position] = label
    return closing


def _named(rows: BodyRows, column: int) -> list[int]:
    return rows.columns[column].str.contains(rf"(?i)(^|\W)({_SUM})(\W|$)").arg_true().to_list()


def _subtotals(body: Body, labels: list[int], numbered: list[int]) -> list[Total]:
    """Rows named as totals, if each but a closing one is the sum of the rows since the last."""
    for column in labels:
        body.expect(_named, column)
    for column in labels:
        named = [start + row for start, own in body.numbered(_named, column) for row in own]
        if not named or named == [len(body) - 1]:
            continue
        proven, start = [], 0
        for position in named:
            if not any(
                c.is_sum for c in claims(body, numbered, [range(start, position)], position)
            ):
                break
            proven.append(Total(position, body.cell(position, column), "sums"))
            start = position + 1
        # Where each block is one row, a mere repeat would pass for a sum.
        if start > 2 * len(proven) and len(proven) >= len(named) - (named[-1] >= len(body) - 3):
            return proven
    return []


def _sums_up(label: str, found: Iterator[SupposedTotal]) -> bool:
    """The less the label says, the more the numbers must."""
    if TOTAL.fullmatch(label):
        return any(claim.is_sum for claim in found)
    if _MEAN.search(label):
        return any(claim.is_mean for claim in found)
    if label:
        return any(c.is_sum and c.parts.n_nonzero > 2 - ("total" in label.lower()) for c in found)
    sums = []
    for claim in found:
        if not claim.is_sum or claim.parts.n_nonzero < 3:
            return False
        sums.append(abs(claim.stated))
    return len(sums) > 1 or sum(sums) >= _TELLING_SUM
