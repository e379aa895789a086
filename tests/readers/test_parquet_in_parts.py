"""Expected values are those of the reader that holds the whole table in memory."""

import gzip
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import Apart, tiny_budget

import statwright as sw
from readers import cells
from readers.parted import assert_read_alike, in_parts
from statwright.readers.options import ReadOptions
from statwright.readers.parted.inputs import InputFile, fit_in_memory
from statwright.readers.parted.sources import parts_of_frame
from statwright.readers.reader import files_in

N = 60
KINDS = {
    "whole": [None, *range(N - 1)],
    "^a$": [at / 7 for at in range(N)],
    "text": [f"é{at % 9}" for at in range(N)],
    "flag": [at % 3 == 0 for at in range(N)],
    "day": [date(2024, 1, 1 + at % 28) for at in range(N)],
    "moment": pa.array(
        [datetime(2024, 1, 1, at % 24) for at in range(N)], pa.timestamp("ms", "CET")
    ),
    "clock": [time(at % 24) for at in range(N)],
    "took": [timedelta(seconds=at) for at in range(N)],
    "price": [Decimal(at) / 4 for at in range(N)],
    "bytes": [b"\0" * (at % 3) for at in range(N)],
    "list": [[at, None] for at in range(N)],
    "record": [{"a": at, "b": "x"} for at in range(N)],
    "map": pa.array([[("a", at)] for at in range(N)], pa.map_(pa.string(), pa.int32())),
    "nothing": [None] * N,
    "small": pa.array(range(N), pa.uint8()),
    "coded": pa.array([f"k{at // 20}" for at in range(N)]).dictionary_encode(),
    "": pa.array([0.1] * N, pa.float32()),
}


@pytest.mark.parametrize("group", [1, 9, N])
def test_every_dtype_in_row_groups_of_any_size(group, tmp_path):
    pq.write_table(pa.table(KINDS), path := tmp_path / "t.parquet", row_group_size=group)
    raw = assert_read_alike(path, rows=200 if group == 1 else 12)
    assert 1 < len(raw.sizes) < N / 2 or group > 1
    assert max(raw.sizes) < N


def test_declared_levels_keep_their_order(tmp_path):
    sizes = ["L", None, "S"] * 10 + ["M"]
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(sizes, ["XS", "S", "M", "L"], ordered=True),
            "kind": pd.Categorical(sizes, ["M", "S", "L"]),
            "grade": pd.Categorical([3, 1, 2] * 10 + [1], ordered=True),
        }
    )
    frame.to_parquet(path := tmp_path / "pandas.parquet", row_group_size=8)
    assert assert_read_alike(path).types["size"] == "ordinal"
    coded = {"enum": pl.Enum(["XS", "S", "M", "L"]), "plain": pl.Categorical}
    pl.DataFrame(dict.fromkeys(coded, sizes), coded).write_parquet(path := tmp_path / "pl.parquet")
    assert_read_alike(path)


def test_long_text_makes_parts_of_fewer_rows(tmp_path):
    pq.write_table(pa.table({"text": ["x" * 5000] * 400}), path := tmp_path / "t.parquet")
    assert max(assert_read_alike(path, rows=1000).sizes) < 25


def test_text_that_shrank_well_counts_at_its_true_size(tmp_path):
    texts = [f"{at:x>2000}" for at in range(2000)]
    pq.write_table(pa.table({"t": texts}), path := tmp_path / "t.parquet", compression="zstd")
    inputs = [InputFile.of(file, ReadOptions()) for file in files_in(path)]
    assert [fit_in_memory(inputs, memory) for memory in ("20MB", "1GB")] == [False, True]


def test_a_folder_of_parts_is_one_table(tmp_path):
    (folder := tmp_path / "sales").mkdir()
    parts = [
        {"x": [1, 2] * 9, "y": [1.5, 2] * 9},
        {"x": pa.array([], pa.int64()), "y": pa.array([], pa.float64())},
        {"X": [3.5], "y": pa.array([None], pa.string()), "z": ["a"]},
    ]
    for at, part in enumerate(parts):
        pq.write_table(pa.table(part), folder / f"part-{at:05}.snappy.parquet")
    (folder / "_SUCCESS").touch()
    (folder / ".part-00000.snappy.parquet.crc").write_bytes(b"crc")
    assert sum(assert_read_alike(folder).sizes) == sw.read(folder).n == 19


def test_the_keys_of_folders_are_columns(tmp_path):
    keys = ["year=2023/site=a%2Fb", "year=2024/site=007", "year=__HIVE_DEFAULT_PARTITION__/site=c"]
    for at, key in enumerate(keys):
        (folder := tmp_path / "sales" / key).mkdir(parents=True)
        pq.write_table(pa.table({"x": [at]}), folder / "part-0.parquet")
    assert_read_alike(tmp_path / "sales")
    table = sw.read(tmp_path / "sales")
    wanted = {"x": [0, 1, 2], "year": [2023, 2024, None], "site": ["a/b", "007", "c"]}
    assert (table.name, cells(table)) == ("sales", wanted)


def test_packed_and_damaged_files(tmp_path, write):
    pq.write_table(pa.table({"x": range(500)}), path := tmp_path / "t.parquet")
    content = path.read_bytes()
    assert_read_alike(write(gzip.compress(content), "t.parquet.gz"), rows=100)
    for harmed in (content[:-30], content[:7], content[:5] + bytes(200) + content[205:]):
        for read in (sw.read, in_parts):
            with pytest.raises(sw.StatwrightError, match=r"bad\.parquet: it is damaged"):
                read(write(harmed, "bad.parquet"))


def test_a_lazy_frame_is_streamed():
    frame = pl.LazyFrame({"x": range(40)}).filter(pl.col("x") % 2 == 0)
    raw = parts_of_frame(frame, Apart(tiny_budget()))
    assert pl.concat(raw.columns["x"].gather()).to_list() == list(range(0, 40, 2))
    assert max(raw.sizes) <= 7
