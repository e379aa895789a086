"""The command, its files, and recommendations."""

import polars as pl
import pytest
from helpers import PENGUINS

import statwright as sw
from statwright.core.blocks import Grid, walk
from statwright.core.cells import sort_key

SHOP = (
    "tea,jam\n" * 30 + "tea,egg\n" * 10 + "egg,ham\n" * 40 + "=1+1,tea,rye\n" * 2 + "rye,egg\n" * 4
)


@pytest.fixture(autouse=True)
def shop(write):
    return write(SHOP, "shop.txt")


def test_supported_rules_come_first_as_sentences(command):
    out = command("rules shop.txt").out
    assert out.startswith("4 rules are supported")
    assert "- 100% of the 30 baskets with jam have tea, against 49% of all." in out
    assert "with a comma between items" in out
    marks = [rule["supported"] for rule in command("rules shop.txt --json").json["tables"]["rules"]]
    assert marks == [True] * 4 + [False] * (len(marks) - 4)


def test_a_page_can_sort_each_figure_by_its_value(shop):
    result = sw.rules(shop, min_count=2)
    (grid,) = [block for block in walk(result.blocks) if isinstance(block, Grid)]
    columns = dict(zip(grid.headers, zip(*grid.rows, strict=True), strict=True))
    for name in ("count", "support", "confidence", "lift", "leverage"):
        assert [*map(sort_key, columns[name])] == [rule[name] for rule in result.tables["rules"]]
    assert grid.sides == "lll" + "r" * 8


def test_files_hold_every_rule(command, tmp_path):
    rules = command("rules shop.txt --json -o r.csv").json["tables"]["rules"]
    saved = pl.read_csv(tmp_path / "r.csv")
    assert saved.columns == list(rules[0])
    assert saved["lift"].to_list() == [rule["lift"] for rule in rules]
    assert "'=1+1 + tea" in saved["antecedent"]
    command("rules shop.txt -o r.parquet")
    assert pl.read_parquet(tmp_path / "r.parquet").to_dicts() == rules
    command("rules shop.txt -o r.json")
    assert sw.load(tmp_path / "r.json").n_rules == len(rules)


def test_an_empty_table_keeps_its_header(command, tmp_path):
    assert command("rules shop.txt --maximal --min-support 0.9 -o sets.csv").status == 0
    assert (tmp_path / "sets.csv").read_text() == "items,length,count,support\n"


def test_recommends_what_the_basket_lacks(command):
    result = command("rules shop.txt --recommend tea --recommend rye --json").json
    rows = result["tables"]["recommendations"]
    assert [(r["item"], r["supported"]) for r in rows] == [
        ("jam", True),
        ("=1+1", False),
        ("egg", False),
    ]
    assert result["conclusion"] == "For a basket with rye and tea, supported rules point to jam."
    assert "No rule" in command("rules shop.txt --recommend tea,jam").out


def test_a_column_stands_for_its_values():
    result = sw.rules(PENGUINS, consequent="species", recommend="island=Torgersen")
    assert {r["consequent"][0].partition("=")[0] for r in result.tables["rules"]} == {"species"}
    assert [r["item"] for r in result.tables["recommendations"]] == ["species=Adelie"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--min-support 5", "For 5%, give 0.05"),
        ("--min-support 0.1 --min-count 3", "not both"),
        ("--min-count 0", "must be 1 or more"),
        ("--closed --maximal", "not both"),
        ("--itemsets --recommend tea", "applies to rules"),
        ("--max-length 1", "at least 2"),
        ("--recommend teaa", 'Did you mean "tea"'),
        ("--layout orders", "--basket and --item"),
        ("--layout matrix --basket a", "does not go with"),
        ("-o r.doc", ".csv"),
        ("--limit 3 --min-count 1 -o r.csv", "Stopped"),
    ],
)
def test_mistakes(command, tmp_path, flags, message):
    ran = command(f"rules shop.txt {flags}")
    assert (ran.status, message in ran.err) == (2, True), ran.err
    assert [path.name for path in tmp_path.iterdir()] == ["shop.txt"]


def test_never_writes_over_its_input(command, write):
    path = write(SHOP, "shop.csv")
    assert "it is the input" in command("rules shop.csv -o shop.csv").err
    assert path.read_text() == SHOP
