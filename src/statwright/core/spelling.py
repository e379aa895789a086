"""How a message names an option: ``--cluster school`` in a shell, ``cluster="school"`` in Python.

A message calls ``option`` when it is made, and gets the spelling of the front end that is running.
So it must not be made when a module is imported.
"""

import json
import re
import shlex
from ast import literal_eval
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from math import isfinite
from os import PathLike, fspath
from typing import Any, Protocol

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.typed_text import as_item, in_quotes


@frozen
class Blank:
    """Stands for a value that the user is to supply, such as ``Blank("COLUMN")``."""

    word: str


class Spelling(Protocol):
    """One front end's way to write options. Names and values are given as Python has them."""

    def option(self, name: str, value: Any = None, of: str = "") -> str:
        """An option, with its value if there is one. ``of`` names its verb if that is another."""

    def argument(self, name: str) -> str:
        """An option that is given by its position."""

    def call(self, verb: str, /, *arguments: Any, **options: Any) -> str:
        """A whole command."""

    def verb(self, name: str) -> str:
        """Another verb, which a message advises. Its name serves in prose."""
        return name


class CommandLine(Spelling):
    """Flags, quoted so that a POSIX shell passes them on as they are.

    >>> CommandLine().call("test t", "a.csv", "body mass", mu=-1, types={"a b": "number"})
    "statwright test t a.csv 'body mass' --mu=-1 --type 'a b=number'"
    """

    SHORT: Mapping[str, str] = {"types": "--type", "labels": "--label", "output": "-o", "k": "-k"}
    ENTRIES = ("na", "not_na")

    def option(self, name: str, value: Any = None, of: str = "") -> str:
        flag = self.SHORT.get(name) or f"--{'no-' * (value is False)}{name.replace('_', '-')}"
        if value is None or isinstance(value, bool):
            spelled = flag
        else:
            # After a space, a value that starts with a hyphen would be taken for a flag.
            spelled = " ".join(
                f"{flag}{'=' if t[:1] == '-' else ' '}{shlex.quote(t)}"
                for t in self._each(name, value)
            )
        # Every command takes the options of read.
        return spelled if of in ("", "read") else f"{of} {spelled}"

    def argument(self, name: str) -> str:
        return name.upper()

    def call(self, verb: str, /, *arguments: Any, **options: Any) -> str:
        flags = [self.option(name, value) for name, value in options.items()]
        typed = [self._typed(argument) for argument in arguments]
        quoted = [shlex.quote(text) for text in typed]
        if any(text[:1] == "-" and text != "-" for text in typed):
            return " ".join(["statwright", verb, *flags, "--", *quoted])
        return " ".join(["statwright", verb, *quoted, *flags])

    def _each(self, name: str, value: Any) -> list[str]:
        """What follows each use of a flag. Names that hold commas do not share one."""
        if isinstance(value, Mapping):
            return [f"{self._typed(key)}={self._values(item)}" for key, item in value.items()]
        if not isinstance(value, list | tuple):
            return [self._typed(value)]
        texts = [self._entry(v) if name in self.ENTRIES else self._typed(v) for v in value]
        has_commas = any(isinstance(item, str) and "," in item for item in value)
        return (
            texts
            if has_commas
            else [",".join(texts) if name in self.ENTRIES else self._typed(value)]
        )

    def _values(self, value: Any) -> str:
        if not isinstance(value, list | tuple):
            return self._typed(value)
        return ",".join(as_item(self._typed(item)) for item in value)

    def _entry(self, entry: Any) -> str:
        """VALUE or COLUMN=VALUE. A column's name needs no quotes, since the table tells its end."""
        text = self._typed(entry)
        value = text.partition("=")[2] or text
        return (
            text if as_item(value) == value and not re.search(r'=\s*"', text) else in_quotes(text)
        )

    def _typed(self, value: Any) -> str:
        if isinstance(value, Blank):
            return value.word
        if isinstance(value, list | tuple):
            nested = any(isinstance(item, list | tuple) for item in value)
            return (";" if nested else ",").join(map(self._typed, value))
        return "" if value is None else words.label_of(value)


class Python(Spelling):
    """Keywords, with their values as literals.

    >>> Python().call("test t", "a.csv", "body mass", mu=-1, paired=True)
    'sw.test.t("a.csv", "body mass", mu=-1, paired=True)'
    """

    def option(self, name: str, value: Any = None, of: str = "") -> str:
        if name == "json":
            return "to_json()"
        if of:
            return self.call(of, Blank("…"), **{name: Blank("…") if value is None else value})
        return self.argument(name) if value is None else f"{name}={self._literal(value)}"

    def argument(self, name: str) -> str:
        return f"`{name}`"

    def call(self, verb: str, /, *arguments: Any, **options: Any) -> str:
        keywords = (f"{name}={self._literal(value)}" for name, value in options.items())
        function = verb.replace(" ", ".").replace("-", "_")
        return f"sw.{function}({', '.join([*map(self._literal, arguments), *keywords])})"

    def _literal(self, value: Any) -> str:
        if isinstance(value, Blank):
            return value.word
        if isinstance(value, Mapping):
            pairs = (f"{self._literal(key)}: {self._literal(item)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(self._literal, value))}]"
        if isinstance(value, str | PathLike):
            return json.dumps(fspath(value), ensure_ascii=False)
        if isinstance(value, date):
            return self._literal(value.isoformat())
        if isinstance(value, float):
            return words.label_of(value) if isfinite(value) else f'float("{value}")'
        return str(value)


COMMAND_LINE, PYTHON = CommandLine(), Python()
current: ContextVar[Spelling] = ContextVar("spelling", default=PYTHON)


@contextmanager
def spelled_for(front_end: Spelling) -> Iterator[None]:
    """Messages that are made while the block runs are spelled for this front end."""
    token = current.set(front_end)
    try:
        yield
    finally:
        current.reset(token)


def option(name: str, value: Any = None, *, of: str = "") -> str:
    """An option of the verb that is running, or ``of`` another.

    >>> option("by"), option("rows", False), option("time", Blank("COLUMN"), of="learn")
    ('`by`', 'rows=False', 'sw.learn(…, time=COLUMN)')
    """
    return current.get().option(name, value, of)


def read_option(name: str, value: Any = None) -> str:
    """An option of ``read``, which a command takes itself and Python gives with the file."""
    return option(name, value, of="read")


def other_verb(name: str) -> str:
    """A verb to use instead of the one that is running, or after it."""
    return current.get().verb(name)


def abridged(values: Sequence[Any], most: int = 40) -> tuple[Any, ...]:
    """All the values of an advised list, or if they are too many the first few and a blank."""
    return tuple(values) if len(values) <= most else (*values[:12], Blank("…"))


def option_list(*names: str, last: str = "and") -> str:
    """Several options as prose."""
    return words.listing(map(option, names), last=last, most=len(names))


def respelled(text: str) -> str:
    """Help as this front end reads it. Help names options as `by` or `missing="impute"`.

    >>> with spelled_for(COMMAND_LINE):
    ...     respelled('Give `by` and `missing="impute"`, as ``mice`` does.')
    'Give --by and --missing impute, as mice does.'
    """

    def spelled(found: re.Match[str]) -> str:
        return option(found[1], found[2] and literal_eval(found[2]))

    return re.sub(r"(?<!`)`(\w+)(?:=([^`]+))?`(?!`)", spelled, text).replace("``", "")
