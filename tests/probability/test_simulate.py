import math
import subprocess
import sys

import numpy as np
import pytest
from helpers import codes, row
from scipy import stats

import statwright as sw

simulate = sw.simulate
VERBS = [
    simulate.draws,
    simulate.estimate,
    simulate.sampling,
    simulate.large_numbers,
    simulate.coverage,
]


def drawn(result):
    return np.array([draw["value"] for draw in result.tables["draws"]])


@pytest.mark.parametrize("verb", VERBS)
def test_the_seed_decides_everything(verb):
    first = verb("exponential", n=20)
    assert first == verb("exponential", n=20, seed=1)
    assert first.tables != verb("exponential", n=20, seed=2).tables


@pytest.mark.parametrize("verb", [simulate.draws, simulate.estimate, simulate.large_numbers])
def test_charts_do_not_grow_with_the_draws(verb):
    (chart,) = verb("normal", n=30_000).charts
    assert sum(len(layer.y) for layer in chart.layers) < 1000


@pytest.mark.parametrize(
    "cdf",
    [
        "1 - exp(-x)",
        "case when x < 0 then 0 else 1 - exp(-x) end",
        lambda x: 1 - np.exp(-x),
        lambda x: 1 - math.exp(-x) if x > 0 else 0,
    ],
)
def test_inverse_transform_matches_the_formula_by_hand(cdf):
    uniforms = 1 - np.random.default_rng(1).random(50)
    result = simulate.draws(cdf=cdf, low=0, n=50)
    assert drawn(result) == pytest.approx(-np.log1p(-uniforms))
    assert (result.true_mean, result.true_sd) == pytest.approx((1, 1))


def test_a_cdf_needs_no_ends_and_may_lie_far_from_zero():
    result = simulate.draws(cdf=stats.norm(1e6, 3).cdf, n=10)
    assert (result.true_mean, result.true_sd) == pytest.approx((1e6, 3))


def test_a_cdf_may_jump():
    die = simulate.draws(cdf=lambda x: np.floor(x) / 6, low=0, high=6, n=300)
    assert set(drawn(die)) == {1, 2, 3, 4, 5, 6}
    assert die.true_mean == pytest.approx(3.5, rel=1e-12)
    mixed = drawn(simulate.draws(cdf_points=[[0, 0], [1, 0.25], [1, 0.75], [2, 1]], n=2000))
    assert np.mean(mixed == 1) == pytest.approx(0.5, abs=0.04)


def test_a_cdf_that_starts_above_zero_is_flagged():
    assert codes(simulate.draws(cdf=lambda x: 1 - np.exp(-x), low=1, n=5)) == ["mass_at_lowest"]


def test_heavy_tails_are_flagged():
    assert simulate.draws(cdf=stats.cauchy.cdf, n=5).true_mean is None
    assert "no finite mean" in simulate.large_numbers("t", df=1).conclusion
    assert codes(simulate.sampling("t", df=2, repeats=50)) == ["heavy_tails"]
    assert codes(simulate.estimate("normal", of="x / y")) == ["heavy_tails"]
    assert codes(simulate.estimate("normal", of=np.exp)) == []
    assert codes(simulate.estimate(values=[0, 1e6], chances=[99_999, 1])) == ["rare_outcomes"]


def test_an_event_that_never_happened_gets_a_bound():
    result = simulate.estimate("normal", of="x > 7", n=1000)
    assert result.conf_high == pytest.approx(3.841459 / 1003.841459)
    assert "none of 1,000 trials" in result.conclusion


def test_sql_and_python_give_the_same_estimate():
    in_sql = simulate.estimate(values=range(1, 7), of="x + y = 7")
    assert in_sql.values == simulate.estimate(values=range(1, 7), of=lambda a, b: a + b == 7).values
    assert in_sql.conf_low < 1 / 6 < in_sql.conf_high


@pytest.mark.parametrize("statistic", ["mean", "sum", "variance"])
def test_theory_matches_the_simulated_statistic(statistic):
    result = simulate.sampling("poisson", mean=2, statistic=statistic, n=8, repeats=20_000)
    assert result.mean == pytest.approx(result.true_mean, abs=4 * result.monte_carlo_error)
    assert result.std_error == pytest.approx(result.true_std_error, rel=0.03)
    assert len(result.tables["samples"]) == 20_000


def test_a_proportions_bars_have_no_comb():
    bars = simulate.sampling("bernoulli", p=0.5, n=30).charts[0].layers[0]
    assert np.diff(bars.x) == pytest.approx(1 / 30)


def test_coverage_says_when_it_falls_short():
    assert "is below the stated 95%" in simulate.coverage("exponential", n=5).conclusion
    result = simulate.coverage("normal", n=4, method="z", level=0.8)
    assert result.coverage == pytest.approx(0.8, abs=0.015)
    assert result.coverage + result.too_low + result.too_high == pytest.approx(1)
    assert simulate.coverage("bernoulli", p=0.3, repeats=10).interval == "wilson"


def test_equal_values_have_no_spread():
    assert simulate.sampling({"x": [0.1] * 7}, "x", n=3, repeats=9).std_error == 0
    assert simulate.coverage({"x": [0.1] * 7}, "x", n=3, repeats=9).coverage == 1


def test_a_label_column_gives_labels_or_an_event():
    table = {"colour": ["red", "blue", "green"], "k": [8, 2, 0]}
    labels = simulate.draws(table, "colour", counts_in="k", n=500)
    assert set(drawn(labels)) == {"red", "blue"}
    assert row(labels, "levels", level="red")["true_share"] == pytest.approx(0.8)
    assert simulate.draws(table, "colour", counts_in="k", event="red").true_mean == pytest.approx(
        0.8
    )


def test_draws_are_saved_whole_and_never_over_their_source(command, write, tmp_path):
    result = command("simulate draws normal --n 300 -o draws.csv --json").json
    saved = (tmp_path / "draws.csv").read_text("utf-8-sig").split()
    assert list(map(float, saved[1:])) == [draw["value"] for draw in result["tables"]["draws"]]
    assert command("simulate draws normal -o draws.md").status == 0
    assert "in theory" in (tmp_path / "draws.md").read_text("utf-8")
    source = write("x\n1\n2\n")
    assert "it is the input" in command("simulate draws t.csv x -o t.csv").err
    assert source.read_text() == "x\n1\n2\n"


def test_joint_draws_have_the_covariance():
    result = simulate.draws("multivariate-normal", covariance=[[4, -3], [-3, 9]], n=20_000)
    points = np.array([list(draw.values()) for draw in result.tables["draws"]])
    assert np.cov(points.T) == pytest.approx(np.array([[4, -3], [-3, 9]]), rel=0.05)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("draws", "Name a distribution"),
        ("draws nromal", 'Did you mean "normal"'),
        ("draws normal --df 3", "does not take --df"),
        ("draws t", "needs --df"),
        ("draws normal --mean 1,2", "--mean takes a number"),
        ("draws poisson --mean -1", "--mean must be from 0"),
        ("draws exponential --mean 0", "--mean must be above 0"),
        ("draws uniform --high inf", "--high must be"),
        ("draws normal -o draws.doc", ".parquet, .xlsx, .jsonl, .ndjson, .docx, .html"),
        ("sampling normal --n 1 --statistic sd", "--n must be 2 or more"),
        ("draws binomial --n 10 --p 0.5", "--trials"),
        ("draws normal --n 2000000", "1,000,000"),
        ("draws normal --seed -1", "--seed"),
        ("draws --cdf 'x * x'", "--low and --high"),
        ("draws --cdf '2 * x' --low 0 --high 1", "outside 0 to 1 at x = 1"),
        ("draws --cdf 'x / 2' --low 0 --high 1", "not reached 1"),
        ("draws --cdf 'x^2'", "power(x, 2)"),
        ("draws --cdf 'print(x)'", "not a function"),
        ("draws --cdf-points '0,0;1,0.7;2,0.6'", "falls"),
        ("estimate normal --of 'ln(x)'", "no finite value"),
        ("estimate t --df 1", "no finite mean"),
        ("sampling normal --n 100000 --repeats 100000", "limit"),
        ("sampling multivariate-normal", "Only simulate draws"),
        ("coverage normal --method wald", "for proportions"),
    ],
)
def test_refusals(command, line, said):
    ran = command(f"simulate {line}")
    assert ran.status == 2
    assert said in ran.err


def test_no_verb_loads_the_slow_parts_of_scipy():
    script = (
        "import sys, statwright as sw; sw.dist.t(df=3, top=0.05); sw.power.t(effect=0.5);"
        "sw.bayes.proportion(successes=[1, 2], n=5); sw.simulate.coverage('normal');"
        "print({'scipy.stats', 'scipy.optimize'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_typed_figures_load_no_library_that_they_do_not_need():
    scripts = (
        "import sys, statwright as sw; sw.power.t(effect=0.5); print('polars' in sys.modules)",
        "import sys, statwright as sw; sw.bayes.update(likelihood=[1, 2]);"
        "print('scipy' in sys.modules)",
    )
    for one in scripts:
        assert subprocess.check_output([sys.executable, "-c", one], text=True).strip() == "False"
