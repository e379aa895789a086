"""A condition or a split gives what the same rows give as a table of their own."""

import numpy as np
import polars as pl
import pytest
from helpers import PENGUINS, Apart, codes, in_parts, published, row, tiny_budget

import statwright as sw

BIRDS = sw.penguins().to_polars().with_columns(pl.col(pl.Enum).cast(pl.String))
CALLS = {
    "describe": lambda data, **more: sw.describe(data, "body_mass_g", by="species", **more),
    "compare": lambda data, **more: sw.compare(data, "body_mass_g", by="species", **more),
    "regress": lambda data, **more: sw.regress(data, "body_mass_g ~ species + sex", **more),
    "test t": lambda data, **more: sw.test.t(data, "bill_depth_mm", by="species", **more),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("held", ["in memory", "in parts"])
def test_a_condition_gives_the_figures_of_its_rows(call, held):
    data = BIRDS if held == "in memory" else in_parts(BIRDS, Apart(tiny_budget(100)), 100)
    found = call(data, where="species <> 'Gentoo' and year > 2007")
    alone = call(BIRDS.filter(pl.col("species") != "Gentoo", pl.col("year") > 2007))
    assert dict(found.values) == pytest.approx(dict(alone.values))
    (kept,) = (finding for finding in found.findings if finding.code == "filtered")
    # In R: nrow(subset(penguins, species != "Gentoo" & year > 2007)).
    assert (kept.count, kept.message[:22]) == (144, "Kept 144 of 344 rows, ")


def test_rows_keep_their_numbers_and_gaps_are_counted(tmp_path):
    heavy = sw.head(PENGUINS, where="body_mass_g > 6000")
    assert [str(line[0]) for line in heavy.blocks[0].rows[1:]] == ["170", "186"]
    assert "In 2 of the others, a missing value" in heavy.findings[0].message
    written = sw.clean(PENGUINS, where="body_mass_g > 6000", output=tmp_path / "heavy.csv")
    assert "no case was dropped" not in written.conclusion
    assert pl.read_csv(tmp_path / "heavy.csv")["body_mass_g"].to_list() == [6300, 6050]


@pytest.mark.parametrize(
    ("condition", "said"),
    [
        ("species = 'adelie'", 'Did you mean "Adelie"'),
        ("species in ('Adelie', 'Gento')", 'Did you mean "Gentoo"'),
        ("year > 3000", "none of the 344 rows"),
        ("year + 1", "true or false"),
        ("species = Adelie", "'single' quotes"),
    ],
)
def test_a_condition_that_cannot_be_meant_is_refused(condition, said):
    with pytest.raises(sw.StatwrightError, match=said):
        sw.describe(BIRDS, where=condition)


def test_a_condition_takes_a_date_by_its_period():
    sales = {"day": ["2022-12-31", "2023-01-01", "2023-04-02", "2024-01-01"], "y": [1, 2, 4, 8]}
    for condition, total in {"day:year >= 2023": 14, "day:quarter = '2023 Q2'": 4}.items():
        assert sw.describe(sales, "y", where=condition).tables["columns"][0]["sum"] == total


def test_the_r_call_chooses_the_same_rows_or_is_left_out():
    found = CALLS["test t"](BIRDS, where="species in ('Adelie', 'Gentoo') and year = 2008")
    chosen = 'd <- droplevels(subset(d, species %in% c ( "Adelie" , "Gentoo" ) & year == 2008)); '
    assert found.r_call.startswith(chosen)
    assert not CALLS["test t"](BIRDS, where="species not like 'C%'").r_call


def test_a_few_rows_are_still_what_the_whole_table_shows_them_to_be():
    admissions = published("datasets", "UCBAdmissions")
    # Department A admitted 512 + 89 of 933 applicants.
    assert sw.crosstab(admissions, "Admit", "Gender", where="Dept = 'A'").n == 933
    assert sw.crosstab(admissions, "Admit", "Gender", split="Dept").parts["A"].n == 933


def test_a_split_judges_each_group_at_a_level_that_holds_for_all():
    found = sw.compare(BIRDS, "body_mass_g", by="sex", split="species")
    alone = sw.compare(BIRDS, "body_mass_g", by="sex", where="species = 'Gentoo'", level=0.984)
    own = row(found, "split_figures", group="Gentoo")
    assert (own["conf_low"], own["p_adjusted"]) == pytest.approx(
        (alone.conf_low, 3 * alone.p_value)
    )
    assert row(found, "groups", split="Gentoo", group="male")["n"] == 61
    # In R: anova(lm(body_mass_g ~ sex * species)) gives the interaction p = 0.0002.
    assert found.p_differ < 0.001
    assert len(found.charts) > 1


def test_noise_in_many_groups_is_seldom_called_clear():
    rng, claims = np.random.default_rng(0), 0
    for _ in range(20):
        rows = {"y": rng.normal(size=200), "g": ["a", "b"] * 100, "k": np.arange(200) // 20}
        claims += "in none of them" not in sw.test.t(rows, "y", by="g", split="k").conclusion
    assert claims <= 3


def test_every_group_counts_the_same_event():
    rows = {"k": ["p"] * 40 + ["q"] * 40, "g": ["a", "b"] * 40}
    rows["hand"] = ["left"] * 30 + ["right"] * 40 + ["left"] * 10
    parts = sw.compare(rows, "hand", by="g", split="k").parts
    assert parts["p"].event == parts["q"].event


def test_a_group_that_has_no_result_is_named():
    found = sw.regress(published("ISLR", "Auto"), "mpg ~ weight + horsepower", split="cylinders")
    assert "group_skipped" in codes(found)
    assert "only 3 complete rows" in row(found, "splits", group="5")["conclusion"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"split": "sex"}, "cannot also be in"),
        ({"split": "bill_length_mm"}, "1 to 100 values"),
        ({"split": "island", "save": "m.model"}, "Choose a group with"),
    ],
)
def test_a_split_that_cannot_work_is_refused_at_once(options, said):
    with pytest.raises(sw.StatwrightError, match=said):
        sw.regress(BIRDS, "body_mass_g ~ sex", **options)


def test_a_split_names_its_figure_and_counts_the_rows_used():
    found = sw.compare(BIRDS, "body_mass_g", by="sex", split="species")
    assert "the difference of means (female − male) runs from" in found.conclusion
    assert [str(line[1]) for line in found.blocks[0].rows] == ["146", "68", "119"]


def test_a_split_leaves_a_forecasts_limits_alone():
    values = np.random.default_rng(1).normal(50, 5, 40)
    table = pl.DataFrame(
        {"year": [*range(2000, 2020)] * 2, "shop": [*"a" * 20, *"b" * 20], "v": values}
    )
    found = sw.forecast(table, "v", time="year", split="shop").parts["a"]
    assert found.predicted_high == sw.forecast(table[:20], "v", time="year").predicted_high
