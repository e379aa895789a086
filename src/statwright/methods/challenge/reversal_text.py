"""A reversal in words, and as a chart of the pooled association beside those within groups."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from statwright.charting.common import axis_of, shown
from statwright.core import words
from statwright.core.charts import Axis, Chart, Layer, Tone, ranges
from statwright.core.codes import Code
from statwright.core.findings import Finding
from statwright.methods.challenge.claim import Claim, RowScore, TrialCases
from statwright.methods.challenge.reversals import HeldFixed, Reversal
from statwright.methods.challenge.trial import Objection
from statwright.numerics.arrays import Flags
from statwright.numerics.slopes import Slope

_MOST_GROUPS, _FEWEST_IN_GROUP, _MOST_POINTS = 10, 5, 1000
_FATES = {"reverses": "reverses", "vanishes": "all but vanishes", "masked": "is clear only"}


def subject(claim: Claim) -> str:
    x, y = claim.x, claim.y
    if len(x.names) == 2:
        coded = max(map(len, x.names)) < 4 or x.names[0] == "false"
        return f"gap in {y.label} between {x.names[0]} and {x.names[1]}" + f" ({x.label})" * coded
    return f"link between {x.label} and {y.label}"


def measure(claim: Claim, the: str = "the") -> str:
    """What the figures are of. A group's label may come first, and keeps its case."""
    x, y = claim.x, claim.y
    if claim.is_correlation:
        kind = "rank correlation" if claim.scale == "ranks" else "correlation"
        return f"{the} {kind}" + (f" with {y.label} = {y.names[0]}" if y.names else "")
    ranked = claim.scale == "ranks"
    outcome = f"mean {'percentile of ' * ranked}{y.label}"
    outcome = f"the share with {y.label} = {y.names[0]}" if y.names else outcome
    if len(x.names) == 2:
        return f"{x.names[0]} minus {x.names[1]} in {outcome}"
    return f"{the} change in {outcome} for each unit of {x.label}"


def clause(held: HeldFixed) -> str:
    scope = "" if held.label is None else f", at least for {held.label}"
    return f"{_FATES[held.fate]} once {held.column} is held fixed{scope}"


def objection(
    cases: TrialCases, reversals: Sequence[Reversal], *, private: bool = False
) -> Objection:
    """The first is told in full. A ``private`` chart shows no single row."""
    found, held = reversals[0], HeldFixed.of(cases, reversals)
    claim, name = found.claim, held.column
    sentence = f"{subject(claim)} {clause(held)}"
    overall, within, low, high = (
        words.correlation(value) if claim.is_correlation else words.number(value, digits)
        for value, digits in zip(
            (held.overall, held.within, *held.interval), (3, 3, 2, 2), strict=True
        )
    )
    points = " points" if claim.y.names and not claim.is_correlation else ""
    parts = "groups" if found.strata.trend is None else "bins"
    message = (
        f"The {sentence}: {measure(claim)} is {overall}{points} overall, but "
        f"{within} (95% CI {low} to {high}) within {parts} of {name}"
        + f", in a sample of {cases.batch.n:,} rows" * cases.is_sample
        + f". Holding {words.listing(held.also, last='or')} fixed also undoes it" * bool(held.also)
        + f". The data cannot tell a confounder from a mediator. If {name} comes before "
        f"{claim.x.label}, go by the figure within its {parts}; if it follows from "
        f"{claim.x.label} or {claim.y.label}, go by the overall one."
    )
    columns = (*claim.subjects, name, *held.also)
    code: Code = "masked" if held.fate == "masked" else "simpson"
    finding = Finding(code, "caution", message, columns, evidence=held)
    lines = not claim.held and _is_measured(cases, claim.x) and _is_measured(cases, claim.y)
    chart = _lines(cases, found, private=private) if lines else _intervals(cases, found)
    return Objection(f"But the {sentence}.", finding, (chart,))


def unsettled(claim: Claim, names: Sequence[str]) -> str:
    held = words.listing(names, last="or", most=3)
    return f"With {held} held fixed, the {subject(claim)} is smaller and no longer clear."


def _is_measured(cases: TrialCases, score: RowScore) -> bool:
    name = score.expression.name
    return bool(name) and not (score.names or cases.table.column(name).is_labelled)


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
    name, within = found.strata.name, found.within
    lines = {"All rows": found.figures(found.pooled), f"{name} held fixed": found.figures(within)}
    for label, own in _groups(cases, found):
        part = Slope.of(np.array([within.y[own], within.x[own]]), within.weights[own])
        if part.x_squares > 0 and part.effective_n >= 2:
            lines[f"{name}: {label}"] = found.figures(replace(part, unit=part.unit * within.unit))
    labels, (middle, low, high) = tuple(lines), zip(*lines.values(), strict=True)
    tones: dict[Tone, slice] = {"accent": slice(1), "ink": slice(1, 2), "main": slice(2, None)}
    layers = [Layer("rule", [0], tone="muted", dashed=True)]
    for tone, at in tones.items():
        if labels[at]:
            layers += ranges(labels[at], middle[at], low[at], high[at], tone=tone)
    across = Axis(measure(found.claim, "The"))
    title = f"Overall and within {name}"
    return Chart(title, across, Axis(labels=labels), tuple(layers), caption=_caption(found))


def _lines(cases: TrialCases, found: Reversal, *, private: bool) -> Chart:
    claim, weights = found.claim, found.pooled.weights
    rows = claim.scores(cases.batch)[0][:, found.among]

    def ends(own: Flags) -> tuple[list[float], list[float]]:
        (y, x), mass = rows[:, own], weights[own]
        at = np.quantile(x, [0.05, 0.95], weights=mass, method="inverted_cdf")
        shares = mass / mass.sum()
        rise = Slope.of(rows[:, own], mass).value * (at - x @ shares)
        return at.tolist(), (y @ shares + rise).tolist()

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
