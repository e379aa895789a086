"""Times of day that follow a column's dates."""

import polars as pl

from statwright.readers.values import calendar
from statwright.readers.values.cells import Cells
from statwright.readers.values.reading import Reading

_MINUTE = 60 * 10**6


def at_times(days: Cells, times: Cells) -> Reading:
    """One time zone is kept as the unit. Several are brought to UTC."""
    elapsed, zones = times.map_to_two(_clocks)
    west, east = zones.ends()
    if west != east:
        elapsed = elapsed.map(lambda us, ahead: us - ahead.fill_null(0) * _MINUTE, zones)
    values = days.map(lambda d, us: d.cast(pl.Datetime("us")) + us.cast(pl.Duration("us")), elapsed)
    if east is None:
        return Reading(values)
    ahead = east if west == east else 0
    offset = f"{'-' if ahead < 0 else '+'}{abs(ahead) // 60:02}:{abs(ahead) % 60:02}"
    return Reading(values, f"UTC{offset}" if ahead else "UTC")


def _clocks(times: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Microseconds since midnight, and minutes ahead of UTC."""
    texts = times.drop_nulls().unique().to_list()
    clocks = {text: clock for text in texts if (clock := calendar.clock_of(text))}
    since = {"": 0, **{text: us for text, (us, _) in clocks.items()}}
    zones = {text: ahead for text, (_, ahead) in clocks.items() if ahead is not None}
    elapsed = times.replace_strict(since, default=None, return_dtype=pl.Int64)
    if not zones:
        return elapsed, elapsed.clear(len(elapsed))
    return elapsed, times.replace_strict(zones, default=None, return_dtype=pl.Int64)
