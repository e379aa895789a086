"""A long Parquet file's labels take a short cut, which must change nothing."""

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


def test_files_with_different_labels_stack(tmp_path):
    for label in ("north", "south"):
        pl.DataFrame({"g": [label] * LONG}).write_parquet(tmp_path / f"{label}.parquet")
    assert sw.read(tmp_path / "*.parquet").column("g").levels == ("north", "south")
