"""A search at the threshold that the user gave, or at one that gives a result of a useful size."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from statwright.analysis.rules.itemset_passes import Miner
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.progress import announce
from statwright.numerics.arrays import Flags
from statwright.numerics.itemsets import Itemsets, Kind, TooMany
from statwright.numerics.rule_search import FoundRules, Lattice, rules_of
from statwright.table.basket_parts import BasketParts

AUTO_RESULTS, AUTO_LENGTH = 20_000, 3
_AUTO_COUNT, _AUTO_SUPPORT = 20, 0.01


@dataclass(frozen=True)
class MiningRequest:
    """``statwright.rules`` documents these. With a ``kind``, itemsets are wanted and no rules."""

    kind: Kind | None
    limit: int
    min_confidence: float
    min_lift: float | None
    min_length: int
    max_length: int | None
    max_consequent: int | None
    containing: list[int]
    antecedent: list[int]
    consequent: list[int]
    without: list[int]


@dataclass(frozen=True, eq=False)
class Found:
    """What a search found, and the threshold and greatest length that it used."""

    least: int
    longest: int | None
    itemsets: Itemsets
    lattice: Lattice
    rules: FoundRules


def count_for(support: float, n: int) -> int:
    """The fewest baskets whose share is at least ``support``.

    >>> count_for(0.07, 100), count_for(0.071, 100)
    (7, 8)
    """
    near = ceil(support * n)
    return next(count for count in (near - 1, near, near + 1) if count and count / n >= support)


def marked(items: list[int], size: int) -> Flags:
    return np.isin(np.arange(size), items)


def search(baskets: BasketParts, least: int | None, request: MiningRequest) -> Found:
    if request.without:
        baskets = baskets.without(marked(request.without, baskets.n_items))
    miner = Miner(baskets)
    return _at_a_chosen_threshold(miner, request) if least is None else _at(miner, least, request)


def _at(miner: Miner, least: int, request: MiningRequest) -> Found:
    try:
        return _attempt(miner, least, request, request.limit)
    except TooMany as error:
        raise _refusal(miner, least, request, str(error)) from None


def _attempt(miner: Miner, least: int, request: MiningRequest, most: int) -> Found:
    announce(f"Finding what {least:,} or more baskets share")
    # Itemsets that only lead to rules are not listed, so they cost far less than those that are.
    room = most if request.kind else min(5 * most, request.limit)
    kind, longest = request.kind or "frequent", request.max_length
    baskets, itemsets = miner.baskets, miner.mine(least, kind=kind, longest=longest, limit=room)
    none = replace(itemsets, members=[], counts=itemsets.counts[:0])
    lattice = Lattice(none if request.kind else itemsets, baskets.n)
    return Found(least, longest, itemsets, lattice, _rules(lattice, baskets, request, most))


def _rules(lattice: Lattice, baskets: BasketParts, request: MiningRequest, most: int) -> FoundRules:
    def holding(items: list[int]) -> Flags:
        if not items:
            return np.ones(len(lattice.counts), np.bool_)
        return lattice.holding(marked(items, baskets.n_items)) > 0

    consequents = lattice.lengths <= (request.max_consequent or baskets.n_items)
    if request.consequent:
        consequents &= lattice.holding(~marked(request.consequent, baskets.n_items)) == 0
    rules = rules_of(
        lattice,
        request.min_confidence,
        wholes=holding(request.containing) & (lattice.lengths >= request.min_length),
        antecedents=holding(request.antecedent),
        consequents=consequents,
        limit=most,
    )
    return (
        rules if request.min_lift is None else rules.take(lattice.lift(rules) >= request.min_lift)
    )


def _at_a_chosen_threshold(miner: Miner, request: MiningRequest) -> Found:
    """Short rules that rest on fewer baskets are worth more than long ones of common items."""
    baskets = miner.baskets
    least = min(max(2, count_for(_AUTO_SUPPORT, baskets.n)), _AUTO_COUNT, baskets.n)
    most = min(AUTO_RESULTS, request.limit)
    try:
        return _attempt(miner, least, request, most)
    except TooMany:
        if request.kind is None and request.max_length is None:
            request = replace(request, max_length=max(AUTO_LENGTH, request.min_length))
    found = _fitting(miner, least, request, most)
    return found or _at(miner, int(baskets.counts.max()), request)


def _fitting(miner: Miner, least: int, request: MiningRequest, most: int) -> Found | None:
    """Bisect the round thresholds from ``least`` up, for one that uses half the room or more."""
    top, best = int(miner.baskets.counts.max()), None
    steps = {int(float(f"{count:.2g}")) for count in np.geomspace(least, top, 128)}
    ladder = sorted({least, top, *(count for count in steps if least < count < top)})
    while ladder:
        middle = len(ladder) // 2
        try:
            best = _attempt(miner, ladder[middle], request, most)
        except TooMany:
            ladder = ladder[middle + 1 :]
        else:
            roomy = 2 * len(best.itemsets if request.kind else best.rules) < most
            ladder = ladder[:middle] if roomy else []
    return best


def _refusal(miner: Miner, least: int, request: MiningRequest, what: str) -> StatwrightError:
    others = ["lower --max-length"]
    others += ["raise --min-confidence"] if what == "rules" else []
    others += ["list --closed itemsets"] if request.kind == "frequent" else []
    advice = f"{words.listing([*others, 'raise --limit'], last='or')}."
    if found := _fitting(miner, least, request, request.limit):
        size = words.counted(len(found.itemsets), "itemset")
        size += f" and {words.counted(len(found.rules), 'rule')}" * (request.kind is None)
        support = words.percent(found.least / miner.baskets.n, 3)
        advice = f"--min-count {found.least} ({support}) gives {size}. Or {advice}"
    else:
        advice = (
            f"No threshold gives fewer, so leave out the commonest items with --without, {advice}"
        )
    return StatwrightError(
        f"Stopped: at {words.counted(least, 'basket')} or more there are over "
        f"{request.limit:,} {what}, which is the limit. {advice}"
    )
