"""Columns that are no findings: codes, day numbers and near-copies. Tables are made to be so."""

from datetime import date, timedelta

import numpy as np
import pytest

import statwright as sw
from statwright.methods.structure.names import is_key


def points(result):
    return " ".join(point["text"] for point in result.tables["highlights"])


@pytest.mark.parametrize("name", ["schidkn", "idschool", "townid", "store_no"])
def test_a_key_may_be_run_together(name):
    assert is_key(name)
    assert not any(map(is_key, ["kid", "resident", "subsidy", "rider", "individual"]))


def test_a_number_made_from_a_units_is_a_code():
    rng = np.random.default_rng(1)
    school, room = np.repeat(np.arange(1, 21), 12), rng.integers(1, 4, 240)
    liking = rng.normal(size=20)[school - 1] + rng.normal(size=240)
    found = sw.report({"school": school, "room": room, "liking": liking, "set": school + room / 10})
    assert found.measure == "liking"
    assert "set" not in points(found)


def test_day_numbers_are_no_amounts():
    rng = np.random.default_rng(2)
    entry, cost = rng.integers(15_000, 17_000, 90), rng.normal(50, 5, 90)
    found = sw.report({"entry": entry, "exit": entry + rng.integers(0, 900, 90), "cost": cost})
    assert "entry" not in points(found)
    assert not found.tables["relationships"]


def test_plants_numbered_in_each_treatment_are_not_twelve_plants():
    mass = np.repeat([5, 9, 14, 20], 12) + np.random.default_rng(3).normal(size=48)
    data = {"plant_no": np.tile(np.arange(1, 13), 4), "trt": np.repeat(list("abcd"), 12)}
    found = sw.report(data | {"mass": mass})
    assert found.unit is None
    assert "plant_no" not in found.conclusion + points(found)


def test_a_days_prices_are_near_copies_in_both_reports():
    rng = np.random.default_rng(4)
    close = np.linspace(20, 900, 60) + rng.normal(0, 9, 60)
    data = {name: close + rng.normal(size=60) for name in ("open", "mid")} | {"close": close}
    data["date"] = [date(2020, 1, 1) + timedelta(day) for day in range(60)]
    said = points(sw.report(data))
    assert said.endswith("open, mid and close are near-copies.")
    assert said.count("open") == 1
    assert not sw.report(data, target="close", predict=False).tables["associations"]


def test_a_second_likely_subject_gets_all_its_links():
    rng = np.random.default_rng(5)
    causes = {name: rng.normal(size=300) for name in ("ka", "kb", "kc", "la", "lb", "lc")}
    sums = (sum(own for name, own in causes.items() if name[0] == k) for k in "kl")
    first, second = (own + rng.normal(size=300) for own in sums)
    said = points(sw.report({"strength": first} | causes | {"accuracy": second}))
    assert said.count("Mean strength rises") == 3
    assert said.count("Mean accuracy rises") == 1
    assert all(name in said.partition("accuracy averages")[2] for name in ("la", "lb", "lc"))


def test_an_even_flag_among_the_columns_is_no_outcome():
    rng = np.random.default_rng(6)
    given = rng.permutation(200) % 2
    data = {"adopted_plan": 1 * (rng.random(200) < 0.2 + 0.4 * given), "default": given}
    found = sw.report(data | {"area": rng.normal(size=200)})
    assert found.outcome == "adopted_plan"
    assert "have default" not in points(found)


def test_doses_that_were_laid_out_are_no_outcome():
    conc = np.repeat([1, 2, 4, 8, 16, 32, 64, 128], 6)
    signal = np.log(conc) + np.random.default_rng(7).normal(0, 0.3, 48)
    said = points(sw.report({"conc": conc, "signal": signal}))
    assert said.startswith("signal averages")
    assert "Mean conc" not in said


def test_a_like_named_form_of_the_target_is_set_aside():
    rng = np.random.default_rng(8)
    data = {name: rng.normal(50, 9, 60) for name in ("rgdpo", "land", "rain")}
    data["rgdpna"] = 3 * data["rgdpo"] + rng.normal(0, 3, 60)
    aside = sw.report(data, target="rgdpna", predict=False).tables["set_aside"]
    assert [one["column"] for one in aside] == ["rgdpo"]
