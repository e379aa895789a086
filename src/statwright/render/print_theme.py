"""A chart for print. Groups differ in lightness and in shape or dash, so no reader needs hue."""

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
_FOR_FEW = {2: (0, 6), 3: (0, 5, 8), 4: (0, 3, 6, 7)}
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
    for layers in (chart["layer"] for chart in spec.get("concat", [spec])):
        for layer in layers:
            _restyle(layer["mark"], layer["encoding"])
        _colour_groups(layers)
        _shade_values(layers)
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


def _colour_groups(layers: list[Spec]) -> None:
    """The layers of a chart share one scale of colours, and one legend."""
    grouped = [own for own in layers if own["encoding"].get("color", {}).get("field") == "group"]
    kinds = {own["mark"]["type"] for own in grouped}
    of_areas = not kinds.isdisjoint(_AREAS)
    for mark, encoding in ((own["mark"], own["encoding"]) for own in grouped):
        colour = encoding["color"]
        labels, legend = colour["scale"]["domain"], colour["legend"] or {}
        colour["scale"]["range"] = palette(len(labels), of_areas=of_areas)
        if mark["type"] in _AREAS:
            legend["symbolOpacity"] = mark.get("opacity", 1)
        elif mark["type"] == "circle":
            mark |= {"type": "point", "filled": True}
            encoding["shape"] = _in_turn(colour, _SHAPES)
        elif mark["type"] == "line" and "strokeDash" not in mark:
            encoding["strokeDash"] = _in_turn(colour, _DASHES)
            if "circle" in kinds:
                legend["symbolStrokeWidth"] = 0
        if "line" in kinds and "circle" not in kinds:
            legend |= {"symbolType": "stroke", "symbolSize": 500, "symbolStrokeWidth": 2}


def _in_turn(colour: Spec, kinds: tuple[Any, ...]) -> Spec:
    labels = colour["scale"]["domain"]
    each = [kinds[at % len(kinds)] for at in range(len(labels))]
    return colour | {"scale": {"domain": labels, "range": each}}


def _shade_values(layers: list[Spec]) -> None:
    """One run from light to dark, since two hues of one darkness would hide a sign in grey."""
    colours = [own["encoding"].get("color", {}) for own in layers]
    for scale in (colour["scale"] for colour in colours if colour.get("field") == "value"):
        scale["range"] = ["#d9d9d9", BLACK] if scale.get("type") == "log" else _SHADES
        low, high = scale.get("domain", (0, 0))
        for colour in (colour for colour in colours if "condition" in colour and low < high):
            colour["condition"]["test"] = f"datum.value > {low + 0.6 * (high - low):.6g}"


def _restyle(mark: Spec, encoding: Spec) -> None:
    """The tones of marks that have no group, as greys."""
    is_muted = mark["color"] == theme.tone("muted", BLACK)
    is_main = mark["color"] == theme.tone("main", BLACK)
    if mark["type"] in _AREAS:
        mark["color"] = "#bdbdbd" if is_main else "#e8e8e8" if is_muted else "#555555"
        if encoding.get("color", {}).get("field") != "value":
            mark |= {"stroke": BLACK, "strokeWidth": 0.6}
            mark.pop("x2Offset", None)
    else:
        is_cloud = mark["type"] == "circle" and is_main and mark["opacity"] < 1
        mark["color"] = "#666666" if is_muted or is_cloud else BLACK
