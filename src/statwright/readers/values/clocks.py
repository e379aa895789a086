"""Times of day that follow a column's dates, and their time zones."""

from datetime import UTC, datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo, available_timezones

import polars as pl

from statwright.core import words
from statwright.readers.values import calendar
from statwright.readers.values.cells import Cells
from statwright.readers.values.reading import ColumnRules, Habit, Reading

_MINUTE = 60 * 10**6
# Of the many zones that share their rules, these are the ones to name.
_BEST_KNOWN = (
    "Europe/Paris Europe/London Europe/Athens America/New_York America/Chicago America/Denver "
    "America/Los_Angeles America/Halifax America/Anchorage Australia/Sydney Australia/Adelaide "
    "Pacific/Auckland"
)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def at_times(days: Cells, times: Cells, rules: ColumnRules) -> Reading:
    """One time zone is kept as the unit, also one with summer time. Several are brought to UTC."""
    elapsed, zones = times.map_to_two(_clocks)
    clocks = days.map(lambda d, us: d.cast(pl.Datetime("us")) + us.cast(pl.Duration("us")), elapsed)
    written = zones.all_counts(f"time zones in {words.quoted(rules.name)}")
    offsets = {fixed for zone in written if (fixed := calendar.offset_of(zone)) is not None}
    if not written or (len(written) == 1 and not calendar.is_certain(*written)):
        return Reading(clocks)
    if places := [f"America/{calendar.PLACES[z]}" for z in written if z in calendar.PLACES]:
        unread = clocks.map(lambda part: part.clear(len(part)))
        return Reading(clocks, places[0]) if len(written) == 1 else Reading(unread)
    if len(offsets) == 1:
        (only,) = offsets
        offset = f"{'-' if only < 0 else '+'}{abs(only) // 60:02}:{abs(only) % 60:02}"
        return Reading(clocks, f"UTC{offset}" if only else "UTC")
    if set(written) == {"gmt", "ist"} and (irish := _in_ireland(clocks, zones)):
        return irish
    ahead = zones.map(_minutes_ahead)
    moments = clocks.map(_in_utc, ahead).kept()
    zone = _zone_of(moments, ahead)
    what = f"offsets from UTC as those of {zone}" if zone else "times in several zones as UTC"
    remedy = "The times on the clock are kept." if zone else "A time may fall on another day there."
    habit = Habit("date_format", what, remedy, rules.name, moments.n_present)
    return Reading(clocks if zone else moments, zone or "UTC", habits=(habit,))


def _in_ireland(clocks: Cells, zones: Cells) -> Reading | None:
    """IST is India's time, but also Ireland's summer time."""
    ahead = zones.map(lambda part: 60 * (part == "ist").cast(pl.Int64))
    misfits = clocks.map(_in_utc, ahead).map(partial(_misfits, "Europe/Dublin"), ahead)
    return None if misfits.any() else Reading(clocks, "Europe/Dublin")


def offsets_in(texts: pl.Series) -> pl.Series:
    """How far ahead of UTC each of these dates says that it is."""
    times = calendar.days_and_times(texts.str.strip_chars())[1]
    return (_minutes_ahead(_clocks(times)[1]) * _MINUTE).cast(pl.Duration("us"))


def _clocks(times: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Microseconds since midnight, and the zone as it is written."""
    texts = times.drop_nulls().unique().to_list()
    clocks = {text: clock for text in texts if (clock := calendar.clock_of(text))}
    since = {"": 0, **{text: us for text, (us, _) in clocks.items()}}
    zones = {text: zone for text, (_, zone) in clocks.items() if zone}
    elapsed = times.replace_strict(since, default=None, return_dtype=pl.Int64)
    if not zones:
        return elapsed, times.clear(len(times))
    return elapsed, times.replace_strict(zones, default=None, return_dtype=pl.String)


def _minutes_ahead(zones: pl.Series) -> pl.Series:
    offsets = {zone: calendar.offset_of(zone) for zone in zones.drop_nulls().unique()}
    return zones.replace_strict(offsets, default=None, return_dtype=pl.Int64).cast(pl.Int64)


def _in_utc(clocks: pl.Series, ahead: pl.Series) -> pl.Series:
    return clocks - (ahead.fill_null(0) * _MINUTE).cast(pl.Duration("us"))


def _zone_of(moments: Cells, ahead: Cells) -> str | None:
    """A zone that has each of these offsets at its moment. Each misfit rules out many others."""
    places = (zone for zone in available_timezones() if "/" in zone and not zone.startswith("Etc"))
    zones = [*_BEST_KNOWN.split(), *sorted(places)]
    while zones:
        if not len(at := moments.map(partial(_misfits, zones[0]), ahead).where()):
            return zones[0]
        since = moments.map(lambda part: part.dt.epoch("us")).leading(at).first()
        try:
            moment = _EPOCH + timedelta(microseconds=since)
            offset = timedelta(minutes=ahead.leading(at).first())
            zones = [z for z in zones[1:] if moment.astimezone(ZoneInfo(z)).utcoffset() == offset]
        except OverflowError:
            return None
    return None


def _misfits(zone: str, moments: pl.Series, ahead: pl.Series) -> pl.Series:
    """Placeholders in the years 1 and 9999 follow no zone's rules."""
    there = (
        moments.dt.replace_time_zone("UTC").dt.convert_time_zone(zone).dt.replace_time_zone(None)
    )
    return ((there - moments).dt.total_minutes() != ahead) & moments.dt.year().is_between(
        1901, 2098
    )
