"""From a table and a formula to a model that is ready to be fitted, or to the reason it is not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.lazy import lazy
from statwright.core.progress import announce
from statwright.models.design import (
    MOST_COEFFICIENTS,
    DesignMatrix,
    Variable,
    build_design,
    exact_shift,
)
from statwright.models.fitting.clusters import count_clusters, with_clusters
from statwright.models.fitting.first_pass import NumberRange, Survey, SurveyOf
from statwright.models.fitting.rows import BlockEncoder, ModelRows
from statwright.models.fitting.settings import Family, ModelSettings
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Formula
from statwright.models.regression.model import Outcome
from statwright.numerics.arrays import Floats
from statwright.table.arrays import with_levels
from statwright.table.events import event_of
from statwright.table.presence import with_presence
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

_MOST_OUTCOME_LEVELS, _FEWEST_FOR_BINARY = 30, 10
_MOST_DRAWN = 1500
_SMALLEST, _LARGEST = 1e-60, 1e60


@dataclass(frozen=True)
class Problem:
    """``totals`` counts the cases at each of the outcome's levels, if it has levels."""

    formula: Formula
    settings: ModelSettings
    family: Family
    outcome: Outcome
    totals: Floats
    rows: ModelRows
    used: RowsUsed
    survey: Survey

    @property
    def design(self) -> DesignMatrix:
        return self.rows.encoder.design

    @property
    def n(self) -> int:
        return self.used.n

    @property
    def n_predictors(self) -> int:
        """The number of linear predictors."""
        return max(len(self.outcome.levels) - 1, 1)

    @property
    def names(self) -> list[str]:
        """The columns of the formula, the outcome's first."""
        return list(dict.fromkeys([*self.formula.outcome.names, *self.formula.predictors]))

    @property
    def drawn_share(self) -> float:
        """The share of the rows that charts show, which is 1 or more for a short table."""
        return _MOST_DRAWN / self.rows.table.n_rows

    @lazy
    def n_clusters(self) -> int:
        if (name := self.settings.cluster) is None:
            return 0
        counts = self.survey.levels.get(name)
        return count_clusters(self.rows) if counts is None else int(np.count_nonzero(counts))

    def on(self, table: Table) -> "Problem":
        """The same model of a table that has the same columns and levels, and no gaps."""
        return replace(self, rows=ModelRows(table, replace(self.rows.encoder, gapped=())))

    def refuse(self, reason: str) -> StatwrightError:
        return _cannot(self.formula, reason)


def _cannot(formula: Formula, reason: str) -> StatwrightError:
    return StatwrightError(f"Cannot fit {words.shortened(formula.text, 80)}: {reason}")


def _logarithm(name: str) -> Expression:
    return Expression("log", (Expression.column(name),))


def prepare(
    table: Table,
    formula: Formula,
    settings: ModelSettings,
    *,
    also: Sequence[str] = (),
    keep_gaps: bool = False,
) -> Problem:
    """Use the rows that have the formula's columns and those in ``also``.

    With ``keep_gaps``, a row needs only its weight, cluster and offset.
    """
    announce("Looking at the model's columns")
    if settings.exposure is not None:
        formula = replace(formula, offsets=(*formula.offsets, _logarithm(settings.exposure)))
    table = _typed(table, formula, settings, also)
    if settings.cluster is not None:
        table = with_clusters(table, settings.cluster, listed=keep_gaps)
    names = list(dict.fromkeys([*formula.outcome.names, *formula.predictors]))
    fixed = [*settings.columns, *(name for offset in formula.offsets for name in offset.names)]
    required = list(dict.fromkeys(fixed if keep_gaps else [*names, *fixed, *also]))
    fold = _survey_of(table, formula, settings, names, required)
    survey = with_presence(table, settings.cluster).fold(fold)
    *lacking, dropped = map(int, survey.gaps)
    gaps = tuple((name, n) for name, n in zip(required, lacking, strict=True) if n)
    used = RowsUsed(table.n - dropped, dropped, gaps)
    _require_values(formula, survey, used)
    for name in settings.reference.keys() - {*names, *also}:
        hint = suggest(name, names, "columns of the formula")
        raise StatwrightError(f"--reference names {words.quoted(name)}. {hint}")
    references = {**formula.categories, **settings.reference}
    variables = {name: _variable(table, name, survey, references.get(name)) for name in names}
    family, outcome, event, totals = _outcome(table, formula, settings, survey, variables)
    for variable in variables.values():
        table = with_levels(table, variable.name, variable.levels) if variable.levels else table
    settings.require_fit_for(family, outcome.name)
    shifts = {number: exact_shift(span.low, span.high) for number, span in survey.spans.items()}
    design = build_design(formula, {name: variables[name] for name in formula.predictors}, shifts)
    gapped = tuple(name for name, _ in gaps)
    encoder = BlockEncoder(
        design, formula.outcome, event, settings.weights, settings.cluster, gapped
    )
    problem = Problem(
        formula, settings, family, outcome, totals, ModelRows(table, encoder), used, survey
    )
    _require_sound(problem)
    return problem


def _typed(table: Table, formula: Formula, settings: ModelSettings, also: Sequence[str]) -> Table:
    """Each column as the numbers or labels that its place in the formula needs."""
    outcome, family = formula.outcome, settings.family
    plain = [factor.name for factor in formula.factors if factor.name]
    computed = [part for part in (*formula.factors, outcome) if not part.name]
    numbers = {name for part in (*computed, *formula.offsets) for name in part.names}
    numbers |= {name for name in (settings.weights, settings.time) if name is not None}
    labels = {*formula.categories, *settings.reference.keys() & {*plain, outcome.name}}
    labels |= {name for name in plain if table.column(name).type not in ("number", "date")}
    if family in ("multinomial", "ordinal"):
        _require_order(table, formula, family)
        labels.add(outcome.name)
    elif outcome.name and settings.event is not None and family in (None, "logistic"):
        labels.add(outcome.name)
    elif outcome.name and (family in ("linear", "poisson") or settings.exposure is not None):
        numbers.add(outcome.name)
    if outcome.name and table.column(outcome.name).type == "date":
        raise _cannot(formula, f"{outcome.name} is a date. Model a number of days instead.")
    for name in sorted(labels & numbers):
        raise _cannot(formula, f"{name} would be a category in one place and a number in another.")
    numbered = [name for name in sorted(numbers) if table.column(name).type != "date"]
    table = table.as_numbers(*numbered, purpose=f"fit {words.shortened(formula.text, 80)}")
    others = [*outcome.names, *also]
    labels |= {name for name in others if table.column(name).type in ("text", "identifier")}
    if (
        settings.cluster is not None
        and settings.cluster in {*numbers, *plain, outcome.name} - labels
    ):
        raise _cannot(formula, f"{settings.cluster} cannot be both a number and the cluster.")
    if settings.weights is not None:
        column = table.column(settings.weights)
        table = table.derive(column, column.name, lambda values: values.replace(0, None))
    return table.as_labels(*sorted(labels))


def _require_order(table: Table, formula: Formula, family: Family) -> None:
    if not formula.outcome.name:
        raise _cannot(formula, f"the outcome of a {family} model must be a plain column.")
    column = table.column(formula.outcome.name)
    if family == "ordinal" and column.type not in ("number", "ordinal") and not column.declared:
        shown = ",".join(column.levels[:12]) or "low,high"
        raise _cannot(
            formula,
            f"the levels of {column.name} have no known order. "
            f'List them from lowest to highest, as in --order "{column.name}={shown}".',
        )


def _survey_of(
    table: Table,
    formula: Formula,
    settings: ModelSettings,
    names: list[str],
    required: list[str],
) -> SurveyOf:
    labelled = [
        name for name in (*names, settings.cluster) if name and table.column(name).is_labelled
    ]
    numbers = [*map(Expression.column, names), formula.outcome, *formula.factors, *formula.offsets]
    if settings.weights is not None:
        numbers.append(Expression.column(settings.weights))
    numbers = [number for number in dict.fromkeys(numbers) if number.name not in labelled]
    return SurveyOf(required, numbers, {name: len(table.column(name).levels) for name in labelled})


def _require_values(formula: Formula, survey: Survey, used: RowsUsed) -> None:
    if not used.n:
        gaps = words.listing(f"{n:,} {words.agree(n, 'has', 'have')} no {v}" for v, n in used.gaps)
        raise _cannot(formula, f"no row has every column: {gaps}.")
    empty = [name for name, counts in survey.levels.items() if not counts.any()]
    for name in (*empty, *(number.label for number, span in survey.spans.items() if not span.n)):
        raise _cannot(formula, f"{name} has no values.")
    for number, span in survey.spans.items():
        if (size := max(-span.low, span.high)) and not _SMALLEST < size < _LARGEST:
            raise _cannot(formula, f"{number.label} reaches {size:.3g}. Change its units.")


def _variable(table: Table, name: str, survey: Survey, reference: str | None) -> Variable:
    column = table.column(name)
    if not column.is_labelled:
        span = survey.spans[Expression.column(name)]
        number = Variable(
            name, "number", (), span.low, span.high, span.mean, column.unit, span.whole
        )
        return replace(number, type="date") if column.type == "date" else number
    counts = dict(zip(column.levels, survey.levels[name].tolist(), strict=True))
    levels = [level for level, count in counts.items() if count]
    if reference is not None:
        if (reference := words.label_of(reference)) not in levels:
            hint = suggest(reference, levels, "levels in the rows used")
            raise StatwrightError(f"{name} has no level {words.quoted(reference)}. {hint}")
        levels.sort(key=lambda level: level != reference)
    typical = int(np.argmax([counts[level] for level in levels]))
    return Variable(name, "category", tuple(levels), typical=typical)


def _outcome(
    table: Table,
    formula: Formula,
    settings: ModelSettings,
    survey: Survey,
    variables: dict[str, Variable],
) -> tuple[Family, Outcome, float | None, Floats]:
    """The family, the outcome, the value that is its event, and the cases at each level."""
    expression, name = formula.outcome, formula.outcome.label
    values, labels, counts = _outcome_levels(table, expression, survey, variables)
    if len(labels) == 1:
        raise _cannot(
            formula, f"{name} is {labels[0]} in every row, so there is nothing to explain."
        )
    family = settings.family
    if family is None and settings.exposure is not None:
        family = "poisson"
    elif family is None and (
        _is_binary(labels, counts, expression in survey.spans) or settings.event
    ):
        family = "logistic"
    elif family is None and len(labels) > 2:
        family = "ordinal" if table.column(name).type == "ordinal" else "multinomial"
    if family in (None, "linear", "poisson"):
        read = expression.names
        unit = table.column(read[0]).unit if len(read) == 1 and expression.size <= 2 else None
        return family or "linear", Outcome(expression, unit=unit), None, np.empty(0)
    if family != "logistic":
        if family == "ordinal" and name in settings.reference:
            raise _cannot(formula, "an ordinal outcome keeps its order, and has no reference.")
        return family, Outcome(expression, tuple(labels)), None, counts
    if not labels or (len(labels) > 2 and settings.event is None):
        hint = " Name the one to predict with --event." if labels else ""
        raise _cannot(formula, f"a logistic model needs two values, and {name} has more.{hint}")
    wanted = None if settings.event is None else words.label_of(settings.event)
    at = event_of(labels, counts.tolist(), wanted, name)
    if wanted is None and name in settings.reference:
        at = 1
    other = labels[1 - at] if len(labels) == 2 else f"not {labels[at]}"
    totals = np.array([counts.sum() - counts[at], counts[at]])
    return family, Outcome(expression, (other, labels[at])), values[at], totals


def _is_binary(labels: list[str], counts: Floats, is_number: bool) -> bool:
    """A handful of measurements may take two values by chance."""
    by_chance = is_number and labels != ["0", "1"] and counts.sum() < _FEWEST_FOR_BINARY
    return len(labels) == 2 and not by_chance


def _outcome_levels(
    table: Table, outcome: Expression, survey: Survey, variables: dict[str, Variable]
) -> tuple[list[float], list[str], Floats]:
    """Codes or values, labels and counts. A number with more than two values has none."""
    if outcome in survey.spans:
        few = survey.spans[outcome].few or {}
        values = sorted(few)
        return values, list(map(words.label_of, values)), np.array([few[value] for value in values])
    levels = variables[outcome.name].levels
    counts = dict(zip(table.column(outcome.name).levels, survey.levels[outcome.name], strict=True))
    return list(range(len(levels))), list(levels), np.array([counts[level] for level in levels])


def _require_sound(problem: Problem) -> None:
    family, name, settings = problem.family, problem.outcome.expression.label, problem.settings
    spans = problem.survey.spans
    for variable in problem.design.variables.values():
        if len(variable.levels) == 1:
            only = words.quoted(variable.levels[0])
            raise problem.refuse(f"{variable.name} is {only} in every row used. Leave it out.")
    span = spans.get(problem.outcome.expression, NumberRange())
    if family == "poisson" and (span.low < 0 or not span.whole):
        raise problem.refuse(
            f"a Poisson model needs counts, and {name} has "
            f"{'negative values' if span.low < 0 else 'fractions'}. "
            "For a rate, model the count and give --exposure."
        )
    if settings.weights and (low := spans[Expression.column(settings.weights)].low) < 0:
        raise problem.refuse(f"a weight cannot be negative, but {settings.weights} has {low:g}.")
    levels = len(problem.outcome.levels)
    if levels > _MOST_OUTCOME_LEVELS or len(problem.design) * (levels - 1) > MOST_COEFFICIENTS:
        raise problem.refuse(
            f"{name} has {levels:,} levels, such as {words.quoted(problem.outcome.levels[-1])}, "
            f"which is too many. If it is a number, give --type {name}=number."
        )
    if family == "ordinal" and not problem.formula.intercept:
        raise problem.refuse("an ordinal model needs its thresholds, so leave out the - 1.")
    if family == "multinomial" and problem.formula.offsets:
        raise problem.refuse("a multinomial model takes no offset.")
    if settings.cluster and problem.n_clusters < 2:
        raise problem.refuse(f"clustered errors need two clusters, and {settings.cluster} has one.")
