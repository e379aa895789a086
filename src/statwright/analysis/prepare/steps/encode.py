"""Turning labels into numbers."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Literal
from zlib import crc32

import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sheet import MOST_NEW_COLUMNS, Sheet, require_few
from statwright.analysis.prepare.step import EachColumn, methods, require
from statwright.core import words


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

    def learn(self, sheet: Sheet, name: str) -> Sequence[str]:
        if self.method == "hash":
            return ()
        column = sheet.column(name)
        levels = column.levels if column.type == "ordinal" else cells.levels_used(sheet[name])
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
        levels = words.listing(map(words.quoted, cells.levels_used(sheet[name].filter(unseen))))
        fate = {
            "onehot": "Such rows have 0 in every new column.",
            "dummy": f"Such rows have 0 in every new column, as {words.quoted(first)} does.",
            "ordinal": "Such rows get no rank, and count as missing.",
        }[self.method]
        message = f"{name} has {levels}, which the fitted table did not. {fate}"
        return sheet.noting("unseen_levels", "caution", [name], unseen, message)
