"""Checking what a verb was given against what its options declare."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import wraps
from numbers import Real
from pkgutil import resolve_name
from types import NoneType
from typing import Any, Literal, ParamSpec, TypeVar, get_args, get_origin

from statwright.core import words
from statwright.core.errors import ArgumentError, StatwrightError, restarting, suggest
from statwright.core.options import Option, alternatives, options_of
from statwright.core.typed_text import TypedText

P = ParamSpec("P")
R = TypeVar("R")
_EXAMPLES = "\n\nExamples\n"
_NOUNS = {
    "column": "a column's name",
    "level": "a column's value",
    "file": "a file's path",
    "formula": "a formula as text",
    "text": "text",
    "switch": "True or False",
    "whole number": "a whole number",
    "number": "a number",
}


class _Mismatch(Exception):
    """Holds the part of a value that is not of the declared type."""


def verb(function: Callable[P, R]) -> Callable[P, R]:
    """Make a function public: its arguments are checked, and its options join its docstring.

    The body gets each value as its declared type, with every list as a tuple.
    """
    options = options_of(function)
    signature = inspect.signature(function).replace(
        parameters=[option.parameter for option in options.values()]
    )

    @restarting
    @wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
        for name in keywords.keys() - options.keys():
            hint = suggest(name, options, "options")
            raise ArgumentError(f"{function.__name__} has no option {words.quoted(name)}. {hint}")
        try:
            bound = signature.bind(*arguments, **keywords)
        except TypeError as error:
            raise ArgumentError(f"Cannot call {function.__name__}: {error}.") from None
        for name, value in bound.arguments.items():
            option = options[name]
            spread = option.parameter.kind is inspect.Parameter.VAR_POSITIONAL
            bound.arguments[name] = (
                tuple(conformed(option, item) for item in value)
                if spread
                else conformed(option, value)
            )
        for name, value in bound.arguments.items():
            if (run_by := options[name].run_by) and value is not None:
                return resolve_name(run_by.path)(checked, bound)
        return function(*bound.args, **bound.kwargs)

    about, heading, examples = (inspect.getdoc(function) or "").partition(_EXAMPLES)
    described = "".join(f"\n{name}\n    {option.help}" for name, option in options.items())
    parameters = f"\n\nParameters\n----------{described}" if options else ""
    checked.__doc__ = about + parameters + heading + examples
    vars(checked).update(__signature__=signature, options=options)
    return checked


def flat(names: Iterable[Sequence[str]]) -> tuple[str, ...]:
    """The names that came one by one, as lists, or both."""
    return tuple(name for item in names for name in ([item] if isinstance(item, str) else item))


def conformed(option: Option, value: Any) -> Any:
    """The value as the option's type, or an error that says what the option takes."""
    if option.kind == "table" or value is option.parameter.default or isinstance(value, TypedText):
        return value
    if value is None and option.parameter.default == ():
        return ()
    if option.kind == "column" and _is_a_columns_values(value):
        name = words.quoted(value.name)
        raise ArgumentError(f"{option.spelled} takes a column's name, {name}, not its values.")
    try:
        return _as(option.parameter.annotation, value, option)
    except _Mismatch as mismatch:
        raise refusal(option, mismatch.args[0]) from None


def _is_a_columns_values(value: Any) -> bool:
    """A named series is a list of names only if it holds distinct texts."""
    if not (hasattr(value, "to_list") and isinstance(getattr(value, "name", None), str)):
        return False
    texts = {one for one in value.to_list() if isinstance(one, str)}
    return bool(value.name) and len(texts) < len(value)


def refusal(option: Option, given: Any) -> StatwrightError:
    """The error for a value, or a part of one, that is not of the option's kind."""
    nouns = [_NOUNS[option.kind]] if option.kind != "choice" else []
    wanted = words.listing([*nouns, *map(str, option.choices)], last="or", most=30)
    if option.is_by_column:
        wanted = f"columns, each with {wanted}"
    if isinstance(given, str):
        return StatwrightError(f"{option.spelled} takes {wanted}, not {words.quoted(given)}.")
    if isinstance(given, list | tuple):
        shown = f"a list of {len(given):,}"
    elif given is None or isinstance(given, Real):
        shown = str(given)
    else:
        shown = f"a value of the type {type(given).__name__}"
    return ArgumentError(f"{option.spelled} takes {wanted}, not {shown}.")


def _as(hint: Any, value: Any, option: Option) -> Any:
    """A type that the value has comes before one that it has once it is put in a list, or out."""
    types, value = alternatives(hint), _native(value)
    if NoneType in types and hint is not option.parameter.annotation and _is_nan(value):
        return None
    tries = [(type_, value) for type_ in types if not _is_one_row(value, type_)]
    tries += [(type_, (value,)) for type_ in types if get_origin(type_) is Sequence]
    if isinstance(value, tuple) and len(value) == 1:
        tries += [(type_, value[0]) for type_ in types if get_origin(type_) is not Sequence]
    wrong = value
    for type_, attempt in tries:
        try:
            return _as_one(type_, attempt, option)
        except _Mismatch as mismatch:
            if wrong is value and attempt is value:
                wrong = mismatch.args[0]
    raise _Mismatch(wrong)


def _is_one_row(value: Any, type_: Any) -> bool:
    """Plain values where a list of lists belongs are its one row, as on the command line."""
    if get_origin(type_) is not Sequence or get_origin(get_args(type_)[0]) is not Sequence:
        return False
    if not isinstance(value, tuple) or not value:
        return False
    return all(isinstance(one, str) or not isinstance(one, Iterable) for one in value)


def _native(value: Any) -> Any:
    """Arrays, series, sets and ranges become tuples, and NumPy's scalars Python's."""
    if isinstance(value, Mapping | bytes) or type(value) in (str, tuple):
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if hasattr(value, "columns") and hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if getattr(value, "ndim", None) == 0:
        return value.item()
    if isinstance(value, Set) and not hasattr(value, "mapping"):
        return tuple(sorted(value, key=str))
    return tuple(value) if isinstance(value, Iterable) else value


def _is_nan(value: Any) -> bool:
    return (isinstance(value, float) and math.isnan(value)) or type(value).__name__ == "NAType"


def _as_one(type_: Any, value: Any, option: Option) -> Any:
    origin = get_origin(type_)
    if origin is Sequence and isinstance(value, tuple):
        (item,) = get_args(type_)
        return tuple(_as(item, one, option) for one in value)
    if origin is Mapping and isinstance(value, Mapping):
        item = get_args(type_)[1]
        return {words.label_of(key): _as(item, one, option) for key, one in value.items()}
    if origin is Literal:
        if (
            isinstance(value, str | int)
            and not isinstance(value, bool)
            and value in get_args(type_)
        ):
            return value
    elif type_ in (int, float):
        return _number(type_, value, option)
    elif type_ is str and option.kind in ("column", "level") and isinstance(value, Real | date):
        return words.label_of(value)
    elif type_ is bool and type(value) is int and value in (0, 1):
        return bool(value)
    elif type_ is Any or (origin not in (Sequence, Mapping) and isinstance(value, origin or type_)):
        return value
    raise _Mismatch(value)


def _number(type_: type, value: Any, option: Option) -> float:
    number = math.nan
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        with suppress(OverflowError):
            number = float(value)
    if math.isnan(number) or (type_ is int and not number.is_integer()):
        raise _Mismatch(value)
    if (allowed := option.range) and not allowed.holds(number):
        a_share = 1 in (allowed.high, allowed.below) and number > 1 and allowed.holds(number / 100)
        hint = f" For {number:g}%, give {number / 100:g}." if a_share else ""
        found = f"{'one' if option.takes_many else 'it'} is {words.as_written(number)}"
        raise StatwrightError(f"{option.spelled} must be {allowed.wanted()}, but {found}.{hint}")
    return type_(value)
