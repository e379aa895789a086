"""The strongest relationships between columns of any two types, on one scale from 0 to 1."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.words import words_of
from statwright.methods.association import Relationship, guarded, relate, varies
from statwright.methods.challenge.claim import analysable
from statwright.methods.restating.sample import measurements
from statwright.methods.restating.timing import (
    are_kindred,
    are_namesakes,
    is_background,
    is_earlier,
    named_in_time,
)
from statwright.methods.structure.names import is_occasion
from statwright.reports.rows import Honouring, ReportRows
from statwright.reports.second_looks import SecondLook, cases_for, reversals_among
from statwright.reports.subject import is_amount
from statwright.reports.subject_names import is_a_change, is_base, is_coordinate
from statwright.reports.table.focus import Focus
from statwright.reports.table.screening import every_pair
from statwright.table.table import Table

WEAKEST, MOST_LISTED, MOST_CHARTED = 0.1, 15, 8
MOST_COLUMNS = 1000
_MOST_SEARCHED, _MOST_MODELLED, _FEW_VALUES, _MANY_GROUPS = 5_000, 40, 10, 40
# Groups that part this well by latitude or longitude are places.
_MOST_OF_RIVAL, _PLACED, _SAME = 4, 0.6, 0.95
_MOST_OWN, _MOST_TOLD, _ALIKE, _OBVIOUS, _FEW_COLUMNS = 10, 3, 0.8, 0.9, 5
# How a report spends its 5% of false claims. With no factors, their share goes to the patterns over
# time, or else to the rival subjects.
_ERROR_RATE, _FOR_THE_SUBJECT, _FOR_FACTORS, _FOR_THE_REST = 0.05, 0.025, 0.015, 0.01


@frozen
class PairSearch:
    """The strongest pairs, the varied few of them that get a chart, and how many were tried.

    Of those that another column has ``undone``, reversals come first. ``scope`` tells that search.
    Under a structure, ``honoured`` has the roles under which each pair was tested, by its columns.
    Of the subject's ``own`` pairs, those to be ``told`` are unlike each other, and come first among
    the charted. The first of each rival's pairs follows. The factors that are ``unclear`` have
    their rough p-values, as has the closest column if few are clear. It is a ``near_miss`` if
    some pair is all but clear, allowing for their number.
    """

    strongest: list[Relationship]
    charted: list[Relationship]
    n_pairs: int
    n_unsearched: int
    undone: dict[Relationship, SecondLook]
    scope: str
    honoured: Mapping[tuple[str, str], Honouring]
    own: dict[str, Relationship]
    told: list[Relationship]
    unclear: dict[str, float]
    of_rivals: dict[str, dict[str, Relationship]]
    near_miss: bool

    @property
    def rivals_firsts(self) -> list[Relationship]:
        return _firsts(self.of_rivals)


@frozen
class _Standard:
    """What a pair must show to be listed. Less is asked of the subject's, as they are few."""

    rows: ReportRows
    focus: Focus
    places: Mapping[str, int]
    n_pairs: int
    weakest_own: float

    @property
    def subject(self) -> str | None:
        return self.focus.subject.name if self.focus.subject else None

    def other(self, pair: Relationship) -> str | None:
        """The column that a pair sets against the subject."""
        return pair.x if pair.y == self.subject else pair.y if pair.x == self.subject else None

    def p_value_needed(self, pair: Relationship) -> float:
        if (other := self.other(pair)) in self.focus.factors:
            return _FOR_FACTORS / (3 if self.rows.roles.time else len(self.focus.factors))
        if other:
            return _FOR_THE_SUBJECT / (len(self.places) - 1)
        if self.focus.outcome_in(pair.x, pair.y) and not (self.focus.factors or self.rows.clock):
            return _FOR_FACTORS / (len(self.places) - 1) / len(self.focus.rivals)
        return (
            _FOR_THE_REST if self.subject or self.focus.follow_up else _ERROR_RATE
        ) / self.n_pairs

    def _is_its_size(self, name: str) -> bool:
        """A price is a size times a price per size only because the latter was worked out."""
        seen, subject = self.rows.sample, str(self.subject)
        products = (rule for rule in self.rows.built.rules if rule.kind == "product")
        for rule in (rule for rule in products if {name, subject} < {*rule.columns}):
            if rule.column == subject:
                rest = [n for n in rule.sources if "per" not in words_of(n).split()]
                is_whole = rest == [name] and not self.rows.clock
            else:
                is_within = not np.any(seen.cells(subject) > seen.cells(name))
                is_count = is_base(name) and seen.is_whole(subject) and is_within
                is_count |= is_amount(seen.columns[subject])
                powers = dict(zip(rule.sources, rule.weights, strict=True))
                is_whole = powers == {subject: 1, name: -1} and not is_count
            return is_whole and not is_amount(seen.columns[name])
        return False

    def _is_news(self, pair: Relationship) -> bool:
        other, items = self.other(pair), self.focus.questionnaire
        if not pair.strength >= (
            0 if other in self.focus.factors else self.weakest_own if other else WEAKEST
        ):
            return False
        if is_coordinate(pair.y) and pair.measure == "rank_epsilon" and pair.strength > _PLACED:
            return False
        stand_ins = self.rows.built.stand_ins
        if not other and any(stand_ins.get(name) in self.places for name in (pair.x, pair.y)):
            return False
        is_scale = items and any({pair.x, pair.y} <= {*one.items} for one in items.scales)
        is_tied = is_scale or self.rows.built.ties(pair.x, pair.y)
        return not is_tied or bool(other and self._is_its_size(other))

    def in_order(self, found: Iterable[Relationship]) -> list[Relationship]:
        kept, at = filter(self._is_news, found), self.places
        return sorted(kept, key=lambda r: (-round(r.strength, 9), at[r.x], at[r.y]))

    def standing_out(self, found: Iterable[Relationship]) -> list[Relationship]:
        return [pair for pair in self.in_order(found) if pair.chance < self.p_value_needed(pair)]

    def of_subject(self, in_order: Iterable[Relationship]) -> dict[str, Relationship]:
        """By the other column, with the factors first, and without those that repeat another."""
        own = {other: pair for pair in in_order if (other := self.other(pair))}
        built, twins, factors = self.rows.built, self.focus.twins, self.focus.factors

        seen = self.rows.sample.columns

        def repeats(name: str) -> bool:
            copies = (n for n in factors if built.stand_ins.get(n) == name)
            source = built.stand_ins.get(name, name)
            is_copy = source != name and source in (*own, *twins)
            is_copy |= any(copies) or (source != name and built.ties(source, self.subject or ""))
            is_copy |= bool(self.rows.roles.time and name in self.rows.roles.time.within)
            parts = built.sources_of(self.subject or "")
            is_copy |= any(self.rows.move_together(name, n, _SAME) for n in parts if name in seen)
            is_copy |= bool(self.rows.roles.time and is_a_change(name))
            return is_copy or name in twins or built.is_model_term(name)

        names = [name for name in own if name in factors or not repeats(name)]
        return {
            n: own[n] for n in sorted(names, key=lambda n: n not in self.focus.factors)[:_MOST_OWN]
        }

    def of_rivals(self, in_order: Sequence[Relationship]) -> dict[str, dict[str, Relationship]]:
        rivals = () if self.rows.roles.time else self.focus.rivals
        return {rival: own for rival in rivals if (own := self._of_rival(rival, in_order))}

    def _of_rival(self, rival: str, in_order: Iterable[Relationship]) -> dict[str, Relationship]:
        """By the other column, a few of its pairs that are unlike each other and no commonplace."""
        numbers, found = measurements(self.rows.sample, _FEW_VALUES), dict[str, Relationship]()
        is_named = bool(self.focus.subject and self.focus.subject.is_named)
        for pair in in_order:
            other = pair.x if pair.y == rival else pair.y
            if self.focus.outcome_in(pair.x, pair.y) != rival:
                continue
            is_plain = are_kindred(pair.x, pair.y) or all(map(is_background, (pair.x, pair.y)))
            is_plain |= pair.strength > _OBVIOUS and (
                is_named or not {pair.x, pair.y} <= {*numbers}
            )
            is_plain |= _is_all_but_cut(self.rows, rival, pair)
            is_plain |= other in self.rows.built.stand_ins or self.rows.built.is_model_term(other)
            is_plain |= self.rows.are_alike(other, str(self.subject), _OBVIOUS)
            if not (is_plain or any(self.rows.are_alike(other, name) for name in found)):
                found[other] = pair
            if len(found) == _MOST_OF_RIVAL:
                break
        return found


def _is_all_but_cut(rows: ReportRows, flag: str, pair: Relationship) -> bool:
    """A flag's rank correlation can reach only the root of 3pq, as it does if cut from a number."""
    if pair.measure == "cramers_v" or flag not in rows.sample.columns:
        return False
    own = rows.sample.grouping(flag)
    return own.count == 2 and pair.strength > _SAME * np.sqrt(3 * own.sizes.prod()) / own.n


def _firsts(of_rivals: Mapping[str, Mapping[str, Relationship]]) -> list[Relationship]:
    return [next(iter(own.values())) for own in of_rivals.values()]


def _every(of_rivals: Mapping[str, Mapping[str, Relationship]]) -> list[Relationship]:
    return [pair for own in of_rivals.values() for pair in own.values()]


def search(table: Table, rows: ReportRows, focus: Focus) -> PairSearch:
    """Screen every pair with each column ranked once, then rank the leaders within their rows."""
    fit = [name for name in focus.measured if varies(table.tally(name))]
    usable, subject = fit[:MOST_COLUMNS], focus.subject.name if focus.subject else None
    # A rare outcome holds every strength down.
    is_rare = subject and table.tally(subject).commonest.count > 0.8 * table.tally(subject).n
    weakest = WEAKEST / (1 + bool(is_rare) + (len(usable) <= 2 * _FEW_COLUMNS))
    slightest = WEAKEST / 3 if focus.subject and focus.subject.is_named else weakest
    factors = [name for name in focus.factors if name in usable and subject in usable]
    screened, of_factors, of_changes = table.together(
        lambda: every_pair(table, usable, slightest),
        lambda: table.map_together(lambda name: relate(table, name, str(subject)), factors),
        lambda: [] if rows.is_plain else _of_changes(table, rows, usable),
    )
    places = {name: at for at, name in enumerate(usable)}
    standard = _Standard(rows, focus, places, len(screened), weakest)
    # People ask what goes with a named outcome, even if nothing does by much.
    if not any(map(standard.other, standard.in_order(screened))):
        standard = replace(standard, weakest_own=slightest)
    planned = dict(zip(factors, of_factors, strict=True))
    tested = [*(r for r in screened if standard.other(r) not in planned), *planned.values()]
    leaders, honoured = standard.standing_out(tested), dict[tuple[str, str], Honouring]()
    is_broad = cache(partial(_is_broad, table))
    if not rows.is_plain:
        changes = standard.standing_out(of_changes)
        mine = standard.in_order(filter(standard.other, tested))
        own = (pair for some in (changes, mine) for pair in standard.of_subject(some).values())
        likely = [*own, *_every(standard.of_rivals(leaders)), *changes, *leaders]
        tested, honoured = _modelled(table, filter(is_broad, likely), tested, standard)
        leaders = standard.standing_out(tested)
    varied = _varied(table, leaders, is_broad)
    exact = [*islice(filter(is_broad, leaders), MOST_LISTED), *varied]
    wanted = [*standard.of_subject(leaders).values(), *_every(standard.of_rivals(leaders))]
    exact = list(dict.fromkeys([*exact, *filter(is_broad, wanted)]))
    if rows.is_plain:
        exact = table.each(partial(_exact, table), exact, "Measuring relationships")
    exact, pairs = standard.standing_out(exact), {(r.x, r.y) for r in varied}
    mine_by_name = standard.of_subject(exact)
    undone, scope = _undone(table, exact, standard)
    told = _unlike(mine_by_name, undone, screened, standard)
    of_rivals = standard.of_rivals([pair for pair in exact if pair not in undone])
    charted = dict.fromkeys(
        [*told, *_firsts(of_rivals), *(r for r in exact if (r.x, r.y) in pairs)]
    )
    settled = (r for r in tested if not ((how := honoured.get((r.x, r.y))) and how.doubts))
    unclear = _short_of_clear(settled, mine_by_name, standard, is_broad)
    counts = len(screened), len(fit) - len(usable)
    return PairSearch(
        exact,
        [*charted][:MOST_CHARTED],
        *counts,
        undone,
        scope,
        honoured,
        mine_by_name,
        told,
        unclear,
        of_rivals,
        any(pair.chance * len(screened) < 2 * _ERROR_RATE for pair in standard.in_order(tested)),
    )


def _short_of_clear(
    tested: Iterable[Relationship],
    clear: Collection[str],
    standard: _Standard,
    is_broad: Callable[[Relationship], bool],
) -> dict[str, float]:
    """The subject's unclear columns that are worth a figure."""
    focus, rows = standard.focus, standard.rows
    rest = {
        name: pair
        for pair in tested
        if (name := standard.other(pair)) and name not in clear and pair.strength >= 0
    }
    rest = {name: r for name, r in rest.items() if r.chance >= standard.p_value_needed(r)}
    unclear = {name: rest[name].chance for name in focus.factors if name in rest}
    # That a measure stays level from one visit to the next is seldom the question.
    unclear = {n: p for n, p in unclear.items() if p < _ERROR_RATE or not is_occasion(n)}
    is_narrow = len(standard.places) <= _FEW_COLUMNS
    # In a long table, a link that is barely significant is too slight to tell.
    if rows.roles.time or rows.sample.n < rows.sample.n_cases / 2:
        return unclear
    if not (focus.subject and (focus.subject.is_likely or is_narrow)):
        return unclear
    apart = (n for n in rest if not any(rows.built.ties(n, own) for own in (*clear, *unclear)))
    rest = {n: rest[n] for n in apart if not rows.built.ties(n, focus.subject.name)}
    most = max((pair.n for pair in rest.values()), default=0)
    near = [n for n, r in rest.items() if r.chance < _ERROR_RATE and 2 * r.n > most]
    for name in sorted(near, key=lambda name: round(rest[name].chance, 12)):
        is_short = len(clear) + len(unclear) < (_MOST_TOLD if is_narrow or clear else 2)
        if is_short and is_broad(rest[name]) and not any(rows.are_alike(name, n) for n in unclear):
            unclear[name] = rest[name].chance
    return unclear


def _undone(
    table: Table, found: Sequence[Relationship], standard: _Standard
) -> tuple[dict[Relationship, SecondLook], str]:
    rows = standard.rows
    tried = {
        (r.x, r.y) if r.x == standard.subject else (r.y, r.x): r
        for r in found
        if not r.is_near_copy and r.measure != "changes"
    }
    held = {*standard.focus.measured, *rows.unit_columns} - {*rows.built.stand_ins}
    # To hold an outcome fixed makes links of its own, but three or more classes are groups.
    if (subject := standard.subject) and len(table.column(subject).levels) < 3:
        held.discard(subject)
    if not tried:
        return {}, ""
    others, whole = (
        [n for n in analysable(table) if n in held],
        replace(table, structure=rows.roles),
    )
    cases = cases_for(whole, list(tried), others, _MOST_SEARCHED, rows.request.seed)
    looks, scope = reversals_among(cases, list(tried), others, rows)
    order = sorted(looks, key=lambda names: looks[names].held.fate != "reverses")
    return {tried[names]: looks[names] for names in order}, scope


def _unlike(
    own: Mapping[str, Relationship],
    undone: Collection[Relationship],
    screened: Iterable[Relationship],
    standard: _Standard,
) -> list[Relationship]:
    """A few of the subject's pairs. Last come the undone, its own forms, and tiny groups."""
    alike = {frozenset((r.x, r.y)) for r in screened if r.strength >= _ALIKE}
    built, told = standard.rows.built, list[str]()

    def is_itself(name: str) -> bool:
        """A longer name may also be that of something else, as emissions are beside a gas."""
        subject = standard.subject or ""
        is_apart = are_namesakes(name, subject) and not named_in_time(name, subject)
        is_apart &= own[name].strength < _ALIKE
        return are_kindred(name, subject) and not (is_earlier(name) or is_apart)

    def is_splintered(name: str) -> bool:
        seen = standard.rows.sample
        is_labelled = name in seen.columns and seen.columns[name].type == "category"
        sizes = seen.grouping(name).sizes if is_labelled and seen.n == seen.n_cases else np.zeros(0)
        return len(sizes) > _MANY_GROUPS and bool(np.median(sizes) <= 2)

    def standing(name: str) -> tuple[bool, bool]:
        is_last = own[name] in undone or is_itself(name) or is_splintered(name)
        return name not in standard.focus.factors, is_last

    for name in sorted(own, key=standing):
        if told and is_itself(name):
            continue
        if len(told) > 1 and own[name] in undone and name not in standard.focus.factors:
            continue
        told += [name] * (not any({name, t} in alike or built.ties(name, t) for t in told))
    most = max(2, len(standard.focus.factors)) if standard.focus.is_open else _MOST_TOLD
    return [own[name] for name in told[:most]]


def outcome_of(table: Table, x: str, y: str, subject: str | None) -> str:
    """A model needs one. A column of a few values, such as a step in time, is not it."""
    if subject and subject in (x, y):
        return subject
    return x if len(table.tally(y)) <= _FEW_VALUES < len(table.tally(x)) else y


def _of_changes(table: Table, rows: ReportRows, names: Sequence[str]) -> list[Relationship]:
    """Series that trend or wander all go together, so their changes tell which pairs to test."""
    ordered = [name for name in names if table.column(name).type != "category"]
    if rows.roles.time is None or len(ordered) < 2:
        return []
    from statwright.methods.changes import changes_of

    changes = changes_of(replace(table, structure=rows.roles), ordered, relative=True)
    return every_pair(changes, ordered, WEAKEST)


def _modelled(
    table: Table,
    likely: Iterable[Relationship],
    screened: Iterable[Relationship],
    standard: _Standard,
) -> tuple[list[Relationship], dict[tuple[str, str], Honouring]]:
    """The likeliest pairs, tested again under the structure."""
    from statwright.reports.links import Link, link_of

    rows, focus, needed = standard.rows, standard.focus, standard.p_value_needed
    rough = {(pair.x, pair.y): pair for pair in screened}

    def link(names: tuple[str, str]) -> Link:
        outcome = outcome_of(table, *names, focus.outcome_in(*names))
        if names in rough:
            return link_of(rows, table, _exact(table, rough[names]), outcome)
        return link_of(rows, table, guarded(table, relate(table, *names)), outcome)

    pairs = list(dict.fromkeys((pair.x, pair.y) for pair in islice(likely, _MOST_MODELLED)))
    links = table.each(link, pairs, "Measuring relationships")
    honoured = {
        (found.x, found.y): one.rows if one.is_in_doubt(needed(found)) else one.rows.settled
        for one in links
        if (found := one.pair)
    }
    return [one.pair for one in links if one.pair], honoured


def _is_broad(table: Table, pair: Relationship) -> bool:
    """Whether both columns still vary in the rows that have both."""
    names = pair.x, pair.y
    if all(varies(tally, tally.n - pair.n) for tally in map(table.tally, names)):
        return True
    return all(map(varies, map(table.ranked(*names).tally, names)))


def _exact(table: Table, rough: Relationship) -> Relationship:
    """The screening figure is already exact unless one column's gaps removed ranks of the other."""
    x, y = rough.x, rough.y
    exact = rough.measure == "cramers_v" or table.tally(x).n == table.tally(y).n == rough.n
    return guarded(table, rough if exact else relate(table, x, y))


def _varied(
    table: Table, strongest_first: Sequence[Relationship], is_broad: Callable[[Relationship], bool]
) -> list[Relationship]:
    """The pairs worth a chart: none that stronger ones already link, and few near-copies."""
    linked: dict[str, set[str]] = {}
    kept, copies = list[Relationship](), list[Relationship]()
    for pair in strongest_first:
        a, b = (linked.setdefault(name, {name}) for name in (pair.x, pair.y))
        if a is b or any(_is_scattered(table, n) for n in (pair.x, pair.y)) or not is_broad(pair):
            continue
        (copies if pair.is_near_copy else kept).append(pair)
        linked |= dict.fromkeys(a | b, a | b)
        if len(kept) == MOST_CHARTED:
            break
    return [*copies[: max(2, MOST_CHARTED - len(kept))], *kept][:MOST_CHARTED]


def _is_scattered(table: Table, name: str) -> bool:
    """Whether even a label's commonest level has too small a share for a chart to stand for it."""
    tally = table.tally(name)
    return table.column(name).is_labelled and tally.commonest.count < 0.005 * tally.n
