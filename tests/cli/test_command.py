import io
import shutil
import subprocess
import sys
import time

import pytest
from helpers import PENGUINS

import statwright as sw
from statwright.cli import progress as display
from statwright.core import progress
from statwright.verbs.registry import STAGES, VERBS

COMMANDS = list(VERBS.values())


@pytest.fixture(autouse=True)
def penguins(tmp_path):
    shutil.copy(PENGUINS, tmp_path)


@pytest.mark.parametrize("entry", COMMANDS, ids=lambda entry: entry.name)
def test_help_has_an_example_and_json(command, entry):
    ran = command(f"{entry.name} --help")
    assert ran.status == 0
    assert f"Example:\n  statwright {entry.name} " in ran.out
    assert "--json" in ran.out


@pytest.mark.parametrize(
    "entry", [*STAGES["Everything at once"], *STAGES["Look"]], ids=lambda entry: entry.name
)
def test_the_example_runs(command, entry):
    assert command(f"{entry.name} {entry.example} --json").json["format"] == 1


def test_help_imports_no_numeric_library():
    script = (
        "import sys; from statwright.cli.main import main; main(['--help']); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "describe" in loaded
    assert not {"numpy", "polars", "scipy", "pandas", "vl_convert"} & set(loaded.split())


def test_every_public_name_loads():
    assert all(getattr(sw, name) for name in sw.__all__)


def test_lists_pairs_and_fractions(command):
    flags = "--percentiles 10,90 --rank-of -1,2008 --trim 1/4"
    flags += " --type sex=text --order island=Dream,Biscoe,Torgersen"
    wanted = sw.describe(
        sw.read(
            PENGUINS, types={"sex": "text"}, order={"island": ["Dream", "Biscoe", "Torgersen"]}
        ),
        percentiles=[10, 90],
        rank_of=[-1, 2008],
        trim=0.25,
    )
    assert command(f"describe penguins.csv {flags} --json").json == wanted.to_dict()


def test_report_names_its_file_after_the_input(command, tmp_path):
    ran = command("report penguins.csv --no-rows")
    assert ran.out.endswith("Wrote penguins-report.html\n")
    assert "Sample rows" not in (tmp_path / "penguins-report.html").read_text("utf-8")


def test_files_that_the_shell_listed_are_one_table(command, tmp_path):
    shutil.copy(PENGUINS, tmp_path / "v1.2.csv")
    assert command("report v1.2.csv penguins.csv --json").json["values"]["n_rows"] == 688
    assert (tmp_path / "v1.2-report.html").exists()


def test_standard_input(command, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(PENGUINS.read_bytes())))
    assert command("report - --json").json["values"]["n_rows"] == 344
    assert (tmp_path / "table-report.html").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("describe penguins.csv body_mass", 'Did you mean "body_mass_g"?'),
        ("report absent.csv", "absent.csv"),
        ("report penguins.csv -o penguins.csv", "penguins.csv"),
        ("report penguins.csv -o nowhere/r.html", "no folder nowhere"),
        ("describe penguins.csv -o chart.png", "no chart"),
        ("head penguins.csv -n two", 'a whole number, not "two"'),
        ("head penguins.csv --type year", "NAME=VALUE"),
        ("plot penguins.csv year --kind cloud", "takes histogram"),
        ("crosstab penguins.csv sex", "Name two columns"),
        ("head penguins.csv --type sex=text --type sex=date", "twice"),
        ("head penguins.csv -n 1 -n 2", "-n"),
        ("descibe", 'Did you mean "describe"?'),
    ],
)
def test_a_mistake_exits_2_and_writes_nothing(command, tmp_path, line, message):
    ran = command(line)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
    assert [path.name for path in tmp_path.iterdir()] == ["penguins.csv"]


def test_fail_on(command):
    assert command("crosstab penguins.csv sex island --fail-on note").status == 1
    assert command("crosstab penguins.csv sex island --fail-on caution").status == 0


def test_long_work_shows_progress_on_standard_error(monkeypatch):
    log = io.StringIO()
    monkeypatch.setattr(display, "LOG_PACE", (0, 0.001))
    monkeypatch.setattr(sys, "stderr", log)
    with display.showing_progress(quiet=False):
        progress.announce("Sorting")
        for _ in range(2000):
            if "Sorting" not in log.getvalue():
                time.sleep(0.005)
    assert "Sorting" in log.getvalue()


def test_a_report_says_what_it_is_doing():
    lines = []
    with progress.listening(lines.append):
        sw.report(PENGUINS)
    assert {"Reading penguins.csv", "Sorting: 8 of 8"} <= set(lines)
