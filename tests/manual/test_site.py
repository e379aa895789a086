"""The manual's links lead somewhere, and its reference is whole."""

import re
import runpy
from pathlib import Path

import pytest

from statwright.analysis.prepare.step import STEPS
from statwright.verbs.registry import VERBS

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
WRITTEN = {
    path: path.read_text("utf-8")
    for path in (*ROOT.glob("*.md"), *DOCS.glob("*.md"), *DOCS.glob("guides/*.md"))
}


@pytest.fixture(scope="module")
def generated():
    pages = runpy.run_path(str(DOCS / "_site" / "reference_pages.py"))["pages"]()
    return {DOCS / "generated" / name: text for name, text in pages.items()}


def without_blocks(text):
    return re.sub(r"(?ms)^```.*?^```", "", text)


def anchors(text):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", without_blocks(text))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(sources, pages):
    for page, text in sources.items():
        prose = re.sub(r"`[^`\n]*`", "", without_blocks(text))
        for link in re.findall(r"\]\((?!https?:)(\S+?)\)", prose):
            name, _, anchor = link.partition("#")
            target = (page.parent / name).resolve() if name else page
            if target in pages:
                is_whole = not anchor or anchor in anchors(pages[target])
            else:
                is_whole = target.suffix != ".md" and target.exists()
            if not is_whole:
                yield page.name, link


def test_written_pages_link_only_to_what_the_repository_has():
    assert not list(broken_links(WRITTEN, WRITTEN))


def test_a_wrong_page_or_anchor_is_caught():
    page = {DOCS / "a.md": "# An `-o` file\n[1](#an--o-file) [2](#other) [3](b.md) [4](b.png)"}
    assert [link for _, link in broken_links(page, page)] == ["#other", "b.md", "b.png"]


def test_generated_pages_link_to_what_the_site_has(generated):
    assert not list(broken_links(generated, WRITTEN | generated))


def test_the_navigation_and_the_readme_lead_to_every_page():
    pages = {path.relative_to(DOCS).as_posix() for path in WRITTEN if DOCS in path.parents}
    pages.remove("index.md")
    assert pages <= {f"{line}.md" for line in WRITTEN[DOCS / "index.md"].splitlines()}
    assert pages <= set(re.findall(r"\(docs/(\S+?\.md)", WRITTEN[ROOT / "README.md"]))


def test_the_reference_has_every_option_of_every_verb_and_step(generated):
    def names(page):
        return set(re.findall(r"(?m)^\| \S+ \| `(\w+)` \|", generated[DOCS / "generated" / page]))

    for name, verb in VERBS.items():
        assert set(verb.options) <= names(f"commands/{name.split()[0]}.md") | names("options.md")
    steps = generated[DOCS / "generated" / "steps.md"]
    assert set(re.findall(r"(?m)^## `(\w+)`", steps)) == set(STEPS)
