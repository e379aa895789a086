"""Absorbed effects, against the same model with its dummies written out."""

import numpy as np
import polars as pl
import pytest
from helpers import codes, in_batches, row

import statwright as sw
from statwright.numerics import dummies


def panel(seed=1, n=600, units=40, periods=12):
    rng = np.random.default_rng(seed)
    unit, period = rng.integers(units, size=n), rng.integers(periods, size=n)
    own = rng.normal(size=units)[unit]
    x, z = own + rng.normal(size=(2, n))
    y = 2 * x - z + 3 * own + np.sin(period) + rng.normal(size=n)
    columns = {"y": y, "x": x, "z": z, "unit": unit, "period": period, "own": own}
    return pl.DataFrame(columns | {"w": rng.uniform(0.5, 3, n), "c": rng.integers(5, size=n)})


def fit(data, formula="y ~ x + z", absorb=("unit", "period"), **options):
    return sw.regress(data, formula, absorb=list(absorb), challenge=False, **options)


def written_out(data, absorb=("unit", "period"), **options):
    terms = " + ".join(f"C({name})" for name in absorb)
    return sw.regress(data, f"y ~ {terms} + x + z", challenge=False, **options)


def assert_alike(ours, theirs):
    for field in ("estimate", "std_error", "std_error_classical", "df"):
        for term in "xz":
            wanted = row(theirs, "coefficients", term=term)[field]
            assert row(ours, "coefficients", term=term)[field] == pytest.approx(wanted, rel=1e-8)
    assert (ours.r_squared, ours.aic) == pytest.approx((theirs.r_squared, theirs.aic), rel=1e-9)


SHAPES = {
    "linked": panel(),
    "two islands": panel(2).with_columns(period=pl.col("period") + 12 * (pl.col("unit") % 2)),
    "a chain": panel(3).with_columns(period=pl.col("unit") + pl.col("period") % 2),
    "singletons": panel(4, n=150, units=60),
    "gaps": panel(5).with_columns(x=pl.when(pl.col("unit") > 3).then("x")),
}


@pytest.mark.parametrize("absorb", [["unit"], ["period", "unit"], ["unit", "period", "c"]], ids=str)
@pytest.mark.parametrize("shape", SHAPES)
def test_it_is_the_fit_with_dummies(monkeypatch, shape, absorb):
    data, options = SHAPES[shape], {"weights": "w", "errors": "hc3"}
    wanted = written_out(data, absorb, **options)
    for factored in (200, 0):
        monkeypatch.setattr(dummies, "_ALWAYS_FACTORED", factored)
        assert_alike(fit(data, absorb=absorb, **options), wanted)


def test_past_the_limit_three_effects_never_get_too_many_degrees_of_freedom(monkeypatch):
    data, absorb = panel().with_columns(c=pl.col("period") // 3), ["unit", "period", "c"]
    exact = fit(data, absorb=absorb).df_absorbed
    monkeypatch.setattr(dummies, "MOST_FACTORED", 0)
    rough = fit(data, absorb=absorb)
    assert rough.df_absorbed == exact == 39 + 11
    assert "at most 50 degrees" in " ".join(rough.notes)


@pytest.mark.parametrize("factored", [200, 0])
def test_a_term_that_the_levels_determine_gets_no_estimate(monkeypatch, factored):
    monkeypatch.setattr(dummies, "_ALWAYS_FACTORED", factored)
    data = panel().with_columns(
        age=1e3 * pl.col("own") + pl.col("period"), twin=pl.col("x") + pl.col("own")
    )
    found = fit(data, "y ~ own + x + age + twin + z")
    assert np.isnan(found.coefficients).tolist() == [True, False, True, True, False]
    assert found.coefficients[[1, 4]] == pytest.approx(fit(data).coefficients)
    assert codes(found).count("collinear") == 3


def test_many_units_are_the_clusters_and_lone_rows_do_not_count():
    data = panel()
    lone = data.head(50).with_columns(unit=pl.int_range(100, 150))
    ours, without = fit(pl.concat([data, lone])), fit(data, cluster="unit")
    assert (ours.errors, ours.n_clusters) == ("clustered", 40)
    assert ours.covariance == pytest.approx(without.covariance)
    assert "singletons" in codes(ours)
    assert fit(data, absorb=["period"], structure=False).errors == "hc3"


def test_a_saved_model_predicts_with_each_levels_effect(tmp_path):
    data = SHAPES["two islands"]
    fit(data, "y ~ x + z + own", save=tmp_path / "m.model")
    ours = sw.predict(tmp_path / "m.model", data).table.to_polars()["predicted"]
    theirs = written_out(data).predict(data).table.to_polars()["predicted"]
    assert ours.to_list() == pytest.approx(theirs.to_list())
    new = {"x": [0] * 3, "z": [0] * 3, "own": [0] * 3, "unit": [0, 0, 999], "period": [0, 12, 0]}
    found = sw.predict(tmp_path / "m.model", new)
    assert [one["predicted"] is None for one in found.tables["predictions"]] == [False, True, True]
    assert {"not_estimable", "unseen_level"} <= set(codes(found))


def test_a_question_is_answered_at_the_average_level():
    data = panel()
    (found,) = fit(data, at={"x": data["x"].mean()}).tables["prediction"]
    assert found["predicted"] == pytest.approx(data["y"].mean())
    assert found["conf_high"] - found["conf_low"] > 0.1


def test_in_parts():
    assert_alike(fit(in_batches(panel(), 70)), fit(panel()))


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ x + (1 | c)", {}, "a random term draws it"),
        ("y ~ x - 1", {}, "leave out the - 1"),
        ("y ~ 1", {}, "a term to estimate"),
        ("y ~ own", {}, "no term varies once unit and period are absorbed"),
        ("y ~ x + x:period", {}, "period cannot be both a number and absorbed"),
        ("unit ~ x", {}, "the outcome cannot be in"),
        ("c ~ x", {"family": "poisson"}, "is for a linear model"),
        ("y ~ x", {"ar1": True}, "carry over"),
        ("y ~ x", {"missing": "impute"}, "fills gaps"),
    ],
)
def test_refusals(formula, options, message):
    with pytest.raises(sw.StatwrightError, match=message):
        fit(panel(), formula, **options)
