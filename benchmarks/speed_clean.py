"""A ten-step recipe on 5M rows, beside the same steps in pandas and scikit-learn.

Each side is a whole process, from a file to a file, and their outputs are compared.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
import tables
from harness import STATWRIGHT, measure, peer, scratch, versus

import statwright as sw

RECIPE = (
    sw.Recipe()
    .deduplicate("id")
    .filter("x2 > 50")
    .case("c2", to="upper")
    .impute(["x8", "x9"], method="median")
    .derive("ratio", "x1 / x2")
    .outliers("x0", action="cap", method="iqr")
    .transform_values("x1", method="log")
    .scale(["x0", "x1", "x8", "x9"])
    .bin("x2", bins=10, labels=list("abcdefghij"))
    .encode("c1")
)
PEER = """
import sys, numpy as np, pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder, StandardScaler
csv = sys.argv[1].endswith(".csv")
t = (pd.read_csv if csv else pd.read_parquet)(sys.argv[1])
t = t.drop_duplicates("id")
t = t[t.x2 > 50].copy()
t["c2"] = t.c2.str.upper()
t[["x8", "x9"]] = SimpleImputer(strategy="median").fit_transform(t[["x8", "x9"]])
t["ratio"] = t.x1 / t.x2
q1, q3 = t.x0.quantile([0.25, 0.75])
t["x0"] = t.x0.clip(q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1))
t["x1"] = np.log(t.x1)
t[["x0", "x1", "x8", "x9"]] = StandardScaler().fit_transform(t[["x0", "x1", "x8", "x9"]])
t["x2"] = pd.cut(t.x2, 10, right=False, labels=list("abcdefghij"))
encoder = OneHotEncoder(sparse_output=False, dtype=np.int8).set_output(transform="pandas")
t = pd.concat([t.drop(columns="c1"), encoder.fit_transform(t[["c1"]])], axis=1)
(t.to_csv if csv else t.to_parquet)(sys.argv[2], index=False)
"""
COLUMNS = ["id", "x0", "x1", "x2", "x3", "x8", "x9", "c1", "c2", "date"]


def require_alike(ours: Path, theirs: Path) -> None:
    read = pl.read_csv if ours.suffix == ".csv" else pl.read_parquet
    first, second = read(ours), read(theirs)
    assert sorted(first.columns) == sorted(second.columns)
    for name in first.columns:
        if first[name].dtype.is_numeric():
            # scikit-learn's SD divides by n.
            np.testing.assert_allclose(first[name], second[name], rtol=1 / len(first), atol=1e-9)
        else:
            assert (first[name].cast(pl.String) != second[name].cast(pl.String)).mean() < 1e-5


with scratch() as folder:
    recipe = RECIPE.save(Path(folder, "recipe.toml"))
    frame = tables.mixed(5_000_000).select(COLUMNS)
    for ending in sys.argv[1:] or ("csv", "parquet"):
        source, ours, theirs = (Path(folder, f"{name}.{ending}") for name in "abc")
        tables.saved(frame, source)
        timing = measure([*STATWRIGHT, "clean", source, "--recipe", recipe, "-o", ours])
        other = measure(peer(PEER, source, theirs), repeats=1)
        require_alike(ours, theirs)
        versus(f"clean, 5M × 10 {ending}", timing, "pandas and scikit-learn", other, target=3)
