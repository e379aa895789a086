"""An install without extras. Expected levels are those that pandas was given."""

import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from helpers import in_batches

import statwright as sw
from readers.parted import assert_read_alike
from readers.test_parquet_in_parts import KINDS

SIZES, KINDS_OF = ["XS", "S", "M", "L", "größer"], ["M", "S", "L"]


@pytest.fixture
def hide(monkeypatch):
    """Once it is called, the module cannot be imported."""

    def hidden(module):
        for name in [module, *(name for name in sys.modules if name.startswith(f"{module}."))]:
            monkeypatch.setitem(sys.modules, name, None)

    return hidden


def levelled():
    sizes = ["L", None, "S"] * 30 + ["M"]
    return pd.DataFrame(
        {
            "size": pd.Categorical(sizes, SIZES, ordered=True),
            "kind": pd.Categorical(sizes, KINDS_OF),
            "none": pd.Categorical([None] * 91, pd.Index([], dtype="str")),
            "x": np.arange(91) / 4,
        }
    )


@pytest.mark.parametrize("compression", ["snappy", "zstd", "gzip", "brotli", "lz4", None])
def test_the_levels_of_pandas_keep_their_order(compression, tmp_path, hide):
    levelled().to_parquet(
        path := tmp_path / "t.parquet", compression=compression, row_group_size=70
    )
    hide("pyarrow")
    table = sw.read(path)
    size, kind = table.column("size"), table.column("kind")
    assert (size.type, list(size.levels)) == ("ordinal", SIZES)
    assert (kind.type, list(kind.levels)) == ("category", KINDS_OF)
    assert_read_alike(path, rows=12)


@pytest.mark.parametrize("options", [{"use_dictionary": False}, {"data_page_version": "2.0"}])
def test_levels_are_those_that_pyarrow_reads(options, tmp_path, hide):
    """The second chunk has another dictionary, so the writer goes on with plain values."""
    chunks = (
        pa.DictionaryArray.from_arrays([1, 0, 1], levels, ordered=True)
        for levels in (["low", "high", "unused"], ["top", "bottom"])
    )
    pq.write_table(
        pa.table({"x": pa.chunked_array(chunks)}), path := tmp_path / "t.parquet", **options
    )
    expected = sw.read(pq.read_table(path)).column("x")
    hide("pyarrow")
    assert sw.read(path).column("x") == expected


@pytest.mark.parametrize("group", [9, 60])
def test_ordinary_parquet_is_read_in_parts(group, tmp_path, hide):
    pq.write_table(pa.table(KINDS), path := tmp_path / "t.parquet", row_group_size=group)
    hide("pyarrow")
    assert max(assert_read_alike(path, rows=12).sizes) < 60


def test_frames_and_the_report_need_no_extra(hide):
    frame = levelled().drop(columns="none")
    frames = frame, pl.DataFrame({"x": frame["x"].to_numpy(), "g": ["a", "b"] * 45 + ["a"]})
    expected = [sw.report(own).to_dict() for own in frames]
    hide("pyarrow")
    assert [sw.report(own).to_dict() for own in frames] == expected


@pytest.mark.parametrize(
    "use",
    [
        lambda folder: sw.read(folder / "t.feather"),
        lambda folder: sw.read(folder / "zoned.parquet"),
        lambda folder: sw.read({"x": [1, 2]}).to_pandas(),
        lambda folder: sw.sample(in_batches({"x": range(50)}), n=40, output=folder / "out.parquet"),
    ],
)
def test_a_message_names_the_arrow_extra(use, tmp_path, hide):
    rows = pa.table({"at": pa.array([0, 1], pa.timestamp("s", "+05:30"))})
    pyarrow.feather.write_feather(rows, tmp_path / "t.feather")
    pq.write_table(rows, tmp_path / "zoned.parquet")
    hide("pyarrow")
    with pytest.raises(sw.StatwrightError, match=r'needs an extra.*pip install "\.\[arrow\]"$'):
        use(tmp_path)
    assert not (tmp_path / "out.parquet").exists()


def test_only_a_country_needs_the_holidays_extra(hide):
    hide("holidays")
    days = {"d": ["2024-12-25", "2024-12-27"]}
    own = sw.clean(days, recipe=sw.Recipe().holiday("d", dates=["2024-12-25"]))
    assert own.to_polars()["d_holiday"].to_list() == [1, 0]
    with pytest.raises(sw.StatwrightError, match=r'pip install "\.\[holidays\]"'):
        sw.clean(days, recipe=sw.Recipe().holiday("d", country="US"))
