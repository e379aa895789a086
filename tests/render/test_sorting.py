"""Sortable grids, and the page of rules, in a real browser."""

import math

import pytest
from render import test_browser
from render.test_browser import HOSTILE

import statwright as sw
from statwright.core.blocks import Grid

browser, visit, pytestmark = test_browser.browser, test_browser.visit, test_browser.pytestmark
SIZES = {"b10": 1.00001, "b9": None, "d": 1.00003, "c": -math.inf, "a": 1.00002}
BASKETS = [[HOSTILE, "constructor"]] * 30 + [["'\"", "an_unbroken_name_" * 8]] * 30


def test_sorts_by_unrounded_values_with_gaps_last(visit):
    grid = Grid.of(({"name": name, "size": size} for name, size in SIZES.items()), sortable=True)
    with visit(sw.Result("sizes", "Five sizes.", body=[grid])) as page:

        def after_click(header):
            page.get_by_role("button", name=header).click()
            return page.locator("td:first-child").all_inner_texts()

        assert page.locator("td.r").all_inner_texts().count("1") == 3
        assert after_click("size") == ["d", "a", "b10", "c", "b9"]
        assert after_click("size") == ["c", "b10", "a", "d", "b9"]
        assert after_click("name") == ["a", "b9", "b10", "c", "d"]
        assert page.locator("[aria-sort]").all_inner_texts() == ["name"]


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
