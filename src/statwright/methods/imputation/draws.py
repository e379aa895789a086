"""Drawing one column's missing values, given predictors that have a row each.

Every draw first draws the parameters, so that imputations differ by as much as they should.
"""

import numpy as np
from numpy.random import Generator

from statwright.models.families.logistic import Logistic
from statwright.models.families.multinomial import Multinomial
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.likelihoods import information
from statwright.numerics.newton import Surface, maximise

_DONORS, _RIDGE, _TIED = 10, 1e-7, 1e-6
# A prior SD of 5 on the log odds keeps a perfectly predicted label from running off.
_PRIOR_PRECISION = 1 / 25


def _normal_equations(x: Floats) -> Floats:
    return x @ x.T + _RIDGE * x.shape[1] * np.eye(len(x))


def _error(precision: Floats, rng: Generator) -> Floats:
    """A normal vector whose covariance is the inverse of this matrix."""
    return np.linalg.solve(np.linalg.cholesky(precision).T, rng.standard_normal(len(precision)))


def draw_normal(seen: Floats, y: Floats, unseen: Floats, rng: Generator) -> Floats:
    """Bayesian linear regression. In R: ``mice.impute.norm``."""
    gram = _normal_equations(seen)
    beta = np.linalg.solve(gram, seen @ y)
    residuals = y - beta @ seen
    sd = np.sqrt(residuals @ residuals / rng.chisquare(len(y) - len(seen)))
    return (beta + sd * _error(gram, rng)) @ unseen + sd * rng.standard_normal(unseen.shape[1])


def draw_donors(seen: Floats, y: Floats, unseen: Floats, rng: Generator) -> Ints:
    """Predictive mean matching with local residuals (Schenker and Taylor, 1996).

    A row among the ten nearest predictions, ties included, lends its residual, and the donor is the
    row whose value is then nearest. Copying the first row's own value would pull the imputations
    towards where the observed rows are dense.

    A Bayesian bootstrap weighs both the regression and the lenders. Drawing the coefficients
    alone, as mice does, sends a whole group to another's donors when the predictors are labels.
    """
    weights = rng.standard_exponential(len(y))
    root = np.sqrt(weights)
    rooted = seen * root
    beta = np.linalg.solve(_normal_equations(rooted), rooted @ (y * root))
    fitted, wanted = beta @ seen, beta @ unseen
    # Rounding makes equal rows tie whatever order their sums were taken in.
    order = np.argsort(fitted.round(9), kind="stable")
    ordered = np.pad(fitted[order], _DONORS, constant_values=np.inf)
    fitted = ordered[_DONORS:-_DONORS]
    around = np.searchsorted(fitted, wanted)[:, None] + np.arange(2 * _DONORS)
    reach = np.sort(abs(ordered[around] - wanted[:, None]), axis=1)[:, _DONORS - 1] + _TIED
    first, last = np.searchsorted(fitted, wanted - reach), np.searchsorted(fitted, wanted + reach)
    below = np.concatenate([[0], np.cumsum(weights[order])])
    chosen = below[first] + rng.random(len(wanted)) * (below[last] - below[first])
    lender = np.clip(np.searchsorted(below, chosen, side="right") - 1, 0, len(y) - 1)
    drawn, rising = wanted + y[order[lender]] - fitted[lender], np.argsort(y, kind="stable")
    return rising[np.searchsorted((y[rising[:-1]] + y[rising[1:]]) / 2, drawn)]


def draw_utilities(
    seen: Floats, y: Floats, unseen: Floats, start: Floats, rng: Generator
) -> tuple[Floats, Floats]:
    """Bayesian logistic regression. In R: ``mice.impute.logreg`` and ``mice.impute.polyreg``.

    Gives each level's log odds plus Gumbel noise, whose greatest is a draw of the level; and the
    fitted coefficients, from which the next round can ``start``.
    """
    likelihood = Logistic() if len(start) == len(seen) else Multinomial()
    prior = np.tile([1e-4] + [_PRIOR_PRECISION] * (len(seen) - 1), len(start) // len(seen))

    def posterior(point: Floats) -> Surface:
        found = likelihood.derivatives(point.reshape(-1, len(seen)) @ seen, y)
        return Surface(
            float(found.log_likelihood.sum() - prior @ point**2 / 2),
            (found.slope @ seen.T).ravel() - prior * point,
            information(seen, found, None) + np.diag(prior),
        )

    best = maximise(posterior, start, tolerance=0.01)
    drawn = (best.point + _error(best.surface.information, rng)).reshape(-1, len(seen))
    odds = np.vstack([np.zeros(unseen.shape[1]), drawn @ unseen])
    return odds + rng.gumbel(size=odds.shape), best.point


def draw_jointly(x: Floats, patterns: list[tuple[Ints, Ints]], rng: Generator) -> None:
    """One round of data augmentation (Schafer, 1997), in place. In R: ``norm::da.norm``.

    Each pattern is the columns that some rows lack, and those rows.
    """
    size, n = x.shape
    mean = x.mean(axis=1)
    bartlett = np.tril(rng.standard_normal((size, size)), -1)
    bartlett += np.diag(np.sqrt(rng.chisquare(n - 1 - np.arange(size))))
    root = np.linalg.solve(np.linalg.cholesky(_normal_equations(x - mean[:, None])).T, bartlett)
    precision = root @ root.T
    mean += _error(precision, rng) / np.sqrt(n)
    for columns, rows in patterns:
        own = precision[np.ix_(columns, columns)]
        noise = np.linalg.cholesky(own) @ rng.standard_normal((len(columns), len(rows)))
        pull = precision[columns] @ (x[:, rows] - mean[:, None])
        x[np.ix_(columns, rows)] += np.linalg.solve(own, noise - pull)
