"""The columns of a design matrix, and how each is made from a table's columns."""

from collections.abc import Iterable, Mapping
from functools import cached_property, reduce
from itertools import combinations, product
from math import inf, isfinite, prod
from operator import mul
from typing import Any, Literal

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.models.documents import Document, require
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Formula, Term
from statwright.numerics.arrays import Floats

MOST_COEFFICIENTS = 2000
_MOST_USUAL = 20
Columns = Mapping[str, Any]
Usual = tuple[tuple[float, float], ...]


def usual_among(values: Iterable[float], counts: Floats) -> Usual:
    """The commonest of some values, with their shares among themselves."""
    pairs = sorted(zip(values, counts.tolist(), strict=True), key=lambda pair: -pair[1])
    total = sum(count for _, count in pairs[:_MOST_USUAL])
    return tuple((float(value), count / total) for value, count in pairs[:_MOST_USUAL] if count)


def stored_usual(document: Document, n_levels: int) -> Usual:
    """A file of an earlier release has none."""
    usual = tuple((float(value), float(share)) for value, share in document.get("usual", ()))
    is_sound = all(
        share > 0 and isfinite(value + share) and (not n_levels or value in range(n_levels))
        for value, share in usual
    )
    require(is_sound and len(usual) <= _MOST_USUAL, "a column's usual values are damaged")
    return usual


@frozen
class Variable:
    """A column that the model reads. A category's first level is its reference.

    ``typical`` is the mean, or the code of the commonest level. ``usual`` has a few values or codes
    that stand for the fitted rows, each with its share of them. A number ``is_pair`` if it has no
    value but its ``low`` and its ``high``.
    """

    name: str
    type: Literal["number", "date", "category"]
    levels: tuple[str, ...] = ()
    low: float = 0.0
    high: float = 0.0
    typical: float = 0.0
    unit: str | None = None
    whole: bool = False
    usual: Usual = ()
    is_pair: bool = False

    @classmethod
    def ranging(cls, name: str, kind: str, low: float, high: float, unit: str | None) -> "Variable":
        """A number or a date of which only the range is known."""
        middle = low / 2 + high / 2
        return cls(name, "date" if kind == "date" else "number", (), low, high, middle, unit)

    def show(self, value: float, finest: float = inf) -> str:
        """With the digits that tell apart values which differ by the ``finest`` gap."""
        if self.levels:
            return self.levels[int(value)]
        if self.type == "date":
            return words.iso_date(min(max(value, -719_000), 2_900_000), with_time=finest < 1)
        span = self.high - self.low
        # The mean of a centred column is 0 but for rounding.
        is_noise = self.low < 0 < self.high and abs(value) < 1e-12 * span
        text = words.number(0.0 if is_noise else value, spread=min(span / 10 or finest, finest))
        return text.replace(",", "") if abs(value) < 10_000 else text


@frozen
class Regressor:
    """A product of numbers and of indicators of levels, less a ``shift``. The intercept is empty.

    Each part is a factor with the code of its level, or with None if it is a number.
    """

    parts: tuple[tuple[Expression, int | None], ...]
    shift: float = 0.0

    @property
    def term(self) -> Term:
        return tuple(factor for factor, _ in self.parts)

    @property
    def names(self) -> tuple[str, ...]:
        return names_in(self.term)


@frozen
class DesignMatrix:
    variables: Mapping[str, Variable]
    regressors: tuple[Regressor, ...]
    offsets: tuple[Expression, ...] = ()

    def __len__(self) -> int:
        return len(self.regressors)

    @property
    def intercept(self) -> bool:
        return not self.regressors[0].parts

    @cached_property
    def labels(self) -> list[str]:
        return [
            ":".join(self.part_label(*part) for part in regressor.parts) or "Intercept"
            for regressor in self.regressors
        ]

    def part_label(self, factor: Expression, level: int | None) -> str:
        if level is None:
            return factor.label
        return f"{factor.label}[{self.variables[factor.name].levels[level]}]"

    @cached_property
    def terms(self) -> dict[Term, list[int]]:
        """The positions of each term's columns. The intercept is no term."""
        found: dict[Term, list[int]] = {}
        for index, regressor in enumerate(self.regressors):
            if regressor.parts:
                found.setdefault(regressor.term, []).append(index)
        return found

    @cached_property
    def shifts(self) -> Floats:
        return np.array([regressor.shift for regressor in self.regressors])

    def matrix(self, columns: Columns, n: int) -> Floats:
        """A row for each regressor, and a column for each of the ``n`` rows of data."""
        x, values = np.empty((len(self), n)), dict[Expression, Any]()
        for row, regressor in zip(x, self.regressors, strict=True):
            parts = [self._part(*part, columns, values) for part in regressor.parts]
            np.subtract(reduce(mul, parts) if parts else 1, regressor.shift, out=row)
        return x

    def _part(
        self, factor: Expression, level: int | None, columns: Columns, known: dict[Expression, Any]
    ) -> Any:
        if factor.name:
            return columns[factor.name] if level is None else columns[factor.name] == level
        if factor not in known:
            known[factor] = factor.evaluate(columns)
        return known[factor]

    def offset(self, columns: Columns) -> Any:
        return sum(offset.evaluate(columns) for offset in self.offsets)

    def typical(self, changes: Columns | None = None) -> dict[str, Floats]:
        """Rows in which every variable is typical, but for the changes."""
        values = {name: v.typical for name, v in self.variables.items()} | dict(changes or {})
        n = max(map(np.size, values.values()), default=1)
        return {name: np.full(n, value, dtype=np.float64) for name, value in values.items()}

    def partners(self, name: str) -> list[Variable]:
        """The other columns that share a term with this one."""
        shared = names_in(*(term for term in self.terms if name in names_in(term)))
        return [self.variables[other] for other in shared if other != name]

    def is_shared(self, factor: Expression) -> bool:
        """Whether another factor reads one of its columns, as x² does beside x."""
        others = {other for term in self.terms for other in term} - {factor}
        return any(name in factor.names for other in others for name in other.names)


def names_in(*terms: Term) -> tuple[str, ...]:
    """The columns that these terms read."""
    return tuple(dict.fromkeys(name for term in terms for factor in term for name in factor.names))


def term_label(term: Term) -> str:
    return ":".join(factor.label for factor in term)


def exact_shift(low: float, high: float) -> float:
    """A middle value if the values are far from 0, where subtracting it rounds nothing.

    Sterbenz's lemma makes x − c exact when each is within twice the other.
    """
    near, far = sorted((abs(low), abs(high)))
    return low / 2 + high / 2 if low * high > 0 and far <= 2 * near else 0.0


def build_design(
    formula: Formula, variables: Mapping[str, Variable], shifts: Mapping[Expression, float]
) -> DesignMatrix:
    """Treatment coding. A category keeps its first level where no earlier term covers it."""
    regressors = [Regressor(())] if formula.intercept else []
    covered: set[frozenset[Expression]] = {frozenset()} if formula.intercept else set()
    for term in formula.terms:
        whole = frozenset(term)
        sizes = {f: len(variables[f.name].levels) if f.name else 0 for f in term}
        full = [factor for factor in term if sizes[factor] and whole - {factor} not in covered]
        choices = [range(f not in full, sizes[f]) if sizes[f] else [None] for f in term]
        if len(regressors) + prod(map(len, choices)) > MOST_COEFFICIENTS:
            raise StatwrightError(
                f"With {term_label(term)}, which needs {prod(map(len, choices)):,}, the model has "
                f"more than {MOST_COEFFICIENTS:,} coefficients. Leave it out, or merge levels."
            )
        for size in range(len(full) + 1):
            covered.update(map(whole.difference, combinations(full, size)))
        shift = shifts.get(term[0], 0.0) if formula.intercept and len(term) == 1 else 0.0
        # The first factor's level changes fastest, as in R.
        for levels in product(*reversed(choices)):
            regressors.append(Regressor(tuple(zip(term, reversed(levels), strict=True)), shift))
    return DesignMatrix(variables, tuple(regressors), formula.offsets)
