"""SPSS, Stata and SAS, with their value labels, declared missing codes and weights."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl
import pyreadstat

from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.spelling import read_option
from statwright.readers import files
from statwright.readers.files import File
from statwright.readers.formats import stat_labels
from statwright.readers.formats.records import series_of, table_of
from statwright.readers.formats.stat_dates import as_formatted
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable
from statwright.readers.values.cells import Cells, blanked
from statwright.readers.values.reading import ColumnRules
from statwright.readers.values.stored import as_text
from statwright.table.column import ColumnType
from statwright.table.table import Source

_READERS = {
    "SPSS": "read_sav",
    "SPSS portable": "read_por",
    "Stata": "read_dta",
    "SAS": "read_sas7bdat",
    "SAS transport": "read_xport",
}
_FAULTS = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError)
_PORTABLE_HEADER = 1000


def read_statistical(file: File, source: Source, options: ReadOptions) -> RawTable:
    settings: dict[str, Any] = {"output_format": "dict"}
    if options.encoding and source.format != "SPSS portable":
        settings["encoding"] = options.encoding
    own = {"user_missing": True} if source.format == "SPSS" else {}
    content, catalog = file.load(), _catalog(file.path) if source.format == "SAS" else None
    with files.as_damage(file.name, *_FAULTS):
        read = getattr(pyreadstat, _READERS[source.format])
        data, meta = read(io.BytesIO(content), disable_datetime_conversion=True, **settings, **own)
    labels = _labels_in(catalog, meta, settings) | meta.variable_value_labels
    options = options.among(data)
    columns, findings, types = [], list[Finding](), dict[str, ColumnType]()
    for name, cells in data.items():
        rules = ColumnRules(name, options, options.types.get(name))
        variable = _Variable(rules, source.format.split()[0], meta, labels.get(name, {}))
        values, kind, found = variable.read(cells)
        columns.append(values)
        findings += found
        types |= {name: kind} if kind else {}
    source = replace(
        source, paths=(catalog,) if catalog else (), labels=meta.column_names_to_labels
    )
    raw = table_of(source, list(data), columns, typed=True)
    raw = replace(raw, findings=tuple(findings), types=types)
    weight = _weight_in(content, source.format, meta)
    return _weighted(raw, weight) if weight else raw


def _catalog(path: Path | None) -> Path | None:
    """SAS keeps value labels in a file beside the data."""
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")) if path else ()
    return next(filter(Path.is_file, beside), None)


def _labels_in(catalog: Path | None, meta: Any, settings: dict[str, Any]) -> dict[str, Any]:
    if catalog is None:
        return {}
    with files.as_damage(catalog.name, *_FAULTS):
        sets = pyreadstat.read_sas7bcat(str(catalog), **settings)[1].value_labels
    # A format is named with a point, and perhaps a width, as in SEX6.
    sets = {name.rstrip("."): labels for name, labels in sets.items()}
    used = {name: own.rstrip(".0123456789") for name, own in meta.variable_to_label.items()}
    return {name: sets[own] for name, own in used.items() if own in sets}


@frozen
class _Variable:
    rules: ColumnRules
    program: str
    meta: Any
    labels: stat_labels.Labels

    def read(self, cells: Sequence[Any]) -> tuple[pl.Series, ColumnType | None, list[Finding]]:
        name, wanted, meta = self.rules.name, self.rules.kind, self.meta
        values = _stored(cells, meta.readstat_variable_types.get(name))
        ranges, measure = meta.missing_ranges.get(name, ()), meta.variable_measure.get(name)
        # Labels of the missing values .a to .z have a letter or NaN for their code.
        numeric = values.dtype.is_numeric()
        labels = {c: t for c, t in self.labels.items() if isinstance(c, str) != numeric and c == c}
        present = stat_labels.present_in(values) if ranges or labels else []
        declared = {c for c in (*present, *labels) if any(r["lo"] <= c <= r["hi"] for r in ranges)}
        values, found = self._without(values, declared, "declares missing")
        silent = {*stat_labels.non_answers(present, labels), *declared}
        answers = [code for code in present if code not in silent]
        has_levels = wanted != "number" and stat_labels.are_levels(answers, labels, measure)
        kind: ColumnType | None = "category" if has_levels else None
        kind = "ordinal" if measure == "ordinal" and (numeric or has_levels) else kind
        # "Don't know" is a category like any other, but it has neither a size nor a rank.
        if (wanted or kind) in ("number", "ordinal") or (numeric and not (wanted or kind)):
            said = [labels[code] for code in present if code in silent and code not in declared]
            why = f"labels {words.listing(map(words.quoted, said), last='or')}"
            values, more = self._without(values, silent - declared, why)
            found += more
        if has_levels:
            codes = {*stat_labels.present_in(values), *labels.keys() - silent - {""}}
            return stat_labels.labelled(values, sorted(codes), labels), kind, found
        if (shown := self._shown(values)).dtype.is_temporal():
            return values if wanted == "number" else shown, None, found
        return values, kind, found

    def _shown(self, values: pl.Series) -> pl.Series:
        code = self.meta.original_variable_types.get(self.rules.name) or ""
        return as_formatted(values, self.program, code)

    def _without(
        self, values: pl.Series, codes: set[Any], why: str
    ) -> tuple[pl.Series, list[Finding]]:
        rules = self.rules
        if not codes or rules.as_written:
            return values, []
        held = pl.Series(
            [c for c in stat_labels.present_in(values) if c in codes], dtype=values.dtype
        )
        shown = self._shown(held)
        texts = as_text(shown) if shown.dtype.is_temporal() else map(words.label_of, held)
        gone = {
            text: code for text, code in zip(texts, held, strict=True) if text not in rules.not_na
        }
        if not gone:
            return values, []
        at = values.is_in(list(gone.values())).arg_true()
        message = (
            f"{rules.name} has {words.listing(gone, last='or')} in "
            f"{words.counted(len(at), 'row')}, which the file {why}. Read as missing; "
            f"{read_option('not_na', [f'{rules.name}={next(iter(gone))}'])} keeps a code."
        )
        return blanked(values, at), [rules.finding("missing_code", "note", message, Cells.of(at))]


def _stored(cells: Sequence[Any], storage: str | None) -> pl.Series:
    """These programs store whole numbers as floats, and Stata most others in single precision."""
    values = series_of(list(cells))
    if not values.dtype.is_float():
        return values
    values = values.fill_nan(None)
    if ((values == values.floor()) & (values.abs() < 2**53)).all():
        return values.cast(pl.Int64)
    return values.cast(pl.Float32) if storage == "float" else values


def _weight_in(content: bytes, kind: str, meta: Any) -> str | None:
    """The variable by which SPSS weights the cases. pyreadstat does not tell it."""
    if kind == "SPSS portable":
        # The record has the tag 6, and then the name's length and the name.
        start = re.sub(rb"[\r\n]", b"", content[:_PORTABLE_HEADER]).decode("latin-1")
        return next((n for n in meta.column_names if f"6{len(n)}/{n}" in start), None)
    if kind != "SPSS":
        return None
    # The header counts blocks of 8 bytes. A long string has 32 of them for each 252 bytes.
    left = int.from_bytes(content[76:80], "little" if content[64] else "big") - 1
    for name, width in meta.variable_storage_width.items():
        if not left:
            return name
        segments = (width - 1) // 252 if width > 255 else 0
        left -= 32 * segments + -(-(width - 252 * segments) // 8)
    return None


def _weighted(raw: RawTable, name: str) -> RawTable:
    """As in SPSS, a case counts for nothing if its weight is missing or negative."""
    (given,) = (series.alias("") for series in raw.columns if series.name == name)
    if not given.dtype.is_numeric():
        return raw
    weights, findings = given.fill_null(0).clip(0), []
    if len(at := weights.ne_missing(given).arg_true()):
        message = f"{name} is missing or negative in {words.counted(len(at), 'row')}, so weighs 0."
        findings = [Finding("missing_code", "note", message, (name,), len(at), Cells.of(at).rows())]
    columns = [weights.alias(name) if series.name == name else series for series in raw.columns]
    # Weights are no predictor, but whole ones may yet turn out to be counts.
    types = raw.types if weights.dtype.is_integer() else {**raw.types, name: "identifier"}
    return replace(raw, columns=columns, types=types).noting(findings, weight=name)
