"""The challenges of rows that are not independent."""

from datetime import date

import numpy as np
import pytest
from helpers import codes, in_batches

import statwright as sw
from statwright.methods.challenge.case_roles import sampled_positions
from statwright.methods.structure.honouring import Inquiry, honoured


def finding(result, code):
    (found,) = [f for f in result.findings if f.code == code]
    return found


def schools(k=24, size=10, seed=1):
    rng, school = np.random.default_rng(seed), np.repeat(np.arange(k), size)
    return rng, school, rng.normal(size=(4, k))[:, school]


def test_a_held_figure_has_the_clustered_models_interval():
    rng, school, (a, b, own, rest) = schools(40)
    data = {"school": school, "a": a, "b": b, "x": a + b + own}
    data["y"] = a + b + 0.5 * rest + rng.normal(size=400)
    held = finding(sw.regress(data, "y ~ x"), "weakened").evidence
    wider = sw.regress(data, "y ~ x + a + b", challenge=False).tables["coefficients"][1]
    assert held.columns == ("a", "b")
    assert held.interval == pytest.approx((wider["conf_low"], wider["conf_high"]), abs=0.001)


def test_units_are_held_fixed_as_groups_and_never_as_a_number():
    rng, school, (level, *_) = schools()
    own = rng.normal(size=240)
    data = {"unit": school, "x": 3 * level + own, "y": 3 * level - own + rng.normal(size=240)}
    result = sw.regress(data, "y ~ x", cluster="unit")
    assert "within groups of unit" in finding(result, "simpson").message
    assert sw.regress(in_batches(data), "y ~ x", cluster="unit").conclusion == result.conclusion


def test_one_unit_is_left_out_whole():
    rng, school, (x, y, *_) = schools(15, 8)
    x, y = (np.where(school == 6, 12, values) for values in (x, y))
    data = {"school": school, "x": x, "y": y + rng.normal(size=120)}
    found = finding(sw.regress(data, "y ~ x"), "fragile")
    assert "rests on school 6" in found.message
    kept = school != 6
    assert found.evidence.other.estimate == pytest.approx(
        np.polyfit(x[kept], data["y"][kept], 1)[0]
    )


def test_balance_is_judged_by_units():
    rng, school, (wealth, *_) = schools(12, 30, seed=3)
    data = {"school": school, "arm": school % 2, "wealth": wealth + 0.2 * rng.normal(size=360)}
    data["y"] = rng.normal(size=360)
    assert "imbalance" in codes(sw.regress(data, "y ~ arm", randomized=True, structure=False))
    assert "imbalance" not in codes(sw.regress(data, "y ~ arm", randomized=True))
    data["wealth"] += 5 * data["arm"]
    assert "imbalance" in codes(sw.regress(data, "y ~ arm", randomized=True))


def test_weights_weigh_and_are_no_confounder():
    a, b, own, rest, size = np.random.default_rng(1).normal(size=(5, 300))
    x, y, weights = a + b + own, a + b + rest, np.exp(size / 2)
    result = sw.regress({"x": x, "y": y, "a": a, "b": b, "survey_weight": weights}, "y ~ x")
    design = np.column_stack([x, a, b, np.ones(300)]) * weights[:, None] ** 0.5
    wanted = np.linalg.lstsq(design, y * weights**0.5)[0][0]
    assert finding(result, "simpson").evidence.within == pytest.approx(wanted)
    assert any("holding 2 other columns" in note for note in result.notes)


def test_a_long_table_is_sampled_by_whole_units():
    unit = np.random.default_rng(1).permutation(np.arange(3000) // 5)
    data = {"who": unit, "y": np.arange(3000.0) % 7}
    whole, parted = (
        sampled_positions(honoured(table, Inquiry(["y"], cluster="who")), 600, 1)
        for table in (sw.read(data), in_batches(data))
    )
    assert set(np.bincount(unit[whole])) == {0, 5}
    assert 450 < len(whole) < 750
    assert whole.tolist() == parted.tolist()


def walks(effect):
    a, b, c, own, rest = np.random.default_rng(2).normal(size=(5, 150)).cumsum(axis=1)
    months = [date(2000 + at // 12, at % 12 + 1, 1) for at in range(150)]
    x = a + b + own
    return {"month": months, "x": x, "y": rest + (x if effect else a + b), "a": a, "b": b, "c": c}


def test_a_series_rivals_are_held_fixed_on_its_changes():
    data = walks(effect=False)
    y, *columns = (np.diff(data[name]) for name in "yxab")
    wanted = np.linalg.lstsq(np.column_stack(columns), y)[0][0]
    held = finding(sw.regress(data, "y ~ x"), "weakened").evidence
    assert held.columns == ("a", "b")
    assert held.within == pytest.approx(wanted, abs=0.03)


def test_series_that_merely_wander_beside_an_effect_do_not_undo_it():
    result = sw.regress(walks(effect=True), "y ~ x")
    assert not {"simpson", "weakened"} & set(codes(result))
    assert any("holding 3 other columns" in note for note in result.notes)
