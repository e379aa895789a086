"""A table's cases in a set order, with the predictors from which their gaps are imputed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import field
from functools import cached_property, reduce
from math import prod
from typing import Any, Literal

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Term
from statwright.numerics.arrays import DEFAULT_SEED, Flags, Floats, Ints, in_own_unit, is_known
from statwright.table.table import Table

Imputer = Literal["pmm", "normal", "joint"]
_MOST_LEVELS, _MOST_PREDICTORS, _MOST_CELLS, _FEWEST = 30, 500, 100_000_000, 5
Values = Mapping[str, Any]


@frozen
class ImputationPlan:
    """How to impute. ``ImputationOptions`` has the help for each of these."""

    imputer: Imputer = "pmm"
    imputations: int = 20
    iterations: int | None = None
    seed: int = DEFAULT_SEED
    auxiliary: Sequence[str] = ()


@frozen
class ImputationNeeds:
    """What an analysis needs of imputations, so that they keep the relations that it looks for.

    ``names`` are imputed, and the first is the outcome. ``carried`` columns are not, and a row that
    lacks one is left out. ``terms`` are further predictors. A ``logged`` column is imputed as its
    logarithm, and ``counts`` keep to values that were observed.
    """

    names: Sequence[str]
    carried: Sequence[str] = ()
    terms: Sequence[Term] = ()
    logged: Collection[str] = ()
    counts: Collection[str] = ()


@frozen
class GappedColumn:
    """A column with gaps. One with ``classes`` (codes, or two numbers) is drawn as a label."""

    name: str
    gaps: Ints
    seen: Ints
    classes: Any = None


@frozen
class ImputationCases:
    """Cases are sorted by their values, so that neither row order nor counts change any draw."""

    table: Table
    needs: ImputationNeeds
    names: Sequence[str]
    values: Values
    _standards: dict[Expression, tuple[float, float]] = field(default_factory=dict)

    @classmethod
    def of(
        cls, table: Table, needs: ImputationNeeds, auxiliary: Sequence[str]
    ) -> "ImputationCases":
        names = list(dict.fromkeys([*needs.names, *auxiliary]))
        table = table.as_labels(
            *(n for n in names if table.column(n).type in ("text", "identifier"))
        )
        batch = table.collect(list(dict.fromkeys([*names, *needs.carried])))
        if batch.n * len(batch.columns) > _MOST_CELLS:
            raise _too_large(batch.n)
        carried = needs.carried
        rows = np.flatnonzero(batch.present(*carried)) if carried else np.arange(len(batch))
        if batch.weights is not None:
            rows = np.repeat(rows, batch.weights[rows].astype(np.intp))
        rows = rows[np.lexsort([values[rows] for values in batch.columns.values()])]
        cases = cls(table, needs, names, batch.take(rows).columns)
        cases._require_enough()
        return cases

    @property
    def n(self) -> int:
        return len(self.values[self.names[0]])

    def present(self, name: str) -> Flags:
        return is_known(self.values[name])

    @cached_property
    def targets(self) -> list[GappedColumn]:
        found = []
        for name in self.names:
            if not (present := self.present(name)).all():
                distinct = np.unique(self.values[name][present])
                is_label = self.table.column(name).is_labelled or len(distinct) <= 2
                classes = distinct if is_label and name not in self.needs.counts else None
                found.append(
                    GappedColumn(name, np.flatnonzero(~present), np.flatnonzero(present), classes)
                )
        return found

    def own_factor(self, name: str) -> Expression:
        column = Expression.column(name)
        return Expression("log", (column,)) if name in self.needs.logged else column

    @cached_property
    def terms(self) -> dict[Term, slice]:
        """Where each term's predictors stand, after the intercept."""
        own = [(self.own_factor(name),) for name in self.names]
        terms = list({frozenset(term): term for term in (*own, *self.needs.terms)}.values())
        ends = np.cumsum([1, *(prod(map(self._width, term)) for term in terms)]).tolist()
        return dict(zip(terms, map(slice, ends, ends[1:]), strict=True))

    @property
    def size(self) -> int:
        return max(place.stop for place in self.terms.values())

    def _width(self, factor: Expression) -> int:
        column = self.table.column(factor.names[0])
        return max(len(column.levels) - 1, 0) if column.is_labelled else 1

    def standard(self, factor: Expression) -> tuple[float, float]:
        """The mean and SD of a number's observed values."""
        if factor not in self._standards:
            values = factor.evaluate(self.values)
            values = values[np.isfinite(values)]
            scaled, unit = in_own_unit(values if len(values) else np.zeros(1))
            pair = float(scaled.mean() * unit), float(scaled.std() * unit) or 1.0
            self._standards[factor] = pair
        return self._standards[factor]

    def predictors(self, term: Term, values: Values) -> Floats:
        """A row for each of the term's predictors: standardised numbers and indicators."""
        parts = [self._encoded(factor, values) for factor in term]
        return reduce(lambda a, b: (a[:, None] * b).reshape(-1, a.shape[1]), parts)

    def _encoded(self, factor: Expression, values: Values) -> Floats:
        if self.table.column(factor.names[0]).is_labelled:
            return 1.0 * (values[factor.name] == np.arange(1, self._width(factor) + 1)[:, None])
        mean, sd = self.standard(factor)
        found = (factor.evaluate(values)[None] - mean) / sd
        return found if factor.name else np.where(np.isfinite(found), found, 0.0)

    def reading(self, name: str) -> list[Term]:
        """The terms that change with a column, and so cannot help to predict it."""
        return [term for term in self.terms if any(name in factor.names for factor in term)]

    def _require_enough(self) -> None:
        if self.size > _MOST_PREDICTORS:
            widest = max(self.names, key=lambda name: len(self.table.column(name).levels))
            raise StatwrightError(
                f"Cannot impute from more than {_MOST_PREDICTORS} predictors, and {widest} and the "
                f"other columns make {self.size:,}. Use fewer columns or levels."
            )
        if self.n * self.size > _MOST_CELLS:
            raise _too_large(self.n)
        for target in self.targets:
            own = sum(self.terms[t].stop - self.terms[t].start for t in self.reading(target.name))
            if len(target.seen) < (needed := max(self.size - own + 2, _FEWEST)):
                raise StatwrightError(
                    f"Cannot impute {target.name}: predicting it from the other columns needs "
                    f"{needed:,} values, and it has {len(target.seen):,}."
                )
            if target.classes is not None and len(target.classes) > _MOST_LEVELS:
                raise StatwrightError(
                    f"Cannot impute {target.name}: it has {len(target.classes):,} levels, and the "
                    f"most is {_MOST_LEVELS}. Merge some, or leave the column out."
                )
        self._require_outcome_in_each_group()

    def _require_outcome_in_each_group(self) -> None:
        outcome, *others = self.needs.names
        known = self.present(outcome)
        for name in (name for name in others if self.table.column(name).is_labelled):
            codes = self.values[name]
            for code in np.setdiff1d(codes[codes >= 0], codes[known]).tolist():
                level = words.quoted(self.table.column(name).levels[code])
                raise StatwrightError(
                    f"Cannot impute {outcome}: it is missing in every row where {name} is {level}, "
                    "so that group's result would be invented. Leave out those rows."
                )


def _too_large(n: int) -> StatwrightError:
    return StatwrightError(
        f"Cannot impute {n:,} rows of these columns: the limit is {_MOST_CELLS:,} cells. "
        f"Use fewer columns, or {option('missing', 'ml')}."
    )
