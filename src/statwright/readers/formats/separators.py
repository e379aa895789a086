"""Which character separates the cells of a text file."""

import re
from collections import Counter
from itertools import islice

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.spelling import read_option
from statwright.readers.values import calendar, notation

# A file with one column is split at a character that text does not hold.
NONE = "\x1f"
# The rarer a character is in text, the earlier it stands, and so it wins a tie.
NAMES = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space", NONE: "none"}
_LINES = 200
_FOREIGN = {",": r"[\t;|]", ";": r"\t|,\D|\D,", "|": r"\t|,\D|\D,", "\t": r"$^"}


def named(given: str) -> str:
    """The character that ``separator`` gives, by itself or by name."""
    marks = {name: mark for mark, name in NAMES.items()} | {"\\t": "\t", "pipe": "|"}
    mark = marks.get(given.lower(), given)
    if len(mark.encode()) != 1 or mark in '"\r\n':
        raise StatwrightError(
            f"{read_option('separator')} takes one plain character or its name "
            f"({', '.join(NAMES.values())}), not {words.quoted(given)}."
        )
    return mark


def lines_of(sample: str) -> list[str]:
    """The first lines with each quoted cell as one letter, so that only true separators show."""
    cell = r'(?:^|(?<=[\t;|, ]))(?:"[^"]*")+'
    lines = re.sub(cell, "q", sample, flags=re.MULTILINE).split("\n")
    return list(islice((line.rstrip("\r") for line in lines if line.strip()), _LINES))


def detected(lines: list[str]) -> str:
    """The separator that gives the most lines the same number of cells."""
    lines = [line for line in lines if not line.startswith("# ")] or lines
    scores = {mark: _score(lines, mark) for mark in _FOREIGN}
    best = max(scores, key=scores.__getitem__)
    if scores[best] > 0 and not (best == "," and _is_one_column(lines)):
        return best
    return " " if _is_spaced(lines) else NONE


def _score(lines: list[str], mark: str) -> float:
    counts = [line.count(mark) for line in lines]
    split = [count for count in counts if count]
    if not split:
        return 0
    usual, agreeing = Counter(split).most_common(1)[0]
    first = next(i for i, count in enumerate(counts) if count)
    # Titles come before a table. In a column of text, the mark comes and goes all the way down.
    if first and (len(split) < 2 or len(split) < 0.7 * (len(lines) - first)):
        return 0
    foreign = sum(bool(re.search(_FOREIGN[mark], line)) for line in lines)
    headed = any(
        count >= usual and not any(map(notation.is_number, line.split(mark)))
        for count, line in zip(counts[:20], lines, strict=False)
    )
    return (agreeing + len(split) - 0.4 * foreign) / len(lines) + 0.25 * headed


def _is_one_column(lines: list[str]) -> bool:
    """Whether the commas are those within numbers, dates or names, under a header that has none."""
    split = [line.strip() for line in lines if "," in line]
    within = all(notation.is_number(line) or calendar.is_date(line) for line in split)
    names = not any(re.search(r",\S|[0-9]", line) for line in split) and " " not in lines[0]
    return "," not in lines[0] and (within or names)


def _is_spaced(lines: list[str]) -> bool:
    """Whether runs of spaces set off columns, one of which is numbers."""
    rows = [line.split() for line in lines]
    width, agreeing = Counter(map(len, rows)).most_common(1)[0]
    body = [row for row in rows[1:] if len(row) == width]
    if (
        width < 2
        or not body
        or agreeing < 0.9 * (len(rows) - 1)
        or len(rows[0]) < max(2, width - 1)
    ):
        return False
    if notation.is_number(lines[-1].strip()) or calendar.is_date(lines[-1].strip()):
        return False
    numbers = (sum(map(notation.is_number, cells)) for cells in zip(*body, strict=True))
    return any(count > len(body) / 2 for count in numbers)
