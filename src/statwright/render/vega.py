"""Charts as Vega-Lite specifications.

Data fields have fixed names, and the user's text appears only as values and titles. It can
therefore never be read as a field path or an expression.
"""

import math
from typing import Any

from statwright.core import words
from statwright.core.charts import CHANNELS, Axis, Chart, Figure, Layer, Panels
from statwright.render import theme
from statwright.render.print_theme import BLACK, for_print
from statwright.render.safe import visible

Spec = dict[str, Any]

WIDTH, HEIGHT = 520, 280
_ROW_HEIGHT = 26
_MILLISECONDS_A_DAY = 86_400_000
_MARKS: dict[str, Spec] = {
    "bar": {"type": "bar"},
    "cell": {"type": "rect"},
    "line": {"type": "line", "strokeWidth": 2, "strokeJoin": "round"},
    "step": {"type": "line", "strokeWidth": 2, "interpolate": "step-after"},
    "area": {"type": "area", "opacity": 0.2},
    "band": {"type": "area", "opacity": 0.15, "interpolate": "step-after"},
    "point": {"type": "circle", "size": 32, "opacity": 0.75},
    "rule": {"type": "rule", "strokeWidth": 1.5},
    "tick": {"type": "tick", "thickness": 2, "opacity": 1},
    "arc": {"type": "arc"},
    "text": {"type": "text", "fontSize": 11},
    "label": {"type": "text", "fontSize": 12},
    "footing": {"type": "text", "fontSize": 11, "dy": {"expr": "46 + 15 * datum.y"}},
}


def specification(figure: Figure, *, on_page: bool, width: int = WIDTH) -> Spec:
    """On a page a chart takes the text's colour and has no title, since the page gives one."""
    is_print = figure.look.theme == "print"
    ink = BLACK if is_print else "currentColor" if on_page else theme.INK
    if isinstance(figure, Panels):
        side = max(110, min(320, 760 // figure.columns))
        charts = [
            _chart(chart, ink, side, round(side * 0.8), small=True) for chart in figure.charts
        ]
        titled = [
            spec | {"title": {"text": visible(chart.title), "fontSize": 12}}
            if chart.title
            else spec
            for spec, chart in zip(charts, figure.charts, strict=True)
        ]
        spec: Spec = {"concat": titled, "columns": figure.columns, "spacing": 14}
        if figure.has_shared_axes:
            _share_axes(spec, figure)
    else:
        spec = _chart(figure, ink, width, figure.height or _height(figure, width), small=False)
        spec["autosize"] = {"type": "fit-x", "contains": "padding"}
    spec["config"] = theme.configuration(ink)
    spec["background"] = "transparent" if on_page else "white"
    spec["padding"] = 4 if on_page else 14
    if figure.title and not on_page:
        spec["title"] = {"text": visible(figure.title), "frame": "bounds", "limit": 900}
    return for_print(spec) if is_print else spec


def _share_axes(spec: Spec, panels: Panels) -> None:
    """Only the panels at the left label y, and only the lowest of each column names x."""
    spec["resolve"] = {"scale": {"x": "shared", "y": "shared"}}
    for at, (own, chart) in enumerate(zip(spec["concat"], panels.charts, strict=True)):
        if chart.y.labels:
            own["height"] = min(_height(chart, own["width"]), 2 * own["height"])
        for encoding in (layer["encoding"] for layer in own["layer"]):
            x, y = (encoding.get(side, {}).get("axis") or {} for side in "xy")
            if at % panels.columns:
                y |= {"title": None, "labels": False}
            is_lowest = at + panels.columns >= len(panels.charts)
            x["title"] = visible(chart.x.title) if is_lowest else None


def _height(chart: Chart, width: int) -> int:
    if not chart.y.labels:
        return round(HEIGHT * min(1, width / WIDTH + 0.05))
    count = len(chart.y.labels)
    across = max((len(set(c.group or ())) for c in chart.layers if _dodged(c)), default=1)
    row = min(56, max(_ROW_HEIGHT, 13 * across, 200 // count))
    return count * (row if count <= 30 else 16)


def _dodged(layer: Layer) -> bool:
    return layer.side_by_side and layer.group is not None


def _chart(chart: Chart, ink: str, width: int, height: int, *, small: bool) -> Spec:
    layers = [_layer(layer, chart, ink, small=small) for layer in chart.layers]
    spec: Spec = {"width": width, "height": height, "layer": layers}
    if any(layer.offset is not None for layer in chart.layers):
        spec["resolve"] = {"scale": {"yOffset": "independent"}}
    return spec


def _layer(layer: Layer, chart: Chart, ink: str, *, small: bool) -> Spec:
    axes = {"x": chart.x, "x2": chart.x, "y": chart.y, "y2": chart.y}
    fields = {
        name: [_datum(value, axes.get(name)) for value in given]
        for name in CHANNELS
        if (given := getattr(layer, name)) is not None
    }
    rows = [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]
    mark = _MARKS[layer.mark] | {"color": theme.tone(layer.tone, ink), "aria": False}
    encoding: Spec = {}
    for name in ("x", "y"):
        if name in fields:
            encoding[name] = _position(name, axes[name], small=small)
        if f"{name}2" in fields:
            encoding[f"{name}2"] = {"field": f"{name}2"}
    if chart.x.hidden and chart.y.hidden:
        encoding["x"]["axis"] = encoding["y"]["axis"] = None
    if layer.opacity is not None:
        mark["opacity"] = layer.opacity
    if layer.dashed:
        mark["strokeDash"] = [5, 4]
    if (chart.x.limits or chart.y.limits) and mark["type"] not in ("circle", "text"):
        mark["clip"] = True
    if "text" in fields:
        encoding["text" if mark["type"] == "text" else "tooltip"] = {"field": "text"}
    _colour(layer, chart.legend, fields, encoding)
    _shape(layer, chart, rows, mark, encoding, small=small)
    if not layer.is_coloured:
        encoding.pop("color", None)
    return {"data": {"values": rows}, "mark": mark, "encoding": encoding}


def _datum(value: Any, axis: Axis | None) -> Any:
    if isinstance(value, str):
        return _label(value)
    if value is None or not math.isfinite(value):
        return None
    if axis is not None and axis.scale == "date":
        return round(value * _MILLISECONDS_A_DAY)
    return float(f"{value:.12g}")


def _label(text: str) -> str:
    """Vega keys plain objects by label, so a name that every object has gets an unseen suffix."""
    inherited = text in ("constructor", "toString", "valueOf", "hasOwnProperty", "isPrototypeOf")
    inherited |= text in ("toLocaleString", "propertyIsEnumerable") or text.startswith("__")
    return visible(text) + ("\u200b" if inherited else "")


def _position(name: str, axis: Axis, *, small: bool) -> Spec:
    guide: Spec = {"title": words.shortened(visible(axis.title), 26 if small else 70) or None}
    channel: Spec = {"field": name, "axis": guide}
    if axis.hidden:
        guide |= {"labels": False, "ticks": False, "grid": False, "domain": name == "x"}
    if axis.labels:
        crowded = name == "x" and len(axis.labels) * (max(map(len, axis.labels)) + 1) > 44
        if name == "y" and not small and _read_alike(axis.labels):
            guide["labelLimit"] = 280
        guide |= {"labelAngle": -40 if crowded else 0, "ticks": False, "grid": False}
        return channel | {"type": "nominal", "scale": {"domain": list(map(_label, axis.labels))}}
    scale: Spec = {"zero": axis.zero}
    guide |= {"tickCount": 3 if small else 6, "labelOverlap": "greedy", "labelSeparation": 6}
    if axis.limits:
        scale |= {"domain": [_datum(end, axis) for end in axis.limits], "nice": False}
    if axis.scale == "date":
        scale.pop("zero")
        return channel | {"type": "temporal", "scale": scale | {"type": "utc"}}
    if axis.scale == "log":
        scale = {key: value for key, value in scale.items() if key != "zero"} | {"type": "log"}
    if axis.scale == "percent":
        guide["format"] = "~%"
    else:
        guide["labelExpr"] = _tick_labels(axis)
    return channel | {"type": "quantitative", "scale": scale, "stack": None}


def _read_alike(labels: tuple[str, ...]) -> bool:
    """Whether two labels would look the same when cut to the usual length."""
    return len({label[:18] for label in labels}) < len(labels)


def _tick_labels(axis: Axis) -> str:
    """Group digits only from five up, so that years read as years."""
    value = "datum.value"
    label = f"format({value}, abs({value}) >= 10000 ? ',.12~g' : '.12~g')"
    if axis.scale == "log":
        # Vega blanks the labels of those ticks that would crowd.
        return f"datum.label ? {label} : ''"
    return f"{value} % 1 ? '' : {label}" if axis.scale == "whole" else label


def _colour(layer: Layer, legend: Axis, fields: Spec, encoding: Spec) -> None:
    guide: Spec | None = None if legend.hidden else {"title": visible(legend.title) or None}
    if "group" in fields:
        labels = [*map(_label, legend.labels)] or list(dict.fromkeys(fields["group"]))
        scale = {"domain": labels, "range": theme.palette(len(labels))}
        encoding["color"] = {"field": "group", "type": "nominal", "scale": scale, "legend": guide}
    elif "value" in fields and layer.mark == "text":
        # Text over shaded cells is white on the dark ones.
        top = max(map(abs, legend.limits or [value or 0 for value in fields["value"]]))
        dark = {"test": f"abs(datum.value) > {0.62 * top:.6g}", "value": "white"}
        encoding["color"] = {"condition": dark, "value": theme.INK}
    elif "value" in fields:
        diverging = legend.limits is not None and legend.limits[0] < 0
        shades: Spec = {"range": theme.DIVERGING if diverging else theme.SEQUENTIAL}
        shades["interpolate"] = "rgb"
        if legend.limits:
            shades["domain"] = list(legend.limits)
        if legend.scale == "log":
            shades |= {"type": "log", "range": theme.DENSITY}
        if guide is not None:
            guide["format"] = "~%" if legend.scale == "percent" else "~s" * (legend.scale == "log")
        encoding["color"] = {
            "field": "value",
            "type": "quantitative",
            "scale": shades,
            "legend": guide,
        }


def _shape(
    layer: Layer, chart: Chart, rows: list[Spec], mark: Spec, encoding: Spec, *, small: bool
) -> None:
    """What each kind of mark needs beyond its position and colour."""
    band = "y" if chart.y.labels else "x" if chart.x.labels else None
    if layer.mark == "arc":
        for position, row in enumerate(rows):
            row["order"] = position
        encoding["theta"] = {"field": "size", "type": "quantitative", "stack": True}
        encoding["order"] = {"field": "order", "type": "quantitative"}
    elif layer.size is not None:
        scale = {"range": [12, 120 if small else 420], "zero": False}
        encoding["size"] = {"field": "size", "type": "quantitative", "scale": scale, "legend": None}
    elif layer.mark == "point" and small:
        mark["size"] = 12
    if layer.mark == "footing":
        encoding["y"] = {"value": "height"}
    if layer.mark == "label":
        # Each points towards the middle, where there is room.
        places = [row["x"] for row in rows]
        right = f"datum.x > {(min(places) + max(places)) / 2:.6g}"
        mark |= {
            "align": {"expr": f"{right} ? 'right' : 'left'"},
            "dx": {"expr": f"{right} ? -13 : 13"},
        }
    if layer.mark in ("line", "step", "area") and band:
        encoding[band]["sort"] = None
    if layer.mark == "bar" and band is None:
        mark["type"] = "rect"
        if layer.x2 is not None and len(rows) <= (30 if small else 100):
            mark["x2Offset"] = -1
        if layer.y2 is None:
            encoding["y2"] = {"datum": 0}
    if band and _dodged(layer):
        domain = encoding["color"]["scale"]["domain"]
        encoding[f"{band}Offset"] = {"field": "group", "scale": {"domain": domain}}
    elif band and layer.offset is not None:
        scale = {"domain": [-0.5, 0.5]}
        encoding[f"{band}Offset"] = {"field": "offset", "type": "quantitative", "scale": scale}
        mark["size"] = 9 if small else 16
    elif band and layer.mark in ("bar", "tick"):
        mark["height" if band == "y" else "width"] = {"band": 0.72}
