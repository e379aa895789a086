"""xlsx. fastexcel decodes the text, but tells no format and keeps only nine decimals there."""

import io
import re
import zipfile
from collections.abc import Callable
from functools import partial
from typing import Any

import fastexcel
import polars as pl

from statwright.readers import files
from statwright.readers.archives import extracted
from statwright.readers.files import File
from statwright.readers.formats.sheets import Book, WorkSheet, cell_name, looks_of
from statwright.readers.formats.xml_records import parsed
from statwright.readers.options import ReadOptions

_YES = ("1", "true")
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*["']([^"']*)""")
_SHARED_PARTS = re.compile(r"(?i)^_rels/|workbook\.xml|sharedStrings")
_BARE_CELLS = [f"<c{after}" for after in "/>\t\r\n"]
_HIDDEN = r"""hidden\s*=\s*["'][1t]"""
_ANY_CELL = "><v>1</v>"


def elements(archive: Any, member: str, name: str, path: str) -> list[Any]:
    if member not in archive.namelist():
        return []
    return parsed(extracted(archive, member, name), name).findall(path)


def worksheets(archive: Any, ending: str, name: str) -> dict[str, str]:
    """The member behind each link to a sheet of cells, which a chart's sheet is not."""
    links = elements(archive, f"xl/_rels/workbook.{ending}.rels", name, "*")
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    return {
        key: target[1:] if target.startswith("/") else f"xl/{target}"
        for key, target in targets.items()
        if "chartsheets" not in target
    }


def book_of(file: File, archive: Any, _: ReadOptions) -> Book:
    part = partial(elements, archive, name=file.name)
    members = worksheets(archive, "xml", file.name)
    sheets = [e for e in part("xl/workbook.xml", path="sheets/sheet") if e.get("id") in members]
    settings = {k: v for e in part("xl/workbook.xml", path="*") for k, v in e.attrib.items()}
    styles = part("xl/styles.xml", path="*")
    formats, used = (
        [one for group in styles if group.tag == tag for one in group]
        for tag in ("numFmts", "cellXfs")
    )

    def read(position: int) -> WorkSheet:
        title, member = sheets[position].get("name"), members[sheets[position].get("id")]
        faults = fastexcel.FastExcelError, ValueError, KeyError
        with files.as_damage(f"the sheet {title} of {file.name}", *faults):
            own = {int(e.get("numFmtId", 0)): e.get("formatCode", "") for e in formats}
            looks = looks_of((int(e.get("numFmtId", 0)) for e in used), own)
            xml = extracted(archive, member, file.name).decode()
            return _sheet(xml, looks, settings, partial(_loaded, archive, file.name, member, title))

    hidden = [at for at, e in enumerate(sheets) if e.get("state", "visible") != "visible"]
    return Book([e.get("name") for e in sheets], hidden, read)


def _loaded(archive: Any, name: str, member: str, title: str, xml: str) -> pl.Series:
    """The first column of a sheet that has this XML in place of its own."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as copy:
        copy.writestr(member, xml)
        for other in filter(_SHARED_PARTS.search, archive.namelist()):
            copy.writestr(other, extracted(archive, other, name))
    sheet = fastexcel.read_excel(content.getvalue()).load_sheet(
        title, header_row=None, dtypes="string"
    )
    return pl.DataFrame(sheet).to_series()


def _sheet(
    xml: str, looks: dict[int, str], settings: dict[str, str], texts_of: Callable[[str], pl.Series]
) -> WorkSheet:
    """Each of the ``pieces`` into which the XML is cut starts within the tag of a cell."""
    if prefix := re.search(r"<(\w+:)worksheet\b", xml[:2000]):
        xml = xml.replace(f"<{prefix[1]}", "<").replace(f"</{prefix[1]}", "</")
    whole = (text := pl.Series([xml])).str.split("<c ").explode()
    if not whole[1:].str.starts_with('r="').all() or text.str.contains_any(_BARE_CELLS).any():
        whole = pl.Series([_with_places_first(xml)]).str.split("<c ").explode()
    pieces = whole[1:]
    cells = _cells(pieces, looks, texts_of)
    filled = cells["text"].is_not_null() | cells["number"].is_not_null()
    idle = _uncalculated(pieces, cells, settings.get("fullCalcOnLoad") in _YES)
    blocks = [tag.get("ref", "").split(":") for tag in _tags(whole[-1:], "mergeCell")]
    (tops, lefts), (ends, rights) = (
        _positions(pl.Series([block[at] for block in blocks], dtype=pl.String)) for at in (0, -1)
    )
    hiding = whole[:0]
    if text.str.contains(_HIDDEN).any():
        hiding = whole.filter(whole.str.contains(_HIDDEN))
    hidden_rows, hidden_columns = (
        [tag for tag in _tags(hiding, name) if tag.get("hidden") in _YES] for name in ("row", "col")
    )
    return WorkSheet(
        cells.filter(filled & ~idle),
        looks,
        settings.get("date1904") in _YES,
        pl.DataFrame({"a": tops, "b": ends, "c": lefts}).filter(lefts == rights).rows(),
        [range(int(tag["r"]) - 1, int(tag["r"])) for tag in hidden_rows if "r" in tag],
        [range(int(tag["min"]) - 1, int(tag["max"])) for tag in hidden_columns],
        cells.filter(idle),
    )


def _cells(
    pieces: pl.Series, looks: dict[int, str], texts_of: Callable[[str], pl.Series]
) -> pl.DataFrame:
    rows, columns = _positions(pieces.str.split_exact('"', 1).struct[1])
    is_worded = pieces.str.contains(r"""^[^>]*\st\s*=\s*["'][^n]""")
    is_styled = pieces.str.contains(rf"""^[^>]*\ss\s*=\s*["'](?:{"|".join(map(str, looks))})["']""")
    worded, styled = is_worded.arg_true(), is_styled.arg_true()
    digits = pieces.clone().scatter(worded, None).str.extract(r">[^<]*</v>", 0)
    digits = digits.str.strip_prefix(">").str.strip_suffix("</v>")
    numbers = digits.cast(pl.Float64, strict=False)
    # Some programs put spaces around a number, or a word in its place.
    odd = (numbers.is_null() & digits.is_not_null()).arg_true()
    loose = digits.gather(odd).str.strip_chars().replace("", None)
    numbers.scatter(odd, loose.cast(pl.Float64, strict=False))
    texts = digits.clear(len(rows)).scatter(odd, loose.set(numbers.gather(odd).is_not_null(), None))
    styles = pieces.gather(styled).str.extract(r"""\ss\s*=\s*["']([0-9]+)""").cast(pl.Int64)
    return pl.DataFrame(
        {
            "row": rows,
            "column": columns,
            "text": texts.scatter(worded, _texts(pieces.gather(worded), texts_of)),
            "number": numbers,
            "style": rows.clear(len(rows)).scatter(styled, styles),
        }
    )


def _tags(pieces: pl.Series, name: str) -> list[dict[str, str]]:
    tags = pieces.str.extract_all(rf"<{name}\s[^>]*>").explode().drop_nulls()
    return [dict(_ATTRIBUTE.findall(tag)) for tag in tags]


def _texts(pieces: pl.Series, texts_of: Callable[[str], pl.Series]) -> pl.Series:
    """fastexcel lays out all that lies between cells, so it gets the different ones in a column."""
    contents = pieces.str.splitn('"', 3).struct[2].str.split_exact("</c>", 1)
    contents = contents.struct[0].set(contents.struct[1].is_null(), None)
    if not len(distinct := contents.drop_nulls().unique()):
        return contents
    own = distinct.str.replace(r"""^[^>]*(\st\s*=\s*["']\w*["'])[^>]*""", "$1").to_list()
    # Blanks at either end of the column would be left out.
    rows = "</c></row><row><c".join([_ANY_CELL, *own, _ANY_CELL])
    texts = texts_of(f"<worksheet><sheetData><row><c{rows}</c></row></sheetData></worksheet>")
    return contents.replace_strict(distinct, texts[1:-1], default=None).replace("", None)


def _uncalculated(pieces: pl.Series, cells: pl.DataFrame, is_stale: bool) -> pl.Series:
    """A program that writes formulas leaves no value, or else 0 and a call to recalculate."""
    formulas = pieces.str.contains(r"<f[\s/>]")
    if not formulas.any():
        return formulas
    valued = pieces.str.contains(r"""(?s)[^>]</v>|^[^>]*["']str["'].*<v""")
    zeros = formulas & cells["number"].eq_missing(0) & is_stale
    calculated = cells["column"].filter(formulas & valued & ~zeros).unique().to_list()
    return (formulas & ~valued) | (zeros & ~cells["column"].is_in(calculated))


def _positions(places: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The rows and columns of cells that are named as B7 is."""
    letters = places.str.strip_chars_end("0123456789")
    rows = places.str.slice(letters.str.len_bytes()).cast(pl.Int64) - 1
    # Numbers are quicker to look up than text.
    keys = letters.str.to_integer(base=36)
    firsts = keys.arg_unique()
    columns = [_column(name) for name in letters.gather(firsts)]
    return rows, keys.replace_strict(keys.gather(firsts), columns, return_dtype=pl.Int64)


def _column(letters: str) -> int:
    return sum(26**at * (ord(letter) - 64) for at, letter in enumerate(letters[::-1])) - 1


def _with_places_first(xml: str) -> str:
    """A row or a cell that does not state its place follows the one before."""
    row, column = 0, -1

    def placed(tag: re.Match[str]) -> str:
        nonlocal row, column
        stated = dict(_ATTRIBUTE.findall(tag[2])).get("r", "")
        if tag[1] == "row":
            row, column = int(stated or row + 1), -1
            return f'<row r="{row}"{tag[2]}>'
        column = _column(stated.rstrip("0123456789")) if stated else column + 1
        return f'<c r="{stated or cell_name(row - 1, column)}"{tag[2]}>'

    return re.sub(r"<(row|c)((?:[\s/][^>]*)?)>", placed, xml)
