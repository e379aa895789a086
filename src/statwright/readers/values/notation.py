"""How numbers are written: decimal marks, digit groups, signs and units.

The patterns serve both Python, on a few cells, and Polars, on a column.
"""

import re
from collections import Counter
from collections.abc import Iterable

import polars as pl

from statwright.readers.values.cells import SAMPLE, Cells
from statwright.readers.values.reading import BLANKS, ColumnRules, spread

MARKS = {"point": ".", "comma": ","}
OTHER = {".": ",", ",": "."}
_CURRENCY = (
    r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₫₱₦฿¢元]|USD|EUR|GBP|CHF|JPY|CAD|AUD|CNY|INR|SEK|NOK|DKK|PLN"
    r"|zł|Kč|kr\.?|Rs\.?)"
)
UNIT = rf"{_CURRENCY}|[%‰]"
_NEGATIVE = r"^[^0-9]*[-−–(]|[0-9][^0-9.,]*-\s*$"
# 1.234 and 1,234 are each either about one or about a thousand.
TRIPLE = r"^[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9]*$"


def _grammar(mark: str) -> str:
    point, gap = f"[{mark}]", f"[{OTHER[mark]} \u00a0\u202f\u2009'’]"
    grouped = rf"[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}})+"
    if mark == ".":
        grouped += r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
    whole = f"(?:{grouped}|[0-9]+)"
    digits = f"(?:{whole}(?:{point}(?:[0-9]*|-))?|{point}[0-9]+)"
    before, after, sign = rf"(?:{_CURRENCY}\s*)?", rf"(?:\s*(?:{UNIT}))?", r"(?:[-+−–]\s*)?"
    forms = (
        rf"(?:{sign}{before}|{before}{sign}){digits}{after}",
        rf"{before}\(\s*{before}{digits}{after}\s*\){after}",
        rf"{before}(?:{whole}{point}[0-9]+|{grouped}){after}\s*-",
        rf"{_CURRENCY}\s*[-–—]+|[-–—]+\s*{_CURRENCY}",
    )
    return rf"^\s*(?:{'|'.join(forms)})\s*$"


_GRAMMARS = {mark: _grammar(mark) for mark in OTHER}
_FITS = {
    mark: re.compile(rf"{grammar}|^[-+]?[0-9]*[{mark}]?[0-9]+[eE][-+]?[0-9]+$").match
    for mark, grammar in _GRAMMARS.items()
}


def is_number(text: str) -> bool:
    return bool(_FITS["."](text) or _FITS[","](text)) or text.lower().lstrip("+-") == "inf"


def shown_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark that most of these cells need, if any of them needs one."""
    votes = Counter[str]()
    for text in texts:
        point, comma = _FITS["."](text), _FITS[","](text)
        if bool(point) != bool(comma):
            votes["." if point else ","] += 1
    return max(".,", key=votes.__getitem__) if votes else None


def marks_in(columns: Iterable[Cells]) -> frozenset[str]:
    """The decimal marks that a table's number columns show."""
    samples = (spread(cells) for cells in columns if cells.dtype == pl.String)
    shown = (shown_mark(s) for s in samples if 2 * sum(map(is_number, s)) > len(s))
    return frozenset(filter(None, shown))


def decimal_mark(cells: Cells, sample: list[str], rules: ColumnRules) -> str | None:
    """The column's decimal mark, or None if both fit and would give different numbers."""
    if mark := shown_mark(sample[:20]):
        return mark
    marked = cells.filter(cells.contains("[0-9][.,]|[.,][0-9]"))
    triple, any_commas = marked.contains(TRIPLE), marked.contains(",", literal=True)
    telling, triples = marked.without(triple).map(_fitting_either), marked.filter(triple)
    commas, foreign = triples.contains(",", literal=True), triples.contains("[,€]")
    if len(telling) and (mark := shown_mark(spread(telling))):
        return mark
    if not triple.any():
        return "," if any_commas.any() else "."
    # A workbook's or a database's own numbers come with a point, whatever its text cells have.
    if rules.separator is None and not foreign.any():
        return "."
    if rules.options.decimal:
        return MARKS[rules.options.decimal]
    if commas.all():
        return _mark_beside_commas(cells, triples, rules)
    return None if commas.any() else _mark_beside_points(cells, triples, rules)


def _fitting_either(texts: pl.Series) -> pl.Series:
    if not len(texts):
        return texts
    return texts.filter(texts.str.contains(_GRAMMARS["."]) | texts.str.contains(_GRAMMARS[","]))


def has_only_triples(cells: pl.Series) -> bool:
    """Whether the column has numbers such as 1.234, and none that shows its decimal mark."""
    return not shown_mark(spread(cells)) and bool(cells.str.contains(TRIPLE).any())


def _has_hundreds(cells: Cells) -> bool:
    """776 beside 1,158 looks like a count on either side of a thousand."""
    return cells.contains(r"^[^0-9.,]*[0-9]{3}[^0-9.,]*$").any()


def _mark_beside_points(cells: Cells, triples: Cells, rules: ColumnRules) -> str | None:
    others = rules.marks()
    if others == {","}:
        return None if rules.separator == "," else ","
    counts = rules.separator != "," and _has_hundreds(cells)
    doubtful = counts or rules.separator == ";" or "€" in triples.first()
    return None if doubtful and others != {"."} else "."


def _mark_beside_commas(cells: Cells, triples: Cells, rules: ColumnRules) -> str | None:
    if len(others := rules.marks()) == 1:
        return min(others)
    if rules.separator == "," or re.search("[$£¥₹]", triples.first()):
        return "."
    # Semicolons separate cells where the comma is the decimal mark.
    hundreds = _has_hundreds(cells)
    if rules.separator == ";":
        return None if hundreds else ","
    return "." if hundreds or triples.contains("00[^0-9]*$").all() else None


def plain_numbers(cells: pl.Series, mark: str) -> pl.Series:
    """The cells that are bare numbers with this decimal mark, and null for the others."""
    if mark == ".":
        return cells.cast(pl.Float64, strict=False)
    values = cells.str.replace_all(",", ".", literal=True).cast(pl.Float64, strict=False)
    pointed = cells.str.contains(".", literal=True)
    return values.scatter(pointed.arg_true(), None) if pointed.any() else values


def _all_with_one_sign(texts: pl.Series, mark: str) -> bool:
    """The usual case, such as 12,5 € or $3, which is read three times as fast."""
    bare = rf"[0-9]+(?:[{mark}][0-9]+)?"
    return texts.str.contains(rf"^(?:{bare} ?[€$£%]|[€$£] ?{bare})$").all()


def dressed_numbers(texts: pl.Series, mark: str) -> pl.Series:
    """The same for numbers with digit groups, units or the signs of accounting."""
    if _all_with_one_sign(texts.head(SAMPLE), mark) and _all_with_one_sign(texts, mark):
        return texts.str.strip_chars(" €$£%").str.replace(mark, ".", literal=True).cast(pl.Float64)
    digits = texts.str.replace_all(rf"kr\.|Rs\.|[^0-9{mark}]+", "")
    if mark == ",":
        digits = digits.str.replace(",", ".", literal=True)
    # Only accounting's "$ -" fits the grammar with no digit.
    size = digits.cast(pl.Float64, strict=False).fill_null(0.0)
    values = size * (1 - 2 * texts.str.contains(_NEGATIVE).cast(pl.Int8)) + 0.0
    return values.scatter((~texts.str.contains(_GRAMMARS[mark])).arg_true(), None)


def numbers_of(cells: pl.Series, mark: str) -> tuple[pl.Series, pl.Series]:
    """Every cell that is a number with this mark, and the positions of those not bare."""
    values = plain_numbers(cells, mark)
    at = pl.Series(dtype=pl.UInt32)
    for step in (plain_numbers, dressed_numbers):
        if values.null_count() == cells.null_count():
            return values, at.clear()
        at = (values.is_null() & cells.is_not_null()).arg_true()
        texts = cells if len(at) == len(cells) else cells.gather(at)
        if step is plain_numbers:
            trimmed = texts.str.strip_chars(BLANKS)
            if trimmed.str.len_bytes().sum() == texts.str.len_bytes().sum():
                continue
            texts = trimmed
        found = step(texts, mark)
        values = values.scatter(at, found)
    return values, at.filter(found.is_not_null())


def units_of(texts: Cells) -> list[str]:
    """The first two different units among these numbers."""
    units: list[str] = []
    while len(units) < 2 and len(texts := texts.filter(texts.contains(UNIT))):
        units.append(re.findall(UNIT, texts.first())[0])
        texts = texts.without(texts.contains(units[-1], literal=True))
    return units
