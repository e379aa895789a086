import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import statwright as sw
from statwright.core.blocks import Grid
from statwright.render import terminal


def shown(text):
    return sw.Result("m", text, body=[Grid(("h", "i"), ((text, "1"),))])


@given(st.text("\\`*_[]()<>|#~&!-+=.1a ", min_size=1).filter(str.strip))
def test_markdown_keeps_text_as_text(text):
    tokens = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(shown(text).to_markdown())
    )
    inlines = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inlines for child in children} == {"text"}
    texts = ["".join(child.content for child in children) for children in inlines]
    assert texts == [text.strip(), "h", "i", text.strip(), "1"]


def test_the_terminal_never_gets_a_control_character():
    assert str(shown("a\x1b[2J\rb\u202e")).splitlines()[0] == r"a\x1b[2J\rb\u202e"


@pytest.mark.parametrize("width", [60, 80])
def test_a_wide_table_continues_below(width):
    lines = [text for text, _ in terminal.lines(sw.describe(sw.penguins(), "year"), width)]
    lines += [text for text, _ in terminal.lines(sw.head(sw.penguins()), width)]
    assert max(map(len, lines)) <= width
    assert any("body_mass_g" in line for line in lines)


def test_wide_letters_line_up():
    result = sw.Result("m", "", body=[Grid((), (("男生", "1"), ("abcd", "2")))])
    assert str(result).splitlines() == ["  男生  1", "  abcd  2"]


def test_a_notebook_gets_charts_and_no_script():
    html = sw.demo()._repr_html_()
    assert "<svg" in html
    assert "<script" not in html
