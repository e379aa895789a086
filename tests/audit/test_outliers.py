import numpy as np
import polars as pl
import pytest
from helpers import codes

import statwright as sw

METHODS = ["mad", "z", "iqr", "percentile", "mahalanobis", "mixture", "cluster"]
JOINT = METHODS[4:]


def rows(result):
    return sorted(row["row"] for row in result.tables["outliers"])


def cloud(n=200, seed=3):
    rng = np.random.default_rng(seed)
    height = rng.uniform(155, 185, n)
    return np.column_stack([height, height - 100 + rng.uniform(-3, 3, n)]).round(1)


def frame(points):
    return pl.DataFrame(np.asarray(points, dtype=float), schema=["height", "weight"], orient="row")


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_a_wild_row_from_the_command(command, write, method):
    points = cloud()
    points[41] = 170, 7000
    write("height,weight\n150,\n" + frame(points).write_csv(include_header=False))
    answer = command(f"outliers t.csv weight --method {method} --json -o chart.svg").json
    found = {row["row"]: row for row in answer["tables"]["outliers"]}
    assert (found[43]["column"], found[43]["value"]) == ("weight", 7000)
    assert len(found) <= 1 + (method == "cluster") or method == "percentile"
    assert (answer["values"]["n"], answer["values"]["n_dropped"]) == (200, 1)


def test_fences_by_hand():
    result = sw.outliers({"x": [4, 5, 5, 6, 6, 7, 7, 8, 30]}, method="iqr")
    assert (result.lower_fence, result.upper_fence) == (5 - 1.5 * 2, 7 + 1.5 * 2)
    assert result.tables["outliers"][0]["score"] == (30 - 7) / 2


@pytest.mark.parametrize("shift", [0, 0.1, 1.3, 1000.7])
def test_a_value_on_a_fence_as_written_is_inside(shift):
    values = [round(value + shift, 1) for value in (0, 0.3, 0.3, 0.4, 0.4, 0.4, 0.5, 0.5, 0.8)]
    assert sw.outliers({"x": values}, method="iqr").n_outliers == 0


def test_masking_fools_z_which_says_so_but_not_the_default():
    data = {"x": [*np.linspace(9, 11, 17), 100, 101, 102]}
    assert rows(sw.outliers(data)) == [18, 19, 20]
    fooled = sw.outliers(data, method="z")
    assert (fooled.n_outliers, codes(fooled)) == (0, ["masking"])
    assert codes(sw.outliers({"x": [1, 2, 3, 4, 1e9]}, method="z")) == ["masking"]


def test_masking_fools_the_classical_distance_but_not_the_default():
    points = cloud()
    points[:30] += 0, 25
    assert rows(sw.outliers(frame(points), method="mahalanobis")) == list(range(1, 31))
    assert sw.outliers(frame(points), method="mahalanobis", classical=True).n_outliers == 0


@pytest.mark.parametrize("method", ["mahalanobis", "mixture"])
def test_a_row_that_is_odd_only_in_combination(method):
    data = frame([*cloud(), (182, 58)])
    assert sw.outliers(data).n_outliers == 0
    assert rows(sw.outliers(data, method=method)) == [201]


@pytest.mark.parametrize("method", ["mixture", "cluster"])
@pytest.mark.parametrize("clusters", [None, 2])
def test_rows_between_two_groups_and_far_beyond_them(method, clusters):
    blobs = np.random.default_rng(1).uniform(-1, 1, (60, 2)) + np.repeat([0, 20], 30)[:, None]
    data = frame([*blobs, (10, 10), (900, 900), (901, 900)])
    result = sw.outliers(data, method=method, clusters=clusters)
    assert (rows(result), result.n_clusters) == ([61, 62, 63], 2)


def test_a_redundant_column_adds_no_degree_of_freedom():
    data = frame([*cloud(), (182, 58)])
    wider = data.with_columns(total=pl.col("height") + pl.col("weight") + 7)
    both = [sw.outliers(table, method="mahalanobis", classical=True) for table in (data, wider)]
    assert both[1].df == 2
    assert both[1].tables["outliers"][0]["score"] == pytest.approx(
        both[0].tables["outliers"][0]["score"]
    )


def test_skew_is_named_and_a_log_scale_cures_it():
    data = {"price": np.random.default_rng(0).lognormal(3, 1, 500)}
    assert "log=True" in sw.outliers(data).findings[0].message
    assert sw.outliers(data, log=True).n_outliers < sw.outliers(data).n_outliers / 10


def test_a_column_with_most_values_equal():
    result = sw.outliers({"x": [5] * 20 + [4, 6, 50]})
    assert (rows(result), codes(result)) == ([23], ["no_spread"])
    assert sw.outliers({"x": [5] * 20}).n_outliers == 0


def test_codes_and_row_numbers_are_left_out_unless_named():
    data = frame(cloud()).with_columns(rare=np.arange(200) // 199, no=np.arange(1, 201))
    assert sw.outliers(data).findings[0].columns == ("rare", "no")
    assert rows(sw.outliers(data, "rare")) == [200]


def test_counts_weigh_rows_and_keep_their_numbers(command, write):
    write("x,times\n1,0\n5,40\n6,50\n7,40\n30,2\n")
    answer = command("outliers t.csv --counts-in times --json").json
    assert [(row["row"], row["count"]) for row in answer["tables"]["outliers"]] == [(5, 2)]


@pytest.mark.parametrize("method", ["percentile", *JOINT])
def test_a_long_table_gives_a_small_chart_and_repeats_exactly(method):
    data = frame(np.random.default_rng(0).standard_t(5, (30_000, 2)))
    options = {"method": method, "most": 50, "seed": 7}
    options |= {"clusters": 1} if method in ("mixture", "cluster") else {}
    result = sw.outliers(data, **options)
    assert result == sw.outliers(data, **options)
    assert len(result.tables["outliers"]) == 50 < result.n_outliers
    assert ("random sample of 5,000" in str(result)) == (method in JOINT)
    charts = [chart for figure in result.charts for chart in getattr(figure, "charts", [figure])]
    assert max(len(layer.x) for chart in charts for layer in chart.layers) <= 51 * 51


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("g", "a number is needed"),
        ("--method grubbs", "--method takes"),
        ("--alpha 0.01", "goes with --method mahalanobis, mixture or chi2"),
        ("--method percentile --threshold 95", "below 50"),
        ("--threshold 0", "above 0"),
        ("--seed -1", "0 or more"),
        ("--log", "above 0"),
        ("--method mixture --clusters 4", "do not form 4 groups"),
        ("x k --method cluster", "one value"),
        ("x gaps --method mahalanobis", "needs 8 complete rows"),
    ],
)
def test_refusals_name_the_cause(command, write, flags, cause):
    write(
        "x,g,k,gaps\n"
        + "".join(f"{i * i},{'ab'[i % 2]},1,{i % 2 if i < 4 else ''}\n" for i in range(12))
    )
    ran = command(f"outliers t.csv {flags}")
    assert ran.status == 2
    assert cause in ran.err


def test_the_chi_square_score_is_the_textbooks():
    """By hand: the means are 4 and 10, so the last row has 6² / 4 + 3² / 10."""
    found = sw.outliers(
        {"a": [1, 2, 3, 10], "b": [9, 8, 10, 13]}, "a", "b", method="chi2", threshold=5
    )
    (only,) = found.tables["outliers"]
    assert (only["row"], only["column"], only["score"]) == (4, "a", pytest.approx(9.9))
    with pytest.raises(sw.StatwrightError, match="has negative values"):
        sw.outliers({"a": [1, -2, 5, 9]}, method="chi2")


def test_the_chi_square_cutoff_holds_for_counts_and_for_amounts_in_any_unit():
    rng = np.random.default_rng(1)
    counts = dict(zip("abc", rng.poisson([30, 80, 200], (4000, 3)).T, strict=True))
    found = sw.outliers(counts, method="chi2", alpha=0.05)
    assert found.threshold == pytest.approx(7.815, rel=0.04)  # qchisq(0.95, 3)
    amounts = counts | {"a": 1000 * (counts["a"] + counts["b"])}
    assert 160 < sw.outliers(amounts, method="chi2", alpha=0.05).n_outliers < 240
