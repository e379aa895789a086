"""Pages in a real browser."""

import base64
import re
from contextlib import contextmanager

import polars as pl
import pytest
from chromium import launched
from playwright.sync_api import expect

import statwright as sw
from statwright.core.charts import Axis, Chart, Layer

HOSTILE = "</script><img src=x onerror=window.ran=1>"
PAPER = 688
SHADES_IN_PICTURE = """async (png) => {
  const bytes = Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0));
  const picture = await createImageBitmap(new Blob([bytes]));
  const pen = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
  pen.drawImage(picture, 0, 0);
  const { data } = pen.getImageData(0, 100, picture.width, picture.height - 100);
  return { corner: data[0], darkest: data.reduce((a, b) => Math.min(a, b)) };
}"""
SPECIES, MASS = "species_as_recorded_by_the_field_team", "How much did the bird weigh, in grams?"


def start_printing(page):
    """Lay the page out as for A4 paper."""
    page.set_viewport_size({"width": PAPER, "height": 1000})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")


@pytest.fixture(scope="module")
def long_names():
    labelled = pl.col("species").cast(pl.String) + " penguin of the Antarctic Peninsula"
    frame = sw.penguins().to_polars().with_columns(labelled)
    return frame.rename({"species": SPECIES, "body_mass_g": MASS})


@pytest.fixture(scope="module")
def browser():
    yield from launched()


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
    numbers = [at + 12 * (at % 2) for at in range(40)]
    data = {HOSTILE: sorted(labels * 8), "a.b['c']": numbers, "\"'>": sorted(labels * 8)[::-1]}
    with visit(sw.report(data), static=static, bypass_csp=bypass_csp) as page:
        if not static:
            page.locator(".chart .mark-rect path:visible").first.hover(position={"x": 4, "y": 4})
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


def test_a_target_page_can_be_searched_followed_and_printed(visit, long_names):
    frame = long_names.select(SPECIES, MASS, "sex", only_one_value=pl.lit("x"))
    with visit(sw.report(frame, target=MASS, predict=False)) as page:
        for phrase in ("chinstrap penguin", "field team", "only_one_value", "Residuals"):
            page.fill("nav input", phrase)
            assert not page.inner_text("#matches").startswith("No")
            shown = " ".join(page.locator("main > section:visible").all_inner_texts())
            assert phrase.lower().replace("_", " ") in shown.lower().replace("_", " ")
        page.fill("nav input", "only_one_value")
        assert page.locator("#set-aside td").first.is_visible()
        page.fill("nav input", "penguin chinstrap")
        assert page.inner_text("#matches").startswith("No matches")
        page.fill("nav input", "")
        assert not page.locator("details[open]").count()
        links = page.eval_on_selector_all("a[href^='#']", "all => all.map((a) => a.hash)")
        for link in {*links, "#set-aside"}:
            page.evaluate("(hash) => { location.hash = hash }", link)
            expect(page.locator(f"{link} > :not(header, summary)").first).to_be_in_viewport()
        start_printing(page)
        cut = "all => all.filter((box) => box.scrollWidth > box.clientWidth + 1).length"
        assert page.eval_on_selector_all("pre, .scroller, .chart", cut) == 0


def test_charts_are_drawn_again_for_a_phone_with_whole_labels(visit, long_names):
    plots = (
        sw.plot(long_names, MASS, kind="box", by=SPECIES),
        sw.plot(long_names, "year", MASS, by=SPECIES),
        sw.plot(long_names, "bill_length_mm", MASS, panels=SPECIES),
    )
    cells = Layer("cell", ["a", "b"], ["c", "c"], value=[4000, 6500])
    shades = Chart("Shades", Axis(labels=("a", "b")), Axis(labels=("c",)), (cells,))
    result = sw.Result("charts", "Charts.", body=[*(plot.charts[0] for plot in plots), shades])
    with visit(result, color_scheme="dark") as page:
        page.set_viewport_size({"width": 360, "height": 740})
        for chart in page.locator(".chart svg").all():
            expect(chart).to_have_attribute("width", re.compile(r"^(2\d\d|30\d)$"))
            assert chart.bounding_box()["width"] == int(chart.get_attribute("width"))
            assert chart.locator(".role-axis-domain line").first.bounding_box()["width"] > 100
        texts = page.locator(".chart text").all_text_contents()
        assert {"2007", "2008", "2009", "4000"} <= set(texts)
        assert not [text for text in texts if re.search(r"…|e\+|200\d\.", text)]
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the chart").first.click()
        picture = base64.b64encode(download.value.path().read_bytes()).decode()
        assert page.evaluate(SHADES_IN_PICTURE, picture) == {"corner": 255, "darkest": 29}
