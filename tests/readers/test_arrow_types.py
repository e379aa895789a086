"""Arrow's and Parquet's less usual types. Expected values are pandas' own, or follow by eye."""

import struct
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import statwright as sw
from readers import cells, read
from readers.parted import assert_read_alike

DAY = 86_400


@pytest.fixture
def parquet(tmp_path, capfd):
    """Saves a table, and gives its cells once they prove the same in parts."""

    def saved(table, change=bytes):
        path = tmp_path / "t.parquet"
        pq.write_table(pa.table(table), path, row_group_size=9)
        path.write_bytes(change(path.read_bytes()))
        assert_read_alike(path)
        assert capfd.readouterr().err == ""
        return cells(sw.read(path))

    return saved


@pytest.mark.filterwarnings("ignore:Period.*B.* deprecated")
@pytest.mark.parametrize(
    "step", ["Y", "Y-JUN", "Q", "Q-MAR", "M", "W", "W-WED", "B", "D", "h", "min"]
)
def test_a_period_is_its_start(parquet, step):
    periods = pd.Series([*pd.period_range("1969-11-30 22:00", periods=30, freq=step), None])
    frame = pd.DataFrame({"x": periods.astype(f"period[{step}]")})
    wanted = cells(sw.read({"x": frame["x"].dt.start_time}))
    assert parquet(frame) == cells(sw.read(frame)) == wanted
    assert cells(sw.read(pl.DataFrame(pa.table(frame)))) == wanted


def test_extension_types_need_no_pandas(tmp_path):
    frame = pd.DataFrame({"m": pd.period_range("2024-01", periods=1, freq="M")})
    frame.assign(i=pd.interval_range(0, 1)).to_parquet(tmp_path / "t.parquet")
    script = "import statwright as sw; print(*sw.read('t.parquet').to_polars().row(0))"
    ran = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert (ran.stdout, ran.stderr) == ("2024-01-01 (0, 1]\n", "")


def test_bins_keep_their_order():
    table = sw.read(pa.table(pd.DataFrame({"x": pd.cut([15, 1], [0, 5, 10, 20])})))
    assert table.column("x").levels == ("(0, 5]", "(5, 10]", "(10, 20]")
    assert cells(table)["x"] == ["(10, 20]", "(0, 5]"]


def test_wide_decimals_and_a_zone_without_a_name(parquet):
    table = {
        "wide": pa.array([Decimal("1.5"), None], pa.decimal256(50, 5)),
        "few": pa.array([3, -4], pa.decimal256(50, 0)),
        "key": pa.array([10**45 + 1, 10**45 + 2], pa.decimal256(50, 0)),
        "east": pa.array([0, None], pa.timestamp("ms", "+05:30")),
        "west": pa.array([0, None], pa.timestamp("ns", "-03:30")),
        "deep": pa.array([[Decimal(1)], None], pa.list_(pa.decimal256(50, 0))),
        "level": pa.array(["b", None]).dictionary_encode(),
    }
    assert parquet(table) == {
        "wide": [1.5, None],
        "few": [3, -4],
        "key": [str(10**45 + 1), str(10**45 + 2)],
        "east": [datetime(1970, 1, 1, 5, 30), None],
        "west": [datetime(1969, 12, 31, 20, 30), None],
        "deep": ['["1"]', None],
        "level": ["b", None],
    }


def test_intervals_are_seconds(parquet):
    spans = pa.array([(14, 1, 10**9), None], pa.month_day_nano_interval())
    assert cells(sw.read(pa.table({"x": spans})))["x"] == [426 * DAY + 1, None]
    # pyarrow writes no interval, so these bytes get that converted type, 21, after their name.
    stored = pa.table({"span": pa.array([struct.pack("<3I", 1, 2, 500), None], pa.binary(12))})

    def as_interval(content):
        size = int.from_bytes(content[-8:-4], "little") + 2
        marked = content[:-8].replace(b"\x18\x04span\x00", b"\x18\x04span\x25\x2a\x00")
        return marked + struct.pack("<I", size) + b"PAR1"

    assert parquet(stored, as_interval)["span"] == [32 * DAY + 0.5, None]


@pytest.mark.parametrize(
    ("column", "wanted"),
    [
        (pa.array([1, 0], pa.int8()).cast(pa.bool8()), ["true", "false"]),
        (pa.array([bytes(16)] * 2, pa.uuid()), ["0" * 32] * 2),
        (pa.array(["[1]", "{}"], pa.json_()), ["[1]", "{}"]),
        (pa.RunEndEncodedArray.from_arrays([2], [7]), [7, 7]),
        (pa.array([[1], []], pa.list_view(pa.int8())), ["[1]", "[]"]),
        (pa.array(["a", "b"], pa.string_view()).dictionary_encode(), ["a", "b"]),
        (pa.array([0, DAY * 1000], pa.date64()), [date(1970, 1, 1), date(1970, 1, 2)]),
    ],
    ids=lambda value: str(getattr(value, "type", "")),
)
def test_other_types(column, wanted):
    assert cells(sw.read(pa.table({"x": column})))["x"] == wanted


def test_a_named_index_is_a_column(parquet):
    frame = pd.DataFrame({"x": range(30)}, pd.RangeIndex(2000, 2060, 2, name="year"))
    wanted = {"year": list(range(2000, 2060, 2)), "x": list(range(30))}
    assert parquet(frame) == cells(sw.read(pa.table(frame))) == cells(sw.read(frame)) == wanted
    assert list(parquet(frame.rename_axis(None))) == ["x"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_text_with_control_bytes(tmp_path, encoding):
    content = ("note,x\n" + "the café\x1as late,1\n" * 20).encode(encoding)
    assert cells(read(content)) == {"note": ["the café\x1as late"] * 20, "x": [1] * 20}
    (tmp_path / "t.csv").write_bytes(content)
    assert_read_alike(tmp_path / "t.csv")
