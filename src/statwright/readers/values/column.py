"""One column, from what the format gave to what a Table stores."""

import math
from dataclasses import replace
from functools import partial

import polars as pl

from statwright.core import words
from statwright.readers import limits
from statwright.readers.values import codes, dates, durations, labels, numbers, types, units
from statwright.readers.values.cells import Cells
from statwright.readers.values.placeholders import without_placeholders
from statwright.readers.values.reading import ColumnRules, Reading, spread
from statwright.readers.values.stored import plain
from statwright.table.column import Column

_TRUTHS = dict.fromkeys(("true", "True", "TRUE"), "1") | dict.fromkeys(
    ("false", "False", "FALSE"), "0"
)


def read_column(cells: Cells, rules: ColumnRules, *, typed: bool) -> tuple[Column, Reading]:
    reading = _parsed(cells, rules, typed)
    values = reading.values
    kind = rules.kind or reading.kind or types.guess(rules.name, values, None, reading.distinct)
    if values.dtype.is_numeric():
        reading = codes.without_named(reading, rules)
        if kind == "number" and not reading.is_duration:
            reading = codes.without_codes(reading, rules)
    elif values.dtype.is_temporal():
        reading = without_placeholders(reading, rules)
        reading = plain(reading.values).after(reading)
    order = rules.options.order.get(rules.name)
    declared = rules.kind is not None or cells.dtype == pl.Enum
    column, values = types.build(
        rules.name, reading.values, kind, order, declared=declared, distinct=reading.distinct
    )
    unit = reading.unit if kind in ("number", "date") else None
    column = replace(column, unit=unit, is_duration=kind == "number" and reading.is_duration)
    return column, _with_infinities(replace(reading, values=values), rules)


def _parsed(given: Cells, rules: ColumnRules, typed: bool) -> Reading:
    reading = plain(given)
    if not reading.values.dtype.is_numeric():
        reading = codes.without_named(reading, rules)
    values = reading.values
    if given.dtype == pl.Time and rules.kind is None and not durations.is_named(rules.name):
        return reading
    if rules.kind == "date" and not values.dtype.is_temporal():
        if numbered := dates.from_numbers(values, rules):
            return numbered.after(reading)
        cells = values.cast(pl.String)
        return dates.read_dates(cells, spread(cells), rules).after(reading)
    if rules.kind == "number" and not values.dtype.is_numeric():
        cells = values.cast(pl.String).map(lambda part: part.replace(_TRUTHS))
        return _as_numbers(cells, spread(cells), rules).after(reading)
    if values.dtype == pl.String and not (reading.kind and rules.kind is None):
        reading = _from_text(values, rules, typed).after(reading)
    if rules.kind is None and reading.values.dtype.is_numeric() and not reading.is_duration:
        dated = types.named_as_date(rules.name) or dates.are_milliseconds(
            reading.values, rules.name
        )
        return (dated and dates.from_numbers(reading.values, rules)) or reading
    return reading


def _as_numbers(cells: Cells, sample: list[str], rules: ColumnRules) -> Reading:
    if durations.likely(sample):
        return durations.read_durations(cells, rules)
    unit = None if numbers.likely(sample) else units.common_unit(sample)
    if unit is None:
        return numbers.read_numbers(cells, sample, rules)
    bare = units.without_unit(cells, unit)
    reading = numbers.read_numbers(bare, spread(bare), rules)
    if reading.values.dtype == pl.String:
        return replace(reading, values=cells)
    habit = numbers.unit_habit(unit, bare.map(pl.Series.__ne__, cells).sum(), rules)
    return reading.after(Reading(cells, unit, habits=(habit,)))


def are_plain(texts: list[str]) -> bool:
    """Whether reading would leave these labels as they are, however often each occurs."""
    tidy = all(
        t.isascii() and t.isprintable() and 0 < len(t) < 100 and t == " ".join(t.split())
        for t in texts
    )
    distinct = 0 < len({text.lower().removesuffix(".") for text in texts}) == len(texts)
    tests = numbers.likely, partial(dates.likely, name="date"), durations.likely
    return tidy and distinct and not any(likely([text]) for text in texts for likely in tests)


def _from_text(cells: Cells, rules: ColumnRules, typed: bool) -> Reading:
    tried = Reading(cells)
    if rules.kind is None and cells.null_count() < len(cells):
        sample = spread(cells)
        numeric = numbers.likely(sample) or units.common_unit(sample) or durations.likely(sample)
        if numeric and not _are_codes(cells, sample, rules.name, typed):
            tried = _as_numbers(cells, sample, rules)
        is_open = tried.values.dtype == pl.String and not tried.findings
        if is_open and dates.likely(sample, rules.name):
            tried = dates.read_dates(cells, sample, rules).after(tried)
    if tried.values.dtype != pl.String:
        return tried
    written = cells.distinct()
    if written.map(lambda part: part.str.len_bytes() > limits.CELL_BYTES).any():
        raise limits.long_cell(f"the column {words.quoted(rules.name)}")
    return labels.read_labels(cells, written, rules).after(tried)


def _are_codes(cells: Cells, sample: list[str], name: str, typed: bool) -> bool:
    """Whether digits are there to be matched and not measured."""
    if typed and all(map(str.isdecimal, sample)):
        return cells.contains("^[0-9]+$").all()
    return types.named_as_code(name) and cells.map(numbers.are_unlike).any()


def _with_infinities(reading: Reading, rules: ColumnRules) -> Reading:
    values = reading.values
    if not values.dtype.is_float() or math.isfinite(numbers.largest(values)):
        return reading
    at = values.map(pl.Series.is_infinite).where()
    message = (
        f"{rules.name} has {words.counted(len(at), 'infinite value')}, which every figure "
        "treats as missing. Look for a division by zero where the data were made."
    )
    finding = rules.finding("infinite", "caution", message, at)
    return replace(reading, findings=(*reading.findings, finding))
