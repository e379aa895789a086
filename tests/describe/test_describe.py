"""Expected values are worked by hand."""

from datetime import date

import polars as pl
import pytest
from helpers import assert_same_numbers, row

import statwright as sw


def summary(values, **options):
    return sw.describe({"x": values}, **options).tables["columns"][0]


def test_mode_is_the_lowest_of_the_commonest_and_absent_without_repeats():
    found = summary([5, 5, 2, 2, 9])
    assert (found["mode"], found["mode_count"], found["n_tied_modes"]) == (2, 2, 2)
    assert summary([1, 2, 3])["mode"] is None


@pytest.mark.parametrize(("values", "wanted"), [([2, 8], 4), ([0, 8], 0), ([-2, 8], None)])
def test_geometric_mean(values, wanted):
    assert summary(values)["geometric_mean"] == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("values", "shape"),
    [
        (list(range(20)), "roughly symmetric"),
        ([2**k for k in range(20)], "strongly right-skewed"),
        ([-(k**2) for k in range(20)], "left-skewed"),
        ([0, 1] * 5, "two values"),
        ([3] * 5, "constant"),
        ([1, 2, 9], None),
    ],
)
def test_shape(values, shape):
    assert summary(values)["shape"] == shape


def test_sharpe_ratio():
    assert summary([1, 3, 5], risk_free=1)["sharpe_ratio"] == 1
    assert summary([1, 3, 5], risk_free=1, periods_per_year=4)["sharpe_ratio"] == 2
    assert summary([1, 1, 1], risk_free=0)["sharpe_ratio"] is None
    assert "sharpe_ratio" not in summary([1, 3, 5])


def test_percentile_rank_counts_half_of_the_ties():
    result = sw.describe({"x": [1, 2, 2, 3]}, rank_of=[2, 0, 9])
    assert [r["percentile_rank"] for r in result.tables["percentile_ranks"]] == [50, 0, 100]


def test_infinity_counts_as_missing():
    found = summary([1.0, 3.0, float("inf"), float("nan")])
    assert (found["n"], found["n_missing"], found["mean"]) == (2, 2, 2)


def test_dates_are_iso_text():
    found = summary([date(2020, 1, 1), date(2020, 1, 11), None])
    assert (found["min"], found["median"], found["range"]) == ("2020-01-01", "2020-01-06", 10)


def test_an_ordinal_has_a_median_level_and_no_mean():
    table = sw.read({"x": list("LSMSM")}, types={"x": "ordinal"}, order={"x": list("SML")})
    result = sw.describe(table)
    found = result.tables["columns"][0]
    assert (found["median"], found["max"], found["mean"]) == ("M", "L", None)
    assert [r["cumulative_share"] for r in result.tables["levels"]] == [0.4, 0.8, 1]


def test_an_identifier_has_no_mean():
    found = sw.describe({"patient_id": [11, 12, 13]}).tables["columns"][0]
    assert (found["type"], found["n_distinct"], found["mean"]) == ("identifier", 3, None)


def test_frequencies_of_many_numbers_come_in_bins():
    levels = sw.describe({"x": list(range(100))}, frequencies=True).tables["levels"]
    assert [(r["level"], r["count"]) for r in levels[:2]] == [("[0, 20)", 20), ("[20, 40)", 20)]


def test_rows_with_no_group_are_counted():
    result = sw.describe({"x": [1, 2, 3, None], "g": [10, 9, None, 9]}, by="g")
    assert [(r["group"], r["n"], r["n_missing"]) for r in result.tables["columns"]] == [
        ("9", 1, 1),
        ("10", 1, 0),
    ]
    assert result.n_dropped == 1


def test_duplicates_treat_gaps_as_equal():
    assert sw.describe({"a": [1, 1, 1, 2], "b": [None, None, "x", "x"]}).n_duplicate_rows == 1


def test_names_that_look_like_patterns_are_names():
    data = pl.DataFrame({"*": [1, 3], "^a.*$": [5, 7], "ab": [0, 0]})
    assert row(sw.describe(data), "columns", name="^a.*$")["mean"] == 6


def test_head_of_counts_is_the_head_of_the_expanded_rows():
    counted = sw.head({"g": ["a", "b", "c"], "times": [2, 0, 5]}, n=4, counts_in="times")
    assert_same_numbers(counted, sw.head({"g": list("aaccccc")}, n=4))


def test_crosstab_margins_and_missing_values():
    result = sw.crosstab({"a": ["p", "p", "q", None], "b": [1, 2, 2, 2]}, "a", "b")
    assert (result.n, result.n_dropped) == (3, 1)
    assert [(r["row"], r["count"]) for r in result.tables["row_totals"]] == [("p", 2), ("q", 1)]
    assert row(result, "column_totals", column="2")["share"] == pytest.approx(2 / 3)
    assert result.cramers_v == pytest.approx(0.5)


def test_crosstab_refuses_a_table_too_large_to_read():
    with pytest.raises(sw.StatwrightError, match="250,000 cells"):
        sw.crosstab({"a": range(600), "b": range(600)}, "a", "b")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trim": 10}, "`trim` must be from 0 to 0.5"),
        ({"percentiles": [101]}, "0 to 100"),
        ({"quantile_type": 10}, "`quantile_type`"),
        ({"periods_per_year": 12}, "needs `risk_free`"),
        ({"by": "speces"}, 'Did you mean "species"'),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(sw.StatwrightError, match=message):
        sw.describe(sw.penguins(), **options)
