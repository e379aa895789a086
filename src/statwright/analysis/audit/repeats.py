"""Rows and keys that occur more than once, and whether chance or the design explains them."""

import re
from collections.abc import Sequence
from math import prod
from typing import Literal

from statwright.core.findings import Evidence
from statwright.core.frozen import frozen
from statwright.core.words import words_of
from statwright.methods.census import EXAMPLES, Census, counts_the_rows
from statwright.methods.structure.found import FoundStructure
from statwright.methods.structure.names import unit_hint
from statwright.table.repeated import NumberedRows, Repeated
from statwright.table.table import Table

Kind = Literal["record", "key", "copy", "twin", "chance"]
_NEARLY_ALL = 0.8
_KEY_NAME = re.compile(r"id|key|code|number|no$", re.IGNORECASE)
_ROW_NUMBERS = re.compile(r"row ?_?(names?|id|number)?|column_1|unnamed: 0|index", re.IGNORECASE)


@frozen
class Repeats(Evidence):
    """The ``rows`` that repeat an earlier one, and of what kind.

    ``record`` is a whole row with its ``key``, ``key`` is the key with other values, ``copy`` is
    all but the row numbers in ``key`` and too alike for chance, ``twin`` is the same under an
    identifier of its own, and ``chance`` is a repeat that needs no explaining.
    """

    kind: Kind
    key: tuple[str, ...]
    rows: Repeated


def find_repeats(table: Table, columns: Sequence[Census], roles: FoundStructure) -> list[Repeats]:
    varying = [c for c in columns if c.n_distinct + (c.n < table.n) > 1]
    serials = tuple(c.name for c in varying if _is_serial(table, c))
    rest = sorted((c for c in varying if c.name not in serials), key=lambda c: -c.n_distinct)
    if table.counts_in is not None or len(columns) < 2 or not rest:
        return []
    n_records = _count_distinct(table, rest)
    own_ids = any(not _ROW_NUMBERS.fullmatch(name) for name in serials)
    key = () if own_ids else _find_key(table, rest, n_records) or _key_of(roles)
    # One case's follow-up may be cut into stretches.
    starts = (one.follow_up.start for one in roles.durations if key and one.is_evident)
    key = tuple(dict.fromkeys([*key, *filter(None, starts)]))
    found = _under_key(table, key, [census.name for census in rest]) if key else []
    if n_records < table.n and not any(repeats.kind == "record" for repeats in found):
        found += _without_key(table, rest, table.n - n_records, serials, own_ids=own_ids)
    return found


def _under_key(table: Table, key: tuple[str, ...], names: Sequence[str]) -> list[Repeats]:
    names = list(dict.fromkeys([*key, *names]))
    whole, records = (
        NumberedRows.of(table, names, needed=1).sharing(len(key)).repeats(len(names), EXAMPLES)
    )
    copies = Repeats("record", key, whole)
    clashes = Repeats("key", key, records.repeats(len(key), EXAMPLES)[0])
    # Names and times pass for identifiers, and are expected to clash now and then.
    is_common = clashes.rows.count > max(1, table.n / 100)
    if is_common and not _KEY_NAME.search(key[0]):
        return []
    # In a log, those who come back have a row for each time.
    if is_common and len(key) == 1 and _is_a_log(table, key[0]):
        return [copies] * bool(copies.rows.count)
    return [repeats for repeats in (copies, clashes) if repeats.rows.count]


def _is_a_log(table: Table, key: str) -> bool:
    timed = (name for name in table.names("date") if table.column(name).has_time)
    return unit_hint(key) == "individual" and words_of(key) != "id" and any(timed)


def _without_key(
    table: Table, columns: Sequence[Census], count: int, serials: tuple[str, ...], *, own_ids: bool
) -> list[Repeats]:
    ids = [c.name for c in columns if c.column.type == "identifier" and c.n == table.n]
    shared = tuple(filter(_KEY_NAME.search, ids))[:1]
    unlikely = _beyond_chance(table, columns, count)
    if serials and not unlikely:
        return []
    kind: Kind = "twin" if own_ids else "record" if shared else "copy"
    kind = kind if unlikely else "chance"
    names = [census.name for census in columns]
    found, _ = NumberedRows.of(table, names).sharing(len(names)).repeats(len(names), EXAMPLES)
    return [Repeats(kind, shared if kind == "record" else serials, found)]


def _is_serial(table: Table, census: Census) -> bool:
    """A column that gives each row its own name, and so would hide a record entered twice."""
    if census.n_distinct < table.n:
        return False
    return census.column.type == "identifier" or counts_the_rows(table, census)


def _count_distinct(table: Table, finest_first: Sequence[Census]) -> int:
    """The finest few columns usually tell all rows apart, which spares reading the others."""
    names = [census.name for census in finest_first]
    if finest_first[0].n_distinct == table.n:
        return table.n
    if len(names) > 3 and table.count_distinct_rows(names[:3]) == table.n:
        return table.n
    return table.count_distinct_rows(names)


def _find_key(table: Table, columns: Sequence[Census], n_records: int) -> tuple[str, ...]:
    """An identifier that nearly every record has to itself."""
    ids = [c for c in columns if c.column.type == "identifier" and c.n >= _NEARLY_ALL * table.n]
    if not ids or len(columns) < 2:
        return ()
    subject = ids[0]
    n_ids = subject.n_distinct + table.n - subject.n
    if n_ids >= min(_NEARLY_ALL * n_records, n_records - 1):
        # Where most rows repeat, a subject may just give the same coarse answer every time.
        measured = any(2 * c.n_distinct >= n_records for c in columns if c is not subject)
        copied = measured and n_ids == n_records >= 5
        return (subject.name,) if copied or 1.5 * n_ids >= table.n else ()
    return ()


def _key_of(roles: FoundStructure) -> tuple[str, ...]:
    """A series has one row for each period, and a unit one for each occasion."""
    if roles.axis and roles.axis.is_evident and roles.axis.axis.even:
        return (*roles.axis.axis.within, *roles.axis.axis.columns)
    keys = ((*unit.key, unit.occasion) for unit in roles.evident_units[::-1] if unit.occasion)
    return next(keys, ())


def _beyond_chance(table: Table, finest_first: Sequence[Census], count: int) -> bool:
    """Chance makes many more near repeats than exact ones, even among related columns."""
    n = table.n
    agreements = (c.agreement * (c.n / n) ** 2 + (1 - c.n / n) ** 2 for c in finest_first)
    if len(finest_first) < 2 or n * (n - 1) / 2 * prod(agreements) > count / 100:
        return False
    names = [census.name for census in finest_first]
    left_out = range(min(len(names), 20 if n <= 20_000 else 2))
    without_one = ([*names[:i], *names[i + 1 :]] for i in left_out)
    near = max(n - table.count_distinct_rows(others) for others in without_one)
    return near <= 1.25 * count
