"""What a user may set on any drawn chart: its titles, its limits and its scales."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import field, replace
from datetime import date, datetime, timedelta
from itertools import compress
from math import isfinite, log10
from typing import Any, Literal

from statwright.core import words
from statwright.core.charts import CHANNELS, Axis, Chart, Figure, Layer, Panels
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.looks import Look
from statwright.core.spelling import option

Side = Literal["x", "y"]
Limit = float | str | date | None
_SIDES: tuple[Side, Side] = ("x", "y")
_MARGIN = 0.04


@frozen
class Framing:
    """What is None or empty stays as it was drawn."""

    title: str | None = None
    x_title: str | None = None
    y_title: str | None = None
    legend_title: str | None = None
    x_limits: Sequence[Limit] = ()
    y_limits: Sequence[Limit] = ()
    log: Sequence[Side] = ()
    look: Look = field(default_factory=Look)


def framed(figure: Figure, framing: Framing) -> Figure:
    if _has_own_axes(figure) and (framing.x_limits or framing.y_limits or framing.log):
        raise StatwrightError("Each panel of this chart has axes of its own, so none can be set.")
    for side in _SIDES:
        if side in framing.log:
            figure = _on_log_scale(figure, side)
        if limits := getattr(framing, f"{side}_limits"):
            figure = _within(figure, side, limits)
    for axis in (*_SIDES, "legend"):
        if (title := getattr(framing, f"{axis}_title")) is not None:
            figure = with_axis(figure, axis, title=title)
    title = figure.title if framing.title is None else framing.title
    return replace(figure, title=title, look=framing.look)


def _has_own_axes(figure: Figure) -> bool:
    return len({(chart.x.title, chart.y.title) for chart in _charts_of(figure)}) > 1


def _charts_of(figure: Figure) -> tuple[Chart, ...]:
    return figure.charts if isinstance(figure, Panels) else (figure,)


def with_axis(figure: Figure, side: str, **changes: Any) -> Figure:
    def changed(chart: Chart) -> Chart:
        axis: dict[str, Any] = {side: replace(getattr(chart, side), **changes)}
        return replace(chart, **axis)

    return _each_chart(figure, changed)


def from_logarithms(figure: Figure, side: Side) -> Figure:
    """A chart that was drawn from a column's logarithms, on an axis in the column's own units."""

    def raised(layer: Layer) -> Layer:
        own = {name: getattr(layer, name) for name in (side, f"{side}2")}
        moved: dict[str, Any] = {
            n: [10.0**v for v in vs] for n, vs in own.items() if vs is not None
        }
        return replace(layer, **moved)

    limits = _axis(figure, side).limits
    limits = limits and (10 ** limits[0], 10 ** limits[1])
    return with_axis(_each_layer(figure, raised), side, scale="log", limits=limits)


def _on_log_scale(figure: Figure, side: Side) -> Figure:
    axis, refused = _measured_axis(figure, side, "log"), f"Cannot draw {option('log', side)}"
    bars = [layer for layer in _layers(figure) if layer.mark == "bar"]
    if any(getattr(layer, f"{side}2") is None for layer in bars):
        raise StatwrightError(
            f"{refused}: a bar starts at 0, which a log scale lacks. Use {option('kind', 'dot')} "
            f"for amounts, or {option('kind', 'density')} for a distribution."
        )
    if axis.scale == "date":
        raise StatwrightError(f"{refused}: that axis has dates.")
    low, high = _extent(figure, side)
    if low <= 0:
        raise StatwrightError(
            f"{refused}: the chart reaches {words.number(low)} there, and a log scale has only "
            "values above 0."
        )
    margin = 10 ** (_MARGIN * (log10(high / low) or 1))
    limits = axis.limits if axis.scale == "log" and axis.limits else (low / margin, high * margin)
    return with_axis(figure, side, scale="log", zero=False, limits=limits)


def _within(figure: Figure, side: Side, given: Sequence[Limit]) -> Figure:
    """The view is cut, and no figure changes. Points beyond it are counted in the caption."""
    name = f"{side}_limits"
    axis = _measured_axis(figure, side, name)
    if len(given) != 2:
        raise StatwrightError(f"{option(name)} takes a lower and an upper end, such as 0,100.")
    least, most = _extent(figure, side)
    margin = _MARGIN * (most - least)
    usual = axis.limits or (min(0, least) if axis.zero else least - margin, most + margin)
    low, high = (
        own if end is None else _position(end, axis, name)
        for end, own in zip(given, usual, strict=True)
    )
    if low >= high or (axis.scale == "log" and low <= 0):
        wanted = "above 0, on a log scale, and " * (axis.scale == "log")
        raise StatwrightError(f"The lower end of {option(name)} must be {wanted}below the upper.")
    if low > most or high < least:
        raise StatwrightError(f"{option(name)} leaves all of the chart out of view.")

    def seen(layer: Layer) -> Layer:
        if layer.mark not in ("point", "text", "label", "footing", "tick"):
            return layer
        if (places := getattr(layer, side)) is None or (layer.mark, side) == ("footing", "y"):
            return layer
        kept = [not (place < low or place > high) for place in places]
        own = {n: values for n in CHANNELS if (values := getattr(layer, n)) is not None}
        cut: dict[str, Any] = {n: list(compress(values, kept)) for n, values in own.items()}
        return replace(layer, **cut)

    cut = with_axis(_each_layer(figure, seen), side, limits=(low, high), zero=False)
    if not (hidden := _count_points(figure) - _count_points(cut)):
        return cut
    said = f"The limits of {side} leave {words.counted(hidden, 'point')} out of view."
    return replace(cut, caption=f"{cut.caption} {said}")


def _position(end: float | str | date, axis: Axis, name: str) -> float:
    """An end as the axis shows it: a date, a percentage or a number."""
    text = words.label_of(end)
    try:
        if axis.scale == "date":
            return (datetime.fromisoformat(text) - datetime(1970, 1, 1)) / timedelta(days=1)
        if isfinite(value := float(text.removesuffix("%"))):
            return value / 100 if axis.scale == "percent" else value
    except (ValueError, TypeError):
        pass
    wanted = "dates such as 2024-01-31" if axis.scale == "date" else "numbers"
    raise StatwrightError(f"{option(name)} takes {wanted} on this chart, not {words.quoted(text)}.")


def _axis(figure: Figure, side: Side) -> Axis:
    return getattr(_charts_of(figure)[0], side)


def _measured_axis(figure: Figure, side: Side, name: str) -> Axis:
    if _axis(figure, side).labels or not any(_positions(figure, side)):
        other: Side = "y" if side == "x" else "x"
        has_numbers = not _axis(figure, other).labels and any(_positions(figure, other))
        hint = f" Its numbers run along {other}." * has_numbers
        raise StatwrightError(
            f"{option(name)} needs an axis of numbers, and this chart has none along {side}.{hint}"
        )
    return _axis(figure, side)


def _positions(figure: Figure, side: Side) -> Iterator[list[float]]:
    for layer in _layers(figure):
        for values in (getattr(layer, side), getattr(layer, f"{side}2")):
            if values is not None and (layer.mark, side) != ("footing", "y"):
                yield [value for value in values if isfinite(value)]


def _extent(figure: Figure, side: Side) -> tuple[float, float]:
    values = [value for own in _positions(figure, side) for value in own]
    return min(values), max(values)


def _count_points(figure: Figure) -> int:
    points = (layer for layer in _layers(figure) if layer.mark == "point")
    return sum(len(layer.x) for layer in points if layer.x is not None)


def _layers(figure: Figure) -> list[Layer]:
    return [layer for chart in _charts_of(figure) for layer in chart.layers]


def _each_chart(figure: Figure, change: Callable[[Chart], Chart]) -> Figure:
    if isinstance(figure, Panels):
        return replace(figure, charts=tuple(map(change, figure.charts)))
    return change(figure)


def _each_layer(figure: Figure, change: Callable[[Layer], Layer]) -> Figure:
    return _each_chart(
        figure, lambda chart: replace(chart, layers=tuple(map(change, chart.layers)))
    )
