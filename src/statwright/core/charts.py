"""Charts as data: a few marks on two axes, with no knowledge of how they are drawn.

Analyses bin their data first, so that a chart's size does not grow with the rows.
"""

from collections.abc import Collection
from dataclasses import field
from typing import Any, Literal

from statwright.core.frozen import frozen
from statwright.core.looks import Look

Values = Collection[Any]
Mark = Literal[
    "bar", "cell", "line", "step", "area", "band", "point", "rule", "tick", "arc", "text", "label",
    "footing",
]  # fmt: skip
CHANNELS = ("x", "y", "x2", "y2", "group", "value", "size", "text", "offset")
Tone = Literal["main", "accent", "ink", "muted"]


@frozen
class Axis:
    """An axis or a legend. ``labels`` makes it discrete, in that order.

    Dates are days since 1970. ``zero`` extends a number axis to zero, ``limits`` fixes its ends,
    and ``hidden`` leaves out its ticks and grid. A legend that ``is_graded`` runs light to dark.
    """

    title: str = ""
    scale: Literal["linear", "whole", "percent", "log", "date"] = "linear"
    labels: tuple[str, ...] = ()
    zero: bool = False
    limits: tuple[float, float] | None = None
    hidden: bool = False
    is_graded: bool = False


@frozen
class Layer:
    """One kind of mark, with a sequence of equal length for each channel that it uses.

    ``x2`` and ``y2`` give the far ends of a bar, cell, area or rule; a rule with only ``x`` or
    only ``y`` crosses the chart. ``group`` colours marks by the chart's legend, and ``value``
    shades them on the legend's number scale; otherwise they take the ``tone``. ``size`` sets a
    point's area or an arc's angle. ``text`` is what a text mark shows at its place and a label
    beside it, and any other mark's tooltip. A band is an area in steps, and a footing is text under
    the x axis, on the line that ``y`` numbers. ``offset`` moves a mark across its label's band, by
    that share of it. Marks that are not ``is_coloured`` use their group only to stand side by side.
    """

    mark: Mark
    x: Values | None = None
    y: Values | None = None
    x2: Values | None = None
    y2: Values | None = None
    group: Values | None = None
    value: Values | None = None
    size: Values | None = None
    text: Values | None = None
    offset: Values | None = None
    tone: Tone = "main"
    opacity: float | None = None
    dashed: bool = False
    side_by_side: bool = False
    is_coloured: bool = True


def ranges(
    labels: Values, middle: Values, low: Values, high: Values, **style: Any
) -> tuple[Layer, Layer]:
    """A point on its interval for each label."""
    points = Layer("point", middle, labels, opacity=1, **style)
    return Layer("rule", low, labels, high, **style), points


@frozen
class Chart:
    """Layers on shared axes. The ``caption`` says in words what the chart shows.

    ``height``, in pixels, is for a chart that needs more room than its axes tell.
    """

    title: str
    x: Axis
    y: Axis
    layers: tuple[Layer, ...]
    legend: Axis = Axis()
    caption: str = ""
    height: int | None = None
    look: Look = field(default_factory=Look)


@frozen
class Panels:
    """Small charts in a grid, filled row by row. They share one legend."""

    title: str
    charts: tuple[Chart, ...]
    columns: int
    caption: str = ""
    has_shared_axes: bool = False
    look: Look = field(default_factory=Look)


Figure = Chart | Panels
