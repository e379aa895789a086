"""One battery over every registered family, and then what is particular to extra parameters."""

import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from agreement import difference, look_up
from agreement.cases_families import usual
from agreement.cases_regression import DATA, NEW
from helpers import FIXTURES, assert_same_numbers, codes, in_batches
from scipy import stats

import statwright as sw
from statwright.models.families.registry import FAMILIES
from statwright.models.storage import _checksum


@pytest.fixture(scope="module", params=FAMILIES)
def fit(request):
    return usual(request.param)


def test_r_has_answered_for_it(fit):
    """tests/agreement compares the figures."""
    answers = json.loads((FIXTURES / "families.json").read_text())
    assert "coefficients.estimate" in answers[fit.family]["expected"]


def test_it_has_terms_sentences_and_charts(fit):
    assert [(row["term"], 0 < row["p_value"] < 1) for row in fit.tables["terms"]] == [
        ("x", True),
        ("g", True),
    ]
    slopes = [row for row in fit.tables["coefficients"] if row["term"] == "x"]
    assert all(row["reading"].startswith("With x higher by 1, ") for row in slopes)
    assert fit.notes[0].startswith(FAMILIES[fit.family].title)
    titles = {chart.title for chart in fit.charts}
    assert {
        f"Predicted {fit.model.target} by x",
        "Coefficients",
        "Observed and predicted",
    } <= titles


def test_its_arrays_are_its_table(fit):
    rows = fit.tables["coefficients"]
    assert fit.coefficients == pytest.approx([row["estimate"] for row in rows])
    assert np.diag(fit.covariance) == pytest.approx([row["std_error"] ** 2 for row in rows])
    assert len(set(fit.term_names)) == len(rows)
    assert all(map(str.endswith, fit.term_names, (row["term"] for row in rows)))


def test_its_file_predicts_as_it_does(fit, tmp_path):
    stored = sw.predict(fit.save(tmp_path / "m.model"), NEW).tables["predictions"]
    columns = fit.model.design.typical({"x": NEW["x"], "g": [2, 0]})
    for name, values in fit.model.predict(columns, 2, 0.95).items():
        labelled = name == "predicted" and fit.model.levels
        wanted = [fit.model.levels[int(code)] for code in values] if labelled else values.tolist()
        assert [row[name] for row in stored] == pytest.approx(wanted)


def test_it_predicts_from_given_coefficients(fit):
    """Halving the slopes is the same as halving x, which is what the delta method relies on."""
    model = fit.model
    halved = model.estimates.values.copy()
    halved[1 :: model.width] /= 2
    at_12, at_6 = (model.design.typical({"x": x}) for x in (12, 6))
    assert model.expected(at_12, 1, halved) == pytest.approx(model.expected(at_6, 1))


def test_batches_and_counts_change_nothing(fit):
    assert_same_numbers(usual(fit.family, in_batches(DATA, 60)), fit, 1e-7)
    doubled = usual(fit.family, pl.concat([DATA, DATA]), challenge=False)
    counted = usual(fit.family, DATA.with_columns(k=2), counts_in="k", challenge=False)
    assert counted.covariance == pytest.approx(doubled.covariance, rel=1e-7)
    assert counted.aic == pytest.approx(doubled.aic)


def test_it_is_pooled_over_imputations(fit):
    gapped = DATA.with_columns(DATA["x"].clone().scatter([3, 4], None))
    pooled = usual(fit.family, gapped, missing="impute", imputations=2, challenge=False)
    assert np.all(abs(pooled.coefficients - fit.coefficients) < np.sqrt(np.diag(fit.covariance)))
    assert pooled.predict(NEW).n == 2


@pytest.mark.parametrize("name", [name for name, f in FAMILIES.items() if f.likelihood])
def test_its_likelihood_has_the_derivatives_and_the_link_that_it_states(name):
    model = usual(name).model
    likelihood, size, y = model.family.likelihood, model.n_predictors, np.array([0.0, 1, 1])
    eta, nudges = np.array([0.3, -1, 2]) - np.arange(size)[:, None], 1e-5 * np.eye(size)[..., None]
    found = likelihood.derivatives(eta, y)
    for (k, m), curvature in found.curvature.items():
        up, down = (likelihood.derivatives(eta + side * nudges[k], y) for side in (1, -1))
        slope = (up.log_likelihood - down.log_likelihood) / 2e-5
        assert found.slope[k] == pytest.approx(slope, abs=1e-7)
        assert curvature == pytest.approx((down.slope[m] - up.slope[m]) / 2e-5, abs=1e-7)
    assert likelihood.link(likelihood.expected(eta)[:, 0]) == pytest.approx(eta[:, 0])


def test_no_code_compares_a_family_with_a_name():
    root = Path(sw.__file__).parent
    compared = re.compile(rf"family(\.name)? (==|!=|in|not in) \(?\"({'|'.join(FAMILIES)})\"")
    paths = [
        p
        for part in ("models", "analysis/regression", "reports")
        for p in (root / part).rglob("*.py")
    ]
    assert len(paths) > 50
    assert not [path.name for path in paths if compared.search(path.read_text("utf-8"))]
    assert {family.alternative for family in FAMILIES.values()} <= {"", *FAMILIES}


@pytest.mark.parametrize("name", ["logistic", "poisson", "negbin", "multinomial", "ordinal"])
def test_a_released_file_predicts_as_r_does(name):
    expected = json.loads((FIXTURES / "families.json").read_text())[name]["expected"]
    result = sw.predict(FIXTURES / f"{name}-format-1.model", NEW)
    paths = [path for path in expected if path.startswith("predictions.")]
    assert max(difference(look_up(result, path), expected[path]) for path in paths) < 1e-6


def negbin(data, formula="y ~ x", **options):
    return sw.regress(data, formula, family="negbin", **options)


def test_counts_with_no_overdispersion_get_the_poisson_fit_and_say_so(tmp_path):
    fit = negbin(DATA, "grade ~ x", structure=False, save=tmp_path / "m")
    poisson = sw.regress(DATA, "grade ~ x", family="poisson", errors="classical")
    assert (fit.theta, fit.theta_std_error, "at_boundary" in codes(fit)) == (None, None, True)
    assert fit.covariance == pytest.approx(poisson.covariance)
    assert fit.aic == pytest.approx(poisson.aic + 2)
    assert_same_numbers(sw.predict(tmp_path / "m", NEW), poisson.predict(NEW))


def test_one_huge_count_does_not_hide_the_overdispersion_of_the_rest():
    """The likelihood falls at first as theta leaves infinity, and yet its maximum is near 1."""
    y = np.random.default_rng(1).negative_binomial(1, 0.2, 100)
    assert 0.5 < negbin({"y": [*y, 100_000], "x": [0] * 100 + [1]}).theta < 2


def test_limits_for_a_new_count_are_its_own_quantiles_when_the_mean_is_known():
    values = np.arange(200)
    counts = np.rint(1e9 * stats.nbinom.pmf(values, 2, 2 / 12)).astype(int)
    fit = negbin({"y": values, "k": counts}, "y ~ 1", counts_in="k")
    (row,) = fit.predict({"x": [0]}).tables["predictions"]
    assert fit.theta == pytest.approx(2, rel=1e-5)
    wanted = stats.nbinom.ppf([0.025, 0.975], 2, 2 / 12).tolist()
    assert [row["predicted_low"], row["predicted_high"]] == wanted


def test_separated_counts_are_sent_to_the_family_that_can_fit_them():
    with pytest.raises(sw.StatwrightError, match=r'separation: g .* family="poisson"'):
        negbin(DATA, "none ~ x + g")


@pytest.mark.parametrize(("extras", "said"), [({"theta": -1}, "not above 0"), ({}, "no field")])
def test_a_damaged_theta_is_refused(tmp_path, extras, said):
    path = usual("negbin").save(tmp_path / "m.model")
    document = json.loads(path.read_text())
    document["model"]["extras"] = extras
    path.write_text(json.dumps(document | {"sha256": _checksum(document["model"])}))
    with pytest.raises(sw.StatwrightError, match=said):
        sw.predict(path, NEW)
