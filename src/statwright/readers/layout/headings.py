"""Rows that only name the rows beneath them, such as "Northern branches". They become a column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from statwright.core.frozen import frozen
from statwright.core.words import words_of
from statwright.readers.layout.body import Body, BodyRows, has_text
from statwright.readers.layout.grid import CellKind, Row, filled, kind_of

_MOST_HEADINGS = 5000
_MARKED = re.compile(r".*:|\[.*\]|([-=*#]{2,}).*\1")


@frozen
class Headings:
    """Each of the ``titles`` holds from its place in the grid up to the next.

    They stood in the column ``origin``, and in the rows that have these ``numbers`` among the data.
    """

    numbers: tuple[int, ...] = ()
    positions: tuple[int, ...] = ()
    titles: tuple[str, ...] = ()
    origin: int = 0

    def column(self, rows: BodyRows) -> pl.Series:
        titles = pl.Series([None, *self.titles], dtype=pl.String)
        return titles.gather(np.searchsorted(self.positions, rows.positions.to_numpy()))


@dataclass(frozen=True, order=True)
class _LoneRow:
    number: int
    position: int
    text: str


def headings_in(body: Body, valued: dict[int, CellKind], header: Row, title: Row) -> Headings:
    """A row with a label and no values may well be a case, so there must be other signs.

    ``title`` is the row above the header.
    """
    top = body.rows(0, body.grid.view) if valued and any(body.ask(count_lone)) else []
    full = [row for row in top if filled(row) > 1]
    first = next((row for row in top if filled(row) == 1 and kind_of(max(row)) == "word"), None)
    if not (full and first) or (origin := first.index(max(first))) > _label_column(full, valued):
        return Headings()
    labels = {row[origin] for row in full}
    lone = [
        _LoneRow(start + at, position, text)
        for start, own in body.numbered(_lone_rows, origin)
        for at, position, text in own
        if kind_of(text) == "word" and text not in labels and start + at < len(body) - 1
    ]
    if not 0 < len(lone) < _MOST_HEADINGS:
        return Headings()
    openers = _openers(body)
    followed = (row for row in lone if row.number + 1 in openers)
    paged = {row for row in followed if body.grid.rows(row.position + 1, 1) == [header]}
    if labels == {""} or origin in valued or _alternate(lone, [r[origin] for r in top], valued):
        rows = lone
    else:
        shouted = not any(map(str.isupper, labels)) and sum(r.text.isupper() for r in lone) > 1
        marked = (r for r in lone if _MARKED.fullmatch(r.text) or (shouted and r.text.isupper()))
        rows = sorted({*paged, *marked, *_set_off(lone, openers)})
    named = [(row.position, row.text) for row in rows]
    if paged and rows[0].number and filled(title) == 1:
        named.insert(0, (-1, max(title)))
    titles = tuple(text.strip("[]:=*#- ") for _, text in named)
    return Headings(tuple(row.number for row in rows), tuple(at for at, _ in named), titles, origin)


def count_lone(rows: BodyRows) -> int:
    return len(rows.lone)


def _label_column(rows: Sequence[Row], valued: dict[int, CellKind]) -> int:
    used = [at for at, cells in enumerate(zip(*rows, strict=True)) if any(cells)]
    return next((at for at in used if at not in valued), used[0])


def _lone_rows(rows: BodyRows, column: int) -> list[tuple[int, int, str]]:
    at = rows.lone.filter(has_text(rows.columns[column].gather(rows.lone))).head(_MOST_HEADINGS)
    texts = rows.columns[column].gather(at).str.strip_chars()
    return list(zip(at, rows.positions.gather(at), texts, strict=True))


def _skips(rows: BodyRows) -> tuple[int, int, list[int]]:
    after = (rows.positions.diff() > 1).arg_true().head(2 * _MOST_HEADINGS)
    return rows.positions[0], rows.positions[-1], after.to_list()


def _openers(body: Body) -> set[int]:
    """The first row, and those that follow one that was left out."""
    found, last = set[int](), -2
    for start, (first, end, after) in body.numbered(_skips):
        found.update(start + at for at in [0] * (first > last + 1) + after)
        last = end
    return found if len(found) < 2 * _MOST_HEADINGS else {0}


def _set_off(lone: Sequence[_LoneRow], openers: set[int]) -> list[_LoneRow]:
    """Those that open a block, if most blocks after the first open so."""
    found = [row for row in lone if row.number in openers]
    later = openers - {0} - {row.number + 1 for row in lone}
    return found if 2 * sum(row.number in later for row in found) > len(later) else []


def _alternate(lone: Sequence[_LoneRow], labels: list[str], valued: dict[int, CellKind]) -> bool:
    """Whether they open the table and each block, and are not just entries in a list of names."""
    texts = {row.text for row in lone}
    others = [label for label in labels if label and label not in texts]
    shapes = {re.sub("[0-9]+", "0", label) for label in others}
    sizes = [later.number - row.number - 1 for row, later in pairwise(lone)]
    return (
        len(lone) > 1
        and (len(valued) > 1 or _are_spelled_apart(texts, others))
        and lone[0].number == 0
        and min(sizes) > 0
        and 2 * sizes.count(1) <= len(sizes)
        and sorted(labels, key=str.lower) != labels
        and not any(re.sub("[0-9]+", "0", text) in shapes for text in texts)
    )


def _are_spelled_apart(texts: set[str], others: list[str]) -> bool:
    """By a word that they alone all have, or by their capitals. One gap in a row says little."""
    shared = set.intersection(*(set(words_of(text).split()) for text in texts))
    capitals = all(t[0].isupper() for t in texts) and all(t[0].islower() for t in others)
    return capitals or bool(shared.difference(*(words_of(label).split() for label in others)))
