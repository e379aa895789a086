"""Clusters, sampling weights and censoring, where no option of R's gives the answer outright."""

import numpy as np
import polars as pl
import pytest
from helpers import codes, in_batches
from scipy import stats

import statwright as sw
from statwright.models.fitting import clusters


def schools(seed=0, count=12, size=10):
    rng = np.random.default_rng(seed)
    school = np.repeat(np.arange(count), size)
    y = rng.normal(size=count)[school] + rng.normal(size=len(school))
    columns = {"school": school, "y": y, "x": rng.normal(size=len(y)), "won": 1 * (y > 0)}
    columns |= {"funds": rng.normal(size=count)[school], "arm": np.where(school < 4, "a", "b")}
    return pl.DataFrame(columns)


ROWS = schools()
MEANS = ROWS["y"].to_numpy().reshape(12, 10).mean(axis=1)


def fit(formula, rows=ROWS, **options):
    return sw.regress(rows, formula, challenge=False, **options)


def column(result, field):
    return [row[field] for row in result.tables["coefficients"]]


def test_evident_clusters_are_used_and_said_and_no_predictor_of_a_dot():
    found = fit("y ~ . - won")
    assert (found.errors, found.n_clusters) == ("clustered", 12)
    assert "school" not in found.formula
    assert "The 120 rows come from 12 schools" in found.conclusion
    assert "12 schools" in fit("y ~ x", at={"x": 0}).conclusion
    for named in ({"errors": "hc3"}, {"structure": False}, {"absorb": ["school"]}):
        assert fit("y ~ x", **named).errors == "hc3"


def test_a_units_number_is_a_category_in_a_formula():
    assert len(fit("y ~ school").term_names) == 12


def test_equal_clusters_give_welchs_error_of_their_means():
    welch = np.hypot(stats.sem(MEANS[:4]), stats.sem(MEANS[4:]))
    assert column(fit("y ~ arm"), "std_error")[1] == pytest.approx(welch)


def test_one_treated_cluster_gets_the_pooled_t_test_of_the_means():
    found = fit("y ~ first", ROWS.with_columns(first=pl.col("school") == 0), cluster="school")
    pooled = stats.ttest_ind(MEANS[:1], MEANS[1:])
    assert column(found, "p_value")[1] == pytest.approx(pooled.pvalue)
    assert "few_clusters" in codes(found)


def test_one_cluster_in_each_arm_gives_no_claim():
    found = fit("y ~ arm + x", ROWS.filter(pl.col("school").is_in([3, 4])), cluster="school")
    assert column(found, "p_value")[1] is None
    assert "Too few clusters bear on arm" in found.conclusion


@pytest.mark.parametrize("family", ["ordinal", "multinomial"])
def test_two_levels_get_the_errors_of_a_logistic_model(family):
    ours, logistic = (
        fit("won ~ x + funds", family=one, cluster="school") for one in (family, "logistic")
    )
    for field in ("std_error", "df"):
        assert sorted(column(ours, field)) == pytest.approx(sorted(column(logistic, field)))


def test_very_many_clusters_get_the_plain_sandwich(monkeypatch):
    monkeypatch.setattr(clusters, "_MOST_CORRECTED", 11)
    plain = fit("y ~ x", cluster="school", errors="cr1")
    assert fit("y ~ x").covariance == pytest.approx(plain.covariance)


def test_a_saved_model_keeps_each_groups_degrees_of_freedom(tmp_path):
    fit("y ~ arm", save=tmp_path / "m.model")
    rows = sw.predict(tmp_path / "m.model", {"arm": ["a", "b"]}).tables["predictions"]
    for row, means in zip(rows, (MEANS[:4], MEANS[4:]), strict=True):
        limits = stats.ttest_1samp(means, 0).confidence_interval()
        assert (row["conf_low"], row["conf_high"]) == pytest.approx(limits)


def test_imputed_fits_keep_the_few_degrees_of_freedom():
    gapped = ROWS.with_columns(x=pl.when(pl.int_range(120) % 17 > 0).then("x"))
    imputed = fit("y ~ funds + x", gapped, missing="impute", imputations=3)
    assert column(imputed, "df")[1] < column(fit("y ~ funds + x"), "df")[1] + 0.1 < 8


def test_rivals_are_compared_by_the_small_sample_test():
    larger = sw.regress(ROWS, "y ~ x", "y ~ x + funds", challenge=False).tables["models"][1]
    assert larger["p_value"] == pytest.approx(column(fit("y ~ x + funds"), "p_value")[2])


def test_clusters_that_differ_by_chance_are_no_curve():
    def curved(**options):
        fits = (fit("y ~ funds", schools(seed, size=25), **options) for seed in range(10))
        return sum("nonlinear" in codes(one) for one in fits)

    assert curved(cluster="school") <= 1 < 3 <= curved(structure=False)


def timed():
    rng = np.random.default_rng(1)
    ends, x = rng.exponential(10, 150), rng.normal(size=150)
    weights = rng.integers(1, 4, 150)
    return pl.DataFrame({"x": x, "time": ends.clip(0, 15), "died": 1 * (ends < 15), "w": weights})


def test_an_evidently_censored_outcome_gets_a_cox_model():
    named = fit("time ~ x", timed(), status="died")
    for formula in ("time ~ x", "log(time) ~ x"):
        assert fit(formula, timed()).coefficients == pytest.approx(named.coefficients)
    assert fit("time ~ x", timed(), structure=False).family == "linear"
    linear = fit("time ~ x", timed(), family="linear")
    assert ("censored", "problem") in {(f.code, f.severity) for f in linear.findings}


@pytest.mark.parametrize("family", ["logistic", "negbin", "multinomial"])
def test_weights_give_the_estimates_of_as_many_rows(family):
    rows = timed().with_columns(k=pl.col("time").floor() // 4)
    formula = "died ~ x" if family == "logistic" else "k ~ x"
    weighted = fit(formula, rows, family=family, survey_weights="w", marginal=True)
    counted = fit(formula, rows, family=family, counts_in="w", marginal=True)
    assert weighted.coefficients == pytest.approx(counted.coefficients, rel=1e-5)
    assert weighted.pseudo_r_squared == pytest.approx(counted.pseudo_r_squared, rel=1e-4)
    effects = (one.tables["marginal_effects"][0]["estimate"] for one in (weighted, counted))
    assert next(effects) == pytest.approx(next(effects), rel=1e-5)
    assert "aic" not in weighted.values


def test_a_weighted_concordance_counts_each_pair_by_its_weights():
    found = fit("time ~ x", in_batches(timed(), 40), survey_weights="w")
    x, time, died, w = timed().to_numpy().T
    pairs = np.outer(w * died, w) * (time[:, None] < time)
    agreeing = (x[:, None] - x) * found.coefficients[0] > 0
    assert found.concordance == pytest.approx(pairs[agreeing].sum() / pairs.sum())


def test_a_simple_sample_is_plain_rows():
    drawn = sw.sample(timed(), n=100).table
    assert fit("x ~ w", drawn).covariance == pytest.approx(
        fit("x ~ w", drawn, structure=False).covariance
    )


def test_weights_that_a_model_cannot_use_are_refused_or_pointed_out():
    rows = ROWS.with_columns(survey_weight=pl.col("x").exp())
    assert "survey_weights" in codes(fit("y ~ funds + (1 | school)", rows))
    with pytest.raises(sw.StatwrightError, match="random terms take no"):
        fit("y ~ funds + (1 | school)", rows, survey_weights="survey_weight")
    with pytest.raises(sw.StatwrightError, match="would be wrong"):
        fit("y ~ funds", rows, survey_weights="survey_weight", errors="classical")


@pytest.mark.parametrize(
    ("options", "source"),
    [
        ({}, "Bell & McCaffrey"),
        ({"cluster": "school", "errors": "cr1"}, "Liang & Zeger"),
        ({"survey_weights": "w"}, "Binder"),
    ],
)
def test_a_paper_names_the_errors(options, source):
    cited = fit("y ~ x", ROWS.with_columns(w=pl.col("x").exp()), cite=True, **options)
    assert source in " ".join(str(cited).split())
