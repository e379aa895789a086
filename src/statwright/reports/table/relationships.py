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
from statwright.reports.table.screening import every_pair
from statwright.table.table import Table

WEAKEST, MOST_LISTED, MOST_CHARTED = 0.1, 15, 8
MOST_COLUMNS = 1000
_ERROR_RATE, _MOST_SEARCHED, _MOST_MODELLED, _FEW_VALUES = 0.05, 5_000, 40, 10


@dataclass(frozen=True)
class PairSearch:
    """The strongest pairs, the varied few of them that get a chart, and how many were tried.

    Of those that another column has ``undone``, reversals come first. ``scope`` tells that search.
    Under a structure, ``honoured`` has the roles under which each pair was tested, by its columns.
    """

    strongest: list[Relationship]
    charted: list[Relationship]
    n_pairs: int
    n_unsearched: int
    undone: dict[Relationship, SecondLook]
    scope: str
    honoured: Mapping[tuple[str, str], Honouring]


def search(table: Table, rows: ReportRows) -> PairSearch:
    """Screen every pair with each column ranked once, then rank the leaders within their rows."""
    left_out = {*rows.unmeasured, *(one.follow_up.duration for one in rows.found.durations)}
    # Rows that were watched for longer saw more events.
    left_out |= {name for own in rows.found.watches for name in own.columns}
    measured = [name for name in analysable(table) if name not in left_out]
    fit = [name for name in measured if varies(table.tally(name))]
    usable = fit[:MOST_COLUMNS]
    screened = every_pair(table, usable, WEAKEST)
    place = {name: at for at, name in enumerate(usable)}

    def standing_out(found: Sequence[Relationship]) -> list[Relationship]:
        kept = [
            r for r in found if r.strength >= WEAKEST and r.chance * len(screened) < _ERROR_RATE
        ]
        return sorted(kept, key=lambda r: (-round(r.strength, 9), place[r.x], place[r.y]))

    leaders, honoured = standing_out(screened), dict[tuple[str, str], Honouring]()
    is_broad = cache(partial(_is_broad, table))
    if not rows.is_plain:
        likely = [*standing_out(_of_changes(table, rows, usable)), *leaders]
        modelled, honoured = _modelled(table, rows, filter(is_broad, likely), len(screened))
        leaders = standing_out(modelled)
    varied = _varied(table, leaders, is_broad)
    exact = list(dict.fromkeys([*islice(filter(is_broad, leaders), MOST_LISTED), *varied]))
    if rows.is_plain:
        exact = table.each(partial(_exact, table), exact, "Measuring relationships")
    exact, pairs = standing_out(exact), {(r.x, r.y) for r in varied}
    charted = [r for r in exact if (r.x, r.y) in pairs]
    tried = {(r.y, r.x): r for r in exact if not r.is_near_copy and r.measure != "changes"}
    others = [name for name in analysable(table) if name in (*measured, *rows.unit_columns)]
    whole = replace(table, structure=rows.roles)
    looks, scope = reversals_among(whole, list(tried), others, _MOST_SEARCHED, rows.request)
    order = sorted(looks, key=lambda names: looks[names].held.fate != "reverses")
    undone = {tried[names]: looks[names] for names in order}
    unsearched = len(fit) - len(usable)
    return PairSearch(exact, charted, len(screened), unsearched, undone, scope, honoured)


def outcome_of(table: Table, x: str, y: str) -> str:
    """A model needs one. A column of a few values, such as a step in time, is not it."""
    return x if len(table.tally(y)) <= _FEW_VALUES < len(table.tally(x)) else y


def _of_changes(table: Table, rows: ReportRows, names: Sequence[str]) -> list[Relationship]:
    """Series that trend or wander all go together, so their changes tell which pairs to test."""
    ordered = [name for name in names if table.column(name).type != "category"]
    if rows.roles.time is None or len(ordered) < 2:
        return []
    return every_pair(changes_of(replace(table, structure=rows.roles), ordered), ordered, WEAKEST)


def _modelled(
    table: Table, rows: ReportRows, likely: Iterable[Relationship], n_pairs: int
) -> tuple[list[Relationship], dict[tuple[str, str], Honouring]]:
    """The likeliest pairs, tested again under the structure."""
    from statwright.reports.links import Link, link_of

    def link(names: tuple[str, str]) -> Link:
        return link_of(
            rows, table, guarded(table, relate(table, *names)), outcome_of(table, *names)
        )

    pairs = list(dict.fromkeys((pair.x, pair.y) for pair in islice(likely, _MOST_MODELLED)))
    links = table.each(link, pairs, "Measuring relationships")
    honoured = {
        (found.x, found.y): one.rows if one.is_in_doubt(_ERROR_RATE / n_pairs) else one.rows.settled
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
