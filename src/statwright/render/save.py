"""A result as a file, or as a file with its charts beside it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from statwright.core import progress, words
from statwright.core.blocks import Block, mapped
from statwright.core.charts import Chart, Figure, Panels
from statwright.core.errors import StatwrightError
from statwright.core.files import check_destination, check_ending, write_atomically
from statwright.core.looks import Look, Theme
from statwright.core.spelling import option
from statwright.render.chart_names import chart_names, picked

if TYPE_CHECKING:
    from statwright.core.result import Result

_PICTURES = (".svg", ".png", ".pdf")
_WITHOUT_CHARTS = (".xlsx", ".tex", ".json")
ENDINGS = (".docx", ".html", ".md", *_WITHOUT_CHARTS, *_PICTURES)


def check_output(path: Path) -> None:
    """Refuse a path that no result could be saved to, before any work is done."""
    check_ending(path, ENDINGS)
    check_destination(path)


def save(
    result: "Result",
    path: Path,
    *,
    static: bool = False,
    append: bool = False,
    chart: str | int | Sequence[str | int] = (),
    size: str | None = None,
    dpi: int | None = None,
    theme: Theme | None = None,
) -> list[Path]:
    """The files that were written, of which ``path`` is the first. All are made before any is."""
    check_destination(path, result.inputs)
    check_output(path)
    ending, look = path.suffix.lower(), Look.of(size, dpi, theme)
    wanted = [chart] if isinstance(chart, str | int) else chart
    if append and ending != ".docx":
        raise StatwrightError(f"{option('append')} adds to a Word document, not to {path.name}.")
    if wanted or look != Look():
        if ending in _WITHOUT_CHARTS:
            raise StatwrightError(f"A {ending} file holds no charts, so give no options for them.")
        result = _with_charts(result, wanted, look)
    files = _files(result, path, static, append)
    for own in files:
        check_destination(own, result.inputs)
    for own, content in files.items():
        write_atomically(own, content)
    return list(files)


def wrote(paths: Sequence[Path]) -> str:
    return f"Wrote {words.listing(map(str, paths), most=12)}"


def _with_charts(result: "Result", wanted: Sequence[str | int], look: Look) -> "Result":
    kept, places = picked(result.charts, wanted), count()

    def changed(block: Block) -> Block | None:
        if not isinstance(block, Chart | Panels):
            return block
        is_kept = next(places) in kept or not wanted
        return replace(block, look=look.over(block.look)) if is_kept else None

    return replace(result, body=mapped(result.blocks, changed))


def _files(result: "Result", path: Path, static: bool, append: bool) -> dict[Path, bytes]:
    match path.suffix.lower():
        case ".html":
            return {path: result.to_html(static=static).encode()}
        case ".json":
            return {path: f"{result.to_json()}\n".encode()}
        case ".tex":
            return {path: result.to_latex().encode()}
        case ".docx":
            from statwright.render.paper.word import word

            return {path: word(result, path if append and path.exists() else None)}
        case ".xlsx":
            from statwright.render.paper.workbook import workbook

            return {path: workbook(result)}
        case ".md":
            from statwright.render.markdown import markdown

            beside = _beside(result.charts, path.with_suffix(".png"))
            text = markdown(result, [own.name for own in beside])
            return {path: text.encode(), **_pictures(result.charts, beside)}
    if not result.charts:
        raise StatwrightError(
            f"This result has no chart to save as {path.suffix}. Use .docx, .html or .md."
        )
    return _pictures(result.charts, [path, *_beside(result.charts, path)[1:]])


def _beside(figures: Sequence[Figure], path: Path) -> list[Path]:
    return [path.with_stem(f"{path.stem}-{name}") for name in chart_names(figures)]


def _pictures(figures: Sequence[Figure], paths: Sequence[Path]) -> dict[Path, bytes]:
    from statwright.render.pictures import picture

    each = progress.track(zip(paths, figures, strict=True), "Drawing charts", len(paths))
    return {path: picture(figure, path.suffix.lower()) for path, figure in each}
