"""Letters beside a number that are no unit: a statistical office's flags, and DR and CR."""

import re

import polars as pl

from statwright.core import words
from statwright.core.spelling import read_option
from statwright.readers.values import notation
from statwright.readers.values.cells import Cells
from statwright.readers.values.reading import BLANKS, ColumnRules, Habit, Reading

# Eurostat writes several flags in the alphabet's order. Without a space, 12e would be a code.
_FLAG = (
    r"^(.*[0-9%])(?:\s+(?:[bcdefinprsuz]|b?c?d?e?f?i?n?[pu]s?u?|b?e?r[su]?|b[de]|de|[EPR])"
    r"|\s*(?:[*†‡ᵖʳᵉ]+|\((?:[a-z]|[a-z]p|[EPR])\)|\[(?:[a-zEPR]{1,2}|note \d+)\]))$"
    r"|^(.*[0-9][.,][0-9]+)[eprEPR]$"
)
_DEBIT = r"^[-+]?(.*[^A-Za-z\s]|.*[A-Z]\s)\s*(?:DR|Dr|dr|DB)\.?$|^(?:DR|Dr)\.?\s+(.*[0-9].*)$"
_CREDIT = _DEBIT.replace("DR|Dr|dr|DB", "CR|Cr|cr").replace("DR|Dr", "CR|Cr")
_OWED = r"^\s*([0-9](?:[0-9.,]*[0-9])?)\s*-\s*$"
_LAST_GRADE = 20
_NUMBER = "${1}${2}"
_ANY = re.compile("|".join((_FLAG, _DEBIT, _CREDIT)))


def is_affixed(text: str) -> bool:
    found = _ANY.match(text)
    return bool(found and notation.is_number("".join(filter(None, found.groups())).strip()))


def bare(cells: pl.Series, credit: str = "") -> pl.Series:
    """Without flags, and with a minus for a debit. ``credit`` is the sign of a credit."""
    texts = cells.str.strip_chars(BLANKS).str.replace(_FLAG, _NUMBER)
    return texts.str.replace(_DEBIT, f"-{_NUMBER}").str.replace(_CREDIT, credit + _NUMBER)


def _are_affixed(texts: pl.Series) -> pl.Series:
    numbers = bare(texts)
    read = [notation.numbers_of(numbers, mark)[0].is_not_null() for mark in notation.OTHER]
    return (numbers != texts) & (read[0] | read[1])


def without_affixes(
    cells: Cells, values: Cells, strays: Cells, rules: ColumnRules
) -> Reading | None:
    """The cells as bare numbers, if any ``strays`` have such letters. ``values`` are the rest."""
    if not rules.as_written and (signed := _with_leading_minus(cells, values, strays, rules)):
        return signed
    affixed = strays.filter(strays.map(_are_affixed))
    flags, debits, credits = (affixed.filter(affixed.contains(p)) for p in (_FLAG, _DEBIT, _CREDIT))
    lettered = strays.filter(strays.contains(r"^[0-9]+\s?[A-Za-z*]{1,3}$"))
    if not len(affixed) or rules.as_written:
        return None
    # Whole numbers with other letters too, or none without, are classes or grades: 5 a, or 4*.
    graded = len(lettered) and not lettered.contains("[0-9]{3}").any()
    if graded and (not lettered.contains(_ANY.pattern).all() or not values.n_present):
        return None
    keep = f"{read_option('as_written_in', [rules.name])} keeps them as text."
    habits = []
    if len(flags):
        shown = f"{words.quoted(flags.first())} is {bare(pl.Series([flags.first()]))[0]}"
        habits.append(
            Habit("number_format", "numbers with a flag", keep, rules.name, len(flags), shown)
        )
    # A card's statement marks only the credits, which run against its plain charges.
    against = bool(len(credits) and not len(debits) and (values.ends()[1] or 0) > 0)
    if against and not credits.contains("CR").all():
        return None
    if count := len(debits) + len(credits):
        what = "CR as a minus" if against else "DR as a minus and CR as a plus"
        habits.append(Habit("number_format", what, keep, rules.name, count))
    return Reading(cells.map(lambda part: bare(part, "-" * against)).kept(), habits=tuple(habits))


def _with_leading_minus(
    cells: Cells, values: Cells, strays: Cells, rules: ColumnRules
) -> Reading | None:
    """Accounting programs write -42 as 42-. Among small whole numbers, or by 2+, 2- is a grade."""
    owed, better = strays.contains(_OWED), strays.contains(r"[0-9]\+$")
    if not owed.any() or better.any():
        return None
    if (values.ends()[1] or 0) <= _LAST_GRADE and values.is_whole().all():
        return None
    keep = f"{read_option('as_written_in', [rules.name])} keeps them as text."
    habit = Habit("number_format", "a closing minus as a sign", keep, rules.name, owed.sum())
    return Reading(cells.map(lambda part: part.str.replace(_OWED, "-${1}")).kept(), habits=(habit,))
