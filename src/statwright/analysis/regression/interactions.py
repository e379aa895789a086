"""An interaction as the lead of a conclusion: a difference of differences, and its two parts."""

from collections.abc import Mapping
from itertools import combinations
from math import exp, floor, isfinite, log10, nan

import numpy as np

from statwright.analysis.regression import readings
from statwright.analysis.regression.readings import FactorChange, Interval
from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.rows import Record
from statwright.models.design import DesignMatrix, names_in
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Term
from statwright.models.regression.model import RegressionModel
from statwright.numerics.arrays import Floats

_MOST_LEVELS = 30


def interactions(model: RegressionModel) -> list[Term]:
    """The highest first. Beside ``school`` alone, ``school:teacher`` nests, and is none."""
    terms = model.design.terms
    found = [
        term
        for term in terms
        if len(term) > 1 and model.columns_of(term)
        if _is_crossed(model, term) or len(terms[term]) == 1
    ]
    return sorted(found, key=len, reverse=True)


def leading_interaction(model: RegressionModel, first: Term) -> Term | None:
    """One that has the first term, or else a product that was written without its factors."""
    found = interactions(model)
    lone = (term for term in found if not _is_crossed(model, term))
    return next((term for term in found if set(first) <= set(term)), None) or next(lone, None)


def _is_crossed(model: RegressionModel, term: Term) -> bool:
    terms = set(map(frozenset, model.design.terms))
    return all(frozenset(part) in terms for part in combinations(term, len(term) - 1))


@frozen
class CrossedGaps:
    """What a ``step`` in a factor does under each of two ``conditions``, and the ``difference``.

    A part that the rows do not determine is NaN. The ``others`` are further conditions of both.
    """

    moved: Expression
    step: FactorChange
    conditions: tuple[str, str]
    parts: tuple[float, float]
    difference: Interval
    others: tuple[str, ...]

    @property
    def records(self) -> list[Record]:
        first, second = self.conditions
        parts = zip(self.parts, self.conditions, strict=True)
        each = [self.step.record((part, nan, nan), where) for part, where in parts]
        return [*each, self.step.record(self.difference, f"{second}, less where {first}")]


def crossed_gaps(
    model: RegressionModel, term: Term, ordered: Term, records: list[Record], level: float
) -> CrossedGaps | None:
    """The widest such difference, for two factors that can each be moved alone.

    The first of the ``ordered`` factors moves, unless only the other is a number with a slope.
    """
    design = model.design
    sizes = [len(_levels(design, factor)) for factor in term]
    if len(term) != 2 or model.family.has_slopes_by_level or max(sizes) > _MOST_LEVELS:
        return None
    if any(map(design.is_shared, term)):
        return None
    moved, given = sorted(ordered, key=lambda factor: not is_measured(design, factor))
    steps, conditions = _settings(design, moved), _settings(design, given)
    base = readings.reference_values(design)
    cells = [[_row(design, base, {moved: a, given: b}) for b in conditions] for a in steps]
    rows, best = np.array(cells), (0.0, (0, 1), (0, 1))
    for a, b in combinations(range(len(steps)), 2):
        gaps = rows[b] - rows[a]
        for c, d in combinations(range(len(conditions)), 2):
            size = abs(_value(model, gaps[d] - gaps[c]))
            best = (size, (a, b), (c, d)) if size > best[0] * (1 + 1e-9) else best
    _, (a, b), (c, d) = best
    first, second = (rows[b] - rows[a])[[c, d]]
    if not isfinite(_value(model, second - first)):
        return None
    found = model.estimates.estimate(model.contrast(second - first))
    difference = found.value, *found.interval(level)
    if len(records) == 1 and (unit := (second - first)[design.terms[term][0]]):
        low, high = sorted(unit * records[0][end] for end in ("conf_low", "conf_high"))
        difference = found.value, low, high
    parts = [_value(model, gap) if _is_crossed(model, term) else nan for gap in (first, second)]
    partners = [v for name in moved.names for v in design.partners(name)]
    return CrossedGaps(
        moved,
        readings.step_of(design, moved, b, a),
        (list(conditions.values())[c], list(conditions.values())[d]),
        (parts[0], parts[1]),
        difference,
        tuple(
            f"{v.name} is {v.show(base[v.name])}" for v in partners if v.name not in names_in(term)
        ),
    )


def _levels(design: DesignMatrix, factor: Expression) -> tuple[str, ...]:
    return design.variables[factor.name].levels if factor.name else ()


def is_measured(design: DesignMatrix, factor: Expression) -> bool:
    """Whether a factor is a number with more than two values."""
    return not (factor.name and (_levels(design, factor) or design.variables[factor.name].is_pair))


def _settings(design: DesignMatrix, factor: Expression) -> dict[float, str]:
    """Its levels or two values, or else a round value near its mean and one a step higher."""
    if not is_measured(design, factor):
        variable = design.variables[factor.name]
        values = range(len(variable.levels)) if variable.levels else (variable.low, variable.high)
        return {value: f"{factor.label} is {variable.show(value)}" for value in values}
    step = readings.step_of(design, factor).size
    middle = float(factor.evaluate(design.typical())[0])
    start = round(middle, -floor(log10(step)))
    show = design.variables[factor.name].show if factor.name else words.number
    return {value: f"{factor.label} is {show(value)}" for value in (start, start + step)}


def _row(design: DesignMatrix, base: Mapping[str, float], at: Mapping[Expression, float]) -> Floats:
    """The design's row with these factors set, less its shifts, which every difference drops."""
    row = np.ones(len(design))
    for index, regressor in enumerate(design.regressors):
        for factor, level in regressor.parts:
            value = at[factor] if factor in at else factor.evaluate(base)
            row[index] *= value if level is None else value == level
    return row


def _value(model: RegressionModel, row: Floats) -> float:
    is_known = np.isfinite(row).all() and model.is_estimable(row[:, None])[0]
    return float(model.contrast(row) @ model.estimates.values) if is_known else nan


def gaps_in_words(model: RegressionModel, found: CrossedGaps, level: float, *, widest: bool) -> str:
    base, (_, low, high) = readings.log_base(model), found.difference
    kind, figures = "difference of differences", found.difference
    if base is not None:
        ratio, low, high = (exp(min(base * value, 700)) for value in figures)
        kind, figures = "ratio of ratios", (ratio, low, high)
    value, least, most = (words.number(figure, 3, spread=high - low) for figure in figures)
    interval = f" ({words.confidence(level)} {least} to {most})" * isfinite(high - low)
    which = f"the widest {kind}, at" if widest else f"a {kind} of"
    closing = f"That is {which} {value}{interval}."
    (first, second), step = found.conditions, found.step.phrase

    def size(value: float) -> str:
        if base is None:
            return readings.size_in_words(model, (value, nan, nan), level)
        return f"{words.number(exp(min(base * value, 700)), 3)} times as high"

    if not isfinite(sum(found.parts)):
        change = size(found.difference[0])
        outcome = "the hazard" if model.family.is_duration else model.outcome.name
        than = "than" if base is None else "as"
        return (
            f"{step}, the change in {outcome} is {change} where {second} {than} where {first}. "
            f"{closing}"
        )
    before, after = map(size, found.parts)
    others = f" (both where {words.listing(found.others)})" * bool(found.others)
    return (
        f"{step}, {readings.subject(model)} {before} where {first}, and {after} where "
        f"{second}{others}. {closing}"
    )
