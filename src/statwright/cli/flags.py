"""How a Python parameter is typed on the command line."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from cyclopts import Group, Parameter, Token

from statwright.core import words
from statwright.core.errors import StatwrightError, require_choice

_ALIASES = {"output": "-o", "n": "-n", "k": "-k", "quiet": "-q", "types": "--type"}
Reader = Callable[[str], Any]


def as_flag(parameter: inspect.Parameter, help_text: str, group: Group) -> inspect.Parameter:
    """The parameter as Cyclopts should see it.

    A list is typed with commas (``5,95``), a list of lists with semicolons too (``1,2;3,4``),
    and a mapping as ``NAME=VALUE``, once for each name. In a list that allows None, NA is a gap.
    Free text (``list[str]``), which may hold commas, takes the flag once for each item.
    A number may be a fraction (``1/6``).
    A switch that is on by default is turned off with ``--no-``.
    """
    name, hint = parameter.name, parameter.annotation
    flag = name.upper() if parameter.kind is not parameter.KEYWORD_ONLY else _spelled(name)
    settings: dict[str, Any] = {"help": help_text, "group": group, "alias": _ALIASES.get(name)}
    kinds = _alternatives(hint)
    shown: Any = str
    if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
        parameter = parameter.replace(kind=parameter.POSITIONAL_ONLY)
        settings["alias"] = None
    if kinds == [bool]:
        shown = bool
        settings["show_default"] = False
        if parameter.default is True:
            settings["negative"] = _spelled(f"no_{name}")
    elif name in ("data", "source", "memory") or kinds == [str]:
        settings["metavar"] = "SIZE" if name == "memory" else "NAME"
    elif list[str] in kinds:
        shown = list[str]
        settings |= {"metavar": "TEXT", "allow_leading_hyphen": True}
    elif get_origin(kinds[0]) is Mapping:
        shown = list[str]
        settings |= {"converter": _pairs(kinds[0], flag), "metavar": "NAME=VALUE"}
    else:
        read = _reader(hint, flag)
        settings |= {
            "converter": lambda _, tokens: read(",".join(token.value for token in tokens)),
            "allow_repeating": all(get_origin(kind) is Sequence for kind in kinds),
            "allow_leading_hyphen": parameter.kind is parameter.KEYWORD_ONLY,
            "metavar": _placeholder(kinds),
        }
        if choices := [c for k in kinds if get_origin(k) is Literal for c in get_args(k)]:
            settings["help"] += f" [{', '.join(map(str, choices))}]"
    if parameter.default in (None, ()):
        settings["show_default"] = False
    return parameter.replace(annotation=Annotated[shown, Parameter(**settings)])


def _spelled(name: str) -> str:
    return "--" + name.strip("_").replace("_", "-")


def _alternatives(hint: Any) -> list[Any]:
    options = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    return [option for option in options if option is not NoneType]


def _placeholder(kinds: list[Any]) -> str:
    if any(get_origin(kind) in (Sequence, tuple) for kind in kinds):
        return "A,B,…"
    return "FILE" if Path in kinds else "NUMBER" if {int, float} & set(kinds) else "NAME"


def _pairs(hint: Any, flag: str) -> Callable[[Any, Sequence[Token]], dict[str, Any]]:
    read = _reader(get_args(hint)[1], flag)

    def convert(_: Any, tokens: Sequence[Token]) -> dict[str, Any]:
        pairs = [token.value.partition("=") for token in tokens]
        for name, equals, _value in pairs:
            if not equals:
                raise StatwrightError(f"{flag} takes NAME=VALUE, not {words.quoted(name)}.")
        found = {name: read(value) for name, _, value in pairs}
        if len(found) < len(pairs):
            raise StatwrightError(f"{flag} names one column twice. Give it once.")
        return found

    return convert


def _reader(hint: Any, flag: str) -> Reader:
    """A function from typed text to a value of this type."""
    kinds = _alternatives(hint)
    choices = {str(c): c for kind in kinds if get_origin(kind) is Literal for c in get_args(kind)}
    lists = [kind for kind in kinds if get_origin(kind) in (Sequence, tuple)]
    scalars = [kind for kind in (float, int, Path, str) if kind in kinds]

    def read(text: str) -> Any:
        if text in choices:
            return choices[text]
        if lists and ("," in text or not scalars):
            item = get_args(lists[0])[0]
            read_item = _reader(item, flag)
            gaps = ("", "NA") if NoneType in get_args(item) else ()
            parts = map(str.strip, text.split(";" if get_origin(item) is Sequence else ","))
            return tuple(None if part in gaps else read_item(part) for part in parts)
        if not scalars:
            require_choice(text, choices, flag)
        return _scalar(text, scalars[0], flag, list(choices))

    return read


def _scalar(text: str, kind: type, flag: str, choices: list[str]) -> Any:
    if kind is Path:
        return Path(text).expanduser()
    if kind is str:
        return text
    try:
        value = float(Fraction(text) if "/" in text else text)
    except (ValueError, ArithmeticError):
        value = math.nan
    if kind is int and value.is_integer():
        return int(text) if text.isdecimal() else int(value)
    if kind is float and not math.isnan(value):
        return value
    wanted = words.listing(["a whole number" if kind is int else "a number", *choices], last="or")
    raise StatwrightError(f"{flag} takes {wanted}, not {words.quoted(text)}.")
