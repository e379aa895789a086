"""What fastexcel passes over in an xlsx file: merged cells, and formats that change the meaning.

A cell that shows 45% stores 0.45, and one that shows 01067 stores 1067. Both are read as shown,
so that a workbook gives the same table as the CSV that is saved from it.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import polars as pl

from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.spelling import read_option
from statwright.readers import limits
from statwright.readers.archives import extracted, repacked
from statwright.readers.formats.xml_records import parsed
from statwright.readers.options import ReadOptions
from statwright.readers.values.notation import is_number

_BUILT_IN = {"9": "0%", "10": "0.00%"}
_FILLED = rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"%b[^>/]*>(?!</)'
_PADDED = re.compile(rb"<v(?: [^>]*)?>\s+([-+.\dEe]+)\s*</v>|<v>([-+.\dEe]+)\s+</v>")
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')


class Package:
    """A workbook's sheets by name, and the number format of each style that matters."""

    def __init__(self, archive: Any, name: str) -> None:
        self.archive, self.name = archive, name
        links = {
            e.get("Id"): e.get("Target", "") for e in self._all("xl/_rels/workbook.xml.rels", "*")
        }
        sheets = self._all("xl/workbook.xml", "sheets/sheet")
        targets = {sheet.get("name"): links.get(sheet.get("id"), "") for sheet in sheets}
        self.sheets = {
            title: target[1:] if target.startswith("/") else f"xl/{target}"
            for title, target in targets.items()
            if "chartsheets" not in target
        }
        self.hidden = {e.get("name") for e in sheets if e.get("state", "visible") != "visible"}
        own = self._all("xl/styles.xml", "numFmts/numFmt")
        codes = _BUILT_IN | {e.get("numFmtId"): e.get("formatCode", "") for e in own}
        used = (codes.get(e.get("numFmtId"), "") for e in self._all("xl/styles.xml", "cellXfs/xf"))
        plain = (_LITERAL.sub("", code).partition(";")[0] for code in used)
        self.formats = {i: code for i, code in enumerate(plain) if re.search("%|^00+$", code)}

    def _all(self, member: str, path: str) -> list[Any]:
        if member not in self.archive.namelist():
            return []
        return parsed(extracted(self.archive, member, self.name), self.name).findall(path)

    def sheet(self, title: str) -> "XlsxSheet":
        sheet = XlsxSheet(
            self, self.sheets[title], extracted(self.archive, self.sheets[title], self.name)
        )
        sheet.check_span()
        return sheet


@dataclass(frozen=True)
class XlsxSheet:
    package: Package
    member: str
    xml: bytes

    def check_span(self) -> None:
        """fastexcel lays out the whole span in memory, however few of its cells are filled."""
        stated = re.search(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"', self.xml[:4096])
        if stated and (_column(stated[1]) + 1) * int(stated[2]) <= limits.SHEET_CELLS:
            return
        cells = re.findall(_FILLED % b"", self.xml)
        width = max(map(_column, {letters for letters, _ in cells}), default=0) + 1
        limits.check_sheet(int(cells[-1][1]) if cells else 0, width, self.package.name)

    def mended(self) -> bytes | None:
        """The workbook without spaces around this sheet's numbers, which fastexcel refuses."""
        if b"> " not in self.xml and b" </v>" not in self.xml:
            return None
        xml, count = _PADDED.subn(lambda m: b"<v>%b</v>" % (m[1] or m[2]), self.xml)
        return (
            repacked(self.package.archive, self.member, xml, self.package.name) if count else None
        )

    def as_shown(
        self, columns: list[pl.Series], options: ReadOptions
    ) -> tuple[list[pl.Series], list[Finding]]:
        left = self._left_edge()
        for (position, code), rows in self._formatted().items():
            if 0 <= position - left < len(columns):
                column = columns[position - left]
                at = [row for row in rows if row < len(column)]
                texts = [shown(text, code) for text in column.gather(at).to_list()]
                column.scatter(at, pl.Series(texts, dtype=pl.String))
        merged = self._filled_down(columns, left) if not options.as_written else 0
        message = (
            f"Filled {words.counted(merged, 'merged cell')} from the top of the block. "
            f"{read_option('as_written', True)} leaves merged cells empty."
        )
        return columns, [Finding("merged_cells", "note", message, count=merged)] * bool(merged)

    def _left_edge(self) -> int:
        """fastexcel starts at the first column that has a value."""
        if re.search(_FILLED.replace(b"[A-Z]+", b"A") % b"", self.xml):
            return 0
        return min((_column(m[1]) for m in re.finditer(_FILLED % b"", self.xml)), default=0)

    def _formatted(self) -> dict[tuple[int, str], list[int]]:
        """The rows, from 0, of the numbers in each column with each format that matters."""
        formats, found = self.package.formats, defaultdict(list)
        if formats:
            styles = b"|".join(b"%d" % style for style in formats)
            pattern = _FILLED % (rb'(?![^>]* t="(?:s|str|inlineStr)")[^>]*? s="(%b)"' % styles)
            for letters, row, style in re.findall(pattern, self.xml):
                found[_column(letters), formats[int(style)]].append(int(row) - 1)
        return found

    def _filled_down(self, columns: list[pl.Series], left: int) -> int:
        """Fill the cells that are merged down one column, and count those below a header's."""
        blocks = defaultdict(list)
        for letters, top, bottom in re.findall(rb'mergeCell ref="([A-Z]+)(\d+):\1(\d+)"', self.xml):
            if 0 <= _column(letters) - left < len(columns):
                blocks[_column(letters) - left].append((int(top), int(bottom)))
        count = 0
        for position, spans in blocks.items():
            cells = columns[position].to_list()
            for top, bottom in spans:
                covered = range(top, min(bottom, len(cells)))
                numbered = (is_number(c[top - 1] or "") for c in columns if covered)
                count += len(covered) * (bool(covered) and bool(cells[top - 1]) and any(numbered))
                for row in covered:
                    cells[row] = cells[row] or cells[top - 1]
            columns[position] = pl.Series(cells, dtype=pl.String)
        return count


def _column(letters: bytes) -> int:
    position = 0
    for letter in letters:
        position = 26 * position + letter - ord("A") + 1
    return position - 1


def shown(text: str | None, code: str) -> str | None:
    if text is None or not re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", text):
        return text
    if "%" in code:
        return f"{Decimal(text).scaleb(2):f}%"
    return text.zfill(len(code)) if text.isdecimal() else text
