"""From a table and a formula to a model that is ready to be fitted, or to the reason it is not."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.core.progress import announce
from statwright.core.spelling import abridged, option, read_option
from statwright.models.design import (
    MOST_COEFFICIENTS,
    DesignMatrix,
    Variable,
    build_design,
    exact_shift,
    usual_among,
)
from statwright.models.error_kinds import CLUSTERED, SATTERTHWAITE, WALD, ErrorKind
from statwright.models.families.family import Family, OutcomeKind
from statwright.models.families.registry import usual_family
from statwright.models.fitting.clusters import are_few, count_clusters, with_clusters
from statwright.models.fitting.first_pass import FirstPass, FirstPassOf, NumberRange
from statwright.models.fitting.foresight import first_pass
from statwright.models.fitting.periods import along_time
from statwright.models.fitting.rows import BlockEncoder, ModelRows
from statwright.models.fitting.settings import ModelSettings
from statwright.models.fitting.survey import SurveyUnits
from statwright.models.fitting.trials import with_trials
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Formula
from statwright.models.regression.model import Outcome, RegressionModel
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.estimates import Estimates
from statwright.table import unread
from statwright.table.arrays import with_levels
from statwright.table.events import event_of
from statwright.table.presence import with_presence
from statwright.table.structure import Structure
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

_MOST_OUTCOME_LEVELS, _FEWEST_FOR_BINARY = 30, 10
_MOST_DRAWN, _ENOUGH_UNITS = 1500, 30
_SMALLEST, _LARGEST = 1e-60, 1e60


@frozen
class Problem:
    """``totals`` counts the cases at each of the outcome's levels, if it has levels.

    The ``formula`` has any exposure among its offsets.
    """

    formula: Formula
    settings: ModelSettings
    family: Family
    outcome: Outcome
    totals: Floats
    rows: ModelRows
    used: RowsUsed
    seen: FirstPass

    @property
    def design(self) -> DesignMatrix:
        return self.rows.encoder.design

    @property
    def n(self) -> int:
        return self.used.n

    @property
    def errors(self) -> ErrorKind:
        if self.formula.random:
            return SATTERTHWAITE if self.family.is_least_squares else WALD
        return self.settings.errors or self.family.errors

    @property
    def n_predictors(self) -> int:
        """The number of linear predictors."""
        return max(len(self.outcome.levels) - 1, 1)

    @property
    def is_flag(self) -> bool:
        """Whether the outcome has only two values."""
        span = self.seen.spans.get(self.outcome.expression)
        return self.family.is_binary or bool(span and span.few)

    @property
    def null_intercepts(self) -> Floats:
        """About those of a family with a likelihood, in the model that has no slopes."""
        assert self.family.likelihood is not None
        spans, outcome = self.seen.spans, self.outcome
        usual = self.totals if outcome.levels else np.array([spans[outcome.expression].mean])
        offset = sum(spans[offset].mean for offset in self.design.offsets)
        return self.family.likelihood.link(usual) - offset

    @property
    def outcome_shift(self) -> float:
        """What least squares takes off an outcome that lies far from 0."""
        span = self.seen.spans[self.outcome.expression]
        shiftable = self.design.intercept and not self.errors.serial
        return exact_shift(span.low, span.high) if shiftable else 0.0

    @property
    def drawn_share(self) -> float:
        """The share of the rows that charts show, which is 1 or more for a short table."""
        return _MOST_DRAWN / self.rows.table.n_rows

    @lazy
    def n_clusters(self) -> int:
        if (name := self.settings.cluster) is None:
            return 0
        if self.errors.by_design:
            return self.survey_units.count
        counts = self.seen.levels.get(name)
        if counts is None:
            return count_clusters(self.rows)
        # A row that is alone in its absorbed level has no residual.
        return int(np.count_nonzero(counts > (name in self.settings.absorb)))

    @lazy
    def survey_units(self) -> SurveyUnits:
        own = self.rows.encoder
        roles = Structure(own.cluster, weights=own.survey_weights, strata=own.strata)
        return SurveyUnits.of(self.rows.table, roles, own.gapped)

    def cluster_places(self, width: int) -> Ints | None:
        """Each cluster's place among those used, if they get a leverage of that ``width`` each."""
        counts = self.seen.levels.get(str(self.settings.cluster))
        if self.errors != CLUSTERED or counts is None or not are_few(counts, width):
            return None
        return np.cumsum(counts > 0) - 1

    @property
    def n_absorbed(self) -> int:
        """The parameters that absorbed effects add to those of the design."""
        absorption = self.rows.encoder.absorption
        return absorption.rank if absorption else 0

    def on(self, table: Table) -> "Problem":
        """The same model of a table that has the same columns and levels, and no gaps."""
        return replace(self, rows=ModelRows(table, replace(self.rows.encoder, gapped=())))

    def again(self, table: Table, formula: Formula | None = None) -> "Problem":
        """The same kind of model of another table's complete rows, or of another formula."""
        event = self.outcome.levels[1] if self.family.is_binary else None
        settings = replace(self.settings, family=self.family, event=event, exposure=None)
        return prepare(table, formula or self.formula, settings)

    def within(self, bar: float) -> "Problem":
        """The same model of a panel, with another ``within_bar``."""
        return replace(self, settings=replace(self.settings, within_bar=bar))

    def model(self, estimates: Estimates, relations: Floats, dispersion: float) -> RegressionModel:
        described = self.family, self.formula.text, self.outcome, self.design
        return RegressionModel(*described, estimates, relations, dispersion, self.settings.weights)

    def refuse(self, reason: str) -> StatwrightError:
        return _cannot(self.formula, reason)


def _cannot(formula: Formula, reason: str) -> StatwrightError:
    return StatwrightError(f"Cannot fit {words.shortened(formula.text, 80)}: {reason}")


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
    if settings.survey_weights and (reason := settings.against_survey_weights(formula)):
        raise _cannot(formula, reason)
    if formula.random and (reason := settings.against_random_terms(keep_gaps=keep_gaps)):
        raise _cannot(formula, reason)
    if settings.absorb and (reason := settings.against_absorbing(formula, keep_gaps=keep_gaps)):
        raise _cannot(formula, reason)
    table, formula, settings = along_time(*with_trials(table, formula, settings))
    if keep_gaps and formula.outcome.trials:
        raise _cannot(formula, f"{option('missing')} takes a row for one case, not for its trials.")
    if settings.exposure is not None:
        logarithm = Expression("log", (Expression.column(settings.exposure),))
        formula = replace(formula, offsets=(*formula.offsets, logarithm))
    table = _typed(table, formula, settings, also)
    if settings.cluster is not None:
        table = with_clusters(table, settings.cluster, listed=keep_gaps or bool(settings.absorb))
    names = formula.names
    fixed = [*settings.columns, *(name for offset in formula.offsets for name in offset.names)]
    required = list(dict.fromkeys(fixed if keep_gaps else [*names, *fixed, *also]))
    fold = _first_pass_of(table, formula, settings, names, required)
    problem_of = partial(_problem_of, table, formula, settings, also, required)

    def guess(seen: FirstPass) -> tuple[ModelRows, float, float] | None:
        if keep_gaps or not _is_plain(formula, settings):
            return None
        own = problem_of(seen)
        is_direct = own.family.is_least_squares
        return (own.rows, own.outcome_shift, own.drawn_share) if is_direct else None

    seen, factored = first_pass(with_presence(table, settings.cluster), fold, guess)
    problem = problem_of(seen)
    if factored and problem.rows.table.identity is table.identity:
        problem.rows.adopt(factored)
    return problem


def _is_plain(formula: Formula, settings: ModelSettings) -> bool:
    """Whether the rows are independent, so that least squares would take two passes."""
    roles = settings.cluster, settings.survey_weights, settings.time, settings.axis
    is_serial = settings.errors and settings.errors.serial
    return not (any(roles) or is_serial or settings.absorb or formula.random or formula.follow_up)


def prepare_early(table: Table, formula: Formula, settings: ModelSettings) -> None:
    """Make the first pass for a model that is likely to be fitted."""
    if _is_plain(formula, settings):
        prepare(table, formula, settings)
    else:
        unread.hold(table, [name for name in formula.names if name in table.columns])


def _problem_of(
    table: Table,
    formula: Formula,
    settings: ModelSettings,
    also: Sequence[str],
    required: Sequence[str],
    seen: FirstPass,
) -> Problem:
    names = formula.names
    *lacking, dropped = map(int, seen.gaps)
    gaps = tuple((name, n) for name, n in zip(required, lacking, strict=True) if n)
    used = RowsUsed(table.n - dropped, dropped, gaps)
    _require_values(formula, seen, used)
    settings = _with_units_as_clusters(_without_equal_weights(settings, seen), seen)
    for name in settings.reference.keys() - {*names, *also}:
        hint = suggest(name, names, "columns of the formula")
        raise StatwrightError(f"{option('reference')} names {words.quoted(name)}. {hint}")
    references = {**formula.categories, **settings.reference}
    variables = {name: _variable(table, name, seen, references.get(name)) for name in names}
    family, outcome, event, totals = _outcome(table, formula, settings, seen, variables)
    for variable in variables.values():
        table = with_levels(table, variable.name, variable.levels) if variable.levels else table
    settings.require_fit_for(family, outcome.name)
    shifts = {number: exact_shift(span.low, span.high) for number, span in seen.spans.items()}
    design = build_design(formula, {name: variables[name] for name in formula.predictors}, shifts)
    gapped, groups = tuple(name for name, _ in gaps), (*formula.groups, *settings.absorb)
    encoder = BlockEncoder(
        design, formula.outcome, event, settings.weights, settings.cluster, gapped, groups
    )
    encoder = replace(encoder, period=settings.period or settings.time, series=settings.series)
    if weights := settings.survey_weights:
        mean = seen.spans[Expression.column(weights)].mean
        encoder = replace(encoder, survey_weights=weights, mean_weight=mean, strata=settings.strata)
    problem = Problem(
        formula, settings, family, outcome, totals, ModelRows(table, encoder), used, seen
    )
    _require_sound(problem)
    return problem


def _without_equal_weights(settings: ModelSettings, seen: FirstPass) -> ModelSettings:
    """A sample that has no strata, and whose weights are all alike, needs no design."""
    if settings.survey_weights is None or settings.strata:
        return settings
    if (span := seen.spans[Expression.column(settings.survey_weights)]).low < span.high:
        return settings
    if settings.errors and settings.errors.by_design:
        settings = replace(settings, errors=CLUSTERED if settings.cluster else None)
    return replace(settings, survey_weights=None)


def _with_units_as_clusters(settings: ModelSettings, seen: FirstPass) -> ModelSettings:
    """A unit's errors still hang together once its mean is absorbed, as its years do in a panel."""
    counts = {name: int(np.count_nonzero(seen.levels[name] > 1)) for name in settings.absorb}
    if settings.errors or max(counts.values(), default=0) < _ENOUGH_UNITS:
        return settings
    return replace(settings, errors=CLUSTERED, cluster=max(counts, key=counts.__getitem__))


def _typed(table: Table, formula: Formula, settings: ModelSettings, also: Sequence[str]) -> Table:
    """Each column as the numbers or labels that its place in the formula needs."""
    outcome, family = formula.outcome, settings.family
    plain = [factor.name for factor in formula.factors if factor.name]
    computed = [part for part in (*formula.factors, outcome) if not part.name]
    numbers = {name for part in (*computed, *formula.offsets) for name in part.names}
    numbers |= {name for name in (*settings.weightings, settings.time) if name is not None}
    labels = {*formula.categories, *settings.reference.keys() & {*plain, outcome.name}}
    labels |= {name for name in plain if table.column(name).type not in ("number", "date")}
    labels |= set(formula.groups) - {*numbers, *plain}
    if family and not family.has_one_predictor:
        _require_order(table, formula, family)
        labels.add(outcome.name)
    elif outcome.name and settings.event is not None and (not family or family.is_binary):
        labels.add(outcome.name)
    elif outcome.name and ((family and not family.has_levels) or settings.exposure is not None):
        numbers.add(outcome.name)
    if outcome.name and table.column(outcome.name).type == "date":
        raise _cannot(formula, f"{outcome.name} is a date. Model a number of days instead.")
    for name in sorted(labels & numbers):
        raise _cannot(formula, f"{name} would be a category in one place and a number in another.")
    numbered = [name for name in sorted(numbers) if table.column(name).type != "date"]
    table = table.as_numbers(*numbered, purpose=f"fit {words.shortened(formula.text, 80)}")
    others = [*outcome.names, *also, *filter(None, [settings.strata])]
    labels |= {name for name in others if table.column(name).type in ("text", "identifier")}
    if (
        settings.cluster is not None
        and settings.cluster in {*numbers, *plain, outcome.name} - labels
    ):
        raise _cannot(formula, f"{settings.cluster} cannot be both a number and the cluster.")
    for name in sorted({*settings.absorb} & {*numbers, *plain} - labels):
        raise _cannot(formula, f"{name} cannot be both a number and absorbed. Write C({name}).")
    labels |= {*settings.absorb}
    for column in map(table.column, settings.weightings):
        table = table.derive(column, column.name, lambda values: values.replace(0, None))
    return table.as_labels(*sorted(labels))


def _require_order(table: Table, formula: Formula, family: Family) -> None:
    if not formula.outcome.name:
        raise _cannot(formula, f"the outcome of {family.noun} must be a plain column.")
    column = table.column(formula.outcome.name)
    if family.is_ordered and column.type not in ("number", "ordinal") and not column.declared:
        order = read_option("order", {column.name: abridged(column.levels) or ("low", "high")})
        raise _cannot(
            formula,
            f"the levels of {column.name} have no known order. "
            f"List them from lowest to highest, as in {order}.",
        )


def _first_pass_of(
    table: Table,
    formula: Formula,
    settings: ModelSettings,
    names: list[str],
    required: list[str],
) -> FirstPassOf:
    counted = (*names, settings.cluster, *settings.absorb)
    labelled = [name for name in counted if name and table.column(name).is_labelled]
    numbers = [*map(Expression.column, names), formula.outcome, *formula.factors, *formula.offsets]
    numbers += map(Expression.column, filter(None, (*settings.weightings, settings.period)))
    numbers = [number for number in dict.fromkeys(numbers) if number.name not in labelled]
    return FirstPassOf(
        required, numbers, {name: len(table.column(name).levels) for name in labelled}
    )


def _require_values(formula: Formula, seen: FirstPass, used: RowsUsed) -> None:
    if not used.n:
        gaps = words.listing(f"{n:,} {words.agree(n, 'has', 'have')} no {v}" for v, n in used.gaps)
        raise _cannot(formula, f"no row has every column: {gaps}.")
    empty = [name for name, counts in seen.levels.items() if not counts.any()]
    for name in (*empty, *(number.label for number, span in seen.spans.items() if not span.n)):
        raise _cannot(formula, f"{name} has no values.")
    for number, span in seen.spans.items():
        if (size := max(-span.low, span.high)) and not _SMALLEST < size < _LARGEST:
            raise _cannot(formula, f"{number.label} reaches {size:.3g}. Change its units.")


def _variable(table: Table, name: str, seen: FirstPass, reference: str | None) -> Variable:
    column = table.column(name)
    if not column.is_labelled:
        span = seen.spans[Expression.column(name)]
        number = Variable.ranging(name, column.type, span.low, span.high, column.unit)
        number = replace(number, is_pair=len(span.few or ()) == 2)
        return replace(number, typical=span.mean, whole=span.whole, usual=((span.mean, 1.0),))
    counts = dict(zip(column.levels, seen.levels[name].tolist(), strict=True))
    levels = [level for level, count in counts.items() if count]
    if reference is not None:
        if reference not in levels:
            hint = suggest(reference, levels, "levels in the rows used")
            raise StatwrightError(f"{name} has no level {words.quoted(reference)}. {hint}")
        levels.sort(key=lambda level: level != reference)
    usual = usual_among(range(len(levels)), np.array([counts[level] for level in levels]))
    return Variable(name, "category", tuple(levels), typical=int(usual[0][0]), usual=usual)


def _outcome(
    table: Table,
    formula: Formula,
    settings: ModelSettings,
    seen: FirstPass,
    variables: dict[str, Variable],
) -> tuple[Family, Outcome, float | None, Floats]:
    """The family, the outcome, the value that is its event, and the cases at each level."""
    expression, name = formula.outcome, formula.outcome.label
    values, labels, counts = _outcome_levels(table, expression, seen, variables)
    if len(labels) == 1 and not (expression.trials and 0 < values[0] < 1):
        raise _cannot(
            formula, f"{name} is {labels[0]} in every row, so there is nothing to explain."
        )
    family = settings.family or usual_family(_kind(table, expression, settings, labels, counts))
    if not family.has_levels:
        read = expression.names
        unit = table.column(read[0]).unit if len(read) == 1 and expression.size <= 2 else None
        return family, Outcome(expression, unit=unit), None, np.empty(0)
    if not family.is_binary:
        if family.is_ordered and name in settings.reference:
            raise _cannot(formula, "an ordinal outcome keeps its order, and has no reference.")
        return family, Outcome(expression, tuple(labels)), None, counts
    if not labels or (len(labels) > 2 and settings.event is None):
        hint = f" Name the one to predict with {option('event')}." if labels else ""
        raise _cannot(formula, f"{family.noun} needs two values, and {name} has more.{hint}")
    at = event_of(labels, counts.tolist(), settings.event, name)
    if settings.event is None and name in settings.reference:
        at = 1
    other = labels[1 - at] if len(labels) == 2 else f"not {labels[at]}"
    totals = np.array([counts.sum() - counts[at], counts[at]])
    return family, Outcome(expression, (other, labels[at])), values[at], totals


def _kind(
    table: Table, outcome: Expression, settings: ModelSettings, labels: list[str], counts: Floats
) -> OutcomeKind:
    if settings.exposure is not None:
        return "count"
    is_number = not (outcome.name and table.column(outcome.name).is_labelled)
    # A handful of measurements may take two values by chance.
    by_chance = is_number and labels != ["0", "1"] and counts.sum() < _FEWEST_FOR_BINARY
    if settings.event or (len(labels) == 2 and not by_chance):
        return "event"
    if is_number:
        return "measurement"
    return "ranks" if table.column(outcome.name).type == "ordinal" else "labels"


def _outcome_levels(
    table: Table, outcome: Expression, seen: FirstPass, variables: dict[str, Variable]
) -> tuple[list[float], list[str], Floats]:
    """Codes or values, labels and counts. A number with more than two values has none."""
    if outcome in seen.spans:
        few = seen.spans[outcome].few or {}
        values = sorted(few)
        return values, list(map(words.label_of, values)), np.array([few[value] for value in values])
    levels = variables[outcome.name].levels
    counts = dict(zip(table.column(outcome.name).levels, seen.levels[outcome.name], strict=True))
    return list(range(len(levels))), list(levels), np.array([counts[level] for level in levels])


def _require_sound(problem: Problem) -> None:
    family, name, settings = problem.family, problem.outcome.expression.label, problem.settings
    spans = problem.seen.spans
    for variable in problem.design.variables.values():
        if len(variable.levels) == 1:
            only = words.quoted(variable.levels[0])
            raise problem.refuse(f"{variable.name} is {only} in every row used. Leave it out.")
    span = spans.get(problem.outcome.expression, NumberRange())
    if family.is_count and (span.low < 0 or not span.whole):
        raise problem.refuse(
            f"{family.noun} needs counts, and {name} has "
            f"{'negative values' if span.low < 0 else 'fractions'}. "
            f"For a rate, model the count and give {option('exposure')}."
        )
    for weights in settings.weightings:
        if (low := spans[Expression.column(weights)].low) < 0:
            raise problem.refuse(f"a weight cannot be negative, but {weights} has {low:g}.")
    levels = len(problem.outcome.levels)
    if levels > _MOST_OUTCOME_LEVELS or len(problem.design) * (levels - 1) > MOST_COEFFICIENTS:
        raise problem.refuse(
            f"{name} has {levels:,} levels, such as {words.quoted(problem.outcome.levels[-1])}, "
            f"which is too many. If it is a number, give {read_option('types', {name: 'number'})}."
        )
    if problem.formula.random and not family.has_one_predictor:
        raise problem.refuse(
            f"{family.noun} takes no random terms. Model one level of {name} with "
            f"{option('event')}, or leave them out and give {option('cluster')}."
        )
    if family.is_ordered and not problem.formula.intercept:
        raise problem.refuse(f"{family.noun} needs its thresholds, so leave out the - 1.")
    if family.has_slopes_by_level and problem.formula.offsets:
        raise problem.refuse(f"{family.noun} takes no offset.")
    if settings.cluster and problem.n_clusters < 2:
        raise problem.refuse(f"clustered errors need two clusters, and {settings.cluster} has one.")
    if problem.errors.by_design and not problem.survey_units.df:
        raise problem.refuse(
            "no stratum has two sampling units, so the design shows no error. Merge strata."
        )
