"""The tables of a result: itemsets, rules with their measures, and recommendations."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from statwright.analysis.rules.rule_tables import adjusted_p_values
from statwright.analysis.rules.search import MiningRequest, SearchOutcome
from statwright.core.progress import announce
from statwright.core.rows import Row, plain_rows
from statwright.numerics.arrays import Ints
from statwright.numerics.binomial import wilson
from statwright.numerics.distributions import tail_shares
from statwright.numerics.rule_search import Lattice
from statwright.table.baskets import NamedBaskets

FIELDS: dict[str, dict[str, Any]] = {}
FIELDS["itemsets"] = {"items": list[str], "length": int, "count": int, "support": float}
FIELDS["rules"] = {
    **dict.fromkeys(("antecedent", "consequent"), list[str]),
    "supported": bool,
    **dict.fromkeys(("count", "antecedent_count", "consequent_count"), int),
    **dict.fromkeys(("support", "confidence", "conf_low", "conf_high"), float),
    **dict.fromkeys(("lift", "leverage", "conviction", "p_adjusted"), float),
}
FIELDS["recommendations"] = {"item": str, **FIELDS["rules"]}


def _named(members: Ints, names: Sequence[str]) -> list[tuple[str, ...]]:
    return list(zip(*np.array(names, object)[np.sort(members, axis=1).T].tolist(), strict=True))


def itemset_rows(data: NamedBaskets, found: SearchOutcome, request: MiningRequest) -> list[Row]:
    """The commonest first, and of those the shortest."""
    containing = data.positions(request.containing)
    named, kept = list[tuple[str, ...]](), [np.empty(0, np.bool_)]
    for positions in found.itemsets.members:
        members = found.itemsets.items[positions]
        wanted = np.full(len(members), members.shape[1] >= request.min_length)
        if containing:
            wanted &= np.isin(members, containing).any(axis=1)
        named += _named(members[wanted], data.items)
        kept.append(wanted)
    counts = found.itemsets.counts[np.concatenate(kept)]
    order = np.argsort(-counts, kind="stable")
    items, counts = [named[at] for at in order.tolist()], counts[order]
    columns = items, map(len, items), counts.tolist(), (counts / data.baskets.n).tolist()
    return plain_rows(dict(zip(FIELDS["itemsets"], columns, strict=True)))


def rule_rows(data: NamedBaskets, found: SearchOutcome, level: float, alpha: float) -> list[Row]:
    """The supported rules first, and then by leverage: how many baskets the link accounts for."""
    lattice, rules, n = found.lattice, found.rules, data.baskets.n
    announce(f"Testing {len(rules):,} rules")
    by_size = data.layout != "table"
    p = adjusted_p_values(data.baskets, lattice, rules, data.unknown, by_size=by_size)
    both, left, right = counts = lattice.counts[np.array([*vars(rules).values()])]
    order = np.lexsort((left, left * right - both * n, p > alpha))
    rules, p = rules.take(order), p[order]
    both, left, right = counts[:, order]
    announce(f"Listing {len(rules):,} rules")
    misses = np.where(left > both, n * (left - both), np.nan)
    conviction = (left * (n - right) / misses).astype(object)
    conviction[left == both] = None
    figures: list[Any] = [
        p <= alpha,
        *(both, left, right, both / n, both / left),
        *wilson(both / left, left.astype(np.float64), tail_shares(level, "two-sided")),
        *(lattice.lift(rules), (both * n - left * right) / n**2, conviction, p),
    ]
    sides = (_sides(lattice, sets, data.items) for sets in (rules.antecedent, rules.consequent))
    columns = [*sides, *(figure.tolist() for figure in figures)]
    return plain_rows(dict(zip(FIELDS["rules"], columns, strict=True)))


def _sides(lattice: Lattice, itemsets: Ints, names: Sequence[str]) -> list[tuple[str, ...]]:
    distinct, places = np.unique(itemsets, return_inverse=True)
    named, lengths = [], lattice.lengths[distinct]
    for length in np.unique(lengths):
        named += _named(lattice.items[lattice.members[distinct[lengths == length], :length]], names)
    return [named[at] for at in places.tolist()]


def recommendations(data: NamedBaskets, rules: Sequence[Row], basket: list[int]) -> list[Row]:
    """For each item that the basket lacks, its best rule that applies and has a lift above 1.

    Supported rules come first, and then those whose confidence has the highest lower limit.
    """
    held, excluded = {data.items[at] for at in basket}, np.isin(np.arange(len(data.items)), basket)
    if data.columns:
        excluded = np.isin(data.columns, [data.columns[at] for at in basket])
    lacking = {(data.items[at],) for at in np.flatnonzero(~excluded)}
    apt = [
        rule
        for rule in rules
        if rule["consequent"] in lacking
        and rule["lift"] > 1
        and held.issuperset(rule["antecedent"])
    ]
    best: dict[tuple[str, ...], Row] = {}
    for rule in sorted(apt, key=lambda rule: (not rule["supported"], -rule["conf_low"])):
        best.setdefault(rule["consequent"], rule)
    return [{"item": item, **rule} for (item,), rule in best.items()]
