"""Checking the plain data of a model's file. A fault raises ValueError with its cause."""

from collections.abc import Mapping
from typing import Any

Document = Mapping[str, Any]


def require(sound: object, cause: str) -> None:
    if not sound:
        raise ValueError(cause)


def texts(items: Any) -> tuple[str, ...]:
    require(isinstance(items, list) and {*map(type, items)} <= {str}, "a label is not text")
    require(len(set(items)) == len(items), "a label or a name occurs twice")
    return tuple(items)
