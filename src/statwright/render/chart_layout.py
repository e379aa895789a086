"""How a chart's width is shared among its labels, its legend and its marks.

Long text is set on several lines, so that it is neither cut nor takes the marks' room.
"""

import re
from collections.abc import Iterable, Mapping
from unicodedata import east_asian_width

from statwright.core.charts import Chart, Layer
from statwright.core.frozen import frozen
from statwright.render.safe import visible

WIDTH, HEIGHT, NARROW = 520, 280, 440
LETTER, LINE = 6.2, 12
_ROW_HEIGHT, _MOST_LINES, _LEAST_PLOT = 26, 5, 130
Lines = Mapping[str, list[str]]


def wrapped(text: str, letters: float, most: int = _MOST_LINES) -> list[str]:
    """Lines that break after a space or within a name. What has no room goes from the middle.

    >>> wrapped("flipper_length_mm (per 10)", 16), wrapped("abcdefghijklm", 7, 1)
    (['flipper_length_', 'mm (per 10)'], ['abc…klm'])
    """
    text = visible(text)
    is_wide = any(east_asian_width(letter) == "W" for letter in text)
    size = max(int(letters / (1.8 if is_wide else 1)), 4)
    if len(text) <= size:
        return [text]
    if most == 1:
        return [f"{text[: (size - 1) // 2]}…{text[-(size // 2) :]}"]
    line = rf".{{1,{size}}}(?= |$)|.{{1,{size - 1}}}[_/:,-]|.{{1,{size}}}"
    lines = re.findall(rf" *({line})", text)
    return lines if len(lines) <= most else [*lines[: most - 1], f"…{text[1 - size :]}"]


def _each_wrapped(labels: Iterable[str], letters: float, most: int = _MOST_LINES) -> Lines:
    return {visible(label): wrapped(label, letters, most) for label in labels}


def _width_of(labels: Lines) -> float:
    return LETTER * max((len(line) for lines in labels.values() for line in lines), default=0)


def is_dodged(layer: Layer) -> bool:
    return layer.side_by_side and layer.group is not None


@frozen
class ChartLayout:
    """Each label's lines, and sizes in pixels.

    ``left`` is what the upright axis takes, and ``plot`` is about what remains for the marks.
    They need ``least_plot``. One entry of the legend is ``legend_entry`` wide.
    """

    height: int
    x: Lines
    y: Lines
    legend: Lines
    x_angle: int
    left: float
    plot: float
    least_plot: float
    legend_entry: float

    @classmethod
    def of(
        cls, chart: Chart, width: int, height: int | None, *, is_panel: bool = False
    ) -> "ChartLayout":
        """A panel's ``width`` is that of its marks alone. With no ``height``, rows set it."""
        y, height = _rows(chart, width, height, 18 if is_panel else min(0.36 * width / LETTER, 36))
        left = (_width_of(y) + 10 if y else 40) + 20 * bool(chart.y.title)
        legend = _each_wrapped(_legend_labels(chart), 22)
        is_shaded = any(layer.value is not None for layer in chart.layers)
        entry = 0 if chart.legend.hidden else _width_of(legend) + 34 if legend else 70 * is_shaded
        plot = width if is_panel else max(width - left - entry * (width >= NARROW), _LEAST_PLOT)
        x, angle = _columns(chart.x.labels, plot)
        is_lettered = any(layer.mark == "text" for layer in chart.layers)
        least = max(_LEAST_PLOT, len(x) * (32 if is_lettered else LINE))
        return cls(height, x, y, legend, angle, left, plot, least, entry)


def _legend_labels(chart: Chart) -> Iterable[str]:
    grouped = (layer.group for layer in chart.layers if layer.group is not None)
    return chart.legend.labels or {str(label) for group in grouped for label in group}


def _rows(chart: Chart, width: int, height: int | None, letters: float) -> tuple[Lines, int]:
    if not (count := len(chart.y.labels)):
        return {}, height or round(HEIGHT * min(1, width / WIDTH + 0.05))
    if height:
        most = max(1, min(height // count // LINE, _MOST_LINES))
        return _each_wrapped(chart.y.labels, letters * (1.25 if most == 1 else 1), most), height
    labels = _each_wrapped(chart.y.labels, letters)
    across = max((len(set(c.group or ())) for c in chart.layers if is_dodged(c)), default=1)
    row, gap = (min(56, max(_ROW_HEIGHT, 13 * across, 200 // count)), 9) if count <= 30 else (0, 4)
    return labels, count * max(row, LINE * max(map(len, labels.values())) + gap)


def _columns(labels: tuple[str, ...], plot: float) -> tuple[Lines, int]:
    """Labels lie flat if their words fit side by side, and else slant or stand upright."""
    if not labels:
        return {}, 0
    band = plot / len(labels)
    letters = (band - 6) / LETTER
    flat = _each_wrapped(labels, letters)
    longest = max(len(word) for label in labels for word in re.split(r"[ _/:,-]", label))
    if longest <= letters and max(map(len, flat.values())) <= 3:
        return flat, 0
    if band >= 1.5 * LINE and max(map(len, labels)) <= 20:
        return _each_wrapped(labels, 36), -40
    most = max(1, min(int(band // LINE), _MOST_LINES))
    return _each_wrapped(labels, max(22, 48 / most), most), -90
