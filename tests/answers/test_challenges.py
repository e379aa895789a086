import numpy as np
import polars as pl
import pytest
from helpers import PENGUINS, assert_same_numbers, codes, in_batches
from scipy import stats

import statwright as sw
from statwright.numerics.slopes import Slope

# Charig and others (1986): the success of two treatments for kidney stones.
STONES = {
    "treatment": ["open"] * 4 + ["needle"] * 4,
    "stone": ["small", "small", "large", "large"] * 2,
    "cured": ["yes", "no"] * 4,
    "cases": [81, 6, 192, 71, 234, 36, 55, 25],
}
ONE_POINT = {"x": [*range(1, 11), 60], "y": [5, 3, 6, 2, 7, 4, 6, 3, 5, 4, 50]}


def finding(result, code):
    (found,) = [f for f in result.findings if f.code == code]
    return found


def confounded(n=300, within=-0.5, seed=1):
    rng = np.random.default_rng(seed)
    z, own = rng.normal(size=(2, n))
    y = 2 * z + within * own + rng.normal(size=n)
    return {"x": 2 * z + own, "y": y, "z": z, "other": rng.normal(size=n)}


def test_a_slope_within_strata_is_that_of_least_squares():
    """Against lstsq on the full design, with the HC1 sandwich written out."""
    rng = np.random.default_rng(1)
    (y, x, w), strata = rng.normal(size=(3, 80)), rng.integers(0, 4, 80)
    y = y * (1 + 3 * abs(x))
    design = np.column_stack([x, w, np.eye(4)[strata]])
    beta = np.linalg.lstsq(design, y)[0]
    pulls = np.linalg.pinv(design)[0] * (y - design @ beta)
    slope = Slope.of(np.array([y, x, w]), np.ones(80), strata)
    assert slope.value == pytest.approx(beta[0])
    assert slope.std_error == pytest.approx(np.sqrt(pulls @ pulls * 80 / 74))


def test_kidney_stones_reverse_as_counts_and_as_rows():
    counted = sw.compare(STONES, "cured", by="treatment", counts_in="cases")
    rows = pl.DataFrame(STONES).drop("cases")[np.repeat(range(8), STONES["cases"])]
    assert finding(counted, "simpson") == finding(
        sw.compare(rows, "cured", by="treatment"), "simpson"
    )
    # 289/350 - 273/350, by hand.
    assert "4.57 points overall" in finding(counted, "simpson").message
    assert "reverses once stone" in counted.conclusion
    assert "mediator" in finding(counted, "simpson").message
    assert counted.charts[-1].title == "Overall and within stone"


VERBS = {
    "correlate": lambda data, **options: sw.correlate(data, "x", "y", **options),
    "spearman": lambda data, **options: sw.correlate(data, "x", "y", method="spearman", **options),
    "regress": lambda data, **options: sw.regress(data, "y ~ x + other", **options),
    "logistic": lambda data, **options: sw.regress(data, "high ~ x", **options),
    "compare": lambda data, **options: sw.compare(data, "y", by="side", **options),
}


@pytest.mark.parametrize("verb", VERBS)
def test_a_number_reverses_it_and_the_analysis_is_untouched(verb):
    data = confounded(600)
    data |= {"high": (data["y"] > 0) * 1, "side": np.where(data["x"] > 0, "up", "down")}
    if verb == "compare":
        del data["x"]
    result, bare = VERBS[verb](data), VERBS[verb](data, challenge=False)
    assert finding(result, "simpson").columns[2] == "z"
    assert result.conclusion.startswith(bare.conclusion)
    tables = dict(result.tables)
    assert tables.pop("held_fixed")[0]["columns"] == ("z",)
    assert (result.values, tables) == (bare.values, bare.tables)
    assert "simpson" not in codes(bare)
    assert VERBS[verb](in_batches(data)).conclusion == result.conclusion


def test_a_model_that_holds_the_confounder_is_not_challenged_by_it():
    assert "simpson" not in codes(sw.regress(confounded(), "y ~ x + z"))


def test_vanishing_is_told_apart_from_reversing():
    assert "all but vanishes once z" in sw.correlate(confounded(within=0), "x", "y").conclusion


def test_clusters_far_apart_are_no_copy():
    rng = np.random.default_rng(1)
    site = np.repeat([0, 1, 2], 40)
    x, y = 10 * site + rng.normal(size=(2, 120))
    data = {"x": x, "y": y, "site": [f"site {s}" for s in site]}
    assert "site" in finding(sw.correlate(data, "x", "y"), "simpson").columns


def test_copies_of_either_side_are_ignored():
    rng = np.random.default_rng(2)
    x, noise, blur = rng.normal(size=(3, 400))
    y = x + noise
    data = {
        "x": x,
        "y": y,
        "pounds": (2.2 * y).round(1),
        "again": y + 0.3 * blur,
        "band": [f"band {band}" for band in np.digitize(y, [-2, -1, 0, 1, 2])],
        "inches": np.exp(x),
        "passed": np.where(y > 0, "yes", "no"),
    }
    assert sw.correlate(data, "x", "y").conclusion.endswith("No other column could be held fixed.")
    assert "simpson" not in codes(sw.regress(data, "passed ~ x"))


def test_a_long_table_is_searched_in_a_sample_that_is_named():
    result = sw.correlate(confounded(60_000), "x", "y")
    assert "in a sample of 50,000 rows" in finding(result, "simpson").message


@pytest.mark.parametrize("run", [VERBS["correlate"], lambda data: sw.regress(data, "y ~ x")])
def test_one_point_makes_it(run):
    result = run(ONE_POINT)
    assert finding(result, "fragile").rows == (11,)
    assert "row 11" in result.conclusion


def test_the_figure_without_the_row_is_exact():
    r = stats.pearsonr(ONE_POINT["x"][:10], ONE_POINT["y"][:10]).statistic
    assert f"is {r:.4f} " in finding(sw.correlate(ONE_POINT, "x", "y"), "fragile").message


def test_a_row_is_numbered_as_in_the_file_and_a_repeated_one_is_no_single_case():
    data = {name: [0, *values] for name, values in ONE_POINT.items()}
    once = sw.correlate(data | {"k": [0] + [1] * 11}, "x", "y", counts_in="k")
    assert finding(once, "fragile").rows == (12,)
    often = sw.correlate(data | {"k": [0] + [9] * 11}, "x", "y", counts_in="k")
    assert not any(f.rows for f in often.findings)


def test_one_wild_value_hides_a_difference():
    y = np.random.default_rng(1).normal(size=60) + np.repeat([0, 2], 30)
    y[4] = 150
    result = sw.compare({"y": y, "g": ["a"] * 30 + ["b"] * 30}, "y", by="g")
    assert finding(result, "fragile").rows == (5,)
    assert "there is clear evidence" in result.conclusion


def test_a_p_value_near_the_threshold_is_not_fragile_for_that():
    rng, near = np.random.default_rng(1), []
    while len(near) < 15:
        x, noise = rng.normal(size=(2, 50))
        if 0.02 < stats.pearsonr(x, 0.3 * x + noise).pvalue < 0.05:
            near.append(sw.correlate({"x": x, "y": 0.3 * x + noise}, "x", "y"))
    assert sum("fragile" in codes(result) for result in near) <= 2


def test_a_difference_in_the_tail_alone_fails_by_ranks():
    low = np.arange(100.0)
    y = np.concatenate([low, np.where(low >= 85, low * 8, low)])
    result = sw.compare({"y": y, "g": ["a"] * 100 + ["b"] * 100}, "y", by="g")
    assert result.p_value < 0.01
    assert "ranks" in finding(result, "fragile").message


def test_a_difference_made_by_who_is_missing_fails_under_imputation():
    rng = np.random.default_rng(1)
    before, arm = rng.normal(size=400), np.repeat(["a", "b"], 200)
    y = before + 0.5 * rng.normal(size=400)
    y[(arm == "b") & (before < 0) & (rng.random(400) < 0.8)] = np.nan
    result = sw.compare({"y": y, "arm": arm, "before": before}, "y", by="arm")
    assert "imputed from before" in finding(result, "fragile").message


def test_too_little_data_says_what_is_still_allowed():
    a, b = [1, 5, 3, 9], [2, 8, 4, 7]
    result = sw.compare({"y": a + b, "g": [*"aaaabbbb"]}, "y", by="g")
    low, high = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    assert f"allow a difference from {low:.1f} to {high:.1f}" in result.conclusion
    assert "inconclusive" in codes(result)


@pytest.mark.parametrize(("shift", "code"), [(0.06, "trivial_effect"), (0, "at_most_small")])
def test_many_rows_bound_an_effect(shift, code):
    values = np.random.default_rng(1).normal(size=10_000)
    data = {"y": np.concatenate([values, values + shift]), "g": np.repeat([0, 1], 10_000)}
    assert code in codes(sw.compare(data, "y", by="g"))
    assert code in codes(sw.regress(data, "y ~ g"))
    assert code in codes(sw.correlate(data, "g", "y"))


def test_doubling_a_rare_risk_is_not_trivial():
    data = {"ill": ["yes", "no"] * 2, "g": [*"aabb"], "k": [1000, 10**6, 2000, 10**6]}
    assert "trivial_effect" not in codes(sw.compare(data, "ill", by="g", counts_in="k"))


def trial(imbalance=0.0):
    rng = np.random.default_rng(3)
    arm = np.repeat([0, 1], 100)
    age = rng.normal(size=200) + imbalance * arm
    return {"arm": arm, "age": age, "y": arm + rng.normal(size=200)}


@pytest.mark.parametrize(
    "run",
    [
        lambda data, **options: sw.compare(data, "y", by="arm", **options),
        lambda data, **options: sw.regress(data, "y ~ arm + age", **options),
        lambda data, **options: sw.correlate(data, "arm", "y", **options),
    ],
)
def test_only_a_balanced_experiment_is_told_as_a_cause(run):
    assert "cause" not in run(trial()).conclusion
    assert "arm causes a change in y" in run(trial(), randomized=True).conclusion
    uneven = run(trial(1.0), randomized=True, challenge=False)
    assert finding(uneven, "imbalance").columns == ("arm", "age")
    assert "causes" not in uneven.conclusion
    assert_same_numbers(uneven, run(trial(1.0), challenge=False))


def test_uneven_loss_of_outcomes_is_an_imbalance():
    data = trial()
    data["y"][:40] = np.nan
    result = sw.compare(data, "y", by="arm", randomized=True)
    assert "how often y is missing" in finding(result, "imbalance").message


def test_the_commands(command):
    bills = f"correlate {PENGUINS} bill_length_mm bill_depth_mm"
    assert "reverses once species" in " ".join(command(bills).out.split())
    assert "species" not in command(f"{bills} --no-challenge").out
    assert "Challenged" not in command(f"test t {PENGUINS} body_mass_g --by sex").out
    assert command(f"correlate {PENGUINS} --randomized").status == 2
    assert command(f"regress {PENGUINS} 'body_mass_g ~ .' --randomized").status == 2


def test_a_column_too_entangled_to_separate_is_no_clean_bill():
    severe, new = np.repeat([0, 1, 1], [20, 1, 20]), np.repeat([0, 0, 1], [20, 1, 20])
    y = 5 * severe + np.random.default_rng(1).normal(size=41)
    new[[0, 22]] = 1, 0
    result = sw.compare({"y": y, "new": new, "severe": severe}, "y", by="new")
    assert "severe" in result.conclusion
    assert {"simpson", "weakened"} & set(codes(result))


def test_a_column_that_is_known_in_only_one_group_is_passed_over():
    y, dose = np.random.default_rng(1).normal(size=(2, 60))
    arm = np.repeat([0, 1], [40, 20])
    data = {"y": y + 2 * arm, "arm": arm, "dose": np.where(arm, np.nan, dose)}
    assert "simpson" not in codes(sw.compare(data, "y", by="arm"))


def test_a_number_is_no_copy_merely_because_the_table_is_short():
    """By construction, y rises with z, and falls with x once z is held fixed."""
    z, own = np.arange(18.0), np.tile([1.5, -1.0, 0.25, -2.0, 2.0, -0.5], 3)
    y = 2 * z - 2 * own + np.tile([0.1, -0.1], 9)
    result = sw.correlate({"x": z + 2 * own, "y": y, "z": z}, "x", "y")
    assert result.estimate > 0
    assert finding(result, "simpson").columns == ("y", "x", "z")
