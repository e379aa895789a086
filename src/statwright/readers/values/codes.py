"""Numbers such as -999 that stand for a missing value."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import polars as pl

from statwright.core import words
from statwright.core.spelling import read_option
from statwright.readers.values.cells import Cells
from statwright.readers.values.reading import ColumnRules, Habit, Reading

_NINES = [10**digits - 1 for digits in range(2, 10)]
_HIGH = {*_NINES, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 99999.9}
# Maps and instruments fill their gaps with the limit of the type that they store.
_LIMITS = {*(sign * (2**bits - 1) for bits in (15, 31) for sign in (1, -1)), -(2**15), -(2**31)}
_CODES = _HIGH | {-code for code in _HIGH} | _LIMITS | {-9, -999.25, 2**16 - 1, 2**32 - 1}
# Those of floats and long integers, which files round, and the fills of NetCDF, Surfer and others.
_GIANTS = (1.797e308, 8.988e307, 3.403e38, 1.701e38, 9.969e36, 9.9e37, 1e30, 1e34, 1e20, 2.0**63)
_GULF = 1e6
# Surveys set "refused" and "does not apply" beside their nines: 98, 97, 88 and 77.
_BESIDE = {near for n in _NINES for near in (n - 1, n - 2, n - 3, n // 9 * 8, n // 9 * 7)}
_ALL = sorted(_CODES | _BESIDE | {-code for code in _BESIDE} | {-8, -7})
_MONEY = re.compile(r"price|cost|amount|fee\b|fare|msrp|preis|prix|precio|prezzo", re.IGNORECASE)
_FEWEST_OTHERS = 3
_MANY = 20


def without_named(reading: Reading, rules: ColumnRules) -> Reading:
    """The values without those that ``na`` names."""
    values = reading.values
    if not rules.na:
        return reading
    if values.dtype.is_numeric():
        at = values.cast(pl.Float64).is_in(_numbers(rules.na)).where()
    else:
        at = values.cast(pl.String).map(lambda part: part.str.strip_chars()).is_in(rules.na).where()
    if not len(at):
        return reading
    habit = Habit(
        "missing_marker", f"what {read_option('na')} lists as missing", "", rules.name, len(at)
    )
    return replace(reading, values=values.blanked(at), habits=(*reading.habits, habit))


def without_codes(reading: Reading, rules: ColumnRules) -> Reading:
    """The numbers without the conventional codes that lie far from the rest."""
    values = reading.values
    ends = [end for end in set(values.ends()) if end in _CODES or _is_vast(end or 0)]
    if not ends or rules.as_written:
        return reading
    floats = values.cast(pl.Float64)
    priced = bool(_MONEY.search(rules.name)) or reading.unit not in (None, "%")
    found = set[float]()
    rest = floats.map(lambda part: part.filter(part.is_finite()))
    if any(map(_is_vast, ends)):
        found = _giants(rest)
        rest = rest.without(rest.is_in(found))
        ends = list(set(rest.ends()))
    found |= {code for end in ends if end in _CODES for code in _codes_at(end, rest, priced)}
    if not (codes := sorted(found.difference(_numbers(rules.not_na)))):
        return reading
    at = floats.is_in(codes).where()
    values = values.blanked(at)
    written = list(map(words.label_of, codes))
    keep = read_option("not_na", [f"{rules.name}={code}" for code in written])
    message = (
        f"{rules.name} has {words.listing(written, last='or')} in {words.counted(len(at), 'row')}, "
        f"and otherwise runs from {' to '.join(map(words.as_written, values.ends()))}. "
        f"Read as missing; if that is a real value, give {keep}."
    )
    finding = rules.finding("missing_code", "caution", message, at)
    return Reading(values, findings=(finding,)).after(reading)


def _is_vast(values: Any) -> Any:
    return abs(values) > 0.99 * min(_GIANTS)


def _giants(values: Cells) -> set[float]:
    """The fills that dwarf every other value. Joined files may round one in several ways."""
    vast = values.filter(values.map(_is_vast)).counts(_MANY) or ()
    fills = {v for v in vast if any(abs(abs(v) / giant - 1) < 0.005 for giant in _GIANTS)}
    sizes = [abs(end) for end in values.without(values.is_in(fills)).ends() if end is not None]
    return {fill for fill in fills if sizes and abs(fill) / _GULF > max(sizes)}


def _numbers(texts: Collection[str]) -> list[float]:
    values = pl.Series(list(texts), dtype=pl.String).cast(pl.Float64, strict=False)
    return values.drop_nulls().to_list()


def _codes_at(end: Any, values: Cells, priced: bool) -> list[float]:
    """The codes at one end of a column, as far inward as they stand apart from the rest."""
    suspect = values.is_in([float(code) for code in _ALL])
    rest = values.without(suspect)
    counts = dict(values.filter(suspect).counts(len(_ALL)) or {})
    if len(rest) < _FEWEST_OTHERS - (end < 0):
        return []
    low, high = rest.ends()
    beyond = [code for code in counts if (code < min(low, 0) if end < 0 else code > max(high, 0))]
    beyond.sort(key=abs)
    while beyond:
        nearest, count = beyond[0], sum(counts[code] for code in beyond)
        if end < 0 and _far_below(nearest, count, low, high, len(rest)):
            break
        if end > 0 and not priced and _far_above(nearest, count, low, high, rest):
            break
        low, high = min(low, nearest), max(high, nearest)
        del beyond[0]
    return beyond


def _far_below(code: float, count: int, low: float, high: float, n: int) -> bool:
    if code > -10:
        return low >= 0 and count > 1 and n >= _MANY / 2
    if low >= 0 and (count > 1 or n >= _MANY or code < -100):
        return True
    return code < 2 * low and low - code > (high - low) * (1 if count > 1 else 2)


def _far_above(code: float, count: int, low: float, high: float, rest: Cells) -> bool:
    if low == high or code < 2 * high:
        return False
    if code < 100:
        # 99 is also an age, a score and a count, so only a short scale makes it a code.
        return high <= (_MANY if count > 1 else 10) and low >= 0 and len(rest) >= _MANY / 4
    nines = rest.map(lambda part: part.floor() % 10 == 9)
    # The largest value of a long tail is far from the next by nature.
    tests = (lambda middle: middle > 0), (lambda middle: 10 * middle < high)
    if count == 1 and code < 10 * high and all(_median_passes(rest, test) for test in tests):
        return False
    like_prices = 2 * nines.sum() > len(rest)
    return not like_prices and code - high > (high - low) * (2 if count > 1 else 3)


def _median_passes(values: Cells, test: Callable[[Any], Any]) -> bool:
    """For a test of which side of a limit a number lies on, counting takes the place of a sort."""
    flags = values.map(test)
    passed, failed = values.filter(flags), values.without(flags)
    if 2 * flags.sum() != len(values):
        return 2 * flags.sum() > len(values)
    _, below, above, _ = sorted([*passed.ends(), *failed.ends()])
    return bool(test((below + above) / 2))
