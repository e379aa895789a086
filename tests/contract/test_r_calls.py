"""The R call of every case runs, on rows and on counts, and gives the figures of its result."""

import json
import os
import shutil
import subprocess
from contextlib import suppress

import numpy as np
import pytest

import statwright as sw
from contract import cases, example
from contract.typed import TYPED
from statwright.verbs import common

# Each statement's value counts, with every number that is anywhere within it.
SCRIPT = """
numbers <- function(r) {
  if (isS4(r)) return(if (is(r, "IndependenceTest")) coin::pvalue(r))
  if (is.numeric(r)) as.numeric(r) else if (is.list(r)) unlist(lapply(unclass(r), numbers))
}
run <- function(job) {
  scope <- new.env()
  if (nzchar(job$file)) scope$d <- read.csv(job$file, check.names = FALSE, na.strings = "")
  set.seed(1)
  shown <- lapply(parse(text = job$call), function(line) withVisible(eval(line, scope)))
  found <- as.numeric(numbers(lapply(Filter(function(one) one$visible, shown), `[[`, "value")))
  list(numbers = I(found[is.finite(found)]))
}
safely <- function(job) tryCatch(run(job), error = function(e) list(error = conditionMessage(e)))
answers <- lapply(jsonlite::read_json("jobs.json"), safely)
jsonlite::write_json(answers, "answers.json", digits = NA, auto_unbox = TRUE)
"""
LEADING = ("p_value", "probability", "quantile", "quantile_high", "n_unrounded", "power")
ESTIMATES = {
    "coefficients": ("estimate", "std_error"),
    "parameters": ("estimate",),
    "variables": ("mean",),
    "hypotheses": ("posterior",),
}


def _is_unlisted(row):
    """R lists an ordinal model's thresholds apart, and a power law's minimum is only an input."""
    return row.get("term", "").startswith("Threshold") or row.get("parameter") == "minimum"


def figures(result):
    """What R must give: a fit's estimates, or else the figure that answers the question."""
    values = result.values
    if "alpha_low" in values:
        return [result.alpha]
    if "probability" not in values:
        for name, fields in ESTIMATES.items():
            if rows := result.tables.get(name):
                slopes = [row for row in rows if not _is_unlisted(row)]
                return [row[field] for row in slopes for field in fields if row[field] is not None]
    others = ("correlation", "probability_first_higher", "conf_low", "estimate")
    if leading := [values[name] for name in (*LEADING, *others) if values.get(name) is not None]:
        return leading[:1]
    rows = [row for table in result.tables.values() for row in table]
    return [row.get("estimate", row.get("p_adjusted")) for row in rows[:1]]


def results(monkeypatch):
    """Each case's result, with the rows that its verb was given, which the case may have made."""
    opened, read = [], common.read
    monkeypatch.setattr(common, "read", lambda *a, **k: opened.append(read(*a, **k)) or opened[-1])
    counted = example().with_columns(times=np.random.default_rng(3).integers(1, 4, 60))
    for case in cases():
        for data, options in ((example(), {}), (counted, {"counts_in": "times"})):
            opened.clear()
            with suppress(sw.StatwrightError):
                if not (result := case.run(data, **options)).r_call:
                    break
                yield f"{case.name} {options}", result, opened[0].to_polars()
    yield from ((case.name, result, None) for case in TYPED if (result := case.run()).r_call)


def test_every_r_call_runs_and_agrees(tmp_path, monkeypatch):
    if not (shutil.which("Rscript") and os.environ.get("WITH_R")):
        pytest.skip("make fixtures runs this, with R and WITH_R=1")
    found, jobs = list(results(monkeypatch)), []
    for at, (_, result, rows) in enumerate(found):
        jobs.append({"call": result.r_call, "file": "" if rows is None else f"{at}.csv"})
        if rows is not None:
            rows.write_csv(tmp_path / f"{at}.csv")
    (tmp_path / "jobs.json").write_text(json.dumps(jobs))
    (tmp_path / "calls.R").write_text(SCRIPT)
    ran = subprocess.run(["Rscript", "calls.R"], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    answers, faults = json.loads((tmp_path / "answers.json").read_text()), []
    for (name, result, _), answer in zip(found, answers, strict=True):
        # R's searches stop at about three digits, and its random draws are not ours.
        is_random = "n_draws" in result.values or "simulate.p.value" in result.r_call
        slack = {"rel": 3e-3, "abs": 0.08 if is_random else 1e-6}
        theirs = np.array(answer.get("numbers", []))
        wanted = figures(result)
        missed = [
            x
            for x in wanted
            if x is None or not any(pytest.approx(x, **slack) == y for y in theirs)
        ]
        if missed or not wanted:
            faults.append(f"{name}: {missed} not in {str(answer)[:300]}\n  {result.r_call}")
    assert len(found) > 200
    assert not faults, "\n".join(faults)
