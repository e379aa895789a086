"""What ``report`` and ``regress`` cost on Spark, and how a sort's pieces grow.

    python speed_spark.py [ROWS ...]

It needs the spark extra and Java. The session is local, on this machine's cores.
"""

import pickle
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import tables
from harness import scratch
from pyspark.sql.classic.dataframe import DataFrame

import statwright as sw
from statwright.core.budget import Budget
from statwright.engine.disk import Disk
from statwright.engine.long_tally import sorted_tallies
from statwright.engine.parts import Parts
from statwright.engine.spark.backend import Spark
from statwright.numerics.tally import Tally

SIZES = [int(rows) for rows in sys.argv[1:]] or [250_000, 1_000_000]
# With this budget a part has about 100,000 rows, so a short table is in several.
MEMORY = "350MB"
tally = Counter()


def count(owner, method, name, size=lambda _: 1):
    """Add to the tally whenever that method returns."""
    plain = getattr(owner, method)

    def counted(*args, **options):
        found = plain(*args, **options)
        tally[name] += size(found)
        return found

    setattr(owner, method, counted)


def core_time():
    """That of this process, Java and the Python workers."""
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(process.cpu_times()[:4]) for process in family)


def costed(name, work):
    tally.clear()
    start, used = time.perf_counter(), core_time()
    found = work()
    print(
        f"{name}: {time.perf_counter() - start:.1f} s, {core_time() - used:.1f} s of core time, "
        f"{tally['passes']} passes, {tally['shuffles']} shuffles, "
        f"{tally['bytes'] / 1e3:,.0f} kB to the driver",
        flush=True,
    )
    return found


def pieces_in_a_sort(n_parts, rows=2048):
    """With as many blocks as parts. They are dealt alike on any backend, so one on disk serves."""

    class Counting(Disk):
        def run(self, passes):
            outcomes = super().run(passes)
            for dealt in (outcome.dealt for outcome in outcomes):
                tally["pieces"] += sum(self.stream(dealt.map(lambda own: sum(1 for _ in own)), ""))
            return outcomes

    tally.clear()
    backend = Counting(Budget(1 << 30, 1, cells=2 * rows, block=rows, short=16, room=1 << 24))
    draws = Parts.made(backend, n_parts, lambda at: np.random.default_rng(at).random(rows))
    sorted_tallies(draws.map(lambda values: {"x": Tally.of(values)}))
    return tally["pieces"]


count(Spark, "_job", "passes")
count(Spark, "_arranged", "shuffles")
count(DataFrame, "collect", "bytes", lambda rows: len(pickle.dumps([tuple(r) for r in rows])))

with scratch() as folder:
    for at, rows in enumerate([SIZES[0], *SIZES]):
        path = Path(folder, f"{at}.parquet")
        tables.seven_columns(rows, at).write_parquet(path, row_group_size=62_500)
        read = partial(sw.read, path, engine="spark", memory=MEMORY)
        table = costed(f"reading {rows:,} × 7" + ", and starting" * (not at), read)
        if at:
            print(f"  in {table.pieces().count} parts")
            costed("  regress", partial(sw.regress, table, tables.SEVEN_FORMULA, challenge=False))
            costed("  report", partial(sw.report, table))

for n_parts in (256, 1024, 2048):
    print(f"a sort of {n_parts:,} parts: {pieces_in_a_sort(n_parts):,} pieces", flush=True)
