"""Expected values are those of the reader that holds the whole file in memory."""

import bz2
import gzip
import io
import lzma
import sys

import pytest
from helpers import assert_same_numbers

import statwright as sw
from readers import cells
from readers.messy import messy_file
from readers.parted import assert_read_alike
from readers.test_layout import ONLY_MESSY, REFUSED, SAME_TABLE
from readers.test_sources import zipped
from statwright.engine.disk import Disk
from statwright.engine.parted import PartedEngine

LAYOUTS = [text for text, _ in (*SAME_TABLE.values(), *ONLY_MESSY, *REFUSED) if len(text) < 9999]
LONG = "g,x\n" + "".join(f"{'abc'[at % 3] * 60},{at / 8}\n" for at in range(9000))


@pytest.mark.parametrize("text", LAYOUTS, ids=lambda text: repr(text[:30]))
def test_each_layout_cut_every_few_bytes(text, write):
    assert_read_alike(write(text if isinstance(text, bytes) else text.encode()), 1, Disk)


@pytest.mark.parametrize("seed", range(20))
def test_a_mixture_of_habits(seed, write):
    content, options = messy_file(seed)
    assert_read_alike(write(content), 5 + seed % 9, **options)


@pytest.mark.parametrize(
    "ending",
    [
        b"a,1,2\n",
        b"a\n",
        b'"a,1\nb,2\n',
        b'5" nail,1\n"a,b",2\n',
        b"Gr\xf6\xdfe,1\n",
        b"\xc3\xa9,1",
    ],
)
def test_what_only_the_end_of_a_long_file_shows(ending, write):
    assert_read_alike(write(LONG.encode() + ending), 8000, Disk)


def test_a_wrong_encoding_is_refused_with_the_line(write):
    path = write(b"g,x\n" + b"a,1\n" * 99 + b"\xe9,2\n")
    assert "line 101 is not valid" in assert_read_alike(path, encoding="utf-8")


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lzma.compress, lambda text: zipped({"t.csv": text})]
)
def test_packed_files_whole_and_cut_short(pack, write):
    content = pack(LONG[:3000].encode())
    assert len(assert_read_alike(write(content, "packed"), 30).sizes) > 1
    assert "damaged" in assert_read_alike(write(content[:-20], "packed"))


def test_several_files_long_and_short(write, tmp_path):
    write("Title\nday,x\n" + "01/02/2024,1.5\n" * 30 + "13/02/2024\n", "part1.csv")
    write("day,x\n", "part2.csv")
    write(gzip.compress(b"X;Day;y\n2,5;13/02/2024;7\n"), "part3.csv.gz")
    write('[{"day": "14/02/2024", "x": 3}]', "part4.json")
    assert sum(assert_read_alike(tmp_path / "part*", 12).sizes) == 33


def test_the_budget_decides_and_the_answers_stay(write, monkeypatch):
    path, packed = write(LONG), gzip.compress(LONG.encode(), 1)
    whole = sw.read(path, memory="1GB")
    assert not isinstance(whole.engine, PartedEngine)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(packed)))
    for data in (path, "-", io.StringIO(LONG), whole.to_polars().lazy()):
        table = sw.read(data, memory=2_000_000)
        assert isinstance(table.engine, PartedEngine)
        assert cells(table) == cells(whole)
    assert_same_numbers(sw.describe(table), sw.describe(whole))


def test_a_bad_size_is_refused_whatever_the_file(command, write):
    write("x\n1\n")
    assert command("head t.csv --memory 1GB").status == 0
    assert "--memory takes a size" in command("head t.csv --memory lots").err


def test_a_format_that_is_read_whole_is_refused_only_past_the_budget(write):
    records = ",".join([f'{{"x": 1234{" " * 999}}}'] * 1200)
    path = write(f"[{records}]", "t.json")
    assert sw.read(path, memory="2MB").n == 1200
    with pytest.raises(sw.StatwrightError, match="Save it as CSV or Parquet"):
        sw.read(path, memory="1MB")


def test_a_temporary_copy_that_cannot_be_made_is_explained(monkeypatch, tmp_path):
    monkeypatch.setattr("statwright.readers.spool.spill_folder", lambda: str(tmp_path / "gone"))
    with pytest.raises(sw.StatwrightError, match="set TMPDIR"):
        sw.read(io.StringIO(LONG), memory="1MB")
