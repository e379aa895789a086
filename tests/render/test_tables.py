"""Sorting, searching and copying tables, and the page of rules, in a real browser."""

import csv
import math
from dataclasses import replace

import numpy as np
import pytest
from render import test_browser
from render.test_browser import HOSTILE

import statwright as sw
from statwright.core import cells
from statwright.core.blocks import Grid
from statwright.render import page as pages

browser, visit = test_browser.browser, test_browser.visit
SIZES = {"b10": 1.00001, "b9": None, "d": 1.00003, "c": -math.inf, "a": 1.00002}
BASKETS = [[HOSTILE, "constructor"]] * 30 + [["'\"", "an_unbroken_name_" * 8]] * 30


def test_sorts_by_unrounded_values_with_gaps_last(visit):
    grid = Grid.of(({"name": name, "size": size} for name, size in SIZES.items()))
    with visit(sw.Result("sizes", "Five sizes.", body=[grid])) as page:

        def after_click(header):
            page.get_by_role("button", name=header).click()
            return page.locator("td:first-child").all_inner_texts()

        assert page.locator("td.r").all_inner_texts().count("1") == 3
        assert after_click("size") == ["d", "a", "b10", "c", "b9"]
        assert after_click("size") == ["c", "b10", "a", "d", "b9"]
        assert after_click("name") == ["a", "b9", "b10", "c", "d"]
        assert page.locator("[aria-sort]").all_inner_texts() == ["name"]
        after_click("name")
        assert after_click("name") == list(SIZES)


def test_sorting_keeps_levels_under_their_column_and_totals_last(visit):
    figures = {"sex": 1, "female": 7, "male": 8, "age": 5, "Total": 21}
    grid = Grid.of({"name": name, "size": size} for name, size in figures.items())
    grid = replace(grid, indented=(1, 2), totals=(4,))
    with visit(sw.Result("sizes", "Sizes.", body=[grid])) as page:
        page.get_by_role("button", name="size").click()
        names = page.locator("td:first-child").all_inner_texts()
        assert names == ["age", "sex", "female", "male", "Total"]


def test_a_capped_table_sorts_all_its_rows_or_says_what_it_lacks(visit, monkeypatch):
    grid = Grid.of({"name": f"item {at}", "size": at} for at in range(100))
    result = sw.Result("sizes", "Sizes.", body=replace(grid, is_long=True).capped(5))
    with visit(result) as page:
        page.get_by_role("button", name="size").click()
        assert page.locator("td").first.inner_text() == "item 99"
        assert "more lines" not in page.locator("main").inner_text()
        page.get_by_role("button", name="Show more").click()
        assert page.locator("tbody tr").count() == 100
    monkeypatch.setattr(pages, "_MOST_WAITING_CELLS", 30)
    with visit(result) as page:
        page.fill("nav input", "item 99")
        assert "only the first 20 of the table's 100 rows" in page.inner_text("#matches")


def test_search_and_sorting_cover_every_rule_and_keep_a_phrase_whole(visit):
    items = np.array(["whole milk", "whole wheat", "oat milk", *"abcdefg"])
    baskets = [list(items[held]) for held in np.random.default_rng(4).random((300, 10)) < 0.5]
    result = sw.rules(baskets, min_count=12, max_length=4)
    own = [r for r in result.tables["rules"] if "whole milk" in r["antecedent"] + r["consequent"]]
    best = max(own, key=lambda rule: rule["lift"])
    assert result.n_rules > 1000
    with visit(result) as page:
        page.fill("nav input", "Whole milk")
        page.get_by_role("button", name="lift").click()
        assert f"of {len(own):,} matching rows" in page.inner_text(".grid > p")
        top = page.locator("tbody tr").first.locator("td").all_inner_texts()
        shown = dict(zip(page.locator("th").all_inner_texts(), top, strict=True))
        assert shown["lift"] == f"{best['lift']:.2f}"
        assert list(shown)[6:8] == ["confidence", "95% CI of confidence"]


def test_copies_are_dark_on_white_and_hold_no_formula(visit):
    names = ["=1+1", "@SUM(A1)", "-2+3", 'a "b", c', "007"]
    rows = tuple((name, cells.number(-1 / 3), cells.between(-1, 2)) for name in names)
    result = sw.Result("odd", "Odd.", body=[Grid(("+name", "mean", "CI"), rows, title="Odd names")])
    allowed = ["clipboard-read", "clipboard-write"]
    with visit(result, color_scheme="dark", permissions=allowed) as page:
        page.get_by_role("button", name="Copy the table").click()
        page.get_by_text("Copied.").wait_for()
        read = "async (type) => (await (await navigator.clipboard.read())[0].getType(type)).text()"
        html, text = (page.evaluate(read, f"text/{kind}") for kind in ("html", "plain"))
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the table").click()
        assert download.value.suggested_filename == "odd-names.csv"
        saved = list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert text.splitlines()[:2] == ["'+name\tmean\tCI", "'=1+1\t-0.3333\t−1 to 2"]
    assert [row[0] for row in saved[1:]] == [*(f"'{name}" for name in names[:3]), *names[3:]]
    assert float(saved[1][1]) == -1 / 3
    assert ">=1+1" not in html
    assert html.count("<td") == 15
    assert html.count("color: #1d2733; background: #fff") == 18


def test_a_wide_table_keeps_its_first_column_and_prints_whole(visit):
    row = {"name": "a long name " * 9} | {f"column {at}": 1234.5 + at for at in range(40)}
    result = sw.Result("wide", "Wide.", body=[Grid.of([row, row])])
    with visit(result, viewport={"width": 360, "height": 740}) as page:
        first, last = page.locator("td").first, page.locator("td").last
        before = first.bounding_box()
        last.scroll_into_view_if_needed()
        assert first.bounding_box()["x"] == pytest.approx(before["x"], abs=1)
        assert before["x"] + before["width"] < last.bounding_box()["x"]
        test_browser.start_printing(page)
        assert set(row) == set(page.locator("th:visible").all_inner_texts())
        assert page.evaluate("document.documentElement.scrollWidth") <= test_browser.PAPER


@pytest.mark.parametrize("bypass_csp", [False, True])
def test_the_page_of_rules_on_a_phone(visit, bypass_csp):
    phone = {"width": 360, "height": 740}
    with visit(sw.rules(BASKETS), viewport=phone, bypass_csp=bypass_csp) as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert "constructor" in page.locator(".chart svg").first.text_content()
        page.get_by_role("button", name="then").click()
        page.fill("nav input", "constructor")
        assert page.locator("tbody tr:visible td:first-child").all_inner_texts() == [
            "constructor",
            HOSTILE,
        ]
        assert (page.locator("img").count(), page.evaluate("window.ran")) == (0, None)


def test_the_page_of_rules_without_javascript(visit):
    result = sw.rules(BASKETS)
    with visit(result, static=True, java_script_enabled=False) as page:
        assert page.locator("tbody tr").count() == result.n_rules
        assert (page.locator(".chart svg").count(), page.locator("button").count()) == (2, 0)
