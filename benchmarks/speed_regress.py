"""``regress`` beside statsmodels, and imputation beside R's mice.

    python benchmarks/speed_regress.py [ROWS] [NCBIRTHS.csv]

ncbirths is in the R package openintro. Without it, imputation is not timed.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from harness import STATWRIGHT, in_turns, measure, peer, scratch, versus

PREDICTORS = 19
# The peer does the same work: the fit, HC3 errors, Breusch-Pagan and residual normality. Its VIF
# and Cook's distance refit or loop over the rows, so it is spared them.
LINEAR = """
import sys, pandas as pd, statsmodels.api as sm
from statsmodels.stats.diagnostic import het_breuschpagan
data = pd.read_parquet(sys.argv[1])
x = sm.add_constant(data.drop(columns="y"))
fit = sm.OLS(data["y"], x).fit(cov_type="HC3")
print(fit.summary(), het_breuschpagan(fit.resid, x))
"""
LOGISTIC = """
import sys, pandas as pd, statsmodels.api as sm
data = pd.read_parquet(sys.argv[1])
print(sm.Logit(data["y"], sm.add_constant(data.drop(columns="y"))).fit().summary())
"""
MICE = """
data <- read.csv(commandArgs(TRUE)[1], na.strings = "", stringsAsFactors = TRUE)
imputed <- mice::mice(data, m = 20, maxit = 10, seed = 1, printFlag = FALSE)
print(summary(mice::pool(with(imputed, lm(weight ~ habit + weeks + fage + gained)))))
"""
AUXILIARY = "mage,mature,premie,visits,marital,lowbirthweight,gender,whitemom"


def write_tables(rows: int, folder: Path) -> tuple[Path, Path]:
    """Correlated predictors, with a measured outcome and with a binary one."""
    rng = np.random.default_rng(1)
    shared = rng.normal(size=rows)
    x = pl.DataFrame({f"x{i}": i + rng.normal(size=rows) + shared / 2 for i in range(PREDICTORS)})
    signal = sum((x[f"x{i}"].to_numpy() - i) * rng.normal(0, 0.3) for i in range(PREDICTORS))
    paths = folder / "linear.parquet", folder / "logistic.parquet"
    x.with_columns(y=signal + rng.normal(size=rows)).write_parquet(paths[0])
    x.with_columns(y=1 * (signal + rng.logistic(size=rows) > 0)).write_parquet(paths[1])
    return paths


def main(rows: int, births: str | None) -> None:
    with scratch() as folder:
        paths = write_tables(rows, Path(folder))
        for work, path, script, target in zip(
            ("linear", "logistic"), paths, (LINEAR, LOGISTIC), (7, 4), strict=True
        ):
            line = [*STATWRIGHT, "regress", path, "y ~ .", "--json", "--no-challenge"]
            ours, theirs = in_turns(line, peer(script, path))
            versus(f"{work}, {rows:,} × {PREDICTORS + 1}", ours, "statsmodels", theirs, target)
            ratio = theirs.megabytes / ours.megabytes
            verdict = f" (target 1/10, {'met' if ratio >= 10 else 'NOT MET'})" * (work == "linear")
            print(f"  memory: 1/{ratio:.1f}{verdict}")
    if births:
        formula = "weight ~ habit + weeks + fage + gained"
        options = ["--missing", "impute", "--iterations", 10, "--auxiliary", AUXILIARY, "--json"]
        ours = measure([*STATWRIGHT, "regress", births, formula, *options, "--no-challenge"])
        theirs = measure(["Rscript", "-e", MICE.strip().replace("\n", "; "), births])
        versus("20 imputations of ncbirths, 10 rounds each", ours, "mice", theirs, 3)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5_000_000, next(iter(sys.argv[2:]), None))
