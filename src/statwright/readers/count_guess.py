"""Recognising a table of counts that nobody has marked as one.

The name must say that the column counts, and the other columns must look like the margins of a
cross-table: labels, whose combinations do not repeat although by chance they would.
"""

import re
from dataclasses import dataclass
from math import prod

import numpy as np

from statwright.core import words
from statwright.numerics.arrays import count_codes
from statwright.table.table import Table

# A column of these names is rarely anything but a tally, so less is asked of the other columns.
_FREQUENCY = re.compile(
    r"(abs(olute)? |observed )?(freqs?|frequency|häufigkeit|effectifs?|frecuencia|frequência)"
)
_CASES = (
    "(cases|people|persons|individuals|patients|subjects|participants|respondents|responses"
    "|students|applicants|passengers|households|families|observations|obs|records|rows)"
)
_COUNT = re.compile(
    rf"n|counts?|cnt|tally|number|anzahl|aantal|cases|count star"
    rf"|(n|no|num|number|count) (of )?{_CASES}|{_CASES}? count"
)
_SHARE = re.compile(r"(^| )(percent(age)?|pct|perc|prop(ortion)?|share|cum(ulative)?|rel)( |$)")
_TIME = re.compile(r"(^| )(year|yr|quarter|month|week|day|date|hour|hr|minute|time|period)( |$)")
_UNIT = re.compile(
    r"(subject|subj|patient|participant|person|animal|mouse|rat|plant|plot|block|plate|dish"
    r"|quadrat|transect|rep|replicate|run|sample|specimen|study|trial|batch|row|col)( (no|number))?"
)
_TOTALS = ("total", "all", "sum", "overall", "grand total")
_MOST_NUMBER_LEVELS, _MOST_PERIODS = 100, 12


@dataclass(frozen=True)
class CountGuess:
    """``name`` may count the cases in each combination of ``margins``. It does if ``evident``."""

    name: str
    margins: tuple[str, ...]
    evident: bool


def _spoken(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("%", " percent ").lower()
    return " ".join(re.findall(r"[^\W_]+", spaced))


def named_as_counts(table: Table) -> list[str]:
    """The number columns whose names say that they count cases."""
    return [
        name
        for name in table.names("number")
        if _FREQUENCY.fullmatch(_spoken(name)) or _COUNT.fullmatch(_spoken(name))
    ]


def guess_counts(table: Table) -> CountGuess | None:
    """The column that seems to count each row's cases, unless the user has given its type."""
    named = [name for name in named_as_counts(table) if _could_count(table, name)]
    # Of two, as in "count, freq", the counts are the last.
    if table.counts_in is not None or not named or table.column(name := named[-1]).declared:
        return None
    margins = tuple(other for other in table.columns if other != name and _is_margin(table, other))
    if not margins or not all(_is_label_like(table, other, len(margins)) for other in margins):
        return None
    evident = _judge(table, margins, tally_name=bool(_FREQUENCY.fullmatch(_spoken(name))))
    return None if evident is None else CountGuess(name, margins, evident)


def _could_count(table: Table, name: str) -> bool:
    tally = table.tally(name)
    counts = bool(tally.n) and tally.is_whole and tally.values[0] >= 0 and tally.values[-1] > 1
    return bool(counts) and not (_spoken(name) != "freq" and _numbers_the_rows(table, name, 5))


def _numbers_the_rows(table: Table, name: str, fewest: int = 2) -> bool:
    values = table.engine.to_polars([name]).to_series().alias("")
    if not values.dtype.is_numeric() or values.null_count() or len(values) < fewest:
        return False
    return values[0] in (0, 1) and bool((values.diff()[1:] == 1).all())


def _is_margin(table: Table, name: str) -> bool:
    """Row numbers, percentages and constants often stand beside a table of counts."""
    column, spoken = table.column(name), _spoken(name)
    if column.type == "number" and _SHARE.search(spoken):
        return False
    if column.type == "number" and _FREQUENCY.fullmatch(spoken) and not table.tally(name).is_whole:
        return False
    unnamed = re.fullmatch(r"column 1|unnamed 0|x|index|row|", spoken) and len(table.columns) > 2
    if (column.type == "identifier" or unnamed) and _numbers_the_rows(table, name):
        return False
    return table.engine.count_distinct_rows([name]) > 1


def _is_label_like(table: Table, name: str, n_margins: int) -> bool:
    column = table.column(name)
    if column.type in ("text", "identifier"):
        return n_margins == 1 and not re.search(r"(^| )id( |$)", _spoken(name))
    if column.type != "number":
        return True
    tally = table.tally(name)
    if not 1 < len(tally) <= _MOST_NUMBER_LEVELS:
        return False
    steps = np.diff(tally.values)
    evenly_spaced = np.isclose(steps, steps.min()).mean() > 0.6
    return bool(evenly_spaced) or len(tally) <= (table.n + 1) / 2


def _judge(table: Table, margins: tuple[str, ...], *, tally_name: bool) -> bool | None:
    """True if the layout leaves no doubt, False if it leaves some, and None if it is otherwise."""

    def distinct_by(names: list[str]) -> bool:
        return bool(names) and table.engine.count_distinct_rows(names) == table.n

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
    agree = prod(float(np.sum((table.tally(name).counts / table.n) ** 2)) for name in margins)
    return table.n * (table.n - 1) / 2 * agree


def _is_time(table: Table, name: str) -> bool:
    kind = table.column(name).type
    return kind == "date" or (kind == "number" and bool(_TIME.search(_spoken(name))))


def obstacle(table: Table, guess: CountGuess) -> str | None:
    """Why the counts cannot be applied as they stand, and what to do about it."""
    labels = [name for name in guess.margins if table.column(name).is_labelled]
    batch = table.engine.collect([guess.name, *labels])
    counts = batch[guess.name]
    if len(empty := batch.row_numbers[np.isnan(counts)]):
        return f"row {empty[0]:,} has no count. Fill it in, with 0 if there were no cases"
    for name in labels:
        levels = table.column(name).levels
        sums = count_codes(batch[name], len(levels), counts)
        for level, total in zip(levels, sums, strict=True):
            if level.casefold() in _TOTALS and 2 * total == counts.sum():
                return f"the rows where {name} is {words.quoted(level)} sum the others. Remove them"
    return None
