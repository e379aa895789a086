"""Nested terms, absorbed levels, trials and rivals, each beside the other features of a fit."""

import numpy as np
import polars as pl
import pytest
from helpers import published

import statwright as sw

TAUGHT = pl.DataFrame(
    {
        "school": ["east"] * 6 + ["west"] * 6,
        "teacher": [name for name in ("ann", "bob", "cy", "di") for _ in range(3)],
        "hours": [1, 3, 2, 2, 5, 1, 4, 6, 1, 3, 2, 7],
        "y": [61, 64, 58, 66, 70, 65, 80, 84, 79, 77, 74, 80],
    }
)


@pytest.mark.parametrize("formula", ["y ~ school + teacher", "y ~ teacher + school"])
def test_a_term_is_tested_on_only_the_rank_that_it_adds(formula):
    fit = sw.regress(TAUGHT, formula, errors="classical")
    terms = {record["term"]: record for record in fit.tables["terms"]}
    assert (terms["school"]["df"], terms["teacher"]["df"]) == (0, 2)
    # By hand, teachers lie 3, 3, 2 and 2 from their schools' means, and have 3 rows each.
    assert terms["teacher"]["sum_of_squares"] == pytest.approx(78)
    assert "differs with school" not in fit.conclusion
    assert ("This holds school fixed" in fit.conclusion) == formula.endswith("school")
    assert ("cannot tell the part of school" in fit.conclusion) == formula.endswith("teacher")


def test_sums_of_squares_beside_nested_terms_are_those_of_refitting():
    rng = np.random.default_rng(2)
    teacher = rng.integers(0, 9, 200)
    data = {
        "teacher": [f"t{code}" for code in teacher],
        "school": [f"s{code // 3}" for code in teacher],
        "pay": rng.uniform(1e6, 9e6, 9)[teacher],
        "x": rng.normal(size=200),
        "y": rng.normal(size=200),
    }

    def left(terms):
        return sw.regress(data, f"y ~ {terms}", challenge=False).ss_residual

    fit = sw.regress(data, "y ~ teacher * x + school * x + pay", challenge=False)
    terms = {record["term"]: record for record in fit.tables["terms"]}
    added = left("school * x + pay") - left("school * x + pay + teacher")
    assert (terms["teacher"]["df"], terms["teacher"]["sum_of_squares"]) == (5, pytest.approx(added))


def test_a_term_that_restates_another_leaves_it_its_test():
    doubled = TAUGHT.with_columns(minutes=pl.col("hours") * 60)
    both, alone = (sw.regress(doubled, f"y ~ hours{more}") for more in (" + minutes", ""))
    assert both.tables["terms"][0]["p_value"] == pytest.approx(alone.tables["terms"][0]["p_value"])


def test_no_other_term_answers_for_one_that_is_absorbed():
    fit = sw.regress(TAUGHT, "y ~ school + hours", absorb=["teacher"])
    assert fit.conclusion.startswith("These rows cannot tell the part of school from")
    assert "curved or interact" not in str(fit)
    with pytest.raises(sw.StatwrightError, match="effect of school cannot be told"):
        sw.regress(TAUGHT, "y ~ school + hours", absorb=["teacher"], randomized=True)


@pytest.mark.parametrize("randomized", [False, True])
@pytest.mark.parametrize(
    ("outcome", "options"),
    [
        ("ncases", {"trials": "n"}),
        ("cbind(ncases, ncontrols)", {}),
        ("share", {"weights": "n", "family": "logistic"}),
    ],
)
def test_the_outcomes_own_counts_are_no_challenge(outcome, options, randomized):
    n = pl.col("ncases") + pl.col("ncontrols")
    data = published("datasets", "esoph").select(
        "ncases",
        "ncontrols",
        n=n,
        share=pl.col("ncases") / n,
        tobacco=pl.col("tobgp").cast(pl.String),
        age=pl.col("agegp").cast(pl.String).str.head(2).cast(int),
    )
    fit = sw.regress(data, f"{outcome} ~ tobacco + age", randomized=randomized, **options)
    assert "held fixed" not in fit.conclusion
    assert not any("other column" in note and "holding" in note for note in fit.notes)
    assert "the arms differ" not in fit.conclusion


def test_long_rivals_can_be_told_apart():
    first = "y ~ school + hours + I(hours**2) + I(hours**3)"
    printed = str(sw.regress(TAUGHT, first, f"{first} + log(hours)", challenge=False))
    assert f"Model 2 is {first} + log(hours)." in " ".join(printed.split())


def test_the_mean_of_a_centred_column_is_shown_as_zero():
    centred = TAUGHT.with_columns(z=(pl.col("hours") - pl.col("hours").mean()) / 7 + 1e-15)
    assert "hold z at 0." in sw.regress(centred, "y ~ school + z", means=["school"]).conclusion


def test_a_cox_model_is_sent_to_strata_for_its_fixed_effects():
    timed = TAUGHT.with_columns(died=pl.col("hours") % 2)
    with pytest.raises(sw.StatwrightError, match=r"in strata\(\)"):
        sw.regress(timed, "y ~ hours", status="died", absorb=["school"])
