"""A link between two columns, tested by the model that the rows' structure calls for.

This loads the models, so a report on independent rows does without it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import copysign, expm1, isfinite, isnan, log1p, prod, sqrt
from typing import Any

import numpy as np
import polars as pl

from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.methods.association import FEWEST_UNUSUAL, Measure, Relationship, counts_of
from statwright.methods.changes import changes_of
from statwright.methods.relations import FittedGroups, first_slope
from statwright.methods.restating.sample import rank_correlations
from statwright.methods.structure.glimpse import Glimpse
from statwright.methods.structure.likeness import serial_correlation
from statwright.methods.structure.text import unit_doubt
from statwright.methods.survival.life_table import LifeTable
from statwright.methods.survival.log_rank import LogRankSums
from statwright.models.families import cox
from statwright.models.families.registry import FAMILIES
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.fitting import fit_model
from statwright.models.fitting.problem import prepare
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Formula
from statwright.numerics.association import RanksExplainedBy
from statwright.numerics.comoments import CoMomentsOf
from statwright.numerics.distributions import ChiSquare
from statwright.numerics.estimates import JointTest
from statwright.numerics.fold import Fold, InCompleteRows
from statwright.numerics.moments import MomentsOf
from statwright.numerics.slopes import midranks
from statwright.reports.rows import Honouring, ReportRows
from statwright.reports.weighted import UnderWeights
from statwright.table.column import Column
from statwright.table.events import event_of
from statwright.table.follow_up import FollowUp
from statwright.table.structure import Structure
from statwright.table.table import Table

_MOST_LABELS, _MOST_GROUPS, _SOLID_CELL, _LEAST_P = 12, 50, 5, 1e-300
_FEWEST_SERIES = 5


@frozen(eq=False)
class Link:
    """The ``pair`` as it stands under the ``rows``' roles, or None if they allow no test.

    If a role is in doubt, it is the weaker of both readings, and ``undoubted`` is the other one.
    """

    rows: Honouring
    pair: Relationship | None
    undoubted: Relationship | None

    def is_in_doubt(self, p_value_needed: float) -> bool:
        """Whether a doubt alone keeps the link from being claimed."""
        found, undoubted = self.pair, self.undoubted
        return bool(found and undoubted and undoubted.p_value < p_value_needed <= found.p_value)


def link_of(rows: ReportRows, table: Table, plain: Relationship, outcome: str) -> Link:
    """``plain`` is the pair in independent rows."""
    other = plain.x if outcome == plain.y else plain.y
    if any(outcome == unit.column for unit in rows.found.units) and plain.measure != "cramers_v":
        outcome, other = other, outcome
    own = rows.honouring(table, [outcome], [other])
    if not (own.doubts or own.table.structure.cluster):
        own = replace(own, findings=[*own.findings, *_doubts_of_traits(rows, [outcome, other])])
    if any(doubt.code == "row_order" for doubt in own.doubts):
        return Link(own, _in_row_order(rows.found.glimpse, plain), plain)
    granted = [rows.honouring(table, [outcome], [other], own.doubts)] if own.doubts else []
    found, *doubted = table.map_together(lambda t: tested(t, plain, outcome), [own, *granted])
    if not (found and doubted):
        return Link(own, found, found)
    (if_so,) = doubted
    if if_so is None or if_so.estimate * found.estimate < 0:
        return Link(own, replace(found, statistic=0.0), found)
    return Link(own, max(found, if_so, key=lambda pair: pair.p_value), found)


def _in_row_order(glimpse: Glimpse, plain: Relationship) -> Relationship:
    """A link stands in either reading only if the changes from row to row bear it out."""
    steps = [midranks(np.diff(glimpse.scores(name))) for name in (plain.x, plain.y)]
    rho, n = rank_correlations(steps)[0, 1], np.sum(~np.isnan(sum(steps)))
    if not abs(rho) > 0 or (plain.measure == "spearman" and rho * plain.estimate < 0):
        return replace(plain, statistic=0.0)
    # Bartlett's variance for a correlation of two series.
    shared = max(prod(map(serial_correlation, steps)), 0)
    p_value = ChiSquare(1).sf(rho**2 * n * (1 - shared) / (1 + shared))
    return _with_p_value(plain, max(p_value, plain.p_value), plain.strength**2)


def _doubts_of_traits(rows: ReportRows, names: Sequence[str]) -> list[Finding]:
    """A link with what may be a unit's number or trait is always tried both ways."""
    numbers = {name for name, c in rows.found.glimpse.columns.items() if c.type == "number"}
    return [
        unit_doubt(unit)
        for unit in rows.found.units
        if not unit.is_evident and (unit.is_coded or unit.hint in ("individual", "group"))
        if {*names} & ({*unit.constants} | {unit.column} & numbers)
        if unit.column != names[0]
    ][:1]


def tested(rows: Honouring, plain: Relationship, outcome: str) -> Relationship | None:
    table = rows.table
    roles, other = table.structure, plain.x if outcome == plain.y else plain.y
    if roles.is_plain:
        return plain
    if table.column(other).type == "category" and len(table.tally(other)) > _MOST_GROUPS:
        return None
    try:
        if follow_up := FollowUp.of(roles):
            return _of_duration(table, follow_up, other, plain)
        model = LinkModel.of(table, outcome, other)
    except StatwrightError:
        return None
    if model is None:
        return None
    if roles.time:
        rows.fitted.update({(outcome, other): model} if table.shares_passes else {})
        wald, n = _chi_square(FittedGroups(model.fit).test()), model.fit.problem.n
        if is_by_changes(table, model.outcome, model.predictor):
            # Units that differ widen the error, but do not loosen the link within each.
            slope = model.fit.classical.estimate(model.fit.model.contrast_of(1))
            wald = (slope.value / slope.std_error) ** 2 if slope.std_error > 0 else wald
        pair = _by_test(plain, "changes", model.sign(table), lambda own: own / (own + n), wald)
        return _with_p_value(pair, model.p_value, wald / (wald + n))
    pair = _weighted(table, plain, roles.weights) if roles.weights else plain
    # Errors that are estimated from a few unusual rows can come out far too small.
    p_value = max(model.p_value, plain.p_value) if _is_sparse(table, plain) else model.p_value
    share = pair.estimate**2 if pair.measure == "spearman" else pair.statistic / pair.n
    return _with_p_value(pair, p_value, share)


@frozen(eq=False)
class LinkModel:
    """A linear model of the ``outcome``, or of whether it is one ``label``, on a ``predictor``.

    Ordered columns enter as ranks, but a series as it is. Of many labels the clearest is taken, and
    the ``p_value`` allows for that choice.
    """

    fit: Fit
    outcome: str
    predictor: str
    label: str | None
    p_value: float

    @classmethod
    def of(cls, table: Table, outcome: str, predictor: str) -> "LinkModel | None":
        def size(name: str) -> int:
            return len(table.tally(name)) if table.column(name).type == "category" else 0

        # A label that changes seldom in time shows its link only as the predictor.
        if size(outcome) > max(size(predictor), 0 if table.structure.time else 2):
            outcome, predictor = predictor, outcome
        if size(outcome) > _MOST_LABELS or size(predictor) > _MOST_GROUPS:
            return None
        ordered = [name for name in (outcome, predictor) if not size(name)]
        if table.structure.time:
            numbers = (name for name in ordered if table.column(name).type == "ordinal")
            table = table.as_numbers(*numbers, purpose="relate it")
            table = as_days(table, outcome)
        elif ordered:
            table = table.ranked(*ordered, within=[outcome, predictor])
        each = table.map_together(
            lambda own: (_fit(own[1], outcome, predictor), own[0]), _scored(table, outcome)
        )
        found = (
            cls(
                fit,
                outcome,
                predictor,
                label,
                min(_p_value_of(fit, table, predictor) * len(each), 1.0),
            )
            for fit, label in each
        )
        return min(
            (one for one in found if not isnan(one.p_value)),
            key=lambda one: one.p_value,
            default=None,
        )

    def sign(self, table: Table) -> float:
        kinds = {table.column(name).type for name in (self.outcome, self.predictor)}
        return 1.0 if "category" in kinds else copysign(1.0, first_slope(self.fit).value)


def _p_value_of(fit: Fit, table: Table, predictor: str) -> float:
    """A group in very few units leaves no joint test, so each is then set against the largest."""
    groups, levels = FittedGroups(fit), table.column(predictor).levels
    p_value = groups.test().p_value
    if not (isnan(p_value) and levels) or table.structure.time:
        return p_value
    largest, each = levels[int(table.tally(predictor).commonest.value)], np.eye(len(groups.labels))
    if largest not in groups.labels:
        return p_value
    at = groups.labels.index(largest)
    gaps = [groups.estimate(own - each[at]).p_value() for own in np.delete(each, at, axis=0)]
    return float(np.fmin.reduce(gaps)) * len(gaps)


def panel_units(roles: Structure, names: Sequence[str]) -> tuple[str, ...]:
    """A panel's units, which are held fixed so that a link is one between changes within them."""
    within = roles.time.within if roles.time else ()
    return tuple(name for name in within if name == roles.cluster and {*within}.isdisjoint(names))


def is_by_changes(table: Table, outcome: str, predictor: str) -> bool:
    within = table.structure.time.within if table.structure.time else ()
    is_panel = bool(panel_units(table.structure, [outcome, predictor]))
    if within and not table.structure.cluster and {*within}.isdisjoint([outcome, predictor]):
        is_panel = table.distinct(within[0], 0).n_distinct >= _FEWEST_SERIES
    return is_panel and not (table.column(predictor).is_labelled or table.structure.weights)


def _fit(table: Table, outcome: str, predictor: str) -> Fit:
    names = [outcome, predictor]
    units = panel_units(table.structure, names)
    if is_by_changes(table, outcome, predictor):
        table, units = changes_of(table, names, relative=True), ()
    # Units that are absorbed with no axis named would be fitted as written, with time left out.
    roles = table.structure
    settings = ModelSettings(FAMILIES["linear"], absorb=units, axis=roles.time).under(roles)
    formula = Formula(Expression.column(outcome), ((Expression.column(predictor),),))
    return fit_model(prepare(table, formula, settings))


def as_days(table: Table, name: str) -> Table:
    """A date as the number that it is, since a model takes no date for its outcome."""
    if table.column(name).type != "date":
        return table
    days = table.pieces([name]).map(lambda p: pl.Series(p.collect([name])[name], nan_to_null=True))
    return table.with_column(Column(name, "number"), days)


def with_indicator(table: Table, name: str, codes: list[float]) -> Table:
    """The column as 1 where its label has one of these codes, and as 0 where it has another."""
    wanted = list(map(int, codes))
    return table.derive(
        Column(name, "number"), name, lambda v: v.to_physical().is_in(wanted).cast(pl.Float64)
    )


def _scored(table: Table, name: str) -> Iterator[tuple[str | None, Table]]:
    if (column := table.column(name)).type != "category":
        yield None, table
        return
    tally = table.tally(name).loaded()
    codes = tally.values.tolist()
    labels = [column.levels[int(code)] for code in codes]
    places = (
        [event_of(labels, tally.counts.tolist(), None, name)]
        if len(codes) == 2
        else range(len(codes))
    )
    for at in places:
        yield labels[at], with_indicator(table, name, [codes[at]])


def _is_sparse(table: Table, pair: Relationship) -> bool:
    def rarest(name: str) -> float:
        tally = table.tally(name)
        if table.column(name).type == "category":
            return float(tally.loaded().counts.min() / tally.n)
        return 1 - tally.commonest.count / tally.n

    return pair.n * rarest(pair.x) * rarest(pair.y) < _SOLID_CELL


def _chi_square(test: JointTest) -> float:
    return test.statistic * (test.df if isfinite(test.df_residual) else 1)


def _with_p_value(pair: Relationship, p_value: float, share: float) -> Relationship:
    """Independent rows that explain this ``share`` give a chi-square of about -n log(1 - share)."""
    statistic = ChiSquare(pair.df).upper_quantile(max(p_value, _LEAST_P))
    each = -log1p(-min(max(share, 1e-12), 1 - 1e-9))
    size = statistic / each if p_value > _LEAST_P else pair.n
    return replace(pair, statistic=statistic, n_effective=min(max(size, 5 + pair.df), 4 * pair.n))


def _by_test(
    pair: Relationship, measure: Measure, sign: float, share: Callable[[float], float], wald: float
) -> Relationship:
    """With the strength that the chi-square implies, less what several groups show by chance."""
    strength = sqrt(share(max(wald - (pair.df > 1) * pair.df, 0)))
    return replace(pair, measure=measure, estimate=sign * strength)


def _of_duration(
    table: Table, follow_up: FollowUp, name: str, plain: Relationship
) -> Relationship | None:
    """Its strength is that in as many rows as there are events (O'Quigley, Xu and Stare, 2005)."""
    roles, sign = table.structure, 1.0
    is_grouped = table.column(name).type == "category"
    measure: Measure = "log_rank" if is_grouped and not (roles.cluster or roles.weights) else "cox"
    if measure == "log_rank":
        test = LogRankSums.of(LifeTable.of(table, follow_up, name), []).test
    else:
        table = table if is_grouped else table.ranked(name)
        terms = ((Expression.column(name),),)
        formula = Formula(Expression.column(follow_up.duration), terms, follow_up=follow_up)
        fit = fit_model(prepare(table, formula, ModelSettings(cox.FAMILY).under(roles)))
        test = FittedGroups(fit).test()
        # A higher hazard means a shorter time.
        sign = 1.0 if is_grouped else -copysign(1.0, first_slope(fit).value)
    events = table.fold(InCompleteRows(MomentsOf(follow_up.status), (*follow_up.columns, name)))
    if isnan(test.p_value) or (n_events := events.mean * events.n) < FEWEST_UNUSUAL:
        return None
    plain = replace(plain, df=max(round(test.df), 1), n=int(events.n))
    wald = _chi_square(test)
    pair = _by_test(plain, measure, sign, lambda own: -expm1(-own / n_events), wald)
    return _with_p_value(pair, test.p_value, -expm1(-wald / n_events))


def _weighted(table: Table, plain: Relationship, weights: str) -> Relationship:
    x, y, mean = plain.x, plain.y, table.tally(weights).moments.mean

    def folded(own: Table, fold: Fold[Any, Any]) -> Any:
        return own.fold(UnderWeights(fold, weights, mean))

    if plain.measure == "spearman":
        rho = folded(table.ranked(x, y), CoMomentsOf((x, y))).correlation[0, 1]
        return Relationship.ordered(x, y, float(rho), plain.n)
    if plain.measure == "cramers_v":
        found = Relationship.crossed(x, y, folded(table, counts_of(table, x, y)))
    else:
        fold = RanksExplainedBy((y,), {x: len(table.column(x).levels)})
        found = Relationship.mixed(x, y, folded(table.ranked(y, within=[x]), fold)[x, y])
    return replace(found, n=plain.n)
