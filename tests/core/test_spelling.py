import ast
import shlex
from pathlib import Path

import pytest
from helpers import PENGUINS
from hypothesis import given
from hypothesis import strategies as st

import statwright as sw
from statwright.core import progress
from statwright.core.spelling import COMMAND_LINE, PYTHON, Blank, option, spelled_for

TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1)


@pytest.mark.parametrize(
    ("given", "flag", "keyword"),
    [
        (("counts_in",), "--counts-in", "`counts_in`"),
        (("cluster", Blank("COLUMN")), "--cluster COLUMN", "cluster=COLUMN"),
        (("by", "body mass"), "--by 'body mass'", 'by="body mass"'),
        (("by", ["a", "b"]), "--by a,b", 'by=["a", "b"]'),
        (("by", ["a,b", "c"]), "--by a,b --by c", 'by=["a,b", "c"]'),
        (("paired", True), "--paired", "paired=True"),
        (("rows", False), "--no-rows", "rows=False"),
        (("mu", -1.5), "--mu=-1.5", "mu=-1.5"),
        (("table", [[1, 2], [3, 4]]), "--table '1,2;3,4'", "table=[[1, 2], [3, 4]]"),
        (("types", {"id": "text"}), "--type id=text", 'types={"id": "text"}'),
        (("output", Path("a.csv")), "-o a.csv", 'output="a.csv"'),
    ],
)
def test_each_front_end_spells_an_option_its_own_way(given, flag, keyword):
    assert (COMMAND_LINE.option(*given), PYTHON.option(*given)) == (flag, keyword)


@given(TEXTS)
def test_a_shell_passes_any_value_on_as_it_is(text):
    tokens = shlex.split(COMMAND_LINE.option("by", text))
    assert tokens == ([f"--by={text}"] if text.startswith("-") else ["--by", text])


@given(TEXTS)
def test_python_reads_any_value_back_as_it_is(text):
    call = ast.parse(PYTHON.call("describe", text, by=text), mode="eval").body
    assert call.args[0].value == call.keywords[0].value.value == text


def test_worker_threads_spell_for_the_front_end_that_started_them():
    with spelled_for(COMMAND_LINE), progress.thread_pool(2) as pool:
        assert list(pool.map(option, ["by", "seed"])) == ["--by", "--seed"]
    assert option("by") == "`by`"


def test_one_mistake_reads_rightly_in_both(command):
    with pytest.raises(sw.StatwrightError, match=r"^`level` must be between 0 and 1, .* give 0.95"):
        sw.correlate(PENGUINS, level=95)
    assert command(f"correlate {PENGUINS} --level 95").err.startswith("--level must be between")
