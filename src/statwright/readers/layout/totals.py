"""Rows that sum up other rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import polars as pl

from statwright.readers.layout.grid import CellKind, kind_of
from statwright.readers.values import notation
from statwright.readers.values.reading import spread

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

Rows = list[int] | slice


@dataclass(frozen=True)
class Total:
    """A row by its position among the data, and whether its numbers bear out its label."""

    position: int
    label: str
    evidence: Literal["sums", "size", "against"]


@dataclass(frozen=True)
class _Claim:
    """A number in a supposed total row, and those that it would sum up."""

    stated: float
    rounding: float
    parts: pl.Series

    @property
    def is_sum(self) -> bool:
        slack = self.rounding * len(self.parts) ** 0.5 + 1e-9 * abs(self.stated)
        return abs(float(self.parts.sum()) - self.stated) <= slack

    @property
    def is_mean(self) -> bool:
        off = abs(float(self.parts.sum()) / len(self.parts) - self.stated)
        return off <= self.rounding + 1e-9 * abs(self.stated) and self.parts.n_unique() > 2


def totals_in(columns: list[pl.Series], valued: dict[int, CellKind]) -> list[Total]:
    """The closing total or mean rows, and subtotals and an opening total that add up."""
    numbered = [columns[i] for i, kind in valued.items() if kind == "number"][:_CHECKED_COLUMNS]
    if not numbered or len(columns[0]) < 3:
        return []
    found: list[Total] = []
    if len(columns[0]) <= _ROWS_WITH_SUBTOTALS:
        found += _subtotals([c for i, c in enumerate(columns[:3]) if i not in valued], numbered)
    parts = {total.position for total in found}
    closing = _closing(columns, parts)
    end = min(closing, default=0)
    above = [row for row in range(end) if row not in parts] if parts else slice(end)
    for position, label in closing.items():
        if _sums_up(label, _claims(numbered, above, position)):
            found.append(Total(position, label, "sums"))
        elif TOTAL.fullmatch(label) and not any((c[:end] == label).any() for c in columns):
            # Rates do not add up, nor do rounded or withheld parts. But Total is also a company.
            row = [column[position] or "" for column in columns]
            large = (not (c.parts > c.stated).any() for c in _claims(numbered, above, position))
            likely = not all(row) or "%" in "".join(row) or any(large)
            found.append(Total(position, label, "size" if likely else "against"))
    opening = _label_of(columns, 0)
    if TOTAL.fullmatch(opening) and _sums_up(opening, _claims(numbered, slice(1, end or None), 0)):
        found.append(Total(0, opening, "sums"))
    sure = [total for total in found if total.evidence != "against"]
    return sure or found


def _label_of(columns: list[pl.Series], position: int) -> str:
    cells = ((column[position] or "").strip() for column in columns)
    return next((cell for cell in cells if kind_of(cell) == "word"), "")


def _closing(columns: list[pl.Series], known: set[int]) -> dict[int, str]:
    """The last rows whose label, or lack of one, could be that of a summary."""
    height, closing = len(columns[0]), dict[int, str]()
    for position in range(height - 1, max(1, height - 4), -1):
        label, first = _label_of(columns, position), (columns[0][position] or "").strip()
        named = _SUMMING.search(label) or _MEAN.search(label)
        if position in known or not (named or not (label or closing or first)):
            break
        closing[position] = label
    return closing


def _subtotals(labels: list[pl.Series], numbered: list[pl.Series]) -> list[Total]:
    """Rows named as totals, if each but a closing one is the sum of the rows since the last."""
    for column in labels:
        named = column.str.contains(rf"(?i)(^|\W)({_SUM})(\W|$)").arg_true().to_list()
        if not named or named == [len(column) - 1]:
            continue
        proven, start = [], 0
        for position in named:
            if not any(
                claim.is_sum for claim in _claims(numbered, slice(start, position), position)
            ):
                break
            proven.append(Total(position, column[position].strip(), "sums"))
            start = position + 1
        # Where each block is one row, a mere repeat would pass for a sum.
        if start > 2 * len(proven) and len(proven) >= len(named) - (named[-1] >= len(column) - 3):
            return proven
    return []


def _claims(columns: list[pl.Series], above: Rows, position: int) -> Iterator[_Claim]:
    for column in columns:
        cell, cells = (column[position] or "").strip(), column[above]
        if not notation.is_number(cell):
            continue
        mark = notation.shown_mark([cell, *spread(cells)]) or "."
        parts = notation.numbers_of(cells, mark)[0].drop_nans().drop_nulls()
        stated = notation.numbers_of(pl.Series([cell]), mark)[0][0]
        decimals = re.search(rf"[{mark}](\d+)", cell)
        if stated and len(parts):
            yield _Claim(stated, 0.51 * 10.0 ** -len(decimals[1]) if decimals else 0.0, parts)


def _sums_up(label: str, claims: Iterator[_Claim]) -> bool:
    """The less the label says, the more the numbers must."""
    if TOTAL.fullmatch(label):
        return any(claim.is_sum for claim in claims)
    if _MEAN.search(label):
        return any(claim.is_mean for claim in claims)
    if label:
        return any(
            c.is_sum and (c.parts != 0).sum() > 2 - ("total" in label.lower()) for c in claims
        )
    sums = []
    for claim in claims:
        if not claim.is_sum or (claim.parts != 0).sum() < 3:
            return False
        sums.append(abs(claim.stated))
    return len(sums) > 1 or sum(sums) >= _TELLING_SUM
