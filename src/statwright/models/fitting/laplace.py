"""A family with a likelihood and random terms, by Laplace's approximation. In R: ``glmmTMB``."""

from dataclasses import replace
from math import inf, isfinite, nan, sqrt

import numpy as np

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.progress import announce
from statwright.models.design import term_label
from statwright.models.fitting.covariances import Covariances
from statwright.models.fitting.fit import Fit, FitMethod, criteria
from statwright.models.fitting.generalised import fit_generalised
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.residuals import Working
from statwright.models.fitting.rows import DesignBlock
from statwright.models.fitting.unit_residuals import finished_fit
from statwright.models.fitting.units import GroupedProblem, weighted_rows
from statwright.models.mixed.model import UnitEffects
from statwright.numerics.arrays import Floats
from statwright.numerics.ascent import Height
from statwright.numerics.effects import EffectFactor
from statwright.numerics.estimates import Estimates
from statwright.numerics.likelihoods import Likelihood

_MOST_STEPS, _MOST_HALVINGS, _SETTLED, _NUDGE = 60, 30, 1e-10, 1e-4
# An extra parameter adds nothing to the variance once its own parameter is below this.
_NEGLIGIBLE = 1e-3


@frozen
class _Mode:
    """The likeliest standard effects, and the factor of their precision there."""

    roots: list[Floats]
    factor: EffectFactor
    standard: Floats
    eta: Floats

    @property
    def effects(self) -> Floats:
        return self.factor.root @ self.standard


class _Laplace:
    """A point has the coefficients of ``x``, then the covariances' parameters, then the extras'.

    Each extra is ``unit / sinh²`` of its parameter, so that infinity is an ordinary maximum at 0.
    """

    def __init__(self, covariances: Covariances, rows: DesignBlock) -> None:
        grouped, problem = covariances.grouped, covariances.grouped.problem
        assert problem.family.likelihood is not None
        self.covariances, self.rows, self.layout = covariances, rows, grouped.layout
        self.simplest, self.extras = problem.family.likelihood, list(problem.family.extras)
        self.mass = np.ones(len(rows)) if rows.mass is None else rows.mass
        self.transform = grouped.basis.transform() * sqrt(self.mass.sum())
        self.x, self.z = self.transform.T @ rows.x, grouped.design.matrix(*rows.grouped)
        self.unit = float(np.average(rows.y, weights=self.mass))
        self.ends = np.cumsum([len(self.x), len(covariances.start)])
        self.last = np.zeros(self.layout.size)

    def likelihood(self, parameters: Floats) -> Likelihood:
        values = (self.unit / size**2 if size else inf for size in np.sinh(parameters).tolist())
        return replace(self.simplest, **dict(zip(self.extras, values, strict=True)))

    def terms(self, likelihood: Likelihood, eta: Floats) -> Floats:
        """Each row's log-likelihood beside a perfect fit, its slope and its curvature."""
        found = likelihood.derivatives(eta[None], self.rows.y)
        return self.mass * np.array([found.log_likelihood, found.slope[0], found.curvature[0, 0]])

    def factor(self, weights: Floats, roots: list[Floats]) -> EffectFactor:
        return EffectFactor(self.layout, weighted_rows(self.z, weights) @ self.z, roots)

    def mode(self, likelihood: Likelihood, fixed: Floats, roots: list[Floats]) -> _Mode | None:
        """By Newton's method, from the effects that were last found."""
        root = self.layout.repeated(roots)
        standard = (
            self.layout.repeated([np.asarray(np.linalg.inv(own)) for own in roots]) @ self.last
        )
        eta = fixed + self.z @ self.last
        here, before = self.terms(likelihood, eta), inf
        for _ in range(_MOST_STEPS):
            factor = self.factor(here[2], roots)
            step = factor.solve(root.T @ (self.z.T @ here[1]) - standard)
            move = self.z @ (root @ step)
            if (length := abs(move).max()) < _SETTLED or before / 2 < length < sqrt(_SETTLED) / 100:
                self.last = root @ (standard + step)
                return _Mode(roots, factor, standard + step, eta + move)
            height, before = here[0].sum() - standard @ standard / 2, length
            for _ in range(_MOST_HALVINGS):
                there, moved = self.terms(likelihood, eta + move), standard + step
                if abs(move).max() < 1e-3 or there[0].sum() - moved @ moved / 2 > height:
                    break
                step, move = step / 2, move / 2
            standard, eta, here = standard + step, eta + move, there
        return None

    @np.errstate(over="ignore", invalid="ignore")
    def __call__(self, point: Floats) -> Height[_Mode] | None:
        """The gradient allows for the mode's moving, and the weights' with it."""
        coefficients, parameters, extras = np.split(point, self.ends)
        likelihood, roots = self.likelihood(extras), self.covariances.roots(parameters)
        try:
            mode = self.mode(likelihood, self.rows.shifted(coefficients @ self.x), roots)
        except np.linalg.LinAlgError:
            return None
        if mode is None:
            return None
        factor, eta, standard = mode.factor, mode.eta, mode.standard
        logs, slopes, weights = self.terms(likelihood, eta)
        above, below = (self.terms(likelihood, eta + nudge)[2] for nudge in (_NUDGE, -_NUDGE))
        variances = factor.variances(self.z)
        drag = -variances * (above - below) / (4 * _NUDGE)
        dragged = factor.solve(factor.root.T @ (self.z.T @ drag))
        carried = self.z @ (factor.root @ dragged)
        parts = factor.unit_covariances(), self.layout.split(standard), self.layout.split(dragged)
        squares = [
            block.sum(axis=0) + own.T @ (own + other) + other.T @ own
            for block, own, other in zip(*parts, strict=True)
        ]

        def first_order(extras: Floats) -> float:
            """The part of the value that an extra parameter moves, directly or by the mode."""
            other = self.likelihood(extras)
            logs, slopes, weights = self.terms(other, eta)
            return logs.sum() + self.perfect(other) + carried @ slopes - variances @ weights / 2

        nudges = _NUDGE * np.eye(len(extras))
        gradient = np.hstack(
            [
                self.x @ (slopes + drag - weights * carried),
                self.covariances.gradient(parameters, squares),
                [
                    (first_order(extras + n) - first_order(extras - n)) / (2 * _NUDGE)
                    for n in nudges
                ],
            ]
        )
        penalty = (standard @ standard + factor.log_determinant) / 2
        value = float(logs.sum() + self.perfect(likelihood) - penalty)
        watched = self.covariances.spreads(roots, 1.0)
        return Height(point, value, gradient, watched, mode) if isfinite(value) else None

    def perfect(self, likelihood: Likelihood) -> float:
        return float(
            self.rows.counted(likelihood.saturated_in(self.rows.y, self.rows.weights)).sum()
        )

    def guess(self, point: Floats) -> Floats:
        """The coefficients' information at these covariances, beside a rough one for the rest."""
        coefficients, parameters, extras = np.split(point, self.ends)
        eta = self.rows.shifted(coefficients @ self.x)
        weights = self.terms(self.likelihood(extras).scoring(), eta)[2]
        factor = self.factor(weights, self.covariances.roots(parameters))
        white = factor.whitened(factor.root.T @ (self.z.T @ (self.x * weights).T))
        rest = np.append(self.covariances.information, np.full(len(extras), self.mass.sum() / 2))
        guess = np.diag(np.append(np.zeros(len(self.x)), rest))
        guess[: len(self.x), : len(self.x)] = (self.x * weights) @ self.x.T - white.T @ white
        return guess


def _gathered(grouped: GroupedProblem) -> DesignBlock:
    problem, width = grouped.problem, sum(width for _, width in grouped.design.shapes)
    table, what = problem.rows.table, f"every row of {problem.family.noun} with random terms"
    table.budget.afford(8 * table.n_rows * (2 * len(problem.design) + 4 * width + 8), what)
    rows = DesignBlock.joined(problem.rows.fold(lambda block: [block]))
    for one, units in zip(grouped.design.groupings, rows.grouped[1], strict=True):
        some = np.empty(one.n_units)
        some[units] = rows.y
        if one.n_units < problem.n and np.array_equal(some[units], rows.y):
            raise problem.refuse(
                f"{problem.outcome.name} is the same in all rows of a level of {one.label}, so "
                "its rows are copies of one case. Fit one row for each level instead."
            )
    return rows


def _plain_fit(problem: Problem) -> Fit:
    """The fit without random terms, where the search starts."""
    fit = fit_generalised(problem, checked=False)
    if fit.method.penalised:
        raise problem.refuse(
            f"there is separation: {words.listing(map(term_label, fit.separating)) or 'it'} can "
            f"tell some values of {problem.outcome.name} apart without error, so no finite "
            "estimate exists. Merge sparse levels, or leave the term out."
        )
    return fit


def fit_laplace(problem: Problem, *, checked: bool) -> Fit:
    grouped = GroupedProblem.of(problem)
    basis, covariances, rows = grouped.basis, Covariances.of(grouped), _gathered(grouped)
    laplace, plain = _Laplace(covariances, rows), _plain_fit(problem)
    announce("Estimating the variances")
    kept, transform, rank = basis.kept, laplace.transform, basis.rank
    start = np.hstack(
        [
            np.linalg.solve(transform[kept], plain.model.estimates.values[kept]),
            covariances.start,
            [
                np.arcsinh(sqrt(laplace.unit / v / 2 + 0.1))
                for v in plain.model.family.extras.values()
            ],
        ]
    )
    summit = covariances.climb(laplace, start, laplace.guess(start))
    mode, (coefficients, _, extras) = summit.top.state, np.split(summit.top.point, laplace.ends)
    extras = np.where(abs(extras) < _NEGLIGIBLE, 0.0, extras)
    likelihood = laplace.likelihood(extras)
    logs, slopes, weights = laplace.terms(likelihood.scoring(), mode.eta)
    weighted = weighted_rows(laplace.z, weights)
    factor = EffectFactor(grouped.layout, gram := weighted @ laplace.z, mode.roots)
    pulls = factor.root @ factor.solve(factor.root.T @ (weighted @ rows.x.T))
    effects = UnitEffects(
        grouped.design, grouped.layout, tuple(mode.roots), 1.0, mode.effects, pulls, gram
    )
    variation = covariances.variation(summit, effects, mode.factor.unit_covariances(), inf)
    root = summit.root[:rank]
    if summit.is_flat or not summit.converged:
        root = np.linalg.cholesky(np.linalg.inv(laplace.guess(summit.top.point)[:rank, :rank]))
    estimates = Estimates(transform @ coefficients, transform @ root)
    figures = {"deviance": -2 * logs.sum(), **vars(likelihood)}
    errors = np.linalg.norm(summit.root[laplace.ends[1] :], axis=1)
    for name, at, error in zip(laplace.extras, extras.tolist(), errors, strict=True):
        figures[f"{name}_std_error"] = 2 * figures[name] * error / abs(np.tanh(at)) if at else nan
    figures |= criteria(summit.top.value, len(start), problem.n)
    pearson = float(np.sum(slopes**2 / np.maximum(weights, 1e-30)))
    dispersion = nan if problem.family.has_levels else pearson / (problem.n - rank or nan)
    figures |= {} if problem.family.has_levels else {"dispersion": dispersion}
    model = problem.model(estimates, basis.relations, dispersion)
    title = f"{problem.family.title} with random terms, by Laplace's approximation"
    fit = Fit(
        FitMethod("mixed_", title),
        grouped.problem,
        replace(model, family=replace(problem.family, likelihood=likelihood)),
        estimates,
        figures,
        Working(estimates.values, basis.transform(), likelihood.scoring()),
        {name: plain.sums[name] for name in plain.sums.keys() & {"positive", "trials"}},
    )
    return finished_fit(fit, variation, factor if checked else None)
