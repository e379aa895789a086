"""What ``compare`` does where the groups' sizes leave Welch's curves too rough."""

import numpy as np
import pytest

import statwright as sw

FEW, MANY = [1.2, 0.4, 0.9, 1.6], [0.3, 0.8, 1.1, 1.4, 1.9, 2.2, 2.8, 3.5, 4.9, 6.1, 9.4, 17.2]
FIVE = [
    [4.1, 5.2, 3.9],
    [6.3, 7.7, 7.1, 8.4],
    [5, 5.5, 9.1, 6.2, 7.3],
    [9.9, 10.4, 11.8],
    [3.3, 6.1, 4.4, 5.9, 4.8, 5.2],
]


def long(groups):
    return {
        "y": np.concatenate(groups),
        "g": np.repeat([*"abcdefghij"][: len(groups)], [*map(len, groups)]),
    }


def compared(*groups, **options):
    return sw.compare(long(groups), "y", by="g", structure=False, challenge=False, **options)


def test_a_small_group_beside_a_long_tail_is_permuted():
    """R: t.test(few, many), and its statistic over combn(16, 4), which 54 deals reach. With `few`
    shifted, the lower tail falls to 2.5% at 0.1."""
    result = compared(FEW, MANY)
    assert result.method == "welch_permutation"
    assert result.p_value == pytest.approx(2 * 54 / 1820)
    assert (result.conf_low, result.conf_high) == pytest.approx((-6.3678377, 0.1), abs=1e-5)
    assert result.p_classical == pytest.approx(0.03972340124)
    assert result.conf_high_classical == pytest.approx(-0.1821622584)
    assert "too little evidence" in result.conclusion


@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
def test_the_p_value_and_every_interval_give_one_verdict(alternative):
    rng, verdicts = np.random.default_rng(2), set()
    for shift in [-2, -1, -1, 0, 1, 1, 2] * 2:
        groups = np.round(rng.lognormal(size=6)) + shift + 20, np.round(rng.lognormal(size=24)) + 20
        result = compared(*groups, alternative=alternative, control="b")
        verdicts.add(rejects := result.p_value <= 0.05)
        for name in ("conf", "cohens_d", "lift"):
            low, high = (result.values[f"{name}_{end}"] for end in ("low", "high"))
            assert ((low or 0) > 0 or (high or 0) < 0) == rejects
    assert verdicts == {True, False}


def test_neither_the_order_of_rows_nor_that_of_groups_changes_the_draws():
    rng = np.random.default_rng(3)
    small, large = rng.lognormal(size=9), rng.lognormal(size=60)
    one, other = compared(small, large), compared(large[::-1], small[::-1])
    assert one.p_permutation == other.p_permutation
    assert (one.conf_low, one.conf_high) == pytest.approx((-other.conf_high, -other.conf_low))


@pytest.mark.parametrize(
    ("sizes", "method"),
    [
        ((10, 29), "welch_t"),
        ((10, 30), "welch_permutation"),
        ((2, 6), "welch_t"),
        ((99, 30_000), "welch_permutation"),
        ((100, 900), "welch_t"),
        ((5, 12, 15), "welch_anova"),
        ((4, 12, 15), "welch_anova_resampled"),
        ((6,) * 6, "welch_anova"),
        ((7,) * 7, "welch_anova_resampled"),
    ],
)
def test_the_sizes_alone_choose(sizes, method):
    rng = np.random.default_rng(4)
    assert compared(*(rng.lognormal(size=n) for n in sizes)).method == method
    assert compared(*(np.linspace(0, 1, n) for n in sizes)).method == method


def test_a_named_test_keeps_its_figures():
    result = sw.test.t(long([FEW, MANY]), "y", by="g")
    assert (result.method, result.p_value) == ("welch_t", pytest.approx(0.03972340124))


def test_many_small_groups_get_dunnetts_c():
    """R: sum(qtukey(1 - a, 5, n - 1) * v) / sqrt(2 * sum(v)) for v = var / n; uniroot for a."""
    pairs = compared(*FIVE).tables["pairs"]
    expected = {0: (3.84124972, 0.0871114), 4: (4.00413026, 0.8895764), 9: (4.52182516, 0.0296954)}
    for place, (reach, p_value) in expected.items():
        assert pairs[place]["conf_high"] - pairs[place]["estimate"] == pytest.approx(
            reach, rel=1e-3
        )
        assert pairs[place]["p_adjusted"] == pytest.approx(p_value, rel=2e-3)
    games_howell = sw.test.anova(long(FIVE), "y", by="g", structure=False).tables["pairs"]
    assert [p["p_adjusted_classical"] for p in pairs] == [p["p_adjusted"] for p in games_howell]


def test_welchs_f_is_resampled():
    """R: oneway.test, and its statistic over 20,000 of sample(y)."""
    result = compared(*(np.array(y) - by for y, by in zip(FIVE, [0, 1, 0, 4, 0], strict=True)))
    assert result.p_classical == pytest.approx(0.05828281988)
    assert result.p_permutation == pytest.approx(0.054, abs=0.008)
    assert result.p_value == max(result.p_permutation, result.p_simulated)


def test_a_pair_whose_interval_and_p_value_disagree_is_marked():
    """By hand: t = 2.25 on 38 df has p = 0.03, which passes Holm's last step and not 0.05 / 3."""
    figures = {"mean": [0, 0.7115, 9], "sd": [1] * 3, "n": [20] * 3}
    text = str(sw.test.anova(**figures, posthoc="holm"))
    assert [line.split()[-2] for line in text.splitlines() if line.endswith("†")] == ["0.030"]
    assert "Go by the p-value" in " ".join(text.split())
    assert "†" not in str(sw.test.anova(**figures, posthoc="bonferroni"))


def test_the_conclusion_says_so_too():
    noise = np.resize([-1.0, 1.0], 20) * (19 / 20) ** 0.5
    result = compared(noise + 0.7115, 0.1 * noise + 0.7, noise, control="c")
    assert "the pair's own test finds evidence of a gap (adjusted p = 0.030)" in result.conclusion
