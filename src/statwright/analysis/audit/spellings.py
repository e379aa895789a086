"""Labels that may be spellings of one another. The work grows in step with their number."""

import re
import unicodedata
from collections.abc import Iterator, Mapping

from statwright.core.findings import Evidence
from statwright.core.frozen import frozen

MOST_LEVELS = 5000
_SYNONYMS = (
    ("male", "m", "man"),
    ("female", "f", "woman", "fem"),
    ("yes", "y", "true"),
    ("no", "n", "false"),
    ("true", "t"),
    ("false", "f"),
    ("positive", "pos"),
    ("negative", "neg"),
    ("united states", "usa", "us", "united states of america"),
    ("united kingdom", "uk"),
)
_MEANINGFUL_CASE, _ODDS_IF_RECURRING = 3, 15
_FEW_LEVELS, _LONGEST = 12, 40
# Marks within or after a word. Beside a digit, or as in "A-", they carry meaning.
_MARKS = re.compile(r"(?<=[^\W\d_])(?:[ ._'’-]+(?=[^\W\d_])|\.$)|[\u0300-\u036f]")
Counts = Mapping[str, int]
Pair = tuple[str, str]


@frozen
class LabelVariants(Evidence):
    """Each label with the commoner one that it may stand for, and the cases of every label."""

    pairs: tuple[Pair, ...]
    counts: Counts

    @property
    def n(self) -> int:
        return sum(self.counts[variant] for variant, _ in self.pairs)


def likely_variants(counts: Counts) -> tuple[Pair, ...]:
    """Pairs of a label and the commoner label that it may stand for, the largest first."""
    by_count = dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
    found: dict[str, str] = {}
    for rule in (_same_letters, _synonyms, _initials, _typos):
        for pair in rule(by_count):
            usual, variant = sorted(pair, key=lambda label: (-counts[label], -len(label), label))
            found.setdefault(variant, usual)
    return tuple(sorted(found.items(), key=lambda pair: (-counts[pair[0]], pair[0])))


def _letters(label: str) -> str:
    return _MARKS.sub("", unicodedata.normalize("NFKD", label)).casefold()


def _same_letters(counts: Counts) -> Iterator[Pair]:
    """ "U.S.A." and "USA", or "Zürich" and "Zurich"."""
    first: dict[str, str] = {}
    for label in counts:
        letters = _letters(label)
        usual = first.setdefault(letters, label)
        coded = label.casefold() == usual.casefold() or len(letters) < _MEANINGFUL_CASE
        if usual != label and not (coded and len(letters) <= _MEANINGFUL_CASE + 1):
            yield label, usual


def _synonyms(counts: Counts) -> Iterator[Pair]:
    """ "M" and "Male", unless other single letters show that the letters are a code."""
    known = {_letters(word) for group in _SYNONYMS for word in group}
    spelled = {_letters(label): label for label in reversed(list(counts))}
    strangers = sum(len(letters) <= 2 and letters not in known for letters in spelled)
    for group in _SYNONYMS:
        present = [spelled[key] for key in map(_letters, group) if key in spelled]
        if strangers <= 1:
            yield from ((label, present[0]) for label in present[1:])


def _initials(counts: Counts) -> Iterator[Pair]:
    """ "N" and "North", or "Calif." and "California", if each short form has one long form."""
    if len(counts) > _FEW_LEVELS:
        return
    pairs = []
    for short in counts:
        stem = short.removesuffix(".").casefold()
        if stem.isalpha() and (len(stem) == 1 or short.endswith(".")):
            words = (w for w in counts if w.isalpha() and len(w) > len(stem) + 2)
            longer = [word for word in words if word.casefold().startswith(stem)]
            if len(longer) != 1:
                return
            pairs.append((short, longer[0]))
    if len(counts) > 2:
        yield from pairs


def _typos(counts: Counts) -> Iterator[Pair]:
    """A rare label one slip from a common one, in a column where rare labels are the exception."""
    n = sum(counts.values())
    usual_count = sum(count * count for count in counts.values()) / n
    rare = [label for label, count in counts.items() if count <= max(1, usual_count / 10)]
    if not rare or sum(counts[label] for label in rare) > n / 5:
        return
    # Among many rare labels, such as given names, near neighbours are to be expected.
    odds = 4 if len(counts) <= _FEW_LEVELS else max(10, len(rare))
    near: dict[str, str] = {}
    for label, count in counts.items():
        if count >= odds and 4 <= len(label) <= _LONGEST:
            for shorter in _deletions(label):
                near.setdefault(shorter, label)
    for label in rare if near else ():
        matches = (near.get(shorter) for shorter in _deletions(label[: _LONGEST + 2]))
        for usual in sorted(set(filter(None, matches))):
            # The same slip seldom recurs, so one that does must be all the rarer.
            needed = odds if counts[label] <= 2 else max(odds, _ODDS_IF_RECURRING)
            if counts[usual] >= needed * counts[label] and _is_slip(label, usual):
                yield label, usual


def _deletions(label: str) -> set[str]:
    text = label.casefold()
    return {text, *(text[:i] + text[i + 1 :] for i in range(1, len(text)))}


def _is_slip(label: str, usual: str) -> bool:
    """One word differs by a letter or a swap. "Type A" and "Type B" are not slips, nor codes."""
    ours, theirs = (re.split(r"[\W_]", text) for text in (label, usual))
    changed = [(a, b) for a, b in zip(ours, theirs, strict=False) if a != b]
    if len(ours) != len(theirs) or len(changed) != 1:
        return False
    ((slip, word),) = changed
    coded = len(word) < 6 if word.isupper() else word[1:] != word[1:].lower()
    if coded or not (slip + word).isalpha() or len(word) < 4:
        return False
    slip, word = slip.casefold(), word.casefold()
    differing = sum(a != b for a, b in zip(slip, word, strict=False))
    return len(slip) != len(word) or differing == 1 or (differing == 2 and set(slip) == set(word))
