"""Cox's model beside R's survival, from a CSV file.

python benchmarks/speed_survival.py [ROWS]
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from harness import STATWRIGHT, measure, scratch, versus

TERMS = "x0 + x1 + x2 + x3 + x4"
# R reads with data.table, its fastest way, and is spared the checks and the baseline.
COXPH = (
    "library(survival); d <- data.table::fread(commandArgs(TRUE)[1]);"
    f"print(summary(coxph(Surv(time, status) ~ {TERMS}, d)))"
)


def write_table(rows: int, path: Path, decimals: int) -> None:
    rng = np.random.default_rng(1)
    x = rng.normal(size=(5, rows)).round(4)
    ends, limits = rng.exponential(365 * np.exp(-np.linspace(-0.5, 0.5, 5) @ x)), rng.random(rows)
    times = np.minimum(ends, 1000 * limits).round(decimals) + 1
    columns = {"time": times, "status": 1 * (ends <= 1000 * limits)}
    pl.DataFrame(columns | {f"x{at}": own for at, own in enumerate(x)}).write_csv(path)


def main(rows: int) -> None:
    with scratch() as folder:
        path, formula = Path(folder) / "times.csv", f"Surv(time, status) ~ {TERMS}"
        for times, decimals in (("in whole days", 0), ("that hardly tie", 5)):
            write_table(rows, path, decimals)
            ours = measure([*STATWRIGHT, "regress", path, formula, "--json", "--no-challenge"])
            theirs = measure(["Rscript", "-e", COXPH, path], repeats=1)
            versus(f"Cox, {rows:,} × 5, times {times}", ours, "survival", theirs, 2.5)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
