"""APA lines, and R calls, which are run where R is installed."""

import os
import shutil
import subprocess
from datetime import date

import polars as pl
import pytest
from contract import example

import statwright as sw

X, G = "size (cm) `a` \\ b", 'if "g"'
IN_FORMULA = "`size (cm) ``a`` \\ b`"
ROW = pl.int_range(60)
FRAME = (
    example()
    .with_columns(
        pl.col("g").replace({"a": 'Z "); stop("x', "b": "a \\ b"}),
        grade=(pl.col("z").floor().cast(pl.Int64) % 3).replace_strict(
            [0, 1, 2], ["low", "mid", "high"]
        ),
        flag=pl.col("v") == "yes",
        times=ROW % 3,
        gappy="x",
        k=(pl.col("z") ** 1.5 / 4).floor() + ROW // 3 % 4 * 3,
        m=ROW % 9,
        day=pl.date_range(date(2020, 1, 1), date(2024, 12, 1), "1mo", eager=True).reverse(),
        sure=(pl.col("y") > 10).cast(int),
    )
    .rename({"x": X, "g": G})
)
MODELS = [
    (f"log(y) ~ {IN_FORMULA} * `{G}` + z^2 + flag", {"reference": {"flag": "true"}}),
    ("y ~ z + day + grade + C(m)", {"errors": "classical", "counts_in": "times"}),
    (f"y ~ {IN_FORMULA} + h", {"weights": "m", "cluster": "subject"}),
    ("y ~ z + subject", {"reference": {"subject": "s07"}}),
    ("y ~ gappy", {"ar1": True, "time": "day"}),
    ("y ~ gappy", {"ar1": True}),
    ("flag ~ y + h", {}),
    ("h ~ y", {"event": "q", "cluster": "subject"}),
    ("sure ~ y", {}),
    ("k ~ y + h", {"exposure": "z"}),
    ("k ~ y", {"family": "negbin"}),
    ("h ~ y + flag", {"reference": {"h": "r"}}),
    ("grade ~ y + flag", {}),
    ("grade ~ y", {"cluster": "subject", "errors": "cr1"}),
    ("y ~ gappy + h", {"cluster": "subject"}),
    ("k ~ y", {"cluster": "subject", "family": "negbin"}),
    ("y ~ gappy + h", {"survey_weights": "m", "cluster": "subject"}),
    ("flag ~ gappy", {"survey_weights": "z"}),
    ("y ~ z", {"absorb": ["subject", "visit"], "cluster": "subject", "errors": "cr1"}),
    ("cbind(m, times) ~ y", {"errors": "hc3"}),
    ("y ~ z + h", {"absorb": ["subject", "visit"]}),
    (f"y ~ {IN_FORMULA}", {"absorb": ["subject", "visit"], "cluster": "subject"}),
    ("k ~ y + (1 | subject)", {}),
    ("k ~ y + (1 | subject)", {"family": "poisson"}),
]
PAIRS = [
    (60, [X, "y"], {"counts_in": "times"}),
    (60, ["grade", "day"], {"method": "spearman"}),
    (60, [X, "z"], {"method": "kendall"}),
    (8, ["y", "z"], {"method": "kendall"}),
    (8, ["y", "z"], {"method": "spearman"}),
    (8, ["y", "times"], {"method": "spearman"}),
    (60, [X, "y"], {"holding": [G, "z", "day"]}),
    (60, [X, "y"], {"holding": [G, "z"], "method": "spearman"}),
    (60, [X, "y", "k"], {"holding": [G, "z"], "method": "spearman"}),
    (60, [X, "y", "k"], {"method": "spearman"}),
    (60, [X, "y"], {"method": "covariance"}),
]
SHOW = """
figures <- function(r) {
  if (inherits(r, "summary.multinom")) return(c(r$coefficients, r$standard.errors))
  if (inherits(r, "summary.glmmTMB")) return(r$coefficients$cond[, 1:2])
  if (inherits(r, "coef_test_clubSandwich")) return(c(r$beta, r$SE))
  if (inherits(r, "coeftest")) return(r[, 1:2])
  if (is.list(r) && !is.null(r$p.value)) return(c(r$estimate, r$p.value))
  if (is.list(r)) coef(r)[, 1:2] else r
}
"""


def has_r():
    needed = "c('sandwich', 'lmtest', 'lmerTest', 'glmmTMB', 'brglm2', 'clubSandwich', 'survey')"
    check = ["Rscript", "-e", f"for (p in {needed}) find.package(p)"]
    return shutil.which("Rscript") and not subprocess.run(check, capture_output=True).returncode


def test_the_r_calls_give_the_same_numbers(tmp_path):
    if not has_r():
        pytest.skip(
            "needs R with sandwich, lmtest, lmerTest, glmmTMB, brglm2, clubSandwich and survey"
        )
    tables, order = {}, {"grade": ["low", "mid", "high"]}
    for n in (8, 60):
        FRAME.head(n).write_csv(tmp_path / f"{n}.csv")
        tables[n] = sw.read(tmp_path / f"{n}.csv", types={"grade": "ordinal"}, order=order)
    plain = {"challenge": False, "structure": False}
    results = [(60, sw.regress(tables[60], f, **plain, **o)) for f, o in MODELS]
    results += [(n, sw.correlate(tables[n], names, **plain, **o)) for n, names, o in PAIRS]
    lines = [SHOW]
    for n, result in results:
        assert result.r_call, result.conclusion
        lines.append(f'd <- read.csv("{n}.csv", check.names = FALSE, na.strings = "")')
        lines += [f"r <- {{{result.r_call}}}", 'cat("=", format(figures(r), digits = 15), "\\n")']
    (tmp_path / "calls.R").write_text("\n".join(lines), "utf-8")
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    ran = subprocess.run(
        ["Rscript", "calls.R"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    printed = [line.split()[1:] for line in ran.stdout.splitlines() if line.startswith("=")]
    missed = []
    for (_, result), in_r in zip(results, printed, strict=True):
        rows = result.tables.get("coefficients") or result.tables["pairs"]
        if "coeftest" in result.r_call:
            # It lists an ordinal model's slopes, and not its thresholds.
            rows = [one for one in rows if not one["term"].startswith("Threshold")]
        tested = "p.value" in result.r_call or "cor.test" in result.r_call
        second = "std_error" if "coefficients" in result.tables else "p_value" * tested
        ours = [one[field] for one in rows for field in ("estimate", second) if field]
        # R's searches and its numerical Hessians stop at about three digits.
        slack = (
            1e-7
            if result.method.endswith(("linear", "pearson"))
            and "::gls" not in result.r_call
            and "lmer" not in result.r_call
            else 2e-3
        )
        theirs = [pytest.approx(float(text), rel=slack) for text in in_r]
        missed += [(result.r_call, value, in_r) for value in ours if value not in theirs][:1]
    assert not missed


def test_no_call_is_given_that_would_differ():
    plain = {"challenge": False, "structure": False}
    assert not sw.regress(example(), "y ~ x + z", missing="ml", **plain).r_call
    assert not sw.regress(example(), "h ~ x", cluster="subject", challenge=False).r_call


def test_apa_lines():
    """From R's summary(lm()) and cor.test() of the same rows."""
    data = {"x": [1, 2, 3, 4, 5, 6], "y": [1, 3, 2, 5, 4, 6]}
    assert sw.regress(data, "y ~ x", errors="classical", cite=True).citation == (
        "x: b = 0.89, SE = 0.23, 95% CI [0.24, 1.53], t(4) = 3.82, p = .019; "
        "model: R² = .78, F(1, 4) = 14.56, p = .019"
    )
    assert sw.correlate(data, "x", "y", cite=True).citation == (
        "r(4) = .89, 95% CI [.26, .99], p = .019"
    )
    assert "citation" not in sw.correlate(data, "x", "y").values
