"""The file in which a fitted model of any kind is kept: JSON, with a version and a checksum."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from statwright.core.errors import StatwrightError
from statwright.core.files import write_atomically
from statwright.core.result import Result

FORMAT = 1
_MARK = "statwright model"


@dataclass(frozen=True, repr=False, eq=False)
class Fitted(Result):
    """A result that carries its model as plain data, so that ``statwright.predict`` takes it."""

    kind: str = field(default="", kw_only=True)
    model: Mapping[str, Any] = field(default_factory=dict, kw_only=True)


def _checksum(model: Any) -> str:
    return hashlib.sha256(
        json.dumps(model, sort_keys=True, separators=(",", ":")).encode()
    ).hexdigest()


def save_model(fitted: Fitted, path: Path) -> None:
    document = {
        "type": _MARK,
        "format": FORMAT,
        "kind": fitted.kind,
        "sha256": _checksum(fitted.model),
        "model": fitted.model,
    }
    text = json.dumps(document, ensure_ascii=False, allow_nan=False, indent=1)
    write_atomically(path, f"{text}\n".encode())


def load_model(path: Path) -> tuple[str, Mapping[str, Any]]:
    """The model's kind, and its data."""
    try:
        with path.open("rb") as file:
            start = file.read(4096)
            # A table that is given in the model's place may be huge.
            if _MARK.encode() not in start:
                raise StatwrightError(
                    f"{path} is not a Statwright model. Make one with regress --save or learn "
                    "--save, and name it before the table."
                )
            document = json.loads(start + file.read())
        if document["format"] != FORMAT:
            raise StatwrightError(
                f"{path} holds a model in format {document['format']}, and this version reads "
                f"format {FORMAT}. Upgrade Statwright to open it."
            )
        if document["sha256"] != _checksum(document["model"]):
            raise ValueError("its contents do not match its checksum")
        return str(document["kind"]), document["model"]
    except StatwrightError:
        raise
    except OSError as error:
        raise StatwrightError(f"Cannot open the file {path}: {error.strerror}.") from error
    except FAULTS as error:
        raise damaged(path, error) from error


FAULTS = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
"""What reading a document of the wrong shape can raise."""


def damaged(path: object, error: Exception) -> StatwrightError:
    cause = f"it has no field {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
    if isinstance(error, json.JSONDecodeError):
        cause = f"its JSON breaks off or goes wrong at line {error.lineno:,}"
    return StatwrightError(f"The model file {path} is damaged: {cause}. Fit and save it again.")
