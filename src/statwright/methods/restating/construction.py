"""How a table is built: the columns that follow from others, and so go with them by definition."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations, product

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.core.words import words_of
from statwright.methods.restating.arithmetic import arithmetic_rules
from statwright.methods.restating.measures import (
    LOOSE,
    MOST_BANDS,
    STRICT,
    are_bands,
    codes_of,
    errors_by_label,
    unexplained,
)
from statwright.methods.restating.parts import item_stem
from statwright.methods.restating.rules import (
    BETWEEN,
    EQUAL,
    GROUP_MEAN,
    LATER,
    ONE_EACH,
    OPPOSED,
    OTHER_SIDE,
    RANKING,
    SAME_ZEROS,
    ColumnRule,
)
from statwright.methods.restating.sample import measurements, rank_correlations
from statwright.methods.restating.tallies import (
    group_means,
    marks,
    quotes,
    rankings,
    scores_of_items,
    unstacked,
)
from statwright.methods.restating.timing import are_opposites, are_variants, named_in_time
from statwright.methods.structure.glimpse import Glimpse, RowGroups
from statwright.methods.structure.names import is_occasion, time_part, unit_hint
from statwright.numerics.arrays import Floats
from statwright.table.periods import DatePart, period_numbers

# With fewer rows than this to get wrong, a merely strong link is often faultless.
_EVIDENCE = 20
_NEAR_COPY, _SAME_ORDER, _EXACT, _SHARE = 0.98, 0.995, 1e-4, 0.7
_FEWEST_FOR_NEAR_COPIES, _FEWEST_FLAGGED, _LEVELS, _LAGGED_ROWS = 30, 5, 60, 200
_LOOSE_KINDS = ("recoding", "hierarchy", "share", "near_copy", "conditional")
_TERM, _APART, _TIGHT = "a term of a model", 0.03, 0.9
_SHUFFLED, _ROOM_AT_CUTS, _SOME_ZEROS, _AGAINST = 0.15, 0.2, 0.1, -0.5
_MOST_DATES, _ROUNDED, _FOLLOWS, _SAME_CLOCK = 6, 0.003, 0.5, 1e-6
_LOGGED = re.compile("(log|ln) ")
_MEAN = re.compile(r"\b(mean|avg|average)\b")
_COPIES = ("function", "recoding", "near_copy")


@frozen
class Construction:
    rules: Sequence[ColumnRule] = ()

    @lazy
    def _sources(self) -> dict[str, set[str]]:
        """For each column that is worked out, all that it is worked out from, however far back."""
        found = {r.column: {*r.sources} for r in self.rules if r.kind not in _LOOSE_KINDS}
        for _ in range(len(found).bit_length()):
            for own in found.values():
                own |= {name for source in own for name in found.get(source, ())}
        return found

    @lazy
    def _pairs(self) -> set[frozenset[str]]:
        """Beside each column and its sources, what is divided by or taken from another."""
        pairs = {frozenset((r.column, name)) for r in self.rules for name in r.sources}
        for rule in (rule for rule in self.rules if sorted(rule.weights) == [-1, 1]):
            pairs.add(frozenset(rule.sources))
        for rule in (rule for rule in self.rules if rule.detail == "0"):
            pairs |= {frozenset((rule.column, n)) for n in self.sources_of(rule.sources[0])}
        # Parts of one whole grow together, and amounts that apply to the same rows are 0 together.
        wholes = {r.column: r.sources for r in self.rules if r.kind == "share" or r.detail == "0"}
        return pairs | {
            frozenset(p) for p in combinations(wholes, 2) if wholes[p[0]] == wholes[p[1]]
        }

    def picking(self, flag: str) -> list[str]:
        """The units in each of which this flag marks just one row."""
        return [r.sources[0] for r in self.rules if r.detail == ONE_EACH and r.column == flag]

    def sources_of(self, name: str) -> set[str]:
        return self._sources.get(name, set())

    def is_model_term(self, name: str) -> bool:
        """Whether a column is a flag times a number, or rests on one that is."""
        terms = {rule.column for rule in self.rules if rule.detail == _TERM}
        return bool(terms & {name, *self.sources_of(name)})

    def ties(self, first: str, second: str) -> bool:
        """Whether two columns must go together, given how they were made."""
        shared = {first, *self.sources_of(first)} & {second, *self.sources_of(second)}
        return bool(shared) or frozenset((first, second)) in self._pairs

    @lazy
    def stand_ins(self) -> dict[str, str]:
        """The columns that say again what another does, each with the one a person would use."""
        copies = (r for r in reversed(self.rules) if r.kind in _COPIES or r.detail == RANKING)
        found = {rule.column: rule.sources[0] for rule in copies}
        means = {(r.sources[0], r.column) for r in self.rules if r.detail == GROUP_MEAN}
        sums = (r for r in self.rules if sorted(r.weights) == [-1, 1] and r.kind == "sum")
        # So does a number less its group's mean.
        centred = ((r.column, pair) for r in sums for pair in means if {*pair} == {*r.sources})
        return found | {name: pair[0] for name, pair in centred}


def find_construction(
    sample: Glimpse, units: Collection[str] = (), *, in_time: bool = False
) -> Construction:
    """That ``units`` have traits is no news, and series ``in_time`` often rise together."""
    numbers = {name: values for name, values in measurements(sample).items() if name not in units}
    closeness = rank_correlations(list(numbers.values())) if numbers else np.zeros((0, 0))
    places = np.argwhere(np.triu(abs(closeness) >= _SHARE, 1)).tolist()
    names = list(numbers)
    close = {(names[i], names[j]): abs(closeness[i, j]) for i, j in places}
    against = ((names[i], names[j]) for i, j in np.argwhere(np.triu(closeness < _AGAINST)).tolist())
    opposed = [pair for pair in against if are_opposites(*pair)]
    tight = (pair for pair, rho in close.items() if rho >= _TIGHT and len(numbers) > 2)
    equal = [pair for pair in tight if _are_nearly_equal(numbers, *pair)]
    ordered = [pair for pair, rho in close.items() if rho >= _SAME_ORDER and pair not in equal]
    exact = [*_date_parts(sample), *(rule for pair in ordered for rule in _function(sample, *pair))]
    of_flags = list(_of_flags(sample, units))
    exact += (rule for rule in of_flags if rule.kind == "function")
    # Any mean of a column's near-copies gives it almost exactly.
    alike = {*equal, *(pair[::-1] for pair in equal)}
    worked = arithmetic_rules(sample, {rule.column for rule in exact})
    rules = [
        *group_means(sample, units),
        *unstacked(sample),
        *(r for r in worked if not {(r.column, name) for name in r.sources} <= alike),
        *exact,
        *of_flags,
        *scores_of_items(sample),
        *quotes(sample),
        *_between_extremes(numbers),
        *(_lags(numbers) if in_time else ()),
        *_ranges(sample, numbers),
        *_among_labels(sample, units),
        *(rule for pair in close for rule in _share(numbers, *pair)),
        *_conditionals(sample),
        *_of_zeros(numbers),
        *marks(sample, units),
        *rankings(sample),
        *_spans(sample, numbers),
        *_in_order(sample, numbers),
        *(ColumnRule("conditional", b, (a,), detail=OTHER_SIDE) for a, b in opposed),
        *(ColumnRule("near_copy", second, (first,), detail=EQUAL) for first, second in equal),
    ]
    # Among a few numbers, the closest link is more likely what the table is about.
    if sample.n >= _FEWEST_FOR_NEAR_COPIES and len(numbers) > 3:
        near = (pair for pair, rho in close.items() if rho >= _NEAR_COPY)
        near = (pair for pair in near if not in_time or are_variants(*pair))
        near = (p for p in near if len(_both(*map(numbers.__getitem__, p))[0]) >= _EVIDENCE)
        for first, second in near:
            is_opposed = bool(closeness[names.index(first), names.index(second)] < 0)
            rules.append(ColumnRule("near_copy", second, (first,), detail=OPPOSED * is_opposed))
    return Construction(_without_repeats(rules))


def _without_repeats(rules: Sequence[ColumnRule]) -> list[ColumnRule]:
    """A column is worked out in one way, and a loose rule must tie what no other has."""
    kept = Construction()
    for rule in rules:
        is_given = rule.kind != "hierarchy" and bool(kept.sources_of(rule.column))
        is_known = len(rule.sources) == 1 and kept.ties(rule.column, rule.sources[0])
        if rule.detail == "empty" or not (is_given or is_known):
            kept = Construction([*kept.rules, rule])
    return list(kept.rules)


def _both(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    known = ~(np.isnan(first) | np.isnan(second))
    return first[known], second[known]


def _function(sample: Glimpse, first: str, second: str) -> Iterator[ColumnRule]:
    a, b = _both(sample.cells(first), sample.cells(second))
    if (n_values := len(np.unique(a))) < 3 or not np.ptp(b):
        return
    forms = [(second, first, "{} on another scale" if (a != b).any() else "a copy of {}", a, b)]
    for name, source, x, y in ((second, first, a, b), (first, second, b, a)):
        forms.append((name, source, "the square of {}", x**2, y))
        if x.min() >= 0:
            forms.append((name, source, "the logarithm of {}", np.log(x + (x.min() == 0)), y))
        if x.min() > 0:
            forms.append((name, source, "the inverse of {}", 1 / x, y))
    left = [unexplained(x, y) if np.ptp(x) else 1.0 for *_, x, y in forms]
    if min(left) <= (_EXACT if n_values >= 8 else 1e-12):
        name, source, detail, *_ = forms[0 if left[0] <= 4 * min(left) + 1e-12 else np.argmin(left)]
        yield ColumnRule("function", name, (source,), detail=detail)
        return
    # Something may have been added before the logarithm was taken.
    for name, source, x, y in ((second, first, a, b), (first, second, b, a)):
        if _LOGGED.match(words_of(name)) and np.all(np.diff(y[np.lexsort((y, x))]) >= 0):
            yield ColumnRule("function", name, (source,), detail="{} on another scale")
            return


def _are_nearly_equal(numbers: dict[str, Floats], first: str, second: str) -> bool:
    """One figure taken twice, as a day's opening and closing prices are. A baseline is not."""
    a, b = (own[:: 1 + len(own) // _LAGGED_ROWS] for own in _both(numbers[first], numbers[second]))
    if len(a) < _EVIDENCE or np.array_equal(a, b):
        return False
    (_, apart), (low, high) = np.sort([abs(a - b), a])[:, [len(a) // 4, len(a) * 3 // 4]]
    is_close = apart < _APART * (high - low) and len(np.unique(a)) >= _EVIDENCE
    return bool(is_close and not named_in_time(first, second))


def _of_flags(sample: Glimpse, units: Collection[str]) -> Iterator[ColumnRule]:
    """What is made for a model: a flag for one value of a column, and a flag times a number."""
    numbers = measurements(sample, 2)
    flags = [name for name in numbers if sample.grouping(name).values.tolist() == [0, 1]]
    few = [n for n in sample.columns if 2 < sample.grouping(n).count <= min(_LEVELS, sample.n / 3)]
    names, data = list(numbers), np.array(list(numbers.values()))
    for flag in flags:
        on, off = numbers[flag] == 1, numbers[flag] == 0
        if min(on.sum(), off.sum()) < _FEWEST_FLAGGED or on.sum() + off.sum() < _EVIDENCE:
            continue
        for name in few:
            codes = sample.grouping(name).codes
            code = codes[on.argmax()]
            is_marked = code >= 0 and np.all(codes[on] == code) and not np.any(codes[off] == code)
            # One patient's trait is no flag for that patient, unless the others have theirs.
            if is_marked and (name not in units or item_stem(flag)):
                yield ColumnRule("function", flag, (name,), detail="a flag for one value of {}")
        is_cleared = ~np.any(abs(data[:, off]) > 0, axis=1)
        for at in np.flatnonzero(is_cleared & (on.sum() >= _EVIDENCE / 2)).tolist():
            is_same = np.sum(abs(data[:, on] - data[at, on]) <= 1e-6 * abs(data[at, on]), axis=1)
            is_varied = sample.grouping(names[at]).count > 2 or on.sum() >= 2 * _EVIDENCE
            for other in np.flatnonzero((is_same == on.sum()) & ~is_cleared & is_varied)[:1]:
                if np.ptp(data[at, on]):
                    yield ColumnRule("product", names[at], (flag, names[other]), (1, 1), 1.0, _TERM)


def _conditionals(sample: Glimpse) -> Iterator[ColumnRule]:
    """A column that applies to one kind of row, as a date of leaving does to those who left."""
    few = [name for name in sample.columns if 1 < sample.grouping(name).count <= _FEWEST_FLAGGED]
    for name, column in sample.columns.items() if few else ():
        forms = {"empty": np.isnan(cells := sample.cells(name))}
        if column.type == "number" and sample.grouping(name).count > _EVIDENCE / 2:
            forms["0"] = cells == 0
        for detail, absent in forms.items():
            if min(absent.sum(), sample.n - absent.sum()) < _EVIDENCE:
                continue
            for other in (other for other in few if other != name):
                own = sample.grouping(other)
                code, given = own.codes[absent.argmin()], own.codes[~absent]
                # A few amounts may stray, and some rows to which one applies are 0 anyway.
                pure, full = (0.99, 0.8) if detail == "0" else (1, 0.95)
                is_apart = code >= 0 and np.mean(given == code) >= pure and own.n >= 0.9 * sample.n
                if is_apart and len(given) >= full * own.sizes[code]:
                    yield ColumnRule("conditional", name, (other,), detail=detail)
                    break


def _of_zeros(numbers: dict[str, Floats]) -> Iterator[ColumnRule]:
    """Numbers that are 0 together or by turns, and one that is another without its sign."""
    zeros = {name: values == 0 for name, values in numbers.items()}
    often = [n for n, own in zeros.items() if _EVIDENCE <= own.sum() <= len(own) - _EVIDENCE]
    for first, second in combinations(often, 2):
        n_rarer, a, b = min(zeros[first].sum(), np.sum(~zeros[first])), zeros[first], zeros[second]
        fewer, more = sorted((np.sum(a & ~b), np.sum(b & ~a)))
        # A few claims cost nothing, but no cost comes without a claim.
        if more <= (_SOME_ZEROS if not fewer else _APART) * n_rarer:
            yield ColumnRule("conditional", second, (first,), detail=SAME_ZEROS)
        elif np.all(a | b) and np.sum(~a) * np.mean(~b) >= _EVIDENCE / 2:
            yield ColumnRule("conditional", second, (first,), detail=OTHER_SIDE)
    sizes = {abs(values).tobytes(): name for name, values in numbers.items() if np.any(values < 0)}
    for name, values in numbers.items() if sizes else ():
        if (source := sizes.get(values.tobytes())) and len(values) >= _EVIDENCE:
            yield ColumnRule("formula", name, (source,))


def _between_extremes(numbers: dict[str, Floats]) -> Iterator[ColumnRule]:
    """A mean that is named for the same thing as a least and a greatest value, and lies between."""
    called = {words_of(name): name for name in numbers}
    for spoken, name in ((own, name) for own, name in called.items() if _MEAN.search(own)):
        ends = [called.get(_MEAN.sub(word, spoken, 1)) for word in ("min", "max")]
        low, high = (numbers.get(own or "") for own in ends)
        if low is None or high is None:
            continue
        if np.mean((numbers[name] < low) | (numbers[name] > high)) < _APART:
            yield ColumnRule("formula", name, tuple(map(str, ends)), detail=BETWEEN)


def _spans(sample: Glimpse, numbers: dict[str, Floats]) -> Iterator[ColumnRule]:
    """The time from one date to another, in any unit and perhaps rounded.

    It is tied to them only if it follows one closely, since delays that grow over time are news.
    """
    dates = [name for name, column in sample.columns.items() if column.type == "date"]
    for pair, name in product(combinations(dates[:_MOST_DATES], 2), numbers):
        start, end = map(sample.cells, pair)
        days, values = _both(end - start, numbers[name])
        is_varied = len(days) >= _EVIDENCE and np.ptp(days) and np.ptp(values)
        if is_varied and unexplained(days, values) < _ROUNDED:
            closest = abs(rank_correlations([numbers[name], start, end])[0, 1:]).max()
            if closest > _FOLLOWS:
                yield ColumnRule("formula", name, pair)


def _in_order(sample: Glimpse, numbers: dict[str, Floats]) -> Iterator[ColumnRule]:
    """Dates or years of which one is never the earlier, though their ranges overlap."""
    dates = [name for name, column in sample.columns.items() if column.type == "date"]
    years = [n for n, v in numbers.items() if 1750 <= np.nanmin(v) <= np.nanmax(v) <= 2100]
    for first, second in (*permutations(dates, 2), *permutations(years, 2)):
        early, late = _both(sample.cells(first), sample.cells(second))
        is_later = len(early) >= _EVIDENCE and np.mean(late < early) < 0.01 < np.mean(late > early)
        if is_later and np.quantile(late, 0.1) < np.quantile(early, 0.95):
            yield ColumnRule("conditional", second, (first,), detail=LATER)


def _lags(numbers: dict[str, Floats]) -> Iterator[ColumnRule]:
    """A column that holds another's value in the row before, or its change since then."""
    names, data = list(numbers), np.array([own[:_LAGGED_ROWS] for own in numbers.values()])
    for source, own in zip(names, data, strict=True):
        with np.errstate(all="ignore"):
            growth = np.where(own[:-1] > 0, np.diff(own) / own[:-1], np.nan)
        forms = {"the previous value of {}": own[:-1], "the change in {}": np.diff(own)}
        forms |= {"the relative change in {}": growth, "the change in {} in percent": 100 * growth}
        forms["the change in the logarithm of {}"] = np.log1p(np.where(growth > -1, growth, np.nan))
        for detail, due in forms.items():
            if np.isnan(due).all():
                continue
            # The jumps from one series of a panel to the next would make room for anything.
            room = 0.02 * ("change" in detail) * np.fmin(np.nanstd(due), 3 * np.nanmedian(abs(due)))
            known = ~np.isnan(due + data[:, 1:])
            hits = np.sum(abs(data[:, 1:] - due) <= 1e-6 * abs(due) + room, axis=1)
            is_telling = len(np.unique(due[~np.isnan(due)])) >= _EVIDENCE / 2
            for at in np.flatnonzero(hits >= np.maximum(0.9 * known.sum(axis=1), _EVIDENCE)):
                # A column that seldom moves is its own previous value, as are its copies.
                if is_telling and np.mean(data[at] == own) < 0.5 and np.mean(due == 0) < 0.5:
                    yield ColumnRule("function", names[at], (source,), detail=detail)


def _date_parts(sample: Glimpse) -> Iterator[ColumnRule]:
    others = [n for n, c in sample.columns.items() if c.type != "date"]
    for date in (name for name, column in sample.columns.items() if column.type == "date"):
        cells = sample.cells(date)
        whole = np.floor(np.nan_to_num(cells)).astype(np.intp)
        periods: tuple[DatePart, ...] = "year", "quarter", "month", "weekday"
        parts: dict[str, Floats] = {p: period_numbers(whole, p) + 0 * cells for p in periods}
        parts |= {
            "quarter of the year": parts["quarter"] % 4,
            "month of the year": parts["month"] % 12,
        }
        for part, values in parts.items():
            groups = RowGroups.of(values)
            for name in others:
                if _match(groups, sample.grouping(name)):
                    yield ColumnRule("date_part", name, (date,), detail=part.split()[0])
        for name, values in measurements(sample, _EVIDENCE).items():
            days, own = _both(cells, values)
            if len(days) >= _EVIDENCE and np.ptp(days) and unexplained(days, own) < _SAME_CLOCK:
                yield ColumnRule("function", name, (date,), detail="{} on another scale")


def _match(first: RowGroups, second: RowGroups) -> bool:
    """Whether two columns group the rows alike, in more ways than chance would."""
    if first.count != second.count or not 1 < first.count <= first.n / 2:
        return False
    both = first.crossed(second)
    is_broad = both.n >= 0.9 * max(first.n, second.n)
    return is_broad and both.count == first.count and both.n - both.sizes.max() >= _EVIDENCE / 2


def _ranges(sample: Glimpse, numbers: dict[str, Floats]) -> Iterator[ColumnRule]:
    if not numbers:
        return
    names, data = list(numbers), np.array(list(numbers.values()))
    for name in sample.columns:
        groups = sample.grouping(name)
        if not 1 < groups.count <= MOST_BANDS or groups.n - groups.sizes.max() < _EVIDENCE / 2:
            continue
        # No year is cut from a measurement, though it may be from another time.
        sources = np.array([time_part(name) != "year" or is_occasion(own) for own in names])
        order = np.argsort(groups.codes, kind="stable")[sample.n - groups.n :]
        starts = np.cumsum(groups.sizes) - groups.sizes
        lows, highs = (
            np.sort(end.reduceat(data[:, order], starts, axis=1)) for end in (np.fmin, np.fmax)
        )
        # Among few rows, no value need lie just beside a cut. But times and doses come in order.
        is_mixed = np.mean(np.diff(groups.codes) < 0) > _SHUFFLED and not is_occasion(name)
        is_graded = is_mixed and groups.count > 3 and groups.sizes.max() > 2 * groups.sizes.min()
        within = replace(STRICT, room=_ROOM_AT_CUTS) if is_graded else STRICT
        sources &= (lows[:, 1:] >= highs[:, :-1]).all(1)
        for source in (names[at] for at in np.flatnonzero(sources)):
            labels, values = _both(sample.cells(name), numbers[source])
            is_finer = sample.grouping(source).count > groups.count and len(values) >= 2 * _EVIDENCE
            if is_finer and words_of(name).startswith(f"{words_of(source)} "):
                yield ColumnRule("ranges", name, (source,))
            elif is_finer and are_bands(codes_of(labels), values, np.ones(len(values)), within):
                yield from [ColumnRule("ranges", name, (source,))] * _is_cut(labels, values)


def _is_cut(labels: Floats, values: Floats) -> bool:
    """A cut runs through the values. Groups that truly differ meet where those are thin."""
    order = np.lexsort((labels, values))
    ordered, cuts = values[order], np.flatnonzero(np.diff(labels[order])) + 1
    step, thin = np.diff(np.unique(values)).min(), 0
    for at in cuts.tolist():
        half = max(min(at, len(values) - at) // 10, 3)
        marks = np.clip(at + half * np.array([-3, -1, 1, 3]), 0, len(values) - 1)
        below, across, above = np.diff(ordered[marks])
        thin += across > 2 * max(below, above, step)
    return bool(2 * thin < len(cuts))


def _among_labels(sample: Glimpse, units: Collection[str]) -> Iterator[ColumnRule]:
    """Of two codings, people use the one in words."""
    labelled = [name for name, column in sample.columns.items() if column.is_labelled]
    others = [name for name in sample.columns if name not in labelled]
    for first, second in combinations([*labelled, *others], 2):
        groups = sample.grouping(first)
        if (first in labelled or groups.count == 2) and _match(groups, sample.grouping(second)):
            yield ColumnRule("recoding", second, (first,))
    labelled = [name for name in labelled if name not in units]
    flags = [name for name in others if sample.grouping(name).count == 2 and name not in units]
    codes = (n for n in others if n not in units and sample.grouping(n).count <= _EVIDENCE)
    codes = (name for name in codes if unit_hint(name) in ("none", "category"))
    for fine, coarse in (*product(labelled, [*labelled, *flags]), *product(codes, flags)):
        inner, outer = sample.grouping(fine), sample.grouping(coarse)
        if not 1 < outer.count < inner.count <= inner.n / 2:
            continue
        n_changes, n_pairs = inner.changes_in(sample.cells(coarse))
        by_chance = n_pairs * (1 - outer.agreement)
        if by_chance >= _EVIDENCE and n_changes <= 0.3 * by_chance:
            a, b = map(codes_of, _both(sample.cells(fine), sample.cells(coarse)))
            is_near = errors_by_label(a, b) <= LOOSE.errors * (len(b) - np.bincount(b).max())
            if not n_changes or (is_near and outer.count > 2):
                yield ColumnRule("hierarchy", coarse, (fine,), detail="mostly " * bool(n_changes))


def _share(numbers: dict[str, Floats], first: str, second: str) -> Iterator[ColumnRule]:
    """A count or an amount whose name holds that of another, and which is never more."""
    for part, whole in ((first, second), (second, first)):
        stem = re.sub(r"total|tot\b|all\b|[\W_]", "", whole.lower())
        if len(stem) > 2 and stem in re.sub(r"[\W_]", "", part.lower()):
            low, high = _both(numbers[part], numbers[whole])
            # A credit can take a total below one of its parts.
            share_within = 0.9 if "tot" in whole.lower() else 1
            is_dated = re.search(
                r"pre|post|before|after|last|prior|base|lag|min|^l(og|n)", part.lower()
            )
            if np.mean((low >= 0) & (low <= high)) >= share_within and not is_dated:
                yield ColumnRule("share", part, (whole,))
