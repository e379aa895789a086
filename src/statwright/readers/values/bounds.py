"""Cells such as <0.5 and 90+, which say only on which side of a limit the value lies."""

import re
from functools import partial

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import read_option
from statwright.readers.values import notation
from statwright.readers.values.cells import Cells
from statwright.readers.values.leftovers import StrayCells
from statwright.readers.values.reading import ColumnRules, Reading

_BELOW = re.compile(r"(?:<=?|≤|less than|under|below|up to)\s*(.+)|(.+?) or (?:less|fewer|under)")
_ABOVE = re.compile(
    r"(?:>=?|≥|more than|greater than|over|above)\s*(.+)"
    r"|(.+?)(?:\s*\+| (?:or|and) (?:more|over|older|above))"
)
_UNSTATED = re.compile(
    r"[<>]\s*[lum]*(lod|loq|dl|rl)|b[dq]l|blq|blo[dq]|trace|not detected|undetect(ed|able)"
    r"|below (the )?(detection|limit|lod|loq).*"
)


@frozen
class Bound:
    """``limit`` is the number as written, if the cell gives one."""

    limit: str | None
    below: bool


def bound_in(text: str) -> Bound | None:
    lowered = text.lower()
    for pattern in (_BELOW, _ABOVE):
        if (match := pattern.fullmatch(lowered)) and notation.is_number(match[1] or match[2]):
            return Bound(match[1] or match[2], pattern is _BELOW)
    return Bound(None, True) if _UNSTATED.fullmatch(lowered) else None


def _limits(texts: pl.Series, mark: str, *, halved: bool) -> pl.Series:
    bounds = {text: bound for text in texts.unique() if (bound := bound_in(text))}
    if not bounds:
        return pl.Series(dtype=pl.Float64)
    written = pl.Series([bound.limit for bound in bounds.values()], dtype=pl.String)
    limits = notation.numbers_of(written, mark)[0]
    limits = limits.fill_null(notation.numbers_of(written, notation.OTHER[mark])[0])
    if halved:
        limits /= pl.Series([2 if bound.below else 1 for bound in bounds.values()])
    return texts.replace_strict(list(bounds), limits, return_dtype=pl.Float64)


def settled(values: Cells, bounds: StrayCells, mark: str, rules: ColumnRules) -> Reading:
    """The numbers with the user's rule applied to the bounds, or with a problem if none is."""
    rule, at = rules.options.bounds, bounds.at
    if rule in ("limit", "half"):
        unstated, _ = bounds.split(lambda text: bound_in(text) == Bound(None, True))
        if unstated:
            raise StatwrightError(
                f"{read_option('bounds', rule)} needs a number in each bound of "
                f"{words.quoted(rules.name)}, but {unstated.first()}. Write the limit in the "
                "file, as in <0.5."
            )
    if rule != "missing":
        limits = bounds.texts.map(partial(_limits, mark=mark, halved=rule == "half"))
        values = values.scatter(at, limits)
    found = f"{rules.name} has {words.counted(len(at), 'bound')}: {bounds.listed()}."
    if rule is None:
        message = (
            f"{found} Leaving them out would bias the mean, and so does any stand-in. Pick a rule: "
            f"{read_option('bounds', 'limit')} (the number itself, which summaries use until "
            f"then), {read_option('bounds', 'half')} (half of it after <) or "
            f"{read_option('bounds', 'missing')}."
        )
        return Reading(values, findings=(rules.finding("bounds", "problem", message, at),))
    taken = {"limit": "its limit", "half": "its limit, halved after <", "missing": "missing"}[rule]
    message = (
        f"{found} Each counts as {taken}. See whether another {read_option('bounds')} changes the "
        "answer."
    )
    return Reading(values, findings=(rules.finding("bounds", "caution", message, at),))
