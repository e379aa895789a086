"""Rows and keys that occur more than once, and whether chance or the design explains them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Literal

import numpy as np
import polars as pl

from statwright.analysis.audit.census import EXAMPLES, Census
from statwright.table.table import Table

_NEARLY_ALL = 0.9
_OCCASION = re.compile(
    r"visit|time|wave|session|occasion|period|year|month|week|day|date|trial|round|phase|item|^age",
    re.IGNORECASE,
)
_KEY_NAME = re.compile(r"id|key|code|number|no$", re.IGNORECASE)
_ROW_NUMBERS = re.compile(r"row ?_?(names?|id|number)?|column_1|unnamed: 0|index", re.IGNORECASE)


@dataclass(frozen=True)
class Repeats:
    """``count`` rows repeat an earlier one. Each example is a row and the one that it repeats.

    ``record`` is a whole row with its ``key``, ``key`` is the key with other values, ``copy`` is
    all but the row numbers in ``key`` and too alike for chance, ``twin`` is the same under an
    identifier of its own, and ``chance`` is a repeat that needs no explaining.
    """

    kind: Literal["record", "key", "copy", "twin", "chance"]
    key: tuple[str, ...]
    count: int
    examples: tuple[tuple[int, int], ...]


def find_repeats(table: Table, columns: Sequence[Census]) -> list[Repeats]:
    n = table.n
    varying = [c for c in columns if c.n_distinct + (c.n < n) > 1]
    if table.counts_in is not None or len(columns) < 2 or not varying:
        return []
    serials = [c.name for c in varying if _is_serial(table, c)]
    rest = sorted((c for c in varying if c.name not in serials), key=lambda c: -c.n_distinct)
    names = [c.name for c in rest]
    if not names:
        return []
    n_distinct = _count_distinct(table, rest)
    keyed = any(not _ROW_NUMBERS.fullmatch(name) for name in serials)
    key = () if keyed else _find_key(table, rest, n_distinct)
    clashes = _clashes(table, key, names) if key else []
    # Names and times pass for identifiers, and are expected to clash now and then.
    if clashes and not _KEY_NAME.search(key[0]) and len(clashes) > max(1, n / 100):
        key, clashes = (), []
    found = []
    if n_distinct < n:
        unlikely = _beyond_chance(table, rest, n - n_distinct)
        examples = repeated_rows(table, names) if key or unlikely or not serials else ()
        ids = (c.name for c in rest if c.column.type == "identifier")
        named = key or tuple(filter(_KEY_NAME.search, ids))[:1]
        if key or (unlikely and named and not keyed):
            found.append(Repeats("record", named, n - n_distinct, examples))
        elif unlikely:
            found.append(
                Repeats("twin" if keyed else "copy", tuple(serials), n - n_distinct, examples)
            )
        elif not serials:
            found.append(Repeats("chance", (), n - n_distinct, examples))
    if clashes:
        found.append(Repeats("key", key, len(clashes), tuple(clashes[:EXAMPLES])))
    return found


def _is_serial(table: Table, census: Census) -> bool:
    """A column that gives each row its own name, and so would hide a record entered twice."""
    if census.n_distinct < table.n:
        return False
    return census.column.type == "identifier" or counts_the_rows(table, census)


def counts_the_rows(table: Table, census: Census) -> bool:
    """Whether a number column runs 1, 2, 3 down the rows, with no name that makes it a time."""
    tally = census.tally
    if tally is None or census.column.type != "number" or not 20 <= len(tally) == table.n:
        return False
    if tally.values[0] not in (0, 1) or _OCCASION.search(census.name) or census.column.declared:
        return False
    return np.array_equal(table.engine.collect([census.name])[census.name], tally.values) and bool(
        tally.is_whole and tally.values[-1] - tally.values[0] == table.n - 1
    )


def _count_distinct(table: Table, finest_first: Sequence[Census]) -> int:
    """The finest few columns usually tell all rows apart, which spares reading the others."""
    names = [census.name for census in finest_first]
    if finest_first[0].n_distinct == table.n:
        return table.n
    if len(names) > 3 and table.engine.count_distinct_rows(names[:3]) == table.n:
        return table.n
    return table.engine.count_distinct_rows(names)


def _find_key(table: Table, columns: Sequence[Census], n_records: int) -> tuple[str, ...]:
    """An identifier that nearly every record has to itself, alone or on each occasion."""
    ids = [c for c in columns if c.column.type == "identifier" and c.n >= _NEARLY_ALL * table.n]
    if not ids or len(columns) < 2:
        return ()
    subject = ids[0]
    if subject.n_distinct + table.n - subject.n >= min(_NEARLY_ALL * n_records, n_records - 1):
        return (subject.name,) if 2 * subject.n_distinct >= table.n - 1 or n_records > 20 else ()
    rows_each = n_records / subject.n_distinct
    others = (c for c in reversed(columns) if c is not subject and c.n == table.n)
    occasions = [c for c in others if c.column.type == "date" or _OCCASION.search(c.name)]
    for occasion in occasions[:3]:
        key = (subject.name, occasion.name)
        clashes = n_records - table.engine.count_distinct_rows(key)
        by_chance = n_records * (rows_each - 1) / 2 * occasion.agreement
        if clashes <= min(by_chance / 10, n_records / 20) and by_chance >= 3:
            return key
    return ()


def _beyond_chance(table: Table, finest_first: Sequence[Census], count: int) -> bool:
    """Chance makes many more near repeats than exact ones, even among related columns."""
    n = table.n
    agreements = (c.agreement * (c.n / n) ** 2 + (1 - c.n / n) ** 2 for c in finest_first)
    if len(finest_first) < 2 or n * (n - 1) / 2 * prod(agreements) > count / 100:
        return False
    names = [census.name for census in finest_first]
    left_out = range(min(len(names), 20 if n <= 20_000 else 2))
    without_one = ([*names[:i], *names[i + 1 :]] for i in left_out)
    near = max(n - table.engine.count_distinct_rows(others) for others in without_one)
    return near <= 1.25 * count


def _hashes(table: Table, names: Sequence[str]) -> pl.Series:
    columns = table.engine.to_polars(names)
    return pl.DataFrame({str(i): column for i, column in enumerate(columns)}).hash_rows()


def repeated_rows(table: Table, names: Sequence[str]) -> tuple[tuple[int, int], ...]:
    """The first few rows that repeat an earlier one in these columns, each with that one."""
    hashes, numbers = _hashes(table, names), table.engine.collect([]).row_numbers
    later = (~hashes.is_first_distinct()).arg_true().head(EXAMPLES)
    return tuple((int(numbers[i]), int(numbers[hashes.index_of(hashes[i])])) for i in later)


def _clashes(table: Table, key: Sequence[str], names: Sequence[str]) -> list[tuple[int, int]]:
    """Rows that have the key of an earlier row but other values, each with that row."""
    numbers = table.engine.collect([]).row_numbers
    rows = pl.DataFrame({"key": _hashes(table, key), "all": _hashes(table, names), "row": numbers})
    (subject,) = table.engine.to_polars(key[:1])
    records = rows.filter(subject.is_not_null() & rows["all"].is_first_distinct())
    paired = records.select("row", first=pl.col("row").min().over("key"))
    return paired.filter(pl.col("row") != pl.col("first")).rows()
