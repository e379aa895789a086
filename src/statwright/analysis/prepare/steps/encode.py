"""Turning labels into numbers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY
from functools import partial
from typing import Literal
from zlib import crc32

import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.facts import TableFacts
from statwright.analysis.prepare.notes import Note
from statwright.analysis.prepare.sheet import MOST_NEW_COLUMNS, Sheet, require_few
from statwright.analysis.prepare.step import EachColumn, methods, require
from statwright.core import words
from statwright.core.findings import Finding

_NAMED_LEVELS = 5


def _first(*levels: Iterable[str]) -> list[str]:
    return sorted(set().union(*levels))[: _NAMED_LEVELS + 1]


def _unseen(name: str, fate: str, levels: Sequence[str]) -> Finding:
    named = [words.quoted(one) if at < _NAMED_LEVELS else "others" for at, one in enumerate(levels)]
    message = f"{name} has {words.listing(named, most=10)}, which the fitted table did not. {fate}"
    return Finding("unseen_levels", "caution", message, (name,))


class Encode(EachColumn[Sequence[str]]):
    """Replace labels by a 0/1 column for each level, or for each but the first (dummy).

    ``ordinal`` numbers the levels from 1, and ``hash`` spreads them over ``buckets`` columns.
    A level that the fitted table lacked gets 0 throughout, or no rank, unless it is refused.
    """

    types = ("category", "ordinal")
    _: KW_ONLY
    method: Literal["onehot", "dummy", "ordinal", "hash"] = "onehot"
    buckets: int = 16
    unseen: Literal["allow", "refuse"] = "allow"

    goes_with = methods(buckets="hash", unseen="onehot dummy ordinal")
    open_ended = True

    def check(self) -> None:
        require(1 < self.buckets <= MOST_NEW_COLUMNS, f"buckets runs from 2 to {MOST_NEW_COLUMNS}.")

    def n_new_columns(self, learned: Mapping[str, Sequence[str]]) -> int:
        widths = (len(levels) or self.buckets for levels in learned.values())
        # Flags take a fraction of the room of numbers.
        return 0 if self.method == "ordinal" else sum(widths) // 4

    @property
    def learns_from_cells(self) -> bool:
        return self.method != "hash"

    def learn(self, facts: TableFacts, name: str) -> Sequence[str]:
        if self.method == "hash":
            return ()
        column = facts.sheets.column(name)
        levels = column.levels if column.type == "ordinal" else facts.levels_used(name)
        require(bool(levels), f"{name} has no values to learn from.")
        if self.method != "ordinal":
            require_few(len(levels), f"without group_levels or hashing, {name}")
        return levels

    def change(self, sheet: Sheet, name: str, learned: Sequence[str]) -> Sheet:
        labels = cells.as_labels(sheet[name])
        if self.method == "hash":
            buckets = [crc32(level.encode()) % self.buckets for level in cells.levels_of(labels)]
            codes = pl.Series(buckets, dtype=pl.Int32).gather(labels.to_physical())
            learned = list(map(str, range(self.buckets)))
        else:
            codes = cells.recast(labels, learned).to_physical().cast(pl.Int32)
            sheet = self._reported(sheet, name, codes, learned[0])
            if self.method == "ordinal":
                return sheet.put(name, codes.cast(pl.Int64) + 1)
            codes = codes.fill_null(-1).set(labels.is_null(), None)
        new = [(f"{name}_{one}", cells.indicator(codes == i)) for i, one in enumerate(learned)]
        return sheet.add(new[self.method == "dummy" :], after=name).without([name])

    def _reported(self, sheet: Sheet, name: str, codes: pl.Series, first: str) -> Sheet:
        unseen = cells.lost(sheet[name], codes)
        if self.unseen == "refuse":
            sheet.refuse(name, unseen, "which the fitted table did not have.")
        levels = _first(cells.as_text(sheet[name].filter(unseen).unique()))
        fate = {
            "onehot": "Such rows have 0 in every new column.",
            "dummy": f"Such rows have 0 in every new column, as {words.quoted(first)} does.",
            "ordinal": "Such rows get no rank, and count as missing.",
        }[self.method]
        return sheet.noting(Note(partial(_unseen, name, fate), levels, _first), unseen)
