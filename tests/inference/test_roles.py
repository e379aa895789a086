"""``compare`` honours what a row is, and a named test makes no claim against it."""

import numpy as np
import polars as pl
import pytest
from helpers import assert_same_numbers, codes, finding_of, in_batches, published

import statwright as sw

LEVELS = np.array(["disagree", "neutral", "agree"])


def schools(seed=1, count=12, size=10):
    """``arm`` and ``kind`` are given to whole schools, and ``half`` to half of their pupils."""
    rng, school = np.random.default_rng(seed), np.repeat(np.arange(count), size)
    own, n = rng.normal(size=count)[school], count * size
    before = own + rng.normal(size=n)
    return pl.DataFrame(
        {
            "school": [f"s{at:02}" for at in school],
            "arm": np.where(school % 2, "b", "a"),
            "kind": np.array([*"pqr"])[school % 3],
            "half": np.where(np.arange(n) % 2, "y", "x"),
            "before": before,
            "score": before + school % 2 + rng.normal(size=n),
            "passed": np.where(own + rng.normal(size=n) > 0, "yes", "no"),
            "view": LEVELS[np.digitize(own + rng.normal(size=n), [-0.5, 0.5])],
            "colour": rng.choice(["red", "green", "blue"], n),
            "w": rng.uniform(1, 9, n),
        }
    )


PUPILS = schools()


def by_school(value):
    return PUPILS.group_by("school", "arm").agg(y=value.mean()).drop("school")


@pytest.mark.parametrize(
    ("outcome", "value"),
    [
        ("score", pl.col("score")),
        ("passed", pl.col("passed") == "yes"),
        ("view", pl.col("view").replace_strict(LEVELS, [1, 2, 3])),
    ],
)
def test_equal_schools_give_the_t_test_of_their_means(outcome, value):
    scores = PUPILS.with_columns(own=value.cast(pl.Float64))
    scores = scores.with_columns(pl.col("own").rank()) if outcome == "view" else scores
    means = scores.group_by("school", "arm").agg(pl.col("own").mean()).drop("school")
    expected = sw.test.t(means, "own", by="arm", equal_var=True)
    result = sw.compare(PUPILS, outcome, by="arm")
    assert (result.p_value, result.df) == pytest.approx((expected.p_value, 10))
    assert result.n_clusters == 12
    assert "120 rows from 12 schools" in result.conclusion


def test_the_estimate_and_the_effect_size_are_those_of_plain_rows():
    for outcome, names in {"score": ("estimate", "cohens_d"), "view": ("rank_biserial",)}.items():
        result, plain = (sw.compare(PUPILS, outcome, by="arm", structure=s) for s in (True, False))
        assert [result.values[n] for n in names] == pytest.approx([plain.values[n] for n in names])


def test_paired_columns_are_tested_by_their_schools_mean_differences():
    gaps = by_school(pl.col("score") - pl.col("before"))
    expected = sw.test.t(gaps, "y").p_value
    assert sw.compare(PUPILS, "score", "before").p_value == pytest.approx(expected)
    long = PUPILS.with_row_index("pupil").unpivot(["before", "score"], index=["pupil", "school"])
    matched = sw.compare(long, "value", by="variable", subject="pupil", cluster="school")
    parted = sw.compare(
        in_batches(long, rows=90), "value", by="variable", subject="pupil", cluster="school"
    )
    assert_same_numbers(parted, matched)
    assert (matched.p_value, matched.n_clusters) == (pytest.approx(expected), 12)
    terms = sw.compare(PUPILS, "before", "score", by="arm").tables["terms"]
    change = sw.test.t(gaps, "y", by="arm", equal_var=True)
    assert terms[2]["p_value"] == pytest.approx(change.p_value)


def test_units_with_a_row_under_each_condition_are_paired():
    visits = schools(size=2).select("half", "score", patient="school")
    result = sw.compare(visits, "score", by="half", cluster="patient")
    expected = sw.test.t(visits, "score", by="half", subject="patient")
    assert (result.method, result.p_value) == ("paired_t", pytest.approx(expected.p_value))


def test_weights_move_the_estimate():
    rows = PUPILS.drop("school")
    totals = rows.group_by("arm").agg(m=(pl.col("score") * pl.col("w")).sum() / pl.col("w").sum())
    first, second = totals.sort("arm")["m"]
    result = sw.compare(rows, "score", by="arm", survey_weights="w")
    assert result.estimate == pytest.approx(first - second)
    assert "weighted by w" in result.conclusion
    shares = sw.crosstab(rows, "arm", "passed", survey_weights="w").tables["cells"][0]
    own = rows.filter(arm="a")
    assert shares["row_share"] == pytest.approx(own.filter(passed="no")["w"].sum() / own["w"].sum())
    assert shares["count"] == len(own.filter(passed="no"))


def test_a_row_without_its_cluster_or_weight_is_counted_as_left_out():
    rows = PUPILS.with_columns(
        PUPILS["school"].clone().scatter(0, None), PUPILS["w"].clone().scatter([1, 2], [None, 0])
    )
    result = sw.compare(rows, "score", by="arm", survey_weights="w")
    assert (result.n, result.n_dropped) == (117, 3)
    whole = sw.compare(PUPILS[3:], "score", by="arm", survey_weights="w")
    assert result.p_value == pytest.approx(whole.p_value)


def test_a_group_of_one_school_gets_no_test():
    rows = PUPILS.with_columns(arm=pl.col("school") == "s00", score=pl.col("score") * 9)
    result = sw.compare(rows, "score", by="arm", steps=True, cite=True)
    assert (result.p_value, result.conf_low) == (None, None)
    assert finding_of(result, "single_unit").severity == "problem"
    assert "No test is possible" in result.conclusion


def test_a_few_units_without_an_event_are_no_evidence():
    """None of 3 against 12 of 30 has Fisher's p = 0.28, however often each is asked."""
    unit = np.repeat(np.arange(33), 8)
    rows = {"patient": unit, "arm": np.where(unit < 3, "a", "b"), "ill": unit >= 21}
    assert 0.1 < sw.compare(rows, "ill", by="arm", cluster="patient").p_value < 0.5


@pytest.mark.parametrize(
    ("outcomes", "options"),
    [
        (["score"], {"by": "kind"}),
        (["score"], {"by": ["arm", "half"], "survey_weights": "w"}),
        (["colour"], {"by": "kind"}),
        (["view"], {"by": "kind", "survey_weights": "w"}),
        (["before", "score"], {"by": "arm"}),
    ],
)
def test_every_design_is_the_same_in_parts(outcomes, options):
    result = sw.compare(PUPILS, *outcomes, **options, steps=True, cite=True, challenge=False)
    assert result.n_clusters == 12
    parted = sw.compare(
        in_batches(PUPILS, rows=45), *outcomes, **options, steps=True, cite=True, challenge=False
    )
    assert_same_numbers(parted, result)


def test_imputing_keeps_a_schools_pupils_alike():
    rows = schools(count=20).select("school", "arm", "score")
    whole = sw.compare(rows, "score", by="arm")
    gapped = rows.with_columns(rows["score"].clone().scatter(range(1, 200, 2), None))
    result = sw.compare(gapped, "score", by="arm", missing="impute", imputations=5, challenge=False)
    assert (result.n, result.n_clusters) == (200, 20)
    assert result.std_error > 0.9 * whole.std_error


def test_copies_of_a_patient_add_nothing_to_survival():
    rng = np.random.default_rng(4)
    once = pl.DataFrame({"patient": range(60), "arm": [*"ab"] * 30, "days": rng.exponential(9, 60)})
    once = once.with_columns(died=pl.Series(rng.random(60) < 0.8))
    single, copied = (
        sw.compare(
            pl.concat([once] * n),
            "days",
            by="arm",
            status="died",
            cluster="patient" if n > 1 else None,
            challenge=False,
        )
        for n in (1, 5)
    )
    assert (copied.method, copied.n_clusters) == ("clustered_cox", 60)
    assert copied.hazard_ratio_low == pytest.approx(single.hazard_ratio_low, rel=0.1)
    assert copied.std_error == pytest.approx(single.std_error, rel=0.15)


def test_stretches_of_time_are_named_as_such():
    months = pl.date_range(pl.date(2015, 1, 1), pl.date(2019, 12, 1), "1mo", eager=True)
    rows = pl.DataFrame({"month": months, "sales": np.random.default_rng(2).normal(size=60)})
    rows = rows.with_columns(odd=pl.col("month").dt.month() % 2)
    assert "stretches of time" in sw.compare(rows, "sales", by="month:year").conclusion
    assert "stretches of time" not in sw.compare(rows, "sales", by="odd").conclusion


def test_a_shared_trend_is_no_difference_between_groups():
    rng, at = np.random.default_rng(3), np.arange(120)
    level, other = at / 30 + rng.normal(size=(2, 120))
    rows = {"year": 1900 + at, "level": level, "high": level > 2, "busy": other > 2}
    for outcome in ("level", "high"):
        assert sw.compare(rows, outcome, by="busy", structure=False).p_value < 0.01
        result = sw.compare(rows, outcome, by="busy", cite=True, challenge=False)
        assert result.p_value > 0.05
        assert result.conclusion.startswith("Net of a")


def test_a_named_test_keeps_its_figures_and_makes_no_claim():
    result = sw.test.t(PUPILS, "score", by="arm", steps=True, cite=True)
    plain = sw.test.t(PUPILS, "score", by="arm", structure=False)
    assert result.p_value == plain.p_value < 0.05
    assert result.conclusion.startswith("These figures support no claim")
    assert 'sw.compare(DATA, "score", by="arm")' in finding_of(result, "clustered").message
    assert "evidence" not in result.tables["steps"][-1]["text"] + result.values["results"]


def test_a_subject_speaks_for_its_unit():
    visits = schools(size=2).select("half", "score", patient_id="school")
    assert "clustered" not in codes(sw.test.t(visits, "score", by="half", subject="patient_id"))


def test_a_paper_gives_every_arm_and_its_lift():
    trial = published("MASS", "anorexia")
    results = sw.compare(trial, "Postwt", by="Treat", control="Cont", cite=True).results
    assert "The difference from Cont is 4.6 for CBT (95% CI [0.4, 8.8], adjusted p" in results
    assert "The lift over Cont is" in results


def test_a_skewed_difference_is_named():
    result = sw.compare(published("nlme", "Orthodont"), "distance", by="age")
    assert finding_of(result, "skewed").message.startswith("The difference between age = ")
