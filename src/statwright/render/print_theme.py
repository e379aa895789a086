"""A chart for print. Groups differ in lightness and in shape or dash, so no reader needs hue."""

from collections.abc import Iterator
from typing import Any

from statwright.render import theme

Spec = dict[str, Any]

BLACK = "#000000"
# Each is lighter than the last. Blue and orange stay apart in every common colour blindness.
_DARK_TO_LIGHT = (
    *("#000000", "#06264d", "#0a3d75", "#14539a", "#7d5a14", "#2f7bbf"),
    *("#b87a1c", "#5ea3d8", "#e69f00", "#9cc6e8", "#f3cd7a", "#dbe9f5"),
)
# Lines and points must stand out from white paper, while bars have an outline.
_FOR_FEW = {2: (0, 8), 3: (0, 5, 8), 4: (0, 3, 6, 7)}
_FOR_FEW_AREAS = {2: (3, 10), 3: (2, 8, 11), 4: (1, 5, 8, 11)}
_SHADES = ["#ffffff", "#9cc6e8", "#2f7bbf", "#06264d"]
_SHAPES = (
    *("circle", "triangle-up", "square", "diamond", "cross", "triangle-down"),
    *("triangle-right", "triangle-left"),
)
_DASHES = ([1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [4, 4], [12, 3])
_AREAS = ("bar", "rect", "arc")


def for_print(spec: Spec) -> Spec:
    """The same Vega-Lite specification, changed in place."""
    for layer in _layers(spec):
        _restyle(layer["mark"], layer["encoding"], layer["data"]["values"])
    config = spec["config"] = theme.configuration(BLACK)
    config["axis"] |= {"grid": False, "labelOpacity": 1, "domainOpacity": 1, "tickOpacity": 1}
    config["axis"] |= {"titleFontWeight": 400}
    config["axisY"] = {}
    config["legend"] |= {"labelOpacity": 1, "titleFontWeight": 400}
    spec["background"] = "white"
    return spec


def palette(count: int, *, of_areas: bool) -> list[str]:
    last = len(_DARK_TO_LIGHT) - (1 if of_areas or count > 9 else 3)
    spread = (round(at * last / max(count - 1, 1)) for at in range(count))
    places = (_FOR_FEW_AREAS if of_areas else _FOR_FEW).get(count, spread)
    return [_DARK_TO_LIGHT[at] for at in places]


def _layers(spec: Spec) -> Iterator[Spec]:
    for chart in spec.get("concat", [spec]):
        yield from chart["layer"]
        # Layers share one scale of colours, so a chart that has any areas colours all as areas.
        marks = [(layer["mark"], layer["encoding"].get("color", {})) for layer in chart["layer"]]
        grouped = [(mark, colour) for mark, colour in marks if colour.get("field") == "group"]
        of_areas = any(mark["type"] in _AREAS for mark, _ in grouped)
        for _, colour in grouped:
            colour["scale"]["range"] = palette(len(colour["scale"]["domain"]), of_areas=of_areas)


def _restyle(mark: Spec, encoding: Spec, rows: list[Spec]) -> None:
    kind, colour = mark["type"], encoding.get("color", {})
    is_muted = mark["color"] == theme.tone("muted", BLACK)
    is_main = mark["color"] == theme.tone("main", BLACK)
    if kind in _AREAS:
        mark["color"] = "#bdbdbd" if is_main else "#e8e8e8" if is_muted else "#555555"
        if colour.get("field") != "value":
            mark |= {"stroke": BLACK, "strokeWidth": 0.6}
            mark.pop("x2Offset", None)
    else:
        mark["color"] = "#666666" if is_muted or (kind == "circle" and is_main) else BLACK
        mark["color"] = BLACK if mark.get("opacity") == 1 and not is_muted else mark["color"]
    if colour.get("field") == "value":
        # One run from light to dark, since two hues of one darkness would hide a sign in grey.
        is_count = colour["scale"].get("type") == "log"
        colour["scale"]["range"] = ["#d9d9d9", BLACK] if is_count else _SHADES
    elif "condition" in colour and min((row["value"] or 0 for row in rows), default=0) < 0:
        colour["condition"]["test"] = colour["condition"]["test"].replace("abs", "")
    elif colour.get("field") == "group":
        _mark_groups(mark, encoding, colour)


def _mark_groups(mark: Spec, encoding: Spec, colour: Spec) -> None:
    labels = colour["scale"]["domain"]

    def by_group(kinds: tuple[Any, ...]) -> Spec:
        each = [kinds[at % len(kinds)] for at in range(len(labels))]
        return colour | {"scale": {"domain": labels, "range": each}}

    if mark["type"] == "circle":
        mark |= {"type": "point", "filled": True}
        encoding["shape"] = by_group(_SHAPES)
    elif mark["type"] == "line" and "strokeDash" not in mark:
        encoding["strokeDash"] = by_group(_DASHES)
