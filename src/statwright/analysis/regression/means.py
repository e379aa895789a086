"""Asking a model for its adjusted means, their contrasts and its average effects."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from math import prod

import numpy as np

from statwright.analysis.regression.records import ratio_field
from statwright.analysis.regression.request import ModelQuestion
from statwright.analysis.regression.solving import predictor_named
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.rows import Record
from statwright.core.spelling import option
from statwright.models.design import names_in
from statwright.models.fitting.fit import Fit
from statwright.models.means import AverageEffect, DerivedFigures, ReferenceGrid, average_effects
from statwright.models.planned import planned_weights
from statwright.models.regression.model import LOG_BASES, RegressionModel
from statwright.numerics.contrasts import pair_weights

MOST_PAIRED, _MOST_CELLS = 50, 500
_ENDS = {"": "estimate", "_low": "conf_low", "_high": "conf_high"}


@frozen
class AdjustedMeans:
    """The ``tables`` that answer a question. In R: ``emmeans`` and ``marginaleffects``."""

    fit: Fit
    question: ModelQuestion
    at: Mapping[str, float]
    grid: ReferenceGrid
    tables: dict[str, list[Record]]

    @property
    def model(self) -> RegressionModel:
        return self.fit.model

    @property
    def level(self) -> float:
        return self.fit.problem.settings.level

    @property
    def is_on_another_scale(self) -> bool:
        """Whether its one linear predictor is not in the outcome's units."""
        family = self.model.family
        return family.has_one_predictor and (
            not family.is_least_squares or self.model.outcome.is_undone
        )

    @property
    def ratio(self) -> str:
        """The field for a difference of means once it is undone, if that is a ratio."""
        logged = self.model.outcome.expression.operation in LOG_BASES
        return (ratio_field(self.fit) or "ratio" * logged) * self.is_on_another_scale

    def label(self, cell: Mapping[str, float]) -> str:
        variables = self.model.design.variables
        return ":".join(variables[name].show(value) for name, value in cell.items())

    @property
    def outcomes(self) -> list[Record]:
        """What tells a cell's figures apart, where each level of the outcome has one."""
        several = not self.model.family.has_one_predictor
        return [{"outcome": level} for level in self.model.levels] if several else [{}]


def adjusted_means(fit: Fit, question: ModelQuestion, at: Mapping[str, float]) -> AdjustedMeans:
    found = AdjustedMeans(fit, question, at, ReferenceGrid.of(fit.model, fit.problem, at), {})
    _require_groups(found.grid, question)
    for name, rows in _of_means(found) if question.means else ():
        found.tables.setdefault(name, []).extend(rows)
    if fit.model.family.is_duration:
        if question.marginal:
            raise StatwrightError(
                f"A Cox model has no outcome on whose scale {option('marginal', True)} could "
                f"average. For chances of survival, use {option('times', of='predict')}."
            )
    elif question.marginal:
        found.tables["marginal_effects"] = _effects(found, names_in(*fit.model.design.terms))
    elif found.is_on_another_scale and len(question.means) == 1:
        found.tables["marginal_effects"] = _effects(found, question.means)
    return found


def _require_groups(grid: ReferenceGrid, question: ModelQuestion) -> None:
    model, names = grid.model, (*question.within, *question.means)
    if not model.design.terms:
        raise StatwrightError("The model has no predictor, so it has no groups or effects.")
    for name in names:
        if predictor_named(model, name).name not in names_in(*model.design.terms):
            raise StatwrightError(f"{name} is only in an offset, so it has no groups or effect.")
        if len(grid.points[name]) < 2:
            instead = f"for its slope give {option('marginal', True)}"
            if name in question.within:
                instead = f"set it with {option('at')}"
            raise StatwrightError(
                f"{name} is a number, and has no groups. Write C({name}) in the formula, or "
                f"{instead}."
            )
    if (count := prod(len(grid.points[name]) for name in names)) > _MOST_CELLS:
        raise StatwrightError(
            f"There are {count:,} groups of {words.listing(names)}, and at most {_MOST_CELLS} "
            "can have means."
        )


def _families(found: AdjustedMeans) -> Iterator[tuple[Record, DerivedFigures]]:
    """The sets of means that are compared with each other, and where each set lies."""
    grid, question, step = found.grid, found.question, len(found.outcomes)
    by, size = (*question.within, *question.means), len(grid.cells(question.means)) * step
    every = grid.means(by) if found.model.family.has_one_predictor else grid.probabilities(by)
    for at, cell in enumerate(grid.cells(question.within)):
        for first, outcome in enumerate(found.outcomes):
            where = {"within": found.label(cell) or None} | outcome
            yield where, every[at * size + first : (at + 1) * size : step]


def _of_means(found: AdjustedMeans) -> Iterator[tuple[str, list[Record]]]:
    model, question, alpha = found.model, found.question, 1 - found.level
    groups = list(map(found.label, found.grid.cells(question.means)))
    planned = np.array([planned_weights(text, groups) for text in question.contrasts])
    paired = groups if len(groups) <= MOST_PAIRED else []
    pairs = [{"first": first, "second": second} for first, second in combinations(paired, 2)]
    for where, means in _families(found):
        rows = zip(groups, means.estimated(model).rows(alpha), strict=True)
        yield "means", [{"group": group} | where | _undone(found, row) for group, row in rows]
        gaps = means.combined(pair_weights(len(groups))).estimated(model) if paired else None
        named = zip(pairs, gaps.rows(alpha, "tukey") if gaps else (), strict=True)
        yield "pairs", [pair | where | _as_ratio(found, row) for pair, row in named]
        if question.contrasts:
            tested = means.combined(planned).estimated(model).rows(alpha, "holm")
            each = zip(question.contrasts, tested, strict=True)
            yield (
                "contrasts",
                [{"contrast": text} | where | _as_ratio(found, r) for text, r in each],
            )
        if question.within and model.family.has_one_predictor:
            test = means.test_of_equality(model)
            yield "simple_effects", [where | vars(test) | {"p_value": test.p_value}]


def _undone(found: AdjustedMeans, row: Record) -> Record:
    """A mean, also in the outcome's units."""
    if not found.model.family.has_one_predictor:
        return row | {end: np.clip(row[end], 0, 1) for end in ("conf_low", "conf_high")}
    if not found.is_on_another_scale:
        return row
    undone = found.model.response(np.array([[row[name] for name in _ENDS.values()]]))[-1]
    return row | {f"response{end}": value for end, value in zip(_ENDS, undone, strict=True)}


def _as_ratio(found: AdjustedMeans, row: Record) -> Record:
    if not found.ratio:
        return row
    base = LOG_BASES.get(found.model.outcome.expression.operation) if found.ratio == "ratio" else 1
    with np.errstate(over="ignore"):
        return row | {found.ratio + end: np.exp(base * row[name]) for end, name in _ENDS.items()}


def _effects(found: AdjustedMeans, names: Sequence[str]) -> list[Record]:
    """A number's average slope, and each level against the first."""
    model, within, effects = found.model, found.question.within, []
    every, labels = ReferenceGrid.of(model, found.fit.problem, {}).points, []
    for name, cell in product([n for n in names if n not in within], found.grid.cells(within)):
        variable, (first, *others) = model.design.variables[name], every[name]
        for ends in ((first, other) for other in others) if others else [None]:
            effects.append(AverageEffect(name, ends, {**found.at, **cell}))
            shown = [variable.show(end) for end in ends] if ends else [None, None]
            named: Record = {"term": f"{name}[{shown[1]}]" if ends else name, "column": name}
            named |= {"level": shown[1], "reference": shown[0], "within": found.label(cell) or None}
            labels += [named | outcome for outcome in found.outcomes]
    if not 0 < len(effects) <= _MOST_CELLS:
        raise StatwrightError(
            f"This asks for {len(effects):,} average effects, and there can be from 1 to "
            f"{_MOST_CELLS}. A column in {option('within')} has none of its own."
        )
    averaged = average_effects(model, found.fit.problem, effects)
    each = (averaged[at : at + 1].estimated(model) for at in range(len(labels)))
    rows = (alone.rows(1 - found.level, "holm")[0] for alone in each)
    return [
        label | {name: value for name, value in row.items() if name != "p_adjusted"}
        for label, row in zip(labels, rows, strict=True)
    ]
