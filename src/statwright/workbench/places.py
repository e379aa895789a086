"""Where data are: a file, a pattern, a folder or an address."""

import glob
import os
import re
from pathlib import Path

MISSING = "missing"


def is_address(place: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+]+://", place))


def place_of(given: str) -> str:
    """What the user named, in a form that means the same from any folder."""
    given = given.removeprefix("sqlite:///")
    return given if is_address(given) else os.path.abspath(os.path.expanduser(given))


def without_secrets(place: str) -> str:
    """An address without its password and its query, so that a project can hold it.

    >>> without_secrets("postgresql://ann:p@ss@host/shop?password=x")
    'postgresql://ann@host/shop'
    """
    if not is_address(place):
        return place
    return re.sub(r"(://[^/:@]*):[^/]*@", r"\1@", place).partition("?")[0]


def name_of(place: str) -> str:
    return Path(without_secrets(place)).name or place


def files_at(place: str) -> list[Path]:
    """The files on this machine that a place stands for."""
    if is_address(place):
        return []
    if os.path.isdir(place):
        return sorted(path for path in Path(place).rglob("*") if path.is_file())
    found = [place] if os.path.exists(place) else glob.glob(place, recursive=True)
    return sorted(Path(path) for path in found if os.path.isfile(path))


def stamp_of(place: str) -> str:
    """Changes whenever the files do, and costs no reading."""
    if is_address(place):
        return ""
    try:
        stats = [path.stat() for path in files_at(place)]
    except OSError:
        return MISSING
    return str(hash(tuple((s.st_size, s.st_mtime_ns) for s in stats))) if stats else MISSING
