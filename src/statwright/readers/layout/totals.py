"""Rows that sum up other rows. The less a row's label says, the more its numbers must."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

import numpy as np
import polars as pl

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy_pattern
from statwright.readers.layout import subtotals
from statwright.readers.layout.body import Body, BodyRows
from statwright.readers.layout.grid import CellKind, Row, kind_of
from statwright.readers.layout.ledger import (
    END_ROWS,
    MOST_ROWS,
    Ledger,
    NumberColumn,
    Sums,
    SupposedSum,
    labels_in,
)
from statwright.readers.values import durations

_SUM = (
    "(grand |sub-? ?)?totals?|sum|(gesamt|zwischen)?summe|(ins)?gesamt(ergebnis)?|zusammen"
    "|tota(al|le|lt)|total (général|general|geral)|somme|suma|razem|итого|всего|合计|总计|合計"
)
TOTAL = lazy_pattern(rf"\W*({_SUM})\W*", re.IGNORECASE)
_NAMING = rf"(?i)(^|\W)({_SUM})(\W|$)"
_SUMMING = lazy_pattern(rf"(?i)(^|\W)({_SUM}|all|alle|overall|both|persons)(\W|$)")
_MEAN = lazy_pattern(r"(?i)(^|\W)(mean|average|avg|mittelwert|durchschnitt|moyenne)(\W|$)")
_STATISTIC = lazy_pattern(
    r"(?i)\W*(median|s\.?[de]m?|st(d|andard)?\.? ?(dev|err)\w*|std|var(iance)?|(min|max)(imum)?"
    r"|range|count|n|cv)\W*"
)
_FIRMS = lazy_pattern(
    r"(?i)compan|firm|brand|name|operator|supplier|vendor|client|customer|entrepr"
)
_NUMBER_COLUMNS, _LABEL_COLUMNS, _CLOSING_ROWS = 12, 4, 8
# How many digits must agree, in a row such as "All sites", in one with no name, and in any other.
_DIGITS_IF_SUMMING, _DIGITS_IF_BLANK, _DIGITS, _DIGITS_FOR_DOUBT = 1.2, 1.8, 3, 2.4
_DIGITS_OF_PARTS = 6

Verdict = Literal["adds up", "likely", "no sum", "chance", "measure"]


@frozen
class Total:
    """A row by its place among the data. Only one that adds up, or likely does, is no data."""

    position: int
    label: str
    verdict: Verdict

    @property
    def is_data(self) -> bool:
        return self.verdict not in ("adds up", "likely")


def totals_in(body: Body, valued: dict[int, CellKind], headers: Sequence[str]) -> list[Total]:
    """Subtotals, the total of the whole wherever it stands, and closing rows such as a mean."""
    if not valued or len(body) < 3:
        return []
    count = min(END_ROWS, len(body) // 2)
    ends = body.rows(0, count) + body.rows(len(body) - count - 1, count + 1)
    numbered = [at for at, kind in valued.items() if kind == "number"]
    timed = [at for at in valued if at not in numbered and durations.likely([r[at] for r in ends])]
    if not (columns := [NumberColumn.of(at, ends) for at in (numbered + timed)[:_NUMBER_COLUMNS]]):
        return []
    labels = [at for at in range(body.grid.width) if not at or at not in valued][:_LABEL_COLUMNS]
    if len(body) > MOST_ROWS:
        # A long table is added up only if its first or last rows have a total's name or size.
        closing = list(takewhile(_is_summary, ends[:count:-1]))
        is_sized = _has_large_end(ends[: len(ends) - len(closing)], columns)
        if not (closing or is_sized or _has_named_end(body, labels)):
            return []
        n_named = sum(body.ask(_count_named, tuple(labels)))
        labels *= n_named <= MOST_ROWS
        if not is_sized and n_named <= sum(bool(TOTAL.fullmatch(_label_of(r))) for r in closing):
            columns = [one for one in columns if any(row[one.at] for row in closing)] or columns
    with np.errstate(all="ignore"):
        search = _Search(body, Ledger.of(body, columns, labels, _NAMING), ends, valued, headers)
        search.find_subtotals()
        search.find_closing()
        search.find_whole()
        search.find_opening()
    return [search.found[entry] for entry in sorted(search.found)]


def _count_named(rows: BodyRows, labels: Sequence[int]) -> int:
    return len(labels_in(rows, labels, _NAMING))


def _has_named_end(body: Body, labels: Sequence[int]) -> bool:
    edges = range(body.grid.view), range(len(body) - END_ROWS, len(body))
    return any(any(body.ask(_count_named, tuple(labels), within=edge)) for edge in edges)


def _has_large_end(ends: Sequence[Row], columns: Sequence[NumberColumn]) -> bool:
    for column in columns:
        sizes = np.nan_to_num(abs(column.read(pl.Series([row[column.at] for row in ends]))))
        if max(sizes[0], sizes[-1]) > END_ROWS * sizes[1:-1].max() > 0:
            return True
    return False


def _label_of(row: Row) -> str:
    """The word that calls a row a summary, or else its first."""
    worded = [cell for cell in row if kind_of(cell) == "word"]
    return next(filter(TOTAL.fullmatch, worded), worded[0] if worded else "")


def _is_summary(row: Row) -> bool:
    label = _label_of(row)
    worded = _SUMMING.search(label) or _MEAN.search(label) or _STATISTIC.fullmatch(label)
    return bool(worded) or not (label or row[0])


@dataclass
class _Search:
    """``ends`` are the first and last rows. ``found`` holds what is known of each entry."""

    body: Body
    ledger: Ledger
    ends: Sequence[Row]
    valued: dict[int, CellKind]
    headers: Sequence[str]
    found: dict[int, Total] = field(default_factory=dict)

    def _row(self, entry: int) -> Row:
        number, count = int(self.ledger.rows[entry]), len(self.ends) // 2
        if 0 < (from_end := len(self.body) - number) <= count:
            return self.ends[-from_end]
        return self.body.rows(number, 1)[0]

    def _note(self, entry: int, verdict: Verdict, label: str = "") -> None:
        label = label or self.ledger.labels[entry] or _label_of(self._row(entry))
        self.found[entry] = Total(int(self.ledger.rows[entry]), label, verdict)

    def _data_before(self, end: int) -> Sums:
        totals = [entry for entry, total in self.found.items() if entry < end and not total.is_data]
        return self.ledger.running[end] - self.ledger.sums[totals].sum(axis=0)

    def find_subtotals(self) -> None:
        """They may close their blocks, or open them."""
        last = len(self.ledger) - 1
        worded = any(kind_of(cell) == "word" for row in self.ends for cell in row)
        ways = [subtotals.named] * any(self.ledger.labels) + [subtotals.unnamed] * worded
        for way in ways:
            down, up = way(self.ledger), way(self.ledger.reversed())
            found = {last - e: adds_up for e, adds_up in up.found.items()}
            found = found if up.digits > down.digits else down.found
            if way is subtotals.unnamed and (measure := self._shared_label(list(found))):
                self._note(min(found), "measure", measure)
                return
            for entry, adds_up in found.items():
                self._note(entry, "adds up" if adds_up else "likely")
            if found:
                return

    def _shared_label(self, entries: list[int]) -> str | None:
        """Revenue is cost plus profit in each block, and is still one of the things measured."""
        if len(entries) < 2:
            return None
        other = min(set(range(len(entries) + 1)).difference(entries))
        cells = zip(*map(self._row, (*entries[:2], other)), strict=True)
        shared = (a for a, b, c in cells if a == b != c and kind_of(a) == "word")
        return next((label for label in shared if not _SUMMING.search(label)), None)

    def find_closing(self) -> None:
        end = start = len(self.ledger)
        while start > max(2, end - _CLOSING_ROWS) and _is_summary(self._row(start - 1)):
            start -= 1
        closed = None
        for entry in range(start, end):
            if entry not in self.found:
                claim = self.ledger.claim(entry, self._data_before(entry))
                if verdict := self._verdict(entry, claim) or self._closing(entry, claim, closed):
                    self._note(entry, verdict)
            if entry in self.found and not self.found[entry].is_data:
                closed = entry

    def find_whole(self) -> None:
        """The total of all other rows is half of their column's sum, wherever it stands."""
        parts = self._data_before(len(self.ledger)) - self.ledger.sums
        claims = self.ledger.claim(slice(None), parts)
        if not claims.adds_up.any():
            return
        digits = claims.digits(self.ledger.traits.telling)
        digits[~claims.adds_up.any(axis=1)] = digits[list(self.found)] = -np.inf
        if digits[entry := int(digits.argmax())] > -np.inf:
            # A row within the table had as many chances as there are rows.
            chances = len(self.ledger) if 0 < entry < len(self.ledger) - 1 else 1
            if verdict := self._verdict(entry, self.ledger.claim(entry, parts[entry]), chances):
                self._note(entry, verdict)

    def find_opening(self) -> None:
        """A country may be followed by its regions, then by its states, and then by others."""
        if self.found or not _label_of(self.ends[0]) or not (end := self._end_of_parts(1)):
            return
        finer = self._end_of_parts(end) - end >= end
        for entry in range(end if finer else 1):
            if self.ledger.rows[entry] >= 0:
                self._note(entry, "adds up")

    def _end_of_parts(self, start: int) -> int:
        """Where the entries from ``start`` on come to the first one's numbers, or else 0."""
        running, traits = self.ledger.running, self.ledger.traits
        claim = self.ledger.claim(0, running[start:] - running[start])
        if not claim.adds_up.any():
            return 0
        digits = claim.digits(traits.telling & ~traits.signed)
        return start + int(digits.argmax()) if digits.max() >= _DIGITS_OF_PARTS else 0

    def _verdict(self, entry: int, claim: SupposedSum, chances: int = 1) -> Verdict | None:
        if not claim.adds_up.any():
            return None
        row = self._row(entry)
        label, digits = _label_of(row), claim.digits(self.ledger.traits.telling) - np.log10(chances)
        mostly = 2 * claim.adds_up.sum() >= np.isfinite(claim.stated).sum()
        if TOTAL.fullmatch(label) and mostly and chances == 1:
            return "adds up"
        if row[0] and not label:
            return None
        needed = _DIGITS if label else _DIGITS_IF_BLANK
        if digits >= (_DIGITS_IF_SUMMING if _SUMMING.search(label) else needed):
            return "adds up"
        return "chance" if digits >= _DIGITS_FOR_DOUBT else None

    def _closing(self, entry: int, claim: SupposedSum, closed: int | None) -> Verdict | None:
        """For a row that is no sum. ``closed`` is a summary above it, if there is one."""
        row = self._row(entry)
        label = _label_of(row)
        if sum(label in other for other in self.ends[len(self.ends) // 2 :]) > 1:
            return None
        if _MEAN.search(label) and claim.is_mean.any():
            return "adds up"
        if closed is not None and _STATISTIC.fullmatch(label):
            return "adds up"
        if not TOTAL.fullmatch(label) or list(self.ledger.labels).count(label) > 1:
            return None
        # Rates do not add up, nor do parts that are withheld or left out. But Total is a company.
        stated = np.isfinite(claim.stated)
        above = self._row(entry - 1)
        bare = any(above[at] and not cell for at, cell in enumerate(row) if at not in self.valued)
        rates = all("%" in cell for cell in row if kind_of(cell) == "number")
        own = (cell for cell, over in zip(row, above, strict=True) if over and cell != over)
        described = any(kind_of(cell) == "word" and not _SUMMING.search(cell) for cell in own)
        firm = label.lower() == "total" and (
            (described and not bare) or _FIRMS.search(self.headers[row.index(label)])
        )
        large = bare or claim.covers.any() or label.lower() != "total"
        likely = rates or claim.is_near[stated].all() or (large and not firm)
        return "likely" if likely else "no sum"
