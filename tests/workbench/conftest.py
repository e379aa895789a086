"""One real server and one browser for all of these tests."""

import pytest
from chromium import launched
from playwright.sync_api import expect

from statwright.workbench.library import Library
from statwright.workbench.server import Workbench
from workbench.visitor import Visitor


@pytest.fixture(scope="package")
def bench(tmp_path_factory):
    with Workbench(Library(tmp_path_factory.mktemp("home")), None) as running:
        yield running


@pytest.fixture(scope="package")
def chromium():
    expect.set_options(timeout=60_000)
    yield from launched()


@pytest.fixture
def visit(bench, chromium):
    """Open a file or a project in a tab. No tab may fail in a script, or ask another server."""
    context = chromium.new_context(
        viewport={"width": 1500, "height": 800}, permissions=["clipboard-read", "clipboard-write"]
    )
    faults = []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    context.on("request", lambda asked: asked.url.startswith(bench.address) or faults.append(asked))

    def opened(path=None, *, desk=None):
        desk = desk or (path and bench.site.library.open(str(path), afresh=True))
        page = context.new_page()
        page.goto(f"{bench.address}#{desk.id if desk else 'start'}")
        return Visitor(page, desk)

    yield opened
    context.close()
    assert not faults
