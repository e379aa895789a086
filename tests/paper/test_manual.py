"""The examples of the manual's page on papers run as they are printed."""

import re
import shutil
from pathlib import Path

import docx
import pytest
from helpers import PENGUINS

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "paper.md").read_text("utf-8")
TRIAL, FIGURES = (block.splitlines() for block in re.findall(r"(?s)```sh\n(.*?)```", PAGE))


@pytest.fixture(autouse=True)
def tables(tmp_path):
    for table in (PENGUINS, DOCS / "trial.csv"):
        shutil.copy(table, tmp_path)


def test_five_commands_go_from_a_trials_file_to_its_results(command, tmp_path):
    assert len(TRIAL) <= 5
    for line in TRIAL:
        ran = command(line.removeprefix("statwright "))
        assert ran.status == 0, ran.err
    document = docx.Document(tmp_path / "results.docx")
    text = "\n".join(paragraph.text for paragraph in document.paragraphs)
    assert (len(document.tables), len(document.inline_shapes)) == (5, 1)
    assert document.tables[0].cell(3, 0).text == "Age (years), mean (SD)"
    # In R: coxph(Surv(months, status == "dead") ~ arm + age + stage, trial)
    assert "HR = 0.56, 95% CI [0.38, 0.85], z = -2.76, p = .006" in text
    assert text.count("were run in Statwright") == text.count("Cox, D. R. (1972)") == 1
    assert (tmp_path / "figure-1.pdf").read_bytes().startswith(b"%PDF")


def test_the_figures_are_drawn(command, tmp_path):
    for line in FIGURES:
        ran = command(line.removeprefix("statwright "))
        assert ran.status == 0, ran.err
        assert (tmp_path / line.split()[-1]).stat().st_size > 5000


def test_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (code,) = re.findall(r"(?s)```python\n(.*?)```", PAGE)
    exec(code, {})
    assert docx.Document("results.docx").tables[0].cell(0, 1).text == "Treatment"
