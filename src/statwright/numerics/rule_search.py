"""The rules that frequent itemsets give."""

from itertools import count
from typing import Any

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.numerics.itemsets import Itemsets, TooManyFound


@frozen(eq=False)
class FoundRules:
    """Each rule as three itemsets of a lattice."""

    whole: Ints
    antecedent: Ints
    consequent: Ints

    def __len__(self) -> int:
        return len(self.whole)

    def take(self, which: Ints | Flags) -> "FoundRules":
        return FoundRules(self.whole[which], self.antecedent[which], self.consequent[which])


class Lattice:
    """Frequent itemsets by number, with 0 for the empty set, and the steps between them.

    Row ``i`` of ``members`` holds an itemset's items, and of ``without`` the itemset that is left
    when each is taken out.
    """

    def __init__(self, found: Itemsets, n: int) -> None:
        self.items, self.counts = found.items, np.concatenate([[n], found.counts])
        self.lengths = np.repeat(np.arange(len(found.members) + 1), [1, *map(len, found.members)])
        self.members: Any = np.zeros((len(self.counts), len(found.members)), np.int32)
        self.without = np.zeros_like(self.members)
        # An itemset's key is made of its last item and the number of the rest, so keys ascend.
        self._keys = np.array([-1])
        for last, members in enumerate(found.members):
            rows = slice(len(self._keys), len(self._keys) + len(members))
            rest = self.find(members[:, :-1])
            self._keys = np.concatenate([self._keys, rest * len(self.items) + members[:, -1]])
            self.members[rows, : last + 1], self.without[rows, last] = members, rest
            for place in range(last):
                self.without[rows, place] = self.plus(self.without[rest, place], members[:, -1])

    def plus(self, itemsets: Ints, items: Ints) -> Ints:
        """Each itemset with an item that comes after all of its own."""
        return self._keys.searchsorted(itemsets.astype(np.intp) * len(self.items) + items)

    def find(self, members: Ints) -> Ints:
        """The number of the itemset in each row, whose items ascend."""
        itemsets = np.zeros(len(members), np.intp)
        for items in members.T:
            itemsets = self.plus(itemsets, items)
        return itemsets

    def union(self, *parts: Ints) -> Ints:
        """The number of the itemset with all the items in each row of these matrices."""
        return self.find(np.sort(np.column_stack(parts), axis=1))

    def count(self, *parts: Ints) -> Ints:
        """How many baskets hold each such union."""
        return self.counts[self.union(*parts)]

    def lift(self, rules: FoundRules) -> Floats:
        """Whole numbers until the one division, so that a lift of exactly 1 or 1.2 is that."""
        expected = self.counts[rules.antecedent] * self.counts[rules.consequent]
        return self.counts[rules.whole] * self.counts[0] / expected

    def holding(self, marked: Flags) -> Ints:
        """How many of the marked items each itemset has."""
        real = np.arange(self.members.shape[1]) < self.lengths[:, None]
        return (marked[self.items][self.members] & real).sum(axis=1)


def rules_of(
    lattice: Lattice,
    min_confidence: float,
    *,
    wholes: Flags,
    antecedents: Flags,
    consequents: Flags,
    limit: int,
) -> FoundRules:
    """Every confident rule whose three itemsets are allowed. In R: ``arules::ruleInduction``.

    Items cross to the consequent one at a time, in order. That can only lower the confidence, so
    a rule that fails is taken no further. The same must hold of the allowed sides.
    """
    whole = np.flatnonzero(wholes)
    rules, next_place = FoundRules(whole, whole, whole * 0), whole * 0
    found, total = [rules.take(whole[:0])], 0
    for moved in count():
        steps, lengths = [], lattice.lengths[rules.antecedent]
        for place in range(lengths.max(initial=0)):
            some = rules.take((next_place <= place) & (place < lengths) & (lengths > 1))
            item = lattice.members[some.whole, place + moved]
            left = lattice.without[some.antecedent, place]
            longer = FoundRules(some.whole, left, lattice.plus(some.consequent, item))
            # One correctly rounded division, so that 7 of 100 equals 0.07.
            confident = lattice.counts[longer.whole] / lattice.counts[left] >= min_confidence
            steps.append(
                longer.take(confident & antecedents[left] & consequents[longer.consequent])
            )
            if (total := total + len(steps[-1])) > limit:
                raise TooManyFound(None)
        if not steps:
            break
        rules, next_place = _joined(steps), np.repeat(np.arange(len(steps)), [*map(len, steps)])
        found.append(rules)
    return _joined(found)


def _joined(parts: list[FoundRules]) -> FoundRules:
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    return FoundRules(*map(np.concatenate, columns))
