"""Lists and NAME=VALUE pairs as they are typed, whose names and values may hold , or = too."""

import re
from collections.abc import Callable, Collection
from typing import Any

from statwright.core.frozen import frozen

_QUOTED = r'\s*"(?P<quoted>(?:[^"]|"")*)"\s*(?=,|\Z)'


@frozen
class TypedText:
    """An option's text, which gives its value ``among`` a table's columns, once those are known."""

    among: Callable[[Collection[str]], Any]


def in_quotes(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def as_item(text: str) -> str:
    """The text as ``items_in`` gives it back."""
    return in_quotes(text) if re.search(r""",|\A[\s"]|\s\Z""", text) else text


def items_in(text: str, columns: Collection[str] = (), *, aimed: bool = False) -> list[str]:
    """Cut at each comma that is neither in double quotes nor in the name of a column.

    An item that is ``aimed`` may start with a column and an equals sign.

    >>> items_in('a, "1,5",Weight, kg', ["Weight, kg"])
    ['a', '1,5', 'Weight, kg']
    >>> items_in('?,Weight, kg=0,size="1,5"', ["Weight, kg"], aimed=True)
    ['?', 'Weight, kg=0', 'size=1,5']
    """
    names = sorted((name for name in columns if name in text), key=len, reverse=True)
    known = "|".join(map(re.escape, names)) or "(?!)"
    head = rf'(?:{known})=|[^,="]*=|' if aimed else rf"(?:{known})(?=\s*(?:,|\Z))|"
    item = re.compile(rf"(?P<head>{head})(?:{_QUOTED}|(?P<bare>[^,]*))")
    items, at = [], 0
    while at <= len(text) and (found := item.match(text, at + _indent(text[at:], names))):
        rest = (
            found["bare"].rstrip()
            if found["quoted"] is None
            else found["quoted"].replace('""', '"')
        )
        items.append(found["head"] + rest)
        at = found.end() + 1
    return items


def _indent(text: str, names: Collection[str]) -> int:
    """How much space to pass over. Some may be the start of a name."""
    return 0 if text.startswith(tuple(names)) else len(text) - len(text.lstrip())


def pair_in(text: str, columns: Collection[str]) -> tuple[str, str]:
    """NAME=VALUE, cut after the longest column that it starts with, or else at the first sign.

    >>> pair_in("a=b=<=5", ["a", "a=b"]), pair_in("size=<=5", [])
    (('a=b', '<=5'), ('size', '<=5'))
    """
    names = (name for name in columns if text.startswith(f"{name}="))
    name = max(names, key=len, default=text.partition("=")[0])
    return name, text[len(name) + 1 :]
