"""Each coefficient as a sentence in the data's units."""

from collections.abc import Mapping
from math import exp, expm1, floor, inf, isfinite, log, log10, nan, prod
from typing import Any

import numpy as np

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.rows import Record
from statwright.models.design import DesignMatrix, Regressor, Variable
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Term
from statwright.models.regression.model import LOG_BASES, Coefficient, RegressionModel
from statwright.numerics.arrays import Floats
from statwright.numerics.likelihoods import expit

Part = tuple[Expression, int | None]
Interval = tuple[float, float, float]
_GREATEST_RATIO, _CERTAIN = 1000, 0.9999
_YEAR, _NEAR = 365.25, 0.2
_CHANCES = "probability_from", "probability_to"


@frozen
class FactorChange:
    """A change in one factor: how it reads, and by how much it moves the factor."""

    phrase: str
    size: float

    @property
    def lowered(self) -> str:
        """The phrase within a sentence."""
        return self.phrase[0].lower() + self.phrase[1:]

    def record(self, values: Interval, where: str = "", start: float = nan) -> Record:
        """A row for the table of gaps, with the change in the linear predictor."""
        figures = dict(zip(("estimate", "conf_low", "conf_high"), values, strict=True))
        return {"change": self.lowered, "start": start, "where": where or None, **figures}

    def times(self, values: Interval) -> Interval:
        return self.size * values[0], self.size * values[1], self.size * values[2]


def natural_step(variable: Variable, most: float = inf) -> FactorChange:
    """One unit, or a power of ten if one unit is a sliver or most of the variable's range.

    A number with two values goes from the one to the other. Many units are no more than ``most``.
    """
    span, name = variable.high - variable.low, variable.name
    if variable.is_pair:
        high, low = (variable.show(value) for value in (variable.high, variable.low))
        return FactorChange(f"With {name} {high} rather than {low}", span)
    if variable.type == "date":
        unit, days = ("year", _YEAR) if span > 2 * _YEAR else ("day", 1.0)
        return FactorChange(f"With {name} a {unit} later", days)
    size = 1.0
    if span > 200 or (0 < span < 1.5 and not variable.whole):
        size = 10.0 ** floor(log10(span / 5))
    if size > max(most, 1):
        size = 10.0 ** floor(log10(max(most, 1)))
    amount = words.number(size) + (f" {variable.unit}" if variable.unit else "")
    return FactorChange(f"With {name} higher by {amount}", size)


def step_of(
    design: DesignMatrix,
    factor: Expression,
    level: int | None = None,
    baseline: int = 0,
    *,
    elastic: bool = False,
    most: float = inf,
) -> FactorChange:
    """From the ``baseline`` to the ``level`` of a category, or a number's natural step."""
    if factor.name and (levels := design.variables[factor.name].levels):
        phrase = f"With {factor.name} {levels[level or 0]} rather than {levels[baseline]}"
        return FactorChange(phrase, 1.0)
    if factor.name:
        return natural_step(design.variables[factor.name], most)
    if factor.operation in LOG_BASES:
        percent = 1 if elastic else 10
        size = log(1 + percent / 100) / LOG_BASES[factor.operation]
        return FactorChange(f"With {factor.parts[0].label} {percent}% higher", size)
    return FactorChange(f"With {factor.label} higher by 1", 1.0)


def log_base(model: RegressionModel) -> float | None:
    """The natural log of the base in which the linear predictor is a logarithm, if it is one."""
    return 1.0 if model.family.link.ratio else LOG_BASES.get(model.outcome.expression.operation)


def subject(model: RegressionModel, predictor: int = 0) -> str:
    outcome, levels = model.outcome, model.levels
    return model.family.subject.format(
        name=outcome.name if log_base(model) else outcome.expression.label,
        level=levels[predictor + 1] if levels else "",
        first=levels[0] if levels else "",
        success=outcome.success,
        amount="rate" if model.design.offsets else "expected count",
    )


def higher_or_lower(values: Interval, level: float, suffix: str, unit: str = "") -> str:
    """ "0.3 lower (95% CI 0.1 to 0.5)". The interval names directions only if it has both."""
    estimate, low, high = values
    shown, near, far = (words.number(abs(v), 3, spread=high - low) + suffix for v in values)
    text = f"{shown}{unit} {'lower' if estimate < 0 else 'higher'}"
    if not isfinite(high - low):
        return text
    if low < 0 < high:
        return f"{text} ({words.confidence(level)} {near} lower to {far} higher)"
    near, far = (far, near) if estimate < 0 else (near, far)
    return f"{text} ({words.confidence(level)} {near} to {far})"


def change_in_words(
    model: RegressionModel, values: Interval, level: float, predictor: int = 0
) -> str:
    """A difference in the linear predictor, as it shows in the outcome."""
    return f"{subject(model, predictor)} {size_in_words(model, values, level)}"


def size_in_words(model: RegressionModel, values: Interval, level: float) -> str:
    """The same without its subject, as "3 higher" or "1.2 times as high"."""
    if (base := log_base(model)) is None:
        plain = model.outcome.unit and model.outcome.expression.name
        unit = f" {model.outcome.unit}" if plain else ""
        return higher_or_lower(values, level, "", unit)
    a, b, c = (min(value * base, 700.0) for value in values)
    if not (model.levels or model.family.has_trials) and a < 1:
        shares = 100 * expm1(a), 100 * expm1(b), 100 * expm1(c)
        return higher_or_lower(shares, level, "%")
    ratio, low, high = (words.number(exp(v), 3, spread=exp(c) - exp(b)) for v in (a, b, c))
    interval = f" ({words.confidence(level)} {low} to {high})" if isfinite(c - b) else ""
    return f"{ratio} times as high{interval}"


def _probabilities(
    model: RegressionModel, start: Mapping[str, Any], move: Floats, predictor: int
) -> tuple[str, float, float]:
    """What a move in the linear predictors does to the outcome's chance in a typical row."""
    eta = model.linear_predictors(model.design.typical(start), 1)[0]
    at = predictor + 1 if model.family.has_slopes_by_level else -1
    before, after = model.response(np.hstack([eta, eta + move[:, None]]))[at].tolist()
    if not isfinite(before + after):
        return "", nan, nan
    decimals = 0 if abs(after - before) > 0.05 else 1 if abs(after - before) > 0.003 else 2
    label = model.levels[at] if model.levels else model.outcome.success
    first, second = (words.percent(p, decimals) for p in (before, after))
    if first != second and min(before, after) < _CERTAIN:
        return (
            f"; in a typical row the probability of {label} goes from {first} to {second}",
            before,
            after,
        )
    if not model.family.gives_chances:
        return "", before, after
    after = float(expit(move)[0])
    return f"; a probability of 50% would become {words.percent(after)}", 0.5, after


def _is_contrast(design: DesignMatrix, regressor: Regressor, position: int) -> bool:
    """Whether this part is a number or a level set against its reference, and not a condition."""
    siblings = (design.regressors[index] for index in design.terms[regressor.term])
    return all(sibling.parts[position][1] != 0 for sibling in siblings)


def _is(design: DesignMatrix, factor: Expression, level: int | None, value: float = 0) -> str:
    variable = design.variables[factor.name] if factor.name else None
    if variable and variable.levels:
        return f"{factor.label} is {variable.levels[level or 0]}"
    return (
        f"{factor.label} is {variable.show(value) if variable and value else words.number(value)}"
    )


def _has_another_baseline(model: RegressionModel, column: int) -> bool:
    """Whether the data lack the contrast that this coefficient's name stands for.

    With teachers nested in schools, some of a term's columns get no estimate, and their levels
    silently become the baseline. A term that is lost whole leaves the others as they read.
    """
    if model.is_estimable((np.arange(model.width) == column)[:, None].astype(float))[0]:
        return False
    terms = model.design.terms.items()
    return any(0 < len(model.columns_of(term)) < len(columns) for term, columns in terms)


def _true_baseline(model: RegressionModel, column: int, part: Part) -> int | None:
    """The level against which the rows do set this coefficient's own, in the same conditions."""
    (factor, code), design, kept = part, model.design, {*model.kept.tolist()}
    if code is None:
        return None
    rest = set(design.regressors[column].parts) - {part}
    for other in design.terms[design.regressors[column].term]:
        parts = set(design.regressors[other].parts)
        if other not in kept and rest < parts:
            difference = np.zeros((model.width, 1))
            difference[column], difference[other] = 1, -1
            if model.is_estimable(difference)[0]:
                return dict(parts)[factor]
    return None


def reading_fields(
    model: RegressionModel, coefficient: Coefficient, record: Mapping[str, Any], level: float
) -> dict[str, Any]:
    """The sentence, and for a model of chances the two that it states."""
    fields = dict.fromkeys(_CHANCES, nan) if model.levels or model.family.has_trials else {}
    return {"reading": _reading(model, coefficient, record, level, fields), **fields}


def _reading(
    model: RegressionModel,
    coefficient: Coefficient,
    record: Mapping[str, Any],
    level: float,
    chances: dict[str, float],
) -> str | None:
    design, index, predictor = model.design, coefficient.column, coefficient.predictor
    regressor = design.regressors[index]
    values = record["estimate"], record["conf_low"], record["conf_high"]
    if not regressor.parts or not isfinite(values[0]):
        return None
    parts = list(enumerate(regressor.parts))
    active = [part for at, part in parts if _is_contrast(design, regressor, at)]
    fixed = [part for _, part in parts if part not in active]
    wider = (f for term in design.terms if set(regressor.term) < set(term) for f in term)
    fixed += [(f, None) for f in dict.fromkeys(wider) if f not in regressor.term]
    baseline = 0
    if _has_another_baseline(model, index):
        own = _true_baseline(model, index, active[0]) if len(active) == 1 else None
        if own is None or any(factor not in regressor.term for factor, _ in fixed):
            return None
        baseline = own
    if not active:
        where = words.listing(_is(design, *part) for part in fixed)
        return f"This is the model's baseline where {where}, in place of an intercept."
    far = {f: at for f, _ in fixed if f not in regressor.term and (at := _usual_if_far(design, f))}
    zeros = words.listing(_is(design, factor, None) for factor in far)
    if far and (moved := _moved_to(model, regressor, far, level)):
        values, end = moved, f". The coefficient itself holds where {zeros}, far from any row."
    else:
        far, end = {}, ", far from any row." if far else "."
    where = words.listing(_is(design, *part, far.get(part[0], 0)) for part in fixed)
    where = f", where {where}" if where else ""
    if len(active) > 1:
        return f"{_interaction(model, active, values, level)}{where}{end}"
    factor, code = active[0]
    if design.is_shared(factor):
        return f"This is part of a curve in {words.listing(factor.names)}, and is not read alone."
    elastic = not (model.levels or model.family.has_trials) and log_base(model) is not None
    # Along a long tail, a round step may multiply the odds by billions.
    pace = abs(values[0]) * (log_base(model) or 0)
    most = log(_GREATEST_RATIO) / pace if pace else inf
    step = step_of(design, factor, code, baseline, elastic=elastic, most=most)
    text = f"{step.phrase}, {change_in_words(model, step.times(values), level, predictor)}{where}"
    if elastic and factor.operation in LOG_BASES:
        elasticity = values[0] * (log_base(model) or 1) / LOG_BASES[factor.operation]
        text += f": an elasticity of {words.number(elasticity, 3)}"
    if chances and not where:
        is_pair = bool(factor.name) and design.variables[factor.name].is_pair
        start: dict[str, float] = {} if code is None else {factor.name: baseline}
        start = {factor.name: design.variables[factor.name].low} if is_pair else start
        move = step.size * model.estimates.values[index :: model.width]
        said, before, after = _probabilities(model, start, move, predictor)
        chances.update(zip(_CHANCES, (before, after), strict=True))
        text += said
    return f"{text}{end}"


def _usual_if_far(design: DesignMatrix, factor: Expression) -> float:
    """A number's typical value if no row is near its 0, and otherwise 0."""
    variables = [design.variables[name] for name in factor.names]
    if len(variables) > 1 or variables[0].levels:
        return 0.0
    (own,) = variables
    at = np.array([own.low, own.high, own.low if own.is_pair else own.typical])
    with np.errstate(all="ignore"):
        first, last, usual = np.ravel(factor.evaluate({own.name: at})).tolist()
    is_far = first * last > 0 and min(abs(first), abs(last)) > _NEAR * abs(last - first)
    return float(usual) if is_far and isfinite(usual) else 0.0


def _moved_to(
    model: RegressionModel, own: Regressor, at: Mapping[Expression, float], level: float
) -> Interval | None:
    """A coefficient as it would be if these factors were counted from these values."""
    row = np.zeros(len(model.design))
    for index, other in enumerate(model.design.regressors):
        if {*own.parts} <= {*other.parts}:
            row[index] = prod(at.get(factor, 0) for factor, _ in {*other.parts} - {*own.parts})
    if model.family.has_slopes_by_level or not model.is_estimable(row[:, None])[0]:
        return None
    found = model.estimates.estimate(model.contrast(row))
    return found.value, *found.interval(level)


def _interaction(model: RegressionModel, active: list[Part], values: Interval, level: float) -> str:
    design = model.design
    *others, last = sorted(active, key=lambda part: part[1] is not None)
    step = step_of(design, *last)
    label = ":".join(design.part_label(*part) for part in others)
    noun = "slope" if len(others) == 1 and others[0][1] is None else "coefficient"
    change = higher_or_lower(step.times(values), level, "")
    return f"{step.phrase}, the {noun} of {label} is {change}{model.family.link.on_scale}"


def reference_values(design: DesignMatrix) -> dict[str, float]:
    """Each variable's typical value, but the lower of two, since no row lies between them."""
    return {name: v.low if v.is_pair else v.typical for name, v in design.variables.items()}


def typical_reading(model: RegressionModel, name: str, level: float) -> tuple[str, Record] | None:
    """One variable's part through all of its terms, with the others at typical values."""
    design = model.design
    variable, at = design.variables[name], reference_values(design)
    step, start = step_of(design, Expression.column(name), 1), 0.0 if variable.levels else at[name]
    eta, x = model.linear_predictors(design.typical(at | {name: [start, start + step.size]}), 2)
    if not np.isfinite(eta).all():
        return None
    found = model.estimates.estimate(model.contrast(x[:, 1] - x[:, 0]))
    where = words.listing(f"{v.name} is {v.show(at[v.name])}" for v in design.partners(name))
    is_measured = not (variable.levels or variable.is_pair)
    mean = f" from its mean of {variable.show(start)}" * is_measured
    values = found.value, *found.interval(level)
    change = change_in_words(model, values, level)
    text = (
        f"{step.phrase}{mean}, {change}"
        f"{f', where {where}' if where else ''}; the model lets this differ at other values."
    )
    return text, step.record(values, where, start if is_measured else nan)


@frozen
class WidestGap:
    """A category's highest level against its lowest, in one linear ``predictor``."""

    factor: Expression
    level: int
    baseline: int
    predictor: int
    values: Interval


def widest_gap(model: RegressionModel, term: Term, level: float) -> WidestGap | None:
    """Among all pairs of levels. One with the reference is told against it, as in the table."""
    columns, (factor,) = model.design.terms[term], term
    if columns != model.columns_of(term) or model.design.regressors[columns[0]].parts[0][1] != 1:
        return None
    slopes = model.slopes(columns).reshape(-1, len(columns), len(model.estimates.values))
    contrasts = np.concatenate([np.zeros_like(slopes[:, :1]), slopes], axis=1)
    effects = contrasts @ model.estimates.values
    predictor = int(np.ptp(effects, axis=1).argmax())
    ends = int(effects[predictor].argmin()), int(effects[predictor].argmax())
    baseline, own = sorted(ends) if 0 in ends else ends
    found = model.estimates.estimate(contrasts[predictor, own] - contrasts[predictor, baseline])
    return WidestGap(factor, own, baseline, predictor, (found.value, *found.interval(level)))


def gap_record(model: RegressionModel, gap: WidestGap) -> Record:
    return step_of(model.design, gap.factor, gap.level, gap.baseline).record(gap.values)


def gap_in_words(model: RegressionModel, gap: WidestGap, level: float) -> str:
    step = step_of(model.design, gap.factor, gap.level, gap.baseline)
    change = change_in_words(model, gap.values, level, gap.predictor)
    return f"The largest contrast: {step.lowered}, {change}."
