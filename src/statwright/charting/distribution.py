"""Box plots, densities, cumulative distributions and Q-Q plots, from tallies."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import NormalDist
from typing import TypeVar

import numpy as np

from statwright.charting.common import Drawing, Groups, axis_of, pluck, shown
from statwright.core import words
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.errors import StatwrightError
from statwright.core.rows import Row
from statwright.engine.in_step import in_step
from statwright.numerics import density as kernel
from statwright.numerics.arrays import Floats
from statwright.numerics.boxes import Box
from statwright.numerics.quantiles import median, quantiles
from statwright.numerics.tally import Tally
from statwright.table.column import Column

T = TypeVar("T")
MOST_BOXES = 30
_CURVE_POINTS = 200


def _each(function: Callable[[Tally], T], groups: Groups[Tally]) -> dict[str, T]:
    return dict(zip(groups.parts, in_step(function, list(groups.parts.values())), strict=True))


def _medians(groups: Groups[Tally]) -> list[Row]:
    return [groups.key(label) | {"median": own} for label, own in _each(median, groups).items()]


def medians_in_words(column: Column, groups: Groups[Tally]) -> str:
    known = groups.known
    medians = sorted(zip(in_step(median, list(known.values())), known, strict=True))
    (low, lowest), (high, highest) = medians[0], medians[-1]
    first, last = shown(column, low, high - low), shown(column, high, high - low)
    if len(medians) == 1:
        where = f" where {groups.by} is {words.shortened(lowest)}" if groups.by else ""
        return f"The median of {column.name} is {first}{where}."
    if low == high:
        return f"{groups.scope}, median {column.name} is {first} in each."
    return (
        f"{groups.scope}, median {column.name} runs from {first} for {words.shortened(lowest)} "
        f"to {last} for {words.shortened(highest)}."
    )


def box(
    column: Column,
    groups: Groups[Tally],
    percentiles: Sequence[float] | None = None,
    *,
    mark_within: tuple[float, float] = (-np.inf, np.inf),
) -> Drawing:
    """Values past the whiskers are marked if they lie in the range ``mark_within``."""
    ends = (percentiles[0], percentiles[1]) if percentiles else None
    boxes = _each(lambda tally: Box.of(tally, ends), groups)
    figures = ("low", "q1", "median", "q3", "high", "n_beyond")
    rows: list[Row] = [
        groups.key(label) | {"n": groups.parts[label].n} | {f: getattr(found, f) for f in figures}
        for label, found in boxes.items()
    ]
    labels = [label if groups.by else " " for label in boxes]
    low, q1, middle, q3, high = (pluck(rows, name) for name in figures[:5])
    tips = [f"n = {row['n']:,}, median {shown(column, row['median'])}" for row in rows]
    layers = [
        Layer("rule", low + q3, labels * 2, q1 + high, tone="muted"),
        Layer("bar", q1, labels, q3, text=tips, opacity=0.65),
        Layer("tick", middle, labels, tone="ink"),
    ]
    beyond = [(v, label) for label, b in zip(labels, boxes.values(), strict=True) for v in b.marked]
    if beyond := [mark for mark in beyond if mark_within[0] <= mark[0] <= mark_within[1]]:
        values, places = zip(*beyond, strict=True)
        layers.append(Layer("point", values, places, tone="muted", opacity=0.55))
    x = axis_of(column, whole=all(tally.is_whole for tally in groups.parts.values()))
    y = Axis(groups.by or "", labels=tuple(labels))
    caption = medians_in_words(column, groups)
    chart = Chart(groups.title(column.name), x, y, tuple(layers), caption=caption)
    reach = "the last values within 1.5 IQR of the box"
    if percentiles:
        reach = f"percentiles {percentiles[0]:g} and {percentiles[1]:g}"
    note = f"Boxes span the quartiles, and whiskers end at {reach}."
    return Drawing(chart, {"boxes": rows}, (note, *groups.notes))


def density(column: Column, groups: Groups[Tally], bandwidth: float | None = None) -> Drawing:
    """In R: ``density(x)``."""
    rows: list[Row] = []
    widths, flat = [], []
    for label, tally in groups.parts.items():
        if len(tally) < 2:
            flat.append(label)
            continue
        width = bandwidth or kernel.bandwidth(tally)
        ends = tally.low - 3 * width, tally.high + 3 * width
        # Half of the points follow the quantiles, so that a far outlier cannot hide the bulk.
        follow = quantiles(tally, np.linspace(0, 1, _CURVE_POINTS // 2))
        flanks = np.add.outer(quantiles(tally, [0, 0.01, 0.99, 1]), width * np.arange(-3, 4))
        at = np.unique([*np.linspace(*ends, _CURVE_POINTS), *follow, *flanks.ravel()])
        rows += groups.rows(label, x=at, density=kernel.density(tally, at, width))
        widths.append(words.number(width, 3))
    if not rows:
        why = "no group has two different values" if flat[1:] else "its values do not vary"
        raise StatwrightError(f"Cannot draw a density of {column.name}: {why}.")
    x, area = pluck(rows, "x"), groups.layer("area", rows, "x", "density")
    axes = axis_of(column, limits=(min(x), max(x))), Axis("Density", zero=True)
    notes = (f"Gaussian kernel, with bandwidth {words.listing(dict.fromkeys(widths))}.",)
    left_out = (f"No curve is drawn for {words.listing(flat)}: one value has none.",) * bool(flat)
    caption = medians_in_words(column, groups)
    chart = groups.chart(column.name, *axes, caption, area, replace(area, mark="line"))
    return Drawing(
        chart, {"curve": rows, "medians": _medians(groups)}, notes + left_out + groups.notes
    )


def ecdf(column: Column, groups: Groups[Tally]) -> Drawing:
    """Every corner is exact. With many distinct values, the corners are 0.5% of the rows apart."""
    rows: list[Row] = []
    for label, tally in groups.parts.items():
        if len(tally) <= 2 * _CURVE_POINTS:
            at = tally.loaded().values
        else:
            by_rank = quantiles(tally, np.linspace(0, 1, _CURVE_POINTS + 1), 1)
            evenly = np.linspace(tally.low, tally.high, _CURVE_POINTS)
            by_value = tally.nth(tally.count_below(evenly))
            at = np.union1d(by_rank, by_value)
        shares = tally.count_below(at, inclusive=True) / tally.n
        rows += groups.rows(label, x=[at[0], *at], cumulative_share=[0.0, *shares])
    layer = groups.layer("step", rows, "x", "cumulative_share")
    y, caption = Axis("Share at or below", "percent", zero=True), medians_in_words(column, groups)
    chart = groups.chart(column.name, axis_of(column), y, caption, layer)
    return Drawing(
        chart,
        {"steps": [r for r in rows if r["cumulative_share"]], "medians": _medians(groups)},
        groups.notes,
    )


def normal_quantiles(shares: Floats) -> Floats:
    return np.array([NormalDist().inv_cdf(share) for share in shares])


def qq_points(tally: Tally, quantile: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
    """Expected and observed order statistics, at R's ``ppoints``. Thinning spares the tails."""
    n = tally.n
    ranks = np.arange(1.0, min(n, 2 * _CURVE_POINTS) + 1)
    if n > len(ranks):
        tail = np.rint(np.geomspace(1, n / 2, _CURVE_POINTS // 2))
        ranks = np.unique([*tail, *np.rint(np.linspace(1, n, _CURVE_POINTS)), *(n + 1 - tail)])
    a = 3 / 8 if n <= 10 else 1 / 2
    return quantile((ranks - a) / (n + 1 - 2 * a)), tally.nth(ranks)


def qq(column: Column, groups: Groups[Tally]) -> Drawing:
    """Against the normal, with a line through the quartiles. In R: ``qqnorm(x); qqline(x)``."""
    rows: list[Row] = []
    lines: list[Row] = []
    quartile = NormalDist().inv_cdf(0.75)
    found = _each(lambda t: (*qq_points(t, normal_quantiles), quantiles(t, [0.25, 0.75])), groups)
    for label, (expected, observed, (q1, q3)) in found.items():
        rows += groups.rows(label, expected=expected, observed=observed)
        ends = expected[[0, -1]]
        lines += groups.rows(label, x=ends, y=q1 + (q3 - q1) * (ends / quartile + 1) / 2)
    line = groups.layer("line", lines, "x", "y", tone="muted")
    points = groups.layer("point", rows, "expected", "observed")
    caption = f"The points follow their line as far as {column.name} is normally distributed."
    axes = Axis("Normal quantile"), axis_of(column)
    chart = groups.chart(f"Normal Q-Q plot of {column.name}", *axes, caption, line, points)
    return Drawing(chart, {"points": rows}, groups.notes)
