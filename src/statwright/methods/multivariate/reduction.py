"""Principal components and common factors."""

from math import nan
from typing import Literal

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.core.spelling import option
from statwright.methods.multivariate.measures import Measures
from statwright.numerics import factors
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import ChiSquare
from statwright.numerics.estimates import JointTest
from statwright.numerics.factors import Factors, factor_df

Method = Literal["pca", "factor"]
Rotation = Literal["varimax", "promax", "oblimin", "none"]
_ROTATIONS = {"varimax": factors.varimax, "promax": factors.promax, "oblimin": factors.oblimin}


@frozen(eq=False)
class Reduction:
    """``weights`` turn centred rows into scores, and ``relations`` correlate the components.

    ``noise`` has the eigenvalues that unrelated columns would give, which ``n_clear`` exceed.
    """

    measures: Measures
    rotation: Rotation
    eigenvalues: Floats
    noise: Floats
    n_clear: int
    loadings: Floats
    weights: Floats
    relations: Floats
    fit: Factors | None

    @property
    def stem(self) -> str:
        return "F" if self.fit else "PC" if self.rotation == "none" else "RC"

    @property
    def labels(self) -> list[str]:
        return [f"{self.stem}{at + 1}" for at in range(len(self.relations))]

    @property
    def variances(self) -> Floats:
        return (self.relations @ self.loadings.T @ self.loadings).diagonal()

    @property
    def shares(self) -> Floats:
        return self.variances / self.eigenvalues.sum()

    @property
    def sufficiency(self) -> dict[str, float]:
        """For factors, the test that this many suffice."""
        if self.fit is None:
            return {}
        df, statistic = factor_df(*self.loadings.shape), self.fit.statistic(self.measures.used.n)
        if df > 0 and statistic >= 0:
            return {"statistic": statistic, "df": df, "p_value": ChiSquare(df).sf(statistic)}
        return {"statistic": nan, "df": df, "p_value": nan}

    @lazy
    def adequacy(self) -> tuple[dict[str, float], Floats]:
        """KMO and Bartlett's test, and each column's KMO. Columns that are tied have neither."""
        correlation, n = self.measures.correlation, self.measures.used.n
        kmo, each, test = nan, np.full(len(correlation), nan), JointTest(nan, nan)
        if np.linalg.eigvalsh(correlation)[0] > 1e-10:
            (kmo, each), test = (
                factors.sampling_adequacy(correlation),
                factors.sphericity(correlation, n),
            )
        tested = {"bartlett_statistic": test.statistic, "bartlett_df": test.df}
        return {"kmo": kmo, **tested, "bartlett_p_value": test.p_value}, each

    @property
    def standard_loadings(self) -> Floats:
        return self.loadings * (self.measures.units / self.measures.sds)[:, None]

    @property
    def communalities(self) -> Floats:
        return np.sum(self.standard_loadings @ self.relations * self.standard_loadings, axis=1)


def reduced(
    measures: Measures, method: Method, k: int | None, rotation: Rotation | None, seed: int
) -> Reduction:
    """By default as many as stand above noise, and for a biplot at least two components."""
    rotation = rotation or ("varimax" if method == "factor" else "none")
    rng, spreads = np.random.default_rng(seed), measures.sds / measures.units
    covariance, p = measures.correlation * np.outer(spreads, spreads), len(spreads)
    values, axes = factors.principal_axes(covariance)
    noise = factors.noise_eigenvalues(measures.used.n, p, rng)
    standard = factors.principal_axes(measures.correlation)[0]
    n_clear, fit = int(np.append(standard > noise, False).argmin()), None
    noun, usual, most = "component", 2, int(np.count_nonzero(values))
    if method == "factor":
        noun, usual, most = "factor", 1, _most_factors(measures, standard)
    if (k := k or min(max(n_clear, usual), most)) > most:
        raise StatwrightError(
            f"These columns and rows allow {words.counted(most, noun)} at most, not {k}. Lower "
            f"{option('components')}."
        )
    if method == "factor":
        fit = factors.fit_factors(covariance, k, rng)
        if (found := int(np.sum(abs(fit.loadings).max(axis=0) > 1e-6))) < k:
            raise StatwrightError(f"Cannot fit {k} factors: the columns share only {found}.")
        loadings, weights = fit.loadings, np.linalg.solve(covariance, fit.loadings)
    else:
        loadings = axes[:, :k] * np.sqrt(values[:k])
        weights = axes[:, :k] if rotation == "none" else loadings / values[:k]
    rotate = _ROTATIONS.get(rotation)
    turn = factors.in_order(loadings, rotate(loadings) if rotate else np.eye(k))
    back = np.linalg.inv(turn)
    parts = loadings @ turn, weights @ back.T, back @ back.T
    return Reduction(measures, rotation, values, noise, n_clear, *parts, fit)


def _most_factors(measures: Measures, eigenvalues: Floats) -> int:
    p, n = len(eigenvalues), measures.used.n
    if p < 3 or n <= p:
        raise StatwrightError(
            "Factor analysis needs 3 columns and more complete rows than columns, but there are "
            f"{words.counted(p, 'column')} and {words.counted(n, 'row')}. Use "
            f"{option('method', 'pca')}."
        )
    if eigenvalues[-1] < 1e-10:
        relation = abs(factors.principal_axes(measures.correlation)[1][:, -1])
        tied = words.listing(np.array(measures.names)[relation > 1e-4].tolist())
        raise StatwrightError(f"Cannot fit factors: {tied} determine one another. Leave one out.")
    return max(k for k in range(1, p) if factor_df(p, k) >= 0)
