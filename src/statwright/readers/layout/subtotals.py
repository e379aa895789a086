"""Rows that each sum up the block of rows before them. Each function takes a ledger's entries."""

from dataclasses import dataclass, field

import numpy as np

from statwright.numerics.arrays import Flags
from statwright.readers.layout.ledger import Ledger, Sums, SupposedSum

# A block may follow a total of the whole, or a row or two that have no subtotal.
_MOST_SKIPPED = 2
_LONGEST_BLOCK, _FAIR_TRIAL = 1000, 200
_BLOCKS_IN_A_TOTAL, _MOST_ROWS = 100, 0.8
_DIGITS_OF_ONE, _DIGITS_OF_ALL, _DIGITS_BEYOND_DOUBT = 1.5, 4, 8


@dataclass
class SubtotalWalk:
    """Those ``found`` so far, each with whether it adds up, and the digits that agreed."""

    ledger: Ledger
    found: dict[int, bool] = field(default_factory=dict)
    digits: float = 0

    def __post_init__(self) -> None:
        self._taken = np.zeros_like(self.ledger.sums[0])
        self._openings: list[Sums] = []
        self.open_at(0)

    def open_at(self, entry: int) -> None:
        self._openings += list(self.ledger.running[entry : entry + _MOST_SKIPPED + 1] - self._taken)

    def claim(self, entry: int) -> SupposedSum:
        """That it sums the data since any of the places where a block may open."""
        since = self._openings[: _MOST_SKIPPED + 1] + self._openings[-3 * _BLOCKS_IN_A_TOTAL :]
        parts = self.ledger.running[entry] - self._taken - np.array(since)
        return self.ledger.claim(entry, parts[(parts[:, 1] > 0).any(axis=1)])

    def take(self, entry: int, digits: float, *, adds_up: bool = True) -> None:
        # An opening past this entry would count it as data.
        past = self.ledger.running[entry] - self._taken
        while self._openings and (self._openings[-1][1] > past[1]).any():
            self._openings.pop()
        self.found[entry], self.digits = adds_up, self.digits + max(digits, 0)
        self._taken = self._taken + self.ledger.sums[entry]
        self.open_at(entry + 1)


def named(ledger: Ledger) -> SubtotalWalk:
    """Among the entries that are named as totals, if most of them add up."""
    walk, entries = SubtotalWalk(ledger), [at for at, label in enumerate(ledger.labels) if label]
    for count, entry in enumerate(entries):
        if count > _FAIR_TRIAL > 4 * len(walk.found):
            return SubtotalWalk(ledger)
        claim = walk.claim(entry)
        if claim.adds_up.any():
            walk.take(entry, claim.digits(ledger.traits.telling).max())
        elif claim.is_near.all(axis=1).any():
            walk.take(entry, 0, adds_up=False)
        else:
            walk.open_at(entry + 1)
    proven = [entry for entry, adds_up in walk.found.items() if adds_up]
    # A total at either end may be that of the whole, which is judged apart.
    inner = [entry for entry in entries if 0 < entry < len(ledger) - 1]
    unproven = set(inner).difference(proven)
    if walk.digits < 1 or len(unproven) >= min(len(proven), len(inner)):
        return SubtotalWalk(ledger)
    labels = {ledger.labels[entry] for entry in proven}
    walk.found |= {e: False for e in inner if e not in walk.found and ledger.labels[e] in labels}
    return walk


def unnamed(ledger: Ledger) -> SubtotalWalk:
    """Whatever their names, if the same columns add up in block after block."""
    walk, start, summed = (
        SubtotalWalk(ledger),
        0,
        ledger.traits.telling & ledger.traits.like_amounts,
    )
    while start < len(ledger) and summed.any():
        if walk.found and (followers := _followers(walk, start, summed)):
            entry, digits = followers[0], 0.0
        elif block := _block(ledger, start, summed):
            entry, digits, summed = block
        else:
            break
        walk.take(entry, digits)
        start = entry + 1
    if len(walk.found) > 1 and start >= _MOST_ROWS * len(ledger):
        sure = walk.digits >= _DIGITS_OF_ALL
    else:
        sure = walk.digits >= _DIGITS_BEYOND_DOUBT * len(walk.found)
    return walk if sure else SubtotalWalk(ledger)


def _followers(walk: SubtotalWalk, start: int, summed: Flags) -> list[int]:
    """Right after a subtotal may come one of several blocks, or a block of one row and its own."""
    entries = range(start, min(start + 2, len(walk.ledger)))
    return [e for e in entries if walk.claim(e).adds_up[:, summed].all(axis=1).any()]


def _block(ledger: Ledger, start: int, summed: Flags) -> tuple[int, float, Flags] | None:
    """The first entry that sums those from about here, its digits and the columns that add up."""
    entries = slice(start, min(start + _LONGEST_BLOCK, len(ledger)))
    # Sums only grow, so the search ends where they pass the largest number.
    passed = (ledger.running[entries, 0] - ledger.running[start, 0] > 4 * ledger.largest)[:, summed]
    entries = slice(start, start + int((~passed.all(axis=1)).sum()))
    since = ledger.running[start : start + _MOST_SKIPPED + 1, None]
    claim = ledger.claim(entries, ledger.running[entries] - since)
    if claim.adds_up[..., summed].any():
        digits = claim.digits(summed)
        for at in np.flatnonzero(digits.max(axis=0) >= _DIGITS_OF_ONE):
            best = digits[:, at].argmax()
            # A row that is named like any other had several chances.
            return start + int(at), digits[best, at] - 1, claim.adds_up[best, at] & summed
    return None
