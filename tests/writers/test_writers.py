import zipfile
from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import statwright as sw
from statwright.engine.parts import IN_MEMORY, Parts
from statwright.writers import text, workbook, writer

ENDINGS = ["csv", "tsv", "parquet", "xlsx", "jsonl"]
RISKY = ["=1+1", "+A1", "-A1", "@LEN(A1)", "'=kept", "''-x", "it's", "<r>a</r>", "a\nb", 'q"r']


def write_table(frame, *where):
    writer.write_table(Parts.whole(frame), *where)


def round_trip(frame, path):
    write_table(frame, path)
    return sw.read(path, as_written=True).to_polars()


@pytest.mark.parametrize("ending", ENDINGS)
def test_numbers_codes_and_dates_come_back_exactly(tmp_path, ending):
    rng = np.random.default_rng(1)
    frame = pl.DataFrame(
        {
            "number": [
                0.1 + 0.2,
                -1 / 3,
                None,
                *(rng.normal(size=47) * 10.0 ** rng.integers(-99, 99, 47)),
            ],
            "whole": [-5, 0, None, *range(47)],
            "code": ["007", "010", None, *(f"{k:03}" for k in range(47))],
            "long": [2**53 + 1 + k for k in range(50)],
            "day": [date(1850, 1, 2), *[date(2024, 2, 29)] * 49],
            "moment": [datetime(2024, 2, 29, 13, 5, 7)] * 50,
        }
    )
    back = round_trip(frame, tmp_path / f"t.{ending}")
    for name in ("number", "whole", "day", "moment"):
        assert back[name].to_list() == frame[name].to_list()
    for name in ("code", "long"):
        assert back[name].cast(pl.String).to_list() == frame[name].cast(pl.String).to_list()


@pytest.mark.parametrize("ending", ENDINGS)
def test_text_that_looks_like_a_formula_comes_back_unchanged(tmp_path, ending):
    frame = pl.DataFrame({"=head": RISKY, "-x": [-1] * len(RISKY)})
    back = round_trip(frame, tmp_path / f"t.{ending}")
    assert back.cast(pl.String).to_dict(as_series=False) == frame.cast(pl.String).to_dict(
        as_series=False
    )


def test_a_spreadsheet_finds_no_formula(tmp_path):
    frame = pl.DataFrame({"=head": ["=1+1", "\tx"], "n": [-1, 2]})
    write_table(frame, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text() == "'=head,n\n'=1+1,-1\n'\tx,2\n"
    write_table(
        pl.DataFrame({"a": ["=1+1", "{=1}", "<r></is><f>1</f><is></r>"]}), tmp_path / "t.xlsx"
    )
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "t.xlsx").read("xl/worksheets/sheet1.xml")


@settings(max_examples=15)
@given(st.lists(st.text("='+-@a1,\"", min_size=1, max_size=5), min_size=1, max_size=6))
def test_any_text_survives_csv(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    write_table(pl.DataFrame({"text": cells, "n": range(len(cells))}), path)
    assert sw.read(path, separator=",").source.cells.gather()[0][0].to_list() == cells


@pytest.mark.parametrize("ending", ENDINGS)
def test_lists_and_infinities_are_not_lost(tmp_path, ending):
    frame = pl.DataFrame({"items": [[1, 2], [3]], "ratio": [float("inf"), 1.5]})
    back = round_trip(frame, tmp_path / f"t.{ending}")
    assert back["ratio"].cast(pl.String).cast(float).to_list() == [float("inf"), 1.5]
    assert "3" in str(back["items"][1])


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_name_that_looks_like_a_pattern_is_only_a_name(tmp_path, ending):
    write_table(pl.DataFrame({"^a$": ["=x"], "*": [2]}), tmp_path / f"t.{ending}")
    write_table(pl.DataFrame({"^a$": ["=x"], "*": [2]}), tmp_path / "t.csv")
    assert (tmp_path / f"t.{ending}").stat().st_size
    assert (tmp_path / "t.csv").read_text() == "^a$,*\n'=x,2\n"


def test_a_failure_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def fail(frames, file, work):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(writer, "write_json_lines", fail)
    (tmp_path / "t.jsonl").write_text("old")
    with pytest.raises(sw.StatwrightError, match="No space"):
        write_table(pl.DataFrame({"a": [1]}), tmp_path / "t.jsonl")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_input_is_safe_under_another_name(write, tmp_path):
    (tmp_path / "link.csv").symlink_to(path := write("a\n1\n"))
    with pytest.raises(sw.StatwrightError, match="it is the input"):
        write_table(pl.DataFrame({"a": [2]}), tmp_path / "link.csv", [path])


@pytest.mark.parametrize(
    "frame",
    [pl.DataFrame({"a": np.zeros(workbook.MOST_ROWS + 1)}), pl.DataFrame({"a": ["x" * 32_768]})],
    ids=["rows", "text"],
)
def test_what_a_sheet_cannot_hold_is_refused(tmp_path, frame):
    with pytest.raises(sw.StatwrightError, match="A sheet holds at most"):
        write_table(frame, tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("late", [0, 25])
def test_accents_get_the_mark_by_which_excel_knows_utf_8(tmp_path, monkeypatch, late):
    """Also when the first accent comes after several parts were written."""
    monkeypatch.setattr(text, "_BLOCK", 16)
    frame = pl.DataFrame({"a, b": ["Bonn"] * late + ["Köln"] * (40 - late), "n": range(40)})
    path = tmp_path / "t.csv"
    writer.write_table(Parts.made(IN_MEMORY, 4, lambda at: frame.slice(10 * at, 10)), path)
    assert path.read_bytes() == frame.write_csv().encode("utf-8-sig")
    assert sw.read(path).to_polars().rows() == frame.rows()
    assert pd.read_csv(path).to_dict("list") == frame.to_dict(as_series=False)
    write_table(frame.select("n"), path)
    assert path.read_bytes().isascii()
