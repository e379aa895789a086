"""Curves in clusters and in surveys. R's errors are multiplied by the factor for few units."""

from math import sqrt

import polars as pl
import pytest
from helpers import Apart, in_parts, published, tiny_budget

import statwright as sw


def read_off(table, time, **options):
    rows = sw.describe(table, time, status="status", **options).tables["survival"]
    return [row["survival"] for row in rows], [row["std_error"] for row in rows]


def near(*values, times=1.0):
    return pytest.approx([times * value for value in values], rel=1e-9)


def survey():
    place = pl.int_range(1, 138)
    design = {"survey_weight": 1.5 + pl.col("karno") % 7, "stratum": place % 4, "psu": place % 5}
    return published("survival", "veteran").with_columns(**design)


def test_both_eyes_of_a_patient_count_as_one_unit():
    eyes, few = published("survival", "retinopathy"), sqrt(197 / 196)
    # summary(survfit(Surv(futime, status) ~ 1, retinopathy, cluster = id), times = c(12, 48))
    assert read_off(eyes, "futime", times=[12, 48]) == (
        near(0.834320366954, 0.589223832145),
        near(0.0203188353272, 0.0287652666529, times=few),
    )
    # The root of the squares of residuals(fit, times = 60, type = "auc"), differenced within id
    compared = sw.compare(eyes, "futime", by="trt", horizon=60, challenge=False)
    assert [compared.std_error] == near(1.92620700448, times=few)


def test_unequal_clusters_with_late_entry():
    # survfit(Surv(tstart, tstop, status) ~ 1, cgd, id = row, cluster = id), and Kish's 87.12 units
    found = read_off(
        published("survival", "cgd"), "tstop", start="tstart", cluster="id", times=[100, 300]
    )
    few = sqrt(87.1226215645 / 86.1226215645)
    assert found[1] == near(0.0317233243041, 0.0537896394223, times=few)


def test_weights_move_the_curve_and_its_median():
    table = survey().drop("stratum", "psu")
    # survfit(Surv(time, status) ~ 1, weights = w, robust = TRUE), and quantile(svykm(...), 0.5)
    assert read_off(table, "time", times=[30, 200]) == (
        near(0.669079423957, 0.198275830669),
        near(0.0447793102823, 0.0390956076278, times=sqrt(137 / 136)),
    )
    assert sw.describe(table, "time").tables["censored"][0]["median"] == 61
    assert (
        "Median time is 61 "
        in sw.report(
            table.select("time", "status", "trt", "survey_weight"), target="time"
        ).conclusion
    )
    assert "weighted by survey_weight" in sw.plot(table, "time", status="status").conclusion


@pytest.mark.parametrize("is_in_parts", [False, True])
def test_a_stratified_sample_of_clusters(is_in_parts):
    table = in_parts(survey(), Apart(tiny_budget(20)), 20) if is_in_parts else survey()
    # SE(svytotal(influence / w, svydesign(~psu, strata = ~stratum, weights = ~w, nest = TRUE))),
    # with each arm's survfit(influence = TRUE)
    assert read_off(table, "time", by="trt", times=[30, 200]) == (
        near(0.685264049828, 0.181000910731, 0.652027027027, 0.214743242134),
        near(0.0786968386737, 0.0584338882512, 0.051459250041, 0.042551020327),
    )
    # svycoxph(Surv(time, status) ~ factor(trt), design), and degf(design)
    compared = sw.compare(table, "time", by="trt", challenge=False)
    assert (compared.method, compared.df) == ("weighted_cox", 16)
    assert compared.statistic == pytest.approx(-0.26346856631, rel=1e-6)


def test_a_curve_that_lies_in_one_cluster_has_no_interval():
    result = sw.describe(
        survey().drop("survey_weight"), "time", status="status", by="trt", cluster="trt"
    )
    rows = result.to_dict()["tables"]["survival"]
    assert {row["conf_low"] for row in rows} == {None} != {row["survival"] for row in rows}
