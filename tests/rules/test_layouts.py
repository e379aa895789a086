"""The same baskets, however they are saved."""

import gzip
import io
import json
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import codes, row

import statwright as sw

ITEMS = ["bread", "crème", "eggs", "green tea", "jam", "milk"]
_RNG = np.random.default_rng(8)
BASKETS = [_RNG.choice(ITEMS, _RNG.integers(1, 5), replace=False).tolist() for _ in range(40)]
PADDED = [basket + [""] * (4 - len(basket)) for basket in BASKETS]
FLAGS = {item: [item in basket for basket in BASKETS] for item in ITEMS}
ORDERS = [(9990 + number, item) for number, basket in enumerate(BASKETS) for item in basket]


def found(data, **options):
    result = sw.rules(data, itemsets=True, min_count=1, **options)
    counts = {frozenset(r["items"]): r["count"] for r in result.tables["itemsets"]}
    return result.n_baskets, counts


WANTED = found(BASKETS)


def text(rows, separator=",", end="\n"):
    return "".join(separator.join(map(str, cells)) + end for cells in rows)


def matrix(yes, no):
    return text([ITEMS, *([yes if item in basket else no for item in ITEMS] for basket in BASKETS)])


def zipped(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("baskets.txt", content)
    return packed.getvalue()


FILES = {
    "commas.txt": text(BASKETS),
    "spaced.txt": text(BASKETS, " , ", " \r\n\r\n"),
    "tabs.tsv": text(BASKETS, "\t"),
    "semicolons.csv": text(BASKETS, ";", ";\r"),
    "bom.csv": text(BASKETS).encode("utf-8-sig"),
    "windows.csv": text(BASKETS).encode("cp1252"),
    "wide.txt": text(BASKETS, "\t").encode("utf-16"),
    "packed.gz": gzip.compress(text(BASKETS).encode()),
    "packed.zip": zipped(text(BASKETS)),
    "twice.txt": text(basket + basket[:1] for basket in BASKETS),
    "cases.txt": text([[item.title() for item in BASKETS[0]], *BASKETS[1:]]),
    "quoted.csv": text([f'"{item}"' for item in basket] for basket in BASKETS),
    "spaces.txt": text(([f'"{item}"' for item in basket] for basket in BASKETS), " "),
    "one cell.csv": text([f'"{",".join(basket)}"'] for basket in BASKETS),
    "padded.csv": text(PADDED),
    "padded by R.csv": text([cell or "NA" for cell in basket] for basket in PADDED),
    "headed.csv": text([[f"Item {n}" for n in range(1, 5)], *PADDED]),
    "numbered.csv": text([number, *basket] for number, basket in enumerate(BASKETS)),
    "named.csv": text([f"T{7 * number}", *basket] for number, basket in enumerate(BASKETS)),
    "counted.csv": text([len(basket), *basket] for basket in BASKETS),
    "lists.json": json.dumps(BASKETS, indent=1),
    "lists.jsonl": text([json.dumps(basket)] for basket in BASKETS),
    "records.json": json.dumps([{"day": "Mon", "bought": basket} for basket in BASKETS]),
    "from pandas.csv": pd.DataFrame({"bought": BASKETS}).to_csv(),
    "cells.csv": pd.DataFrame({"bought": map(", ".join, BASKETS)}).to_csv(),
    "digits.csv": matrix(1, 0),
    "words.csv": matrix("TRUE", "FALSE"),
    "ticks.csv": matrix("x", ""),
    "weka.csv": matrix("t", "?"),
}


@pytest.mark.parametrize("name", FILES)
def test_files_read_with_no_option(write, name):
    assert found(write(FILES[name], name)) == WANTED


@pytest.mark.parametrize(
    "data",
    [
        [set(basket) for basket in BASKETS],
        pd.Series(BASKETS),
        pd.DataFrame({"bought": [np.array(basket) for basket in BASKETS]}),
        pl.DataFrame({"bought": BASKETS, "shop": "north"}),
        pd.DataFrame(FLAGS),
        pl.DataFrame({"shopper": [f"name {n}" for n in range(40)], **FLAGS}),
    ],
)
def test_frames_read_with_no_option(data):
    assert found(data) == WANTED


@pytest.mark.parametrize(
    ("content", "named", "options"),
    [
        (text([("order", "product"), *ORDERS]), 'basket="order"', {"basket": "order"}),
        (text([("a", "b"), *ORDERS]), 'basket="a"', {"basket": "a", "item": "b"}),
        (text(ORDERS), "header_rows=0", {"basket": "column_1", "header_rows": 0}),
        (text([["bought"], *BASKETS]), 'layout="lines"', {"layout": "lines", "header_rows": 1}),
        (text([list("wxyz"), *PADDED]), 'layout="lines"', {"layout": "lines", "header_rows": 1}),
        (matrix(3, 0), 'layout="matrix"', {"layout": "matrix"}),
        (
            text([("day", "cost", "bought"), *(("Mon", 2, ";".join(b)) for b in BASKETS)]),
            'item="bought"',
            {"item": "bought"},
        ),
    ],
)
def test_doubt_ends_in_a_message_that_names_the_option(write, content, named, options):
    with pytest.raises(sw.StatwrightError, match=named):
        sw.rules(write(content))
    assert found(write(content), **options) == WANTED


def test_a_table_without_a_header_is_not_taken_for_baskets(write):
    penguins = sw.penguins().to_polars().write_csv(include_header=False)
    with pytest.raises(sw.StatwrightError, match="header_rows=0"):
        sw.rules(write(penguins))


def test_a_basket_in_each_row_of_a_workbook(tmp_path):
    pl.DataFrame(PADDED, orient="row").write_excel(
        path := tmp_path / "b.xlsx", include_header=False
    )
    with pytest.raises(sw.StatwrightError, match='layout="lines"'):
        sw.rules(path)
    assert found(path, layout="lines", header_rows=0) == WANTED


def test_standard_input_and_several_files(command, write, monkeypatch):
    for content in (text(BASKETS), matrix(1, 0)):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
        assert command("rules - --json").json["values"]["n_baskets"] == 40
    assert found([write(text(BASKETS[:25]), "a.txt"), write(text(BASKETS[25:]), "b.txt")]) == WANTED


def test_numbered_items_in_baskets_of_one_size(write):
    assert found(write("1 3 5 \n1 4 5 \n2 3 5 \n"))[1][frozenset("15")] == 2


def test_an_item_may_hold_a_comma_or_an_inch_mark(write):
    path = write('"nuts, salted",12" pizza\n12" pizza\ncola,"nuts, salted",12" pizza\n')
    assert found(path)[1][frozenset(["nuts, salted", '12" pizza'])] == 2
    assert sw.rules(path, antecedent="nuts, salted").n_rules == 1


def test_order_lines_by_two_columns_with_gaps(write):
    path = write("who,day,sku\n1,Mon,007\n1,Mon,7\n1,Tue,999\n2,Mon,007\n,Mon,7\n2,Mon,\n")
    result = sw.rules(path, basket=["who", "day"], item="sku", itemsets=True, min_count=1)
    counts = {r["items"]: r["count"] for r in result.tables["itemsets"]}
    assert counts == {("007",): 2, ("7",): 1, ("999",): 1, ("007", "7"): 1}
    assert (result.n_baskets, result.n_dropped, codes(result)) == (3, 2, ["rows_dropped"])


def test_rows_of_flags_are_not_taken_for_items():
    with pytest.raises(sw.StatwrightError, match="flags, not items"):
        sw.rules(zip(*FLAGS.values(), strict=True))


def test_names_with_commas_are_not_taken_for_lists():
    assert sw.rules({"county": ["Bibb, AL", "Lee, AL", "Lee, GA"] * 2}).layout == "table"


def test_an_empty_list_is_a_basket():
    assert found([["a"], [], []])[0] == found({"bought": [["a"], [], []]})[0] == 3


def test_a_table_gives_values_and_bins():
    data = {
        "row_id": range(12),
        "age": [*range(21, 32), None],
        "tip": [0] * 6 + [1, 2, 3, 4, 5, 6.5],
        "rooms": [1, 2, 3, 4] * 3,
        "town": ["Ely"] * 12,
    }
    result = sw.rules(data, itemsets=True, min_count=1, max_length=1)
    assert {r["items"][0]: r["count"] for r in result.tables["itemsets"]} == {
        "age=21 to 24": 4,
        "age=25 to 28": 4,
        "age=29 to 31": 3,
        "tip=0": 6,
        "tip=1 to 2": 2,
        "tip=3 to 6.5": 4,
        "town=Ely": 12,
        **{f"rooms={n}": 3 for n in range(1, 5)},
    }
    assert "Left out row_id" in result.notes[0]
    halves = sw.rules(data, columns=["age"], bins=2, itemsets=True)
    assert row(halves, "itemsets", items=("age=21 to 26",))["count"] == 6


@pytest.mark.parametrize("content", ["", "\n \n", ",,\n,\n", b"\x00\x01\x02\xff" * 9])
def test_nothing_to_read(write, content):
    with pytest.raises(sw.StatwrightError, match=r"empty|no items|not text"):
        sw.rules(write(content), layout="lines")
