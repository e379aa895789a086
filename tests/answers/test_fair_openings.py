"""Sentences that would mislead, or be true by construction. Figures are worked from the rows."""

import numpy as np

import statwright as sw


def opening(data, target=None, **options):
    options |= {"target": target, "predict": False} if target else {}
    found = sw.report(data, **options)
    return " ".join([found.conclusion, *(point["text"] for point in found.tables["highlights"])])


def test_columns_that_run_against_each_other_are_not_in_lockstep():
    rng = np.random.default_rng(1)
    mass, (a, b) = rng.uniform(50, 90, 80), rng.normal(size=(2, 80))
    said = opening({"a": a, "b": b, "mass": mass, "pace": 200 - mass + rng.normal(size=80)})
    assert "mass and pace move in almost exactly opposite ways" in said
    assert "No relationship" not in said


def test_a_far_value_is_no_end_of_a_bin():
    rng = np.random.default_rng(2)
    age = rng.integers(18, 70, 200)
    score, age[0] = age + rng.normal(0, 9, 200), 5555
    said = opening({"age": age, "score": score}, "score")
    assert " or more" in said
    assert "to 5555" not in said


def test_a_grade_is_not_explained_by_the_mark_that_it_is_cut_from():
    marks = np.random.default_rng(3).permutation(
        np.r_[6:19:2, 21:39, 21:39, 42:59, 42:59, 61:79:2, 82:95:2]
    )
    said = opening({"mark": marks, "rating": 1 + marks // 20}, "rating")
    assert "mark seems to restate rating, and was set aside" in said


def test_one_choice_for_each_person_is_no_share():
    rng = np.random.default_rng(4)
    picked = np.eye(4, dtype=bool)[rng.integers(0, 4, 40)].ravel()
    data = {"individual": np.repeat(range(1, 41), 4), "mode": list("abcd") * 40}
    data |= {"choice": np.where(picked, "yes", "no"), "cost": rng.normal(50, 9, 160)}
    said = opening(data, "choice", cluster="individual")
    assert said.startswith("Each individual has choice = yes in exactly one of its rows.")


def test_a_margin_does_not_take_the_other_side_with_it():
    rng = np.random.default_rng(5)
    points, other = rng.integers(300, 400, 150) + rng.integers(0, 90, (2, 150))
    said = opening({"Points": points, "OppPoints": other, "Margin": points - other}, "Points")
    assert "so Margin was set aside" in said
    assert "rises with OppPoints" in said


def test_many_varieties_in_blocks_are_told_and_not_claimed_on_noise():
    names = [f"V{letter}" for letter in "abcdefghijklmnopqrstuvwx"]
    data = {"block": np.repeat(list("ABCD"), 24), "variety": names * 4}
    data |= {"yield": np.random.default_rng(6).normal(25, 4, 96)}
    said = opening(data, "yield")
    assert "where variety is" in said
    assert "With block held fixed, that could be chance" in said


def test_means_of_some_series_say_so():
    rng = np.random.default_rng(7)
    spans = {"flu": range(1950, 1990), "mumps": range(1950, 1990), "polio": range(1950, 1960)}
    rows = [
        (year, state, disease, size * 0.95 ** (year - 1950) * rng.uniform(0.9, 1.1))
        for state, size in (("Ohio", 90), ("Iowa", 40), ("Utah", 20))
        for disease, years in spans.items()
        for year in years
    ]
    data = dict(
        zip(("year", "state", "disease", "rate"), map(list, zip(*rows, strict=True)), strict=True)
    )
    assert "That is for the same 6 series." in opening(data)
