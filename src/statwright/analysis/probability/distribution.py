"""The answer to a question about one distribution."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf, isfinite, nan
from typing import Any

from statwright.analysis.probability import checks
from statwright.analysis.probability.charts import law_chart, window
from statwright.analysis.probability.events import LawEvent, ends_notes, event_asked
from statwright.analysis.probability.families import NamedLaw
from statwright.analysis.probability.results import DistributionResult
from statwright.analysis.probability.wording import (
    SMALLEST,
    chance,
    facts,
    first_rows,
    level_of,
    moment,
    table_of,
    typed,
    typed_cell,
)
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid
from statwright.core.cells import Cell
from statwright.core.errors import StatwrightError
from statwright.core.rows import Row
from statwright.core.spelling import option_list
from statwright.numerics.laws.continuous import NormalLaw
from statwright.numerics.laws.discrete import Binomial, Discrete, Finite
from statwright.numerics.laws.law import Law, Span

_MOST_LISTED, _MOST_SHOWN = 10_000, 40
_ENOUGH_EXPECTED = 10
_Z_NAMES = {1: ("z_score",), 2: ("z_low", "z_high")}
_LISTING = {"value": "x", "probability": "P(X = x)", "at_most": "P(X ≤ x)", "at_least": "P(X ≥ x)"}


@dataclass
class _Answer:
    """One part of the result. ``clause`` can follow "For this distribution,"."""

    clause: str
    values: dict[str, float]
    shown: dict[str, Cell]
    spans: list[Span]
    marks: list[float]
    r_call: str
    notes: list[str] = field(default_factory=list)


def answer(method: str, named: NamedLaw, options: Mapping[str, Any]) -> DistributionResult:
    law, asked = named.law, {name: value for name, value in options.items() if value is not None}
    parts = _answers(named, asked)
    marks = sorted(mark for part in parts for mark in part.marks)
    mean, sd, median = law.shape.mean, law.shape.sd, float(law.quantile(0.5))
    values: dict[str, Any] = {name: v for part in parts for name, v in part.values.items()}
    shown = {label: text for part in parts for label, text in part.shown.items()}
    for name, x in zip(_Z_NAMES.get(len(marks), ()), marks, strict=False):
        values[name] = z = (x - mean) / sd if 0 < sd < inf else nan
        if isfinite(z) and isinstance(law, NormalLaw | Binomial):
            shown[f"z-score of {_value(law, x)}"] = cells.number(z)
    call = "; ".join(part.r_call for part in parts) if named.stem else ""
    values |= {**named.parameters, **law.shape._asdict(), "sd": sd, "median": median}
    rows = _listing(law) if isinstance(law, Discrete) else []
    body: list[Block] = [facts(shown)] if shown else []
    body.append(facts(_moments(law, median)))
    if rows and not parts:
        formats = dict.fromkeys(_LISTING, chance) | {"value": typed_cell}
        body += first_rows(Grid.of(rows[:_MOST_SHOWN], _LISTING, formats=formats), len(rows))
    subject = named.opening + named.label
    title = subject[0].upper() + subject[1:]
    spans = next((part.spans for part in parts if part.spans), [])
    body.append(law_chart(law, words.shortened(title, 90), spans, marks))
    spread = f"the mean is {moment(mean, sd)} and the SD is {moment(sd)}"
    notes = ends_notes(asked) if law.discrete else []
    notes += [note for part in parts for note in part.notes]
    return DistributionResult(
        method,
        f"For {subject}, {'; '.join(part.clause for part in parts) or spread}.",
        values,
        {"distribution": rows} if rows else {},
        notes=[*notes, *named.notes],
        r_call=call,
        title=title,
        body=body,
    )


def _answers(named: NamedLaw, asked: Mapping[str, Any]) -> list[_Answer]:
    parts = []
    if event := event_asked(named.law, asked):
        parts.append(_probability(named, event))
    if "at" in asked and not named.law.discrete:
        parts.append(_density(named, asked["at"]))
    checks.at_most_one(**{name: asked.get(name) for name in ("quantile", "top", "middle")})
    for name in {"quantile", "top"} & asked.keys():
        parts.append(_cut(named, asked[name], upper=name == "top"))
    return [*parts, _middle(named, asked["middle"])] if "middle" in asked else parts


def _value(law: Law, x: float) -> cells.Number:
    """With enough digits to check a table, and to tell x from an end of the support."""
    if law.discrete:
        return typed_cell(x)
    quartiles = law.quantile([0.25, 0.75]).tolist()
    gaps = [quartiles[1] - quartiles[0], *(abs(x - end) for end in law.support if end != x)]
    return cells.number(x, spread=min(gaps) / 100)


def _probability(named: NamedLaw, event: LawEvent) -> _Answer:
    law = named.law
    p, rest = event.chance(law), event.opposite.chance(law)
    if not (p and rest):
        p, rest = float(p > 0), float(rest > 0)
    share = f" ({words.percent(p)})" if 0.001 <= p <= 0.999 else ""
    part = _Answer(
        f"the probability of {event.phrase()} is {chance(p, rest)}{share}",
        {"probability": p * (p >= SMALLEST), "complement": rest * (rest >= SMALLEST)},
        {event.symbols(): chance(p, rest), event.opposite.symbols(): chance(rest, p)},
        event.spans,
        event.bounds,
        event.r_call(named),
    )
    if isinstance(law, Binomial) and law.n > 1 and law.shape.variance:
        _approximate(part, law, event)
    return part


def _approximate(part: _Answer, law: Binomial, event: LawEvent) -> None:
    ways = {"normal_approximation": True, "normal_approximation_uncorrected": False}
    for name, corrected in ways.items():
        part.values[name] = event.normal_approximation(law, corrected=corrected)
        if corrected or event.span.low < event.span.high:
            label = "normal approximation" if corrected else "without continuity correction"
            part.shown[label] = chance(part.values[name])
    expected = law.n * law.p, law.n * (1 - law.p)
    verdict = "is met" if min(expected) >= _ENOUGH_EXPECTED - 1e-9 else "is not met"
    part.notes.append(
        "The probability is exact. The usual condition for the normal approximation, that np and "
        f"n(1 − p) are both at least {_ENOUGH_EXPECTED}, {verdict}: they are "
        f"{words.listing(map(words.number, expected))}."
    )


def _density(named: NamedLaw, x: float) -> _Answer:
    law = named.law
    height, logarithm = float(law.density(x)), float(law.log_density(x))
    text = chance(SMALLEST / 2) if height < SMALLEST and logarithm > -inf else moment(height)
    ways = option_list("below", "above", "between", last="or")
    return _Answer(
        f"the density at {typed(x)} is {text}",
        {"density": height, "log_density": logarithm},
        {f"density at {typed(x)}": text},
        [],
        [x],
        named.r_call("d", x),
        [
            "A density is the curve's height, not a probability: any one exact value has "
            f"probability 0. For a probability, give {ways}."
        ],
    )


def _quantile(law: Law, share: float, *, upper: bool) -> float:
    x = float(law.quantile(share, upper=upper))
    if not isfinite(x):
        raise StatwrightError(
            "That quantile lies beyond 1e308, the largest number that can be held."
        )
    return x


def _cut(named: NamedLaw, share: float, upper: bool) -> _Answer:
    law = named.law
    x = _quantile(law, share, upper=upper)
    event = LawEvent(Span(high=x), outside=upper)
    text, reached, notes = _value(law, x), event.chance(law), []
    symbols = f"P(X {'>' if upper else '≤'} {text})"
    clause = f"{level_of(share)} of values lie {'above' if upper else 'below'} {text}"
    if law.discrete:
        rule = f"P(X > x) ≤ {typed(share)}" if upper else f"P(X ≤ x) ≥ {typed(share)}"
        clause = f"the least x with {rule} is {text}"
        notes = [
            "A discrete distribution rises in steps, so it may pass a share without meeting it."
        ]
    shown = {"quantile": text, symbols: chance(reached if law.discrete else share)}
    call = named.r_call("q", share, upper=upper)
    return _Answer(clause, {"quantile": x}, shown, event.spans, [x], call, notes)


def _middle(named: NamedLaw, share: float) -> _Answer:
    law, tail = named.law, (1 - share) / 2
    low, high = (_quantile(law, tail, upper=upper) for upper in (False, True))
    text = cells.interval(_value(law, low), _value(law, high))
    clause = f"the middle {level_of(share)} of values run from {text}"
    shown: dict[str, Cell] = {f"middle {level_of(share)}": text}
    if law.discrete:
        event = LawEvent(Span(low, high))
        shown[event.symbols()] = chance(event.chance(law))
    values = {"quantile_low": low, "quantile_high": high}
    call = named.r_call("q", [tail, 1 - tail])
    return _Answer(clause, values, shown, [Span(low, high)], [low, high], call)


def _moments(law: Law, median: float) -> dict[str, Cell]:
    shape = law.shape
    return {
        "mean": moment(shape.mean, shape.sd),
        "SD": moment(shape.sd),
        "variance": moment(shape.variance),
        "median": _value(law, median),
        "skewness": moment(shape.skewness),
        "excess kurtosis": moment(shape.kurtosis),
    }


def _listing(law: Discrete) -> list[Row]:
    """Every value of a short distribution, or else those of its bulk, if they are few enough."""
    short = isinstance(law, Finite) and len(law.values) <= _MOST_LISTED
    low, high = law.support if short else window(law)
    x = law.values_in(low, high, 100 * _MOST_LISTED)
    if len(x) > _MOST_LISTED:
        return []
    masses = law.density(x)
    at_least = (law.sf(x) + masses).clip(max=1)
    return table_of(value=x, probability=masses, at_most=law.cdf(x), at_least=at_least)
