"""Quick ways to sort, label and link, against the general ones of Polars and SciPy."""

import numpy as np
import polars as pl
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from statwright.engine.frames import Frames
from statwright.engine.parts import Parts
from statwright.engine.series import to_labels
from statwright.engine.sorting import arranged
from statwright.numerics.dummies import components


@pytest.mark.parametrize("n_links", [0, 50, 150, 300, 900])
def test_components_are_those_of_scipy(n_links):
    one, other = np.random.default_rng(n_links).integers(0, 300, (2, n_links))
    links = coo_array((np.ones(n_links), (one, other)), shape=(300, 300))
    wanted = connected_components(links, directed=False)[1]
    assert components(300, one, other).tolist() == wanted.tolist()


def test_a_long_chain_is_one_component():
    chain = np.random.default_rng(1).permutation(5000)
    assert not components(5000, chain[1:], chain[:-1]).any()


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize(
    "values",
    [[-3, 0, 2], [-1e308, -0.5, -0.0, 0, 5e-324, 1, 1 + 2e-16, 1e308], [1, np.inf], [1, 2, None]],
)
def test_numbers_sort_with_their_ties_in_order(values, descending):
    picks = np.random.default_rng(1).integers(0, len(values), 200)
    frame = pl.DataFrame({"x": pl.Series(values, dtype=pl.Float64)[picks]}).with_row_index()
    (found,) = arranged(Frames.stored(Parts.whole(frame)), ["x"], [descending]).gather()
    wanted = frame.sort("x", descending=descending, nulls_last=True, maintain_order=True)
    assert found["index"].to_list() == wanted["index"].to_list()


@pytest.mark.parametrize("values", [[3, -2, 0], [2**63 - 1, -(2**63)], [2**63 - 1, 2**63 - 3]])
def test_whole_numbers_become_their_own_labels(values):
    series = pl.Series("x", [*values, None] * 3)
    labels, levels = to_labels(series, pl.Series(values))
    assert levels == tuple(map(str, values))
    assert labels.to_list() == [*levels, None] * 3
