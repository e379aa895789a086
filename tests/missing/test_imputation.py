import numpy as np
import polars as pl
import pytest
from helpers import FIXTURES, codes, row

import statwright as sw
from statwright.methods.imputation.cases import ImputationNeeds, ImputationPlan
from statwright.methods.imputation.chains import impute
from statwright.methods.imputation.draws import draw_donors
from statwright.numerics.estimates import Estimates, Pooled

GAPPED = pl.read_csv(FIXTURES / "missing.csv")
N = 1500
X, Z, NOISE = np.random.default_rng(8).normal(size=(3, N))
CHANCE = np.random.default_rng(9).random(N)


def gapped(values, rows):
    return pl.Series(values).scatter(np.flatnonzero(rows), None)


def imputed(data, formula, **options):
    return sw.regress(data, formula, missing="impute", **{"imputations": 5} | options)


def test_rubins_rules():
    """In R: mice::pool.scalar(c(1, 1.4, 0.9), c(0.25, 0.36, 0.16), n = 22, k = 2)."""
    pairs = (1, 0.5), (1.4, 0.6), (0.9, 0.4)
    pooled = Pooled.of([Estimates(np.array([q]), np.array([[se]]), 20) for q, se in pairs])
    one = np.ones(1)
    assert pooled.std_errors(one) ** 2 == pytest.approx(0.35)
    assert pooled.df_of(one) == pytest.approx(9.0718680456)
    assert pooled.missing_information(one) == pytest.approx(0.3881612573)
    assert pooled.test(one[None]).p_value == pytest.approx(pooled.estimate(one).p_value())


def test_the_seed_fixes_the_result(command):
    line = f"regress {FIXTURES / 'missing.csv'} 'y ~ x' --missing impute --imputations 3 --json"
    first, again, other = (command(f"{line} --auxiliary z --seed {s}").json for s in (1, 1, 2))
    assert first == again != other
    assert first["values"]["n"] == 200


def test_matching_does_not_pull_towards_where_the_observed_rows_are_dense():
    """Above x = 1 only one row in 50 is seen, so its nearest rows mostly lie below."""
    y, unseen = X + 0.1 * NOISE, (X > 1) & (CHANCE > 0.02)
    donors = draw_donors(
        np.array([X**0, X])[:, ~unseen],
        y[~unseen],
        np.array([[1.0], [1.2]]).repeat(500, axis=1),
        np.random.default_rng(1),
    )
    assert y[~unseen][donors].mean() == pytest.approx(1.2, abs=0.06)


def test_matching_keeps_observed_values_and_draws_only_from_them():
    table = sw.read(GAPPED)
    for completed in impute(
        table, ImputationNeeds(["y", "x", "z"]), ImputationPlan(imputations=2)
    ).tables():
        frame = completed.to_polars()
        assert set(frame["y"]) == set(GAPPED["y"].drop_nulls())
        assert set(GAPPED.drop_nulls().rows()) <= set(frame.rows())


@pytest.mark.parametrize("options", [{}, {"imputer": "normal"}, {"imputer": "joint"}, None])
def test_the_bias_of_complete_rows_is_removed(options):
    y = X + NOISE
    data = {"y": y, "x": gapped(X, 1 / (1 + np.exp(-2 * y)) > CHANCE)}
    full = row(sw.regress({"y": y, "x": X}, "y ~ x"), "coefficients", term="Intercept")
    result = (
        sw.regress(data, "y ~ x", missing="ml")
        if options is None
        else imputed(data, "y ~ x", **options)
    )
    found = row(result, "coefficients", term="Intercept")
    assert (
        abs(found["estimate"] - full["estimate"])
        < 0.15
        < 0.4
        < abs(found["estimate_complete_rows"])
    )


def test_a_curve_and_an_interaction_survive_imputing_the_outcome():
    data = {"y": gapped(X**2 + X * Z + NOISE, CHANCE < 0.4), "x": X, "z": Z}
    result = imputed(data, "y ~ x * z + x^2")
    for term in ("I(x**2)", "x:z"):
        assert row(result, "coefficients", term=term)["estimate"] == pytest.approx(1, abs=0.1)


def test_categories_of_several_levels_are_imputed_and_tested_as_one_term():
    level = np.digitize(X, [-0.5, 0.5])
    data = {"y": level + NOISE, "g": gapped(np.array(list("abc"))[level], CHANCE < 0.3)}
    result = imputed(data, "y ~ g")
    assert row(result, "coefficients", term="g[c]")["estimate"] == pytest.approx(2, abs=0.15)
    assert result.tables["terms"][0]["df"] == 2
    assert "Convergence of the imputations" in [chart.title for chart in result.charts]


def test_chains_that_stop_too_soon_are_flagged():
    lacking = X > 0
    data = {
        "y": gapped(X + NOISE / 9, lacking & (CHANCE < 0.95)),
        "x": gapped(X, lacking & (CHANCE < 0.9)),
        "z": X + Z,
    }
    options = {"imputer": "normal", "imputations": 10}
    assert "not_converged" in codes(imputed(data, "y ~ x + z", iterations=4, **options))


def test_a_delta_moves_a_group_difference_by_its_share_of_gaps():
    """Shifting two fifths of one group by δ moves that group's mean by 2δ/5."""
    b = np.arange(100) < 50
    data = {"y": gapped(b + NOISE[:100], np.arange(100) < 20), "g": np.where(b, "b", "a")}
    result = imputed(data, "y ~ g", delta="y", delta_in={"g": "b"})
    centre = row(result, "coefficients", term="g[b]")
    for shifted in result.tables["delta"]:
        assert shifted["estimate"] == pytest.approx(centre["estimate"] + 0.4 * shifted["delta"])
    (point,) = result.tables["tipping_points"]
    assert point["delta"] == pytest.approx(-centre["conf_low"] / 0.4, rel=0.2)
    assert "would reach 0 if the missing values of y where g is b" in result.conclusion


@pytest.mark.parametrize(
    ("y", "options", "scale"),
    [
        (1 * (X + NOISE > 0), {}, "log odds"),
        (np.round(np.exp(X / 2)), {"family": "poisson"}, "log"),
    ],
)
def test_a_delta_on_labels_or_counts_is_a_ratio(y, options, scale):
    data = {"y": gapped(y[:150], CHANCE[:150] < 0.3)}
    result = imputed(data, "y ~ 1", delta="y", imputations=2, **options)
    estimates = [shifted["estimate"] for shifted in result.tables["delta"]]
    assert (result.delta_scale, len(estimates)) == (scale, 25)
    assert estimates == sorted(estimates)


def test_a_model_without_gaps_is_fitted_as_it_is():
    data = {"y": X + NOISE, "x": X}
    assert imputed(data, "y ~ x").tables == sw.regress(data, "y ~ x").tables


@pytest.mark.parametrize(
    ("formula", "options", "said"),
    [
        ("y ~ side", {"missing": "impute"}, "would be invented"),
        ("x ~ g", {"missing": "impute", "imputer": "joint"}, "only measurements"),
        ("y ~ x", {"missing": "impute", "delta": "x"}, "not imputed"),
        ("y ~ x", {"missing": "impute", "imputations": 1}, "from 2"),
        ("y ~ x", {"missing": "impute", "ar1": True}, "independent"),
        ("g ~ x", {"missing": "ml"}, "logistic model"),
    ],
)
def test_refusals_name_the_cause(formula, options, said):
    side, g = np.where(X > 1, "far", "near"), np.where(Z > 0, "a", "b")
    data = {"y": gapped(NOISE, X > 1), "x": X, "side": side, "g": gapped(g, CHANCE < 0.1)}
    with pytest.raises(sw.StatwrightError, match=said):
        sw.regress(data, formula, **options)
