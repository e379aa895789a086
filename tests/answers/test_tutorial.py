"""The Python in the tutorial runs as it is printed, and saves what it says it does."""

import re
import shutil
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(autouse=True)
def stays(tmp_path, monkeypatch):
    shutil.copy(DOCS / "stays.csv", tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("page", "saved", "text"),
    [("tutorial.md", "stays.md", "1.41 lower"), ("answers.md", "penguins.html", "weighed once")],
)
def test_python(page, saved, text):
    (code,) = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)
    exec(code, {})
    assert text in Path(saved).read_text("utf-8")
