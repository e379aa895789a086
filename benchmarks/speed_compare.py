"""Time ``compare`` on 10M rows of Parquet, beside pandas with pingouin."""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from harness import STATWRIGHT, measure, peer, scratch, versus

TARGET = 3
READ = """
import sys, pandas as pd, pingouin as pg
d = pd.read_parquet(sys.argv[1], columns=sys.argv[2:])
y, g = sys.argv[2:]
d = d.dropna()
"""
TWO = "a, b = (part for _, part in d.groupby(g)[y])\nprint(pg.ttest(a, b, correction=True))\n"
MANY = "print(pg.welch_anova(d, y, g), pg.pairwise_gameshowell(d, y, g))\n"
SUMMARIES = "print(d.groupby(g)[y].describe(), d.groupby(g)[y].skew())\n"
# pingouin's own Mann–Whitney test lists every pair of values, and runs out of memory.
RANKS = "from scipy import stats; print(stats.mannwhitneyu(a, b))"
# What is compared, the peer's bare test, and what it needs besides to give all that compare does.
WORK = {
    "a number in two groups": (("amount", "arm"), TWO, SUMMARIES + RANKS),
    "a number in five groups": (("amount", "site"), MANY, SUMMARIES + "print(pg.kruskal(d, y, g))"),
    "a category in five groups": (("arm", "site"), "print(pg.chi2_independence(d, g, y))\n", ""),
}


def trial(rows: int) -> pl.DataFrame:
    rng = np.random.default_rng(1)
    arm, site = rng.integers(0, 2, rows), rng.integers(0, 5, rows)
    amount = pl.Series(rng.lognormal(3 + 0.01 * arm + 0.01 * site, 0.5))
    return pl.DataFrame(
        {
            "amount": amount.scatter(np.flatnonzero(rng.random(rows) < 0.02), None),
            "arm": pl.Series(["control", "treated"]).gather(arm),
            "site": pl.Series(["north", "south", "east", "west", "centre"]).gather(site),
        }
    )


def main(rows: int = 10_000_000) -> None:
    with scratch() as folder:
        path = Path(folder) / "trial.parquet"
        trial(rows).write_parquet(path)
        for work, ((outcome, by), test, checks) in WORK.items():
            ours = measure([*STATWRIGHT, "compare", path, outcome, "--by", by, "--no-challenge"])
            label = f"compare, {work}, {rows:,} rows"
            bare = measure(peer(READ + test, path, outcome, by))
            versus(label, ours, "pandas with pingouin, the test alone", bare, TARGET)
            if checks:
                same = measure(peer(READ + test + checks, path, outcome, by), repeats=1)
                versus(label, ours, "with the same summaries and rank test", same, TARGET)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
