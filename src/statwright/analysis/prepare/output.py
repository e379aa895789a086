"""Prepared rows as a frame or a file."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.clocks import zoned
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sheets import Sheets
from statwright.analysis.prepare.step import require
from statwright.core import words
from statwright.core.files import check_destination, path_of
from statwright.core.spelling import option, read_option
from statwright.engine.series import to_array
from statwright.writers.writer import check_table_output, write_table

Shaping = Callable[[Sheet], Sheet]


def frame_of(sheet: Sheet) -> pl.DataFrame:
    return pl.DataFrame({name: zoned(sheet, name) for name in sheet.columns})


def pandas_frame_of(sheet: Sheet) -> Any:
    """Polars' own conversion would load pyarrow."""
    import pandas as pd

    def column(values: pl.Series) -> Any:
        if isinstance(values.dtype, pl.Enum):
            return pd.Categorical.from_codes(to_array(values), values.dtype.categories.to_list())
        if isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone:
            return pd.to_datetime(values.to_numpy(), utc=True).tz_convert(values.dtype.time_zone)
        return values.to_numpy()

    return pd.DataFrame({name: column(zoned(sheet, name)) for name in sheet.columns})


def _units(sheet: Sheet) -> dict[str, str]:
    return {c.name: c.unit for c in sheet.columns.values() if c.unit and c.type == "number"}


def with_unit_columns(sheet: Sheet) -> Sheet:
    """No format that is written has a place for a unit, so each gets a column."""
    for name, unit in _units(sheet).items():
        free = f"{name}_unit"
        while free in sheet.columns:
            free += "_2"
        sheet = sheet.add([(free, cells.as_labels(pl.repeat(unit, len(sheet), eager=True)))])
    return sheet


def written(sheets: Sheets, path: Path, inputs: Iterable[Path], shaped: Shaping) -> list[str]:
    """Write the rows, each piece ``shaped`` first, and say so, with what the file cannot hold."""
    write_table(sheets.parts.map(shaped).map(frame_of), path, inputs)
    sheet, notes = shaped(sheets.blank), [f"Wrote {path}."]
    if units := _units(sheet):
        each = (f"{name} is in {unit}" for name, unit in units.items())
        notes.append(f"Numbers are written bare: {words.listing(each, most=20)}.")
    ordered = [c.name for c in sheet.columns.values() if c.levels and c.declared]
    if ordered and path.suffix.lower() != ".parquet":
        notes.append(
            f"Only .parquet keeps the order of the levels of {words.listing(ordered)}; for this "
            f"file, give {read_option('order')}."
        )
    return notes


def unwritten() -> str:
    return f"No table was written; {option('output')} names a file for it."


def check_recipe_outputs(
    output: Path | None,
    save: Path | None,
    draft: Path | None,
    inputs: Sequence[Path],
    *,
    has_recipe: bool,
) -> None:
    recipe = option("recipe")
    require(has_recipe or not save, f"{option('save')} needs a {recipe} to fit.")
    require(
        not (has_recipe and draft), f"{option('draft')} makes a first recipe. Leave out {recipe}."
    )
    if output:
        check_table_output(output, inputs)
    for name, path, ending in (("save", save, ".json"), ("draft", draft, ".toml")):
        if path:
            check_destination(path, inputs)
            fits = path.suffix.lower() == ending
            require(fits, f"The name for {option(name)} must end in {ending}.")
    taken = draft is not None and draft.exists()
    require(not taken, f"{draft} exists, and may hold your edits. Give another name.")


def sample_files(
    output: object, test_output: object, split: str, inputs: Sequence[Path]
) -> dict[Path, Shaping]:
    """Each file that a sample is to be written to, with what it takes of the rows."""
    paths = [path_of(given) for given in (output, test_output) if given is not None]
    for path in paths:
        check_table_output(path, inputs)
    if test_output is None:
        return dict.fromkeys(paths, with_unit_columns)
    apart = len({path.resolve() for path in paths}) == 2
    require(apart, f"{option('test_output')} needs {option('output')} with another name.")
    return {paths[0]: partial(_part, split, "train"), paths[1]: partial(_part, split, "test")}


def _part(name: str, label: str, sheet: Sheet) -> Sheet:
    return with_unit_columns(sheet.without([name]).keep((sheet[name] == label).to_numpy()))
