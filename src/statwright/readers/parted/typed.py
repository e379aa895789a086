"""From untyped columns in parts to a Table, by the rules that read one in memory."""

import polars as pl

from statwright.engine.parted import PartedEngine
from statwright.readers.columns import Typed, assembled, checked, reader_for
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawParts
from statwright.readers.values.cells import Cells
from statwright.readers.values.rounds import Rounds
from statwright.table.table import Table


def table_of_parts(raw: RawParts, options: ReadOptions) -> Table:
    """The same columns, values and findings as those cells give in memory."""
    names = list(raw.columns)
    options = checked(raw, names, sum(raw.sizes), options)
    rounds = Rounds(raw.columns, raw.sizes)
    for cells in rounds.cells.values():
        if cells.dtype == pl.String:
            # Where numbers are stored as numbers, text is most likely labels.
            cells.expect(labels=raw.typed)
    read = reader_for(raw, rounds.cells, options)

    def typed(name: str, cells: Cells) -> Typed:
        column, reading = read(name, cells)
        reading.values.kept()
        return column, reading

    found = rounds.each(typed)
    stored = rounds.stored([reading.values for _, reading in found])
    engine = PartedEngine.of(dict(zip(names, stored, strict=True)), raw.sizes)
    first, *rest = raw.columns.values()
    named = first.beside(*rest).map(lambda parts: list(map(pl.Series.alias, parts, names)))
    return assembled(raw, options, found, engine, named)
