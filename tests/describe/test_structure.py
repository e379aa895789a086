"""A description of rows that are clustered, dated, weighted or censored."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from helpers import codes, published
from scipy import stats

import statwright as sw

SLEEP = published("lme4", "sleepstudy")
MEANS = SLEEP["Reaction"].to_numpy().reshape(18, 10).mean(axis=1)


def errors(result):
    return [row["std_error"] for row in result.tables["columns"]]


def test_equal_clusters_give_the_error_of_their_means():
    assert errors(sw.describe(SLEEP, "Reaction")) == pytest.approx([stats.sem(MEANS)])
    halves = SLEEP.with_columns(half=pl.int_range(180) // 90)
    expected = [stats.sem(MEANS[:9]), stats.sem(MEANS[9:])]
    assert errors(sw.describe(halves, "Reaction", by=["half"])) == pytest.approx(expected)
    plain = sw.describe(SLEEP, "Reaction", structure=False)
    assert errors(plain) == pytest.approx([stats.sem(SLEEP["Reaction"])])


def test_a_units_number_has_no_mean():
    (*_, subject) = sw.describe(SLEEP.cast({"Subject": int})).tables["columns"]
    assert (subject["type"], subject["mean"]) == ("category", None)


def test_a_series_that_carries_over_has_a_wider_error():
    """That of an AR(1) mean is √((1 + r) / (1 − r)) times the plain one, which is 3 at r = 0.8."""
    values = np.random.default_rng(0).normal(size=600)
    for at in range(1, 600):
        values[at] += 0.8 * values[at - 1]
    months = pl.date_range(date(1970, 1, 1), date(2019, 12, 1), "1mo", eager=True)
    (error,) = errors(sw.describe(pl.DataFrame({"month": months, "y": values}), "y"))
    assert error == pytest.approx(3 * stats.sem(values), rel=0.3)


def surveyed():
    rng = np.random.default_rng(0)
    rows = pl.DataFrame({"y": rng.normal(size=60), "survey_weight": rng.uniform(1, 9, 60)})
    return rows.with_columns(pl.when(pl.int_range(60) > 0).then("survey_weight"))


def test_evident_weights_are_used_though_one_is_missing():
    y, weights = surveyed().drop_nulls().to_numpy().T
    assert sw.describe(surveyed(), "y").estimate == pytest.approx(np.average(y, weights=weights))
    assert "estimates" not in sw.describe(surveyed(), "y", design=False).tables


def test_evident_weights_that_cannot_be_used_stop_nothing(monkeypatch):
    monkeypatch.setattr("statwright.methods.survey.estimates._MOST_ESTIMATES", 0)
    found = sw.describe(surveyed(), "y")
    assert "survey_design" in codes(found)
    assert "survey_weights" not in codes(found)


def test_a_censored_time_gets_kaplan_and_meiers_median():
    """From R's survfit(Surv(time, status) ~ 1, kidney)."""
    found = sw.describe(published("survival", "kidney"), "time")
    assert found.tables["censored"][0]["median"] == 78
    assert "of the times as watched" in found.conclusion


def test_a_doubt_is_no_question():
    found = sw.describe(published("survival", "cancer"), "time")
    assert [(f.code, f.severity) for f in found.findings] == [("censored", "caution")]
