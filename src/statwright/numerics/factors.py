"""Components and common factors of a covariance matrix. Loadings have a column for each."""

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats
from statwright.numerics.estimates import JointTest

LEAST_UNIQUENESS = 0.005
_STARTS = 5


def principal_axes(covariance: Floats) -> tuple[Floats, Floats]:
    """The variances and directions, largest first. In R: ``eigen``."""
    values, vectors = np.linalg.eigh(covariance)
    return np.where(values > 1e-14 * values[-1], values, 0)[::-1], vectors[:, ::-1]


def noise_eigenvalues(n: int, p: int, rng: np.random.Generator) -> Floats:
    """Horn's parallel analysis: the 95th percentiles for the correlations of unrelated columns.

    Bartlett's decomposition draws each sample's covariance at a cost that does not grow with n.
    """
    rank, draws = min(n - 1, p), []
    for _ in range(int(np.clip(20_000 // p, 20, 200))):
        root = np.tril(rng.normal(size=(p, rank)), -1)
        root[range(rank), range(rank)] = np.sqrt(rng.chisquare(n - 1 - np.arange(rank)))
        root /= np.linalg.norm(root, axis=1, keepdims=True)
        draws.append(np.linalg.eigvalsh(root @ root.T)[::-1])
    return np.quantile(draws, 0.95, axis=0)


def factor_df(p: int, k: int) -> int:
    return ((p - k) ** 2 - p - k) // 2


@frozen(eq=False)
class Factors:
    loadings: Floats
    uniquenesses: Floats
    discrepancy: float

    def statistic(self, n: int) -> float:
        """The likelihood ratio chi-square, with Bartlett's correction."""
        p, k = self.loadings.shape
        return (n - 1 - (2 * p + 5) / 6 - 2 * k / 3) * self.discrepancy


def fit_factors(correlation: Floats, k: int, rng: np.random.Generator) -> Factors:
    """Maximum likelihood, as Jöreskog (1967) has it, from several starts. In R: ``factanal``."""
    from scipy.optimize import minimize

    p = len(correlation)

    def given(psi: Floats) -> Factors:
        root = np.sqrt(psi)
        values, vectors = principal_axes(correlation / np.outer(root, root))
        loadings = root[:, None] * vectors[:, :k] * np.sqrt(np.maximum(values[:k] - 1, 0))
        rest = np.append(np.minimum(values[:k], 1), values[k:])
        return Factors(loadings, psi, float(np.sum(rest - np.log(rest) - 1)))

    def objective(psi: Floats) -> tuple[float, Floats]:
        fit = given(psi)
        return fit.discrepancy, (np.sum(fit.loadings**2, axis=1) + psi - 1) / psi**2

    usual = (1 - k / (2 * p)) / np.linalg.inv(correlation).diagonal()
    starts = [usual, *rng.uniform(0.1, 0.9, (_STARTS - 1 if p <= 100 else 0, p))]
    bounds, options = [(LEAST_UNIQUENESS, 1)] * p, {"ftol": 1e-15, "gtol": 1e-9, "maxiter": 1_000}
    runs = [
        minimize(objective, np.clip(s, *bounds[0]), jac=True, bounds=bounds, options=options)
        for s in starts
    ]
    least = min(run.fun for run in runs)
    return given(next(run.x for run in runs if run.fun <= least + 1e-7))


def varimax(loadings: Floats) -> Floats:
    """The rotation that makes each column load on few factors, with Kaiser's normalisation."""
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    unit, turn = loadings / np.where(lengths > 0, lengths, 1), np.eye(loadings.shape[1])
    for _ in range(1_000):
        before = turn.copy()
        # Turning one plane at a time, by Kaiser's angle, cannot stall at a symmetric start.
        for pair in map(list, zip(*np.triu_indices(len(turn), 1), strict=True)):
            squares = (unit @ turn[:, pair] @ np.array([1, 1j])) ** 2
            angle = np.angle(np.sum(squares**2) - np.sum(squares) ** 2 / len(unit)) / 4
            cos, sin = np.cos(angle), np.sin(angle)
            turn[:, pair] = turn[:, pair] @ np.array([[cos, -sin], [sin, cos]])
        if abs(turn - before).max() < 1e-11:
            break
    return turn


def promax(loadings: Floats) -> Floats:
    """The same, then slanted toward the fourth powers, which lets the factors correlate."""
    turn = varimax(loadings)
    upright = loadings @ turn
    slant = np.linalg.lstsq(upright, upright * abs(upright) ** 3)[0]
    return turn @ slant * np.sqrt(np.linalg.inv(slant.T @ slant).diagonal())


def oblimin(loadings: Floats) -> Floats:
    """Direct quartimin, the better of two starts. In R: ``GPArotation::oblimin``."""
    unit = loadings / np.sqrt(np.mean(np.sum(loadings**2, axis=1)))
    runs = (_quartimin(unit, start) for start in (np.eye(unit.shape[1]), varimax(unit)))
    _, axes = min(runs, key=lambda run: round(run[0], 9))
    return np.asarray(np.linalg.inv(axes).T, dtype=np.float64)


def _quartimin(loadings: Floats, start: Floats) -> tuple[float, Floats]:
    """The least criterion near the start, and the factors' axes there, each of length 1."""
    from scipy.optimize import minimize

    def objective(flat: Floats) -> tuple[float, Floats]:
        lengths = np.linalg.norm(flat.reshape(start.shape), axis=0)
        axes = flat.reshape(start.shape) / lengths
        inverse = np.linalg.inv(axes)
        pattern = loadings @ inverse.T
        others = np.sum(pattern**2, axis=1, keepdims=True) - pattern**2
        slope = -(pattern.T @ (pattern * others) @ inverse).T
        slope -= axes * np.sum(axes * slope, axis=0)
        return float(np.sum(pattern**2 * others) / 4), (slope / lengths).ravel()

    options = {"ftol": 0, "gtol": 1e-11, "maxiter": 5_000}
    best = minimize(objective, start.ravel(), jac=True, method="L-BFGS-B", options=options)
    axes = best.x.reshape(start.shape)
    return float(best.fun), axes / np.linalg.norm(axes, axis=0)


def sampling_adequacy(correlation: Floats) -> tuple[float, Floats]:
    """Kaiser, Meyer and Olkin's measure, overall and for each column. In R: ``psych::KMO``."""
    precision, apart = np.linalg.inv(correlation), 1 - np.eye(len(correlation))
    partial = precision**2 / np.outer(precision.diagonal(), precision.diagonal())
    shared, own = (np.sum(squares * apart, axis=0) for squares in (correlation**2, partial))
    with np.errstate(invalid="ignore"):
        return float(shared.sum() / (shared + own).sum()), shared / (shared + own)


def sphericity(correlation: Floats, n: int) -> JointTest:
    """Bartlett's test that no columns are correlated. In R: ``psych::cortest.bartlett``."""
    p = len(correlation)
    statistic = -(n - 1 - (2 * p + 5) / 6) * float(np.linalg.slogdet(correlation)[1])
    return JointTest(max(statistic, 0), p * (p - 1) // 2)


def in_order(loadings: Floats, turn: Floats) -> Floats:
    """The rotation, arranged so that the strongest factor is first and each points mostly up."""
    turned = loadings @ turn
    order = np.argsort(-np.sum(turned**2, axis=0).round(12), kind="stable")
    sums = turned.sum(axis=0)
    even = abs(sums) <= 1e-9 * abs(turned).sum(axis=0)
    return (turn * np.where(np.where(even, turned[0], sums) < 0, -1, 1))[:, order]
