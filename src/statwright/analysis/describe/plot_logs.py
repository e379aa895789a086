"""Charts whose bins, curves or lines are worked out from logarithms, for a log axis."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from statwright.charting.common import Drawing
from statwright.charting.framing import Side, from_logarithms, with_axis
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.table.column import Column
from statwright.table.table import Table


@frozen
class Logarithms:
    """``table`` has a further column for each of those that lie along a log axis."""

    table: Table
    along: Mapping[Side, str]

    @classmethod
    def of(cls, table: Table, along: Mapping[Side, str]) -> "Logarithms":
        for side, name in along.items():
            if table.column(name).type == "date":
                raise StatwrightError(f"Cannot draw {option('log', side)}: {name} holds dates.")
            if count := int(table.tally(name).count_below([0], inclusive=True)[0]):
                values = words.counted(count, "value")
                raise StatwrightError(
                    f"Cannot draw {option('log', side)}: {name} has {values} of 0 or less, "
                    "and a log scale has only values above 0."
                )
            column = Column(_logged(name), "number")
            table = table.derive(column, name, lambda values: values.cast(pl.Float64).log10())
        return cls(table, along)

    def names(self, names: Sequence[str]) -> list[str]:
        return [_logged(name) if name in self.along.values() else name for name in names]

    def in_own_units(self, drawing: Drawing) -> Drawing:
        """The axes go back to the columns' units. The caption and tables speak of logarithms."""
        figure = drawing.figure
        for side, name in self.along.items():
            heading = self.table.column(name).heading
            figure = with_axis(from_logarithms(figure, side), side, title=heading)
            figure = replace(figure, title=figure.title.replace(_logged(name), name))
        logged = words.listing(map(_logged, self.along.values()))
        notes = (*drawing.notes, *[f"The figures are those of {logged}."] * bool(self.along))
        return replace(drawing, figure=figure, notes=notes)


def _logged(name: str) -> str:
    return f"log10({name})"
