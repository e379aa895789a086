"""The Python and the commands that give the same numbers as the workbench."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from statwright.analysis.prepare.stored import FORMAT, toml_entry
from statwright.core.errors import StatwrightError
from statwright.core.options import options_of
from statwright.core.spelling import COMMAND_LINE, PYTHON, Blank
from statwright.core.version import __version__
from statwright.render.safe import visible
from statwright.verbs.read import read
from statwright.workbench.frames import reading_as_it_is, roles_as_they_are
from statwright.workbench.work.calls import VerbCall
from statwright.workbench.work.labels import verb_label
from statwright.workbench.work.reach import NotAllowed, Reach
from statwright.workbench.work.session import WorkSession, counts_for_steps
from statwright.workbench.work.steps import steps_of

_TABLE, _RECIPE, _PREPARED = Blank("table"), "steps.toml", "prepared.parquet"
_METHODS = {"transform": "transform_values"}
_IMPORT = "import statwright as sw"


def python_for(call: VerbCall, session: WorkSession, reach: Reach) -> str:
    """One analysis, from the file on."""
    opening = _opening(session, reach) if _uses_table(call, reach) else []
    return "\n".join([_IMPORT, "", *opening, f"result = {_python(call, reach)}", "print(result)"])


def script_of(session: WorkSession, reach: Reach) -> str:
    """The whole project. It prints each result, and leaves them all in ``results``."""
    lines, uses_table = [], bool(reach.project.steps)
    for entry in reach.project.analyses:
        lines += ["", *_comment(entry.title), *_comment(entry.note)]
        if not (entry.verb or entry.question):
            continue
        try:
            call = VerbCall.of(entry, session, reach)
            call.run(session, reach)
        except NotAllowed:
            raise
        except StatwrightError as error:
            lines += _comment(f"This analysis is left out, since it could not be run. {error}")
            continue
        uses_table |= _uses_table(call, reach)
        lines += [] if entry.title else _comment(verb_label(call.verb.name))
        lines.append(f"results.append({_python(call, reach)})")
    about = _comment(
        f"{reach.project.title}\nWritten by the workbench of Statwright {__version__}."
    )
    opening = _opening(session, reach) if uses_table else []
    ending = ["", "for result in results:", '    print(result, end="\\n\\n")', ""]
    return "\n".join([*about, _IMPORT, "", *opening, "results = []", *lines, *ending])


def _comment(text: str) -> list[str]:
    """Python takes "coding:" in a first comment for the file's encoding, so that gets a space."""
    return [
        f"# {visible(line)}".replace("coding:", "coding :").replace("coding=", "coding =").rstrip()
        for line in text.splitlines()
    ]


def _uses_table(call: VerbCall, reach: Reach) -> bool:
    return call.table_option is not None and not call.reads_file_itself(reach)


def _locating(reach: Reach) -> Callable[[object], str]:
    """A file within the folder that the workbench was started in is named from there."""

    def locate(name: object) -> str:
        place = reach.stored_place(name)
        return os.path.relpath(place) if Path(place).is_relative_to(Path.cwd()) else place

    return locate


def _python(call: VerbCall, reach: Reach) -> str:
    def reading(place: str, **options: Any) -> Blank:
        return Blank(PYTHON.call("read", place, **options))

    positions, keywords = call.arguments(reach, lambda: _TABLE, _locating(reach), reading)
    return PYTHON.call(call.verb.name, *positions, **keywords)


def _reading(reach: Reach) -> dict[str, Any]:
    return reach.resolved(reach.project.reading, options_of(read), _locating(reach))


def _opening(session: WorkSession, reach: Reach) -> list[str]:
    locate = _locating(reach)
    lines = [f"table = {PYTHON.call('read', locate(reach.project.data), **_reading(reach))}"]
    if steps := steps_of(reach, locate):
        calls = (PYTHON.call(_METHODS.get(s.do, s.do), **s.given).removeprefix("sw") for s in steps)
        counts = counts_for_steps(reach, session.table(reach).stored)
        cleaning = PYTHON.call("clean", _TABLE, recipe=Blank("recipe"), **counts)
        lines += ["recipe = (", "    sw.Recipe()", *(f"    {one}" for one in calls), ")"]
        lines.append(f"table = {cleaning}.table")
    return lines


def commands_for(call: VerbCall, session: WorkSession, reach: Reach) -> str:
    """One analysis for a POSIX shell. Steps go through a recipe's file and a prepared table."""
    return "\n".join(_commands(call, session, reach))


def _commands(call: VerbCall, session: WorkSession, reach: Reach) -> Iterator[str]:
    locate, file, reading = _locating(reach), "", dict[str, Any]()
    if _uses_table(call, reach):
        file, reading = locate(reach.project.data), _reading(reach)
        if steps := steps_of(reach, locate):
            work = session.table(reach)
            entries = (toml_entry({"do": step.do, **step.given}) for step in steps)
            yield "\n".join([f"cat > {_RECIPE} <<'END'", f"format = {FORMAT}\n", *entries]) + "END"
            cleaning = reading | counts_for_steps(reach, work.stored)
            yield COMMAND_LINE.call("clean", file, **cleaning, recipe=_RECIPE, output=_PREPARED)
            file, reading = _PREPARED, reading_as_it_is(work.table)
            roles = roles_as_they_are(work.table) | dict(reach.project.roles)
            reach = replace(reach, project=replace(reach.project, roles=roles))
    positions, keywords = call.arguments(reach, lambda: file, locate, lambda place, **_: place)
    # Text that may hold commas takes its flag once for each item.
    repeated = [
        COMMAND_LINE.option(name, item)
        for name, option in call.verb.options.items()
        if option.marker and option.kind in ("text", "formula") and option.takes_many
        for item in keywords.pop(name, ())
    ]
    head = f"statwright {call.verb.name}"
    whole = COMMAND_LINE.call(call.verb.name, *positions, **keywords | reading)
    yield " ".join([head, *repeated]) + whole.removeprefix(head)
