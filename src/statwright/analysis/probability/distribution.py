"""The answer to a question about one distribution."""

from collections.abc import Mapping, Sequence
from math import inf, isfinite, nan
from typing import Any

import numpy as np

from statwright.analysis.probability import checks, wording
from statwright.analysis.probability.charts import law_chart, window
from statwright.analysis.probability.events import LawEvent, ends_notes, event_asked
from statwright.analysis.probability.families import NamedLaw
from statwright.analysis.probability.results import DistributionResult
from statwright.analysis.probability.sharpe import SHARPE_NOTE, SharpeRatio
from statwright.analysis.probability.wording import SMALLEST, chance, moment, typed
from statwright.core import cells, words
from statwright.core.blocks import Block, Facts, Grid
from statwright.core.cells import Cell
from statwright.core.errors import StatwrightError
from statwright.core.rows import Row
from statwright.core.spelling import option_list
from statwright.numerics.laws.continuous import NormalLaw
from statwright.numerics.laws.discrete import Binomial, Discrete, Finite
from statwright.numerics.laws.law import Law, Span

_MOST_LISTED, _MOST_SHOWN, _MOST_MODES = 10_000, 40, 6
_ENOUGH_EXPECTED = 10
_Z_NAMES = {1: ("z_score",), 2: ("z_low", "z_high")}


def answer(method: str, named: NamedLaw, options: Mapping[str, Any]) -> DistributionResult:
    law, asked = named.law, {name: value for name, value in options.items() if value is not None}
    found, shape, median = _Answers(named, asked), law.shape, float(law.quantile(0.5))
    moments = {
        "mean": moment(shape.mean, shape.sd),
        "SD": moment(shape.sd),
        "variance": moment(shape.variance),
        "median": _value(law, median),
        "mode": _modes(law),
        "skewness": moment(shape.skewness),
        "excess kurtosis": moment(shape.kurtosis),
    }
    rows = _listing(law) if isinstance(law, Discrete) else []
    body: list[Block] = [Facts.of(shown) for shown in (found.shown, moments) if shown]
    if rows and not asked and isinstance(law, Discrete):
        body += _listing_grid(law, rows[:_MOST_SHOWN]).out_of(len(rows))
    subject = named.opening + named.label
    title = words.capital(subject)
    spread = f"the mean is {moments['mean']} and the SD is {moments['SD']}"
    centres = {"median": median, "mode": min(law.modes, default=nan), "n_modes": len(law.modes)}
    return DistributionResult(
        method,
        f"For {subject}, {'; '.join(found.clauses) or spread}.",
        {**found.values, **named.parameters, **shape._asdict(), "sd": shape.sd, **centres},
        {"distribution": rows} if rows else {},
        notes=[*found.notes, *named.notes],
        r_call="; ".join(found.calls) if named.stem else "",
        title=title,
        body=[*body, law_chart(law, words.shortened(title, 90), found.spans, found.marks)],
    )


class _Answers:
    """Each question adds a clause that can follow "For this distribution,", and a call in R.

    The chart shades the ``spans`` of the first question that has any, and shows every mark.
    """

    def __init__(self, named: NamedLaw, asked: Mapping[str, Any]) -> None:
        self.named, self.law = named, named.law
        self.clauses, self.calls = list[str](), list[str]()
        self.values, self.shown = dict[str, float](), dict[str, Cell]()
        self.spans, self.marks = list[Span](), list[float]()
        self.notes = ends_notes(asked) if self.law.discrete else []
        if event := event_asked(self.law, asked):
            self._probability(event)
        if "at" in asked and not self.law.discrete:
            self._density(asked["at"])
        checks.at_most_one(**{name: asked.get(name) for name in ("quantile", "top", "middle")})
        for name in {"quantile", "top"} & asked.keys():
            self._cut(asked[name], upper=name == "top")
        if "middle" in asked:
            self._middle(asked["middle"])
        mean, sd = self.law.shape.mean, self.law.shape.sd
        if "risk_free" in asked:
            sharpe = SharpeRatio.of(mean, sd, asked["risk_free"])
            self.clauses.append(sharpe.clause)
            self.values |= sharpe.values
            self.shown |= sharpe.shown
            self.notes.append(SHARPE_NOTE)
        for name, x in zip(_Z_NAMES.get(len(self.marks), ()), self.marks, strict=False):
            self.values[name] = z = (x - mean) / sd if 0 < sd < inf else nan
            if isfinite(z) and isinstance(self.law, NormalLaw | Binomial):
                self.shown[f"z-score of {_value(self.law, x)}"] = cells.number(z)

    def _add(self, clause: str, call: str, spans: list[Span], *marks: float) -> None:
        self.clauses.append(clause)
        self.calls.append(call)
        self.spans, self.marks = self.spans or spans, sorted([*self.marks, *marks])

    def _probability(self, event: LawEvent) -> None:
        p, rest = event.chance(law := self.law), event.opposite.chance(law)
        if not (p and rest):
            p, rest = float(p > 0), float(rest > 0)
        share = f" ({words.percent(p)})" if 0.001 <= p <= 0.999 else ""
        clause = f"the probability of {event.phrase()} is {chance(p, rest)}{share}"
        self._add(clause, event.r_call(self.named), event.spans, *event.bounds)
        self.values |= {"probability": p * (p >= SMALLEST), "complement": rest * (rest >= SMALLEST)}
        self.shown |= {event.symbols(): chance(p, rest), event.opposite.symbols(): chance(rest, p)}
        if isinstance(law, Binomial) and law.n > 1 and law.shape.variance:
            self._approximate(law, event)

    def _approximate(self, law: Binomial, event: LawEvent) -> None:
        near, rough = (event.normal_approximation(law, corrected=way) for way in (True, False))
        self.values |= {"normal_approximation": near, "normal_approximation_uncorrected": rough}
        self.shown["normal approximation"] = chance(near)
        if event.span.low < event.span.high:
            self.shown["without continuity correction"] = chance(rough)
        expected = law.n * law.p, law.n * (1 - law.p)
        verdict = "is met" if min(expected) >= _ENOUGH_EXPECTED - 1e-9 else "is not met"
        self.notes.append(
            "The probability is exact. The usual condition for the normal approximation, that np "
            f"and n(1 − p) are both at least {_ENOUGH_EXPECTED}, {verdict}: they are "
            f"{words.listing(map(words.number, expected))}."
        )

    def _density(self, x: float) -> None:
        height, logarithm = float(self.law.density(x)), float(self.law.log_density(x))
        text = wording.possible(0) if height < SMALLEST and logarithm > -inf else moment(height)
        self._add(f"the density at {typed(x)} is {text}", self.named.r_call("d", x), [], x)
        self.values |= {"density": height, "log_density": logarithm}
        self.shown[f"density at {typed(x)}"] = text
        ways = option_list("below", "above", "between", last="or")
        self.notes.append(
            "A density is the curve's height, not a probability: any one exact value has "
            f"probability 0. For a probability, give {ways}."
        )

    def _cut(self, share: float, *, upper: bool) -> None:
        self.values["quantile"] = x = _quantile(law := self.law, share, upper)
        event, text = LawEvent(Span(high=x), outside=upper), _value(law, x)
        clause = f"{words.level_of(share)} of values lie {'above' if upper else 'below'} {text}"
        if law.discrete:
            rule = f"P(X > x) ≤ {typed(share)}" if upper else f"P(X ≤ x) ≥ {typed(share)}"
            clause = f"the least x with {rule} is {text}"
            self.notes.append(
                "A discrete distribution rises in steps, so it may pass a share without meeting it."
            )
        self._add(clause, self.named.r_call("q", share, upper=upper), event.spans, x)
        reached = chance(event.chance(law) if law.discrete else share)
        self.shown |= {"quantile": text, f"P(X {'>' if upper else '≤'} {text})": reached}

    def _middle(self, share: float) -> None:
        law, tail = self.law, (1 - share) / 2
        low, high = (_quantile(law, tail, upper) for upper in (False, True))
        event, text = LawEvent(Span(low, high)), cells.interval(_value(law, low), _value(law, high))
        clause = f"the middle {words.level_of(share)} of values run from {text}"
        self._add(clause, self.named.r_call("q", [tail, 1 - tail]), event.spans, low, high)
        self.values |= {"quantile_low": low, "quantile_high": high}
        self.shown[f"middle {words.level_of(share)}"] = text
        if law.discrete:
            self.shown[event.symbols()] = chance(event.chance(law))


def _quantile(law: Law, share: float, upper: bool) -> float:
    if isfinite(x := float(law.quantile(share, upper=upper))):
        return x
    raise StatwrightError("That quantile lies beyond 1e308, the largest number that can be held.")


def _value(law: Law, x: float) -> cells.Number:
    """With enough digits to check a table, and to tell x from an end of the support."""
    if law.discrete:
        return wording.typed_cell(x)
    quartiles = law.quantile([0.25, 0.75]).tolist()
    gaps = [quartiles[1] - quartiles[0], *(abs(x - end) for end in law.support if end != x)]
    return cells.number(x, spread=min(gaps) / 100)


def _listing(law: Discrete) -> Sequence[Row]:
    """Every value of a short distribution, or else those of its bulk, if they are few enough."""
    short = isinstance(law, Finite) and len(law.values) <= _MOST_LISTED
    low, high = law.support if short else window(law)
    x = law.values_in(low, high, 100 * _MOST_LISTED)
    if len(x) > _MOST_LISTED:
        return []
    tails = {"at_most": law.cdf(x), "at_least": law.at_least(x)}
    return wording.table_of(value=x, probability=law.density(x), **tails)


def _listing_grid(law: Discrete, rows: Sequence[Row]) -> Grid:
    """A chance near 1 is shown by the opposite tail, which keeps the digits that it has lost."""
    x = np.array([row["value"] for row in rows])
    tails = zip(rows, law.cdf(np.nextafter(x, -inf)).tolist(), law.sf(x).tolist(), strict=True)
    lines = tuple(
        (
            wording.typed_cell(row["value"]),
            chance(row["probability"], below + above),
            chance(row["at_most"], above),
            chance(row["at_least"], below),
        )
        for row, below, above in tails
    )
    return Grid(("x", "P(X = x)", "P(X ≤ x)", "P(X ≥ x)"), lines)


def _modes(law: Law) -> Cell:
    if not (modes := law.modes):
        return "none: all values are equally likely"
    if len(modes) > _MOST_MODES:
        return f"{len(modes):,} values, from {_value(law, modes[0])} to {_value(law, modes[-1])}"
    return cells.joined(words.listing(["{}"] * len(modes)), *(_value(law, x) for x in modes))
