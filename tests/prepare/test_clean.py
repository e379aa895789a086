import json
import math
import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import FIXTURES, PENGUINS, codes, row
from hypothesis import given
from hypothesis import strategies as st

import statwright as sw
from statwright.analysis.prepare.step import STEPS

R = sw.Recipe()
TRAIN = {"shop": ["a", "a", "b", "b"], "kg": [1, 3, 5, 9], "cm": [10, 30, 50, 90]}
NEW = {"shop": ["a", "b", "c"], "kg": [None, 17, None], "cm": [None, None, 12]}
COUNTS = "sex,died,Freq\nf,no,8\nf,yes,0\nm,no,3\nm,yes,1\n"
MANUAL = (Path(__file__).parents[2] / "docs" / "preparing.md").read_text("utf-8")


def step(text):
    return "[[step]]\n" + text.replace("; ", "\n") + "\n"


def test_without_a_recipe_nothing_is_lost(command, write):
    write(
        "zip;price;at;note\n00501;1,5 kg;2024-01-01T10:00:00+02:00;=1+1\n"
        + "02134;2,25 kg;;a\n" * 2
    )
    assert command("clean t.csv -o out.csv").status == 0
    assert Path("out.csv").read_text().splitlines() == [
        "zip,price,at,note,price_unit",
        "00501,1.5,2024-01-01T10:00:00.000000+02:00,'=1+1,kg",
        "02134,2.25,,a,kg",
        "02134,2.25,,a,kg",
    ]


@pytest.mark.parametrize("ending", ["csv", "tsv", "parquet", "xlsx", "jsonl"])
def test_every_format_reads_back_alike(tmp_path, ending):
    sw.clean(PENGUINS, output=tmp_path / f"out.{ending}")
    assert (
        sw.read(tmp_path / f"out.{ending}").to_polars().rows() == sw.penguins().to_polars().rows()
    )


def test_the_hour_that_clocks_show_twice_is_told_apart():
    moments = pl.Series([1603585800, 1603589400]) * 10**6
    paris = moments.cast(pl.Datetime("us", "UTC")).dt.convert_time_zone("Europe/Paris")
    got = sw.clean({"t": paris}, recipe=R.epoch().date_parts(parts="hour")).to_polars()
    assert got["t"].equals(paris)
    assert (got["t_epoch"].to_list(), got["t_hour"].to_list()) == ([1603585800, 1603589400], [2, 2])


def test_a_table_of_counts_keeps_its_rows_and_weighs_what_is_learned(write, tmp_path):
    result = sw.clean(write(COUNTS), output=tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == COUNTS
    assert result.table.n == 12
    assert sw.clean(write(COUNTS), recipe=R.select("sex")).table.n == 12
    assert sw.clean(write(COUNTS), recipe=R.aggregate("sex")).to_polars()["n"].to_list() == [8, 4]
    summed = sw.clean(write(COUNTS), recipe=R.aggregate("sex", {"Freq": "sum"})).to_polars()
    assert summed["Freq_sum"].to_list() == [8, 4]
    filled = sw.clean(
        {"x": [0, 4, None], "k": [3, 1, 1]}, recipe=R.impute(method="mean"), counts_in="k"
    )
    assert filled.to_polars()["x"].to_list() == [0, 4, 1]


def test_the_report_counts_rows_and_cells_and_numbers_rows_as_the_file_does():
    recipe = R.filter("kg > 1").sort("kg", descending=True).mark_missing("cm", codes=30)
    result = sw.clean(TRAIN, recipe=recipe.rename({"shop": "s"}).scale("kg", method="decimal"))
    assert [r["summary"] for r in result.tables["steps"]] == [
        "removed 1 of 4 rows",
        "moved 2 of 3 rows",
        "changed 1 cell of cm, making 1 missing",
        "renamed shop to s",
        "changed 3 cells of kg",
    ]
    assert row(result, "examples", step=3) == {
        "step": 3,
        "row": 2,
        "column": "cm",
        "before": 30,
        "after": None,
    }
    assert row(result, "learned", name="scale")["value"] == 10


def test_a_fill_is_remembered_by_later_analyses():
    table = sw.clean(PENGUINS, recipe=R.impute("body_mass_g", method="mean")).table
    (finding,) = sw.test.t(table, "body_mass_g", mu=4000).findings
    assert "understates uncertainty" in finding.message
    assert 'sw.regress(…, missing="impute")' in finding.message


@pytest.mark.parametrize("ending", ["toml", "json"])
def test_format_1_opens_and_replays_only_what_it_learned(ending):
    """By hand: kg is 2 in shop a and 4.5 overall, runs from 1 to 9, and cm is ten times it."""
    recipe = sw.Recipe.load(FIXTURES / f"recipe-format-1.{ending}")
    result = sw.clean(NEW, recipe=recipe if ending == "json" else recipe.fit(TRAIN))
    assert result.to_polars().rows() == [
        (1, 0, 1 / 8, "short"),
        (0, 1, 2.0, "long"),
        (0, 0, 3.5 / 8, "short"),
    ]
    assert {"unseen_levels", "filled_from_all", "out_of_range"} < set(codes(result))


def test_one_new_row_is_read_as_the_fitted_table_was(command, write):
    write("age,size\n" + "".join(f"{age},S\n" for age in (30, 40, 50, -999)) + "40,L\n")
    write("age,size\n-999,L\n", "new.csv")
    write(
        step('do = "impute"; method = "mean"') + step('do = "filter"; where = "size > \'S\'"'),
        "r.toml",
    )
    assert (
        command(
            "clean t.csv --type size=ordinal --order size=S,L --recipe r.toml --save f.json"
        ).status
        == 0
    )
    assert command("clean new.csv --as-written --recipe f.json -o out.csv").status == 0
    assert Path("out.csv").read_text() == "age,size\n40,L\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[step]\n", "is not TOML"),
        ("[step]\ndo = 'trim'", "Each step starts with a line [[step]]"),
        ("[[steps]]\ndo = 'trim'", "steps outside any step"),
        ("format = 2", "Upgrade Statwright"),
        ("{}", "not a fitted recipe"),
        (step("columns = 'x'"), 'Step 1: it needs a line such as do = "filter"'),
        (
            step("do = 'trim'") + step("do = 'sacle'"),
            'Step 2: there is no step "sacle". Did you mean "scale"?',
        ),
        (step("do = 'scale'; colums = 'x'"), 'Did you mean "columns"?'),
        (step("do = 'scale'; columns = []"), "columns is empty"),
        (step("do = 'scale'; method = 'z'"), 'zscore, minmax, robust or decimal, not "z"'),
        (step("do = 'bin'; bins = '3'"), 'Step 1 (bin): bins takes a whole number, not "3"'),
        (step("do = 'bin'; bins = true"), "not True"),
        (step("do = 'bin'; edges = [2, 1]"), "edges must rise"),
        (step("do = 'filter'"), "it needs the option where"),
        (step("do = 'impute'; method = 'mean'; k = 3"), "k goes with the method knn"),
        (step("do = 'extract'; column = 'x'; pattern = '('; into = 'y'"), "no regular expression"),
        (step("do = 'holiday'; country = 'Atlantis'"), "no such calendar"),
        (step("do = 'stack'; files = 'absent.csv'"), "there is no file"),
        (step("do = 'stack'; files = [{x = [1]}]"), "can name only a file"),
    ],
)
def test_a_bad_recipe_is_refused_with_its_step_and_cause(command, write, text, message):
    write("x\n1\n"), write(text, "r.toml")
    ran = command("clean t.csv --recipe r.toml -o out.csv")
    assert (ran.status, Path("out.csv").exists()) == (2, False)
    assert message in ran.err


def test_a_replay_merges_the_spellings_that_the_fit_did():
    recipe = R.encode().fit({"sex": ["male", "male", "MALE", "female"]})
    assert recipe.transform({"sex": ["Male"]}).rows() == [(0, 1)]


def test_a_misspelt_column_is_found_before_the_whole_table_is_worked_on():
    data = {"x": [1] * 9000 + [0]}
    with pytest.raises(sw.StatwrightError, match=r"Step 2 \(drop\)"):
        sw.clean(data, recipe=R.transform_values("x", method="log").drop("y"))
    late = {"x": range(9000), "y": [None] * 8998 + [1, 2]}
    assert sw.clean(late, recipe=R.scale(suffix="_z").select("y_z")).n_columns == 1


def test_an_edited_or_cut_fitted_recipe_is_refused(write):
    text = (FIXTURES / "recipe-format-1.json").read_text()
    with pytest.raises(sw.StatwrightError, match="damaged or was edited"):
        sw.Recipe.load(write(text.replace("4.5", "4.6"), "f.json"))
    with pytest.raises(sw.StatwrightError, match="is not whole"):
        sw.Recipe.load(write(text[:200], "f.json"))


def test_no_input_is_written_over_and_files_are_found_beside_the_recipe(command, write, tmp_path):
    (tmp_path / "in").mkdir()
    write("k\na\n"), write("k,v\na,7\n", "in/v.csv"), write('[{"k": "a"}]', "in/w.json")
    write(
        step("do = 'join'; file = 'v.csv'; on = 'k'") + step("do = 'stack'; files = 'w.json'"),
        "in/r.toml",
    )
    for clash in ("-o t.csv", "-o in/v.csv", "--save in/w.json", "--save in/r.toml"):
        assert "it is the input" in command(f"clean t.csv --recipe in/r.toml {clash}").err
    assert command("clean t.csv --recipe in/r.toml --save f.json").status == 0
    assert json.loads(Path("f.json").read_text())["steps"][0]["file"] == "in/v.csv"
    assert sw.clean("t.csv", recipe="f.json").to_polars().rows() == [("a", 7), ("a", None)]


def test_a_kill_in_mid_write_leaves_the_old_output_whole(tmp_path):
    pl.DataFrame({"x": np.arange(300_000) / 7}).write_parquet(tmp_path / "t.parquet")
    out = tmp_path / "out.xlsx"
    out.write_bytes(b"the old output")
    line = [sys.executable, "-m", "statwright", "clean", tmp_path / "t.parquet", "-o", out, "-q"]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and len(os.listdir(tmp_path)) == 2:
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert out.read_bytes() == b"the old output"


def test_the_draft_mends_what_the_audit_found(command, write):
    rng = np.random.default_rng(2)
    heights = rng.normal(170, 8, 60).round().tolist()
    heights[:4] = [1.71, 1.65, 1.8, 1.76]
    cities = ["Zürich", "Geneva"] * 29 + ["Zurich", "Geneva"]
    frame = pl.DataFrame({"id": range(60), "height": heights, 'ci"ty\n': cities, "blank": None})
    pl.concat([frame, frame[10]]).write_csv(write(""))
    assert command("clean t.csv --draft d.toml").status == 0
    assert "may hold your edits" in command("clean t.csv --draft d.toml").err
    assert [s.do for s in sw.Recipe.load("d.toml").steps] == ["deduplicate", "recode", "drop"]
    write(re.sub(r"(?m)^# ", "", Path("d.toml").read_text()), "all.toml")
    mended = sw.clean("t.csv", recipe="all.toml").table
    assert mended.to_polars()["height"][:4].to_list() == [171, 165, 180, 176]
    assert (mended.n, codes(sw.audit(mended))) == (60, ["identifier"])


def test_a_recipe_is_a_scikit_learn_transformer():
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline

    data = pd.read_csv(PENGUINS).dropna(subset="body_mass_g")
    mass = data.pop("body_mass_g")
    recipe = R.impute("sex", method="mode").scale().encode()
    grid = {"recipe__step3__method": ["onehot", "ordinal"]}
    search = GridSearchCV(
        make_pipeline(recipe, LinearRegression()), grid, cv=[(range(1, 342, 2), range(0, 342, 2))]
    )
    best = pickle.loads(pickle.dumps(search.fit(data, mass).best_estimator_))
    assert (recipe.fitted, search.best_score_ > 0.7) == (None, True)
    part = best[0].transform(data[5:8])
    pd.testing.assert_frame_equal(part, best[0].transform(data)[5:8])
    assert list(part.index) == list(data.index[5:8])
    assert list(part.columns) == list(best[0].get_feature_names_out())
    with pytest.raises(sw.StatwrightError, match="part them from y"):
        R.sort("year").fit(data, mass)
    assert R.scale().fit_transform(np.array([[1.0], [2], [3]]))["x0"].to_list() == [-1, 0, 1]


@pytest.mark.parametrize("name", ["*", "^a$", "value", "group", "0"])
def test_any_name_is_only_a_name(name):
    recipe = (
        R.sort(name).impute(name, method="interpolate").deduplicate().aggregate("a", {name: "sum"})
    )
    result = sw.clean({name: [3, None, 1], "a": ["x", "x", "x"]}, recipe=recipe)
    assert result.table.to_polars().rows() == [("x", 3, 4)]


@given(st.lists(st.integers(-30, 30), min_size=1, max_size=40), st.integers(1, 6))
def test_bins_keep_the_order_and_smoothing_keeps_the_sum(values, bins):
    table = sw.read({"x": sorted(values)}, as_written=True)
    for method in ("width", "depth", "kmeans"):
        recipe = R.bin(method=method, bins=bins, suffix="_bin").smooth(
            "x", bins=bins, binning=method
        )
        got = sw.clean(table, recipe=recipe).to_polars()
        assert got["x_bin"].to_physical().is_sorted()
        assert got["x"].n_unique() == got["x_bin"].n_unique() <= bins
        assert got["x"].sum() == pytest.approx(sum(values), abs=1e-9)


def test_the_manual_lists_every_option_and_its_examples_run(command, write, tmp_path):
    for do, kind in STEPS.items():
        (line,) = re.findall(rf"(?m)^\| `{do}` .*", MANUAL)
        assert {name for name in kind.__dataclass_fields__ if name not in line} <= {
            "suffix",
            "columns",
            "do",
            "goes_with",
            "open_ended",
            "types",
        }
    shutil.copy(PENGUINS, tmp_path)
    write(re.search(r"(?s)```toml\n(.*?)```", MANUAL)[1], "recipe.toml")
    for line in re.findall(r"(?m)^statwright (.*?) *(?:#.*)?$", MANUAL):
        assert command(line).status == 0, line
    for code in re.findall(r"(?s)```python\n(.*?)```", MANUAL):
        exec(code, {})


def test_sums_within_long_groups_repeat_to_the_last_bit():
    rng = np.random.default_rng(1)
    groups, values = rng.integers(0, 5, 200_000), rng.normal(1e6, 1, 200_000)
    table, recipe = sw.read({"g": groups, "x": values}), sw.Recipe().aggregate("g", {"x": "sum"})
    first, again = (sw.clean(table, recipe=recipe).to_polars()["x_sum"].to_list() for _ in "12")
    assert first == again
    assert first == pytest.approx([math.fsum(values[groups == g]) for g in range(5)], rel=1e-15)
