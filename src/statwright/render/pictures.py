"""Charts as SVG, PNG and PDF."""

import math
import mmap
import re
import textwrap
from dataclasses import replace
from functools import cache
from html import escape

import vl_convert

from statwright.core.blocks import Sparkline
from statwright.core.budget import process_limits
from statwright.core.charts import Figure, Panels
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.render import theme
from statwright.render.vega import Spec, specification

# The JavaScript engine that draws reserves this much as it starts, though it uses little.
_ADDRESSES, _WRITABLE = 65 << 30, 700 << 20

_PER_INCH, _USUAL_WIDTH, _USUAL_DPI, _MOST_PIXELS = 96, 6.5, 300, 100_000_000
_LEAST_WIDTH, _LEAST_HEIGHT = 2.6, 1.9
_TITLE_LETTER, _SMALLEST_PANEL = 7.6, 50


@frozen
class Picture:
    """Its size is in inches."""

    png: bytes
    width: float
    height: float


@cache
def _require_addresses() -> None:
    """The engine aborts the whole process if it is denied them, so they are tried first."""
    try:
        for size, protection in (_ADDRESSES, 0), (_WRITABLE, mmap.PROT_WRITE):
            mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE, prot=protection).close()
    except OSError:
        raise StatwrightError(
            "Cannot draw charts as pictures under this process's memory limit (ulimit -v or -d): "
            "drawing reserves 70 GB of addresses, though it uses little memory. Lift the limit, "
            "or save a page as .html that is not static, whose charts the browser draws."
        ) from None


def svg(spec: Spec) -> str:
    if process_limits():
        _require_addresses()
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


def inline_svg(spec: Spec, prefix: str) -> str:
    """SVG for a page. Vega counts its ids across the process, so they are numbered afresh."""
    ids: dict[str, str] = {}

    def renumber(found: re.Match[str]) -> str:
        return found[1] + ids.setdefault(found[2], f"{prefix}-{len(ids)}")

    def in_tag(tag: re.Match[str]) -> str:
        return re.sub(r'( id="|="url\(#)([\w-]+)', renumber, tag[0])

    return re.sub(r"<[^>]+>", in_tag, svg(spec))


def picture(figure: Figure, ending: str) -> bytes:
    """The content of a .svg, .png or .pdf file, whose size is just what the figure's look asks."""
    drawn = _drawn(figure, figure.look.width or _USUAL_WIDTH)
    if ending == ".png":
        return drawn.png(figure.look.dpi or _USUAL_DPI)
    if ending == ".pdf":
        return vl_convert.svg_to_pdf(drawn.framed(72))
    return drawn.framed(1, "in").encode()


def for_document(figure: Figure, room: float) -> Picture:
    """With no title, since its caption has that. ``room`` is the width of the text in inches."""
    drawn = _drawn(replace(figure, title=""), figure.look.width or room, padding=3)
    return Picture(drawn.png(figure.look.dpi or _USUAL_DPI), drawn.width, drawn.height)


def sparkline(spark: Sparkline) -> Picture:
    """It is drawn without Vega, since a report may have hundreds."""
    width, tall, edge = 330, 56, 15
    step, anchors = (width - 2 * edge) / len(spark.heights), ("start", "middle", "end")
    bars = (
        f'<rect x="{edge + at * step:.2f}" y="{tall - own:.2f}" width="{step - 0.7:.2f}" '
        f'height="{own:.2f}" fill="{theme.tone("main", theme.INK)}"/>'
        for at, own in enumerate(max(tall * share, 0.7 * bool(share)) for share in spark.heights)
    )
    ticks = (
        f'<text x="{edge + place * (width - 2 * edge):.1f}" y="{tall + 12}" font-size="10" '
        f'text-anchor="{anchors[(place > 0.04) + (place > 0.96)]}">{escape(label)}</text>'
        for place, label in spark.ticks
    )
    content = f'<g font-family="{theme.FONT}">{"".join([*bars, *ticks])}</g>'
    drawn = _Drawn(content, (width, tall + 16), width / _PER_INCH, (tall + 16) / _PER_INCH)
    return Picture(drawn.png(_USUAL_DPI), drawn.width, drawn.height)


@frozen
class _Drawn:
    """SVG elements that fill a ``box`` of pixels, for a picture of this size in inches."""

    content: str
    box: tuple[float, float]
    width: float
    height: float

    def framed(self, per_inch: float, unit: str = "") -> str:
        """A box of another shape than the picture's is centred on white."""
        across, up = self.box
        scale = max(across / self.width, up / self.height)
        wide, tall = self.width * scale, self.height * scale
        x, y = (across - wide) / 2, (up - tall) / 2
        sides = (side * per_inch for side in (self.width, self.height))
        width, height = (f"{side:.4f}{unit}" for side in sides)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="{x:g} {y:g} {wide:g} {tall:g}"><rect x="{x - 1:g}" y="{y - 1:g}" '
            f'width="{wide + 2:g}" height="{tall + 2:g}" fill="white"/>{self.content}</svg>'
        )

    def png(self, dpi: int) -> bytes:
        across, up = (round(side * dpi) for side in (self.width, self.height))
        if across * up > _MOST_PIXELS:
            raise StatwrightError(
                f"Cannot draw a PNG of {across:,} by {up:,} pixels: the most is {_MOST_PIXELS:,} "
                f"in all. Give a smaller {option('size')} or {option('dpi')}, or save as .pdf."
            )
        # The converter drops a part of a pixel, so each side gets a little over its whole ones.
        whole = replace(self, width=(across + 0.3) / dpi, height=(up + 0.3) / dpi)
        return vl_convert.svg_to_png(whole.framed(72), ppi=dpi)


def _drawn(figure: Figure, width: float, padding: int = 10) -> _Drawn:
    """Text keeps its size in points, unless it would leave no room for the marks."""
    height = figure.look.height
    per_inch = _PER_INCH * max(1, _LEAST_WIDTH / width, _LEAST_HEIGHT / (height or math.inf))
    pixels = width * per_inch
    spec = specification(figure, on_page=False, width=round(pixels))
    spec["padding"] = padding
    if "title" in spec:
        lines = textwrap.wrap(spec["title"]["text"], round((pixels - 2 * padding) / _TITLE_LETTER))
        spec["title"] |= {"text": lines, "limit": 0}
    if isinstance(figure, Panels):
        _fit_panels(spec, pixels, height and height * per_inch)
    elif height:
        spec |= {"height": round(height * per_inch)}
        spec["autosize"] = {"type": "fit", "contains": "padding"}
    content, (across, up) = _measured(spec)
    return _Drawn(content, (across, up), width, height or width * up / across)


def _fit_panels(spec: Spec, width: float, height: float | None) -> None:
    """Vega cannot fit panels to a size, so they are drawn once to see what their axes take."""
    charts, (across, up) = spec["concat"], _measured(spec)[1]
    columns = min(spec["columns"], len(charts))
    wide = max(_SMALLEST_PANEL, charts[0]["width"] + (width - across) / columns)
    tall = min(charts[0]["height"], max(0.9 * wide, 100))
    if height:
        rows = math.ceil(len(charts) / columns)
        tall = max(_SMALLEST_PANEL, charts[0]["height"] + (height - up) / rows)
    for chart in charts:
        chart.update(width=wide, height=tall)


def _measured(spec: Spec) -> tuple[str, tuple[float, float]]:
    opening, content = inline_svg(spec, "chart").removesuffix("</svg>").split(">", 1)
    across, up = opening.partition('viewBox="0 0 ')[2].partition('"')[0].split()
    return content, (float(across), float(up))
