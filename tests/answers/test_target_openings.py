"""What a report on a target says first. Expected figures are R's, or worked from the rows."""

import shlex

import numpy as np
import polars as pl
import pytest
from helpers import published

import statwright as sw


def report(data, target, **options):
    return sw.report(data, target=target, predict=False, **options)


def opening(result):
    return " ".join([result.conclusion, *(point["text"] for point in result.tables["highlights"])])


def test_a_column_of_counts_is_told_by_its_cases():
    """R: ``margin.table(HairEyeColor, 1:2)`` has 68 with brown eyes among 108 with black hair."""
    said = opening(
        report(
            published("datasets", "HairEyeColor")
            .drop("Sex")
            .group_by("Hair", "Eye", maintain_order=True)
            .sum(),
            "Freq",
        )
    )
    assert "Freq counts 592 cases" in said
    assert "Eye = Brown is 63% where Hair is Black" in said
    assert "Mean Freq" not in said


def test_a_square_table_tells_how_often_its_sides_agree():
    data = published("vcdExtra", "Hauser79")
    same = data.filter(pl.col("Son") == pl.col("Father"))["Freq"].sum() / data["Freq"].sum()
    assert f"are the same in {same:.0%} of cases" in opening(report(data, "Freq"))


def test_a_small_cross_table_to_share_names_no_label_of_few_cases():
    cells = {
        "kind": ["p", "q", "secret"] * 2,
        "side": list("uuuvvv"),
        "Freq": [40, 10, 1, 12, 50, 1],
    }
    found = report(cells, "Freq", rows=False)
    assert "Freq counts 114 cases" in found.conclusion
    assert "where kind is p" in opening(found) or "where side is u" in opening(found)
    assert "secret" not in found.to_html() + found.to_json()


def test_events_are_told_as_a_rate_of_their_exposure(command):
    """R: ``anova(glm(Claims ~ Group + Age + District + offset(log(Holders)), poisson))``."""
    data = published("MASS", "Insurance")
    data.write_csv("claims.csv")
    found, young = report("claims.csv", "Claims"), data.filter(Age="<25")
    assert "a rate of 13.5 per 100" in found.conclusion
    rate = 100 * young["Claims"].sum() / young["Holders"].sum()
    assert f"Claims per 100 Holders is {rate:.1f} where Age is <25" in opening(found)
    assert "That link is clear once Group and Age are held fixed" in opening(found)
    line = next(one["command"] for one in found.tables["commands"] if "regress" in one["command"])
    again = command(shlex.join([*shlex.split(line)[1:], "--json"])).json
    assert "--exposure Holders" in line
    assert again["tables"]["coefficients"] == found.to_dict()["tables"]["coefficients"]


def test_a_measure_is_no_rate_of_a_size_beside_it():
    size = np.random.default_rng(1).integers(50, 200, 60)
    assert "a rate of" not in opening(report({"size": size, "rooms": size // 20}, "rooms"))


def test_a_treatment_is_told_with_how_it_changes_growth():
    """R: ``lm(weight ~ Time, ChickWeight, Diet == 3)`` has the slope 11.42, and diet 1 has 6.84."""
    said = opening(report(published("datasets", "ChickWeight"), "weight"))
    assert "143 where Diet is 3, 135 where it is 4" in said
    assert "rises by 114 where Diet is 3, but only by 68.4 where it is 1" in said


def test_a_factor_that_does_nothing_is_still_told():
    rng = np.random.default_rng(1)
    heat, oil = np.repeat(["low", "high"], 18), np.tile(["corn", "olive", "rape"], 12)
    y = 5.0 * (heat == "high") + rng.normal(size=36)
    said = opening(report({"heat": heat, "oil": oil, "y": y}, "y"))
    assert f"{y[oil == 'olive'].mean():.2f}" in said
    assert "With heat held fixed, that could be chance" in said
    assert "no clear sign that the link with heat depends on oil" in said


def test_what_follows_from_the_target_does_not_lead():
    found = report(published("AER", "CreditCard"), "card")
    assert {"expenditure", "share"} <= {one["column"] for one in found.tables["set_aside"]}
    assert found.tables["associations"][0]["column"] == "reports"


@pytest.mark.parametrize("rows", [True, False])
def test_times_in_doubt_are_told_under_a_stated_reading(rows):
    """R: ``survfit(Surv(time, cens) ~ treat, MASS::gehan)`` has the medians 23 and 8."""
    found = report(published("MASS", "gehan"), "time", rows=rows)
    assert found.n_supported == 0
    assert ("If cens = 1 marks the event" in opening(found)) == rows
    assert ("If so: Median time is 23 where treat is 6-MP, against 8" in opening(found)) == rows


def test_numbered_kinds_have_no_order():
    race = np.tile([1, 2, 3], 40)
    y = 2.0 * (race == 2) + np.random.default_rng(1).normal(size=120)
    found = report(pl.DataFrame({"race": race, "y": y}), "y")
    assert found.tables["associations"][0]["measure"] == "rank_epsilon"
    assert found.formula == "y ~ C(race)"
