"""Timing whole processes, beside their peers, in one run."""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STATWRIGHT = [sys.executable, "-m", "statwright"]
PEER_PYTHON = os.environ.get("PEER_PYTHON", str(ROOT / ".venv-bench" / "bin" / "python"))
# A child's peak memory starts from its parent's, so a small process stands in between.
_MEASURE = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def in_turns(*commands: list[object], repeats: int = 3) -> list[Timing]:
    """Each command's median wall time and highest peak memory, when they run in alternation."""
    # Installing compiles the peers. A checkout may have no bytecode, or stale bytecode.
    compileall.compile_dir(ROOT / "src", quiet=1)
    rounds = [list(map(_once, commands)) for _ in range(repeats)]
    return [
        Timing(statistics.median(run.seconds for run in own), max(run.megabytes for run in own))
        for own in zip(*rounds, strict=True)
    ]


def measure(command: list[object], repeats: int = 3) -> Timing:
    return in_turns(command, repeats=repeats)[0]


def _once(command: list[object]) -> Timing:
    # fg-data-profiling reports its usage to its vendor unless this is set.
    environment = os.environ | {"YDATA_PROFILING_NO_ANALYTICS": "1"}
    line, start = [sys.executable, "-S", "-c", _MEASURE, *map(str, command)], time.perf_counter()
    done = subprocess.run(line, capture_output=True, text=True, env=environment)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
    return Timing(seconds, int(done.stdout) / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def peer(script: str, *arguments: object) -> list[object]:
    """The command that runs a few lines of Python among the peer libraries."""
    return [PEER_PYTHON, "-c", script, *arguments]


def versus(work: str, ours: Timing, name: str, theirs: Timing, target: float) -> None:
    ratio = theirs.seconds / ours.seconds
    verdict = "met" if ratio >= target else "NOT MET"
    print(f"{work}: {ours}; {name}: {theirs}; {ratio:.1f}× (target {target:g}×, {verdict})")


def scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="statwright-bench-")
