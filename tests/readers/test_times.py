"""Durations, time zones, centuries and placeholders."""

import io
import random
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pandas as pd
import pytest
from helpers import Apart, codes, tiny_budget

import statwright as sw
from readers import cells, finding, one_column, read
from statwright.core import words
from statwright.readers.options import ReadOptions
from statwright.readers.reader import read_in_parts


@pytest.mark.parametrize(
    ("name", "written", "seconds"),
    [
        ("x", ["3:41:10", "DNF", "4:02:55", "3:00:00", "0:00:01"], [13270, None, 14575, 10800, 1]),
        ("x", ["38:00:00", "-0:30:00", "N/A"], [136_800, -1800, None]),
        ("x", ["1:23.45", "0:59,5"], [83.45, 59.5]),
        ("x", ["59.81", "58.5", "1:02.45"], [59.81, 58.5, 62.45]),
        ("x", ["1d 2h", "45m", "30s"], [93_600, 2700, 30]),
        ("time", ["59:12", "1:02:03"], [3552, 3723]),
        ("duration", ["13:00:00", "22:10:00"], [46_800, 79_800]),
        ("Hours worked", ["38:00", "7:42"], [136_800, 27_720]),
        ("finish", ["59:12", "2:01:03"], [3552, 7263]),
        ("hours", ["7:30", "1:15:30"], [27_000, 4530]),
        ("duration (hh:mm)", ["7:31", "1:12"], [27_060, 4320]),
        ("time (mm:ss)", ["7:31", "1:12"], [451, 72]),
        ("sleep", ["7:31", "8:00"], [27_060, 28_800]),
        ("x", ["PT1M", "PT2M", "P1M", "PT3M", "PT4M"], [60, 120, None, 180, 240]),
        ("pace", ["5:12", "4:58"], [312, 298]),
        ("downtime", ["38:00", "7:45", "0:30"], [136_800, 27_900, 1800]),
        (
            "x",
            ["1 days 02:00:00", "-1 days +23:00:00", "2 days, 0:00:01"],
            [93_600, -3600, 172_801],
        ),
        ("x", ["PT1H30M", "P1DT2S", "PT0.5S"], [5400, 86_402, 0.5]),
        ("x", ["1h 30m", "2 hours 5 min", "45m"], [5400, 7500, 2700]),
        ("x", ["0:16:39", "0:00:02", "0:00:03", "0:00:04", "0:00:05"], [999, 2, 3, 4, 5]),
    ],
)
def test_durations_are_seconds(name, written, seconds):
    table = one_column(written, name)
    assert cells(table)[name] == seconds
    assert table.column(name).is_duration


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("time", ["09:30:00", "23:50:10"]),
        ("start", ["08:30:00", "09:15:00"]),
        ("x", ["9:30:00 AM", "10:15:00 AM"]),
        ("titre", ["1:20", "1:40"]),
        ("verse", ["3:16", "119:11"]),
        ("x", ["5m", "10m", "PM"]),
        ("x", ["3:1", "2:1", "1:1"]),
        ("result", ["30:25", "25:20", "35:30"]),
        ("full time score", ["30:25", "25:20", "35:30"]),
        ("split", ["80:20", "70:30", "60:40"]),
        ("min ratio", ["1:10", "1:20", "1:40"]),
        ("NPK", ["10:10:10", "05:10:05"]),
        ("time", ["09:30:00", "10:15:00", "08:05:12"]),
        ("Time (hh:mm)", ["09:30", "14:15", "23:50"]),
        ("Time (hh:mm:ss)", ["00:30:02", "23:50:10"]),
        ("finish", ["17:00", "17:30", "16:45"]),
        ("sleep time", ["23:30", "22:45", "00:15"]),
        ("incoming_at", ["01:30:00", "04:15:10"]),
        ("latitude", ["41d 16m 09s", "40d 10m 00s"]),
    ],
)
def test_times_of_day_and_ratios_stay_as_written(name, written):
    assert cells(one_column(written, name))[name] == written


def test_a_time_of_day_is_seconds_on_request():
    assert cells(one_column(["23:50:10"], types={"x": "number"}))["x"] == [85_810]


def test_hours_or_minutes_are_asked_for():
    written = ["23:41", "25:07"]
    table = one_column(written, "duration")
    assert cells(table)["duration"] == written
    assert 'durations="m:ss"' in finding(table, "ambiguous_numbers").message
    assert cells(one_column(written, "duration", durations="m:ss"))["duration"] == [1421, 1507]
    assert cells(one_column(written, durations="h:mm"))["x"] == [85_260, 90_420]


def test_a_duration_reads_back_as_it_is_shown():
    rng = random.Random(1)
    seconds = [rng.randint(-(10**8), 10**9) / 1000 for _ in range(200)]
    assert cells(one_column(map(words.duration, seconds)))["x"] == seconds


@pytest.mark.parametrize(
    "zone", ["Europe/Berlin", "America/Denver", "Australia/Lord_Howe", "America/Santiago"]
)
def test_summer_time_leaves_midnight_on_its_day(zone):
    days = [date(2023, 1, 2) + timedelta(7 * week) for week in range(60)]
    moments = [datetime(d.year, d.month, d.day, tzinfo=ZoneInfo(zone)) for d in days]
    by_dateutil = pd.to_datetime(days).tz_localize(f"dateutil/{zone}")
    for table in (
        one_column(moment.isoformat() for moment in moments),
        sw.read({"x": moments}),
        sw.read(pd.DataFrame({"x": by_dateutil})),
    ):
        assert cells(table)["x"] == days
        found = ZoneInfo(table.column("x").unit)
        assert all(m.astimezone(found).utcoffset() == m.utcoffset() for m in moments)


def test_the_hour_that_comes_twice_is_written_back_as_it_was():
    table = one_column(["2024-10-27T02:30:00+02:00", "2024-10-27T02:30:00+01:00"])
    back = sw.clean(table).to_polars()["x"].dt.convert_time_zone("UTC")
    assert back.to_list() == [datetime(2024, 10, 27, hour, 30, tzinfo=UTC) for hour in (0, 1)]


@pytest.mark.parametrize(
    ("written", "zone"),
    [
        (["2024/01/15 8:41:07 PM EST"], "UTC-05:00"),
        (["2024-01-15 20:41:07 CET", "2024-07-15 20:41:07 CEST"], "Europe/Paris"),
        (["2024-01-15 20:41:07 CST", "2024-07-15 20:41:07 CDT"], "America/Chicago"),
        (["2024-01-15 20:41:07 IST"], None),
        (["2024-01-15 20:41:07 GMT", "2024-07-15 20:41:07 IST"], "Europe/Dublin"),
        (["Mon Jan 15 20:41:07 PST 2024"], "UTC-08:00"),
        (["Mon Jan 15 2024 20:41:07 GMT+0100 (Central European Standard Time)"], "UTC+01:00"),
    ],
)
def test_zones_by_their_letters(written, zone):
    table = one_column(written)
    assert (cells(table)["x"][0], table.column("x").unit) == (
        datetime(2024, 1, 15, 20, 41, 7),
        zone,
    )


@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("DOB", [1935, 1990, 2004]),
        ("x", [1937, 1945, 1951]),
        ("x", [1945, 2021, 2030]),
        ("x", [2024, 2035, 2042]),
        ("expected birth", [2035, 2036]),
        ("maturity", [2045, 2050]),
    ],
)
def test_the_century_of_two_digit_years(name, years):
    table = one_column([f"23/06/{year % 100:02}" for year in years], name)
    assert [day.year for day in cells(table)[name]] == years


@pytest.mark.parametrize(
    ("name", "beside", "wanted"),
    [
        ("Month", ["1", "3"], date(2024, 1, 2)),
        ("month name", ["Feb", "April"], date(2024, 2, 1)),
        ("day", ["1", "3"], date(2024, 2, 1)),
        ("month", ["1", "4"], "01/02/2024"),
        ("items", ["1", "3"], "01/02/2024"),
    ],
)
def test_a_column_of_months_or_days_settles_the_order(name, beside, wanted):
    text = f"x,{name}\n01/02/2024,{beside[0]}\n03/04/2024,{beside[1]}\n"
    parted = read_in_parts(io.StringIO(text), ReadOptions(), Apart(tiny_budget(1)))
    assert cells(read(text))["x"][0] == cells(parted)["x"][0] == wanted


def test_dates_with_points_have_the_day_first():
    assert cells(one_column(["01.06.2014", "03.07.2014"]))["x"][0] == date(2014, 6, 1)
    written = ["01.06.14", "03.07.14"]
    assert cells(one_column(written, "Datum"))["Datum"][0] == date(2014, 6, 1)
    assert cells(one_column(written, "section"))["section"] == written


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("date", [1998, 2005, 2024]),
        ("order", [45_366, 45_367, 45_400]),
        ("event_id", [1_710_495_000_123, 1_710_495_000_124]),
        ("debt", [135 * 10**9, 540 * 10**9]),
    ],
)
def test_years_keys_and_amounts_are_no_dates(name, numbers):
    assert list(map(int, cells(one_column(map(str, numbers), name))[name])) == numbers


@pytest.mark.parametrize(
    "day", ["0001-01-01", "1753-01-01", "1900-01-01", "1970-01-01", "2999-12-31"]
)
def test_placeholders_are_missing(day):
    written = ["2023-03-04", day, "2023-05-06"]
    table = one_column(written)
    assert cells(table)["x"] == [date(2023, 3, 4), None, date(2023, 5, 6)]
    assert f'not_na=["x={day}"]' in finding(table, "missing_code").message
    assert cells(one_column(written, not_na=[f"x={day}"]))["x"][1] == date.fromisoformat(day)


@pytest.mark.parametrize(
    "written",
    [["1900-01-01", "1950-01-01", "2000-01-01"], ["1970-01-01", "1974-05-06", "1990-02-03"]],
)
def test_such_a_day_among_its_like_is_a_date(written):
    assert codes(one_column(written)) == []


@pytest.mark.filterwarnings("ignore:The default 'epoch'", "ignore:'epoch' date format")
@pytest.mark.parametrize("orient", ["records", "columns", "split"])
def test_dates_as_pandas_writes_them_in_json(orient):
    days, moments = [date(1965, 3, 1), date(2024, 3, 15)], [datetime(2024, 3, 15, 9, 30, 1)] * 2
    frame = pd.DataFrame(
        {"x": pd.to_datetime(days), "created_at": moments, "cap": [10**12, 2 * 10**12]}
    )
    found = cells(read(frame.to_json(orient=orient, date_format="epoch")))
    assert found == {"x": days, "created_at": moments, "cap": [10**12, 2 * 10**12]}
    if orient != "records":
        indexed = frame.set_index("x").to_json(orient=orient, date_format="epoch")
        assert cells(read(indexed))["column_1"] == days


@pytest.mark.parametrize(
    ("name", "written", "wanted"),
    [
        ("Day", "45366", date(2024, 3, 15)),
        ("date", "2024031509", datetime(2024, 3, 15, 9)),
        ("date", "202403150930", datetime(2024, 3, 15, 9, 30)),
        ("date", "240315093000", 240315093000),
        ("cpu time", "150000000001", 150000000001),
    ],
)
def test_other_long_numbers_do_not_count_from_1970(name, written, wanted):
    assert cells(one_column([written], name))[name] == [wanted]


def test_seconds_since_1970_on_request():
    table = one_column(["1710495000"], types={"x": "date"})
    assert cells(table)["x"] == [datetime(2024, 3, 15, 9, 30)]


def test_durations_are_shown_as_people_write_them():
    table = one_column(["3:41:10", "38:00:00"], "worked")
    assert "38:00:00" in str(sw.head(table))
    described = sw.describe(table, "worked")
    assert "mean of 20:50:35" in described.conclusion
    assert described.tables["columns"][0]["mean"] == 75_035


def test_the_total_of_a_timesheet_is_left_out():
    text = "task,start,hours\na,8:00,7:30\nb,9:00,8:00\nc,17:00,6:15\n"
    assert read(text).n == 3
    table = read(f"{text}Total,,21:45\n")
    assert cells(table)["hours"] == [27_000, 28_800, 22_500]
    assert "total_row" in codes(table)


@pytest.mark.parametrize(
    ("name", "written", "first"),
    [
        ("hired", ["03/14/35", "12/25/61", "07/04/99"], date(1935, 3, 14)),
        ("bdate", ["03/14/35", "12/25/05"], date(1935, 3, 14)),
        ("Datum", ["1.2.24", "3.4.24"], date(2024, 2, 1)),
        ("x", ["1.2.24", "3.4.24"], "1.2.24"),
        ("x", ["2024-01-05 10:00 ET", "2024-07-05 10:00 ET"], datetime(2024, 1, 5, 10)),
        ("x", ["2024-01-05 10:00 ET", "2024-07-05 10:00 PT"], "2024-01-05 10:00 ET"),
    ],
)
def test_what_a_column_or_its_name_tells_of_a_date(name, written, first):
    assert cells(one_column(written, name))[name][0] == first


@pytest.mark.parametrize(
    "beside", ["period,Feb,Apr", "month,2024-02,2024-04", "x,Thursday,Wednesday"]
)
def test_months_or_weekdays_in_any_form_settle_a_date(beside):
    text = "when,{}\n01/02/2024,{}\n03/04/2024,{}\n".format(*beside.split(","))
    assert cells(read(text))["when"] == [date(2024, 2, 1), date(2024, 4, 3)]


@pytest.mark.parametrize("orient", ["columns", "index"])
def test_a_wide_frame_in_json_is_not_turned(orient):
    days = pd.to_datetime(["2024-01-05", "1935-03-14"])
    frame = pd.DataFrame({"day": days, "g": ["a", "b"], "n": [1, 2]}, index=["ann", "bo"])
    found = cells(read(frame.to_json(orient=orient, date_format="iso")))
    assert (found["day"], found["n"]) == (list(days.date), [1, 2])


NAMES = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


@pytest.mark.parametrize(
    ("written", "first", "last"),
    [
        (["Jan-95", "Jul-98"], date(1995, 1, 1), date(1998, 7, 1)),
        (["Dec-99", "Jan-00"], date(1999, 12, 1), date(2000, 1, 1)),
        ([f"{m}-{y}" for y in (21, 22) for m in NAMES], date(2021, 1, 1), date(2022, 12, 1)),
        ([f"{m} '{y}" for y in (18, 19) for m in NAMES[::3]], date(2018, 1, 1), date(2019, 10, 1)),
        # These may as well be days.
        (["Mar-15", "Apr-02", "Jun-21"], "Mar-15", "Jun-21"),
        ([f"{m}-{d:02}" for m in NAMES for d in range(1, 29)], "Jan-01", "Dec-28"),
    ],
)
def test_months_as_a_spreadsheet_shows_them(written, first, last):
    text = "x\n" + "\n".join(written) + "\n"
    backend = Apart(tiny_budget(1 + len(written) // 10))
    parted = read_in_parts(io.StringIO(text), ReadOptions(), backend)
    found = cells(read(text))["x"]
    assert (found[0], found[-1]) == (first, last)
    assert cells(parted)["x"] == found


@pytest.mark.parametrize("form", ["01/{m:02}/{y}", "{m}/1/{y}"])
def test_the_first_of_each_month_settles_the_order(form):
    written = [form.format(m=m, y=y) for y in (1991, 1992) for m in range(1, 13)]
    assert cells(one_column(written))["x"][1] == date(1991, 2, 1)
    # One year's twelve may be the first twelve days of January.
    assert cells(one_column(written[:12]))["x"] == written[:12]


@pytest.mark.parametrize(
    ("name", "written", "first"),
    [
        ("Date", [192607, 192608], date(1926, 7, 1)),
        ("month", [202311, 202312, 202401], date(2023, 11, 1)),
        ("date", [100 * y + m for y in (2005, 2006, 2007) for m in range(1, 13)], date(2005, 1, 1)),
        # These may be days of January 2020, have no such month, or be amounts.
        ("date", [200105, 200106], 200105),
        ("date", [202312, 202313], 202312),
        ("week", [202301, 202302], 202301),
        ("price", [202311, 202312], 202311),
    ],
)
def test_a_year_and_month_in_six_digits(name, written, first):
    text = "\n".join(map(str, [name, *written])) + "\n"
    parted = read_in_parts(io.StringIO(text), ReadOptions(), Apart(tiny_budget(1)))
    assert cells(read(text))[name][0] == cells(parted)[name][0] == first
