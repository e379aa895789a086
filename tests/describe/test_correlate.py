from itertools import permutations

import numpy as np
import polars as pl
import pytest
from helpers import codes, in_batches, row
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

import statwright as sw

ORACLES = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}
CELL = st.none() | st.integers(0, 6).map(float)


@given(st.lists(st.tuples(CELL, CELL), min_size=20, max_size=60), st.sampled_from(list(ORACLES)))
def test_complete_pairs_agree_with_scipy(cells, method):
    complete = [pair for pair in cells if None not in pair]
    assume(len(complete) > 9 and all(len(set(side)) > 1 for side in zip(*complete, strict=True)))
    wanted = ORACLES[method](*zip(*complete, strict=True))
    frame = pl.DataFrame(cells, schema={"x": pl.Float64, "y": pl.Float64}, orient="row")
    result = sw.correlate(in_batches(frame), "x", "y", method=method)
    assert result.n == len(complete)
    assert result.estimate == pytest.approx(wanted.statistic, abs=1e-12)
    assert result.p_value == pytest.approx(wanted.pvalue, abs=1e-7)


@pytest.mark.parametrize("method", ["spearman", "kendall"])
def test_few_tied_rows_get_the_p_value_of_all_orderings(method):
    x, y = [1, 2, 2, 3, 5, 5], [1, 1, 3, 2, 4, 6]
    sizes = [abs(ORACLES[method](x, order).statistic) for order in permutations(y)]
    result = sw.correlate({"x": x, "y": y}, method=method)
    assert result.exact
    assert result.p_value == pytest.approx(np.mean(np.array(sizes) >= sizes[0] - 1e-12))


def test_four_rows_in_step_prove_little():
    result = sw.correlate({"x": [1, 2, 3, 4], "y": [2, 4, 8, 16]}, method="spearman")
    assert result.p_value == pytest.approx(2 / 24)
    assert "do not show" in result.conclusion


def test_a_pair_far_from_its_columns_centre_keeps_its_digits():
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=(2, 30))
    data = {"x": [*x, 1e12, 3e12], "y": [*y, None, None], "z": list(range(32))}
    found = row(sw.correlate(data), "pairs", x="x", y="y")
    assert found["estimate"] == pytest.approx(stats.pearsonr(x, y).statistic, rel=1e-12)


def test_a_column_that_is_constant_within_the_pair_has_no_correlation():
    data = {"x": [0.1, 0.1, 0.1, 7.3], "y": [1, 2, 4, None], "z": [1, 3, 2, 5]}
    result = sw.correlate(in_batches(data, 2))
    assert row(result, "pairs", x="x", y="y")["estimate"] is None
    assert "undefined" in codes(result)
    with pytest.raises(sw.StatwrightError, match="x is constant"):
        sw.correlate(data, "x", "y")


@pytest.mark.parametrize("method", ["pearson", "spearman", "kendall", "covariance"])
def test_intervals_cover(method):
    rng, r = np.random.default_rng(2), 0.6
    truth = {"spearman": 6 / np.pi * np.arcsin(r / 2), "kendall": 2 / np.pi * np.arcsin(r)}.get(
        method, r
    )
    covered = []
    for _ in range(200):
        x, y = (np.sqrt(r) * rng.normal(size=(60, 1)) + np.sqrt(1 - r) * rng.normal(size=(60, 2))).T
        result = sw.correlate({"x": x, "y": y}, method=method)
        covered.append(result.conf_low < truth < result.conf_high)
    assert 0.91 <= np.mean(covered) <= 0.99


def test_one_named_column_meets_every_other_number():
    pairs = sw.correlate(sw.penguins(), "body_mass_g").tables["pairs"]
    assert [(pair["x"], pair["n"]) for pair in pairs] == [("body_mass_g", 342)] * 4


def test_an_ordinal_counts_by_its_order():
    data = {"size": ["S", "M", "L", "XL"], "kg": [1, 2, 4, 9]}
    table = sw.read(data, types={"size": "ordinal"}, order={"size": data["size"]})
    assert sw.correlate(table, "size", "kg", method="spearman").estimate == 1


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        (("species", "year"), {}, '"species" is a category'),
        (("year", "year"), {}, "named twice"),
        ((), {"level": 95}, "give 0.95"),
        ((), {"method": "person"}, "takes pearson"),
    ],
)
def test_mistakes_are_named(columns, options, message):
    with pytest.raises(sw.StatwrightError, match=message):
        sw.correlate(sw.penguins(), *columns, **options)


def test_a_clustered_covariance_allows_for_its_estimated_spreads():
    """Clusters that mean nothing leave its interval about as wide as that of independent rows."""
    x, noise = np.random.default_rng(1).normal(size=(2, 400))
    rows = {"x": x, "y": x + noise / 3, "ward": np.arange(400) % 80}
    plain, grouped = (
        sw.correlate(rows, "x", "y", method="covariance", challenge=False, **options)
        for options in ({"structure": False}, {"cluster": "ward"})
    )
    assert grouped.conf_high - grouped.conf_low == pytest.approx(
        plain.conf_high - plain.conf_low, rel=0.25
    )
