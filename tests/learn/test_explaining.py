"""Drivers, gains, whose scores they are, and the settings that a user gives."""

import numpy as np
import pytest
from helpers import row
from sklearn.metrics import average_precision_score
from sklearn.neighbors import KNeighborsRegressor

import statwright as sw
from statwright.analysis.learn.gains import gains_records
from statwright.numerics.scores import ranking_scores

rng = np.random.default_rng(2)
X, PLAN = rng.normal(size=(4, 300)), rng.choice(["basic", "plus", "pro"], 300)
COLUMNS = {"a": X[0], "b": X[1], "c": X[2], "plan": PLAN}
NUMBERS = COLUMNS | {"y": 3 * X[0] - 2 * X[1] + 3 * (PLAN == "plus") + X[3]}
CLASSES = COLUMNS | {"y": np.where(NUMBERS["y"] > 1, "yes", "no")}


def test_drivers_lead_with_their_directions():
    fit = sw.learn(NUMBERS, target="y", model="linear")
    found = [(one["name"], one["direction"]) for one in fit.tables["drivers"]]
    assert found == [("a", "rises"), ("b", "falls"), ("plan", "differs")]
    plan = row(fit, "drivers", name="plan")
    assert plan["to"] == "plus"
    assert plan["predicted_to"] - plan["predicted_from"] == pytest.approx(3, abs=0.4)
    assert fit.conclusion.startswith("The predicted y rises with a, falls with b, and is highest")
    assert fit.blocks[0].title == "Drivers"
    assert not sw.learn(COLUMNS | {"y": X[3]}, target="y", model="linear").tables["drivers"]


def test_a_bend_and_an_interaction_get_no_direction():
    fit = sw.learn(COLUMNS | {"y": X[0] ** 2 + 2 * X[1] * X[2]}, target="y", model="svm", cost=10)
    found = {one["name"]: one["direction"] for one in fit.tables["drivers"]}
    assert found == {"a": "bends", "b": "mixed", "c": "mixed"}


def test_gains_share_tied_rows_evenly():
    """Four of 20 rows tie at the top with 3 of the 4 events, so each tenth of them has 1.5."""
    predicted, actual = np.repeat([0.9, 0.1], [4, 16]), np.array([1.0, 1, 1, 0, 1, *[0] * 15])
    gains = gains_records(actual, predicted, np.ones(20))
    assert [one["captured"] for one in gains[:2]] == [0.375, 0.75]
    assert (gains[0]["lift"], gains[0]["actual"], gains[-1]["captured"]) == (3.75, 0.75, 1)


def test_scores_are_credited_to_the_models_that_earned_them():
    few = {name: values[:60] for name, values in COLUMNS.items()}
    data = few | {"y": X[0, :60] + 0.9 * X[1, :60] ** 2 + 0.5 * X[3, :60]}
    fits = [sw.learn(data, target="y", model=["linear", "knn"], seed=seed) for seed in range(3)]
    mixed = [fit.scored_models != (fit.chosen_model,) for fit in fits]
    assert any(mixed)
    for fit, is_mixed in zip(fits, mixed, strict=True):
        assert {*fit.scored_models} == {
            r["model"] for r in fit.tables["models"] if r["folds_chosen"]
        }
        assert ("were earned by" in fit.conclusion) == is_mixed
        assert not (is_mixed and "predicted by" in fit.conclusion)


def test_k_is_the_users():
    fit = sw.learn(NUMBERS, target="y", features="a", k=7)
    theirs = KNeighborsRegressor(7).fit(X[0, :, None], NUMBERS["y"]).predict([[0.3]])
    assert fit.predict({"a": [0.3]}).tables["predictions"][0]["predicted"] == pytest.approx(
        theirs[0]
    )
    assert (fit.chosen_model, fit.tables["models"][0]["setting"]) == ("knn", "k = 7")


def test_a_hard_margin_runs_through_the_nearest_rows():
    """The classes come no nearer than a = -1 and a = 1, at both ends of b."""
    a, b = np.repeat([-3.0, -2, -1, 1, 2, 3], 6), np.tile(np.arange(6.0), 6)
    data = {"a": a, "b": b, "y": np.where(a > 0, "yes", "no")}
    fit = sw.learn(data, target="y", features=["a", "b"], kernel="linear", cost=1000)
    (chart,) = [chart for chart in fit.charts if chart.title == "Boundary and margin"]
    places = [[*line.x, *line.x2] for line in chart.layers if line.mark == "rule"]
    assert places == pytest.approx(np.array([[0, 0], [-1, -1], [1, 1]]), abs=0.01)
    assert "12 of the 36 rows" in chart.caption
    assert fit.predict({"a": [2], "b": [0]}).tables["predictions"][0]["predicted"] == "yes"


def test_other_settings_reach_their_learners():
    def predictor(**settings):
        return sw.learn(CLASSES, target="y", holdout=0.3, **settings).model.model.predictor

    forest = predictor(trees=7, depth=2, model="forest")
    assert (len(forest.roots), forest.depth) == (7, 2)
    assert len(predictor(rounds=9, learning_rate=0.5).roots) == 9
    assert [len(bias) for bias in predictor(hidden=[4, 3], decay=1).biases] == [4, 3, 1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"k": 5, "model": "tree"}, "is a setting of knn, and the model is tree"),
        ({"k": 290}, "at most 240"),
        ({"kernel": "linear", "gamma": 1}, "does not go with"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(settings, message):
    with pytest.raises(sw.StatwrightError, match=message):
        sw.learn(CLASSES, target="y", **settings)


def test_average_precision_is_scikit_learns():
    events, score = CLASSES["y"] == "yes", X[0].round(1)
    found = sw.evaluate({"y": CLASSES["y"], "s": score}, "y", score="s")
    assert found.average_precision == pytest.approx(average_precision_score(events, score))
    assert found.average_precision_baseline == pytest.approx(events.mean())


def test_a_rows_influence_on_average_precision_is_the_slope_in_its_weight():
    events, score = 1 * (CLASSES["y"] == "yes"), X[0].round(1)
    own = ranking_scores(events, np.outer(score, [0, 1]), np.ones(300))["average_precision"]
    for at in range(6):
        nudged = average_precision_score(events, score, sample_weight=1 + 1e-5 * np.eye(300)[at])
        assert own.influence[at] == pytest.approx((nudged - own.value) / 1e-5, rel=1e-3, abs=1e-8)
