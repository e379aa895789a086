"""Tables and results, as a pandas or Polars user meets them."""

import json

import pandas as pd
import polars as pl
import pytest

import statwright as sw
from statwright.core import cells
from statwright.core.blocks import Grid


def test_a_results_table_is_a_list_and_either_frame():
    rows = sw.crosstab({"a": list("xxy"), "b": list("ppq")}, "a", "b").tables["cells"]
    assert isinstance(rows, list)
    assert [row["count"] for row in rows] == [2, 0, 0, 1]
    assert rows.to_pandas().to_dict("records") == rows.to_polars().to_dicts() == rows
    assert json.loads(json.dumps(rows)) == rows


def test_a_results_table_cannot_be_changed_but_its_frame_can():
    rows = sw.describe({"x": [1, 2, 4]}).tables["columns"]
    with pytest.raises(TypeError, match="cannot be changed"):
        rows.sort(key=str)
    frame = rows.to_pandas()
    frame["n"] = 0
    assert rows[0]["n"] == 3


def test_a_field_of_mixed_types_reaches_polars_whole():
    rows = sw.Result("m", "c", tables={"t": [{"a": 1, "b": 1}, {"a": 2.5, "b": "x"}]}).tables["t"]
    assert rows.to_polars().to_dict(as_series=False) == {"a": [1.0, 2.5], "b": ["1", "x"]}


def test_a_table_keeps_its_types_and_level_order_in_both_frames():
    typed = {"size": ["S", "L", None], "x": [1.5, None, 3], "day": ["2024-01-31"] * 3}
    table = sw.read(typed, types={"size": "ordinal"}, order={"size": ["S", "M", "L"]})
    frame = table.to_pandas()
    assert list(frame["size"].cat.categories) == ["S", "M", "L"]
    assert frame["size"].cat.ordered
    assert frame.isna().sum().to_dict() == {"size": 1, "x": 1, "day": 0}
    assert frame["day"][0] == pd.Timestamp("2024-01-31")
    assert table.to_polars()["size"].dtype == pl.Enum(["S", "M", "L"])


def test_a_notebook_shows_both_as_tables_in_which_text_stays_text():
    table = sw.read({"<b>name</b>": ["<script>x</script>", "b"] * 3})
    for shown in (table, sw.head(table).tables["rows"]):
        page = shown._repr_html_()
        assert "<table>" in page
        assert "&lt;script&gt;x" in page
        assert "<script>x" not in page
        assert "<b>name" not in page


def test_a_cell_keeps_its_number_beside_its_format():
    grid = Grid.of(
        [{"term": "a", "n": 1200, "p_value": 1e-9}, {"term": "b", "n": 7, "p_value": None}]
    )
    assert [str(cell) for cell in grid.rows[0]] == ["a", "1,200", "< 0.001"]
    assert [[cells.sort_key(cell) for cell in row] for row in grid.rows] == [
        [None, 1200, 1e-9],
        [None, 7, None],
    ]
    assert grid.sides == "lrr"
