"""Linear mixed models beside mixedlm and R's lme4, whose InstEval data the second one uses.

python benchmarks/speed_mixed.py [ROWS]
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
from harness import STATWRIGHT, measure, peer, scratch, versus

SLOPE = "y ~ x + (1 + x | subject)"
CROSSED = "y ~ service + (1 | s) + (1 | d) + (1 | dept)"
ROWS_EACH = 50
# The peers are spared Satterthwaite's degrees of freedom and the checks.
MIXEDLM = """
import sys, pandas as pd, mixedlm
print(mixedlm.lmer(sys.argv[2], pd.read_csv(sys.argv[1])).fixef())
"""
LME4 = "a <- commandArgs(TRUE); print(summary(lme4::lmer(as.formula(a[2]), read.csv(a[1]))))"
EXPORT = "write.csv(lme4::InstEval, commandArgs(TRUE)[1], row.names = FALSE, quote = FALSE)"


def write_slopes(rows: int, path: Path) -> None:
    rng, count = np.random.default_rng(1), rows // ROWS_EACH
    subject, x = rng.integers(0, count, rows), rng.normal(size=rows)
    intercepts, slopes = rng.multivariate_normal([1, 0.5], [[1, 0.2], [0.2, 0.25]], count).T
    y = intercepts[subject] + slopes[subject] * x + rng.normal(size=rows)
    pl.DataFrame({"y": y, "x": x, "subject": subject}).write_csv(path, float_precision=6)


def main(rows: int) -> None:
    with scratch() as folder:
        slopes, ratings = Path(folder, "slopes.csv"), Path(folder, "ratings.csv")
        write_slopes(rows, slopes)
        subprocess.run(["Rscript", "-e", EXPORT, ratings], check=True)
        ours = measure([*STATWRIGHT, "regress", slopes, SLOPE, "--json", "--no-challenge"])
        theirs = measure(peer(MIXEDLM, slopes, SLOPE))
        versus(f"a random slope, {rows:,} rows", ours, "pandas and mixedlm", theirs, 1)
        ours = measure([*STATWRIGHT, "regress", ratings, CROSSED, "--json", "--no-challenge"])
        theirs = measure(["Rscript", "-e", LME4, ratings, CROSSED], repeats=1)
        versus("InstEval, three crossed groupings", ours, "lme4", theirs, 3)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
