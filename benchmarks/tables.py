"""Seeded tables for the benchmarks."""

from pathlib import Path

import numpy as np
import polars as pl

LEVELS = (2, 5, 12, 50, 500, 20_000)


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
