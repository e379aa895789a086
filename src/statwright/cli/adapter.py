"""A verb's declared options become its command, so the two cannot drift apart."""

import inspect
import os
from collections.abc import Collection, Mapping
from itertools import takewhile
from typing import Any

from cyclopts import App, Group

import statwright as sw
from statwright.cli.flags import as_flag
from statwright.cli.output import default_path, deliver, store
from statwright.cli.progress import showing_progress
from statwright.core.errors import StatwrightError, restarting
from statwright.core.options import Option, options_of
from statwright.core.spelling import option, respelled
from statwright.core.typed_text import TypedText
from statwright.render.save import check_output
from statwright.verbs.options import OUTPUT, PICTURES, READING
from statwright.verbs.registry import Verb


def attach(app: App, verb: Verb, tokens: list[str]) -> list[str]:
    """Make ``app`` run the verb, and return the tokens to run it with.

    A verb that takes a table gets the options of ``read``. One that has them already is handed
    its path unread, since its file may be no table.
    """
    own = verb.options
    takes_table = any(one.kind == "table" for one in own.values())
    reading = _further(options_of(sw.read), [*own, "counts_in"]) if takes_table else {}
    # A verb with an output of its own writes a table there, in place of its result.
    saving = {} if "output" in own else _further(options_of(store), list(own))
    output = _further(options_of(deliver), [])
    every = [*own.values(), *reading.values(), *saving.values(), *output.values()]
    titles = dict.fromkeys(["Input", "Options", *(one.group for one in every)])
    last = {READING.title: 1, OUTPUT.title: 2, PICTURES.title: 3}
    groups = {t: Group(t, sort_key=(last.get(t, 0), at)) for at, t in enumerate(titles)}
    flags = [as_flag(one, groups[one.group]) for one in every]

    @restarting
    def run(*arguments: Any, **options: Any) -> int:
        delivery = {name: options.pop(name) for name in output if name in options}
        given = {name: options.pop(name) for name in reading if name in options}
        places, source, columns = _places_of_tables(own, arguments), "", list[str]()
        storage = {name: options.pop(name) for name in saving if name in options}
        if storage.get("output"):
            check_output(storage["output"])
        elif not verb.output and (idle := sorted(storage.keys() - {"static"})):
            raise StatwrightError(
                f"{option(idle[0])} is for a file. Name one with {option('output')}."
            )
        with showing_progress(quiet=delivery.get("quiet", False)):
            if verb.narrows and not given and (names := _names_in_long_file(arguments[0])):
                columns = names
            elif reading and places:
                tables = {at: sw.read(_source(verb, arguments[at]), **given) for at in places}
                arguments = tuple(tables.get(at, value) for at, value in enumerate(arguments))
                source, columns = tables[places[0]].name, tables[places[0]].names()
            elif reading and (idle := [*given, *options.keys() & {"counts_in", "where"}]):
                flag = option(idle[0])
                raise StatwrightError(f"{flag} says how to read a table, but none was given.")
            placed = (v.among(columns) if isinstance(v, TypedText) else v for v in arguments)
            result = verb.function(*placed, **_among(columns, options, own))
            storage.setdefault("output", default_path(verb, source))
            written = store(result, **storage)
        return deliver(result, written, **delivery)

    run.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
    run.__annotations__ = {flag.name: flag.annotation for flag in flags}
    app.help = respelled(verb.description)
    app.help_epilogue = f"Example:\n  statwright {verb.name} {verb.example}"
    app.default(run)
    return _with_files_joined(tokens) if list(own)[:1] == ["data"] else tokens


def _names_in_long_file(given: Any) -> list[str]:
    from statwright.readers.formats.arrow import schema_if_long

    return list(found[1]) if (found := schema_if_long(given)) else []


def _source(verb: Verb, given: Any) -> Any:
    from statwright.readers.files import in_place

    return in_place(given) if verb.in_place else given


def _among(
    columns: Collection[str], options: Mapping[str, Any], own: Mapping[str, Option]
) -> dict[str, Any]:
    """The options' values. Those for reading wait until the reader has found the columns."""
    waiting = {name for name, one in own.items() if one.group == READING.title}
    return {
        name: value.among(columns)
        if isinstance(value, TypedText) and name not in waiting
        else value
        for name, value in options.items()
    }


def _further(options: Mapping[str, Option], taken: list[str]) -> dict[str, Option]:
    return {name: o for name, o in options.items() if not o.is_positional and name not in taken}


def _with_files_joined(tokens: list[str]) -> list[str]:
    """The shell turns *.csv into several words, which the reader takes as one with commas."""
    ending = os.path.splitext(tokens[0])[1] if tokens else ""
    files = list(takewhile(lambda word: word.endswith(ending) and os.path.isfile(word), tokens))
    return [",".join(files), *tokens[len(files) :]] if ending and files else tokens


def _places_of_tables(own: Mapping[str, Option], arguments: tuple[Any, ...]) -> list[int]:
    """A ``source`` names a distribution when it stands alone, and a table when a column follows."""
    if list(own)[:1] == ["source"] and not any(arguments[1:]):
        return []
    given = enumerate(zip(own.values(), arguments, strict=False))
    return [at for at, (one, value) in given if one.kind == "table" and value is not None]
