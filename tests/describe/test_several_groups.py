"""Groups made of several columns. ``d`` in the R calls is the penguins table."""

import polars as pl
import pytest
from helpers import assert_same, codes, in_batches

import statwright as sw

BIRDS = sw.penguins()
# aggregate(body_mass_g ~ sex + species, d, \(x) c(length(x), mean(x), sd(x), quantile(x, 0.9)))
MASSES = [
    ("Adelie", "female", 73, 3368.8356164, 269.3801018, 3720),
    ("Adelie", "male", 73, 4043.4931507, 346.8115532, 4495),
    ("Chinstrap", "female", 34, 3527.2058824, 285.3339117, 3835),
    ("Chinstrap", "male", 34, 3938.9705882, 362.1375501, 4435),
    ("Gentoo", "female", 58, 4679.7413793, 281.5782936, 5000),
    ("Gentoo", "male", 61, 5484.8360656, 313.1585956, 5850),
]
BOTH = ["species", "sex"]


def fields(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


@pytest.mark.parametrize("held", [sw.read, lambda frame: in_batches(frame, 50)])
def test_describe_agrees_with_r(held):
    result = sw.describe(held(BIRDS.to_polars()), "body_mass_g", by=BOTH, percentiles=90)
    found = fields(result.tables["columns"], "by_species", "by_sex", "n", "mean", "sd")
    assert found == [pytest.approx(line[:5]) for line in MASSES]
    top = fields(result.tables["percentiles"], "by_species", "by_sex", "value")
    assert top == [pytest.approx((*line[:2], line[5])) for line in MASSES]
    assert (result.n, result.n_dropped, result.n_columns) == (333, 11, 8)
    assert result.conclusion == (
        "By species / sex, mean body_mass_g runs from 3,369 for Adelie / female to 5,485 for "
        "Gentoo / male."
    )
    assert "11 have no sex" in result.findings[0].message


def test_describe_agrees_with_pandas_on_numbers_as_groups_and_labels_as_columns():
    frame, by = BIRDS.to_pandas(), ["year", "island", "sex"]
    result = sw.describe(frame, by=by)
    assert {row["name"] for row in result.tables["columns"]} == set(frame) - set(by)
    wanted = frame.groupby([*by, "species"], observed=True).size()
    # A categorical declares its levels, so each group lists them all.
    wanted = wanted.unstack(fill_value=0).stack()
    found = fields(result.tables["levels"], "by_year", "by_island", "by_sex", "level", "count")
    assert found == [(str(year), *rest, n) for (year, *rest), n in wanted.items()]


def test_one_column_gives_only_the_group():
    result = sw.describe(BIRDS, "year", by=["sex"])
    assert result == sw.describe(BIRDS, "year", by="sex")
    assert list(result.tables["columns"][0])[:3] == ["name", "group", "type"]


def test_labels_and_names_that_hold_the_divider_stay_apart():
    data = {"a": ["p / q", "p"], "b": ["r", "q / r"], "a / b": [1.5, 2.5]}
    found = sw.describe(data, "a / b", by=["a", "b"]).tables["columns"]
    assert fields(found, "group", "by_a", "mean") == [
        ('"p" / "q / r"', "p", 2.5),
        ('"p / q" / "r"', "p / q", 1.5),
    ]


def test_a_survey_takes_each_combination_as_a_domain():
    """The estimates by one column are checked against R's survey package."""
    frame = BIRDS.to_polars().with_columns(both=pl.format("{} / {}", *BOTH))
    design = {"weights": "bill_depth_mm", "cluster": "year"}
    frame = frame.drop_nulls("bill_depth_mm")
    two, one = (sw.describe(frame, "body_mass_g", by=by, **design) for by in (BOTH, "both"))
    found = [{k: v for k, v in r.items() if k[:3] != "by_"} for r in two.tables["estimates"]]
    assert_same(found, list(one.tables["estimates"]))
    assert fields(two.tables["estimates"], "by_species", "by_sex") == [m[:2] for m in MASSES]


def test_a_chart_has_a_box_for_each_combination():
    result = sw.plot(BIRDS, "body_mass_g", kind="box", by=BOTH)
    # aggregate(body_mass_g ~ sex + species, d, median)
    medians = [3400, 4000, 3550, 3950, 4700, 5500]
    wanted = [(*line[:2], median) for line, median in zip(MASSES, medians, strict=True)]
    assert fields(result.tables["boxes"], "by_species", "by_sex", "median") == wanted
    assert result.charts[0].y.labels == tuple(f"{a} / {b}" for a, b, _ in wanted)
    assert "rows_dropped" in codes(result)


def test_a_crosstab_combines_columns_on_any_side():
    # ftable(d$species, d$sex, d$island), and V from its chisq.test
    counts = [22, 27, 24, 22, 28, 23, 0, 34, 0, 0, 34, 0, 58, 0, 0, 61, 0, 0]
    down, across = sw.crosstab(BIRDS, BOTH, "island"), sw.crosstab(BIRDS, "island", BOTH)
    assert [cell["count"] for cell in down.tables["cells"]] == counts
    assert down.cramers_v == pytest.approx(0.6537683375) == across.cramers_v
    assert sw.crosstab(BIRDS, [*BOTH, "island"]) == down
    within = sw.crosstab(BIRDS, "island", "year", within=BOTH).tables["groups"]
    assert fields(within, "by_species", "by_sex", "n") == [line[:3] for line in MASSES]


@pytest.mark.parametrize(
    ("line", "table"),
    [
        ("describe t.csv body_mass_g --by species,sex", "columns"),
        ("describe t.csv body_mass_g --by species --by sex", "columns"),
        ("plot t.csv body_mass_g --kind box --by species,sex", "boxes"),
        ("crosstab t.csv species,sex island", "row_totals"),
    ],
)
def test_the_command_takes_them_with_commas(command, tmp_path, line, table):
    BIRDS.to_polars().write_csv(tmp_path / "t.csv")
    found = command(f"{line} --json").json["tables"][table]
    assert fields(found, "by_species", "by_sex") == [line[:2] for line in MASSES]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"x": [1, 2], "a": ["p", None], "b": [None, "q"]}, "no row has them all"),
        ({"x": range(10_001), "a": range(10_001), "b": ["q"] * 10_001}, "more than 10,000 groups"),
    ],
)
def test_too_few_or_too_many_groups_are_refused(data, message):
    with pytest.raises(sw.StatwrightError, match=message):
        sw.describe(data, "x", by=["a", "b"])
