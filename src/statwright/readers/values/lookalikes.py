"""Labels that would parse as numbers: the version 3.10, the well 1E3 and the choices 1,3."""

import re
from collections import Counter

import polars as pl

from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.spelling import read_option
from statwright.readers.values.cells import SAMPLE, Cells
from statwright.readers.values.leftovers import is_gap
from statwright.readers.values.reading import BLANKS, ColumnRules, Reading

_CODE_NAME = re.compile(
    r"version|release|(^|[\W_])(ver|code|icd\w*|section|clause|question|well|clone|plate|lot"
    r"|batch|seat|flat|room|gate|class|strain|sample|item|chapter|build|task|wbs|dx|diagnosis)s?$",
    re.IGNORECASE,
)
_AMOUNT_NAME = re.compile(r"(?i)cfu|pfu|count|conc|dose|tit(er|re)|copies|cells|load|dilution|/")
_CHOICE_NAME = re.compile(r"(?i)select|choice|chosen|ticked|that apply|\bwhich\b|options")
_NUMBERED = re.compile(r"([0-9]+)(?:[.,](0|[1-9][0-9]?))?")
_EXPONENT = r"^\s*[0-9]+[Ee][0-9]+\s*$"
_CHOICES = re.compile(r"[0-9]{1,2}(?:(?:[,;|] ?| )[1-9][0-9]?)*")
_MOST_LABELS, _FEW_LABELS = 2000, 30
_LAST_MINOR = 39


def as_labels(
    cells: Cells, values: Cells, sample: list[str], mark: str, rules: ColumnRules
) -> Reading | None:
    """The cells, if they are such labels. The ``sample`` spares most columns a closer look."""
    if rules.kind == "number":
        return None
    sample = [text for text in sample if not is_gap(text)]
    found = (
        _version(cells, sample, mark, rules)
        or _well(cells, values, sample, rules)
        or _choices(cells, sample, mark, rules)
    )
    if not found:
        return None
    message = (
        f"Read {rules.name} as labels, since {found}. "
        f"{read_option('types', {rules.name: 'number'})} reads numbers."
    )
    at = cells.map(pl.Series.is_not_null).where()
    finding = rules.finding("number_like_labels", "note", message, at)
    return Reading(cells, findings=(finding,))


def twins_note(cells: Cells, sample: list[str], mark: str, rules: ColumnRules) -> list[Finding]:
    """On numbers such as 3.1 and 3.10 that became one, though they may be two codes."""
    if rules.kind == "number" or not _are_unevenly_padded(sample, mark):
        return []
    if not (twins := list(filter(_may_be_code, _twins(_labels(cells), mark)))):
        return []
    message = (
        f"{rules.name} has both {twins[0][:-1]} and {twins[0]}, read as one number. If they are "
        f"different codes, give {read_option('types', {rules.name: 'category'})}."
    )
    return [rules.finding("number_like_labels", "note", message, cells.is_in(twins).where())]


def _are_unevenly_padded(sample: list[str], mark: str) -> bool:
    """A program pads every number with zeros, or none. Codes repeat, unless they are few."""
    ends = [text.partition(mark)[2] for text in sample if mark in text]
    shorter = {len(end) - 1 for end in ends if end.endswith("0")}
    return len(set(sample)) < 0.8 * SAMPLE and any(len(end) in shorter for end in ends if end)


def _twins(counts: Counter[str], mark: str) -> list[str]:
    padded = (text for text in counts if re.fullmatch(rf"[0-9]+[{mark}][0-9]+0", text))
    return [text for text in padded if text[:-1] in counts]


def _may_be_code(padded: str) -> bool:
    """0.20 and 2.50 are plainly amounts."""
    return not re.match(r"0|[0-9]+[.,](0|5|[27]5)0$", padded)


def _labels(cells: Cells) -> Counter[str]:
    found = cells.map(lambda part: part.str.strip_chars(BLANKS)).counts(_MOST_LABELS) or Counter()
    return Counter({text: count for text, count in found.items() if text and not is_gap(text)})


def _version(cells: Cells, sample: list[str], mark: str, rules: ColumnRules) -> str | None:
    """3.10 is not 3.1 where the digits after the point count on from 9."""
    named = bool(_CODE_NAME.search(rules.name))
    if not named:
        minors = _minors(sample)
        few = 2 * len(set(sample)) < len(sample) and len(set(sample)) <= _FEW_LABELS / 2
        if not minors or not 0 < max(minors) <= _LAST_MINOR or not (max(minors) > 9 or few):
            return None
        if max(minors) < 10 and not cells.map(lambda part: part.str.ends_with(f"{mark}10")).any():
            return None
    counts = _labels(cells)
    twins = _twins(counts, mark)
    tenths = [t for t in counts if re.fullmatch(f"[0-9]+[{mark}]10", t) and f"{t[:-2]}9" in counts]
    if not (twins or tenths):
        return None
    habitual = any(min(counts[t], counts[t[:-1]]) > 1 for t in filter(_may_be_code, twins))
    habitual = habitual and len(counts) <= _FEW_LABELS and not _AMOUNT_NAME.search(rules.name)
    if not (named or habitual or _count_on(counts, (twins or tenths)[0])):
        return None
    text = (twins or tenths)[0]
    return f"{words.quoted(text)} seems to be a code, and not the number {text[:-1]}"


def _minors(texts: list[str]) -> set[int]:
    """The numbers after the point, or none if any has the form of a fraction, as 3.05 does."""
    found = list(map(_NUMBERED.fullmatch, texts))
    return {int(match[2] or 0) for match in found if match} if all(found) else set()


def _count_on(counts: Counter[str], padded: str) -> bool:
    long = {minor for minor in _minors(list(counts)) if minor > 9}
    if long == {10}:
        # One 3.10 among many measurements is a slip of the pen.
        outline = all(counts[f"{padded[:-2]}{minor}"] == counts[padded] for minor in range(1, 10))
        return outline or (counts[padded] > 1 and len(counts) <= _FEW_LABELS and padded[0] != "0")
    counting = all(minor < 13 or {minor - 1, minor + 1} & long for minor in long)
    return bool(long) and counting and max(long) <= _LAST_MINOR


def _well(cells: Cells, values: Cells, sample: list[str], rules: ColumnRules) -> str | None:
    """Programs write an exponent with a sign or a point, and people mostly with a small e."""
    if not all(re.fullmatch("[0-9]+([Ee][0-9]+)?", text) for text in sample):
        return None
    usual = 10 ** (max(map(len, sample), default=0) + 1)
    if all(map(str.isdigit, sample)) and (values.ends()[1] or 0) < usual:
        return None
    codes = cells.filter(cells.contains(_EXPONENT))
    if not len(codes) or cells.contains("[0-9][.,][0-9]|[0-9][Ee][-+]").any():
        return None
    capital = codes.contains("E", literal=True).all() and not _AMOUNT_NAME.search(rules.name)
    powers = codes.contains(r"^\s*1[Ee]").all()
    alike = len(codes) >= len(sample) / 2 or len(set(map(len, sample))) == 1
    unusual = codes.contains(r"^\s*[0-9]{2}|[Ee]0[0-9]").any()
    if not (_CODE_NAME.search(rules.name) or (capital and (unusual or (alike and not powers)))):
        return None
    return f"{words.quoted(codes.first().strip())} seems to be a code, and not a power of ten"


def _choices(cells: Cells, sample: list[str], mark: str, rules: ColumnRules) -> str | None:
    """The numbers of the options that were ticked, which 1,3 shares with a decimal comma."""
    if not all(map(_ticks, sample)) or (mark == "." and all(map(str.isdigit, sample))):
        return None
    lists = {text: _ticks(text) for text in _labels(cells)}
    if not all(lists.values()) or not (several := [t for t in lists if len(lists[t]) > 1]):
        return None
    if all(re.fullmatch("[0-9]+,[0-9]+", text) for text in several):
        pairs = [lists[text] for text in several]
        last = max(ticks[0] for ticks in lists.values()) + 1
        pointed = "." in rules.marks()
        # Where commas part the cells, a decimal comma is rare, and more so among whole numbers.
        rare = rules.separator in (",", None)
        asked = rare and bool(_CHOICE_NAME.search(rules.name))
        needed = 1 if pointed or asked or (rare and len(lists) > 3) else 2 if rare else 3
        if (
            rules.options.decimal == "comma"
            or len(pairs) < needed
            or {second for _, second in pairs} == {5}
        ):
            return None
        if not (asked or all(b <= last and (pointed or a < b) for a, b in pairs)):
            return None
    return f"{words.quoted(max(several, key=len))} seems to list several choices"


def _ticks(text: str) -> list[int]:
    ticks = list(map(int, re.findall("[0-9]+", text))) if _CHOICES.fullmatch(text) else []
    return ticks if len(set(ticks)) == len(ticks) else []
