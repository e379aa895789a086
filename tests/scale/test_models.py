"""Models on tables in parts, in the corners that the shared table does not reach."""

import tracemalloc
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from helpers import Apart, assert_same, codes, in_batches, in_parts, tiny_budget

import statwright as sw
from scale.cases_models import drawn
from statwright.core.budget import Budget
from statwright.core.errors import StatwrightError
from statwright.engine.disk import Disk
from statwright.models.fitting.fitting import fit_model
from statwright.models.fitting.problem import prepare
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.terms import parse_formula

N = 240


def series(n=N):
    """The second part of 40 rows has no complete row."""
    rng = np.random.default_rng(3)
    x, noise = rng.normal(size=(2, n))
    y = x + np.convolve(noise, 0.6 ** np.arange(20))[:n]
    frame = pl.DataFrame(
        {
            "y": y,
            "x": pl.Series(x).scatter(np.arange(40, 80), None),
            "time": 3.0 * rng.permutation(2 * n)[:n],
            "won": (y > 0).astype(int),
            "kind": rng.choice(["a", "b", "c"], n),
            "times": rng.integers(0, 4, n),
        }
    )
    return frame.with_columns(chance=1 / (1 + (-pl.col("x")).exp()))


def fitted(formula, **options):
    return lambda t: sw.regress(t, formula, challenge=False, **options)


def predicted(table):
    return sw.predict(sw.regress(series(), "won ~ x", challenge=False), table)


RUNS = {
    "ar1": fitted("y ~ x", ar1=True),
    "ar1 in time": fitted("y ~ x", ar1=True, time="time"),
    "autocorrelation": fitted("y ~ x + time"),
    "logistic": fitted("won ~ x * kind"),
    "multinomial": fitted("kind ~ x"),
    "ml": fitted("y ~ x", missing="ml", structure=False),
    "impute": fitted("y ~ x", missing="impute", imputations=2),
    "predict": predicted,
    "auc": lambda t: sw.evaluate(t, "won", score="chance"),
    "numbers": lambda t: sw.evaluate(t, "y", predicted="x"),
    "reduce": lambda t: sw.reduce(t, "x", "y"),
    "cluster": lambda t: sw.cluster(t, "x", "y", k=2),
    "learn": lambda t: sw.learn(t, target="x", model="linear", features=["y"], most_rows=60),
}


@pytest.mark.parametrize("name", RUNS)
def test_a_part_may_have_no_complete_row(name):
    assert_same(drawn(RUNS[name](in_batches(series(), 40))), drawn(RUNS[name](sw.read(series()))))


@pytest.mark.parametrize("name", ["logistic", "auc", "numbers", "reduce", "learn"])
def test_a_table_of_counts(name):
    table = sw.read(series(), counts_in="times")
    assert_same(drawn(RUNS[name](in_batches(table, 40))), drawn(RUNS[name](table)))


@pytest.mark.parametrize("room", [100, 1 << 24], ids=["in passes", "held"])
def test_separation(room):
    data = {"x": np.arange(60.0), "won": 1 * (np.arange(60) > 40)}
    run = fitted("won ~ x")
    found = run(in_batches(data, 30, room))
    assert found.method == "firth_logistic"
    assert_same(drawn(found), drawn(run(sw.read(data))))


@pytest.mark.parametrize(
    ("change", "message"),
    [(lambda t: t // 30, "rows .* have the same time"), (lambda t: t**1.5, "evenly spaced")],
)
def test_irregular_times_are_refused_alike(change, message):
    data, errors = series().with_columns(change(pl.col("time"))), []
    for table in (sw.read(data), in_batches(data, 40)):
        with pytest.raises(StatwrightError, match=message) as caught:
            RUNS["ar1 in time"](table)
        errors.append(str(caught.value))
    assert errors[0] == errors[1]


def test_an_unseen_level_is_traced_to_its_row():
    model = sw.regress(series(), "y ~ kind", challenge=False)
    result = sw.predict(model, in_batches({"kind": ["a", "b"] * 50 + ["z"]}, 20))
    assert [(f.rows, '"z"' in f.message) for f in result.findings if f.code == "unseen_level"] == [
        ((101,), True)
    ]
    assert result.n == 100


def test_cluster_and_imputation_refuse_without_room():
    for name in ("cluster", "impute"):
        with pytest.raises(StatwrightError, match=r"Raise sw.read\(…, memory="):
            RUNS[name](in_batches(series(), 40, room=1000))


def long_table(n, levels):
    rng = np.random.default_rng(5)
    x, kind = rng.normal(size=n), rng.integers(0, levels, n)
    won = 1 * (x + kind % 2 + rng.logistic(size=n) > 0)
    labels = pl.Series(kind).cast(pl.String)
    frame = pl.DataFrame({"y": x + rng.normal(size=n), "x": x, "kind": "k" + labels, "won": won})
    return sw.read(frame)


@pytest.mark.parametrize(("formula", "most"), [("y ~ x + kind", 5), ("won ~ x + kind", 12)])
def test_a_long_fit_takes_few_passes(formula, most):
    """One of them looks for the structure."""
    table, backend = long_table(160_000, 3), Apart(Budget.of("400MB"))
    parted = in_parts(table, backend, 50_000)
    backend.passes = 0
    found = fitted(formula)(parted)
    assert backend.passes <= most
    assert_same(drawn(found), drawn(fitted(formula)(table)))


def test_a_wide_design_keeps_to_the_budget():
    budget = replace(Budget.of("300MB"), workers=1)
    table = in_parts(long_table(9000, 150), Disk(budget), 9000)
    problem = prepare(table, parse_formula("y ~ x + kind", []), ModelSettings())
    tracemalloc.start()
    fit_model(problem, checked=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


def test_many_predictions_are_offered_as_a_table():
    table = long_table(100_001, 2)
    model = sw.regress(series(), "y ~ x", challenge=False)
    found = sw.predict(model, in_parts(table, Apart(tiny_budget(30_000, 1000)), 30_000))
    assert "rows_not_listed" in codes(found)
    assert [row["row"] for row in found.tables["predictions"]] == list(range(1, 11))
    intercept, slope = (row["estimate"] for row in model.tables["coefficients"])
    mean = intercept + slope * table.to_polars()["x"].mean()
    assert found.table.tally("predicted").moments.mean == pytest.approx(mean)
