"""One column, from what the format gave to what a Table stores."""

import math
import re
from dataclasses import replace

import polars as pl

from statwright.core import words
from statwright.readers import limits, types
from statwright.readers.values import codes, dates, labels, numbers
from statwright.readers.values.reading import Reading, Rules, blanked, spread
from statwright.readers.values.stored import plain
from statwright.table.column import Column

_NAMED_AS_DATE = re.compile(r"(?<![a-z])(date|datum|fecha|dob)(?![a-z])|Date|DATE")


def read_column(series: pl.Series, rules: Rules, *, typed: bool) -> tuple[Column, Reading]:
    reading = plain(series)
    if rules.na and not reading.values.dtype.is_numeric():
        at = reading.values.cast(pl.String).str.strip_chars().is_in(list(rules.na)).arg_true()
        reading = replace(reading, values=blanked(reading.values, at))
    if reading.values.dtype == pl.String and not (reading.kind and rules.kind is None):
        reading = _from_text(reading.values, rules, typed).after(reading)
    elif rules.kind in ("number", "date") and not types.holds(reading.values, rules.kind):
        reading = _from_text(reading.values.cast(pl.String), rules, False)
    if rules.kind is None and _are_compact_dates(reading.values, rules.name):
        reading = replace(reading, values=reading.values.cast(pl.String).str.to_date("%Y%m%d"))
    values = reading.values
    n_cases = len(values) - values.null_count()
    kind = rules.kind or reading.kind or types.guess(values, n_cases, reading.distinct)
    if values.dtype.is_numeric():
        only_named = replace(rules, options=replace(rules.options, as_written=True))
        reading = codes.without_codes(reading, rules if kind == "number" else only_named)
    elif values.dtype.is_temporal():
        reading = dates.without_open_end(reading, rules)
        reading = plain(reading.values).after(reading)
    order = rules.options.order.get(rules.name)
    declared = rules.kind is not None or series.dtype == pl.Enum
    column, values = types.build(
        reading.values.alias(rules.name), kind, order, declared=declared, distinct=reading.distinct
    )
    unit = reading.unit if kind in ("number", "date") else None
    return replace(column, unit=unit), _with_infinities(replace(reading, values=values), rules)


def _from_text(cells: pl.Series, rules: Rules, typed: bool) -> Reading:
    sample = spread(cells)
    if rules.kind == "number":
        return numbers.read_numbers(cells, sample, rules)
    if rules.kind == "date":
        cells = cells.str.replace(r"^(\d{4})(\d\d)(\d\d)$", "${1}-${2}-${3}")
        cells = cells.str.replace(r"^(\d{4})$", "${1}-01-01")
        return dates.read_dates(cells, spread(cells), rules)
    tried = Reading(cells)
    if rules.kind is None and cells.null_count() < len(cells):
        if numbers.likely(sample) and not _are_codes(cells, sample, typed):
            tried = numbers.read_numbers(cells, sample, rules)
        if tried.values.dtype == pl.String and not tried.findings and dates.likely(sample):
            tried = dates.read_dates(cells, sample, rules).after(tried)
    if tried.values.dtype != pl.String:
        return tried
    if (cells.str.len_bytes() > limits.CELL_BYTES).any():
        raise limits.long_cell(f"the column {words.quoted(rules.name)}")
    return labels.read_labels(cells, rules).after(tried)


def _are_codes(cells: pl.Series, sample: list[str], typed: bool) -> bool:
    """Whether digits are there to be matched and not measured."""
    if typed and all(map(str.isdecimal, sample)):
        return bool(cells.str.contains("^[0-9]+$").all())
    return types.named_as_code(cells.name) and bool(
        cells.str.contains(r"[0-9][^0-9.,\s]|[0-9] [0-9]|[^0-9.,\s-][0-9]|^0[0-9]").any()
    )


def _are_compact_dates(values: pl.Series, name: str) -> bool:
    """Whether a column named as a date holds only numbers such as 20240131."""
    if not values.dtype.is_integer() or not _NAMED_AS_DATE.search(name):
        return False
    if types.named_as_identifier(name) or not values.is_between(18000101, 21991231).all():
        return False
    days = values.cast(pl.String).str.to_date("%Y%m%d", strict=False)
    return days.null_count() == values.null_count() < len(values)


def _with_infinities(reading: Reading, rules: Rules) -> Reading:
    values = reading.values
    if not values.dtype.is_float() or math.isfinite(numbers.largest(values)):
        return reading
    at = values.is_infinite().arg_true()
    message = (
        f"{rules.name} has {words.counted(len(at), 'infinite value')}, which every figure "
        "treats as missing. Look for a division by zero where the data were made."
    )
    finding = rules.finding("infinite", "caution", message, at)
    return replace(reading, findings=(*reading.findings, finding))
