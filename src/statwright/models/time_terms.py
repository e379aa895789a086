"""What series can share without being related: a trend, a season, and each one's own level."""

from collections.abc import Iterator, Mapping
from dataclasses import field, replace
from itertools import accumulate
from math import inf, nan, pi
from typing import Literal

import numpy as np
from numpy.polynomial.legendre import legvander

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.estimates import Estimates
from statwright.numerics.serial import LagProfile, Places, SerialErrors
from statwright.table.periods import period_numbers
from statwright.table.time_axis import Scale, TimeAxis

Kind = Literal["levels", "trend", "own trends", "wave", "season", "probe"]
_MOST_DEGREE, _MOST_PROBED, _PERIODS_A_DEGREE, _PERIODS_A_PROBE = 4, 12, 12, 5
_MOST_OWN_TRENDS, _FEWEST_CYCLES, _SMOOTH, _FEWEST_LEFT = 30, 1.9, 6, 3
# The p-values under which a term is held. Cycles that are guessed must be clearer.
_CLEAR: dict[Kind, float] = {"levels": 0.1, "trend": 0.05, "wave": 0.02}
GROWTH_WANDERS = 0.5
SELDOM, _CHANGES, _SLOW = 0.3, 0.9, 0.35
# A term is the design's own to model if it leaves less than this of one of its columns.
_LEFT: dict[Kind, float] = {"season": 0.02, "levels": 1e-6}
_LEFT_OF_TIME, _LEFT_OF_STAIRS = 1e-4, 0.15
_OWN: dict[Kind, str] = {"levels": "level", "own trends": "trend"}
_VERY_CLEAR, _GUESSED, _WANDERS, _SETTLED = 0.01, 0.25, 0.04, 1.1


@frozen
class Cycle:
    """It repeats after a ``length`` on the clock's scale, and is divided into ``n_slots``."""

    name: str
    length: float
    n_slots: int

    @property
    def is_year_of_days(self) -> bool:
        return self == _YEAR_OF_DAYS

    def phases(self, moments: Floats) -> Floats:
        turns = moments / self.length + 1e-7
        return turns - np.floor(turns)

    def slots(self, moments: Floats) -> Ints:
        if self.is_year_of_days:
            return period_numbers(np.floor(moments).astype(np.intp), "month") % 12
        return (self.phases(moments) * self.n_slots).astype(np.intp)


_YEAR_OF_DAYS = Cycle("the time of year", 365.2425, 12)
_CYCLES: dict[Scale, tuple[Cycle, ...]] = {
    "days": (Cycle("the time of day", 1, 24), Cycle("the day of the week", 7, 7), _YEAR_OF_DAYS),
    "months": (Cycle("the time of year", 12, 12),),
    "plain": tuple(
        Cycle(f"a cycle of {n} periods", n, n if n < 24 else 0) for n in (4, 7, 12, 24, 52)
    ),
}


@frozen
class TimeTerm:
    """Columns that depend on a row's period and series alone, of which those ``kept`` are used.

    A wave is a cycle's smooth part, and a season the rest of it. A probe is a trend of a higher
    ``degree`` than is ever held.
    """

    kind: Kind
    kept: tuple[int, ...] = (0,)
    degree: int = 1
    cycle: Cycle | None = None


@frozen
class TimeTerms:
    """Terms on an axis whose periods run from ``first`` to ``last``."""

    axis: TimeAxis
    first: float
    last: float
    terms: tuple[TimeTerm, ...] = ()

    @classmethod
    def possible(
        cls, axis: TimeAxis, first: float, last: float, n_periods: int, n_series: int = 1
    ) -> "TimeTerms":
        others = tuple(range(1, n_series))
        terms = [TimeTerm("levels", others), TimeTerm("trend")]
        terms += [TimeTerm("own trends", others)] * (n_series <= _MOST_OWN_TRENDS)
        for cycle in _CYCLES[axis.clock.scale]:
            in_steps = cycle.length / (1 if axis.clock.scale == "plain" else axis.step)
            if in_steps >= 2 and last - first + 1 >= _FEWEST_CYCLES * in_steps:
                harmonics = 2 if in_steps > 12 else int(in_steps >= _SMOOTH)
                terms.append(TimeTerm("wave", tuple(range(2 * harmonics)), cycle=cycle))
                terms.append(TimeTerm("season", tuple(range(cycle.n_slots)), cycle=cycle))
        most = min(_MOST_DEGREE, max(n_periods // _PERIODS_A_DEGREE, 2))
        degrees = range(2, min(_MOST_PROBED, n_periods // _PERIODS_A_PROBE) + 1)
        terms += [TimeTerm("trend" if d <= most else "probe", degree=d) for d in degrees]
        return cls(axis, first, last, tuple(term for term in terms if term.kept))

    def __len__(self) -> int:
        return sum(len(term.kept) for term in self.terms)

    def columns(
        self, periods: Floats, series: Ints | None = None, out: Floats | None = None
    ) -> Floats:
        """A row for each column. They are of about size 1, and about centred."""
        found = np.empty((len(self), len(periods))) if out is None else out
        along = (2 * periods - self.first - self.last) / (self.last - self.first or 1)
        trends = legvander(along, max((term.degree for term in self.terms), default=0)).T
        axis = self.axis
        moments = periods if axis.clock.scale == "plain" else axis.origin + axis.step * periods
        ends = accumulate(len(term.kept) for term in self.terms)
        for term, end in zip(self.terms, ends, strict=True):
            kept, own = np.array(term.kept), found[end - len(term.kept) : end]
            if term.cycle and term.kind == "wave":
                turns = 2 * pi * term.cycle.phases(moments)
                sine, cosine = np.sin(turns), np.cos(turns)
                own[:] = np.array([sine, cosine, 2 * sine * cosine, 1 - 2 * sine**2])[kept]
            elif term.cycle:
                own[:] = -1 / term.cycle.n_slots
                places = np.full(term.cycle.n_slots + 1, -1)
                places[kept] = np.arange(len(kept))
                rows = places[term.cycle.slots(moments)]
                own[rows[rows >= 0], np.flatnonzero(rows >= 0)] += 1
            elif term.kind in ("levels", "own trends"):
                own[:] = (series == kept[:, None]) * (1.0 if term.kind == "levels" else along)
            else:
                own[:] = trends[term.degree]
        return found

    def places(self, start: int, each: int = 1) -> dict[TimeTerm, list[int]]:
        """Where each term stands after ``start`` other columns, if a column becomes ``each``."""
        ends = start + each * np.cumsum([0, *(len(term.kept) for term in self.terms)])
        return {term: list(range(*ends[at : at + 2])) for at, term in enumerate(self.terms)}

    def has(self, kind: Kind) -> bool:
        return any(term.kind == kind for term in self.terms)

    @property
    def degree(self) -> int:
        """That of the trend, or 0."""
        return max((term.degree for term in self.terms if term.kind == "trend"), default=0)

    @property
    def without_line(self) -> tuple[TimeTerm, ...]:
        """Those that still matter to the changes."""
        return tuple(term for term in self.terms if term.cycle or term.degree > 1)

    @property
    def cycles(self) -> list[Cycle]:
        return list(dict.fromkeys(term.cycle for term in self.terms if term.cycle))

    def in_words(self) -> list[str]:
        each = f"each {words.listing(self.axis.within)}'s own"
        own = [what for kind, what in _OWN.items() if self.has(kind)]
        is_shared = self.degree > self.has("own trends")
        trend = [f"a {'curved' if self.degree > 1 else 'steady'} trend"] * is_shared
        return [
            *[f"{each} {words.listing(own)}"] * bool(own),
            *trend,
            *(c.name for c in self.cycles),
        ]


@frozen(eq=False)
class Timing:
    """How a fit allowed for time. Its errors keep a ``correlation`` from each period to the next.

    ``plain`` are its estimates with time ignored, and ``steps`` the columns that seldom change.
    The held terms have their ``effects``, beside these ``intercepts``. If the changes wander too,
    they keep a correlation ``of_changes``. Errors that swing slowly ``beneath_noise`` have that
    model, and the correlation is only the nearest.
    If rows share their periods, it may hold those fixed, and may judge the design's ``common``
    columns by a series ``of_means``. A panel's columns may have their slopes from ``within`` its
    series, and the correlation is then theirs. A model that was to stay as written has ``declined``
    the estimates that allow for the periods.
    """

    held: TimeTerms
    plain: Floats
    correlation: float = nan
    steps: tuple[int, ...] = ()
    holds_periods: bool = False
    of_means: "Timing | None" = None
    common: tuple[int, ...] = ()
    within: tuple[int, ...] = ()
    of_changes: float = 0.0
    beneath_noise: SerialErrors | None = None
    declined: Estimates | None = None
    intercepts: Floats = field(default_factory=lambda: np.empty(0))
    effects: Floats = field(default_factory=lambda: np.empty(0))

    def in_words(self) -> list[str]:
        """All that it held fixed."""
        periods = [f"each {self.held.axis.period}'s mean"] * self.holds_periods
        return [
            *[f"each {words.listing(self.held.axis.within)}'s own level"] * bool(self.within),
            *periods,
            *self.held.in_words(),
            *(self.of_means.in_words() if self.of_means else ()),
        ]

    @property
    def errors(self) -> SerialErrors:
        return self.beneath_noise or SerialErrors(self.correlation)

    @property
    def on_changes(self) -> bool:
        """Whether so much carries over that the estimates rest on the changes."""
        return self.correlation >= _CHANGES

    @property
    def is_apart_from_levels(self) -> bool:
        """Whether a plain look at the levels may show something else."""
        is_held = bool(self.held.terms) or self.holds_periods
        return is_held or self.errors.correlation >= _CHANGES / 2


@frozen(eq=False)
class Suspects:
    """A design's columns: intercepts, then steps in time, then the rest, with their coefficients.

    The ``lead`` are the combinations of them that make its first term.
    """

    n_intercepts: int
    n_steps: int
    coefficients: Floats
    lead: Floats
    detrends: bool = False

    def left_by(self, profile: LagProfile, places: Places, which: Floats | None = None) -> float:
        """The least share that these columns leave of any mix of the slopes', or of ``which``."""
        first, size = self.n_intercepts, len(self.coefficients)
        intercepts, slopes = list(range(first)), range(first, size)
        which = (np.eye(size)[:, first:] if which is None else which)[first:]
        if not which.size:
            return 1.0
        held = [*intercepts, *profile.independent(intercepts, places)]
        whole, left = (
            which.T @ profile.left_over(0, own, slopes) @ which for own in (intercepts, held)
        )
        return float(np.linalg.eigvals(np.linalg.solve(whole, left)).real.min())

    def are_slow(self, profile: LagProfile, places: Places) -> bool:
        """Whether some mix of the slopes' columns, less these, is much like its last value."""
        held, at = [*range(self.n_intercepts), *places], profile.place_of(_CHANGES)
        slopes = range(self.n_intercepts, len(self.coefficients))
        levels, changes = (profile.left_over(k, held, slopes) for k in (0, at))
        least = np.linalg.eigvals(np.linalg.solve(levels, changes)).real.min(initial=inf)
        return bool(least * (1 - _CHANGES**2) < 1 + _CHANGES**2 - 2 * _CHANGES * _SLOW)


@frozen
class TimeChoice:
    """The terms to hold, with the ``places`` of their columns, and the correlation's place."""

    held: TimeTerms
    places: list[int]
    at: int


def choose_terms(
    possible: TimeTerms,
    places: Mapping[TimeTerm, Places],
    profile: LagProfile,
    suspects: Suspects,
) -> TimeChoice:
    """The terms that the outcome clearly follows, and how much its errors then carry over.

    A predictor that shares a term can hide it, so terms are also tried without the predictors, as
    Belloni, Chernozhukov and Hansen select twice. A step stays, lest it pass for a trend.
    """
    design, stays = range(len(suspects.coefficients)), suspects.n_intercepts + suspects.n_steps
    alone = profile.with_added(suspects.coefficients * (np.array(design) >= stays))
    views = [(profile, design), *[(alone, range(stays))] * (stays < len(design))]
    usable = dict(_usable(profile, design, _not_asked_about(places, profile, suspects)))
    tried = {term: own for term, own in usable.items() if term.kind != "probe"}
    share = _GUESSED if possible.axis.clock.scale == "plain" else 1.0

    def is_clear(term: TimeTerm, at: int) -> bool:
        rest = _joined({t: own for t, own in tried.items() if t != term and not _extends(t, term)})
        limit = _CLEAR.get(term.kind, _VERY_CLEAR) if term.degree == 1 else _VERY_CLEAR
        tests = (one.gain(at, [*own, *rest], tried[term]) for one, own in views)
        return any(test.p_value < limit * (share if term.cycle else 1) for test in tests)

    def with_needs(terms: list[TimeTerm]) -> dict[TimeTerm, list[int]]:
        return {t: own for t, own in tried.items() if any(c == t or _extends(c, t) for c in terms)}

    at = profile.likeliest([*design, *_joined(tried)])
    if suspects.detrends or suspects.are_slow(profile, _joined(tried)):
        # A series that wanders looks like a curve, and holding one would hide the rest of that.
        wandering = profile.place_of(_CHANGES)
        tried = with_needs(
            [t for t in tried if t.degree == 1 or (at < wandering and is_clear(t, wandering))]
        )
        at = profile.likeliest([*design, *_joined(tried)])
    held = with_needs([term for term in tried if is_clear(term, at)])
    probes = _joined({t: own for t, own in usable.items() if t.degree > 1 and t not in held})
    at = _carrying_enough(profile, [*design, *_joined(held)], probes)
    terms = tuple(_narrowed(term, places[term], own) for term, own in held.items())
    return TimeChoice(replace(possible, terms=terms), _joined(held), at)


def _joined(places: Mapping[TimeTerm, Places]) -> list[int]:
    return [at for own in places.values() for at in own]


def _not_asked_about(
    places: Mapping[TimeTerm, Places], profile: LagProfile, suspects: Suspects
) -> dict[TimeTerm, Places]:
    """A design that has time itself, the season or the series as a term leaves that to its term."""
    line, asked = places[TimeTerm("trend")], list[TimeTerm]()
    steps = np.eye(len(suspects.coefficients))[:, suspects.n_intercepts :][:, : suspects.n_steps]
    has_stairs = suspects.left_by(profile, line, steps) < _LEFT_OF_STAIRS
    is_lead = suspects.left_by(profile, line, suspects.lead) < _LEFT_OF_TIME
    if (
        has_stairs
        or is_lead
        or not (suspects.detrends or suspects.coefficients[suspects.n_intercepts :].size)
    ):
        asked += [term for term in places if "trend" in term.kind]
    elif suspects.left_by(profile, line) < _LEFT_OF_TIME:
        asked += [term for term in places if "trend" in term.kind and term.degree == 1]
    for term in (term for term in places if term.kind in _LEFT):
        own = {other: at for other, at in places.items() if other == term or _extends(term, other)}
        asked += own if suspects.left_by(profile, _joined(own)) < _LEFT[term.kind] else ()
    return {term: own for term, own in places.items() if term not in asked}


def _usable(
    profile: LagProfile, design: Places, places: Mapping[TimeTerm, Places]
) -> Iterator[tuple[TimeTerm, list[int]]]:
    """Each term's columns that earlier ones do not determine, while enough rows are left over."""
    taken, most = list(design), min(2 * profile.n / 3, profile.n - _FEWEST_LEFT)
    new = {*profile.independent(design, _joined(places))}
    for term, own in places.items():
        each = len(own) // len(term.kept)
        own = [at for k in range(0, len(own), each) if own[k] in new for at in own[k : k + each]]
        if own and new.issuperset(own) and len(taken) + len(own) <= most:
            taken += own
            yield term, own


def _extends(term: TimeTerm, other: TimeTerm) -> bool:
    """Whether a term is held only together with the other."""
    if term.kind == "own trends":
        return other.kind == "levels" or (other.kind, other.degree) == ("trend", 1)
    if term.kind == "season":
        return (other.kind, other.cycle) == ("wave", term.cycle)
    return term.kind == other.kind == "trend" and term.degree > other.degree


def _narrowed(term: TimeTerm, places: Places, used: Places) -> TimeTerm:
    firsts = places[:: len(places) // len(term.kept)]
    return replace(
        term, kept=tuple(k for k, at in zip(term.kept, firsts, strict=True) if at in used)
    )


def _carrying_enough(profile: LagProfile, held: Places, probes: Places) -> int:
    """The likeliest correlation, or a higher one if that would leave slow swings in the errors.

    Noise on top of a wandering series makes neighbours less alike than its swings call for.
    """
    at, bands = profile.likeliest(held), [probes, probes[: len(probes) // 3]]
    bands = [band for band in bands if band]
    if not any(profile.gain(at, held, band).p_value < _WANDERS for band in bands):
        return at
    higher = range(at, len(profile.correlations))
    settled = (
        k for k in higher if all(profile.gain(k, held, b).statistic < _SETTLED for b in bands)
    )
    return next(settled, higher[-1])
