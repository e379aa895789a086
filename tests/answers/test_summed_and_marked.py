"""Columns that sum up or rank others, and links that few units hide. Tables are made to be so."""

import numpy as np
import pytest
from helpers import published
from scipy import stats

import statwright as sw


def opening(data, **options):
    found = sw.report(data, **({"predict": False} if options else {}), **options)
    return " ".join([found.conclusion, *(point["text"] for point in found.tables["highlights"])])


def test_a_count_of_flags_is_not_explained_by_them_though_one_is_absent():
    rng = np.random.default_rng(1)
    age = rng.uniform(20, 80, 600)
    flags = 1 * (rng.random((25, 600)) < 0.9 - age / 100)
    rows = {f"does_{chr(97 + at)}": own for at, own in enumerate(flags[1:])}
    found = sw.report(rows | {"age": age, "hobbies": flags.sum(axis=0)}, target="hobbies")
    assert [row["column"] for row in found.tables["associations"]] == ["age"]


def test_flags_with_effects_of_their_own_make_no_count():
    rng = np.random.default_rng(2)
    flags = rng.integers(0, 2, (6, 300))
    rows = dict(zip("abcdef", flags, strict=True))
    made = sw.report(rows | {"strength": 4 * flags.sum(axis=0) + rng.normal(size=300)})
    assert not made.tables["construction"]


def test_a_rank_within_each_heat_does_not_explain_the_score():
    rng = np.random.default_rng(3)
    jump, run = rng.normal(size=(2, 60))
    score = jump + run + rng.normal(size=60)
    rank = np.concatenate([stats.rankdata(-own) for own in np.split(score, [40])]).astype(int)
    said = opening({"jump": jump, "run": run, "Rank": rank, "score": score}, target="score")
    assert "Rank seems to rank the rows by score" in said
    assert "with Rank" not in said


def test_what_all_of_a_cases_offers_share_has_no_link_with_its_choice():
    rng = np.random.default_rng(4)
    sizes = rng.integers(2, 6, 200)
    cost = [rng.uniform(10, 50, size) for size in sizes]
    chosen = np.concatenate(
        [np.arange(len(c)) == (c + rng.normal(0, 9, len(c))).argmin() for c in cost]
    )
    rows = {"id": np.repeat(np.arange(200), sizes), "choice": 1 * chosen}
    rows |= {"cost": np.concatenate(cost), "offers": np.repeat(sizes, sizes)}
    for said in (opening(rows), opening(rows, target="choice")):
        assert "Each id has choice = 1 in exactly one of its rows" in said
        assert "falls with cost" in said
        assert "with offers" not in said


def test_a_grade_that_all_but_names_the_outcome_does_not_lead():
    rng = np.random.default_rng(5)
    speed = rng.uniform(10, 100, 2000)
    grade = np.minimum(rng.poisson(speed / 40), 4)
    dead = (grade == 4) ^ (rng.random(2000) < 0.003)
    said = opening({"speed": speed, "severity": grade, "dead": dead}, target="dead")
    assert "dead all but marks one value of severity" in said
    assert "rises with speed" in said


def test_kinds_under_numbers_are_tried_in_groups_against_a_duration():
    """In R, survdiff(Surv(stime, status) ~ cell, MASS::VA) gives p = 1e-05, and a line 0.46."""
    assert "where cell is" in opening(published("MASS", "VA"), target="stime")


def test_a_report_goes_on_without_a_time_below_0_where_a_verb_stops():
    rng = np.random.default_rng(6)
    rows = {"time": [-3, *rng.exponential(30, 299)], "died": [1, *[0, 1] * 149, 0]}
    rows["arm"] = rng.choice(["a", "b"], 300)
    assert "149 of 299 rows" in opening(rows)
    assert "time is below 0 in 1 row, which is left out" in opening(rows)
    assert "149 of 299 rows" in opening(rows, target="time")
    with pytest.raises(sw.StatwrightError, match="cannot be negative"):
        sw.compare(rows, "time", by="arm")


def test_a_link_that_few_units_cannot_confirm_is_told_with_that_reason():
    rng = np.random.default_rng(7)
    site, x = np.repeat(np.arange(5), 200), rng.normal(size=1000)
    y = np.array([0.2, 0.5, 0.9, 1.3, 1.6])[site] * x + 0.5 * site + rng.normal(size=1000)
    noise = {f"z{at}": own for at, own in enumerate(rng.normal(size=(12, 1000)))}
    said = opening(
        {"hospital": [f"H{at}" for at in site], "x": x, **noise, "y": y},
        target="y",
        cluster="hospital",
    )
    assert "rises with x" in said
    assert "That rests on only 5 hospitals, too few to rule out chance." in said


def marks(rng, loadings):
    factors = rng.normal(size=(len(loadings[0]), 300))
    return dict(
        zip("pqrsuv", np.array(loadings) @ factors + rng.normal(size=(6, 300)), strict=True)
    )


def test_numbers_that_all_rise_together_are_told_as_one():
    """The figures are SciPy's."""
    rows = marks(np.random.default_rng(8), [[1.2]] * 6)
    rhos = stats.spearmanr(list(rows.values()), axis=1).statistic[np.triu_indices(6, 1)]
    ends = f"from {rhos.min():.2f} to {rhos.max():.2f}"
    assert f"p, q, r, s, u and v all rise together, with rank correlations {ends}" in opening(rows)


def test_numbers_that_fall_into_sets_are_told_by_them():
    said = opening(marks(np.random.default_rng(9), [[2, 0]] * 3 + [[0, 2], [0, 2], [0, -2]]))
    assert "p, q and r (usually" in said
    assert "s and u, with v going the other way" in said


@pytest.mark.parametrize("seed", range(10))
def test_noise_does_not_move_together(seed):
    rng = np.random.default_rng(seed)
    rows = {f"c{at}": own for at, own in enumerate(rng.normal(size=(12, 25)))}
    assert "together" not in opening(rows)


def test_a_date_written_again_as_a_number_is_no_finding():
    rng = np.random.default_rng(10)
    days = np.sort(rng.integers(0, 900, 300))
    rows = {"sampled": (np.datetime64("2020-01-01") + days), "decimal": 2020 + days / 365.25}
    said = opening(rows | {"level": days / 300 + rng.normal(size=300)}, target="level")
    assert "decimal" not in said
