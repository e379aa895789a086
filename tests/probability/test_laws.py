"""Properties that every distribution must have, with scipy.stats as the independent source."""

from fractions import Fraction
from math import comb, inf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from statwright.numerics.binomial import wilson
from statwright.numerics.bisection import first_where
from statwright.numerics.laws import continuous, discrete
from statwright.numerics.laws.law import Span
from statwright.numerics.tally import Tally

LISTED = np.array([-2.0, 1.0, 7.0]), np.array([0.2, 0.5, 0.3])
PAIRS = [
    (continuous.NormalLaw(3, 2), stats.norm(3, 2)),
    (continuous.StudentTLaw(6.5, 1, 2), stats.t(6.5, 1, 2)),
    (continuous.ChiSquareLaw(1), stats.chi2(1)),
    (continuous.ChiSquareLaw(2), stats.chi2(2)),
    (continuous.ChiSquareLaw(90), stats.chi2(90)),
    (continuous.FisherFLaw(2, 11), stats.f(2, 11)),
    (continuous.FisherFLaw(70, 95), stats.f(70, 95)),
    (continuous.Beta(0.5, 3), stats.beta(0.5, 3)),
    (continuous.Beta(120, 45), stats.beta(120, 45)),
    (continuous.Exponential(0.25), stats.expon(scale=4)),
    (continuous.Uniform(-1, 4), stats.uniform(-1, 5)),
    (continuous.PowerLaw(7, 2), stats.pareto(6, scale=2)),
    (discrete.Binomial(130, 0.3), stats.binom(130, 0.3)),
    (discrete.Poisson(44.5), stats.poisson(44.5)),
    (discrete.Finite(*LISTED), stats.rv_discrete(values=LISTED)),
]
each_law = pytest.mark.parametrize(("law", "peer"), PAIRS, ids=[repr(law)[:36] for law, _ in PAIRS])
SHARES = np.array([1e-6, 0.01, 0.25, 0.55, 0.9, 0.9999])


@each_law
def test_agrees_with_scipy(law, peer):
    x = np.append(peer.ppf(SHARES), [-50, 0.5, 500])
    assert law.quantile(SHARES) == pytest.approx(peer.ppf(SHARES), rel=1e-9)
    assert law.quantile(SHARES, upper=True) == pytest.approx(peer.isf(SHARES), rel=1e-8)
    assert law.cdf(x) == pytest.approx(peer.cdf(x), rel=1e-9, abs=1e-300)
    assert law.sf(x) == pytest.approx(peer.sf(x), rel=1e-9, abs=1e-300)
    heights = peer.pmf(x) if law.discrete else peer.pdf(x)
    assert law.density(x) == pytest.approx(heights, rel=1e-9, abs=1e-300)
    assert tuple(law.shape) == pytest.approx(peer.stats(moments="mvsk"), rel=1e-9)


@each_law
def test_draws_follow_the_law(law, peer):
    draws = law.draw(np.random.default_rng(1), 20_000)
    x = peer.ppf([0.1, 0.3, 0.55, 0.9])
    assert np.mean(draws[:, None] <= x, axis=0) == pytest.approx(peer.cdf(x), abs=0.013)


@given(st.sampled_from(PAIRS), st.floats(-200, 200), st.floats(0.001, 100))
def test_three_spans_share_out_all_the_probability(pair, low, width):
    high = low + width
    spans = Span(high=low, with_high=False), Span(low, high), Span(low=high, with_low=False)
    assert sum(map(pair[0].chance, spans)) == pytest.approx(1, abs=1e-12)


@given(st.integers(1, 60), st.integers(0, 20), st.integers(0, 60))
def test_binomial_tails_equal_exact_fractions(n, twentieths, k):
    p = Fraction(twentieths, 20)
    tail = sum(comb(n, j) * p**j * (1 - p) ** (n - j) for j in range(k, n + 1))
    found = discrete.Binomial(n, float(p)).chance(Span(low=k))
    assert found == pytest.approx(float(tail), rel=1e-11, abs=0)


@given(st.lists(st.integers(-30, 30), min_size=1, max_size=6), st.integers(1, 12))
def test_sums_add_means_and_variances(tenths, count):
    one = discrete.Finite.of(Tally.of(np.array(tenths) / 10))
    total = one.total_of(count)
    assert total.shape[:2] == pytest.approx([count * m for m in one.shape[:2]], abs=1e-9)
    assert np.array_equal(total.values, total.values.round(1))
    assert np.all(np.diff(total.values) > 0)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_bisection_lands_on_any_float(target):
    assert first_where(lambda x: x >= target, -inf, inf)[0] == target


def test_a_quantile_on_a_step_is_that_step():
    assert discrete.Binomial(2, 0.5).quantile([0.25, 0.75]).tolist() == [0, 1]
    tenths = discrete.Finite.of(Tally.of(np.arange(1.0, 11)))
    assert tenths.quantile(np.arange(1, 10) / 10).tolist() == list(range(1, 10))


def test_wilsons_limits_for_an_array_of_shares():
    lows, highs = wilson(np.array([0, 0.35, 1]), 20)
    # R: prop.test(k, 20, correct = FALSE) for k of 0, 7 and 20
    assert lows == pytest.approx([0, 0.181191824101, 0.838874841947])
    assert highs == pytest.approx([0.161125158053, 0.567145723315, 1])
    assert wilson(0.0, 20, (0.0, 0.7))[0] == wilson(0.0, 20, (0.7, 0.0))[0] == 0
