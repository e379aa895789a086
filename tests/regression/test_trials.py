"""Successes out of trials, against the same trials written out one to a row."""

import numpy as np
import polars as pl
import pytest
from helpers import codes, published

import statwright as sw

DOSES = pl.DataFrame(
    {"dose": [1, 2, 3, 4, 5, 6], "dead": [0, 4, 9, 13, 18, 22], "tested": [20, 19, 21, 20, 20, 22]}
).with_columns(alive=pl.col("tested") - pl.col("dead"), share=pl.col("dead") / pl.col("tested"))
FORMS = [
    ("dead ~ dose", {"trials": "tested"}),
    ("cbind(dead, alive) ~ dose", {}),
    ("cbind(dead, tested - dead) ~ dose", {"family": "logistic"}),
    ("share ~ dose", {"family": "logistic", "weights": "tested"}),
]


def one_by_one(frame):
    died = np.concatenate([[1] * k + [0] * m for k, m in frame.select("dead", "alive").rows()])
    return {"dose": np.repeat(frame["dose"].to_numpy(), frame["tested"]), "died": died}


@pytest.mark.parametrize(("formula", "options"), FORMS)
def test_each_form_is_the_logistic_model_of_the_trials(formula, options, tmp_path):
    ours = sw.regress(DOSES, formula, save=tmp_path / "m.model", **options)
    theirs = sw.regress(one_by_one(DOSES), "died ~ dose")
    assert ours.coefficients == pytest.approx(theirs.coefficients)
    assert ours.covariance == pytest.approx(theirs.covariance)
    assert (ours.statistic, ours.n_trials, ours.n) == (pytest.approx(theirs.statistic), 122, 6)
    (got,) = sw.predict(tmp_path / "m.model", {"dose": [2.5]}).tables["predictions"]
    (wanted,) = theirs.predict({"dose": [2.5]}).tables["predictions"]
    assert got["predicted"] == pytest.approx(wanted["probability_1"])
    assert got["conf_low"] == pytest.approx(wanted["conf_low"])


def test_two_rows_are_a_two_by_two_table(tmp_path):
    table = {"g": ["a", "b"], "k": [10, 20], "m": [30, 15]}
    found = sw.regress(table, "cbind(k, m) ~ g", save=tmp_path / "m.model")
    slope = found.tables["coefficients"][1]
    assert slope["odds_ratio"] == pytest.approx(20 / 15 / (10 / 30))
    assert slope["std_error"] == pytest.approx(np.sqrt(1 / 10 + 1 / 20 + 1 / 30 + 1 / 15))
    assert sw.predict(tmp_path / "m.model", table).tables["predictions"][0][
        "predicted"
    ] == pytest.approx(0.25)


def test_separation_falls_to_firth_as_the_trials_would():
    split = DOSES.with_columns(dead=pl.col("tested") * (pl.col("dose") > 3))
    split = split.with_columns(alive=pl.col("tested") - pl.col("dead"))
    ours = sw.regress(split, "dead ~ dose", trials="tested", challenge=False)
    theirs = sw.regress(one_by_one(split), "died ~ dose", challenge=False)
    assert ours.method == "firth_binomial"
    assert ours.coefficients == pytest.approx(theirs.coefficients, rel=1e-6)


def test_a_row_of_no_trials_is_counted_as_a_gap():
    more = pl.concat([DOSES, DOSES.head(1).with_columns(pl.col("tested") * 0)])
    found = sw.regress(more, "dead ~ dose", trials="tested")
    assert (found.n, found.n_dropped) == (6, 1)


def test_berkeleys_reversal_is_found_in_twelve_rows():
    table = published("datasets", "UCBAdmissions").pivot("Admit", values="Freq")
    found = sw.regress(table, "cbind(Admitted, Rejected) ~ Gender")
    assert {"simpson", "overdispersion"} <= set(codes(found))
    assert "the interval is too narrow" in found.conclusion


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("tested ~ dose", {"trials": "dead"}, "row 1, tested is 20 and dead is 0, but successes"),
        ("share ~ dose", {"trials": "tested"}, 'whole numbers.*weights="tested"'),
        ("cbind(dead - 1, alive) ~ dose", {}, "row 1.*cannot be negative"),
        ("100 * share ~ dose", {"family": "logistic", "weights": "tested"}, "from 0 to 1"),
        ("share ~ dose", {"family": "logistic", "weights": "share"}, "whole numbers"),
        ("cbind(dead, alive) ~ dose", {"trials": "tested"}, "gives the trials already"),
        ("cbind(dead, alive) ~ dose", {"weights": "tested"}, "is for a linear model"),
        ("dead ~ dose", {"trials": "tested", "family": "poisson"}, "not a Poisson model"),
        ("dead ~ dose", {"trials": "tested", "missing": "impute"}, "not for its trials"),
        ("dead ~ dose", {"trials": "dead"}, "both the successes and the trials"),
    ],
)
def test_refusals(formula, options, message):
    with pytest.raises(sw.StatwrightError, match=message):
        sw.regress(DOSES, formula, **options)
