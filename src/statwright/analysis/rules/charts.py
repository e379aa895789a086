"""The chart of support and confidence, and the graph of the items that rules link."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from statwright.charting.common import pluck
from statwright.core import words
from statwright.core.charts import Axis, Chart, Layer, Tone
from statwright.core.rows import Row
from statwright.numerics.graphs import laid_out

_MOST_POINTS, _MOST_ITEMS = 1500, 45
_ROW_HEIGHT, _HEIGHTS = 26, (280, 690)
_TONES: dict[bool, tuple[Tone, float]] = {False: ("muted", 0.35), True: ("main", 0.9)}


def _tip(rule: Row) -> str:
    sides = (", ".join(rule[side]) for side in ("antecedent", "consequent"))
    return f"{' → '.join(sides)} (lift {words.number(rule['lift'], 3)})"


def scatter(rules: Sequence[Row]) -> Chart:
    """Past a limit, rules are taken at even steps down the list."""
    layers, drawn = [], 0
    for supported, (tone, opacity) in _TONES.items():
        some = [rule for rule in rules if rule["supported"] == supported]
        if some := some[:: len(some) // _MOST_POINTS + 1]:
            x, y, tips = pluck(some, "support"), pluck(some, "confidence"), [*map(_tip, some)]
            layers.append(Layer("point", x, y, text=tips, tone=tone, opacity=opacity))
            drawn += len(some)
    caption = "Each point is a rule: blue if it is supported, and grey if it is not."
    if drawn < len(rules):
        caption += f" {drawn:,} of the {len(rules):,} are drawn, from all along the list."
    across = Axis("Support", "percent", zero=True)
    up = Axis("Confidence", "percent", limits=(0, 1))
    return Chart("Support and confidence", across, up, tuple(layers), caption=caption)


def _leading(rules: Sequence[Row]) -> tuple[list[str], dict[tuple[int, int], Row]]:
    """As many items as there is room for, and the first rule that links each pair of them."""
    places: dict[str, int] = {}
    links: dict[tuple[int, int], Row] = {}
    for rule in rules:
        sides = rule["antecedent"], rule["consequent"]
        if len({*places, *sides[0], *sides[1]}) <= _MOST_ITEMS:
            numbered = [[places.setdefault(item, len(places)) for item in side] for side in sides]
            for pair in product(*numbered):
                links.setdefault((min(pair), max(pair)), rule)
    return list(places), links


def graph(rules: Sequence[Row], counts: dict[str, int], noun: str) -> Chart:
    """Each item has a line of the chart to itself, so that labels never overlap."""
    items, links = _leading(rules)
    start, end = ends = np.array(list(links)).T
    x, along = laid_out(len(items), ends)
    y, reasons = along.argsort().argsort(), [*map(_tip, links.values())]
    tips = [f"{item}: {words.counted(counts[item], noun)}" for item in items]
    layers = (
        Layer("rule", x[start], y[start], x[end], y[end], text=reasons, tone="muted", opacity=0.45),
        Layer("point", x, y, size=[counts[item] for item in items], text=tips, opacity=1),
        Layer("label", x, y, text=[words.shortened(item, 30) for item in items], tone="ink"),
    )
    caption = "A line joins items on the two sides of a supported rule. "
    caption += f"Larger points are in more {noun}s."
    if len(items) >= _MOST_ITEMS - 1:
        caption += f" There is room for the {len(items)} items of the leading rules."
    axes = Axis(limits=(-0.05, 1.05), hidden=True), Axis(limits=(-1, len(items)), hidden=True)
    height = int(np.clip(_ROW_HEIGHT * (len(items) + 1), *_HEIGHTS))
    return Chart("Items that go together", *axes, layers, caption=caption, height=height)
