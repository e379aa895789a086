"""A verb's signature and docstring become its command, so the two cannot drift apart."""

import inspect
from collections.abc import Callable
from functools import reduce
from typing import Any

from cyclopts import App, Group
from docstring_parser import DocstringStyle, parse

import statwright
from statwright.cli.catalog.command import Command
from statwright.cli.flags import as_flag
from statwright.cli.output import default_path, deliver
from statwright.cli.progress import showing_progress
from statwright.render.save import check_output

_ARGUMENTS = Group("Input", sort_key=0)
_OPTIONS = Group("Options", sort_key=1)
_READING = Group("Reading", sort_key=2)
_OUTPUT = Group("Output", sort_key=3)


def attach(app: App, command: Command) -> None:
    """Make ``app`` run the command's verb. One that takes ``data`` gets the reading options."""
    verb: Any = reduce(getattr, command.name.replace("-", "_").split(), statwright)
    own = dict(inspect.signature(verb).parameters)
    reading = _keywords(statwright.read) if "data" in own else {}
    output = _keywords(deliver)
    for name in reading.keys() & own.keys():
        del own[name]
    helps = (_helps(statwright.read) if reading else {}) | _helps(deliver) | _helps(verb)
    flags = [
        as_flag(parameter, helps.get(name, ""), group or _group_of(parameter))
        for parameters, group in ((own, None), (reading, _READING), (output, _OUTPUT))
        for name, parameter in parameters.items()
    ]

    def run(*arguments: Any, **options: Any) -> int:
        delivery = {name: options.pop(name) for name in output if name in options}
        given = {name: options.pop(name) for name in reading if name in options}
        data = arguments[0] if reading and arguments else None
        if path := delivery.setdefault("output", default_path(command, data)):
            check_output(path)
        with showing_progress(quiet=delivery.get("quiet", False)):
            if data is not None:
                counts = {"counts_in": given.pop("counts_in", None)}
                arguments = (statwright.read(data, **given), *arguments[1:])
                options |= counts
            result = verb(*arguments, **options)
            if path:
                result.save(path, static=delivery.get("static", False))
        return deliver(result, **delivery)

    run.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
    run.__annotations__ = {flag.name: flag.annotation for flag in flags}
    app.help = _description(verb)
    app.help_epilogue = f"Example:\n  statwright {command.name} {command.example}"
    app.default(run)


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
