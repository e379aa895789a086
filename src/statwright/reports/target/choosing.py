"""Which of the tested columns a reader would ask about, and the further tests that those get."""

from collections.abc import Container, Mapping, Sequence
from itertools import combinations
from typing import Self

from statwright.core.frozen import frozen
from statwright.core.words import words_of
from statwright.methods.restating.sample import measurements, rank_correlations
from statwright.methods.structure.names import is_occasion
from statwright.reports.design import FactorTest
from statwright.reports.factors import factors_among, is_block, is_nested
from statwright.reports.interactions import Interaction, interaction_among
from statwright.reports.rates import EventRate
from statwright.reports.rows import ReportRows
from statwright.reports.subject import treatment_among
from statwright.reports.target.aside import comes_before
from statwright.reports.target.associations import ERROR_RATE, Association
from statwright.table.table import Table

MOST_LEADING, _FEW_COLUMNS, _MOST_MODERATORS, _CLOSE, _FEWEST_REPEATED = 8, 6, 10, 0.6, 2
# The factors of a design share this risk, when each is tested with the others held fixed.
_HELD_RATE = 0.005
_SIBLING, _TWIN, _SAME = 0.3, 0.85, 0.95


def distinct_among(found: Sequence[Association], rows: ReportRows) -> list[Association]:
    """Of columns that are the same in another form, only the one that a person would use.

    The column that names a panel's series is told with the target's course.
    """
    clear = {one.column: one.supported for one in found}
    near = {rule.column for rule in rows.built.rules if rule.kind == "near_copy"}
    return [
        one
        for one in found
        if not (rows.roles.time and one.column in rows.roles.time.within)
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
            if (len(found) > _FEW_COLUMNS or o.strength > _SAME) and _is_sibling(table, target, o)
        ]
        siblings *= any(one.supported and one.column not in siblings for one in found)
        # A time that every series shares is even, and yet was not laid out.
        factors = [
            n
            for n in factors
            if n == treatment or not rows.roles.time or table.column(n).is_labelled
        ]
        supported = enumerate(one for one in found if one.supported and one.column not in siblings)
        leading = [one for at, one in supported if at < MOST_LEADING or one.column in factors]
        free = [one for one in found if not is_block(one.column)]
        is_all = len(free) <= 2 + 2 * is_rate and all(o.pair.measure != "changes" for o in free)
        is_few = len(free) <= _FEW_COLUMNS * (1 + bool(leading and not rows.roles.time))
        unsure = [
            one
            for one in free
            if not one.supported
            if is_all or one.column in factors or (is_few and one.p_value < ERROR_RATE)
        ]

        finer = {o.column for o in leading if any(_is_finer(table, o, c, rows) for c in leading)}

        def standing(name: str) -> tuple[bool, ...]:
            """What was set, or is the time, is likelier the cause than what is like it."""
            is_set = name in factors or (is_occasion(name) and bool(rows.roles.cluster))
            return (
                name != treatment,
                not is_set,
                name in finer,
                name in rows.built.stand_ins or bool(rows.built.sources_of(name)),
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
        found = (
            FactorTest.of_rate(table, rate, name, self.tried, rows)
            if rate
            else FactorTest.of(table, target, name, self.tried, rows)
            for name in names
        )
        return {name: test for name, test in zip(names, found, strict=True) if test}

    def interaction(
        self, table: Table, target: str, doubted: Container[str], rows: ReportRows
    ) -> Interaction | None:
        """Among the factors and the strongest columns, and of a treatment with any two groups."""
        steady = [one.column for one in self.leading if not one.bends]
        bent = {one.column for one in self.leading if one.bends}
        fresh = [name for name in steady if name not in self.repeats and name not in doubted][:3]
        fresh = fresh[: 3 if len(self.tried) <= _MOST_MODERATORS else 1]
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


def clear_among(tests: Mapping[str, FactorTest]) -> list[str]:
    return [name for name, test in tests.items() if test.p_value < _HELD_RATE / len(tests)]


def in_levels(
    target: str, found: Sequence[Association], choice: ColumnChoice, rows: ReportRows
) -> dict[str, float]:
    """The closest few series that go with the target only in their levels."""
    numbers, untold = measurements(rows.sample), (o for o in found if o not in choice.unsure)
    names = [o.column for o in untold if o.pair.measure == "changes" and not o.supported]
    names = [name for name in names if name in numbers and not is_occasion(name)]
    if not names or target not in numbers:
        return {}
    each = rank_correlations([numbers[name] for name in (target, *names)])[0, 1:].tolist()
    close = {name: rho for name, rho in zip(names, each, strict=True) if abs(rho) > _CLOSE}
    return dict(sorted(close.items(), key=lambda item: -round(abs(item[1]), 9))[:3])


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
    own, other = (table.tally(name).moments for name in names)
    first, second = ({word for word in words_of(n).split() if len(word) > 3} for n in names)
    is_named = bool(first & second) and one.pair.estimate > _SIBLING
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
            is_same_kind = table.column(name).type != "category" or table.column(other).is_labelled
            is_alike = rows.are_alike(name, other) if is_same_kind else rows.built.ties(name, other)
            if is_alike or is_nested(rows, name, [other]):
                found.setdefault(name, other)
    return found
