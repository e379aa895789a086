import numpy as np
import pytest
from helpers import codes, row
from hypothesis import given, settings
from hypothesis import strategies as st

import statwright as sw
from statwright.numerics.laws.continuous import Beta
from statwright.numerics.posterior import Arms, highest_density_interval

SHAPES = st.sampled_from([0.001, 0.3, 1, 2.5, 40, 3000, 1e7])
BETAS = st.builds(Beta, SHAPES, SHAPES)


def test_one_prior_serves_for_two_hypotheses(command):
    result = command(
        "bayes update --prior 1/100 --likelihood 0.9,0.05 --names ill,well --json"
    ).json
    assert result["tables"]["hypotheses"][0]["posterior"] == pytest.approx(0.009 / 0.0585)
    assert result["values"]["likelihood_ratio"] == pytest.approx(18)


def test_many_observations_do_not_underflow():
    result = sw.bayes.update(likelihood=[[1e-5, 2e-5], [2e-5, 1e-5]] * 200 + [[0.3, 0.1]])
    assert result.tables["hypotheses"][0]["posterior"] == pytest.approx(0.75)


def test_only_a_ruled_out_rival_makes_a_hypothesis_sure():
    assert " is 1, " in sw.bayes.update(likelihood=[0.5, 0]).conclusion
    assert " is 1 − 1e-30, " in sw.bayes.update(likelihood=[1, 1e-30]).conclusion


def test_steps_end_where_one_update_does():
    steps = sw.bayes.proportion(successes=[3, 0, 9], n=[10, 2, 11], sequential=True, p=0.4)
    assert steps.values == sw.bayes.proportion(successes=12, n=23, p=0.4).values
    assert [step["alpha"] for step in steps.tables["steps"]] == [1, 4, 4, 13]


def test_the_bayes_factor_can_favour_the_null():
    # With a uniform prior each count has chance 1 / (n + 1), so BF01 = 11 × 252 / 1024.
    result = sw.bayes.proportion(successes=5, n=10, p=0.5)
    assert result.bf01 == pytest.approx(11 * 252 / 1024)
    assert "anecdotal evidence for p = 0.5" in result.conclusion
    assert "about 1e+" in sw.bayes.proportion(successes=9000, n=10_000, p=0.5).conclusion


def test_a_column_gives_the_same_as_its_counts():
    table = {"won": ["yes", "no", "yes", "no", None], "arm": list("bbaaa"), "k": [3, 7, 6, 4, 2]}
    result = sw.bayes.proportion(table, "won", by="arm", counts_in="k")
    assert result.estimate == sw.bayes.proportion(successes=[6, 3], n=10).estimate
    assert (result.n, result.n_dropped, result.event) == (20, 2, "yes")
    assert row(result, "groups", group="a")["successes"] == 6


def test_a_prior_at_odds_with_the_data_is_flagged():
    assert codes(sw.bayes.proportion(successes=0, n=20, prior=[100, 1])) == ["prior_conflict"]
    assert codes(sw.bayes.proportion(successes=0, n=10**6)) == []


@settings(max_examples=25)
@given(st.lists(BETAS, min_size=2, max_size=3))
def test_arms_share_the_lead_and_differ_in_loss_as_in_mean(laws):
    arms, places = Arms(laws), range(len(laws))
    assert sum(map(arms.chance_highest, places)) == pytest.approx(1, abs=1e-7)
    best = [law.shape.mean + arms.expected_loss(i) for i, law in enumerate(laws)]
    assert np.ptp(best) < 1e-7


@pytest.mark.parametrize(
    "law", [Beta(19, 5), Beta(1, 30), Beta(8, 0.5), Beta(1.01, 2), Beta(3, 1e6)]
)
def test_the_shortest_interval_holds_its_level(law):
    low, high = highest_density_interval(law, 0.9)
    assert law.cdf(high) - law.cdf(low) == pytest.approx(0.9)
    assert high - low < np.diff(law.quantile([0.05, 0.95]))[0]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("update --prior 0.3,0.3 --likelihood 0.5,0.5", "add up to 1"),
        ("update --prior 1,0 --likelihood 0,0.5", "impossible"),
        ("update --prior 0.5,0.3,0.2 --likelihood 0.5,0.5", "equally long"),
        ("update --likelihood 0.5", "two hypotheses"),
        ("update --likelihood=-1,1", "negative"),
        ("proportion --successes 12 --n 10", "from 0 to 10"),
        ("proportion --successes 1 --n 9 --prior 0,1", "above 0"),
        ("proportion --successes 1 --n 9 --prior-mean 0.5 --prior-sd 0.5", "SD below 0.5"),
        ("proportion --successes 1 --n 9 --prior-mean 0.5", "go together"),
        ("proportion --successes 1,2 --n 9 --p 0.5", "--sequential"),
        ("proportion", "--successes and --n"),
    ],
)
def test_refusals(command, line, said):
    ran = command(f"bayes {line}")
    assert ran.status == 2
    assert said in ran.err
