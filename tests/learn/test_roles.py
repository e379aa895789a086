"""``learn`` and ``evaluate`` on rows that are clustered, dated, weighted or censored."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from helpers import Apart, codes, in_parts, tiny_budget

import statwright as sw

rng = np.random.default_rng(1)
UNIT = np.repeat(np.arange(20), 8)
TRAITS, LEVEL = rng.normal(size=(3, 20))[:, UNIT], rng.normal(size=20)[UNIT]
SUBJECTS = pl.DataFrame(
    {"subject": UNIT + 1, "a": TRAITS[0], "b": TRAITS[1], "y": LEVEL + rng.normal(0, 0.2, 160)}
)
WALKS = rng.normal(size=(2, 6, 30)).cumsum(axis=2) + 5 * rng.normal(size=(2, 6, 1))
PANEL = pl.DataFrame(
    {
        "store": np.repeat(np.arange(1, 7), 30),
        "year": np.tile(2000 + np.arange(30) // 12, 6),
        "month": np.tile(1 + np.arange(30) % 12, 6),
        "x": WALKS[0].ravel(),
        "y": WALKS[1].ravel(),
    }
).sample(fraction=1, shuffle=True, seed=1)


def test_a_model_gets_no_credit_for_knowing_the_subjects():
    fit = sw.learn(SUBJECTS, target="y", k=3)
    assert (fit.beats_baseline, fit.n_clusters, fit.features) == (False, 20, ("a", "b"))
    assert "20 subjects" in fit.conclusion
    assert sw.learn(SUBJECTS, target="y", k=3, structure=False).beats_baseline
    named = [sw.learn(SUBJECTS, target="y", k=3, **{o: "subject"}) for o in ("cluster", "group")]
    assert named[0] == named[1]
    assert named[0].rmse == fit.rmse


def test_a_panel_is_set_against_the_last_value_of_each_series():
    """A fifth of 30 months is the last six."""
    fit = sw.learn(PANEL, target="y", model="linear", holdout=0.2)
    assert (fit.baseline, fit.beats_baseline, fit.n_tested) == ("last_value", False, 36)
    assert fit.mae_baseline == pytest.approx(abs(np.diff(WALKS[1])[:, -6:]).mean())
    assert "than the last known value" in fit.conclusion
    assert fit.features == ("store", "month", "x")
    assert fit.model.inputs[0].variable.type == "category"


def test_a_sample_in_parts_still_knows_each_last_value():
    """A series that rises by 1 a day is always 1 from its last value, whichever rows are drawn."""
    line = {"day": range(300), "x": rng.normal(size=300), "y": np.arange(300) + 0.5}
    for data in (line, in_parts(line, Apart(tiny_budget(40)), 40)):
        assert sw.learn(data, target="y", model="linear", most_rows=60).mae_baseline == 1


def test_noise_along_a_time_axis_must_beat_the_mean_too():
    noise = dict(zip("xy", rng.normal(size=(2, 400)), strict=True))
    fit = sw.learn(noise | {"year": range(1600, 2000)}, target="y", model="linear")
    assert (fit.baseline, fit.beats_baseline) == ("mean", False)


def test_a_dates_weekday_predicts_later_rows(tmp_path):
    days = [date(2024, 1, 1) + timedelta(at) for at in range(400)]
    sales = [9 * (day.weekday() > 4) for day in days] + rng.normal(size=400)
    data = {"date": days, "x": rng.normal(size=400), "sales": sales}
    fit = sw.learn(data, target="sales", model="linear", save=tmp_path / "m.model")
    assert fit.beats_baseline
    later = sw.predict(tmp_path / "m.model", {"date": [date(2030, 1, 5)], "x": [0]})
    assert later.tables["predictions"][0]["predicted"] == pytest.approx(9, abs=0.5)
    assert later.n_extrapolated == 0


@pytest.mark.parametrize("model", ["linear", "knn"])
def test_weights_decide_whose_rule_is_learned(model):
    x, heavy = rng.normal(size=400), np.arange(400) % 4 == 0
    data = {"x": x, "y": np.where(heavy, x, -x), "survey_weight": np.where(heavy, 60.0, 2.0)}
    fit = sw.learn(data, target="y", model=model, folds=3)
    assert (fit.features, fit.tables["drivers"][0]["direction"]) == (("x",), "rises")
    assert fit.r_squared > 0.4


def test_a_censored_time_is_refused_with_the_command_that_answers(command):
    times = {"time": rng.exponential(9, 90), "died": rng.integers(0, 2, 90)}
    pl.DataFrame(times | {"age": rng.normal(60, 9, 90)}).write_csv("t.csv")
    for line in ("learn t.csv --target time", "evaluate t.csv time --predicted age"):
        ran = command(line)
        assert ran.status == 2
        assert command(" ".join(ran.err.split()).split("statwright ")[-1]).status == 0
    fit = sw.learn("t.csv", target="died", model="logistic")
    assert (fit.features, "censored" in codes(fit)) == (("age",), True)


def test_the_interval_of_a_score_counts_units():
    """With equal clusters, it is the t interval of the clusters' means."""
    found = sw.evaluate(SUBJECTS, "y", predicted="a")
    means = (SUBJECTS["a"] - SUBJECTS["y"]).to_numpy().reshape(20, 8).mean(axis=1)
    assert found.n_clusters == 20
    assert found.bias_high - found.bias == pytest.approx(2.093024 * means.std(ddof=1) / 20**0.5)


def test_weighted_scores_are_those_of_the_expanded_rows():
    chance = rng.random(60).round(1)
    data = {"y": 1 * (rng.random(60) < chance), "p": chance, "w": rng.integers(1, 9, 60)}
    weighted, expanded = (
        sw.evaluate(data, "y", score="p", **{name: "w"}) for name in ("survey_weights", "counts_in")
    )
    for name in ("auc", "average_precision", "accuracy", "brier"):
        assert weighted.values[name] == pytest.approx(expanded.values[name])
    assert weighted.accuracy_low < expanded.accuracy_low


def test_predictions_of_a_series_are_set_against_its_last_value():
    found = sw.evaluate(PANEL, "y", predicted="x")
    assert found.mae_baseline == pytest.approx(abs(np.diff(WALKS[1])).mean())
    assert "worse than the last known value" in found.conclusion
    signs = sw.evaluate(PANEL.with_columns(pl.col("x", "y") > 0), "y", predicted="x")
    assert signs.accuracy_baseline == pytest.approx(np.mean(np.diff(1 * (WALKS[1] > 0)) == 0))
