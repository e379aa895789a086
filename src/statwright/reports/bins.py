"""An ordered column cut into a few groups, each named by its ends."""

from dataclasses import replace

import numpy as np

from statwright.charting.common import shown
from statwright.core import words
from statwright.core.frozen import frozen
from statwright.methods.association import binned, even_cuts
from statwright.methods.structure.names import is_occasion
from statwright.numerics.arrays import Floats
from statwright.numerics.tally import Tally
from statwright.reports.privacy import FEWEST_SHOWN
from statwright.table.column import Column
from statwright.table.table import Table

_MOST_STEPS, _MOST_POOLED, _LONG, _GROUPED, _FAR = 12, 40, 2000, 10_000, 1.5
_MANY_DAYS = 60


@frozen
class ProfileSpan:
    """A label, or the values from ``first`` to ``last``, whose mean is at ``place``.

    An end that is None is left open.
    """

    first: str | None
    last: str | None
    place: float = 0.0

    @property
    def label(self) -> str:
        if self.first is None or self.last is None:
            return f"{self.last} or less" if self.first is None else f"{self.first} or more"
        return " to ".join(dict.fromkeys((self.first, self.last)))


def in_bins(
    table: Table, name: str, most: int | None = None
) -> tuple[Table, dict[str, ProfileSpan]]:
    """An ordered column as a few groups. Of few values, only thin neighbours are pooled."""
    column, tally = table.column(name), table.tally(name)
    cuts = cuts_of(column, tally, most)
    starts = np.append(tally.low, tally.value_at(tally.places_below(cuts, inclusive=True)))
    ends = np.append(cuts, tally.high)
    spread = float(np.diff(ends).min()) if len(cuts) else None
    is_long = column.type == "date" and tally.high - tally.low > _MANY_DAYS
    are_years = is_long and all(shown(column, day).endswith("-01-01") for day in (*starts, *ends))

    def said(value: float) -> str:
        own = spread and max(spread, abs(value) / 1e6)
        if column.type == "number" and max(tally.high, -tally.low) >= _GROUPED:
            return words.number(value, spread=own)
        text = column.levels[int(value)] if column.is_labelled else shown(column, value, own)
        return text[: len("2000" if are_years else "2000-01-01")] if is_long else text

    def place(low: float, high: float) -> float:
        """Among many values, a thousand order statistics give the mean closely enough."""
        if len(tally) <= _LONG:
            return tally.between(low, high).moments.mean
        within = marks[(marks >= low) & (marks <= high)]
        return float(within.mean()) if len(within) else low

    marks = tally.nth(np.arange(0.5, 1000) * tally.n / 1000) if len(tally) > _LONG else ends
    spans = {
        str(at): ProfileSpan(said(low), said(high), place(low, high))
        for at, (low, high) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True))
    }
    if column.type == "number" and len(cuts) and len(tally) > _MOST_STEPS:
        # A far value may be an error, and would say little of its group's range if it were not.
        few = max(tally.n // 100, 1)
        low, high = marks[[10, -11]] if len(tally) > _LONG else tally.nth([few + 1, tally.n - few])
        if tally.low < low - _FAR * (high - low) and low < high and starts[0] < ends[0]:
            spans["0"] = replace(spans["0"], first=None)
        if tally.high > high + _FAR * (high - low) and low < high and starts[-1] < ends[-1]:
            spans[str(len(cuts))] = replace(spans[str(len(cuts))], last=None)
    return binned(table, name, cuts), spans


def cuts_of(column: Column, tally: Tally, most: int | None = None) -> Floats:
    # Much may happen in the first few weeks, which wide bins would pool away.
    is_timed = is_occasion(column.name) and 10 * len(tally) <= tally.n
    is_stepped = (
        column.is_labelled or is_timed or (tally.is_whole and len(tally) <= _MOST_STEPS + 4)
    )
    if (is_stepped and len(tally) <= _MOST_POOLED) or len(tally) <= 6:
        steps = np.clip(tally.n // 15, 6, _MOST_STEPS + 8 * (tally.n >= _LONG or is_timed))
        return _between_solid_groups(tally.loaded(), most or int(steps))
    return even_cuts(tally, int(np.clip(tally.n // 8, 2, most or (10 if tally.n >= _LONG else 5))))


def _between_solid_groups(tally: Tally, most: int) -> Floats:
    """The smallest group joins its smaller neighbour, until all are solid and they are few."""
    ends, sizes = tally.values.tolist(), tally.counts.tolist()
    fewest = max(FEWEST_SHOWN, min(30, tally.n / 20), tally.n / 200)
    while len(sizes) > 2 and (len(sizes) > most or min(sizes) < fewest):
        at = sizes.index(min(sizes))
        at -= at == len(sizes) - 1 or (at > 0 and sizes[at - 1] < sizes[at + 1])
        sizes[at : at + 2] = [sizes[at] + sizes[at + 1]]
        del ends[at]
    return np.array(ends[:-1], np.float64)
