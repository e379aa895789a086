"""A short table of named things, such as states or teams. People ask which come first and last."""

import re
from collections.abc import Iterator

import numpy as np

from statwright.core import words
from statwright.engine.series import to_array
from statwright.methods.structure.names import units_called
from statwright.reports.profile_text import with_unit
from statwright.reports.rows import ReportRows
from statwright.table.table import Table

_ABBREVIATED, _SHORT_NAME = 3, 10
_FIRST_COLUMNS, _MOST_NAMED, _NEARLY_ALL, _FEWEST_ROWS = 3, 3, 0.95, 10


def naming_column(table: Table, rows: ReportRows) -> str | None:
    """One of the first columns or the last, if it gives nearly each row a name in words."""
    seen, lengths = rows.found.glimpse, dict[str, int]()
    ends = [*table.names()[:_FIRST_COLUMNS], *filter(units_called, table.names()[-1:])]
    for name in ends if seen.n == table.n and not rows.roles.time else ():
        if name in seen.columns and seen.columns[name].type in ("identifier", "text", "category"):
            labels = seen.labels(name, 20)
            is_worded = 3 * sum(bool(re.search(r"\d|.{40}", one)) for one in labels) < len(labels)
            # Genes and models have digits too, but no stem in common as codes have.
            stems = {re.sub(r"[\W\d]", "", one) for one in labels if one[:2].isalpha()}
            is_worded |= (
                2 * len(stems) > len(labels) and _ABBREVIATED < max(map(len, labels)) < _SHORT_NAME
            )
            is_worded |= (
                len(stems) > 2
                and sum(" " in one for one in labels) > len(labels) / 2
                and max(map(len, labels)) < 40
            )
            if is_worded and seen.grouping(name).count >= _NEARLY_ALL * table.n:
                lengths[name] = max(map(len, labels))
    return min(lengths, key=lambda name: lengths[name] <= _ABBREVIATED, default=None)


def of_ends(table: Table, name: str, rows: ReportRows, most: int = _MOST_NAMED) -> Iterator[str]:
    """The highest few rows and the lowest, without an end that many rows share."""
    column = table.column(name)
    if rows.request.private or column.type != "number" or table.n < _FEWEST_ROWS:
        return
    if (key := naming_column(table, rows)) is None:
        return
    values = np.asarray(to_array(table.cases(np.arange(table.n), [name]).to_series()), np.float64)
    labels, spread = rows.found.glimpse.series[key].to_list(), table.tally(name).moments.sd
    known = np.flatnonzero(np.isfinite(values))

    def end(sign: int, count: int) -> str:
        order = known[np.argsort(sign * values[known], kind="stable")].tolist()
        if len(order) <= count:
            return ""
        apart = [at for at in order[:count] if values[at] != values[order[count]]]
        return words.listing(
            f"{words.shortened(labels[at] or 'a row with no name', 40)} "
            f"({with_unit(column, values[at], spread)})"
            for at in apart
        )

    ends = {"highest": end(-1, most), "lowest": end(1, 1) or end(1, 2)}
    if said := [f"{which} for {named}" for which, named in ends.items() if named]:
        subject = (
            f"The figure for {name}" if name[:1].isdecimal() and name[-1].isdecimal() else name
        )
        yield f"{subject} is {', and '.join(said)}."
