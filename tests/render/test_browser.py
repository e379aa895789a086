"""Pages in a real browser."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

import statwright as sw

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
pytestmark = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium on PATH"
)
HOSTILE = "</script><img src=x onerror=window.ran=1>"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a result's page, and afterwards check that it fetched nothing and logged no error."""

    @contextmanager
    def opened(result, *, static=False, **settings):
        address = result.save(tmp_path / "page.html", static=static).as_uri()
        page, fetched, errors = browser.new_page(**settings), [], []
        page.on("request", lambda request: fetched.append(request.url))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.goto(address)
        if settings.get("java_script_enabled", True):
            page.locator(".pending").last.wait_for(state="detached")
        yield page
        assert (fetched, errors) == ([address], [])
        page.close()

    return opened


def test_charts_draw(visit):
    report = sw.report(sw.penguins())
    with visit(report) as page:
        charts = page.locator(".chart svg").all()
        assert len(charts) == len(report.charts) > 3
        assert all(chart.locator(".role-mark > *").count() for chart in charts)
        assert page.locator(".bins i").first.bounding_box()["height"] > 50


@pytest.mark.parametrize("static", [False, True])
@pytest.mark.parametrize("bypass_csp", [False, True])
def test_hostile_text_stays_text(visit, static, bypass_csp):
    """With the page's own policy switched off too, so that escaping alone is shown to hold."""
    labels = [HOSTILE, "{{7*7}}", "constructor", "__proto__", "<!--\x1b"]
    data = {HOSTILE: sorted(labels * 8), "a.b['c']": range(40), "\"'>": sorted(labels * 8)[::-1]}
    with visit(sw.report(data), static=static, bypass_csp=bypass_csp) as page:
        if not static:
            page.locator(".chart .mark-rect path:visible").first.hover()
            assert page.locator("#vg-tooltip-element").inner_text()
        assert page.locator("img").count() == 0
        assert page.evaluate("window.ran") is None
        assert page.locator("#column-1 h3").inner_text() == HOSTILE
        assert "{{7*7}}" in page.locator(".chart svg").first.text_content()


@pytest.mark.parametrize("static", [False, True])
def test_reads_without_javascript(visit, static):
    with visit(sw.report(sw.penguins()), static=static, java_script_enabled=False) as page:
        assert "4,202" in page.locator("#column-6").inner_text()
        assert page.locator("#rows td", has_text="Torgersen").first.is_visible()
        assert page.locator(".chart svg").count() == static * len(sw.report(sw.penguins()).charts)
        assert not page.locator("nav input").is_visible()


def test_search_finds_columns_by_name_and_label(visit):
    with visit(sw.report(sw.penguins())) as page:
        titles = page.locator("#columns .card:visible h3")
        page.fill("nav input", "BILL")
        assert titles.all_inner_texts() == ["bill_length_mm", "bill_depth_mm"]
        page.fill("nav input", "biscoe")
        assert titles.all_inner_texts() == ["island"]
        page.fill("nav input", "")
        assert titles.count() == 8


def test_fits_a_phone(visit):
    frame = sw.penguins().to_polars().rename({"island": "an_unbroken_name_" * 8})
    with visit(sw.report(frame), viewport={"width": 360, "height": 740}) as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_dark_on_screen_and_light_in_print(visit):
    def brightness(selector, style):
        colour = page.locator(selector).first.evaluate(f"e => getComputedStyle(e).{style}")
        return int(colour.removeprefix("rgb(").split(",")[0])

    with visit(sw.report(sw.penguins()), color_scheme="dark") as page:
        assert brightness("body", "backgroundColor") < 60
        assert brightness(".chart text", "color") > 200
        page.emulate_media(media="print")
        assert brightness("body", "backgroundColor") == 255
        assert brightness(".chart text", "color") < 60
        assert not page.locator("nav").is_visible()
