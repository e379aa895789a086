import re
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from helpers import PENGUINS, codes, row

import statwright as sw
from statwright.table.structure import Structure

RNG = np.random.default_rng(8)
SCHOOL = RNG.integers(0, 12, 120)
PUPILS = sw.read(
    {
        "id": range(120),
        "region": SCHOOL % 2,
        "school": SCHOOL,
        "score": SCHOOL + RNG.normal(size=120),
    }
)
DESIGNS = [
    {"n": 20},
    {"n": 20, "replace": True},
    {"fraction": 0.3, "systematic": True},
    {"strata": "school", "per_stratum": 2},
    {"strata": "region", "n": 30},
    {"strata": ["region"], "n": 30, "allocation": "equal"},
    {"cluster": "school", "clusters": 4},
    {"strata": "region", "cluster": "school", "clusters": 3, "per_cluster": 2},
    {"undersample": "school"},
    {"oversample": "school"},
]


def rows(data=PUPILS, **options):
    return sw.sample(data, **options).to_polars()


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_weights_undo_each_design_and_a_seed_repeats_it(design):
    """Horvitz and Thompson: a row's weight times its chance of being drawn is 1."""
    draws = [rows(**design, seed=seed) for seed in range(60)]
    totals = np.array([(draw["score"] * draw["design_weight"]).sum() for draw in draws])
    truth = PUPILS.to_polars()["score"].sum()
    assert totals.mean() == pytest.approx(truth, abs=3.5 * totals.std() / 60**0.5 + 1e-9)
    assert rows(**design, seed=0).equals(draws[0])
    assert not draws[1].equals(draws[0])
    if "replace" not in design and "oversample" not in design:
        assert draws[0]["id"].is_unique().all()


def test_sizes_by_hand():
    def sizes(**options):
        return [group["n"] for group in sw.sample(PENGUINS, **options).tables["groups"]]

    # 152, 68 and 124 of 344 are 13.26, 5.93 and 10.81 of 30.
    assert sizes(strata="species", n=30) == [13, 6, 11]
    assert sizes(strata="species", n=30, allocation="equal") == [10] * 3
    assert sizes(strata="species", per_stratum=100) == [100, 68, 100]
    assert sizes(strata="sex", n=4) == [1, 2, 1]
    assert sizes(undersample="species") == [68] * 3
    assert sizes(oversample="species") == [152] * 3
    assert set(rows(n=12, systematic=True)["id"].diff().drop_nulls()) == {10}


def test_a_split_keeps_classes_in_proportion_and_clusters_whole(command):
    line = f"sample {PENGUINS} --test 0.25 --strata species -o a.csv --test-output b.csv"
    assert command(line).status == 0
    train, test = pl.read_csv("a.csv"), pl.read_csv("b.csv")
    assert Counter(test["species"]) == {"Adelie": 38, "Chinstrap": 17, "Gentoo": 31}
    assert (len(train), train.columns) == (258, sw.penguins().names())
    parts = rows(test=0.25, cluster="school").unique(["school", "split"])
    assert Counter(parts["split"]) == {"train": 9, "test": 3}


def test_arms_are_balanced_in_blocks_and_equally_open_to_every_unit():
    dealt = rows(arms=["c", "t"], ratio=[1, 2], blocks="school")
    shares = dealt.group_by("school").agg(gap=(pl.col("arm") == "c").sum() - pl.len() / 3)
    assert shares["gap"].abs().max() < 1
    assert Counter(dealt["arm"]) == {"c": 40, "t": 80}
    table = sw.read({"block": list("abbcccc")})
    options = {"arms": list("012"), "ratio": [1, 2, 3], "blocks": "block"}
    draws = np.array(
        [rows(table, **options, seed=seed)["arm"].to_physical() for seed in range(200)]
    )
    for arm in range(3):
        assert (draws == arm).mean(axis=0) == pytest.approx([(arm + 1) / 6] * 7, abs=0.11)


@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx"])
def test_a_saved_sample_keeps_its_design(tmp_path, ending):
    """A stratum of 999 rows must not be read as a missing code."""
    data = {"g": ["a"] * 999 + ["b"] * 20 + ["c"] * 30, "x": np.arange(1049) % 17}
    drawn = sw.sample(data, strata="g", per_stratum=5, output=tmp_path / f"s.{ending}")
    saved = sw.describe(tmp_path / f"s.{ending}", "x")
    assert saved.std_error == pytest.approx(sw.describe(drawn.table, "x").std_error)
    assert saved.sum_of_weights == pytest.approx(1049)
    assert (row(saved, "columns")["std_error"], codes(saved)) == (None, ["survey_weights"])
    assert "standard error  " not in str(saved)
    assert "survey_design" in codes(sw.test.t(tmp_path / f"s.{ending}", "x", mu=0))
    assert "survey_design" in codes(sw.describe(drawn.table, design=False))
    assert (
        sw.clean(drawn.table, recipe=sw.Recipe().select("x").scale()).table.names()[1]
        == "design_kind"
    )


def test_no_standard_error_is_made_up():
    one = sw.describe(sw.sample(PUPILS, cluster="school", clusters=1).table, "score")
    assert (one.std_error, one.conf_low) == (None, None)
    copies = sw.describe(sw.sample(PUPILS, oversample="school").table, "score")
    assert copies.estimate == pytest.approx(PUPILS.to_polars()["score"].mean())
    assert copies.std_error == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "give just one of --n and --fraction"),
        ("-n 345", "only 344"),
        ("-n 0", "--n must be from 1"),
        ("--fraction 20", "at most 1, but it is 20. For 20%, give 0.2"),
        ("--fraction 0.001", "too small"),
        ("--strata species -n 2", "one for each stratum"),
        ("--strata specis -n 9", 'Did you mean "species"'),
        ("--per-stratum 3", "--per-stratum does not go with a simple sample"),
        ("--cluster island --clusters 4", "4 clusters of island: there are only 3"),
        ("--cluster island,year --clusters 2", "a number for each stage"),
        ("--arms a,b --ratio 1", "a number for each arm"),
        ("--arms a,b --name sex", "that name is taken"),
        ("--arms a,b --cluster island --blocks species", "within one group"),
        ("--undersample sex", "sex has no value in row 4"),
        ("--test 1", "leaves a part empty"),
        ("--test 0.5 -o a.csv --test-output a.csv", "another name"),
        (f"-n 3 -o {PENGUINS}", "it is the input"),
    ],
)
def test_refusal(command, options, message):
    ran = command(f"sample {PENGUINS} {options}")
    assert ran.status == 2
    assert message in ran.err


def test_a_sample_of_a_sample_is_refused():
    with pytest.raises(sw.StatwrightError, match="already has the columns of a design"):
        sw.sample(sw.sample(PUPILS, n=9).table, n=3)


def test_the_manual_runs(command, tmp_path):
    shutil.copy(PENGUINS, tmp_path)
    manual = (Path(__file__).parents[2] / "docs" / "sampling.md").read_text("utf-8")
    for line in re.findall(r"(?m)^statwright (.*?) *(?:#.*)?$", manual):
        assert command(line).status == 0, line


def test_a_samples_weights_and_a_tables_counts_are_its_structure(tmp_path):
    sample = sw.sample(PUPILS, n=20, output=tmp_path / "drawn.csv")
    for table in (sample.table, sw.read(tmp_path / "drawn.csv")):
        assert table.structure == Structure(weights="design_weight")
    counted = sw.read({"g": ["a", "b"], "k": [2, 3]}, counts_in="k")
    assert (counted.structure, counted.counts_in) == (Structure(counts="k"), "k")
    assert sw.read(PUPILS).structure == Structure()
