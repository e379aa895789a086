from dataclasses import replace

import numpy as np
import pytest
from helpers import codes, row

import statwright as sw
from statwright.numerics.laws import continuous, discrete

TRUTHS = {
    "normal": continuous.NormalLaw(5, 2),
    "t": continuous.StudentTLaw(3, 1e6, 0.01),
    "chi2": continuous.ChiSquareLaw(0.4),
    "f": continuous.FisherFLaw(4, 9),
    "beta": continuous.Beta(0.3, 400),
    "exponential": continuous.Exponential(3),
    "poisson": discrete.Poisson(2),
    "power-law": continuous.PowerLaw(2.5, 3),
    "uniform": continuous.Uniform(-1, 2),
}


def fitted(values, family, **options):
    return sw.dist.fit({"x": values}, "x", family=family, **options)


@pytest.mark.parametrize("family", TRUTHS)
def test_finds_the_peak_near_the_truth(family):
    truth = TRUTHS[family]
    values = truth.draw(np.random.default_rng(4), 2000)
    result = fitted(values, family, level=0.999)
    found = {r["parameter"]: r for r in result.tables["parameters"]}
    law = replace(truth, **{name: r["estimate"] for name, r in found.items()})
    assert law.log_density(values).sum() == pytest.approx(result.log_likelihood)
    for name, r in found.items():
        if r["conf_low"] is not None:
            assert r["conf_low"] <= getattr(truth, name) <= r["conf_high"]
        for side in (-0.05, 0.05) if r["std_error"] else ():
            moved = replace(law, **{name: r["estimate"] + side * r["std_error"]})
            assert moved.log_density(values).sum() < result.log_likelihood
    assert codes(result) == []
    assert result.charts[0].title == "Q-Q chart of x"
    assert len(result.tables["quantiles"]) < 1000


def test_says_when_the_family_is_wrong():
    rng = np.random.default_rng(1)
    assert "poor_fit" in codes(fitted(rng.lognormal(size=300), "normal"))
    assert "overdispersion" in codes(fitted(rng.negative_binomial(3, 0.5, 300), "poisson"))


def test_counts_get_the_discrete_exponent():
    result = fitted(np.random.default_rng(1).zipf(2.5, 20_000), "power-law")
    (finding,) = [f for f in result.findings if f.code == "whole_numbers"]
    assert finding.evidence.value == pytest.approx(2.5, abs=0.04)
    assert finding.message.endswith(f"{finding.evidence.value:.4g}.")


@pytest.mark.parametrize("failures", [[0] * 20, ["No"] * 20, [False] * 20])
def test_no_successes_is_a_proportion_of_zero(failures):
    found = row(fitted(failures, "bernoulli"), "parameters", parameter="p")
    # R: prop.test(0, 20, correct = FALSE)
    assert (found["estimate"], found["conf_high"]) == pytest.approx((0, 0.161125158))


@pytest.mark.parametrize(
    ("values", "family", "said"),
    [
        ([0.1] * 9, "normal", "x is constant"),
        ([1, 2, -3], "exponential", "such as -3"),
        ([1, 2.5], "poisson", "such as 2.5"),
        ([0, 0.5, 0.7], "beta", "above 0 and below 1"),
        (np.arange(50), "t", 'family="normal"'),
        ([0] * 90 + [1, -2, 3, -9], "t", "no peak"),
        ([1, 2], "binomial", "`trials`"),
        (["a", "b", "c"] * 9, "bernoulli", "`event`"),
    ],
)
def test_refusals(values, family, said):
    with pytest.raises(sw.StatwrightError, match=said):
        fitted(values, family)


def test_dependent_columns_have_no_joint_density():
    x = np.arange(9.0)
    with pytest.raises(sw.StatwrightError, match="linear function"):
        sw.dist.fit({"x": x, "y": 0.1 * x + 3}, "x", "y")


def test_a_name_stays_text_in_the_r_call():
    name = 'a"]]); q(); ("\\'
    assert r'd$`a"]]); q(); ("\\`' in sw.dist.fit({name: [1.0, 2, 4]}, name).r_call
