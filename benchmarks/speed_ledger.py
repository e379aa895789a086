"""``trend``, ``pivot`` and ``diff`` on a ledger in Parquet, beside their arithmetic in pandas.

python benchmarks/speed_ledger.py [ROWS]
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from harness import STATWRIGHT, in_turns, peer, scratch, versus

# It reads only the columns that it needs, and is spared the tests and the charts.
TREND = """
import sys, pandas as pd
d = pd.read_parquet(sys.argv[1], columns=["date", "region", "sales"])
print(d.groupby([d["date"].dt.to_period("M"), "region"])["sales"].sum().unstack())
last = d["date"].max().normalize()
start = last.replace(day=1)
for back in (0, 1, 12):
    shift = pd.DateOffset(months=back)
    print(d[d["date"].between(start - shift, last - shift)].groupby("region")["sales"].sum())
"""
PIVOT = """
import sys, pandas as pd
d = pd.read_parquet(sys.argv[1], columns=["date", "region", "sales"])
print(d.assign(year=d["date"].dt.year).pivot_table("sales", "region", "year", "sum", margins=True))
"""
DIFF = """
import sys, pandas as pd
from scipy import stats
old, new = map(pd.read_parquet, sys.argv[1:])
for name in ("date", "units", "sales"):
    print(stats.ks_2samp(old[name].to_numpy("float"), new[name].to_numpy("float")).pvalue)
print(stats.chi2_contingency([t["region"].value_counts().sort_index() for t in (old, new)]).pvalue)
both = old.merge(new, "outer", "id", indicator=True)
print(both["_merge"].value_counts())
print([(both[n + "_x"] != both[n + "_y"]).sum() for n in old.columns[1:]])
"""


def write_ledger(rows: int, path: Path) -> None:
    rng = np.random.default_rng(1)
    regions = pl.Series([f"region {at}" for at in range(12)])
    days = pl.Series(rng.integers(18_993, 20_530, rows, np.int32)).cast(pl.Date)
    columns = {
        "date": days.cast(pl.Datetime("us")),
        "region": regions.gather(rng.integers(0, 12, rows)),
    }
    columns |= {"units": rng.integers(1, 9, rows), "sales": rng.lognormal(3, 1, rows).round(2)}
    pl.DataFrame(columns).write_parquet(path)


def main(rows: int) -> None:
    with scratch() as folder:
        write_ledger(rows, path := Path(folder) / "ledger.parquet")
        old, new = path.with_stem("old"), path.with_stem("new")
        keyed = pl.read_parquet(path).with_row_index("id")
        keyed.write_parquet(old)
        keyed[1000:].with_columns(pl.col("sales") * 1.01).write_parquet(new)
        works = {
            "trend": ([path, "sales", "--time", "date", "--by", "region"], peer(TREND, path)),
            "pivot": (
                [path, "sales", "--rows", "region", "--columns", "date:year"],
                peer(PIVOT, path),
            ),
            "diff": ([old, new, "--key", "id"], peer(DIFF, old, new)),
        }
        for verb, (arguments, script) in works.items():
            ours, theirs = in_turns([*STATWRIGHT, verb, *arguments], script, repeats=5)
            versus(f"{verb}, {rows:,} rows", ours, "pandas", theirs, 2)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000)
