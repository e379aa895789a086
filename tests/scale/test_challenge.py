import numpy as np
import polars as pl
import pytest
from helpers import assert_same_numbers, codes, in_batches

import statwright as sw


def both(data, run, rows=40):
    parted, whole = run(in_batches(data, rows)), run(sw.read(data))
    assert_same_numbers(parted, whole)
    assert (parted.conclusion, parted.notes) == (whole.conclusion, whole.notes)
    assert [(f.message, f.rows) for f in parted.findings] == [
        (f.message, f.rows) for f in whole.findings
    ]
    return parted


def confounded(n):
    """By construction y falls with x at each site, and both rise from site to site."""
    rng = np.random.default_rng(3)
    site = rng.integers(0, 3, n)
    x = 3 * site + rng.normal(size=n)
    y = 6 * site - x + rng.normal(size=n)
    arm = np.where(x > 3, "late", "early")
    return pl.DataFrame({"x": x, "y": y, "arm": arm, "site": np.array(list("abc"))[site]})


@pytest.mark.parametrize(
    "run",
    [
        lambda t: sw.correlate(t, "x", "y"),
        lambda t: sw.compare(t, "y", by="arm"),
        lambda t: sw.regress(t, "y ~ x"),
    ],
    ids=["correlate", "compare", "regress"],
)
def test_a_reversal_is_found_in_parts(run):
    assert "simpson" in codes(both(confounded(400), run, rows=150))


def test_the_sample_does_not_depend_on_the_parts():
    found = both(confounded(60_000), lambda t: sw.correlate(t, "x", "y"), rows=25_000)
    assert "simpson" in codes(found)
    assert "in a sample of 50,000 rows" in " ".join(found.notes)


@pytest.mark.parametrize("counts", [False, True])
@pytest.mark.parametrize("verb", ["correlate", "regress"])
def test_a_planted_row_in_a_later_part_is_named(verb, counts):
    x, y = np.random.default_rng(5).normal(size=(2, 100))
    x[86] = y[86] = 14
    frame = pl.DataFrame({"x": x, "y": y, "n": 1 + np.arange(100) % 2})
    data = sw.read(frame, counts_in="n") if counts else frame.drop("n")
    given = ("x", "y") if verb == "correlate" else ("y ~ x",)
    found = both(data, lambda t: getattr(sw, verb)(t, *given))
    assert [f.rows for f in found.findings if f.code == "fragile"] == [(87,)]


def test_gaps_are_imputed_in_a_short_table():
    frame = confounded(200).with_columns(y=pl.when(pl.int_range(200) % 5 > 0).then("y"))
    found = both(frame, lambda t: sw.correlate(t, "x", "y"), rows=90)
    assert "imputing the gaps" in " ".join(found.notes).partition("Not tried")[0]


def test_uneven_arms_are_found_in_parts():
    found = both(confounded(400), lambda t: sw.compare(t, "y", by="arm", randomized=True), rows=150)
    assert "imbalance" in codes(found)
