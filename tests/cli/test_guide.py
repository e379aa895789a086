"""The guide's examples run as they are printed."""

import re
import shutil
from pathlib import Path

import pytest
from helpers import PENGUINS

GUIDE = (Path(__file__).parents[2] / "docs" / "guide.md").read_text("utf-8")


@pytest.fixture(autouse=True)
def penguins(tmp_path):
    shutil.copy(PENGUINS, tmp_path)


@pytest.mark.parametrize("line", re.findall(r"^statwright (.*?) *(?:#.*)?$", GUIDE, re.MULTILINE))
def test_command(command, line):
    ran = command(line)
    assert ran.status == 0, ran.err
    assert ran.out


def test_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (code,) = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)
    exec(code, {})
    assert (tmp_path / "penguins.html").exists()
