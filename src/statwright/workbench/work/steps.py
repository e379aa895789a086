"""A project's steps, as those of a recipe."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields
from functools import cache
from typing import Any, get_type_hints

import statwright.analysis.prepare.steps  # noqa: F401
from statwright.analysis.prepare.passes import blaming
from statwright.analysis.prepare.schema import record
from statwright.analysis.prepare.step import STEPS, Step, require
from statwright.core import words
from statwright.core.options import Option
from statwright.workbench.work.reach import Reach


@cache
def step_options(do: str) -> Mapping[str, Option]:
    """A step's fields, as the options that a verb would declare."""
    hints = get_type_hints(STEPS[do], include_extras=True)
    return {
        one.name: Option.of(
            inspect.Parameter(
                one.name,
                inspect.Parameter.KEYWORD_ONLY,
                default=inspect.Parameter.empty if one.default is MISSING else one.default,
                annotation=hints[one.name],
            )
        )
        for one in fields(STEPS[do])
    }


def steps_of(reach: Reach, locate: Callable[[object], str]) -> list[Step[Any]]:
    steps = []
    for number, entry in enumerate(reach.project.steps, 1):
        do, given = str(entry.get("do")), {k: v for k, v in entry.items() if k != "do"}
        with blaming(number, ""):
            require(do in STEPS, f"there is no step {words.quoted(do)}.")
        options = reach.resolved(given, step_options(do), locate)
        with blaming(number, do):
            steps.append(record(STEPS[do], options))
    return steps
