"""A column of text: its missing markers, and labels that are one label typed in several ways."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial
from operator import eq
from unicodedata import normalize

import polars as pl

from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.spelling import read_option
from statwright.readers.values import markers, types
from statwright.readers.values.cells import MOST_LEVELS, Cells
from statwright.readers.values.reading import BLANKS, ColumnRules, Reading

_LONGEST_MARKER = 8
_CONTEXT = 1000
_SUSPECT = r"(?i)^([\W_]*|#[a-z/]+0?[!?]?|\W?(n.?a[nt.]?|n|null|blank)\W?)$"
_GENOTYPE = re.compile(r"(?:([a-z])[/|]?\1)+", re.IGNORECASE)
_INITIALS = set("mfwdxuoynjt")


def read_labels(cells: Cells, written: Cells, rules: ColumnRules) -> Reading:
    """The column as text, changed by way of its distinct cells, which are ``written``."""
    if rules.as_written:
        return Reading(cells.blanked(cells.map(partial(eq, "")).where()))
    trimmed = written.map(_trimmed)
    padded = trimmed.map(pl.Series.__ne__, written).any()
    values = cells.map(_trimmed) if padded else cells
    distinct = trimmed.distinct() if padded else written
    gaps = {gap: values.map(partial(eq, gap)).where() for gap in _gaps(distinct, rules)}
    for at in gaps.values():
        values = values.blanked(at)
    if gaps:
        distinct = distinct.without(distinct.is_in(gaps))
    habits = [markers.habit(gap, len(at), rules) for gap, at in gaps.items() if gap]
    reading = Reading(values, habits=tuple(habits), distinct=distinct)
    if rules.kind in ("text", "identifier"):
        return reading
    return _merged(cells, reading, padded, rules)


def _trimmed(cells: pl.Series) -> pl.Series:
    """No-break spaces look like plain ones, and nobody could type them in an option."""
    return cells.str.strip_chars(BLANKS).str.replace_all("\u00a0", " ", literal=True)


def _gaps(distinct: Cells, rules: ColumnRules) -> list[str]:
    """The labels that stand for no value. In a long list, a part of the rest is context enough."""
    labels = distinct.fold(_telling, lambda a, b: _telling(pl.concat([a, b]))).to_list()
    found = set(markers.among_labels(labels, rules.name)) - rules.not_na
    return sorted(found | {""}.intersection(labels))


def _telling(labels: pl.Series) -> pl.Series:
    """Those that may mark a gap, and the first of all in sorted order."""
    if len(labels) <= _CONTEXT:
        return labels
    short = labels.filter(labels.str.len_bytes() <= _LONGEST_MARKER)
    suspects = short.filter(short.str.contains(_SUSPECT))
    return pl.concat([suspects, labels.bottom_k(_CONTEXT)]).unique()


def _spaced(labels: pl.Series) -> pl.Series:
    """A full stop after a word makes no other label either."""
    spaced = labels.str.normalize("NFC").str.replace_all(r"[\s\u200b\ufeff]+", " ")
    return spaced.str.strip_chars().str.replace(r"(\pL\pL)\.$", "${1}")


def _merged(cells: Cells, reading: Reading, padded: bool, rules: ColumnRules) -> Reading:
    values, distinct = reading.values, reading.distinct
    assert distinct is not None
    n_cases = values.n_present
    if rules.kind is None and len(distinct) > min(max(_CONTEXT, 0.9 * n_cases), MOST_LEVELS):
        return reading
    folded = distinct.map(lambda part: _spaced(part).str.normalize("NFKC").str.to_lowercase())
    keys = folded.distinct()
    if not padded and len(keys) == len(distinct):
        return reading
    if rules.kind is None and types.guess(rules.name, keys, n_cases, keys) != "category":
        return reading
    labels = cells.filter(values.map(pl.Series.is_not_null))
    written = labels.all_counts(f"spellings in {words.quoted(rules.name)}")
    if not (groups := _variants(written, rules)):
        return reading
    changes = {text: label for label, group in groups.items() for text in group}
    at = cells.is_in(changes).where()
    values = values.scatter(at, cells.gather(at).map(lambda part: part.replace(changes)))
    return replace(reading, values=values, findings=(_note(groups, at, rules),), distinct=None)


def _variants(written: Counter[str], rules: ColumnRules) -> dict[str, list[str]]:
    """For each label that is written in several ways, its other spellings."""
    spellings = Counter(dict(sorted(written.items(), key=lambda row: (len(row[0]), row[0]))))
    labels = _trimmed(pl.Series(list(spellings), dtype=pl.String))
    trimmed = dict(zip(spellings, labels, strict=True))
    tidy = dict(zip(spellings, _spaced(labels), strict=True))
    usual = _usual_spellings(spellings, tidy, rules)
    groups: dict[str, list[str]] = {}
    for text, _ in spellings.most_common():
        groups.setdefault(usual[tidy[text]], []).append(text)
    variants = {}
    for key, group in groups.items():
        if len(group) > 1:
            label = next(trimmed[text] for text in group if tidy[text] == key)
            variants[label] = [text for text in group if text != label]
    return variants


def _note(groups: dict[str, list[str]], at: Cells, rules: ColumnRules) -> Finding:
    shown = (
        f"{words.listing(map(words.quoted, group), most=3)} as {words.quoted(label)}"
        for label, group in list(groups.items())[:3]
    )
    more = f"; and {len(groups) - 3:,} more" if len(groups) > 3 else ""
    stops = any(t.count(".") != label.count(".") for label, own in groups.items() for t in own)
    ways = "case, spacing or a full stop" if stops else "case or spacing"
    message = (
        f"{rules.name} has labels that differ only in {ways}, in "
        f"{words.counted(len(at), 'row')}. Read {'; '.join(shown)}{more}. "
        f"{read_option('as_written_in', [rules.name])} keeps them apart."
    )
    return rules.finding("label_variants", "note", message, at)


def _usual_spellings(
    spellings: Counter[str], tidy: dict[str, str], rules: ColumnRules
) -> dict[str, str]:
    """For each tidy label, the spelling that stands for it: the user's, or the commonest."""
    cases: dict[str, Counter[str]] = {}
    for text, count in spellings.items():
        label = tidy[text]
        cases.setdefault(normalize("NFKC", label).lower(), Counter())[label] += count
    declared = set(rules.options.order.get(rules.name, ()))
    rivals = [group for group in cases.values() if len(group) > 1]
    if any(len(declared & set(group)) > 1 or _case_matters(group, cases) for group in rivals):
        return {label: label for group in cases.values() for label in group}
    return {
        label: max(sorted(group), key=lambda one: (one in declared, group[one], not one.isupper()))
        for group in cases.values()
        for label in group
    }


def _case_matters(group: Counter[str], cases: dict[str, Counter[str]]) -> bool:
    """Whether these are different things: AA and Aa, mM and mm, or the codes aB3 and Ab3."""
    label = next(iter(group))
    if len(label) == 1:
        slip = min(group.values()) < 0.1 * group.total()
        return not slip and not _INITIALS.issuperset(key for key in cases if len(key) == 1)
    if _GENOTYPE.fullmatch(label):
        return True
    odd = [t for t in group if t not in (t.lower(), t.upper(), t.title(), t.capitalize())]
    return " " not in label and len(odd) > (len(label) > 3)
