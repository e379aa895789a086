from math import inf, isnan

import numpy as np
import pytest

from statwright.numerics.distributions import ChiSquare, Estimate, FisherF, Normal, StudentT
from statwright.numerics.laws.continuous import law_of

# R: p*(far, lower = FALSE), q*(tiny, lower = FALSE) and d*(1.5)
FROM_R = [
    (Normal(), 30, 1e-200, (4.9067139271481872e-198, 30.205594179579634, 0.12951759566589174)),
    (StudentT(30), 200, None, (9.5481355861553844e-49, None, None)),
    (StudentT(7.5), None, 1e-40, (None, 454349.40290193504, 0.12653665773523451)),
    (ChiSquare(3), 900, 1e-100, (8.851690237125584e-195, 466.21435757129132, 0.23079948420818289)),
    (FisherF(3, 40), 900, 1e-30, (9.8657054978594214e-37, 443.94640253374831, 0.2613346296919275)),
]


@pytest.mark.parametrize(("reference", "far", "tiny", "wanted"), FROM_R)
def test_far_tails_agree_with_r(reference, far, tiny, wanted):
    if far:
        assert reference.sf(far) == pytest.approx(wanted[0], rel=1e-11, abs=0)
    if tiny:
        assert reference.upper_quantile(tiny) == pytest.approx(wanted[1], rel=1e-11)
        assert law_of(reference).density(1.5) == pytest.approx(wanted[2], rel=1e-12)


@pytest.mark.parametrize("reference", [case[0] for case in FROM_R])
def test_quantiles_undo_the_cdf_on_arrays(reference):
    shares = np.array([0, 1e-12, 0.025, 0.5, 0.9, 1])
    assert reference.cdf(reference.quantile(shares)) == pytest.approx(shares, rel=1e-9, abs=0)
    assert reference.sf(reference.upper_quantile(shares)) == pytest.approx(shares, rel=1e-9, abs=0)


def test_a_one_sided_interval_has_one_end():
    estimate = Estimate(1.0, 0.5, StudentT(10))
    # R: 1 - 0.5 * qt(0.95, 10)
    assert estimate.interval(0.95, "greater") == (pytest.approx(0.09376943859416), inf)
    assert estimate.interval(0.95, "less")[0] == -inf
    assert estimate.p_value(0, "greater") + estimate.p_value(0, "less") == pytest.approx(1)


def test_no_standard_error_gives_no_p_value():
    assert isnan(Estimate(1.0, 0.0).p_value())
