"""Two absorbed effects beside pyfixest, both with errors clustered by the larger one.

python benchmarks/speed_absorb.py [ROWS]
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from harness import STATWRIGHT, measure, peer, scratch, versus

ROWS_EACH, FIRMS = 20, 1000
PYFIXEST = """
import sys, pandas as pd, pyfixest as pf
print(pf.feols("y ~ x + z | worker + firm", pd.read_csv(sys.argv[1]), {"CRV1": "worker"}).tidy())
"""


def write_panel(rows: int, path: Path) -> None:
    rng, count = np.random.default_rng(1), rows // ROWS_EACH
    worker, firm = rng.integers(0, count, rows), rng.integers(0, FIRMS, rows)
    effects = rng.normal(size=count)[worker] + rng.normal(size=FIRMS)[firm]
    x, z = effects / 2 + rng.normal(size=(2, rows))
    y = x - z / 2 + effects + rng.normal(size=rows)
    columns = {"y": y, "x": x, "z": z, "worker": worker, "firm": firm}
    pl.DataFrame(columns).write_csv(path, float_precision=6)


def main(rows: int) -> None:
    with scratch() as folder:
        write_panel(rows, path := Path(folder, "panel.csv"))
        options = ["--absorb", "worker,firm", "--json", "--no-challenge"]
        ours = measure([*STATWRIGHT, "regress", path, "y ~ x + z", *options])
        theirs = measure(peer(PYFIXEST, path))
        versus(f"two absorbed effects, {rows:,} rows", ours, "pandas and pyfixest", theirs, 2)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
