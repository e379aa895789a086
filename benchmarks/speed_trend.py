"""``trend`` on a ledger in Parquet, beside the sums alone in pandas.

python benchmarks/speed_trend.py [ROWS]
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from harness import STATWRIGHT, measure, peer, scratch, versus

# It reads only the columns that it needs, and is spared the tests and the charts.
PANDAS = """
import sys, pandas as pd
d = pd.read_parquet(sys.argv[1], columns=["date", "region", "sales"])
print(d.groupby([d["date"].dt.to_period("M"), "region"])["sales"].sum().unstack())
last = d["date"].max().normalize()
start = last.replace(day=1)
for back in (0, 1, 12):
    shift = pd.DateOffset(months=back)
    print(d[d["date"].between(start - shift, last - shift)].groupby("region")["sales"].sum())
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
        ours = measure([*STATWRIGHT, "trend", path, "sales", "--time", "date", "--by", "region"])
        versus(f"trend, {rows:,} rows", ours, "pandas", measure(peer(PANDAS, path)), 2)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000)
