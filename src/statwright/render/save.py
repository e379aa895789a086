"""A result as a file."""

from pathlib import Path
from typing import TYPE_CHECKING

from statwright.core.errors import StatwrightError
from statwright.core.files import check_destination, check_ending, write_atomically

if TYPE_CHECKING:
    from statwright.core.result import Result

_PICTURES = (".svg", ".png", ".pdf")
ENDINGS = (".html", ".md", ".json", *_PICTURES)


def check_output(path: Path) -> None:
    """Refuse a path that no result could be saved to, before any work is done."""
    check_ending(path, ENDINGS)
    check_destination(path)


def save(result: "Result", path: Path, *, static: bool) -> Path:
    check_destination(path, result.inputs)
    check_output(path)
    write_atomically(path, _content(result, path.suffix.lower(), static))
    return path


def _content(result: "Result", ending: str, static: bool) -> bytes:
    if ending == ".html":
        return result.to_html(static=static).encode()
    if ending == ".md":
        return result.to_markdown().encode()
    if ending == ".json":
        return f"{result.to_json()}\n".encode()
    if not result.charts:
        raise StatwrightError(f"This result has no chart to save as {ending}. Use .html or .md.")
    from statwright.render.pictures import picture

    return picture(result.charts, ending)
