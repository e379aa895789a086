"""Dates such as 9999-12-31 and 1900-01-01 that stand for no date."""

from datetime import date

import polars as pl

from statwright.core import words
from statwright.core.spelling import read_option
from statwright.readers.values.cells import Cells
from statwright.readers.values.reading import ColumnRules, Reading

# The first and last days of databases, spreadsheets and clocks, and what people type for "never".
_FIRSTS = [(year, 1, 1) for year in (100, 1000, 1601, 1753, 1800, 1900, 1901, 1904, 1960, 1970)]
_FIRSTS += [(1582, 10, 14), (1899, 12, 30), (1899, 12, 31), (1969, 12, 31)]
_LASTS = [(year, *day) for year in (2099, 2999, 3000, 4712, 9999) for day in ((1, 1), (12, 31))]
_EPOCH = date(1970, 1, 1)
_USUAL = {(date(*day) - _EPOCH).days: date(*day) for day in (*_FIRSTS, *_LASTS)}
_ENDS = {(day - _EPOCH).days: day for day in (date.min, date.max)}
_FAR_DAYS, _FEWEST_OTHERS = 20 * 365, 2


def without_placeholders(reading: Reading, rules: ColumnRules) -> Reading:
    days = reading.values.map(lambda part: part.cast(pl.Date).to_physical())
    (low, high), (first, last) = days.ends(), _ENDS
    if low is None or (first < low and high < last and _USUAL.keys().isdisjoint((low, high))):
        return reading
    found = {} if rules.as_written else _ENDS | _far_from_the_rest(days, reading.values)
    found = {number: day for number, day in found.items() if str(day) not in rules.not_na}
    listed = [found[number] for number in sorted(days.filter(days.is_in(found)).counts(99) or ())]
    # No date before the year 1 or after 9999 can be shown.
    numbers = list(found)
    at = days.map(lambda part: part.is_in(numbers) | ~part.is_between(first, last)).where()
    if not len(at):
        return reading
    named = [*map(str, listed), *["a date beyond the calendar"] * (low < first or high > last)]
    keep = read_option("not_na", [f"{rules.name}={day}" for day in listed])
    message = (
        f"{rules.name} has {words.listing(named, last='or')} in {words.counted(len(at), 'row')}. "
        + (
            f"Read as missing; if that is a real date, give {keep}."
            if listed
            else "Read as missing."
        )
    )
    finding = rules.finding("missing_code", "caution", message, at)
    return Reading(reading.values.blanked(at), findings=(finding,)).after(reading)


def _far_from_the_rest(days: Cells, values: Cells) -> dict[int, date]:
    usual, (first, last) = days.is_in([*_USUAL, *_ENDS]), _ENDS
    rest = days.without(usual).map(lambda part: part.filter(part.is_between(first, last)))
    # Among other New Year's Days, that of 1900 is just one more year.
    yearly = values.without(usual).map(lambda part: part.dt.ordinal_day().is_in([1, 365, 366]))
    if len(rest) < _FEWEST_OTHERS:
        return {}
    low, high = rest.ends()
    far = 25 * _FAR_DAYS if 2 * yearly.sum() > len(rest) else _FAR_DAYS
    return {number: day for number, day in _USUAL.items() if not low - far < number < high + far}
