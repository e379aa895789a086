"""Pivot tables, against R, Polars and arithmetic by hand."""

import zipfile
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from helpers import codes, published, row

import statwright as sw

DAYS = [date(2022, 10, 1) + timedelta(day) for day in range(0, 823, 2)]
LEDGER = pl.DataFrame({"day": DAYS}).with_columns(
    shop=pl.Series(["north", "south", None, "north"] * 103),
    sales=(pl.col("day").dt.year() - 2020) * 10,
    customer_id=pl.int_range(pl.len()) % 7,
)


def test_means_and_their_margins_are_rs():
    found = sw.pivot(
        published("datasets", "warpbreaks"),
        "breaks",
        rows="wool",
        columns="tension",
        statistic="mean",
    )
    # with(warpbreaks, tapply(breaks, list(wool, tension), mean)), and the same by each alone.
    assert row(found, "cells", row="A", column="L")["value"] == pytest.approx(44.55556, abs=1e-5)
    assert row(found, "row_totals", row="B")["value"] == pytest.approx(25.25926, abs=1e-5)
    assert found.total == pytest.approx(28.14815, abs=1e-5)
    assert "highest for L (36.39) and lowest for H (21.67)" in found.conclusion


@pytest.mark.parametrize(
    ("asked", "worked"),
    [
        ({"statistic": "sum"}, pl.col("y").sum()),
        ({"statistic": "count"}, pl.col("y").count()),
        ({"statistic": "distinct"}, pl.col("y").drop_nulls().n_unique()),
        ({"statistic": "max"}, pl.col("y").max()),
        ({"quantile": 0.3}, pl.col("y").quantile(0.3, "linear")),
    ],
)
def test_each_cell_and_total_is_that_of_its_own_rows(asked, worked):
    rng = np.random.default_rng(0)
    labels = {name: rng.choice(list("pqr"), 300) for name in "abc"}
    frame = pl.DataFrame(labels | {"y": pl.Series(rng.integers(0, 40, 300)).scatter([1, 5], None)})
    found = sw.pivot(frame, "y", rows=["a", "b"], columns="c", **asked)
    for a, b, c, value in frame.group_by("a", "b", "c").agg(worked).rows():
        assert row(found, "cells", row=f"{a} / {b}", column=c)["value"] == pytest.approx(value)
    for c, value in frame.group_by("c").agg(worked).rows():
        assert row(found, "column_totals", column=c)["value"] == pytest.approx(value)
    assert (found.total, found.n_dropped) == (pytest.approx(frame.select(worked).item()), 2)


def test_rows_without_a_label_stay_in_the_total():
    found = sw.pivot(LEDGER, "sales", rows="shop")
    assert found.total == LEDGER["sales"].sum()
    assert sum(own["share"] for own in found.tables["cells"]) == pytest.approx(1)
    assert row(found, "cells", row="(missing)")["n"] == 103


def test_an_unfinished_period_gets_no_growth():
    found = sw.pivot(LEDGER, "sales", rows="shop", columns="day:year")
    # 183 days of 30 in 2023, and 183 of 40 in 2024. The table begins in October 2022.
    growth = [own["growth"] for own in found.tables["column_totals"]]
    assert growth == [None, None, pytest.approx(1 / 3)]
    assert "partial_period" in codes(found)
    assert "In 2024 it was 7,320, 33.3% higher than in 2023." in found.conclusion


def test_a_key_is_counted_and_a_weight_is_used():
    assert sw.pivot(LEDGER, "customer_id", rows="shop").total == 7
    survey = {"g": list("ab") * 6, "y": [1, 2] * 6, "survey_weight": [10, 30] * 6}
    assert sw.pivot(survey, "y", rows="g").total == 6 * 10 + 6 * 2 * 30
    assert sw.pivot(survey, "y", rows="g", structure=False).total == 18


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({}, "Name the groups"),
        ({"rows": "shop", "columns": "shop"}, "named twice"),
        ({"rows": "shop", "show": "growth"}, "needs one time"),
        ({"rows": "shop", "show": "share", "statistic": "mean"}, "add up to a total"),
    ],
)
def test_what_cannot_be_shown_is_refused(options, said):
    with pytest.raises(sw.StatwrightError, match=said):
        sw.pivot(LEDGER, "sales", **options)


def test_the_mean_of_censored_times_is_refused():
    with pytest.raises(sw.StatwrightError, match="cut short"):
        sw.pivot(published("KMsurv", "larynx"), "time", rows="stage", statistic="mean")


def test_a_workbook_holds_the_figures_as_numbers(tmp_path):
    path = sw.pivot(LEDGER, "sales", rows="shop", columns="day:year").save(tmp_path / "p.xlsx")
    assert b"<v>7320</v>" in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")
