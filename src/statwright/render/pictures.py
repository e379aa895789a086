"""Charts as SVG, PNG and PDF."""

import re
from collections.abc import Sequence

import vl_convert

from statwright.core.charts import Figure
from statwright.render.vega import Spec, specification


def svg(spec: Spec) -> str:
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
