"""Showing a result, and choosing the exit status."""

import io
import re
import shutil
import sys
from pathlib import Path
from typing import Annotated

from statwright.core.findings import SEVERITIES, Severity
from statwright.core.result import Result
from statwright.render import terminal
from statwright.render.safe import visible
from statwright.verbs.options import OUTPUT, Destination, Static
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


def deliver(
    result: Result,
    *,
    json: Annotated[bool, OUTPUT, "Print the result as JSON, unrounded."] = False,
    output: Annotated[
        Destination, "Save the result as .html, .md or .json, or its charts as .svg, .png or .pdf."
    ] = None,
    static: Static = False,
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
    if output and not (json and quiet):
        notice = f"Wrote {visible(str(output))}"
        print(notice, file=sys.stderr) if json else print(f"\n{notice}")
    grave = SEVERITIES[: SEVERITIES.index(fail_on) + 1] if fail_on else ()
    return int(any(finding.severity in grave for finding in result.findings))
