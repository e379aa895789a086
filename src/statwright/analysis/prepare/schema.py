"""Checking plain data against type hints, so that a record's declaration is also its schema."""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from datetime import date
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.numerics.arrays import Floats

T = TypeVar("T")
Cell = str | int | float
"""A value as a recipe gives it. A date is ISO text."""

_NOUNS = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}
hints_of: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def record(kind: type[T], given: Mapping[str, Any]) -> T:
    """A dataclass from a mapping of its fields."""
    known = {field.name: field for field in fields(kind)}  # type: ignore[arg-type]
    for name in given:
        if name not in known:
            hint = suggest(name, known, "options")
            raise StatwrightError(f"there is no option {words.quoted(name)}. {hint}")
    for name, field in known.items():
        if name not in given and field.default is field.default_factory is MISSING:
            raise StatwrightError(f"it needs the option {name}.")
    hints = hints_of(kind)
    return kind(**{name: conformed(value, hints[name], name) for name, value in given.items()})


def conformed(value: Any, hint: Any, name: str) -> Any:
    """The value in the form that the hint names. One item alone serves as a list."""
    try:
        return _conformed(value, hint)
    except (TypeError, OverflowError):
        shown = words.quoted(value) if isinstance(value, str) else words.shortened(repr(value))
        raise StatwrightError(f"{name} takes {_wanted(hint)}, not {shown}.") from None


def _conformed(value: Any, hint: Any) -> Any:
    origin, parts = get_origin(hint), get_args(hint)
    if hint == Floats and value is not None:
        return np.array(value, dtype=np.float64)
    if origin in (Union, UnionType):
        for part in parts:
            try:
                return _conformed(value, part)
            except TypeError:
                continue
    elif origin is Sequence:
        single = isinstance(value, str | Mapping) or hasattr(value, "columns")
        several = isinstance(value, Iterable) and not single
        return tuple(_conformed(item, parts[0]) for item in (value if several else [value]))
    elif origin is Mapping and isinstance(value, Mapping):
        return {words.label_of(key): _conformed(item, parts[1]) for key, item in value.items()}
    elif origin is Literal and isinstance(value, str) and value in parts:
        return value
    elif isinstance(hint, type) and is_dataclass(hint) and isinstance(value, Mapping):
        return record(hint, value)
    elif origin is None:
        return _scalar(value.item() if isinstance(value, np.generic) else value, hint)
    raise TypeError


def _scalar(value: Any, hint: Any) -> Any:
    if hint is str and isinstance(value, date | os.PathLike):
        return value.isoformat() if isinstance(value, date) else os.fspath(value)
    if hint is float and (type(value) is int or (type(value) is str and value in ("inf", "-inf"))):
        return float(value)
    if hint is object or (type(value) is hint and value == value):
        return value
    raise TypeError


def _wanted(hint: Any) -> str:
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Literal:
        return words.listing(parts, last="or", most=len(parts))
    if origin in (Union, UnionType):
        return words.listing((_wanted(part) for part in parts if part is not NoneType), last="or")
    if origin in (Sequence, Mapping):
        return f"a {'list' if origin is Sequence else 'table'} ({_wanted(parts[-1])})"
    return _NOUNS.get(hint, "a table")


def plain(value: Any) -> Any:
    """The value as JSON holds it: an infinity as text, and NaN as null."""
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value
