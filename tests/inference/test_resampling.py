from itertools import permutations

import numpy as np
import pytest
from helpers import codes
from scipy import stats

import statwright as sw

RNG = np.random.default_rng(6)
DATA = {"y": RNG.lognormal(size=80), "x": RNG.normal(size=80), "g": [*"ab"] * 40}


def test_permuting_labels_is_fishers_test():
    data = {"arm": [*"aaaaaabbbbbbb"], "cured": [*"yyyyynynnnnnn"]}
    options = {"by": "arm", "alternative": "greater"}
    exact = sw.test.fisher(data, "cured", **options).p_value
    assert sw.test.permutation(data, "cured", **options).p_value == pytest.approx(exact)


def test_several_groups_are_judged_as_f_would_order_them():
    y = np.array([1.2, 3.4, 2.2, 5.1, 4.4, 7.3])
    fs = stats.f_oneway(*np.split(np.array([*permutations(y)]), 3, axis=1), axis=1).statistic
    result = sw.test.permutation({"y": y, "g": [*"aabbcc"]}, "y", by="g")
    assert result.p_value == pytest.approx(np.mean(fs >= fs[0] - 1e-9))


def test_a_perfect_correlation_has_two_orders_as_extreme():
    data = {"x": [1, 2, 3, 4, 5], "y": [0.1, 0.2, 0.3, 0.4, 0.5]}
    result = sw.test.permutation(data, "x", "y", statistic="correlation")
    assert (result.estimate, result.p_value) == pytest.approx((1, 2 / 120))


def test_ties_survive_a_large_offset():
    tenths, groups = np.array([1, 2, 3, 4, 3, 5, 6, 2]), [*"aaaabbbb"]
    plain = sw.test.permutation({"y": tenths, "g": groups}, "y", by="g")
    shifted = sw.test.permutation({"y": (1e10 + tenths) / 10, "g": groups}, "y", by="g")
    assert shifted.p_value == plain.p_value


def test_a_drawn_p_value_is_never_zero():
    data = {"y": np.arange(80), "g": np.arange(80) // 40}
    assert sw.test.permutation(data, "y", by="g", draws=999).p_value == 1 / 1000


def test_a_seed_repeats_and_another_differs():
    first, again, other = (sw.test.bootstrap(DATA, "y", seed=s, draws=500) for s in (1, 1, 2))
    assert first == again
    assert first.conf_low != other.conf_low


@pytest.mark.parametrize("statistic", ["mean", "sd"])
def test_bca_for_two_groups_agrees_with_scipy(statistic):
    figure = {"mean": np.mean, "sd": lambda x, axis: np.std(x, axis=axis, ddof=1)}[statistic]
    theirs = stats.bootstrap(
        (DATA["y"][::2], DATA["y"][1::2]),
        lambda a, b, axis: figure(a, axis=axis) - figure(b, axis=axis),
        n_resamples=40_000,
        rng=1,
    )
    ours = sw.test.bootstrap(DATA, "y", by="g", statistic=statistic, method="bca", draws=40_000)
    slack = 0.1 * theirs.standard_error
    assert (ours.conf_low, ours.conf_high) == pytest.approx(theirs.confidence_interval, abs=slack)


def test_a_mean_gets_the_studentized_interval():
    """R: boot.ci(boot(y, function(v, i) c(mean(v[i]), max(var(v[i]), var(v) / 12) / 12), 1e5))."""
    y = [0.3, 0.8, 1.1, 1.4, 1.9, 2.2, 2.8, 3.5, 4.9, 6.1, 9.4, 17.2]
    result = sw.test.bootstrap({"y": y}, "y", draws=100_000)
    assert result.method == "bootstrap_studentized"
    assert (result.conf_low, result.conf_high) == pytest.approx((2.092, 11.104), rel=0.02)


def test_resamples_of_tied_values_leave_the_interval_finite():
    result = sw.test.bootstrap({"y": [0] * 8 + [3, 9]}, "y")
    assert -3 < result.conf_low < result.estimate < result.conf_high < 9


def test_few_values_get_a_caution():
    assert codes(sw.test.bootstrap({"y": [1, 4, 2, 8, 5]}, "y")) == ["small_sample"]


@pytest.mark.parametrize(
    ("test", "data", "options", "message"),
    [
        (sw.test.bootstrap, {"y": [0.1] * 9}, {}, "constant"),
        (sw.test.bootstrap, {"y": [1, 2]}, {}, "needs 3"),
        (sw.test.bootstrap, DATA, {"draws": 5}, "`draws` must be from 200"),
        (sw.test.bootstrap, DATA, {"statistic": "sd", "method": "studentized"}, "for the mean"),
        (sw.test.bootstrap, DATA, {"seed": -1}, "`seed`"),
        (sw.test.bootstrap, {"y": [1, 2], "k": [10**9, 5]}, {"counts_in": "k"}, "too long"),
        (sw.test.permutation, DATA, {"by": "g", "mu": 1}, "`mu` is for one sample"),
        (sw.test.permutation, DATA, {"statistic": "correlation"}, "two number columns"),
    ],
)
def test_refusals_name_the_cause(test, data, options, message):
    with pytest.raises(sw.StatwrightError, match=message):
        test(data, "y", **options)
