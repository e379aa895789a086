"""A search at the threshold that the user gave, or at one that gives a result of a useful size."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

import numpy as np

from statwright.analysis.rules.itemset_passes import Miner
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.progress import announce
from statwright.core.spelling import option, option_list
from statwright.numerics.arrays import Flags
from statwright.numerics.itemsets import ItemsetKind, Itemsets, TooManyFound
from statwright.numerics.rule_search import FoundRules, Lattice, rules_of
from statwright.table.baskets import NamedBaskets

AUTO_RESULTS, AUTO_LENGTH = 20_000, 3
_AUTO_COUNT, _AUTO_SUPPORT = 20, 0.01


@frozen
class MiningRequest:
    """``statwright.rules`` documents these. With a ``kind``, itemsets are wanted and no rules."""

    kind: ItemsetKind | None
    limit: int
    min_support: float | None
    min_count: int | None
    min_confidence: float
    min_lift: float | None
    min_length: int
    max_length: int | None
    max_consequent: int | None
    containing: Sequence[str]
    antecedent: Sequence[str]
    consequent: Sequence[str]
    without: Sequence[str]
    recommend: Sequence[str]

    def __post_init__(self) -> None:
        if self.min_support is not None and self.min_count is not None:
            raise _not_both("min_support", "min_count")
        for name in ("antecedent", "consequent", "recommend", "max_consequent", "min_lift"):
            if self.kind and getattr(self, name) not in (None, ()):
                listed = f"{self.kind} itemsets"
                raise StatwrightError(f"{option(name)} applies to rules, not to {listed}.")
        fewest = max(self.min_length, 1 if self.kind else 2)
        if self.max_length is not None and self.max_length < fewest:
            found = f"{option('max_length')} is {self.max_length}"
            raise StatwrightError(f"{found}, but at least {fewest} items are needed.")


def kind_of(*, itemsets: bool, closed: bool, maximal: bool) -> ItemsetKind | None:
    if closed and maximal:
        raise _not_both("closed", "maximal")
    return "closed" if closed else "maximal" if maximal else "frequent" if itemsets else None


def _not_both(*names: str) -> StatwrightError:
    return StatwrightError(f"Give {option_list(*names, last='or')}, not both.")


@frozen(eq=False)
class SearchOutcome:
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


class RuleSearch:
    """Attempts at one request, which share the pairs of items that any of them has counted."""

    def __init__(self, data: NamedBaskets, request: MiningRequest) -> None:
        self.request, self.longest = request, request.max_length
        named = request.containing, request.antecedent, request.consequent, request.without
        self.containing, self.antecedent, self.consequent, without = (
            np.isin(np.arange(len(data.items)), data.positions(names)) for names in named
        )
        self.baskets = data.baskets.without(without) if request.without else data.baskets
        self.miner = Miner(self.baskets)

    def run(self) -> SearchOutcome:
        if (support := self.request.min_support) is not None:
            return self._at(count_for(support, self.baskets.n))
        least = self.request.min_count
        return self._at(least) if least else self._at_a_chosen_threshold()

    def _at(self, least: int) -> SearchOutcome:
        try:
            return self._attempt(least, self.request.limit)
        except TooManyFound as error:
            raise self._refusal(least, error.kind) from None

    def _attempt(self, least: int, most: int) -> SearchOutcome:
        announce(f"Finding what {least:,} or more baskets share")
        kind = self.request.kind
        # Itemsets that only lead to rules are not listed, so they cost far less than listed ones.
        room = most if kind else min(5 * most, self.request.limit)
        itemsets = self.miner.mine(least, kind=kind or "frequent", longest=self.longest, limit=room)
        none = replace(itemsets, members=[], counts=itemsets.counts[:0])
        lattice = Lattice(none if kind else itemsets, self.baskets.n)
        return SearchOutcome(least, self.longest, itemsets, lattice, self._rules(lattice, most))

    def _rules(self, lattice: Lattice, most: int) -> FoundRules:
        def holding(marked: Flags) -> Flags:
            return (
                lattice.holding(marked) > 0 if marked.any() else np.ones(len(lattice.counts), bool)
            )

        request = self.request
        consequents = lattice.lengths <= (request.max_consequent or self.baskets.n_items)
        if request.consequent:
            consequents &= lattice.holding(~self.consequent) == 0
        rules = rules_of(
            lattice,
            request.min_confidence,
            wholes=holding(self.containing) & (lattice.lengths >= request.min_length),
            antecedents=holding(self.antecedent),
            consequents=consequents,
            limit=most,
        )
        return rules.take(lattice.lift(rules) >= request.min_lift) if request.min_lift else rules

    def _at_a_chosen_threshold(self) -> SearchOutcome:
        """Short rules that rest on fewer baskets are worth more than long ones of common items."""
        n, most = self.baskets.n, min(AUTO_RESULTS, self.request.limit)
        least = min(max(2, count_for(_AUTO_SUPPORT, n)), _AUTO_COUNT, n)
        try:
            return self._attempt(least, most)
        except TooManyFound:
            if self.request.kind is None and self.longest is None:
                self.longest = max(AUTO_LENGTH, self.request.min_length)
        return self._fitting(least, most) or self._at(int(self.baskets.counts.max()))

    def _fitting(self, least: int, most: int) -> SearchOutcome | None:
        """Bisect the round thresholds from ``least`` up, for one that fills half the room."""
        top, best = int(self.baskets.counts.max()), None
        steps = {int(float(f"{count:.2g}")) for count in np.geomspace(least, top, 128)}
        ladder = sorted({least, top, *(count for count in steps if least < count < top)})
        while ladder:
            middle = len(ladder) // 2
            try:
                best = self._attempt(ladder[middle], most)
            except TooManyFound:
                ladder = ladder[middle + 1 :]
            else:
                roomy = 2 * len(best.itemsets if self.request.kind else best.rules) < most
                ladder = ladder[:middle] if roomy else []
        return best

    def _refusal(self, least: int, too_many: ItemsetKind | None) -> StatwrightError:
        kind, limit = self.request.kind, self.request.limit
        others = [f"lower {option('max_length')}"]
        others += [f"raise {option('min_confidence')}"] * (too_many is None)
        others += [f"list {option('closed')} itemsets"] * (kind == "frequent")
        advice = words.listing([*others, f"raise {option('limit')}"], last="or")
        if found := self._fitting(least, limit):
            size = words.counted(len(found.itemsets), "itemset")
            size += f" and {words.counted(len(found.rules), 'rule')}" * (kind is None)
            support = words.percent(found.least / self.baskets.n, 3)
            advice = f"{option('min_count', found.least)} ({support}) gives {size}. Or {advice}"
        else:
            first = f"leave out the commonest items with {option('without')}"
            advice = f"No threshold gives fewer, so {first}, {advice}"
        return StatwrightError(
            f"Stopped: at {words.counted(least, 'basket')} or more there are over {limit:,} "
            f"{f'{too_many} itemsets' if too_many else 'rules'}, which is the limit. {advice}."
        )
