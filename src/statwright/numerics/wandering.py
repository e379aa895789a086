"""Which errors to take for a series whose predictors move slowly.

Such a slope rests on the errors' slowest swings, of which a series shows only a few. AR(1) judges
them by how alike neighbours are, and so misses a level that wanders beneath noise, as a count's
rate may. In a short series it also mistakes a walk for less. So wandering gets the benefit of the
doubt.
"""

from math import sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats
from statwright.numerics.least_squares import cholesky, invert
from statwright.numerics.serial import LagProfile, SerialErrors, matrix_log

# The share of each surprise that proves to be noise, beside a walk and beside swings that fade.
_BESIDE_A_WALK = (0.2, 0.4, 0.55, 0.7, 0.8, 0.88, 0.94, 0.97, 0.985, 0.993)
_BESIDE_SWINGS = ((0.8, 0.4), (0.8, 0.6), (0.93, 0.4), (0.93, 0.6), (0.93, 0.8), (0.98, 0.85))
_FEWEST_SWINGS = 7
# In units of deviance.
_FAVOUR, _PRICE_OF_SWINGS, _PRICE_AS_A_RIVAL, _PLAUSIBLE = 3.0, 1.0, 2.0, 4.0
# It leaves a slope three or four degrees of freedom.
_MOST_DOUBT = 0.75


@frozen(eq=False)
class ChosenErrors:
    """``doubt`` is that of ``LagProfile.doubt``, and ``at`` the place of the nearest AR(1).

    A walk has no mean, but that of the periods fitted is known as well as AR(1) says. Its error is
    the share ``of_level`` of what these errors give.
    """

    errors: SerialErrors
    at: int
    doubt: Floats
    of_level: float = 1.0


def chosen_errors(
    plain: LagProfile, at: int, columns: Floats, lags: Floats, slopes: slice, *, has_noise: bool
) -> ChosenErrors:
    """From the ``plain`` profile of these columns, in which intercepts come before the ``slopes``.

    A count or a label ``has_noise`` by its nature. For any other outcome, noise is only taken as a
    reason for wider errors than those of the AR(1) ``at`` that place.
    """
    size, walk = len(plain.correlations), float(plain.correlations[-1])
    pairs = [*((walk, share) for share in _BESIDE_A_WALK), *_BESIDE_SWINGS]
    pairs = [pair for pair in pairs if pair[1] <= max(1 - _FEWEST_SWINGS / len(lags), 0.8)]
    kinds = [_with_noise(*pair) for pair in pairs]
    both = _joined(plain, LagProfile.of_whole(kinds, columns, lags, plain.n / len(lags)))
    deviances, variances = both.deviances(range(columns.shape[1] - 1)), both.variances(slice(None))
    inverses = np.linalg.inv(both.products[:, :-1, :-1])[:, slopes, slopes]
    covariances: Floats = np.asarray(inverses * variances[:, None, None], np.float64)
    scores = deviances - _FAVOUR * (both.correlations == walk)
    scores[size:] += [_FAVOUR * share + _PRICE_OF_SWINGS * (own < walk) for own, share in pairs]
    # The mean of a slope's variance lies above its likeliest value.
    scores[size:] -= _widest(covariances, size + int(np.argmin(scores[size:])))[size:]
    best = int(np.argmin(scores))
    # Errors that show no carrying over at all are taken for no walk, though it stays a rival.
    is_walk = best == size - 1 and plain.correlations[at] > 0
    if not (is_walk or (best >= size and (has_noise or _widest(covariances, at)[best] >= 0))):
        best = at
    deviances[size:] += _PRICE_AS_A_RIVAL * (best < size)
    axes = _whitening(covariances[best]) @ invert(both.factor(best))[slopes] * sqrt(variances[best])
    doubt, levels = axes.T @ _doubt(covariances, deviances, best) @ axes, slice(slopes.start)
    doubt[levels, levels] = plain.doubt(at)[levels, levels]
    of_levels = variances / both.products[:, 0, 0]
    share = min(sqrt(of_levels[at] / of_levels[best]), 1.0)
    if best < size:
        return ChosenErrors(SerialErrors(float(plain.correlations[best])), best, doubt, share)
    return ChosenErrors(kinds[best - size], at, doubt, share)


def _joined(*profiles: LagProfile) -> LagProfile:
    parts = ((one.correlations, one.products, one.log_determinants) for one in profiles)
    correlations, products, logs = map(np.concatenate, zip(*parts, strict=True))
    return LagProfile(correlations, products, logs, profiles[0].n)


def _whitening(covariance: Floats) -> Floats:
    return invert(cholesky(covariance)).T


def _widest(covariances: Floats, at: int) -> Floats:
    """The log of the most by which each multiplies this one's variance of a mix of the slopes."""
    white = _whitening(covariances[at])
    return np.asarray(np.log(np.linalg.eigvalsh(white @ covariances @ white.T)[:, -1].clip(1e-9)))


def _doubt(covariances: Floats, deviances: Floats, at: int) -> Floats:
    """The move in one standard error towards the plausible errors that widen the slopes' most."""
    rises = np.maximum(deviances - deviances[at], 1)
    moves = np.where(rises <= _PLAUSIBLE, _widest(covariances, at) / np.sqrt(rises), 0)
    rival, white = int(np.argmax(moves)), _whitening(covariances[at])
    if moves[rival] <= 0:
        return np.zeros_like(white)
    reach = sqrt(rises[rival]) * max(float(moves[rival]) / _MOST_DOUBT, 1)
    return matrix_log(white @ covariances[rival] @ white.T) / reach


def _with_noise(correlation: float, share: float) -> SerialErrors:
    """The ARMA(1, 1) process whose moving average is minus this share."""
    variance = 1 + (correlation - share) ** 2 / (1 - correlation**2)
    return SerialErrors(correlation, share / correlation / variance)
