"""The strongest relationships between columns of any two types, on one scale from 0 to 1."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice

from statwright.methods.association import Relationship, guarded, relate, varies
from statwright.methods.challenge.claim import analysable
from statwright.reports.differences import changes_of
from statwright.reports.rows import Honouring, ReportRows
from statwright.reports.second_looks import SecondLook, reversals_among
from statwright.reports.table.main_thing import Focus
from statwright.reports.table.screening import every_pair
from statwright.table.table import Table

WEAKEST, MOST_LISTED, MOST_CHARTED = 0.1, 15, 8
MOST_COLUMNS = 1000
_MOST_SEARCHED, _MOST_MODELLED, _FEW_VALUES = 5_000, 40, 10
_MOST_OWN, _MOST_TOLD, _ALIKE = 10, 3, 0.8
# Of a report's 5% of false claims, the main thing may spend 3% and what it does over time 1%.
_ERROR_RATE, _FOR_THE_SUBJECT, _FOR_THE_REST = 0.05, 0.03, 0.01


@dataclass(frozen=True)
class PairSearch:
    """The strongest pairs, the varied few of them that get a chart, and how many were tried.

    Of those that another column has ``undone``, reversals come first. ``scope`` tells that search.
    Under a structure, ``honoured`` has the roles under which each pair was tested, by its columns.
    Of the subject's ``own`` pairs, those to be ``told`` are unlike each other, and come first among
    the charted. ``unclear`` is the treatment, if it was tried against the subject in vain.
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
    unclear: str | None


def search(table: Table, rows: ReportRows, focus: Focus) -> PairSearch:
    """Screen every pair with each column ranked once, then rank the leaders within their rows."""
    fit = [name for name in focus.measured if varies(table.tally(name))]
    usable, subject = fit[:MOST_COLUMNS], focus.subject and focus.subject.name
    screened = every_pair(table, usable, WEAKEST)
    place = {name: at for at, name in enumerate(usable)}
    scales = [{*one.items} for one in focus.questionnaire.scales] if focus.questionnaire else []

    def is_news(pair: Relationship) -> bool:
        is_scale = any({pair.x, pair.y} <= items for items in scales)
        return not (is_scale or rows.built.ties(pair.x, pair.y))

    def needed(pair: Relationship) -> float:
        if subject in (pair.x, pair.y):
            return _FOR_THE_SUBJECT / (len(usable) - 1)
        return (_FOR_THE_REST if subject or focus.follow_up else _ERROR_RATE) / len(screened)

    def in_order(found: Iterable[Relationship]) -> list[Relationship]:
        kept = (r for r in found if r.strength >= WEAKEST and is_news(r))
        return sorted(kept, key=lambda r: (-round(r.strength, 9), place[r.x], place[r.y]))

    def standing_out(found: Iterable[Relationship]) -> list[Relationship]:
        return in_order(r for r in found if r.strength >= WEAKEST and r.chance < needed(r))

    def of_subject(found: Iterable[Relationship]) -> list[Relationship]:
        own = (r for r in found if subject in (r.x, r.y) and is_broad(r))
        own = (r for r in own if {r.x, r.y}.isdisjoint(rows.built.stand_ins))
        return sorted(own, key=lambda r: focus.treatment not in (r.x, r.y))[:_MOST_OWN]

    leaders, honoured = standing_out(screened), dict[tuple[str, str], Honouring]()
    is_broad = cache(partial(_is_broad, table))
    if not rows.is_plain:
        changes = standing_out(_of_changes(table, rows, usable))
        mine = in_order(r for r in screened if subject in (r.x, r.y))
        likely = [*of_subject(changes), *of_subject(mine), *changes, *leaders]
        modelled, honoured = _modelled(table, rows, filter(is_broad, likely), needed, subject)
        leaders = standing_out(modelled)
    varied = _varied(table, leaders, is_broad)
    exact = [*islice(filter(is_broad, leaders), MOST_LISTED), *varied, *of_subject(leaders)]
    exact = list(dict.fromkeys(exact))
    if rows.is_plain:
        exact = table.each(partial(_exact, table), exact, "Measuring relationships")
    exact, pairs = standing_out(exact), {(r.x, r.y) for r in varied}
    own = {r.x if r.y == subject else r.y: r for r in of_subject(exact)}
    tried = {
        (r.x, r.y) if r.x == subject else (r.y, r.x): r
        for r in exact
        if not r.is_near_copy and r.measure != "changes"
    }
    others = [name for name in analysable(table) if name in (*focus.measured, *rows.unit_columns)]
    whole = replace(table, structure=rows.roles)
    looks, scope = reversals_among(whole, list(tried), others, _MOST_SEARCHED, rows)
    order = sorted(looks, key=lambda names: looks[names].held.fate != "reverses")
    undone = {tried[names]: looks[names] for names in order}
    standing = sorted(own, key=lambda name: own[name] in undone and name != focus.treatment)
    alike = {frozenset((r.x, r.y)) for r in screened if r.strength >= _ALIKE}
    told = list[str]()
    for name in standing:
        if not any({name, other} in alike or rows.built.ties(name, other) for other in told):
            told += [name] * (len(told) < _MOST_TOLD)
    charted = [*map(own.__getitem__, told), *(r for r in exact if (r.x, r.y) in pairs)]
    is_idle = subject and focus.treatment not in (subject, *own)
    is_idle = is_idle and not rows.built.ties(focus.treatment or "", subject or "")
    return PairSearch(
        exact,
        list(dict.fromkeys(charted))[:MOST_CHARTED],
        len(screened),
        len(fit) - len(usable),
        undone,
        scope,
        honoured,
        own,
        charted[: len(told)],
        focus.treatment if is_idle else None,
    )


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
    return every_pair(changes_of(replace(table, structure=rows.roles), ordered), ordered, WEAKEST)


def _modelled(
    table: Table,
    rows: ReportRows,
    likely: Iterable[Relationship],
    needed: Callable[[Relationship], float],
    subject: str | None,
) -> tuple[list[Relationship], dict[tuple[str, str], Honouring]]:
    """The likeliest pairs, tested again under the structure."""
    from statwright.reports.links import Link, link_of

    def link(names: tuple[str, str]) -> Link:
        return link_of(
            rows, table, guarded(table, relate(table, *names)), outcome_of(table, *names, subject)
        )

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
