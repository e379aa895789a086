"""A count of events beside the trials or the exposure behind it, told as a rate."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from math import ceil, log10
from typing import Literal, Self

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy_pattern
from statwright.methods.restating.sample import rank_correlations
from statwright.methods.structure.glimpse import Glimpse
from statwright.numerics.association import rough_sign_test
from statwright.numerics.comoments import CoMomentsOf
from statwright.table.column import Column
from statwright.table.table import Table
from statwright.table.time_axis import TimeAxis

RateKind = Literal["trials", "exposure", "others"]
_EVENTS = lazy_pattern(
    r"[rxyk]|ev|(.* |n|num)?(count|events?|cases?|deaths?|dead|died|killed|fatal(ities)?|suicides"
    r"|success(es)?|failures|errors|defect(ive)?s?|claims|incidents|accidents|injuries|crimes?"
    r"|murders|homicides|births|infections|incidence|positives?|pos|yes|correct|hits|made|makes"
    r"|clicks|conversions|responses?|responders|survivors|surv|alive|tumou?rs|cancers?|disease"
    r"|[a-z]{3,}[^e]ed)"
)
_TRIALS = lazy_pattern(
    r"[nm]|(n |n|num )?(tot|total|trials?|tested|exposed|sampled|examined|attempts|treated)"
    r"|(sample |group |litter |s)?size|number|sent|impressions|visitors"
)
_EXPOSURE = lazy_pattern(
    r"exposure|(n |time )?at ?risk|trisk|(policy ?)?holders|insured|service|pop[n]?|population"
    r"|(p|pers|person) ?(y|yrs?|years?|time|days|months)|(obs|observation|risk) ?time"
)
_OTHERS = {
    "cases?": "controls?|non ?cases",
    "success(es)?": "fail(s|ures?)?",
    "dead|died|killed|deaths": "alive|survived",
    "alive|survived": "dead|died|killed",
    "yes": "no",
    "correct|right": "wrong|errors",
    "hits": "misses",
    "pos(itive)?": "neg(ative)?",
}
POPULATION = lazy_pattern("pop|popn|population", re.IGNORECASE)
_OVERLAP, _FOLLOWS = 0.05, 0.4
_FEWEST_VALUES, _GROWS_WITH, _CLEAR, _MOST_PAIRED = 4, 0.7, 0.05, 40


@frozen
class EventRate:
    """The ``base`` holds the trials, the exposure, or the ``others``: those without the event.

    A row may hold another group's count and base too, as of a study's controls: the ``rival``.
    """

    count: str
    base: str
    kind: RateKind
    n_events: float
    size: float
    rival: "EventRate | None" = None

    @classmethod
    def of(cls, table: Table, sample: Glimpse, count: str, names: Sequence[str]) -> Self | None:
        """The names must suggest it, and the values must allow it."""
        arms = arms_among([count, *names])
        if count not in arms:
            return cls._alone(table, sample, count, names)
        own, other = (
            cls._alone(table, sample, name, [arms[name]])
            for name in (count, next(name for name in arms if name != count))
        )
        return own and replace(own, rival=other)

    @classmethod
    def _alone(cls, table: Table, sample: Glimpse, count: str, names: Sequence[str]) -> Self | None:
        kinds = {name: _kind_of(sample, count, name) for name in names if name != count}
        if table.column(count).type != "number" or not any(kinds.values()):
            return None
        events = table.tally(count)
        if not events.is_whole or events.low < 0 or len(events) < _FEWEST_VALUES:
            return None
        for base, kind in kinds.items():
            if kind is None or table.column(base).type != "number":
                continue
            own, tally = sample.cells(base), table.tally(base)
            most = own if kind == "trials" else np.where((own > 0) | (kind == "others"), np.inf, 0)
            is_fit = tally.n >= 0.9 * events.n and tally.low >= 0 and tally.high > 1
            if is_fit and (tally.is_whole or kind == "exposure"):
                if np.any(sample.cells(count) > most):
                    continue
                sums = table.fold(CoMomentsOf((count, base)))
                first, second = (float(sums.mean[at] * sums.n[at]) for at in ((0, 1), (1, 0)))
                if first > 0:
                    return cls(count, base, kind, first, second + first * (kind == "others"))
        return None

    @property
    def _per(self) -> int:
        """A round number in which the events are at least one."""
        share = self.n_events / self.size
        per = 10 ** max(ceil(-log10(share)), 0)
        return 100 if self._is_share else {10: 100, 10_000: 100_000}.get(per, per)

    @property
    def _is_share(self) -> bool:
        return self.kind != "exposure" and self.n_events >= 0.01 * self.size

    @property
    def whole(self) -> str:
        """The name of the column of denominators."""
        return f"({self.count} + {self.base})" if self.kind == "others" else self.base

    @property
    def name(self) -> str:
        if self._is_share:
            return f"{self.count} ÷ {'all' if self.kind == 'others' else self.base}"
        return f"{self.count} per {f'{self._per:,} ' * (self._per > 1)}{self.whole}"

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.count, self.base, *(self.rival.columns if self.rival else ()))

    @property
    def _in_words(self) -> str:
        rate = words.number(self._per * self.n_events / self.size, 3)
        per = f"{self._per:,}" if self._per > 1 else f"unit of {self.whole}"
        return f"{rate}%" if self._is_share else f"{rate} per {per}"

    def level(self, sample: Glimpse, axis: TimeAxis | None) -> str:
        events, size = (words.number(v, 3) for v in (self.n_events, self.size))
        if axis and POPULATION.fullmatch(self.base):
            # The same people are there in every period.
            said = f"{self.count} adds up to {events}, a rate of {self._in_words} of {self.base} "
            return f"{said}in an average {axis.period}."
        said = f"{self.count} adds up to {events} and {self.whole} to {size}, a rate of "
        said += f"{self._in_words}."
        if (rival := self.rival) is None:
            return said
        said += f" For {rival.count} and {rival.whole} it is {rival._in_words}."
        a, b, c, d = map(sample.cells, self.columns)
        lower, higher = int(np.sum(a * d < c * b)), int(np.sum(a * d > c * b))
        if sample.n < sample.n_cases or not lower + higher:
            return said
        way, count = ("lower", lower) if lower >= higher else ("higher", higher)
        said += (
            f" Row by row, {self.count} has the {way} rate in {count:,} of the {lower + higher:,}"
        )
        is_clear = rough_sign_test(lower, higher) < _CLEAR
        return said + " that differ" + ("." if is_clear else ", a count that could be chance.")

    def with_whole(self, table: Table) -> Table:
        """With the denominators, of which 0 is a gap."""
        count, base, adds = self.count, self.base, self.kind == "others"

        def whole(piece: Table) -> pl.Series:
            sizes = piece.series(base).cast(pl.Float64)
            sizes = sizes + piece.series(count) if adds else sizes
            return sizes.set((sizes == 0).fill_null(False), None)

        return table.with_column(
            Column(self.whole, "number"), table.pieces([count, base]).map(whole)
        )

    def with_rate(self, table: Table) -> Table:
        """With the rate under its own ``name``."""
        count, whole, per, table = self.count, self.whole, self._per, self.with_whole(table)
        rate = Column(self.name, "number", unit="%" if self._is_share else None, declared=True)
        pieces = table.pieces([count, whole])
        rates = pieces.map(lambda piece: piece.series(count) / piece.series(whole) * per)
        return table.with_column(rate, rates)

    def added_to(self, table: Table) -> Table:
        """With the rate also in place of the count."""
        table = self.with_rate(table)
        rate = replace(table.column(self.name), name=self.count)
        return table.derive(rate, self.name, lambda values: values)


def first_counted(table: Table, sample: Glimpse, names: Sequence[str]) -> str | None:
    """The first column that is named as a count of events, and has its trials beside it."""
    named = (n for n in names if len(n) > 1 and _EVENTS.fullmatch(words.words_of(n)))
    rates = (EventRate.of(table, sample, name, names) for name in named)
    return next((rate.count for rate in rates if rate and rate.kind != "exposure"), None)


def _keeps_under(sample: Glimpse, count: str, base: str, least: float) -> bool:
    """Whether a count grows with another number, and never passes it."""
    own, sizes = sample.cells(count), sample.cells(base)
    return not np.any(own > sizes) and rank_correlations([own, sizes])[0, 1] > least


def _untagged(count: str, base: str) -> tuple[str, str]:
    """Without a last word or number that both share, if it is not all of either.

    >>> _untagged("event.e", "n.e"), _untagged("r1", "n1"), _untagged("r1", "n2")
    (('event', 'n'), ('r', 'n'), ('r 1', 'n 2'))
    """
    if re.fullmatch("[Ee]([a-z]) [Nn]\\1", f"{count} {base}"):
        return "event", "n"
    own, other = ([*words.words_of(n).split(), *re.findall(r"\d+$", n)] for n in (count, base))
    is_tagged = min(len(own), len(other)) > 1 and own[-1] == other[-1]
    return " ".join(own[: len(own) - is_tagged]), " ".join(other[: len(other) - is_tagged])


def arms_among(names: Sequence[str]) -> dict[str, str]:
    """Two counts of one kind by their bases, where tags tell the pairs apart."""
    found: dict[tuple[str, str], dict[str, str]] = {}
    # Tags pair a name only with those that end as it does.
    ends = {name: name.rstrip(" )]_.")[-1:].lower() for name in names if len(names) <= _MOST_PAIRED}
    for count, base in (pair for pair in permutations(ends, 2) if ends[pair[0]] == ends[pair[1]]):
        own, other = stems = _untagged(count, base)
        is_base = _TRIALS.fullmatch(other) or _EXPOSURE.fullmatch(other)
        if is_base and _EVENTS.fullmatch(own) and own != count.lower():
            found.setdefault(stems, {})[count] = base
    return next((own for own in found.values() if len({*own.values()}) == len(own) == 2), {})


def _kind_of(sample: Glimpse, count: str, base: str) -> RateKind | None:
    """One telling name is enough where the values bear it out."""
    if not all(n in sample.columns and sample.columns[n].type == "number" for n in (count, base)):
        return None
    own, other = (re.sub(r" \d+$", "", name) for name in _untagged(count, base))
    for events, rest in _OTHERS.items():
        if re.fullmatch(f"(n ?)?({events})", own) and re.fullmatch(f"(n ?)?({rest})", other):
            return "others"
    if _EVENTS.fullmatch(own) and re.fullmatch(f"(in|un|non ?|not ){re.escape(own)}", other):
        return "others"
    is_event = bool(_EVENTS.fullmatch(own) or _EVENTS.fullmatch(words.words_of(count)))
    is_trials = bool(_TRIALS.fullmatch(other))
    if is_event and (is_trials or _EXPOSURE.fullmatch(other)):
        return "trials" if is_trials else "exposure"
    if POPULATION.fullmatch(base) and _keeps_under(sample, count, base, _GROWS_WITH):
        return "exposure"
    if not ((is_event and len(own) > 1) or (is_trials and other in ("n", "trials"))):
        return None
    # Other rows' trials would often be too few.
    is_capped = np.mean(np.sort(sample.cells(count)) > np.sort(sample.cells(base))[::-1]) > _OVERLAP
    return "trials" if is_capped and _keeps_under(sample, count, base, _FOLLOWS) else None
