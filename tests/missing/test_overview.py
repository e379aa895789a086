import numpy as np
import polars as pl
import pytest
from helpers import FIXTURES, codes, row

import statwright as sw

GAPPED = pl.read_csv(FIXTURES / "missing.csv")


def with_chance_gaps(seed, n=300):
    rng = np.random.default_rng(seed)
    data = {name: rng.normal(size=n) for name in "xyz"} | {"g": rng.choice(list("abc"), n)}
    gaps = (np.flatnonzero(rng.random(n) < 0.15) for _ in data)
    return pl.DataFrame([pl.Series(*item).scatter(next(gaps), None) for item in data.items()])


def test_the_command_explains_the_mechanisms_and_never_claims_mar(command):
    text = " ".join(command(f"missing {FIXTURES / 'missing.csv'}").out.split())
    assert "The gaps are not completely at random: where" in text
    assert all(name in text for name in ("(MCAR)", "(MAR)", "(MNAR)", "never for MAR"))


def test_differences_are_the_means_on_each_side_of_a_gap():
    found = row(sw.missing(GAPPED), "differences", missing="y", column="z")
    for field, rows in (
        ("with_gap", pl.col("y").is_null()),
        ("without_gap", pl.col("y").is_not_null()),
    ):
        assert found[field] == pytest.approx(GAPPED.filter(rows)["z"].mean())


def test_chance_gaps_seldom_raise_an_alarm():
    tables = [with_chance_gaps(seed) for seed in range(30)]
    assert sum("not_mcar" in codes(sw.missing(table)) for table in tables) <= 5
    assert sum("dropped_rows_differ" in codes(sw.regress(t, "y ~ x")) for t in tables) <= 4


def test_one_wild_value_among_a_few_gaps_is_no_difference():
    x = np.random.default_rng(2).normal(size=2000)
    x[0] = 25
    result = sw.missing({"x": x, "y": [None] * 8 + list(range(1992))})
    assert row(result, "differences", column="x")["p_value"] > 0.05


def test_a_model_says_when_dropping_rows_changes_who_is_in_it():
    (found,) = [f for f in sw.regress(GAPPED, "y ~ x").findings if f.code == "dropped_rows_differ"]
    assert (found.columns, found.count) == (("x", "y"), len(GAPPED) - len(GAPPED.drop_nulls()))


def test_a_column_that_others_determine_is_left_out_of_em():
    result = sw.missing(GAPPED.with_columns(double=pl.col("z") * 2))
    assert result.statistic == pytest.approx(sw.missing(GAPPED).statistic)
    assert any("leave out double" in note for note in result.notes)


def test_columns_never_seen_together_have_no_covariance():
    result = sw.missing({"a": [1, 2, 4, None, None, None], "b": [None, None, None, 1, 5, 2]})
    assert row(result, "covariances", first="a", second="b")["covariance"] is None


def test_text_and_empty_columns_are_counted():
    data = {"note": [f"note {i}" for i in range(39)] + [None], "void": [None] * 40, "x": range(40)}
    result = sw.missing(data)
    assert [column["n_missing"] for column in result.tables["columns"]] == [1, 40, 0]
    assert sw.missing(data, "x").conclusion.startswith("No value is missing")
