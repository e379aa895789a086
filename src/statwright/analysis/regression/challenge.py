"""The trial of a regression's leading coefficients."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import inf, isfinite, nan

import numpy as np

from statwright.analysis.regression.checks import influential_rows
from statwright.analysis.regression.coded_groups import CodedGroups
from statwright.analysis.regression.examined import ExaminedFit
from statwright.analysis.regression.records import verdict_of
from statwright.analysis.regression.request import RegressionRequest
from statwright.analysis.regression.variation_challenge import UnitChallenge
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.result import Result
from statwright.core.spelling import option
from statwright.methods.association import binned
from statwright.methods.challenge import balance, sizes
from statwright.methods.challenge.battery import Challenge
from statwright.methods.challenge.case_roles import SeriesScale
from statwright.methods.challenge.claim import Claim, RowScore, TrialCases
from statwright.methods.challenge.hazards import HazardClaim, try_hazard
from statwright.methods.challenge.holding import OwnModel
from statwright.methods.challenge.occasions import Occasions
from statwright.methods.challenge.reversals import LEFT
from statwright.methods.challenge.strata import Strata
from statwright.methods.verdict import Interval, Verdict
from statwright.models.absorbed.effects import Absorption
from statwright.models.design import DesignMatrix, names_in, term_label
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.fitting import fit_model
from statwright.models.fitting.problem import Problem
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Formula, Term
from statwright.models.regression.model import Coefficient, RegressionModel
from statwright.numerics.arrays import Floats
from statwright.numerics.fold import Batch
from statwright.numerics.moments import Moments
from statwright.table.column import Column
from statwright.table.table import Table

_MOST_CLAIMS, _MOST_COEFFICIENTS, _MOST_LEVELS = 3, 100, 60
_RESTATES = 0.999


@frozen
class _Readable:
    """A coefficient that can be read alone: its columns are in no other term."""

    fit: Fit
    term: Term
    coefficient: Coefficient
    verdict: Verdict

    def claim(self) -> Claim:
        problem, design = self.fit.problem, self.fit.model.design
        index, names = self.coefficient.column, tuple(problem.formula.names)
        ((factor, level),) = design.regressors[index].parts
        x, y = RowScore(factor), RowScore(problem.formula.outcome)
        if level is not None:
            levels = design.variables[factor.name].levels
            x = RowScore(factor, level, names=(levels[level], levels[0]))
        if problem.family.is_binary:
            y = RowScore(y.expression, problem.rows.encoder.event, names=problem.outcome.levels[1:])
        elif problem.family.has_slopes_by_level:
            code = self.coefficient.predictor + 1
            y = RowScore(y.expression, code, 0, (problem.outcome.levels[code],))
        rest = [i for i in self.fit.model.columns_of(*design.terms) if i != index]
        if absorption := problem.rows.encoder.absorption:
            covariates = partial(_beside_levels, design, absorption, index, rest)
            return Claim(y, x, "slope", (*names, *absorption.names), covariates, self.verdict)
        if not rest and len(names) == 2:
            return Claim(y, x, verdict=self.verdict)
        covariates, is_full = partial(_columns, design, rest), not problem.used.n_dropped
        return Claim(y, x, "slope", names, covariates, self.verdict, is_full)

    def refitted(self, table: Table, formula: Formula | None = None) -> Verdict:
        return self.verdict_in(fit_model(self.fit.problem.again(table, formula)).model)

    def verdict_in(self, model: RegressionModel) -> Verdict:
        labels, own = model.design.labels, self.coefficient
        if own.term not in labels or model.outcome != self.fit.model.outcome:
            return Verdict()
        contrast = model.contrast_of(labels.index(own.term), own.predictor)
        return Verdict.of(model.estimates.estimate(contrast), self.fit.problem.settings.level)

    def own_model(self) -> OwnModel | None:
        """None if a straight line through the rows gives this very coefficient."""
        problem, term = self.fit.problem, self.coefficient.term
        is_linear, ratio = problem.family.is_least_squares, problem.family.link.ratio
        is_special = problem.errors.serial or problem.formula.offsets or self.fit.variation
        timing = self.fit.timing
        if is_linear and not (
            is_special
            or problem.errors.by_period
            or (timing and (timing.of_means or timing.within))
        ):
            return None
        what = f"the {ratio or 'coefficient'} of {term}"
        return OwnModel(what, self.holding, is_ratio=bool(ratio), is_linear=is_linear)

    def holding(self, strata: Strata) -> Verdict | None:
        """The coefficient with these columns added, or None if they have too many levels."""
        table, formula = self.fit.problem.rows.table, self.fit.problem.formula
        columns = [table.column(name) for name in strata.names]
        if any(len(c.levels) > _MOST_LEVELS or c.type in ("text", "identifier") for c in columns):
            return None
        terms = [*((Expression.column(n),) for n in strata.names), *map(_product, strata.products)]
        try:
            held = self.refitted(table, replace(formula, terms=(*formula.terms, *terms)))
            # A number may act along a curve, which its bins follow.
            if strata.cuts is not None and held.estimate / (self.verdict.estimate or nan) > LEFT:
                bins = table.free_name(f"bins of {strata.name}")
                terms = [*terms * (strata.trends is not None), (Expression.column(bins),)]
                table = binned(table, strata.name, strata.cuts, into=bins)
                held = self.refitted(table, replace(formula, terms=(*formula.terms, *terms)))
        except StatwrightError:
            return Verdict()
        return held


def _product(names: tuple[str, str]) -> Term:
    first, second = map(Expression.column, names)
    return (
        (first, second)
        if first != second
        else (Expression("I", (Expression("*", (first, first)),)),)
    )


def _columns(design: DesignMatrix, which: list[int], batch: Batch) -> Floats:
    with np.errstate(all="ignore"):
        return design.matrix(batch.columns, len(batch))[which]


def _beside_levels(
    design: DesignMatrix, absorption: Absorption, index: int, rest: list[int], batch: Batch
) -> Floats:
    """With the levels' part of x held fixed, its slope is that within them (Mundlak, 1978)."""
    fitted = absorption.fitted(absorption.codes(batch.columns))
    return np.vstack([_columns(design, rest, batch) - fitted[rest], fitted[[index, -1]]])


def _readable(examined: ExaminedFit) -> Iterator[_Readable]:
    """The clearest coefficient of each term that stands alone, in the formula's order."""
    design, records = examined.fit.model.design, examined.coefficients
    tested = [
        one
        for one, record in records.items()
        if isfinite(record["p_value"]) and record["std_error"] and record["reading"]
    ]

    def clarity(one: Coefficient) -> float:
        """By the classical error, since the robust one of a tiny group can be far too small."""
        return round(
            abs(records[one]["estimate"]) / (records[one]["std_error_classical"] or inf), 6
        )

    for term, columns in design.terms.items():
        others = set(names_in(*(other for other in design.terms if other != term)))
        own = [one for one in tested if one.column in columns]
        if own and len(term) == 1 and others.isdisjoint(term[0].names):
            clearest = max(own, key=clarity)
            yield _Readable(examined.fit, term, clearest, verdict_of(records[clearest]))


def challenged_regression(
    result: Result, examined: ExaminedFit, request: RegressionRequest
) -> Result:
    problem, randomized = examined.fit.problem, request.randomized
    formula, table, width = problem.formula, _as_modelled(problem), len(problem.design)
    if randomized and (formula.has_dot or not formula.terms or len(formula.terms[0][0].names) != 1):
        raise StatwrightError(
            f"With {option('randomized', True)}, write the assigned treatment as the first term."
        )
    if not formula.terms:
        return result
    test = Challenge.of(
        table,
        [*formula.names, *problem.settings.absorb],
        problem.settings.level,
        request.seed,
        width,
    )
    unfit = {*problem.settings.columns, *_restating_counts(test, formula.outcome)}
    unfit.discard(table.structure.cluster or "")
    test.others[:] = [name for name in test.others if name not in unfit]
    p_values = {term: np.fmin(row["p_value"], 1) for term, row in examined.terms.items()}
    lead = min(p_values, key=p_values.__getitem__) if formula.has_dot else formula.terms[0]
    clear = bool(p_values.get(lead, 1) < test.alpha)
    is_lost = lead in examined.terms and not examined.terms[lead]["df"]
    if randomized and is_lost:
        raise StatwrightError(
            f"The effect of {term_label(lead)} cannot be told from the rest of the model. If it "
            "was assigned to whole groups of rows, write them as a random term, or give them as "
            f"{option('cluster')}."
        )
    # The clearest of a dot's terms is no claim unless they pass together.
    if formula.has_dot and len(p_values) > 1 and examined.overall["p_value"] >= test.alpha:
        return result
    claims = list[_Readable]()
    if request.challenge:
        readable = list(_readable(examined)) if problem.design.intercept else []
        claims = [c for c in readable if c.term == lead]
        claims += [c for c in readable if c.term != lead and p_values[c.term] < test.alpha]
        if width > _MOST_COEFFICIENTS:
            test.trial.skipped.append("the challenges, which take long on a model this large")
        else:
            if is_lost:
                test.trial.skipped.append(f"challenging {term_label(lead)}, which has no test")
            elif not claims or claims[0].term != lead:
                test.trial.skipped.append("challenging terms that are curved or interact")
            _try(test, claims, lead, request)
        if claims and claims[0].term == lead and len(problem.design.terms[lead]) == 1:
            size = _size(test, claims[0], examined.coded.get(lead))
            test.by_size(size, claims[0].claim().subjects, clear=clear)
    if randomized:
        arm, outcome = lead[0].names[0], formula.outcome.names[0]
        watched = [*formula.outcome.names, *formula.follow_up.columns] if formula.follow_up else []
        watched += formula.outcome.names if formula.outcome.trials else ()
        others = [
            name for name in (*formula.names, *test.others) if name not in (arm, outcome, *watched)
        ]
        others = [name for name in others if name not in formula.groups]
        balance.randomized(test.trial, table, arm, outcome, others, clear=clear)
    # Adjusted means make a claim of their own, which the challenges have not tried.
    is_overruled = lead in examined.coded and examined.coded[lead].overrules
    stands = (
        clear
        and not is_overruled
        and any(c.term == lead for c in claims)
        and not request.question.is_of_means
    )
    return test.trial.applied(result, clear=stands)


def _as_modelled(problem: Problem) -> Table:
    """The table with the units and the weights that the model has, however they were given."""
    table, settings = problem.rows.table, problem.settings
    coarsest = min(problem.formula.groups, key=lambda n: len(table.column(n).levels), default=None)
    cluster, weights = settings.cluster or coarsest, settings.weights or settings.survey_weights
    return replace(table, structure=replace(table.structure, cluster=cluster, weights=weights))


def _restating_counts(test: Challenge, outcome: Expression) -> Iterator[str]:
    """Other columns that hold the successes, the failures, the trials or the share once more."""
    if outcome.trials is None:
        return
    batch = test.cases.batch.take(test.cases.batch.present(*outcome.names))
    share, trials = np.broadcast_arrays(
        outcome.evaluate(batch.columns), outcome.trials.evaluate(batch.columns)
    )
    parts = np.array([share, trials, share * trials, (1 - share) * trials])
    for name in {*test.others} & {*test.cases.table.names("number")}:
        known = batch.present(name)
        with np.errstate(all="ignore"):
            if known.sum() > 2 and np.any(
                abs(np.corrcoef(batch[name][known], parts[:, known])[0, 1:]) > _RESTATES
            ):
                yield name


def _try(whole: Challenge, claims: list[_Readable], lead: Term, request: RegressionRequest) -> None:
    chosen = claims[: 1 if whole.cases.is_sample else _MOST_CLAIMS]
    if rest := [one.coefficient.term for one in claims[len(chosen) :]]:
        whole.trial.skipped.append(f"challenging {words.listing(rest, most=3)}")
    for one in chosen:
        claim, problem = one.claim(), one.fit.problem
        test = whole.on_scale(SeriesScale.of(one.fit.timing, one.coefficient.column))
        model = one.own_model()
        held = not (request.randomized and one.term == lead)
        if problem.family.is_duration:
            hazard = HazardClaim(
                problem.formula, problem.settings, one.coefficient.term, names_in(one.term)
            )
            try_hazard(test, problem.rows.table, hazard, holding=held, leads=one.term == lead)
            continue
        if held:
            apart, of_each = _by_trial(test, claim) if problem.family.has_trials else (test, claim)
            leads, clear = one.term == lead, one.verdict.p_value < test.alpha
            apart.by_other_columns(
                of_each, clear=clear, n_claims=len(chosen), leads=leads, model=model
            )
            if leads and clear and len(problem.formula.terms) == 1 and claim.y.expression.name:
                test.by_chosen_extremes(_occasions(test, claim), claim.subjects)
        if one.fit.variation:
            UnitChallenge(test, one.fit, one.coefficient, claim, one.verdict_in).run()
            continue
        # Only a fit to the complete rows can be made again without some of them.
        if request.missing != "drop":
            continue
        what, suspected = f"the coefficient of {one.coefficient.term}", influential_rows(one.fit)
        rests_on_rows = test.by_influential_rows(claim, one.refitted, what, suspected)
        if one.term == lead:
            if not (model or rests_on_rows or problem.settings.absorb):
                test.by_ranks_on_a_line(claim)
            if not (problem.family.has_trials or problem.settings.absorb):
                test.by_imputation(claim, problem.used.n_dropped)


def _occasions(test: Challenge, claim: Claim) -> Occasions | None:
    occasion = claim.x.expression.name
    return Occasions.within_units(test.cases, claim.y.label, occasion) if occasion else None


def _by_trial(test: Challenge, claim: Claim) -> tuple[Challenge, Claim]:
    """The same challenge, with a row for each row's successes and one for its failures."""
    outcome, batch = claim.y.expression, test.cases.batch
    assert outcome.trials is not None
    places = np.flatnonzero(batch.present(*outcome.names))
    batch = batch.take(places)
    trials = batch.counts * outcome.trials.evaluate(batch.columns)
    successes, both = np.rint(trials * outcome.evaluate(batch.columns)), Batch.joined([batch] * 2)
    weights = np.append(successes, trials - successes)
    name, table = outcome.label, test.cases.table
    succeeded = {name: np.repeat([1.0, 0.0], len(batch))}
    table = table.derive(Column(name, "number"), outcome.names[0], lambda values: values)
    cases = Batch({**both.columns, **succeeded}, weights, both.row_numbers).take(weights > 0)
    y = RowScore(Expression.column(name))
    roles = test.cases.roles.take(np.tile(places, 2)[weights > 0])
    return replace(test, cases=TrialCases(table, cases, roles)), replace(claim, y=y)


def _size(test: Challenge, one: _Readable, groups: CodedGroups | None) -> sizes.Size | None:
    """A slope over what may be ``groups`` is very small only if their widest gap is too."""
    size = _size_of_slope(test, one)
    if size is None or groups is None:
        return size
    if groups.overrules or groups.gap is None:
        return None
    widest = _size_of_slope(test, one, groups.gap.values[1:])
    return None if widest and size.reach < 1 <= widest.reach else size


def _size_of_slope(
    test: Challenge, one: _Readable, gap: Interval | None = None
) -> sizes.Size | None:
    """Or that of a ``gap`` between two of its values."""
    claim, family = one.claim(), one.fit.model.family
    rows, usable = claim.rows(test.cases.batch)
    rows, weights = rows[:2, usable], test.cases.batch.counts[usable]
    if weights.sum() < 2 or family.has_slopes_by_level:
        return None
    y, x = (Moments.of(row, weights).sd for row in rows[:2])
    if not y:
        return None
    is_pair = bool(claim.x.names or gap) or len(np.unique(rows[1])) < 3
    scale = SeriesScale.of(one.fit.timing, one.coefficient.column)
    if scale.alters and not is_pair and (own := test.on_scale(scale).cases.rows_of(claim)).varies:
        y, x = (Moments.of(row, own.counts).sd for row in own.rows[:2])
    step = 1.0 if is_pair else 2 * x
    # Two values are one step apart, however they are coded.
    span = float(np.ptp(rows[1])) if is_pair and not gap else 1.0
    term, interval, ratio = one.coefficient.term, gap or one.verdict.interval, family.link.ratio
    if ratio:
        size = sizes.of_log_ratio(
            term, interval, step, f"{'an' if ratio[0] in 'aeiou' else 'a'} {ratio}"
        )
    else:
        size = sizes.of_slope(term, interval, step, y)
    return replace(size, reach=size.reach * span)
