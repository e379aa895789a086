import json
from datetime import date, timedelta

import numpy as np
import pytest

import statwright as sw
from statwright.render.vega import specification

COLUMNS = {
    "histogram": "x", "density": "x", "ecdf": "x", "box": "x", "dot": "x", "qq": "x", "bar": "g",
    "pareto": "g", "pie": "g", "line": "xy", "scatter": "xy", "pairs": "xy", "heatmap": "xy",
}  # fmt: skip


def table(n):
    rng = np.random.default_rng(1)
    labels = [f"group {code}" for code in rng.integers(0, n // 20, n)]
    return sw.read({"x": rng.normal(size=n), "y": rng.lognormal(size=n), "g": labels})


@pytest.fixture(scope="module")
def long_table():
    return table(100_000)


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_chart_stays_small(long_table, kind):
    (chart,) = sw.plot(long_table, *COLUMNS[kind], kind=kind).charts
    assert len(json.dumps(specification(chart, on_page=True))) < 150_000


def bins(values, **options):
    rows = sw.plot({"x": values}, "x", **options).tables["bins"]
    return [(row["low"], row["count"]) for row in rows]


def test_each_face_of_a_die_has_its_own_bin():
    assert bins([1, 2, 2, 3, 4, 5, 6, 6]) == [(1, 1), (2, 2), (3, 1), (4, 1), (5, 1), (6, 2)]


def test_square_root_and_given_counts_of_bins():
    assert bins(list(range(16)), bins="sqrt") == [(0, 4), (4, 4), (8, 4), (12, 4)]
    assert bins([0.1, 0.3, 0.4, 0.5], bins=2) == [(0.1, 1), (0.3, 3)]


def test_unequal_bins_are_drawn_as_density_and_say_what_they_miss():
    result = sw.plot({"x": [1, 2, 3, 7, 50]}, "x", bins=[0, 2, 10])
    assert result.charts[0].y.title == "Density"
    assert list(result.charts[0].layers[0].y) == pytest.approx([1 / 5 / 2, 3 / 5 / 8])
    assert "The bins leave out 1 value." in result.notes


def test_whiskers():
    values = [*range(1, 10), 30]
    fences = sw.plot({"x": values}, "x", kind="box").tables["boxes"][0]
    assert (fences["low"], fences["high"], fences["n_beyond"]) == (1, 9, 1)
    (percentiles,) = sw.plot({"x": range(101)}, "x", whiskers=[5, 95]).tables["boxes"]
    assert (percentiles["low"], percentiles["high"], percentiles["n_beyond"]) == (5, 95, 10)


def test_pareto_sums_a_number_and_runs_from_the_largest():
    data = {"fault": ["a", "b", "a", "c"], "cost": [1, 6, 2, 1]}
    rows = sw.plot(data, "fault", "cost", kind="pareto").tables["bars"]
    assert [(r["level"], r["cumulative_share"]) for r in rows] == [("b", 0.6), ("a", 0.9), ("c", 1)]


def test_levels_that_do_not_fit_are_pooled_and_not_lost(long_table):
    rows = sw.plot(long_table, "g", kind="pie").tables["slices"]
    assert rows[-1]["level"] == "(4,993 others)"
    assert sum(row["value"] for row in rows) == 100_000


def test_a_sentence_on_some_groups_says_so(long_table):
    assert sw.plot(long_table, "x", "g").conclusion.startswith("Among the 5,000 groups of g, with")


def test_a_grid_counts_every_row(long_table):
    assert sum(row["count"] for row in sw.plot(long_table, "x", "y").tables["points"]) == 100_000


def test_line_takes_the_mean_at_each_x():
    rows = sw.plot({"t": [2, 1, 1], "y": [5, 1, 3]}, "t", "y", kind="line").tables["points"]
    assert [(row["x"], row["mean"]) for row in rows] == [(1, 2), (2, 5)]


@pytest.mark.parametrize(
    ("ending", "start"),
    [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF"), ("html", b"<!doc")],
)
def test_saved_formats(tmp_path, ending, start):
    saved = sw.plot(sw.penguins(), "species").save(tmp_path / f"chart.{ending}")
    assert saved.read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        (["species"], {"kind": "histogram"}, "a number is needed"),
        (["year"], {"kind": "scatter"}, "two number columns"),
        (["year"], {"kind": "box", "bins": 5}, "`bins` is for `kind` histogram"),
        (["year"], {"bins": [3, 1]}, "rising edges"),
        (["year"], {"whiskers": [40, 60]}, "outside the quartiles"),
        (["island"], {"kind": "pareto", "by": "sex"}, "draws no groups"),
    ],
)
def test_mistakes_are_named(columns, options, message):
    with pytest.raises(sw.StatwrightError, match=message):
        sw.plot(sw.penguins(), *columns, **options)


def test_a_pie_refuses_negative_parts():
    with pytest.raises(sw.StatwrightError, match="0 or more"):
        sw.plot({"g": ["a", "b"], "x": [3, -1]}, "g", "x", kind="pie")


def test_groups_of_equal_size_are_not_called_largest_and_ranges_cover_all():
    """Group k has the values k and k + 1, so every figure follows by hand."""
    rows = [(f"g{k:02}", x, k + x) for k in range(40) for x in (0, 1)]
    data = dict(zip("gxy", map(list, zip(*rows, strict=True)), strict=True))
    line = sw.plot(data, "x", "y", kind="line", by="g")
    assert line.conclusion == (
        "Over all 40 groups of g, y lies between 0 and 40. On average the line is highest for g39 "
        "(between 39 and 40) and lowest for g00 (between 0 and 1)."
    )
    assert line.charts[0].legend.labels == tuple(f"g{k}" for k in range(28, 40))
    assert line.notes[0] == "The chart has 12 of 40 groups: those with the highest mean y."
    boxes = sw.plot(data, "y", kind="box", by="g")
    assert boxes.conclusion.endswith("runs from 0.5 for g00 to 39.5 for g39.")
    assert {"g00", "g39"} <= set(boxes.charts[0].y.labels)
    rare = {"g": [*data["g"], "rare"], "y": [*data["y"], 99]}
    assert 'at 99, for g "rare"' in sw.plot(rare, "g", "y", kind="bar").conclusion
    assert sw.plot(data, "g").conclusion.endswith("which ties with 39 others.")


def test_a_line_says_that_it_draws_means_and_can_draw_totals():
    days = [date(2024, 1, day) for day in (1, 1, 2, 2, 2)]
    data = {"day": days, "sales": [10, 20, 1, 2, 6]}
    mean, total = sw.plot(data, "day", "sales"), sw.plot(data, "day", "sales", statistic="sum")
    assert (mean.title, mean.charts[0].y.title) == ("Mean sales over day", "Mean sales")
    assert [row["mean"] for row in mean.tables["points"]] == [15, 3]
    assert (total.method, total.title) == ("line", "Total sales over day")
    assert [row["sum"] for row in total.tables["points"]] == [30, 9]
    years = {"day": [days[0] + timedelta(at) for at in range(1461)], "sales": [1] * 1461}
    sums = [row["sum"] for row in sw.plot(years, "day", "sales", statistic="sum").tables["points"]]
    assert sum(sums) == 1461
    assert max(sums) < 1.15 * min(sums)


def test_a_histogram_names_tied_peaks_and_says_that_groups_are_pooled():
    table = {"x": [1, 1, 1, 2, 3, 3, 3, 4], "g": ["a", "b"] * 4}
    said = sw.plot(table, "x", kind="histogram", by="g").conclusion
    assert "groups of g taken together, is equally high at 1 and 3" in said
