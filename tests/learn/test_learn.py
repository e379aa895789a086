import numpy as np
import polars as pl
import pytest
from helpers import PENGUINS, codes, row

import statwright as sw
from statwright.analysis.learn import learning, selection, validation
from statwright.analysis.learn.request import LearningRequest
from statwright.numerics.scores import Uncertainty, mean_loss

rng = np.random.default_rng(0)
X = rng.normal(size=(3, 200))
COLUMNS = {"a": X[0], "b": X[1], "c": X[2]}
SIGNAL = COLUMNS | {"y": np.where(2 * X[0] + rng.logistic(size=200) > 0, "yes", "no")}


def titles(result):
    return {chart.title for chart in result.charts}


def test_the_default_compares_four_and_prefers_the_simplest():
    fit = sw.learn(SIGNAL, target="y", holdout=0.4)
    assert [r["model"] for r in fit.tables["models"]] == ["logistic", "tree", "forest", "boosting"]
    assert (fit.chosen_model, fit.beats_baseline, fit.auc_baseline) == ("logistic", True, 0.5)
    assert all(r["conf_low"] < r["estimate"] < r["conf_high"] for r in fit.tables["scores"])
    assert fit.auc != row(fit, "models", chosen=True)["estimate"]
    assert fit.tables["importance"][0]["name"] == "a"
    assert titles(fit) == {
        *("Confusion matrix", "ROC curve", "Precision and recall", "The threshold's trade-off"),
        *("Calibration", "Permutation importance", "Decision boundary", "Error by complexity"),
        *("Learning curve", "Cumulative gains", "Prediction by a"),
    }


def test_a_complex_model_wins_when_it_is_clearly_better():
    data = COLUMNS | {"y": X[0] * X[1] + rng.normal(0, 0.1, 200)}
    fit = sw.learn(data, target="y", model=["linear", "svm"], folds=2)
    assert (fit.chosen_model, fit.beats_baseline) == ("svm", True)
    assert "holds_rows" in codes(fit)


def test_a_consensus_averages_the_best_three():
    models = ["consensus", "logistic", "lda", "knn", "naive-bayes"]
    fit = sw.learn(SIGNAL, target="y", model=models, folds=2)
    *members, consensus = fit.tables["models"]
    best = sorted(members, key=lambda r: r["squared_error"])[:3]
    assert consensus["setting"] == ", ".join(r["model"] for r in best)
    assert consensus["squared_error"] <= np.mean([r["squared_error"] for r in best])


def test_no_test_row_takes_part_in_preparing_or_tuning(monkeypatch):
    seen, start = [], selection.Trainer.__init__

    def spy(self, cases, plan):
        seen.append(frozenset(cases.rows.tolist()))
        start(self, cases, plan)

    _, cases, plan, splits = learning.set_up(sw.read(SIGNAL), LearningRequest("y", models=("knn",)))
    monkeypatch.setattr(selection.Trainer, "__init__", spy)
    validation.run_fold(cases, plan, splits[0], 5)
    assert len(seen) == 4
    assert frozenset.union(*seen).isdisjoint(cases.rows[splits[0][1]].tolist())


def test_copies_do_not_make_noise_look_predictable():
    noise = pl.DataFrame(COLUMNS | {"y": rng.choice(["no", "yes"], 200)}).head(80)
    fit = sw.learn(pl.concat([noise] * 4), target="y", model="knn")
    assert not fit.beats_baseline
    assert {"copies", "no_better_than_baseline"} <= set(codes(fit))


def test_intervals_allow_for_shared_training_rows():
    """Nadeau and Bengio's factor for five folds is 1 + 5/4."""
    losses, ones = np.array([1.0, 2, 3, 6]), np.ones(4)
    chance = Uncertainty(ones, units=np.arange(4), inflation=2.25)
    assert chance.std_error(mean_loss(losses, ones)) == pytest.approx(1.5 * losses.std(ddof=1) / 2)
    fit = sw.learn(SIGNAL, target="y", model="lda")
    alone = sw.evaluate(tp=fit.tp, fp=fit.fp, fn=fit.fn, tn=fit.tn)
    widths = [r.accuracy_high - r.accuracy_low for r in (fit, alone)]
    assert widths[0] / widths[1] == pytest.approx(1.5, abs=0.03)


def test_imbalance_and_overfitting_are_findings():
    wide = {f"x{j}": values for j, values in enumerate(rng.normal(size=(40, 100)))}
    fit = sw.learn(wide | {"y": ["yes"] * 12 + ["no"] * 88}, target="y", model="lda")
    assert {"imbalance", "overfitting"} <= set(codes(fit))
    assert fit.accuracy_baseline == 0.88


def test_a_seed_repeats_exactly_and_a_sample_is_stated(tmp_path):
    def run(seed):
        return sw.learn(SIGNAL, target="y", model="network", most_rows=60, holdout=0.3, seed=seed)

    fit, again = run(3), run(3)
    assert fit.to_json() == again.to_json()
    assert (
        fit.save(tmp_path / "a.model").read_text() == again.save(tmp_path / "b.model").read_text()
    )
    assert fit.auc != run(4).auc
    assert (fit.n, fit.n_sampled) == (200, 60)
    assert any("sample of 60 of the 200" in finding.message for finding in fit.findings)


def test_the_tree_is_told_in_the_tables_terms():
    """Three quarters of one class has a Gini impurity of 1 − (9 + 1)/16."""
    data = {"dose": np.arange(80) / 2, "y": ["no"] * 60 + ["yes"] * 20}
    fit = sw.learn(data, target="y", features="dose", model="tree")
    nodes = [(r["rule"], r["n"], r["gini"]) for r in fit.tables["tree"]]
    assert nodes == [("all rows", 80, 0.375), ("dose ≤ 29.75", 60, 0), ("dose > 29.75", 20, 0)]
    assert "The tree" in titles(fit)


def test_dates_gaps_and_labels_carry_signal():
    days, kinds = rng.integers(18_000, 19_000, 200), rng.choice(["p", "q"], 200)
    gaps = np.where(X[1] > 0.5, np.nan, X[2])
    y = 3 * ((days + 3) % 7 >= 5) + 2 * (kinds == "p") + 2 * np.isnan(gaps) + 0.3 * X[0]
    data = pl.DataFrame({"when": pl.Series(days).cast(pl.Date), "kind": kinds, "x": gaps, "y": y})
    fit = sw.learn(data, target="y", model="linear")
    assert fit.rmse < 0.36
    predicted = [r["predicted"] for r in sw.predict(fit, data).tables["predictions"]]
    assert np.std(predicted - y) < 0.33


def test_rare_classes_are_left_out_and_counted():
    labels = ["odd", "odd", None, *SIGNAL["y"][3:]]
    fit = sw.learn(COLUMNS | {"y": labels}, target="y", model="lda")
    assert (fit.n, fit.n_dropped) == (197, 3)
    assert {"rare_classes", "rows_dropped"} <= set(codes(fit))


def test_a_class_that_grows_commoner_is_not_taken_for_foresight():
    data = COLUMNS | {"t": range(200), "y": rng.random(200) < np.linspace(0, 1, 200) ** 2}
    fit = sw.learn(data, target="y", time="t", model="logistic")
    assert not fit.beats_baseline
    assert max(abs(fit.auc - 0.5), abs(fit.auc_baseline - 0.5)) < 0.15


def test_a_class_that_arrives_late_is_scored_as_missed():
    labels = [*SIGNAL["y"][:190], *["new"] * 10]
    fit = sw.learn(
        COLUMNS | {"t": range(200), "y": labels}, target="y", time="t", model="svm", folds=2
    )
    assert row(fit, "classes", **{"class": "new"})["sensitivity"] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--target sex --model linear", "holds classes"),
        ("--target body_mass_g --model lda", "holds numbers"),
        ("--target species --threshold 0.3", "two classes"),
        ("--target sex --group island", "5 groups of island are needed, not 3"),
        ("--target sex --features sex", "is the target"),
        ("--target sex --holdout 25", "between 0 and 1"),
        ("--target sex --time species", "a number is needed"),
        ("--target sex --exclude mass", "body_mass_g"),
    ],
)
def test_mistakes_are_named(command, options, message):
    ran = command(f"learn {PENGUINS} {options}")
    assert ran.status == 2
    assert message in ran.err


def test_boosting_keeps_the_right_columns_of_a_wide_table_though_its_folds_differ_in_labels():
    """By construction the noise has SD 0.3, beside effects that give y an SD of 1.6."""
    rng = np.random.default_rng(0)
    wide = {f"x{j}": values for j, values in enumerate(rng.normal(size=(70, 600)))}
    kind = np.where(rng.random(600) < 0.03, rng.choice(list("abcdefgh"), 600), "y")
    kind[rng.random(600) < 0.4] = "z"
    y = 2 * (kind == "z") + 2.5 * (wide["x69"] > 0) + 0.3 * rng.normal(size=600)
    assert sw.learn({"kind": kind, **wide, "y": y}, target="y", model="boosting").rmse < 0.45
