"""The ``statwright`` command."""

import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from cyclopts import App, CycloptsError, Group, Parameter

from statwright.cli import process
from statwright.core.errors import StatwrightError
from statwright.core.spelling import COMMAND_LINE, spelled_for
from statwright.core.version import __version__
from statwright.render.safe import visible
from statwright.verbs.registry import STAGES

USER_ERROR = 2
_INTERRUPTED = 130


def _application(tokens: list[str]) -> App:
    """Load the command that was typed, which may rewrite its tokens; or else list them all."""
    app = App(
        name="statwright",
        help="From a messy table to a defensible answer.",
        help_epilogue="Start with: statwright demo\nEach command has its own --help.",
        help_format="plaintext",
        version=__version__,
        default_parameter=Parameter(negative=(), allow_leading_hyphen=False),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    app["--help"].group = app["--version"].group = Group("About", sort_key=len(STAGES))
    known = any(command.name in tokens[:1] for stage in STAGES.values() for command in stage)
    for rank, (stage, commands) in enumerate(STAGES.items()):
        group = Group(stage, sort_key=rank)
        for place, command in enumerate(commands):
            *family, name = path = command.name.split()
            if path[0] not in tokens[:1] and (family or known):
                continue
            child = App(name=name, help=command.summary, sort_key=place, version_flags=())
            if command.example and tokens[: len(path)] == path:
                from statwright.cli.adapter import attach

                tokens[len(path) :] = attach(child, command, tokens[len(path) :])
            if not family:
                child.group = group
            (app[family[0]] if family else app).command(child)
    return app


def main(tokens: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    tokens = list(tokens)
    try:
        with spelled_for(COMMAND_LINE):
            return _application(tokens)(tokens, exit_on_error=False, print_error=False) or 0
    except CycloptsError as error:
        asked = " ".join(["statwright", *(error.command_chain or ())])
        cause = error.__cause__ if isinstance(error.__cause__, StatwrightError) else error
        print(f"{visible(str(cause))}\nSee: {asked} --help", file=sys.stderr)
    except StatwrightError as error:
        print(visible(str(error)), file=sys.stderr)
    except MemoryError:
        print("This machine ran out of memory. Try fewer columns or rows.", file=sys.stderr)
    except KeyboardInterrupt:
        return _INTERRUPTED
    return USER_ERROR


def run() -> NoReturn:
    process.tune(sys.argv[1:])
    try:
        status = main(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader of a pipe has seen enough. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    # Nothing need be collected on the way out.
    gc.freeze()
    sys.exit(status)
