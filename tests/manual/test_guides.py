"""Each guide runs from top to bottom, and gives the figures that it quotes.

Those are all the figures in a command's output, and those in bold in the text after it.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import PENGUINS

DOCS = Path(__file__).parents[2] / "docs"
_COMMAND = re.compile(r"(?ms)^\$ statwright (.*?)(?:  # exits with (\d))?\n(.*?)(?=^\$ |^```)")


def figures(text):
    return set(re.findall(r"(?<![\w.])-?\d+(?:[.,]\d+)*%?", text))


@pytest.mark.parametrize("guide", sorted(DOCS.glob("guides/*.md")), ids=lambda path: path.stem)
def test_guide(command, guide):
    text = guide.read_text("utf-8")
    (fetch,) = re.findall(r"(?m)^python -c .*", text)
    exec(shlex.split(fetch)[-1], {})
    sessions = re.findall(r"(?ms)^```console\n(.*?^```)(.*?)(?=^```|\Z)", text)
    assert sessions
    for session, prose in sessions:
        printed = set()
        for line, status, shown in _COMMAND.findall(session):
            ran = command(line)
            assert ran.status == int(status or 0), ran.err
            own = figures(ran.out + ran.err)
            assert figures(shown) <= own, line
            printed |= own
        assert figures(" ".join(re.findall(r"\*\*(.*?)\*\*", prose))) <= printed, session


@pytest.mark.parametrize(
    ("page", "saved", "text"),
    [("python.md", "pair.json", "pearson"), ("answers.md", "penguins.html", "weighed once")],
)
def test_python(tmp_path, monkeypatch, page, saved, text):
    monkeypatch.chdir(tmp_path)
    shutil.copy(PENGUINS, tmp_path)
    (code,) = re.findall(r"(?s)```python\n(.*?)```", (DOCS / page).read_text("utf-8"))
    exec(code, {})
    assert text in Path(saved).read_text("utf-8")
