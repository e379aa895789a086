"""What changed between two tables: planted changes are named, and halves of one table have none."""

import numpy as np
import polars as pl
import pytest
from helpers import Apart, codes, in_parts, published, row, tiny_budget

import statwright as sw
from statwright.cli.main import main


def customers(seed, n=600):
    rng = np.random.default_rng(seed)
    return pl.DataFrame(
        {
            "id": np.arange(n),
            "plan": rng.choice(["basic", "plus", "team"], n, p=[0.5, 0.3, 0.2]),
            "charge": rng.lognormal(4, 0.4, n).round(2),
            "temp": rng.normal(15, 5, n).round(1),
            "age": rng.integers(18, 80, n),
        }
    )


FEW = pl.int_range(pl.len()) % 30 == 0
PLANTED = {
    ("charge", "units"): pl.col("charge") * 100,
    ("temp", "units"): (pl.col("temp") * 1.8 + 32).round(),
    ("temp", "values"): pl.col("temp") + 2,
    ("charge", "high"): pl.when(FEW).then(pl.col("charge") * 100).otherwise("charge"),
    ("age", "gaps"): pl.when(~FEW).then("age"),
    ("age", "type"): pl.format("about {} or so", "age").alias("age"),
    ("plan", "renamed label"): pl.col("plan").replace("plus", "premium"),
    ("plan", "new label"): pl.when(FEW).then(pl.lit("trial")).otherwise("plan").alias("plan"),
    ("plan", "labels"): pl.when(pl.col("age") < 40)
    .then(pl.lit("team"))
    .otherwise("plan")
    .alias("plan"),
}


@pytest.mark.parametrize(("change", "planted"), PLANTED.items(), ids=map(" ".join, PLANTED))
def test_a_change_in_other_rows_is_named_and_nothing_else_is(change, planted):
    found = sw.diff(customers(1), customers(2).with_columns(planted))
    assert [(one["column"], one["kind"]) for one in found.tables["changes"]] == [change]


def test_columns_that_come_go_and_are_renamed():
    new = customers(1).drop("temp").rename({"plan": "tariff"}).with_columns(extra=pl.col("age") / 7)
    kinds = {(one["column"], one["kind"]) for one in sw.diff(customers(1), new).tables["changes"]}
    assert kinds == {
        ("temp", "removed column"),
        ("plan", "renamed column"),
        ("extra", "added column"),
    }


def test_the_largest_gap_is_rs():
    sprays = published("datasets", "InsectSprays")
    found = sw.diff(*(sprays.filter(spray=one).select("count") for one in "AD"), counts_in="none")
    # with(InsectSprays, ks.test(count[spray == "A"], count[spray == "D"])) gives D = 0.91667.
    assert found.tables["changes"][0]["size"] == pytest.approx(11 / 12)


def test_random_halves_seldom_differ():
    frame, alarms = published("ISLR", "Wage").head(600), 0
    for seed in range(30):
        shuffled = frame.sample(fraction=1, shuffle=True, seed=seed)
        alarms += "drift" in codes(sw.diff(shuffled[:300], shuffled[300:]))
    assert alarms <= 3


def test_halves_of_whole_units_seldom_differ():
    rng, unit, alarms = np.random.default_rng(0), np.repeat(np.arange(20), 15), 0
    for _ in range(20):
        old, new = (
            {"school": unit, "y": rng.normal(size=20)[unit] + rng.normal(size=300)} for _ in "ab"
        )
        alarms += "drift" in codes(sw.diff(old, new))
    assert alarms <= 3


@pytest.mark.parametrize("held", [(False, False), (True, False), (True, True)])
def test_rows_are_matched_by_their_key_wherever_they_are_held(held):
    old = customers(1, 100)
    edited = old.with_columns(pl.when(pl.col("id") == 50).then(-1).otherwise("age").alias("age"))
    new = pl.concat([edited[5:], old[:2].with_columns(pl.col("id") + 100)]).reverse()
    tables = [
        in_parts(t, Apart(tiny_budget(30)), 30) if apart else t
        for t, apart in zip((old, new), held, strict=True)
    ]
    found = sw.diff(*tables, key="id")
    assert (found.n_added, found.n_removed, found.n_changed) == (2, 5, 1)
    changed = row(found, "rows", change="changed")
    assert (changed["key"], changed["column"], changed["old"]) == ("50", "age", str(old["age"][50]))
    unkeyed = sw.diff(*tables)
    assert (unkeyed.n_added, unkeyed.n_removed, unkeyed.n_changed) == (3, 6, None)


@pytest.mark.parametrize("is_shuffled", [False, True])
@pytest.mark.parametrize("key", [pl.col("id"), pl.col("id") * 10**6, pl.format("k{}", "id")])
def test_any_kind_of_key_matches_rows_block_by_block(key, is_shuffled, monkeypatch):
    monkeypatch.setattr("statwright.analysis.diff.rows._BLOCK_ROWS", 16)
    rows = customers(1, 100)
    edited = rows.with_columns(pl.col("age") + (pl.col("id") % 10 == 0))
    old, new = rows[:90], edited.filter(~pl.col("id").is_between(10, 49), pl.col("id") != 55)
    new = new.sample(fraction=1, shuffle=is_shuffled, seed=1)
    found = sw.diff(*(own.with_columns(id=key) for own in (old, new)), key="id")
    assert (found.n_added, found.n_removed, found.n_changed) == (10, 41, 5)
    changed = [one for one in found.tables["rows"] if one["change"] == "changed"]
    assert [int(one["new"]) - int(one["old"]) for one in changed] == [1] * 5


def test_a_repeated_key_is_refused():
    with pytest.raises(
        sw.StatwrightError, match="Rows 1 and 601 of the new table have the same id"
    ):
        sw.diff(customers(1), pl.concat([customers(1), customers(1)[:1]]), key="id")


def test_the_command_reads_both_files_alike_and_can_stop_a_pipeline(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers(1).write_csv("old.csv")
    customers(1).with_columns(pl.col("charge") / 100).write_csv("new.csv")
    options = ["--type", "age=category", "--fail-on", "caution"]
    assert main(["diff", "old.csv", "old.csv", *options]) == 0
    assert main(["diff", "old.csv", "new.csv", *options]) == 1
