"""How an option is typed on the command line."""

import inspect
import math
from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, get_args, get_origin

from cyclopts import Group, Parameter

from statwright.core import words
from statwright.core.arguments import conformed, refusal
from statwright.core.errors import StatwrightError
from statwright.core.options import Option, alternatives
from statwright.core.spelling import COMMAND_LINE, respelled
from statwright.core.typed_text import TypedText, items_in, pair_in

_ALIASES = {**COMMAND_LINE.SHORT, "n": "-n", "quiet": "-q"}
_PLACEHOLDERS = {"whole number": "NUMBER", "choice": "NAME", "level": "VALUE", "formula": "TEXT"}


def as_flag(option: Option, group: Group) -> inspect.Parameter:
    """The option as Cyclopts should see it.

    A list is typed with commas (``5,95``), a list of lists with semicolons too (``1,2;3,4``),
    and a mapping as ``NAME=VALUE``, once for each name. In a list that allows None, NA is a gap.
    An item that holds a comma goes in double quotes, unless it is a column's name.
    Free text, which may hold commas, takes the flag once for each item.
    A number may be a fraction (``1/6``).
    A switch that is on by default is turned off with ``--no-``.
    """
    parameter, hint = option.parameter, option.parameter.annotation
    choices = f" [{', '.join(map(str, option.choices))}]" if option.choices else ""
    settings: dict[str, Any] = {
        "help": respelled(option.help) + ("" if option.is_by_column else choices),
        "group": group,
        "alias": None if option.is_positional else _ALIASES.get(option.name),
        "show_default": option.kind != "switch" and parameter.default not in (None, ()),
        "metavar": "A,B,…"
        if option.takes_many
        else _PLACEHOLDERS.get(option.kind, option.kind.upper()),
    }
    if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
        parameter = parameter.replace(kind=parameter.POSITIONAL_ONLY)
    shown: Any = str
    if option.kind == "switch":
        shown, settings["metavar"] = bool, None
        if parameter.default is True:
            settings["negative"] = COMMAND_LINE.option(option.name, False)
    elif option.kind == "table" or parameter.kind is parameter.VAR_POSITIONAL:
        settings["metavar"] = "NAME"
    elif option.is_by_column:
        shown = list[str]
        settings |= {
            "converter": lambda _, given: _value([token.value for token in given], option),
            "metavar": "NAME=VALUE",
        }
    elif option.takes_many and option.kind in ("text", "formula") and option.marker:
        shown = list[str]
        settings |= {"metavar": "TEXT", "allow_leading_hyphen": True}
    else:
        repeats = option.takes_many and not {int, float} & set(alternatives(hint))
        # Of a repeated flag that is not shown as a list, Cyclopts keeps only the last.
        shown = list[str] if repeats and not option.is_positional else str
        settings |= {
            "converter": lambda _, given: _value([token.value for token in given], option),
            "allow_repeating": repeats,
            "allow_leading_hyphen": not option.is_positional and hint not in (str, str | None),
        }
    return parameter.replace(annotation=Annotated[shown, Parameter(**settings)])


def _value(texts: list[str], option: Option) -> Any:
    hint = option.parameter.annotation
    if option.is_by_column:
        pairs = partial(_pairs, texts, option)
        return pairs(()) if option.choices else TypedText(pairs)
    if option.name in COMMAND_LINE.ENTRIES or (
        option.kind == "column" and Sequence[str] in alternatives(hint)
    ):
        return TypedText(partial(_names, texts, option))
    return _parsed(",".join(texts), hint, option)


def _names(texts: list[str], option: Option, columns: Collection[str]) -> tuple[str, ...]:
    aimed = option.kind != "column"
    return tuple(item for text in texts for item in items_in(text, columns, aimed=aimed))


def _pairs(texts: list[str], option: Option, columns: Collection[str]) -> dict[str, Any]:
    hint = get_args(alternatives(option.parameter.annotation)[0])[1]
    found = {}
    for text in texts:
        if "=" not in text:
            raise StatwrightError(f"{option.spelled} takes NAME=VALUE, not {words.quoted(text)}.")
        # No choice holds an equals sign, so the name is all that comes before the last one.
        name, value = text.rsplit("=", 1) if option.choices else pair_in(text, columns)
        if name in found and (option.choices or name in columns):
            raise StatwrightError(f"{option.spelled} names one column twice. Give it once.")
        found[name] = _parsed(value, hint, option)
    return conformed(option, found)


def _parsed(text: str, hint: Any, option: Option) -> Any:
    """Typed text as a value of this type."""
    types = alternatives(hint)
    lists = [type_ for type_ in types if get_origin(type_) is Sequence]
    scalar = next((type_ for type_ in (str, float, int) if type_ in types), None)
    choices = {str(choice): choice for choice in option.choices}
    if text in choices and (scalar or not lists):
        return choices[text]
    if lists and ("," in text or not scalar):
        (item,) = get_args(lists[0])
        gaps = ("", "NA") if NoneType in get_args(item) else ()
        parts = map(str.strip, text.split(";")) if get_origin(item) is Sequence else items_in(text)
        return tuple(None if part in gaps else _parsed(part, item, option) for part in parts)
    if scalar is str:
        return Path(text).expanduser() if option.kind == "file" else text
    try:
        value = float(Fraction(text) if "/" in text else text)
    except (ValueError, ArithmeticError):
        value = math.nan
    if scalar is int and value.is_integer():
        return int(text) if text.isdecimal() else int(value)
    if scalar is float and not math.isnan(value):
        return value
    raise refusal(option, text)
