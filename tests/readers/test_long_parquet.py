"""A long Parquet file's labels and dates take a short cut, which must change nothing."""

from datetime import datetime

import polars as pl
import pytest

import statwright as sw

LONG = 60_000


@pytest.mark.parametrize(
    ("name", "usual", "last", "options"),
    [
        ("g", ["south", "North", None], "south", {}),
        ("g", ["south", "north"], "east", {}),
        ("g", ["south", "north"], "South ", {}),
        ("g", ["south", "SOUTH", "N/A"], "south", {}),
        ("g", ["1.5", "2.5"], "1.5", {}),
        ("g", ["south", "north"], "south", {"na": ["north"]}),
        ("g", ["south", "north"], "south", {"types": {"g": "text"}}),
        ("g", ["south", "north"], "south", {"order": {"g": ["south", "north"]}}),
        ("patient_id", ["south", "north"], "south", {}),
        ("^g$", ["south", "north"], "south", {}),
    ],
)
def test_reads_as_the_same_frame_does(tmp_path, name, usual, last, options):
    frame = pl.DataFrame({name: [*usual * (LONG // len(usual)), last], "x": range(LONG + 1)})
    frame.write_parquet(path := tmp_path / "t.parquet")
    got, wanted = sw.read(path, **options), sw.read(frame, **options)
    assert (got.columns, got.findings) == (wanted.columns, wanted.findings)
    assert got.to_polars()[name].to_list() == wanted.to_polars()[name].to_list()
    assert got.source.cells.gather()[0][0].dtype == pl.String


@pytest.mark.parametrize("unit", ["ms", "us", "ns"])
@pytest.mark.parametrize(
    ("last", "dtype"),
    [(datetime(1969, 7, 20), pl.Date), (datetime(1969, 7, 20, 0, 0, 0, 1000), pl.Datetime)],
)
def test_times_are_dates_only_if_the_last_is_a_midnight_too(tmp_path, unit, last, dtype):
    days = pl.Series([datetime(1965, 3, 1), None, datetime(1971, 1, 2)] * LONG + [last])
    frame = pl.DataFrame({"when": days.dt.cast_time_unit(unit)})
    frame.write_parquet(path := tmp_path / "t.parquet")
    for table in (sw.read(path), sw.read(frame)):
        assert table.series("when").dtype == dtype
        assert table.series("when").cast(pl.Datetime("us")).equals(days)
        assert table.source.cells.gather()[0][0].equals(frame["when"], check_dtypes=True)


def test_files_with_different_labels_stack(tmp_path):
    for label in ("north", "south"):
        pl.DataFrame({"g": [label] * LONG}).write_parquet(tmp_path / f"{label}.parquet")
    assert sw.read(tmp_path / "*.parquet").column("g").levels == ("north", "south")
