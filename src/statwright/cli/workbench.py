"""The commands of the workbench."""

import inspect
from collections.abc import Callable
from importlib import import_module
from typing import Any

from cyclopts import App, Group

from statwright.verbs.registry import Verb


class WorkbenchCommand(Verb):
    """It is no verb, since the workbench does not offer it."""

    @property
    def function(self) -> Callable[..., Any]:
        return getattr(import_module("statwright.workbench.commands"), self.name)


OPEN = WorkbenchCommand("open", "Work in the browser, with no command to learn.", "penguins.csv")
RUN = WorkbenchCommand(
    "run",
    "Run a project of the workbench, on its own table or another.",
    "sales.statwright april.csv -o april.html",
)


def attach_open(app: App) -> None:
    """Unlike every other command it has no result, and it leaves its table to the worker."""
    from statwright.cli.flags import as_flag
    from statwright.core.spelling import respelled

    groups = {title: Group(title, sort_key=at) for at, title in enumerate(("Input", "Options"))}
    flags = [as_flag(one, groups[one.group]) for one in OPEN.options.values()]

    def run(*arguments: Any, **options: Any) -> None:
        OPEN.function(*arguments, **options)

    run.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
    run.__annotations__ = {flag.name: flag.annotation for flag in flags}
    app.help = respelled(OPEN.description)
    app.help_epilogue = f"Example:\n  statwright open {OPEN.example}"
    app.default(run)
