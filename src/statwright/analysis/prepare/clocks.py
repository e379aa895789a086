"""Times in a zone. A column holds the time on the clock, and has the zone as its unit."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from operator import or_

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sheets import Sheets
from statwright.engine.parts import Parts
from statwright.numerics.arrays import Ints

Hours = dict[tuple[int, datetime], datetime]


def in_utc(sheet: Sheet, name: str) -> pl.Series:
    """A date column's moments."""
    clock, zone = sheet.dates(name).cast(pl.Datetime("us")), sheet.column(name).unit or "UTC"
    if offset := re.fullmatch(r"UTC([-+])(\d\d):(\d\d)", zone):
        return clock.dt.offset_by(f"{'-' * (offset[1] == '+')}{offset[2]}h{offset[3]}m")
    moments = _unambiguous(clock, zone)
    if len(at := np.flatnonzero(cells.lost(clock, moments))):
        keys = zip(sheet.rows[at].tolist(), clock.gather(at), strict=True)
        moments.scatter(at, pl.Series(map(sheet.repeated_hours.get, keys), dtype=clock.dtype))
    why = f"which a change of the clocks in {zone} makes ambiguous. Give the column in UTC."
    sheet.refuse(name, cells.lost(clock, moments), why)
    return moments


def _unambiguous(clock: pl.Series, zone: str) -> pl.Series:
    """Times on the clock in UTC, but for those that the clock showed twice or never."""
    zoned = clock.dt.replace_time_zone(zone, ambiguous="null", non_existent="null")
    return zoned.dt.convert_time_zone("UTC").dt.replace_time_zone(None)


def zoned(sheet: Sheet, name: str) -> pl.Series:
    """Any column as it is handed on, with its time zone back on its times."""
    column = sheet.column(name)
    if not (column.has_time and column.unit):
        return sheet[name]
    if column.unit.startswith(("UTC-", "UTC+")):
        return sheet[name].dt.to_string("iso:strict") + column.unit[3:]
    return in_utc(sheet, name).dt.replace_time_zone("UTC").dt.convert_time_zone(column.unit)


def with_repeated_hours(
    sheets: Sheets,
    written: Parts[list[pl.Series]] | None,
    offsets_in: Callable[[pl.Series], pl.Series],
) -> Sheets:
    """Where the clocks went back, only the cells as ``written`` say which of two times it was."""
    timed = (column for column in sheets.columns.values() if column.has_time)
    zones = {c.name: c.unit for c in timed if c.unit and not c.unit.startswith("UTC")}
    budget = sheets.budget

    def doubtful(sheet: Sheet) -> dict[str, Ints]:
        lost = {n: cells.lost(sheet[n], _unambiguous(sheet[n], zone)) for n, zone in zones.items()}
        return {name: np.flatnonzero(flags) for name, flags in lost.items() if flags.any()}

    def found(sheet: Sheet, columns: list[pl.Series]) -> Hours:
        hours, places = Hours(), doubtful(sheet)
        for raw in columns:
            if (at := places.get(raw.name)) is not None and raw.dtype in (pl.Datetime, pl.String):
                given, clocks = raw.gather(at).alias(""), sheet[raw.name].gather(at)
                if raw.dtype == pl.String:
                    moments = clocks - offsets_in(given)
                else:
                    moments = given.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
                keys = zip(sheet.rows[at].tolist(), clocks, strict=True)
                hours.update(zip(keys, moments, strict=True))
        return hours

    def merged(first: Hours, later: Hours) -> Hours:
        budget.afford(200 * (len(first) + len(later)), "the times that the clocks showed twice")
        return first | later

    if written is None or not zones or not sheets.reduce(lambda s: bool(doubtful(s)), or_):
        return sheets
    hours = sheets.reduce(found, merged, written)
    return sheets.mapped(lambda sheet: replace(sheet, repeated_hours=hours))
