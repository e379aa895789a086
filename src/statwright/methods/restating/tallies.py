"""Columns that sum up many others, or that mark rows in a set way."""

import re
from collections.abc import Collection, Iterator
from itertools import permutations, product

import numpy as np

from statwright.core.words import words_of
from statwright.methods.restating.rules import (
    ALL_BUT_A_FLAG,
    EQUAL,
    GROUP_MEAN,
    ONE_EACH,
    RANKING,
    ColumnRule,
)
from statwright.methods.restating.sample import measurements, rank_correlations
from statwright.methods.structure.glimpse import Glimpse
from statwright.methods.structure.names import is_occasion, time_part
from statwright.numerics.slopes import midranks

_FEWEST_ITEMS, _MOST_POINTS, _ROWS_AN_ITEM, _LEFT_BY_ITEMS = 5, 11, 5, 0.05
_EVIDENCE, _MOST_LEVELS, _RARE, _RANKED = 20, 20, 0.2, 0.7
_BY_CHANCE, _WHOLE = 5, 0.1
_RANK = re.compile("(.+ )?rank(ing| order)?|position|place|placing|standing")


def scores_of_items(sample: Glimpse) -> Iterator[ColumnRule]:
    """A sum or a mean of flags or ratings, though a term may be absent or a gap filled in."""
    numbers, families = measurements(sample, 2), dict[float, list[str]]()
    for name, values in numbers.items():
        low, high = sample.grouping(name).values[[0, -1]]
        if 0 <= low < high < _MOST_POINTS and np.isnan(values).mean() < _RARE:
            families.setdefault(high, []).extend([name] * sample.is_whole(name))
    for high, items in families.items():
        if len(items) < _FEWEST_ITEMS:
            continue
        x = np.column_stack([np.ones(sample.n), *(numbers[name] for name in items)])
        is_complete = ~np.isnan(x).any(axis=1)
        for name in (n for n in numbers if sample.grouping(n).count > high + 1):
            known = is_complete & ~np.isnan(numbers[name])
            if known.sum() >= _ROWS_AN_ITEM * len(items):
                counted = _counted(x[known], numbers[name][known])
                sources = tuple(items[at] for at in counted)
                yield from [ColumnRule("formula", name, sources)] * bool(sources)


def _counted(x: np.ndarray, y: np.ndarray) -> list[int]:
    """The items whose weight is 1, or one over their number. The others must have next to none."""
    weights = np.linalg.lstsq(x.T @ x, x.T @ y)[0]
    if not np.var(y - x @ weights) < _LEFT_BY_ITEMS * y.var():
        return []
    sizes = abs(weights[1:])
    counted = np.flatnonzero(sizes > sizes.max() / 3)
    is_even = any(np.all(abs(sizes[counted] * k - 1) < 0.25) for k in (1, len(counted)))
    return counted.tolist() if is_even and len(counted) >= _FEWEST_ITEMS else []


def group_means(sample: Glimpse, units: Collection[str]) -> Iterator[ColumnRule]:
    """A unit's trait that is named after a number, and is its mean as far as these rows show."""
    numbers = measurements(sample)
    bare = {name: re.sub(r"[\W_]", "", name.lower()) for name in numbers}
    pairs = [(a, b) for a, b in permutations(numbers, 2) if bare[b] and bare[b] in bare[a]]
    for unit, (mean, name) in product((u for u in units if u in sample.columns), pairs):
        groups = sample.grouping(unit)
        if groups.changes_in(numbers[mean])[0] or not groups.changes_in(numbers[name])[0]:
            continue
        gaps = groups.means(numbers[name] - numbers[mean])
        noise = np.nansum(groups.centred(numbers[name]) ** 2) / (groups.n - groups.count)
        if np.nanmean(groups.sizes * gaps**2) < (_WHOLE if sample.scale == 1 else 2) * noise:
            yield ColumnRule("function", mean, (name,), detail=GROUP_MEAN)


def unstacked(sample: Glimpse) -> Iterator[ColumnRule]:
    """A long table may keep the columns that it was stacked from, one for each occasion."""
    numbers = measurements(sample)
    steps = (
        n for n in sample.columns if is_occasion(n) and sample.grouping(n).count < _MOST_POINTS
    )
    for groups in map(sample.grouping, steps):
        copies = dict[str, list[str]]()
        for code in np.flatnonzero(groups.sizes >= _EVIDENCE):
            alike = dict[bytes, list[str]]()
            for name, values in numbers.items():
                if len(np.unique(own := values[groups.codes == code])) > 2:
                    alike.setdefault(own.tobytes(), []).append(name)
            for name, other in (pair for own in alike.values() for pair in permutations(own, 2)):
                copies.setdefault(name, []).append(other)
        for name, others in copies.items():
            for other in others if len({*others}) == len(others) > 1 else ():
                yield ColumnRule("function", other, (name,), detail="{} on one occasion")


def quotes(sample: Glimpse) -> Iterator[ColumnRule]:
    """A period's opening, highest and lowest prices, of which people follow the closing one."""
    numbers = measurements(sample)
    called = {words_of(name): name for name in numbers}
    for spoken, name in ((own, name) for own, name in called.items() if "close" in own.split()):
        others = [called.get(spoken.replace("close", word)) for word in ("low", "high", "open")]
        low, high = (numbers.get(own or "") for own in others[:2])
        if low is not None and high is not None and not np.mean(low > high) > _WHOLE:
            for other in filter(None, others):
                yield ColumnRule("near_copy", other, (name,), detail=EQUAL)


def rankings(sample: Glimpse) -> Iterator[ColumnRule]:
    """A rank follows the number that it was given by, though it may start again in each group."""
    numbers = measurements(sample, _MOST_POINTS)
    for name in (n for n in numbers if _RANK.fullmatch(words_of(n)) and sample.is_whole(n)):
        others = [other for other in numbers if not _RANK.fullmatch(words_of(other))]
        tried = [numbers[n] for n in (name, *others)]
        closeness = abs(rank_correlations(tried)[0, 1:])
        for year in [sample.grouping(n) for n in others if time_part(n) == "year"][:1]:
            within = rank_correlations([year.centred(midranks(own)).round(9) for own in tried])
            closeness = np.maximum(closeness, abs(within[0, 1:]))
        if len(others) > 1 and closeness.max() > _RANKED:
            yield ColumnRule("conditional", name, (others[closeness.argmax()],), detail=RANKING)


def marks(sample: Glimpse, units: Collection[str]) -> Iterator[ColumnRule]:
    """A flag for the one row of each set that was chosen, and one that a grade all but gives."""
    counts = {name: sample.grouping(name).count for name in sample.columns}
    for flag in (name for name, count in counts.items() if count == 2):
        own = sample.grouping(flag)
        is_set = own.codes == own.sizes.argmin()
        for unit in (name for name in units if name in counts):
            if _is_one_each(sample, unit, is_set):
                yield ColumnRule("conditional", flag, (unit,), detail=ONE_EACH)
        is_rare = _EVIDENCE <= own.sizes.min() < _RARE * own.n
        for name in (n for n, count in counts.items() if is_rare and 2 < count <= _MOST_LEVELS):
            codes = sample.grouping(name).codes
            code = np.bincount(codes[is_set] + 1).argmax() - 1
            is_graded = (codes == code) & (own.codes >= 0)
            shared = np.sum(is_graded & is_set)
            if code >= 0 and shared >= max(0.95 * is_graded.sum(), 0.85 * is_set.sum()):
                yield ColumnRule("conditional", flag, (name,), detail=ALL_BUT_A_FLAG)


def _is_one_each(sample: Glimpse, unit: str, is_set: np.ndarray) -> bool:
    """No unit has two such rows, where many would by chance, and there are as many as units."""
    groups = sample.grouping(unit)
    codes = groups.codes[is_set & (groups.codes >= 0)]
    is_apart = (
        len(np.unique(codes)) == len(codes) and groups.n_pairs * is_set.mean() ** 2 > _BY_CHANCE
    )
    if sample.n == sample.n_cases:
        return bool(is_apart and len(codes) == groups.count)
    return bool(is_apart and abs(len(codes) * sample.scale / sample.n_levels(groups) - 1) < 0.15)
