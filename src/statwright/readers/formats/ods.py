"""ods, whose cells state what kind of value they hold. fastexcel drops its times."""

import html
import re
from functools import partial
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import Element

import polars as pl

from statwright.core.errors import StatwrightError
from statwright.core.progress import in_threads
from statwright.numerics.arrays import slices
from statwright.readers import files, limits
from statwright.readers.archives import extracted
from statwright.readers.files import File
from statwright.readers.formats.sheets import CELLS, Book, WorkSheet
from statwright.readers.formats.xml_records import parsed
from statwright.readers.options import ReadOptions
from statwright.readers.values.durations import seconds_of

_PREFIX = re.compile(rb"""xmlns:(\w+)=["']urn:oasis:[\w:]+:xmlns:(office|style|table|text):1""")
_TAG = r"""^(?:[^>"']|"[^"]*"|'[^']*')*>"""
_KIND = r"""office:value-type\s*=\s*["']"""
_PIECES_AT_ONCE, _BYTES_AT_ONCE = 32_000, 1 << 21
_LOOKS = {1: "percent", 2: "time"}
_BLANKS = {"s": " ", "tab": "\t", "line-break": "\n"}
# A truth, an error or a code with leading zeros, though it is stored as a number.
_NO_AMOUNT = r"<text:p(?:\s[^>]*)?>(?:<[^>]*>)*(?:TRUE<|FALSE<|#[A-Z]|0[0-9]+<)"


def book_of(file: File, archive: Any, options: ReadOptions) -> Book:
    """The XML is cut into ``pieces``, each from within the tag of a table, column, row or cell."""
    xml = extracted(archive, "content.xml", file.name)
    if b"<!ENTITY" in xml[: xml.find(b"body")]:
        raise StatwrightError(f"Cannot read {file.name}: XML entities are never resolved.")
    if not xml[-200:].rstrip().endswith(b"document-content>"):
        raise files.damaged(file.name, ValueError("its content has no end"))
    for prefix, usual in _PREFIX.findall(xml[:10_000]):
        if prefix != usual:
            xml = re.sub(rb"(?<=[</\s])%b:" % prefix, usual + b":", xml)
    pieces = _pieces_of(xml)
    starts = (pieces[1:].str.contains(r"^\s").arg_true() + 1).to_list()
    styles = pieces[:1].str.split("<style:style").explode()
    unseen = _stated(styles.filter(_stated(styles, "table:display") == "false"), "style:name")
    tables = pieces.gather(starts).str.extract(_TAG, 0)
    hidden = _stated(tables, "table:style-name").is_in(unseen.to_list()).arg_true().to_list()
    bounds = list(pairwise([*starts, len(pieces)]))

    def read(position: int) -> WorkSheet:
        with files.as_damage(file.name):
            return _sheet(pieces[slice(*bounds[position])], file.name, options)

    return Book([name or "" for name in _stated(tables, "table:name")], hidden, read)


def _pieces_of(xml: bytes) -> pl.Series:
    """A stretch at a time, so that the whole is not copied again and again."""

    def cut(ends: tuple[int, int]) -> pl.Series:
        own = xml[slice(*ends)].replace(b":covered-table-cell", b":table-cell")
        found = pl.Series([own.decode(errors="replace")]).str.split("<table:table").explode()
        return found[1:] if ends[0] else found

    starts = (
        xml.find(b"<table:table", at) for at in range(_BYTES_AT_ONCE, len(xml), _BYTES_AT_ONCE)
    )
    stretches = list(pairwise(sorted({0, *starts, len(xml)} - {-1})))
    return pl.concat(in_threads(cut, stretches, "Reading cells"), rechunk=True)


def _stated(tags: pl.Series, attribute: str) -> pl.Series:
    if not len(at := tags.str.contains(rf"{attribute}[\s=]").arg_true()):
        return tags.clear(len(tags))
    found = tags.gather(at).str.extract(rf"""{attribute}\s*=\s*(?:"[^"]*|'[^']*)""", 0)
    found = found.str.strip_prefix(attribute).str.strip_chars_start("= \t\r\n").str.slice(1)
    escaped = found.str.contains("&", literal=True).arg_true()
    found.scatter(escaped, pl.Series(map(html.unescape, found.gather(escaped)), dtype=pl.String))
    return tags.clear(len(tags)).scatter(at, found)


def _sheet(pieces: pl.Series, name: str, options: ReadOptions) -> WorkSheet:
    numbered = pieces.to_frame("piece").with_row_index()
    firsts = numbered.select(pl.col("index").first().over("piece")).to_series()
    is_first = firsts == numbered["index"]
    distinct = pieces.filter(is_first)
    some = [distinct[own] for own in slices(len(distinct), _PIECES_AT_ONCE)]
    parts = pl.concat(in_threads(partial(_parts, name=name), some, "Reading cells"), rechunk=True)
    parts = parts[(is_first.cum_sum() - 1).gather(firsts)]

    def before(sort: str) -> pl.Expr:
        counts = pl.col("times") * (pl.col("sort") == sort)
        return counts.cum_sum() - counts

    def of_row(value: pl.Expr) -> pl.Expr:
        return pl.when(pl.col("sort") == "row").then(value).forward_fill()

    parts = parts.with_columns(
        row=of_row(before("row")),
        down=of_row(pl.col("times")),
        column=before("cell") - of_row(before("cell")),
        band=before("column"),
    )
    hiding = parts.filter("is_hidden")
    hidden_rows, hidden_columns = (
        [range(at, at + n) for at, n in hiding.filter(sort=sort).select(place, "times").rows()]
        for sort, place in (("row", "row"), ("column", "band"))
    )
    placed = pl.col("row").is_not_null() & (pl.col("sort") == "cell")
    filled = pl.col("text").is_not_null() | pl.col("number").is_not_null()
    cells = parts.filter(placed, filled)
    count = (cells["down"].cast(pl.Float64) * cells["times"]).sum()
    limits.check_span(int(count), len(cells), name, options.memory)
    cells = cells.select(*CELLS, "down", "times")
    for axis, times in (("row", "down"), ("column", "times")):
        if (cells[times] > 1).any():
            spread = pl.int_ranges(axis, pl.col(axis) + pl.col(times))
            cells = cells.with_columns(spread.alias(axis)).explode(axis)
    last = (pl.col("row") + pl.col("spanned") - 1).alias("last")
    merged = parts.filter(placed, pl.col("spanned") > 1).select("row", last, "column").rows()
    idle = parts.filter(placed, ~filled, "is_idle").select(*CELLS)
    return WorkSheet(cells.select(*CELLS), _LOOKS, False, merged, hidden_rows, hidden_columns, idle)


def _parts(pieces: pl.Series, name: str) -> pl.DataFrame:
    """What each piece is, how many ``times`` it is repeated, and what it holds."""
    tags = pieces.str.extract(_TAG, 0)
    sorts = tags.str.extract(r"^-(?:cell|row|column)[\s/>]", 0).str.strip_chars("-/> \t\r\n")
    # Few tags have these attributes, so the others are not searched for each.
    rare = tags.set(~tags.str.contains("table:[nvf]|(?:boolean|string|time)-value"), None)

    def count(attribute: str) -> pl.Series:
        return (
            _stated(rare, f"table:number-{attribute}").cast(pl.UInt32).cast(pl.Int64).fill_null(1)
        )

    is_share = tags.str.contains(f"{_KIND}percentage")
    is_amount = tags.str.contains(f"{_KIND}(?:float|percentage|currency)")
    numbers = _stated(tags, "office:value").str.strip_chars().cast(pl.Float64, strict=False)
    spans = _stated(rare, "office:time-value")
    times = seconds_of("h:mm", spans) / 86_400 if spans.count() else spans.cast(pl.Float64)
    numbers = numbers.zip_with(is_amount, times)
    # A time of day may be stored as a moment of the day before the calendar starts.
    dates = _stated(tags, "office:date-value").str.strip_suffix("T00:00:00")
    texts = dates.str.strip_prefix("1899-12-30T").fill_null(_stated(rare, "office:boolean-value"))
    texts = texts.fill_null(_stated(rare, "office:string-value").replace("", None))
    is_open = sorts.eq_missing("cell") & ~tags.str.ends_with("/>")
    is_worded = numbers.is_null() | (is_amount & pieces.str.contains(_NO_AMOUNT))
    at = (is_open & is_worded & texts.is_null()).arg_true()
    shown = _shown(pieces.gather(at).str.slice(tags.gather(at).str.len_chars()), name)
    own = numbers.gather(at)
    is_rounded = (shown.cast(pl.Float64, strict=False) != own).fill_null(False)
    shown = shown.replace({"TRUE": "true", "FALSE": "false"}).zip_with(own.is_not_null(), shown)
    texts.scatter(at, shown.set(is_rounded, None).replace("", None))
    return pl.DataFrame(
        {
            "sort": sorts.fill_null("other").cast(pl.Enum(["cell", "row", "column", "other"])),
            "times": count("columns-repeated") * count("rows-repeated"),
            "spanned": count("rows-spanned") * (count("columns-spanned") == 1),
            "is_hidden": _stated(rare, "table:visibility") != "visible",
            "is_idle": rare.str.contains("table:formula")
            & ~pieces.str.contains("<text:p", literal=True),
            "text": texts,
            "number": numbers,
            "style": is_share.cast(pl.Int64) + 2 * times.is_not_null().cast(pl.Int64),
        }
    )


def _shown(contents: pl.Series, name: str) -> pl.Series:
    """The paragraphs of each cell. Only those with markup or escapes need the XML parser."""
    contents = contents.str.split_exact("</table:table-cell", 1).struct[0].str.strip_chars()
    texts = contents.str.strip_prefix("<text:p>").str.strip_suffix("</text:p>")
    marked = texts.str.contains("[<&\r]").arg_true()
    xml = "".join(f"<cell>{one}</cell>" for one in contents.gather(marked))
    cells = parsed(f"<cells>{xml}</cells>".encode(), name)
    found = ["\n".join(map(_text, cell.findall("p"))) for cell in cells]
    return texts.scatter(marked, pl.Series(found, dtype=pl.String))


def _text(element: Element) -> str:
    if element.tag in _BLANKS:
        count = element.get("c", "")
        return _BLANKS[element.tag] * (min(int(count), 100) if count.isdecimal() else 1)
    return (element.text or "") + "".join(_text(part) + (part.tail or "") for part in element)
