"""A verb's signature and docstring become its command, so the two cannot drift apart."""

import inspect
import os
from collections.abc import Callable
from functools import reduce
from itertools import takewhile
from typing import Any

from cyclopts import App, Group
from docstring_parser import DocstringStyle, parse

import statwright
from statwright.cli.catalog.command import Command
from statwright.cli.flags import as_flag
from statwright.cli.output import default_path, deliver
from statwright.cli.progress import showing_progress
from statwright.core.errors import StatwrightError
from statwright.render.save import check_output

_ARGUMENTS = Group("Input", sort_key=0)
_OPTIONS = Group("Options", sort_key=1)
_READING = Group("Reading", sort_key=2)
_OUTPUT = Group("Output", sort_key=3)


def attach(app: App, command: Command, tokens: list[str]) -> list[str]:
    """Make ``app`` run the command's verb, and return the tokens to run it with.

    A verb that takes ``data`` gets the reading options. One that ends in ``**reading`` is handed
    them with its path unread, since its file may be no table.
    """
    verb: Any = reduce(getattr, command.name.replace("-", "_").split(), statwright)
    own = dict(inspect.signature(verb).parameters)
    reading = _keywords(statwright.read) if own.keys() & {"data", "source"} else {}
    reads_for_itself = own.pop("reading", None) is not None
    if "counts_in" not in own:
        reading.pop("counts_in", None)
    # A verb with an output of its own writes a table there, in place of its result.
    writes_table = "output" in own
    output = {
        name: parameter
        for name, parameter in _keywords(deliver).items()
        if not (writes_table and name in ("output", "static"))
    }
    for name in reading.keys() & own.keys():
        del own[name]
    helps: dict[str, str] = {}
    if {"--help", "-h"}.intersection(tokens):
        helps = (_helps(statwright.read) if reading else {}) | _helps(deliver) | _helps(verb)
        app.help = _description(verb)
    flags = [
        as_flag(parameter, helps.get(name, ""), group or _group_of(parameter))
        for parameters, group in ((own, None), (reading, _READING), (output, _OUTPUT))
        for name, parameter in parameters.items()
    ]

    def run(*arguments: Any, **options: Any) -> int:
        delivery = {name: options.pop(name) for name in output if name in options}
        given = {name: options.pop(name) for name in reading if name in options}
        at, source = _place_of_table(list(own), arguments), ""
        if delivery.get("output"):
            check_output(delivery["output"])
        with showing_progress(quiet=delivery.get("quiet", False)):
            if reads_for_itself:
                options |= given
            elif at < len(arguments) and arguments[at] is not None:
                if "counts_in" in given:
                    options["counts_in"] = given.pop("counts_in")
                table = statwright.read(arguments[at], **given)
                arguments = (*arguments[:at], table, *arguments[at + 1 :])
                source = table.name
            elif given:
                flag = next(iter(given)).replace("_", "-")
                raise StatwrightError(f"--{flag} says how to read a table, but none was given.")
            result = verb(*arguments, **options)
            if path := delivery.setdefault("output", default_path(command, source)):
                result.save(path, static=delivery.get("static", False))
        return deliver(result, **delivery)

    run.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
    run.__annotations__ = {flag.name: flag.annotation for flag in flags}
    app.help_epilogue = f"Example:\n  statwright {command.name} {command.example}"
    app.default(run)
    return _with_files_joined(tokens) if list(own)[:1] == ["data"] else tokens


def _with_files_joined(tokens: list[str]) -> list[str]:
    """The shell turns *.csv into several words, which the reader takes as one with commas."""
    ending = os.path.splitext(tokens[0])[1] if tokens else ""
    files = list(takewhile(lambda word: word.endswith(ending) and os.path.isfile(word), tokens))
    return [",".join(files), *tokens[len(files) :]] if ending and files else tokens


def _place_of_table(names: list[str], arguments: tuple[Any, ...]) -> int:
    """A ``source`` names a distribution when it stands alone, and a table when a column follows."""
    if "data" in names:
        return names.index("data")
    return 0 if names[:1] == ["source"] and any(arguments[1:]) else len(arguments)


def _group_of(parameter: inspect.Parameter) -> Group:
    return _OPTIONS if parameter.kind is parameter.KEYWORD_ONLY else _ARGUMENTS


def _keywords(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(function).parameters
    return {name: p for name, p in parameters.items() if p.kind is p.KEYWORD_ONLY}


def _helps(function: Callable[..., Any]) -> dict[str, str]:
    described = parse(function.__doc__ or "", DocstringStyle.NUMPYDOC).params
    return {
        name.strip(): _flowed(entry.description or "")
        for entry in described
        for name in entry.arg_name.split(",")
    }


def _description(function: Callable[..., Any]) -> str:
    text = parse(function.__doc__ or "", DocstringStyle.NUMPYDOC).description or ""
    return "\n\n".join(map(_flowed, text.split("\n\n")))


def _flowed(text: str) -> str:
    return " ".join(text.replace("``", "").split())
