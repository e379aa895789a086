import polars as pl
import pytest
from contract import example

import statwright as sw


def test_a_partial_correlation_has_the_regressions_test():
    found = sw.correlate(example(), "x", "y", holding=["z", "g", "subject"])
    fit = sw.regress(example(), "y ~ x + z + g + subject", errors="classical", challenge=False)
    slope = fit.tables["coefficients"][1]
    for field in ("statistic", "df", "p_value"):
        assert found.values[field] == pytest.approx(slope[field])
    assert found.n == fit.n == 57


def test_a_held_column_that_repeats_another_costs_nothing():
    data = example().with_columns(twice=2 * pl.col("z"), same=pl.lit(1.0))
    once = sw.correlate(data, "x", "y", holding="z", challenge=False)
    again = sw.correlate(data, "x", "y", holding=["z", "twice", "same"], challenge=False)
    assert (again.estimate, again.df) == pytest.approx((once.estimate, once.df))


def test_each_pair_uses_its_own_rows():
    data = example().with_columns(w=pl.col("y") * pl.col("z"))
    for pair in sw.correlate(data, holding="z").tables["pairs"]:
        alone = sw.correlate(data, pair["x"], pair["y"], holding="z", challenge=False)
        assert (pair["estimate"], pair["n"]) == (pytest.approx(alone.estimate), alone.n)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"holding": "x"}, "both correlated and in"),
        ({"holding": "z", "method": "kendall"}, "Pearson or Spearman"),
        ({"holding": "copy"}, "nothing is left to correlate"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(sw.StatwrightError, match=message):
        sw.correlate(example().with_columns(copy=pl.col("x") / 3), "x", "y", **options)
