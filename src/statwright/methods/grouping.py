"""Rows grouped by one column, or by each combination of several that occurs."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import field

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.table.column import Column
from statwright.table.table import Table

MOST_GROUPS = 10_000
_BETWEEN = " / "


@frozen
class Grouping:
    """``table`` has each row's group in the label column ``name``, which is None for no groups.

    Several ``names`` make a column such as "species / sex", and ``parts`` takes its labels apart.
    """

    table: Table
    names: tuple[str, ...]
    name: str | None
    parts: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, names: Sequence[str]) -> "Grouping":
        """The first column varies slowest. A row that lacks any of them is in no group."""
        names = tuple(dict.fromkeys(names))
        table = table.as_labels(*names)
        return _crossed(table, names) if names[1:] else cls(table, names, next(iter(names), None))

    def fields(self, label: str, heading: str = "group") -> dict[str, str]:
        """What names a group in a row of a result: its label, and ``by_NAME`` for each part."""
        parts = zip(self.names, self.parts.get(label, ()), strict=False)
        return {heading: label} | {f"by_{name}": part for name, part in parts}


def _crossed(table: Table, names: tuple[str, ...]) -> Grouping:
    def coded(piece: Table) -> pl.DataFrame:
        batch = piece.collect(names)
        return pl.DataFrame({str(at): batch[name] for at, name in enumerate(names)})

    def distinct(*frames: pl.DataFrame) -> pl.DataFrame:
        known = pl.concat(frames).filter(pl.all_horizontal(pl.all() >= 0))
        return known.unique().head(MOST_GROUPS + 1)

    codes = table.pieces(names).map(coded)
    occurring = codes.map(distinct).reduce(distinct, "Finding the groups").sort(pl.all())
    if len(occurring) > MOST_GROUPS:
        raise StatwrightError(
            f"Cannot group by {words.listing(names)}: they make more than {MOST_GROUPS:,} groups. "
            "Name fewer columns, or ones with fewer values."
        )
    levels = [table.column(name).levels for name in names]
    parts = [[own[code] for own, code in zip(levels, row, strict=True)] for row in occurring.rows()]
    labels = [_BETWEEN.join(own) for own in parts]
    if len(set(labels)) < len(labels):
        # Labels that hold the divider would run two groups into one.
        labels = [_BETWEEN.join(json.dumps(p, ensure_ascii=False) for p in own) for own in parts]
    known = occurring.with_columns(label=pl.Series(labels, dtype=pl.Enum(labels)))
    own = codes.map(lambda f: f.join(known, f.columns, "left", maintain_order="left")["label"])
    name = table.free_name(_BETWEEN.join(names))
    crossed = table.with_column(Column(name, "category", tuple(labels)), own.stored())
    return Grouping(crossed, names, name, dict(zip(labels, parts, strict=True)))
