import hashlib
import json

import numpy as np
import polars as pl
import pytest
from helpers import assert_same_numbers, in_batches

import statwright as sw
from statwright.reports.target import checksums


def costs(n=600):
    rng = np.random.default_rng(8)
    size, site = rng.normal(size=n), rng.integers(0, 14, n)
    cost = np.exp(size + site / 7 + rng.normal(size=n))
    return pl.DataFrame(
        {"cost": cost, "rating": np.log(cost), "size": size, "site": [f"s{at}" for at in site]}
    )


@pytest.mark.parametrize(("target", "other"), [("cost", "rating"), ("rating", "cost")])
def test_medians_and_means_read_the_same(target, other):
    data = costs().drop(other)
    tables = in_batches(data, 250), data
    parted, whole = (sw.report(table, target=target, predict=False) for table in tables)
    assert_same_numbers(parted, whole)
    assert parted.to_markdown() == whole.to_markdown()


@pytest.mark.parametrize("rows", [1, 9, 10, 35, 60])
def test_the_checksum_is_as_documented_in_any_parts(rows, monkeypatch):
    monkeypatch.setattr(checksums, "_BLOCK_CELLS", 10)
    blocks = {}
    for number in range(1, 61):
        blocks[number // 10] = blocks.get(number // 10, "") + f"{number * 3}\n"
    digests = (hashlib.sha256(f"{at}\n{text}".encode()) for at, text in blocks.items())
    total = sum(int(digest.hexdigest(), 16) for digest in digests)
    wanted = hashlib.sha256(json.dumps(["x", None, total]).encode()).hexdigest()
    table = in_batches(pl.DataFrame({"x": range(3, 183, 3)}), rows)
    assert checksums.checksums(table) == {"the table as read": wanted}


def test_a_folder_of_files_that_share_a_name(tmp_path):
    for year, half in enumerate(costs().drop("rating").iter_slices(300), 2023):
        (folder := tmp_path / "costs" / f"year={year}").mkdir(parents=True)
        half.write_parquet(folder / "part-0.parquet")
    result = sw.report(tmp_path / "costs", target="cost", predict=False)
    files = [row["file"] for row in result.tables["checksums"]]
    assert files == ["year=2023/part-0.parquet", "year=2024/part-0.parquet"]
    assert result.tables["commands"][1]["command"] == "statwright audit costs"
