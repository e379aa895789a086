"""Regression on a series whose noise may carry over, wander or bend, to an unknown degree.

The cosine transform makes each such noise all but independent, with a variance at each frequency
that is its spectrum. So generalised least squares is weighted least squares, and some hundred
kinds of noise are fitted at once. Every statement is averaged over them by their likelihoods.
"""

from typing import Self

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Flags, Floats
from statwright.numerics.distributions import ChiSquare, StudentT, special
from statwright.numerics.roots import solve

# What a slope, and a curve beside it, must each take off the deviance to be counted.
_PRICE_OF_A_TERM = 3.0
# Squares below this share of the series' own are rounding.
_ROUNDING = 1e-22
# What is taken off the deviance of noise that wanders.
_FAVOUR = 3.0


def cosines(columns: Floats) -> Floats:
    """The orthonormal cosine transform down the rows, less its constant (Makhoul, 1980)."""
    n = len(columns)
    waves = np.fft.rfft(np.concatenate([columns[::2].T, columns[1::2][::-1].T], axis=-1))[..., 1:]
    waves *= np.exp(-0.5j * np.pi * np.arange(1, n // 2 + 1) / n) * np.sqrt(2 / n)
    return np.concatenate([waves.real, -waves.imag[..., : (n - 1) // 2][..., ::-1]], axis=-1).T


def filtered(values: Floats, gains: Floats) -> Floats:
    """The series without its mean, and with each of its cosines multiplied by a gain."""
    waves = np.fft.rfft(np.append(values, values[::-1]))
    return np.fft.irfft(waves * np.pad(gains, 1))[: len(values)]


def differencing_gain(n: int) -> Floats:
    """By how much taking differences multiplies the variance at each frequency."""
    return 4 * np.sin(np.pi * np.arange(1, n) / (2 * n)) ** 2


@frozen
class NoiseKinds:
    """A row for each kind: its spectrum, the ``lasting`` part of that, and whether it ``bends``."""

    spectra: Floats
    lasting: Floats
    bends: Flags

    @classmethod
    def of_length(cls, n: int) -> Self:
        """AR(1), MA(1), ARIMA(1,1,0), and AR(1) around a level or a slope that wanders."""
        gain = differencing_gain(n)
        none = np.zeros(n - 1)

        def carried(share: float) -> Floats:
            return 1 / ((1 - share) ** 2 + share * gain)

        kinds = [
            (carried(share), none, False) for share in (-0.5, -0.25, 0, 0.2, 0.4, 0.6, 0.75, 0.9)
        ]
        kinds += [(1 / carried(-share), none, False) for share in (0.6, 0.9)]
        kinds += [(none, carried(share) / gain, False) for share in (0, 0.35, 0.7)]
        kinds += [
            (carried(share), (crossing**2 / gain) ** order, order == 2)
            for order in (1, 2)
            for share in (0, 0.5)
            for crossing in np.geomspace(min(6 / n, 0.5), 1.5, 6)
        ]
        passing, lasting, bends = map(np.array, zip(*kinds, strict=True))
        return cls(passing + lasting, lasting, bends)

    @property
    def favours(self) -> Floats:
        """Noise that wanders gets the benefit of the doubt, since it mimics trends and breaks."""
        slow, quick = self.spectra[:, 0], self.spectra[:, self.spectra.shape[1] // 2]
        return np.where(~self.bends & (slow > 25 * quick), _FAVOUR, 0.0)


@frozen
class NoisyFit:
    """A row for each kind of noise, first around a level, then a line, and then a parabola.

    ``design`` holds the cosines of the slope, the curve and the known columns, each over its
    ``scales``. The coefficients are those of the scaled columns.
    """

    kinds: NoiseKinds
    weights: Floats
    design: Floats
    scales: Floats
    used: Flags
    inverses: Floats
    coefficients: Floats
    residuals: Floats
    squares: Floats
    deviances: Floats
    df: int
    is_exact: bool

    @classmethod
    def of(cls, values: Floats, times: Floats, known: Floats) -> Self:
        """By restricted likelihood. ``known`` has a column for each effect that is granted."""
        kinds, centred = NoiseKinds.of_length(len(values)), times - times.mean()
        observed = cosines(values - values[0])
        design = cosines(np.column_stack([centred, centred**2, known]))
        scales = np.maximum(np.linalg.norm(design, axis=0), 1e-6)
        design, width = design / scales, design.shape[1]
        weights = np.tile(1 / kinds.spectra, (3, 1))
        degrees = np.repeat(np.arange(3), len(kinds.spectra))
        used = (np.arange(width) >= 2) | (np.arange(width) < degrees[:, None])

        products = np.tile(_crossed(1 / kinds.spectra, design, design), (3, 1, 1))
        both = used[:, :, None] & used[:, None, :]
        products = np.where(both, products, np.eye(width))
        products += np.eye(width) * (1e-13 * products + 1e-20)
        inverses = np.linalg.inv(products) * both
        coefficients = np.einsum("gij,gj->gi", inverses, weights * observed @ design)
        residuals = observed - coefficients @ design.T
        floor = _ROUNDING * (weights @ observed**2) + np.finfo(float).tiny
        squares = np.einsum("gk,gk->g", weights, residuals**2) + floor

        df = len(observed) - known.shape[1]
        optional = np.log(products[:, 0, 0] * products[:, 1, 1])
        determinants = np.linalg.slogdet(products)[1] - optional - np.log(weights).sum(axis=1)
        deviances = df * np.log(squares) + determinants + _PRICE_OF_A_TERM * degrees
        deviances -= np.tile(kinds.favours, 3)
        fitted = inverses, coefficients, residuals, squares, deviances
        return cls(kinds, weights, design, scales, used, *fitted, df, any(squares < 1e4 * floor))

    @property
    def chances(self) -> Floats:
        """How likely each row is, given the series."""
        return _chances(self.deviances)

    @property
    def deviance(self) -> float:
        return float(_pooled(self.deviances))

    @property
    def effects(self) -> Floats:
        """Of the slope, the curve and each known column, in their own units."""
        return self.chances @ self.coefficients / self.scales

    def ratios(self, candidates: Floats) -> Floats:
        """The likelihood ratio statistic for adding each of these columns by itself."""
        added = cosines(candidates)
        own = self.weights[: len(self.kinds.spectra)]
        crossed = np.tile(_crossed(own, self.design, added), (3, 1, 1))
        whole = np.tile(own @ added**2, (3, 1))
        novel = whole - np.einsum("gic,gic->gc", crossed, self.inverses @ crossed)
        scores = self.weights * self.residuals @ added
        explained = scores**2 / np.where(novel > 1e-9 * whole, novel, np.inf)
        shares_left = np.maximum(1 - explained / self.squares[:, None], 1e-12)
        deviances = self.deviances[:, None] + self.df * np.log(shares_left)
        # Bartlett's correction brings it close to chi-square in a short series.
        return (self.deviance - _pooled(deviances)) * (self.df - 2.5) / self.df

    def tested_against(self, smaller: "NoisyFit") -> float:
        """The p-value of the F test for the columns that a smaller fit lacks."""
        n_added, df = smaller.df - self.df, self.df - self.used[:, :2].sum(axis=1)
        shares_left = np.minimum(self.squares / smaller.squares, 1)
        return float(self.chances @ special("betainc", df / 2, n_added / 2, shares_left))

    def gain_over(self, smaller: "NoisyFit") -> float:
        """What those columns take off the deviance."""
        return float(smaller.df * self.chances @ np.log(smaller.squares / self.squares))

    def innovations(self, row: int) -> Floats:
        """What is new at each time, by one row's noise."""
        n = len(self.design) + 1
        white = self.residuals[row] * np.sqrt(self.weights[row])
        turned = np.pad(white * np.exp(0.5j * np.pi * np.arange(1, n) / n), 1)
        return np.fft.irfft(turned)[:n]

    def lasting_gains(self) -> Floats:
        """The share of each of the residuals' cosines that belongs to the trend."""
        return self.chances @ np.tile(self.kinds.lasting / self.kinds.spectra, (3, 1))

    def slope(self, level: float, at: float, inflation: float) -> tuple[float, float, float, float]:
        """The average drift in a step of time, the ends of its interval, and its p-value.

        A parabola's is taken ``at`` that distance from the middle of the times. Each variance is
        multiplied by the ``inflation``.
        A plain random walk is most easily taken for a line, so here it has all of the favour.
        """
        rows = self.used[:, 0] & ~np.tile(self.kinds.bends, 3)
        contrast, df = np.array([1, 2 * at]) / self.scales[:2], self.df - 1
        variances = self.inverses[rows, :2, :2] @ contrast @ contrast
        are_walks = (self.kinds.lasting == self.kinds.spectra).all(axis=1)
        deviances = (self.deviances + np.tile(self.kinds.favours - 2 * _FAVOUR * are_walks, 3))[
            rows
        ]
        chances = _chances(deviances)
        slopes = self.coefficients[rows, :2] @ contrast
        errors = np.sqrt(inflation * variances * self.squares[rows] / df)
        estimate, step = float(chances @ slopes), float(chances @ errors)

        def below(value: float) -> float:
            return float(chances @ StudentT(df).cdf((value - slopes) / errors))

        low = solve(lambda value: below(value) - (1 - level) / 2, estimate, step)
        high = solve(lambda value: below(value) - (1 + level) / 2, estimate, step)
        return estimate, low, high, max(2 * min(below(0), 1 - below(0)), 0)


def p_of_best(ratio: float, n_tried: float) -> float:
    """Bonferroni's bound for the greatest of several likelihood ratio statistics."""
    return min(1.0, n_tried * ChiSquare(1).sf(ratio))


def _crossed(weights: Floats, first: Floats, second: Floats) -> Floats:
    """For each row of weights, the weighted products of two sets of columns."""
    return np.stack([weights * column @ second for column in first.T], axis=1)


def _pooled(deviances: Floats) -> Floats:
    return -2 * np.logaddexp.reduce(-deviances / 2, axis=0)


def _chances(deviances: Floats) -> Floats:
    return np.exp((_pooled(deviances) - deviances) / 2)
