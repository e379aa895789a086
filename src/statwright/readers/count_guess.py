"""Recognising a table of counts that nobody has marked as one.

The name must say that the column counts, and the other columns must look like the margins of a
cross-table: labels, whose combinations do not repeat although by chance they would.
"""

import re
from collections.abc import Mapping
from math import inf, prod
from operator import add

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy_pattern
from statwright.engine.memory import MemoryEngine
from statwright.numerics.arrays import Floats
from statwright.readers.values.steps import Steps
from statwright.table.periods import without_periods
from statwright.table.table import Table

# A column of these names is rarely anything but a tally, so less is asked of the other columns.
_FREQUENCY = lazy_pattern(
    r"(abs(olute)? |observed )?(freqs?|frequency|häufigkeit|effectifs?|frecuencia|frequência)"
)
_CASES = (
    "(cases|people|persons|individuals|patients|subjects|participants|respondents|responses"
    "|students|applicants|passengers|households|families|observations|obs|records|rows)"
)
_COUNT = lazy_pattern(
    rf"n|counts?|cnt|tally|number|anzahl|aantal|cases|count star"
    rf"|(n|no|num|number|count) (of )?{_CASES}|{_CASES}? count"
)
_SHARE = lazy_pattern(r"(^| )(percent(age)?|pct|perc|prop(ortion)?|share|cum(ulative)?|rel)( |$)")
_TIME = lazy_pattern(r"(^| )(year|yr|quarter|month|week|day|date|hour|hr|minute|time|period)( |$)")
_UNIT = lazy_pattern(
    r"(subject|subj|patient|participant|person|animal|mouse|rat|plant|plot|block|plate|dish"
    r"|quadrat|transect|rep|replicate|run|sample|specimen|study|trial|batch|row|col)( (no|number))?"
)
_TOTALS = ("total", "all", "sum", "overall", "grand total")
_MOST_NUMBER_LEVELS, _MOST_PERIODS = 100, 12
# Room for one number too many, beside a gap and both infinities.
_GLANCED = _MOST_NUMBER_LEVELS + 4
_WORK = "Looking for a table of counts"


@frozen
class CountGuess:
    """``name`` may count the cases in each combination of ``margins``. It does if ``evident``."""

    name: str
    margins: tuple[str, ...]
    evident: bool


@frozen
class _Glance:
    """Up to ``_GLANCED`` of a column's different values, of which a gap is one, and its steps."""

    values: pl.Series
    steps: Steps

    @staticmethod
    def of(part: pl.Series) -> "_Glance":
        values = part.head(10 * _GLANCED).to_physical().unique()
        values = part.to_physical().unique() if len(values) < _GLANCED else values
        steps = Steps.of(part) if part.dtype.is_numeric() else Steps((), 0, 0, 0)
        return _Glance(values.head(_GLANCED), steps)

    def merge(self, later: "_Glance") -> "_Glance":
        values = pl.concat([self.values, later.values]).unique().head(_GLANCED)
        return _Glance(values, self.steps.merge(later.steps))

    def numbers_the_rows(self, n_rows: int, fewest: int = 2) -> bool:
        return fewest <= n_rows == self.steps.n_ones + 1 and self.steps.ends[0] in (0, 1)


def _glances(table: Table) -> dict[str, _Glance]:
    """One pass, which settles the matter for most long tables."""
    names = list(table.columns)
    found = table.engine.pieces(names).map(
        lambda p: [_Glance.of(p.stored[n].series) for n in names]
    )
    merged = found.reduce(lambda a, b: list(map(_Glance.merge, a, b)), _WORK)
    return dict(zip(names, merged, strict=True))


def _spoken(name: str) -> str:
    return words.words_of(name.replace("%", " percent "))


def named_as_counts(table: Table) -> list[str]:
    """The number columns whose names say that they count cases."""
    return list(filter(is_named_as_counts, table.names("number")))


def is_named_as_counts(name: str) -> bool:
    """A name with a number, such as N2 or count_2019, is that of a measurement."""
    named = _FREQUENCY.fullmatch(_spoken(name)) or _COUNT.fullmatch(_spoken(name))
    return bool(named) and not any(map(str.isdigit, name))


def guess_counts(table: Table) -> CountGuess | None:
    """The column that seems to count each row's cases, unless the user has given its type."""
    if table.counts_in is not None or not (named := _whole_counts(table)):
        return None
    seen = _glances(table := without_periods(table))
    named = [n for n in named if _spoken(n) == "freq" or not seen[n].numbers_the_rows(table.n, 5)]
    # Of two, as in "count, freq", the counts are the last.
    if not named or table.column(name := named[-1]).declared:
        return None
    margins = tuple(n for n in table.columns if n != name and _is_margin(table, n, seen[n]))
    if not margins or not all(_is_label_like(table, n, seen[n], len(margins)) for n in margins):
        return None
    evident = _judge(table, margins, seen, tally_name=bool(_FREQUENCY.fullmatch(_spoken(name))))
    return None if evident is None else CountGuess(name, margins, evident)


def _whole_counts(table: Table) -> list[str]:
    names = named_as_counts(table)
    tallies = zip(names, table.tallies(names) if names else (), strict=True)
    return [name for name, t in tallies if t.n and t.is_whole and t.low >= 0 and t.high > 1]


def _is_margin(table: Table, name: str, seen: _Glance) -> bool:
    """Row numbers, percentages and constants often stand beside a table of counts."""
    column, spoken = table.column(name), _spoken(name)
    if column.type == "number" and _SHARE.search(spoken):
        return False
    if column.type == "number" and _FREQUENCY.fullmatch(spoken) and not table.tally(name).is_whole:
        return False
    unnamed = re.fullmatch(r"column|unnamed|x|index|row|", spoken) and len(table.columns) > 2
    if (column.type == "identifier" or unnamed) and seen.numbers_the_rows(table.n):
        return False
    return len(seen.values) > 1


def _is_label_like(table: Table, name: str, seen: _Glance, n_margins: int) -> bool:
    column = table.column(name)
    if column.type in ("text", "identifier"):
        return n_margins == 1 and not re.search(r"(^| )id( |$)", _spoken(name))
    if column.type != "number":
        return True
    numbers = seen.values.cast(pl.Float64).to_numpy()
    levels = np.unique(numbers[np.isfinite(numbers)])
    if not 1 < len(levels) <= _MOST_NUMBER_LEVELS:
        return False
    steps = np.diff(levels)
    evenly_spaced = np.isclose(steps, steps.min()).mean() > 0.6
    return bool(evenly_spaced) or len(levels) <= (table.n + 1) / 2


def _judge(
    table: Table, margins: tuple[str, ...], seen: Mapping[str, _Glance], *, tally_name: bool
) -> bool | None:
    """True if the layout leaves no doubt, False if it leaves some, and None if it is otherwise."""

    def most_values(name: str) -> float:
        if (found := len(seen[name].values)) < _GLANCED:
            return found
        return len(column.levels) + 1 if (column := table.column(name)).is_labelled else inf

    def distinct_by(names: list[str]) -> bool:
        possible = bool(names) and prod(float(most_values(name)) for name in names) >= table.n
        return possible and table.count_distinct_rows(names) == table.n

    if any(_UNIT.fullmatch(_spoken(name)) for name in margins) and not tally_name:
        return None
    if not distinct_by(list(margins)):
        return False if tally_name else None
    by_chance = len(margins) > 1 and _expected_repeats(table, margins) < 0.5
    if by_chance and not tally_name:
        return None
    if tally_name:
        return not by_chance or all(table.column(name).is_labelled for name in margins)
    # A column that the rest make needless describes the row, as deaths do beside dose and n.
    needless = [m for m in margins if distinct_by([other for other in margins if other != m])]
    if any(not table.column(name).is_labelled for name in needless):
        return None
    times = [name for name in margins if _is_time(table, name)]
    if len(times) == len(margins):
        return None
    periods = prod(len(table.tally(name)) for name in times)
    return not needless and (len(margins) - len(times) > 1 or periods <= _MOST_PERIODS)


def _expected_repeats(table: Table, margins: tuple[str, ...]) -> float:
    """How many pairs of rows would agree in every margin, if the margins were independent."""
    n, tallies = table.n, table.tallies(margins)
    agree = (t.over_blocks(lambda b, _: float(np.sum((b.counts / n) ** 2)), add) for t in tallies)
    return n * (n - 1) / 2 * prod(agree)


def _is_time(table: Table, name: str) -> bool:
    kind = table.column(name).type
    return kind == "date" or (kind == "number" and bool(_TIME.search(_spoken(name))))


def obstacle(table: Table, guess: CountGuess) -> str | None:
    """Why the counts cannot be applied as they stand, and what to do about it."""
    name = guess.name
    totals = [
        (margin, code, level)
        for margin in guess.margins
        for code, level in enumerate(table.column(margin).levels)
        if level.casefold() in _TOTALS
    ]
    used = [name, *(margin for margin, _, _ in totals)]

    def step(piece: MemoryEngine) -> tuple[list[int], Floats]:
        batch = piece.collect(used)
        counts = batch[name]
        sums = [counts[batch[margin] == code].sum() for margin, code, _ in totals]
        return batch.row_numbers[np.isnan(counts)][:1].tolist(), np.array([counts.sum(), *sums])

    steps = table.engine.pieces(used).map(step)
    empty, (whole, *sums) = steps.reduce(lambda a, b: (a[0] or b[0], a[1] + b[1]), _WORK)
    if empty:
        return f"row {empty[0]:,} has no count. Fill it in, with 0 if there were no cases"
    for (margin, _, level), total in zip(totals, sums, strict=True):
        if 2 * total == whole:
            return f"the rows where {margin} is {words.quoted(level)} sum the others. Remove them"
    return None
