"""Steps that make new numbers from several columns."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import combinations
from math import comb
from typing import Annotated, Literal

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sheet import Sheet, require_few
from statwright.analysis.prepare.sheets import Sheets
from statwright.analysis.prepare.step import ColumnList, Names, Step, require
from statwright.analysis.prepare.steps.combine import columns_of, opened
from statwright.core.findings import Finding
from statwright.core.options import ColumnName, FilePath, LevelName
from statwright.numerics.arrays import Floats

_EARTH_RADIUS_KM = 6371.0088
_SIGNS = {"n_negative": -1, "n_zero": 0, "n_positive": 1}


class Interact(Step[None]):
    """Add A_x_B for each pair of these columns, and with ``degree`` for larger sets too.

    Numbers multiply, and labels combine. A number and a label need encode first.
    """

    columns: ColumnList
    _: KW_ONLY
    degree: int = 2

    def check(self) -> None:
        require(2 <= self.degree <= len(self.columns), "degree runs from 2 to the columns' number.")
        require_few(self.n_new_columns(None), "it")

    def n_new_columns(self, learned: None) -> int:
        return sum(comb(len(self.columns), n) for n in range(2, self.degree + 1))

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        sets = (one for n in range(2, self.degree + 1) for one in combinations(self.columns, n))
        return sheet.add(("_x_".join(names), _product(sheet, names)) for names in sets)


def _product(sheet: Sheet, names: Names) -> pl.Series:
    if not any(sheet.column(name).type == "number" for name in names):
        texts = [cells.as_text(sheet[name]) for name in names]
        return cells.as_labels(pl.select(pl.concat_str(texts, separator=" & ")).to_series())
    factors = np.array([sheet.numbers(name) for name in names])
    product = factors.prod(axis=0)
    overflown = ~np.isfinite(product) & ~np.isnan(factors).any(axis=0)
    sheet.refuse(names[0], overflown, "and the product is too large to hold.")
    return cells.from_floats(product)


class RowStatistic(Step[None]):
    """Add a statistic of these columns within each row.

    It is missing unless the row has all of them, or ``at_least`` so many. The counts, such as
    n_zero, are of the values that it has.
    """

    columns: ColumnList
    _: KW_ONLY
    statistic: Literal[
        "mean",
        "sum",
        "median",
        "sd",
        "min",
        "max",
        "count",
        "n_missing",
        "n_zero",
        "n_negative",
        "n_positive",
    ] = "mean"
    name: Annotated[str | None, "What to call the new column."] = None
    at_least: Annotated[int | None, "How many of the columns a row must have. By default, all."] = (
        None
    )

    def check(self) -> None:
        usable = self.at_least is None or 0 < self.at_least <= len(self.columns)
        require(usable, "at_least runs from 1 to the number of columns.")

    def apply(self, sheet: Sheet, learned: None) -> Sheet:
        name, width = self.name or f"row_{self.statistic}", len(self.columns)
        present = np.sum([sheet[one].is_not_null().to_numpy() for one in self.columns], axis=0)
        if self.statistic in ("count", "n_missing"):
            counts = present if self.statistic == "count" else width - present
            return sheet.add([(name, pl.Series(counts))])
        if self.statistic in _SIGNS:
            signs = np.sign([sheet.numbers(one) for one in self.columns])
            counted = pl.Series(np.sum(signs == _SIGNS[self.statistic], axis=0))
            return sheet.add([(name, counted.set(pl.Series(present < (self.at_least or 0)), None))])
        enough = present >= max(self.at_least or width, 2 if self.statistic == "sd" else 1)
        values = np.array([sheet.numbers(one)[enough] for one in self.columns])
        result = np.full(len(sheet), np.nan)
        if self.statistic == "sd":
            result[enough] = np.nanstd(values, axis=0, ddof=1)
        else:
            result[enough] = getattr(np, f"nan{self.statistic}")(values, axis=0)
        sheet.refuse(self.columns[0], enough & ~np.isfinite(result), "and the result overflows.")
        message = f"too few of the columns have a value, so {name} is missing. See at_least."
        sheet = sheet.noting(
            Finding("too_few_values", "note", message, tuple(self.columns)), ~enough
        )
        return sheet.add([(name, cells.whole_if_exact(cells.from_floats(result)))])


@dataclass(frozen=True)
class Places:
    names: Sequence[str]
    latitudes: Floats
    longitudes: Floats


class Distance(Step[Places]):
    """Add the nearest of some places, and the great-circle distance to it in kilometres.

    They come as ``places = {name = [latitude, longitude]}``, or from a ``file`` that has the
    same two columns and their names in ``label``.
    """

    _: KW_ONLY
    latitude: Annotated[str, ColumnName("number")]
    longitude: Annotated[str, ColumnName("number")]
    places: Annotated[Mapping[str, Sequence[float]] | None, LevelName(keys="text")] = None
    file: Annotated[str | object | None, FilePath()] = None
    label: str = "name"
    name: str = "nearest"

    def check(self) -> None:
        require(bool(self.places) == (self.file is None), "it needs either places or file.")
        for name, point in (self.places or {}).items():
            on_earth = len(point) == 2 and abs(point[0]) <= 90 and abs(point[1]) <= 360
            require(on_earth, f"the place {name} needs [latitude, longitude], in degrees.")

    learns = False

    def fit(self, sheets: Sheets) -> Places:
        if self.places:
            return Places(list(self.places), *np.array(list(self.places.values())).T)
        file = opened(sheets, self.file)
        other, title = file.sheets.gathered(), file.title
        needed = columns_of(other, [self.label, self.latitude, self.longitude], title)
        require(not any(one.has_nulls() for one in needed), f"a place in {title} has a gap.")
        return Places(cells.as_text(needed[0]).to_list(), *self._degrees(other))

    def apply(self, sheet: Sheet, learned: Places) -> Sheet:
        from scipy.spatial import KDTree

        points = _on_sphere(*self._degrees(sheet))
        known = ~np.isnan(points).any(axis=1)
        chords, nearest = np.full(len(sheet), np.nan), np.full(len(sheet), -1)
        tree = KDTree(_on_sphere(learned.latitudes, learned.longitudes))
        chords[known], nearest[known] = tree.query(points[known], workers=-1)
        names = cells.as_labels(pl.Series([*learned.names, None])).gather(nearest)
        km = 2 * _EARTH_RADIUS_KM * np.arcsin(np.minimum(chords / 2, 1))
        return sheet.add([(self.name, names), (f"{self.name}_km", cells.from_floats(km))])

    def _degrees(self, sheet: Sheet) -> tuple[Floats, Floats]:
        north, east = sheet.numbers(self.latitude), sheet.numbers(self.longitude)
        sheet.refuse(self.latitude, abs(north) > 90, "and a latitude runs from -90 to 90.")
        sheet.refuse(self.longitude, abs(east) > 360, "which is no longitude in degrees.")
        return north, east


def _on_sphere(latitudes: Floats, longitudes: Floats) -> Floats:
    north, east = np.radians(latitudes), np.radians(longitudes)
    ring = np.cos(north)
    return np.column_stack([ring * np.cos(east), ring * np.sin(east), np.sin(north)])
