"""Run each result's own R call, where R is installed, and compare the p-values."""

import os
import shutil
import subprocess

import polars as pl
import pytest
from contract import example

import statwright as sw
from statwright import test

AWKWARD = {
    "x": "size (cm) `a` \\ b",
    "g": 'if "g"',
    "u": "cured?",
    "h": "größe",
    "visit": "2nd visit",
    "subject": "TRUE",
}
X, G, U, H, VISIT, SUBJECT = AWKWARD.values()
FRAME = (
    example()
    .with_columns(
        pl.col("g").replace({"a": 'Z "); stop("x', "b": "a \\ b"}),
        grade=pl.col("z").floor().cast(pl.Int64) % 3,
        flag=pl.col("v") == "yes",
        times=pl.int_range(60) % 3,
    )
    .with_columns(pl.col("grade").replace_strict([0, 1, 2], ["low", "mid", "high"]))
    .rename(AWKWARD)
)
FRAMES = {"all": FRAME, "few": FRAME.head(15)}
FRAMES["uneven"] = FRAME.with_columns(flag=pl.int_range(60) < 9, times=pl.int_range(60) % 8)
LONG = {"by": VISIT, "subject": SUBJECT}
CALLS = [
    ("all", sw.compare, [X], {"by": G, "alternative": "greater"}),
    ("all", sw.compare, [X], {"by": "flag", "counts_in": "times", "alternative": "less"}),
    ("all", sw.compare, [X], {"by": H}),
    ("uneven", sw.compare, [X], {"by": "flag", "alternative": "less"}),
    ("uneven", sw.compare, ["z"], {"by": "times"}),
    ("all", sw.compare, ["z"], LONG),
    ("all", sw.compare, [X, "y"], {"alternative": "less"}),
    ("all", sw.compare, [X, "y"], {"independent": True, "alternative": "less"}),
    ("all", sw.compare, ["grade"], {"by": G, "alternative": "less"}),
    ("few", sw.compare, ["grade"], {"by": G, "alternative": "less"}),
    ("all", sw.compare, ["grade"], {"by": H}),
    ("all", sw.compare, ["grade"], LONG),
    ("all", sw.compare, [U], {"by": G, "alternative": "less"}),
    ("few", sw.compare, ["flag"], {"by": G, "alternative": "less"}),
    ("all", sw.compare, [H], {"by": G}),
    ("all", sw.compare, [H], {"by": G, "event": "q"}),
    ("few", sw.compare, [H], {"by": VISIT}),
    ("all", sw.compare, [U, "v"], {"alternative": "greater"}),
    ("few", sw.compare, [U, "v"], {"alternative": "less"}),
    ("all", sw.compare, [U], LONG),
    ("all", sw.compare, [H], LONG),
    ("all", sw.compare, [H], LONG | {"event": "r"}),
    ("all", test.t, [X], {"mu": 10}),
    ("all", test.t, [X], {"by": G, "df": "conservative", "mu": -0.1, "alternative": "greater"}),
    ("all", test.t, [X], {"by": G, "equal_var": True}),
    ("all", test.z, [X], {"by": G, "sigma": [2, 3]}),
    ("all", test.equivalence, [X, "y"], {"paired": True, "margin": 0.6}),
    ("all", test.anova, [X], {"by": H, "equal_var": True}),
    ("all", test.proportion, [U], {"p": 0.4, "alternative": "greater"}),
    ("all", test.proportion, [H], {"event": "q", "p": 0.3, "method": "exact"}),
    ("all", test.proportion, [U], {"method": "wald"}),
    ("all", test.proportion, [U], {"by": G, "method": "wald", "alternative": "less"}),
    ("all", test.fit, [H], {"proportions": [2, 1, 1]}),
    ("all", test.mcnemar, [U, "v"], {}),
    ("all", test.mantel_haenszel, [U], {"by": G, "within": H, "alternative": "less"}),
    ("all", test.mantel_haenszel, [U, H], {"within": SUBJECT}),
    ("all", test.mann_whitney, [X], {"by": G}),
    ("few", test.mann_whitney, ["z", "y"], {}),
    ("all", test.wilcoxon, [X, "y"], {}),
    ("few", test.wilcoxon, [X], {"mu": 10, "alternative": "less"}),
    ("few", test.wilcoxon, ["y", "z"], {"alternative": "greater"}),
    ("all", test.shapiro, [X], {}),
    ("all", test.shapiro, ["z"], {"by": H}),
    ("all", test.levene, [X], {"by": H}),
    ("few", test.permutation, [X], {"by": G, "statistic": "median", "alternative": "less"}),
    ("few", test.permutation, [X], {"mu": 10}),
    ("few", test.permutation, [U], {"by": G}),
    ("all", test.permutation, [X], {"by": H}),
    ("all", test.permutation, [X, "z"], {"statistic": "correlation"}),
    ("all", test.bootstrap, [X], {"by": G, "draws": 3000}),
    (
        "all",
        test.bootstrap,
        [X, "y"],
        {"statistic": "correlation", "method": "percentile", "draws": 3000},
    ),
    (None, test.t, [], {"mean": [1, -2], "sd": [3, 4], "n": [10, 12]}),
    (None, test.z, [], {"mean": 103, "sigma": 15, "n": 100, "mu": 100}),
    (None, test.anova, [], {"mean": [1, 2, 3], "sd": [1, 2, 1], "n": [5, 6, 7]}),
    (None, test.proportion, [], {"successes": [3, 9], "n": [20, 25], "alternative": "less"}),
    (None, test.fit, [], {"counts": [10, 20, 0]}),
    (None, test.mcnemar, [], {"table": [[5, 0, 3], [0, 4, 1], [9, 2, 7]]}),
    (
        None,
        test.mantel_haenszel,
        [],
        {"table": [[9, 5, 4, 8], [6, 9, 3, 9]], "alternative": "less"},
    ),
]
SHOW = """
figure <- function(r) {
  if (isS4(r)) return(coin::pvalue(r))
  if (inherits(r, "bootci")) return(r[[4]][5])
  if (is.data.frame(r)) return(r[1, max(grep("G-G|Pr\\\\(", names(r)))])
  if (is.list(r)) r$p.value else min(r)
}
set.seed(1)
"""


def has_r():
    packages = "stopifnot(all(c('coin', 'car', 'boot') %in% rownames(installed.packages())))"
    return (
        shutil.which("Rscript")
        and not subprocess.run(["Rscript", "-e", packages], capture_output=True).returncode
    )


def test_the_r_calls_reproduce_the_results(tmp_path):
    if not has_r():
        pytest.skip("needs R with coin, car and boot")
    results, lines, tables = [], [SHOW], {None: None}
    for name, frame in FRAMES.items():
        frame.write_csv(tmp_path / name)
        order = {"grade": ["low", "mid", "high"]}
        tables[name] = sw.read(tmp_path / name, types={"grade": "ordinal"}, order=order)
    for name, verb, columns, options in CALLS:
        results.append(verb(tables[name], *columns, structure=False, **options))
        read = f'read.csv("{name}", check.names = FALSE, na.strings = "", encoding = "UTF-8")'
        lines += [f"d <- {read if name else 'NULL'}", f"r <- {{{results[-1].r_call}}}"]
        lines.append('cat(format(as.numeric(figure(r)), digits = 15), "\\n")')
    (tmp_path / "calls.R").write_text("\n".join(lines), "utf-8")
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    ran = subprocess.run(
        ["Rscript", "calls.R"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    for result, in_r in zip(results, map(float, ran.stdout.split()), strict=True):
        ours = result.values.get("p_value") or result.conf_high
        slack = (
            {"abs": 0.06 if "boot" in result.method else 0.02} if "n_draws" in result.values else {}
        )
        assert ours == pytest.approx(in_r, rel=1e-6, **slack), result.r_call
