"""Which of the tested columns a reader would ask about, and the further tests that those get."""

from collections.abc import Container, Mapping, Sequence
from itertools import combinations, islice
from typing import Self

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.words import words_of
from statwright.methods.structure.glimpse import RowGroups, standardised
from statwright.methods.structure.names import is_occasion
from statwright.numerics.association import rough_tail
from statwright.numerics.slopes import midranks
from statwright.reports.design import FactorTest
from statwright.reports.factors import factors_among, is_block, is_laid_out, is_nested
from statwright.reports.interactions import Interaction, interaction_among
from statwright.reports.rates import EventRate
from statwright.reports.rows import ReportRows
from statwright.reports.subject import treatment_among
from statwright.reports.subject_names import is_amount
from statwright.reports.target.aside import comes_before
from statwright.reports.target.associations import ERROR_RATE, Association, held_back
from statwright.reports.within_units import is_one_way, own_slopes
from statwright.table.table import Table

MOST_LEADING, _FEW_COLUMNS, _MOST_MODERATORS, _FEWEST_REPEATED = 8, 6, 10, 2
# The factors of a design share this risk, when each is tested with the others held fixed.
_HELD_RATE, _QUIET = 0.005, 0.1
_WORTH_A_PLACE, _MANY = 0.12, 20
_SIBLING, _TWIN, _SAME = 0.3, 0.85, 0.95


def distinct_among(
    found: Sequence[Association], years: Sequence[str], rows: ReportRows
) -> list[Association]:
    """Of columns that are the same in another form, only the one that a person would use.

    The column that names a panel's series is told with the target's course. So are its other
    ``years``, but for the first.
    """
    clear = {one.column: one.supported for one in found}
    near = {rule.column for rule in rows.built.rules if rule.kind == "near_copy"}
    parts = (r for r in rows.built.rules if r.kind == "date_part" and r.detail == "year")
    dated = {rule.column for rule in parts if clear.get(rule.sources[0])}
    keys = rows.roles.time.within if rows.roles.time else ()
    return [
        one
        for one in found
        if one.column not in (*dated, *years[1:])
        if not any(
            one.column == key or rows.is_within(one.column, key, exactly=True) for key in keys
        )
        if (source := rows.built.stand_ins.get(one.column, "")) not in clear
        or one.column in near
        or (one.supported and not clear[source])
    ]


@frozen
class ColumnChoice:
    """The ``leading`` columns are the strongest, and the ``unsure`` are of interest anyway.

    Each of the ``repeats`` says much what the column that it is mapped to does. ``siblings``
    may be second outcomes, so they neither lead nor are held fixed.
    """

    leading: Sequence[Association]
    unsure: Sequence[Association]
    factors: Sequence[str]
    treatment: str | None
    repeats: Mapping[str, str]
    siblings: Sequence[str]
    tried: Sequence[str]

    @classmethod
    def of(
        cls,
        table: Table,
        target: str,
        found: Sequence[Association],
        rows: ReportRows,
        *,
        is_rate: bool,
    ) -> Self:
        tried = sorted((one.column for one in found), key=list(table.columns).index)
        factors, treatment = factors_among(table, tried, rows), treatment_among(rows.sample, tried)
        siblings = [
            o.column
            for o in found
            if (len(found) >= _FEW_COLUMNS or o.strength > _SAME) and _is_sibling(table, target, o)
        ]
        siblings *= any(one.supported and one.column not in siblings for one in found)
        # A time that every series shares is even, and yet was not laid out.
        factors = [
            n
            for n in factors
            if n == treatment or not rows.roles.time or table.column(n).is_labelled
        ]
        supported = enumerate(one for one in found if one.supported and one.column not in siblings)
        firsts = first_of_each_kind(
            table, [o for o in found if o.supported and o.column not in siblings]
        )
        leading = [o for at, o in supported if at < MOST_LEADING or o.column in (*factors, *firsts)]
        free = [one for one in found if one.column in factors or not is_block(one.column)]
        is_all = len(free) <= 2 + 2 * is_rate and all(o.pair.measure != "changes" for o in free)
        is_few = len(free) <= _FEW_COLUMNS * (1 + bool(leading and not rows.roles.time))
        free += [one for one in found if one not in free and one.p_value < ERROR_RATE]
        unsure = [
            one
            for one in free
            if not one.supported
            if is_all or one.column in factors or (is_few and one.p_value < ERROR_RATE)
            if not (one.column == rows.time and is_amount(table.column(target)))
            if one.column in factors or one.is_ordered or one.pair.measure != "changes"
        ]
        unsure += (one for one in held_back(free) if one not in unsure)
        if not (leading or unsure or rows.roles.time):
            near = (one for one in free if one.p_value < ERROR_RATE / 2)
            unsure = sorted(near, key=lambda one: round(one.p_value, 12))[:2]

        finer = {o.column for o in leading if any(_is_finer(table, o, c, rows) for c in leading)}

        # People speak of a total, and not of its parts.
        totals = {r.column for r in rows.built.rules if r.kind == "sum" and min(r.weights) > 0}
        totals |= {r.column for r in rows.built.rules if r.kind == "formula" and r.sources[2:]}
        worked_out = {name for name in tried if rows.built.sources_of(name)} - totals

        def standing(name: str) -> tuple[bool, ...]:
            """What was set, or is the time, is likelier the cause than what is like it."""
            is_set = name in factors or (is_occasion(name) and bool(rows.roles.cluster))
            return (
                name != treatment,
                not is_set,
                name in finer,
                name in rows.built.stand_ins or name in worked_out,
            )

        names = [
            n for some in (leading, unsure) for n in sorted((o.column for o in some), key=standing)
        ]
        repeats = _repeats(table, names, factors, rows) if len(found) > _FEWEST_REPEATED else {}
        regrouped = [name for name, other in repeats.items() if is_nested(rows, name, [other])]
        leading = [one for one in leading if one.column not in regrouped]
        return cls(leading, unsure, factors, treatment, repeats, siblings, tried)

    def tests(
        self, table: Table, target: str, rate: EventRate | None, rows: ReportRows
    ) -> dict[str, FactorTest]:
        names = [one.column for one in self.unsure if rate or one.column in self.factors]
        # The rows of a split plot are no independent evidence on what whole plots were given.
        is_blocked = not rate and any(is_block(n) and is_laid_out(table, n) for n in self.tried)
        sure = [one.column for one in self.leading if is_blocked and one.column in self.factors]
        names += sure
        found = (
            FactorTest.of_rate(table, rate, name, self.tried, rows)
            if rate
            else FactorTest.of(table, target, name, self.tried, rows)
            for name in names
        )
        return {
            name: test
            for name, test in zip(names, found, strict=True)
            if test and (name not in sure or test.p_value >= ERROR_RATE)
        }

    def interaction(
        self, table: Table, target: str, doubted: Container[str], rows: ReportRows
    ) -> Interaction | None:
        """Among the factors and the strongest columns, and of a treatment with any two groups."""
        steady = [one.column for one in self.leading if not one.bends]
        bent = {one.column for one in self.leading if one.bends}
        fresh = [name for name in steady if name not in self.repeats and name not in doubted]
        fresh = fresh[: 4 if len(self.tried) <= _MOST_MODERATORS else 1]
        names = [
            n for n in dict.fromkeys([*self.factors, *fresh]) if n not in (*bent, *self.repeats)
        ]
        ranks = [self.treatment, *steady, *names]
        pairs = list(combinations(sorted(names, key=ranks.index), 2))
        if self.treatment in steady:
            flags = [n for n in self.tried if n not in names and len(table.tally(n)) == 2]
            pairs += ((str(self.treatment), name) for name in flags[:_MOST_MODERATORS])
        return interaction_among(
            table, target, pairs, self.factors, rows, is_alone=not self.leading
        )


def first_of_each_kind(table: Table, found: Sequence[Association]) -> list[str]:
    """A reader asks about both groups and amounts, though one kind may have all the strongest."""
    sizes = {o.column: len(table.tally(o.column)) for o in found if o.strength > _WORTH_A_PLACE}
    groups = (n for n, size in sizes.items() if table.column(n).is_labelled and size <= _MANY)
    amounts = (n for n, size in sizes.items() if table.column(n).type == "number" and size > _MANY)
    return [*islice(groups, 1), *islice(amounts, 1)]


def clear_among(tests: Mapping[str, FactorTest]) -> list[str]:
    return [name for name, test in tests.items() if test.p_value < _HELD_RATE / len(tests)]


def quiet_among(target: str, found: Sequence[Association], rows: ReportRows) -> list[str]:
    """Of a few unsupported columns, those in which another plain look would find nothing either.

    That is one at the values, by a line and by groups, with the rows taken as independent.
    """
    seen, unsupported = rows.sample, [one for one in found if not one.supported]
    if len(unsupported) > _FEW_COLUMNS or target not in seen.columns:
        return []
    is_nominal = seen.columns[target].type == "category" and seen.grouping(target).count > 2

    def is_quiet(name: str) -> bool:
        y, x = (name, target) if is_nominal else (target, name)
        both = ~np.isnan(seen.cells(x) + seen.cells(y))
        if not (both.any() and np.ptp(seen.cells(x)[both]) and np.ptp(seen.cells(y)[both])):
            return False
        values, along = (standardised(seen.cells(own)[both]) for own in (y, x))
        groups, n = RowGroups.of(along), len(values)
        if seen.columns[x].type == "category" and groups.count > min(_MOST_MODERATORS, n / 5):
            return False
        chances = [rough_tail(n * np.corrcoef(values, along)[0, 1] ** 2, 1)]
        for own in [values, standardised(midranks(values))] * (5 * groups.count <= n):
            share = 1 - groups.centred(own).var() / own.var()
            chances.append(rough_tail(n * share, groups.count - 1))
        return min(chances) > _QUIET / 2

    return [
        one.column
        for one in unsupported
        if one.p_value > _QUIET and one.column in seen.columns and is_quiet(one.column)
        if not is_one_way(*own_slopes(rows, target, one.column), ERROR_RATE)
    ]


def _is_finer(table: Table, one: Association, other: Association, rows: ReportRows) -> bool:
    """Whether a column only splits the groups of another, and gains little by it."""
    is_coarser = 0 < len(table.column(other.column).levels) < len(table.column(one.column).levels)
    is_as_good = other.strength > 0.75 * one.strength
    return is_coarser and is_as_good and is_nested(rows, one.column, [other.column])


def _is_sibling(table: Table, target: str, one: Association) -> bool:
    """A number on the target's scale that shares a word with it, or follows it very closely."""
    names = target, one.column
    if not one.supported or comes_before(one.column, target) or one.pair.measure != "spearman":
        return False
    if any(table.column(name).type != "number" for name in names):
        return False
    if {*map(words_of, names)} == {"y"}:
        return one.pair.estimate > 0
    own, other = (table.tally(name).moments for name in names)
    first, second = ({word for word in words_of(n).split() if len(word) > 3} for n in names)
    is_named = bool(first & second) and one.pair.estimate > _SIBLING
    is_alike = target[:3] == one.column[:3] or target[-3:] == one.column[-3:]
    is_named |= is_alike and one.pair.estimate > 2 * _SIBLING
    room = 3 if is_named else 1.25 * (one.pair.estimate > _TWIN)
    is_like = own.sd < room * other.sd < room**2 * own.sd
    return is_like and abs(own.mean - other.mean) < room * own.sd / 2


def _repeats(
    table: Table, names: Sequence[str], factors: Sequence[str], rows: ReportRows
) -> dict[str, str]:
    found: dict[str, str] = {}
    for at, name in enumerate(names):
        for other in (other for other in names[:at] if other not in found and name not in factors):
            # Groups that differ much in a size are news beside it.
            pair = table.column(name), table.column(other)
            is_same_kind = all(c.is_labelled for c in pair) or all(
                c.type != "category" for c in pair
            )
            is_alike = rows.are_alike(name, other) if is_same_kind else rows.built.ties(name, other)
            if is_alike or is_nested(rows, name, [other]):
                found.setdefault(name, other)
    return found
