"""Generalised least squares for a series of any family, with its trend and season held fixed.

The errors are taken to be AR(1), whose correlation is found by REML and may all but reach 1. The
estimates then rest on the changes. In R: ``nlme::gls(correlation = corCAR1())``. Beside slow
predictors, a series that is held whole may also have noise on top of that.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from math import sqrt
from operator import add

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.progress import announce
from statwright.engine.memory import one_blas_thread
from statwright.engine.parts import Parts
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.linearised import Linearised, Stretch
from statwright.models.fitting.problem import Problem
from statwright.models.time_terms import GROWTH_WANDERS, Suspects, TimeTerms, Timing, choose_terms
from statwright.numerics.arrays import Floats
from statwright.numerics.estimates import Satterthwaite
from statwright.numerics.least_squares import invert
from statwright.numerics.serial import (
    LagProfile,
    LagSums,
    Leftovers,
    SerialErrors,
    correlations_to_try,
)
from statwright.numerics.wandering import ChosenErrors, chosen_errors

Source = Callable[[Linearised], Parts[Iterable[Stretch]]]
_MOST_STEPS, _SETTLED, _LONGEST_STEP = 60, 1e-4, 2.0
# On a link's scale, a term that separates the outcome is kept finite by a prior this wide.
_PRIOR_SD = 5.0
_TRUSTED, _STILL_ALIKE, _SLACK, _NARROWEST = 0.3, 0.15, 0.5, 0.85


@frozen(eq=False)
class SerialSolution:
    """``transform`` makes the whitened columns orthonormal, and ``scale`` is the errors' SD.

    ``explained`` is the share of the whitened outcome that the design adds to the held terms, and
    ``still_alike`` the autocorrelation that whitening leaves.
    """

    model: Linearised
    timing: Timing
    transform: Floats
    scale: float
    classical: Satterthwaite
    estimates: Satterthwaite
    explained: float
    still_alike: float


def solve_serial(
    fit: Fit,
    source: Source,
    possible: TimeTerms,
    columns: tuple[Sequence[int], Sequence[int]],
    *,
    is_whole: bool,
    of_rows: bool,
) -> SerialSolution:
    """From a fit that ignores time, with new coefficients for the first list of ``columns``.

    The second are those that seldom change, as the column for a law does. A source that
    ``is_whole`` gives a single stretch, and one ``of_rows`` has no means of them.
    """
    free, steps = columns
    announce("Allowing for time")
    tried = correlations_to_try(fit.problem.n)
    profile_of = partial(_profile, source, tried, fit.problem)
    for start, is_bare in _starts(fit, free):
        model, suspects = _started(fit, start, possible, free, steps)
        model = replace(model, is_local=is_bare and of_rows and model.family.is_count)
        profile, places = profile_of(model), possible.places(model.n_own, model.slopes.shape[1])
        choice = choose_terms(possible, places, profile, suspects)
        if tried[choice.at] >= _TRUSTED:
            break
    begun, at, n_levels = model.holding(choice.held), choice.at, suspects.n_intercepts
    is_slow = is_whole and suspects.are_slow(profile, choice.places)
    profile = profile.narrowed([*range(model.n_own), *choice.places, -1])
    if is_slow:
        whole, noisy = _whole(source, begun), not begun.family.is_least_squares
        slopes = slice(n_levels, begun.n_own)
        chosen = chosen_errors(profile, at, whole.columns, whole.lags, slopes, has_noise=noisy)
    else:
        chosen = ChosenErrors(SerialErrors(float(tried[at])), at, profile.doubt(at))
    own_steps = tuple(at for at in steps if at in free and fit.model.design.regressors[at].parts)
    timing = Timing(begun.held, fit.model.estimates.values, float(tried[chosen.at]), own_steps)
    at, model, by_score = chosen.at, begun, None
    if chosen.errors.nugget:
        timing = replace(timing, beneath_noise=chosen.errors)
        profile_of, at = partial(_noisy_profile, source, chosen.errors, fit.problem), 1
        profile = profile_of(model)
    if model.family.is_least_squares:
        model = replace(model, point=_step(profile, at, n_levels, np.zeros(model.width), model))
    else:
        score = profile.gain(at, _all_but_slopes(model, n_levels), range(n_levels, model.n_own))
        model, profile = _iterated(model, profile, profile_of, at, n_levels)
        if is_slow and is_bare and not model.is_local:
            by_score = score.statistic * score.df
    solve = partial(_solution, suspects=suspects, timing=timing, is_flag=fit.problem.is_flag)
    solved = solve(source, model, profile, at, chosen, by_score=by_score)
    may_grow = timing.on_changes and not timing.beneath_noise and solved.still_alike > _STILL_ALIKE
    if not (may_grow and model.family.is_least_squares and model.n_own > n_levels):
        return solved
    # The changes may wander in their turn, as those of a population do, and are whitened again.
    changes = partial(_of_changes, source, timing.correlation)
    second = _profile(changes, tried, fit.problem, begun)
    if tried[at := second.likeliest(range(model.width))] < GROWTH_WANDERS:
        return solved
    second.products[0] = profile.products[0]
    model = replace(begun, point=_step(second, at, n_levels, np.zeros(model.width), begun))
    chosen = ChosenErrors(SerialErrors(float(tried[at])), at, second.doubt(at))
    again = solve(changes, model, second, at, chosen)
    timing = replace(again.timing, of_changes=float(tried[at]))
    return replace(again, timing=timing, transform=solved.transform, scale=solved.scale)


def _whole(source: Source, model: Linearised) -> Stretch:
    ((stretch,),) = source(model).map(list).gather()
    return stretch


def _noisy_profile(
    source: Source, errors: SerialErrors, problem: Problem, model: Linearised
) -> LagProfile:
    """Its first place is that of independent errors, and its second that of these."""
    whole, kinds = _whole(source, model), [SerialErrors(0.0), errors]
    return LagProfile.of_whole(kinds, whole.columns, whole.lags, _values_a_row(problem))


def _of_changes(source: Source, correlation: float, model: Linearised) -> Parts[Iterable[Stretch]]:
    return source(model).map(lambda some: (one.as_changes(correlation) for one in some))


def _starts(fit: Fit, free: Sequence[int]) -> Iterator[tuple[Floats, bool]]:
    """A spurious slope bends a link's weights, and so hides how much carries over.

    The rows are first seen without slopes, and the fit is trusted only if little then does.
    """
    model = fit.model
    values = model.estimates.values.reshape(model.n_predictors, -1)
    if model.family.likelihood and model.design.intercept and len(free) == len(model.kept):
        yield np.outer(fit.problem.null_intercepts, np.eye(model.width)[0]), True
    yield values, False


def _started(
    fit: Fit, start: Floats, possible: TimeTerms, free: Sequence[int], steps: Sequence[int]
) -> tuple[Linearised, Suspects]:
    """The model, whose first directions are the intercepts and whose next are the steps."""
    own, root = fit.model, fit.classical.root
    model = Linearised(own.family, start, np.empty((*start.shape, 0)), possible, np.empty(0))
    if fit.separating:
        model = replace(model, added=root.shape[1] / fit.problem.n)
    lengths, unit = np.linalg.norm(root, axis=1, keepdims=True), np.eye(own.width)
    lengths[lengths == 0] = 1

    def along(moves: Floats) -> Floats:
        return np.linalg.lstsq(root / lengths, moves / lengths, rcond=1e-15)[0]

    first = [0] * own.design.intercept
    slopes = sorted({*free} - {*first}, key=lambda column: (column not in steps, column))
    moves = [np.asarray(np.kron(np.eye(len(start)), unit[:, first]))]
    moves += [np.kron(model.slopes, unit[:, [column]]) for column in slopes]
    turn = np.linalg.qr(along(np.hstack(moves)))[0]
    model = replace(model, directions=(root @ turn).reshape(*start.shape, -1))
    lead = moves[1 + slopes.index(min(slopes))] if slopes else moves[0]
    suspects = Suspects(
        n_intercepts=moves[0].shape[1],
        n_steps=len({*steps} & {*slopes}) * model.slopes.shape[1],
        coefficients=turn.T @ along(start.reshape(-1, 1))[:, 0],
        lead=turn.T @ along(lead),
        detrends=fit.problem.settings.detrends,
    )
    return model.holding(possible), suspects


def _profile(source: Source, tried: Floats, problem: Problem, model: Linearised) -> LagProfile:
    merge = partial(LagSums.merge, budget=problem.rows.table.budget)

    def step(some: Iterable[Stretch]) -> LagSums:
        sums = (LagSums.of(one.columns, one.lags, one.borrowed) for one in some)
        return reduce(merge, sums, LagSums())

    with one_blas_thread():
        return source(model).map(step).reduce(merge).profile(tried, _values_a_row(problem))


def _values_a_row(problem: Problem) -> float:
    """How many independent ones it has. Lying above each threshold overlaps with the others."""
    if not problem.family.is_ordered:
        return problem.n_predictors
    above = 1 - np.cumsum(problem.totals)[:-1] / problem.totals.sum()
    covariances = np.minimum.outer(above, above) - np.outer(above, above)
    return float(len(above) * covariances.trace() / covariances.sum())


def _step(
    profile: LagProfile, at: int, n_levels: int, penalty: Floats, model: Linearised
) -> Floats:
    """Gauss and Newton's step. The intercepts, which changes cannot show, centre the levels."""
    products, plain = profile.products[at], profile.products[0, :n_levels]
    gradient = products[:-1, -1] - penalty * model.point
    step = np.linalg.solve(products[:-1, :-1] + np.diag(penalty), gradient)
    step[:n_levels] += np.linalg.solve(plain[:, :n_levels], plain[:, -1] - plain[:, :-1] @ step)
    return step


def _iterated(
    model: Linearised,
    profile: LagProfile,
    profile_of: Callable[[Linearised], LagProfile],
    at: int,
    n_levels: int,
) -> tuple[Linearised, LagProfile]:
    """Steps until none moves a slope, each shorter by half if the last two undid each other."""
    sizes = np.ones(model.width)
    sizes[: model.n_own] = np.linalg.norm(model.directions[..., 0]) if n_levels else 0.0
    penalty = profile.products[at, -1, -1] / profile.n * (sizes / _PRIOR_SD) ** 2
    penalty[:n_levels] = 0
    share, last = 1.0, np.zeros(model.width)
    for _ in range(_MOST_STEPS):
        step, plain = _step(profile, at, n_levels, penalty, model), profile.products[0]
        if step @ plain[:-1, :-1] @ step <= _SETTLED**2 * plain[-1, -1] / profile.n:
            break
        share = share / 2 if step @ plain[:-1, :-1] @ last < 0 else min(1.25 * share, 1.0)
        last = step * min(share, _LONGEST_STEP / (np.linalg.norm(sizes * step) or 1))
        model = replace(model, point=model.point + last)
        profile = profile_of(model)
    profile.products[:, :-1, :-1] += np.diag(penalty)
    return model, profile


def _all_but_slopes(model: Linearised, n_levels: int) -> list[int]:
    return [*range(n_levels), *range(model.n_own, model.width)]


def _solution(
    source: Source,
    model: Linearised,
    profile: LagProfile,
    at: int,
    chosen: ChosenErrors,
    *,
    suspects: Suspects,
    timing: Timing,
    is_flag: bool,
    by_score: float | None = None,
) -> SerialSolution:
    """The slopes' chi-square is drawn to that which they have ``by_score``.

    A slow predictor can all but separate a label that seldom changes, and leave no residuals. Short
    of that, Wald's test of a large log odds is too weak (Hauck and Donner, 1977).
    """
    n_levels, n_own = suspects.n_intercepts, model.n_own
    df, scale = profile.n - model.width, sqrt(profile.variances([at])[0])
    transform = invert(profile.factor(at))
    # The intercepts take on the held terms' means, and so are those of the average period.
    plain, to_own = profile.products[0, :n_levels], np.eye(n_own, model.width)
    to_own[:n_levels, n_own:] = np.linalg.solve(plain[:, :n_levels], plain[:, n_own:-1])
    to_design = model.directions.reshape(-1, n_own) @ to_own
    values, root = model.start.ravel() + to_design @ model.point, to_design @ transform * scale
    slopes = (suspects.coefficients + model.point[:n_own])[n_levels:]
    left_of_them = profile.left_over(at, _all_but_slopes(model, n_levels), range(n_levels, n_own))
    gain = float(slopes @ left_of_them @ slopes)
    if by_score is not None:
        root *= max(sqrt((gain / scale**2 + _SLACK) / (by_score + _SLACK)), _NARROWEST)
    root[:, :n_levels] *= chosen.of_level
    classical = Satterthwaite(values, root, df, moves=chosen.doubt[None])
    step = partial(_leftovers, chosen.errors, transform, scale)
    with one_blas_thread():
        left = source(model).map(step).reduce(add)
    spread, doubt = left.widening(profile.n, discount=is_flag)
    robust = replace(classical, root=root @ spread, moves=np.array([*classical.moves, doubt]))
    explained = gain / (gain + scale**2 * df)
    timing = replace(timing, intercepts=model.coefficients[:, 0], effects=model.point[n_own:])
    alike = float(left.alike[1] / (left.alike[0] or 1))
    return SerialSolution(model, timing, transform, scale, classical, robust, explained, alike)


def _leftovers(
    errors: SerialErrors, transform: Floats, scale: float, some: Iterable[Stretch]
) -> Leftovers:
    found = Leftovers.none(len(transform))
    for one in some:
        white = errors.whitened(one.columns, one.lags)
        columns, residuals = transform.T @ white[:, :-1], white[:, -1] / scale
        found += Leftovers.of(columns, residuals, one.lags, one.borrowed)
    return found
