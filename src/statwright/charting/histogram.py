"""Histograms and dot plots."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from statwright.charting.common import Drawing, Groups, axis_of, pluck, shown
from statwright.core import words
from statwright.core.charts import Axis, Chart, Layer, Panels
from statwright.core.errors import StatwrightError
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.engine import abreast
from statwright.numerics.bins import Bins, calendar_bins, counted_bins, fine_bins, round_bins
from statwright.numerics.tally import Tally
from statwright.table.column import Column

BinRule = int | Literal["sqrt"] | Sequence[float] | Bins | None
MOST_BINS = 1000
_MOST_OVERLAID, _TALLEST_STACK = 3, 30


def choose_bins(column: Column, tally: Tally, rule: BinRule, most: int = 60) -> Bins:
    if isinstance(rule, Bins):
        return rule
    if rule is None:
        return calendar_bins(tally, most) if column.type == "date" else round_bins(tally, most)
    if rule == "sqrt":
        return counted_bins(tally, min(math.ceil(math.sqrt(tally.n)), MOST_BINS))
    if isinstance(rule, int) and 1 <= rule <= MOST_BINS:
        return counted_bins(tally, rule)
    edges = np.array(rule, dtype=np.float64, ndmin=1)
    if 2 <= len(edges) <= MOST_BINS + 1 and np.isfinite(edges).all() and (np.diff(edges) > 0).all():
        return Bins(edges)
    raise StatwrightError(
        f"{option('bins')} takes sqrt, a count from 1 to {MOST_BINS:,}, or rising edges such as "
        f"0,10,50; not {rule}."
    )


def bin_labels(column: Column, bins: Bins) -> list[str]:
    """What each bin holds, in words."""
    width = float(bins.edges[1] - bins.edges[0])
    spread = bins.step or width
    lasts = [float(f"{edge - bins.step:.14g}") for edge in bins.edges[1:].tolist()]
    if column.type == "date":
        # A bin of whole days is named by its first and last day.
        column, lasts = replace(column, has_time=width < 1), list(bins.edges[1:] - (width >= 1))
    ends = zip(bins.edges.tolist(), lasts, strict=False)
    return [" to ".join(dict.fromkeys(shown(column, end, spread) for end in own)) for own in ends]


def _pooled(groups: Groups[Tally]) -> Tally:
    first, *others = groups.parts.values()
    return abreast.pooled([first, *others]) if others else first


def histogram(
    column: Column,
    groups: Groups[Tally],
    rule: BinRule = None,
    *,
    density: bool = False,
    overlaid: bool = True,
) -> Drawing:
    """Unequal bins are always on a density scale, where area and not height shows the share."""
    pooled = _pooled(groups)
    bins = choose_bins(column, pooled, rule)
    widths = np.diff(bins.edges)
    density |= isinstance(rule, Sequence) and not np.allclose(widths, widths[0], rtol=1e-6, atol=0)
    labels, drawn = bin_labels(column, bins), bins.drawn_edges
    rows: list[Row] = []
    bars = []
    for label, tally in groups.parts.items():
        counts = bins.counts(tally)
        densities = counts / tally.n / widths
        low, high, whole = bins.edges[:-1], bins.edges[1:], counts.astype(np.int64)
        rows += groups.rows(label, low=low, high=high, count=whole, density=densities, bin=labels)
        tips = [f"{text}: {count:,.0f}" for text, count in zip(labels, counts, strict=True)]
        group = [label] * len(bins) if groups.by else None
        heights = densities if density else counts
        bars.append(Layer("bar", drawn[:-1], heights, drawn[1:], group=group, text=tips))
    x = axis_of(column, whole=pooled.is_whole, limits=(drawn[0], drawn[-1]))
    y = Axis("Density", zero=True) if density else Axis("Rows", "whole", zero=True)
    notes = groups.notes
    if outside := pooled.n - sum(pluck(rows, "count")):
        notes += (f"The bins leave out {words.counted(outside, 'value')}.",)
    heights = bins.counts(pooled) / widths
    fullest = [labels[at] for at in np.flatnonzero(heights >= heights.max() * (1 - 1e-9))]
    together = f", with the groups of {groups.by} taken together," * (len(bars) > 1)
    said = f"is highest at {fullest[0]}"
    if len(fullest) == len(labels) > 1:
        said = "is equally high in every bin"
    elif fullest[1:]:
        said = f"is equally high at {words.listing(fullest, most=3)}, and lower elsewhere"
    caption = replace(groups, others={}).scoped(f"the histogram of {column.name}{together} {said}.")
    title = groups.title(column.name)
    if len(bars) <= (_MOST_OVERLAID if overlaid else 1):
        layers = tuple(replace(bar, opacity=0.55 if len(bars) > 1 else None) for bar in bars)
        return Drawing(Chart(title, x, y, layers, groups.legend, caption), {"bins": rows}, notes)
    y = replace(y, limits=(0, 1.05 * max(pluck(rows, "density" if density else "count"))))
    charts = tuple(
        Chart(label, x, y, (replace(bar, group=None),))
        for label, bar in zip(groups.parts, bars, strict=True)
    )
    panels = Panels(title, charts, 2 if len(charts) in (2, 4) else 3, caption, has_shared_axes=True)
    return Drawing(panels, {"bins": rows}, notes)


def dots(column: Column, groups: Groups[Tally]) -> Drawing:
    """Stacked dots: one for each case, or for a round number of cases if the stacks are tall."""
    pooled = _pooled(groups)
    bins = fine_bins(pooled, 60)
    counts = {label: bins.counts(tally) for label, tally in groups.parts.items()}
    each = math.ceil(sum(counts.values(), np.zeros(len(bins))).max() / _TALLEST_STACK)
    each = next(d * 10**e for e in range(16) for d in (1, 2, 5) if d * 10**e >= each)
    rows: list[Row] = []
    marks: list[Row] = []
    stacked = np.zeros(len(bins), dtype=np.intp)
    for label, found in counts.items():
        for at in np.flatnonzero(found):
            place = groups.key(label) | {"value": bins.centres[at]}
            rows.append(place | {"count": int(found[at])})
            added = math.ceil(found[at] / each)
            marks += [place | {"height": (stacked[at] + k + 1) * each} for k in range(added)]
            stacked[at] += added
    layer = groups.layer("point", marks, "value", "height", opacity=1)
    y = Axis("Rows", "whole", limits=(0, each * max(int(stacked.max()) + 1, 10)))
    meaning = "one row" if each == 1 else f"up to {each:,} rows"
    caption = f"Each dot is {meaning}, placed by its {column.name}."
    chart = groups.chart(column.name, axis_of(column, whole=pooled.is_whole), y, caption, layer)
    return Drawing(chart, {"dots": rows}, groups.notes)
