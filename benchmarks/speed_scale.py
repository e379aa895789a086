"""``report`` and ``regress`` beyond memory: their peaks, their growth, and a run under a hard cap.

It needs Linux, and about 15 GB of disk.
"""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tables
from harness import STATWRIGHT, Timing, measure, scratch

from statwright.engine.disk import spill_folder

SIZES, BUDGET_MB, MOST_GROWTH = (3_000_000, 30_000_000), 1000, 13
CAP_MB = 800


def verdict(met: bool) -> str:
    return "met" if met else "NOT MET"


def with_disk(command: list[object]) -> tuple[Timing, int]:
    """One run, and the most bytes of disk that it took. Its temporary files have no names."""
    free = least = shutil.disk_usage(spill_folder()).free
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(measure, command, 1)
        while not run.done():
            least = min(least, shutil.disk_usage(spill_folder()).free)
            time.sleep(0.1)
    return run.result(), free - least


with scratch() as folder:
    paths = [tables.saved_long(rows, Path(folder, f"{rows}.parquet")) for rows in SIZES]
    page = Path(folder, "page.html")
    for verb, rest in (("report", ["-o", page]), ("regress", [tables.SEVEN_FORMULA, "--json"])):
        short, long = ([*STATWRIGHT, verb, p, *rest, "--memory", f"{BUDGET_MB}MB"] for p in paths)
        small, (large, disk) = measure(short), with_disk(long)
        growth, peak = large.seconds / small.seconds, max(small.megabytes, large.megabytes)
        print(f"{verb}, 3M × 7: {small}; 30M × 7: {large}")
        print(f"  time {growth:.1f}× (target {MOST_GROWTH}×, {verdict(growth <= MOST_GROWTH)})")
        print(f"  peak under {BUDGET_MB} MB: {verdict(peak < BUDGET_MB)}")
        print(f"  temporary files: {disk / SIZES[1] / 7:.0f} bytes a cell")

    # The kernel refuses memory past the cap, and no --memory is given.
    text = tables.saved_long(36_000_000, Path(folder, "long.csv"))
    capped = ["prlimit", f"--data={CAP_MB * 10**6}", *STATWRIGHT, "report", text, "-o", page]
    ratio = text.stat().st_size / 1e6 / CAP_MB
    print(f"report on a CSV of {ratio:.1f} times a cap of {CAP_MB} MB: {measure(capped, 1)}")
