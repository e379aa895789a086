from functools import partial

import pytest
from helpers import codes
from hypothesis import given, settings
from hypothesis import strategies as st

import statwright as sw

PLANS = [
    sw.power.t,
    partial(sw.power.t, design="paired", alternative="greater"),
    partial(sw.power.t, ratio=2),
    sw.power.z,
    partial(sw.power.anova, groups=5),
    partial(sw.power.chi2, df=3),
    sw.power.correlation,
]


@settings(max_examples=25)
@given(st.sampled_from(PLANS), st.floats(0.02, 0.7), st.floats(0.5, 0.99))
def test_the_size_is_the_least_that_is_enough(plan, effect, power):
    found = plan(effect=effect, power=power)
    assert plan(effect=effect, n=found.n - 1).power < power <= found.power + 1e-12
    detectable = plan(n=found.n, power=found.power)
    assert detectable.effect == pytest.approx(effect, rel=1e-7)


@pytest.mark.parametrize("plan", PLANS[:-1])
def test_with_no_effect_power_is_alpha(plan):
    assert plan(effect=0, n=12, alpha=0.01).power == pytest.approx(0.01)


def test_a_result_has_both_error_rates_and_a_rising_curve():
    result = sw.power.t(effect=0.5, n=20)
    assert (result.alpha, result.beta) == (0.05, 1 - result.power)
    powers = [point["power"] for point in result.tables["curve"]]
    assert powers == sorted(powers)
    assert result.power in powers
    assert len(result.charts) == 2


def test_direction_matters_only_on_one_side():
    assert sw.power.t(effect=-0.5).n == sw.power.t(effect=0.5).n
    assert sw.power.t(n=20, alternative="less").effect < 0
    away = sw.power.t(effect=0.5, n=20, alternative="less")
    assert away.power < 0.05
    assert codes(away) == ["wrong_direction"]


def test_too_few_cases_for_a_chi_square_test_are_flagged():
    assert codes(sw.power.chi2(effect=1.2, df=4)) == ["small_expected"]


def test_power_never_reads_as_sure():
    assert ">99.9% power" in sw.power.t(effect=3, n=1000).conclusion


def test_a_rough_approximation_gives_way_to_the_exact_power():
    result = sw.power.proportion(p1=0.1, p0=0.01)
    # R: 1 - pbinom(1, 23, 0.1), since two successes reject
    assert result.exact_power == pytest.approx(0.6848730)
    assert "exact power there is 68.5%" in result.conclusion
    assert sw.power.proportion(p1=0.1, p0=0.01, n=result.exact_n).exact_power >= 0.8


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("t", "Give an effect"),
        ("t --effect 0.5 --n 20 --power 0.8", "Leave out one"),
        ("t --effect 0", "No sample size"),
        ("t --effect 0.5 --power 80", "give 0.8"),
        ("t --effect 0.5 --power 0.01", "above --alpha"),
        ("t --effect 0.5 --alpha 0.95", "false alarm"),
        ("t --effect 0.5 --alternative less", "the other way"),
        ("t --effect 5 --sd 10", "--difference"),
        ("t --effect 0.5 --n 1", "from 2"),
        ("t --effect 0.5 --design paired --ratio 2", "two independent groups"),
        ("proportion --p1 0.5", "--p0"),
        ("proportion --p2 0.9 --n 5", "Raise --n"),
        ("anova --means 1,2,3", "go together"),
        ("chi2 --effect 0.3", "--df"),
        ("chi2 --shares 1,1 --expected 1,0", "above 0"),
        ("correlation --effect 1", "short of"),
    ],
)
def test_refusals(command, line, said):
    ran = command(f"power {line}")
    assert ran.status == 2
    assert said in ran.err
