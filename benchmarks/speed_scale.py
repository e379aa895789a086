"""``report`` and ``regress`` beyond memory: their peaks, their growth, and a run under a hard cap.

It needs Linux, and about 15 GB of disk.
"""

from pathlib import Path

import tables
from harness import STATWRIGHT, measure, scratch

SIZES, BUDGET_MB, MOST_GROWTH = (3_000_000, 30_000_000), 1000, 13
CAP_MB = 800
FORMULA = "y ~ x1 + x2 + x3 + x4 + g"


def verdict(met: bool) -> str:
    return "met" if met else "NOT MET"


with scratch() as folder:
    paths = [tables.saved_long(rows, Path(folder, f"{rows}.parquet")) for rows in SIZES]
    page = Path(folder, "page.html")
    for verb, rest in (("report", ["-o", page]), ("regress", [FORMULA, "--json"])):
        small, large = (
            measure([*STATWRIGHT, verb, path, *rest, "--memory", f"{BUDGET_MB}MB"], repeats)
            for path, repeats in zip(paths, (3, 1), strict=True)
        )
        growth, peak = large.seconds / small.seconds, max(small.megabytes, large.megabytes)
        print(f"{verb}, 3M × 7: {small}; 30M × 7: {large}")
        print(f"  time {growth:.1f}× (target {MOST_GROWTH}×, {verdict(growth <= MOST_GROWTH)})")
        print(f"  peak under {BUDGET_MB} MB: {verdict(peak < BUDGET_MB)}")

    # The kernel refuses memory past the cap, and no --memory is given.
    text = tables.saved_long(36_000_000, Path(folder, "long.csv"))
    capped = ["prlimit", f"--data={CAP_MB * 10**6}", *STATWRIGHT, "report", text, "-o", page]
    ratio = text.stat().st_size / 1e6 / CAP_MB
    print(f"report on a CSV of {ratio:.1f} times a cap of {CAP_MB} MB: {measure(capped, 1)}")
