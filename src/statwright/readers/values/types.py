"""Which of the six types a column has."""

import re
from collections.abc import Sequence

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.level_order import known_ranks
from statwright.core.spelling import abridged, read_option
from statwright.core.words import words_of
from statwright.engine.series import default_levels, to_labels
from statwright.readers.values.cells import MOST_LEVELS, Cells
from statwright.readers.values.steps import Steps
from statwright.table.column import Column, ColumnType

_NUMBERED = (
    "account|acct|card|case|claim|client|contract|customer|employee|invoice|licen[cs]e|member|"
    "order|participant|passport|patient|policy|record|ref|reference|registration|respondent|row|"
    "security|serial|student|subject|ticket|tracking|transaction|user"
)
_KEY = re.compile(
    r"^id( |$)|(^| )(id|uuid|guid|identifier|rownames?|rowid|seqn|ssn|mrn|iban|isbn|idno|idnum)$"
    rf"|(^| )({_NUMBERED}|id) ?(id|no|nr|num|number|key)$|^unnamed$|^index level$"
)
# Each of these may also head a yes or no, or an amount, so the values must agree.
_CONTACT = re.compile(
    r"(^| )(zip|zipcode|postcode|postal|plz|(tele|cell)?phone|tel|mobile|fax|e ?mail|account|acct"
    r"|ip|sku|upc|ean|barcode|imei|npi|pid)( (code|no|nr|num|number|address))?$"
)
_PERSONAL = re.compile(
    r"(^| )((first|last|full|given|family|middle|user|patient|customer|employee|student) ?name"
    r"|surname|address|street)$"
)
_DATE = re.compile(r"^(date|fecha)( |$)|^(day|week|month)$|(?<!to)(^| )(date|datum|dob)$")
_FEW_LEVELS = 20
_LONGEST_LABEL = 60
_SMALLEST_CONTACT = 500


def named_as_identifier(name: str) -> bool:
    """Whether a name such as ``patient_id`` or ``OrderNo`` says that its values are keys."""
    spoken = words_of(name)
    return bool(_KEY.search(spoken)) and (spoken != "unnamed" or name.endswith(" 0"))


def named_as_code(name: str) -> bool:
    """The same, or a name such as ``zip`` or ``phone`` that may say so."""
    return named_as_identifier(name) or bool(_CONTACT.search(words_of(name)))


def named_as_date(name: str) -> bool:
    spoken = words_of(name)
    return bool(_DATE.search(spoken)) and not named_as_identifier(name)


def guess(
    name: str, cells: Cells, n_cases: int | None = None, distinct: Cells | None = None
) -> ColumnType:
    """The type that the values suggest. ``n_cases`` of them are present, if each counts several."""
    if cells.dtype.is_temporal():
        return "date"
    if cells.dtype.is_numeric():
        return "identifier" if _numbers_are_keys(name, cells) and cells.n_present else "number"
    if named_as_identifier(name):
        return "identifier"
    if cells.dtype == pl.Enum or not (n_cases := cells.n_present if n_cases is None else n_cases):
        return "category"
    return _kind_of_text(name, cells.distinct() if distinct is None else distinct, n_cases)


def _numbers_are_keys(name: str, cells: Cells) -> bool:
    if named_as_code(name):
        large = named_as_identifier(name) or (cells.ends()[0] or 0) >= _SMALLEST_CONTACT
        return large and (cells.dtype.is_integer() or cells.is_whole().all())
    # The row index that R and pandas write, under no name or under the one that they give it.
    if name in ("column_1", "index", "...1", "level_0") and cells.dtype.is_integer():
        steps, n = cells.fold(Steps.of, Steps.merge), len(cells)
        if n <= 2 or 2 * steps.n_ones <= steps.n or cells.first() not in range(100):
            return False
        return steps.n_rising == n - 1 or len(cells.distinct()) + (cells.null_count() > 0) == n
    return False


def _kind_of_text(name: str, distinct: Cells, n_cases: int) -> ColumnType:
    def mostly(flags: Cells) -> bool:
        return 2 * flags.sum() > len(distinct)

    spoken = words_of(name)
    digits, emails = distinct.contains("[0-9].*[0-9]"), distinct.contains(r"^\S+@\S+\.\w+$")
    long = distinct.map(lambda part: part.str.len_chars() > _LONGEST_LABEL)
    spaces, clocks = distinct.contains(" ", literal=True), distinct.contains(r"^[0-9]{1,3}[:/.,]")
    if (_CONTACT.search(spoken) and mostly(digits)) or mostly(emails):
        return "identifier"
    if _PERSONAL.search(spoken) and len(distinct) > 2:
        return "text"
    if len(distinct) <= _FEW_LEVELS and len(distinct) < n_cases:
        return "category"
    if mostly(long):
        return "text"
    if len(distinct) <= min(max(_FEW_LEVELS, n_cases / 2), MOST_LEVELS):
        return "category"
    if len(distinct) < 0.95 * n_cases or spaces.any():
        return "text"
    # Times of day, and dates or numbers that could not be read, are no keys.
    return "text" if mostly(clocks) else "identifier"


def build(
    name: str,
    cells: Cells,
    kind: ColumnType,
    order: Sequence[str] | None,
    *,
    declared: bool,
    distinct: Cells | None = None,
) -> tuple[Column, Cells]:
    """The column as that type. A number or a date must already be stored as one."""
    if kind in ("category", "ordinal"):
        labels, levels = _labels(name, cells, kind, order, distinct)
        return Column(name, kind, levels, declared=declared), labels
    if kind == "text" or cells.dtype == pl.Enum:
        cells = cells.cast(pl.String)
    elif kind == "identifier" and cells.dtype.is_float():
        whole = cells.cast(pl.Int64, strict=False)
        if cells.is_whole().all() and whole.null_count() == cells.null_count():
            cells = whole
    return Column(name, kind, has_time=cells.dtype == pl.Datetime, declared=declared), cells


def _labels(
    name: str, cells: Cells, kind: ColumnType, order: Sequence[str] | None, found: Cells | None
) -> tuple[Cells, tuple[str, ...]]:
    if isinstance(cells.dtype, pl.Enum):
        labels, levels = cells, tuple(cells.dtype.categories)
    else:
        found = cells.distinct() if found is None else found
        distinct = default_levels(found.gathered(f"levels of {words.quoted(name)}"))
        levels = tuple(distinct if cells.dtype == pl.String else map(words.label_of, distinct))
        if cells.dtype == pl.String:
            labels = cells.cast(pl.Enum(distinct))
        else:
            labels = cells.map(lambda part: to_labels(part, distinct)[0])
        if kind == "ordinal" and order is None and cells.dtype == pl.String and _lack_ranks(levels):
            raise StatwrightError(
                f"The ordinal column {words.quoted(name)} needs its levels from lowest to "
                f"highest. Put them in order in {read_option('order', {name: abridged(levels)})}."
            )
    return (labels, levels) if order is None else _reordered(name, labels, order)


def _lack_ranks(levels: Sequence[str]) -> bool:
    numbers = not pl.Series(levels, dtype=pl.String).cast(pl.Float64, strict=False).has_nulls()
    return not numbers and len(known_ranks(levels)) < len(levels)


def _reordered(name: str, labels: Cells, order: Sequence[str]) -> tuple[Cells, tuple[str, ...]]:
    wanted = tuple(dict.fromkeys(map(words.label_of, order)))
    # A column of whole numbers with gaps is often saved as 1.0, 2.0 and so on.
    whole = {f"{level}.0": level for level in wanted if f"{level}.0" not in wanted}
    texts = labels.map(lambda part: part.cast(pl.String).replace(whole))
    ordered = texts.cast(pl.Enum(wanted), strict=False).kept()
    at = ordered.map(lambda kept, text: (kept.is_null() & text.is_not_null()).arg_true(), texts)
    if len(at):
        absent = texts.gather(at).all_counts(f"levels of {words.quoted(name)}")
        listed = words.listing(map(words.quoted, absent))
        raise StatwrightError(
            f"{read_option('order')} for {words.quoted(name)} leaves out {listed} "
            f"(first in row {at.rows()[0]:,}). List every level."
        )
    return ordered, wanted
