"""Showing a result, and choosing the exit status."""

import io
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from statwright.core.findings import SEVERITIES, Severity
from statwright.core.result import Result
from statwright.render import terminal
from statwright.render.safe import visible
from statwright.render.save import save, wrote
from statwright.verbs.options import OUTPUT, PICTURES, ChartTheme, Destination, Dpi, Size, Static
from statwright.verbs.registry import Verb


def default_path(command: Verb, source: str) -> Path | None:
    """Where a command that exists to write a file puts it: in the current folder.

    ``source`` is the table's name, which unlike a URL never holds a password.
    """
    if not command.output:
        return None
    stem = re.sub(r"[^\w\s.-]", "", source)
    stem = re.sub(r"(\.[A-Za-z]\w*)+( .*)?$", "", stem).strip("-. ")
    return Path(command.output.format("table" if stem in ("", "standard input") else stem))


def store(
    result: Result,
    *,
    output: Annotated[
        Destination,
        "Save the result as .docx, .html, .md or .json, its tables as .xlsx or .tex, or its "
        "charts as .svg, .png or .pdf.",
    ] = None,
    append: Annotated[
        bool, OUTPUT, "Add to the end of the Word document, and continue its numbering."
    ] = False,
    static: Static = False,
    chart: Annotated[
        Sequence[str], PICTURES, "Save only these charts, by name or number, or none."
    ] = (),
    size: Size = None,
    dpi: Dpi = None,
    theme: ChartTheme = None,
) -> list[Path]:
    """Save the result if a file is named, and return the files that were written."""
    if output is None:
        return []
    looks: dict[str, Any] = {"chart": chart, "size": size, "dpi": dpi, "theme": theme}
    return save(result, Path(output), static=static, append=append, **looks)


def deliver(
    result: Result,
    written: Sequence[Path],
    *,
    json: Annotated[bool, OUTPUT, "Print the result as JSON, unrounded."] = False,
    quiet: Annotated[bool, OUTPUT, "Show no progress."] = False,
    fail_on: Annotated[
        Severity | None, OUTPUT, "Exit with status 1 if there is a finding this grave or graver."
    ] = None,
) -> int:
    """Print the result, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if json:
        print(result.to_json())
    elif sys.stdout.isatty():
        from rich.console import Console

        console = Console()
        for text, style in terminal.lines(result, shutil.get_terminal_size().columns):
            console.out(text, style=style, highlight=False)
    else:
        print(terminal.plain_text(result))
    if written and not (json and quiet):
        notice = visible(wrote(written))
        print(notice, file=sys.stderr) if json else print(f"\n{notice}")
    grave = SEVERITIES[: SEVERITIES.index(fail_on) + 1] if fail_on else ()
    return int(any(finding.severity in grave for finding in result.findings))
