"""Charts as SVG, PNG and PDF."""

import mmap
import re
from collections.abc import Sequence
from functools import cache

import vl_convert

from statwright.core.budget import process_limits
from statwright.core.charts import Figure
from statwright.core.errors import StatwrightError
from statwright.render.vega import Spec, specification

# The JavaScript engine that draws reserves this much as it starts, though it uses little.
_ADDRESSES, _WRITABLE = 65 << 30, 700 << 20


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


def picture(figures: Sequence[Figure], ending: str) -> bytes:
    """The figures, one below another, as the content of a .svg, .png or .pdf file."""
    specs = [specification(figure, on_page=False, width=640) for figure in figures]
    spec = specs[0]
    if len(specs) > 1:
        shared = {key: spec[key] for key in ("config", "background", "padding")}
        parts = [{k: v for k, v in s.items() if k not in (*shared, "autosize")} for s in specs]
        apart = {"scale": dict.fromkeys(("color", "size", "xOffset", "yOffset"), "independent")}
        spec = shared | {"vconcat": parts, "spacing": 36, "resolve": apart}
    drawn = inline_svg(spec, "chart")
    if ending == ".png":
        return vl_convert.svg_to_png(drawn, scale=2)
    return vl_convert.svg_to_pdf(drawn) if ending == ".pdf" else drawn.encode()
