"""Rows under a label such as All. Expected figures are worked from the rows by hand."""

import numpy as np
import polars as pl
import pytest
from helpers import codes

import statwright as sw

YEARS = range(2001, 2013)


def deaths(label="All", unlisted=0, name="cause"):
    """Causes a, b and c have 1, 2 and 7 times the year's number, and some go unlisted."""
    sizes = {"a": 1, "b": 2, "c": 7, label: 10 + unlisted}
    rows = [
        (year, state, cause, size * (year - 1991) * (1 + at))
        for year in YEARS
        for at, state in enumerate(("North", "South"))
        for cause, size in sizes.items()
    ]
    return pl.DataFrame(rows, ["year", "state", name, "sales"], orient="row")


@pytest.mark.parametrize("label", ["All", "Total", "all causes", "World"])
def test_a_total_is_not_added_to_its_parts(label):
    found = sw.trend(deaths(label), "sales")
    assert found.current == 10 * 21 * 3
    assert "total_label" in codes(found)
    assert sw.pivot(deaths(label), "sales", rows="state").total == 10 * 186 * 3
    assert sw.forecast(deaths(label), "sales", ahead=1).tables["forecast"][0][
        "estimate"
    ] == pytest.approx(10 * 22 * 3, rel=0.03)


def test_the_parts_are_kept_when_they_are_asked_for():
    found = sw.pivot(deaths(), "sales", rows="cause")
    assert found.total == 10 * 186 * 3
    assert [cell["value"] for cell in found.tables["cells"]] == [558, 1116, 3906]


def test_the_totals_count_where_their_parts_fall_short():
    assert sw.trend(deaths(unlisted=10), "sales").current == 20 * 21 * 3
    assert sw.trend(deaths(unlisted=10), "sales", by="cause").current == 10 * 21 * 3


def test_every_row_counts_without_a_structure():
    assert sw.trend(deaths(), "sales", structure=False).current == 20 * 21 * 3


def test_rows_without_a_label_stay_among_the_parts():
    data = pl.concat([deaths(), deaths().head(1).with_columns(cause=None)])
    assert sw.pivot(data, "sales", rows="cause").total == 10 * 186 * 3 + 10


@pytest.mark.parametrize("target", [None, "sales"])
def test_a_report_says_what_it_leaves_out(target):
    found = sw.report(deaths(unlisted=10), target=target, predict=False)
    said = " ".join([found.conclusion, *(row["text"] for row in found.tables["highlights"])])
    assert "the others make up 50% of their sales. Those rows are left out" in said
    assert "from 300 in 2001 to 630 in 2012" in said


def test_an_arm_that_got_all_treatments_is_no_total():
    assert sw.trend(deaths(name="treatment"), "sales").current == 20 * 21 * 3


@pytest.mark.parametrize("seed", range(5))
def test_an_answer_called_all_is_no_total(seed):
    rng = np.random.default_rng(seed)
    answers = np.tile(["Few", "Some", "All"], 40)
    data = {"friends": answers, "code": np.tile([1, 2, 3], 40), "cost": rng.integers(1, 50, 120)}
    assert sw.pivot(data, "cost", rows="friends").total == data["cost"].sum()
    found = sw.report(data, target="cost", predict=False)
    assert found.n == 120
