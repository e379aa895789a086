"""The phrases from which the tests build their sentences."""

import math
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial

from statwright.analysis.inference.designs.layout import Comparison
from statwright.analysis.inference.figures import Asked, Bounded, Statistic
from statwright.analysis.inference.records import Inference, Pair
from statwright.analysis.inference.writeups.writeup import Condition, Statement
from statwright.core import cells, words
from statwright.core.cells import Cell

Found = Inference[Comparison]
Show = Callable[[float], Cell]
POINTS = "percentage points"
_ADJECTIVES = ("mean", "median", "typical")


def to_precision(figure: Bounded, least: int = 0) -> Show:
    """Show numbers to the decimal at which the interval's reach has two digits."""
    reaches = [abs(end - figure.value) for end in figure.ends if math.isfinite(end)]
    width = max(reaches, default=0.0)
    if not 0 < width < math.inf:
        return cells.number
    decimals = max(least, 1 - math.floor(math.log10(width)))

    def show(value: float) -> Cell:
        if decimals > 6 or not math.isfinite(value) or not round(value, decimals):
            return cells.number(value, 1, spread=width)
        return cells.fixed(value, decimals)

    return show


def in_units(found: Found, figure: Bounded) -> Show:
    """The same for a figure in the outcome's units. Times of a minute or more read as 3:41:10."""
    if not shows_durations(found):
        return to_precision(figure)
    reach = max((abs(end - figure.value) for end in figure.ends if math.isfinite(end)), default=0)
    decimals = min(max(1 - math.floor(math.log10(reach)), 0), 3) if reach else 1
    return partial(cells.duration, decimals=decimals)


def shows_durations(found: Found) -> bool:
    sizes = [abs(group.centre.value) for group in found.groups]
    are_ranks = any("mean_rank" in group.figures for group in found.groups) and found.pairs
    return found.design.outcome.is_duration and not are_ranks and max(sizes, default=60) >= 60


def relative(lift: Bounded, asked: Asked) -> Cell:
    """A change as a percentage, with its interval."""
    points = in_points(lift)
    show = (
        to_precision(points)
        if math.isfinite(points.high - points.low)
        else partial(cells.number, digits=2)
    )
    return with_interval(points, asked, lambda value: f"{show(value)}%")


def lift_in(pair: Pair) -> Bounded | None:
    figures = pair.figures
    return (
        Bounded(*(figures[f"lift{end}"] for end in ("", "_low", "_high")))
        if "lift" in figures
        else None
    )


def ratio(value: float) -> Cell:
    """The ends of a ratio's interval may lie several powers of ten apart."""
    return cells.fixed(value) if 0.1 <= value < 10 else cells.number(value, 2 if value < 1 else 3)


def for_ratio(figure: Bounded) -> Show:
    """A narrow interval needs more decimals than ``ratio`` gives."""
    return to_precision(figure, 2) if figure.high < 1.1 * figure.low else ratio


def percent(value: float) -> Cell:
    """With more decimals near 0 and 100%, where they are all that differs."""
    nearest = min(value, 1 - value)
    if 1e-12 < nearest < 0.01:
        return cells.percent(value, 1 - int(math.log10(nearest)))
    return cells.share(value)


def term(value: float, spread: float | None = None) -> str:
    """A number within a formula."""
    text = words.number(value, 5, spread=spread and spread / 100)
    return f"({text})" if value < 0 else text


def label(text: str) -> str:
    return words.shortened(text, 40)


def group(design: Comparison, place: int) -> str:
    text = design.labels[place]
    return words.level_named(design.by, text, label(text))


def measure(design: Comparison, figure: str) -> str:
    """Such as "mean weight" and "the SD of weight", or "the mean" when the outcome has no name."""
    if not (name := design.outcome.name):
        return f"the {figure}" + " value" * (figure == "typical")
    return f"{figure} {name}" if figure in _ADJECTIVES else f"the {figure} of {name}"


def interval_name(asked: Asked) -> str:
    return "one-sided " * (asked.alternative != "two-sided") + words.confidence(asked.level)


def interval(figure: Bounded, asked: Asked, show: Show) -> str:
    """Such as "95% CI 0.05 to 0.58"."""
    low, high = math.isfinite(figure.low), math.isfinite(figure.high)
    if (low and high) or ((low or high) and asked.alternative == "two-sided"):
        return f"{interval_name(asked)} {show(figure.low)} to {show(figure.high)}"
    if low or high:
        end = f"at least {show(figure.low)}" if low else f"at most {show(figure.high)}"
        return f"{interval_name(asked)}: {end}"
    return f"the data give no {interval_name(asked)}"


def with_interval(figure: Bounded, asked: Asked, show: Show | None = None) -> Cell:
    show = show or to_precision(figure)
    ends = _bracketed(figure, interval(figure, asked, show))
    return cells.joined("{}{}", show(figure.value), ends)


def _bracketed(figure: Bounded, ends: str) -> str:
    return "" if math.isnan(figure.low) else f" ({ends})"


def in_points(share: Bounded) -> Bounded:
    return share.through(lambda value: 100 * value)


def in_percent(figure: Bounded, asked: Asked) -> Cell:
    """A share with its interval."""
    points = in_points(figure)
    show = to_precision(points)

    def shown(value: float) -> str:
        rounds_to_all = value < 100 and str(show(value)) == str(show(100))
        return f"{words.number(value, 1, spread=100 - value) if rounds_to_all else show(value)}%"

    return with_interval(points, asked, shown)


def gap(
    found: Found, subject: str, figure: Bounded, unit: str = "", pair: Sequence[int] = (0, 1)
) -> str:
    """A difference, first minus second, as a clause that says which group is higher.

    With a ``unit`` it is one of shares, which is told in hundredths.
    """
    design, asked, figure = found.design, found.asked, in_points(figure) if unit else figure
    first, second = group(design, pair[0]), group(design, pair[1])
    is_timed = not unit and shows_durations(found)
    show = to_precision(figure) if unit else in_units(found, figure)
    if figure.value == 0:
        ends = _bracketed(figure, f"the difference has {interval(figure, asked, show)}")
        return f"{subject} is the same for {first} as for {second} in this sample{ends}"
    way, other = ("higher", "lower") if figure.value > 0 else ("lower", "higher")
    size = figure if figure.value > 0 else Bounded(-figure.value, -figure.high, -figure.low)
    ends = interval(size, asked, show) + f" {way}" * (asked.alternative != "two-sided")
    if -math.inf < size.low < 0:
        ends = f"{interval_name(asked)}: at most {show(-size.low)} {other}"
        if size.high < math.inf:
            ends = f"{interval_name(asked)} {show(-size.low)} {other} to {show(size.high)} {way}"
    unit = unit or ("levels" if design.outcome.type == "ordinal" else design.outcome.unit or "")
    amount = f"{show(size.value)} {POINTS if unit == '%' else unit * (not is_timed)}".strip()
    if len(unit) == 1 and unicodedata.category(unit) == "Sc":
        amount = f"{unit}{show(size.value)}"
    return f"{subject} is {amount} {way} for {first} than for {second}{_bracketed(figure, ends)}"


def hypotheses(found: Found, subject: str, null: float = 0.0, unit: str = "") -> tuple[str, str]:
    """The null hypothesis and the claim: about one figure, or its difference between two groups."""
    design, side = found.design, found.asked.alternative
    if len(design.labels) > 1:
        first, second = group(design, 0), group(design, 1)
        if not null:
            way = "lower" if side == "less" else "higher"
            claim = f"is {way} for {first} than for {second}"
            claim = f"differs between {first} and {second}" if side == "two-sided" else claim
            return f"{subject} is the same for {first} and {second}", f"{subject} {claim}"
        subject = f"{subject} for {first} minus that for {second}"
    value = f"{words.as_written(100 * null)}%" if unit else words.as_written(null)
    relation = {"two-sided": "differs from", "less": "is below", "greater": "is above"}[side]
    return f"{subject} is {value}", f"{subject} {relation} {value}"


def all_alike(subject: str, design: Comparison) -> tuple[str, str]:
    """The same about several groups."""
    among = f"the levels of {design.by}" if design.by else words.listing(map(label, design.labels))
    return f"{subject} is the same across {among}", f"{subject} differs among {among}"


def statement(found: Found, subject: str, null: float = 0.0, unit: str = "") -> Statement:
    """The usual one: about the estimate, or else about all the groups. Shares have a ``unit``."""
    design, figure = found.design, found.estimate
    if figure is None:
        centres = [one.centre.value for one in found.groups]
        summary = _widest_gap(found, subject, unit) or extent(subject, centres, design, unit)
        return Statement(summary, *all_alike(subject, design))
    if len(design.labels) == 1:
        clause = f"{subject} is {(in_percent if unit else with_interval)(figure, found.asked)}"
    else:
        clause = gap(found, subject, figure, unit)
    plain = len(design.labels) == 2 and not null and figure.excludes_zero
    return Statement(f"{words.capital(clause)}.", *hypotheses(found, subject, null, unit), plain)


def _widest_gap(found: Found, subject: str, unit: str) -> str:
    """The sentence on the pair that lies furthest apart. Its interval allows for that choice."""
    if not found.pairs:
        return ""
    pair = max(found.pairs, key=lambda pair: float(f"{abs(pair.gap.value):.12g}"))
    labels, noun = found.design.labels, "conditions" if found.design.paired else "groups"
    clause = gap(found, subject, pair.gap, unit, [*map(labels.index, (pair.first, pair.second))])
    among = f", the widest gap among the {len(labels):,} {noun}" * (len(found.pairs) > 1)
    if found.against_control:
        among = f", the widest of the {len(found.pairs):,} gaps from the control"
    return f"{words.capital(clause)}{among}{overruled(pair, found.asked)}."


def overruled(pair: Pair, asked: Asked) -> str:
    """The clause to follow a pair's interval, if its test gives another verdict."""
    if not pair.is_at_odds(asked):
        return ""
    verdict = "evidence" if asked.rejects(pair.p_adjusted) else "too little evidence"
    p = words.p_clause(pair.p_adjusted)
    return f"; despite that interval, the pair's own test finds {verdict} of a gap (adjusted {p})"


def extent(subject: str, figures: Sequence[float], design: Comparison, unit: str) -> str:
    """The sentence on the lowest group and the highest."""
    low, high = min(figures), max(figures)
    show = percent if unit else partial(cells.number, spread=high - low)
    if design.outcome.is_duration and not unit and high >= 60:
        show = partial(cells.duration, decimals=1)
    if low == high:
        return f"{words.capital(subject)} is {show(low)} in each group."
    ends = (f"{show(end)} for {group(design, figures.index(end))}" for end in (low, high))
    return f"{words.capital(subject)} runs from {' to '.join(ends)}."


def scoring(design: Comparison) -> list[Condition]:
    count = len(design.outcome.levels)
    text = f"The levels are scored 1 to {count}, as if they were evenly spaced."
    return [Condition(text, "unchecked")] if count else []


def source(statistic: Statistic) -> str:
    return (
        f"from {statistic.draws:,} seeded draws" if statistic.draws else statistic.basis or "exact"
    )
