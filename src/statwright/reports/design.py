"""The factors of a study's design. People ask what each did, whatever the answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan
from typing import Self

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.methods.relations import FittedGroups
from statwright.methods.restating.timing import is_earlier
from statwright.methods.structure.names import is_occasion, unit_hint
from statwright.models.families.registry import FAMILIES
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.fitting import fit_model
from statwright.models.fitting.problem import prepare
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Formula
from statwright.numerics.estimates import JointTest
from statwright.reports.rates import EventRate
from statwright.reports.rows import ReportRows
from statwright.reports.subject import treatment_among
from statwright.table.table import Table

_MOST_COLUMNS, _MOST_LEVELS, _MOST_FACTORS, _UNEVEN, _ROWS_EACH = 6, 12, 3, 1.25, 3
_LINEAR = FAMILIES["linear"]
_BLOCKING = re.compile(r"blo?c?k|rep(licate|lication)?|row|col(umn)?|order|period|run|position|b")


def _is_laid_out(table: Table, name: str) -> bool:
    """Whether a few values each have about as many rows, as only a design brings about."""
    if len(tally := table.tally(name)) > _MOST_LEVELS:
        return False
    fewest, most = np.sort(tally.loaded().counts)[[0, -1]]
    return bool(fewest > 1 and most <= (_UNEVEN * fewest if len(tally) > 2 else fewest + 2))


def is_block(name: str) -> bool:
    return bool(_BLOCKING.fullmatch(words.words_of(name))) or unit_hint(name) == "group"


def factors_among(table: Table, names: Sequence[str], rows: ReportRows) -> list[str]:
    """A treatment; and of a few columns, those that are laid out evenly over the rows or units."""
    names = [name for name in names if rows.built.stand_ins.get(name) not in names]
    found = list(filter(None, [treatment_among(rows.sample, names)]))
    if len(names) <= _MOST_COLUMNS:
        free = (n for n in names if not (is_block(n) or (rows.roles.time and is_occasion(n))))
        found += (n for n in free if _is_laid_out(table, n) and not is_nested(rows, n, found))
    return list(dict.fromkeys(found))[:_MOST_FACTORS]


def is_nested(rows: ReportRows, name: str, others: Sequence[str]) -> bool:
    """Whether a column's few groups only split, or only join, those of one of the others."""
    sample = rows.sample
    for other in (other for other in others if {name, other} <= {*sample.columns}):
        first, second = sample.grouping(name), sample.grouping(other)
        most = max(first.count, second.count)
        if most <= min(_MOST_LEVELS, sample.n / 3) and first.crossed(second).count == most:
            return first.crossed(second).n >= 0.9 * max(first.n, second.n)
    return False


@dataclass(frozen=True)
class FactorTest:
    """A factor's test in a model, with the rest of the design ``held`` fixed."""

    held: Sequence[str]
    p_value: float

    @classmethod
    def of(
        cls, table: Table, target: str, name: str, others: Sequence[str], rows: ReportRows
    ) -> Self | None:
        """Only what was settled beforehand is held: blocks, other factors and first values."""
        others = [n for n in others if n != name and not is_nested(rows, n, [name])]
        laid_out = [n for n in others if _is_laid_out(table, n)] * (len(others) < _MOST_COLUMNS)
        held = list(dict.fromkeys([*laid_out, *filter(is_earlier, others)]))[:_MOST_COLUMNS]
        if not held or table.column(target).type != "number":
            return None
        fit = _fit(table.as_labels(*laid_out), target, [name, *held], ModelSettings(_LINEAR), rows)
        return cls._known(held, FittedGroups(fit).test().p_value) if fit else None

    @classmethod
    def of_rate(
        cls, table: Table, rate: EventRate, name: str, others: Sequence[str], rows: ReportRows
    ) -> Self | None:
        """Rows of many events tell more than their ranks do. In R: a ``quasi`` family."""
        held = [n for n in others if n != name and not is_nested(rows, n, [name])][:_MOST_FACTORS]
        table = rate.with_whole(table).as_labels(*(n for n in held if _is_laid_out(table, n)))
        settings = ModelSettings(FAMILIES["poisson"], exposure=rate.whole)
        if rate.kind != "exposure":
            settings = ModelSettings(trials=rate.whole)
        if (fit := _fit(table, rate.count, [name, *held], settings, rows)) is None:
            return None
        if fit.problem.n_clusters:
            return cls._known(held, FittedGroups(fit).test().p_value)
        model = fit.model
        wald = fit.classical.test(*model.type_two(next(iter(model.design.terms))))
        statistic = wald.statistic / max(wald.df, 1) / max(model.dispersion, 1)
        return cls._known(
            held, JointTest(statistic, wald.df, fit.problem.n - len(model.kept)).p_value
        )

    @classmethod
    def _known(cls, held: Sequence[str], p_value: float) -> Self | None:
        return None if isnan(p_value) else cls(held, p_value)


def _fit(
    table: Table, target: str, names: Sequence[str], settings: ModelSettings, rows: ReportRows
) -> Fit | None:
    own = rows.honouring(table, [target], names)
    roles = own.table.structure
    size = sum(len(table.tally(n)) - 1 if table.column(n).is_labelled else 1 for n in names[1:])
    if own.doubts or roles.time or roles.status or table.tally(target).n < _ROWS_EACH * size:
        return None
    formula = Formula(Expression.column(target), tuple((Expression.column(n),) for n in names))
    try:
        return fit_model(prepare(own.table, formula, settings.under(roles)))
    except StatwrightError:
        return None
