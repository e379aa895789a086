"""Each row's main reasons, from learned models and from regressions."""

import numpy as np
import polars as pl
import pytest
from helpers import FIXTURES, PENGUINS, Apart, in_parts, tiny_budget

import statwright as sw

BIRDS = pl.read_csv(PENGUINS, null_values="NA").drop_nulls()
MASS = sw.regress(BIRDS, "body_mass_g ~ flipper_length_mm + sex", challenge=False)


def effects(record):
    return {record[f"reason_{k}"]: record[f"reason_{k}_effect"] for k in (1, 2)}


def test_a_linear_models_reasons_are_its_terms_about_their_means():
    """In R: ``predict(lm(...), type = "terms")``."""
    _, per_mm, male = MASS.coefficients
    found = MASS.predict(
        {"flipper_length_mm": [180.0, 202], "sex": ["male", "female"]}, reasons=True
    )
    first, second = found.tables["predictions"]
    assert effects(first) == pytest.approx(
        {
            "flipper_length_mm = 180": per_mm * (180 - BIRDS["flipper_length_mm"].mean()),
            "sex = male": male * (1 - (BIRDS["sex"] == "male").mean()),
        }
    )
    assert (first["reason_1"], second["reason_1"]) == ("flipper_length_mm = 180", "sex = female")
    assert found.table.types["reason_1"] == "text"


def test_reasons_are_the_same_in_parts_and_none_for_a_row_with_no_prediction():
    rows = pl.read_csv(PENGUINS, null_values="NA").head(20)
    whole = MASS.predict(rows, reasons=True).tables["predictions"]
    parted = MASS.predict(in_parts(rows, Apart(tiny_budget()), 7), reasons=True).tables[
        "predictions"
    ]
    assert [one["reason_1"] for one in parted] == [one["reason_1"] for one in whole]
    assert (whole[3]["reason_1"], whole[3]["reason_1_effect"]) == (None, None)


def test_a_learned_model_gives_the_value_that_raises_the_chance(command):
    rng = np.random.default_rng(0)
    plan, noise = rng.choice(["monthly", "yearly"], 400, p=[0.7, 0.3]), rng.normal(size=400)
    left = np.where(rng.random(400) < np.where(plan == "monthly", 0.7, 0.1), "yes", "no")
    pl.DataFrame({"plan": plan, "noise": noise, "left": left}).write_csv("t.csv")
    assert command("learn t.csv --target left --model tree --depth 1 --save m.model").status == 0
    assert command("predict m.model t.csv --reasons -o out.csv").status == 0
    written, monthly = pl.read_csv("out.csv"), plan == "monthly"
    assert written["reason_1"].to_list() == [f"plan = {one}" for one in plan]
    excess = np.mean(left[monthly] == "yes") - np.mean(left == "yes")
    assert written["reason_1_effect"].to_numpy()[monthly] == pytest.approx(excess)
    assert written["reason_2"].is_null().all()


def test_an_earlier_releases_model_says_why_it_gives_no_reasons():
    with pytest.raises(sw.StatwrightError, match="fit it again"):
        sw.predict(
            FIXTURES / "learner-format-1.model", FIXTURES / "learner-format-1.csv", reasons=True
        )
