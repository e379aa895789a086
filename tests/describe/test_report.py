import subprocess
import sys
from datetime import date

import numpy as np
import polars as pl
import pytest
from helpers import PENGUINS, row
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import statwright as sw
from statwright.core.blocks import Section, Sparkline, walk
from statwright.core.findings import Finding
from statwright.reports.bare_findings import SENTENCES, without_examples


@pytest.mark.parametrize("flags", [[], ["--static"]])
def test_the_same_input_gives_the_same_bytes(tmp_path, flags):
    subprocess.run(
        [sys.executable, "-m", "statwright", "report", PENGUINS, "-o", tmp_path / "a.html", *flags],
        check=True,
    )
    assert sw.report(PENGUINS).to_html(static=bool(flags)) == (tmp_path / "a.html").read_text(
        "utf-8"
    )


def test_relationships_are_exact_within_complete_pairs():
    """Against SciPy, with the bias corrections worked from its statistics."""
    frame, result = sw.penguins().to_polars(), sw.report(sw.penguins())
    both = frame.drop_nulls(["sex", "body_mass_g"])
    h = stats.kruskal(*(part["body_mass_g"] for part in both.partition_by("sex"))).statistic
    epsilon = row(result, "relationships", x="sex", y="body_mass_g")["estimate"]
    assert epsilon == pytest.approx(np.sqrt((h - 1) / (len(both) - 2)), rel=1e-11)

    counts = stats.contingency.crosstab(frame["species"].to_list(), frame["island"].to_list()).count
    phi = stats.chi2_contingency(counts).statistic / 344 - 4 / 343
    v = row(result, "relationships", x="species", y="island")["estimate"]
    assert v == pytest.approx(np.sqrt(phi / (2 - 4 / 343)), rel=1e-11)

    x, y = frame["flipper_length_mm"].to_numpy().copy(), frame["body_mass_g"].to_numpy().copy()
    x[::3], y[:100] = np.nan, np.nan
    (pair,) = sw.report({"x": x, "y": y}).tables["relationships"]
    assert pair["estimate"] == pytest.approx(
        stats.spearmanr(x, y, nan_policy="omit").statistic, rel=1e-11
    )


def test_noise_seldom_shows_a_relationship():
    rng, claims = np.random.default_rng(1), 0
    for _ in range(40):
        numbers = {f"x{i}": rng.lognormal(size=60) for i in range(6)}
        labels = {f"g{i}": rng.choice(list("abcd"), 60, p=[0.7, 0.2, 0.07, 0.03]) for i in range(4)}
        claims += bool(sw.report(numbers | labels).tables["relationships"])
    assert claims <= 4


def test_one_coincidence_is_no_relationship():
    pool = [0] * 99 + [500] + list(range(100))
    feature = ["shed"] * 90 + ["garage"] * 9 + ["court"] + [None] * 100
    assert not sw.report({"pool": pool, "feature": feature}).tables["relationships"]


def test_missing_patterns():
    result = sw.report({"a": [None, None, 1, 2], "b": [None, "x", "y", "y"], "c": [1, 2, 3, 4]})
    patterns = {(r["columns"], r["count"]) for r in result.tables["missing_patterns"]}
    assert patterns == {(("a", "b"), 1), (("a",), 1)}
    assert (result.n_complete_rows, result.n_missing_cells) == (2, 3)


def test_an_identifier_gets_no_histogram():
    blocks = walk(sw.report({"order_id": range(50), "x": range(50)}).blocks)
    cards = {b.title: b for b in blocks if isinstance(b, Section) and b.layout == "card"}
    drawn = {title for title, card in cards.items() if Sparkline in map(type, card.blocks)}
    assert drawn == {"x"}


def test_a_page_to_share_holds_nothing_of_one_person():
    n = 60
    data = {
        "patient_id": [7_654_300 + i for i in range(n)],
        "name": [f"Secret Person {i}" for i in range(n)],
        "ward": ["north"] * 29 + ["south"] * 27 + ["SECRETWARD"] * 3 + ["Secretward "],
        "grade": ["low"] * 30 + ["high"] * 29 + ["secretgrade"],
        "score": [*(at + 9 * (at % 2) for at in range(n - 1)), 5000],
        "note": [None] * (n - 1) + ["secret note"],
        "lone": [None] * (n - 1) + [987.125],
    }
    table = sw.read(
        data, types={"grade": "ordinal"}, order={"grade": ["low", "high", "secretgrade"]}
    )
    shared, full = sw.report(table, rows=False), sw.report(table)
    secrets = ("secret", "76543", "987.1")
    assert all(secret in full.to_markdown().lower() for secret in secrets)
    for text in (shared.to_html(static=True), shared.to_json(), shared.to_markdown(), str(shared)):
        assert not [secret for secret in secrets if secret in text.lower()]
    assert "north" in shared.to_markdown()
    assert row(shared, "relationships", x="ward", y="score")["n"] == n


def test_five_hundred_columns_stay_under_ten_megabytes():
    rng = np.random.default_rng(1)
    page = sw.report({f"v{i}": rng.lognormal(size=300) for i in range(500)}).to_html()
    assert page.count('id="column-') == 500
    assert len(page.encode()) < 10_000_000


CELLS = (
    st.floats(),
    st.integers(-(2**63), 2**63 - 1),
    st.sampled_from([0.1, 0.1 + 1e-17, 0.30000000000000004, 0.3]),
    st.dates(date(1, 1, 1), date(9999, 12, 31)),
    st.datetimes(),
    st.booleans(),
    st.text(max_size=3),
)


@given(st.lists(st.sampled_from(CELLS), min_size=1, max_size=3), st.integers(1, 30), st.data())
def test_any_table_gets_a_report(kinds, n, data):
    columns = {
        f"c{i}": pl.Series(data.draw(st.lists(kind | st.none(), min_size=n, max_size=n)))
        for i, kind in enumerate(kinds)
    }
    columns["twin"] = columns["c0"]
    columns["x"] = pl.Series(range(n))
    result = sw.report(columns)
    assert result.n_rows == n
    assert result.to_html().count('id="column-') == len(columns)


def test_a_report_to_share_tells_its_findings_in_sentences():
    data = {"mpg": [*(20 + at % 9 for at in range(59)), 4321.5], "same": ["x"] * 60}
    said = {finding.code: finding.message for finding in sw.report(data, rows=False).findings}
    assert said["outliers"] == "mpg has 1 value far from the rest."
    assert said["constant"] == "same has the same value throughout."
    for code in SENTENCES:
        for columns, count in ((), None), (("a", "b"), 2):
            (bare,) = without_examples([Finding(code, "note", "secret", columns, count)])
            assert bare.message.endswith(".")
            assert len(bare.message.split()) > 3


def test_what_was_done_about_like_faults_is_said_once():
    rng = np.random.default_rng(2)
    x = rng.normal(size=(4, 80))
    data = {"y": x.sum(axis=0), **{f"x{at}": [*own[:-1], 777.7] for at, own in enumerate(x)}}
    text = sw.report(data, target="y", predict=False).to_markdown()
    assert text.count("The values were kept.") == 1
    assert "What was done about each of these 4" in text
