"""What else a fit in clusters does: keeping rows with gaps, and naming a surer model."""

import re

import numpy as np
import polars as pl
import pytest
from helpers import codes, finding_of, row

import statwright as sw


def schools(sizes, seed=1):
    rng, unit = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    funds, level = rng.normal(size=(2, len(sizes)))[:, unit]
    hours, noise = rng.normal(size=(2, len(unit)))
    y = 0.3 * funds + 0.3 * hours + 0.6 * level + noise
    return pl.DataFrame({"school": unit + 1, "funds": funds, "hours": hours, "y": y})


def width(result, term):
    own = row(result, "coefficients", term=term)
    return own["conf_high"] - own["conf_low"]


def test_unequal_clusters_are_told_of_the_mixed_model_that_is_surer():
    table = schools(np.geomspace(3, 90, 24).astype(int))
    plain = sw.regress(table, "y ~ funds + hours", challenge=False)
    advice = finding_of(plain, "mixed_is_surer")
    assert advice.columns == ("funds",)
    formula = re.search('"(.*)"', advice.message)[1]
    assert formula == "y ~ funds + hours + (1 | school)"
    tables = [schools(np.geomspace(3, 90, 24).astype(int), seed) for seed in range(2, 10)]
    mixed, default = (
        np.mean([width(sw.regress(own, f, challenge=False), "funds") for own in tables])
        for f in (formula, "y ~ funds + hours")
    )
    assert 1 - mixed / default == pytest.approx(advice.evidence.value, abs=0.15)
    assert "mixed_is_surer" in codes(sw.correlate(table, "y", "funds", challenge=False))


def test_no_mixed_model_is_advised_where_it_gains_little_or_cannot_be_fitted():
    many = sw.regress(schools([5] * 80), "y ~ funds", challenge=False)
    few = schools([25] * 12).with_columns(mean=pl.col("y").mean().over("school"))
    for result in (
        many,
        *(sw.regress(few, f, challenge=False) for f in ("y ~ hours", "mean ~ funds")),
    ):
        assert result.n_clusters
        assert "mixed_is_surer" not in codes(result)


def test_full_information_without_gaps_has_the_errors_of_least_squares():
    table = schools(range(5, 20))
    plain, full = (
        sw.regress(table, "y ~ funds + hours", challenge=False, **way).tables["coefficients"]
        for way in ({}, {"missing": "ml"})
    )
    for name in ("estimate", "std_error", "p_value"):
        assert [own[name] for own in full] == pytest.approx([own[name] for own in plain], rel=1e-5)


def test_full_information_sums_the_scores_within_clusters():
    gap = pl.int_range(pl.len()) % 4 == 0
    table = schools(range(5, 20)).with_columns(hours=pl.when(~gap).then("hours"))
    fit = sw.regress(table, "y ~ funds + hours", missing="ml", cluster="school", errors="cr1")
    # lavaan::sem("y ~ funds + hours", d, missing = "ml", fixed.x = FALSE, cluster = "school")
    assert (fit.n, fit.n_clusters) == (180, 15)
    errors = [own["std_error"] for own in fit.tables["coefficients"]]
    assert errors == pytest.approx([0.17883450, 0.20296115, 0.06561989], rel=1e-4)
