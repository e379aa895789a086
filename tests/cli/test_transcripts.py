"""Where the manual shows a command with its output, the command prints that."""

import re
import shutil
from pathlib import Path

import pytest
from helpers import PENGUINS

DOCS = Path(__file__).parents[2] / "docs"
# These pages use data that the repository does not hold.
ELSEWHERE = {"reading.md", "rules.md"}
TRANSCRIPTS = [
    pytest.param(line, shown, id=line)
    for page in sorted(DOCS.glob("*.md"))
    if page.name not in ELSEWHERE
    for line, shown in re.findall(
        r"(?ms)^\$ statwright (.*?)\n(.*?)(?=^\$ |^```)", page.read_text("utf-8")
    )
]


@pytest.mark.parametrize(("line", "shown"), TRANSCRIPTS)
def test_transcript(command, tmp_path, line, shown):
    for table in (PENGUINS, *DOCS.glob("*.csv")):
        shutil.copy(table, tmp_path)
    ran = command(line)
    assert ran.status == 0, ran.err
    printed = " ".join(ran.out.split())
    lines = (" ".join(text.replace("…", "").split()) for text in shown.splitlines())
    assert not [text for text in lines if text not in printed]
