"""What a table is mostly about: its likely outcome or main measure, and any treatment.

Each column is scored by its name, its place and its values, as people lay a table out. Its links
with the others count only where they are far beyond chance, so that noise cannot choose a subject.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.core.words import words_of
from statwright.methods.restating import timing
from statwright.methods.restating.construction import Construction
from statwright.methods.restating.sample import measurements
from statwright.methods.series.quantities import is_a_temperature
from statwright.methods.structure.glimpse import Glimpse, RowGroups
from statwright.methods.structure.names import is_key, is_occasion, time_part, unit_hint
from statwright.methods.structure.units import Unit
from statwright.numerics.arrays import Floats
from statwright.numerics.slopes import midranks
from statwright.reports import subject_names as named
from statwright.reports.codes import is_counter
from statwright.reports.subject_names import is_amount as is_amount

# Log odds, rounded from the conditional logit that benchmarks/fit_subjects.py fits.
WEIGHTS = {
    # Its name
    "outcome": 4.0, "plain outcome": 4.0, "measure": 3.0, "likely": 2.8, "possible": 1.8,
    "titled": 3.0, "fate": 1.8, "later": 1.9, "dated amount": 1.0, "total": 0.9, "earlier": -0.9,
    "one of a family": -0.2, "given": -1.1, "setting": -1.6, "price of an amount": -2.0,
    "time taken": 1.5, "counted": 0.5, "numbered": -0.6, "in other names": 0.7,
    # Its place
    "first in time": 1.9, "second of two": 1.1, "lone label at an end": 1.0, "very first": 1.1,
    "very last": 0.4, "last of its name": 1.1, "last and a pair": 1.3, "first": 0.5,
    "first free": 0.5, "last number": 0.4, "in the middle": -0.5, "unlike its neighbours": 0.6,
    "a class at the end": 1.5, "a label in time": -2.4,
    # Its values
    "many zeros": 1.0, "varied": 1.7, "central": 2.2, "gaps": -0.5, "coarse": -0.5,
    "numbering": -0.7, "base": -1.0, "trait of a unit": -3.1, "sorted": -1.6, "classes": 1.3,
    "crossed": -2.3, "in a cycle": -2.0, "rare": -1.4, "a rating": 0.4, "one of many flags": -1.0,
    # How the table is built
    "summed": 1.2, "transformed": 0.2, "term": -1.3, "a divisor": -1.6,
}  # fmt: skip
_OF_THE_NAME = (
    "outcome",
    "measure",
    "likely",
    "possible",
    "titled",
    "fate",
    "dated amount",
    "later",
)
# A few labels, one of which is among these, are how a case turned out.
_FATES = re.compile(
    r"died|dead|deceased|survived|fail(ed|ure)?|success|malignant|default(ed)?|churned|fraud"
    r"|spam|rejected|denied|cured|(closed )?(won|lost)|charged off|present|terminated"
)
# A yes or no under one of these names is how a case was answered.
_ANSWERS = (
    "call/ed reply replied answered interview/ed invited offer/ed renew/ed left status class case"
)
_ARMS = {"treatment", "treated", "trt", "test", "variant", "intervention", "experimental"}
_CONTROLS = {"control", "ctrl", "ctl"}
_MADE = "output production demand consumption yield"
_CALENDAR = re.compile(r"(year|yr|month|date|born)$|^(year|month|day) of")
_WIDE, _MOST_LABELS, _MOST_WEIGHED, _FEW_VALUES = 60, 10, 8, 8
_SURE, _FEWEST_RATIOS, _PROPORTIONAL = 2.2, 15, 1 / 3
_SAME_SIZE, _FAR_BEYOND = 0.45, 15
_MANY_VALUES, _MOST_FATES, _FEW_COLUMNS = 30, 7, 4


def treatment_among(sample: Glimpse, names: Sequence[str]) -> str | None:
    """The column whose name or labels say what each case was given, and that has a few values."""
    few = (n for n in names if n in sample.columns and 2 <= sample.grouping(n).count <= _FEW_VALUES)
    given = (n for n in few if named.as_treatment(n) > 0.75 or _holds_arms(sample, n))
    # A house's condition was not given out, as its very uneven shares show.
    given = (n for n in given if not (named.is_a_state(n) and _is_lopsided(sample.grouping(n))))
    return max(given, key=named.as_treatment, default=None)


def _holds_arms(sample: Glimpse, name: str) -> bool:
    """Controls may also be set against cases, and in a wide table A and B may be anything."""
    labels = {label.lower() for label in sample.columns[name].levels}
    is_split = labels == {"a", "b"} and len(sample.columns) <= _FEW_COLUMNS
    return is_split or bool(labels & {"placebo", "pbo"} or (labels & _CONTROLS and labels & _ARMS))


def far_candidates(names: Sequence[str]) -> list[str]:
    """Of a table too wide to be seen whole: its last column, and a few named as outcomes."""
    if len(names) <= _WIDE:
        return []
    return [*sorted(names[_WIDE:], key=lambda name: -_hinted(name))[:3], names[-1]]


@frozen
class Subject:
    """One that ``is_named`` as such is surer than one that only stands where outcomes do."""

    name: str
    is_named: bool
    chance: float

    @property
    def is_likely(self) -> bool:
        return self.is_named or self.chance >= 0.5


@frozen(eq=False)
class Candidates:
    """The ``columns`` that a table could be about. Its ``title`` is often its subject's name."""

    sample: Glimpse
    columns: Sequence[str]
    built: Construction
    title: str
    units: Sequence[Unit] = ()
    is_dated: bool = False
    is_series: bool = False

    @lazy
    def _names(self) -> list[str]:
        sample = self.sample
        return [n for n in self.columns if n in sample.columns and not _counts_rows(sample, n)]

    @lazy
    def _fit(self) -> list[str]:
        """Of two forms of a column, that which people use. An x and y that lead are a place."""
        copies = {n: source for n, source in self.built.stand_ins.items() if source in self._names}
        able = [name for name in self._names if _could_be(self.sample, name, _MOST_LABELS)]
        able = able or [name for name in self._names if _could_be(self.sample, name, _MANY_VALUES)]
        occasions = {
            u.occasion for u in self.units if u.occasion and is_even(self.sample, u.occasion)
        }
        numbers = list(measurements(self.sample, _FEW_VALUES))
        is_mapped = any(map(named.is_coordinate, numbers))
        places = [n for n in (numbers if is_mapped else numbers[:2]) if n.lower() in ("x", "y")]
        places *= [name.lower() for name in places] == ["x", "y"] and len(numbers) > 2
        fit = (name for name in able if name not in (*occasions, *places))
        return [n for n in fit if n not in copies or _hinted(n) > _hinted(copies[n])]

    @lazy
    def _numbers(self) -> list[str]:
        numbers = (name for name in self._fit if self.sample.columns[name].type == "number")
        return [name for name in numbers if self.sample.grouping(name).count > 2]

    @lazy
    def _stems(self) -> Counter[str]:
        return Counter(map(_stem, self._fit))

    @lazy
    def _are_mostly_flags(self) -> bool:
        return sum(map(self._is_pair, self._fit)) >= max(_FEW_COLUMNS, 0.7 * len(self._fit))

    @lazy
    def _crossed(self) -> set[str]:
        """The columns that meet another in every combination equally often, as by design."""
        seen = self.sample
        few = (name for name in seen.columns if 1 < seen.grouping(name).count <= _MANY_VALUES)
        even = [name for name in few if is_even(seen, name)][:_MOST_LABELS]
        pairs = (p for p in combinations(even, 2) if _are_crossed(*map(seen.grouping, p)))
        return {name for pair in pairs for name in pair}

    def likeliest(self) -> list[Subject]:
        traits = self.traits()
        scores = np.array([_score(own) for own in traits.values()]).round(6)
        odds = np.exp(scores - scores.max(initial=0))
        found = (
            Subject(name, _score({k: own.get(k, 0) for k in _OF_THE_NAME}) >= _SURE, float(chance))
            for (name, own), chance in zip(traits.items(), odds / (odds.sum() or 1), strict=True)
        )
        return sorted(found, key=lambda one: -one.chance)

    def traits(self) -> dict[str, dict[str, float]]:
        found = {
            name: {
                **self._by_name(name),
                **self._by_place(name),
                **self._by_values(name),
                **dict.fromkeys(self._by_construction(name), 1.0),
            }
            for name in self._fit
        }
        # Dated rows are mostly about an amount, unless they have an outcome.
        if any(own["plain outcome"] for own in found.values()):
            found = {name: own | {"dated amount": 0} for name, own in found.items()}
        if sum(own["counted"] for own in found.values()) > 2:
            found = {name: own | {"counted": 0} for name, own in found.items()}
        if any(own.get(kind, 0) > 0.7 for own in found.values() for kind in ("measure", "likely")):
            found = {
                n: own | {"first in time": own["first in time"] / 4} for n, own in found.items()
            }
        likeliest = sorted(found, key=lambda name: -_score(found[name]))[:_MOST_WEIGHED]
        if likeliest[1:] and not self.is_series:
            terms = {name: _term(self.sample, name) for name in self._names}
            for name in likeliest:
                others = [own for n, own in terms.items() if not self.built.ties(n, name)]
                found[name]["central"] = _usual_link(terms[name], others)
        return found

    def _by_name(self, name: str) -> dict[str, float]:
        column, hints = self.sample.columns[name], named.hints_in(name, self.sample.columns)
        is_pair = self.sample.grouping(name).count == 2
        is_fate = any(_FATES.fullmatch(label.lower()) for label in column.levels[:_MOST_FATES])
        is_fate |= is_pair and "bad" in map(str.lower, column.levels)
        is_fate &= len(column.levels) <= _MOST_FATES
        is_status = is_fate and named.has_word("status stage state result", name) > 0.7
        is_total = "total" in name.lower() and any(name in r.columns for r in self.built.rules)
        is_total |= self.is_dated and named.is_total(name)
        is_step = is_occasion(name) and self.sample.grouping(name).count <= self.sample.n / 10
        is_setting = is_step or named.is_setting(name) or unit_hint(name) in ("group", "place")
        # Among the other columns, an even split was more likely assigned and a rare flag is a
        # trait. An event is no amount.
        is_odd = is_even(self.sample, name) or _is_rare(self.sample.grouping(name))
        is_odd &= name not in (self._fit[0], self._fit[-1]) and not self.built.picking(name)
        is_odd |= self.sample.grouping(name).count > _MOST_LABELS and not named.is_response(name)
        is_outcome = hints.get("outcome") == 1 and len(name) > 1
        is_plural = name in self._numbers and re.search("[^su]s$", name) is not None
        is_weather = self.is_series and is_a_temperature(name, column.unit)
        return hints | {
            "plain outcome": is_status or (is_outcome and not is_odd),
            "counted": is_plural and not (hints or is_setting) and _is_count(self.sample, name),
            "titled": 0 if is_even(self.sample, name) else named.in_title(name, self.title),
            "price of an amount": self._is_a_price(name),
            "fate": is_fate or (is_pair and named.has_word(_ANSWERS, name) > 0.7),
            "dated amount": self.is_dated * named.is_amount(column) * (1 + named.is_takings(name)),
            "total": is_total,
            "later": timing.is_later(name) and "second" not in words_of(name),
            "setting": is_setting and not hints,
            "time taken": "time" in name.lower()
            and name != self._fit[0]
            and self.sample.grouping(name).count > self.sample.n / 2,
            "given": named.is_given(name)
            and not (is_pair and name == self._names[-1] and not is_setting)
            and not is_weather,
            "earlier": timing.is_earlier(name),
            "one of a family": self._stems[_stem(name)] > 2,
            "numbered": name[-1].isdecimal(),
            "in other names": len(name) > 2
            and any(name.lower() in own.lower() for own in self._names if own != name),
        }

    def _by_place(self, name: str) -> dict[str, float]:
        """An outcome comes first or last, but for keys and what was worked out afterwards."""
        fit, names = self._fit, self._names
        free = [n for n in fit if not (named.is_setting(n) or named.is_given(n))]
        own = [n for n in self._numbers if not named.is_base(n)]
        if any(is_a_temperature(n, self.sample.columns[n].unit) for n in own):
            own = [n for n in own if not named.has_word("pressure humidity dew/point wind", n)]
        is_number_or_pair = name in self._numbers or self._is_pair(name)
        fellows = [n for n in fit if words_of(n) == words_of(name)]
        return {
            "first": name == fit[0],
            "very first": name == next(iter(self.sample.columns)),
            "first in time": self.is_series and (own or self._numbers)[:1] == [name],
            "a label in time": self.is_series and bool(own) and not is_number_or_pair,
            "in the middle": name in fit[2:-2],
            "first free": free[:1] == [name],
            "second of two": self._numbers[1:] == [name] and len(fit) <= _FEW_COLUMNS,
            "lone label at an end": name in (fit[0], fit[-1])
            and set(fit) - {*self._numbers} == {name}
            and len(fit) > 3,
            "unlike its neighbours": len(fit) > 3
            and any(
                name == end and all((n in self._numbers) != (end in self._numbers) for n in beside)
                for end, beside in ((fit[0], fit[1:3]), (fit[-1], fit[-3:-1]))
            ),
            "a class at the end": name == fit[-1]
            and name not in self._numbers
            and named.is_class(name),
            "very last": name == names[-1],
            "last number": self._numbers[-1:] == [name],
            "last and a pair": name == fit[-1] and self.sample.grouping(name).count == 2,
            "last of its name": len(fellows) > 1 and name == fellows[-1],
        }

    def _by_values(self, name: str) -> dict[str, float]:
        """An outcome seldom has gaps, and is not laid out by design."""
        sample, groups, is_number = self.sample, self.sample.grouping(name), name in self._numbers
        is_count = is_number and groups.values[0] >= 0 and sample.is_whole(name)
        is_few, is_run = (
            groups.count <= groups.n / 3,
            [*groups.values[[0, -1]]] == [1, groups.count],
        )
        return {
            "many zeros": is_count and groups.values[0] == 0 and groups.sizes[0] > 0.15 * groups.n,
            "numbering": is_count
            and is_few
            and is_run
            and groups.sizes.max() < 3 * groups.sizes.min(),
            "coarse": is_number and groups.count < _FEW_VALUES,
            "sorted": is_number and bool(np.mean(np.diff(sample.cells(name)) >= 0) > 0.95),
            "classes": not is_number
            and 2 < groups.count <= _MOST_FATES
            and len(self._numbers) >= max(_FEW_COLUMNS, 0.6 * len(self._fit)),
            "varied": is_number * np.log(groups.count) / np.log(groups.n),
            "a rating": is_count and 3 < groups.count <= 11 and np.ptp(groups.values) <= 10,
            "one of many flags": groups.count == 2 and self._are_mostly_flags,
            "rare": _is_rare(groups) or (is_number and groups.sizes.max() > 0.9 * groups.n),
            "crossed": name in self._crossed,
            "in a cycle": _is_cyclic(groups),
            "gaps": 1 - groups.n / sample.n,
            "trait of a unit": any(name in unit.constants for unit in self.units),
            "base": any(base_of(sample, n, [name]) for n in self._numbers if named.is_base(name)),
        }

    def _by_construction(self, name: str) -> Iterator[str]:
        """People take the logarithm or the change of what they care about."""
        for rule in (r for r in self.built.rules if r.kind not in ("conditional", "near_copy")):
            if name == rule.column and rule.kind == "sum" and min(rule.weights) > 0:
                yield "summed"
            if rule.kind == "product" and min(rule.weights) < 0:
                yield from ["a divisor"] * (
                    (name, -1) in zip(rule.sources, rule.weights, strict=True)
                )
            if name == rule.column and any(map(self._is_pair, rule.sources)):
                yield "term"
            elif name in rule.sources and re.search("logarithm|previous|change", rule.detail):
                yield "transformed"

    def _is_a_price(self, name: str) -> bool:
        """Beside what is made or sold, a price or a wage is one of its terms."""
        is_price = named.has_word("price", name) == 1
        if not (is_price or named.has_word("wage/s", name) == 1):
            return False
        is_made = any(named.has_word(_MADE, other) for other in self._numbers)
        return is_made or (is_price and any(map(self._is_sold, self._numbers)))

    def _is_sold(self, name: str) -> bool:
        is_bought = self.is_dated or named.has_word("quantity qty units orders", name) > 0.7
        is_amount = named.is_amount(self.sample.columns[name])
        return named.is_takings(name) or (is_bought and is_amount)

    def _is_pair(self, name: str) -> bool:
        return self.sample.grouping(name).count == 2


def in_proportion(sample: Glimpse, name: str, others: Sequence[str]) -> dict[str, float]:
    """The numbers to which this one keeps nearly one ratio, with that ratio, the closest first.

    They are mostly one thing measured twice, or two sizes. A value at the start is neither.
    """
    numbers, found = measurements(sample, _FEW_VALUES), dict[str, tuple[float, float]]()
    for other in (n for n in others if name in numbers and n in numbers and n != name):
        both = (numbers[name] > 0) & (numbers[other] > 0)
        is_broad = both.sum() >= max(_FEWEST_RATIOS, 0.8 * sample.grouping(name).n)
        if is_broad and not timing.is_earlier(other):
            own = np.log(numbers[name][both])
            ratios = own - np.log(numbers[other][both])
            left, whole = (np.abs(v - np.median(v)).mean() for v in (ratios, own))
            # Numbers of one size need less to be one thing, as a grade in science is part of all.
            if left < (_SAME_SIZE if abs(np.median(ratios)) < 0.05 else _PROPORTIONAL) * whole:
                found[other] = left, float(np.exp(np.median(ratios)))
    return {other: found[other][1] for other in sorted(found, key=found.__getitem__)}


def is_even(sample: Glimpse, name: str) -> bool:
    groups = sample.grouping(name)
    return groups.count <= groups.n / 3 and groups.sizes.max() <= 1.15 * groups.sizes.min() + 1


def fate_among(labels: Sequence[str]) -> str | None:
    """The one label that says how a case ended, as "Charged Off" does among a loan's states."""
    found = [label for label in labels if _FATES.fullmatch(label.lower())]
    return found[0] if len(found) == 1 else None


def base_of(sample: Glimpse, name: str, others: Sequence[str]) -> str | None:
    """The column that holds the trials or the exposure of which this one counts the events."""

    def is_number(own: str) -> bool:
        is_varied = own in sample.columns and sample.grouping(own).count > 2
        return (
            is_varied
            and sample.columns[own].type == "number"
            and sample.grouping(own).values[0] >= 0
        )

    if not is_number(name) or named.is_base(name) or not sample.is_whole(name):
        return None
    bases = (other for other in others if named.is_base(other) and is_number(other))
    return next((n for n in bases if not np.any(sample.cells(name) > sample.cells(n))), None)


def _score(traits: Mapping[str, float]) -> float:
    return sum(WEIGHTS[trait] * value for trait, value in traits.items())


def _hinted(name: str) -> float:
    return _score(named.hints_in(name))


def _stem(name: str) -> str:
    return (words_of(name).split() or [name])[0][:4]


def _is_count(sample: Glimpse, name: str) -> bool:
    own, mean = sample.grouping(name), np.nanmean(sample.cells(name))
    is_skewed = own.sizes[own.values < mean].sum() > 0.55 * own.n
    is_skewed &= np.nanvar(sample.cells(name)) > 1.5 * mean
    return bool(own.values[0] >= 0 and is_skewed and sample.is_whole(name))


def _is_lopsided(groups: RowGroups) -> bool:
    return bool(groups.sizes.max() > 4 * groups.sizes.min())


def _is_rare(groups: RowGroups) -> bool:
    return bool(groups.count == 2 and groups.sizes.min() < 0.025 * groups.n)


def _are_crossed(first: RowGroups, second: RowGroups) -> bool:
    if not first.meets(second):
        return False
    sizes = first.crossed(second).sizes
    return bool(sizes.max() <= 1.1 * sizes.min() + (sizes.min() > 3))


def _is_cyclic(groups: RowGroups) -> bool:
    """Whether a few values come round in one order, as the conditions of a study are listed."""
    codes = groups.codes
    if groups.count > _MANY_VALUES or np.mean(codes[1:] == codes[:-1]) > 0.9:
        return False
    periods = range(2, min(_MANY_VALUES, len(codes) // 3)) if groups.agreement < 0.8 else ()
    return any(np.mean(codes[period:] == codes[:-period]) > 0.97 for period in periods)


def _counts_rows(sample: Glimpse, name: str) -> bool:
    steps = np.diff(sample.cells(name))
    is_rising = sample.columns[name].type == "number" and bool(np.all(steps >= 1))
    return is_rising and sample.is_whole(name) and sample.cells(name)[-1] <= 2 * sample.n_cases


def _could_be(sample: Glimpse, name: str, most_labels: int) -> bool:
    column, groups = sample.columns[name], sample.grouping(name)
    if column.type == "date" or groups.count < 2 or is_key(name) or groups.n < sample.n / 6:
        return False
    is_scarce = _is_rare(groups) and groups.sizes.min() * sample.scale < _MOST_LABELS
    if named.is_coordinate(name) or (is_scarce and not _hinted(name)):
        return False
    is_calendar = time_part(name) not in (None, "number") or _CALENDAR.search(words_of(name))
    is_year = column.type == "number" and 1750 <= groups.values[0] <= groups.values[-1] <= 2100
    if (is_calendar and not name[-1].isdecimal()) or is_year:
        return False
    if is_counter(sample, name) and _hinted(name) < _SURE:
        return False
    # Visits or waves that each have about as many rows were planned, and not measured.
    is_planned = groups.count <= groups.n / 3 and groups.sizes.max() <= 1.5 * groups.sizes.min()
    if is_occasion(name) and is_planned and groups.count > 2 and not _hinted(name):
        return False
    # So were a treatment, and doses that each went to just as many rows.
    is_dosed = column.type == "number" and not np.ptp(groups.sizes) and groups.count > 2
    is_dosed &= groups.sizes[0] > _FEW_COLUMNS
    is_given = named.as_treatment(name) == 1 or _holds_arms(sample, name)
    if is_dosed or (is_given and groups.count <= _FEW_VALUES):
        return False
    is_class = named.is_class(name) and named.has_word("type species", name) < 0.5
    return not column.is_labelled or groups.count <= (_WIDE if is_class else most_labels)


def _term(sample: Glimpse, name: str) -> Floats:
    """Centred ranks of unit length, with 0 in the gaps."""
    ranks = np.nan_to_num(midranks(sample.scores(name)) - (sample.grouping(name).n + 1) / 2)
    return ranks / max(float(np.linalg.norm(ranks)), 1e-9)


def _usual_link(own: Floats, others: list[Floats]) -> float:
    """The mean size of its correlations, with 0 for each that chance could give."""
    sizes = abs(np.array([own @ other for other in others]))
    return float(sizes @ (sizes**2 * len(own) > _FAR_BEYOND)) / max(len(others), 1)
