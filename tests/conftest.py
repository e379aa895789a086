import gc
import json
import os
import shlex
from dataclasses import dataclass

import pytest
from hypothesis import settings

from statwright.cli.main import main

# Text must wrap alike in any terminal, and in the workers, which are given 80 columns.
os.environ["COLUMNS"] = "100"
# The workers already fill the cores, and idle BLAS threads spin. NumPy has not been loaded yet.
os.environ.setdefault("OMP_NUM_THREADS", "1")
gc.set_threshold(50_000)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# These start first, so that no worker is left to run one alone at the end.
LONG_FILES = {
    f"test_{name}.py" for name in ("contract", "spark", "same_answers", "journeys", "forms")
}


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name not in LONG_FILES)


def pytest_collection_finish():
    """The modules and tests live to the end, so the collector need not search them again."""
    gc.freeze()


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run a command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        status = main(shlex.split(line))
        return Ran(status, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    """Write a file in the test's folder, and return its path."""

    def write_file(content, name="t.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file
