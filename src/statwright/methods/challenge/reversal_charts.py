"""A chart of a pooled association beside those with other columns held fixed."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from statwright.charting.common import axis_of, shown
from statwright.core import words
from statwright.core.charts import Axis, Chart, Layer, Tone, ranges
from statwright.methods.challenge.claim import RowScore, TrialCases
from statwright.methods.challenge.reversals import Reversal
from statwright.methods.challenge.strata import is_unit
from statwright.numerics.arrays import Flags
from statwright.numerics.slopes import Slope

_MOST_GROUPS, _FEWEST_IN_GROUP, _MOST_POINTS = 10, 5, 1000


def chart(
    cases: TrialCases, found: Reversal, subject: str, measure: str, *, private: bool
) -> Chart:
    """A ``private`` one shows no single row."""
    claim, strata = found.claim, found.strata
    names = words.listing(strata.names, most=3)
    way = f"within {names}" if strata.has_groups else f"with {names} held fixed"
    caption = f"The {subject}, over all rows and {way}."
    if strata.has_groups:
        sizes = np.bincount(strata.codes[found.among], found.pooled.counts)
        if np.count_nonzero(sizes) > _MOST_GROUPS:
            caption += f" The chart has {words.largest_of(sizes[sizes > 0], _MOST_GROUPS)}."
    is_plain = strata.has_groups and len(found.own.rows) == 2 and not cases.roles.scale.alters
    if is_plain and _is_measured(cases, claim.x) and _is_measured(cases, claim.y):
        return _lines(cases, found, f"Overall and {way}", caption, private=private)
    labels, layers = _intervals(cases, found, names)
    return Chart(f"Overall and {way}", Axis(measure), Axis(labels=labels), layers, caption=caption)


def _is_measured(cases: TrialCases, score: RowScore) -> bool:
    name = score.expression.name
    return bool(name) and not (score.names or cases.table.column(name).is_labelled)


def _groups(cases: TrialCases, found: Reversal) -> Iterator[tuple[str, Flags]]:
    """The largest groups in which x varies, each with its cases among the reversal's."""
    strata, weights = found.strata, found.pooled.counts
    if not strata.has_groups:
        return
    codes, column = strata.codes[found.among], cases.table.column(strata.name)
    sizes = np.bincount(codes, weights)
    x = found.claim.x.values(cases.batch)[found.among]
    largest = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_GROUPS])
    for code in largest.tolist():
        own = codes == code
        if sizes[code] < _FEWEST_IN_GROUP or not np.ptp(x[own]):
            continue
        if is_unit(cases, strata.name):
            yield cases.roles.unit_label(code), own
            continue
        if strata.cuts is None:
            yield column.levels[code], own
            continue
        values, spread = cases.batch[strata.name][found.among][own], np.diff(strata.cuts)
        ends = (shown(column, v, spread.min(initial=np.inf)) for v in (values.min(), values.max()))
        yield " to ".join(dict.fromkeys(ends)), own


def _intervals(
    cases: TrialCases, found: Reversal, name: str
) -> tuple[tuple[str, ...], tuple[Layer, ...]]:
    within = found.within
    lines = {"All rows": found.figures(found.pooled), f"{name} held fixed": found.figures(within)}
    for label, own in _groups(cases, found):
        # One unit has no others to take its errors from.
        rows, alone = np.array([within.y[own], within.x[own]]), is_unit(cases, found.strata.name)
        dependence = within.dependence.take(own)
        part = Slope.of(
            rows,
            within.counts[own],
            None,
            replace(dependence, blocks=None) if alone else dependence,
        )
        if part.x_squares > 0 and part.effective_n >= 2:
            lines[f"{name}: {label}"] = found.figures(replace(part, unit=part.unit * within.unit))
    labels, (middle, low, high) = tuple(lines), zip(*lines.values(), strict=True)
    tones: dict[Tone, slice] = {"accent": slice(1), "ink": slice(1, 2), "main": slice(2, None)}
    layers = [Layer("rule", [0], tone="muted", dashed=True)]
    for tone, at in tones.items():
        if labels[at]:
            layers += ranges(labels[at], middle[at], low[at], high[at], tone=tone)
    return labels, tuple(layers)


def _lines(cases: TrialCases, found: Reversal, title: str, caption: str, *, private: bool) -> Chart:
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
    caption = f"{caption} The dashed line is that of all rows."
    return Chart(title, across, up, tuple(layers), legend, caption)
