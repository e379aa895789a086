"""Which of a workbook's sheets, or of a page's tables, is the data."""

import re
from collections.abc import Callable, Collection, Sequence

from statwright.core.errors import StatwrightError
from statwright.readers.layout.grid import TextGrid, valued_columns
from statwright.readers.raw import RawTable, chosen, others_unread

_ABOUT = re.compile(
    r"read ?me|notes?|about|cover( ?(page|sheet))?|(table of )?contents|info(rmation)?|instructions"
    r"|metadata|codebook|(data )?dictionary|hinweise|inhalt",
    re.IGNORECASE,
)
_MANY_ROWS = 20


def picked_table(
    names: Sequence[str],
    read: Callable[[int], RawTable],
    noun: str,
    file: str,
    wanted: str | None,
    hidden: Collection[int] = (),
) -> RawTable:
    """The one that the user named, or else the first that holds a table."""
    if wanted is not None:
        position = chosen(wanted, names, noun, file)
        return read(position).noting(**{noun: names[position]})
    unlikely = [i in hidden or bool(_ABOUT.fullmatch(name.strip())) for i, name in enumerate(names)]
    best: tuple[int, RawTable] | None = None
    for position in sorted(range(len(names)), key=unlikely.__getitem__):
        if best and unlikely[position] and best[1].n_rows:
            break
        raw = read(position)
        if best is None or _holds_data(raw) or _size(raw) > _size(best[1]):
            best = position, raw
        if _holds_data(raw):
            break
    if best is None:
        raise StatwrightError(f"{file} is empty: it has no {noun}.")
    name = names[best[0]]
    return best[1].noting(others_unread(name, names, noun), **{noun: name})


def _size(raw: RawTable) -> int:
    return raw.n_rows * len(raw.columns) ** 2


def _holds_data(raw: RawTable) -> bool:
    """A cover sheet has a few lines of words, or of names and settings, and no header."""
    if raw.n_rows < 2 or (len(raw.columns) > 2 or raw.n_rows >= _MANY_ROWS):
        return raw.n_rows >= 2
    headed = all(finding.code != "no_header" for finding in raw.findings)
    return headed and bool(valued_columns(TextGrid(raw.source, raw.columns).rows(0, _MANY_ROWS)))
