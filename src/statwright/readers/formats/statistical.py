"""SPSS, Stata and SAS, with their value labels and declared missing codes."""

import io
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl
import pyreadstat

from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.spelling import read_option
from statwright.readers import files
from statwright.readers.files import File
from statwright.readers.formats.records import series_of, table_of
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable
from statwright.readers.values.cells import Cells, blanked
from statwright.readers.values.reading import ColumnRules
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


def read_statistical(file: File, source: Source, options: ReadOptions) -> RawTable:
    settings: dict[str, Any] = {"output_format": "dict"}
    if source.format == "SPSS":
        settings["user_missing"] = True
    if options.encoding and source.format != "SPSS portable":
        settings["encoding"] = options.encoding
    catalog = _catalog(file.path) if source.format == "SAS" else None
    try:
        data, meta = getattr(pyreadstat, _READERS[source.format])(
            io.BytesIO(file.load()), **settings
        )
        label_sets = (
            pyreadstat.read_sas7bcat(str(catalog), output_format="dict")[1].value_labels
            if catalog
            else {}
        )
    except _FAULTS as error:
        raise files.damaged(file.name, error) from error
    labels = {name: label_sets[s] for name, s in meta.variable_to_label.items() if s in label_sets}
    labels |= meta.variable_value_labels
    columns, findings, types = [], list[Finding](), dict[str, ColumnType]()
    for name, cells in data.items():
        rules = ColumnRules(name, options, options.types.get(name))
        values = _stored(cells, meta.readstat_variable_types.get(name))
        values, found = _without_declared(values, meta.missing_ranges.get(name, ()), rules)
        measure = meta.variable_measure.get(name)
        if (
            rules.kind != "number"
            and (labelled := _labelled(values, labels.get(name, {}), measure)) is not None
        ):
            values, types[name] = labelled, "category"
        if measure == "ordinal" and (values.dtype.is_numeric() or name in types):
            types[name] = "ordinal"
        columns.append(values)
        findings += found
    source = replace(source, paths=(catalog,) if catalog else ())
    raw = table_of(source, list(data), columns, typed=True)
    return replace(raw, findings=tuple(findings), types=types)


def _catalog(path: Path | None) -> Path | None:
    """SAS keeps value labels in a file beside the data."""
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")) if path else ()
    return next(filter(Path.is_file, beside), None)


def _stored(cells: Sequence[Any], storage: str | None) -> pl.Series:
    """These programs store whole numbers as floats, and Stata most others in single precision."""
    values = series_of(list(cells))
    if not values.dtype.is_float():
        return values
    values = values.fill_nan(None)
    if ((values == values.floor()) & (values.abs() < 2**53)).all():
        return values.cast(pl.Int64)
    return values.cast(pl.Float32) if storage == "float" else values


def _without_declared(
    values: pl.Series, ranges: Sequence[Mapping[str, Any]], rules: ColumnRules
) -> tuple[pl.Series, list[Finding]]:
    if not ranges or rules.as_written or values.dtype.is_temporal():
        return values, []
    present = values.drop_nulls().unique().sort().to_list()
    codes = [v for v in present if any(span["lo"] <= v <= span["hi"] for span in ranges)]
    if not (codes := [code for code in codes if words.label_of(code) not in rules.not_na]):
        return values, []
    at = values.is_in(codes).arg_true()
    message = (
        f"{rules.name} has {words.listing(map(words.label_of, codes), last='or')} in "
        f"{words.counted(len(at), 'row')}, which the file declares missing. "
        f"{read_option('not_na', [f'{rules.name}={words.label_of(codes[0])}'])} keeps a code."
    )
    return blanked(values, at), [rules.finding("missing_code", "note", message, Cells.of(at))]


def _labelled(
    values: pl.Series, labels: Mapping[Any, str], measure: str | None
) -> pl.Series | None:
    """The labels in the order of their codes, unless they only mark a few points of a scale."""
    codes = values.drop_nulls().unique().sort().to_list() if labels else []
    codes = [code for code in codes if code != ""]
    known = sum(code in labels for code in codes)
    if 2 * known <= len(codes) or (measure == "scale" and known < len(codes)):
        return None
    texts = [labels.get(code) or words.label_of(code) for code in codes]
    uses = Counter(texts)
    levels = [
        t if uses[t] == 1 else f"{t} ({words.label_of(c)})"
        for c, t in zip(codes, texts, strict=True)
    ]
    return values.replace_strict(codes, levels, default=None, return_dtype=pl.Enum(levels))
