"""Clusters of numbers and labels, their saved models, and the steps that add them to a table."""

import numpy as np
import polars as pl
import pytest
from helpers import codes, finding_of, published, row

import statwright as sw

BIRDS = sw.penguins().to_polars()
SIZES = ["bill_length_mm", "flipper_length_mm", "body_mass_g"]


def answers(seed, agreement):
    """Four questions, each answered by the row's hidden group or else at random."""
    rng = np.random.default_rng(seed)
    hidden = rng.integers(3, size=240)
    drawn = np.where(rng.random((4, 240)) < agreement, hidden, rng.integers(3, size=(4, 240)))
    labels = np.array(["red", "green", "blue"])[drawn]
    return hidden, dict(zip(("hat", "coat", "car", "door"), labels, strict=True))


def numbers_of(result):
    return [one["cluster"] for one in result.tables["rows"]]


def test_groups_in_labels_alone_are_found_and_named():
    hidden, table = answers(1, 0.85)
    found = sw.cluster(table)
    assert (found.k, "weak_clusters" in codes(found)) == (3, False)
    assert sorted(np.bincount(3 * hidden + np.array(numbers_of(found)) - 1))[-3] > 60
    for one in found.tables["clusters"]:
        colour = row(found, "labels", cluster=one["cluster"], name="hat")["commonest"]
        assert one["description"].count(f" = {colour} (") == 3


def test_unrelated_labels_are_not_passed_off_as_groups():
    assert "weak_clusters" in codes(sw.cluster(answers(2, 0)[1]))


def test_a_category_of_two_counts_as_its_standardised_indicator():
    coded = BIRDS.with_columns(sex=(pl.col("sex") == "male").cast(pl.Float64))
    labels, numbers = (
        sw.cluster(d, *SIZES, "sex", k=3, method="hierarchical") for d in (BIRDS, coded)
    )
    assert numbers_of(labels) == numbers_of(numbers)
    assert labels.explained_share == pytest.approx(numbers.explained_share)


@pytest.mark.parametrize(
    ("method", "more"), [("kmeans", ["island", "sex"]), ("hierarchical", ["sex"]), ("mixture", [])]
)
def test_a_saved_model_and_a_replayed_step_place_rows_as_the_fit_did(tmp_path, method, more):
    options, path = {"method": method, "k": 3}, tmp_path / "groups.model"
    wanted = numbers_of(sw.cluster(BIRDS, *SIZES, *more, save=path, **options))
    wanted = [number and str(number) for number in wanted][:-30:-1]
    last = BIRDS.reverse().head(29)
    assert [one["predicted"] for one in sw.predict(path, last).tables["predictions"]] == wanted
    recipe = sw.Recipe().cluster([*SIZES, *more], **options).fit(BIRDS)
    replayed = sw.Recipe.load(recipe.save(tmp_path / "fitted.json")).transform(last)
    assert replayed["cluster"].to_list() == wanted


def test_an_ordinal_counts_by_its_order_and_is_told_in_its_words():
    order = ["low", "mid", "high"]
    rows = {"mood": ["low"] * 8 + ["mid"] + ["high"] * 6, "x": [*range(9), *range(20, 26)]}
    found = sw.cluster(
        sw.read(rows, types={"mood": "ordinal"}, order={"mood": order}), "mood", "x", k=2
    )
    assert "mood = high (100%)" in row(found, "clusters", cluster=2)["description"]
    new = found.predict({"mood": ["high", "low", "odd", None], "x": [22, 3, 3, 3]})
    assert [one["predicted"] for one in new.tables["predictions"]] == ["2", "1", None, None]
    assert {"unseen_level", "rows_dropped"} <= {*codes(new)}


@pytest.mark.parametrize(
    ("options", "cause"), [({"method": "mixture"}, "needs numbers"), ({"scale": False}, "no units")]
)
def test_what_cannot_take_a_category_says_so(options, cause):
    with pytest.raises(sw.StatwrightError, match=cause):
        sw.cluster(BIRDS, *SIZES, "sex", **options)


def test_a_units_number_and_the_year_are_no_measurements():
    firms = published("plm", "Grunfeld")
    for found in (sw.cluster(firms, k=2), sw.reduce(firms)):
        assert "Columns: inv, value and capital, each standardised." in found.notes
    assert "year" in sw.reduce(firms, "year", "inv").notes[-1]


def test_components_as_a_step_are_the_verbs_and_replay(tmp_path):
    wanted = sw.reduce(BIRDS, *SIZES, components=2).tables["rows"].to_polars()
    recipe = sw.Recipe().reduce(SIZES, components=2, drop=True).fit(BIRDS)
    got = sw.Recipe.load(recipe.save(tmp_path / "fitted.json")).transform(BIRDS.head(5))
    assert got["PC2"].to_list() == pytest.approx(wanted["PC2"].head(5).to_list())
    assert not {*SIZES} & {*got.columns}
    assert finding_of(sw.clean(BIRDS, recipe=recipe), "too_few_values").count == 2
