"""``clean`` and ``sample`` in parts give what they give in memory, which tests/prepare checks."""

import polars as pl
import pytest
from helpers import assert_same, codes, in_batches
from prepare.test_sample import DESIGNS, PUPILS
from prepare.test_steps import CASES, REFUSALS, TEXTS

import statwright as sw
from statwright.analysis.prepare import facts, passes, plan
from statwright.analysis.prepare.schema import plain

R = sw.Recipe()
_ = None
UNEVEN = [
    (R.convert("x", to="category").outliers("x", action="cap", upper=3), {"x": [1, 2, 3, 9]}),
    (R.derive("y", "x / 2").derive("z", "y * 2"), {"x": [2, 4, 6, 7]}),
    (R.convert("x", to="category").sort("x"), {"x": [10, 30, 2, 10, _, _]}),
    (R.convert("x", to="date"), {"x": ["2024-01-01", "2024-01-02", "2024-01-02 10:00"]}),
    (R.derive("y", "x || 'a'"), {"x": [f"v{i}" for i in range(22)]}),
    (R.impute("x", method="constant", value="a"), {"x": [_, _, "m", "z", "m", _]}),
    (R.recode("x", values={"a": "b", "c": "d", "q": "r"}), {"x": ["a", "a", "c", "c"]}),
    (R.filter("x > 4").aggregate("g", {"x": "median"}), {"x": range(7), "g": [*"aabbccc"]}),
    (R.join({"k": [1] * 6, "v": range(6)}, on="k"), {"k": [1, 1, 2]}),
]


def outcome(result):
    frame = result.to_polars()
    return {
        **result.to_dict(),
        "schema": str(frame.schema),
        "rows": frame.rows(),
        "columns": result.table.columns,
    }


@pytest.mark.parametrize(
    ("recipe", "data"),
    [case[:2] for case in CASES] + UNEVEN,
    ids=lambda v: getattr(v, "steps", "") and v.steps[-1].do,
)
def test_each_step(recipe, data):
    table = sw.read(data, as_written=True)
    whole, parted = sw.clean(table, recipe=recipe), sw.clean(in_batches(table, 2), recipe=recipe)
    assert_same(outcome(parted), outcome(whole))
    assert_same(plain(parted.recipe.fitted), plain(whole.recipe.fitted))


@pytest.mark.parametrize(
    ("recipe", "data"), [r[:2] for r in REFUSALS], ids=[r[2] for r in REFUSALS]
)
def test_each_refusal(recipe, data):
    table, messages = sw.read(data, as_written=True), []
    for held in (table, in_batches(table, 1 + table.n // 4)):
        with pytest.raises(sw.StatwrightError) as caught:
            sw.clean(held, recipe=recipe)
        messages.append(str(caught.value))
    assert messages[0] == messages[1]


def test_a_replay_is_one_pass_and_reports_what_the_fit_had_not_seen(monkeypatch):
    recipe = R.impute("x", method="mean").scale("x", method="minmax").encode("g")
    recipe.fit({"x": [0.5, 1.5, 3.0], "g": [*"aab"]})
    new = sw.read({"x": [9.5, _, 1.5, _, 7.5], "g": [*"zabyz"]})
    whole, runs = sw.clean(new, recipe=recipe), []
    monkeypatch.setattr(plan, "passed", lambda *given: runs.append(1) or passes.passed(*given))
    assert_same(outcome(sw.clean(in_batches(new, 2), recipe=recipe)), outcome(whole))
    assert len(runs) == 1


def test_the_other_table_may_be_the_one_in_parts():
    small, large = {"k": [2, 1, 5]}, {"k": [i % 4 for i in range(12)], "v": range(12)}
    for recipe in (lambda t: R.join(t, on="k", how="full"), lambda t: R.stack([t])):
        whole = outcome(sw.clean(small, recipe=recipe(large)))
        assert_same(outcome(sw.clean(small, recipe=recipe(in_batches(large, 3)))), whole)


def test_counts_weigh_and_are_written_out():
    data = sw.read({"g": [*"abab"], "x": [1, 2, _, 7], "k": [30, 0, 2, 5]})
    recipe = R.scale("x").impute("x", method="random").aggregate("g", {"x": "sum"})
    whole, parted = (sw.clean(t, recipe=recipe, counts_in="k") for t in (data, in_batches(data, 2)))
    assert_same(outcome(parted), outcome(whole))


def test_repeated_hours_are_told_apart():
    moments = pl.Series([1603500000, 1603585800, 1603589400]) * 10**6
    paris = moments.cast(pl.Datetime("us", "UTC")).dt.convert_time_zone("Europe/Paris")
    result = sw.clean(in_batches({"t": paris}, 1), recipe=R.sort("t"))
    assert result.to_polars()["t"].equals(paris)


@pytest.mark.parametrize(
    "recipe",
    [R.impute("y", method="knn"), R.impute("y", method="hotdeck"), R.embed("t", dimensions=2)],
    ids=["knn", "hotdeck", "tfidf"],
)
def test_what_is_fitted_on_a_sample_says_so_whatever_the_parts(monkeypatch, tmp_path, recipe):
    monkeypatch.setattr(facts, "MOST_SAMPLED", 8)
    data = {"x": range(18), "y": [1.5, 2.5, _] * 6, "t": TEXTS * 3}
    first, second = (sw.clean(in_batches(data, rows), recipe=recipe) for rows in (4, 7))
    assert_same(outcome(first), outcome(second))
    assert "a random sample of 8 of the" in str(first.to_dict())
    replayed = sw.clean(data, recipe=first.recipe.save(tmp_path / "fitted.json"))
    assert "fitted_on_sample" in codes(replayed)


def test_too_many_levels_are_refused_with_the_step():
    with pytest.raises(sw.StatwrightError, match=r"Step 1 \(convert\).*levels of x.*memory="):
        sw.clean(in_batches({"x": range(90)}, 9, 2000), recipe=R.convert("x", to="category"))


DIVISIONS = [
    {"test": 0.25, "cluster": "school", "strata": "region"},
    {"arms": ["c", "t"], "ratio": [1, 2], "blocks": "school"},
    {"cluster": ["region", "school"], "clusters": [2, 3]},
]


@pytest.mark.parametrize("design", DESIGNS + DIVISIONS, ids=str)
def test_a_seed_draws_the_same_rows(design):
    parted, whole = sw.sample(in_batches(PUPILS, 25), **design), sw.sample(PUPILS, **design)
    assert_same(outcome(parted), outcome(whole))


def test_a_sample_too_large_for_its_design_names_the_way_out():
    sample = sw.sample(in_batches(PUPILS, 25, 2000), fraction=0.9).table
    with pytest.raises(sw.StatwrightError, match="design=False"):
        sw.describe(sample, "score")
    assert sw.describe(sample, "score", design=False).n_rows == 108
