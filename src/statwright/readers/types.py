"""Which of the six types a column has."""

import re
from collections.abc import Sequence

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.table.column import Column, ColumnType
from statwright.table.series import label_of, sorted_distinct, to_labels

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
_DATE = re.compile(r"^(date|fecha)( |$)|(?<!to)(^| )(date|datum|dob)$")
_FEW_LEVELS = 20
_LONGEST_LABEL = 60
_SMALLEST_CONTACT = 500


def _words_of(name: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def named_as_identifier(name: str) -> bool:
    """Whether a name such as ``patient_id`` or ``OrderNo`` says that its values are keys."""
    spoken = _words_of(name)
    return bool(_KEY.search(spoken)) and (spoken != "unnamed" or name.endswith(" 0"))


def named_as_code(name: str) -> bool:
    """The same, or a name such as ``zip`` or ``phone`` that may say so."""
    return named_as_identifier(name) or bool(_CONTACT.search(_words_of(name)))


def named_as_date(name: str) -> bool:
    spoken = _words_of(name)
    return bool(_DATE.search(spoken)) and not named_as_identifier(name)


def guess(series: pl.Series, n_cases: int, distinct: pl.Series | None = None) -> ColumnType:
    """The type that the values suggest. ``n_cases`` of them are present, counts included."""
    name, series = series.name, series.alias("")
    if series.dtype.is_temporal():
        return "date"
    if series.dtype.is_numeric():
        return "identifier" if n_cases and _numbers_are_keys(name, series) else "number"
    if named_as_identifier(name):
        return "identifier"
    if series.dtype == pl.Enum or not n_cases:
        return "category"
    distinct = series.drop_nulls().unique() if distinct is None else distinct
    return _kind_of_text(name, distinct, n_cases)


def _numbers_are_keys(name: str, series: pl.Series) -> bool:
    if named_as_code(name):
        large = named_as_identifier(name) or (series >= _SMALLEST_CONTACT).all()
        return bool(large and (series == series.floor()).all())
    # The row index that R and pandas write, under no name or under the one that they give it.
    if name in ("column_1", "index", "...1", "level_0") and series.dtype.is_integer():
        steps = series.diff().drop_nulls()
        counting = series.n_unique() == len(series) > 2 and 2 * (steps == 1).sum() > len(steps)
        return bool(counting and series[0] in range(100))
    return False


def _kind_of_text(name: str, distinct: pl.Series, n_cases: int) -> ColumnType:
    def mostly(pattern: str) -> bool:
        return bool(distinct.str.contains(pattern).sum() * 2 > len(distinct))

    spoken = _words_of(name)
    if (_CONTACT.search(spoken) and mostly("[0-9].*[0-9]")) or mostly(r"^\S+@\S+\.\w+$"):
        return "identifier"
    if _PERSONAL.search(spoken) and len(distinct) > 2:
        return "text"
    if len(distinct) <= _FEW_LEVELS and len(distinct) < n_cases:
        return "category"
    if (distinct.str.len_chars() > _LONGEST_LABEL).sum() * 2 > len(distinct):
        return "text"
    if len(distinct) <= max(_FEW_LEVELS, n_cases / 2):
        return "category"
    if len(distinct) < 0.95 * n_cases or distinct.str.contains(" ", literal=True).any():
        return "text"
    # Times of day, and dates or numbers that could not be read, are no keys.
    return "text" if mostly(r"^[0-9]{1,3}[:/.,]") else "identifier"


def build(
    series: pl.Series,
    kind: ColumnType,
    order: Sequence[str] | None,
    *,
    declared: bool,
    distinct: pl.Series | None = None,
) -> tuple[Column, pl.Series]:
    """The column as that type. A number or a date must already be stored as one."""
    # Polars would take a name such as ^a$ for a pattern.
    name, series = series.name, series.alias("")
    if kind in ("category", "ordinal"):
        labels, levels = _labels(name, series, kind, order, distinct)
        return Column(name, kind, levels, declared=declared), labels.alias(name)
    if kind == "text" or series.dtype == pl.Enum:
        series = series.cast(pl.String)
    elif kind == "identifier" and series.dtype.is_float() and (series == series.floor()).all():
        whole = series.cast(pl.Int64, strict=False)
        series = whole if whole.null_count() == series.null_count() else series
    column = Column(name, kind, has_time=series.dtype == pl.Datetime, declared=declared)
    return column, series.alias(name)


def _labels(
    name: str,
    series: pl.Series,
    kind: ColumnType,
    order: Sequence[str] | None,
    distinct: pl.Series | None,
) -> tuple[pl.Series, tuple[str, ...]]:
    if isinstance(series.dtype, pl.Enum):
        labels, levels = series, tuple(series.dtype.categories)
    else:
        distinct = sorted_distinct(series if distinct is None else distinct)
        by_size = series.dtype != pl.String
        if not by_size and not (sizes := distinct.cast(pl.Float64, strict=False)).null_count():
            distinct, by_size = distinct.gather(sizes.to_numpy().argsort(kind="stable")), True
        labels, levels = to_labels(series, distinct)
        if kind == "ordinal" and order is None and not by_size:
            raise StatwrightError(
                f"The ordinal column {words.quoted(name)} needs its levels from lowest to "
                f'highest. Put them in order in --order "{name}={",".join(levels[:12])}".'
            )
    return (labels, levels) if order is None else _reordered(name, labels, order)


def _reordered(
    name: str, labels: pl.Series, order: Sequence[str]
) -> tuple[pl.Series, tuple[str, ...]]:
    wanted = tuple(dict.fromkeys(map(label_of, order)))
    # A column of whole numbers with gaps is often saved as 1.0, 2.0 and so on.
    texts = labels.cast(pl.String).replace({f"{w}.0": w for w in wanted if f"{w}.0" not in wanted})
    ordered = texts.cast(pl.Enum(wanted), strict=False)
    if len(at := (ordered.is_null() & texts.is_not_null()).arg_true()):
        absent = words.listing(map(words.quoted, texts.gather(at).unique(maintain_order=True)))
        raise StatwrightError(
            f"--order for {words.quoted(name)} leaves out {absent} (first in row "
            f"{at[0] + 1:,}). List every level."
        )
    return ordered, wanted
