"""A reversal in words, and as a chart of the pooled association beside those within groups."""

from collections.abc import Iterator, Sequence
from math import sqrt

import numpy as np

from statwright.charting.common import axis_of, shown
from statwright.core import words
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.findings import Finding
from statwright.methods.challenge.claim import Claim, TrialCases
from statwright.methods.challenge.reversals import CLEAR, Reversal
from statwright.methods.challenge.trial import Objection
from statwright.numerics.arrays import Flags
from statwright.numerics.slopes import Slope

_MOST_GROUPS, _FEWEST_IN_GROUP, _MOST_POINTS = 10, 5, 1000
_ALL = "All rows"


def subject(claim: Claim) -> str:
    x, y = claim.x, claim.y
    if len(x.names) == 2:
        coded = max(map(len, x.names)) < 4 or x.names[0] == "false"
        return f"gap in {y.label} between {x.names[0]} and {x.names[1]}" + f" ({x.label})" * coded
    return f"link between {x.label} and {y.label}"


def measure(claim: Claim) -> str:
    """What the figures are of."""
    x, y = claim.x, claim.y
    if claim.scale != "slope" and not x.names:
        kind = "rank correlation" if claim.scale == "ranks" else "correlation"
        return f"the {kind}" + (f" with {y.label} = {y.names[0]}" if y.names else "")
    ranked = claim.scale == "ranks"
    outcome = f"mean {'percentile of ' * ranked}{y.label}"
    outcome = f"the share with {y.label} = {y.names[0]}" if y.names else outcome
    if len(x.names) == 2:
        return f"{x.names[0]} minus {x.names[1]} in {outcome}"
    return f"the change in {outcome} for each unit of {x.label}"


def _unit(claim: Claim, slope: Slope, n: float) -> float:
    """What turns a slope into the figure that is shown. ``n`` cases were ranked."""
    if claim.scale != "slope" and not claim.x.names:
        return sqrt(slope.x_squares / slope.y_squares) if slope.y_squares else 0.0
    if claim.y.names:
        return 100.0
    return 100 / n if claim.scale == "ranks" else 1.0


def _figures(claim: Claim, slope: Slope, n: float) -> tuple[float, float, float]:
    unit = _unit(claim, slope, n)
    value, margin = unit * slope.value, unit * CLEAR * slope.std_error
    if claim.scale != "slope" and not claim.x.names:
        z, margin = np.arctanh(np.clip(value, -0.9999, 0.9999)), CLEAR / sqrt(max(slope.df - 1, 1))
        return value, float(np.tanh(z - margin)), float(np.tanh(z + margin))
    return value, value - margin, value + margin


def _told(claim: Claim, value: float, digits: int = 3) -> str:
    if claim.scale != "slope" and not claim.x.names:
        return words.correlation(value)
    return words.number(value, digits)


def objection(
    cases: TrialCases, reversals: Sequence[Reversal], *, private: bool = False
) -> Objection:
    """The first is told in full. A ``private`` chart shows no single row."""
    found, *others = reversals
    claim, name, n = found.claim, found.strata.name, found.pooled.n
    fate = "reverses" if found.is_opposite else "all but vanishes"
    fate = "is clear only" if found.was_masked else fate
    clause = f"{fate} once {name} is held fixed"
    if claim.y.names and len(cases.table.column(claim.subjects[0]).levels) > 2:
        clause += f", at least for {claim.y.names[0]}"
    sentence = f"{subject(claim)} {clause}"
    pooled, (within, low, high) = _figures(claim, found.pooled, n), _figures(claim, found.within, n)
    points = " points" * bool(claim.y.names and (claim.scale == "slope" or claim.x.names))
    parts = "groups" if found.strata.trend is None else "bins"
    also = [other.strata.name for other in others[:4]]
    message = (
        f"The {sentence}: {measure(claim)} is {_told(claim, pooled[0])}{points} overall, but "
        f"{_told(claim, within)} (95% CI {_told(claim, low, 2)} to {_told(claim, high, 2)}) within "
        f"{parts} of {name}"
        + f", in a sample of {cases.batch.n:,} rows" * cases.is_sample
        + f". Holding {words.listing(also, last='or')} fixed also undoes it" * bool(also)
        + f". The data cannot tell a confounder from a mediator. If {name} comes before "
        f"{claim.x.label}, go by the figure within its {parts}; if it follows from "
        f"{claim.x.label} or {claim.y.label}, go by the overall one."
    )
    code = "masked" if found.was_masked else "simpson"
    finding = Finding(code, "caution", message, (*claim.subjects, name, *also))
    as_lines = not (claim.x.names or claim.y.names or claim.held) and claim.x.expression.name
    lines = as_lines and claim.y.expression.name and _are_measured(cases, claim)
    chart = _lines(cases, found, private=private) if lines else _intervals(cases, found)
    return Objection(f"But the {sentence}.", finding, (chart,), clause)


def unsettled(claim: Claim, names: Sequence[str]) -> str:
    held = words.listing(names, last="or", most=3)
    return f"With {held} held fixed, the {subject(claim)} is smaller and no longer clear."


def _are_measured(cases: TrialCases, claim: Claim) -> bool:
    return not any(cases.table.column(name).is_labelled for name in claim.subjects)


def _groups(cases: TrialCases, found: Reversal) -> Iterator[tuple[str, Flags]]:
    """The largest groups in which x varies, each with its cases among the reversal's."""
    strata, weights = found.strata, found.pooled.weights
    codes, column = strata.codes[found.among], cases.table.column(strata.name)
    sizes = np.bincount(codes, weights)
    x = found.claim.x.values(cases.batch)[found.among]
    largest = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_GROUPS])
    for code in largest.tolist():
        own = codes == code
        if sizes[code] < _FEWEST_IN_GROUP or not np.ptp(x[own]):
            continue
        if strata.cuts is None:
            yield column.levels[code], own
            continue
        values, spread = cases.batch[strata.name][found.among][own], np.diff(strata.cuts)
        ends = (shown(column, v, spread.min(initial=np.inf)) for v in (values.min(), values.max()))
        yield " to ".join(dict.fromkeys(ends)), own


def _caption(found: Reversal) -> str:
    most = f" The {_MOST_GROUPS} largest groups are drawn." * (
        len(np.unique(found.strata.codes[found.among])) > _MOST_GROUPS
    )
    return f"The {subject(found.claim)}, over all rows and within {found.strata.name}.{most}"


def _intervals(cases: TrialCases, found: Reversal) -> Chart:
    claim, name, within, n = found.claim, found.strata.name, found.within, found.pooled.n
    lines = {
        _ALL: _figures(claim, found.pooled, n),
        f"{name} held fixed": _figures(claim, within, n),
    }
    for label, own in _groups(cases, found):
        part = Slope.of(np.array([within.y[own], within.x[own]]), within.weights[own])
        if part.x_squares > 0 and part.effective_n >= 2:
            lines[f"{name}: {label}"] = _figures(claim, part, n)
    labels, (middle, low, high) = tuple(lines), zip(*lines.values(), strict=True)
    layers = (
        Layer("rule", [0], tone="muted", dashed=True),
        *(
            layer
            for at, tone in ((slice(1), "accent"), (slice(1, 2), "ink"), (slice(2, None), "main"))
            if labels[at]
            for layer in (
                Layer("rule", low[at], labels[at], high[at], tone=tone),  # type: ignore[arg-type]
                Layer("point", middle[at], labels[at], tone=tone, opacity=1),  # type: ignore[arg-type]
            )
        ),
    )
    what = measure(claim)
    across = Axis(what[0].upper() + what[1:] if what.startswith("the ") else what)
    title = f"Overall and within {name}"
    return Chart(title, across, Axis(labels=labels), layers, caption=_caption(found))


def _lines(cases: TrialCases, found: Reversal, *, private: bool) -> Chart:
    claim, weights = found.claim, found.pooled.weights
    rows = claim.scores(cases.batch)[0][:, found.among]

    def ends(own: Flags) -> tuple[list[float], list[float]]:
        (y, x), mass = rows[:, own], weights[own]
        at = np.quantile(x, [0.05, 0.95], weights=mass, method="inverted_cdf")
        rise = Slope.of(rows[:, own], mass).value * (at - np.average(x, weights=mass))
        return at.tolist(), (np.average(y, weights=mass) + rise).tolist()

    groups, step = dict(_groups(cases, found)), -(-len(weights) // _MOST_POINTS)
    dots = [
        (x, y, label) for label, own in groups.items() for y, x in rows[:, own].T[::step].tolist()
    ]
    lines = [
        (x, y, label) for label, own in groups.items() for x, y in zip(*ends(own), strict=True)
    ]
    layers = [Layer("line", *ends(weights > 0), tone="ink", dashed=True)]
    if groups:
        x, y, group = zip(*lines, strict=True)
        layers.insert(0, Layer("line", x, y, group=group))
    if groups and not private:
        x, y, group = zip(*dots, strict=True)
        layers.insert(0, Layer("point", x, y, group=group, opacity=0.35))
    across, up = (axis_of(cases.table.column(score.label)) for score in (claim.x, claim.y))
    legend = Axis(found.strata.name, labels=tuple(groups))
    caption = f"{_caption(found)} The dashed line is that of all rows."
    return Chart(
        f"Overall and within {found.strata.name}", across, up, tuple(layers), legend, caption
    )
