"""The colours and type of charts. Each colour reads on both a light and a dark page."""

from typing import Any

from statwright.core.charts import Tone
from statwright.render.chart_layout import LINE

INK = "#1d2733"
FONT = "Inter, 'Segoe UI', Helvetica, Arial, 'Liberation Sans', sans-serif"
DIVERGING = ["#c4511f", "#f0b08a", "#f4f3f0", "#94bbe6", "#1f5fae"]
SEQUENTIAL = ["#eef3fa", "#94bbe6", "#1f5fae"]
DENSITY = ["rgba(59,127,212,0.16)", "rgba(59,127,212,0.55)", "rgba(40,104,196,1)"]

_GROUPS = [
    *("#3b7fd4", "#e8823a", "#2fa58b", "#c65fa6", "#d4b02f", "#7d6bd6"),
    *("#d9534f", "#62b8e0", "#86a83c", "#9c7356", "#f0a3b5", "#8a94a1"),
]
_GRADES = [
    *("#f2dc7a", "#cdd675", "#a2cc7c", "#74bf8c", "#48ae9e", "#2f99ac"),
    *("#3181b2", "#4568ae", "#5a4e9c"),
]


def tone(name: Tone, ink: str) -> str:
    return {"main": _GROUPS[0], "accent": _GROUPS[1], "muted": _GROUPS[-1], "ink": ink}[name]


def palette(count: int, *, graded: bool) -> list[str]:
    if graded and 2 < count <= len(_GRADES):
        return [_GRADES[round(at * (len(_GRADES) - 1) / (count - 1))] for at in range(count)]
    return _GROUPS[: max(count, 1)]


def configuration(ink: str) -> dict[str, Any]:
    """Vega-Lite's ``config``. Greys are the ink made faint, so that they follow the page."""
    text = {
        "labelColor": ink,
        "labelOpacity": 0.8,
        "labelFontSize": 11,
        "labelLimit": 0,
        "titleColor": ink,
        "titleFontSize": 11.5,
        "titleFontWeight": 600,
    }
    lines = {
        f"{part}{key}": value
        for part, opacity in (("grid", 0.08), ("domain", 0.3), ("tick", 0.3))
        for key, value in (("Color", ink), ("Opacity", opacity))
    }
    return {
        "font": FONT,
        "view": {"stroke": None},
        "axis": text | lines | {"titlePadding": 8, "labelPadding": 4, "labelLineHeight": LINE},
        "axisY": {"domain": False, "ticks": False},
        "legend": text | {"symbolOpacity": 1, "gradientThickness": 10, "titleLimit": 0},
        "title": {"color": ink, "anchor": "start", "fontSize": 14, "fontWeight": 600, "offset": 10},
    }
