from datetime import date
from itertools import pairwise

import numpy as np
import pytest
from helpers import assert_same_numbers, in_batches, published, row
from scipy import stats

import statwright as sw
from statwright.render.print_theme import palette
from statwright.render.vega import specification

PENGUINS = sw.penguins()
FRAME = PENGUINS.to_pandas()


def marks(chart, mark):
    return [layer for layer in chart.layers if layer.mark == mark]


def test_means_carry_their_intervals_and_points():
    result = sw.plot(PENGUINS, "species", "body_mass_g", by="sex", points=True, level=0.9)
    own = FRAME.query("species == 'Gentoo' and sex == 'male'").body_mass_g
    found = row(result, "bars", level="Gentoo", group="male")
    wanted = stats.ttest_1samp(own, 0).confidence_interval(0.9)
    assert (found["conf_low"], found["conf_high"]) == pytest.approx(tuple(wanted))
    points, means = marks(result.charts[0], "point")
    assert sorted(points.x) == sorted(FRAME.dropna().body_mass_g)
    assert len(means.x) == len(marks(result.charts[0], "rule")[0].x) == 6
    bare = sw.plot(PENGUINS, "species", "body_mass_g", intervals=False)
    assert not marks(bare.charts[0], "rule")


def test_rows_that_belong_together_get_the_interval_of_their_clusters():
    children = published("nlme", "Orthodont")
    pooled = sw.plot(children, "Sex", "distance", kind="dot")
    boys = children.to_pandas().query("Sex == 'Male'").groupby("Subject", observed=True).distance
    # With clusters of one size, that is the t interval of their means.
    wanted, found = stats.ttest_1samp(boys.mean(), 0), row(pooled, "bars", level="Male")
    assert (found["conf_low"], found["conf_high"]) == pytest.approx(wanted.confidence_interval())
    assert "share a value of Subject" in pooled.notes[-1]
    censored = sw.plot(published("survival", "cancer"), "sex", "time", kind="dot")
    assert not marks(censored.charts[0], "rule")
    assert "No intervals are drawn" in censored.notes[-1]
    by_age = sw.plot(children, "age", "distance", kind="line", by="Sex")
    assert len(marks(by_age.charts[0], "rule")[0].y) == 8


def test_panels_share_their_bins_and_legends():
    result = sw.plot(PENGUINS, "body_mass_g", by="species", panels="island")
    (figure,) = result.charts
    assert [chart.title for chart in figure.charts] == ["Biscoe", "Dream", "Torgersen"]
    assert {chart.legend.labels for chart in figure.charts} == {("Adelie", "Chinstrap", "Gentoo")}
    bins = result.tables["bins"].to_pandas().groupby("panel")
    assert bins["count"].sum().to_dict() == FRAME.groupby("island").body_mass_g.count().to_dict()
    assert len({frozenset(own) for _, own in bins["low"]}) == 1


def test_panels_logs_and_points_are_the_same_beyond_memory():
    for columns, options in [
        (("species", "body_mass_g"), {"points": True}),
        (("flipper_length_mm", "body_mass_g"), {"log": ["x", "y"]}),
    ]:
        whole, parted = (
            sw.plot(data, *columns, panels="sex", **options)
            for data in (PENGUINS, in_batches(PENGUINS, 120))
        )
        assert_same_numbers(parted, whole)


def test_a_line_on_log_axes_is_fitted_to_logarithms():
    result = sw.plot({"x": [1, 10, 100, 1000], "y": [2, 200, 2e4, 2e6]}, "x", "y", log=["x", "y"])
    (chart,) = result.charts
    assert result.tables["lines"][0]["slope"] == pytest.approx(2)
    assert marks(chart, "line")[0].y == pytest.approx([2, 2e6])
    assert (chart.x.scale, chart.x.title, chart.title) == ("log", "x", "y against x")


def test_titles_and_limits():
    titles = {"title": "T", "x_title": "X", "y_title": ""}
    result = sw.plot(PENGUINS, "year", "body_mass_g", y_limits=[None, 5990], **titles)
    (chart,) = result.charts
    assert (result.title, chart.x.title, chart.y.title, chart.y.limits[1]) == ("T", "X", "", 5990)
    heavy = FRAME.query("body_mass_g > 5990")[["year", "body_mass_g"]].drop_duplicates()
    assert f"leave {len(heavy)} points out of view" in result.conclusion
    bars = sw.plot(PENGUINS, "species", x_limits=[50, 200]).charts[0]
    assert (bars.x.limits, bars.x.zero) == ((50, 200), False)
    days = {"day": [date(2024, 1, d) for d in (1, 9, 20)], "y": [1.5, 2, 3]}
    dated = sw.plot(days, "day", "y", x_limits=["2024-01-01", date(2024, 2, 1)])
    assert dated.charts[0].x.limits == (19723, 19754)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        (["x"], {"log": "x"}, "x has 1 value of 0 or less"),
        (["x"], {"log": "x", "kind": "box"}, "reaches 0"),
        (["g", "y"], {"log": "x", "kind": "bar"}, "a bar starts at 0"),
        (["g", "y"], {"log": "y"}, "Its numbers run along x"),
        (["y"], {"x_limits": [5, 1]}, "below the upper"),
        (["y"], {"x_limits": [50, 60]}, "all of the chart out of view"),
        (["y"], {"x_limits": [1]}, "a lower and an upper end"),
        (["y"], {"x_limits": ["a", "b"]}, "takes numbers"),
        (["g"], {"points": True}, "behind means or boxes"),
        (["x", "y"], {"kind": "heatmap", "panels": "g"}, "no panels"),
    ],
)
def test_a_chart_that_cannot_be_drawn_says_why(columns, options, message):
    with pytest.raises(sw.StatwrightError, match=message):
        sw.plot({"x": [0, 1.5, 2, 4], "y": [1.5, 2, 4, 3], "g": list("aabb")}, *columns, **options)


def lightness(colour):
    """CIE L*, which is what a grey copy keeps."""
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    return max(0, 116 * (linear @ [0.2126, 0.7152, 0.0722]) ** (1 / 3) - 16)


@pytest.mark.parametrize("of_areas", [False, True])
def test_the_print_theme_reads_in_grey(of_areas):
    for count, least in {2: 40, 3: 18, 4: 8, 6: 4, 12: 2}.items():
        greys = list(map(lightness, palette(count, of_areas=of_areas)))
        assert min(b - a for a, b in pairwise(greys)) > least
    chart = sw.plot(PENGUINS, "bill_length_mm", "body_mass_g", by="sex", theme="print").charts[0]
    points, lines = (own["encoding"] for own in specification(chart, on_page=False)["layer"])
    assert points["shape"]["field"] == lines["strokeDash"]["field"] == "group"
