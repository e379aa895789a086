import numpy as np
import polars as pl
import pytest
from helpers import FIXTURES, PENGUINS, codes, row

import statwright as sw

rng = np.random.default_rng(0)
ITEMS = pl.read_csv(FIXTURES / "learning.csv")
CLOUD = pl.DataFrame(rng.normal(size=(150, 3)), ["a", "b", "c"])
BLOBS = CLOUD + pl.DataFrame(np.repeat(9 * np.eye(3), [70, 50, 30], axis=0))


def test_the_number_of_factors_is_that_above_noise():
    found = sw.reduce(ITEMS, method="factor")
    assert (found.n_components, codes(found)) == (2, [])
    assert [chart.title for chart in found.charts] == ["Scree", "Biplot"]
    assert "no_structure" in codes(sw.reduce(CLOUD))


@pytest.mark.parametrize("method", ["pca", "factor"])
def test_rotation_keeps_what_is_explained(method):
    found = [sw.reduce(ITEMS, method=method, rotation=r) for r in ("none", "varimax", "promax")]
    shared = [[column["communality"] for column in r.tables["columns"]] for r in found]
    assert np.ptp(shared, axis=0).max() < 1e-9
    assert np.ptp([r.variance_share for r in found]) < 1e-9


@pytest.mark.parametrize(("verb", "column"), [("reduce", "PC2"), ("cluster -k 2", "cluster")])
def test_new_columns_line_up_with_the_rows(command, verb, column):
    assert command(f"{verb} {PENGUINS} -o out.csv").status == 0
    written, source = (pl.read_csv(path, null_values="NA") for path in ("out.csv", PENGUINS))
    assert written.select(source.columns).equals(source)
    assert written[column].is_null().equals(source["body_mass_g"].is_null())
    assert "Wrote out.md" in command(f"{verb} {PENGUINS} -o out.md").out


@pytest.mark.parametrize("method", ["kmeans", "hierarchical", "mixture"])
def test_clear_groups_are_found_and_profiled(method):
    found = sw.cluster(BLOBS.with_columns(kind=pl.Series(["p"] * 70 + ["q"] * 80)), method=method)
    assert [r["cluster"] for r in found.tables["rows"]] == [1] * 70 + [2] * 50 + [3] * 30
    assert row(found, "profile", cluster=3, name="c")["mean"] == pytest.approx(
        BLOBS[120:, 2].mean()
    )
    assert row(found, "clusters", cluster=3)["description"].startswith("high c")
    assert row(found, "labels", cluster=1)["commonest"] == "p"
    assert "weak_clusters" not in codes(found)


def test_one_cloud_is_not_passed_off_as_groups():
    assert "weak_clusters" in codes(sw.cluster(CLOUD))
    assert "weak_clusters" in codes(sw.cluster(CLOUD, "a", k=2))
    assert "few_values" in codes(sw.cluster({"x": CLOUD["a"], "coin": [0, 1] * 75}))
    assert sw.cluster(CLOUD, method="mixture").k == 1


def test_a_large_table_is_fitted_on_a_stated_sample():
    found = sw.cluster(BLOBS.with_columns(times=1000), k=3, counts_in="times")
    assert [r["n"] for r in found.tables["clusters"]] == [70_000, 50_000, 30_000]
    assert (found.n_sampled, codes(found)) == (20_000, ["sampled"])


def test_unequal_units_are_a_finding_without_scaling():
    assert "unequal_scales" in codes(sw.reduce(PENGUINS, scale=False))


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (lambda: sw.reduce(ITEMS, method="factor", components=4), "3 factors at most"),
        (lambda: sw.reduce(ITEMS.with_columns(t=ITEMS["q1"] * 2), method="factor"), "q1 and t"),
        (lambda: sw.reduce(CLOUD.with_columns(k=1), "a", "k"), "k has only one value"),
        (lambda: sw.cluster({"x": [1, 1, 2, 2, 2]}, k=3), "allow 2 at most"),
        (lambda: sw.cluster(CLOUD, linkage="single"), 'goes with method="hierarchical"'),
    ],
)
def test_mistakes_are_named(run, message):
    with pytest.raises(sw.StatwrightError, match=message):
        run()


def test_a_prediction_in_time_names_the_guess_whose_score_it_gives():
    rng = np.random.default_rng(0)
    rows = {"year": 1950 + np.arange(40), "x": rng.normal(size=40), "y": rng.normal(size=40)}
    verdict, _, score = sw.learn(rows, target="y", model="linear").conclusion.partition(": ")
    assert "guessing the mean" in verdict
    assert "for guessing the mean" in score
