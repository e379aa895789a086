"""ods, whose cells state what kind of value they hold. fastexcel drops its times."""

import io
import re
from dataclasses import dataclass, field
from typing import Any
from xml.etree.ElementTree import Element, ParseError, iterparse

import polars as pl

from statwright.core.errors import StatwrightError
from statwright.readers import files, limits
from statwright.readers.archives import extracted
from statwright.readers.files import File
from statwright.readers.formats.sheets import CELLS, Book, WorkSheet
from statwright.readers.options import ReadOptions

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
_ACROSS, _SPANNED = f"{_TABLE}number-columns-repeated", f"{_TABLE}number-rows-spanned"
_KIND, _NUMBER, _PARAGRAPH = f"{_OFFICE}value-type", f"{_OFFICE}value", f"{_TEXT}p"
_LOOKS = {1: "percent", 2: "time"}
_SPAN = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_PARTS_OF_A_DAY = (1, 24, 1440, 86_400)
_BLANKS = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
_RUNS = CELLS | {"down": pl.Int64, "across": pl.Int64}


@dataclass
class _Runs:
    """A sheet so far. Each of its ``cells`` is repeated so many times down and across."""

    cells: list[tuple[Any, ...]] = field(default_factory=list)
    uncalculated: list[tuple[Any, ...]] = field(default_factory=list)
    merged: list[tuple[int, int, int]] = field(default_factory=list)
    hidden: dict[str, list[range]] = field(default_factory=lambda: {"row": [], "column": []})
    count: dict[str, int] = field(default_factory=lambda: {"row": 0, "column": 0})

    def add(self, axis: str, line: Element) -> None:
        """One more row or column, which may stand for several."""
        start = self.count[axis]
        self.count[axis] += (down := int(line.get(f"{_TABLE}number-{axis}s-repeated", 1)))
        if line.get(f"{_TABLE}visibility", "visible") != "visible":
            self.hidden[axis].append(range(start, start + down))
        column = 0
        for cell in line:
            across = int(cell.get(_ACROSS, 1))
            if (value := _value(cell))[:2] != (None, None):
                self.cells.append((start, column, *value, down, across))
            elif f"{_TABLE}formula" in cell.attrib and not len(cell):
                self.uncalculated.append((start, column, *value))
            spanned = int(cell.get(_SPANNED, 1))
            if spanned > 1 and cell.get(f"{_TABLE}number-columns-spanned", "1") == "1":
                self.merged.append((start, start + spanned - 1, column))
            column += across

    def sheet(self, name: str, options: ReadOptions) -> WorkSheet:
        count = sum(run[-2] * run[-1] for run in self.cells)
        limits.check_span(count, len(self.cells), name, options.memory)
        cells = pl.DataFrame(self.cells, _RUNS, orient="row")
        for axis, times in (("row", "down"), ("column", "across")):
            spread = pl.int_ranges(axis, pl.col(axis) + pl.col(times))
            cells = cells.with_columns(spread.alias(axis)).explode(axis).drop(times)
        idle = pl.DataFrame(self.uncalculated, CELLS, orient="row")
        rows, columns = self.hidden.values()
        return WorkSheet(cells.drop_nulls("row"), _LOOKS, False, self.merged, rows, columns, idle)


def book_of(file: File, archive: Any, options: ReadOptions) -> Book:
    xml = extracted(archive, "content.xml", file.name)
    if b"<!ENTITY" in xml:
        raise StatwrightError(f"Cannot read {file.name}: XML entities are never resolved.")
    names, hidden, sheets, unseen = list[str](), [], [_Runs()], set()
    lines = {f"{_TABLE}table-{axis}": axis for axis in ("row", "column")}
    table, style = f"{_TABLE}table", f"{_STYLE}style"
    try:
        for _, element in iterparse(io.BytesIO(xml)):
            if axis := lines.get(element.tag):
                sheets[-1].add(axis, element)
                element.clear()
            elif element.tag == table:
                hidden += [len(names)] * (element.get(f"{_TABLE}style-name", "") in unseen)
                names.append(element.get(f"{_TABLE}name", ""))
                sheets.append(_Runs())
            elif element.tag == style and any(
                part.get(f"{_TABLE}display") == "false" for part in element
            ):
                unseen.add(element.get(f"{_STYLE}name"))
    except (ParseError, ValueError, KeyError, RecursionError) as error:
        raise files.damaged(file.name, error) from error
    return Book(names, hidden, lambda position: sheets[position].sheet(file.name, options))


def _value(cell: Element) -> tuple[str | None, float | None, int | None]:
    """Its text, or else its number and that number's style."""
    kind = cell.get(_KIND)
    if kind in ("date", "boolean"):
        return cell.attrib[f"{_OFFICE}{kind}-value"].removesuffix("T00:00:00"), None, None
    if kind == "time" and (span := _SPAN.fullmatch(cell.get(f"{_OFFICE}time-value", ""))):
        parts = zip(span.groups()[1:], _PARTS_OF_A_DAY, strict=True)
        return None, sum(float(span[1] + (n or "0")) / each for n, each in parts), 2
    shown = "\n".join(map(_text, cell.findall(_PARAGRAPH)))
    if kind not in ("float", "percentage", "currency"):
        return cell.get(f"{_OFFICE}string-value") or shown or None, None, None
    if shown in ("TRUE", "FALSE"):
        return shown.lower(), None, None
    number = float(cell.attrib[_NUMBER])
    if shown[:1] == "#" or (shown[:1] == "0" and shown.isdecimal() and int(shown) == number):
        return shown, None, None
    return None, number, int(kind == "percentage")


def _text(element: Element) -> str:
    if element.tag in _BLANKS:
        return _BLANKS[element.tag] * min(int(element.get(f"{_TEXT}c", 1)), 100)
    text = element.text or ""
    for part in element:
        text += _text(part) + (part.tail or "")
    return text
