"""The event that a user asks about, in symbols, in words and in R."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import ceil, floor, inf, isfinite
from typing import Any

from statwright.analysis.probability import checks
from statwright.analysis.probability.families import NamedLaw
from statwright.analysis.probability.wording import SMALLEST, typed
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option
from statwright.numerics.laws.continuous import NormalLaw
from statwright.numerics.laws.discrete import Finite
from statwright.numerics.laws.law import Law, Span

_PHRASES = {"<": "below", "≤": "at most", ">": "above", "≥": "at least"}
_TWINS = {"below": "at_most", "at_most": "below", "above": "at_least", "at_least": "above"}


@dataclass(frozen=True)
class LawEvent:
    """A span of values, or all that lies ``outside`` it."""

    span: Span
    outside: bool = False

    @property
    def opposite(self) -> "LawEvent":
        return LawEvent(self.span, not self.outside)

    @property
    def bounds(self) -> list[float]:
        return sorted({end for end in (self.span.low, self.span.high) if isfinite(end)})

    @property
    def spans(self) -> list[Span]:
        span = self.span
        if not self.outside:
            return [span]
        below = Span(high=span.low, with_high=not span.with_low)
        above = Span(low=span.high, with_low=not span.with_high)
        return [part for part in (below, above) if part.low < part.high]

    def chance(self, law: Law) -> float:
        """One that is possible but too small for a float is given as just above 0."""
        total = sum(
            float(law.density(span.low)) if span.low == span.high else law.chance(span)
            for span in self.spans
            if law.can_fall_in(span)
        )
        possible = any(map(law.can_fall_in, self.spans))
        return min(max(total, SMALLEST / 1e10 * possible), 1.0)

    def symbols(self) -> str:
        span = self.span
        if span.low == span.high:
            return f"P(X {'≠' if self.outside else '='} {typed(span.low)})"
        if len(self.bounds) == 2 and not self.outside:
            first, second = ("≤" if closed else "<" for closed in (span.with_low, span.with_high))
            return f"P({typed(span.low)} {first} X {second} {typed(span.high)})"
        return f"P({' or '.join(f'X {sign} {typed(x)}' for sign, x in self._conditions())})"

    def phrase(self) -> str:
        """What follows "the probability of"."""
        span = self.span
        if not self.outside and span.low == span.high:
            return f"exactly {typed(span.low)}"
        if not self.outside and len(self.bounds) == 2 and span.with_low and span.with_high:
            return f"a value from {typed(span.low)} to {typed(span.high)}"
        conditions = self._conditions()
        parts = (f"{_PHRASES[sign]} {typed(x)}" for sign, x in conditions)
        opening = "a value of " if conditions[0][0] in "≤≥" else "a value "
        return opening + (" or " if self.outside else " and ").join(parts)

    def _conditions(self) -> list[tuple[str, float]]:
        found = []
        for span in self.spans:
            found += [("≥" if span.with_low else ">", span.low)] * isfinite(span.low)
            found += [("≤" if span.with_high else "<", span.high)] * isfinite(span.high)
        return found

    def r_call(self, named: NamedLaw) -> str:
        if self.span.low == self.span.high and not self.outside:
            return named.r_call("d", self.span.low)
        return " + ".join(_span_in_r(span, named) for span in self.spans)

    def normal_approximation(self, law: Law, *, corrected: bool) -> float:
        """For counts. The continuity correction widens each count by a half on either side."""
        normal = NormalLaw(law.shape.mean, law.shape.sd)
        cuts = (_whole_cuts(span) for span in self.spans)
        spans = [Span(low + 0.5, high + 0.5) for low, high in cuts] if corrected else self.spans
        return sum(map(normal.chance, spans))


def _whole_cuts(span: Span) -> tuple[float, float]:
    """Whole numbers a and b such that a count is in the span when a < count ≤ b."""
    low, high = span.low, span.high
    return (
        low if low == -inf else ceil(low) - 1 if span.with_low else floor(low),
        high if high == inf else floor(high) if span.with_high else ceil(high) - 1,
    )


def _span_in_r(span: Span, named: NamedLaw) -> str:
    low, high = _whole_cuts(span) if named.law.discrete else (span.low, span.high)
    if low == -inf or high == inf:
        return named.r_call("p", high) if low == -inf else named.r_call("p", low, upper=True)
    if named.law.cdf(low) > 0.5:
        return " - ".join(named.r_call("p", end, upper=True) for end in (low, high))
    return " - ".join(named.r_call("p", end) for end in (high, low))


def event_asked(law: Law, asked: Mapping[str, Any]) -> LawEvent | None:
    """The event that the options describe. A lower and an upper bound together give a range."""
    snap: Callable[[float], float] = law.nearest if isinstance(law, Finite) else float
    whole = {name: asked.get(name) for name in ("between", "outside", *["at"] * law.discrete)}
    bounds = {name: snap(asked[name]) for name in _TWINS if name in asked}
    checks.at_most_one(above=bounds.get("above"), at_least=bounds.get("at_least"), **whole)
    checks.at_most_one(below=bounds.get("below"), at_most=bounds.get("at_most"), **whole)
    if law.discrete and "at" in asked:
        return LawEvent(Span(x := snap(asked["at"]), x))
    for name in asked.keys() & {"between", "outside"}:
        if len(ends := asked[name]) != 2 or ends[0] >= ends[1]:
            raise StatwrightError(f"Give two numbers, the lower first: {option(name, [2, 5])}.")
        return LawEvent(Span(snap(ends[0]), snap(ends[1])), outside=name == "outside")
    if not bounds:
        return None
    low = bounds.get("above", bounds.get("at_least", -inf))
    high = bounds.get("below", bounds.get("at_most", inf))
    if low >= high:
        raise StatwrightError(
            f"Two bounds give the values between them, but {typed(low)} is not below "
            f"{typed(high)}. For both tails, give {option('outside', [high, low])}."
        )
    return LawEvent(Span(low, high, "above" not in bounds, "below" not in bounds))


def ends_notes(asked: Mapping[str, Any]) -> list[str]:
    """Whether each bound of a discrete event counts, and how to ask the other way."""
    notes = []
    for name in [name for name in _TWINS if name in asked]:
        closed = name in ("at_most", "at_least")
        ours, other = ("includes", "leaves it out") if closed else ("leaves out", "includes it")
        twin = option(_TWINS[name])
        notes.append(f"{option(name)} {ours} {typed(asked[name])} itself; {twin} {other}.")
    ranges = {"between": "includes", "outside": "leaves out"}
    return notes + [f"{option(name)} {ranges[name]} both ends." for name in ranges if name in asked]
