"""A column read as successes and failures."""

from dataclasses import dataclass

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option
from statwright.numerics.tally import Tally
from statwright.table.events import event_of
from statwright.table.table import Table


@dataclass(frozen=True)
class BinaryColumn:
    """``table`` has the column as labels, and ``is_event`` says which of its levels succeed."""

    table: Table
    column: str
    event: str
    is_event: tuple[bool, ...]

    @classmethod
    def of(cls, table: Table, column: str, event: str | None) -> "BinaryColumn":
        table = table.as_labels(column)
        levels, tally = table.column(column).levels, table.tally(column)
        seen = [levels[int(code)] for code in tally.values]
        if not seen:
            raise StatwrightError(f"{column} has no values.")
        if len(seen) > 2 and event is None:
            raise StatwrightError(
                f"{column} has {len(seen):,} different values "
                f"({words.listing(map(words.quoted, seen), most=4)}). Name the one that counts "
                f"as a success with {option('event')}."
            )
        # A column in which nothing succeeded does not hold the label of success.
        absent = {"0": "1", "false": "true", "no": "yes"}.get(seen[0].casefold())
        if len(seen) == 1 and absent and (event or absent).casefold() == absent:
            event = event or absent
        else:
            event = seen[event_of(seen, tally.counts.tolist(), event, column)]
        return cls(table, column, event, tuple(level == event for level in levels))

    @property
    def phrase(self) -> str:
        return f"{self.column} = {words.shortened(self.event)}"

    def tally(self) -> Tally:
        """Of 1 for each success and 0 for each failure."""
        labels = self.table.tally(self.column)
        ones = np.array(self.is_event, np.float64)[labels.values.astype(np.intp)]
        return Tally.of(ones, labels.counts)
