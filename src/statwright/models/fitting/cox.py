"""Cox's model, by its partial likelihood. In R: ``survival::coxph``."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import add
from typing import Any

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.engine import hashing
from statwright.engine.frames import Frame
from statwright.engine.memory import one_blas_thread
from statwright.engine.parts import Parts
from statwright.models.design import names_in, term_label
from statwright.models.fitting import cox_checks
from statwright.models.fitting.concordance import concordance
from statwright.models.fitting.fit import Decomposition, Fit, FitMethod, criteria
from statwright.models.fitting.likelihood import LikelihoodRatios, Objective
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.sandwich import sandwich
from statwright.models.fitting.timeline import Timeline, accrued, held, risk_sets, strata_of
from statwright.models.formula.arithmetic import Expression
from statwright.models.regression.model import RegressionModel
from statwright.models.survival.baseline import Baseline, baseline_of
from statwright.models.survival.model import CoxModel
from statwright.numerics.arrays import Floats, Ints, sums_by_code
from statwright.numerics.clustered import ClusterSums, products_by_code
from statwright.numerics.estimates import Estimates
from statwright.numerics.least_squares import cholesky, invert
from statwright.numerics.newton import Maximum, Surface
from statwright.numerics.risk_sets import MarkedRows, RiskSets

_WARM_ROWS, _MOST_WARM, _LONG = 50_000, 0.2, 100_000
_EVENTS_FOR_CURVES = 100_000
_REFIT_WORK, _WORK_OF_A_PASS, _NO_INFORMATION = 5e6, 3000, 1e-10


@frozen(kw_only=True)
class PartialLikelihood(Objective):
    """Its parameters weigh a design that is centred and orthonormal, and so has no intercept."""

    timeline: Timeline

    def evaluate(self, points: Sequence[Floats]) -> list[Surface]:
        return list(map(self._surface, points))

    @lazy
    def _last(self) -> dict[bytes, Surface]:
        return {}

    def _surface(self, point: Floats) -> Surface:
        if (key := point.tobytes()) not in self._last:
            sets = accrued(risk_sets(self.timeline.stretches, point), _hazards)
            self._last.clear()
            self._last[key] = sets.map(lambda own: own[0].surface(own[1][0])).reduce(add)
        return self._last[key]


def _hazards(sets: RiskSets) -> tuple[RiskSets, Floats]:
    return sets, sets.hazard[None]


@frozen
class CoxSolution:
    """The maximum of a problem's partial likelihood, and what follows from it on request."""

    problem: Problem
    basis: Decomposition
    objective: PartialLikelihood
    best: Maximum

    @classmethod
    def of(cls, problem: Problem, *, checked: bool = False) -> "CoxSolution":
        """Only one that is to be ``checked`` has a ``drift``."""
        if not events_in(problem):
            raise problem.refuse("no row that has every column ends in the event.")
        basis, likelihood = Decomposition.of(problem), problem.family.likelihood
        if basis.rank < 2 or likelihood is None:
            raise problem.refuse("every term is the same in every row used.")
        transform, size = basis.transform()[:, 1:], basis.rank - 1
        tolerance = 1e-14 * problem.n if problem.n > _LONG else 1e-21
        usual = problem.rows, likelihood, transform, np.zeros(size), np.eye(size), tolerance
        with one_blas_thread():
            timeline = Timeline.of(problem, transform, clocked=checked)
            objective = PartialLikelihood(*usual, timeline=timeline)
            start = _warm_start(objective)
            _require_information(problem, basis, objective, start)
            best = objective.maximise(start)
        if best.escape is not None:
            raise problem.refuse(_monotone(problem, basis, transform @ best.escape))
        return cls(problem, basis, objective, best)

    @lazy
    def classical_root(self) -> Floats:
        return invert(cholesky(self.best.surface.information))

    @lazy
    def risks(self) -> Parts[RiskSets]:
        return held(risk_sets(self.objective.timeline.stretches, self.best.point))

    @lazy
    def sets(self) -> Parts[tuple[RiskSets, Floats]]:
        """Each part's risk sets, with the baseline's steps summed up to each slot."""
        return held(accrued(self.risks, lambda own: (own, own.baseline_steps())))

    def score_sums(self, *keys: str) -> Parts[Frame]:
        """For each "row" or "cluster", its keys and its part in each parameter's gradient."""

        def scores(both: tuple[Any, ...]) -> Frame:
            frame, (sets, baseline) = both
            own = {str(at): row for at, row in enumerate(sets.scores(baseline))}
            return pl.DataFrame({key: frame[key] for key in keys} | own).group_by(keys).sum()

        each = self.objective.timeline.frames.beside(self.sets).map(scores)
        return hashing.summed(each, keys, self.problem.rows.table.n_rows * len(self.best.point))

    def _cluster_sums(self, places: Ints) -> ClusterSums:
        """A row's information is its expected events times its squared gap from those at risk."""
        root, count = self.classical_root, places[-1] + 1

        def own(both: tuple[Any, ...]) -> ClusterSums:
            frame, (sets, baseline) = both
            stretch, codes = sets.stretch, places[frame["cluster"].to_numpy()]
            hazard, _, *drift = baseline[:, stretch.slots.of_mark]
            gaps = root.T @ (stretch.x - np.array(drift) / np.where(hazard > 0, hazard, 1))
            # The mark of a late entry has a negative risk.
            ends, entries = (
                products_by_code(codes, count, gaps, np.maximum(sign * sets.risk * hazard, 0))
                for sign in (1, -1)
            )
            scores = sums_by_code(codes, count, sets.scores(baseline)).T @ root
            return ClusterSums(scores, ends - entries)

        return self.objective.timeline.frames.beside(self.sets).map(own).reduce(add).as_shares()

    def _sandwich_sums(self) -> dict[str, Any]:
        problem, root = self.problem, self.classical_root
        if (places := problem.cluster_places(len(root))) is not None:
            # With these skewed residuals, CR2 still claims too much if clusters differ in size.
            return {"clusters": self._cluster_sums(places).left_out()}
        if problem.errors.by_design:
            unit = ["cluster"] if problem.settings.cluster else ["cases", "row"]
            totals = self.score_sums("layer", *unit).map(lambda f: f.drop("row", strict=False))
            return {"meat": root.T @ problem.survey_units.meat(totals) @ root}
        if not problem.errors.by_cluster:
            return {}
        sums = self.score_sums("cluster").map(lambda frame: frame.drop("cluster").to_numpy())
        return {"meat": root.T @ sums.map(lambda own: own.T @ own).reduce(add) @ root}

    @lazy
    def parameters(self) -> Estimates:
        """With clusters, their covariance is Lin and Wei's sandwich, corrected if they are few."""
        classical = Estimates(self.best.point, self.classical_root)
        return sandwich(self.problem, classical, self._sandwich_sums())

    @lazy
    def model(self) -> RegressionModel:
        """It has no baseline, so it gives only hazards relative to that of the average row."""
        estimates = self.parameters.mapped(self.objective.transform)
        return self.problem.model(estimates, self.basis.relations, 1.0)

    @lazy
    def drift(self) -> cox_checks.Drift:
        """The check of proportional hazards."""
        return cox_checks.drift(
            self.objective.timeline, self.risks, self.best, self.model, self.basis
        )


def events_in(problem: Problem) -> int:
    assert problem.formula.follow_up is not None
    return round(problem.seen.spans[Expression.column(problem.formula.follow_up.status)].total)


def _warm_start(objective: PartialLikelihood) -> Floats:
    """A fit to a sample saves half of the passes over a long table."""
    share = _WARM_ROWS / objective.rows.table.n_rows
    if share > _MOST_WARM or not objective.rows.has_room(4 * share):
        return objective.start
    if not (sample := objective.timeline.thinned(share)).frames.count:
        return objective.start
    best = replace(objective, timeline=sample.gathered(), tolerance=1e-3).maximise(objective.start)
    # A parameter in which the sample is uninformative stays wherever rounding took it.
    sizes = np.linalg.eigvalsh(best.surface.information)
    return best.point if best.escape is None and sizes[0] > 1e-4 * sizes[-1] else objective.start


def _moving(problem: Problem, basis: Decomposition, direction: Floats) -> list[int]:
    """The design's columns that a direction of its coefficients moves."""
    moves = np.zeros(len(problem.design))
    moves[basis.kept] = abs(direction[basis.kept]) * cox_checks.spreads(basis)
    return np.flatnonzero(moves > 1e-3 * moves.max()).tolist()


def _require_information(
    problem: Problem, basis: Decomposition, objective: PartialLikelihood, start: Floats
) -> None:
    sizes, directions = np.linalg.eigh(objective.evaluate([start])[0].information)
    if sizes[0] <= _NO_INFORMATION * events_in(problem) / problem.n:
        columns = _moving(problem, basis, objective.to_design(directions[:, 0]))
        terms = dict.fromkeys(term_label(problem.design.regressors[at].term) for at in columns)
        among = " of one stratum" * bool(problem.formula.strata)
        raise problem.refuse(
            f"the rows{among} that are at risk at an event do not differ in "
            f"{'some mix of ' * (len(columns) > 1)}{words.listing(terms)}, so the data say nothing "
            "of its hazard ratio. Leave it out."
        )


def _monotone(problem: Problem, basis: Decomposition, escape: Floats) -> str:
    design, columns = problem.design, _moving(problem, basis, escape)
    terms = [design.regressors[at].term for at in columns]
    cause = (
        f"The likelihood keeps rising along {words.listing(design.labels[at] for at in columns)}"
    )
    labelled = [name for name in names_in(*terms) if design.variables[name].levels]
    advice = "Check that it does not restate the time or the status, or leave it out."
    if labelled:
        advice = f"Merge sparse levels, or hold it fixed with strata({labelled[0]})."
    return (
        f"a hazard ratio would be 0 or infinite. {cause} (a monotone likelihood), as when a group "
        f"has no events, or has them all before any other. {advice}"
    )


def _without_predictors(stretch: MarkedRows, *, offset: bool) -> MarkedRows:
    return replace(stretch, x=stretch.x[:0], offset=stretch.offset if offset else 0.0)


def _at_null(stretches: Parts[MarkedRows], *, offset: bool) -> Floats:
    """The log-likelihood with no slopes. With no ``offset``, also the pairs that can be ordered."""

    def sums(sets: RiskSets) -> Floats:
        height = np.sum(sets.stretch.events * sets.eta) - np.sum(sets.share * sets.logs)
        pairs = np.sum(sets.stretch.slots.events * (sets.total - sets.count))
        return np.array([height, pairs, np.sum(sets.share)])

    bare = stretches.map(partial(_without_predictors, offset=offset))
    return risk_sets(bare, np.empty(0)).map(sums).reduce(add)


def fit_cox(problem: Problem, *, checked: bool) -> Fit:
    solved, follow_up = CoxSolution.of(problem, checked=checked), problem.formula.follow_up
    objective, best, model = solved.objective, solved.best, solved.model
    classical = Estimates(model.estimates.values, objective.to_design(solved.classical_root))
    fit = Fit(FitMethod(), problem, model, classical, {})
    if not checked or follow_up is None:
        return fit
    timeline, size = objective.timeline, len(best.point)
    null, n_pairs, n_times = _at_null(timeline.stretches, offset=False)
    null = _at_null(timeline.stretches, offset=True)[0] if problem.design.offsets else null
    n_events = events_in(problem)
    share = min(_EVENTS_FOR_CURVES / min(n_events, problem.rows.table.n_rows), 1.0)

    def examined() -> tuple[dict[str, Any], Baseline | None]:
        some = timeline.thinned(share) if share < 1 else timeline
        curved = cox_checks.curvature(some, best, model, solved.basis)
        sums = {"drift": solved.drift, "curvature": curved, "curved_events": share * n_events}
        return sums, baseline_of(solved.sets, solved.parameters.root, round(n_times))

    tasks = partial(concordance, timeline.stretches, best.point, n_pairs), examined
    with one_blas_thread():
        agreed, (sums, baseline) = problem.rows.table.each(_done, tasks, "Checking the fit")
    figures = {
        "event": follow_up.event,
        "n_events": n_events,
        "concordance": agreed,
        "deviance": -2 * best.surface.value,
        "null_deviance": -2 * float(null),
        **criteria(best.surface.value, size, n_events),
    }
    work = (problem.n * size + _WORK_OF_A_PASS) * len(problem.design.terms)
    refitted = work <= _REFIT_WORK and not problem.errors.is_robust
    return replace(
        fit,
        model=CoxModel.beside(model, follow_up, strata_of(problem), baseline),
        figures=figures,
        sums=sums,
        ratios=LikelihoodRatios(objective, best, solved.classical_root) if refitted else None,
    )


def _done(task: Any) -> Any:
    return task()
