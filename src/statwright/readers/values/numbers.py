"""Whether a column of text is numbers, and which."""

import math
import re
from dataclasses import replace
from itertools import islice

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.readers.values import bounds, notation
from statwright.readers.values.leftovers import Leftovers, is_gap
from statwright.readers.values.reading import Habit, Reading, Rules, flag, without_nan

EXACT_WHOLE = 2**53
_LONGEST_STORED_KEY = 1e21
_WHOLE = re.compile(r"[-+]?[0-9]+")
_CODE = re.compile(r"(?=.*[0-9])(?=.*[A-Za-z])[\w./-]+|[0-9]+(,[0-9]+){2,}|[0-9]+-[0-9-]+")
_FULL_WIDTH = re.compile(r"[-－]?[０-９]+([.．][０-９]+)?")
_SLIPS = 0.05
_MOST_LEVELS = 30
_LARGEST_SCORE = 20


def likely(sample: list[str]) -> bool:
    """Whether these cells leave it open that their column is numbers."""
    fitting = (t for t in sample if notation.is_number(t) or is_gap(t) or bounds.bound_in(t))
    enough = math.ceil(len(sample) / 3)
    return len(list(islice(fitting, enough))) == enough


def read_numbers(cells: pl.Series, sample: list[str], rules: Rules) -> Reading:
    """The column as numbers, or its cells with the reason why not."""
    if all(map(_WHOLE.fullmatch, sample)):
        values = cells.cast(pl.Int64, strict=False)
        if values.null_count() == cells.null_count():
            return _as_codes(cells, values, rules) or Reading(values)
    mark = notation.decimal_mark(cells, sample, rules)
    if mark is None:
        return _ambiguous(cells, rules)
    # Plain 2.5 is a number whatever the user says of commas, since programs write it so.
    mark = "." if rules.options.decimal == "point" else mark
    values, dressed = notation.numbers_of(cells, mark)
    reading = Reading(without_nan(values))
    if reading.values.null_count() > cells.null_count():
        reading = _with_leftovers(cells, reading.values, mark, rules)
    if reading.values.dtype == pl.String:
        return reading
    if codes := _as_codes(cells, reading.values, rules):
        return codes
    whole = not any(mark in text for text in sample) and _all_whole(reading.values)
    if whole and largest(reading.values) < EXACT_WHOLE:
        reading = replace(reading, values=reading.values.cast(pl.Int64))
    return _with_notation(cells, reading, dressed, mark, rules)


def _has_triples(cells: pl.Series) -> bool:
    return bool(cells.str.contains(notation.TRIPLE).any())


def _all_whole(values: pl.Series) -> bool:
    return bool((values == values.floor()).all())


def largest(values: pl.Series) -> float:
    ends: list[float] = [values.min() or 0, values.max() or 0]  # type: ignore[list-item]
    return max(map(abs, ends))


def _as_codes(cells: pl.Series, values: pl.Series, rules: Rules) -> Reading | None:
    """The cells, if numbers would lose their leading zeros or their last digits."""
    if rules.kind == "number":
        return None
    if largest(values) >= EXACT_WHOLE and _are_long_keys(cells, values):
        return Reading(cells, kind="identifier")
    # Only a cell that sorts before "1" can start with a zero, and few do.
    low = cells.filter(cells < "1")
    if not low.str.contains(r"^\s*0[0-9]+(\.[0-9]+)?\s*$").any():
        return None
    # An instrument pads its readings to one width, as in 05.2 and 11.0. Codes such as 01.1 vary.
    decimals = cells.filter(values.is_not_null()).str.extract(r"(\.[0-9]+)").str.len_bytes()
    readings = not decimals.null_count() and decimals.n_unique() == 1
    return None if readings and "code" not in rules.name.lower() else Reading(cells)


def _are_long_keys(cells: pl.Series, values: pl.Series) -> bool:
    long = cells.str.contains(r"^\s*-?[0-9]{16,}\s*$").arg_true()
    if 2 * len(long) <= len(values) - values.null_count():
        return False
    # A workbook's 2e30 arrives spelled out in full, and then no digit is lost as a number.
    some = zip(cells.gather(long[:100]), values.gather(long[:100]), strict=True)
    return largest(values) < _LONGEST_STORED_KEY or any(
        value is None or len(text) > 400 or int(text) != value for text, value in some
    )


def _unsafe(cells: pl.Series, code: str, message: str, at: pl.Series, rules: Rules) -> Reading:
    """The column as text, since no reading of it as numbers can be trusted."""
    if rules.kind == "number":
        raise StatwrightError(message)
    return Reading(cells, findings=(rules.finding(code, "problem", message, at),))


def _ambiguous(cells: pl.Series, rules: Rules) -> Reading:
    at = cells.str.contains(notation.TRIPLE).arg_true()
    text = cells[at[0]].strip()
    digits = re.sub("[^0-9]", "", text)
    message = (
        f"{rules.name} cannot be read as numbers yet: {words.quoted(text)} in row {at[0] + 1:,} "
        f"may be {digits} or {int(digits) / 1000:g}. Name the decimal mark with --decimal point "
        "or --decimal comma."
    )
    return _unsafe(cells, "ambiguous_numbers", message, at, rules)


def _with_leftovers(cells: pl.Series, values: pl.Series, mark: str, rules: Rules) -> Reading:
    left = Leftovers.of(cells, values, rules)
    others = [text for text in left.strays if notation.is_number(text)]
    if others and rules.options.decimal != "point":
        # People who type mix 1.5 and 2,5. That is safe until a cell could be read both ways.
        at = left.at(others)
        slips = len(at) <= _SLIPS * int(cells.str.contains(mark, literal=True).sum())
        if not (rules.options.decimal or slips) and _has_triples(cells):
            return _ambiguous(cells, rules)
        values = values.scatter(at, notation.numbers_of(cells.gather(at), notation.OTHER[mark])[0])
        left = left.without(set(others))
    if wide := [text for text in left.strays if _FULL_WIDTH.fullmatch(text)]:
        at = left.at(wide)
        values = values.scatter(
            at, notation.numbers_of(cells.gather(at).str.normalize("NFKC"), ".")[0]
        )
        left = left.without(set(wide))
    limits = {text: bound for text in left.strays if (bound := bounds.bound_in(text))}
    if rules.kind != "number" and (
        not values.is_finite().any() or _are_labels(values, left, limits)
    ):
        return Reading(cells)
    if not limits or rules.as_written:
        return left.settle(cells, values, "number")
    bounded = bounds.settled(values, limits, left, mark)
    reading = left.without(limits).settle(cells, bounded.values, "number")
    return reading if reading.values.dtype == pl.String else reading.after(bounded)


def _are_labels(values: pl.Series, left: Leftovers, limits: dict[str, bounds.Bound]) -> bool:
    """Whether words and numbers are alike labels: 12 and 12A, 1 to 22 and X, or 1, 2 and 3+."""
    if not left.strays or not _all_whole(values):
        return False
    others = {t: n for t, n in left.strays.items() if t not in limits and not is_gap(t)}
    if sum(n for text, n in others.items() if _CODE.fullmatch(text)) > max(
        1, sum(others.values()) / 2
    ):
        return True
    counts = values.drop_nulls().unique_counts()
    if len(counts) > _MOST_LEVELS:
        return False
    usual = counts.sort()[len(counts) // 2]
    if limits and not left.rules.options.bounds and usual > 1:
        tops = all(text.endswith("+") for text in limits)
        return tops and largest(values) <= _LARGEST_SCORE
    return usual > 1 and any(n >= max(2, usual / 4) for n in others.values())


def _with_notation(
    cells: pl.Series, reading: Reading, dressed: pl.Series, mark: str, rules: Rules
) -> Reading:
    """The reading with its unit, and with notes on how its numbers were written."""
    values, habits = reading.values, list[Habit]()

    def note(what: str, remedy: str, at: pl.Series) -> None:
        if len(at) and values[at[0]] is not None:
            example = f"{words.quoted(cells[at[0]].strip())} is {words.as_written(values[at[0]])}"
            habits.append(Habit("number_format", what, remedy, rules.name, len(at), example))

    if mark == ",":
        commas = cells.str.contains(",", literal=True) & values.is_not_null()
        note("a decimal comma", "If that is wrong, give --decimal point.", commas.arg_true())
    if not len(dressed):
        return replace(reading, habits=(*reading.habits, *habits))
    texts = cells.gather(dressed)
    units = notation.units_of(texts)
    if refusal := _unfit_units(cells, values, texts, units, rules):
        return refusal
    if units:
        habits.append(unit_habit(units[0], len(dressed), rules))
    else:
        other = "comma" if mark == "." else "point"
        note("digit groups or signs", f"If that is wrong, give --decimal {other}.", dressed)
    return replace(reading, unit=units[0] if units else None, habits=(*reading.habits, *habits))


def unit_habit(unit: str, count: int, rules: Rules) -> Habit:
    remedy = "--type NAME=text keeps them as they are."
    return Habit("number_format", f"numbers with the unit {unit}", remedy, rules.name, count)


def _unfit_units(
    cells: pl.Series, values: pl.Series, texts: pl.Series, units: list[str], rules: Rules
) -> Reading | None:
    """The cells, if the numbers are not on one scale."""
    present = len(values) - values.null_count()
    if not units and len(texts) == present and texts.str.contains("(", literal=True).all():
        # Brackets around every value set it off, and do not negate it.
        return None if rules.kind == "number" else Reading(cells)
    if len(units) > 1:
        odd = cells.str.contains(units[1], literal=True)
    elif units == ["%"] and len(texts) < present:
        odd = ~cells.str.contains("%", literal=True) & (values != 0)
        if largest(values.filter(odd)) > 1:
            return None
    else:
        return None
    if not len(at := odd.arg_true()):
        return None
    message = (
        f"{rules.name} mixes units: it has {words.quoted(texts[0].strip())}, and "
        f"{words.quoted(cells[at[0]].strip())} in row {at[0] + 1:,}. Put its values in one unit, "
        f"or use them as labels with {flag('--type', f'{rules.name}=category')}."
    )
    return _unsafe(cells, "mixed_units", message, at, rules)
