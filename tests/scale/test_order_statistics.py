"""What is worked out from a tally, when the tally is long. The oracles are NumPy and SciPy."""

import numpy as np
import pytest
from helpers import in_batches
from scipy import stats

from statwright.engine.long_tally import LongTally
from statwright.numerics import bins, density, fences
from statwright.numerics.boxes import Box
from statwright.numerics.quantiles import percentile_ranks, trimmed_mean
from statwright.numerics.tally import Tally

RNG = np.random.default_rng(3)
COLUMNS = {
    "smooth": RNG.normal(size=5000),
    "wild": RNG.standard_cauchy(5001) ** 3,
    "tied": np.where(RNG.random(5000) < 0.4, 7.0, RNG.integers(-4000, 4000, 5000) / 4),
    "mostly_one": np.where(RNG.random(5000) < 0.7, 0.0, RNG.lognormal(size=5000)),
    "two_peaks": RNG.normal(size=5000) + 6 * (RNG.random(5000) < 0.4),
}


@pytest.fixture(params=COLUMNS, scope="module")
def column(request):
    values = COLUMNS[request.param]
    tally = in_batches({"x": values}, 300, room=1000).tally("x")
    assert isinstance(tally, LongTally)
    return values, tally


def test_trimmed_mean_and_ranks(column):
    values, tally = column
    assert trimmed_mean(tally, 0.1) == pytest.approx(stats.trim_mean(values, 0.1), rel=1e-12)
    wanted = stats.percentileofscore(values, [0.0, 7.0, 1e30], kind="mean")
    assert percentile_ranks(tally, [0.0, 7.0, 1e30]) == pytest.approx(wanted)


def test_median_absolute_deviation(column):
    values, tally = column
    mad = stats.median_abs_deviation(values)
    wanted = 1.4826 * mad or np.sqrt(np.pi / 2) * abs(values - np.median(values)).mean()
    assert fences.robust_sd(tally) == (pytest.approx(wanted, rel=1e-13), mad == 0)


def test_histogram(column):
    values, tally = column
    chosen = bins.round_bins(tally)
    assert chosen.step == (0.25 if values is COLUMNS["tied"] else 0)
    assert chosen.counts(tally).tolist() == np.histogram(values, chosen.edges)[0].tolist()


def test_shapes_do_not_depend_on_the_blocks(column):
    values, tally = column
    whole, at = Tally.of(values), np.linspace(-3, 8, 12)
    assert density.density(tally, at, 0.3) == pytest.approx(density.density(whole, at, 0.3), 1e-12)
    assert density.count_peaks(tally) == density.count_peaks(whole)
    np.testing.assert_equal(vars(Box.of(tally)), vars(Box.of(whole)))
