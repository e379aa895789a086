"""The 2 × 2 tables that test each rule, from counts of its subsets over all the baskets."""

from collections.abc import Iterator
from itertools import combinations
from operator import add
from typing import Any

import numpy as np

from statwright.numerics.arrays import Floats, Ints, spans
from statwright.numerics.itemset_counts import BySize
from statwright.numerics.rule_search import FoundRules, Lattice
from statwright.numerics.rule_tests import Fourfolds, adjusted_within, hopeless, log_search_size
from statwright.table.basket_parts import BasketParts, Unknown

_BATCH = 1 << 17


def adjusted_p_values(
    baskets: BasketParts,
    lattice: Lattice,
    rules: FoundRules,
    unknown: Unknown | None,
    *,
    by_size: bool,
) -> Floats:
    """An upper bound on each rule's p-value, adjusted for all the rules that the items allow.

    It is 1 for a rule whose confidence is no higher than with just part of its antecedent.
    """
    p, sizes = np.ones(len(rules)), baskets.sizes if by_size else None
    if not (found := list(_tests(lattice, rules, baskets.n_held))):
        return p
    rule, place, subsets = map(np.concatenate, zip(*found, strict=True))
    p[rule], wholes = 0, rules.whole[rule]
    # With gaps, a subset is counted where all of its rule's items are known.
    keys = subsets * len(lattice.counts) + (0 if unknown is None else wholes[:, None])
    n_strata = 1 if sizes is None else len(sizes)
    order = np.argsort(wholes, kind="stable")
    for tests, asked, rows in _passes(order, keys, baskets.capacity // n_strata):
        counts = _counted(baskets, lattice, asked, unknown, sizes)
        kinds = lattice.lengths[wholes[tests]] + 1j * place[tests]
        for kind in np.unique(kinds):
            factor = log_search_size(baskets.n_held, int(kind.real))
            live = np.flatnonzero((kinds == kind) & (p[rule[tests]] < 1))
            for span in spans(np.full(len(live), n_strata), _BATCH):
                at, tables = rule[tests[live[span]]], Fourfolds(*counts[rows[live[span]].T])
                p[at] = np.maximum(p[at], adjusted_within(tables, sizes, factor))
    return p


def _tests(lattice: Lattice, rules: FoundRules, n_items: int) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Hopeful rules, the place of the item to test, and the four itemsets of that table."""
    shapes = lattice.lengths[rules.antecedent] + 1j * lattice.lengths[rules.consequent]
    for shape in np.unique(shapes):
        at = np.flatnonzero(shapes == shape)
        left = lattice.members[rules.antecedent[at], : int(shape.real)]
        right = lattice.members[rules.consequent[at], : int(shape.imag)]
        factor = log_search_size(n_items, left.shape[1] + right.shape[1])
        if len(kept := _hopeful(lattice, left, right, factor)):
            for place, (item, rest, side) in enumerate(_each_item(left[kept], right[kept])):
                subsets = lattice.union(rest), lattice.union(rest, item), lattice.union(rest, side)
                table = np.column_stack([*subsets, rules.whole[at[kept]]])
                yield at[kept], np.full(len(kept), place), table


def _passes(tests: Ints, keys: Ints, most: int) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Tests that need few enough counts, the keys of those, and each test's places among them."""
    asked, rows = np.unique(keys[tests], return_inverse=True)
    if len(asked) <= max(most, 4):
        yield tests, asked, rows
        return
    for some in np.array_split(tests, min(len(asked) // max(most, 4) + 1, len(tests))):
        yield from _passes(some, keys, most)


def _counted(
    baskets: BasketParts, lattice: Lattice, keys: Ints, unknown: Unknown | None, sizes: Ints | None
) -> Ints:
    subsets, wholes = np.divmod(keys, len(lattice.counts))
    real = np.arange(lattice.members.shape[1]) < lattice.lengths[subsets, None]
    used, places = np.unique(lattice.members[subsets][real], return_inverse=True)
    members: Any = np.full(real.shape, -1, np.int32)
    members[real] = places
    if unknown is None:
        asked = BySize(lattice.items[used], members, members[:, :0], sizes)
        return baskets.parts.map(asked.counted).reduce(add, "Testing rules")
    own = np.arange(real.shape[1]) < lattice.lengths[wholes, None]
    needed = np.where(own, lattice.members[wholes], lattice.members[wholes, :1])
    asked = BySize(lattice.items[used], members, unknown.group_of[lattice.items[needed]], sizes)
    counts = baskets.parts.beside(unknown.gaps).map(lambda part: asked.counted(*part))
    return counts.reduce(add, "Testing rules")


def _each_item(left: Ints, right: Ints) -> list[tuple[Ints, Ints, Ints]]:
    """For each place in these rules: its item, the rest of that side, and the other side."""
    return [
        (own[:, [place]], np.delete(own, place, axis=1), other)
        for own, other in ((left, right), (right, left))
        for place in range(own.shape[1])
    ]


def _hopeful(lattice: Lattice, left: Ints, right: Ints, log_factor: float) -> Ints:
    """The rules that the counts already at hand do not rule out."""
    live, whole = np.arange(len(left)), lattice.count(left, right)
    for parts in _each_item(left, right):
        item, rest, side = (part[live] for part in parts)
        counts = lattice.count(rest), lattice.count(rest, item), lattice.count(rest, side)
        tables = Fourfolds(*(count[:, None] for count in (*counts, whole[live])))
        live = live[~hopeless(tables.z_squared(), log_factor)]
    for length in range(left.shape[1] - 1):
        for places in combinations(range(left.shape[1]), length) if len(live) else ():
            part = left[live][:, list(places)]
            simpler = lattice.count(part, right[live]) / lattice.count(part)
            live = live[whole[live] / lattice.count(left[live]) > simpler]
    return live
