import numpy as np
import polars as pl
import pytest
from helpers import FIXTURES, codes

import statwright as sw
from statwright.analysis.inference.designs.imputed import gapped_groups
from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.analysis.inference.facts.imputed import ImputedMeans

# Its t would be a time axis, and its site a cluster.
DATA = pl.read_csv(FIXTURES / "regression.csv").rename({"t": "row"}).drop("site")
RNG = np.random.default_rng(6)


def unimputed(kind, *columns, by=None):
    """The same table twice has no variance between imputations."""
    groups = gapped_groups(sw.read(DATA), GroupLayout(columns, by, paired=by is None), kind, ())
    return ImputedMeans.of(groups, [groups.table] * 2)


def test_without_gaps_the_pooled_statistics_are_the_usual_ones():
    welch = unimputed("number", "y", by="h").difference(0, 1).estimate(np.ones(1))
    assert welch.statistic() == pytest.approx(sw.compare(DATA, "y", by="h").statistic)
    paired = unimputed("number", "x", "series").difference(0, 1).estimate(np.ones(1))
    assert paired.statistic() == pytest.approx(sw.compare(DATA, "x", "series").statistic)
    anova = unimputed("number", "y", by="g").joint()[0]
    assert anova.statistic == pytest.approx(sw.compare(DATA, "y", by="g").statistic)
    labels = unimputed("category", "pick", by="g").joint()[0]
    assert labels.statistic * labels.df == pytest.approx(sw.compare(DATA, "pick", by="g").statistic)


def dropouts(n=1200):
    """The arms are alike, but high baselines drop out of a."""
    a, baseline = np.arange(n) % 2 == 0, RNG.normal(size=n)
    y = baseline + RNG.normal(size=n) / 2
    lost = np.flatnonzero(a & (RNG.random(n) < 1 / (1 + np.exp(-2 * baseline))))
    return pl.DataFrame(
        {"y": pl.Series(y).scatter(lost, None), "g": np.where(a, "a", "b"), "baseline": baseline}
    )


def test_an_auxiliary_column_removes_the_bias_of_dropouts(command, tmp_path):
    dropouts().write_csv(tmp_path / "t.csv")
    dropped = sw.compare(tmp_path / "t.csv", "y", by="g")
    assert (dropped.estimate < -0.4, "dropped_rows_differ" in codes(dropped)) == (True, True)
    line = "compare t.csv y --by g --missing impute --imputations 5 --auxiliary baseline --json"
    values = command(line).json["values"]
    assert values["conf_low"] < 0 < values["conf_high"]
    assert values["n"] == 1200


@pytest.mark.parametrize(
    ("outcome", "by", "method"),
    [
        ("y", "g", "pooled_means"),
        ("won", "h", "pooled_shares"),
        ("pick", "h", "pooled_shares"),
        ("grade", "h", "pooled_ranks"),
    ],
)
def test_each_kind_of_outcome_stays_near_its_complete_result(outcome, by, method):
    data = DATA.with_columns(DATA[outcome].clone().scatter([4, 40], None))
    table = sw.read(data, types={"grade": "ordinal"})
    result = sw.compare(table, outcome, by=by, missing="impute", imputations=5)
    assert result.method == method
    assert result.p_value == pytest.approx(sw.compare(table, outcome, by=by).p_value, abs=0.12)


def test_a_visit_that_has_no_row_is_imputed_as_in_a_wide_table():
    wide = DATA.select("row", "x", after=DATA["series"].clone().scatter(range(0, 150, 5), None))
    long = wide.rename({"x": "a", "after": "b"}).unpivot(index="row").drop_nulls()
    first = sw.compare(wide, "x", "after", missing="impute", imputations=4)
    second = sw.compare(
        long, "value", by="variable", subject="row", missing="impute", imputations=4
    )
    assert (second.estimate, second.n_subjects) == (pytest.approx(first.estimate), 150)


def test_a_delta_finds_the_tipping_point():
    options = {"missing": "impute", "imputations": 3, "delta": "y", "delta_in": {"g": "a"}}
    (point,) = sw.compare(dropouts(300), "y", by="g", **options).tables["tipping_points"]
    assert (point["excludes_zero"], point["delta"] > 0) == (True, True)
