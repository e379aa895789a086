import hashlib
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress

import numpy as np
import polars as pl
import pytest
from helpers import PENGUINS, codes, row
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import statwright as sw
from statwright.core.spelling import COMMAND_LINE, spelled_for


@pytest.fixture(scope="module")
def demo():
    return sw.demo()


def quick(data, target="y", **options):
    return sw.report(data, target=target, predict=False, **options)


def test_six_parts_and_an_opening_that_links_to_them(demo):
    page = demo.to_html()
    ids = re.findall(r'<(?:section|details)[^>]* id="([^"]+)"', page)
    assert {"problems", "associations", "model", "prediction", "limits", "methods"} <= set(ids)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'<a [^>]*href="#([^"]+)"', page)) <= set(ids)
    opening = demo.blocks[: len(demo.tables["highlights"])]
    assert 3 <= len(opening) <= 7
    assert all(point.link for point in opening)
    assert demo.beats_baseline
    assert hashlib.sha256(PENGUINS.read_bytes()).hexdigest() in demo.methods
    assert str(PENGUINS.parent) not in page + demo.to_json()


def test_strengths_agree_with_scipy(demo):
    frame = sw.penguins().to_polars().drop_nulls("body_mass_g")
    rho = stats.spearmanr(frame["bill_depth_mm"], frame["body_mass_g"]).statistic
    depth = row(demo, "associations", column="bill_depth_mm")
    assert (depth["estimate"], depth["direction"]) == (pytest.approx(-rho), "falls")
    h = stats.kruskal(*(part["body_mass_g"] for part in frame.partition_by("species"))).statistic
    species = row(demo, "associations", column="species")
    assert species["estimate"] == pytest.approx(np.sqrt((h - 2) / (342 - 3)))
    assert species["p_value"] == pytest.approx(stats.chi2.sf(h, 2), abs=0)
    assert species["conf_low"] < species["estimate"] < species["conf_high"]
    assert not row(demo, "associations", column="year")["supported"]


def test_reversals_are_found_with_and_without_a_target(demo):
    reversed_by = {f.columns[1]: f.columns[2] for f in demo.findings if f.code == "simpson"}
    assert reversed_by["bill_depth_mm"] == reversed_by["island"] == "species"
    assert "sex" not in reversed_by
    held = {f.columns[1]: f.evidence for f in demo.findings if f.code == "simpson"}
    assert (held["bill_depth_mm"].fate, held["island"].fate) == ("reverses", "vanishes")
    assert held["bill_depth_mm"].overall < 0 < held["bill_depth_mm"].interval[0]
    rng = np.random.default_rng(1)
    site, own = np.repeat([0, 1], 100), rng.normal(size=200)
    y = 5 * site - 0.5 * own + rng.normal(size=200)
    plain = sw.report({"x": 5 * site + own, "y": y, "site": np.where(site, "north", "south")})
    assert "simpson" in codes(plain)
    assert "reverses once site" in str(plain)


def test_a_bend_is_found():
    x, noise = np.random.default_rng(1).normal(size=(2, 200))
    result = quick({"x": x, "y": x**2 + noise})
    assert row(result, "associations", supported=True)["direction"] == "bends"
    assert result.formula == "y ~ x + I(x**2)"


def test_noise_seldom_supports_a_column():
    rng, claims = np.random.default_rng(1), 0
    for _ in range(30):
        columns = rng.lognormal(size=(9, 80)) * (rng.random((9, 80)) < 0.25)
        result = quick({"y": columns[0]} | {f"x{i}": c for i, c in enumerate(columns[1:])})
        claims += result.n_supported > 0
        assert (result.formula is None) == (not result.n_supported)
    assert claims <= 3


def test_a_leak_is_named_and_set_aside():
    frame = sw.penguins().to_polars().with_columns(pounds=(pl.col("body_mass_g") / 453.6).round(2))
    result = quick(frame, "body_mass_g")
    assert [f.columns for f in result.findings if f.code == "leak"] == [("pounds",)]
    assert "pounds" not in {r["column"] for r in result.tables["associations"]}
    assert "pounds" not in result.formula
    assert "features" not in next(f.message for f in result.findings if f.code == "leak")
    assert "pounds gives body_mass_g away" in result.conclusion


def test_the_printed_commands_run_and_give_the_same_figures(command, write):
    frame = sw.penguins().to_polars().rename({"body_mass_g": "it's mass; $g", "sex": "-sex"})
    text = frame.select("it's mass; $g", "-sex", "species", "bill_depth_mm", "year").write_csv()
    write("A note\n" + text, "my birds.csv")
    target = shlex.quote("it's mass; $g")
    options = "--skip-rows 1 --na=-1 --type year=category --order species=Gentoo,Adelie,Chinstrap"
    made = command(f"report 'my birds.csv' --target {target} {options} --json").json
    again = {}
    for line in made["tables"]["commands"]:
        _, verb, *rest = shlex.split(line["command"])
        again[verb] = command(shlex.join([verb, rest[0], "--json", *rest[1:]])).json
    assert again["report"] == made
    assert again["regress"]["tables"]["coefficients"] == made["tables"]["coefficients"]
    assert again["learn"]["tables"]["scores"] == made["tables"]["scores"]


def test_the_same_input_gives_the_same_bytes_in_any_folder(tmp_path):
    shutil.copy(PENGUINS, tmp_path)
    line = "-m statwright report penguins.csv --target sex --no-predict -o a.html"
    subprocess.run([sys.executable, *line.split()], check=True, cwd=tmp_path)
    with spelled_for(COMMAND_LINE):
        assert quick(PENGUINS, "sex").to_html() == (tmp_path / "a.html").read_text("utf-8")


def test_advice_is_spelled_for_python_and_the_commands_for_a_shell(demo):
    page = demo.to_markdown()
    assert "randomized=True" in page
    assert "--randomized" not in page
    assert demo.tables["commands"][1]["command"] == "statwright audit penguins.csv"


def test_a_page_to_share_holds_nothing_of_one_person():
    rng, n = np.random.default_rng(1), 120
    site, own = np.repeat([0, 1], n // 2), rng.normal(size=n)
    data = {
        "patient_id": [7_654_300 + i for i in range(n)],
        "name": [f"Secret Person {i}" for i in range(n)],
        "ward": ["SECRETWARD"] * 2 + ["north"] * 58 + ["south"] * 59 + ["secret annex"],
        "x": 5 * site + own,
        "y": 5 * site - 0.6 * own + rng.normal(size=n),
    }
    shared, full = (sw.report(data, target="y", rows=rows) for rows in (False, True))
    assert "secret" in full.to_markdown().lower()
    assert "simpson" in codes(shared)
    for text in (shared.to_html(), shared.to_json(), shared.to_markdown()):
        assert not [word for word in ("secretward", "secret ", "76543") if word in text.lower()]
    assert not any(f.rows for f in shared.findings)
    assert all(len(layer.x) < 20 for chart in shared.charts for layer in chart.layers)


@pytest.mark.parametrize(
    ("values", "cause"),
    [([f"case {i} text" for i in range(60)], "60 different"), ([1] * 60, "differ")],
)
def test_an_unusable_target_is_refused(values, cause):
    with pytest.raises(sw.StatwrightError, match=cause):
        quick({"y": values, "x": range(60)})


CELLS = (
    st.floats(-1e6, 1e6),
    st.integers(0, 2),
    st.sampled_from("abc"),
    st.dates(),
    st.booleans(),
)


@settings(max_examples=25)
@given(st.lists(st.sampled_from(CELLS), min_size=2, max_size=3), st.integers(8, 30), st.data())
def test_any_table_gets_a_report_or_a_reason(kinds, n, data):
    columns = {
        f"c{i}": pl.Series(data.draw(st.lists(kind | st.none(), min_size=n, max_size=n)) * 3)
        for i, kind in enumerate(kinds)
    }
    with suppress(sw.StatwrightError):
        result = quick(columns, "c0")
        assert 2 <= len(result.tables["highlights"]) <= 8
        assert not re.search(r"\b(nan|inf)\b", result.to_markdown())


def test_results_and_text_combine_into_one_page(demo, tmp_path):
    mass = sw.compare(sw.penguins(), "body_mass_g", by="sex")
    stored = sw.load(mass.save(tmp_path / "mass.json"))
    text = "# Mass\nWeighed at <b>the nest</b>.\n\nSecond paragraph."
    report = sw.combine(
        "Before.", demo, text, mass, stored, demo, title="Birds", summary="In short."
    )
    page, markdown = report.to_html(), report.to_markdown()
    ids = re.findall(r'<(?:section|details)[^>]* id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'<a [^>]*href="#([^"]+)"', page)) <= set(ids)
    assert "&lt;b&gt;the nest" in page
    assert markdown.startswith("# Birds\n\nIn short.\n\nBefore.")
    assert (
        markdown.index("## Mass") < markdown.index("Second paragraph") < markdown.index("### Welch")
    )
    assert len(report.charts) == 2 * len(demo.charts) + len(mass.charts)
    assert sw.combine(["Text.", mass]) == sw.combine("Text.", mass)


def test_a_link_that_the_strongest_column_masks_is_shown_and_modelled():
    rng = np.random.default_rng(1)
    strong, own, noise, idle = rng.normal(size=(4, 200))
    x = own + 0.3 * strong
    result = quick({"strong": strong, "x": x, "idle": idle, "y": 4 * strong - x + noise})
    assert not row(result, "associations", column="x")["supported"]
    assert [f.columns for f in result.findings if f.code == "masked"] == [("y", "x", "strong")]
    assert result.formula == "y ~ strong + x"


def test_what_was_done_tells_mended_faults_from_those_left_in():
    y = np.random.default_rng(1).normal(size=60) + np.repeat([0, 3], 30)
    merged = quick({"y": y, "sex": ["male"] * 28 + ["MALE"] * 2 + ["female"] * 30})
    apart = quick({"y": y, "sex": ["Male"] * 24 + ["M"] * 6 + ["Female"] * 30})
    assert "label_variants" in set(codes(merged)) & set(codes(apart))
    assert "were kept apart" not in merged.to_markdown()
    assert "were kept apart" in apart.to_markdown()
