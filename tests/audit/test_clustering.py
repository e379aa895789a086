import numpy as np
import pytest

import statwright as sw
from statwright.numerics.ellipsoid import Ellipsoid, draw_cases, nearest
from statwright.numerics.kmeans import assign, kmeans
from statwright.numerics.mixture import fit_mixture

BILLS = sw.penguins().to_polars()[:, 2:4].drop_nulls().to_numpy()
NO_RIDGE = np.zeros((2, 2))


@pytest.fixture(params=["rows", "counts"])
def cases(request):
    if request.param == "rows":
        return BILLS, np.ones(len(BILLS))
    points, counts = np.unique(BILLS, axis=0, return_counts=True)
    return points, counts.astype(float)


def test_kmeans_agrees_with_r(cases):
    # kmeans(bills, 3, nstart = 50)
    clusters = kmeans(*cases, 3, np.random.default_rng(1), starts=30)
    assert clusters.within == pytest.approx(2317.22817081, rel=1e-9)
    assert sorted(clusters.sizes) == [85, 116, 141]


def test_the_mixture_agrees_with_r(cases):
    # Mclust(bills, 3, "VVV", control = emControl(tol = 1e-12)), whose BIC has the other sign.
    points, weights = cases
    labels = assign(points, np.array([[39, 18], [47, 15], [49, 18.5]]))[0]
    start = [Ellipsoid.of(points, weights * (labels == j), NO_RIDGE) for j in range(3)]
    fit = fit_mixture(points, weights, start, NO_RIDGE)
    assert fit.log_likelihood == pytest.approx(-1634.187075, abs=0.02)
    assert fit.bic == pytest.approx(3367.565933, abs=0.04)
    assert sorted(fit.shares) == pytest.approx([0.18304, 0.35475, 0.46221], abs=0.005)


def test_trimming_keeps_a_far_point_from_taking_a_cluster():
    points = np.array([[0.0], [1], [2], [10], [11], [12], [1e6]])
    clusters = kmeans(points, np.ones(7), 2, np.random.default_rng(1), trim=0.1)
    assert sorted(clusters.centres[:, 0]) == [1, 11]


def test_the_nearest_cases_may_take_part_of_a_row():
    assert nearest(np.array([3.0, 1, 2]), np.array([5.0, 2, 4]), 5).tolist() == [0, 2, 3]


def test_a_sample_of_cases_takes_no_row_more_often_than_it_occurs():
    weights = np.array([1.0, 50, 2, 7])
    drawn = draw_cases(weights, 55, np.random.default_rng(1))
    assert drawn.sum() == 55
    assert (drawn <= weights).all()
