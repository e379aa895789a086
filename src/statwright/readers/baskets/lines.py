"""Text with a basket on each line."""

import csv
from dataclasses import replace

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.spelling import option
from statwright.engine.parts import IN_MEMORY, Backend, Parts
from statwright.readers import limits
from statwright.readers.baskets import signs
from statwright.readers.baskets.items import WrittenItems, in_cells
from statwright.readers.baskets.leading import leading
from statwright.readers.baskets.lists import read_json_lists
from statwright.readers.baskets.texts import LineStretch, backend_of, text_of
from statwright.readers.files import File
from statwright.readers.formats import separators
from statwright.readers.formats.detect import refuse_unused
from statwright.readers.options import ReadOptions
from statwright.readers.parted.inputs import InputFile
from statwright.table.baskets import NamedBaskets
from statwright.table.table import Source


def read_lines(files: list[File], options: ReadOptions, *, sure: bool) -> NamedBaskets | None:
    """The baskets, or None if the files hold a table. ``sure`` means that the user said not."""
    name = files[0].name + f" and {words.counted(len(files) - 1, 'more file')}" * (len(files) > 1)
    source = Source(name, "text", paths=tuple(file.path for file in files if file.path))
    inputs = [InputFile.of(file, options) for file in files]
    if len(files) == 1 and (found := read_json_lists(inputs[0], source, options, sure=sure)):
        return found
    if any(one.kind != "CSV" for one in inputs):
        return None
    backend, runs = backend_of(inputs, options), list[tuple[LineStretch, str]]()
    findings, separator, filled = list[Finding](), separators.NONE, False
    for one in inputs:
        if not len((text := text_of(one, options, backend)).sample):
            continue
        if separator == separators.NONE:
            given = options.separator and separators.named(options.separator)
            separator = given or text.declared or signs.separator_of(text.sample)
        sample, headers = _split(text.sample, separator).to_list(), options.header_rows
        if not sure and not runs and (headers or not signs.are_baskets(sample, name)):
            return None
        if headers is None and (headers := int(signs.has_numbered_header(sample))):
            keeping = option("header_rows", 0)
            message = f"Skipped the header of {one.file.name}. {keeping} keeps it as a basket."
            findings.append(Finding("header", "note", message))
        (first, *later), headers = text.stretches, headers or 0
        runs += [(stretch, separator) for stretch in (replace(first, headers=headers), *later)]
        filled = filled or len(sample) > headers or len(first.lines()) > headers
        findings += text.findings
    if not filled:
        raise StatwrightError(f"{words.opening(name)} is empty: it has no baskets.")
    refuse_unused("query", options.query, name)
    found = _baskets(_rows(runs, backend, name), source, separator, options)
    return replace(found, findings=(*findings, *found.findings))


def _rows(runs: list[tuple[LineStretch, str]], backend: Backend, name: str) -> Parts[pl.Series]:
    """Each line's items, as a list."""

    def read(at: int) -> pl.Series:
        stretch, separator = runs[at]
        return _filled(_split(stretch.lines(), separator))

    if backend is IN_MEMORY:
        return Parts.whole(pl.concat(map(read, range(len(runs)))))
    return Parts.made(backend, len(runs), read).stored(f"Reading {name}")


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
    if separator != separators.NONE:
        return cells
    # A spreadsheet with a whole basket in each cell of one column saves it within quotes.
    quoted = lines.str.contains('"', literal=True)
    return cells.list.first().str.split(",").zip_with(quoted, cells)


def _baskets(
    rows: Parts[pl.Series], source: Source, separator: str, options: ReadOptions
) -> NamedBaskets:
    mark = separators.NAMES.get(separator, words.quoted(separator))
    reading = "Read one basket from each line that is not blank"
    if separator != separators.NONE:
        reading += f", with a {mark} between items"
    if not options.as_written and (what := leading(rows)):
        rows = rows.map(lambda own: own.list.slice(1))
        reading += (
            f", leaving out its first cell, which {what} ({option('as_written', True)} keeps it)"
        )
    return in_cells(rows.map(_cells), options, (source, "lines", f"{reading}."))


def _filled(rows: pl.Series) -> pl.Series:
    rows = rows.list.eval(pl.element().str.strip_chars()).list.filter(pl.element() != "")
    return rows.filter(rows.list.len() > 0)


def _cells(rows: pl.Series) -> WrittenItems:
    return WrittenItems(rows.explode().drop_nulls(), rows.list.len().to_numpy().astype(np.intp))
