"""Tests of whether a column changed by more than two draws from one table would differ."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from math import exp, lgamma, prod, sqrt
from typing import Literal

import numpy as np

from statwright.analysis.diff.spreads import NumberSpread
from statwright.core.frozen import frozen
from statwright.core.words import words_of
from statwright.methods.conversions import CONVERSIONS, Conversion
from statwright.numerics.arrays import Floats
from statwright.numerics.contingency import chi_square
from statwright.numerics.distributions import special

Aspect = Literal["values", "high", "low", "gaps", "labels", "new label", "lost label"]
_FEWEST_EXPECTED, _MOST_LABELS_TESTED, _SURELY = 5, 200, 0.001


@frozen
class ColumnDrift:
    """One aspect of a column. Its ``size`` is the share of rows that would have to move to undo it.

    ``figures`` are the old and the new share that it concerns, of a ``label`` or up to an ``edge``.
    """

    column: str
    aspect: Aspect
    size: float
    p_value: float
    figures: tuple[float, float]
    label: str = ""
    edge: float = np.nan


def _chance_that_all_fall_in(count: float, own: float, other: float) -> float:
    """Of ``count`` particular rows, if the rows were dealt at random to tables of these sizes."""
    count = min(count, own)
    ways = lgamma(own + 1) - lgamma(own - count + 1)
    return min(1.0, exp(ways - lgamma(own + other + 1) + lgamma(own + other - count + 1)))


def _smirnov(gap: float, first: float, second: float) -> float:
    """The p-value of the largest gap between two distributions. Ties make it too large."""
    root = sqrt(first * second / (first + second))
    return float(special("kolmogorov", (root + 0.12 + 0.11 / root) * gap))


def number_drift(
    name: str, edges: Floats, old: NumberSpread, new: NumberSpread, effect: float
) -> Iterator[ColumnDrift]:
    """``effect`` is how many rows count as one, where they are alike within clusters."""
    if not (old.n and new.n):
        return
    at = int(np.abs(old.shares - new.shares).argmax())
    shares = float(old.shares[at]), float(new.shares[at])
    gap, sizes = abs(shares[0] - shares[1]), (old.n / effect, new.n / effect)
    yield ColumnDrift(name, "values", gap, _smirnov(gap, *sizes), shares, edge=float(edges[at]))
    # A few values in another unit hardly move the distribution, but lie beyond the old ones.
    top, bottom = edges.searchsorted(old.moments.max), edges.searchsorted(old.moments.min) - 1
    above = new.n - new.at_most[top] if top < len(edges) else 0
    ends: dict[Aspect, tuple[float, float]] = {
        "high": (above, old.moments.max),
        "low": (new.at_most[bottom] if bottom >= 0 else 0, old.moments.min),
    }
    for aspect, (count, edge) in ends.items():
        p_value = _chance_that_all_fall_in(count / effect, sizes[1], sizes[0])
        yield ColumnDrift(name, aspect, count / new.n, p_value, (0, count / new.n), edge=edge)


def gap_drift(
    name: str, gaps: tuple[int, int], sizes: tuple[int, int], effect: float
) -> Iterator[ColumnDrift]:
    counts = np.array([gaps, np.subtract(sizes, gaps)], np.float64).T
    if counts.sum(axis=0).all():
        shares = gaps[0] / sizes[0], gaps[1] / sizes[1]
        yield ColumnDrift(
            name, "gaps", abs(shares[0] - shares[1]), _two_shares(counts / effect), shares
        )


def _two_shares(counts: Floats) -> float:
    """Given the rarer outcome's total, by the binomial distribution, which errs safely."""
    own = counts[:, counts.sum(axis=0).argmin()]
    share = counts[0].sum() / counts.sum()
    if min(share, 1 - share) * own.sum() >= 4 * _FEWEST_EXPECTED:
        return float(special("chdtrc", 1, chi_square(counts)))
    lower = special("betainc", own[1], own[0] + 1, 1 - share) if own[1] else 1
    upper = special("betainc", own[0], own[1] + 1, share) if own[0] else 1
    return min(1.0, 2 * float(min(lower, upper)))


def label_drift(
    name: str, levels: tuple[str, ...], counts: Floats, effect: float
) -> Iterator[ColumnDrift]:
    """Rare labels are pooled for the test of the shares."""
    totals = counts.sum(axis=1)
    if not totals.all() or len(levels) < 2:
        return
    shares, sizes = counts / totals[:, None], totals / effect
    common = counts.sum(axis=0) / totals.sum() * sizes.min() >= _FEWEST_EXPECTED
    pooled = counts[:, common]
    if counts[:, ~common].sum() / totals.sum() * sizes.min() >= _FEWEST_EXPECTED:
        pooled = np.column_stack([pooled, counts[:, ~common].sum(axis=1)])
    if (width := pooled.shape[1]) > 1 and pooled.sum(axis=1).all():
        at = int(np.abs(shares[1] - shares[0]).argmax())
        size = float(np.abs(np.diff(pooled / totals[:, None], axis=0)).sum() / 2)
        p_value = float(special("chdtrc", width - 1, chi_square(pooled / effect)))
        yield ColumnDrift(name, "labels", size, p_value, (shares[0, at], shares[1, at]), levels[at])
    aspects: tuple[Aspect, Aspect] = ("lost label", "new label")
    for side, aspect in enumerate(aspects):
        alone = np.flatnonzero(counts[1 - side] == 0)
        for at in alone[np.argsort(-counts[side, alone], kind="stable")][
            :_MOST_LABELS_TESTED
        ].tolist():
            chance = _chance_that_all_fall_in(
                counts[side, at] / effect, sizes[side], sizes[1 - side]
            )
            # It is one of many labels that might have fallen so.
            p_value = min(1.0, chance * len(levels))
            if p_value < 1:
                yield ColumnDrift(
                    name,
                    aspect,
                    shares[side, at],
                    p_value,
                    (shares[0, at], shares[1, at]),
                    levels[at],
                )


def renamed_labels(levels: tuple[str, ...], counts: Floats) -> dict[int, int]:
    """Labels that went, each with the one that took its place: spelt alike, or else as common."""
    lost, gained = (np.flatnonzero(counts[side] == 0).tolist() for side in (1, 0))
    if max(len(lost), len(gained)) > _MOST_LABELS_TESTED or not counts.sum(axis=1).all():
        return {}
    totals, found = counts.sum(axis=1), dict[int, int]()

    def fits(was: int, now: int) -> bool:
        own = np.array([counts[0, was], counts[1, now]])
        apart = prod(map(_chance_that_all_fall_in, own, totals, totals[::-1])) * len(levels) ** 2
        return apart < _SURELY and _two_shares(np.column_stack([own, totals - own])) > _SURELY

    def likeness(was: int, now: int) -> float:
        first, second = levels[was].casefold(), levels[now].casefold()
        # March 2024 does not become March 2025 by a change of spelling.
        if words_of(first) == words_of(second) and [*filter(str.isdigit, first)] != [
            *filter(str.isdigit, second)
        ]:
            return -1.0
        return (
            1.0
            if first.startswith(second) or second.startswith(first)
            else SequenceMatcher(None, first, second).ratio()
        )

    common = [
        (w, n) for w in lost for n in gained if min(counts[0, w], counts[1, n]) >= _FEWEST_EXPECTED
    ]
    pairs = sorted(((likeness(w, n), w, n) for w, n in common if fits(w, n)), reverse=True)
    for alike, was, now in pairs:
        is_only = alike >= 0 and sum(was == w or now == n for _, w, n in pairs) == 1
        if (alike >= 0.7 or is_only) and was not in found and now not in found.values():
            found[was] = now
    return found


def conversion_between(name: str, old: Floats, new: Floats) -> tuple[Conversion, bool] | None:
    """The change of units that makes two sorted samples alike, and whether values grew by it."""

    def gap(first: Floats, second: Floats) -> float:
        # A converted value that was rounded must still count as the same value.
        edges, slack = np.union1d(first, second), 0.02 * np.std(second)
        low, high = (first.searchsorted(edges + s, "right") / len(first) for s in (-slack, slack))
        own = second.searchsorted(edges, "right") / len(second)
        return float(np.maximum(low - own, own - high).max())

    if min(len(old), len(new)) < 2 * _FEWEST_EXPECTED or not np.ptp(new):
        return None
    named = [one for one in CONVERSIONS if one.suits(name)]
    tried = [
        (gap((one.to_small if grew else one.to_large)(old), new), at, grew)
        for at, one in enumerate(named)
        for grew in (True, False)
    ]
    least, at, grew = min(tried)
    fits = least < 0.05 or _smirnov(least, len(old), len(new)) > 0.01
    return (named[at], grew) if fits and 3 * least < gap(old, new) else None
