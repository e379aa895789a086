"""Leaks, identifiers, copies and splits: all that is settled before a model is fitted."""

import numpy as np
import polars as pl
import pytest

import statwright as sw
from statwright.analysis.learn.learning import set_up
from statwright.analysis.learn.request import LearningRequest
from statwright.analysis.learn.roles import for_learning
from statwright.methods.structure.found import find_structure

N = 400
rng = np.random.default_rng(0)
A, B, NOISE = rng.normal(size=(3, N))
SIZE = (A + NOISE + 10).round(3)
ILL = SIZE < 9.3
BASE = {"a": A, "b": B}
CLASSES = BASE | {"y": np.where(ILL, "yes", "no")}


def setup(data, **options):
    table, request = sw.read(data), LearningRequest("y", **options)
    return set_up(for_learning(table, request, find_structure(table)), request)


@pytest.mark.parametrize(
    "column",
    [
        SIZE,
        np.where(ILL, "admitted", "home"),
        np.where(ILL ^ (np.arange(N) < 2), 1, 0),
        ILL + 0.01 * B,
        np.where(ILL & (B > -0.5), A, np.nan),
        np.where(ILL & (B > -1.8), np.exp(B), 0),
    ],
    ids=["defines it", "relabels it", "has slips", "is jittered", "is filled after", "is a bill"],
)
def test_a_leak_of_a_class_is_left_out(column):
    assert setup(CLASSES | {"c": column}).cases.left_out == {"c": "leak"}


@pytest.mark.parametrize(
    ("columns", "leaks"),
    [
        ({"c": (SIZE * 2.2).round(1)}, "c"),
        ({"c": np.exp(-SIZE)}, "c"),
        ({"c": np.where(ILL, "low", "not low")}, "c"),
        ({"c": SIZE - B}, "bc"),
        ({"c": SIZE / np.exp(A), "d": np.exp(A)}, "cd"),
    ],
    ids=["other unit", "monotone", "bands", "sum", "product"],
)
def test_a_leak_of_a_number_is_left_out(columns, leaks):
    assert setup(BASE | columns | {"y": SIZE}).cases.left_out == dict.fromkeys(leaks, "leak")


@pytest.mark.parametrize(
    "data",
    [
        CLASSES | {"c": 4 * ILL + B},
        CLASSES | {"c": np.where(ILL ^ (np.arange(N) < 12), "p", "q")},
        CLASSES | {"c": [f"k{at // 2}" for at in range(N)]},
        BASE | {"y": SIZE, "c": SIZE + 0.15 * rng.normal(size=N)},
        BASE | {"y": SIZE + 50 * (B > 0), "c": np.where(B > 0, "horse", "mouse")},
        BASE | {"y": np.where(ILL, 0, np.exp(B) * (A > -1)), "c": np.where(ILL, "p", "q")},
        {"c": pl.Series(range(N)).cast(pl.Date), "y": np.cumsum(np.arange(N) * np.exp(B))},
        {"c": np.arange(24.0) ** 2, "y": ["no"] * 12 + ["yes"] * 12},
    ],
    ids=[
        "number",
        "label",
        "many labels",
        "r = 0.99",
        "groups far apart",
        "zeros",
        "trend",
        "few rows",
    ],
)
def test_a_strong_predictor_stays(data):
    assert "c" not in set_up(sw.read(data), LearningRequest("y")).cases.left_out


def test_features_overrides_a_leak_and_says_so():
    fit = sw.learn(CLASSES | {"c": SIZE}, target="y", features=["a", "c"], model="lda")
    (leak,) = [finding for finding in fit.findings if finding.code == "leak"]
    assert (fit.features, leak.columns) == (("a", "c"), ("c",))
    assert "kept" in leak.message
    with pytest.raises(sw.StatwrightError, match=r"No column is left.* c alone gives y"):
        setup({"c": SIZE, "y": ILL})


def test_identifiers_and_row_numbers_are_left_out():
    data = CLASSES | {"order_id": rng.permutation(N), "no": np.arange(N) + 1, "k": np.ones(N)}
    found = sw.learn(data, target="y", model="lda")
    reasons = {row["name"]: row["reason"] for row in found.tables["left_out"]}
    assert reasons == {"order_id": "identifier", "no": "identifier", "k": "constant"}


def straddles(found, keys):
    keys = np.asarray(keys)[found.cases.rows - 1]
    for train, test in found.splits:
        inner = [(train[a], train[b]) for a, b in found.cases.layout.take(train).inner()]
        if any(set(keys[a]) & set(keys[b]) for a, b in [(train, test), *inner]):
            return True
    return False


@pytest.mark.parametrize("options", [{}, {"holdout": 0.3}])
@pytest.mark.parametrize("columns", [["a", "b"], ["a"], ["a", "g"]])
def test_copies_never_straddle_a_split(options, columns):
    source = np.concatenate([np.arange(N), rng.integers(0, N, 60)])
    data = pl.DataFrame(CLASSES | {"g": np.where(B > 0, "p", "q")}).select(*columns, "y")[source]
    found = setup(data.with_row_index("id"), **options)
    assert found.cases.n_copies == 60
    assert not straddles(found, source)


def test_rows_that_coincide_are_separate_cases():
    answers = {f"q{j}": (A + rng.normal(0, 0.6, N) > 0).astype(int) for j in range(12)}
    passengers = {"age": (30 + 12 * A).round(), "deck": rng.choice(list("abc"), N)}
    for columns in (answers, passengers):
        assert setup(columns | {"y": ILL}).cases.n_copies == 0


@pytest.mark.parametrize(("name", "options"), [("patient_id", {}), ("ward", {"cluster": "ward"})])
def test_a_subjects_rows_stay_together(name, options):
    subjects = rng.integers(0, 8, N)
    found = setup(CLASSES | {name: subjects}, **options)
    assert not straddles(found, subjects)
    assert name not in [column.name for column in found.cases.features]


@pytest.mark.parametrize("options", [{}, {"holdout": 0.25}])
def test_time_ordered_splits_test_only_the_future(options):
    days = rng.integers(0, 90, N)
    dates = pl.Series(days).cast(pl.Date)
    found = setup(pl.DataFrame(CLASSES | {"when": dates}), time="when", **options)
    days = days[found.cases.rows - 1]
    assert len(found.splits) == (1 if options else 5)
    for train, test in found.splits:
        assert days[train].max() < days[test].min()
        for a, b in found.cases.layout.take(train).inner():
            assert days[train[a]].max() < days[train[b]].min()


def test_folds_are_stratified_and_test_each_row_once():
    found = setup(CLASSES)
    tests = [test for _, test in found.splits]
    assert sorted(np.concatenate(tests)) == list(range(N))
    assert np.ptp([found.cases.y[test].sum() for test in tests]) <= 1
