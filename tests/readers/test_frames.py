import io
import subprocess
import sys
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import codes

import statwright as sw
from readers import cells

STORED = {
    "long": (pl.Series([2**53 + 1, 2**53 + 3]), "identifier", [str(2**53 + 1), str(2**53 + 3)]),
    "byte": (pl.Series([200, 255], dtype=pl.UInt8), "number", [200, 255]),
    "decimal": (pl.Series([Decimal("1.10"), None]), "number", [1.1, None]),
    "single": (pl.Series([0.1, float("nan")], dtype=pl.Float32), "number", [0.1, None]),
    "flag": (pl.Series([True, None]), "category", ["true", None]),
    "wait": (pl.Series([timedelta(minutes=1.5), None]), "number", [90, None]),
    "clock": (pl.Series([time(9, 30), None]), "category", ["09:30:00", None]),
    "day": (pl.Series([datetime(2024, 3, 15), None]), "date", [date(2024, 3, 15), None]),
    "zoned": (
        pl.Series([datetime(2024, 3, 15, 9), None]).dt.replace_time_zone("Asia/Tokyo"),
        "date",
        [datetime(2024, 3, 15, 9), None],
    ),
    "nested": (pl.Series([[1, 2], None]), "text", ["[1, 2]", None]),
    "nothing": (pl.Series([None, None]), "category", [None, None]),
    "digits": (pl.Series(["1", "2"]), "category", ["1", "2"]),
    "money": (pl.Series(["$1,200", ""]), "number", [1200, None]),
    "^a.*$": (pl.Series(["b", "a"], dtype=pl.Enum(["b", "a"])), "category", ["b", "a"]),
}


def saved(write):
    content = io.BytesIO()
    write(content)
    return io.BytesIO(content.getvalue())


@pytest.mark.parametrize(
    "passed",
    [
        lambda frame: frame,
        pl.DataFrame.to_arrow,
        lambda frame: saved(frame.write_parquet),
        lambda frame: saved(frame.write_ipc),
        lambda frame: saved(lambda file: frame.write_ipc_stream(file, compression="zstd")),
    ],
)
def test_stored_types(passed):
    table = sw.read(passed(pl.DataFrame({name: case[0] for name, case in STORED.items()})))
    assert table.types == {name: case[1] for name, case in STORED.items()}
    assert cells(table) == {name: case[2] for name, case in STORED.items()}
    assert [table.column(name).unit for name in ("wait", "zoned")] == ["s", "Asia/Tokyo"]
    assert table.column("^a.*$").levels == ("b", "a")


@pytest.mark.parametrize(
    "passed",
    [
        lambda frame: frame,
        pa.table,
        lambda frame: saved(frame.to_parquet),
        lambda frame: saved(frame.to_feather),
    ],
)
def test_declared_levels_keep_their_order(passed):
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["L", "S", None], ["S", "M", "L"], ordered=True),
            "arm": pd.Categorical(["drug", "placebo", "drug"], ["placebo", "drug"]),
            "stage": pd.Categorical([2, 10, 2], ordered=True),
        }
    )
    table = sw.read(passed(frame))
    assert table.types == {"size": "ordinal", "arm": "category", "stage": "ordinal"}
    levels = [column.levels for column in table.columns.values()]
    assert levels == [("S", "M", "L"), ("placebo", "drug"), ("2", "10")]
    assert cells(table)["size"] == ["L", "S", None]


def test_a_dictionary_that_only_compresses_gives_no_order():
    table = sw.read(pa.table({"g": pa.array(["z", "a", "z"]).dictionary_encode()}))
    assert table.column("g").levels == ("a", "z")


def test_pandas_columns():
    frame = pd.DataFrame(
        {
            "whole": pd.array([1, None], dtype="Int64"),
            "single": pd.array([0.1, None], dtype="Float32"),
            "mixed": [1.5, "N/A"],
            "flag": [True, np.nan],
            "moment": pd.to_datetime(["2024-03-15 09:00", None]).tz_localize("Europe/Paris"),
            "offset": pd.to_datetime(["2024-03-15 09:00+05:30", None]),
            "day": np.array(["2024-03-15", "NaT"], dtype="datetime64[s]"),
            "wait": pd.to_timedelta([2, None], unit="s"),
        },
        index=["Mazda", "Fiat"],
    )
    moment, day = datetime(2024, 3, 15, 9), date(2024, 3, 15)
    first, second = sw.read(frame).to_polars().rows()
    assert first == ("Mazda", 1, 0.1, 1.5, "true", moment, moment, day, 2)
    assert second == ("Fiat", *[None] * 8)


def test_pandas_needs_no_pyarrow():
    script = (
        "import sys; sys.modules['pyarrow'] = None; import pandas as pd, statwright as sw;"
        "frame = pd.DataFrame({'g': ['a'], 'c': pd.Categorical(['x']), 'n': pd.array([1])});"
        "print(sw.read(frame).to_polars().rows())"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ran.stdout == "[('a', 'x', 1)]\n", ran.stderr


def test_python_lists_and_records():
    assert cells(sw.read({"x": [1, 2.5, None], "y": np.arange(3)})) == {
        "x": [1, 2.5, None],
        "y": [0, 1, 2],
    }
    assert cells(sw.read([{"x": 1}, {"y": "a"}])) == {"x": [1, None], "y": [None, "a"]}
    assert codes(sw.read({"x": [1, float("inf")]})) == ["infinite"]


def test_reading_leaves_the_frame_as_it_was():
    frame = pl.DataFrame({"age": [31, 45, 52, -999], "sex": ["m", "M ", "N/A", "m"]})
    before = frame.rows()
    assert cells(sw.read(frame))["age"][-1] is None
    assert frame.rows() == before


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"a": [1], "b": [1, 2]}, "differ in length"),
        ({"a": 1}, "list"),
        (5, "int as a table"),
        ({}, "empty"),
    ],
)
def test_what_is_no_table_is_refused(data, cause):
    with pytest.raises(sw.StatwrightError, match=cause):
        sw.read(data)
