"""The tutorial runs as it is printed, and shows what it says it does."""

import re
import shutil
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
TUTORIAL = (DOCS / "tutorial.md").read_text("utf-8")


@pytest.fixture(autouse=True)
def stays(tmp_path, monkeypatch):
    shutil.copy(DOCS / "stays.csv", tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("block", re.findall(r"```console\n\$ statwright (.*?)```", TUTORIAL, re.S))
def test_command(command, block):
    line, *shown = block.splitlines()
    ran = command(line)
    assert ran.status == 0, ran.err
    assert not [text for text in shown if text not in " ".join(ran.out.split())]


@pytest.mark.parametrize(
    ("page", "saved", "text"),
    [("tutorial.md", "stays.md", "1.41 lower"), ("answers.md", "penguins.html", "weighed once")],
)
def test_python(page, saved, text):
    (code,) = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)
    exec(code, {})
    assert text in Path(saved).read_text("utf-8")
