"""Seeded tables for the benchmarks."""

from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

LEVELS = (2, 5, 12, 50, 500, 20_000)
SEVEN_FORMULA = "y ~ x1 + x2 + x3 + x4 + g"


def mixed(rows: int, seed: int = 1) -> pl.DataFrame:
    """Twelve numbers (four with gaps), six categories, a date and an id."""
    rng = np.random.default_rng(seed)
    shared = rng.normal(size=rows)
    shapes = (
        lambda: rng.normal(50, 10, rows) + 5 * shared,
        lambda: rng.lognormal(3 + 0.3 * shared, 0.8),
        lambda: rng.uniform(0, 1000, rows),
        lambda: rng.poisson(20, rows),
    )
    columns = {"id": pl.Series(rng.permutation(rows) + 1_000_000)}
    for index in range(12):
        values = pl.Series(shapes[index % 4]().round(4))
        if index >= 8:
            values = values.scatter(np.flatnonzero(rng.random(rows) < 0.1), None)
        columns[f"x{index}"] = values
    for index, size in enumerate(LEVELS):
        labels = pl.Series([f"{'abcdef'[index]}_{level}" for level in range(size)])
        codes = shared + rng.normal(size=rows) > 0 if size == 2 else rng.integers(0, size, rows)
        columns[f"c{index}"] = labels.gather(codes.astype(np.int64))
    columns["date"] = pl.Series(np.datetime64("2015-01-01") + rng.integers(0, 3650, rows))
    return pl.DataFrame(columns)


def wide(rows: int, columns: int, seed: int = 1) -> pl.DataFrame:
    """Four numbers to each category, every column with its own gaps."""
    rng = np.random.default_rng(seed)
    shared = rng.normal(size=rows)
    data = {}
    for index in range(columns):
        values = pl.Series((rng.normal(size=rows) + rng.random() * shared).round(3))
        if index % 5 == 4:
            values = "level " + values.round().cast(pl.Int64).cast(pl.String)
        data[f"v{index}"] = values.scatter(np.flatnonzero(rng.random(rows) < 0.03), None)
    return pl.DataFrame(data)


def saved(frame: pl.DataFrame, path: Path) -> Path:
    """Write the frame as CSV or Parquet, by the path's ending."""
    if path.suffix == ".parquet":
        frame.write_parquet(path)
    else:
        frame.write_csv(path)
    return path


def seven_columns(rows: int, seed: int) -> pl.DataFrame:
    """Three numbers that are all different (one with gaps), two with ties, and two categories."""
    rng = np.random.default_rng(seed)
    x1, x2, x3 = rng.normal(50, 10, rows), rng.lognormal(3, 1, rows).round(2), rng.poisson(4, rows)
    group, won = rng.integers(0, 5, rows), (x1 - 50) / 10 + rng.logistic(size=rows) > 0
    columns = {
        "y": 3 + x1 / 2 + x2 / 50 + x3 + group + rng.normal(0, 5, rows),
        "x1": pl.Series(x1).scatter(np.flatnonzero(rng.random(rows) < 0.02), None),
        "x2": x2,
        "x3": x3,
        "x4": rng.random(rows),
        "g": pl.Series(list("abcde")).gather(group),
        "won": pl.Series(["no", "yes"]).gather(won.astype(np.int64)),
    }
    return pl.DataFrame(columns)


def saved_long(rows: int, path: Path) -> Path:
    """Write that many rows of the seven columns as CSV or Parquet, a million at a time."""
    parts = (
        pl.defer(partial(seven_columns, 1_000_000, seed), schema=seven_columns(1, 0).schema)
        for seed in range(rows // 1_000_000)
    )
    whole = pl.concat(parts)
    (whole.sink_parquet if path.suffix == ".parquet" else whole.sink_csv)(path)
    return path
