"""The trial of a regression's leading coefficients."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import inf, nan
from typing import Any

import numpy as np

from statwright.analysis.regression.records import places
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.result import Result
from statwright.methods.association import binned
from statwright.methods.challenge import balance, methods, sizes
from statwright.methods.challenge.battery import Challenge
from statwright.methods.challenge.claim import Claim, RowScore, Verdict
from statwright.methods.challenge.reversals import Reversal
from statwright.models.design import DesignMatrix
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.fitting import fit_model
from statwright.models.fitting.problem import prepare
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Formula, Term
from statwright.numerics.arrays import Floats
from statwright.numerics.fold import Batch
from statwright.numerics.moments import Moments
from statwright.table.table import Table

_MOST_CLAIMS, _MOST_COEFFICIENTS = 3, 100


@dataclass(frozen=True)
class _Coefficient:
    """One that can be read alone: its columns are in no other term."""

    fit: Fit
    index: int
    predictor: int
    record: Any

    @property
    def term(self) -> Term:
        return self.fit.model.design.regressors[self.index].term

    @property
    def verdict(self) -> Verdict:
        return Verdict(self.record["estimate"], self.record["std_error"], self.record["p_value"])

    def claim(self) -> Claim:
        problem, design = self.fit.problem, self.fit.model.design
        ((factor, level),) = design.regressors[self.index].parts
        x, y = RowScore(factor), RowScore(problem.formula.outcome)
        if level is not None:
            levels = design.variables[factor.name].levels
            x = RowScore(factor, level, names=(levels[level], levels[0]))
        if problem.family == "logistic":
            y = RowScore(y.expression, problem.rows.encoder.event, names=problem.outcome.levels[1:])
        elif problem.family == "multinomial":
            code = self.predictor + 1
            y = RowScore(y.expression, code, 0, (problem.outcome.levels[code],))
        rest = [i for i in self.fit.kept.tolist() if i != self.index and design.regressors[i].parts]
        if not rest and len(problem.names) == 2:
            return Claim(y, x)
        return Claim(y, x, "slope", tuple(problem.names), partial(_columns, design, rest))

    def refitted(self, table: Table, formula: Formula | None = None) -> Verdict:
        problem, design = self.fit.problem, self.fit.model.design
        event = problem.outcome.levels[1] if problem.family == "logistic" else None
        settings = replace(problem.settings, family=problem.family, event=event)
        model = fit_model(prepare(table, formula or problem.formula, settings)).model
        label = design.labels[self.index]
        if label not in model.design.labels or model.outcome != self.fit.model.outcome:
            return Verdict(nan, nan, nan)
        contrast = model.coefficient(model.design.labels.index(label), self.predictor)
        found = model.estimates.estimate(contrast)
        return Verdict(found.value, found.std_error, found.p_value())

    def confirms(self, found: Reversal) -> bool:
        """Whether the model itself loses most of the coefficient with that column added."""
        table, formula = self.fit.problem.rows.table, self.fit.problem.formula
        name, cuts = found.strata.name, found.strata.cuts
        added = [name] if cuts is None or found.strata.trend is not None else []
        if cuts is not None:
            added.append(f"bins of {name}")
            table = binned(table, name, cuts, into=added[-1])
        terms = (*formula.terms, *((Expression.column(name),) for name in added))
        try:
            held = self.refitted(table, replace(formula, terms=terms))
        except StatwrightError:
            return False
        return bool(held.estimate / (self.verdict.estimate or nan) < 0.4)


def _columns(design: DesignMatrix, which: list[int], batch: Batch) -> Floats:
    with np.errstate(all="ignore"):
        return design.matrix(batch.columns, len(batch))[which]


def _clarity(coefficient: _Coefficient) -> float:
    """By the classical error, since the robust one of a tiny group can be far too small."""
    record = coefficient.record
    return round(abs(record["estimate"]) / (record["std_error_classical"] or inf), 6)


def _readable(fit: Fit, result: Result) -> Iterator[_Coefficient]:
    """The clearest coefficient of each term that stands alone, in the formula's order."""
    design = fit.model.design
    every = [
        _Coefficient(fit, index, k, record)
        for (index, k), record in zip(places(fit), result.tables["coefficients"], strict=True)
        if record["p_value"] is not None and record["std_error"]
    ]
    for term, columns in design.terms.items():
        names = set(term[0].names)
        shared = any(
            other != term and names & set(f.names) for other in design.terms for f in other
        )
        own = [coefficient for coefficient in every if coefficient.index in columns]
        if own and len(term) == 1 and not shared:
            yield max(own, key=_clarity)


def challenged_regression(
    result: Result, fit: Fit, seed: int, *, complete: bool, challenge: bool, randomized: bool
) -> Result:
    """Only a fit to the ``complete`` rows can be made again without some of them."""
    problem, formula = fit.problem, fit.problem.formula
    if randomized and (formula.has_dot or not formula.terms or len(formula.terms[0][0].names) != 1):
        raise StatwrightError("With --randomized, write the assigned treatment as the first term.")
    table, used = problem.rows.table, [*problem.names, *problem.settings.columns]
    if not formula.terms:
        return result
    width = len(problem.design)
    test = Challenge.of(table, problem.names, problem.settings.level, seed, width)
    test.others[:] = [name for name in test.others if name not in used]
    terms = dict(zip(problem.design.terms, result.tables["terms"], strict=True))
    p_values = {term: 1 if (p := row["p_value"]) is None else p for term, row in terms.items()}
    lead = min(p_values, key=p_values.__getitem__) if formula.has_dot else formula.terms[0]
    clear = p_values.get(lead, 1) < test.alpha
    # The clearest of a dot's terms is no claim unless they pass together.
    if formula.has_dot and len(terms) > 1 and (result.p_value or 0) >= test.alpha:
        return result
    claims = list[_Coefficient]()
    if challenge:
        readable = list(_readable(fit, result)) if problem.design.intercept else []
        claims = [c for c in readable if c.term == lead]
        claims += [c for c in readable if c.term != lead and p_values[c.term] < test.alpha]
        if width > _MOST_COEFFICIENTS:
            test.trial.skipped.append("the challenges, which take long on a model this large")
        else:
            _try(test, result, claims, lead, complete=complete, randomized=randomized)
        if claims and claims[0].term == lead and len(problem.design.terms[lead]) == 1:
            names = claims[0].claim().subjects
            test.trial.add(sizes.objection(_size(test, claims[0], result), names, clear=clear))
    if randomized:
        arm, outcome = lead[0].names[0], formula.outcome.names[0]
        others = [name for name in (*problem.names, *test.others) if name not in (arm, outcome)]
        balance.randomized(test.trial, table, arm, outcome, others, clear=clear)
    return test.trial.applied(result, clear=clear and any(c.term == lead for c in claims))


def _try(
    test: Challenge,
    result: Result,
    coefficients: list[_Coefficient],
    lead: Term,
    *,
    complete: bool,
    randomized: bool,
) -> None:
    chosen = coefficients[: 1 if test.cases.is_sample else _MOST_CLAIMS]
    if not chosen or chosen[0].term != lead:
        test.trial.skipped.append("challenging terms that are curved or interact")
    if rest := [coefficient.record["term"] for coefficient in coefficients[len(chosen) :]]:
        test.trial.skipped.append(f"challenging {words.listing(rest, most=3)}")
    for coefficient in chosen:
        claim, problem = coefficient.claim(), coefficient.fit.problem
        plain = problem.family == "linear" and not (
            problem.settings.columns or problem.settings.ar1
        )
        plain &= not problem.formula.offsets
        if not (randomized and coefficient.term == lead):
            test.by_other_columns(claim, len(chosen), None if plain else coefficient.confirms)
        if not complete:
            continue
        own, what = coefficient.verdict, f"the coefficient of {coefficient.record['term']}"
        flagged = [row for f in result.findings if f.code == "influential" for row in f.rows]
        rests_on_rows = test.by_rows(claim, own, coefficient.refitted, what, flagged)
        if coefficient.term == lead:
            if plain and not rests_on_rows:
                own = methods.as_a_line(test.cases, claim) if test.cases.is_sample else own
                test.by_ranks(claim.subjects, own, methods.by_ranks(test.cases, claim))
            test.by_imputation(claim, result.n_dropped)


def _size(test: Challenge, coefficient: _Coefficient, result: Result) -> sizes.Size | None:
    claim = coefficient.claim()
    rows, weights, _ = claim.rows(test.cases.batch)
    if weights.sum() < 2 or coefficient.fit.model.family == "multinomial":
        return None
    y, x = (Moments.of(row, weights).sd for row in rows[:2])
    step = 1.0 if claim.x.names or len(np.unique(rows[1])) < 3 else 2 * x
    linear = result.values["family"] == "linear"
    return sizes.of_coefficient(coefficient.record, step, y if linear else None) if y else None
