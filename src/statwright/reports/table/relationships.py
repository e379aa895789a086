"""The strongest relationships between columns of any two types, on one scale from 0 to 1."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice

from statwright.methods.association import Relationship, guarded, relate, varies
from statwright.methods.challenge.claim import analysable
from statwright.reports.records import ReportRequest
from statwright.reports.second_looks import SecondLook, reversals_among
from statwright.reports.table.screening import every_pair
from statwright.table.table import Table

WEAKEST, MOST_LISTED, MOST_CHARTED = 0.1, 15, 8
MOST_COLUMNS = 1000
_ERROR_RATE, _MOST_SEARCHED = 0.05, 5_000


@dataclass(frozen=True)
class PairSearch:
    """The strongest pairs, the varied few of them that get a chart, and how many were tried.

    Of those that another column has ``undone``, reversals come first. ``scope`` tells that search.
    """

    strongest: list[Relationship]
    charted: list[Relationship]
    n_pairs: int
    n_unsearched: int
    undone: dict[Relationship, SecondLook]
    scope: str


def search(table: Table, request: ReportRequest) -> PairSearch:
    """Screen every pair with each column ranked once, then rank the leaders within their rows."""
    fit = [name for name in analysable(table) if varies(table.tally(name))]
    usable = fit[:MOST_COLUMNS]
    screened = every_pair(table, usable, WEAKEST)
    place = {name: at for at, name in enumerate(usable)}

    def standing_out(found: Sequence[Relationship]) -> list[Relationship]:
        kept = [
            r for r in found if r.strength >= WEAKEST and r.chance * len(screened) < _ERROR_RATE
        ]
        return sorted(kept, key=lambda r: (-round(r.strength, 9), place[r.x], place[r.y]))

    leaders = standing_out(screened)
    is_broad = cache(partial(_is_broad, table))
    varied = _varied(table, leaders, is_broad)
    wanted = list(dict.fromkeys([*islice(filter(is_broad, leaders), MOST_LISTED), *varied]))
    exact = standing_out(table.each(lambda r: _exact(table, r), wanted, "Measuring relationships"))
    pairs = {(r.x, r.y) for r in varied}
    charted = [r for r in exact if (r.x, r.y) in pairs]
    tried = {(r.y, r.x): r for r in exact if not r.is_near_copy}
    looks, scope = reversals_among(table, list(tried), analysable(table), _MOST_SEARCHED, request)
    order = sorted(looks, key=lambda names: looks[names].held.fate != "reverses")
    undone = {tried[names]: looks[names] for names in order}
    return PairSearch(exact, charted, len(screened), len(fit) - len(usable), undone, scope)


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
