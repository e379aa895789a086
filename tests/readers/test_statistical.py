"""What SPSS, Stata and SAS files know. The number for each date is worked out by hand."""

from datetime import date, datetime

import polars as pl
import pyreadstat
import pytest
from helpers import FIXTURES, codes

import statwright as sw
from readers import cells, finding
from readers.parted import in_parts

WRITERS = {"sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta, "xpt": pyreadstat.write_xport}
DAY = date(2024, 1, 1)
SINCE_1960, SINCE_1582 = (DAY - date(1960, 1, 1)).days, (DAY - date(1582, 10, 14)).days


@pytest.fixture
def saved(tmp_path):
    def write(ending, values, **settings):
        path = tmp_path / f"t.{ending}"
        frame = pl.DataFrame({"x": pl.Series(values, dtype=pl.Float64)})
        WRITERS[ending](frame, path, **{name: {"x": own} for name, own in settings.items()})
        return path

    return write


@pytest.mark.parametrize(
    ("ending", "code", "stored", "wanted"),
    [
        ("dta", "%tdDD/NN/CCYY", SINCE_1960, DAY),
        ("dta", "%-td", -1, date(1959, 12, 31)),
        ("dta", "%tcCCYY-NN-DD_HH:MM", SINCE_1960 * 864e5 + 6e4, datetime(2024, 1, 1, 0, 1)),
        ("dta", "%tC", SINCE_1960 * 864e5 + 27e3, DAY),
        ("dta", "%tcHH:MM", 342e5, "09:30:00"),
        ("dta", "%tcHH:MM", SINCE_1960 * 864e5 + 6e4, datetime(2024, 1, 1, 0, 1)),
        ("dta", "%tw", 64 * 52 + 1, date(2024, 1, 8)),
        ("dta", "%tmMon_CCYY", -1, date(1959, 12, 1)),
        ("dta", "%tq", 64 * 4 + 1, date(2024, 4, 1)),
        ("dta", "%th", 64 * 2 + 1, date(2024, 7, 1)),
        ("dta", "%ty", 2024, 2024),
        ("dta", "%td", 1e20, None),
        *(
            ("sav", code, SINCE_1582 * 86_400, DAY)
            for code in ("MOYR8", "QYR8", "WKYR10", "EDATE10")
        ),
        ("sav", "TIME8", 144_000, 144_000),
        ("sav", "DTIME11", -7200, -7200),
        ("sav", "MONTH9", 3, 3),
        *(
            ("xpt", code, SINCE_1960, DAY)
            for code in ("MONYY7.", "YYQ6.", "WORDDATE18.", "NLDATE20.")
        ),
        *(
            ("xpt", code, SINCE_1960 * 86_400, DAY)
            for code in ("DTDATE9.", "E8601DN10.", "DATETIME22.3")
        ),
        ("xpt", "TIME8.", 144_000, 144_000),
        ("xpt", "TOD8.", 34_200, "09:30:00"),
        ("xpt", "DOLLAR8.2", 5, 5),
    ],
)
def test_formats_of_dates_and_times(saved, ending, code, stored, wanted):
    assert cells(sw.read(saved(ending, [stored], variable_format=code)))["x"] == [wanted]


def test_a_date_that_is_declared_missing(saved):
    day = SINCE_1582 * 86_400
    path = saved("sav", [day, day + 86_400], variable_format="DATE11", missing_ranges=[day])
    assert cells(table := sw.read(path))["x"] == [None, date(2024, 1, 2)]
    assert "x has 2024-01-01" in finding(table, "missing_code").message
    assert cells(sw.read(path, not_na=["x=2024-01-01"]))["x"][0] == DAY


@pytest.mark.parametrize(
    ("values", "labels", "wanted"),
    [
        ([20, 89, 98], {89: "89 or older", 98: "Don't know"}, [20, 89, None]),
        ([1, 9, 8], {8: "Refused"}, [1, 9, None]),
        (
            [0, 2, 97, 98, -1],
            {97: "Vet ikke", 98: "Nekter", -1: "Hoppet"},
            [0, 2, None, None, None],
        ),
        ([20, 40, 99], {99: "99+"}, [20, 40, 99]),
        ([0, 3, 4, 5, 10], {0: "None at all", 10: "No pain relief"}, [0, 3, 4, 5, 10]),
        ([-3, 0, 1, 2], {-3: "Very bad", 3: "Very good"}, [-3, 0, 1, 2]),
        ([1, 2, 3, 4, 5], {3: "Not sure"}, [1, 2, 3, 4, 5]),
    ],
)
def test_a_labelled_code_is_no_measurement(saved, values, labels, wanted):
    path = saved("dta", values, variable_value_labels=labels)
    assert cells(sw.read(path))["x"] == wanted
    assert cells(sw.read(path, as_written=True))["x"] == values


def test_dont_know_is_a_category_but_has_no_rank(saved):
    labels = {1: "low", 2: "fair", 3: "high", 8: "Don't know"}
    path = saved("sav", [1, 3, 8], variable_value_labels=labels)
    assert sw.read(path).column("x").levels == tuple(labels.values())
    assert cells(sw.read(path, types={"x": "number"}))["x"] == [1, 3, None]
    table = sw.read(
        saved("sav", [1, 3, 8], variable_value_labels=labels, variable_measure="ordinal")
    )
    assert table.column("x").levels == ("low", "fair", "high")
    assert 'labels "Don\'t know"' in finding(table, "missing_code").message


@pytest.mark.parametrize(
    ("name", "weight"), [("weighted.zsav", "survey_weight"), ("weighted.por", "WT")]
)
def test_the_weight_of_a_compressed_and_of_a_portable_file(name, weight):
    path = FIXTURES / "saved" / name
    table = sw.read(path)
    assert table.structure.weights == in_parts(path).source.details["weight"] == weight
    assert sw.clean(table).table.structure.weights == weight
    assert table.to_polars().row(1)[-5:] == ("York", "female", 2, 38 * 3600, 2)
    # PSPP: DESCRIPTIVES score.
    result = sw.describe(table, table.names()[-3])
    assert result.values["estimate"] == pytest.approx(1.7)
    assert "survey_design" not in codes(result)
    assert "survey_design" in codes(sw.describe(table, design=False))


def test_a_sample_keeps_the_weight_of_its_file():
    table = sw.read(FIXTURES / "saved" / "weighted.zsav")
    half = sw.sample(table, n=2).table.to_polars()
    assert half["design_weight"].to_list() == list(half["survey_weight"] * table.n / 2)
    # PSPP: DESCRIPTIVES score.
    every = sw.sample(table, n=table.n).table
    assert sw.describe(every, table.names()[-3]).values["estimate"] == pytest.approx(1.7)


def test_a_whole_weight_may_count_cases(tmp_path):
    path = tmp_path / "t.sav"
    pyreadstat.write_sav(pl.DataFrame({"x": [1.0, 2.0], "w": [3.0, 1.0]}), path)
    content = path.read_bytes()
    path.write_bytes(content[:76] + b"\2" + content[77:])
    assert sw.describe(path, "x").values["estimate"] == 1.25
    counted = sw.describe(path, "x", counts_in="w")
    assert (counted.tables["columns"][0]["mean"], codes(counted)) == (1.25, [])


def test_sas_labels_come_from_the_catalog():
    table = sw.read(FIXTURES / "saved" / "people.sas7bdat")
    assert cells(table) == {"sex": ["female", "male"], "month": [DAY, date(2024, 2, 1)]}
