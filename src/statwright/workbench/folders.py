"""What a folder holds, for the user to choose a file or a place to save."""

import os
from pathlib import Path
from typing import Any

from statwright.core.errors import StatwrightError

_MOST_LISTED = 5000


def folder_listing(given: str | None) -> dict[str, Any]:
    """Folders first, and nothing hidden. By default, the folder that the workbench started in."""
    folder = Path(os.path.abspath(os.path.expanduser(given or ".")))
    try:
        with os.scandir(folder) as found:
            shown = [entry for entry in found if not entry.name.startswith((".", "~$"))]
            shown.sort(key=lambda entry: (not entry.is_dir(), entry.name.casefold()))
            entries = [
                {
                    "name": entry.name,
                    "path": entry.path,
                    "size": entry.stat().st_size if entry.is_file() else None,
                }
                for entry in shown[:_MOST_LISTED]
                if entry.is_dir() or entry.is_file()
            ]
    except OSError as error:
        raise StatwrightError(f"Cannot open the folder {folder}: {error.strerror}.") from error
    return {
        "path": str(folder),
        "parent": str(folder.parent),
        "entries": entries,
        "n_more": max(len(shown) - _MOST_LISTED, 0),
    }
