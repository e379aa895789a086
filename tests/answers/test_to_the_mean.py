"""Regression to the mean. Nothing acts between the two measurements unless a test says so."""

import numpy as np
import pytest
from helpers import codes, in_batches

import statwright as sw

LASTING, FIRST, SECOND, LOT = np.random.default_rng(1).normal(size=(4, 240))
PRE, POST = (np.rint(140 + 10 * (LASTING + own)) for own in (FIRST, SECOND))
ARM = np.where(PRE + 10 * LOT > 145, "coached", "usual")
HIGH = PRE > 148


def evidence(result):
    (found,) = [f for f in result.findings if f.code == "regression_to_mean"]
    assert "regression to the mean" in result.conclusion
    return found.evidence


def long(rows):
    n = len(PRE[rows])
    visits = {"who": np.tile(np.arange(n), 2), "visit": np.repeat([1, 2], n)}
    return visits | {"bp": np.append(PRE[rows], POST[rows]), "arm": np.tile(ARM[rows], 2)}


CHANGES = {
    "by values": lambda: sw.compare(
        {"m": PRE, "k": POST, "v": POST - PRE, "arm": ARM}, "v", by="arm"
    ),
    "by names": lambda: sw.compare(
        {"baseline": PRE, "gain": POST - PRE, "arm": ARM}, "gain", by="arm"
    ),
    "a fall": lambda: sw.regress(
        {"post": POST, "pre": PRE, "v": PRE - POST, "arm": ARM}, "v ~ arm"
    ),
    "a formula": lambda: sw.regress({"a": PRE, "b": POST, "arm": ARM}, "I(b - a) ~ arm"),
    "wide": lambda: sw.compare({"pre": PRE, "post": POST, "arm": ARM}, "post", "pre", by="arm"),
    "long": lambda: sw.compare(long(PRE > 0), "bp", by=["arm", "visit"], subject="who"),
}


@pytest.mark.parametrize("run", CHANGES.values(), ids=CHANGES)
def test_a_change_between_groups_that_start_apart(run):
    """Against the analysis of covariance, by lstsq."""
    design = np.column_stack([ARM == "coached", PRE, np.ones(240)])
    held, gain = evidence(run()), np.linalg.lstsq(design[:, ::2], POST - PRE)[0][0]
    assert abs(held.overall) == pytest.approx(abs(gain))
    assert held.within / held.overall == pytest.approx(np.linalg.lstsq(design, POST)[0][0] / gain)


def test_no_alarm_if_the_groups_start_level_or_the_start_is_in_the_model():
    data = {"pre": PRE, "post": POST + 9 * (LOT > 0), "lot": LOT > 0, "arm": ARM}
    data["change"] = data["post"] - PRE
    assert "regression_to_mean" not in codes(sw.compare(data, "change", by="lot"))
    assert "regression_to_mean" not in codes(sw.regress(data, "change ~ arm + pre"))


def test_a_change_against_its_own_start():
    found = evidence(sw.correlate({"a": PRE, "b": POST, "v": POST - PRE}, "v", "a"))
    assert found.with_mean == pytest.approx(np.corrcoef(POST - PRE, POST + PRE)[0, 1])


def test_cases_chosen_for_being_extreme():
    data = {"m": PRE[HIGH], "k": POST[HIGH]}
    found = evidence(sw.compare(data, "k", "m"))
    assert (found.start, found.cut, found.n_past) == ("m", 149, np.sum(POST[HIGH] < 149))
    assert evidence(sw.compare(in_batches(data), "k", "m")) == found
    assert not evidence(sw.compare({"m": -PRE[HIGH], "k": -POST[HIGH]}, "m", "k")).is_high
    assert evidence(sw.compare(long(HIGH), "bp", by="visit", subject="who")).cut == 149


def test_only_the_extreme_were_measured_again():
    found = evidence(sw.compare({"pre": PRE, "post": np.where(HIGH, POST, np.nan)}, "pre", "post"))
    assert found.means == pytest.approx((PRE[HIGH].mean(), PRE[~HIGH].mean()))


def test_a_real_fall_in_all_cases_is_no_alarm():
    for pre, post in ((PRE, POST - 15), (np.exp(PRE / 20), 0.6 * np.exp(POST / 20))):
        assert "regression_to_mean" not in codes(sw.compare({"a": pre, "b": post}, "a", "b"))
