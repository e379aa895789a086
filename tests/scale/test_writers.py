import errno
from contextlib import contextmanager

import polars as pl
import pytest
from helpers import in_batches

import statwright as sw
from scale import sales
from statwright.engine.parts import Parts
from statwright.writers import workbook, writer
from statwright.writers.beside import write_beside

ENDINGS = ["csv", "tsv", "parquet", "xlsx", "jsonl"]


def awkward():
    """The last rows alone hold an infinity and a whole number too long for a sheet."""
    late = {"ratio": [0.5] * 29 + [float("inf")], "long": [1] * 29 + [2**60]}
    size = pl.Series("size", ["s", "l"] * 15, dtype=pl.Enum(["s", "m", "l"]))
    return sales().head(30).hstack(pl.DataFrame(late)).hstack([size])


def in_slices(frame, ends=(0, 0, 7, 7, 20, 30)):
    backend = in_batches({"a": [1]}).pieces().backend
    return Parts.made(backend, len(ends) - 1, lambda at: frame[ends[at] : ends[at + 1]])


def assert_same_file(first, second):
    if first.suffix == ".parquet":
        assert pl.read_parquet(first).schema == pl.read_parquet(second).schema
        assert pl.read_parquet(first).equals(pl.read_parquet(second))
    elif first.suffix == ".xlsx":
        assert pl.read_excel(first).equals(pl.read_excel(second))
    else:
        assert first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize("ending", ENDINGS)
def test_parts_make_the_same_file_as_one_frame(tmp_path, ending):
    writer.write_table(Parts.whole(awkward()), whole := tmp_path / f"whole.{ending}")
    writer.write_table(in_slices(awkward()), parted := tmp_path / f"parted.{ending}")
    assert_same_file(parted, whole)


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_columns_are_added_part_by_part(tmp_path, ending):
    paths = [tmp_path / f"{name}.{ending}" for name in "ab"]
    for path, table in zip(paths, (sw.read(awkward()), in_batches(awkward())), strict=True):
        rows = table.pieces([]).map(lambda p: pl.DataFrame({"row": p.collect([]).row_numbers}))
        write_beside(table, rows, ["row"], path)
    assert_same_file(*paths)


def test_a_sheet_is_refused_once_the_parts_pass_its_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 15)
    with pytest.raises(sw.StatwrightError, match="has at least 20"):
        writer.write_table(in_slices(awkward()), tmp_path / "t.xlsx")


@pytest.mark.parametrize("ending", ["csv", "parquet", "jsonl"])
def test_a_full_disk_is_named_and_leaves_no_file(tmp_path, monkeypatch, ending):
    class Full:
        closed = False

        def write(self, content):
            raise OSError(errno.ENOSPC, "No space left on device")

        def flush(self):
            pass

    @contextmanager
    def filling(path, replacing=writer.replacing):
        with replacing(path):
            yield Full()

    monkeypatch.setattr(writer, "replacing", filling)
    with pytest.raises(sw.StatwrightError, match="No space left"):
        writer.write_table(in_slices(awkward()), tmp_path / f"t.{ending}")
    assert not list(tmp_path.iterdir())
