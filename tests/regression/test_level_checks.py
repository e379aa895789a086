"""The residual checks of multinomial and ordinal models, against fitting them again."""

import numpy as np
import polars as pl
import pytest
from helpers import codes, row

import statwright as sw

FAMILIES = ["multinomial", "ordinal"]


def graded(bend, n=500):
    rng = np.random.default_rng(3)
    x, z = rng.normal(size=(2, n))
    latent = x + z / 2 + bend * x**2 + rng.logistic(size=n)
    return pl.DataFrame({"y": np.digitize(latent, [-0.7, 0.9]), "x": x, "z": z})


def fit(data, family, formula="y ~ x + z"):
    return sw.regress(data, formula, family=family, challenge=False)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_missed_curve_is_found_and_drawn(family):
    found = fit(graded(0.9), family)
    assert [f.columns for f in found.findings if f.code == "nonlinear"] == [("x",)]
    assert "Residuals along x" in [chart.title for chart in found.charts]
    assert not {"nonlinear", "influential"} & set(codes(fit(graded(0), family)))


@pytest.mark.parametrize("family", FAMILIES)
def test_the_score_test_is_near_the_likelihood_ratio(family):
    data = graded(0.2, 4000)
    plain, curved = fit(data, family), fit(data, family, "y ~ x + z + x^2")
    check = row(plain, "checks", name="curvature", term="x")
    assert check["df"] == (2 if family == "multinomial" else 1)
    assert check["statistic"] == pytest.approx(plain.deviance - curved.deviance, rel=0.1)


@pytest.mark.parametrize("family", FAMILIES)
def test_cooks_distance_is_near_the_move_without_the_row(family):
    data = graded(0)
    whole = fit(data, family)
    top = whole.tables["influence"][0]
    move = (
        fit(data.filter(pl.int_range(500) != top["row"] - 1), family).coefficients
        - whole.coefficients
    )
    exact = move @ np.linalg.solve(whole.covariance, move) / len(move)
    assert top["cooks_distance"] == pytest.approx(exact, rel=0.1)
    assert top["observed"] == str(data["y"][top["row"] - 1])
