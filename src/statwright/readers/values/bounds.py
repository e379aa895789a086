"""Cells such as <0.5 and 90+, which say only on which side of a limit the value lies."""

import re
from dataclasses import dataclass

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.readers.values import notation
from statwright.readers.values.leftovers import Leftovers
from statwright.readers.values.reading import Reading

_BELOW = re.compile(r"(?:<=?|≤|less than|under|below|up to)\s*(.+)|(.+?) or (?:less|fewer|under)")
_ABOVE = re.compile(
    r"(?:>=?|≥|more than|greater than|over|above)\s*(.+)"
    r"|(.+?)(?:\s*\+| (?:or|and) (?:more|over|older|above))"
)
_UNSTATED = re.compile(
    r"[<>]\s*[lum]*(lod|loq|dl|rl)|b[dq]l|blq|blo[dq]|trace|not detected|undetect(ed|able)"
    r"|below (the )?(detection|limit|lod|loq).*"
)


@dataclass(frozen=True)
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


def settled(values: pl.Series, bounds: dict[str, Bound], left: Leftovers, mark: str) -> Reading:
    """The numbers with the user's rule applied to the bounds, or with a problem if none is."""
    rules, rule = left.rules, left.rules.options.bounds
    at = left.at(bounds)
    unstated = [text for text, bound in bounds.items() if bound.limit is None]
    if unstated and rule in ("limit", "half"):
        raise StatwrightError(
            f"--bounds {rule} needs a number in each bound of {words.quoted(rules.name)}, but "
            f"{left.first(unstated)}. Write the limit in the file, as in <0.5."
        )
    if rule != "missing":
        written = pl.Series([bound.limit for bound in bounds.values()], dtype=pl.String)
        limits = notation.numbers_of(written, mark)[0]
        limits = limits.fill_null(notation.numbers_of(written, notation.OTHER[mark])[0])
        if rule == "half":
            limits /= pl.Series([2 if bound.below else 1 for bound in bounds.values()])
        texts = left.texts.filter(left.texts.is_in(list(bounds)))
        values = values.scatter(at, texts.replace_strict(list(bounds), limits))
    found = f"{rules.name} has {words.counted(len(at), 'bound')}: {left.listed(bounds)}."
    if rule is None:
        message = (
            f"{found} Leaving them out would bias the mean, and so does any stand-in. Pick a rule: "
            "--bounds limit (the number itself, which summaries use until then), --bounds half "
            "(half of it after <) or --bounds missing."
        )
        return Reading(values, findings=(rules.finding("bounds", "problem", message, at),))
    taken = {"limit": "its limit", "half": "its limit, halved after <", "missing": "missing"}[rule]
    message = f"{found} Each counts as {taken}. See whether another --bounds changes the answer."
    return Reading(values, findings=(rules.finding("bounds", "caution", message, at),))
