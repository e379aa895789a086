import json
import os
from dataclasses import FrozenInstanceError

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import FIXTURES

import statwright as sw


def test_undefined_numbers_are_null_and_numpy_becomes_plain():
    result = sw.Result("m", "c", {"a": np.nan, "b": -np.inf, "c": np.int64(3), "d": np.arange(2)})
    assert json.loads(result.to_json())["values"] == {"a": None, "b": None, "c": 3, "d": [0, 1]}


def test_a_result_is_frozen():
    result = sw.describe(sw.penguins())
    with pytest.raises(FrozenInstanceError):
        result.method = "other"
    with pytest.raises(TypeError, match="cannot be changed"):
        result.tables["columns"][0]["n"] = 0


def test_an_unknown_value_offers_the_likely_one():
    with pytest.raises(AttributeError, match='Did you mean "n_rows"'):
        _ = sw.describe(sw.penguins()).n_row


def test_tables_load_into_frames():
    rows = sw.crosstab(sw.penguins(), "species", "island").tables["cells"]
    assert pd.DataFrame(rows)["count"].sum() == pl.DataFrame(rows)["count"].sum() == 344


def test_a_result_stored_in_format_1_opens_whole():
    stored = FIXTURES / "result-format-1.json"
    result = sw.load(stored)
    assert result.to_dict() == json.loads(stored.read_text("utf-8"))
    assert "Adelie" in str(result)


@pytest.mark.parametrize(
    ("content", "message"),
    [('{"format": 2}', "Upgrade"), ('{"format": 1, "meth', "not a whole"), ("[]", "not a whole")],
)
def test_a_damaged_or_newer_result_is_refused(write, content, message):
    with pytest.raises(sw.StatwrightError, match=message):
        sw.load(write(content, "r.json"))


def test_a_failed_write_leaves_the_old_file(tmp_path, write, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    old = write("old", "r.md")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(sw.StatwrightError, match="No space"):
        sw.head(sw.penguins()).save(old)
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(old, "old")]


def test_the_input_is_never_written_over(tmp_path, write):
    source = write("x\n1\n2\n")
    (tmp_path / "link.md").symlink_to(source)
    with pytest.raises(sw.StatwrightError, match="it is the input"):
        sw.describe(source).save(tmp_path / "link.md")
    assert source.read_text() == "x\n1\n2\n"
