"""Differences in relative terms: each group against a control, or one amount against another."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf, isfinite, isinf, nan, sqrt
from typing import TypeVar

import numpy as np

from statwright.analysis.inference.compare.choice import Chosen
from statwright.analysis.inference.compare.question import GroupQuestion
from statwright.analysis.inference.designs.crosses import Cross
from statwright.analysis.inference.designs.factors import Factorial
from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.designs.scores import ScoredGroups
from statwright.analysis.inference.facts import proportions
from statwright.analysis.inference.facts.modelled import ModelledComparison
from statwright.analysis.inference.facts.survival import LogRank
from statwright.analysis.inference.figures import Asked, Bounded
from statwright.analysis.inference.records import Pair
from statwright.analysis.inference.writeups import phrases
from statwright.core import words
from statwright.core.apa import cited_p
from statwright.methods.addendum import Addendum
from statwright.numerics.distributions import Estimate
from statwright.numerics.estimates import reference_for
from statwright.numerics.multiplicity import adjusted
from statwright.numerics.tally import Tally

_MOST_SAID = 3
C = TypeVar("C", bound=Chosen)


def fieller(first: Bounded, base: Bounded, gap: Bounded) -> Bounded:
    """The gap as a share of the base, with the interval of Fieller (1954).

    Each end takes as many errors as the gap's own does, so the two leave out 0 together. A base
    that may be 0 gives no interval.
    """
    if not base.value > 0:
        return Bounded(nan)
    errors = (nan if one.std_error is None else one.std_error for one in (first, base, gap))
    of_first, of_base, of_gap = ((error / base.value) ** 2 for error in errors)
    lift, shared = gap.value / base.value, (of_first - of_base - of_gap) / 2

    def limit(end: float, side: int) -> float:
        if isinf(end) or not of_gap:
            return end if of_gap else nan
        square = ((end - gap.value) / base.value) ** 2 / of_gap
        a, b = 1 - square * of_base, lift - square * shared
        c = end / base.value * (2 * lift - end / base.value)
        return (b + side * sqrt(b * b - a * c)) / a if a > 0 and b * b > a * c else nan

    low, high = limit(gap.low, -1), limit(gap.high, 1)
    return Bounded(lift, low, high) if low < high else Bounded(lift)


def _has_many_labels(found: Chosen) -> bool:
    return isinstance(found, ModelledComparison) and bool(found.cells)


def _compares_sizes(found: Chosen) -> bool:
    """Whether each group has one figure with a true zero, as ranks and many labels have not."""
    design = found.design
    if isinstance(design, Factorial) or design.outcome.type == "ordinal" or _has_many_labels(found):
        return False
    has_errors = all(group.centre.std_error is not None for group in found.groups)
    return has_errors and len(found.groups) == len(design.labels)


def is_amount(found: Chosen) -> bool:
    """Whether it compares the means of a number that is never negative."""
    design = found.design.plain if isinstance(found.design, ScoredGroups) else found.design
    if not (isinstance(design, Samples) and _compares_sizes(found)):
        return False
    return all((p.low if isinstance(p, Tally) else p.min) >= 0 for p in design.parts)


def lift_of(found: Chosen) -> Bounded | None:
    """Of the first of two groups over the second."""
    if not (found.estimate and len(found.groups) == 2 and _compares_sizes(found)):
        return None
    if ratio := found.effects.get("risk_ratio"):
        return ratio.through(lambda value: value - 1)
    return _lift(found, 0, found.estimate)


def _lift(found: Chosen, at: int, gap: Bounded) -> Bounded:
    lift = fieller(found.groups[at].centre, found.groups[-1].centre, gap)
    is_bounded = (
        found.event is not None or is_amount(found) or isinstance(found, LogRank)
    ) and lift.low < -1 <= lift.value
    return replace(lift, low=-1.0) if is_bounded else lift


def relative_reach(found: Chosen) -> Bounded | None:
    """The lift by which an amount, or anything set against a control, is judged. Of many groups, it
    is that of the highest over the lowest."""
    if not (is_amount(found) or (found.control and _compares_sizes(found))):
        return None
    if len(found.groups) == 2:
        return lift_of(found)
    centres = [group.centre.value for group in found.groups]
    widest = max(centres) / min(centres) - 1 if min(centres) > 0 else inf
    return Bounded(widest, widest, widest)


def against_control(found: C, control: str | None) -> C:
    """Of many groups, only the pairs with the control are kept, and corrected for."""
    if control is None or isinstance(found.design, Factorial):
        return found
    if found.design.labels[-1] != control and not found.design.paired:
        raise found.design.refusal(f"the control {words.quoted(control)} has no row with a value.")
    kept = [pair for pair in found.pairs if pair.second == control]
    if not kept or _has_many_labels(found):
        return replace(found, control=control)
    asked = found.asked.shared_among(len(kept))
    corrected = adjusted([pair.p_value for pair in kept])
    pairs = [_again(found, pair, float(p), asked) for pair, p in zip(kept, corrected, strict=True)]
    return replace(found, control=control, pairs=pairs)


def _again(found: Chosen, pair: Pair, p_adjusted: float, asked: Asked) -> Pair:
    design, gap, df = found.design, pair.gap, pair.figures.get("df", inf)
    at, lift = design.labels.index(pair.first), None
    if isinstance(design, Cross) and not design.paired:
        counts = design.counts[np.array([at, -1])]
        gap = proportions.risk_difference(counts, asked)
        lift = proportions.risk_ratio(counts, asked).through(lambda value: value - 1)
    elif gap.std_error and not isinstance(design, Cross):
        gap = Bounded.of(Estimate(gap.value, gap.std_error, reference_for(df)), asked)
    if lift is None and _compares_sizes(found):
        lift = _lift(found, at, gap)
    own = {name: value for name, value in pair.figures.items() if not name.endswith("_classical")}
    figures = own | gap.fields | (_fields(lift) if lift else {})
    return replace(pair, gap=gap, p_adjusted=p_adjusted, figures=figures)


def _fields(lift: Bounded) -> dict[str, float]:
    return {"lift": lift.value, "lift_low": lift.low, "lift_high": lift.high}


def in_relative_terms(found: Chosen, question: GroupQuestion) -> Addendum:
    """Beside a control, for a ratio, and for an amount so spread out that SDs belittle it."""
    design, control = found.design, found.control
    named = {} if control is None else {"control": control}
    is_spread = is_amount(found) and any(
        group.figures.get("sd", 0) > group.centre.value for group in found.groups
    )
    if not (control or question.per or is_spread):
        return Addendum()
    base = phrases.group(design, len(design.labels) - 1)
    if (lift := lift_of(found)) is None:
        return Addendum(list(_of_pairs(found, base)), named)
    if not isfinite(lift.value):
        note = f"There is no lift, since the figure for {base} is not above 0."
        return Addendum(values=named | _fields(lift), notes=[note]) if control else Addendum()
    shown = phrases.relative(lift, found.asked)
    sentence = (
        f"The lift over {base} is {shown}."
        if control
        else f"Relative to {base}, the difference is {shown}."
    )
    return Addendum([sentence], named | _fields(lift))


def each_against_control(found: Chosen) -> Iterator[str]:
    """Every arm's gap from the control, as a paper gives it."""
    if not found.against_control:
        return
    design, arms, are_shares = found.design, [], found.event is not None
    for pair in found.pairs:
        gap = phrases.in_points(pair.gap) if are_shares else pair.gap
        show, name = phrases.in_units(found, gap), design.labels.index(pair.first)
        ends = f"{words.confidence(found.asked.level)} [{show(gap.low)}, {show(gap.high)}], "
        arms.append(
            f"{show(gap.value)}{' percentage points' * are_shares} for "
            f"{phrases.group(design, name)} ({ends * isfinite(gap.low)}adjusted "
            f"{cited_p(pair.p_adjusted)})"
        )
    base = phrases.group(design, design.labels.index(str(found.control)))
    yield f"The difference from {base} is {words.listing(arms, most=len(arms))}."


def _of_pairs(found: Chosen, base: str) -> Iterator[str]:
    lifts = {
        phrases.group(found.design, found.design.labels.index(pair.first)): lift
        for pair in found.pairs
        for lift in [phrases.lift_in(pair)]
        if lift and isfinite(lift.value)
    }
    largest = sorted(lifts, key=lambda name: -abs(lifts[name].value))[:_MOST_SAID]
    said = (f"{phrases.relative(lifts[name], found.asked)} for {name}" for name in largest)
    if largest:
        which = (
            f"lift over {base} is" if len(lifts) <= _MOST_SAID else f"largest lifts over {base} are"
        )
        yield f"The {which} {words.listing(said)}."
