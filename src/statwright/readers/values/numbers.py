"""Whether a column of text is numbers, and which."""

import math
import re
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice

import polars as pl

from statwright.core import words
from statwright.core.codes import Code
from statwright.core.errors import StatwrightError
from statwright.core.spelling import Blank, read_option
from statwright.readers.values import affixes, bounds, lookalikes, notation
from statwright.readers.values.cells import Cells
from statwright.readers.values.leftovers import StrayCells, UnreadCells, is_gap
from statwright.readers.values.reading import ColumnRules, Habit, Reading, spread, without_nan
from statwright.readers.values.units import has_unit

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
    enough = math.ceil(len(sample) / 3)
    return len(list(islice(filter(_fits, sample), enough))) == enough


@lru_cache(maxsize=4096)
def _fits(text: str) -> bool:
    if notation.is_number(text) or is_gap(text) or bounds.bound_in(text):
        return True
    return affixes.is_affixed(text) and not has_unit(text)


def read_numbers(cells: Cells, sample: list[str], rules: ColumnRules) -> Reading:
    """The column as numbers, or its cells with the reason why not."""
    padded = cells.map(padded_with_zeros)
    if all(_WHOLE.fullmatch(text) or is_gap(text) for text in sample):
        values = cells.map(whole_numbers).kept()
        if values.null_count() == cells.null_count():
            return _as_codes(cells, values, padded, rules) or Reading(values)
        if values.n_present and not (left := UnreadCells.of(cells, values, rules)).strays:
            return _as_codes(cells, values, padded, rules) or left.settle(cells, values, "number")
    mark = notation.decimal_mark(cells, sample, rules)
    if mark is None:
        return _ambiguous(cells, rules)
    # Plain 2.5 is a number whatever the user says of commas, since programs write it so.
    mark = "." if rules.options.decimal == "point" else mark
    values, dressed = cells.map_to_two(
        pointed_numbers if mark == "." else partial(_numbers_of, mark)
    )
    if labels := lookalikes.as_labels(cells, values, sample, mark, rules):
        return labels
    reading = Reading(values)
    if values.null_count() > cells.null_count():
        left = UnreadCells.of(cells, values, rules)
        if left.strays and (
            bare := affixes.without_affixes(cells, values, left.strays.texts, rules)
        ):
            return _affixed(cells, bare, rules)
        reading = _with_leftovers(cells, values, left, mark, rules)
    if reading.values.dtype == pl.String:
        return reading
    if codes := _as_codes(cells, reading.values, padded, rules):
        return codes
    whole = not any(mark in text for text in sample) and reading.values.is_whole().all()
    if whole and largest(reading.values) < EXACT_WHOLE:
        reading = replace(reading, values=reading.values.cast(pl.Int64))
    twins = lookalikes.twins_note(cells, sample, mark, rules)
    reading = replace(reading, findings=(*reading.findings, *twins))
    return _with_notation(cells, reading, dressed, mark, rules)


def _affixed(cells: Cells, bare: Reading, rules: ColumnRules) -> Reading:
    reading = read_numbers(bare.values, spread(bare.values), rules)
    return (
        replace(reading, values=cells) if reading.values.dtype == pl.String else reading.after(bare)
    )


def whole_numbers(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.Int64, strict=False)


def pointed_numbers(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    return _numbers_of(".", cells)


def are_unlike(cells: pl.Series) -> pl.Series:
    """Which cells have digits, but not as a number has."""
    return cells.str.contains(r"[0-9][^0-9.,\s]|[0-9] [0-9]|[^0-9.,\s-][0-9]|^0[0-9]")


def _numbers_of(mark: str, cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    values, dressed = notation.numbers_of(cells, mark)
    return without_nan(values), dressed


def largest(values: Cells) -> float:
    return max(abs(end or 0) for end in values.ends())


def padded_with_zeros(cells: pl.Series) -> pl.Series:
    # How a cell sorts shows whether it starts with a space, or with a zero and a digit. Few do.
    suspect = (cells < "!") | ((cells >= "00") & (cells < "0:"))
    return cells.filter(suspect).str.contains(r"^\s*0[0-9]+(\.[0-9]+)?\s*$")


def _as_codes(cells: Cells, values: Cells, padded: Cells, rules: ColumnRules) -> Reading | None:
    """The cells, if numbers would lose their leading zeros or their last digits."""
    if rules.kind == "number":
        return None
    if largest(values) >= EXACT_WHOLE and _are_long_keys(cells, values):
        return Reading(cells, kind="identifier")
    if not padded.any():
        return None
    # An instrument pads its readings to one width, as in 05.2 and 11.0. Codes such as 01.1 vary.
    numbers = cells.filter(values.map(pl.Series.is_not_null))
    decimals = numbers.map(lambda part: part.str.extract(r"(\.[0-9]+)").str.len_bytes())
    fewest, most = decimals.ends()
    readings = not decimals.null_count() and len(decimals) and fewest == most
    return None if readings and "code" not in rules.name.lower() else Reading(cells)


def _are_long_keys(cells: Cells, values: Cells) -> bool:
    long = cells.contains(r"^\s*-?[0-9]{16,}\s*$")
    if 2 * long.sum() <= values.n_present:
        return False
    if largest(values) < _LONGEST_STORED_KEY:
        return True
    # A workbook's 2e30 arrives spelled out in full, and then no digit is lost as a number.
    some = zip(cells.filter(long).head(100), values.filter(long).head(100), strict=True)
    return any(value is None or len(text) > 400 or int(text) != value for text, value in some)


def _unsafe(cells: Cells, code: Code, message: str, at: Cells, rules: ColumnRules) -> Reading:
    """The column as text, since no reading of it as numbers can be trusted."""
    if rules.kind == "number":
        raise StatwrightError(message)
    return Reading(cells, findings=(rules.finding(code, "problem", message, at),))


def _ambiguous(cells: Cells, rules: ColumnRules) -> Reading:
    at = cells.contains(notation.TRIPLE).where()
    text = cells.leading(at).first().strip()
    digits = re.sub("[^0-9]", "", text)
    message = (
        f"{rules.name} cannot be read as numbers yet: {words.quoted(text)} in row "
        f"{at.rows()[0]:,} may be {digits} or {int(digits) / 1000:g}. Name the decimal mark with "
        f"{read_option('decimal', 'point')} or {read_option('decimal', 'comma')}."
    )
    return _unsafe(cells, "ambiguous_numbers", message, at, rules)


def _with_leftovers(
    cells: Cells, values: Cells, left: UnreadCells, mark: str, rules: ColumnRules
) -> Reading:
    finite = values.map(pl.Series.is_finite)
    if not left.strays:
        readable = rules.kind == "number" or finite.any()
        return left.settle(cells, values, "number") if readable else Reading(cells)
    strays = left.strays
    if rules.options.decimal != "point":
        others, strays = strays.split(notation.is_number)
        if others:
            # People who type mix 1.5 and 2,5. That is safe until a cell could be read both ways.
            marked, triples = cells.contains(mark, literal=True), cells.contains(notation.TRIPLE)
            slips = len(others) <= _SLIPS * marked.sum()
            if not (rules.options.decimal or slips) and triples.any():
                return _ambiguous(cells, rules)
            found = cells.gather(others.at).map(partial(_values_of, notation.OTHER[mark]))
            values = values.scatter(others.at, found)
    wide, strays = strays.split(_FULL_WIDTH.fullmatch)
    limits, rest = strays.split(bounds.bound_in)
    if wide:
        narrow = cells.gather(wide.at).map(lambda part: part.str.normalize("NFKC"))
        values = values.scatter(wide.at, narrow.map(partial(_values_of, ".")))
    if rules.kind != "number" and (
        not values.map(pl.Series.is_finite).any() or _are_labels(values, limits, rest, rules)
    ):
        return Reading(cells)
    if not limits or rules.as_written:
        return replace(left, strays=strays).settle(cells, values, "number")
    bounded = bounds.settled(values, limits, mark, rules)
    reading = replace(left, strays=rest).settle(cells, bounded.values, "number")
    return reading if reading.values.dtype == pl.String else reading.after(bounded)


def _values_of(mark: str, cells: pl.Series) -> pl.Series:
    return notation.numbers_of(cells, mark)[0]


def _are_labels(values: Cells, limits: StrayCells, rest: StrayCells, rules: ColumnRules) -> bool:
    """Whether words and numbers are alike labels: 12 and 12A, 1 to 22 and X, or 1, 2 and 3+."""
    if not (limits or rest) or not values.is_whole().all():
        return False
    _, others = rest.split(is_gap)
    if others.texts.passes(_CODE.fullmatch).sum() > max(1, len(others) / 2):
        return True
    if (counts := values.counts(_MOST_LEVELS)) is None:
        return False
    usual = sorted(counts.values())[len(counts) // 2]
    if limits and not rules.options.bounds and usual > 1:
        return limits.texts.contains(r"\+$").all() and largest(values) <= _LARGEST_SCORE
    return usual > 1 and any(n >= max(2, usual / 4) for _, n in others.texts.commonest(1).commonest)


def _with_notation(
    cells: Cells, reading: Reading, dressed: Cells, mark: str, rules: ColumnRules
) -> Reading:
    """The reading with its unit, and with notes on how its numbers were written."""
    values, habits = reading.values, list[Habit]()

    def note(what: str, remedy: str, at: Cells) -> None:
        text, value = cells.leading(at), values.leading(at)
        if len(at) and value.first() is not None:
            example = f"{words.quoted(text.first().strip())} is {words.as_written(value.first())}"
            habits.append(Habit("number_format", what, remedy, rules.name, len(at), example))

    if mark == ",":
        commas = cells.map(lambda c, v: c.str.contains(",", literal=True) & v.is_not_null(), values)
        note(
            "a decimal comma",
            f"If that is wrong, give {read_option('decimal', 'point')}.",
            commas.where(),
        )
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
        note(
            "digit groups or signs",
            f"If that is wrong, give {read_option('decimal', other)}.",
            dressed,
        )
    return replace(reading, unit=units[0] if units else None, habits=(*reading.habits, *habits))


def unit_habit(unit: str, count: int, rules: ColumnRules) -> Habit:
    remedy = f"{read_option('types', {Blank('NAME'): 'text'})} keeps them as they are."
    return Habit("number_format", f"numbers with the unit {unit}", remedy, rules.name, count)


def _unfit_units(
    cells: Cells, values: Cells, texts: Cells, units: list[str], rules: ColumnRules
) -> Reading | None:
    """The cells, if the numbers are not on one scale."""
    present = values.n_present
    if not units and len(texts) == present and texts.contains("(", literal=True).all():
        # Brackets around every value set it off, and do not negate it.
        return None if rules.kind == "number" else Reading(cells)
    if len(units) > 1:
        odd = cells.contains(units[1], literal=True)
    elif units == ["%"] and len(texts) < present:
        odd = cells.map(lambda c, v: ~c.str.contains("%", literal=True) & (v != 0), values)
        if largest(values.filter(odd)) > 1:
            return None
    else:
        return None
    at = odd.where()
    example = cells.leading(at)
    if not len(at):
        return None
    message = (
        f"{rules.name} mixes units: it has {words.quoted(texts.first().strip())}, and "
        f"{words.quoted(example.first().strip())} in row {at.rows()[0]:,}. Put its values in "
        f"one unit, or use them as labels with {read_option('types', {rules.name: 'category'})}."
    )
    return _unsafe(cells, "mixed_units", message, at, rules)
