"""A result as one offline HTML page, or as a fragment for a notebook."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import platformdirs
from markupsafe import Markup

from statwright.core import cells, progress, words
from statwright.core.blocks import Block, Grid, Section, Text, unplaced, walk
from statwright.core.charts import Figure, Panels
from statwright.core.version import __version__
from statwright.render.chart_layout import WIDTH
from statwright.render.safe import visible
from statwright.render.vega import page_specifications, specification

if TYPE_CHECKING:
    from statwright.core.result import Result

_WIDE, _MOST_IN_NOTEBOOK, _MOST_WAITING_CELLS = 720, 60, 300_000
_SCRIPTS = ("copies.js", "tables.js", "charts.js", "blocks.js", "page.js")
_TEXTS = (str, cells.Joined)


def page(result: "Result", *, static: bool) -> str:
    """A whole document. Its policy lets it run its own scripts and fetch nothing."""
    progress.announce("Writing the page")
    scripts = [_asset("vega.js")] if result.charts and not static else []
    scripts.append(Markup().join(map(_asset, _SCRIPTS)))
    digests = (base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in digests)
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src {allowed}"
    return _render("page.html", result, static=static, scripts=scripts, policy=policy)


def fragment(result: "Result") -> str:
    """The conclusion and the blocks, for a page that has ``blocks.css`` and the scripts."""
    return _render("fragment.html", result, static=False)


def notebook_view(result: "Result") -> str:
    """Notebooks strip or sandbox scripts, so this has none."""
    return _render("notebook.html", result, static=True, has_scripts=False)


def notebook_rows(rows: Sequence[Mapping[str, Any]]) -> str:
    """One of a result's tables, or its start."""
    return notebook_grid(Grid.of(rows[:_MOST_IN_NOTEBOOK]), len(rows))


def notebook_grid(start: Grid, n_rows: int) -> str:
    """The first rows of a table that has that many."""
    size = words.counted(n_rows, "row")
    caption = size if len(start.rows) == n_rows else f"The first {len(start.rows)} of {size}"
    shown: list[Block] = [start] if start.headers else []
    shown.append(Text(caption, "muted"))
    return _templates().get_template("grid.html").render(shown=shown, has_scripts=False)


def _render(template: str, result: "Result", *, static: bool, **context: Any) -> str:
    # Ids differ between results, so that two in one notebook do not share a clip path.
    stamp = hashlib.sha256(ascii((result.title, result.conclusion)).encode()).hexdigest()[:8]
    numbers = count(1)

    def draw(figure: Figure, wide: bool) -> Markup:
        width = _WIDE if wide else WIDTH
        if not static:
            return _as_data(page_specifications(figure, width))
        from statwright.render.pictures import inline_svg

        number = next(numbers)
        progress.announce(f"Drawing chart {number}")
        spec = specification(figure, on_page=True, width=width)
        svg = inline_svg(spec, f"chart-{stamp}-{number}")
        # It cannot be drawn again, so it scrolls rather than shrink past reading.
        least = r'\g<0> style="min-width:calc(0.8 * \1px)"'
        return Markup(re.sub(r' width="([\d.]+)"', least, svg, count=1))

    return (
        _templates()
        .get_template(template)
        .render(
            result=result,
            findings=unplaced(result.findings, result.blocks),
            contents=[b for b in result.blocks if isinstance(b, Section) and b.anchor],
            has_long_table=any(isinstance(b, Grid) and b.is_long for b in walk(result.blocks)),
            draw=draw,
            static=static,
            **context,
        )
    )


def _as_data(value: object) -> Markup:
    data = jinja2.utils.htmlsafe_json_dumps(value, json.dumps, separators=(",", ":"))
    return Markup('<script type="application/json">{}</script>').format(data)


def _keys(row: Sequence[cells.Cell]) -> list[float | list[float] | None]:
    """Each cell's number. One that only serves to sort the cell is in a list."""

    def key(cell: cells.Cell) -> float | list[float] | None:
        if (number := cells.sort_key(cell)) is None:
            return None
        return number if isinstance(cell, cells.Number) and number == cell.value else [number]

    return list(map(key, row))


def _table_data(grid: Grid) -> Markup:
    """What ``tables.js`` needs: the shown rows' numbers, and the rest with their text."""
    rest = grid.rest[: _MOST_WAITING_CELLS // max(len(grid.headers), 1)]
    return _as_data(
        {
            "keys": list(map(_keys, grid.rows)),
            "rest": [{"texts": [visible(str(c)) for c in row], "keys": _keys(row)} for row in rest],
            "total": len(grid.rows) + len(grid.rest),
        }
    )


def _words_in(figure: Figure) -> str:
    """What a search can find in a chart, whether or not it is drawn yet."""
    found = [figure.title]
    for chart in figure.charts if isinstance(figure, Panels) else [figure]:
        found += [chart.title, *(axis.title for axis in (chart.x, chart.y, chart.legend))]
        found += [*chart.x.labels, *chart.y.labels, *chart.legend.labels]
        found += [text for own in chart.layers if own.mark == "label" for text in own.text or ()]
    return " | ".join(filter(None, dict.fromkeys(found)))


def _prose(text: str) -> Markup:
    """Set the flags that a sentence names as code, which also keeps each on one line."""
    parts = re.split(r"(?<!\S)(--[a-z][a-z-]{0,20})", visible(text))
    flag = Markup('<code class="flag">{}</code>')
    return Markup().join(flag.format(p) if at % 2 else p for at, p in enumerate(parts))


@cache
def _asset(name: str) -> Markup:
    return Markup(files("statwright.render").joinpath("assets", name).read_text("utf-8"))


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Compiling takes longer than writing a page. A cache that cannot be used is done without."""

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        return super().get_cache_key(name, f"{__version__} {jinja2.__version__} {filename}")

    def load_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with suppress(OSError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(0o700, parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("statwright.render", "assets"),
        bytecode_cache=_CompiledTemplates(platformdirs.user_cache_dir("statwright")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(str(value)) if type(value) in _TEXTS else value,
    )
    environment.globals.update(asset=_asset, version=__version__, has_scripts=True)
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["table_data"] = _table_data
    environment.filters["words_in"] = _words_in
    environment.filters["prose"] = _prose
    environment.tests["panels"] = lambda block: isinstance(block, Panels)
    return environment
