"""The command in a process of its own: odd streams, limits and signals."""

import os
import shutil
import signal
import subprocess
import sys

import pytest
from helpers import PENGUINS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these use Linux's limits")
_PROGRAM = "from statwright.cli.main import run; run()"


@pytest.fixture
def shell(tmp_path):
    """Run a line of bash beside in.csv, in which sw is the command."""
    shutil.copy(PENGUINS, tmp_path / "in.csv")

    def run(line):
        script = f'sw() {{ "{sys.executable}" -c "{_PROGRAM}" "$@"; }}; {line}'
        return subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True)

    return run


def test_help_fits_a_code_page(shell):
    ran = shell("for page in cp1252 ascii; do PYTHONIOENCODING=$page sw describe --help; done")
    assert (ran.returncode, ran.stderr) == (0, b"")
    assert ran.stdout.decode("cp1252").count("--percentiles") >= 2


@pytest.mark.parametrize("line", ["--help", "head in.csv -n 300"])
def test_a_full_standard_output_is_one_line(shell, line):
    ran = shell(f"sw {line} -q > /dev/full")
    assert (ran.returncode, ran.stderr) == (
        2,
        b"Cannot write the output: No space left on device.\n",
    )


def test_a_closed_standard_output_is_no_fault(shell):
    ran = shell("sw head in.csv -q >&-")
    assert (ran.returncode, ran.stderr) == (0, b"")


def test_a_picture_under_a_limit_on_addresses_is_refused(shell, tmp_path):
    ran = shell("ulimit -v 8000000; sw plot in.csv year -o chart.svg")
    assert ran.returncode == 2
    assert b"ulimit -v" in ran.stderr
    assert os.listdir(tmp_path) == ["in.csv"]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("sample - -n 5 -o", "in.csv"),
        ("clean - -o", "in.csv"),
        ("cluster - -k 2 -o", "in.csv"),
        ("reduce - -o", "in.csv"),
        ("rules - --layout table -o", "in.csv"),
        ("describe - -o", "in.json"),
        ("report - -o", "in.html"),
        ("regress - 'body_mass_g ~ sex' --save", "in.json"),
    ],
)
def test_standard_input_is_never_overwritten(command, write, monkeypatch, line, name):
    path = write(PENGUINS.read_bytes(), name.replace("in", "linked"))
    os.link(path, name)
    with path.open() as opened:
        monkeypatch.setattr(sys, "stdin", opened)
        ran = command(f"{line} {name}")
    assert (ran.status, "it is the input" in ran.err) == (2, True)
    assert path.with_name(name).read_bytes() == PENGUINS.read_bytes()


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_during_a_write_leaves_only_the_old_file(write, tmp_path, ending):
    path = write("old")
    script = (
        "import pathlib, signal, sys; from statwright.core.files import replacing\n"
        f"signal.signal({int(ending)}, signal.SIG_DFL)\n"
        "with replacing(pathlib.Path(sys.argv[1])) as file:\n"
        f"    file.write(b'new'); signal.raise_signal({int(ending)})"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -ending
    assert (os.listdir(tmp_path), path.read_text()) == (["t.csv"], "old")


_SPANS = {
    "wide": ("<tr>" + "<td colspan=1000 rowspan=9999>1" * 90 + "<tr><td>2" * 1000, b""),
    "too wide": ("<tr>" + "<td colspan=1000 rowspan=9999>1" * 150 + "<tr>" * 1800, b"limit"),
    "sparse": ("<tr>" + "<td>1" * 3000 + "<tr>" * 30_000, b"limit"),
    "repeated": (f"<tr><td rowspan=99999>{'x' * 50_000}" + "<tr><td>1" * 30_000, b"limit"),
}


@pytest.mark.parametrize(("rows", "refusal"), _SPANS.values(), ids=_SPANS)
def test_a_small_page_takes_little_memory(shell, write, rows, refusal):
    write(f"<table>{rows}</table>", "t.html")
    ran = shell("ulimit -d 600000; POLARS_MAX_THREADS=2 OPENBLAS_NUM_THREADS=1 sw head t.html")
    assert (ran.returncode, refusal in ran.stderr) == (2 if refusal else 0, True), ran.stderr
