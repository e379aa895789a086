"""Expected values are SciPy's ``rankdata``, and a long table's are those of its whole arrays."""

import numpy as np
import polars as pl
import pytest
from helpers import assert_same_numbers
from scipy.stats import rankdata

import statwright as sw
from statwright.engine import memory, stored
from statwright.numerics.tally import Tally


@pytest.mark.parametrize("decimals", [-1, 0, 1, 8])
@pytest.mark.parametrize("is_counted", [False, True])
def test_ranks_among_the_rows_that_are_left(decimals, is_counted):
    rng = np.random.default_rng(decimals + 1)
    values, counts = (
        rng.normal(0, 20, 500).round(decimals),
        rng.integers(1, 2 + 3 * is_counted, 500),
    )
    values[::11] = np.nan
    left_out = np.flatnonzero(rng.random(500) < 0.3)
    column = stored.Stored(pl.Series(values, nan_to_null=True))
    found = column.ranked(counts * 1.0 if is_counted else None, left_out).array
    values[left_out] = np.nan
    wanted = rankdata(np.repeat(values, counts), nan_policy="omit")
    np.testing.assert_array_equal(np.repeat(found, counts), wanted)


def test_a_report_in_pieces_is_the_same(monkeypatch):
    rng = np.random.default_rng(1)
    x = rng.normal(size=3000)
    columns = {"x": x, "y": np.where(rng.random(3000) < 0.1, np.nan, x + rng.normal(size=3000))}
    columns |= {"n": rng.poisson(np.exp(x)), "g": np.where(x + rng.normal(size=3000) > 0, "a", "b")}
    frame = pl.DataFrame(columns | {"h": rng.choice(list("uvw"), 3000)})
    wanted = sw.report(frame)
    for module in (memory, stored):
        monkeypatch.setattr(module, "LONG_ROWS", 1000)
    monkeypatch.setattr(memory, "PIECE_ROWS", 700)
    assert_same_numbers(sw.report(frame), wanted)


def test_a_long_tally_finds_a_few_places_as_the_sorted_cases_do():
    rng = np.random.default_rng(3)
    for size in (70_016, 70_017, 70_079):
        counts = rng.integers(1, 4, size)
        tally, cases = Tally(np.arange(size) / 2, 1.0 * counts), np.repeat(np.arange(size), counts)
        near = np.cumsum(counts)[[63, 127, -2], None] + np.arange(-1, 2)
        positions = np.array([1, *rng.integers(1, len(cases), 200), *near.ravel(), len(cases)])
        assert tally.nth(positions).tolist() == (cases[positions - 1] / 2).tolist()
        assert tally.nth([[-5], [len(cases) + 500]]).tolist() == [[0], [(size - 1) / 2]]
        assert tally.nth(1.5) == cases[1] / 2
        limits = np.array([-1, 0, 0.25, 32, 32.5, size / 2 - 0.5, size])
        assert tally.count_below(limits).tolist() == np.searchsorted(cases / 2, limits).tolist()
        assert "cumulative" not in vars(tally)
