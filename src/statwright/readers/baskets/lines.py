"""Text with a basket on each line, and how to tell it from a table."""

import csv
import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.numerics.parted.parts import Parts
from statwright.readers import limits
from statwright.readers.archives import decompressed
from statwright.readers.baskets.items import Written, in_cells, in_lists
from statwright.readers.baskets.leading import leading
from statwright.readers.files import File
from statwright.readers.formats import separators
from statwright.readers.formats.detect import plain_text_in, refuse_unused
from statwright.readers.options import ReadOptions
from statwright.readers.text import decoded, not_text
from statwright.readers.values.markers import STANDARD
from statwright.readers.values.notation import is_number
from statwright.table.baskets import NamedBaskets
from statwright.table.table import Source

Rows = list[list[str]]
_SAMPLE_LINES = 3000
_JSON_LISTS = re.compile(rb'\s*\[\s*[\["\d]')


def from_lists(lists: Sequence[Any], source: Source, options: ReadOptions) -> NamedBaskets:
    """Python's or JSON's lists, where an empty one is a basket too."""
    found = in_lists(lists, options)
    if {*found.names} in ({"0", "1"}, {"false", "true"}) and max(map(len, lists)) > 2:
        raise StatwrightError(
            f"The rows of {source.name} hold flags, not items. Give a table with a named column "
            "for each item, and --layout matrix."
        )
    return found.named(source, "lines", "Read one basket from each list.")


def read_lines(files: list[File], options: ReadOptions, *, sure: bool) -> NamedBaskets | None:
    """The baskets, or None if the files hold a table. ``sure`` means that the user said not."""
    name = files[0].name + f" and {words.counted(len(files) - 1, 'more file')}" * (len(files) > 1)
    source = Source(name, "text", paths=tuple(file.path for file in files if file.path))
    if len(files) == 1 and (lists := _json_lists(files[0], sure=sure)):
        return from_lists(lists, source, options)
    parts, findings, separator = list[pl.Series](), list[Finding](), separators.NONE
    for file in files:
        if (plain := plain_text_in(file, options)) is None:
            return None
        text = decoded(plain.load(), file.name, options.encoding)
        if not len(lines := _lines(text.content, file.name, options.skip_rows)):
            continue
        if separator == separators.NONE:
            given = options.separator
            separator = separators.named(given) if given else _separator(lines[:_SAMPLE_LINES])
        sample, headers = _split(lines[:_SAMPLE_LINES], separator).to_list(), options.header_rows
        if not sure and not parts and (headers or not _are_baskets(sample, name)):
            return None
        if headers is None and (headers := int(_has_numbered_header(sample))):
            message = f"Skipped the header of {file.name}. --header-rows 0 keeps it as a basket."
            findings.append(Finding("header", "note", message))
        parts.append(_split(lines[headers:], separator))
        findings += text.findings
    if not sum(map(len, parts)):
        raise StatwrightError(f"{words.opening(name)} is empty: it has no baskets.")
    refuse_unused("--query", options.query, name)
    found = _baskets(Parts.whole(_filled(pl.concat(parts))), source, separator, options)
    return replace(found, findings=(*findings, *found.findings))


def _lines(content: bytes, name: str, skipped: int | None) -> pl.Series:
    """The lines that are not blank, however they end."""
    if b"\0" in content:
        raise not_text(name)
    if b"\r" in content:
        content = re.sub(rb"\r+\n|\r", b"\n", content)
    lines = pl.Series([content.decode().removesuffix("\x1a")]).str.split("\n")[0][skipped or 0 :]
    return lines.filter(lines.str.strip_chars() != "")


def _json_lists(file: File, *, sure: bool) -> list[list[Any]] | None:
    """A JSON list of lists, or a list on each line."""
    if not _JSON_LISTS.match((file := decompressed(file)).start):
        return None
    content = file.load().strip()
    if not re.match(rb"\[\s*\[", content):
        content = b"[%b]" % re.sub(rb"\]\s*\n\s*\[", b"],[", content)
    with suppress(ValueError, RecursionError):
        lists = json.loads(content)
        if all(isinstance(row, list) for row in lists):
            sample = [[*map(str, row)] for row in lists[:_SAMPLE_LINES] if row]
            return lists if sure or (sample and _are_baskets(sample, file.name)) else None
    return None


def _separator(lines: pl.Series) -> str:
    """The mark that parts all lines alike, or else the one on the most lines.

    Names hold commas more often than tabs, and spaces most of all.
    """
    bare = lines.str.replace_all(r'(^|[\t;|, ])"[^"]*"', "${1}q").str.strip_chars(" ")
    counts = {mark: bare.str.count_matches(mark, literal=True).to_numpy() for mark in "\t;|,"}
    found = {mark: (n > 0).sum() * (1 + (n == n[0]).all()) for mark, n in counts.items()}
    if most := max(found.values()):
        return next(mark for mark, count in found.items() if count >= 0.7 * most)
    return " " if bare.str.contains(" ", literal=True).any() else separators.NONE


def _split(lines: pl.Series, separator: str) -> pl.Series:
    """Each line's cells. A quotation mark that is not closed ends with its line."""
    if separator == " ":
        lines = lines.str.strip_chars()
    if not lines.str.contains('"', literal=True).any():
        return lines.str.split(separator)
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_BYTES))
    try:
        rows = [next(csv.reader([it], delimiter=separator, skipinitialspace=True)) for it in lines]
    except csv.Error as error:
        raise limits.long_cell("a basket") from error
    cells = pl.Series(rows, dtype=pl.List(pl.String))
    # A spreadsheet with a whole basket in each cell of one column saves it within quotes.
    return cells.list.first().str.split(",") if separator == separators.NONE else cells


def wander(rows: Rows) -> bool:
    """Whether values turn up in various columns but once in a row, as items do.

    A table's values keep to their columns, or else, like yes and no, repeat along a row.
    """
    seen = Counter(cell for row in rows for cell in row if cell)
    places = Counter(cell for cell, _ in {(c, at) for row in rows for at, c in enumerate(row) if c})
    moving, recurring = (sum(n > 1 for n in tally.values()) for tally in (places, seen))
    return moving > recurring / 3 and not _repeat_along_rows(rows)


def _repeat_along_rows(rows: Rows) -> bool:
    filled = ([cell for cell in row if cell] for row in rows)
    return sum(len(set(row)) < len(row) for row in filled) > max(1, len(rows) / 4)


def _ascends(row: list[str]) -> bool:
    """The field's benchmark files list each basket's item numbers in order."""
    numbers = [int(cell) for cell in row if cell.isdecimal() and len(cell) < 20]
    return len(row) == len(numbers) > 2 and numbers == sorted(set(numbers))


def _share_recurring(rows: Rows) -> float:
    """How much of the first line other lines hold too."""
    first = [cell.strip() for cell in rows[0] if cell.strip()]
    later = {cell.strip() for row in rows[1:] if row != rows[0] for cell in row}
    return sum(cell in later for cell in first) / max(len(first), 1)


def _is_headed(rows: Rows) -> bool:
    numbers = all(is_number(cell.strip()) for cell in rows[0] if cell.strip())
    return _share_recurring(rows) < 0.5 and not numbers


def _has_numbered_header(rows: Rows) -> bool:
    """As in "Item 1,Item 2,Item 3"."""
    numbers = [re.findall(r"\D(\d+)\s*$", cell) for cell in rows[0]]
    counting = [[str(n)] for n in range(1, len(numbers) + 1)]
    numbered = numbers == counting or (len(numbers) > 2 and numbers[1:] == counting[:-1])
    return numbered and len(rows[0]) >= max(map(len, rows)) and _is_headed(rows)


def _are_baskets(rows: Rows, name: str) -> bool:
    """True for baskets and False for a table. What could be either is refused."""
    ragged = 1 - Counter(map(len, rows)).most_common(1)[0][1] / len(rows)
    cells = [[cell.strip() for cell in row] for row in rows]
    cells = [["" if cell in STANDARD else cell.casefold() for cell in row] for row in cells]
    if not (cells := [row for row in cells if any(row)]):
        return False
    if _has_numbered_header(rows) and wander(cells[1:]) and not any(map(is_number, cells[-1][1:])):
        return True
    if _is_headed(cells) and ragged < 0.1:
        return False
    if _is_headed(cells):
        # In a large catalogue, few of the first basket's items may come again soon.
        evident = _share_recurring(cells) > 0 and wander(cells)
    else:
        measured = any("." in cell and is_number(cell) for cell in cells[0])
        evident = ragged > 0.02 or (wander(cells) and not measured) or all(map(_ascends, cells))
    if evident:
        return True
    raise StatwrightError(
        f"Cannot tell whether {name} has a basket on each line or is a table. For baskets give "
        "--layout lines, with --header-rows 1 if the first line is a header. For a table give "
        "--layout table or --layout matrix, or name its columns with --basket and --item; "
        "--header-rows 0 says that it has no header."
    )


def _baskets(
    rows: Parts[pl.Series], source: Source, separator: str, options: ReadOptions
) -> NamedBaskets:
    mark = separators.NAMES.get(separator, words.quoted(separator))
    reading = "Read one basket from each line that is not blank"
    if separator != separators.NONE:
        reading += f", with a {mark} between items"
    if not options.as_written and (what := leading(rows)):
        rows = rows.map(lambda own: own.list.slice(1))
        reading += f", leaving out its first cell, which {what} (--as-written keeps it)"
    return in_cells(rows.map(_cells), options).named(source, "lines", f"{reading}.")


def _filled(rows: pl.Series) -> pl.Series:
    rows = rows.list.eval(pl.element().str.strip_chars()).list.filter(pl.element() != "")
    return rows.filter(rows.list.len() > 0)


def _cells(rows: pl.Series) -> Written:
    return Written(rows.explode().drop_nulls(), rows.list.len().to_numpy().astype(np.intp))
