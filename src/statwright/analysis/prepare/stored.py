"""The two files of a recipe: its steps as TOML, and those with what they learned as JSON.

Both hold data only. A file that a step names is found from the recipe's own folder.
"""

import hashlib
import json
import os
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import statwright.analysis.prepare.steps  # noqa: F401
from statwright.analysis.prepare.passes import blaming
from statwright.analysis.prepare.plan import FittedColumn, FittedSteps
from statwright.analysis.prepare.schema import conformed, plain, record
from statwright.analysis.prepare.step import STEPS, Step, require
from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.spelling import option
from statwright.table.table import Table

FORMAT, FITTED_FORMAT = 1, 2
_MARK = "statwright recipe"
_LONGEST_TOML = 20_000_000
Steps = Sequence[Step[Any]]


def paths_of(steps: Steps) -> list[Path]:
    """The files that steps read. Each must be on this machine, so a recipe makes no request."""
    paths = []
    for number, step in enumerate(steps, 1):
        for file in (step.options.get("file"), *step.options.get("files", ())):
            if isinstance(file, str):
                paths.append(Path(file).expanduser())
                with blaming(number, step.do):
                    require(paths[-1].is_file(), f"there is no file {file}.")
            elif isinstance(file, Table):
                paths += file.source.paths
    return paths


def _relocated(options: Mapping[str, Any], move: Callable[[str], str]) -> dict[str, Any]:
    def moved(file: object) -> object:
        if isinstance(file, list | tuple):
            return list(map(moved, file))
        require(file is None or isinstance(file, str), "a stored recipe can name only a file.")
        return file and move(str(file))

    return {k: moved(v) if k in ("file", "files") else v for k, v in options.items()}


def load(path: Path) -> tuple[Steps, FittedSteps | None]:
    try:
        with path.open("rb") as file:
            content = file.read(_LONGEST_TOML)
            if content.lstrip().startswith(b"{"):
                return _fitted(json.loads(content + file.read()), path)
        return _steps(tomllib.loads(content.decode("utf-8-sig")), path), None
    except StatwrightError as error:
        raise StatwrightError(f"Cannot use the recipe {path}. {error}") from error
    except OSError as error:
        raise StatwrightError(f"Cannot open the file {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise StatwrightError(f"The recipe {path} is not UTF-8 text. Save it as that.") from error
    except (ValueError, RecursionError) as error:
        kind = "TOML" if isinstance(error, tomllib.TOMLDecodeError) else "whole"
        raise StatwrightError(f"The recipe {path} is not {kind}: {error}.") from error


def _format_of(document: Mapping[str, Any], newest: int) -> int:
    found = document.get("format", 1)
    message = f"It is in format {found!r}, and this version reads up to format {newest}."
    require(found in range(1, newest + 1), f"{message} Upgrade Statwright to open it.")
    return int(found)


def _steps(document: Mapping[str, Any], path: Path) -> Steps:
    _format_of(document, FORMAT)
    entries, strays = document.get("step", []), document.keys() - {"format", "step"}
    wanted = "Each step starts with a line [[step]], and then its options."
    require(not strays, f"It has {words.listing(sorted(strays))} outside any step. {wanted}")
    require(isinstance(entries, list) and all(isinstance(e, dict) for e in entries), wanted)
    return [_step(number, entry, path) for number, entry in enumerate(entries, 1)]


def _step(number: int, entry: Mapping[str, Any], path: Path) -> Step[Any]:
    do = str(entry.get("do", ""))
    with blaming(number, do if do in STEPS else ""):
        require(bool(do), 'it needs a line such as do = "filter".')
        require(do in STEPS, f"there is no step {words.quoted(do)}. {suggest(do, STEPS, 'steps')}")
        options = {name: value for name, value in entry.items() if name != "do"}
        folder = path.parent.absolute()
        require(options.get("columns") != [], "columns is empty.")
        return record(STEPS[do], _relocated(options, lambda f: str(folder / os.path.expanduser(f))))


def _checksum(document: Mapping[str, Any]) -> str:
    content = [document.get(part) for part in ("columns", "steps", "learned")]
    return hashlib.sha256(json.dumps(content, separators=(",", ":")).encode()).hexdigest()


def _fitted(document: Mapping[str, Any], path: Path) -> tuple[Steps, FittedSteps]:
    saving = option("save", of="clean")
    require(document.get("type") == _MARK, f"It is JSON, but not a fitted recipe from {saving}.")
    by_alphabet = _format_of(document, FITTED_FORMAT) == 1
    intact = document.get("sha256") == _checksum(document)
    require(intact, "It is damaged or was edited. Fit and save it again.")
    steps, learned = _steps({"step": document.get("steps")}, path), []
    parts = conformed(document.get("learned"), Sequence[object], "learned")
    for number, (step, part) in enumerate(zip(steps, parts, strict=True), 1):
        with blaming(number, step.do):
            learned.append(conformed(part, step.learned_type(), "learned"))
    columns = conformed(document.get("columns"), Mapping[str, FittedColumn], "columns")
    return steps, FittedSteps(columns, learned, by_alphabet)


def _entries(steps: Steps, path: Path, *, in_full: bool) -> list[dict[str, Any]]:
    entries = []
    for number, step in enumerate(steps, 1):
        with blaming(number, step.do):
            given = step.given
            options = {k: v for k, v in step.options.items() if k in given or (in_full and v != ())}
            moved = _relocated(
                options, lambda f: os.path.relpath(os.path.expanduser(f), path.parent)
            )
        entries.append({"do": step.do, **moved})
    return entries


def as_json(steps: Steps, fit: FittedSteps, path: Path) -> str:
    """Defaults are spelled out, so that a change of a default cannot change a replay."""
    entries = _entries(steps, path, in_full=True)
    parts = plain({"columns": fit.inputs, "steps": entries, "learned": fit.learned})
    version = 1 if fit.by_alphabet else FITTED_FORMAT
    document = {"type": _MARK, "format": version, "sha256": _checksum(parts), **parts}
    return json.dumps(document, ensure_ascii=False, allow_nan=False) + "\n"


def as_toml(steps: Steps, path: Path) -> str:
    entries = map(toml_entry, _entries(steps, path, in_full=False))
    return "\n".join([f"format = {FORMAT}\n", *entries])


def toml_entry(options: Mapping[str, Any]) -> str:
    return "[[step]]\n" + "".join(f"{_pair(*item)}\n" for item in options.items())


def _pair(key: str, value: Any) -> str:
    return f"{key if re.fullmatch('[A-Za-z_]+', key) else _toml(key)} = {_toml(value)}"


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_pair(*item) for item in value.items())} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, float):
        return repr(value)
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
