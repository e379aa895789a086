"""The factors of a study's design. People ask what each did, whatever the answer."""

import re
from collections.abc import Sequence
from functools import reduce

import numpy as np

from statwright.core import words
from statwright.methods.structure.glimpse import RowGroups
from statwright.methods.structure.names import is_occasion, unit_hint
from statwright.reports.rows import ReportRows
from statwright.reports.subject import treatment_among
from statwright.reports.subject_names import as_treatment
from statwright.table.table import Table

MOST_IN_DESIGN, MOST_FACTORS = 6, 3
# In a long table chance alone gives nearly even shares, but seldom counts within 25 of each other.
_MOST_LEVELS, _UNEVEN, _MOST_LOST = 12, 0.25, 25
_BLOCKS = re.compile("blo?c?k|rep(licate|lication)?")
_BLOCKING = re.compile(
    rf"{_BLOCKS.pattern}|(row|col(umn)?) ?(pos(ition)?)?|order|period|run|position|b"
)


def is_laid_out(table: Table, name: str) -> bool:
    """Whether a few values each have about as many rows, as only a design brings about."""
    if len(tally := table.tally(name)) > _MOST_LEVELS:
        return False
    fewest, most = np.sort(tally.loaded().counts)[[0, -1]]
    slack = min(_UNEVEN * fewest, _MOST_LOST) if len(tally) > 2 else 2
    return bool(fewest > 1 and most <= fewest + slack)


def is_block(name: str) -> bool:
    return bool(_BLOCKING.fullmatch(words.words_of(name))) or unit_hint(name) == "group"


def factors_among(table: Table, names: Sequence[str], rows: ReportRows) -> list[str]:
    """A treatment; and of a few columns, those that are laid out evenly over the rows or units."""
    given, stand_ins = treatment_among(rows.sample, names), rows.built.stand_ins
    names = [name for name in names if stand_ins.get(name) not in names]
    # A treatment may be recoded in words, under a name that does not tell what it is.
    given = treatment_among(rows.sample, names) or stand_ins.get(given or "")
    found = [name for name in names if name == given]
    if len(names) <= MOST_IN_DESIGN:
        free = (n for n in names if not (is_block(n) or (rows.roles.time and is_occasion(n))))
        laid_out = [n for n in free if is_laid_out(table, n) or fills_blocks(rows, n, names)]
        # A group that only names the combinations of two factors says less than they do.
        found = [t for t in found if sum(n != t and is_nested(rows, n, [t]) for n in laid_out) < 2]
        laid_out.sort(key=lambda name: bool(not found and as_treatment(name)))
        found += (name for name in laid_out if not is_nested(rows, name, found))
        blocks = (n for n in names if is_block(n) and is_laid_out(table, n) and not rows.roles.time)
        found += (n for n in blocks if len(names) <= 2 and not is_nested(rows, n, found))
    return list(dict.fromkeys(found))[:MOST_FACTORS]


def fills_blocks(rows: ReportRows, name: str, others: Sequence[str]) -> bool:
    """Whether each of a label's values, however many, occurs once in every block of a trial."""
    seen = rows.sample
    if name not in seen.columns or seen.columns[name].type != "category" or rows.roles.time:
        return False
    own = seen.grouping(name)
    blocks = (n for n in others if n in seen.columns and _BLOCKS.fullmatch(words.words_of(n)))
    return unit_hint(name) != "individual" and any(
        block.count > 1 and own.count * block.count == seen.n_cases and own.meets(block)
        for block in map(seen.grouping, blocks)
    )


def units_across(table: Table, name: str, rows: ReportRows) -> list[str]:
    """A few units that each have every value of a factor, and so are its blocks."""
    seen = rows.sample
    units = (n for n in rows.unit_columns[:1] if {n, name} <= {*seen.columns} and n != name)
    return [
        unit
        for unit in units
        if table.column(unit).is_labelled and is_laid_out(table, unit)
        if seen.grouping(unit).meets(seen.grouping(name))
    ]


def is_balanced_in(rows: ReportRows, name: str, other: str) -> bool:
    """Whether every combination of two columns has just as many rows, however many there are."""
    if not {name, other} <= {*rows.sample.columns}:
        return False
    first, second = map(rows.sample.grouping, (name, other))
    return first.meets(second) and not np.ptp(first.crossed(second).sizes)


def is_nested(rows: ReportRows, name: str, others: Sequence[str]) -> bool:
    """Whether a column's few groups only split, or only join, those of one of the others."""
    sample = rows.sample
    for other in (other for other in others if {name, other} <= {*sample.columns}):
        first, second = sample.grouping(name), sample.grouping(other)
        is_few = max(first.count, second.count) <= min(_MOST_LEVELS, sample.n / 3)
        if is_few and first.nests(second):
            return first.crossed(second).n >= 0.9 * max(first.n, second.n)
    return False


def layout_of(table: Table, names: Sequence[str], rows: ReportRows) -> str:
    """The columns whose every combination has the same number of rows, if there are any."""
    seen, crossed = rows.found.glimpse, list[str]()
    is_told = rows.roles.time or any(unit.occasion for unit in rows.found.evident_units)
    if seen.n < table.n or table.counts_in or is_told:
        return ""
    names = [*rows.unit_columns[:1], *names]
    for name in (
        n for n in names if n in seen.columns and 1 < seen.grouping(n).count <= table.n / 2
    ):
        groups = [seen.grouping(own) for own in (*crossed, name)]
        cells = reduce(RowGroups.crossed, groups)
        is_full = cells.n == table.n and cells.count == np.prod([own.count for own in groups])
        crossed += [name] * bool(is_full and not np.ptp(cells.sizes))
    if len(crossed) <= bool(rows.unit_columns) or len(names) > (
        MOST_IN_DESIGN if crossed[1:] else 2
    ):
        return ""
    sizes = {name: seen.grouping(name).count for name in crossed}
    each = words.counted(table.n // int(np.prod([*sizes.values()])), "row")
    if len(crossed) == 1:
        return f"Each of the {sizes[crossed[0]]} values of {crossed[0]} has {each}."
    margins = words.listing(f"{name} ({size} values)" for name, size in sizes.items())
    said = f"The layout is balanced, with {each} for each combination of {margins}."
    if len(crossed) == 2 and {size**2 for size in sizes.values()} == {table.n}:
        for name in (n for n in names if n in seen.columns and n not in crossed):
            own = seen.grouping(name)
            pairs = {own.crossed(seen.grouping(other)).count for other in crossed}
            if {own.count**2, *pairs} == {table.n}:
                return f"The layout is a Latin square of {words.listing([*crossed, name])}."
    return said
