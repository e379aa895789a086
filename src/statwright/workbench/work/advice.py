"""How the workbench spells an option, and keeps what was advised so that a button can do it."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from os import PathLike, fspath
from typing import Any

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.spelling import Blank
from statwright.render.safe import visible
from statwright.workbench.work.labels import option_label, value_label, verb_label


@frozen
class Advice:
    """An ``option`` of this analysis or of another ``verb``, or with no option that verb itself.

    The ``value`` is None if the user is to supply it.
    """

    phrase: str
    option: str = ""
    value: Any = None
    verb: str = ""


@dataclass
class FormSpelling:
    """Names an option by its field's label, and remembers what each of its phrases stands for.

    >>> spelling = FormSpelling()
    >>> message = f"Give {spelling.option('dates', 'dmy', of='read')}."
    >>> message, spelling.advice_in([message])[0]["value"]
    ('Give “Date order: day/month/year”.', 'dmy')
    """

    advised: dict[str, Advice] = field(default_factory=dict)

    def option(self, name: str, value: Any = None, of: str = "") -> str:
        verb = "" if of == "read" else of
        label = ", ".join(filter(None, [verb and verb_label(verb), option_label(name)]))
        text = label if value is None or isinstance(value, Blank) else f"{label}: {_shown(value)}"
        return self._kept(text, option=name, value=_whole(value), verb=verb)

    def argument(self, name: str) -> str:
        return self.option(name)

    def call(self, verb: str, /, *arguments: Any, **options: Any) -> str:
        return self.verb(verb)

    def verb(self, name: str) -> str:
        return self._kept(verb_label(name), verb=name)

    def _kept(self, text: str, **meaning: Any) -> str:
        phrase = f"“{visible(text)}”"
        self.advised[phrase] = Advice(phrase, **meaning)
        return phrase

    def advice_in(self, texts: Iterable[str]) -> list[dict[str, Any]]:
        """What stands behind those of our phrases that these texts hold."""
        whole = "\n".join(texts)
        return [asdict(one) for one in list(self.advised.values()) if one.phrase in whole]


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, Blank):
        return "…"
    if isinstance(value, Mapping):
        return "; ".join(f"{_shown(key)} = {_shown(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        is_nested = any(isinstance(item, list | tuple) for item in value)
        return ("; " if is_nested else ", ").join(map(_shown, value))
    return "" if value is None else value_label(value)


class _HasBlank(Exception):
    pass


def _whole(value: Any) -> Any:
    """The value as JSON holds it, or None if any of it is left to the user."""
    try:
        return _plain(value)
    except _HasBlank:
        return None


def _plain(value: Any) -> Any:
    if isinstance(value, Blank):
        raise _HasBlank
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, PathLike):
        return fspath(value)
    value = value.item() if hasattr(value, "item") else value
    is_finite = isinstance(value, float) and abs(value) < float("inf")
    return value if is_finite or isinstance(value, str | int | None) else words.label_of(value)
