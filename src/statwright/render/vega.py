"""Charts as Vega-Lite specifications.

Data fields have fixed names, and the user's text appears only as values and titles. It can
therefore never be read as a field path or an expression.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from statwright.core.charts import CHANNELS, Axis, Chart, Figure, Layer, Panels
from statwright.render import theme
from statwright.render.chart_layout import LINE, NARROW, WIDTH, ChartLayout, is_dodged, wrapped
from statwright.render.print_theme import BLACK, for_print
from statwright.render.safe import visible

Spec = dict[str, Any]

_TITLE_LETTER, _LEAST_PANEL = 6.8, 90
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
        spec, layouts = _panels(figure, ink, width, on_page=on_page)
    else:
        height = figure.height if on_page else _height_in_picture(figure, width)
        layouts = [ChartLayout.of(figure, width, height)]
        spec = _chart(figure, ink, width, layouts[0], small=False)
        spec["autosize"] = {"type": "fit-x", "contains": "padding"}
    spec["config"] = theme.configuration(ink)
    spec["background"] = "transparent" if on_page else "white"
    spec["padding"] = 4 if on_page else 14
    if figure.title and not on_page:
        spec["title"] = {"text": visible(figure.title), "frame": "bounds", "limit": 900}
    spec = for_print(spec) if is_print else spec
    _make_room(spec, layouts, width)
    return spec


def _height_in_picture(chart: Chart, width: int) -> int | None:
    """About what the titles and the axis below leave of a height that was asked for."""
    if not chart.look.height:
        return chart.height
    n_lines = sum(len(wrapped(text, width / 9)) for text in (chart.title, chart.x.title) if text)
    return max(round(96 * chart.look.height) - 50 - 17 * n_lines, LINE)


def page_specifications(figure: Figure, width: int) -> list[Spec]:
    """One for this width, and one for a phone's that borrows the first's data.

    Each says in ``usermeta`` the least width in which it can be read.
    """
    wide, narrow = (specification(figure, on_page=True, width=own) for own in (width, 320))
    for chart in narrow.get("concat", [narrow]):
        for layer in chart["layer"]:
            del layer["data"]
    return [wide, narrow]


def _make_room(spec: Spec, layouts: Sequence[ChartLayout], width: int) -> None:
    """Labels are looked up in tables of their lines. A narrow chart has its legend above."""
    spec["params"] = [
        {
            "name": f"{guide}_lines",
            "value": {
                _label(label): lines
                for layout in layouts
                for label, lines in getattr(layout, guide).items()
                if lines != [label]
            },
        }
        for guide in ("x", "y", "legend")
    ]
    left, entry = (max(getattr(own, part) for own in layouts) for part in ("left", "legend_entry"))
    marks = layouts[0].least_plot if "layer" in spec else _LEAST_PANEL * spec["columns"]
    spec["usermeta"] = {
        "least": left + marks if width < NARROW else max(left + marks + entry, NARROW)
    }
    if width < NARROW:
        columns = max(1, int((width - left) // (entry or 1)))
        above = {"orient": "top", "columns": columns, "offset": 6, "gradientLength": 120}
        spec["config"]["legend"] |= above


def _panels(
    panels: Panels, ink: str, width: int, *, on_page: bool
) -> tuple[Spec, list[ChartLayout]]:
    """On a narrow page they go one below another, unless they are the cells of a matrix."""
    if on_page and width < NARROW and any(chart.title for chart in panels.charts):
        titles = (own.title for chart in panels.charts for own in (chart, chart.x, chart.y))
        is_brief = max(map(len, titles)) <= 30 and not panels.charts[0].y.labels
        is_paired = panels.has_shared_axes and is_brief
        panels = replace(panels, columns=min(panels.columns, 1 + is_paired))
    room = (width - 100) // panels.columns if on_page else 760 // panels.columns
    side, layouts, charts = max(110, min(320, room)), [], []
    for chart in panels.charts:
        may_grow = on_page and chart.y.labels
        layout = ChartLayout.of(chart, side, None if may_grow else round(0.8 * side), is_panel=True)
        if panels.has_shared_axes and chart.y.labels and not on_page:
            rows = ChartLayout.of(chart, side, None, is_panel=True).height
            layout = replace(layout, height=min(rows, 2 * layout.height))
        title = {"text": _title(chart.title, side), "fontSize": 12}
        own = _chart(chart, ink, side, layout, small=True)
        charts.append(own | {"title": title} if chart.title else own)
        layouts.append(layout)
    spec: Spec = {"concat": charts, "columns": panels.columns, "spacing": 14}
    if panels.has_shared_axes:
        _share_axes(spec, panels)
    return spec, layouts


def _share_axes(spec: Spec, panels: Panels) -> None:
    """Only the panels at the left label y, and only the lowest of each column names x."""
    spec["resolve"] = {"scale": {"x": "shared", "y": "shared"}}
    for at, own in enumerate(spec["concat"]):
        for encoding in (layer["encoding"] for layer in own["layer"]):
            x, y = (encoding.get(side, {}).get("axis") or {} for side in "xy")
            if at % panels.columns:
                y |= {"title": None, "labels": False}
            if at + panels.columns < len(panels.charts):
                x["title"] = None


def _title(text: str, room: float) -> str | list[str] | None:
    lines = wrapped(text, room / _TITLE_LETTER)
    return lines if lines[1:] else lines[0] or None


def _chart(chart: Chart, ink: str, width: int, layout: ChartLayout, *, small: bool) -> Spec:
    chart = replace(chart, x=_in_years(chart, "x"), y=_in_years(chart, "y"))
    layers = [_layer(layer, chart, ink, layout, small=small) for layer in chart.layers]
    spec: Spec = {"width": width, "height": layout.height, "layer": layers}
    if any(layer.offset is not None for layer in chart.layers):
        spec["resolve"] = {"scale": {"yOffset": "independent"}}
    return spec


def _in_years(chart: Chart, side: str) -> Axis:
    """An axis whose values could be years has ticks at whole numbers only."""
    axis: Axis = getattr(chart, side)
    if axis.scale != "linear" or axis.labels:
        return axis
    each = (getattr(layer, side) for layer in chart.layers if layer.mark != "footing")
    values = axis.limits or [v for own in each if own is not None for v in own if v is not None]
    low, high = min(values, default=0), max(values, default=0)
    return replace(axis, scale="whole") if 1000 <= low <= high - 1 < 3000 else axis


def _layer(layer: Layer, chart: Chart, ink: str, layout: ChartLayout, *, small: bool) -> Spec:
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
            encoding[name] = _position(name, axes[name], layout, small=small)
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


def _position(name: str, axis: Axis, layout: ChartLayout, *, small: bool) -> Spec:
    room = layout.plot if name == "x" else max(layout.height, 0 if small else 160)
    guide: Spec = {"title": _title(axis.title, room)}
    channel: Spec = {"field": name, "axis": guide}
    if axis.hidden:
        guide |= {"labels": False, "ticks": False, "grid": False, "domain": name == "x"}
    if axis.labels:
        angle, lines = layout.x_angle if name == "x" else 0, _lines_of(name)
        guide |= {"labelExpr": lines, "labelAngle": angle, "ticks": False, "grid": False}
        if name == "y" or angle == -90:
            guide["labelOffset"] = {"expr": f"{LINE / 2} * (1 - length({lines}))"}
        return channel | {"type": "nominal", "scale": {"domain": list(map(_label, axis.labels))}}
    scale: Spec = {"zero": axis.zero}
    overlap = "greedy" if axis.scale == "log" else "parity"
    guide |= {
        "tickCount": 3 if small or room < 200 else 6,
        "labelOverlap": overlap,
        "labelSeparation": 6,
    }
    if axis.limits:
        scale |= {"domain": [_datum(end, axis) for end in axis.limits], "nice": False}
    if axis.scale == "date":
        scale.pop("zero")
        # A month names its year, since the tick of January may have no room.
        guide["format"] = {"quarter": "%b %Y", "month": "%b %Y"}
        return channel | {"type": "temporal", "scale": scale | {"type": "utc"}}
    if axis.scale == "log":
        scale = {key: value for key, value in scale.items() if key != "zero"} | {"type": "log"}
    if axis.scale == "percent":
        guide["format"] = "~%"
    else:
        guide["labelExpr"] = _tick_labels(axis)
    if axis.scale == "whole":
        guide["tickMinStep"] = 1
    return channel | {"type": "quantitative", "scale": scale, "stack": None}


def _lines_of(guide: str) -> str:
    return f"{guide}_lines[datum.value] || [datum.label]"


def _tick_labels(axis: Axis) -> str:
    """Group digits only from five up, so that years read as years."""
    value = "datum.value"
    label = f"format({value}, abs({value}) >= 10000 ? ',.15~g' : '.12~g')"
    if axis.scale == "log":
        # Vega blanks the labels of those ticks that would crowd.
        return f"datum.label ? {label} : ''"
    return f"{value} % 1 ? '' : {label}" if axis.scale == "whole" else label


def _colour(layer: Layer, legend: Axis, fields: Spec, encoding: Spec) -> None:
    guide: Spec | None = None if legend.hidden else {"title": _title(legend.title, 150)}
    if "group" in fields:
        labels = [*map(_label, legend.labels)] or list(dict.fromkeys(fields["group"]))
        scale = {"domain": labels, "range": theme.palette(len(labels), graded=legend.is_graded)}
        guide = guide and guide | {"labelExpr": _lines_of("legend")}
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
            is_share, plain = legend.scale == "percent", replace(legend, scale="linear")
            guide |= {"format": "~%"} if is_share else {"labelExpr": _tick_labels(plain)}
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
    if band and is_dodged(layer):
        domain = encoding["color"]["scale"]["domain"]
        encoding[f"{band}Offset"] = {"field": "group", "scale": {"domain": domain}}
    elif band and layer.offset is not None:
        scale = {"domain": [-0.5, 0.5]}
        encoding[f"{band}Offset"] = {"field": "offset", "type": "quantitative", "scale": scale}
        mark["size"] = 9 if small else 16
    elif band and layer.mark in ("bar", "tick"):
        mark["height" if band == "y" else "width"] = {"band": 0.72}
