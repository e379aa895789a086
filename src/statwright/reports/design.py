"""A design's factor, tested with the rest held fixed. This loads the models."""

from collections.abc import Sequence
from math import isnan
from typing import Self

from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.methods.relations import FittedGroups
from statwright.methods.restating.sample import rank_correlations
from statwright.methods.restating.timing import is_earlier
from statwright.models.families.registry import FAMILIES
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.fitting import fit_model
from statwright.models.fitting.problem import prepare
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Formula
from statwright.numerics.estimates import JointTest
from statwright.reports.factors import (
    MOST_FACTORS,
    MOST_IN_DESIGN,
    fills_blocks,
    is_balanced_in,
    is_block,
    is_laid_out,
    is_nested,
    units_across,
)
from statwright.reports.rates import EventRate
from statwright.reports.rows import ReportRows
from statwright.table.table import Table

# Plots that differ with a p-value above the second are pooled with the rows.
_ROWS_EACH, _POOLED, _PLAIN = 3, 0.05, 0.6
_LINEAR = FAMILIES["linear"]


@frozen
class FactorTest:
    """A factor's test in a model, with the rest of the design ``held`` fixed."""

    held: Sequence[str]
    p_value: float

    @classmethod
    def of(
        cls, table: Table, target: str, name: str, others: Sequence[str], rows: ReportRows
    ) -> Self | None:
        """What was settled beforehand is held: blocks, other factors and first values.

        So is a table's one other column, if it is a number that plainly goes with the target.
        """
        others = [n for n in others if n != name and not is_nested(rows, n, [name])]
        others += units_across(table, name, rows)
        laid_out = [n for n in others if is_laid_out(table, n)]
        many = (n for n in others if n not in laid_out and is_balanced_in(rows, name, n))
        laid_out += (n for n in many if _ROWS_EACH * len(table.tally(n)) <= table.n)
        laid_out *= len(others) < MOST_IN_DESIGN
        held = list(dict.fromkeys([*laid_out, *filter(is_earlier, others)]))[:MOST_IN_DESIGN]
        if not held and len(others) == 1 and others[0] in table.names("number"):
            held = others * _only_blurs(rows, target, name, others[0])
        if not held or table.column(target).type != "number":
            return None
        # Even groups protect the usual F test, and robust errors would cost it most of its power.
        is_even = is_laid_out(table, name) or fills_blocks(rows, name, others)
        # The steps of a dose may show a line, or only that they differ.
        is_stepped = is_even and len(table.tally(name)) > 2 and not table.column(name).is_labelled
        p_values = []
        for labels in [laid_out, *[[*laid_out, name]] * is_stepped]:
            fit = _fit(
                table.as_labels(*labels), target, [name, *held], ModelSettings(_LINEAR), rows
            )
            if fit is None:
                return None
            is_plain = is_even and not (fit.problem.n_clusters or rows.roles.weights)
            test = fit.model.type_two(next(iter(fit.model.design.terms)))
            p_values.append(
                (fit.classical if is_plain else fit.model.estimates).test(*test).p_value
            )
        p_value = min(min(p_values) * len(p_values), 1.0)
        blocks = [n for n in laid_out if is_block(n) and len(table.tally(n)) > 2]
        for block in blocks[:1] if is_plain else ():
            labelled = table.as_labels(name, *laid_out)
            p_value = max(p_value, _against_plots(labelled, target, [name, *held], block, rows))
        return cls._known(held, p_value)

    @classmethod
    def of_rate(
        cls, table: Table, rate: EventRate, name: str, others: Sequence[str], rows: ReportRows
    ) -> Self | None:
        """Rows of many events tell more than their ranks do. In R: a ``quasi`` family."""
        held = [n for n in others if n != name and not is_nested(rows, n, [name])][:MOST_FACTORS]
        few = (n for n in held if 2 * _ROWS_EACH * len(table.tally(n)) <= table.n)
        table = rate.with_whole(table).as_labels(*(n for n in few if is_laid_out(table, n)))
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


def _only_blurs(rows: ReportRows, *names: str) -> bool:
    """Whether the last column is close to the first, and leaves its link with the second's sign."""
    if not {*names} <= {*rows.sample.columns}:
        return False
    (_, own, close), (*_, between), _ = rank_correlations(list(map(rows.sample.scores, names)))
    return bool(abs(close) > _PLAIN and own * (own - close * between) > 0)


def _against_plots(
    table: Table, target: str, names: Sequence[str], block: str, rows: ReportRows
) -> float:
    """The first factor's p-value as a split plot's, if the rows of its plots seem alike, or 0.

    A plot is one of its values in one block. In R: ``aov(y ~ a + b + Error(block / a))``.
    """
    fit = _fit(table, target, names, ModelSettings(_LINEAR), rows, (names[0], block))
    if fit is None or fit.classical.df < 1:
        return 0.0
    terms = list(fit.model.design.terms)
    own, plots = (fit.classical.test(*fit.model.type_two(terms[at])) for at in (0, -1))
    if not plots.p_value < _POOLED:
        return 0.0
    return JointTest(own.statistic / plots.statistic, own.df, plots.df).p_value


def _fit(
    table: Table,
    target: str,
    names: Sequence[str],
    settings: ModelSettings,
    rows: ReportRows,
    *crossed: tuple[str, str],
) -> Fit | None:
    own = rows.honouring(table, [target], names)
    roles = own.table.structure
    size = sum(len(table.tally(n)) - 1 if table.column(n).is_labelled else 1 for n in names[1:])
    if own.doubts or roles.time or roles.status or table.tally(target).n < _ROWS_EACH * size:
        return None
    terms = (tuple(map(Expression.column, term)) for term in (*zip(names), *crossed))
    formula = Formula(Expression.column(target), tuple(terms))
    try:
        return fit_model(prepare(own.table, formula, settings.under(roles)))
    except StatwrightError:
        return None
