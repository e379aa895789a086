"""A patient's traits beside each visit. The expected figures are those of one row for each."""

import numpy as np
import polars as pl
import pytest
from helpers import Apart, codes, in_parts, tiny_budget

import statwright as sw


def cohort():
    rng = np.random.default_rng(3)
    arm, age = np.arange(120) % 2, rng.normal(60, 9, 120).round(1)
    times = rng.exponential(4 + 3 * arm).round(3)
    columns = {"patient": np.arange(1, 121), "arm": np.array(["a", "b"])[arm], "age": age}
    patients = pl.DataFrame(columns | {"futime": times.clip(0.01, 9), "died": (times < 9) * 1})
    visits = patients.with_columns(visit=pl.int_ranges(1, 2 + pl.col("futime").cast(pl.Int64)))
    visits = visits.explode("visit", empty_as_null=False)
    return patients, visits.with_columns(level=pl.Series(rng.normal(size=len(visits))))


PATIENTS, VISITS = cohort()


@pytest.mark.parametrize(
    "ask",
    [
        lambda data: sw.compare(data, "died", by="arm"),
        lambda data: sw.compare(data, "age", by="arm"),
        lambda data: sw.compare(data, "futime", by="arm"),
        lambda data: sw.correlate(data, "age", "died"),
    ],
)
def test_a_question_about_traits_counts_each_patient_once(ask):
    found, due = ask(VISITS), ask(PATIENTS)
    assert found.values["p_value"] == pytest.approx(due.values["p_value"])
    assert "counted_once" in {*codes(found)} - {*codes(due)}


@pytest.mark.parametrize("formula", ["died ~ arm + age", "futime ~ arm + age"])
def test_so_does_a_model(formula):
    found, due = (sw.regress(data, formula) for data in (VISITS, PATIENTS))
    assert found.coefficients == pytest.approx(due.coefficients)


def test_a_survival_curve_counts_each_patient_once_beside_what_changes():
    found = sw.regress(VISITS, "futime ~ arm + level")
    assert found.values["n"] == 120
    curve = sw.describe(VISITS, "futime", status="died")
    assert f"{PATIENTS['died'].sum()} of 120" in curve.conclusion


def test_every_row_is_kept_for_a_measurement_or_on_request():
    assert sw.compare(VISITS, "level", by="arm").values["n"] == len(VISITS)
    assert sw.compare(VISITS, "age", by="arm", cluster="patient").values["n"] == len(VISITS)
    assert sw.compare(VISITS, "age", by="arm", structure=False).values["n"] == len(VISITS)


def test_the_first_visit_is_kept_however_the_rows_are_sorted_or_held():
    mixed = VISITS.sample(fraction=1, shuffle=True, seed=1)
    due = sw.regress(VISITS.filter(visit=1), "futime ~ arm + level")
    for own in (mixed, in_parts(mixed, Apart(tiny_budget(50)), 50)):
        found = sw.regress(own, "futime ~ arm + level")
        assert found.coefficients == pytest.approx(due.coefficients)


def test_rows_without_a_patient_are_not_taken_for_one():
    keyless = VISITS.head(1).with_columns(patient=pl.lit(None, pl.Int64))
    found = sw.compare(pl.concat([VISITS, keyless, keyless]), "age", by="arm")
    assert found.values["n"] == 122


@pytest.mark.parametrize("target", [None, "died", "futime"])
def test_both_reports_tell_of_patients(target):
    data = VISITS if target != "died" else VISITS.drop("futime")
    found = sw.report(data, **({"target": target, "predict": False} if target else {}))
    said = " ".join([found.conclusion, *(row["text"] for row in found.tables["highlights"])])
    assert " of 120 " in said
    assert "each patient counts once" in said


def test_the_plain_report_tells_an_outcome_by_patients():
    found = sw.report(VISITS.drop("futime"))
    said = " ".join(row["text"] for row in found.tables["highlights"])
    assert f"({PATIENTS['died'].sum()}) have died = 1" in said
