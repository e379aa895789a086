"""What a regression's sentences say, against the cells' own means."""

from datetime import date

import numpy as np
import pytest
from helpers import codes, published, row

import statwright as sw


def cells(names, means, each=6):
    """Rows whose y averages exactly to each cell's mean."""
    rows = [(*cell, mean + off) for cell, mean in means.items() for off in (-1, 0, 1) * (each // 3)]
    return dict(zip([*names.split(), "y"], map(list, zip(*rows, strict=True)), strict=True))


def said(data, formula, **options):
    return sw.regress(data, formula, **options).conclusion


def test_the_largest_contrast_is_among_all_pairs():
    data = cells("g", {("blue",): 50, ("green",): 80, ("red",): 10})
    assert "with g green rather than red, predicted y is 70 higher" in said(data, "y ~ g")
    wanted = "with g red rather than green, predicted y is 70 lower"
    assert wanted in said(data, "y ~ g", reference={"g": "green"})


def test_a_nested_level_is_read_against_its_true_baseline():
    means = {("A", "t1"): 0, ("A", "t2"): 4, ("B", "t3"): 10, ("B", "t4"): 30}
    result = sw.regress(cells("school teacher", means), "y ~ school + school:teacher")
    readings = [row["reading"] for row in result.tables["coefficients"] if row["reading"]]
    assert [reading.partition(" (")[0] for reading in readings] == [
        "With teacher t2 rather than t1, predicted y is 4 higher",
        "With teacher t3 rather than t4, predicted y is 20 lower",
    ]
    assert "holds teacher fixed" not in result.conclusion


def test_coded_groups_are_tested_as_groups():
    data = cells("region", {(1,): 0, (2,): 2, (3,): 2.5, (4,): 0.5}, each=60)
    result, grouped = sw.regress(data, "y ~ region"), sw.regress(data, "y ~ C(region)")
    (found,) = [f.evidence for f in result.findings if f.code == "coded_groups"]
    assert found.test.statistic == pytest.approx(grouped.tables["terms"][0]["statistic"])
    assert result.conclusion.startswith("y differs with region, taken as 4 groups")
    assert "with region 3 rather than 1, predicted y is 2.5 higher" in result.conclusion
    assert "very small" not in result.conclusion


def test_so_are_those_in_an_interaction():
    data = cells("post diet", {(p, d): 5 * p * (d == 2) for p in (0, 1) for d in (1, 2, 3)})
    assert "One slope misdescribes the 3 values of diet" in said(data, "y ~ post * diet")


def test_codes_on_a_line_stay_a_slope():
    result = sw.regress(cells("dose", {(k,): 2 * k for k in range(4)}), "y ~ dose")
    assert result.conclusion.startswith("With dose higher by 1, predicted y is 2 higher")
    assert "coded_groups" not in codes(result)


@pytest.mark.parametrize(("low", "high"), [(0, 1), (1, 2), (2.5, 10)])
def test_two_values_are_set_against_each_other(low, high):
    conclusion = said(cells("x", {(low,): 1, (high,): 7}), "y ~ x")
    assert conclusion.startswith(f"With x {high} rather than {low}, predicted y is 6 higher")


CROSSED = {(0, 0): 10, (1, 0): 12, (0, 1): 11, (1, 1): 18}


def test_an_interaction_leads_as_a_difference_of_differences():
    result = sw.regress(cells("treated post", CROSSED), "y ~ treated * post")
    product = result.tables["coefficients"][-1]
    assert result.conclusion.startswith(
        "With treated 1 rather than 0, predicted y is 2 higher where post is 0, and 7 higher where "
        "post is 1. That is a difference of differences of 5 "
        f"(95% CI {product['conf_low']:.3g} to {product['conf_high']:.3g})."
    )


def test_so_does_a_product_beside_fixed_effects():
    data = cells("treated post", CROSSED)
    data |= {"arm": [f"arm {v}" for v in data["treated"]], "year": [f"y{v}" for v in data["post"]]}
    assert said(data, "y ~ treated:post + arm + year").startswith(
        "With treated 1 rather than 0, the change in y is 5 higher where post is 1 than where post "
        "is 0. That is a difference of differences of 5"
    )


def test_of_many_levels_the_widest_is_given():
    gaps = {"a": 3, "b": 9, "c": 1}
    means = {(g, post): gap * post for g, gap in gaps.items() for post in (0, 1)}
    conclusion = said(cells("g post", means), "y ~ post * g")
    assert conclusion.startswith("The link between post and y depends on g (F(2, 30)")
    assert "widest difference of differences, at -8 (" in conclusion
    assert "9 higher where g is b, and 1 higher where g is c" in conclusion


def test_on_a_log_scale_it_is_a_ratio_of_ratios():
    data = cells("treated post", {cell: 10 * np.log(mean) for cell, mean in CROSSED.items()})
    data["y"] = np.exp(np.array(data["y"]) / 10)
    conclusion = said(data, "log(y) ~ treated * post")
    assert f"a ratio of ratios of {18 / 11 / 1.2:.3g} (" in conclusion
    assert "1.2 times as high where post is 0, and 1.64 times as high where post is 1" in conclusion


def test_a_saved_model_knows_where_its_rows_end(tmp_path):
    days = [date(2000 + at // 12, at % 12 + 1, 1) for at in range(187)]
    x = np.linspace(0.123, 987.654, 187)
    data = {"day": days, "x": x[np.arange(187) * 7 % 187], "y": np.arange(187) % 5}
    sw.regress(data, "y ~ day + x", structure=False, challenge=False).save(tmp_path / "m.model")
    new = {"day": [days[-1], date(2015, 8, 1), days[0]], "x": [987.654, 5, 987.8]}
    result = sw.predict(tmp_path / "m.model", new)
    assert [row["extrapolated"] for row in result.tables["predictions"]] == [False, True, True]
    messages = " ".join(finding.message for finding in result.findings)
    assert "(2000-01-01 to 2015-07-01), as far as 2015-08-01" in messages
    assert "(0.123 to 987.7), as far as 987.8" in messages


def test_an_effect_is_read_where_the_rows_are():
    data = published("nlme", "Orthodont")
    read = row(sw.regress(data, "distance ~ Sex * age"), "coefficients", term="Sex[Male]")[
        "reading"
    ]
    # The boys' mean less the girls', since both have the same ages.
    assert "2.32 higher" in read
    assert "where age is 11. The coefficient itself holds where age is 0" in read
