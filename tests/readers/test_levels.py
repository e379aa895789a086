"""The order of levels. Each list here is written in the order that people give it."""

import random

import polars as pl
import pytest
from helpers import FIXTURES, Apart, codes, tiny_budget

import statwright as sw
from readers import cells, finding, one_column, read
from statwright.readers.options import ReadOptions
from statwright.readers.reader import read_in_parts

CATEGORIES = [
    "Day 1|Day 3|Day 14",
    "Screening|Baseline|30min|2h|24 h|7d",
    "Baseline|Day -7|Day 3|Week 2|Month 1|Month 12",
    "Control|Dose 5|Dose 10",
    "0.25 mg|0.5 mg|2 mg|10 mg|placebo",
    "A2|A10|B1|B12",
    "Under 18|18-24|25-64|65+|Prefer not to say",
    "<5|5-9|10-14|>14",
    "Less than $10,000|$10,000 - $49,999|$50,000 - $149,999|$150,000 or more",
    "$500|$5k|$20k|$1m",
    "(-10,0]|(0,5]|(5,100]|(100,200]",
    "Never|Less than 6 months|6-12 months|1-2 years|More than 2 years",
    "3.1|3.9|3.10|3.11",
    "v1.2.9|v1.2.10|v1.10.0",
    "January|April|August|December",
    "jan|Feb|SEPT|oct",
    "Januar|März|Mai|Dezember",
    "Mon|Tue|Thurs|Sun",
    "Spring|Summer|Fall|Winter",
    "Q3 2023|Q4 2023|Q1 2024",
    "low|medium|high",
    "None|Mild|Moderate|Severe",
    "poor|fair|good|very good|excellent",
    "XS|S|M|L|XL",
    "before|during|after",
    "Disagree|Agree",
    "Disagree|Neutral|Agree|Don't know",
    # These have no order but the alphabet's.
    "high|low",
    "insured|uninsured",
    "H|L|M",
    "April|Bob|May",
    "F|M",
    "no|yes",
    "married|not married|other",
    "apple|Banana|cherry",
]
ORDINALS = [
    "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree",
    "Strongly disagree|Disagree|Somewhat disagree|Neutral|Somewhat agree|Agree|Strongly agree",
    "disagree strongly|disagree a little|agree a little|agree strongly",
    "StronglyDisagree|Disagree|Agree|StronglyAgree",
    "1 - Strongly agree|2 - Agree|3 - Disagree",
    "Very dissatisfied|Dissatisfied|Satisfied|Very satisfied",
    "Not at all likely|Not very likely|Somewhat likely|Very likely|Extremely likely",
    "Not at all|A little|Somewhat|Very much",
    "Strongly oppose|Oppose|Support|Strongly support",
    "Never|Rarely|Sometimes|Often|Always",
    "never|sometimes|about half the time|most of the time|always",
    "Never|Monthly|Weekly|Daily",
    "Not at all|Several days|More than half the days|Nearly every day",
    "nie|selten|manchmal|oft|immer",
]


@pytest.mark.parametrize("levels", CATEGORIES + ORDINALS)
def test_levels_come_in_the_order_that_people_give_them(levels):
    wanted = tuple(levels.split("|"))
    column = one_column(random.Random(1).sample(wanted * 3, 3 * len(wanted))).column("x")
    assert (column.levels, column.type) == (wanted, "ordinal" if levels in ORDINALS else "category")


SURVEY = "q1,q2,q3\nAgree,Disagree,Agree\nStrongly agree,Neutral,Not sure\nAgree,Agree,Disagree\n"


def test_questions_on_one_scale_share_its_levels(write):
    table = read(SURVEY)
    shared = ("Disagree", "Neutral", "Agree", "Strongly agree")
    assert table.column("q1").levels == table.column("q2").levels == shared
    assert table.types == {"q1": "ordinal", "q2": "ordinal", "q3": "category"}
    assert read(SURVEY, na="Not sure").column("q3").levels == shared
    parts = read_in_parts(write(SURVEY), ReadOptions(), Apart(tiny_budget(1)))
    assert (parts.columns, parts.findings) == (table.columns, table.findings)
    assert cells(parts) == cells(table)


def test_a_five_point_scale_is_not_stretched_to_seven():
    five, seven = (scale.split("|") for scale in ORDINALS[:2])
    five[2] = "Neutral"
    assert sw.read({"a": [*five, *five[:2]], "b": seven}).column("a").levels == tuple(five)


def test_what_is_declared_wins():
    written = ["Never", "Often", "Always"]
    assert "Never < Often < Always" in finding(one_column(written), "rating_scale").message
    assert not codes(one_column(written, types={"x": "category"}))
    assert one_column(written, order={"x": written[::-1]}).column("x").levels[0] == "Always"
    days = pl.DataFrame({"x": pl.Series(["Day 3"], dtype=pl.Enum(["Day 14", "Day 3"]))})
    assert sw.read(days).column("x").levels == ("Day 14", "Day 3")


def test_an_ordinal_whose_order_is_known_needs_none():
    table = one_column(["high", "low", "medium"], types={"x": "ordinal"})
    assert table.column("x").levels == ("low", "medium", "high")


def test_a_long_parquet_file_has_the_same_order(tmp_path):
    pl.DataFrame({"x": ["Often", "Never", "Always"] * 20_000}).write_parquet(tmp_path / "t.parquet")
    column = sw.read(tmp_path / "t.parquet").column("x")
    assert (column.type, column.levels) == ("ordinal", ("Never", "Often", "Always"))


def test_the_order_sets_the_sign():
    data = {"visit": ["Day 14"] * 3 + ["Day 3"] * 3, "y": [7, 8, 9, 1, 2, 3]}
    assert sw.compare(data, "y", by="visit").estimate == pytest.approx(2 - 8)


def test_a_declared_level_that_nobody_gave_keeps_its_row():
    data = {"x": ["good", "fair", "good", "good"], "g": ["a", "a", "b", "b"]}
    table = sw.read(data, order={"x": ["poor", "fair", "good"]})
    wanted = [("poor", 0), ("fair", 1), ("good", 3)]
    levels = sw.describe(table, "x").tables["levels"]
    assert [(row["level"], row["count"]) for row in levels] == wanted
    crossed = sw.crosstab(table, "x", "g")
    assert [(row["row"], row["count"]) for row in crossed.tables["row_totals"]] == wanted
    assert crossed.cramers_v == sw.crosstab(data, "x", "g").cramers_v
    assert [(row["level"], row["value"]) for row in sw.plot(table, "x").tables["bars"]] == wanted


def test_a_recipe_fitted_while_levels_went_by_alphabet_gives_its_rows(tmp_path):
    """It keeps q > 'B' and sorts by visit. The rows are those of the version that saved it."""
    data = {"visit": ["Day 3", "Day 14", "Day 3"], "q": ["Never", "Often", "Always"]}
    data["note"] = ["w2k", "w10k", "w1k"]
    old = sw.Recipe.load(FIXTURES / "recipe-format-1-levels.json")
    for recipe in (old, old.save(tmp_path / "again.json")):
        assert sw.clean(data, recipe=recipe).to_polars()["d"].to_list() == ["Day 14!", "Day 3!"]
    sw.clean(data, recipe=sw.Recipe().sort("visit"), save=tmp_path / "new.json")
    assert sw.clean(data, recipe=tmp_path / "new.json").to_polars()["visit"][0] == "Day 3"


def test_a_full_stop_makes_no_level_of_its_own():
    table = one_column(["Agree", "Agree.", "Agree", "Neutral", "Disagree", "Acme Inc."])
    assert cells(table)["x"] == ["Agree", "Agree", "Agree", "Neutral", "Disagree", "Acme Inc."]
    assert '"Agree." as "Agree"' in finding(table, "label_variants").message
