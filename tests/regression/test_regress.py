from datetime import date

import numpy as np
import polars as pl
import pytest
from helpers import FIXTURES, PENGUINS, codes, row

import statwright as sw
from statwright.models.fitting.fitting import fit_model
from statwright.models.fitting.problem import prepare
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.terms import parse_formula

DATA = pl.read_csv(FIXTURES / "regression.csv")
RNG = np.random.default_rng(4)
X, NOISE = RNG.normal(size=(2, 400))


def fit(formula, *rivals, data=DATA, **options):
    return sw.regress(data, formula, *rivals, **{"structure": False} | options)


def finding(result, code):
    return next(found for found in result.findings if found.code == code)


def test_the_command_takes_every_kind_of_option(command):
    line = f"regress {PENGUINS} 'body_mass_g ~ species + flipper_length_mm' 'body_mass_g ~ 1'"
    result = command(f"{line} --reference species=Gentoo --at species=Adelie --json").json
    assert result["tables"]["coefficients"][1]["term"] == "species[Adelie]"
    assert len(result["tables"]["models"]) == 2
    assert result["conclusion"].startswith("Where species is Adelie and flipper_length_mm is 200.9")


@pytest.mark.parametrize(
    ("outcome", "method", "event"),
    [
        (["no", "yes", "yes"], "logistic", "yes"),
        ([0, 1, 1], "logistic", "1"),
        (["ill", "well", "well"], "logistic", "ill"),
        ([3, 4, 4], "logistic", "3"),
        (["a", "b", "c"], "multinomial", None),
        ([1, 2, 3], "linear", None),
    ],
)
def test_the_outcome_chooses_the_family(outcome, method, event):
    result = fit("y ~ x", data={"x": X[:30], "y": outcome * 10})
    assert (result.method, result.values.get("event")) == (method, event)


def test_an_ordinal_column_gets_an_ordinal_model_and_a_named_event_a_logistic_one():
    assert fit("grade ~ x", data=sw.read(DATA, types={"grade": "ordinal"})).method == "ordinal"
    top = fit("top ~ x", data=DATA.with_columns(top=pl.col("grade") == 4))
    assert fit("grade ~ x", event="4").deviance == pytest.approx(top.deviance)


def test_sentences_give_each_kind_of_coefficient_in_its_units():
    """By hand: means of 2 and 5; y = x² up to a factor of 1.01 each way; odds of 1:3 and 1:1."""
    groups = fit("y ~ g", data={"y": [1, 2, 3, 4, 5, 6], "g": list("aaabbb")})
    assert groups.conclusion.startswith("With g b rather than a, predicted y is 3 higher (95% CI")
    x = np.repeat([1.0, 2, 4, 8], 2)
    elastic = fit("log(y) ~ log(x)", data={"x": x, "y": x**2 * np.tile([1.01, 1 / 1.01], 4)})
    assert "With x 1% higher, predicted y is 2.01% higher" in elastic.conclusion
    assert "an elasticity of 2." in elastic.conclusion
    counts = {"g": list("aabb"), "y": ["yes", "no"] * 2, "k": [10, 30, 20, 20]}
    odds = fit("y ~ g", data=counts, counts_in="k").conclusion
    assert "the odds that y is yes are 3 times as high" in odds
    assert "goes from 25% to 50%" in odds


def test_a_main_effect_beside_its_interaction_says_where_it_holds():
    result = fit("y ~ x * h")
    assert row(result, "coefficients", term="x")["reading"].endswith("where h is p.")
    assert row(result, "coefficients", term="h[q]")["reading"].endswith(
        "where x is 10.31. The coefficient itself holds where x is 0, far from any row."
    )


def test_a_dot_over_noise_leads_with_no_lucky_term():
    noise = {
        f"c{i}": values for i, values in enumerate(np.random.default_rng(1).normal(size=(41, 300)))
    }
    result = fit("c0 ~ .", data=noise)
    assert min(term["p_value"] for term in result.tables["terms"]) < 0.05
    assert result.conclusion.startswith("The data leave open")


@pytest.mark.parametrize(
    ("y", "code", "chart"),
    [
        (X**2 + NOISE, "nonlinear", "Residuals along x"),
        (X + np.exp(X / 2) * NOISE, "unequal_variance", "Spread of the residuals"),
        (X + np.exp(NOISE), "non_normal_residuals", "Normal Q-Q plot of the residuals"),
        (np.where(X.max() == X, -60, X + NOISE), "influential", "Leverage and influence"),
    ],
)
def test_each_fault_is_flagged_and_drawn(y, code, chart):
    result = fit("y ~ x", data={"x": X, "y": y})
    assert code in codes(result)
    assert chart in [figure.title for figure in result.charts]


def test_a_sound_model_draws_no_finding():
    assert codes(fit("y ~ x", data={"x": X, "y": X + NOISE})) == []


def test_influence_names_rows_of_the_file_when_some_are_dropped():
    data = pl.DataFrame({"x": X, "y": X + NOISE})
    data = data.with_columns(data["y"].clone().scatter([0, 1, 9], [None, None, 90.0]))
    assert fit("y ~ x", data=data).tables["influence"][0]["row"] == 10


def test_aliased_and_nearly_collinear_terms_are_named():
    data = DATA.with_columns(total=pl.col("x") + pl.col("z"), near=pl.col("x") + pl.col("w") / 9)
    result = fit("y ~ x + z + w + total", data=data)
    assert row(result, "coefficients", term="total")["estimate"] is None
    assert finding(result, "collinear").columns == ("total", "x", "z")
    assert finding(fit("y ~ x + near + z", data=data), "nearly_collinear").columns == ("x", "near")


def test_the_arrays_have_a_gap_for_an_aliased_term():
    result, plain = fit("y ~ x + I(2 * x) + z"), fit("y ~ x + z")
    assert np.isnan([result.coefficients[2], *result.covariance[2], *result.covariance[:, 2]]).all()
    assert result.covariance[np.ix_([0, 1, 3], [0, 1, 3])] == pytest.approx(plain.covariance)


def test_a_row_of_leverage_one_keeps_hc3_finite():
    """Its dummy's variance is the residual variance plus the HC3 variance of the others' mean."""
    result = fit("y ~ g", data={"y": [1, 2, 3, 6, 10], "g": list("aaaab")})
    wanted = 14 / 3 + 14 / (3 / 4) ** 2 / 16
    assert row(result, "coefficients", term="g[b]")["std_error"] == pytest.approx(wanted**0.5)
    assert finding(result, "leverage_one").rows == (5,)


def test_an_exact_fit_claims_no_p_value():
    result = fit("y ~ x", data={"x": X, "y": 0.1 * X + 3})
    assert codes(result) == ["exact_fit"]
    assert result.p_value is None


def test_separation_names_only_the_term_that_separates():
    result = fit("sure ~ x + g")
    assert (result.method, finding(result, "separation").columns) == ("firth_logistic", ("g",))
    together = fit("y ~ x + e", data={"x": X, "e": NOISE, "y": X + NOISE > 0})
    assert finding(together, "separation").columns == ("x", "e")


def test_a_strong_predictor_that_overlaps_is_not_separation():
    y = np.arange(60) >= 30
    y[[29, 30]] = True, False
    assert fit("y ~ x", data={"x": np.arange(60), "y": y}).method == "logistic"


def test_overdispersion_is_graver_under_classical_errors():
    for errors, severity in (("hc3", "note"), ("classical", "caution")):
        result = fit("visits ~ x", family="poisson", errors=errors)
        assert finding(result, "overdispersion").severity == severity


def test_one_event_cannot_give_a_narrow_robust_interval():
    result = fit("y ~ x", data={"x": X, "y": [3] + [0] * 399}, family="poisson")
    slope = row(result, "coefficients", term="x")
    assert slope["std_error"] >= slope["std_error_classical"] * (1 - 1e-9)
    assert "few_events" in codes(result)


def test_clustered_errors_warn_of_a_treatment_in_one_cluster():
    site = np.arange(400) // 10
    data = {"y": NOISE, "site": site, "treated": 1 * (site == 0)}
    assert finding(fit("y ~ treated", data=data, cluster="site"), "few_clusters").columns == (
        "treated",
    )
    assert fit("y ~ site", cluster="site").tables["coefficients"][1]["std_error"] is None


def test_a_refit_of_a_rate_takes_the_exposure_once():
    """Challenges fit the model again, and must start from the same one."""
    table, settings = sw.read(DATA), ModelSettings(exposure="w")
    problem = prepare(table, parse_formula("visits ~ x"), settings)
    again = fit_model(problem.again(table)).model.reported.values
    assert again == pytest.approx(fit("visits ~ x + offset(log(w))", family="poisson").coefficients)


def test_rivals_use_the_same_rows():
    result = sw.regress(sw.penguins(), "body_mass_g ~ species", "body_mass_g ~ species + sex")
    larger = sw.regress(sw.penguins(), "body_mass_g ~ species + sex")
    assert result.n == 333
    assert result.tables["models"][1]["aic"] == pytest.approx(larger.aic)
    assert fit("y ~ x", "y ~ z").tables["models"][1]["p_value"] is None


def test_solving_inverts_the_prediction_and_its_interval():
    (found,) = fit("won ~ x + g", solve_for="x", target=0.7, at={"g": "b"}).tables["solutions"]
    for value, field in (("estimate", "probability_yes"), ("conf_low", "conf_high")):
        again = fit("won ~ x + g", at={"g": "b", "x": found[value]})
        assert again.tables["prediction"][0][field] == pytest.approx(0.7)
    curve = {"x": X, "y": X**2 + NOISE / 1000}
    both = fit("y ~ x + x^2", data=curve, solve_for="x", target=100)
    assert [s["estimate"] for s in both.tables["solutions"]] == pytest.approx([-10, 10], rel=1e-3)
    assert "extrapolation" in codes(both)
    assert "no value of x" in fit("y ~ x + x^2", data=curve, solve_for="x", target=-5).conclusion


def test_a_series_fitted_as_independent_rows_is_flagged():
    result = fit("series ~ t + x", data=DATA.sample(fraction=1, shuffle=True, seed=1))
    assert 'give time="t"' in finding(result, "autocorrelated").message
    assert "autocorrelated" not in codes(fit("y ~ t + x + g"))


def test_months_are_evenly_spaced_for_ar1_whatever_the_row_order():
    months = [date(2000 + t // 12, t % 12 + 1, 1) for t in DATA["t"]]
    dated = DATA.with_columns(month=pl.Series(months)).sample(fraction=1, shuffle=True, seed=1)
    by_month = fit("series ~ x", data=dated, ar1=True, time="month")
    assert by_month.autocorrelation == pytest.approx(
        fit("series ~ x", ar1=True, time="t").autocorrelation
    )


@pytest.mark.parametrize(
    ("formula", "options", "said"),
    [
        ("y ~ log(visits)", {}, r"log\(visits\) in row 27, where visits is 0"),
        ("y ~ log(g)", {}, "a number is needed"),
        ("y ~ C(g, 'd')", {}, 'no level "d"'),
        ("y ~ x", {"family": "poisson"}, "needs counts"),
        ("y ~ x", {"family": "logistic"}, "two values"),
        ("pick ~ x", {"family": "ordinal"}, r'order={"pick": \["bus", "car", "foot"\]}'),
        ("won ~ x", {"weights": "w"}, "use `counts_in`"),
        ("y ~ x", {"errors": "clustered"}, "needs cluster=COLUMN"),
        ("y ~ x", {"ar1": True, "time": "grade"}, "one row for each time"),
        ("y ~ x", {"solve_for": "x"}, "together"),
        ("y ~ x", {"at": {"z": 1}}, "no predictor"),
        ("y ~ x", {"imputations": 5}, 'need missing="impute"'),
        ("y ~ C(t) * site * g", {}, "more than 2,000 coefficients"),
        ("y ~ C(t)", {}, "needs more rows"),
    ],
)
def test_refusals_name_the_cause(formula, options, said):
    with pytest.raises(sw.StatwrightError, match=said):
        fit(formula, **options)


@pytest.mark.parametrize("formula", ["y ~ school + school:teacher", "y ~ school + teacher"])
def test_nested_levels_are_read_only_against_a_baseline_that_the_data_have(formula):
    taught = {
        "school": ["east"] * 6 + ["west"] * 6,
        "teacher": [name for name in ("ann", "bob", "cy", "di") for _ in range(3)],
        "y": [61, 64, 58, 66, 70, 65, 80, 84, 79, 77, 74, 80],
    }
    fit = sw.regress(taught, formula)
    # By hand, the means are 61, 67, 81 and 77. Only bob shares a school with ann.
    east, west = filter(None, (row["reading"] for row in fit.tables["coefficients"]))
    assert east.startswith("With teacher bob rather than ann, predicted y is 6 higher")
    assert west.startswith("With teacher cy rather than di, predicted y is 4 higher")
    assert "16 higher" not in str(fit)


def test_partial_eta_squared_makes_no_table_of_its_own(command):
    out = command(
        f"regress {PENGUINS} 'body_mass_g ~ flipper_length_mm + bill_length_mm + sex'"
    ).out
    assert out.count("Intercept") == 1
    assert "gives partial η²" in out
