"""What ``report`` and ``regress`` cost on Spark: passes, shuffles, states and time, at two sizes.

It needs the spark extra and Java. The session is local, on this machine's cores.
"""

import pickle
import time
from collections import Counter
from functools import partial
from pathlib import Path

import tables
from harness import scratch
from pyspark.sql.classic.dataframe import DataFrame

import statwright as sw
from statwright.engine.spark.backend import Spark

SIZES = (3_000_000, 12_000_000)
tally = Counter()


def count(owner, method, name, size=lambda _: 1):
    """Add to the tally whenever that method returns."""
    plain = getattr(owner, method)

    def counted(*args, **options):
        found = plain(*args, **options)
        tally[name] += size(found)
        return found

    setattr(owner, method, counted)


def costed(name, work):
    tally.clear()
    start = time.perf_counter()
    found = work()
    print(
        f"{name}: {time.perf_counter() - start:.1f} s, {tally['passes']} passes, of which "
        f"{tally['shuffles']} shuffle, and {tally['bytes'] / 1e6:.3f} MB to the driver",
        flush=True,
    )
    return found


count(Spark, "_job", "passes")
count(Spark, "shuffle", "shuffles")
count(DataFrame, "collect", "bytes", lambda rows: len(pickle.dumps([tuple(r) for r in rows])))

with scratch() as folder:
    warm = tables.saved_long(1_000_000, Path(folder, "warm.parquet"))
    costed("starting, and reading 1M × 7", partial(sw.read, warm, engine="spark"))
    for rows in SIZES:
        path = tables.saved_long(rows, Path(folder, f"{rows}.parquet"))
        size = f"{rows // 10**6}M × 7"
        table = costed(f"reading {size}", partial(sw.read, path, engine="spark"))
        print(f"  in {table.pieces().count} parts")
        model = partial(sw.regress, table, tables.SEVEN_FORMULA, challenge=False)
        costed(f"regress, {size}", model)
        costed(f"report, {size}", partial(sw.report, table))
