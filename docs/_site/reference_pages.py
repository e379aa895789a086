"""The site's pages on commands, options and recipe steps, written from their declarations."""

import inspect
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from statwright.analysis.prepare.step import STEPS
from statwright.cli.output import deliver, store
from statwright.cli.workbench import OPEN, RUN
from statwright.core.options import Option, options_of
from statwright.core.result import Result
from statwright.core.spelling import COMMAND_LINE, PYTHON, respelled, spelled_for
from statwright.verbs.read import read
from statwright.verbs.registry import STAGES, VERBS, Verb
from statwright.workbench.work.steps import step_options

_STAGES = {"The workbench": (OPEN, RUN), **STAGES}


def pages() -> dict[str, str]:
    """Each page's Markdown, by its path. A family such as ``test`` shares one."""
    with spelled_for(COMMAND_LINE):
        every = (verb for stage in _STAGES.values() for verb in stage)
        found = {
            f"commands/{name}.md": [*_page(list(verbs))] for name, verbs in groupby(every, _family)
        }
        found["commands.md"] = [*_index(), _contents(name[:-3] for name in found)]
        found["options.md"] = [*_shared_page()]
        found["steps.md"] = [*_steps_page()]
    return {name: "\n\n".join(blocks) + "\n" for name, blocks in found.items()}


def _family(verb: Verb) -> str:
    return verb.name.split()[0]


def _contents(names: Iterable[str]) -> str:
    return "\n".join(["```{toctree}", ":hidden:", *names, "```"])


def _index() -> Iterator[str]:
    yield "# Commands"
    for stage, verbs in _STAGES.items():
        yield f"## {stage}"
        rows = (
            (f"[`{verb.name}`](commands/{verb.name}.md)", _prose(verb.summary))
            for verb in verbs
            if verb.name == _family(verb)
        )
        yield _table(("Command", "Does"), rows)


def _shared() -> list[Option]:
    """What the command line adds to a verb, and the options on rows that all verbs share."""
    rows = (VERBS["describe"].options[name] for name in ("where", "split", "structure"))
    added = (one for function in (read, store, deliver) for one in options_of(function).values())
    return list({one.name: one for one in (*rows, *added) if not one.is_positional}.values())


def _shared_page() -> Iterator[str]:
    yield "# Shared options"
    yield (
        "In Python, the options for [reading](../reading.md) go to `sw.read`, and those for "
        "[files](../paper.md#files) to a result's `save`. `--json`, `--quiet` and `--fail-on` "
        "are the command's alone. [Results](../reference.md) says how lists and names are typed."
    )
    yield from _grouped(_shared(), "##")


def _page(verbs: Sequence[Verb]) -> Iterator[str]:
    for verb in verbs:
        yield from _command(verb)
    if values := sorted({name for verb in verbs if verb.example for name in _values(verb)}):
        yield "## Values"
        yield (
            "Beside [the usual ones](../../reference.md#results), a result has those of these "
            f"that its method defines: {_listed(values)}."
        )


def _command(verb: Verb) -> Iterator[str]:
    depth = "#" * len(verb.name.split())
    yield f"{depth} `{verb.name}`"
    if not verb.example:
        yield _prose(verb.summary)
        return
    yield _prose(verb.description)
    yield f"```sh\nstatwright {verb.name} {verb.example}\n```"
    yield f"In Python it is `{PYTHON.call(verb.name).removesuffix('()')}`."
    shared = {(one.name, one.help) for one in _shared()}
    own = [one for one in verb.options.values() if (one.name, one.help) not in shared]
    yield from _grouped(own, f"{depth}#")
    if verb is not OPEN:
        yield "See also the [shared options](../options.md)."


def _values(verb: Verb) -> Iterator[str]:
    """The values that the verb's result declares, beside those of every result."""
    returned = inspect.signature(verb.function).return_annotation
    for kind in getattr(returned, "__mro__", ()):
        if kind not in Result.__mro__:
            yield from (name for name in inspect.get_annotations(kind) if name[0] != "_")


def _grouped(options: Sequence[Option], depth: str) -> Iterator[str]:
    for group in dict.fromkeys(one.group for one in options):
        yield f"{depth} {group}"
        rows = (
            (f"`{_flag(one)}`", f"`{one.name}`", _meaning(one))
            for one in options
            if one.group == group
        )
        yield _table(("Command", "Python", "Meaning"), rows)


def _flag(option: Option) -> str:
    if option.parameter.default is True:
        return COMMAND_LINE.option(option.name, False)
    return option.spelled


def _meaning(option: Option) -> str:
    default, parts = option.parameter.default, [_prose(option.help)]
    if option.choices:
        parts.append(f"Choices: {_listed(option.choices)}.")
    if option.range:
        parts.append(f"It must be {option.range.wanted()}.")
    if default is True:
        parts.append("It is on, unless it is turned off.")
    elif default is option.parameter.empty:
        parts.append("Required." * (option.parameter.kind is not option.parameter.VAR_POSITIONAL))
    elif default is not False and default not in (None, "", (), {}):
        shown = ",".join(map(str, default)) if isinstance(default, tuple) else default
        parts.append(f"Default: `{shown}`.")
    return " ".join(filter(None, parts))


def _steps_page() -> Iterator[str]:
    yield "# Recipe steps"
    yield "Each heading is a value of `do` in [a recipe](../preparing.md#recipes)."
    for do, step in sorted(STEPS.items()):
        yield f"## `{do}`"
        yield (inspect.getdoc(step) or "").replace("``", "`")
        rows = (
            (
                f"`{name}`",
                "a table" if one.is_by_column else one.kind + ", or a list" * one.takes_many,
                _meaning(one) + _only_with(step.goes_with.get(name, ())),
            )
            for name, one in step_options(do).items()
        )
        yield _table(("Option", "Takes", "Notes"), rows)


def _only_with(methods: Sequence[str]) -> str:
    return f" Only with {_listed(methods)}." * bool(methods)


def _listed(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _prose(text: str) -> str:
    """Help as Markdown. Code keeps its marks, and nothing else in it is markup."""
    parts = re.split(r"``(.*?)``", text)
    return "".join(f"`{part}`" if at % 2 else _escaped(part) for at, part in enumerate(parts))


def _escaped(text: str) -> str:
    plain = re.sub(r"[\\*<\[]", r"\\\g<0>", respelled(text))
    return re.sub(r"(?<![\w-])--[a-z][\w-]*", r"`\g<0>`", plain)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    cells = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)
