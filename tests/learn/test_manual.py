"""The examples of docs/learning.md run as they are printed."""

import re
import shutil
from pathlib import Path

from helpers import PENGUINS

PAGE = (Path(__file__).parents[2] / "docs" / "learning.md").read_text("utf-8")


def test_examples(command, tmp_path):
    shutil.copy(PENGUINS, tmp_path)
    for line in re.findall(r"^statwright (.*)$", PAGE, re.MULTILINE):
        ran = command(line)
        assert ran.status == 0, ran.err
    (code,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    exec(code, found := {})
    assert found["fit"].beats_baseline
