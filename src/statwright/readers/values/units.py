"""Units of measure, as they follow a number or stand under a header."""

import re
from collections import Counter

from statwright.core.lazy import lazy_pattern
from statwright.readers.values import notation
from statwright.readers.values.cells import Cells

_MEASURE = (
    r"(?:[kmµμunc]?[gm]|[mdµμu]?[lL]|lbs?|oz|ft|mi|[mµμn]?s|secs?|mins?|h|hrs?|[kMGT]i?B|[kMG]?Hz"
    r"|[km]?W|kWh|[mk]?V|mA|kcal|kJ|mmHg|[hk]?Pa|psi|bar|bpm|rpm|mph|mpg|hp|ppm|ppb|dB|IU|[mµμn]?mol"
    r"|°\s?[CF]?|ha|(?:second|minute|hour|day|week|month|year|yr|mile|point|pt)s?)[²³]?"
)
_UNIT = rf"{_MEASURE}(?:/{_MEASURE})?"
_SUFFIXED = lazy_pattern(rf"(.*[0-9])\s?({_UNIT})")
_HEADING = lazy_pattern(rf"[(\[].*[)\]]|{_UNIT}|{notation.UNIT}|\S{{1,6}}/[^\W\d]\S{{0,3}}")
_FEW_LEVELS = 12


def is_unit(text: str) -> bool:
    """Whether a cell under a header gives the column's unit."""
    return bool(_HEADING.fullmatch(text))


def has_unit(text: str) -> bool:
    return bool(_SUFFIXED.fullmatch(text))


def common_unit(sample: list[str]) -> str | None:
    """The unit that follows most of these numbers, unless they are a few labels like "5 mg"."""
    matches = filter(None, map(_SUFFIXED.fullmatch, sample))
    found = [match for match in matches if notation.is_number(match[1].lstrip("<>≤≥= "))]
    distinct = len(set(sample))
    if 2 * len(found) <= len(sample) or 2 * distinct <= min(len(sample), 2 * _FEW_LEVELS):
        return None
    # The 1990s and 30s are decades, and 5m may be millions.
    if all(match[0] == f"{match[1]}{match[2]}" and match[2] in ("s", "m") for match in found):
        return None
    unit, count = Counter(match[2] for match in found).most_common(1)[0]
    return unit if 2 * count > len(sample) else None


def without_unit(cells: Cells, unit: str) -> Cells:
    plural = re.escape(unit.removesuffix("s")) + "s?" if len(unit) > 2 else re.escape(unit)
    return cells.map(lambda part: part.str.replace(rf"([0-9])\s?{plural}\s*$", "${1}")).kept()
