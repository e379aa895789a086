"""What becomes of the temporary files, in a process of its own."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import polars as pl
import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and ulimit")


@pytest.fixture(scope="module")
def long_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / "long.parquet"
    pl.DataFrame(np.random.default_rng(1).normal(size=(400_000, 4))).write_parquet(path)
    return path


def started(path, spill, limit=""):
    script = f"import resource; {limit}\nfrom statwright.cli.main import run; run()"
    line = [sys.executable, "-c", script, "report", path, "--memory", "10MB", "--quiet"]
    environment = os.environ | {"TMPDIR": str(spill)}
    return subprocess.Popen(line, cwd=spill, env=environment, stderr=subprocess.PIPE, text=True)


def spills(process, folder):
    if sys.platform != "linux":
        pytest.skip("needs /proc to see files that have no name")
    opened, links = f"/proc/{process.pid}/fd", []
    for number in os.listdir(opened):
        # The process may have closed a file since it was listed.
        with suppress(FileNotFoundError):
            links.append(os.readlink(f"{opened}/{number}"))
    return [link for link in links if link.startswith(str(folder)) and link.endswith("(deleted)")]


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -15)])
def test_nothing_is_left_after_an_interruption(long_file, tmp_path, sent, status):
    process = started(long_file, tmp_path, "import signal as s; s.signal(2, s.default_int_handler)")
    while process.poll() is None and not spills(process, tmp_path):
        time.sleep(0.01)
    process.send_signal(sent)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == status
    assert not psutil.pid_exists(process.pid)
    assert not list(tmp_path.iterdir())


def test_a_full_disk_is_named_and_leaves_nothing(long_file, tmp_path):
    process = started(
        long_file, tmp_path, "resource.setrlimit(resource.RLIMIT_FSIZE, (10**6,) * 2)"
    )
    message = process.communicate(timeout=60)[1]
    assert process.returncode == 2
    assert f"temporary files do not fit in {tmp_path}" in message
    assert "TMPDIR" in message
    assert not list(tmp_path.iterdir())
