"""What the rows are made up of. That is the news of a register or a log, which has few links."""

from collections.abc import Container, Iterator

import numpy as np

from statwright.core import words
from statwright.core.blocks import Text
from statwright.reports.factors import is_laid_out
from statwright.reports.levels import level_of
from statwright.reports.records import point
from statwright.reports.rows import ANCHOR, ReportRows
from statwright.reports.table.cards import anchor_of
from statwright.reports.table.focus import Focus
from statwright.table.table import Table

_FEWEST_UNITS, _UNEVEN, _MOST_LABELS, _MOST_TOLD, _FEWEST_ROWS = 20, 0.2, 8, 2, 30
_MOST_ROWS, _LEAST_SHARE = 200_000, 0.1


def of_activity(table: Table, rows: ReportRows) -> Iterator[Text]:
    """How the rows are spread over their units, if a few have many."""
    unit = rows.roles.cluster
    if not unit or rows.roles.time or rows.roles.weights or table.n > _MOST_ROWS:
        return
    sizes = np.sort(table.as_labels(unit).tally(unit).loaded().counts)
    busiest = sizes[-(len(sizes) // 10) :].sum() / sizes.sum()
    if len(sizes) >= _FEWEST_UNITS and busiest > _UNEVEN and sizes[-1] > _MOST_LABELS:
        usual = words.number(float(np.median(sizes)))
        yield point(
            f"The rows for one {unit} number from {sizes[0]:,.0f} to {sizes[-1]:,.0f}, with a "
            f"median of {usual}. The busiest tenth have {words.percent(busiest, 0)} of all rows.",
            ANCHOR,
        )


def of_labels(table: Table, rows: ReportRows, focus: Focus, told: Container[str]) -> Iterator[Text]:
    """The shares of the first columns that have a few labels, unless a design set them."""
    labelled = (n for n in focus.measured if table.column(n).is_labelled and n not in told)
    most = _MOST_LABELS if focus.subject else table.n / 5
    few = (name for name in labelled if 1 < len(table.tally(name)) <= most)
    least = _LEAST_SHARE * table.n * (not table.counts_in)
    few = (n for n in few if table.tally(n).commonest.count > least)
    free = [n for n in few if not is_laid_out(table, n) and n not in rows.built.stand_ins]
    for name in free[:_MOST_TOLD] if table.n >= _FEWEST_ROWS else ():
        yield point(level_of(table, name, rows.roles.weights), anchor_of(table, name))
